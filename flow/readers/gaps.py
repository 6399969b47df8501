"""The numbers and words that `missing` says are gaps, in whatever holds the data."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from codonmesh.flow.readers.cells import number
from codonmesh.model.dataset import Dataset


def gap_words(missing: Iterable[str]) -> list[str]:
    return [word for word in missing if number(word, ".") is None]


def _gap_numbers(missing: Iterable[str]) -> list[float]:
    return [code for word in missing if (code := number(word, ".")) is not None]


def with_gaps(values: np.ndarray, missing: Iterable[str]) -> np.ndarray:
    """NaN in place of each number that means a gap, such as -999, however it was written."""
    # In single precision -999.9 is another number.
    with np.errstate(over="ignore"):
        codes = np.array(_gap_numbers(missing), values.dtype if values.dtype.kind == "f" else float)
    gaps = np.isin(values, codes) if len(codes) else np.False_
    return np.where(gaps, np.nan, values) if gaps.any() else values


def labels_with_gaps(
    labels: np.ndarray, missing: Collection[str], classes: Sequence[str] = ()
) -> np.ndarray:
    """Labels that are gaps become empty, unless they are among the known `classes`.

    In training, a number that lies among the other labels is a class: -1 beside 0 and 1 is, and
    -999 is not.
    """
    if not missing:
        return labels
    codes, words = _gap_numbers(missing), {word.strip().lower() for word in missing}
    values = {label: number(label, ".") for label in set(labels.tolist()) - {*classes}}
    others = [value for value in values.values() if value is not None and value not in codes]
    gaps = [label for label, value in values.items() if value in codes or label.lower() in words]
    if others and not classes:
        reach = max(2, max(others) - min(others))
        low, high = min(others) - reach, max(others) + reach
        gaps = [g for g in gaps if (value := values[g]) is None or not low <= value <= high]
    return np.where(np.isin(labels, gaps), "", labels)


def dataset_with_gaps(
    dataset: Dataset, missing: Sequence[str], classes: Sequence[str] = ()
) -> Dataset:
    """Arrays with the gaps that a table of them would have."""
    if not missing:
        return dataset
    values, labels = with_gaps(dataset.values, missing), dataset.labels
    if values is not dataset.values:
        coded = list(dataset.categories)
        values[:, coded] = dataset.values[:, coded]
    dataset = replace(
        dataset,
        values=values,
        labels=None if labels is None else labels_with_gaps(labels, missing, classes),
        reading=replace(dataset.reading, missing=tuple(missing)),
    )
    return dataset.as_images(dataset.image) if dataset.image else dataset
