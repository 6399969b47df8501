"""The geometry of the report's own drawings: a scale bar, and the traffic on links."""

import math
from dataclasses import dataclass

import numpy as np

from codonmesh.floorplan.mesh.chip import Chip
from codonmesh.floorplan.traffic import SIDES

# A larger mesh is drawn with several tiles to a square.
MOST_SQUARES = 32
_STEPS = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}


def round_length(most: float) -> float:
    """The longest of 1, 2 and 5 times a power of ten that is at most `most`, for a scale bar."""
    power = 10 ** math.floor(math.log10(most))
    return max(step * power for step in (1, 2, 5) if step * power <= most * (1 + 1e-9))


@dataclass(frozen=True)
class Link:
    """The `words` that leave the square (x, y) by a `side`, and their `heat` from 0 to 1."""

    x: int
    y: int
    side: str
    words: float
    heat: float

    @property
    def step(self) -> tuple[int, int]:
        return _STEPS[self.side]


@dataclass(frozen=True)
class HeatMap:
    """Each square stands for `tiles` × `tiles` tiles, and shows the busiest of their links."""

    columns: int
    rows: int
    tiles: int
    links: list[Link]
    busiest: float


def heat_map(chip: Chip, words: np.ndarray) -> HeatMap:
    """The picture of `words` (PNs, sides) that left each tile by each side."""
    tiles = -(-max(chip.width, chip.height) // MOST_SQUARES)
    loads = words.reshape(chip.height, chip.width, len(SIDES))
    for axis in (0, 1):
        loads = np.maximum.reduceat(loads, np.arange(0, loads.shape[axis], tiles), axis=axis)
    (rows, columns, _), busiest = loads.shape, float(loads.max())
    links = [
        Link(x, y, side, float(loads[y, x, turn]), float(loads[y, x, turn]) / (busiest or 1))
        for y, x in np.ndindex(rows, columns)
        for turn, side in enumerate(SIDES)
        if (0 <= x + _STEPS[side][0] < columns and 0 <= y + _STEPS[side][1] < rows)
        or (x, y, side) == (0, 0, "north")
    ]
    return HeatMap(columns, rows, tiles, links, busiest)
