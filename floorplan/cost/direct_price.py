"""The price of direct wiring. Constant tables are logic here, and taps are wires."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from codonmesh.floorplan.cost.defects import Yield, plain_yield
from codonmesh.floorplan.cost.direct_energy import direct_work
from codonmesh.floorplan.cost.direct_logic import Tally, direct_terms
from codonmesh.floorplan.cost.direct_period import PipelineLogic, control_paths, pipeline_logic
from codonmesh.floorplan.cost.energy import Work
from codonmesh.floorplan.cost.logic import Terms, prices_in
from codonmesh.floorplan.cost.packing import Floorplan, plan_die
from codonmesh.floorplan.cost.period import LogicPath
from codonmesh.floorplan.cost.port import (
    bus_words,
    direct_beat_bits,
    port_mm2,
    port_region,
    port_work,
)
from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.cost.wire_length import Region, region_of, together
from codonmesh.floorplan.direct import stages
from codonmesh.floorplan.direct.closed_form import in_closed_form
from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.floorplan.options import LATENCY, ChipOptions
from codonmesh.floorplan.ports import PORTS
from codonmesh.floorplan.workload import Workload

# With fewer, synthesis merges more logic than the model foresees, and more energy goes on glitches.
_FEWEST_STAGES = 4


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DirectPrice(Price):
    design: DirectDesign | None = None
    terms: Tally
    pipeline: PipelineLogic

    @classmethod
    def of_design(cls, design: DirectDesign, **fields: Any) -> Self:
        cycles = fields["workload"].activity.cycles_per_vector
        clocks = 1 / cycles
        if not design.streaming:
            clocks = design.clocks_per_cycle + (design.latency(0) + 1) / cycles
        return cls(
            design=design,
            terms=direct_terms(design),
            pipeline=pipeline_logic(design),
            clocks_per_cycle=clocks,
            **fields,
        )

    @classmethod
    def of_shape(cls, workload: Workload, hardware: ChipOptions, tech: Technology) -> Self:
        closed_form = in_closed_form(workload.nearest_shape, hardware, workload.is_rough)
        return cls(
            workload=workload,
            hardware=hardware,
            tech=tech,
            terms=closed_form.terms,
            pipeline=closed_form.pipeline,
            clocks_per_cycle=closed_form.clocks_per_cycle,
        )

    @property
    def description(self) -> str:
        return "direct wiring" + f", latency {self.hardware.latency}" * bool(self.hardware.latency)

    @property
    def half_latency(self) -> int | None:
        """The `latency` that leaves half of the stages, unless those are too few to price well."""
        stages = int(self.terms["stages"]) // 2
        if stages < _FEWEST_STAGES:
            return None
        if self.design and self.design.streaming:
            return self.design.latency() // 2
        cycles = (self.workload.network or self.workload.nearest_shape).cycles
        return min(LATENCY.most, cycles * (stages + 1) + 1)

    @property
    def keywords(self) -> dict[str, Any]:
        return self.hardware.given

    @cached_property
    def floorplan(self) -> Floorplan:
        return plan_die(self.tech, cells=self.logic_mm2 * 1e6, wires=self.wires_mm2 * 1e6)

    @property
    def wires_mm2(self) -> float:
        return self.routed_metal_mm2

    @property
    def die_yield(self) -> Yield:
        return plain_yield(self.total_mm2, self.defects)

    @cached_property
    def logic_parts_mm2(self) -> dict[str, float]:
        prices, parts = prices_in(self.tech), dict.fromkeys(("tables", "state", "logic"), 0.0)
        for term, count in self.terms.items():
            part = {"table": "tables", "state": "state"}.get(term.split()[0], "logic")
            parts[part] += prices.area("direct", {term: count}) / 1e6
        parts["logic"] += port_mm2(self.hardware, self.tech, *self._beat_bits)
        return parts

    @cached_property
    def _beat_bits(self) -> tuple[int, int]:
        return direct_beat_bits(self.design or self.workload.nearest_shape)

    @property
    def _is_streaming(self) -> bool:
        return bool(self.design and self.design.streaming)

    @property
    def pitch(self) -> float:
        """The µm between neighbours on the grid of CNs."""
        return self.floorplan.width / math.sqrt(self.workload.cns)

    @cached_property
    def cell_region(self) -> Region:
        bridge = port_region(self.hardware, self.tech, *self._beat_bits)
        return together([region_of("direct", self.terms, self.tech), bridge])

    def wire_terms(self) -> dict[str, Terms]:
        region, trees = self.cell_region, self.workload.wires.routed * self.workload.cns
        # A stream's ends move to the die's edge, but a state that is fed back lies all over it.
        ends = "ends of a stream" if self._is_streaming else "state"
        return {
            "cells": {"gates": region.gate_wire, "flip-flops": region.flip_flop_wire},
            "taps": {"trees": trees * self.pitch * region.beyond_a_cluster},
            "clock": {"flip-flops": region.flip_flop_wire},
            "port": {ends: sum(self._beat_bits) * self.floorplan.width},
        }

    def paths(self) -> Iterable[LogicPath]:
        # As the logic outgrows a cluster, the clock's skew grows, and so does each gate's wire.
        spread = {"spread": self.cell_region.beyond_a_cluster}
        return (replace(path, terms={**path.terms, **spread}) for path in self._logic_paths())

    def _logic_paths(self) -> Iterable[LogicPath]:
        port, stages = PORTS[self.hardware.port], self.terms["stages"]
        longest_tap = self.workload.wires.longest * self.pitch
        yield from self.pipeline.paths(longest_tap, self.cell_region.pins, not port.bridge)
        held = self.terms.registers / max(1, stages) * (not self.tech.clock_gate)
        if held or port.has_back_pressure:
            held += self.terms.get("queue bits", self.workload.cns)
            words = bus_words(self.design or self.workload.nearest_shape, self.hardware)
            yield from control_paths(held, stages, words)

    def work(self) -> Iterable[Work]:
        clocks = self.clocks_per_vector
        yield from direct_work(
            self.terms,
            self.pipeline,
            self.workload,
            streaming=self._is_streaming,
            clocks=clocks,
            tap_wire=1e3 * self.wire_parts_mm["taps"],
        )
        yield port_work(self.design or self.workload.nearest_shape, self.hardware, clocks)

    def check_buildable(self) -> None:
        if self.design:
            self.design.check_size()
            return
        super().check_buildable()
        shape = self.workload.nearest_shape
        stages.TAPS.check(shape.cns * shape.codons * shape.order, "`direct`")
        stages.TABLE_BITS.check((shape.cns * shape.codons << shape.order) * shape.bits, "`direct`")
        stages.REGISTER_BITS.check(round(self.terms.registers), "`direct`")
