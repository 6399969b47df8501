"""Labelled data, parted into rows to learn from and rows to score on."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from codonmesh.flow import lut_count
from codonmesh.flow.data import Data, has_test_part, load_dataset, load_like
from codonmesh.flow.readers.options import ReadOptions
from codonmesh.flow.split_notes import SplitNotes
from codonmesh.model.data.copies import copy_numbers, row_keys
from codonmesh.model.data.holdout import SPLITS, Holdout, choose_holdout
from codonmesh.model.data.inputs import Inputs, digest
from codonmesh.model.data.labels import telling_columns
from codonmesh.model.data.schema import Schema
from codonmesh.model.data.scores import Scores
from codonmesh.model.dataset import Dataset, label_text
from codonmesh.model.encoding.formats import Features
from codonmesh.model.errors import InputError, naming
from codonmesh.model.evaluate import evaluate
from codonmesh.model.fixed_point import fixed_point
from codonmesh.model.metadata import HeldOut, metadata_of, to_extras
from codonmesh.model.network import Network
from codonmesh.model.tasks import LEARNED, kind_to_learn
from codonmesh.model.tasks.interface import LearnedTask
from codonmesh.model.training.fit import Fit, fit_classifier
from codonmesh.model.training.recipe import Recipe

HELD_OUT = 0.25


@dataclass(frozen=True, eq=False)
class Scored:
    """A `network` with a note of the held rows, and its test `inputs`.

    `scores` are those on new rows, and `all_rows` those on every test row, copies included.
    """

    network: Network
    inputs: Inputs
    scores: Scores | None
    all_rows: Scores


@dataclass(frozen=True, eq=False)
class Split:
    """The `labelled` rows of `dataset`, parted by a `holdout` of those rows, or by data of its own.

    `task` is that of all those rows. `test` has the rows to score on. `trained_on` marks those that
    are copies of training rows, and `same_rows` that it is the whole data set again. `repeats`
    marks data that allows so few rows that equal ones are not taken for copies.
    """

    task: LearnedTask
    dataset: Dataset
    labelled: np.ndarray
    holdout: Holdout | None
    test: Dataset
    trained_on: np.ndarray
    repeats: bool
    same_rows: bool = False

    @cached_property
    def training(self) -> Dataset:
        rows = self.labelled.copy()
        if self.holdout:
            rows[rows] = ~self.holdout.held & ~self.holdout.unused
        return self.dataset if rows.all() else self.dataset.take(rows)

    @property
    def scored_rows(self) -> int:
        return int(np.sum((self.test.labels != "") & ~self.trained_on))

    def fit(self, recipe: Recipe) -> Fit:
        task = self.task.of_labels(self.training)
        return fit_classifier(self.training, recipe, task=task, count_luts=lut_count.budget_luts)

    def notes(self) -> SplitNotes:
        holdout = self.holdout
        return SplitNotes(
            holdout.kind if holdout else "given",
            holdout.by if holdout else [],
            int(holdout.unused.sum()) if holdout else 0,
            holdout.recorded_once if holdout else [],
            self.dataset.leaks,
            telling_columns(_by_strata(self.task, self.training)),
            self._shared_groups(),
        )

    def _shared_groups(self) -> dict[str, int]:
        """For each column of groups, how many scored rows are of a group that was trained on."""
        ours, theirs, counts = self.training.identifiers, self.test.identifiers, {}
        for name in ours if self.holdout is None or self.holdout.kind == "random" else ():
            known = {*ours[name].tolist()} - {""}
            cells = theirs[name][~self.trained_on].tolist() if name in theirs else []
            if count := sum(cell in known for cell in cells):
                counts[name] = count
        return counts

    def score(self, fit: Fit, features: Features | None) -> Scored:
        """With `features`, the scores are those of hardware that takes the columns so."""
        network, holdout, units = fit.network, self.holdout, None
        task = metadata_of(network).task
        inputs = Inputs.of(self.test, fit.encoder, task)
        if features:
            inputs = inputs.rounded(self.test, fixed_point(network, features))
        if holdout:
            whole = digest(fit.encoder.blocks(self.dataset), self.dataset.labels, task)
            held = np.zeros(len(self.dataset), bool)
            held[np.flatnonzero(self.labelled)[holdout.held][~self.trained_on]] = True
            noted = to_extras(network, held_out=HeldOut(whole, np.packbits(held)))
            network = replace(network, extras=noted)
            units = None if holdout.units is None else holdout.units[holdout.held]
        assert self.test.labels is not None
        answers = task.answers(evaluate(network, inputs.bits))
        unseen = np.where(self.trained_on, "", self.test.labels)
        all_rows = task.score(self.test.labels, answers)
        assert all_rows
        return Scored(network, inputs, task.score(unseen, answers, units), all_rows)


def split_data(
    data: Data,
    recipe: Recipe,
    reading: dict[str, Any],
    *,
    test: Data | None = None,
    holdout: float | None = None,
    split: str | None = None,
    task: str | None = None,
) -> Split:
    """Read DATA. The test rows are `test`, DATA's own test part, or its `holdout` fraction."""
    if test is None and has_test_part(data):
        test = data
    for name, value, allowed in (("split", split, SPLITS), ("task", task, LEARNED)):
        if value not in (None, *allowed):
            raise InputError(f"`{name}` must be {' or '.join(allowed)}, not {value!r}")
    for name, given in (("holdout", holdout), ("split", split)):
        if given is not None and test is not None:
            raise InputError(f"`{name}` does not apply when there is test data")
    if holdout is not None and not 0 < holdout < 1:
        raise InputError(f"`holdout` must be a fraction between 0 and 1, not {holdout}")
    dataset, reading, is_grouped = _load_with_groups(data, reading)
    if is_grouped and split:
        raise InputError("`split` does not apply with `group`, whose groups are held out whole")
    if recipe.image:
        dataset = dataset.as_images(recipe.image)
    labelled, learned = _labelled_rows(dataset, _name(data), task)
    if test is None:
        kind = "groups" if is_grouped else split
        return split_rows(learned, dataset, holdout or HELD_OUT, recipe.seed, kind)
    # The test data is read before training, so that a fault in it costs no wait.
    tested = load_like(test, Schema.of_dataset(dataset, learned), ReadOptions(**reading))
    if tested.labels is None or (tested.labels == "").all():
        raise InputError(f"{_name(test)} has no labels, so it cannot be the test data")
    trained_on = np.zeros(len(tested), bool)
    if copies := copy_numbers(dataset, tested):
        trained_on = np.isin(copies[1], copies[0][labelled]) & (tested.labels != "")
    same_rows = len(tested) == len(dataset) and np.array_equal(
        np.sort(row_keys(tested)), np.sort(row_keys(dataset))
    )
    return Split(learned, dataset, labelled, None, tested, trained_on, copies is None, same_rows)


def split_rows(
    task: LearnedTask, dataset: Dataset, fraction: float, seed: int, kind: str | None = None
) -> Split:
    """Hold out a fraction of the labelled rows, by this `kind` of split or the one they need."""
    assert dataset.labels is not None
    labelled = dataset.labels != ""
    rows = dataset if labelled.all() else dataset.take(labelled)
    found = copy_numbers(rows)
    copies = found[0] if found else None
    holdout = choose_holdout(_by_strata(task, rows), fraction, seed, copies, kind)
    held, trained_on = holdout.held, np.zeros(holdout.held.sum(), bool)
    if copies is not None:
        trained_on = np.isin(copies[held], copies[~held & ~holdout.unused])
    return Split(task, dataset, labelled, holdout, rows.take(held), trained_on, copies is None)


def _by_strata(task: LearnedTask, rows: Dataset) -> Dataset:
    """The rows with their strata as labels, for the work that needs classes."""
    assert rows.labels is not None
    names, places = task.strata(rows.labels)
    return replace(rows, labels=names[places])


def _load_with_groups(data: Data, reading: dict[str, Any]) -> tuple[Dataset, dict[str, Any], bool]:
    """DATA, how to read more of it, and whether `group` was given: as columns, or for each row."""
    group, rest = reading.get("group"), {n: v for n, v in reading.items() if n != "group"}
    if not getattr(group, "shape", ()):
        return load_dataset(data, **reading), rest, bool(ReadOptions(**reading).group)
    dataset, cells = load_dataset(data, **rest), np.asarray(group)
    if cells.shape != (len(dataset),):
        raise InputError(
            f"`group` must have a value for each of {len(dataset):,} rows, not shape {cells.shape}"
        )
    words = np.array([label_text(cell) for cell in cells.tolist()])
    numbers = np.where(words == "", np.nan, np.unique(words, return_inverse=True)[1])
    return replace(dataset, groups={str(getattr(group, "name", "group")): numbers}), rest, True


def _name(data: Data) -> str:
    return str(data) if isinstance(data, str | os.PathLike) else "the data"


def _labelled_rows(dataset: Dataset, name: str, task: str | None) -> tuple[np.ndarray, LearnedTask]:
    """Which rows have a label, and what is to be learned from them."""
    if dataset.labels is None:
        raise InputError(f"{name}: there is no y; training needs labels")
    labelled = dataset.labels != ""
    rows = dataset if labelled.all() else dataset.take(labelled)
    with naming(f"{name}: label column {dataset.label!r}" if dataset.label else name):
        return labelled, kind_to_learn(rows, task).of_labels(rows)
