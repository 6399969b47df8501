"""The floorplan: macros and regions of cells packed into a tile, and tiles into the die.

Lengths are in µm, from the corner at which the host port stands.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from codonmesh.floorplan.cost.macros import Macro
from codonmesh.floorplan.cost.technology import Technology

# A gap or a strip holds cells only if each of its sides is as long as this many square flip-flops.
_NARROWEST = 10
# Each width that is tried, over that of a square, before it is cut to a whole number of macros.
_STRETCHES = (1, 0.85, 1.2, 1.4)
_ROUNDING = 1e-9


class Rectangle(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def area(self) -> float:
        return self.width * self.height


class MacroGroup(NamedTuple):
    """`count` equal macros that belong to the memories of this name."""

    memory: str
    macro: Macro
    count: int  # type: ignore[assignment]


class MacroArray(NamedTuple):
    """Macros of one group in `columns` and `rows`. With their halos they fill the `outline`."""

    group: MacroGroup
    outline: Rectangle
    columns: int
    rows: int

    def places(self) -> Iterator[Rectangle]:
        """Each macro without its halo."""
        macro, (x, y, width, height) = self.group.macro, self.outline
        for row in range(self.rows):
            for column in range(self.columns):
                yield Rectangle(
                    x + (column + 0.5) * width / self.columns - macro.width / 2,
                    y + (row + 0.5) * height / self.rows - macro.height / 2,
                    macro.width,
                    macro.height,
                )


@dataclass(frozen=True)
class Packing:
    """A rectangle in which no two of the `arrays` of macros and `regions` of cells overlap."""

    width: float
    height: float
    arrays: Sequence[MacroArray] = ()
    regions: Sequence[Rectangle] = ()

    @property
    def area(self) -> float:
        return self.width * self.height


@dataclass(frozen=True)
class Floorplan:
    """`columns` × `rows` tiles, after a strip for the `host` port. Direct wiring is one tile.

    Each tile takes `stretch` times its packed width and height, if its wires need that.
    """

    columns: int
    rows: int
    tile: Packing
    stretch: float
    host: Packing

    def __repr__(self) -> str:
        size = f"{self.width:,.0f} × {self.height:,.0f} µm"
        return f"<Floorplan of {self.columns}x{self.rows} tiles, {size}>"

    @property
    def tile_width(self) -> float:
        return self.tile.width * self.stretch

    @property
    def tile_height(self) -> float:
        return self.tile.height * self.stretch

    @property
    def width(self) -> float:
        return self.columns * self.tile_width

    @property
    def height(self) -> float:
        return self.rows * self.tile_height + self.host.height


def plan_die(
    tech: Technology,
    *,
    cells: float,
    wires: float,
    mesh: tuple[int, int] = (1, 1),
    macros: Sequence[MacroGroup] = (),
    host_cells: float = 0,
    host_macros: Sequence[MacroGroup] = (),
) -> Floorplan:
    """The die for tiles that each have `macros`, and this area of `cells` and of `wires`."""
    least = max((group.macro.width + 2 * tech.halo for group in host_macros), default=0) / mesh[0]
    tile = _smallest(macros, cells * tech.placement_overhead, least, tech)
    stretch = max(1, math.sqrt(wires / tile.area))
    host = _pack(
        host_macros, host_cells * tech.placement_overhead, mesh[0] * tile.width * stretch, tech
    )
    return Floorplan(*mesh, tile, stretch, host)


def _smallest(
    groups: Sequence[MacroGroup], room: float, least_width: float, tech: Technology
) -> Packing:
    """The best of a few widths, each near that of a square."""
    taken = {group: group.count * group.macro.footprint(tech.halo) for group in groups}
    needed = room + sum(taken.values())
    least = max([least_width, *(group.macro.width + 2 * tech.halo for group in groups)])
    best = _pack(groups, room, max(least, math.sqrt(needed)), tech)
    tried = {best.width}
    for group in sorted(taken, key=taken.__getitem__, reverse=True)[:2]:
        pitch = group.macro.width + 2 * tech.halo
        for stretch in _STRETCHES:
            if best.area <= 1.005 * needed:
                return best
            width = max(least, pitch * round(stretch * math.sqrt(needed) / pitch))
            if width not in tried:
                tried.add(width)
                best = min(best, _pack(groups, room, width, tech), key=lambda each: each.area)
    return best


def _pack(groups: Sequence[MacroGroup], room: float, width: float, tech: Technology) -> Packing:
    """Put the tallest macros first, each in the first gap that takes it. Cells get the gaps that
    are left, and a strip at the end if they need more `room`."""
    gaps, arrays = [Rectangle(0, 0, width, math.inf)], []
    for group in sorted(groups, key=lambda group: -group.macro.height):
        across, down = group.macro.width + 2 * tech.halo, group.macro.height + 2 * tech.halo
        left, turn = group.count, 0
        while left:
            x, y, free_width, free_height = gaps[turn]
            columns = min(left, int(free_width / across + _ROUNDING))
            rows = columns and int(min(left // columns, free_height / down + _ROUNDING))
            if not rows:
                turn += 1
                continue
            used = Rectangle(x, y, columns * across, rows * down)
            arrays.append(MacroArray(group, used, columns, rows))
            gaps[turn : turn + 1] = (
                Rectangle(x + used.width, y, max(0, free_width - used.width), used.height),
                Rectangle(x, y + used.height, free_width, free_height - used.height),
            )
            left -= columns * rows
    end, narrowest = gaps.pop().y, _NARROWEST * math.sqrt(tech.cells["dff"])
    regions = [gap for gap in gaps if min(gap.width, gap.height) >= narrowest]
    if (strip := max(0, room - sum(region.area for region in regions)) / width) > 0:
        strip = max(strip, min(narrowest, width))
        regions.append(Rectangle(0, end, width, strip))
    return Packing(width, end + strip, arrays, regions)
