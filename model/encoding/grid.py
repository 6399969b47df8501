"""Choosing a column's step and offset, so that its thresholds move little when they are rounded."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model.encoding.formats import Format

QUANTILES = 17
GRAINS = (1.0, 0.1, 0.01, 1e-3, 1e-4, 1e-5, 1e-6, 0.0)
# Steps are tried down to this many halvings below the one that reaches every threshold.
_HALVINGS = 8
# Thresholds are held to this, so that their differences are finite.
_LARGEST = 1e300
# As a fraction of a step: far more than the rounding of a double, and far less than any data.
_HAIR = 2.0**-20
# The fraction of rows that a threshold is taken to pass if it moves far where training had none.
_FAR = 0.1
# Rows that a threshold passes count for more towards the ends of a column, where the rare classes
# lie. This is the fraction of rows that is taken to be beyond even the outermost.
_LEAST_TAIL = 0.01
# Fewer thresholds than this, in a shorter span, may be whole numbers and halves by chance.
_TELLING = 4


class Grid(NamedTuple):
    """A `step` and an `offset`, and for each threshold the least code that is above it.

    With a `format`, the codes are its readings, which may be negative.
    """

    step: float
    offset: float
    levels: np.ndarray
    format: Format | None = None


def code_of(
    values: ArrayLike, step: ArrayLike, offset: ArrayLike, least: ArrayLike, most: ArrayLike
) -> np.ndarray:
    """The saturating codes of `values`, none of which is NaN."""
    with np.errstate(over="ignore"):
        return np.clip(np.floor(np.subtract(values, offset) / step), least, most).astype(np.int64)


def format_grid(thresholds: np.ndarray, format: Format) -> Grid:
    """The grid that is exact for all that `format` holds. Other values go to the nearest."""
    cuts, end = _finite(thresholds), format.least + (1 << format.bits)
    levels = 1 + code_of(cuts, format.step, 0, format.least - 1, end - 1)
    return Grid(format.step, -format.step / 2, levels, format)


def are_multiples(values: np.ndarray, step: float) -> np.ndarray:
    """Imported thresholds lie off their places by up to the rounding of single precision."""
    scaled = np.clip(values, -(2.0**53) * step, 2.0**53 * step) / step
    return np.abs(scaled - np.rint(scaled)) <= np.clip(2e-7 * np.abs(scaled), 1e-30, 1e-2)


def _finite(thresholds: np.ndarray) -> np.ndarray:
    return np.nan_to_num(thresholds, nan=_LARGEST).clip(-_LARGEST, _LARGEST)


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
    thresholds: np.ndarray,
    bits: int,
    grain: float | None,
    quantiles: np.ndarray | None,
    must_reach: bool,
) -> Grid:
    """The grid for a column that had this `grain` and these `quantiles` in training, if known.

    Unless it `must_reach` every threshold, it may leave out a few to be finer for the rest.
    """
    thresholds = _finite(thresholds)
    if unchanged := _unchanged_grid(thresholds, bits, grain, quantiles):
        return unchanged
    if not len(thresholds):
        return Grid(1.0, 0.0, np.empty(0, np.int64))
    return _scaled_grid(thresholds, bits, grain, quantiles, 0 if must_reach else _HALVINGS)


def _unchanged_grid(
    thresholds: np.ndarray, bits: int, grain: float | None, quantiles: np.ndarray | None
) -> Grid | None:
    """The grid in which whole numbers are their own codes, if the column has such and they fit.

    With no grain, the thresholds tell: trees put theirs on values, or half way between two.
    """
    cuts, offset = thresholds[np.abs(thresholds) < _LARGEST], -0.5
    if grain is None:
        past = np.floor(cuts) + 1 - cuts
        # Where all thresholds lie alike, a fraction too can be rounded to its own side of them.
        is_alike = not len(cuts) or np.ptp(past) < 0.1
        is_telling = is_alike or max(len(cuts), np.ptp(cuts)) >= _TELLING
        if not (is_telling and are_multiples(cuts, 0.5).all()):
            return None
        if is_alike and len(cuts):
            offset = (0.0, -0.499999, -0.999999)[round(2 * past[0])]
    elif grain != 1:
        return None
    known = np.empty(0) if quantiles is None else quantiles
    seen = np.concatenate([np.floor(cuts), np.floor(cuts) + 1, known])
    format = Format(bool(seen.min(initial=0) < 0), bits)
    if ((seen < format.least) | (seen >= format.least + (1 << bits))).any():
        return None
    return format_grid(thresholds, format)._replace(offset=offset)


def _scaled_grid(
    thresholds: np.ndarray,
    bits: int,
    grain: float | None,
    quantiles: np.ndarray | None,
    halvings: int,
) -> Grid:
    """The best of some grids, which moves the thresholds past the fewest training rows.

    A step is a power of two times the grain, so that a shift can stand for the division. Values
    beyond the thresholds may saturate at no loss. Without `quantiles`, the rows are taken to lie
    as the thresholds do. If the grain is not known, data may lie right on a threshold, which then
    only moves up.
    """
    if grain is None and are_multiples(thresholds + 0.5, 1).all():
        grain = 1.0
    if grain:
        thresholds = (np.floor(thresholds / grain + _HAIR) + 0.5) * grain
    cuts, which = np.unique(thresholds, return_inverse=True)
    marks = measure_quantiles(cuts)
    quantiles = np.unique(marks) if quantiles is None else quantiles
    extent = np.ptp(quantiles) or abs(marks[0]) or 1.0
    step, offset = _candidates(marks[:: QUANTILES // 4], bits, grain, extent, halvings).T[..., None]
    with np.errstate(over="ignore"):
        places = (cuts - offset) / step
        levels = np.floor(places + (1 if grain is None else 0.5)).clip(1, (1 << bits) - 1)
        moved = offset + levels * step
        distance = np.minimum(np.abs(moved - cuts) / extent, 1)
    below = partial(np.interp, xp=quantiles, fp=np.linspace(0, 1, len(quantiles)))
    rank = below(cuts)
    passed = np.abs(below(moved) - rank) / np.sqrt(4 * rank * (1 - rank) + 4 * _LEAST_TAIL)
    best = np.argmin(np.linalg.norm(passed + _FAR * distance, axis=1).round(9))
    return Grid(step[best, 0], offset[best, 0], levels[best].astype(np.int64)[which])


def _candidates(
    quartiles: np.ndarray,
    bits: int,
    grain: float | None,
    extent: float,
    halvings: int,
) -> np.ndarray:
    """Rows of (step, offset) for thresholds with these `quartiles`, the easiest to use first."""
    low, *inner, high = quartiles.tolist()
    top, unit = (1 << bits) - 1, grain or 1.0
    reaching = math.ceil(
        math.log2(high - low or grain or extent) - math.log2(unit * max(1, top - 1))
    )
    powers = range(reaching - halvings, reaching + 1)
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
            *(cut + hair - step * (1 + math.floor(min((cut - low) / step, top))) for cut in inner),
        )
        # People read offsets, so 4.25 is better than 4.249999999999999.
        candidates += [(step, float(f"{offset:.15g}") + 0.0) for offset in offsets]
    return np.array(candidates)
