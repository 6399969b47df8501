"""Noticing new data in other units than the training data, which would be classified as noise."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from codonmesh.model.data.pictures import sample_rows
from codonmesh.model.data.reading import DATE
from codonmesh.model.dataset import Dataset
from codonmesh.model.errors import InputError
from codonmesh.model.support.words import listed

_PLAINLY = 5
_FARTHEST_DAY = 1e6
_FEWEST_VALUES, _FEWEST_DISTINCT = 8, 3
_FEWEST_COLUMNS, _MOST_COLUMNS = 3, 0.75


def measure_scale(dataset: Dataset) -> np.ndarray:
    """How large values are: the 1st percentile, the median and the most, of all but the zeros.

    It is (columns, 3), or (1, 3) for pictures. A column that has no scale has NaN.
    """
    values = sample_rows(dataset.values)
    columns = [values.ravel()] if dataset.image else list(values.T)
    scale = np.full((len(columns), 3), np.nan)
    for at, column in enumerate(columns):
        if at not in dataset.categories:
            sizes = np.sort(_sizes(column))
            if len(sizes) >= _FEWEST_VALUES:
                scale[at] = sizes[[len(sizes) // 100, len(sizes) // 2, -1]]
                if dataset.reading.units.get(at) == DATE:
                    # New dates are expected to lie beyond the old.
                    scale[at, [0, 2]] = 0, _FARTHEST_DAY
    return scale


def check_scale(dataset: Dataset, scale: np.ndarray, columns: Iterable[int]) -> None:
    """Refuse data whose usual values, in `columns`, are far from any that `scale` has seen.

    One column is enough if it has several different values. Otherwise most columns must be off.
    """
    values, whole = sample_rows(dataset.values), len(scale) < dataset.width
    judged, faults = 0, []
    for at in [0] if whole else columns:
        sizes = _sizes(values.ravel() if whole else values[:, at])
        if not len(sizes) or np.isnan(scale[at]).any():
            continue
        (least, usual, most), found = scale[at].tolist(), float(np.sort(sizes)[len(sizes) // 2])
        judged += 1
        if min(least, usual / _PLAINLY) <= found <= max(most, usual * _PLAINLY):
            continue
        where = "the values are" if whole else f"{_title(dataset, at)} is"
        faults.append(
            InputError(
                f"{where} on another scale: about {found:.3g} here, but {usual:.3g} in training; "
                "convert the data, or give `any_scale=True` if it is right"
            )
        )
        if len(sizes) >= _FEWEST_VALUES and len(np.unique(sizes)) >= _FEWEST_DISTINCT:
            raise faults[-1]
    if len(faults) >= max(_FEWEST_COLUMNS, _MOST_COLUMNS * judged):
        raise faults[0]


def check_categories(dataset: Dataset, known: Mapping[int, Sequence[str]]) -> None:
    """Refuse a column that holds only new numbers where training had words or codes such as 01."""
    for at, words in known.items():
        found = dataset.categories.get(at, ())
        if len(found) > 1 and all(map(str.isdecimal, found)) and not set(found) & set(words):
            raise InputError(
                f"{_title(dataset, at)} holds {listed(found, 3)} here, but {listed(words, 3)} in "
                "training; convert the data, or give `any_scale=True` if it is right"
            )


def _sizes(values: np.ndarray) -> np.ndarray:
    sizes = np.abs(values.astype(np.float64))
    return sizes[np.isfinite(sizes) & (sizes > 0)]


def _title(dataset: Dataset, column: int) -> str:
    title = dataset.titles()[column]
    return f"column {title!r}" if dataset.columns else title
