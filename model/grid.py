"""Choosing a column's step and offset, so that its thresholds move little when they are rounded."""

import math
from typing import NamedTuple

import numpy as np

GRAINS = (1.0, 0.1, 0.01, 1e-3, 1e-4, 1e-5, 1e-6, 0.0)
# Steps are tried down to this many halvings below the one that reaches every threshold.
_HALVINGS = 8
# Thresholds are held to this, so that their differences are finite.
_LARGEST = 1e300
# As a share of a step: far more than the rounding of a double, and far less than any data.
_HAIR = 2.0**-20


class Grid(NamedTuple):
    """A `step` and an `offset`, and for each threshold the least code that is above it."""

    step: float
    offset: float
    levels: np.ndarray


def code_of(values: np.ndarray, step: np.ndarray, offset: np.ndarray, bits: int) -> np.ndarray:
    """The saturating codes of `values`, none of which is NaN."""
    with np.errstate(over="ignore"):
        return np.floor((values - offset) / step).clip(0, (1 << bits) - 1).astype(np.int64)


def measure_grain(values: np.ndarray) -> float:
    """1 if all `values` are whole, 0.1 if they have one decimal, and so on; 0 if they have many."""
    values = values.astype(np.float64)
    values = values[np.abs(values) < _LARGEST]
    for grain in GRAINS[:-1]:
        scaled = values / grain
        # Single precision holds 5.1 only to seven digits.
        if (np.abs(scaled - np.rint(scaled)) <= np.minimum(1e-3, 2e-7 * np.abs(scaled))).all():
            return grain
    return 0.0


def choose_grid(thresholds: np.ndarray, bits: int, grain: float | None, usual: float) -> Grid:
    """The best of some grids for one column, which had this `grain` and `usual` value in training.

    A step is a power of two times the grain, so that a shift can stand for the division. Values
    beyond the thresholds may saturate at no loss. Thresholds lie where training rows are dense,
    so one's move is measured against the distance to its neighbours.

    If the grain is not known, data may lie right on a threshold, which then only moves up.
    """
    thresholds = np.nan_to_num(thresholds, nan=_LARGEST).clip(-_LARGEST, _LARGEST)
    if grain is None and (thresholds % 1 == 0.5).all():
        grain = 1.0
    if grain:
        thresholds = (np.floor(thresholds / grain + _HAIR) + 0.5) * grain
    cuts, which = np.unique(thresholds, return_inverse=True)
    step, offset = _candidates(cuts, bits, grain, usual).T[..., None]
    with np.errstate(over="ignore"):
        places = (cuts - offset) / step
    levels = np.floor(places + (1 if grain is None else 0.5)).clip(1, (1 << bits) - 1)
    moves = np.abs(_rank(offset + levels * step, cuts, step.max()) - np.arange(len(cuts)))
    best = np.argmin(moves.sum(axis=1).round(4))
    return Grid(step[best, 0], offset[best, 0], levels[best].astype(np.int64)[which])


def _candidates(cuts: np.ndarray, bits: int, grain: float | None, usual: float) -> np.ndarray:
    """Rows of (step, offset), with those that are easiest to use first."""
    low, high, top, unit = cuts[0], cuts[-1], (1 << bits) - 1, grain or 1.0
    spans = [high - low or (unit if grain else max(abs(low), min(abs(usual), _LARGEST)) or 1.0)]
    spans += [cuts[-2] - cuts[1]] if len(cuts) > 3 else []
    reaching = [math.ceil(math.log2(span) - math.log2(unit * max(1, top - 1))) for span in spans]
    powers = {power - halvings for power in reaching for halvings in range(_HALVINGS + 1)}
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


def _rank(values: np.ndarray, cuts: np.ndarray, step: float) -> np.ndarray:
    """Where `values` lie among the `cuts`, counted in cuts. Beyond them, the spacing goes on."""
    below, above = np.diff(cuts)[[0, -1]] if len(cuts) > 1 else (step, step)
    with np.errstate(over="ignore"):
        beyond = (values - cuts[0]).clip(max=0) / below + (values - cuts[-1]).clip(min=0) / above
    return np.interp(values, cuts, np.arange(len(cuts))) + beyond.clip(-1e9, 1e9)
