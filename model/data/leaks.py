"""Columns that would give the labels away in a file, but would tell nothing of new rows."""

from collections.abc import Collection
from dataclasses import replace
from enum import StrEnum

import numpy as np

from codonmesh.model.data import identifiers
from codonmesh.model.data.identifiers import FEWEST_ROWS, MANY_VALUES
from codonmesh.model.data.likeness import are_neighbours_alike, standardised
from codonmesh.model.data.reading import DATE
from codonmesh.model.dataset import Dataset, class_codes, label_text, text_array
from codonmesh.model.errors import InputError
from codonmesh.model.support.words import listed

_FEWEST_GROUPS, _MOST_ROWS_EACH = 20, 100
# Tables that are typed by hand are shorter, and often in order.
_FEWEST_IN_ORDER = 20
_PAIRS, _COMPARED_COLUMNS, _STANDARD_ERRORS = 500, 24, 4
# The rows of one code differ at most this much, beside those of two: in values, and in labels.
_VALUES_DIFFER, _LABELS_DIFFER = 0.4, 0.05


class Leak(StrEnum):
    """Why a column is left out, in words that follow its name."""

    IDENTIFIER = "identifies the rows"
    GROUP = "identifies rows that belong together"
    CLOCK = "is a count or a clock"
    SORTED = "is in order through the file, as a clock is, or a feature that it was sorted by"
    LABEL = "is the label again"


def without_leaks(
    dataset: Dataset,
    keep: Collection[int] = (),
    group: Collection[int] = (),
    ignore: Collection[int] = (),
) -> Dataset:
    """A table less such columns, other than those to `keep`, with what they show of its rows.

    The columns in `group` become its `groups`, in place of any that would be found. Those to
    `ignore` are left out in any case, but may still show groups.
    """
    titles, found = dataset.titles(), dict.fromkeys(group, Leak.GROUP)
    if dataset.kind == "table":
        found = _find_leaks(dataset, {*keep, *group}) | found
    found = {at: leak for at, leak in found.items() if at not in ignore or leak == Leak.GROUP}
    if found and all(np.ptp(each) == 0 for each in dataset.without({*found, *ignore}).values.T):
        # With nothing else to learn from, a column is a measurement unless it plainly is none.
        found = {at: leak for at, leak in found.items() if _identifies(dataset, at, leak)}
    if len({*found, *ignore}) == dataset.width:
        raise InputError(
            f"no column is left beside {listed(titles)}, which only identifies the "
            "rows; name it in `keep` if it is a measurement"
        )
    found = dict(sorted(found.items()))
    rest, groups, clocks = dataset.without(sorted({*found, *ignore})), {}, []
    for at in group or found:
        column = dataset.values[:, at].astype(np.float64)
        if found[at] == Leak.GROUP:
            groups[titles[at]] = column
        elif found[at] in (Leak.CLOCK, Leak.SORTED) and np.isfinite(column).all():
            is_code = dataset.reading.units.get(at) != DATE
            # People or recordings that were numbered in turn look like a slow clock.
            if is_code and identifiers.is_in_stretches(column, np.unique(column)):
                groups[titles[at]] = column
            clocks += [column] * (found[at] == Leak.CLOCK)
    named = [titles[at] for at, leak in found.items() if dataset.columns and leak != Leak.LABEL]
    return replace(
        rest,
        groups=dataset.groups or groups,
        identifiers={titles[at]: _cells(dataset, at) for at in found if found[at] == Leak.GROUP},
        times=max(clocks, key=lambda clock: len(np.unique(clock)), default=dataset.times),
        leaks={**dataset.leaks, **{titles[at]: leak for at, leak in found.items()}},
        reading=replace(rest.reading, identifiers=(*dataset.reading.identifiers, *named)),
    )


def _cells(dataset: Dataset, at: int) -> np.ndarray:
    """A column as text, which is empty where a value is missing."""
    distinct, inverse = np.unique(dataset.values[:, at], return_inverse=True)
    cells = [label_text(value) for value in distinct.tolist()]
    if words := dataset.categories.get(at):
        cells = [cell and words[int(cell)] for cell in cells]
    return text_array(cells)[inverse]


def _identifies(dataset: Dataset, at: int, leak: Leak) -> bool:
    is_count = identifiers.is_identifier(dataset.values[:, at], "", False)
    is_date = dataset.reading.units.get(at) == DATE
    return (is_count and not is_date) or leak in (Leak.IDENTIFIER, Leak.GROUP)


def _is_log(dataset: Dataset, *categories: np.ndarray) -> bool:
    """Whether neighbours are alike, beyond being of one class and of the same `categories`."""
    if dataset.labels is None:
        return False
    parts = class_codes(dataset.labels)
    for column in categories:
        codes = np.unique(column, return_inverse=True)[1]
        parts = np.unique(parts * (codes.max() + 1) + codes, return_inverse=True)[1]
    return are_neighbours_alike(dataset, parts)


def _find_leaks(dataset: Dataset, kept: Collection[int]) -> dict[int, Leak]:
    labels = np.full(len(dataset), -1) if dataset.labels is None else class_codes(dataset.labels)
    # Columns that follow a feature which the file was sorted by are in order for that reason.
    is_by_feature = any(_leak_of(dataset, at, labels) == Leak.SORTED for at in kept)
    found, stretched, repeating = {}, [], []
    for at in range(dataset.width):
        leak = None if at in kept else _leak_of(dataset, at, labels)
        if leak == _STRETCHES:
            stretched.append(at)
        elif leak == _REPEATS:
            repeating.append(at)
        elif isinstance(leak, Leak) and not (leak == Leak.SORTED and is_by_feature):
            found[at] = leak
    found |= {at: Leak.LABEL for at in _one_hot_label(dataset, labels) if at not in kept}
    dates = [at for at, unit in dataset.reading.units.items() if unit == DATE]
    for at in {*dates} - {*found, *kept} if Leak.CLOCK not in found.values() else ():
        # A log that was shuffled shows itself when it is put back in the order of its dates.
        column = dataset.values[:, at]
        if len(np.unique(column)) > len(column) / _MOST_ROWS_EACH + MANY_VALUES:
            in_order = dataset.without({*found, *dates}).take(np.argsort(column, kind="stable"))
            if in_order.width and _is_log(in_order):
                found[at] = Leak.CLOCK
    if not (stretched or repeating) or len({*found, *stretched}) == dataset.width:
        return found
    # In a log they name its recordings. In other tables they are what it was sorted by.
    if stretched and _is_log(dataset.without([*found, *stretched]), *dataset.values.T[stretched]):
        found |= dict.fromkeys(stretched, Leak.GROUP)
    elif 0 < np.count_nonzero(np.diff(labels)) < len(labels) / _FEWEST_IN_ORDER:
        # The labels come in stretches too, so even a coarse clock would tell them.
        steps = (at for at in stretched if len(np.unique(dataset.values[:, at])) > 2)
        found |= dict.fromkeys(steps, Leak.SORTED)
    if repeating and Leak.GROUP not in found.values():
        others = [at for at in range(dataset.width) if at not in found]
        others = others[:: -(-len(others) // _COMPARED_COLUMNS)]
        points = standardised(dataset, np.arange(len(dataset)), others).astype(np.float32)
        ratios = {
            at: _likeness_of_equals(dataset.values[:, at], points, np.not_equal(others, at), labels)
            for at in repeating
        }
        if ratios[best := min(ratios, key=ratios.__getitem__)] < 1:
            found[best] = Leak.GROUP
    return found


def _one_hot_label(dataset: Dataset, labels: np.ndarray) -> list[int]:
    """The columns that each mark one class exactly, if all classes have one, or all but one."""
    rows = np.flatnonzero(labels >= 0)
    sizes, marked = np.bincount(labels[rows]), {}
    if len(rows) < max(_FEWEST_IN_ORDER, FEWEST_ROWS * len(sizes)):
        return []
    for at in np.flatnonzero(np.isin(dataset.values[rows[:_FEWEST_IN_ORDER]], (0, 1)).all(axis=0)):
        ones = labels[rows[dataset.values[rows, at] != 0]]
        if len(ones) and len(ones) == sizes[ones[0]] and (ones == ones[0]).all():
            marked[int(at)] = ones[0]
    return list(marked) if len({*marked.values()}) >= len(sizes) - 1 > 1 else []


# What one column cannot settle alone: a few values in a stretch each, or many that repeat.
_STRETCHES, _REPEATS = "stretches", "repeats"


def _leak_of(dataset: Dataset, at: int, labels: np.ndarray) -> str | None:
    """What one column shows by itself."""
    column, name = dataset.values[:, at], dataset.columns[at] if dataset.columns else ""
    present = np.isfinite(column)
    values, labels = column[present].astype(np.float64), labels[present]
    distinct, is_text = np.unique(values), at in dataset.categories
    is_date = dataset.reading.units.get(at) == DATE
    is_code = not is_date and identifiers.are_whole(distinct)
    is_varied = is_code and len(distinct) > len(values) / 2
    if is_varied and identifiers.is_identifier(column, name, is_text):
        is_count = not is_text and identifiers.is_clock(values, distinct)
        return Leak.CLOCK if is_count else Leak.IDENTIFIER
    if len(distinct) < 2 or len(values) < FEWEST_ROWS:
        return None
    if len(values) < len(column) / 2:
        # Some loggers stamp only a few of their rows.
        is_clock = not is_text and len(values) >= _FEWEST_IN_ORDER and identifiers.is_sorted(values)
        return Leak.SORTED if is_clock and len(distinct) >= MANY_VALUES else None
    classes, pairs = labels.max() + 1, 0
    if len(distinct) <= max(classes, MANY_VALUES):
        codes = np.searchsorted(distinct, values) * classes + labels
        pairs = len(np.unique(codes[labels >= 0]))
        if 1 < pairs == len(distinct) == classes <= len(values) / 2:
            return Leak.LABEL
        if pairs == classes:
            # It follows from the class, so in a file sorted by class it is bound to be in order.
            return None
    if len(values) < _FEWEST_IN_ORDER:
        return None
    is_many = len(distinct) >= MANY_VALUES
    is_named = is_code and identifiers.is_identifier_name(name)
    is_stretched = identifiers.is_in_stretches(values, distinct)
    is_clock = not is_text and identifiers.is_clock(values, distinct)
    if is_named and (is_stretched or (is_many and not is_clock)):
        return Leak.GROUP
    if is_clock or (is_date and identifiers.moves_one_way(values)):
        return Leak.CLOCK
    if is_many and not is_text and identifiers.is_sorted(values):
        return Leak.SORTED
    if is_stretched and (is_code or is_date):
        return Leak.GROUP if is_many or (pairs == len(distinct) and classes > 1) else _STRETCHES
    enough = MANY_VALUES if is_text else max(_FEWEST_GROUPS, len(values) / _MOST_ROWS_EACH)
    return _REPEATS if is_code and enough <= len(distinct) <= len(values) / 1.5 else None


def _likeness_of_equals(
    column: np.ndarray, points: np.ndarray, compared: np.ndarray, labels: np.ndarray
) -> float:
    """Below 1 if rows with one value are far more alike than rows with the next value.

    That marks a code for a person or a machine: in a measurement the next value is much the same.
    Rows are alike in their label, or in the `compared` columns of their `points`.
    """
    rng = np.random.default_rng(0)
    shuffled = rng.permutation(np.flatnonzero(np.isfinite(column)))
    order = shuffled[np.argsort(column[shuffled], kind="stable")]
    is_equal = column[order[1:]] == column[order[:-1]]
    pairs = [rng.permutation(np.flatnonzero(some))[:_PAIRS] for some in (is_equal, ~is_equal)]
    first = np.concatenate(pairs)
    one, other = order[first], order[first + 1]
    distance = np.square(points[one] - points[other]) @ compared
    # Copies of a row are equal in every column, and say nothing of this one.
    are_two = distance > distance.mean() / 1000
    equal, unequal = are_two & is_equal[first], are_two & ~is_equal[first]
    differ = labels[one] != labels[other]
    fewest, ratios = min(equal.sum(), unequal.sum()), [np.inf]
    for gaps, allowed in ((distance, _VALUES_DIFFER), (differ, _LABELS_DIFFER)):
        if fewest > 1 and (usual := gaps[unequal].mean()) > 0:
            error = gaps[unequal].std() / np.sqrt(fewest)
            if usual - gaps[equal].mean() > _STANDARD_ERRORS * error:
                ratios.append(gaps[equal].mean() / usual / allowed)
    return float(min(ratios))
