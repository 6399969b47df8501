"""Choosing the rows to score on, so that they are as new to the network as later rows will be."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from codonmesh.model.data import identifiers
from codonmesh.model.data.likeness import are_neighbours_alike, is_likeness_local, reach
from codonmesh.model.data.reading import DATE
from codonmesh.model.dataset import Dataset, class_codes, class_names
from codonmesh.model.errors import InputError

SPLITS = ("random", "blocks")
# The gap is at most this fraction of the rows long, and takes at most that fraction of any class.
_LONGEST_GAP, _MOST_IN_GAPS = 0.02, 0.25


@dataclass(frozen=True, eq=False)
class Holdout:
    """The rows that are `held` for scoring, and those that are `unused` as too near to them.

    `kind` is "random", "blocks" or "groups". For the last two, `units` numbers each row's stretch
    or group, and `by` names the columns that made the groups. `recorded_once` are the classes
    that do not come in separate stretches or groups, so that no split can test them on another.
    """

    kind: str
    held: np.ndarray
    unused: np.ndarray
    units: np.ndarray | None = None
    by: list[str] = field(default_factory=list)
    recorded_once: list[str] = field(default_factory=list)


def choose_holdout(
    dataset: Dataset, fraction: float, seed: int, copies: np.ndarray | None, kind: str | None
) -> Holdout:
    """Hold out about a `fraction` of rows that all have labels. Copies have one number in `copies`.

    `kind` is that of a `Holdout`, or None for the one that the data calls for.
    """
    assert dataset.labels is not None
    labels, classes = class_codes(dataset.labels), class_names(dataset.labels)
    by, groups = _groups(dataset, labels, every=kind == "groups")
    order = None if kind in ("random", "groups") else _order_in_time(dataset, groups)
    kind = kind or ("blocks" if order is not None else "random" if groups is None else "groups")
    unused = np.zeros(len(dataset), bool)
    if kind == "random":
        keys = np.arange(len(labels)) if copies is None else copies
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        # Copies whose labels disagree count for the class of the first.
        held = hold_out(labels[first[inverse]], fraction, seed, copies)
        once = np.all([_count_in_class(labels, each) == 1 for each in _named(dataset)] or [[0]], 0)
        return Holdout(kind, held, unused, recorded_once=classes[np.flatnonzero(once)].tolist())
    if kind == "groups":
        assert groups is not None
        held, units = hold_out(labels, fraction, seed, groups), groups
        once = _count_in_class(labels, groups) == 1
    else:
        order = np.arange(len(dataset)) if order is None else order
        units, held = np.empty(len(dataset), np.int64), unused.copy()
        units[order] = np.cumsum(np.diff(labels[order], prepend=-1) != 0)
        if dataset.times is not None and identifiers.moves_one_way(dataset.times[order]):
            units[order] += identifiers.recordings(dataset.times[order])
        held[order], once = _last_stretches(labels[order], units[order], fraction)
        unused[order] = _gaps(dataset.take(order), labels[order], held[order])
        by = []
    if copies is not None:
        more = unused | (np.isin(copies, copies[held]) & ~held)
        # A class that has nothing but copies of held rows is still learned.
        unused = np.where(np.isin(labels, labels[~held & ~more]), more, unused)
    return Holdout(kind, held, unused, units, by, classes[once].tolist())


def hold_out(
    labels: np.ndarray, fraction: float, seed: int, keys: np.ndarray | None = None
) -> np.ndarray:
    """Mark a fraction of the rows, class by class. Each class keeps a row that is not marked.

    `labels` are numbers. Rows with equal `keys` are marked together or not at all.
    """
    kinds, group = labels, np.arange(len(labels))
    if keys is not None:
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        leaders, group = np.unique(first[inverse], return_inverse=True)
        # A group of several classes counts for the rarest of them.
        rarest_last = np.argsort(-np.bincount(labels)[labels], kind="stable")
        kinds = np.empty(len(leaders), labels.dtype)
        kinds[group[rarest_last]] = labels[rarest_last]
    shuffled = np.random.default_rng(seed).permutation(len(kinds))
    _, first, inverse = np.unique(kinds, return_index=True, return_inverse=True)
    # Classes go in order of appearance, so that renaming one does not change the split.
    groups = shuffled[np.argsort(first[inverse][shuffled], kind="stable")]
    ranked = kinds[groups]
    is_mixed = np.bincount(group, labels != kinds[group]) > 0
    spare = groups[1:][(ranked[1:] == ranked[:-1]) | is_mixed[groups[1:]]]
    count = min(len(spare), math.ceil(fraction * len(kinds)))
    held = np.zeros(len(kinds), bool)
    held[spare[(2 * np.arange(count) + 1) * len(spare) // max(1, 2 * count)]] = True
    for unscored in np.setdiff1d(labels, labels[held[group]]) if is_mixed.any() else ():
        its_groups = np.unique(group[labels == unscored])
        held[its_groups[-1]] |= len(its_groups) > 1
    for lost in np.setdiff1d(labels, labels[~held[group]]):
        held[group[np.argmax(labels == lost)]] = False
    if not held.any():
        raise InputError(
            "no class has two different rows or groups, so none can be held out; give `test` data"
        )
    return held[group]


def _order_in_time(dataset: Dataset, groups: np.ndarray | None) -> np.ndarray | None:
    """The rows in an order in which neighbours are alike, even across `groups`, if there is one."""
    if are_neighbours_alike(dataset, parts := _parts(dataset), groups):
        is_log = not _is_sorted_by_feature(dataset) or is_likeness_local(dataset, parts)
        return np.arange(len(dataset)) if is_log else None
    if dataset.times is None or identifiers.moves_one_way(dataset.times):
        return None
    order = np.argsort(dataset.times, kind="stable")
    in_order = replace(dataset.take(order), times=None)
    return (
        None
        if _order_in_time(in_order, None if groups is None else groups[order]) is None
        else order
    )


def _named(dataset: Dataset) -> list[np.ndarray]:
    """Each grouping as numbers. A row with no value is a group of its own."""
    return [
        np.unique(each, return_inverse=True, equal_nan=False)[1] for each in dataset.groups.values()
    ]


def _groups(
    dataset: Dataset, labels: np.ndarray, every: bool
) -> tuple[list[str], np.ndarray | None]:
    """The names of the groupings that leave rows to hold out, and the groups that they make."""
    names, groups = [], None
    by_size = sorted(zip(dataset.groups, _named(dataset), strict=True), key=lambda n: n[1].max())
    for name, own in by_size:
        joined = own if groups is None else joined_groups(groups, own)
        is_fine = np.bincount(joined).max() <= 0.75 * len(joined)
        if every or (is_fine and (_count_in_class(labels, joined) > 1).mean() > 0.5):
            if groups is None or joined.max() < groups.max():
                names.append(name)
            groups = joined
    return names, groups


def joined_groups(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The groups in which rows that are together in either of two groupings stay together."""
    from scipy.sparse import coo_array, csgraph

    size = int(one.max() + other.max()) + 2
    links = coo_array((np.ones(len(one), bool), (one, other + one.max() + 1)), (size, size))
    return csgraph.connected_components(links, directed=False)[1][one]


def _count_in_class(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """In how many groups each class is met."""
    classes = labels.max() + 1
    return np.bincount(np.unique(groups.astype(np.int64) * classes + labels) % classes)


def _parts(dataset: Dataset) -> np.ndarray:
    """Each row's class, parted further by any categories that the file was sorted by."""
    assert dataset.labels is not None
    parts = class_codes(dataset.labels)
    for column in dataset.values.T if dataset.kind == "table" else ():
        changes = column[1:] != column[:-1]
        if 0 < changes.sum() < identifiers.MANY_VALUES:
            stretch = np.concatenate([[0], np.cumsum(changes)])
            parts = np.unique(parts * identifiers.MANY_VALUES + stretch, return_inverse=True)[1]
    return parts


def _is_sorted_by_feature(dataset: Dataset) -> bool:
    """Whether a column that is learned from, and is no clock, explains the order of the rows."""
    for at in range(dataset.width) if dataset.kind == "table" else ():
        column = dataset.values[:, at]
        values = column[np.isfinite(column)].astype(np.float64)
        if len(values) and identifiers.is_sorted(values) and dataset.reading.units.get(at) != DATE:
            distinct = np.unique(values)
            if len(distinct) >= identifiers.MANY_VALUES and not identifiers.is_clock(
                values, distinct
            ):
                return True
    return False


def _last_stretches(
    labels: np.ndarray, stretches: np.ndarray, fraction: float
) -> tuple[np.ndarray, np.ndarray]:
    """Mark each class's last whole stretches, or else its first, and the classes that have neither.

    Such a class is nearly all one stretch, whose end is marked.
    """
    held, once = np.zeros(len(labels), bool), np.zeros(labels.max() + 1, bool)
    by_class = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
    for label, rows in enumerate(by_class):
        for turned in (rows[::-1], rows):
            ends = 1 + np.flatnonzero(np.diff(stretches[turned]))
            ends = ends[
                (ends >= len(rows) * fraction / 3) & (ends <= len(rows) * (1 + fraction) / 2)
            ]
            if len(ends):
                held[turned[: ends[np.abs(ends - fraction * len(rows)).argmin()]]] = True
                break
        else:
            once[label] = True
            held[rows[max(1, math.floor(len(rows) * (1 - fraction))) :]] = True
    if not held.any():
        raise InputError("no class has two rows, so none can be held out; give `test` data")
    return held, once


def _gaps(dataset: Dataset, labels: np.ndarray, held: np.ndarray) -> np.ndarray:
    """The other rows that are near enough to held ones to be like them."""
    places, marked = np.arange(len(held)), np.flatnonzero(held)
    after = np.searchsorted(marked, places).clip(max=len(marked) - 1)
    distance = np.minimum(*(np.abs(marked[each] - places) for each in (after, after - 1)))
    length = reach(dataset, labels, math.ceil(_LONGEST_GAP * len(held)))
    allowed = _MOST_IN_GAPS * np.bincount(labels, ~held)
    while (np.bincount(labels, ~held & (distance <= length)) > allowed).any():
        length //= 2
    return ~held & (distance <= length)
