"""The price of one piece of hardware: die area by part, clocks, clock rate, energy and yield.

`Price` is the one result type. Each style has a subclass, and `styles.price_of` chooses it.
"""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from codonmesh.floorplan.cost.arrangement import PricedMemory
from codonmesh.floorplan.cost.defects import DEFAULT_DEFECTS, Yield
from codonmesh.floorplan.cost.energy import Costs, Work, dynamic_energy, weights
from codonmesh.floorplan.cost.logic import Terms
from codonmesh.floorplan.cost.macros import Macro
from codonmesh.floorplan.cost.packing import Floorplan
from codonmesh.floorplan.cost.period import LogicPath
from codonmesh.floorplan.cost.port import port_clocks
from codonmesh.floorplan.cost.technology import ROUTED_TECHNOLOGY, Technology
from codonmesh.floorplan.cost.technology_file import load_technology
from codonmesh.floorplan.cost.wire_length import Region, lengths
from codonmesh.floorplan.design import Design
from codonmesh.floorplan.mesh.chip import Chip
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.ports import PORTS
from codonmesh.floorplan.workload import Workload
from codonmesh.model.errors import InputError
from codonmesh.model.files import PathLike
from codonmesh.model.support.words import counted, energy, figure

PARTS = {
    "tables": "Tables",
    "taps": "Taps",
    "state": "State copies",
    "other_memories": "Sums, send lists, programs",
    "logic": "Logic",
    "learning": "Logic for learning",
    "routers": "Routers and tree",
    "buffers": "Clock tree and timing buffers",
    "spacing": "Room between cells",
    "halos": "Halos around macros",
    "gaps": "Gaps left by packing",
    "metal": "Metal beyond the cells",
}
# The most that one exposure covers, in mm, and about how many of those a wafer has whole.
RETICLE, WAFER_MM, RETICLES_PER_WAFER = (26, 33), 300, 60
# So that rounding never takes the power past its limit.
_JUST_UNDER = 1 - 1e-9


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Price(ABC):
    """What it takes to run a `workload` on some `hardware`, made in `tech`.

    `design` is the fitted network, or None for a shape in closed form. `chip` has a mesh's
    sizes. `clocks_per_cycle` is for one network update.
    The `synthesized_` areas are what Yosys measured, if it was asked to.
    The clock runs at `fmax_mhz`, or slower if that keeps the power within `max_power`, in mW.
    That, the throughput and the energy are for the typical corner.
    `find_crossovers` compares the styles, so `price_of`, which knows them all, supplies it.
    """

    workload: Workload
    hardware: ChipOptions
    tech: Technology
    clocks_per_cycle: float
    design: Design | None = None
    chip: Chip | None = None
    defects: float = DEFAULT_DEFECTS
    spares: int | None = None
    max_power: float | None = None
    synthesized_logic_mm2: float | None = None
    synthesized_netlist_mm2: float | None = None
    find_crossovers: Callable[["Price"], dict[str, int | None]] | None = None

    def __post_init__(self) -> None:
        if PORTS[self.hardware.port].bridge:
            bus: float = port_clocks(self.design or self.workload.nearest_shape, self.hardware)
            bus /= self.workload.cycles_per_vector
            object.__setattr__(self, "clocks_per_cycle", max(self.clocks_per_cycle, bus))

    @classmethod
    @abstractmethod
    def of_design(cls, design: Any, **fields: Any) -> Self:
        """`fields` are the workload, the hardware and the technology."""

    @classmethod
    @abstractmethod
    def of_shape(cls, workload: Workload, hardware: ChipOptions, tech: Technology) -> Self:
        """Takes the same time at any size."""

    @property
    @abstractmethod
    def description(self) -> str:
        """The hardware in a few words."""

    @property
    @abstractmethod
    def logic_parts_mm2(self) -> Mapping[str, float]:
        """The standard cells outside the memories, by part."""

    @property
    @abstractmethod
    def floorplan(self) -> Floorplan: ...

    @property
    @abstractmethod
    def wires_mm2(self) -> float:
        """The area that the wires would need on their own."""

    @property
    @abstractmethod
    def cell_region(self) -> Region:
        """All standard cells."""

    @abstractmethod
    def wire_terms(self) -> Mapping[str, Terms]:
        """For each of the `WIRE_PARTS` that it has."""

    @property
    @abstractmethod
    def die_yield(self) -> Yield: ...

    @property
    @abstractmethod
    def keywords(self) -> dict[str, Any]:
        """The keywords of `ChipOptions` that build this hardware."""

    @abstractmethod
    def paths(self) -> Iterable[LogicPath]:
        """Those that may be the longest."""

    @abstractmethod
    def work(self) -> Iterable[Work]:
        """What each part does for one vector."""

    @property
    def memories(self) -> Sequence[PricedMemory]:
        return ()

    @property
    def lesson(self) -> Self | None:
        """If the chip learns: this price, with a lesson that moves entries for each vector."""
        return None

    def cycle_traffic(self) -> np.ndarray | None:
        """As `traffic.cycle_traffic`, for a placed network on hardware that has links."""
        return None

    def check_buildable(self) -> None:
        """Refuse hardware that is past a limit of what can be generated."""
        if not self.design:
            from codonmesh.model.memory import check_shape_size

            check_shape_size(self.workload.nearest_shape)

    def __repr__(self) -> str:
        return (
            f"<Price of {counted(self.workload.cns, 'CN')}, {self.description}: "
            f"{figure(self.total_mm2)} mm² in {self.tech.name}, "
            f"{figure(self.clocks)} clocks per network update"
            + (f", {figure(self.fmax_mhz)} MHz" if self.fmax_mhz else "")
            + (f", {energy(self.energy_nj)} per vector>" if self.energy_nj else ">")
        )

    @property
    def logic_mm2(self) -> float:
        """Every standard cell outside the memories."""
        return sum(self.logic_parts_mm2.values())

    @property
    def cells_mm2(self) -> float:
        """Every standard cell that synthesis makes, those of the memories included."""
        return self.logic_mm2 + sum(item.cells_mm2 for item in self.memories)

    @property
    def macros_mm2(self) -> float:
        return sum(item.macros_mm2 for item in self.memories)

    @property
    def macros(self) -> dict[str, int]:
        """How many of each real macro the die has."""
        return {macro.name: count for macro, count in self._all_macros.items() if macro.name}

    @cached_property
    def _all_macros(self) -> Counter[Macro]:
        counts: Counter[Macro] = Counter()
        for item in self.memories:
            for macro, count in item.arrangement.macros.items():
                counts[macro] += count * item.count
        return counts

    @property
    def netlist_mm2(self) -> float:
        """Cells and macros: the area of the synthesised netlist."""
        return self.cells_mm2 + self.macros_mm2

    @property
    def ram_by_formula(self) -> bool:
        """Whether some of the macros do not exist, since the technology has only a formula."""
        return any(item.arrangement.is_modelled for item in self.memories)

    @cached_property
    def total_mm2(self) -> float:
        """The die: the rectangle of the floorplan."""
        return self.floorplan.width * self.floorplan.height / 1e6

    @property
    def reticles(self) -> int:
        """How many reticles cover the die. It can be made in one piece if that is 1."""
        width, height = self.floorplan.width / 1e3, self.floorplan.height / 1e3
        turns = RETICLE, RETICLE[::-1]
        return min(math.ceil(width / across) * math.ceil(height / up) for across, up in turns)

    @property
    def wafers(self) -> int:
        """1 if the die fits on a wafer, or else as many as its `reticles` take."""
        fits = math.hypot(self.floorplan.width, self.floorplan.height) <= WAFER_MM * 1e3
        return 1 if fits else math.ceil(self.reticles / RETICLES_PER_WAFER)

    @property
    def um2_per_cn(self) -> float:
        return 1e6 * self.total_mm2 / self.workload.cns

    @property
    def um2_per_connection(self) -> float:
        return 1e6 * self.total_mm2 / self.workload.connections

    @cached_property
    def parts_mm2(self) -> Mapping[str, float]:
        """These add up to the die. Wires run above the cells, so metal is only what sticks out."""
        tech, plan, parts = self.tech, self.floorplan, dict(self.logic_parts_mm2)
        parts["buffers"] = self.cells_mm2 * tech.buffers
        parts["spacing"] = self.cells_mm2 * (tech.placement_overhead - 1 - tech.buffers)
        parts["metal"] = plan.columns * plan.rows * plan.tile.area * (plan.stretch**2 - 1) / 1e6
        for item in self.memories:
            parts[item.part] = parts.get(item.part, 0) + item.mm2
            macros = item.arrangement.macros.items()
            halos = sum((macro.footprint(tech.halo) - macro.area) * n for macro, n in macros)
            parts["halos"] = parts.get("halos", 0) + item.count * halos / 1e6
        if self.memories:
            gaps = self.total_mm2 - sum(parts.values())
            parts["gaps"] = gaps if gaps > 1e-12 * self.total_mm2 else 0.0
        return {part: parts[part] for part in PARTS if part in parts}

    @cached_property
    def wire_parts_mm(self) -> Mapping[str, float]:
        return {part: um / 1e3 for part, um in lengths(self.wire_terms()).items()}

    @property
    def wire_mm(self) -> float:
        """The length of every signal's wire and of the clock tree."""
        return sum(self.wire_parts_mm.values())

    @property
    def pin_wire_um(self) -> float:
        """The mean wire between cells, for each input pin."""
        return 1e3 * self.wire_parts_mm["cells"] / max(1, self.cell_region.pins)

    @property
    def clock_wire_um(self) -> float:
        """The clock tree's wire, for each flip-flop."""
        return 1e3 * self.wire_parts_mm["clock"] / max(1, self.cell_region.flip_flops)

    @property
    def fit_carried_from(self) -> str | None:
        """The technology in which wires, period and energy were fitted, unless it is this one."""
        is_routed = self.tech.keywords[0] == ("tech", ROUTED_TECHNOLOGY)
        own = load_technology(ROUTED_TECHNOLOGY).cells["nand2"]
        is_routed &= math.isclose(self.tech.cells["nand2"], own, rel_tol=0.005)
        return None if is_routed else ROUTED_TECHNOLOGY

    @property
    def area(self) -> float:
        """Short for `total_mm2`."""
        return self.total_mm2

    @property
    def clocks(self) -> float:
        """Short for `clocks_per_cycle`."""
        return self.clocks_per_cycle

    @property
    def area_time(self) -> float:
        return self.total_mm2 * self.clocks_per_cycle

    @cached_property
    def lacks(self) -> dict[str, str]:
        """Why there is no "clock rate" or no "energy". What follows from those is then None."""
        return self.tech.lacks(self._all_macros)

    @cached_property
    def longest_path(self) -> LogicPath | None:
        if "clock rate" in self.lacks:
            return None
        return max(self.paths(), key=lambda path: path.period(self.tech))

    @cached_property
    def period_ns(self) -> float | None:
        return self.longest_path.period(self.tech) if self.longest_path else None

    @property
    def fmax_mhz(self) -> float | None:
        return self.period_ns and 1e3 / self.period_ns

    @cached_property
    def period_slow_ns(self) -> float | None:
        """In the slow corner, for which an export's constraints are written."""
        return self.period_ns and max(path.slow_period(self.tech) for path in self.paths())

    @property
    def fmax_slow_mhz(self) -> float | None:
        return self.period_slow_ns and 1e3 / self.period_slow_ns

    @cached_property
    def clock_mhz(self) -> float | None:
        """The rate at which it runs. No rate helps a die that leaks more than `max_power`."""
        if not (self.max_power and self.fmax_mhz and self._dynamic_nj):
            return self.fmax_mhz
        spare_mw = self.max_power * _JUST_UNDER - self._leakage_nw / 1e6
        allowed = spare_mw * self.clocks_per_vector / sum(self._dynamic_nj.values())
        return min(self.fmax_mhz, allowed) if allowed > 0 else self.fmax_mhz

    @property
    def ns_per_cycle(self) -> float | None:
        return self.clock_mhz and 1e3 / self.clock_mhz * self.clocks_per_cycle

    @property
    def time(self) -> float:
        """Of one cycle, in the technology's `time_measure`."""
        return (self.tech.time_measure == "ns" and self.ns_per_cycle) or self.clocks_per_cycle

    @property
    def clocks_per_vector(self) -> float:
        return self.clocks_per_cycle * self.workload.cycles_per_vector

    @property
    def vectors_per_second(self) -> float | None:
        """With vectors back to back, at `clock_mhz`."""
        return self.clock_mhz and 1e6 * self.clock_mhz / self.clocks_per_vector

    @property
    def energy_costs(self) -> Costs:
        power = self.tech.power
        assert power
        return Costs(
            clock=power.clock,
            bare_gate=power.gate * power.scale,
            wire=self.tech.metal.capacitance / 1e3 * power.voltage**2 / 2,
            pin_wire=self.pin_wire_um,
            clock_wire=self.clock_wire_um,
            clocks=self.clocks_per_vector,
            area=1e6 * self.total_mm2,
            has_gates=bool(self.tech.clock_gate),
        )

    @cached_property
    def _dynamic_nj(self) -> Mapping[str, float] | None:
        if "energy" in self.lacks:
            return None
        parts = dynamic_energy(list(self.work()), self.energy_costs, weights())
        return {part: pj / 1e3 for part, pj in parts.items()}

    @property
    def _leakage_nw(self) -> float:
        assert self.tech.power
        in_macros = sum(macro.leakage * count for macro, count in self._all_macros.items())
        return self.tech.power.leakage * self.cells_mm2 * 1e6 + in_macros

    @cached_property
    def energy_parts_nj(self) -> Mapping[str, float] | None:
        """For one vector, at that rate."""
        if not (self._dynamic_nj and (rate := self.vectors_per_second)):
            return None
        return {**self._dynamic_nj, "leakage": self._leakage_nw / rate}

    @property
    def energy_nj(self) -> float | None:
        return sum(self.energy_parts_nj.values()) if self.energy_parts_nj else None

    @property
    def power_mw(self) -> float | None:
        nj, rate = self.energy_nj, self.vectors_per_second
        return nj * rate / 1e6 if nj and rate else None

    def speed_and_energy(self) -> dict[str, Any]:
        """The part of `summary` that needs the technology's timing and power."""
        names = ["fmax_mhz", "fmax_slow_mhz", "vectors_per_second"]
        names += ["energy_nj", "energy_parts_nj", "power_mw"]
        longest = self.longest_path and self.longest_path.name
        found = {name: getattr(self, name) for name in names}
        return found | {"longest_path": longest} | self.lesson_figures

    @property
    def lesson_figures(self) -> dict[str, float | None]:
        """The clocks and the energy of a lesson that moves entries. Empty if the chip has none."""
        if not (lesson := self.lesson):
            return {}
        return {"lesson_clocks": lesson.clocks_per_vector, "lesson_nj": lesson.energy_nj}

    @property
    def direct_metal_mm2(self) -> float:
        """The metal of direct wiring by the paper's rule, whatever the style that is priced."""
        return self.workload.wires.direct_metal_mm2(self.tech.metal)

    @property
    def routed_metal_mm2(self) -> float:
        return self.workload.wires.routed_metal_mm2(self.tech.metal)

    @property
    def obstacle(self) -> str | None:
        """The limit of size that keeps this hardware from being generated, if there is one."""
        try:
            self.check_buildable()
        except InputError as error:
            return str(error)
        return None

    def in_technology(self, tech: PathLike | Technology) -> Self:
        """What the same options give in another technology, with the same defects and spares.

        What they leave open, such as the mesh and its sizes, is chosen for that one's RAM.
        """
        unmeasured: dict[str, Any] = {
            "synthesized_logic_mm2": None,
            "synthesized_netlist_mm2": None,
        }
        return replace(self, tech=load_technology(tech), **unmeasured)

    def summary(self) -> dict[str, Any]:
        found = self.die_yield
        return {
            "design": self.description,
            "tech": self.tech.name,
            "closed_form": self.design is None,
            "cns": self.workload.cns,
            "connections": self.workload.connections,
            "total_mm2": self.total_mm2,
            "width_mm": self.floorplan.width / 1e3,
            "height_mm": self.floorplan.height / 1e3,
            "reticles": self.reticles,
            "wafers": self.wafers,
            "um2_per_cn": self.um2_per_cn,
            "um2_per_connection": self.um2_per_connection,
            "parts_mm2": dict(self.parts_mm2),
            "logic_mm2": self.logic_mm2,
            "synthesized_logic_mm2": self.synthesized_logic_mm2,
            "cells_mm2": self.cells_mm2,
            "macros_mm2": self.macros_mm2,
            "synthesized_netlist_mm2": self.synthesized_netlist_mm2,
            "ram_by_formula": self.ram_by_formula,
            "wire_mm": self.wire_mm,
            "wire_parts_mm": dict(self.wire_parts_mm),
            "fit_carried_from": self.fit_carried_from,
            "wires_mm2": self.wires_mm2,
            "direct_metal_mm2": self.direct_metal_mm2,
            "routed_metal_mm2": self.routed_metal_mm2,
            "clocks_per_cycle": self.clocks_per_cycle,
            **self.speed_and_energy(),
            "defects_per_cm2": found.defects,
            "yield": found.plain,
            "spares": found.spares,
            "yield_with_spares": found.with_spares,
            "total_with_spares_mm2": found.spared_mm2,
            "crossover": self.find_crossovers(self) if self.find_crossovers else None,
            "memories": [item.summary() for item in self.memories],
            "sources": {name: asdict(source) for name, source in self.tech.sources.items()},
        }
