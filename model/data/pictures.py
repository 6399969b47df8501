"""Rows that are pictures: where each value sits, and how to tell them from arrays of sensors."""

import math
from collections.abc import Sequence

import numpy as np

from codonmesh.model.errors import InputError
from codonmesh.model.support import limits

_MOST_CHANNELS = 4
_SAMPLE_VALUES = 1 << 22
# A few sensors over many moments make a narrow strip, so only large pictures may be oblong.
_SHORTEST_SIDE, _LARGE_SIDE, _MOST_OBLONG = 4, 24, 6
# Neighbours' squared difference, as a fraction of that between any two values.
_ROUGHEST, _MOST_LOPSIDED = 0.85, 4
# Pictures count as ink on paper if two tones account for this fraction of their variance.
_TWO_TONE = 0.9


def pixel_columns(shape: Sequence[int]) -> np.ndarray:
    """The column of each value of a flattened picture, (height, width, channels)."""
    if len(shape) not in (2, 3) or min(shape) < 1:
        raise InputError(f"an image has a height, a width and perhaps channels, not {tuple(shape)}")
    limits.INPUTS.check(math.prod(shape), "the image")
    columns = np.atleast_3d(np.arange(math.prod(shape)).reshape(shape))
    channels_first = columns.shape[0] <= _MOST_CHANNELS < columns.shape[2]
    return np.moveaxis(columns, 0, 2) if channels_first else columns


def sample_rows(values: np.ndarray) -> np.ndarray:
    """Evenly spaced rows, with a few million values in all."""
    return values[:: -(-values.size // _SAMPLE_VALUES)]


def are_pictures(values: np.ndarray, shape: Sequence[int]) -> bool:
    """Whether neighbouring values are alike, and about equally so down and across.

    Only then is a shifted or turned row another good example. A window of sensor readings is
    smooth in time alone, since its channels measure different things.
    """
    grid = pixel_columns(shape)
    short, long = sorted(grid.shape[:2])
    if short < _SHORTEST_SIDE or long > short * (_MOST_OBLONG if short >= _LARGE_SIDE else 2):
        return False
    pixels = sample_rows(values)[:, grid].astype(np.float64)
    if not np.isfinite(pixels).all():
        return False
    pixels /= np.abs(pixels).max() or 1
    between_any = 2 * pixels.var(axis=(0, 1, 2)).mean()
    smoother, rougher = sorted(np.square(np.diff(pixels, axis=axis)).mean() for axis in (1, 2))
    return bool(rougher < _ROUGHEST * between_any and rougher <= _MOST_LOPSIDED * smoother)


def two_tone_threshold(pixels: np.ndarray) -> float | None:
    """The cut between ink and paper (Otsu's), or None if the pictures have real shades."""
    tones, counts = np.unique(sample_rows(pixels), return_counts=True)
    if len(tones) == 1:
        return float(tones[0])
    tones, fraction = tones.astype(np.float64), counts / counts.sum()
    centred = tones - tones @ fraction
    below = np.cumsum(fraction)[:-1]
    explained = np.cumsum(centred * fraction)[:-1] ** 2 / (below * (1 - below))
    best = explained.argmax()
    clear = explained[best] >= _TWO_TONE * (centred**2 @ fraction)
    return float(tones[best : best + 2].mean()) if clear else None
