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
_SURE_WORDS = frozenset({"id", "uuid", "guid"})
# These also end the names of measurements, such as a heat index.
_LIKELY_WORDS = ("id", "index", "idx", "key", "no", "nr", "num", "number", "serial", "#", "№")
_ROW_NAMES = frozenset({"", "row", "rownames", "rowname", "unnamed", "indexlevel", "ticket"})
_FEWEST_ROWS, _FIRST_ROWS = 10, 100
_NEARLY_ALL = 0.95
_EXPECTED_TIES = 8
_MOST_ROWS_EACH = 20
_LONGEST_CYCLE, _MOST_RESTARTS = 60, 5


def is_identifier_name(name: str) -> bool:
    """Whether a name such as `id`, `PassengerId` or `ID_client` says that it is an identifier."""
    words = [word.lower() for word in _WORDS.findall(name)]
    return bool(_SURE_WORDS.intersection(words[:1] + words[-1:]))


def may_be_identifier_name(name: str) -> bool:
    """Whether a name such as `Order No` is an identifier's, provided that its values all differ."""
    if is_identifier_name(name):
        return True
    words = [word.lower() for word in _WORDS.findall(name)]
    if not words:
        return not name
    return "".join(words) in _ROW_NAMES or words[-1] in _LIKELY_WORDS or words[-1].endswith("id")


def without_identifiers(dataset: Dataset, keep: Collection[int] = ()) -> Dataset:
    """A table less the columns that count its rows or identify them, other than those to `keep`."""
    if dataset.kind != "table":
        return dataset
    first = dataset.values[:_FIRST_ROWS]
    # The first rows rule out most columns, and all of a table of pixels or flags, cheaply.
    whole = ((first == np.round(first)) | np.isnan(first)).all(axis=0)
    ranked = np.sort(first, axis=0)
    distinct = 1 + (ranked[1:] != ranked[:-1]).sum(axis=0)
    named = np.array([is_identifier_name(name) for name in dataset.columns] or False)
    suspects = np.flatnonzero(whole & (named | (distinct * _MOST_ROWS_EACH > len(first)))).tolist()
    found = [at for at in suspects if at not in keep and _is_identifier(dataset, at)]
    if len(found) == dataset.width:
        raise InputError(
            f"no column is left beside {listed(dataset.titles())}, which only identifies the "
            "rows; name it in `keep` if it is a measurement"
        )
    names = (
        *dataset.reading.identifiers,
        *(dataset.columns[at] for at in found if dataset.columns),
    )
    return replace(dataset, reading=replace(dataset.reading, identifiers=names)).without(found)


def _is_identifier(dataset: Dataset, column: int) -> bool:
    values = dataset.values[:, column].astype(np.float64)
    values = values[np.isfinite(values)]
    if dataset.reading.units.get(column) == DATE or (values != np.round(values)).any():
        return False
    rows, distinct = len(values), len(np.unique(values))
    all_differ = distinct >= max(2, _NEARLY_ALL * rows)
    if dataset.columns:
        name = dataset.columns[column]
        # A patient's identifier may stand in several rows. One of a few shops is a category.
        many = distinct > max(_MOST_ROWS_EACH, rows / _MOST_ROWS_EACH)
        if is_identifier_name(name) and many:
            return True
        if all_differ and may_be_identifier_name(name):
            return True
    if rows < max(_FEWEST_ROWS, len(dataset) / 2):
        return False
    if column in dataset.categories:
        return all_differ
    return counts_rows(values)


def counts_rows(values: np.ndarray) -> bool:
    """Whole numbers that go up by one, even if rows were since removed, shuffled or copied."""
    steps, distinct = np.diff(values), len(np.unique(values))
    by_one = max((steps == 1).sum(), (steps == -1).sum()) / max(1, np.count_nonzero(steps))
    if distinct == len(values):
        # So many measurements in so narrow a range would hardly ever all differ.
        return by_one > 0.5 or distinct * (distinct - 1) / 2 > _EXPECTED_TIES * (np.ptp(values) + 1)
    # A count that starts again and again, such as the day of the month, is a measurement.
    return by_one > 0.9 and distinct > max(_LONGEST_CYCLE, len(values) / _MOST_RESTARTS)
