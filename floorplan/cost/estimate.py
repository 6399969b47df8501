"""Area and time of one piece of hardware: for a fitted design, or for a shape in closed form."""

from dataclasses import dataclass

from codonmesh.floorplan.cost.die import Die, direct_die, mesh_die
from codonmesh.floorplan.cost.direct_logic import direct_terms
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.cost.wires import Wires, shape_wires
from codonmesh.floorplan.design import Design, MeshDesign
from codonmesh.floorplan.mesh.chip import Chip
from codonmesh.floorplan.mesh.clocks import Workload, clocks_per_cycle
from codonmesh.floorplan.mesh.sketch import MeshSketch, check_shape, direct_sketch
from codonmesh.floorplan.options import ChipOptions
from codonmesh.model.shape import Shape


@dataclass(frozen=True)
class Estimate:
    """`chip` is None for direct wiring."""

    chip: Chip | None
    die: Die
    clocks_per_cycle: float

    @property
    def area_time(self) -> float:
        return self.die.total_mm2 * self.clocks_per_cycle

    @property
    def summary(self) -> str:
        if not (chip := self.chip):
            return "direct wiring"
        return f"{chip.width}x{chip.height} mesh, {chip.lanes} lane{'s' * (chip.lanes > 1)} per PN"


def estimate_design(design: Design, tech: Technology, work: Workload, wires: Wires) -> Estimate:
    clocks = clocks_per_cycle(design, work)
    if isinstance(design, MeshDesign):
        return Estimate(design.chip, mesh_die(design.chip, tech), clocks)
    return Estimate(None, direct_die(direct_terms(design), wires, tech), clocks)


def estimate_shape(shape: Shape, hardware: ChipOptions, tech: Technology) -> Estimate:
    """Takes the same time at any size. `hardware.chip` gives only the mesh and the lanes."""
    check_shape(shape)
    if hardware.direct:
        direct = direct_sketch(shape)
        die = direct_die(direct.terms, shape_wires(shape), tech)
        return Estimate(None, die, direct.clocks_per_cycle)
    width, height = hardware.mesh_for(shape.cns)
    live = width * height - len(hardware.dead)
    return estimate_sketch(MeshSketch(shape, width, height, hardware.lane_count, live), tech)


def estimate_sketch(sketch: MeshSketch, tech: Technology) -> Estimate:
    chip = sketch.needs().with_headroom(sketch.shape.cns)
    return Estimate(chip, mesh_die(chip, tech), sketch.clocks_per_cycle(chip))
