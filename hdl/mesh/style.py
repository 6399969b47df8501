"""The mesh style as an export needs it: its Verilog, its words, its part of the data sheet."""

import math
from typing import Any

from amaranth.lib import data

from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.design import MeshDesign
from codonmesh.floorplan.mesh.chip import BUILT_PNS, Chip, default_mesh
from codonmesh.floorplan.mesh.learning import takes_patterns
from codonmesh.floorplan.options import ChipOptions
from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.common.convert import Parts
from codonmesh.hdl.common.names import DEFAULT_TOP, module_name
from codonmesh.hdl.common.ram import MEMORY_FILES
from codonmesh.hdl.common.size import Size
from codonmesh.hdl.common.templates import render
from codonmesh.hdl.common.words import chunks, pack
from codonmesh.hdl.image import IMAGE_WORDS, addressed, command
from codonmesh.hdl.learning import identity, stored_memories, table_dumps
from codonmesh.hdl.mesh.protocol import ADDRESSED, STATUS, Code, Opcode, Target, signature
from codonmesh.hdl.mesh.tile import Tile
from codonmesh.hdl.mesh.top import Mesh, Row, mesh_ports
from codonmesh.model.learning.rule import learning_of
from codonmesh.model.support.limits import Limit

TAPS = Limit("the number of taps on a mesh", 1 << 27)
# No tile comes near being this small.
_LEAST_TILE_LUTS = 1000
_CODES = {
    Code.OK: "Done",
    Code.STOPPED: "RUN stopped after the updates that it asked for",
    Code.UNKNOWN_COMMAND: "No such opcode",
    Code.WRONG_LENGTH: "TLAST came too early or too late",
    Code.WRONG_CHIP: "The image was made for a chip of other sizes",
    Code.NOT_LOADING: "WRITE or COMMIT without BEGIN",
    Code.BAD_CHECKSUM: "The image is damaged or not whole",
    Code.NOT_LOADED: "RUN before any image was committed",
    Code.NOT_RUN: "READ that does not follow a RUN",
    Code.BAD_ADDRESS: "No such PN, or nothing of that kind to read",
}
_LEARNING_CODES = {Code.NO_SUCH_CLASS: "LEARN names a class that the network does not have"}


def mesh_sources(chip: Chip) -> tuple[Parts, dict[str, str]]:
    """The components of a chip, and the Verilog of its memories."""
    BUILT_PNS.check(chip.pns, "`mesh`")
    parts = {
        DEFAULT_TOP: Mesh(chip),
        module_name("row"): Row(chip),
        module_name("tile"): Tile(chip),
    }
    return parts, MEMORY_FILES


class MeshStyle:
    """The `Style` of a network on a mesh."""

    is_loaded = True
    latency = None

    def __init__(self, design: MeshDesign) -> None:
        self._design, self._chip = design, design.chip

    @staticmethod
    def check_size(size: Size, hardware: ChipOptions) -> None:
        BUILT_PNS.check(math.prod(hardware.given_mesh or default_mesh(size.cns)), "`mesh`")
        TAPS.check(size.group_taps)
        IMAGE_WORDS.check(chunks(size.table_bits))

    @property
    def ports(self) -> Ports:
        return mesh_ports(self._chip)

    @property
    def signature(self) -> int:
        return signature(self._chip)

    @property
    def least_luts(self) -> int:
        return self._chip.pns * _LEAST_TILE_LUTS

    @property
    def table_ram_bits(self) -> list[int]:
        return [self._chip.lane_memories["tables"].bits] * self._chip.pns * self._chip.lanes

    def sources(self, tech: Technology | None) -> tuple[Parts, dict[str, str]]:
        return mesh_sources(self._chip)

    def word_layout(self) -> dict[str, Any]:
        by_pn = self._design.layout.output_cns
        reads = (addressed(self._chip, Opcode.READ, pn, Target.SUMS) for pn in by_pn)
        return {
            "sum_commands": [word.item() for word in reads],
            "sum_order": [cns.ravel().tolist() for cns in by_pn.values()],
            **(self._learning_layout() if self._chip.learning else {}),
        }

    def _learning_layout(self) -> dict[str, Any]:
        dumps = [
            [addressed(self._chip, Opcode.DUMP, pn, Target.TABLES, lane).item(), rows]
            for pn, lane, rows in table_dumps(self._design)
        ]
        return {"identity": identity(self._design), "table_commands": dumps}

    def datasheet(self, top: str, image_words: int) -> str:
        design, chip = self._design, self._chip
        words = {
            "signature": signature(chip),
            "run": command(Opcode.RUN).item(),
            "committed": pack(STATUS, {"opcode": Opcode.COMMIT, "code": Code.OK}).item(),
            "ran": pack(STATUS, {"opcode": Opcode.RUN, "code": Code.OK}).item(),
        }
        owners = ((chip.lane_memories | chip.pn_memories, chip.pns), (chip.host_memories, 1))
        return render(
            __package__,
            "datasheet.md.j2",
            top=top,
            chip=chip,
            cycles=design.network.cycles,
            image_words=image_words,
            Opcode=Opcode,
            Target=Target,
            codes=_CODES | (_LEARNING_CODES if chip.learning else {}),
            hex={name: f"{word:#010x}" for name, word in words.items()},
            addressed=_fields(ADDRESSED, "target", "lane", "y", "x"),
            status=_fields(STATUS, "opcode", "code", "cycles"),
            input_words=len(design.layout.input_order),
            output_words=len(design.layout.output_words),
            memories=[
                (name, memory, count * chip.copies(name))
                for memories, count in owners
                for name, memory in memories.items()
            ],
            learning=_learning_facts(design) if chip.learning else None,
            lookups=max(node.lookups for node in design.layout.nodes.values()),
        )


def _learning_facts(design: MeshDesign) -> dict[str, Any]:
    return {
        "rule": learning_of(design.network),
        "patterns": takes_patterns(design.network),
        "classes": design.network.outputs,
        "identity": f"{identity(design):#010x}",
        "memories": stored_memories(design.chip),
    }


def _fields(layout: data.StructLayout, *names: str) -> str:
    spans = ((name, layout[name].offset, layout[name].width) for name in names)
    return ", ".join(f"{name} {offset + width - 1}:{offset}" for name, offset, width in spans)
