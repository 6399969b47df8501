"""The price of a mesh."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, cast

import numpy as np

from codonmesh.floorplan.cost.arrangement import PricedMemory
from codonmesh.floorplan.cost.defects import Yield, mesh_yield
from codonmesh.floorplan.cost.energy import Work
from codonmesh.floorplan.cost.logic import Terms, learning_terms, prices_in
from codonmesh.floorplan.cost.mesh_energy import mesh_work
from codonmesh.floorplan.cost.mesh_memories import arrangements, blocks_in, read_rate
from codonmesh.floorplan.cost.mesh_period import mesh_paths
from codonmesh.floorplan.cost.mesh_wires import (
    Regions,
    link_bits,
    mesh_regions,
    mesh_wire_terms,
    tree_bits,
)
from codonmesh.floorplan.cost.packing import Floorplan, MacroGroup, plan_die
from codonmesh.floorplan.cost.period import LogicPath
from codonmesh.floorplan.cost.port import port_mm2, port_work
from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.cost.wire_length import Region, together
from codonmesh.floorplan.cost.wires import square_area
from codonmesh.floorplan.design import MeshDesign, fit, sized_chip
from codonmesh.floorplan.mesh.chip import BUILT_PNS, Chip, Memory
from codonmesh.floorplan.mesh.clocks import lesson_clocks, predicted_clocks
from codonmesh.floorplan.mesh.closed_form import ClosedFormMesh
from codonmesh.floorplan.mesh.events import Events, events_of, lesson_events
from codonmesh.floorplan.mesh.sizing import NetworkSize, choose
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.traffic import cycle_traffic
from codonmesh.floorplan.typical import typical_learning
from codonmesh.floorplan.workload import Workload
from codonmesh.model.files import PathLike

_MEMORY_PARTS = {
    "tables": "tables",
    "taps": "taps",
    "shares": "taps",
    "state": "state",
    "words": "state",
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MeshPrice(Price):
    design: MeshDesign | None = None
    chip: Chip
    events: Events
    closed_form: ClosedFormMesh | None = None

    @classmethod
    def of_design(cls, design: MeshDesign, **fields: Any) -> Self:
        activity = fields["workload"].activity
        clocks, events = predicted_clocks(design, activity), events_of(design, activity)
        return cls(
            design=design, chip=design.chip, events=events, clocks_per_cycle=clocks, **fields
        )

    @classmethod
    def of_shape(cls, workload: Workload, hardware: ChipOptions, tech: Technology) -> Self:
        shape = workload.nearest_shape
        learning = typical_learning(shape, hardware.bits) if hardware.learning else None
        mesh, organisation = choose(NetworkSize.of_shape(shape, learning), hardware, tech)
        live = math.prod(mesh) - len(hardware.dead)
        closed_form = ClosedFormMesh(shape, *mesh, organisation, live, learning)
        return cls(
            workload=workload,
            hardware=hardware,
            tech=tech,
            chip=(chip := closed_form.chip(tech, workload.is_rough)),
            clocks_per_cycle=closed_form.clocks_per_cycle(chip),
            events=closed_form.events(),
            closed_form=closed_form,
        )

    @cached_property
    def lesson(self) -> Self | None:
        if not self.chip.learning or self.events.moves:
            return None
        cycles = self.workload.cycles_per_vector
        if self.design:
            clocks = lesson_clocks(self.design, self.workload.activity)
            events = lesson_events(self.design, self.events, cycles)
        else:
            assert self.closed_form
            clocks = self.closed_form.lesson_clocks(self.chip)
            events = self.closed_form.lesson_events()
        return replace(self, events=events, clocks_per_cycle=clocks / cycles)

    def in_technology(self, tech: PathLike | Technology) -> Self:
        moved, design, hardware = super().in_technology(tech), self.design, self.hardware
        if hardware.chip:
            return moved
        tech, chosen = moved.tech, ((self.chip.width, self.chip.height), self.chip.organisation)
        if design and choose(NetworkSize.of_network(design.network), hardware, tech) == chosen:
            # The placement holds, and placing is slow.
            chip = sized_chip(design.layout, design.programs, tech)
            return replace(moved, chip=chip, design=replace(design, chip=chip))
        if design:
            design = cast(MeshDesign, fit(design.network, hardware, tech))
            sized = self.of_design(design, workload=self.workload, hardware=hardware, tech=tech)
        else:
            sized = self.of_shape(self.workload, hardware, tech)
        kept = ("defects", "spares", "max_power", "find_crossovers")
        return replace(sized, **{name: getattr(self, name) for name in kept})

    @property
    def description(self) -> str:
        return self.chip.summary

    @property
    def keywords(self) -> dict[str, Any]:
        chip, given = self.chip, self.hardware.given
        sizes = {"mesh": f"{chip.width}x{chip.height}", "lanes": chip.lanes, "bank": chip.bank}
        return sizes | {name: given[name] for name in ("learning", "bits") if name in given}

    @cached_property
    def _blocks_mm2(self) -> dict[str, float]:
        prices, blocks = prices_in(self.tech), blocks_in(self.chip, self.tech).items()
        areas = {name: count * prices.area(name, terms) / 1e6 for name, (count, terms) in blocks}
        return areas | {"host": areas["host"] + port_mm2(self.hardware, self.tech)}

    @cached_property
    def logic_parts_mm2(self) -> Mapping[str, float]:
        prices, counts = prices_in(self.tech), {"pn": self.chip.pns, "row": self.chip.height}
        learning = {
            name: counts.get(name, 1) * prices.area(name, terms) / 1e6
            for name, terms in learning_terms(self.chip).items()
        }
        plain = {name: mm2 - learning.get(name, 0) for name, mm2 in self._blocks_mm2.items()}
        parts = {"logic": plain["pn"] + plain["host"], "routers": plain["router"] + plain["row"]}
        return parts | ({"learning": sum(learning.values())} if learning else {})

    @property
    def wires_mm2(self) -> float:
        crossing = link_bits(self.chip) + tree_bits(self.chip)
        return self.chip.pns * square_area(2 * crossing, self.tech.metal) / 1e6

    @cached_property
    def memories(self) -> Sequence[PricedMemory]:
        return self._tile_memories + self._host_memories

    @cached_property
    def _tile_memories(self) -> list[PricedMemory]:
        return self._priced(self.chip.lane_memories | self.chip.pn_memories, self.chip.pns)

    @cached_property
    def _host_memories(self) -> list[PricedMemory]:
        return self._priced(self.chip.host_memories, 1)

    def _priced(self, memories: Mapping[str, Memory], owners: int) -> list[PricedMemory]:
        priced, chosen = [], arrangements(self.chip, self.tech)
        for name in memories:
            built, part = chosen[name], _MEMORY_PARTS.get(name, "other_memories")
            count = owners * self.chip.copies(name)
            macros, cells = count * built.macro_area / 1e6, count * built.cell_area / 1e6
            priced.append(PricedMemory(name, part, built, count, macros, cells))
        return priced

    @cached_property
    def floorplan(self) -> Floorplan:
        chip = self.chip
        host = self._blocks_mm2["host"] + sum(item.cells_mm2 for item in self._host_memories)
        return plan_die(
            self.tech,
            mesh=(chip.width, chip.height),
            cells=(self.cells_mm2 - host) * 1e6 / chip.pns,
            wires=self.wires_mm2 * 1e6 / chip.pns,
            macros=_macro_groups(chip, self._tile_memories, chip.pns),
            host_cells=host * 1e6,
            host_macros=_macro_groups(chip, self._host_memories, 1),
        )

    @property
    def pn_mm2(self) -> float:
        """The part of a tile in which a defect kills the PN and spares its router."""
        routers = self.logic_parts_mm2["routers"] * self.tech.placement_overhead / self.chip.pns
        return self.floorplan.tile.area / 1e6 - routers

    @property
    def empty_mm2(self) -> float:
        """What the host port leaves of its strip, which is as high as its macros."""
        cells = self._blocks_mm2["host"] * self.tech.placement_overhead
        memories = sum(item.arrangement.footprint for item in self._host_memories)
        return max(0, (self.floorplan.host.area - memories) / 1e6 - cells)

    @cached_property
    def die_yield(self) -> Yield:
        return mesh_yield(
            self.total_mm2,
            empty_mm2=self.empty_mm2,
            pns=self.chip.pns,
            tile_mm2=self.floorplan.tile_width * self.floorplan.tile_height / 1e6,
            pn_mm2=self.pn_mm2,
            defects=self.defects,
            spares=self.spares,
        )

    @property
    def pitch(self) -> float:
        """The µm between neighbouring tiles, if those were square."""
        return math.sqrt(self.floorplan.tile_width * self.floorplan.tile_height)

    @cached_property
    def _regions(self) -> Regions:
        return mesh_regions(self.chip, self.memories, self.hardware, self.tech)

    @cached_property
    def cell_region(self) -> Region:
        return together(region.times(count) for _, count, region in self._regions)

    def wire_terms(self) -> Mapping[str, Terms]:
        return mesh_wire_terms(self.chip, self.memories, self._regions, self.floorplan)

    def paths(self) -> Iterable[LogicPath]:
        paths = mesh_paths(self.chip, self.memories, self.floorplan)
        if not self.chip.learning:
            return paths
        # Learning adds choices, such as that of a row to read back or to move.
        return (replace(path, terms={**path.terms, "learning": 1}) for path in paths)

    def work(self) -> Iterable[Work]:
        yield from mesh_work(
            self.chip,
            self.memories,
            self.events,
            self.tech,
            clocks=self.clocks_per_vector,
            unlike=self.workload.mean_switching.unlike,
            pitch=self.pitch,
            macro_wires=self.floorplan.macro_wires,
        )
        design = self.design or self.workload.nearest_shape
        yield port_work(design, self.hardware, self.clocks_per_vector)

    def check_buildable(self) -> None:
        super().check_buildable()
        BUILT_PNS.check(self.chip.pns, "`mesh`")

    def cycle_traffic(self) -> np.ndarray | None:
        return cycle_traffic(self.design) if self.design else None


def _macro_groups(chip: Chip, memories: Sequence[PricedMemory], tiles: int) -> list[MacroGroup]:
    """The macros in one of the `tiles` among which these memories are divided."""
    groups = []
    for item in memories:
        built = item.arrangement
        for macro, count in built.macros.items():
            bits = read_rate(chip, item.name, built.memory) * built.ports * built.slice.width
            in_tile = count * item.count // tiles
            groups.append(MacroGroup(item.name, macro, in_tile, bits / built.footprint))
    return groups
