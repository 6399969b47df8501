"""Pricing hardware: die area by part, clocks and yield, for a network, a shape or a design."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from codonmesh.floorplan.cost.crossover import Family, shape_like
from codonmesh.floorplan.cost.defects import DEFAULT_DEFECTS, Yield, check_defects, die_yield
from codonmesh.floorplan.cost.estimate import Estimate, estimate_design, estimate_shape
from codonmesh.floorplan.cost.technology import DEFAULT_TECHNOLOGY, Technology, load_technology
from codonmesh.floorplan.cost.wires import Wires, network_wires, shape_wires
from codonmesh.floorplan.design import Design, MeshDesign, fit
from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.floorplan.mesh.chip import default_mesh
from codonmesh.floorplan.mesh.clocks import Workload, workload
from codonmesh.floorplan.mesh.sketch import check_shape
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.sources import Source, network_of
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import as_bits
from codonmesh.model.files import PathLike
from codonmesh.model.limits import Limit
from codonmesh.model.network import Network
from codonmesh.model.shape import Shape

if TYPE_CHECKING:
    from codonmesh.flow.data import Data

Tech = PathLike | Technology
# Past this, Yosys needs more than a few gigabytes.
SYNTHESIZED_GATES = Limit("the size of a direct design in NAND2s", 3_000_000, least=0)
_SHAPE_PROBES = 64


@dataclass(frozen=True, eq=False)
class Subject:
    """What is priced: a `network` that runs `inputs`, or else a `shape` in closed form."""

    shape: Shape | None
    network: Network | None = None
    inputs: np.ndarray | None = None
    has_own_inputs: bool = False

    @cached_property
    def like(self) -> Shape:
        """The shape, or the one that is most like the network."""
        return self.shape or shape_like(self._built)

    @cached_property
    def wires(self) -> Wires:
        return network_wires(self.network) if self.network else shape_wires(self.like)

    @cached_property
    def work(self) -> Workload:
        return workload(self._built, self.inputs)

    @property
    def cns(self) -> int:
        return (self.network or self.like).cns

    @property
    def connections(self) -> int:
        return self.network.connections if self.network else self.like.cns * self.like.fan_in

    @property
    def _built(self) -> Network:
        assert self.network
        return self.network

    def fit(self, hardware: ChipOptions) -> Design | None:
        return fit(self.network, hardware) if self.network else None

    def estimate(self, hardware: Design | ChipOptions, tech: Technology) -> Estimate:
        if isinstance(hardware, ChipOptions):
            return estimate_shape(self.like, hardware, tech)
        return estimate_design(hardware, tech, self.work, self.wires)


def subject_of(
    source: Source, inputs: "Data | np.ndarray | None" = None, *, build: bool = False, **csv: Any
) -> Subject:
    """A shape stays in closed form, unless it has `inputs` to run or must be built."""
    if csv and inputs is None:
        raise InputError(f"--{next(iter(csv))} applies only to --inputs")
    shape = source if isinstance(source, Shape) else None
    if shape and inputs is None and not build:
        check_shape(shape)
        return Subject(shape)
    network = network_of(source)
    network.require_integers()
    if isinstance(inputs, np.ndarray):
        return Subject(shape, network, as_bits(inputs, network.inputs), True)
    if inputs is not None:
        from codonmesh.flow.data import load_inputs

        return Subject(shape, network, load_inputs(inputs, network, **csv).bits, True)
    if shape:
        from codonmesh.sim.stimulus import default_vectors

        return Subject(shape, network, default_vectors(network, shape, _SHAPE_PROBES, shape.seed))
    return Subject(None, network)


@dataclass(frozen=True, eq=False)
class Area:
    """The `estimate` for some `hardware`, and what Yosys measured if it was asked to."""

    subject: Subject
    hardware: Design | ChipOptions
    estimate: Estimate
    die_yield: Yield
    synthesized_logic_mm2: float | None = None

    @property
    def tech(self) -> Technology:
        return self.estimate.die.tech

    @property
    def total_mm2(self) -> float:
        return self.estimate.die.total_mm2

    @property
    def direct_metal_mm2(self) -> float:
        """The metal of direct wiring by the paper's rule, whatever the style that is priced."""
        return self.subject.wires.direct_metal_mm2(self.tech.metal)

    @property
    def routed_metal_mm2(self) -> float:
        return self.subject.wires.routed_metal_mm2(self.tech.metal)

    @cached_property
    def family(self) -> Family:
        return family_of(self.subject, self.estimate)

    def in_technology(self, tech: Tech) -> "Area":
        """The same hardware in another technology."""
        defects = self.die_yield.defects
        return _priced(self.subject, self.hardware, load_technology(tech), defects, None)

    def summary(self) -> dict[str, Any]:
        die, found = self.estimate.die, self.die_yield
        return {
            "design": self.estimate.summary,
            "tech": self.tech.name,
            "closed_form": self.subject.network is None,
            "cns": self.subject.cns,
            "connections": self.subject.connections,
            "total_mm2": die.total_mm2,
            "parts_mm2": dict(die.parts_mm2),
            "logic_mm2": die.logic_mm2,
            "synthesized_logic_mm2": self.synthesized_logic_mm2,
            "wires_mm2": die.wires_mm2,
            "direct_metal_mm2": self.direct_metal_mm2,
            "routed_metal_mm2": self.routed_metal_mm2,
            "clocks_per_cycle": self.estimate.clocks_per_cycle,
            "defects_per_cm2": found.defects,
            "yield": found.plain,
            "spares": found.spares,
            "yield_with_spares": found.with_spares,
            "total_with_spares_mm2": found.spared_mm2,
            "crossover": self.family.crossovers(),
            "memories": [
                asdict(item.memory)
                | {key: getattr(item, key) for key in ("name", "count", "mm2", "as_flip_flops")}
                for item in die.memories
            ],
            "sources": {name: asdict(source) for name, source in self.tech.sources.items()},
        }


def family_of(subject: Subject, estimate: Estimate) -> Family:
    """Networks like the subject at other fan-ins, on this mesh or else on the default one."""
    chip = estimate.chip
    width, height = (chip.width, chip.height) if chip else default_mesh(subject.cns)
    cns_per_pn = max(1, subject.cns / (width * height))
    return Family(subject.like, cns_per_pn, chip.lanes if chip else 1, estimate.die.tech)


def technology(tech: Tech = DEFAULT_TECHNOLOGY, liberty: PathLike | None = None) -> Technology:
    """A technology by name or from a TOML file, with the cells of any Liberty file given."""
    if liberty is None:
        return load_technology(tech)
    from codonmesh.hdl.tools.synthesis import with_liberty

    return with_liberty(load_technology(tech), liberty)


def price(
    source: Source | Design,
    hardware: ChipOptions | None = None,
    *,
    tech: Tech = DEFAULT_TECHNOLOGY,
    liberty: PathLike | None = None,
    synth: bool = False,
    build: bool = False,
    inputs: "Data | np.ndarray | None" = None,
    defects: float = DEFAULT_DEFECTS,
    spares: int | None = None,
    **csv: Any,
) -> Area:
    """Price a network file, a network, a shape, or a design that is already fitted.

    Clocks are predicted for `inputs`: by default random bits, or noisy patterns for a shape.
    `build` makes and places a shape's network, and `synth` also measures the logic with Yosys.
    Yield is at `defects` per cm², with so many
    `spares` or else with the best number.
    """
    check_defects(defects, spares)
    process, design = technology(tech, liberty), None
    if isinstance(source, MeshDesign | DirectDesign):
        if hardware:
            raise InputError("a design already has its hardware")
        design, source = source, source.network
    hardware = hardware or ChipOptions(direct=isinstance(design, DirectDesign))
    if hardware.direct and spares is not None:
        raise InputError("--spares does not apply to --direct, which has no PNs")
    subject = subject_of(source, inputs, build=build or synth or bool(hardware.chip), **csv)
    design = design or subject.fit(hardware)
    area = _priced(subject, design or hardware, process, defects, spares)
    if design and synth:
        measured = measure_logic(design, area.estimate)
        return Area(subject, design, area.estimate, area.die_yield, measured)
    return area


def measure_logic(design: Design, estimate: Estimate) -> float:
    """The mm² of standard cells that Yosys makes of a design's exported Verilog."""
    from codonmesh.hdl.tools.synthesis import synthesize
    from codonmesh.hdl.verilog import generate

    die = estimate.die
    if not estimate.chip:
        SYNTHESIZED_GATES.check(round(die.logic_mm2 * 1e6 / die.tech.cells["nand2"]), "synthesis")
    return synthesize(generate(design), die.tech).logic_mm2


def _priced(
    subject: Subject,
    hardware: Design | ChipOptions,
    tech: Technology,
    defects: float,
    spares: int | None,
) -> Area:
    estimate = subject.estimate(hardware, tech)
    pns = estimate.chip.pns if estimate.chip else 0
    return Area(subject, hardware, estimate, die_yield(estimate.die, pns, defects, spares))
