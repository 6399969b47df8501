"""What a network costs on an FPGA."""

from dataclasses import asdict
from typing import Any

from codonmesh.floorplan.design import MeshDesign
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.sources import Source, design_to_build
from codonmesh.hdl.tools.ecp5 import (
    BLOCK_RAM_BITS,
    SPEED_GRADES,
    candidates,
    place_and_route,
    smallest_that_holds,
)
from codonmesh.hdl.verilog import generate

# No tile comes near being this small, so a mesh that fails by it is refused before synthesis.
_LEAST_TILE_LUTS = 1000


def build_for_fpga(
    source: Source,
    hardware: ChipOptions | None = None,
    *,
    device: str | None = None,
    speed_grade: int = SPEED_GRADES[0],
    seed: int = 0,
) -> dict[str, Any]:
    """Place and route on the given ECP5, or the smallest that will do. Keys as in `FpgaResult`."""
    devices = candidates(device, speed_grade)
    design = design_to_build(source, hardware)
    if isinstance(design, MeshDesign):
        chip = design.chip
        per_lane = -(-chip.lane_memories["tables"].bits // BLOCK_RAM_BITS)
        smallest_that_holds(devices, chip.pns * _LEAST_TILE_LUTS, chip.pns * chip.lanes * per_lane)
    result = place_and_route(generate(design), device, speed_grade, seed)
    return {"design": design.summary, **asdict(result)}
