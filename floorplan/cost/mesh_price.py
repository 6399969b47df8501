"""The price of a mesh."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from codonmesh.floorplan.cost.defects import Yield, mesh_yield
from codonmesh.floorplan.cost.logic import mesh_blocks, prices_in
from codonmesh.floorplan.cost.price import PARTS, Price, PricedMemory
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.cost.wires import square_area
from codonmesh.floorplan.design import MeshDesign
from codonmesh.floorplan.mesh.chip import Chip
from codonmesh.floorplan.mesh.clocks import predicted_clocks
from codonmesh.floorplan.mesh.sketch import MeshSketch
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.traffic import cycle_traffic
from codonmesh.floorplan.workload import Workload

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

    @classmethod
    def of_design(cls, design: MeshDesign, **fields: Any) -> Self:
        clocks = predicted_clocks(design, fields["workload"].activity)
        return cls(design=design, chip=design.chip, clocks_per_cycle=clocks, **fields)

    @classmethod
    def of_shape(cls, workload: Workload, hardware: ChipOptions, tech: Technology) -> Self:
        width, height = hardware.mesh_for(workload.cns)
        live = width * height - len(hardware.dead)
        sketch = MeshSketch(workload.nearest_shape, width, height, hardware.lane_count, live)
        return cls.of_sketch(sketch, workload=workload, hardware=hardware, tech=tech)

    @classmethod
    def of_sketch(cls, sketch: MeshSketch, **fields: Any) -> Self:
        chip = sketch.needs().with_headroom(sketch.shape.cns)
        return cls(chip=chip, clocks_per_cycle=sketch.clocks_per_cycle(chip), **fields)

    @property
    def description(self) -> str:
        return self.chip.summary

    @property
    def keywords(self) -> dict[str, Any]:
        return {"mesh": f"{self.chip.width}x{self.chip.height}", "lanes": self.chip.lanes}

    @cached_property
    def _blocks_mm2(self) -> dict[str, float]:
        prices, blocks = prices_in(self.tech), mesh_blocks(self.chip).items()
        return {name: count * prices.area(name, terms) / 1e6 for name, (count, terms) in blocks}

    @property
    def logic_mm2(self) -> float:
        return sum(self._blocks_mm2.values())

    @property
    def wires_mm2(self) -> float:
        # A link runs each way with its valid and ready, and so does the tree beside it.
        crossing = 2 * (self.chip.flit_bits + 2) + 2 * (self.chip.rank_bits + 4)
        return self.chip.pns * square_area(2 * crossing, self.tech.metal) / 1e6

    @cached_property
    def memories(self) -> Sequence[PricedMemory]:
        chip, priced = self.chip, []
        for memories, count in (
            (chip.lane_memories, chip.pns * chip.lanes),
            (chip.pn_memories, chip.pns),
            (chip.host_memories, 1),
        ):
            for name, memory in memories.items():
                area, as_flip_flops = self.tech.memory_area(memory)
                priced.append(PricedMemory(name, memory, count, count * area / 1e6, as_flip_flops))
        return priced

    def _contents_mm2(self) -> dict[str, float]:
        parts, blocks = dict.fromkeys(PARTS, 0.0), self._blocks_mm2
        for item in self.memories:
            parts[_MEMORY_PARTS.get(item.name, "other_memories")] += item.mm2
        parts["logic"] = blocks["pn"] + blocks["host"]
        parts["routers"] = blocks["router"] + blocks["row"]
        return parts

    @property
    def host_mm2(self) -> Mapping[str, float]:
        logic, own = self._blocks_mm2["host"], self.chip.host_memories
        return {
            "other_memories": sum(item.mm2 for item in self.memories if item.name in own),
            "logic": logic,
            "spacing": logic * (1 / self.tech.density - 1),
        }

    @property
    def pn_mm2(self) -> float:
        """One PN without its router."""
        memories = sum(item.mm2 for item in self.memories) - self.host_mm2["other_memories"]
        return (self._blocks_mm2["pn"] / self.tech.density + memories) / self.chip.pns

    @cached_property
    def die_yield(self) -> Yield:
        pns, total = self.chip.pns, self.total_mm2
        tile = (total - sum(self.host_mm2.values())) / pns
        return mesh_yield(total, pns, tile, self.pn_mm2, self.defects, self.spares)

    def cycle_traffic(self) -> np.ndarray | None:
        return cycle_traffic(self.design) if self.design else None
