"""The place and orientation of each macro on the die, under its name in the netlist."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codonmesh.floorplan.cost.arrangement import PricedMemory
from codonmesh.floorplan.cost.macros import Macro
from codonmesh.floorplan.cost.packing import Packing, Rectangle
from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.mesh.chip import Chip
from codonmesh.hdl.asic.memories import block_name, runs_of
from codonmesh.hdl.common.templates import render
from codonmesh.hdl.mesh.instances import instance_paths

_DEF_ORIENTATIONS = {"R0": "N", "MX": "FS", "MY": "FN"}


class PlacedMacro(NamedTuple):
    """An instance whose outline, once it has OpenROAD's `orientation`, is the `place`."""

    name: str
    macro: Macro
    place: Rectangle
    orientation: str

    @property
    def def_orientation(self) -> str:
        """The orientation as DEF and LibreLane spell it."""
        return _DEF_ORIENTATIONS[self.orientation]


def places_script(priced: Price, core: str) -> str:
    """The file of places, for OpenROAD. `core` is the mesh's instance, if a port wraps it."""
    return render(
        __package__, "macros.tcl.j2", plan=priced.floorplan, places=macro_places(priced), core=core
    )


def placed_macros(places: bytes) -> set[tuple[bytes, bytes]]:
    """Each instance and its macro, from the text of the file of places."""
    return set(re.findall(rb"^put (\S+) .*# (\w+)", places, re.M))


def macro_places(priced: Price) -> Iterator[PlacedMacro]:
    """Each macro's instance in the netlist, and its place on the die."""
    plan, memories = priced.floorplan, {item.name: item for item in priced.memories}
    tiles = plan.columns * plan.rows
    yield from _named(plan.host, memories, priced.chip)
    in_tile = list(_named(plan.tile, memories, priced.chip))
    for row, column in (divmod(tile, plan.columns) for tile in range(tiles)):
        x, y = column * plan.tile_width, plan.host.height + row * plan.tile_height
        for name, macro, place, orientation in in_tile:
            yield PlacedMacro(
                f"row{row}/tile{column}/{name}",
                macro,
                place._replace(x=x + place.x, y=y + place.y),
                orientation,
            )


def _named(
    packing: Packing, memories: dict[str, PricedMemory], chip: Chip | None
) -> Iterator[PlacedMacro]:
    """Give the places that were packed for each kind of macro of a memory to its instances."""
    places: dict[tuple[str, Macro], list[Rectangle]] = {}
    for array in packing.arrays:
        places.setdefault((array.group.memory, array.group.macro), []).extend(array.places())
    for (name, macro), free in places.items():
        built = memories[name].arrangement
        pieces = [piece for run in runs_of(built) for piece in run.pieces if piece.macro is macro]
        assert chip
        paths = instance_paths(chip, name)
        names = (f"{path}/{block_name(built)}.{piece.name}" for path in paths for piece in pieces)
        for each, place in zip(names, free, strict=True):
            yield PlacedMacro(each, macro, place, "R0")
