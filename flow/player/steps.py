"""A trace of the port `activity`, added up into as many steps and squares as a page can hold."""

from itertools import pairwise

import numpy as np

from codonmesh.floorplan.mesh.chip import SIDES, Chip
from codonmesh.hdl.common.words import unpack_bits
from codonmesh.hdl.mesh.protocol import ACTIVITY, PHASES

MOST_SQUARES = 16
# Steps end at so many evenly spaced clocks, and at so many of those after which activity changes.
_EVEN_STEPS, _CHANGES = 128, 360


def tiles_per_square(chip: Chip) -> int:
    """Along each side."""
    return -(-max(chip.width, chip.height) // MOST_SQUARES)


def phases(chip: Chip) -> list[str]:
    return [*PHASES, *["learning"] * chip.learning]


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
    """Each square's words by side, then its clocks by phase, as (steps, rows, columns, counts).

    Of a square's links, only those that leave it count.
    """
    tiles = tiles_per_square(chip)
    y, x = np.indices((chip.height, chip.width)) % tiles
    kept = np.ones((chip.height, chip.width, len(SIDES) + len(phases(chip))), bool)
    kept[..., : len(SIDES)] = np.dstack([y == 0, x == tiles - 1, y == tiles - 1, x == 0])
    steps = []
    for first, stop in pairwise(ends):
        rows = trace[first:stop]
        runs = np.flatnonzero(np.append(len(rows) > 0, (rows[1:] != rows[:-1]).any(axis=1)))
        lengths = np.diff(runs, append=len(rows))
        counts = np.einsum("r,rpb->pb", lengths, _unpacked(chip, rows[runs]))
        counts = counts.reshape(kept.shape) * kept
        for axis in (0, 1):
            counts = np.add.reduceat(counts, np.arange(0, counts.shape[axis], tiles), axis=axis)
        steps.append(counts)
    return np.array(steps, "<u4")


def _unpacked(chip: Chip, rows: np.ndarray) -> np.ndarray:
    """Bits (rows, PNs, sides and phases). The port shows learning as computing and selecting."""
    bits = unpack_bits(rows)[:, : chip.pns * ACTIVITY.size].reshape(-1, chip.pns, ACTIVITY.size)
    if not chip.learning:
        return bits
    both = [ACTIVITY[name].offset for name in ("computing", "selecting")]
    learning = bits[..., both].all(axis=2, keepdims=True)
    bits[..., both] ^= learning
    return np.concatenate([bits, learning], axis=2)
