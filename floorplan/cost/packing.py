"""The floorplan: macros and regions of cells packed into a tile, and tiles into the die.

Every macro's pins look straight across its halo at cells. Macros are mirrored to that end, but
never rotated, which would turn their poly and their power straps across those of the cells.
Lengths are in µm, from the corner at which the host port stands.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

from codonmesh.floorplan.cost.channels import (
    Channels,
    Footprint,
    MacroGroup,
    Pair,
    Run,
    fill,
    footprints,
    narrowest,
    on_grid,
)
from codonmesh.floorplan.cost.macros import Macro
from codonmesh.floorplan.cost.technology import Technology

# Each width that is tried, over that of a square, before it is cut to a whole number of macros.
_STRETCHES = (0.75, 0.85, 1, 1.1, 1.2, 1.4)
# No other is tried if a square takes no more than this times what it holds.
_GOOD_ENOUGH = 1.005
# A tile whose sides differ by more than this factor is a last resort, since its wires are long.
_MOST_ASPECT = 2


class Rectangle(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def area(self) -> float:
        return self.width * self.height


class Placed(NamedTuple):
    """`count` macros of a `group`, side by side in a `place`, with their pins at its `edge`."""

    group: MacroGroup
    place: Rectangle
    edge: str
    count: int = 1  # type: ignore[assignment]


class MacroWire(NamedTuple):
    """The µm from the pins of a memory's macros to its logic, along x and y."""

    mean: float
    longest: float


NO_WIRE = MacroWire(0, 0)


@dataclass(frozen=True)
class Packing:
    """A rectangle of macros, and of regions for cells that take this much `room`.

    The `channels` run along y if the technology's macros have their pins at a side.
    """

    tech: Technology
    channels: Channels
    room: float

    @property
    def width(self) -> float:
        return self.channels.height if self.tech.pins_at_side else self.channels.width

    @property
    def height(self) -> float:
        return self.channels.width if self.tech.pins_at_side else self.channels.height

    @property
    def area(self) -> float:
        return self.channels.area

    @property
    def macro_count(self) -> int:
        pairs = self.channels.pairs
        return sum(pair.count * run.count for pair in pairs for run, _, _ in _runs(pair, 0))

    @property
    def regions(self) -> list[Rectangle]:
        return list(self.coarse_regions(math.inf))

    def placed(self) -> Iterator[Placed]:
        """Each macro, without its halo."""
        halo, at_side = self.tech.halo, self.tech.pins_at_side
        for group, (x, y, width, height), edge, count in self.coarse_macros(math.inf):
            across, up = (0, height / count) if at_side else (width / count, 0)
            for turn in range(count):
                corner = x + halo + turn * across, y + halo + turn * up
                yield Placed(group, Rectangle(*corner, group.macro.width, group.macro.height), edge)

    def coarse_macros(self, most: float) -> Iterator[Placed]:
        """Equal macros that lie side by side, with their halos.

        Of more than `most` equal pairs of rows, each one that is given is as high as several.
        """
        edges = ("left", "right") if self.tech.pins_at_side else ("bottom", "top")
        for pair, y, height, times in self._copies(most):
            for (each, count, x, _), front, is_lower in _runs(pair, height):
                low = y + times * (front - each.height * is_lower)
                place = self._turned(x, low, count * each.width, times * each.height)
                yield Placed(each.group, place, edges[is_lower], count * times)

    def coarse_regions(self, most: float) -> Iterator[Rectangle]:
        """The regions of cells that go with `coarse_macros`."""
        for pair, y, height, times in self._copies(most):
            for x, low, width, depth in self._regions(pair, height):
                yield self._turned(x, y + times * low, width, times * depth)

    @cached_property
    def macro_wires(self) -> Mapping[str, MacroWire]:
        """By memory. Its logic is taken to lie in the middle of the cells."""
        if not self.macro_count:
            return {}
        (middle_x, middle_y), halo = self._middle(), self.tech.halo
        sums: dict[str, tuple[float, float, float]] = {}
        for pair, y, height in self.channels.stacked():
            for (each, count, x, _), front, _ in _runs(pair, height):
                left, right = x + halo - middle_x, x + count * each.width - halo - middle_x
                first = y + front - middle_y
                last = first + (pair.count - 1) * height
                mean = _mean_size(left, right) + _mean_step(first, height, pair.count) + halo
                longest = max(-left, right) + max(-first, last) + halo
                pins = pair.count * count * each.group.macro.bits
                all_pins, length, most = sums.get(each.group.memory, (0, 0, 0))
                sums[each.group.memory] = all_pins + pins, length + pins * mean, max(most, longest)
        return {name: MacroWire(length / pins, most) for name, (pins, length, most) in sums.items()}

    def _middle(self) -> tuple[float, float]:
        """Of the cells. In a strip that is mostly empty, they keep to the end with the macros."""
        pairs, rows = self.channels.pairs, self.channels
        macros = max(row.width for pair in pairs for row in (pair.lower, pair.upper))
        end, area, across, up = macros + self.room / rows.height, 0.0, 0.0, 0.0
        for pair, y, height in rows.stacked():
            for x, low, width, depth in self._regions(pair, height):
                width = min(width, end - x)
                area += (each := pair.count * width * depth)
                across += each * (x + width / 2)
                up += each * (y + (pair.count - 1) * height / 2 + low + depth / 2)
        return across / area, up / area

    def _copies(self, most: float) -> Iterator[tuple[Pair, float, float, int]]:
        """Each pair of rows, its y and its height, and for how many it stands."""
        for pair, y, height in self.channels.stacked():
            step = max(1, math.ceil(pair.count / most))
            for copy in range(0, pair.count, step):
                yield pair, y + copy * height, height, min(step, pair.count - copy)

    def _regions(self, pair: Pair, height: float) -> Iterator[Rectangle]:
        width, depth = self.channels.width, self.channels.depth
        for x, across, near, far in reversed(pair.lower.gaps):
            yield Rectangle(x, near, across, far - near)
        if depth:
            yield Rectangle(0, pair.lower.height, width, depth)
        for x, across, near, far in pair.upper.gaps:
            yield Rectangle(x, height - far, across, far - near)

    def _turned(self, x: float, y: float, width: float, height: float) -> Rectangle:
        return Rectangle(
            *(y, x, height, width) if self.tech.pins_at_side else (x, y, width, height)
        )


def _runs(pair: Pair, height: float) -> Iterator[tuple[Run, float, bool]]:
    """Each run of macros, the y at which it meets the cells, and whether it is in the lower row."""
    yield from ((run, run.front, True) for run in pair.lower.runs)
    yield from ((run, height - run.front, False) for run in pair.upper.runs)


def _mean_size(low: float, high: float) -> float:
    """The mean absolute value of the numbers between these."""
    return (low**2 + high**2) / (2 * (high - low)) if low < 0 < high else abs(low + high) / 2


def _mean_step(first: float, step: float, count: int) -> float:
    """The mean absolute value of `count` numbers that rise by a `step` from the `first`."""
    below = min(count, max(0, math.ceil(-first / step)))
    negative = below * (first + step * (below - 1) / 2)
    return first + step * (count - 1) / 2 - 2 * negative / count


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

    @cached_property
    def macro_wires(self) -> Mapping[str, MacroWire]:
        """For each memory that has macros, by its name."""
        return {**self.tile.macro_wires, **self.host.macro_wires}

    def placed_macros(self) -> Iterator[tuple[tuple[int, int] | None, str, Macro, Rectangle, str]]:
        """For each macro: its tile's (column, row) or None for the host port, its memory, the
        macro, its outline on the manufacturing grid, and its orientation as DEF spells it."""
        tech, in_tile = self.tile.tech, list(self.tile.placed())
        mirrored = "FN" if tech.pins_at_side else "FS"
        for tile, x, y in self._corners():
            for (memory, macro, *_), place, edge, _ in in_tile if tile else self.host.placed():
                place = place._replace(x=on_grid(x + place.x), y=on_grid(y + place.y))
                yield tile, memory, macro, place, "N" if edge == tech.pin_edge else mirrored

    def cell_regions(self) -> Iterator[Rectangle]:
        """Each region of cells on the die."""
        in_tile = self.tile.regions
        for tile, x, y in self._corners():
            for region in in_tile if tile else self.host.regions:
                yield region._replace(x=x + region.x, y=y + region.y)

    def _corners(self) -> Iterator[tuple[tuple[int, int] | None, float, float]]:
        yield None, 0, 0
        for row in range(self.rows):
            y = self.host.height + row * self.tile_height
            yield from (((x, row), x * self.tile_width, y) for x in range(self.columns))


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
    of_host, least = footprints(host_macros, tech), narrowest(tech)
    if tech.pins_at_side and of_host:
        widest = of_host[0].height + max(least, *(each.depth for each in of_host))
    else:
        widest = max((each.width for each in of_host), default=0)
    room = cells * tech.placement_overhead

    def die(tile: Channels) -> Floorplan:
        packed, stretch = Packing(tech, tile, room), max(1, math.sqrt(wires / tile.area))
        width = mesh[0] * packed.width * stretch
        host = _strip(of_host, host_cells * tech.placement_overhead, width, tech)
        return Floorplan(*mesh, packed, stretch, host)

    def cost(plan: Floorplan) -> tuple[float, float]:
        aspect = plan.tile.width / plan.tile.height
        return max(_MOST_ASPECT, aspect, 1 / aspect), plan.width * plan.height

    best = min(map(die, _tiles(footprints(macros, tech), room, widest / mesh[0], tech)), key=cost)
    return replace(best, tile=Packing(tech, best.tile.channels.centred(), room))


def _tiles(
    macros: Sequence[Footprint], room: float, width: float, tech: Technology
) -> Iterator[Channels]:
    """A few shapes of a tile, each near a square and of at least this `width`."""
    length, height = (0, width) if tech.pins_at_side else (width, 0)
    taken = sorted((each.group.count * each.width * each.height, each.width) for each in macros)
    needed, least = room + sum(area for area, _ in taken), narrowest(tech)
    length, side = max([length, *(pitch for _, pitch in taken)]), math.sqrt(needed)
    yield (first := fill(macros, room, max(length, side), least, height))
    if first.area > _GOOD_ENOUGH * needed:
        pitches = [pitch for _, pitch in taken[-2:]]
        widths = {p * round(stretch * side / p) for p, stretch in product(pitches, _STRETCHES)}
        yield from (fill(macros, room, max(length, each), least, height) for each in sorted(widths))


def _strip(macros: Sequence[Footprint], room: float, width: float, tech: Technology) -> Packing:
    """The host port's strip, across a die of this `width`."""
    least = narrowest(tech)
    if not tech.pins_at_side:
        return Packing(tech, fill(macros, room, width, least), room)
    # The rows cross the strip, so they are made longer until they are few enough.
    needed = room + sum(each.group.count * each.width * each.height for each in macros)
    length = max([needed / width, min(least, width) * bool(room), *(each.width for each in macros)])
    if not length:
        return Packing(tech, Channels((), 0, 0, width), room)
    while (found := fill(macros, room, length, least, width)).height > width * (1 + 1e-9):
        length *= 1.02
    return Packing(tech, found, room)
