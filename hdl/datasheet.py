"""The data sheet of an export: enough to drive the chip from another design, with no Python."""

from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.design import Design
from codonmesh.hdl.asic.handoff import handoff_section
from codonmesh.hdl.asic.memories import STAND_INS
from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.common.templates import render
from codonmesh.hdl.ports import wrapper_of
from codonmesh.hdl.styles import style_of
from codonmesh.hdl.verilog import Rtl
from codonmesh.model.encoding_guide import describe_encoding
from codonmesh.model.support.words import counted


def testbench_commands(top: str, has_macros: bool = False) -> tuple[str, str]:
    """The shell commands that run an export's testbench in its folder, under either simulator."""
    bench = module_name("testbench", top)
    files = "rtl/*.v tb/*.v" + f" {STAND_INS}" * has_macros
    return (
        f"iverilog -g2005 -o sim {files} && vvp sim",
        f"verilator --binary --top-module {bench} -o sim {files} && obj_dir/sim",
    )


def datasheet(design: Design, rtl: Rtl, image_words: int, priced: Price | None = None) -> str:
    """The data sheet, in Markdown. If the design is `priced`, it is for that technology."""
    network, style = design.network, style_of(design)
    sizes = " + ".join(f"{level.cns:,}" for level in network.levels)
    head = render(
        __package__,
        "datasheet.md.j2",
        design=design,
        network=network,
        rtl=rtl,
        port=wrapper_of(rtl.ports).datasheet(),
        cns=f"{sizes} CNs" if len(network.levels) > 1 else counted(network.cns, "CN"),
        commands=testbench_commands(rtl.top, bool(priced and priced.macros)),
    )
    parts = [
        head,
        style.datasheet(rtl.top, image_words),
        handoff_section(rtl, priced) if priced else "",
        describe_encoding(network, design.fixed_point, by_index=design.options.outputs != "all"),
    ]
    return "\n\n".join(part.strip() for part in parts if part) + "\n"
