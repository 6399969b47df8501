"""Copies of a row, and holding rows out so that no copy of one is trained on."""

import hashlib
import math
from collections.abc import Callable
from functools import partial

import numpy as np

from codonmesh.model.data.reading import DATE
from codonmesh.model.dataset import Dataset, class_indices, class_names
from codonmesh.model.errors import InputError

_BLOCK_VALUES = 1 << 18
# Repeats are to be expected where the columns allow this few rows, or this many times those seen.
_FEW_ROWS, _FEW_TIMES = 100, 5
_FEW_VALUES, _PATTERN_VALUES = 32, 3


def copy_finder(dataset: Dataset) -> Callable[[Dataset], np.ndarray] | None:
    """A function that gives equal keys to copies of a row, in this data or in data like it.

    It is None where repeats are to be expected. A copy may have been saved with fewer digits, or
    have a date of its own.
    """
    dates = [at for at, unit in dataset.reading.units.items() if unit == DATE]
    for ignored in [dates] * (0 < len(dates) < dataset.width) + [[]]:
        rest = dataset.without(ignored)
        if not _repeats_are_expected(rest):
            return partial(_rounded_keys, ignored=ignored)
    return None


def _rounded_keys(dataset: Dataset, ignored: list[int]) -> np.ndarray:
    return row_keys(dataset.without(ignored), np.float32)


def row_keys(dataset: Dataset, precision: type = np.float64) -> np.ndarray:
    """A 64-bit hash of each row's values. Equal rows have equal keys, in any file."""
    salts = np.random.default_rng(0).integers(1 << 63, size=dataset.width, dtype=np.uint64)
    words = {
        at: np.array([*map(_word_key, each), np.nan]) for at, each in dataset.categories.items()
    }
    keys = np.empty(len(dataset), np.uint64)
    step = max(1, _BLOCK_VALUES // dataset.width)
    for first in range(0, len(dataset), step):
        with np.errstate(over="ignore"):
            rounded: np.ndarray = dataset.values[first : first + step].astype(precision)
        # Adding 0 makes -0 the same as 0.
        block = rounded.astype(np.float64) + 0.0
        for at, column_words in words.items():
            block[:, at] = column_words[np.nan_to_num(block[:, at], nan=-1).astype(np.intp)]
        block[np.isnan(block)] = np.nan
        mixed = block.view(np.uint64) ^ salts
        for factor in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53):
            mixed ^= mixed >> np.uint64(33)
            mixed *= np.uint64(factor)
        mixed ^= mixed >> np.uint64(33)
        keys[first : first + step] = mixed.sum(axis=1)
    return keys


def _word_key(word: str) -> float:
    return float(int.from_bytes(hashlib.blake2b(word.encode(), digest_size=6).digest()))


def _repeats_are_expected(dataset: Dataset) -> bool:
    """Whether the columns allow so few rows that equal ones are separate observations."""
    first = np.unique(row_keys(dataset), return_index=True)[1]
    if len(first) <= min(_FEW_VALUES, len(dataset) / _FEW_TIMES):
        # A handful of patterns, such as the glyphs of a font, that are met again and again.
        ranked = np.sort(dataset.values[first], axis=0)
        if (ranked[1:] > ranked[:-1]).sum(axis=0).max() < _PATTERN_VALUES:
            return True
    allowed = 1.0
    for column in dataset.values.T:
        allowed *= math.exp(min(_log_choices(column[first].astype(np.float64)), 100))
        if allowed > max(_FEW_ROWS, _FEW_TIMES * len(first)):
            return False
    by_chance = -allowed * math.expm1(-len(dataset) / allowed)
    return allowed <= _FEW_ROWS or len(first) >= by_chance / 2


def _log_choices(column: np.ndarray) -> float:
    """The logarithm of how many values a column in effect chooses among: its entropy."""
    distinct, counts = np.unique(column, return_counts=True)
    shares = counts / len(column)
    entropy = -float(shares @ np.log(shares))
    gaps = np.diff(distinct[np.isfinite(distinct)] / 2)
    if len(gaps) < _FEW_VALUES or not gaps.min():
        return entropy
    # Finely written measurements leave room for many values between those that were seen.
    return entropy + math.log(np.median(gaps)) - math.log(gaps.min())


def hold_out(
    labels: np.ndarray, share: float, seed: int, keys: np.ndarray | None = None
) -> np.ndarray:
    """Mark a share of the rows, class by class. Each class keeps a row that is not marked.

    Rows with equal `keys` are marked together or not at all.
    """
    kinds, group = class_indices(labels, class_names(labels)), np.arange(len(labels))
    if keys is not None:
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        leaders, group = np.unique(first[inverse], return_inverse=True)
        kinds = kinds[leaders]
    shuffled = np.random.default_rng(seed).permutation(len(kinds))
    _, first, inverse = np.unique(kinds, return_index=True, return_inverse=True)
    # Classes go in order of appearance, so that renaming one does not change the split.
    groups = shuffled[np.argsort(first[inverse][shuffled], kind="stable")]
    ranked = kinds[groups]
    spare = groups[1:][ranked[1:] == ranked[:-1]]
    if not len(spare):
        raise InputError(
            "no class has two different rows, so none can be held out; give `test` data"
        )
    count = min(len(spare), math.ceil(share * len(kinds)))
    held = np.zeros(len(kinds), bool)
    held[spare[(2 * np.arange(count) + 1) * len(spare) // (2 * count)]] = True
    return held[group]
