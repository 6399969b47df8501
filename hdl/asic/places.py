"""The place and orientation of each macro on the die, under its name in the netlist."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from codonmesh.floorplan.cost.macros import Macro
from codonmesh.floorplan.cost.packing import Rectangle
from codonmesh.floorplan.cost.price import Price
from codonmesh.hdl.asic.memories import macro_instances
from codonmesh.hdl.common.templates import render
from codonmesh.hdl.mesh.instances import instance_paths

_IN_OPENROAD = {"N": "R0", "FS": "MX", "FN": "MY"}


class PlacedMacro(NamedTuple):
    """An instance, and its outline once it is mirrored as `def_orientation` says."""

    name: str
    macro: Macro
    place: Rectangle
    def_orientation: str

    @property
    def orientation(self) -> str:
        """The orientation as OpenROAD spells it."""
        return _IN_OPENROAD[self.def_orientation]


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
    memories, chip = {item.name: item.arrangement for item in priced.memories}, priced.chip

    @cache
    def instances(memory: str, macro: Macro) -> list[str]:
        assert chip
        paths = instance_paths(chip, memory)
        found = (each for path in paths for each in macro_instances(memories[memory], path))
        return [name for name, kind in found if kind is macro]

    placed: Counter[object] = Counter()
    for tile, memory, macro, place, orientation in priced.floorplan.placed_macros():
        name = instances(memory, macro)[placed[tile, memory, macro]]
        placed[tile, memory, macro] += 1
        scope = f"row{tile[1]}/tile{tile[0]}/" if tile else ""
        yield PlacedMacro(scope + name, macro, place, orientation)
