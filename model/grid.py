"""Choosing a column's step and offset, so that its thresholds move little when they are rounded."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

QUANTILES = 17
GRAINS = (1.0, 0.1, 0.01, 1e-3, 1e-4, 1e-5, 1e-6, 0.0)
# Steps are tried down to this many halvings below the one that reaches every threshold.
_HALVINGS = 8
# Thresholds are held to this, so that their differences are finite.
_LARGEST = 1e300
# As a share of a step: far more than the rounding of a double, and far less than any data.
_HAIR = 2.0**-20
# The share of rows that a threshold is taken to pass if it moves far where training had none.
_FAR = 0.1


class Grid(NamedTuple):
    """A `step` and an `offset`, and for each threshold the least code that is above it.

    `misplaced` is about the largest share of the training rows that a threshold has moved past.
    """

    step: float
    offset: float
    levels: np.ndarray
    misplaced: float


def code_of(values: np.ndarray, step: np.ndarray, offset: np.ndarray, bits: int) -> np.ndarray:
    """The saturating codes of `values`, none of which is NaN."""
    with np.errstate(over="ignore"):
        return np.floor((values - offset) / step).clip(0, (1 << bits) - 1).astype(np.int64)


def measure_grain(values: np.ndarray) -> float:
    """1 if all `values` are whole, 0.1 if they have one decimal, and so on; 0 if they have many."""
    values = values.astype(np.float64)
    values = np.unique(values[np.abs(values) < _LARGEST])
    differ = np.diff(values) > 1e-12 * np.abs(values[1:])
    for grain in GRAINS[:-1]:
        scaled = values / grain
        whole = np.rint(scaled)
        # Single precision holds 5.1 only to seven digits, but values that differ must stay apart.
        is_near = np.abs(scaled - whole) <= np.minimum(1e-3, 2e-7 * np.abs(scaled))
        if is_near.all() and np.diff(whole)[differ].all():
            return grain
    return 0.0


def measure_quantiles(values: np.ndarray) -> np.ndarray:
    """`QUANTILES` of the finite `values`, evenly spaced from the least to the most."""
    values = values.astype(np.float64)
    values = np.sort(values[np.abs(values) < _LARGEST])
    places = np.linspace(0, len(values) - 1, QUANTILES).round().astype(int)
    return values[places] if len(values) else np.zeros(QUANTILES)


def choose_grid(
    thresholds: np.ndarray, bits: int, grain: float | None, quantiles: np.ndarray | None
) -> Grid:
    """The best of some grids for a column that had this `grain` and these `quantiles` in training.

    A step is a power of two times the grain, so that a shift can stand for the division. Values
    beyond the thresholds may saturate at no loss. The best grid moves the thresholds past the
    fewest training rows, which without `quantiles` are taken to be spread evenly between them.

    If the grain is not known, data may lie right on a threshold, which then only moves up.
    """
    thresholds = np.nan_to_num(thresholds, nan=_LARGEST).clip(-_LARGEST, _LARGEST)
    # Imported thresholds lie off their halves by up to the rounding of single precision.
    slack = np.minimum(1e-3, 1e-7 * np.abs(thresholds))
    if grain is None and (np.abs(thresholds % 1 - 0.5) <= slack).all():
        grain = 1.0
    if grain:
        thresholds = (np.floor(thresholds / grain + _HAIR) + 0.5) * grain
    ends = measure_quantiles(thresholds)[[0, -1]]
    quantiles = ends if quantiles is None else quantiles
    spread = np.ptp(quantiles) or abs(ends[0]) or 1.0
    cuts, which = np.unique(thresholds, return_inverse=True)
    step, offset = _candidates(ends[0], ends[1], bits, grain, spread).T[..., None]
    with np.errstate(over="ignore"):
        places = (cuts - offset) / step
        levels = np.floor(places + (1 if grain is None else 0.5)).clip(1, (1 << bits) - 1)
        moved = offset + levels * step
        distance = np.minimum(np.abs(moved - cuts) / spread, 1)
    below = partial(np.interp, xp=quantiles, fp=np.linspace(0, 1, len(quantiles)))
    passed = np.abs(below(moved) - below(cuts))
    best = np.argmin(np.linalg.norm(passed + _FAR * distance, axis=1).round(9))
    chosen = levels[best].astype(np.int64)[which]
    return Grid(step[best, 0], offset[best, 0], chosen, float(passed[best].max()))


def _candidates(
    low: float, high: float, bits: int, grain: float | None, spread: float
) -> np.ndarray:
    """Rows of (step, offset) for thresholds from `low` to `high`, the easiest to use first."""
    top, unit = (1 << bits) - 1, grain or 1.0
    reaching = math.ceil(
        math.log2(high - low or grain or spread) - math.log2(unit * max(1, top - 1))
    )
    powers = range(reaching - _HALVINGS, reaching + 1)
    candidates = []
    for power in sorted({max(power, 0 if grain else -1000) for power in powers}, reverse=True):
        step = unit * 2.0**power
        room = top - 1 - min(top - 1, math.ceil(min(high - low, top * step) / step))
        hair = _HAIR * step if grain is None else 0
        offsets = (
            -(grain or 0) / 2,
            -(grain or 0) / 2 - step * (1 << bits - 1),
            low + hair - step * (1 + room // 2),
            high + hair - step * (top - room // 2),
        )
        # People read offsets, so 4.25 is better than 4.249999999999999.
        candidates += [(step, float(f"{offset:.15g}") + 0.0) for offset in offsets]
    return np.array(candidates)
