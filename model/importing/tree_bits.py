"""The input bits that the trees' tests read: one for each distinct cut, and some that mark gaps."""

import numpy as np

from codonmesh.model.encoding.encoder import BitRule, Encoder
from codonmesh.model.importing.encoding import encoder_of_numbers, value_beyond
from codonmesh.model.importing.estimators import Ensemble
from codonmesh.model.support import limits

_LEAST_CUT = -1e300


def tree_bits(ensemble: Ensemble, gaps: bool) -> tuple[Encoder, list[np.ndarray]]:
    """The encoder, and for each tree the bits (nodes, 2) that its nodes read, or -1 for none.

    The first says that the column is above the node's cut, and the second that it is missing.
    A gap reads as its column's fill, so only a node that sends gaps the other way needs the
    second, and without `gaps` gets it only if it tests nothing else.
    """
    is_test = ~np.concatenate([tree.is_leaf for tree in ensemble.trees])
    column, cut, gap_is_above = (
        np.concatenate([getattr(tree, name) for tree in ensemble.trees])[is_test]
        for name in ("column", "cut", "gap_is_above")
    )
    # A node whose cut is +inf tests only for a gap. One at -inf parts that from all numbers.
    has_cut, cut = cut < np.inf, np.maximum(cut, _LEAST_CUT)
    cuts, cut_bit = np.unique(np.column_stack([column, cut])[has_cut], axis=0, return_inverse=True)
    source, threshold = cuts[:, 0].astype(np.intp), cuts[:, 1]
    leaning = np.bincount(cut_bit.ravel(), 2.0 * gap_is_above[has_cut] - 1, len(cuts))
    fill = _fills(source, threshold, leaning, ensemble.width)
    has_flag = ~has_cut | (gaps & ((fill[column] > cut) != gap_is_above))
    flagged, flag_bit = np.unique(column[has_flag], return_inverse=True)
    limits.INPUTS.check(max(1, len(cuts) + len(flagged)), "the trees' distinct thresholds")

    bits = np.full((len(is_test), 2), -1, np.int32)
    tests = np.flatnonzero(is_test)
    bits[tests[has_cut], 0], bits[tests[has_flag], 1] = cut_bit.ravel(), len(cuts) + flag_bit
    source, threshold = np.append(source, flagged), np.append(threshold, np.zeros(len(flagged)))
    rule = np.repeat([BitRule.ABOVE, BitRule.MISSING], [len(cuts), len(flagged)])
    # Rows of 0 and 1 are taken for input bits if there are as many, so spare bits prevent that.
    while len(source) in (0, ensemble.width):
        source, rule, threshold = (np.resize(a, len(a) + 1) for a in (source, rule, threshold))
    ends = np.cumsum([len(tree.children) for tree in ensemble.trees])
    encoder = encoder_of_numbers(source, rule, threshold, fill, ensemble.names)
    return encoder, np.split(bits, ends[:-1])


def _fills(
    source: np.ndarray, threshold: np.ndarray, leaning: np.ndarray, width: int
) -> np.ndarray:
    """For each column, the number that the most nodes treat as they treat a gap.

    The cuts are sorted. `leaning` counts a cut's nodes that send gaps above it, less the others.
    """
    fill = np.zeros(width)
    columns, firsts, counts = np.unique(source, return_index=True, return_counts=True)
    for column, first, count in zip(columns, firsts, counts, strict=True):
        cuts = threshold[first : first + count]
        between = cuts[:-1] / 2 + cuts[1:] / 2
        choices = [value_beyond(cuts[0], -1), *between, value_beyond(cuts[-1], 1)]
        fill[column] = choices[np.append(0, leaning[first : first + count].cumsum()).argmax()]
    return fill
