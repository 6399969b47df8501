"""Rows of macros, mirrored in pairs about channels of cells, so that all pins face cells.

The backs of a row's macros are in line, and the tallest stand at its ends. So the room in front of
the shorter ones, and between them, opens into the channel and holds cells too. Rows that are mostly
such room lie in the middle, which keeps the logic together, and next to them those whose wires are
busiest. Equal pairs of rows are kept once with their count, so any number of macros takes the same
time.

Lengths are in µm. Here rows run along x, whichever edge of a macro has its pins.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codonmesh.floorplan.cost.macros import Macro
from codonmesh.floorplan.cost.technology import Technology

# Macros are placed at multiples of this, which are on the manufacturing grid of every open process.
GRID = 0.01
# A channel or a gap holds cells only if it is as wide as this many square flip-flops.
_NARROWEST = 10
_ROUNDING = 1e-6


class MacroGroup(NamedTuple):
    """`count` equal macros that belong to the memories of this name.

    The more `traffic` those have on their wires for each µm², the nearer to the middle they lie.
    """

    memory: str
    macro: Macro
    count: int  # type: ignore[assignment]
    traffic: float = 0


class Footprint(NamedTuple):
    """A macro of the `group` with its halo. Its `width` is along its pins.

    This `depth` of cells before its pins has a flip-flop for each bit that it reads or writes.
    """

    group: MacroGroup
    width: float
    height: float
    depth: float


class Run(NamedTuple):
    """`count` macros side by side from `x`. They meet cells at `front` from the row's back."""

    footprint: Footprint
    count: int  # type: ignore[assignment]
    x: float
    front: float


class Row(NamedTuple):
    """Each of the `gaps` is room for cells: its x, its width, and its two distances from the back.

    They have this `area`. The macros take this `width`, and need a channel of this `depth`.
    """

    runs: Sequence[Run] = ()
    gaps: Sequence[tuple[float, float, float, float]] = ()
    width: float = 0
    height: float = 0
    area: float = 0
    depth: float = 0


class Pair(NamedTuple):
    """`count` times over: a row, a channel, and a mirrored row. Either row may be empty."""

    lower: Row
    upper: Row
    count: int  # type: ignore[assignment]


class Channels(NamedTuple):
    """`pairs` of rows, one above the other, whose channels have this `depth`."""

    pairs: Sequence[Pair]
    depth: float
    width: float
    height: float

    @property
    def area(self) -> float:
        return self.width * self.height

    def centred(self) -> "Channels":
        """The same macros, moved to all four sides from the corner at which they were packed."""
        low: list[Pair] = []
        high: list[Pair] = []
        heights = [0.0, 0.0]
        for pair in sorted(self.pairs, key=self._pull):
            outer, inner = (
                _to_both_ends(pair.lower, self.width),
                _to_both_ends(pair.upper, self.width),
            )
            below, above = _shared(pair.count, outer.height + self.depth + inner.height, heights)
            low += [Pair(outer, inner, below)] * bool(below)
            high += [Pair(inner, outer, above)] * bool(above)
        return self._replace(pairs=low + high[::-1])

    def _pull(self, pair: Pair) -> tuple[float, float]:
        """The pair with the greatest lies in the middle."""
        lower, upper, _ = pair
        room = lower.area + upper.area
        if not upper.runs or 2 * room > self.width * (lower.height + upper.height):
            return math.inf, room
        traffic = [run.footprint.group.traffic for run in (*lower.runs, *upper.runs)]
        return max(traffic) + min(traffic), room

    def stacked(self) -> Iterator[tuple[Pair, float, float]]:
        """Each pair, the y of its first copy, and the height of each copy."""
        y = 0.0
        for pair in self.pairs:
            height = pair.lower.height + self.depth + pair.upper.height
            yield pair, y, height
            y += pair.count * height


def on_grid(length: float) -> float:
    """The point of the grid at or below this."""
    return math.floor(length / GRID + _ROUNDING) * GRID


def narrowest(tech: Technology) -> float:
    return _NARROWEST * math.sqrt(tech.cells["dff"])


def footprints(groups: Sequence[MacroGroup], tech: Technology) -> list[Footprint]:
    """The tallest first."""
    found, bit = [], 2 * tech.cells["dff"] * tech.placement_overhead
    for group in groups:
        macro = group.macro
        sides = (macro.height, macro.width) if tech.pins_at_side else (macro.width, macro.height)
        width, height = (-on_grid(-side - 2 * tech.halo) for side in sides)
        found.append(Footprint(group, width, height, macro.bits * bit / width))
    return sorted(found, key=lambda each: (-each.height, -each.width))


def fill(
    macros: Sequence[Footprint], room: float, width: float, least: float, height: float = 0
) -> Channels:
    """These `macros` in rows of this `width`, with `room` for cells, to at least this `height`.

    No channel or gap is narrower than `least`.
    """
    pairs = _paired(_rows(macros, width, least)) or [Pair(Row(), Row(), 1)]
    channels, rows, depth = 0, 0.0, min(least, width) * bool(room or macros)
    for lower, upper, count in pairs:
        channels += count
        rows += count * (lower.height + upper.height)
        room -= count * (lower.area + upper.area)
        depth = max(depth, lower.depth + upper.depth)
    depth = max(depth, room / width / channels, (height - rows) / channels)
    return Channels(pairs, depth, width, rows + channels * depth)


def _rows(macros: Sequence[Footprint], width: float, least: float) -> Iterator[tuple[Row, int]]:
    """Each row takes the tallest macros that are left and fit. It is repeated while they last."""
    left = [each.group.count for each in macros]
    while any(left):
        runs: list[Run] = []
        gaps, taken = [], []
        x = front = area = depth = 0.0
        for kind, each in enumerate(macros):
            if count := left[kind] and min(left[kind], int((width - x) / each.width + _ROUNDING)):
                if not runs:
                    front = each.height
                elif each.height < front and width - x >= least:
                    gaps.append((x, width - x, each.height, front))
                    front = each.height
                runs.append(Run(each, count, x, front))
                taken.append((kind, count))
                x, depth = x + count * each.width, max(depth, each.depth)
        if width - x >= least:
            gaps.append((x, width - x, 0, front))
        for _, across, near, far in gaps:
            area += across * (far - near)
        repeats = min(left[kind] // count for kind, count in taken)
        for kind, count in taken:
            left[kind] -= repeats * count
        yield Row(runs, gaps, x, runs[0].front, area, depth), repeats


def _paired(rows: Iterator[tuple[Row, int]]) -> list[Pair]:
    pairs, odd = [], None
    for row, count in rows:
        if odd:
            pairs.append(Pair(odd, row, 1))
            count -= 1
        if count > 1:
            pairs.append(Pair(row, row, count // 2))
        odd = row if count % 2 else None
    return [*pairs, Pair(odd, Row(), 1)] if odd else pairs


def _to_both_ends(row: Row, width: float) -> Row:
    runs, ends, starts = [], [0.0, 0.0], {}
    for each, count, x, front in row.runs:
        starts[x] = start = ends[0]
        left, right = _shared(count, each.width, ends)
        runs += [Run(each, left, start, front)] * bool(left)
        runs += [Run(each, right, width - ends[1], front)] * bool(right)
    gaps = [(starts.get(x, ends[0]), across, near, far) for x, across, near, far in row.gaps]
    return row._replace(runs=runs, gaps=gaps)


def _shared(count: int, size: float, sides: list[float]) -> tuple[int, int]:
    """How many of `count` things to add to each of two `sides`, to even them. This adds them."""
    first = min(count, max(0, math.floor((count + 1 + (sides[1] - sides[0]) / size) / 2)))
    sides[0] += first * size
    sides[1] += (count - first) * size
    return first, count - first
