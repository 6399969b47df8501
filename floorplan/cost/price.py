"""The price of one piece of hardware: die area by part, clocks and yield.

`Price` is the one result type. Each style has a subclass, and `styles.price_of` chooses it.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from codonmesh.floorplan.cost.defects import DEFAULT_DEFECTS, Yield
from codonmesh.floorplan.cost.technology import Technology, load_technology
from codonmesh.floorplan.design import Design
from codonmesh.floorplan.mesh.chip import Chip, Memory
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.workload import Workload
from codonmesh.model import limits
from codonmesh.model.errors import InputError
from codonmesh.model.files import PathLike
from codonmesh.model.words import counted, figure

if TYPE_CHECKING:
    from codonmesh.floorplan.cost.crossover import Family

PARTS = {
    "tables": "Tables",
    "taps": "Taps",
    "state": "State copies",
    "other_memories": "Sums, send lists, programs",
    "logic": "Logic",
    "routers": "Routers and tree",
    "spacing": "Room between cells",
    "metal": "Metal beyond the cells",
}


@dataclass(frozen=True)
class PricedMemory:
    """`count` memories of this size, which take `mm2` in all."""

    name: str
    memory: Memory
    count: int
    mm2: float
    as_flip_flops: bool


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Price(ABC):
    """What it takes to run a `workload` on some `hardware`, made in `tech`.

    `design` is the fitted network, or None for a shape in closed form. `chip` has a mesh's
    capacities. `synthesized_logic_mm2` is what Yosys measured, if it was asked to.
    """

    workload: Workload
    hardware: ChipOptions
    tech: Technology
    clocks_per_cycle: float
    design: Design | None = None
    chip: Chip | None = None
    defects: float = DEFAULT_DEFECTS
    spares: int | None = None
    synthesized_logic_mm2: float | None = None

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
    def logic_mm2(self) -> float:
        """Every standard cell outside the memories."""

    @property
    @abstractmethod
    def wires_mm2(self) -> float:
        """The area that the wires would need on their own."""

    @property
    @abstractmethod
    def die_yield(self) -> Yield: ...

    @property
    @abstractmethod
    def keywords(self) -> dict[str, Any]:
        """The keywords of `ChipOptions` that build this hardware."""

    @abstractmethod
    def _contents_mm2(self) -> dict[str, float]:
        """The cells and memories, by part."""

    @property
    def memories(self) -> Sequence[PricedMemory]:
        return ()

    @property
    def host_mm2(self) -> Mapping[str, float]:
        """The share of each part that stands outside the tiles."""
        return {}

    def cycle_traffic(self) -> np.ndarray | None:
        """As `traffic.cycle_traffic`, for a placed network on hardware that has links."""
        return None

    def check_buildable(self) -> None:
        """Refuse hardware that is past a limit of what can be generated."""
        if not self.design:
            from codonmesh.model.hc import PROGRAMMED_ENTRIES
            from codonmesh.model.memory import CONNECTIONS

            shape = self.workload.nearest_shape
            limits.CNS.check(shape.cns)
            CONNECTIONS.check(shape.cns * shape.fan_in)
            PROGRAMMED_ENTRIES.check(shape.cns * shape.codons << shape.order)

    def check_synthesizable(self) -> None:  # noqa: B027
        """Refuse hardware that is too large for Yosys."""

    def __repr__(self) -> str:
        return (
            f"<Price of {counted(self.workload.cns, 'CN')}, {self.description}: "
            f"{figure(self.total_mm2)} mm² in {self.tech.name}, "
            f"{figure(self.clocks)} clocks per cycle>"
        )

    @cached_property
    def parts_mm2(self) -> Mapping[str, float]:
        """These add up to the die. Wires run above the cells, so metal is only what sticks out."""
        parts = self._contents_mm2() | {"spacing": self.logic_mm2 * (1 / self.tech.density - 1)}
        return parts | {"metal": max(0.0, self.wires_mm2 - sum(parts.values()))}

    @cached_property
    def total_mm2(self) -> float:
        return sum(self.parts_mm2.values())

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

    @property
    def estimate(self) -> SimpleNamespace:
        """The same figures, as `estimate.die.parts_mm2`, `.clocks_per_cycle` and `.summary`."""
        return SimpleNamespace(die=self, clocks_per_cycle=self.clocks, summary=self.description)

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

    @cached_property
    def family(self) -> "Family":
        """Networks like this one at other fan-ins, on this mesh or else on the default one."""
        from codonmesh.floorplan.cost.crossover import Family

        return Family.on(self.workload.nearest_shape, self.chip, self.tech)

    def in_technology(self, tech: PathLike | Technology) -> Self:
        """The same hardware, with the same defects and spares, in another technology."""
        return replace(self, tech=load_technology(tech), synthesized_logic_mm2=None)

    def summary(self) -> dict[str, Any]:
        found = self.die_yield
        return {
            "design": self.description,
            "tech": self.tech.name,
            "closed_form": self.design is None,
            "cns": self.workload.cns,
            "connections": self.workload.connections,
            "total_mm2": self.total_mm2,
            "parts_mm2": dict(self.parts_mm2),
            "logic_mm2": self.logic_mm2,
            "synthesized_logic_mm2": self.synthesized_logic_mm2,
            "wires_mm2": self.wires_mm2,
            "direct_metal_mm2": self.direct_metal_mm2,
            "routed_metal_mm2": self.routed_metal_mm2,
            "clocks_per_cycle": self.clocks_per_cycle,
            "defects_per_cm2": found.defects,
            "yield": found.plain,
            "spares": found.spares,
            "yield_with_spares": found.with_spares,
            "total_with_spares_mm2": found.spared_mm2,
            "crossover": self.family.crossovers(),
            "memories": [
                asdict(item.memory)
                | {key: getattr(item, key) for key in ("name", "count", "mm2", "as_flip_flops")}
                for item in self.memories
            ],
            "sources": {name: asdict(source) for name, source in self.tech.sources.items()},
        }
