"""The trees' scores as small whole numbers that pick the same class."""

import math

import numpy as np

from codonmesh.model.errors import InputError
from codonmesh.model.importing.estimators import Ensemble, Tree

# Scores are rounded this much finer than a typical tree's leaves differ. That changes the class
# of only the few rows whose two best scores are as close.
_FINENESS = 256
# Where sums would then be too wide, this will do.
_LEAST_FINENESS = 64
# A tree's deviation is taken to be at least its range over this.
_RANGE_IN_DEVIATIONS = 32
# A forest's leaves hold fractions, whose sums may tie. Those up to eighths are kept exact.
_WHOLE_FRACTIONS = math.lcm(*range(1, 9))
_LARGEST_SUM = 1 << 30
# Less than this is only the rounding of equal leaves.
_NO_DEVIATION = 1e-12


def whole_scores(ensemble: Ensemble, bits: int | None) -> tuple[list[np.ndarray], np.ndarray]:
    """Each tree's scores (nodes, S), and each class's bias. With `bits`, scores fit this many.

    A tree's least leaf is 0, and so is every node that is no leaf.
    """
    trees = ensemble.trees
    leaves = [tree.scores[tree.is_leaf] for tree in trees]
    scale = _steps_per_unit(ensemble, leaves)
    steps, bias = _from_zero(ensemble, [np.rint(scale * each) for each in leaves], scale)
    # Where every leaf holds one class, this leaves votes of one bit.
    unit = int(np.gcd.reduce([np.gcd.reduce(each.astype(int), axis=None) for each in steps])) or 1
    if len(bias) > 2:
        unit = math.gcd(unit, *np.rint(bias).astype(int).tolist())
    # Of two classes the second wins if its score is above 0, which rounding up leaves as it is.
    steps, bias = [each // unit for each in steps], np.ceil(np.rint(bias) / unit)
    if bits is not None and max(each.max() for each in steps) >= 1 << bits:
        scale = ((1 << bits) - 1) / max(np.ptp(each, axis=0).max() for each in leaves)
        steps, bias = _from_zero(ensemble, [scale * each for each in leaves], scale)
    scores = [np.zeros(tree.scores.shape, np.int32) for tree in trees]
    for tree, of_nodes, of_leaves in zip(trees, scores, steps, strict=True):
        of_nodes[tree.is_leaf] = np.rint(of_leaves)
    return scores, np.rint(bias).astype(np.int32)


def _steps_per_unit(ensemble: Ensemble, leaves: list[np.ndarray]) -> float:
    """What to multiply scores by before they are rounded."""
    # Scores are fractions or log odds, so a deviation above 1 comes from leaves that are outliers.
    deviation = min(1.0, float(np.mean([_deviation(tree) for tree in ensemble.trees])))
    deviation = deviation if deviation > _NO_DEVIATION else 1
    wanted = _WHOLE_FRACTIONS * math.ceil(_FINENESS / _WHOLE_FRACTIONS / deviation)
    largest = [np.abs(each).max(axis=0) for each in leaves]
    reach = max(1.0, (np.abs(ensemble.base) + _totals(ensemble, largest)).max())
    # A sum spans from the least score to the greatest, which is up to twice the reach.
    possible = _LARGEST_SUM / (2 * reach)
    if not possible * deviation >= _LEAST_FINENESS:
        raise InputError(
            f"a class's score could reach {reach:.3g}, yet differences of {deviation:.3g} matter, "
            "and sums of 32 bits cannot hold both; train with another learning rate"
        )
    return min(wanted, possible)


def _from_zero(
    ensemble: Ensemble, leaves: list[np.ndarray], scale: float
) -> tuple[list[np.ndarray], np.ndarray]:
    """Leaves that are `scale` times the scores, less each tree's least, which the bias takes."""
    least = [each.min(axis=0) for each in leaves]
    bias = scale * ensemble.base + _totals(ensemble, least)
    return [each - low for each, low in zip(leaves, least, strict=True)], bias - bias[0]


def _totals(ensemble: Ensemble, scores: list[np.ndarray]) -> np.ndarray:
    """Each class's sum of these scores, of which each tree gives (S,)."""
    totals = np.zeros(len(ensemble.classes))
    for tree, each in zip(ensemble.trees, scores, strict=True):
        totals[tree.first_class : tree.first_class + len(each)] += each
    return totals


def _deviation(tree: Tree) -> float:
    """How far a training row's score from this tree lies from the mean, on average.

    Where a class is rare, nearly all rows get one score, and the range says more.
    """
    scores, rows = tree.scores[tree.is_leaf], np.abs(tree.rows[tree.is_leaf])
    distances = np.abs(scores - np.average(scores, axis=0, weights=rows))
    usual = np.average(distances, axis=0, weights=rows)
    return float(np.maximum(usual, np.ptp(scores, axis=0) / _RANGE_IN_DEVIATIONS).mean())
