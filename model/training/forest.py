"""Thresholds and taps for a table, from a small random forest that has seen the labels.

The tests in the trees' nodes become the input bits. A codon that taps the tests on one row's
path can tell apart the cells of that part of the tree, however rare the rows in them are.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from codonmesh.model import progress
from codonmesh.model.dataset import Dataset
from codonmesh.model.encoding.encoder import BitRule, Encoder, thresholds_between
from codonmesh.model.training.plan import LARGE_DATA
from codonmesh.model.training.weights import Examples

_TREES, _DEPTH = 64, 12
# The most rows that the forest sees, that one tree does, and whose paths are kept.
_FOREST_ROWS, _TREE_ROWS, _PATH_ROWS = 20_000, 5000, 1000
_FOREST_VALUES = 1 << 24
_WIDE = 100
# A set of tests that one path does not fill goes on with a second.
_PATHS = 2
_THRESHOLDS, _THRESHOLDS_IF_LARGE = 31, 63
# The best split of rows whose labels are random gains about this many times their impurity.
_LUCKY_GAIN = 8
_LEAST_GAIN = 1e-3
_PLACES = 1 << 22


@dataclass(frozen=True, eq=False)
class Forest:
    """`paths` (rows, trees, depth) has the input bits that each of some rows meets in each tree.

    A path ends in -1s. `worth` (inputs,) is each bit's odds of a tap, by what its tests gained.
    """

    paths: np.ndarray
    worth: np.ndarray

    def taps(self, codons: int, order: int, rng: np.random.Generator) -> np.ndarray:
        """(codons, order). Where few tests matter a codon repeats them, since more would only
        scatter its rows over more entries."""
        return np.array(
            [(bits * order)[:order] for bits in self._sets(codons, order, rng)], np.int32
        )

    def fields(self, cns: int, fan_in: int, rng: np.random.Generator) -> np.ndarray:
        """(cns, fan_in), with no bit twice in a field."""
        best = np.argsort(-self.worth, kind="stable")[:fan_in].tolist()
        sets = self._sets(cns, fan_in, rng)
        return np.array([list(dict.fromkeys(bits + best))[:fan_in] for bits in sets], np.int32)

    def _sets(self, count: int, size: int, rng: np.random.Generator) -> Iterator[list[int]]:
        """Lists of different bits, at least `size` long unless few bits have any worth.

        Half of them follow paths, which finds interactions. The others are drawn by worth alone,
        which suits classes that many columns each say a little about.
        """
        rows, trees, depth = self.paths.shape
        row, tree = rng.integers(rows, size=(count, 1)), rng.integers(trees, size=(count, _PATHS))
        followed = rng.permuted(self.paths[row, tree], axis=2).reshape(count, _PATHS * depth)
        followed[rng.permutation(count)[: count // 2]] = -1
        drawn = rng.choice(len(self.worth), (count, 3 * size), p=self.worth / self.worth.sum())
        for path, others in zip(followed, drawn, strict=True):
            yield list(dict.fromkeys([*path[path >= 0].tolist(), *others.tolist()]))


class _Trees(NamedTuple):
    """Each node's `feature` (-1 in a leaf), `threshold`, `gain` and `impurity`.

    `paths` is a `Forest`'s, but of nodes.
    """

    feature: np.ndarray
    threshold: np.ndarray
    gain: np.ndarray
    impurity: np.ndarray
    paths: np.ndarray


def grow_forest(
    dataset: Dataset,
    examples: Examples,
    encoder: Encoder,
    thresholds: int | None,
    rng: np.random.Generator,
) -> tuple[Encoder, Forest]:
    """The encoder with the forest's thresholds, at most this many for a column; and the forest."""
    large = examples.worth >= LARGE_DATA
    flags = np.flatnonzero(encoder.rule != BitRule.ABOVE)
    numbers = np.unique(encoder.source[encoder.rule == BitRule.ABOVE])
    sample = _sample(examples, len(numbers) + len(flags), rng)
    rows = dataset.take(sample.rows)
    features, distinct = np.empty((len(rows), len(numbers) + len(flags)), np.float32), []
    for at, column in enumerate(numbers):
        values = rows.values[:, column].astype(np.float64)
        values[np.isnan(values)] = encoder.fill[column]
        seen, ranks = np.unique(values, return_inverse=True)
        features[:, at] = _spaced(seen)[ranks]
        distinct.append(seen)
    if len(flags):
        features[:, len(numbers) :] = encoder.only(flags).encode(rows)
    feature, threshold, gain, impurity, paths = _grow(features, sample, large, rng)
    # Only many rows can tell a test that gains little from one that was lucky.
    gain = (gain - large * _LUCKY_GAIN * impurity).clip(min=_LEAST_GAIN)
    thresholds = thresholds or (_THRESHOLDS_IF_LARGE if large else _THRESHOLDS)

    # Each node's test becomes a bit: a flag that the encoder has, or the nearest kept threshold.
    # The place after the last node is the one that a path's -1 reads.
    bit = np.full(len(feature) + 1, -1)
    columns: list[int] = []
    cuts: list[float] = []
    by_feature = np.argsort(feature, kind="stable")
    for nodes in np.split(by_feature, 1 + np.flatnonzero(np.diff(feature[by_feature]))):
        if (at := feature[nodes[0]]) >= len(numbers):
            bit[nodes] = flags[at - len(numbers)]
        elif at >= 0:
            ranks = np.searchsorted(_spaced(distinct[at]), threshold[nodes], side="right") - 1
            kept = _merged(ranks, gain[nodes], thresholds)
            nearest = np.searchsorted((kept[:-1] + kept[1:]) / 2, ranks)
            bit[nodes] = encoder.inputs + len(cuts) + nearest
            columns += [numbers[at]] * len(kept)
            cuts += thresholds_between(distinct[at][kept], distinct[at][kept + 1]).tolist()
    encoder, places = encoder.with_thresholds(np.array(columns, np.int32), np.array(cuts))
    bit = np.where(bit < 0, -1, places[bit]).astype(np.int32)
    splits = np.flatnonzero(feature >= 0)
    worth = np.bincount(bit[splits], gain[splits], encoder.inputs) ** (1 if large else 0.5)
    return encoder, Forest(bit[paths], worth if len(splits) else np.ones(encoder.inputs))


def _spaced(distinct: np.ndarray) -> np.ndarray:
    """What a tree sees for a column's sorted values: each one's rank, plus its place in the range.

    Trees work in single precision, which would merge dates and other large numbers. Ranks keep
    them apart, and the places put a threshold in the middle of a wide gap.
    """
    finite = distinct[np.isfinite(distinct)]
    low, high = (finite[0] / 2, finite[-1] / 2) if len(finite) else (0, 0)
    places = ((distinct / 2).clip(low, high) - low) / (high - low or 1)
    return (np.arange(len(distinct)) + np.round(places * _PLACES)).astype(np.float32)


def _sample(examples: Examples, features: int, rng: np.random.Generator) -> Examples:
    """The examples that the forest learns from. Rare classes get more than their quota."""
    totals = np.bincount(examples.labels, examples.weights)[examples.labels]
    examples = replace(examples, weights=examples.weights / np.sqrt(totals))
    most = int(np.clip(_FOREST_VALUES // features, _TREE_ROWS // 5, _FOREST_ROWS))
    if len(examples) <= most:
        return examples
    chosen, times = np.unique(examples.draw(most, rng), return_counts=True)
    rows, labels, targets = (
        each[chosen] for each in (examples.rows, examples.labels, examples.targets)
    )
    return Examples(rows, labels, targets, times / 1.0, times)


def _grow(features: np.ndarray, sample: Examples, large: bool, rng: np.random.Generator) -> _Trees:
    from sklearn.tree import DecisionTreeClassifier

    tried = _tried_features(features.shape[1], large)
    odds, walkers = sample.weights / sample.weights.sum(), features[sample.draw(_PATH_ROWS, rng)]
    nodes: list[tuple[np.ndarray, ...]] = []
    paths, first = np.empty((len(walkers), _TREES, _DEPTH), np.intp), 0
    for number in progress.track(range(_TREES), "Choosing thresholds"):
        times = rng.multinomial(min(sample.worth, _TREE_ROWS), odds)
        seed, used = int(rng.integers(1 << 31)), times > 0
        grower = DecisionTreeClassifier(max_depth=_DEPTH, max_features=tried, random_state=seed)
        tree = grower.fit(features[used], sample.labels[used], times[used], check_input=False).tree_
        disorder = tree.impurity * tree.weighted_n_node_samples
        gain = disorder - disorder[tree.children_left] - disorder[tree.children_right]
        nodes.append((tree.feature.clip(min=-1), tree.threshold, gain, tree.impurity))
        path = _walk(tree, walkers)
        paths[:, number] = np.where(path < 0, -1, first + path)
        first += tree.node_count
    feature, threshold, gain, impurity = map(np.concatenate, zip(*nodes, strict=True))
    return _Trees(feature, threshold, gain, impurity, paths)


def _tried_features(features: int, large: bool) -> int:
    """How many a split looks at. Few make the trees differ, but may miss the one that matters."""
    if features >= _WIDE:
        return features // 5
    return min(-(-2 * features // 3), _WIDE // 5) if large else math.isqrt(features)


def _walk(tree: Any, rows: np.ndarray) -> np.ndarray:
    """The nodes whose tests bound each row's leaf, (rows, depth) padded with -1."""
    path, sides = np.full((2, len(rows), _DEPTH), -1)
    at = np.zeros(len(rows), np.intp)
    for depth in range(tree.max_depth):
        feature = tree.feature[at]
        inner = feature >= 0
        above = rows[np.arange(len(rows)), feature * inner] > tree.threshold[at]
        side = np.where(inner, 2 * feature + above, -1)
        # A later test of a feature, with the same outcome, implies the earlier one.
        path[sides == side[:, None]] = -1
        path[inner, depth], sides[inner, depth] = at[inner], side[inner]
        child = np.where(above, tree.children_right[at], tree.children_left[at])
        at = np.where(inner, child, at)
    return path


def _merged(ranks: np.ndarray, gains: np.ndarray, most: int) -> np.ndarray:
    """At most `most` of a column's thresholds, closest together where they gain most."""
    distinct, index = np.unique(ranks, return_inverse=True)
    if len(distinct) <= most:
        return distinct
    totals = np.bincount(index, gains)
    # One threshold that gains much must not swallow the places that others need.
    below = np.cumsum(np.minimum(totals, totals.sum() / most))
    return distinct[np.unique(np.searchsorted(below, below[-1] * (np.arange(most) + 0.5) / most))]
