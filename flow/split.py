"""Labelled data, parted into rows to learn from and rows to score on."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from codonmesh.flow.data import Data, has_test_part, load_dataset, load_like
from codonmesh.flow.readers.options import ReadOptions
from codonmesh.model.data.copies import copy_finder, hold_out, row_keys
from codonmesh.model.data.inputs import Inputs, digest
from codonmesh.model.data.schema import Schema
from codonmesh.model.data.scores import Scores
from codonmesh.model.dataset import Dataset
from codonmesh.model.encoder import read_classes
from codonmesh.model.errors import InputError, naming
from codonmesh.model.evaluate import evaluate
from codonmesh.model.fixed_point import fixed_point
from codonmesh.model.formats import Features
from codonmesh.model.network import Network
from codonmesh.model.training.fit import Fit, training_classes
from codonmesh.model.training.recipe import Recipe

HELD_OUT = 0.25
_FEW_CLASSES = 20


@dataclass(frozen=True, eq=False)
class Split:
    """The rows of `dataset` that are `labelled` and not `held` are to be learned from.

    `test` is the held rows, or data of its own if none are held. `trained_on` marks those of its
    rows that are copies of training rows, and `same_rows` that it is the whole data set again.
    `repeats` marks data that allows so few rows that equal ones are not taken for copies.
    """

    dataset: Dataset
    labelled: np.ndarray
    held: np.ndarray
    test: Dataset
    trained_on: np.ndarray
    repeats: bool
    same_rows: bool = False

    @cached_property
    def training(self) -> Dataset:
        rows = self.labelled & ~self.held
        return self.dataset if rows.all() else self.dataset.take(rows)

    @property
    def scored_rows(self) -> int:
        return int(np.sum((self.test.labels != "") & ~self.trained_on))

    def score(self, fit: Fit, features: Features | None) -> tuple[Network, Inputs, Scores | None]:
        """The network with a note of the held rows, its test inputs, and its scores on new rows.

        With `features`, they are those of hardware that takes columns of so many bits.
        """
        network = fit.network
        inputs = Inputs.of(self.test, fit.encoder, read_classes(network))
        if features:
            inputs = inputs.rounded(self.test, fixed_point(network, features))
        if self.held.any():
            whole = digest(fit.encoder.blocks(self.dataset), self.dataset.labels, inputs.classes)
            extras = {"data_digest": np.array(whole), "held_out": np.packbits(self.held)}
            network = replace(network, extras={**network.extras, **extras})
        assert self.test.labels is not None
        unseen = replace(inputs, labels=np.where(self.trained_on, "", self.test.labels))
        return network, inputs, unseen.scores(evaluate(network, inputs.bits))


def split_data(
    data: Data, test: Data | None, holdout: float | None, recipe: Recipe, reading: dict[str, Any]
) -> Split:
    """Read DATA. The test rows are `test`, DATA's own test part, or a share `holdout` of DATA."""
    if test is None and has_test_part(data):
        test = data
    if holdout is not None and test is not None:
        raise InputError("`holdout` does not apply when there is test data")
    if holdout is not None and not 0 < holdout < 1:
        raise InputError(f"`holdout` must be a share between 0 and 1, not {holdout}")
    dataset = load_dataset(data, **reading)
    if recipe.image:
        dataset = dataset.as_images(recipe.image)
    labelled, classes = _labelled_rows(dataset, _name(data))
    if test is None:
        return split_rows(dataset, holdout or HELD_OUT, recipe.seed)
    # The test data is read before training, so that a fault in it costs no wait.
    tested = load_like(test, Schema.of_dataset(dataset, classes), ReadOptions(**reading))
    if tested.labels is None or (tested.labels == "").all():
        raise InputError(f"{_name(test)} has no labels, so it cannot be the test data")
    trained_on = np.zeros(len(tested), bool)
    if copy_keys := copy_finder(dataset):
        trained_on = np.isin(copy_keys(tested), copy_keys(dataset)[labelled])
        trained_on &= tested.labels != ""
    same_rows = len(tested) == len(dataset) and np.array_equal(
        np.sort(row_keys(tested)), np.sort(row_keys(dataset))
    )
    held = np.zeros(len(dataset), bool)
    return Split(dataset, labelled, held, tested, trained_on, copy_keys is None, same_rows)


def split_rows(dataset: Dataset, share: float, seed: int) -> Split:
    """Hold out a share of the labelled rows, each with its copies."""
    assert dataset.labels is not None
    labelled, copy_keys = dataset.labels != "", copy_finder(dataset)
    together = copy_keys(dataset)[labelled] if copy_keys else None
    held = np.zeros(len(dataset), bool)
    held[labelled] = hold_out(dataset.labels[labelled], share, seed, together)
    trained_on = np.zeros(held.sum(), bool)
    return Split(dataset, labelled, held, dataset.take(held), trained_on, copy_keys is None)


def _name(data: Data) -> str:
    return str(data) if isinstance(data, str | os.PathLike) else "the data"


def _labelled_rows(dataset: Dataset, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Which rows have a label, and the classes."""
    if dataset.labels is None:
        raise InputError(f"{name}: there is no y; training needs labels")
    labelled = dataset.labels != ""
    where = f"{name}: label column {dataset.label!r}" if dataset.label else name
    count = len(set(dataset.labels[labelled].tolist()))
    if count > max(_FEW_CLASSES, labelled.sum() / 2):
        raise InputError(
            f"{where}: {count:,} different labels in {labelled.sum():,} rows are not classes; "
            "is `label` right?"
        )
    with naming(where):
        return labelled, training_classes(replace(dataset, labels=dataset.labels[labelled]))
