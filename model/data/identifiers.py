"""Columns that say which row it is, not what it is like. In a sorted file they leak the labels."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from codonmesh.model.data.reading import DATE
from codonmesh.model.dataset import Dataset
from codonmesh.model.errors import InputError
from codonmesh.model.words import listed

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[#№]")
_ID_WORD = re.compile(
    "(?:uu|gu|user|customer|client|patient|subject|passenger|order|item|product|record|row|sample|)id"
)
# Measurements have such names too, as in heat index, so only a sorted column is suspect.
_COUNT_WORD = re.compile(
    "index|idx|key|no|nr|num|number|serial|code|mrn|row|rownames|unnamed|#|№|t|time|timestamp"
)
_FEWEST_ROWS, _FIRST_ROWS = 10, 100
_NEARLY_ALL = 0.95
_EXPECTED_TIES = 8
_MOST_ROWS_EACH = 20
_LONGEST_CYCLE, _MOST_COPIES = 60, 5


def is_identifier_name(name: str) -> bool:
    """Whether a name such as `id`, `PassengerId` or `ID_client` says that it is an identifier."""
    words = _WORDS.findall(name)
    return any(_ID_WORD.fullmatch(word.lower()) for word in words[:1] + words[-1:])


def without_identifiers(dataset: Dataset, keep: Collection[int] = ()) -> Dataset:
    """A table less the columns that count its rows or identify them, other than those to `keep`."""
    if dataset.kind != "table":
        return dataset
    first = dataset.values[:_FIRST_ROWS].astype(np.float64)
    # The first rows rule out most columns, and all of a table of pixels or flags, cheaply.
    whole = ((first == np.round(first)) | np.isnan(first)).all(axis=0)
    ranked = np.sort(first, axis=0)
    varied = (1 + (ranked[1:] != ranked[:-1]).sum(axis=0)) * _MOST_ROWS_EACH > len(first)
    rising = np.asarray((first[1:] > first[:-1]).all(axis=0))
    names = dataset.columns or [""] * dataset.width
    found = [
        at
        for at, name in enumerate(names)
        if (rising[at] or (whole[at] and (varied[at] or is_identifier_name(name))))
        and at not in keep
        and dataset.reading.units.get(at) != DATE
        # If every column rises, the table was sorted by its values.
        and is_identifier(dataset.values[:, at], name, at in dataset.categories, not rising.all())
    ]
    if len(found) == dataset.width:
        raise InputError(
            f"no column is left beside {listed(dataset.titles())}, which only identifies the "
            "rows; name it in `keep` if it is a measurement"
        )
    named = (*dataset.reading.identifiers, *(names[at] for at in found if names[at]))
    return replace(dataset, reading=replace(dataset.reading, identifiers=named)).without(found)


def is_identifier(column: np.ndarray, name: str, is_text: bool, by_order: bool = True) -> bool:
    """Whether these numbers, or indices of words, identify their rows.

    With `by_order`, steadily rising numbers do so even if they do not rise by one.
    """
    values = column[np.isfinite(column)].astype(np.float64)
    counts = np.unique(values, return_counts=True)[1]
    rows, whole = len(values), bool((values == np.round(values)).all())
    all_differ = len(counts) >= max(2, _NEARLY_ALL * rows)
    # A patient's identifier may stand in several rows. One of a few shops is a category.
    many = len(counts) >= max(_MOST_ROWS_EACH, rows / _MOST_ROWS_EACH)
    if whole and is_identifier_name(name) and (all_differ or many):
        return True
    if rows < max(_FEWEST_ROWS, len(column) / 2):
        return False
    if is_text:
        return all_differ
    steps = np.diff(values)
    if all_differ and (steps >= 0).all():
        words = _WORDS.findall(name)
        if words and _COUNT_WORD.fullmatch(words[-1].lower()):
            return True
        if whole and by_order and (not name or (steps == steps[0]).all()):
            return True
    return whole and _counts_rows(steps, counts, np.ptp(values) + 1)


def _counts_rows(steps: np.ndarray, counts: np.ndarray, span: float) -> bool:
    """Whole numbers that go up by one, even if rows were since removed, shuffled or copied."""
    by_one = max((steps == 1).sum(), (steps == -1).sum()) / max(1, np.count_nonzero(steps))
    if counts.max() == 1:
        # So many measurements in so narrow a range would hardly ever all differ.
        return by_one > 0.5 or len(counts) * (len(counts) - 1) / 2 > _EXPECTED_TIES * span
    # A count that starts again and again, such as the day of the month, is a measurement.
    evenly = counts.max() <= _MOST_COPIES and (np.diff(counts) == 0).mean() > _NEARLY_ALL
    return by_one > 0.9 and len(counts) > _LONGEST_CYCLE and evenly
