"""Tests on the labels: whether they are classes, and whether one column alone gives them."""

from contextlib import suppress

import numpy as np

from codonmesh.model.data.likeness import standardised
from codonmesh.model.dataset import Dataset, class_codes, class_names

_FEW_CLASSES, _FEW_FRACTIONS = 20, 10
_SAMPLED_ROWS = 20_000
_RARE = 2
# A column gives the label if it makes at most this fraction of the errors of guessing.
_FEW_ERRORS = 0.05
_SCREENED_ROWS, _ROWS_EACH = 4000, 20
_SMOOTH, _STANDARD_ERRORS = 0.8, 4


def are_names(labels: np.ndarray) -> bool:
    """Whether so many labels differ that they name the rows, and not their classes."""
    return len(set(labels.tolist())) > max(_FEW_CLASSES, len(labels) / 2)


def is_quantity(dataset: Dataset) -> bool:
    """Whether the labels, which every row has, are numbers that measure something.

    They are if there are many, and they have fractions, or thin out to values that are met once or
    twice, or some column changes smoothly from each value to the next.
    """
    assert dataset.labels is not None
    numbers = np.empty(0)
    with suppress(ValueError):
        numbers = np.array([float(name) for name in class_names(dataset.labels).tolist()])
    if len(numbers) > _FEW_FRACTIONS and (numbers != np.round(numbers)).any():
        return True
    if len(numbers) <= _FEW_CLASSES:
        return False
    labels = class_codes(dataset.labels)
    if (np.bincount(labels) <= _RARE).mean() > 0.1:
        return True
    rows = np.random.default_rng(0).permutation(len(labels))[:_SAMPLED_ROWS]
    ranks = standardised(dataset, rows, range(dataset.width))
    _, inverse, sizes = np.unique(labels[rows], return_inverse=True, return_counts=True)
    means = np.zeros((len(sizes), ranks.shape[1]))
    np.add.at(means, inverse, (ranks - ranks.mean(axis=0)) / sizes[inverse, None])
    products = means[1:] * means[:-1]
    is_smooth = products.sum(axis=0) > _SMOOTH * np.square(means).sum(axis=0)
    is_sure = _SMOOTH * np.sqrt(len(sizes)) > _STANDARD_ERRORS or is_smooth.mean() > 0.1
    return bool(is_sure and is_smooth.any())


def telling_columns(dataset: Dataset) -> list[str]:
    """The titles of the columns that each give the label alone."""
    if dataset.labels is None or dataset.kind != "table" or len(dataset) < _ROWS_EACH:
        return []
    labels, titles = class_codes(dataset.labels), dataset.titles()
    rows = np.random.default_rng(0).permutation(np.flatnonzero(labels >= 0))
    # A sample rules out most columns cheaply.
    sample = rows[:_SCREENED_ROWS]
    likely = np.flatnonzero(_errors(dataset.values[sample], labels[sample]) <= 4 * _FEW_ERRORS)
    columns = dataset.values[np.ix_(rows, likely)]
    # Among a few values, each wrong cell makes two neighbours differ.
    are_few = [len(np.unique(column)) <= len(rows) / _ROWS_EACH for column in columns.T]
    allowed = np.where(are_few, 2.5, 1) * _FEW_ERRORS
    return [titles[at] for at in likely[_errors(columns, labels[rows]) <= allowed]]


def _errors(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each column, how often neighbours in its order differ in label, over chance's rate."""
    priors = np.bincount(labels) / len(labels)
    ranked = labels[np.argsort(values, axis=0, kind="stable")]
    changes = (ranked[1:] != ranked[:-1]).sum(axis=0) - (np.count_nonzero(priors) - 1)
    return changes / max(1, (1 - priors @ priors) * (len(labels) - len(priors)))
