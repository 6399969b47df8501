"""Copies of a row: equal ones, and those that were rounded or slightly changed since."""

import hashlib
import math
from collections.abc import Iterator, Sequence

import numpy as np

from codonmesh.model.data.pictures import sample_rows
from codonmesh.model.data.reading import DATE
from codonmesh.model.dataset import Dataset

_BLOCK_VALUES = 1 << 18
# Repeats are to be expected where the columns allow this few rows, or this many times those seen.
_FEW_ROWS, _FEW_TIMES = 100, 5
_FEW_VALUES, _PATTERN_VALUES = 32, 3
_DIMENSIONS, _NEIGHBOURS, _SAMPLED_ROWS, _FEWEST_PAIRS = 8, 32, 1000, 20
# The distances that are tried, in ranges of a column.
_DISTANCES = 0.15 / 1.5 ** np.arange(45)


def copy_numbers(*datasets: Dataset) -> list[np.ndarray] | None:
    """For each row of data sets with the same columns, a number that it shares with its copies.

    It is None where the first allows so few rows that repeats are to be expected. A copy may have
    a date of its own.
    """
    first = datasets[0]
    dates = [at for at, unit in first.reading.units.items() if unit == DATE]
    for ignored in [dates] * (0 < len(dates) < first.width) + [[]]:
        rests = [each.without(ignored) for each in datasets]
        keys = [row_keys(each) for each in rests]
        if not _repeats_are_expected(rests[0], keys[0]):
            _, rows, numbers = np.unique(
                np.concatenate(keys), return_index=True, return_inverse=True
            )
            classes = 1 if first.labels is None else len(set(first.labels.tolist()))
            numbers = _near_copies(_points(rests)[rows], classes)[numbers]
            return np.split(numbers, np.cumsum([len(each) for each in datasets])[:-1])
    return None


def _near_copies(points: np.ndarray, classes: int) -> np.ndarray:
    """A number for each point, shared by points that are far closer than any others are.

    The distance that counts is the greatest at which there are pairs, and hardly more at twice
    that. Rows that are close by chance show no such gap.
    """
    from scipy.sparse import coo_array, csgraph
    from scipy.spatial import KDTree

    tree, alone = KDTree(points, balanced_tree=False), np.arange(len(points))
    sample = points[:: -(-len(points) // _SAMPLED_ROWS)]
    found = tree.query(sample, _NEIGHBOURS + 1, distance_upper_bound=2 * _DISTANCES[0])[0][:, 1:]
    for distance in _DISTANCES:
        near, within = (found <= distance).sum(), (found <= 2 * distance).sum()
        if near >= _FEWEST_PAIRS and within <= 1.1 * near and found[:, -1].min() > 2 * distance:
            pairs = tree.query_pairs(distance, output_type="ndarray")
            links = coo_array((np.ones(len(pairs), bool), pairs.T), (len(points),) * 2)
            count, numbers = csgraph.connected_components(links, directed=False)
            # A few tight clusters are the classes themselves.
            if count >= _FEW_TIMES * classes:
                return numbers
    return alone


def _points(datasets: Sequence[Dataset]) -> np.ndarray:
    """The rows of all the sets, with columns scaled alike, projected on a few dimensions."""
    width = datasets[0].width
    sample = np.nan_to_num(sample_rows(datasets[0].values).astype(np.float64), posinf=0, neginf=0)
    least, low, middle, high, most = np.quantile(sample / 2, [0, 0.05, 0.5, 0.95, 1], axis=0)
    spans = np.where(high > low, high - low, np.where(most > least, most - least, 1))
    words = list(datasets[0].categories)
    middle[words], spans[words] = 0, 2.0**40
    directions = np.eye(min(width, _DIMENSIONS))
    if width > _DIMENSIONS:
        directions = np.random.default_rng(0).normal(size=(width, _DIMENSIONS))
        directions /= math.sqrt(width * _DIMENSIONS) / 2
    with np.errstate(over="ignore"):
        scaled = ((block / 2 - middle) / spans for each in datasets for block in _blocks(each))
        return np.concatenate(
            [np.nan_to_num(each.clip(-1e9, 1e9), nan=7) @ directions for each in scaled]
        )


def _blocks(dataset: Dataset) -> Iterator[np.ndarray]:
    """Successive rows as doubles. A word is the same number in any file."""
    words = {
        at: np.array([*map(_word_key, each), np.nan]) for at, each in dataset.categories.items()
    }
    step = max(1, _BLOCK_VALUES // dataset.width)
    for first in range(0, len(dataset), step):
        # Adding 0 makes -0 the same as 0.
        block = dataset.values[first : first + step].astype(np.float64) + 0.0
        for at, column_words in words.items():
            block[:, at] = column_words[np.nan_to_num(block[:, at], nan=-1).astype(np.intp)]
        yield block


def row_keys(dataset: Dataset) -> np.ndarray:
    """A 64-bit hash of each row's values. Equal rows have equal keys, in any file."""
    salts = np.random.default_rng(0).integers(1 << 63, size=dataset.width, dtype=np.uint64)
    keys = [np.empty(0, np.uint64)]
    for block in _blocks(dataset):
        block[np.isnan(block)] = np.nan
        mixed = block.view(np.uint64) ^ salts
        for factor in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53):
            mixed ^= mixed >> np.uint64(33)
            mixed *= np.uint64(factor)
        mixed ^= mixed >> np.uint64(33)
        keys.append(mixed.sum(axis=1))
    return np.concatenate(keys)


def _word_key(word: str) -> float:
    return float(int.from_bytes(hashlib.blake2b(word.encode(), digest_size=6).digest()))


def _repeats_are_expected(dataset: Dataset, keys: np.ndarray) -> bool:
    """Whether the columns allow so few rows that equal ones are separate observations."""
    first = np.unique(keys, return_index=True)[1]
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
    fractions = counts / len(column)
    entropy = -float(fractions @ np.log(fractions))
    gaps = np.diff(distinct[np.isfinite(distinct)] / 2)
    if len(gaps) < _FEW_VALUES or not gaps.min():
        return entropy
    # Finely written measurements leave room for many values between those that were seen.
    return entropy + math.log(np.median(gaps)) - math.log(gaps.min())
