"""The direct style as an export needs it: its Verilog, its words, its part of the data sheet."""

import string
import zlib
from collections.abc import Iterator
from typing import Any

from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.direct.stages import TABLE_BITS, TAPS, DirectDesign
from codonmesh.floorplan.options import ChipOptions
from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.common.convert import Parts
from codonmesh.hdl.common.names import DEFAULT_TOP
from codonmesh.hdl.common.size import Size
from codonmesh.hdl.common.templates import render
from codonmesh.hdl.direct.datapath import Datapath
from codonmesh.hdl.direct.layout import direct_ports, direct_words
from codonmesh.hdl.direct.top import DirectTop
from codonmesh.model.netfile import network_bytes

_MEANINGS = {
    "inputs": "The input vector",
    "columns": "The reading or the code of column i",
    "column": "That column's reading or code",
    "gaps": "Gap flag i",
    "class": "The number of the class",
    "bits": "1 if output CN i fires",
    "sums": "The sum of output CN i, in two's complement",
    "cycles": "The number of network updates that were run",
}


class DirectStyle:
    """The `Style` of a network that is wired in."""

    is_loaded = False
    # Synthesis may fold any table into a constant.
    least_luts = 0

    def __init__(self, design: DirectDesign) -> None:
        self._design = design

    @staticmethod
    def check_size(size: Size, hardware: ChipOptions) -> None:
        TAPS.check(size.taps, "`direct`")
        TABLE_BITS.check(size.entries, "`direct`")

    @property
    def ports(self) -> Ports:
        return direct_ports(self._design)

    @property
    def signature(self) -> int:
        design = self._design
        scales = design.fixed_point.fingerprint if design.fixed_point else b""
        return zlib.crc32(network_bytes(design.network) + repr(design.options).encode() + scales)

    @property
    def latency(self) -> int:
        return self._design.latency(self._design.network.cycles)

    @property
    def table_ram_bits(self) -> list[int]:
        return []

    def sources(self, tech: Technology | None) -> tuple[Parts, dict[str, str]]:
        self._design.check_size()
        datapath = Datapath(self._design, gated=bool(tech and tech.clock_gate))
        top = {DEFAULT_TOP: DirectTop(self._design, datapath.part)}
        return top, {f"{name}.v": part.verilog for name, part in datapath.parts.items()}

    def word_layout(self) -> dict[str, Any]:
        return direct_words(self._design)

    def datasheet(self, top: str, image_words: int) -> str:
        return render(__package__, "datasheet.md.j2", design=self._design, fields=self._fields())

    def _fields(self) -> Iterator[tuple[str, ...]]:
        """For each field of both words: its port, bits, name, item i and meaning."""
        layout = self.word_layout()
        for port, word, spare in (("s", "input", "Ignored"), ("m", "output", "Always 0")):
            name, end = f"`{port}_axis_tdata`", 0
            for key, field in layout[word]["fields"].items():
                offset, width = field["offset"], field["width"]
                end = offset + width * field["count"]
                start, kind = f"{offset} + " * bool(offset), key.rstrip(string.digits)
                item = f"`[{start}{width}*i +: {width}]`" if width > 1 else f"`[{start}i]`"
                item *= kind not in ("column", "class", "cycles")
                yield name, f"{end - 1}:{offset}", key, item, _MEANINGS[kind]
            if end < layout[word]["width"]:
                yield name, f"{layout[word]['width'] - 1}:{end}", "", "", spare
