"""The geometry of the report's own drawings: the floorplan to scale, and the traffic on links."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from codonmesh.floorplan.cost.price import PARTS, Price
from codonmesh.floorplan.mesh.chip import Chip
from codonmesh.floorplan.traffic import SIDES

# A larger mesh is drawn with several tiles to a square.
MOST_SQUARES = 32
_STEPS = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}


@dataclass(frozen=True)
class Box:
    """A rectangle in mm that holds `mm2` of one part."""

    part: str
    mm2: float
    x: float
    y: float
    width: float
    height: float

    @property
    def name(self) -> str:
        return PARTS[self.part]


@dataclass(frozen=True)
class Floorplan:
    """`columns` × `rows` square tiles, below a strip for the host port. Direct is one tile."""

    columns: int
    rows: int
    tile_side: float
    host_height: float
    tile: list[Box]

    @property
    def width(self) -> float:
        return self.columns * self.tile_side

    @property
    def height(self) -> float:
        return self.rows * self.tile_side + self.host_height


def floorplan(die: Price) -> Floorplan:
    chip = die.chip
    columns, rows = (chip.width, chip.height) if chip else (1, 1)
    shares = {
        part: (mm2 - die.host_mm2.get(part, 0)) / (columns * rows)
        for part, mm2 in die.parts_mm2.items()
    }
    side = math.sqrt(sum(shares.values()))
    parts = sorted(((part, mm2) for part, mm2 in shares.items() if mm2), key=lambda p: -p[1])
    host_height = sum(die.host_mm2.values()) / (columns * side)
    return Floorplan(columns, rows, side, host_height, _pack(parts, 0, 0, side, side))


def _pack(
    parts: Sequence[tuple[str, float]], x: float, y: float, width: float, height: float
) -> list[Box]:
    """Cut the rectangle's longer side between two groups of about equal area, and so on."""
    if len(parts) == 1:
        return [Box(*parts[0], x, y, width, height)]
    shares = np.cumsum([mm2 for _, mm2 in parts]) / sum(mm2 for _, mm2 in parts)
    cut = 1 + int(np.argmin(abs(shares[:-1] - 0.5)))
    share, first, rest = float(shares[cut - 1]), parts[:cut], parts[cut:]
    if width >= height:
        left = width * share
        return _pack(first, x, y, left, height) + _pack(rest, x + left, y, width - left, height)
    top = height * share
    return _pack(first, x, y, width, top) + _pack(rest, x, y + top, width, height - top)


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
