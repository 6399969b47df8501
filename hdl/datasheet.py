"""The data sheet of an export: enough to drive the chip from another design, with no Python."""

from codonmesh.floorplan.design import Design
from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.common.templates import render
from codonmesh.hdl.styles import style_of
from codonmesh.hdl.verilog import Rtl
from codonmesh.model.encoding_guide import describe_encoding
from codonmesh.model.words import counted


def testbench_commands(top: str) -> tuple[str, str]:
    """The shell commands that run an export's testbench in its folder, under either simulator."""
    bench = module_name("testbench", top)
    return (
        "iverilog -g2005 -o sim rtl/*.v tb/*.v && vvp sim",
        f"verilator --binary --top-module {bench} -o sim rtl/*.v tb/*.v && obj_dir/sim",
    )


def datasheet(design: Design, rtl: Rtl, image_words: int) -> str:
    """The data sheet, in Markdown."""
    network = design.network
    sizes = " + ".join(f"{level.cns:,}" for level in network.levels)
    head = render(
        __package__,
        "datasheet.md.j2",
        design=design,
        network=network,
        rtl=rtl,
        cns=f"{sizes} CNs" if len(network.levels) > 1 else counted(network.cns, "CN"),
        commands=testbench_commands(rtl.top),
    )
    parts = [head, style_of(design).datasheet(rtl.top, image_words), describe_encoding(network)]
    return "\n\n".join(part.strip() for part in parts if part) + "\n"
