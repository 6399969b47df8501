"""The data sheet of an export: enough to drive the chip from another design, with no Python."""

from importlib.resources import files
from typing import Any

import jinja2
from amaranth.lib import data

from codonmesh.floorplan.design import Design, MeshDesign
from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.floorplan.mesh.program import Compute
from codonmesh.hdl.common.words import pack
from codonmesh.hdl.direct.datasheet import describe
from codonmesh.hdl.direct.layout import direct_words
from codonmesh.hdl.image import addressed, command
from codonmesh.hdl.mesh.protocol import ADDRESSED, STATUS, Code, Opcode, Target, signature
from codonmesh.hdl.verilog import Rtl
from codonmesh.model.encoding_guide import describe_encoding

_CODES = {
    Code.OK: "Done",
    Code.STOPPED: "RUN stopped after the updates that it asked for",
    Code.UNKNOWN_COMMAND: "No such opcode",
    Code.WRONG_LENGTH: "TLAST came too early or too late",
    Code.WRONG_CHIP: "The image was made for a chip of other capacities",
    Code.NOT_LOADING: "WRITE or COMMIT without BEGIN",
    Code.BAD_CHECKSUM: "The image is damaged or not whole",
    Code.NOT_LOADED: "RUN before any image was committed",
    Code.NOT_RUN: "READ that does not follow a RUN",
    Code.BAD_ADDRESS: "No such PN, or nothing of that kind to read",
}


def datasheet(design: Design, rtl: Rtl, image_words: int) -> str:
    """The data sheet, in Markdown."""
    network = design.network
    sizes = " + ".join(f"{level.cns:,}" for level in network.levels)
    title = (
        f"# {rtl.top}\n"
        f"Hardware: {design.summary}. Network: {network.inputs:,} input bits, {sizes} CNs, "
        f"{network.connections:,} connections. The Verilog is in `rtl/`. To check it, run\n\n"
        "    iverilog -g2005 -o sim rtl/*.v tb/*.v && vvp sim\n"
    )
    template = files(__package__).joinpath("datasheet.md.j2").read_text(encoding="utf-8")
    facts = _mesh_facts(design) if isinstance(design, MeshDesign) else {}
    body = jinja2.Template(template, trim_blocks=True).render(
        top=rtl.top, ports=rtl.ports, network=network, image_words=image_words, **facts
    )
    direct = describe(design) if isinstance(design, DirectDesign) else ""
    parts = [title, body, direct, describe_encoding(network)]
    return "\n\n".join(part.strip() for part in parts if part) + "\n"


def word_layout(design: Design) -> dict[str, Any]:
    """What `chip.json` says of the words on the streams, beyond the placement."""
    if isinstance(design, DirectDesign):
        return direct_words(design)
    seats = design.layout.seats(len(design.network.levels) - 1)
    return {
        "sum_commands": [
            addressed(design.chip, Opcode.READ, pn, Target.SUMS).item() for pn in seats
        ],
        "sum_order": [cns.ravel().tolist() for cns in seats.values()],
    }


def _mesh_facts(design: MeshDesign) -> dict[str, Any]:
    chip = design.chip
    words = {
        "signature": signature(chip),
        "run": command(Opcode.RUN).item(),
        "committed": pack(STATUS, {"opcode": Opcode.COMMIT, "code": Code.OK}).item(),
        "ran": pack(STATUS, {"opcode": Opcode.RUN, "code": Code.OK}).item(),
    }
    owners = (
        (chip.lane_memories, chip.pns * chip.lanes),
        (chip.pn_memories, chip.pns),
        (chip.host_memories, 1),
    )
    return {
        "chip": chip,
        "Opcode": Opcode,
        "Target": Target,
        "codes": _CODES,
        "hex": {name: f"{word:#010x}" for name, word in words.items()},
        "addressed": _fields(ADDRESSED, "target", "lane", "y", "x"),
        "status": _fields(STATUS, "opcode", "code", "cycles"),
        "input_words": len(design.layout.input_order),
        "output_words": len(design.layout.output_words),
        "memories": [(*item, copies) for memories, copies in owners for item in memories.items()],
        "lookups": max(
            sum(step.rows * step.codons for step in steps if isinstance(step, Compute))
            for steps in design.programs.values()
        ),
    }


def _fields(layout: data.StructLayout, *names: str) -> str:
    spans = ((name, layout[name].offset, layout[name].width) for name in names)
    return ", ".join(f"{name} {offset + width - 1}:{offset}" for name, offset, width in spans)
