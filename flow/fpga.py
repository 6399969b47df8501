"""What a network costs on an FPGA."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from codonmesh.floorplan.design import Design
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.building import check_seed, design_to_build
from codonmesh.hdl.direct.encoder import ENCODER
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
from codonmesh.hdl.xilinx import count_cells, count_luts, luts_in, xilinx_cells
from codonmesh.model.encoding.rounding import check_rounding
from codonmesh.model.errors import InputError
from codonmesh.model.sources import Source
from codonmesh.model.support.arguments import checked_arguments
from codonmesh.model.support.words import Facts, counted

FAMILIES = ("ecp5", "xilinx")


@dataclass(frozen=True, repr=False)
class XilinxCount(Facts):
    """The cells that synthesis makes of a `design`, for the 7 series.

    The `luts` include those of any encoder. By itself that takes `encoder_luts` for its
    `comparators`.
    """

    design: Design
    luts: int
    flip_flops: int
    carry_blocks: int
    block_rams: int
    encoder_luts: int | None = None
    comparators: int | None = None

    def summary(self) -> dict[str, Any]:
        return vars(self) | {"family": "xilinx"} | _design_summary(self.design)

    def facts(self) -> dict[str, str]:
        facts = {
            "Hardware": f"{self.design.summary}, synthesised for the Xilinx 7 series",
            "LUTs": f"{self.luts:,} of 6 inputs",
        }
        if self.encoder_luts is not None:
            comparators = counted(self.comparators or 0, "comparator")
            facts["Encoder"] = f"{self.encoder_luts:,} of those LUTs, for {comparators}"
        return facts | {
            "Flip-flops": f"{self.flip_flops:,}",
            "CARRY4": f"{self.carry_blocks:,}",
            "Block RAMs": f"{self.block_rams:,}",
            **_latency_facts(self.design),
        }


@dataclass(frozen=True, repr=False)
class FpgaBuild(Routed, Facts):
    """The figures of a `design` that was placed and routed."""

    design: Design

    def summary(self) -> dict[str, Any]:
        return vars(self) | {"family": "ecp5"} | _design_summary(self.design)

    def facts(self) -> dict[str, str]:
        part = f"an ECP5 {self.device} of speed grade {self.speed_grade}"
        tables = f", {self.table_block_rams} for tables" if self.table_block_rams else ""
        return {
            "Hardware": f"{self.design.summary}, on {part}",
            "LUTs": f"{self.luts:,}",
            "Flip-flops": f"{self.flip_flops:,}",
            "Block RAMs": f"{self.block_rams}{tables}",
            "Clock rate": f"{self.fmax_mhz:.1f} MHz",
            **_latency_facts(self.design),
        }


def _design_summary(design: Design) -> dict[str, Any]:
    return {"design": design.summary, "latency_clocks": style_of(design).latency}


def _latency_facts(design: Design) -> dict[str, str]:
    if (clocks := style_of(design).latency) is None:
        return {}
    is_fixed = design.network.cycles == 1 or design.network.is_feed_forward
    return {"Latency": "at most " * (not is_fixed) + counted(clocks, "clock")}


@checked_arguments
def build_for_fpga(
    network: Source,
    hardware: ChipOptions | None = None,
    *,
    family: str = FAMILIES[0],
    device: str | None = None,
    speed_grade: int | None = None,
    seed: int = 0,
    allow_accuracy_loss: bool = False,
) -> FpgaBuild | XilinxCount:
    """Find what a network takes of an FPGA.

    Parameters
    ----------
    network
        A `Network`, the path of its file, or a `Shape`.
    hardware
        The chip. By default, a mesh that suits the network.
    family
        "ecp5" places and routes. "xilinx" only synthesises, and counts 6-input LUTs.
    device
        The ECP5: "12k", "25k", "45k" or "85k". Default: the smallest that holds the design.
    speed_grade
        6 (the default, and the slowest), 7 or 8.
    seed
        The placer's seed.
    allow_accuracy_loss
        Build even if rounding to the hardware's `features` costs accuracy.
    """
    check_seed(seed)
    if family not in FAMILIES:
        raise InputError(f"`family` must be {' or '.join(FAMILIES)}, not {family!r}")
    if family == "xilinx" and (device is not None or speed_grade is not None):
        name = "speed_grade" if device is None else "device"
        raise InputError(f'`{name}` does not apply to `family="xilinx"`, which is not routed')
    speed_grade = SPEED_GRADES[0] if speed_grade is None else speed_grade
    devices = candidates(device, speed_grade)
    design = design_to_build(network, hardware)
    if not allow_accuracy_loss:
        check_rounding(design.network, design.options.features)
    if family == "xilinx":
        return count_for_xilinx(design)
    # What surely cannot fit is refused before synthesis, which takes minutes.
    style = style_of(design)
    block_rams = sum(-(-bits // BLOCK_RAM_BITS) for bits in style.table_ram_bits)
    smallest_that_holds(devices, Resources(style.least_luts, 0, block_rams))
    routed = place_and_route(generate(design), devices, speed_grade, seed)
    return FpgaBuild(**asdict(routed), design=design)


def count_for_xilinx(design: Design) -> XilinxCount:
    rtl, encoder = generate(design), {}
    if design.fixed_point:
        text = rtl.files.get(f"{ENCODER}.v")
        luts = count_luts(replace(rtl, top=ENCODER, files={ENCODER: text})) if text else 0
        encoder = {"encoder_luts": luts, "comparators": design.comparators}
    cells = xilinx_cells(rtl)
    flip_flops, carries, rams = (count_cells(cells, kind) for kind in ("FD.*", "CARRY4", "RAMB.*"))
    return XilinxCount(design, luts_in(cells), flip_flops, carries, rams, **encoder)
