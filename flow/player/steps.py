"""A trace of the port `activity`, added up into as many steps and squares as a page can hold."""

from itertools import pairwise

import numpy as np

from codonmesh.floorplan.mesh.chip import Chip
from codonmesh.hdl.common.words import unpack_bits
from codonmesh.hdl.mesh.protocol import ACTIVITY, PHASES

MOST_SQUARES = 16
# Steps end at so many evenly spaced clocks, and at so many of those after which activity changes.
_EVEN_STEPS, _CHANGES = 128, 360


def tiles_per_square(chip: Chip) -> int:
    """Along each side."""
    return -(-max(chip.width, chip.height) // MOST_SQUARES)


def phases(chip: Chip) -> list[str]:
    return list(PHASES)


def step_ends(trace: np.ndarray, clocks: int, marks: list[int]) -> np.ndarray:
    """Clock 0, and the last clock of each step. A step ends at each of the `marks`.

    Most clocks are like the one before, so steps are short where words move and phases change.
    """
    changes = np.flatnonzero((trace[1:] != trace[:-1]).any(axis=1)) + 1
    picked = changes[np.linspace(0, len(changes) - 1, min(len(changes), _CHANGES)).astype(int)]
    is_short = clocks <= _EVEN_STEPS + _CHANGES
    even = np.arange(clocks + 1) if is_short else np.arange(_EVEN_STEPS + 1) * clocks // _EVEN_STEPS
    return np.unique(np.concatenate([even, picked, [len(trace), *marks]]))


def step_counts(chip: Chip, trace: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """How often each bit of a PN was set, (steps, rows, columns, bits), by squares.

    Of a square's links, only those that leave it count.
    """
    tiles = tiles_per_square(chip)
    y, x = np.indices((chip.height, chip.width)) % tiles
    kept = np.ones((chip.height, chip.width, ACTIVITY.size), bool)
    kept[..., :4] = np.dstack([y == 0, x == tiles - 1, y == tiles - 1, x == 0])
    steps = []
    for first, stop in pairwise(ends):
        rows = trace[first:stop]
        runs = np.flatnonzero(np.append(len(rows) > 0, (rows[1:] != rows[:-1]).any(axis=1)))
        lengths = np.diff(runs, append=len(rows))
        counts = (lengths @ unpack_bits(rows[runs]))[: kept.size].reshape(kept.shape) * kept
        for axis in (0, 1):
            counts = np.add.reduceat(counts, np.arange(0, counts.shape[axis], tiles), axis=axis)
        steps.append(counts)
    return np.array(steps, "<u4")
