"""How much each row counts: its copies, its own weight and its class's."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model.data.copies import row_keys
from codonmesh.model.dataset import Dataset, label_text
from codonmesh.model.errors import InputError
from codonmesh.model.support.words import listed
from codonmesh.model.tasks.interface import LearnedTask

ClassWeight = str | Mapping[Any, float]
_MOST_COPIES = 100


@dataclass(frozen=True, eq=False)
class Examples:
    """The `rows` of a data set to learn from, with their `targets` and `weights`.

    `labels` number the task's strata, which for a classifier are its classes.
    `copies` is how many separate observations each one stands for. `evenness` is 1 unless class
    weights make some rows count more, which leaves in effect only that fraction of the rows.
    """

    rows: np.ndarray
    labels: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    copies: np.ndarray
    evenness: float = 1.0

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def worth(self) -> int:
        """How many separate observations there are."""
        return int(self.copies.sum())

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """About `count` of the examples in random order, each as often as its weight asks."""
        if count == len(self) and self.weights.min() == self.weights.max():
            return rng.permutation(count)
        ends = np.cumsum(self.weights) * (count / self.weights.sum())
        times = np.diff(np.floor(ends + rng.random()), prepend=0).astype(np.intp)
        return rng.permutation(np.repeat(np.arange(len(self)), times))


def weigh(
    dataset: Dataset,
    task: LearnedTask,
    class_weight: ClassWeight | None,
    sample_weight: ArrayLike | None,
) -> Examples:
    """A table's examples do not depend on its order, and a weight of 2 is the same as a copy."""
    assert dataset.labels is not None
    classes, labels = task.strata(dataset.labels)
    weights = _checked(sample_weight, len(labels))
    rows = np.flatnonzero(weights)
    weights = weights[rows]
    if not dataset.image:
        keys = row_keys(dataset)[rows] + labels[rows].astype(np.uint64)
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        rows, weights = rows[first], np.bincount(inverse, weights)
    copies = np.ones(len(rows), np.intp)
    if (weights % 1 == 0).all():
        # Equal rows are separate observations, unless every row has its copies.
        copies = np.rint(weights / np.quantile(weights, 0.1)).clip(1, _MOST_COPIES).astype(np.intp)
    totals = np.bincount(labels[rows], weights, len(classes))
    factors = class_factors(class_weight, classes, totals)
    weights = weights * factors[labels[rows]]
    if not weights.any():
        raise InputError("`class_weight` gives every row the weight zero")
    rows, weights, copies = (each[weights > 0] for each in (rows, weights, copies))
    targets = task.targets(dataset.labels[rows])
    return Examples(rows, labels[rows], targets, weights, copies, evenness_of(totals, factors))


def evenness_of(totals: np.ndarray, factors: np.ndarray) -> float:
    """The fraction of rows left in effect, if classes of these `totals` are so weighed."""
    return float((totals @ factors) ** 2 / (totals @ factors**2) / totals.sum())


def _checked(sample_weight: ArrayLike | None, rows: int) -> np.ndarray:
    try:
        weights = np.ones(rows) if sample_weight is None else np.asarray(sample_weight, np.float64)
    except (TypeError, ValueError):
        raise InputError("`sample_weight` must hold numbers") from None
    if weights.shape != (rows,):
        raise InputError(f"`sample_weight` must have shape ({rows},), not {weights.shape}")
    if not np.isfinite(weights).all() or weights.min() < 0 or not weights.any():
        raise InputError("`sample_weight` must be finite, not negative, and not all zero")
    return weights


def class_factors(given: ClassWeight | None, classes: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """How much a row of each class counts, if the classes have these `totals` of rows."""
    if given is None:
        return np.ones(len(classes))
    if isinstance(given, str):
        return 1 / np.where(totals > 0, totals, 1)
    factors, names = {label_text(name): value for name, value in given.items()}, classes.tolist()
    if unknown := sorted(factors.keys() - set(names)):
        raise InputError(f"`class_weight` names {listed(unknown)}; the classes are {listed(names)}")
    return np.array([factors.get(name, 1) for name in names], np.float64)


def check_class_weight(given: object) -> None:
    if isinstance(given, Mapping):
        sound = all(isinstance(w, Real) and 0 <= float(w) < math.inf for w in given.values())
    else:
        sound = given is None or (isinstance(given, str) and given == "balanced")
    if not sound:
        raise InputError(
            f"`class_weight` must be balanced or, in Python, a weight for each class, not {given!r}"
        )
