"""Receptive fields (Def 9, 10): which bits a CN may tap, and how they are dealt to its codons.

Positions are (points, 2) arrays of row and column. Fields are (CNs, fan_in) arrays of indices.
"""

import math

import numpy as np

from codonmesh.model.errors import InputError
from codonmesh.model.words import counted

# Far too small to reorder distances that differ, so it only settles ties, the same way everywhere.
_TIE_BREAK = np.array([1.0e-6, 0.618e-6])


def grid_positions(count: int, columns: int | None = None) -> np.ndarray:
    """The positions of `count` points that fill a grid row by row, by default a square."""
    columns = columns or 1 + math.isqrt(count - 1)
    return np.column_stack(np.divmod(np.arange(count), columns)).astype(np.float64)


def spread_positions(count: int, among: np.ndarray) -> np.ndarray:
    """`count` positions spread evenly, row by row, over the area that the points `among` cover."""
    low, extent = among.min(axis=0) - 0.5, np.ptp(among, axis=0) + 1
    rows = int(np.clip(round(np.sqrt(count * extent[0] / extent[1])), 1, count))
    row = np.arange(count) * rows // count
    lengths = np.bincount(row)
    column = np.arange(count) - (np.cumsum(lengths) - lengths)[row]
    return low + extent * np.column_stack([(row + 0.5) / rows, (column + 0.5) / lengths[row]])


def nearest_fields(positions: np.ndarray, sources: np.ndarray, fan_in: int) -> np.ndarray:
    """For each of `positions`, the indices of the `fan_in` nearest `sources`, nearest first."""
    from scipy.spatial import KDTree

    _check_fan_in(fan_in, len(sources))
    _, nearest = KDTree(sources).query(positions + _TIE_BREAK, k=fan_in)
    return nearest.reshape(len(positions), fan_in).astype(np.int32)


def random_fields(cns: int, sources: int, fan_in: int, rng: np.random.Generator) -> np.ndarray:
    """Fields of `fan_in` distinct sources each, with no locality."""
    _check_fan_in(fan_in, sources)
    return np.array([rng.choice(sources, fan_in, replace=False) for _ in range(cns)], np.int32)


def deal_taps(fields: np.ndarray, codons: int, order: int, rng: np.random.Generator) -> np.ndarray:
    """Taps (CNs, codons, order): shuffles of each field, laid end to end and cut into codons.

    Every bit is used equally often, give or take one, which holds more than independent draws do.
    """
    cns, fan_in = fields.shape
    rounds = -(-codons * order // fan_in)
    shuffles = rng.permuted(np.repeat(fields[:, None, :], rounds, axis=1), axis=2)
    return shuffles.reshape(cns, -1)[:, : codons * order].reshape(cns, codons, order)


def _check_fan_in(fan_in: int, sources: int) -> None:
    if not 1 <= fan_in <= sources:
        raise InputError(
            f"the fan-in must be 1 to the {counted(sources, 'bit')} on offer, not {fan_in}"
        )
