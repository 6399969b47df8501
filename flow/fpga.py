"""What a network costs on an FPGA."""

from dataclasses import asdict, dataclass
from typing import Any

from codonmesh.floorplan.design import Design
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.sources import Source, check_seed, design_to_build
from codonmesh.hdl.styles import style_of
from codonmesh.hdl.tools.ecp5 import (
    BLOCK_RAM_BITS,
    SPEED_GRADES,
    Resources,
    Routed,
    candidates,
    place_and_route,
    smallest_that_holds,
)
from codonmesh.hdl.verilog import generate
from codonmesh.model.arguments import checked_arguments
from codonmesh.model.words import Facts


@dataclass(frozen=True, repr=False)
class FpgaBuild(Routed, Facts):
    """The figures of a `design` that was placed and routed."""

    design: Design

    def summary(self) -> dict[str, Any]:
        return vars(self) | {"design": self.design.summary}

    def facts(self) -> dict[str, str]:
        part = f"an ECP5 {self.device} of speed grade {self.speed_grade}"
        tables = f", {self.table_block_rams} for tables" if self.table_block_rams else ""
        return {
            "Hardware": f"{self.design.summary}, on {part}",
            "LUTs": f"{self.luts:,}",
            "Flip-flops": f"{self.flip_flops:,}",
            "Block RAMs": f"{self.block_rams}{tables}",
            "Clock rate": f"{self.fmax_mhz:.1f} MHz",
        }


@checked_arguments
def build_for_fpga(
    source: Source,
    hardware: ChipOptions | None = None,
    *,
    device: str | None = None,
    speed_grade: int = SPEED_GRADES[0],
    seed: int = 0,
) -> FpgaBuild:
    """Place and route on the given ECP5, or on the smallest that holds the design."""
    check_seed(seed)
    devices = candidates(device, speed_grade)
    design = design_to_build(source, hardware)
    # What surely cannot fit is refused before synthesis, which takes minutes.
    style = style_of(design)
    block_rams = sum(-(-bits // BLOCK_RAM_BITS) for bits in style.table_ram_bits)
    smallest_that_holds(devices, Resources(style.least_luts, 0, block_rams))
    routed = place_and_route(generate(design), devices, speed_grade, seed)
    return FpgaBuild(**asdict(routed), design=design)
