"""Which bits of a column's code each test of the encoder reads.

A comparison reads from its level's lowest 1 up. Where a field is wide and its thresholds lie close
together, their high bits are compared once, and each comparison reads only the bits below those.
"""

from typing import NamedTuple

import numpy as np

from codonmesh.floorplan.direct.counters import LUT_INPUTS
from codonmesh.model.encoding.encoder import BitRule
from codonmesh.model.fixed_point import FixedPoint


class Comparisons(NamedTuple):
    """Tests of whether the bits of a `column` from `low` to below `high` are at least `level`.

    `level` counts as the whole code does. One that no code can reach, or all do, reads no bit.
    If `high` is below the field's width, the test also reads two of `shared`: whether the bits
    above are at least the level's, and whether they are more.
    """

    column: np.ndarray
    level: np.ndarray
    low: np.ndarray
    high: np.ndarray


class EncoderPlan(NamedTuple):
    """The `own` comparison of each of the input `bits`, and the `shared` ones of high bits."""

    bits: np.ndarray
    own: Comparisons
    shared: Comparisons


def plan_encoder(fixed: FixedPoint, used: np.ndarray) -> EncoderPlan:
    """For those of the `used` input bits that have a threshold."""
    bits = used[fixed.encoder.rule[used] == BitRule.ABOVE]
    column, level = fixed.encoder.source[bits].astype(np.int64), fixed.level[bits]
    whole = _whole(fixed, column, level)
    varies = whole.low < whole.high
    least, most = np.full(len(fixed.widths), 1 << 32), np.zeros(len(fixed.widths), np.int64)
    np.minimum.at(least, column[varies], level[varies])
    np.maximum.at(most, column[varies], level[varies])
    # Above this place a column's levels have only two patterns.
    high = np.where(varies, np.frexp(most - least)[1][column], whole.high).astype(np.int64)
    parted = Comparisons(column, level, np.minimum(whole.low, high), high)

    def luts(tests: Comparisons) -> np.ndarray:
        return np.bincount(tests.column, comparison_luts(fixed, tests), len(fixed.widths))

    pays = (luts(parted) + luts(_shared(fixed, parted)) < luts(whole))[column]
    own = Comparisons(*np.where(pays, parted, whole))
    return EncoderPlan(bits, own, _shared(fixed, own))


def comparison_luts(fixed: FixedPoint, tests: Comparisons) -> np.ndarray:
    """A LUT takes six bits, and each further one five more. A gap flag is one of them."""
    read = tests.high - tests.low + (fixed.flag_places[tests.column] >= 0)
    read += 2 * (tests.high < fixed.widths[tests.column])
    return np.ceil((read - 1) / (LUT_INPUTS - 1)).clip(min=0)


def _whole(fixed: FixedPoint, column: np.ndarray, level: np.ndarray) -> Comparisons:
    high = fixed.widths[column]
    return Comparisons(column, level, np.where(level, np.frexp(level & -level)[1] - 1, high), high)


def _shared(fixed: FixedPoint, tests: Comparisons) -> Comparisons:
    column, level, _, high = (each[tests.high < fixed.widths[tests.column]] for each in tests)
    levels = np.concatenate([level >> high << high, (level >> high) + 1 << high])
    return _whole(fixed, *np.unique([np.tile(column, 2), levels], axis=1))
