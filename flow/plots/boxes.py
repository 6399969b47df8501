"""The floorplan as rectangles to draw, for the plot of `area` and for the report."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from codonmesh.floorplan.cost.packing import Packing, Rectangle
from codonmesh.floorplan.cost.price import PARTS, Price

# With more macros than this in a tile, those that lie side by side are drawn as one rectangle.
MOST_MACROS = 600
# Of more equal pairs of rows than this, each that is drawn stands for several.
MOST_PAIRS = 20


@dataclass(frozen=True)
class Box:
    """A rectangle of one `part` of the die, in µm. `label` is for a macro, or a row of them.

    That has its pins at one `edge`, which is named as on the die: y is least at the bottom.
    """

    part: str
    place: Rectangle
    label: str = ""
    edge: str = ""

    @property
    def pins(self) -> Rectangle:
        """The edge that has the pins, as a rectangle with no area."""
        x, y, width, height = self.place
        if self.edge in ("left", "right"):
            return Rectangle(x + width * (self.edge == "right"), y, 0, height)
        return Rectangle(x, y + height * (self.edge == "top"), width, 0)

    @property
    def name(self) -> str:
        return self.label or PARTS[self.part]

    @property
    def kind(self) -> str:
        if self.part == "halos":
            return "halo"
        return "macro" if self.label and self.part != "logic" else "cells"


def legend(boxes: Sequence[Box]) -> dict[str, list[str]]:
    """Each part that is drawn, with the kinds of box in which it is."""
    kinds = {part: {box.kind for box in boxes if box.part == part} for part in PARTS}
    return {part: sorted(kinds[part], reverse=True) for part in PARTS if kinds[part]}


def tile_boxes(area: Price) -> list[Box]:
    """One tile's macros on their halos, and its regions of cells, shared out among the parts."""
    tile, cells = area.floorplan.tile, dict(area.logic_parts_mm2)
    for item in area.memories:
        cells[item.part] = cells.get(item.part, 0) + item.cells_mm2
    return _macros(area, tile) + _divided_by_part(_regions(tile), cells)


def host_boxes(area: Price) -> list[Box]:
    host = area.floorplan.host
    return _macros(area, host) + [Box("logic", region, "Host port") for region in _regions(host)]


def _most_pairs(packing: Packing) -> float:
    return math.inf if packing.macro_count <= MOST_MACROS else MOST_PAIRS


def _regions(packing: Packing) -> list[Rectangle]:
    return list(packing.coarse_regions(_most_pairs(packing)))


def _macros(area: Price, packing: Packing) -> list[Box]:
    parts, boxes = {item.name: item.part for item in area.memories}, []
    macros = list(packing.coarse_macros(_most_pairs(packing)))
    if packing.macro_count <= MOST_MACROS:
        boxes, macros = [Box("halos", each.place) for each in macros], list(packing.placed())
    for (memory, macro, *_), place, edge, count in macros:
        label = f"{memory}: {macro.name or 'modelled macro'}" + f" × {count:,}" * (count > 1)
        boxes.append(Box(parts[memory], place, label, edge))
    return boxes


def _divided_by_part(regions: Sequence[Rectangle], cells: dict[str, float]) -> list[Box]:
    """Fill the regions in turn with the parts in turn, each in proportion to its cells."""
    scale = sum(region.area for region in regions) / sum(cells.values())
    boxes, free = [], list(regions)
    for part, mm2 in cells.items():
        left = mm2 * scale
        while free and left > 1e-9 * mm2 * scale:
            x, y, width, height = region = free.pop(0)
            fraction = min(1, left / region.area)
            if width >= height:
                taken = Rectangle(x, y, width * fraction, height)
                rest = Rectangle(x + taken.width, y, width - taken.width, height)
            else:
                taken = Rectangle(x, y, width, height * fraction)
                rest = Rectangle(x, y + taken.height, width, height - taken.height)
            boxes.append(Box(part, taken))
            if rest.area > 0:
                free.insert(0, rest)
            left -= taken.area
    return boxes
