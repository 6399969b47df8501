"""Whether rows that are neighbours in a file are more alike than others of their class.

They are in a log, where a random split would test on rows that were all but trained on.
"""

from collections.abc import Sequence

import numpy as np

from codonmesh.model.data import identifiers
from codonmesh.model.data.identifiers import MANY_VALUES
from codonmesh.model.dataset import Dataset, class_codes

_MOST_COLUMNS, _MOST_PAIRS, _TRIAL_ROWS, _FOLDS = 256, 20_000, 2000, 4
# Correlations between neighbours: one column's that is enough, and most columns' that may be.
_STRONG, _MODERATE = 0.75, 0.25
_STANDARD_ERRORS = 4
_POINTS_GAINED = 0.05
# Rows are close if at most this fraction of their class lies between them.
_CLOSE, _FEWEST_CLOSE, _MOSTLY = 0.05, 100, 0.7
_FURTHER_ROWS = 8


def are_neighbours_alike(
    dataset: Dataset, parts: np.ndarray, groups: np.ndarray | None = None
) -> bool:
    """Whether each row is like its neighbours with the same number in `parts`, such as its class.

    With `groups`, only neighbours in different groups are compared.
    """
    correlation, is_sure = _correlations(dataset, parts, groups, 1)
    if (is_sure & (correlation > _STRONG)).any() or _are_nearest_rows_close(dataset, parts, groups):
        return True
    is_moderate = is_sure.any() and np.median(correlation) > _MODERATE
    return bool(is_moderate and groups is None and _gain_from_neighbours(dataset) > _POINTS_GAINED)


def is_likeness_local(dataset: Dataset, parts: np.ndarray) -> bool:
    """Whether most columns differ twice as much a few rows on as in the next row.

    They do in a log. In a table that was sorted by a feature, both rows are about as alike.
    """
    near, far = (_correlations(dataset, parts, None, rows)[0] for rows in (1, _FURTHER_ROWS))
    return bool(len(near) == len(far) > 0 and np.median(1 - far) > 2 * np.median(1 - near))


def reach(dataset: Dataset, parts: np.ndarray, most: int) -> int:
    """How many rows apart the likeness has faded, up to `most`."""
    rows = 1
    while rows < most and (_correlations(dataset, parts, None, rows)[0] > _MODERATE).any():
        rows *= 4
    return min(rows, most)


def standardised(dataset: Dataset, rows: np.ndarray, columns: Sequence[int]) -> np.ndarray:
    """Some rows with each value as its rank among them, from 0 to 1, so that columns compare.

    Of very many columns, only some are taken.
    """
    some = np.array(columns[:: -(-len(columns) // _MOST_COLUMNS) or 1], np.intp)
    return _ranks(dataset.values[np.ix_(rows, some)])


def _ranks(values: np.ndarray) -> np.ndarray:
    ranks = np.empty(values.shape[::-1])
    for at, column in enumerate(values.T):
        _, inverse, counts = np.unique(column, return_inverse=True, return_counts=True)
        ranks[at] = (np.cumsum(counts) - counts / 2)[inverse]
    return ranks.T / len(values)


def _measurements(dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    """The ranks of what is measured in these rows: numbers that take many values."""
    if dataset.kind == "channels":
        # Windows cut from one signal are alike in level and strength, not sample by sample.
        windows = dataset.values[rows].reshape(-1, *dataset.reading.shape).astype(np.float64)
        axis = 1 + int(np.argmax(dataset.reading.shape))
        with np.errstate(all="ignore"):
            figures = np.stack([windows.mean(axis), windows.std(axis)], axis=1)
        return _ranks(figures.reshape(len(rows), -1)[:, :_MOST_COLUMNS])
    numbers = [at for at in range(dataset.width) if at not in dataset.categories]
    chosen = [
        at
        for at in numbers[:: -(-len(numbers) // _MOST_COLUMNS) or 1]
        if len(np.unique(dataset.values[rows[:_TRIAL_ROWS], at])) >= MANY_VALUES
        # A column that the file was sorted by is alike in neighbours for that reason alone.
        and not identifiers.moves_one_way(dataset.values[:_MOST_PAIRS, at], 0.8)
    ]
    return standardised(dataset, rows, chosen)


def _correlations(
    dataset: Dataset, parts: np.ndarray, groups: np.ndarray | None, apart: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each measurement's correlation between rows so far apart in a part, and if it is sure."""
    order = np.argsort(parts, kind="stable")
    first, second = order[:-apart], order[apart:]
    is_pair = parts[first] == parts[second]
    if groups is not None:
        is_pair &= groups[first] != groups[second]
    most = min(_MOST_PAIRS, max(_TRIAL_ROWS, (1 << 20) // dataset.width))
    pairs = np.random.default_rng(0).permutation(np.flatnonzero(is_pair))[:most]
    if not len(pairs):
        return np.empty(0), np.empty(0, bool)
    rows = np.concatenate([first[pairs], second[pairs]])
    ranks = _measurements(dataset, rows)
    _, part, sizes = np.unique(parts[rows], return_inverse=True, return_counts=True)
    sums = np.zeros((len(sizes), ranks.shape[1]))
    np.add.at(sums, part, ranks)
    ranks = ranks - (sums / sizes[:, None])[part]
    products = np.multiply(*np.split(ranks, 2))
    correlation = products.mean(axis=0) / (np.square(ranks).mean(axis=0) + 1e-12)
    error = np.sqrt(np.square(products).sum(axis=0))
    return correlation, products.sum(axis=0) > _STANDARD_ERRORS * error + 1e-9


def _are_nearest_rows_close(dataset: Dataset, parts: np.ndarray, groups: np.ndarray | None) -> bool:
    """Whether the row of its part that is most like a row is mostly close to it in the file.

    That also shows a log in which several devices take turns, so that the next row is another's.
    """
    rows = np.sort(np.random.default_rng(0).permutation(len(dataset))[:_TRIAL_ROWS])
    points, close = _measurements(dataset, rows), []
    for part in np.flatnonzero(np.bincount(parts[rows] + 1) * _CLOSE >= 1) - 1:
        own = parts[rows] == part
        squares = np.square(points[own]).sum(axis=1)
        distances = squares[:, None] + squares - 2 * points[own] @ points[own].T
        # A row is not compared with itself, its copies or its own group.
        distances[distances < 1e-9] = np.inf
        if groups is not None:
            distances[groups[rows[own], None] == groups[rows[own]]] = np.inf
        apart = np.abs(distances.argmin(axis=1) - np.arange(len(squares)))
        close += (apart <= _CLOSE * len(squares))[np.isfinite(distances.min(axis=1))].tolist()
    return len(close) >= _FEWEST_CLOSE and sum(close) > _MOSTLY * len(close)


def _gain_from_neighbours(dataset: Dataset) -> float:
    """How much more accurate the nearest row's label is under random folds than under stretches."""
    assert dataset.labels is not None
    rng, labels = np.random.default_rng(0), class_codes(dataset.labels)
    rows = np.sort(rng.permutation(len(dataset))[:_TRIAL_ROWS])
    rows = rows[np.argsort(labels[rows], kind="stable")]
    labels, points = labels[rows], _measurements(dataset, rows)
    starts, ends = (np.searchsorted(labels, labels, side) for side in ("left", "right"))
    stretches = (np.arange(len(rows)) - starts) * _FOLDS // (ends - starts)
    distances = np.square(points).sum(axis=1) - 2 * points @ points.T
    at_random, in_stretches = (
        (
            labels[np.where(folds[:, None] == folds, np.inf, distances).argmin(axis=1)] == labels
        ).mean()
        for folds in (rng.permutation(stretches), stretches)
    )
    return float(at_random - in_stretches)
