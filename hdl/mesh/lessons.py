"""The host port's part in a lesson: its class, its draw, its count and its status."""

import zlib
from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import WORD, Chip, address_bits
from codonmesh.hdl.common.pipeline import always_taken, carry, delay
from codonmesh.hdl.common.ram import Ram
from codonmesh.hdl.mesh.loader import dump_rows, names, write_rows
from codonmesh.hdl.mesh.protocol import BEAT, STATUS, Code, Layouts, Opcode, Target
from codonmesh.model.learning.settings import DRAW_BITS

_PIECE_BITS = 8


class Lessons(wiring.Component):
    """Counts a lesson once its last entry is written, and answers it. No reset clears the count.

    Members
    -------
    load, stored : In, Out
        A row for the places of the classes, the count or the identity, and one from them.
    identity : Out
        The word by which RESUME must name the image.
    salt : In
        The draw of lesson 0.
    label : In(stream)
        The class of the next lesson to start.
    start, ends, moved : In
        A lesson starts; it or a vector ends; and then whether it moved entries.
    lesson : Out
        For the tree.
    o : Out(stream)
        The status.
    """

    def __init__(self, chip: Chip, row: data.StructLayout) -> None:
        self._chip, self._layouts = chip, Layouts(chip)
        super().__init__(
            {
                "load": In(row),
                "stored": Out(row["data"].width),
                "identity": Out(WORD),
                "salt": In(DRAW_BITS),
                "label": In(always_taken(address_bits(chip.labels))),
                "start": In(1),
                "ends": In(1),
                "moved": In(1),
                "lesson": Out(self._layouts.lesson),
                "o": Out(stream.Signature(BEAT)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, load = Module(), self.load
        teaching, answering = Signal(name="teaching"), Signal(name="answering")
        ends = teaching & self.ends
        m.d.sync += [
            teaching.eq(self.start | teaching & ~ends),
            answering.eq(ends | answering & ~self.o.ready),
        ]
        status = STATUS(self.o.payload.data)
        m.d.comb += [
            self.lesson.teaching.eq(teaching),
            self.o.valid.eq(answering),
            self.o.payload.last.eq(1),
            status.opcode.eq(Opcode.LEARN),
            status.code.eq(Code.OK),
            status.cycles.eq(carry(m, self.moved, [ends], "moved")[1]),
        ]

        count = self._count(m, delay(m, ends, 1, "ended", reset=True)[1])
        ours = load.target == Target.LESSONS
        with m.If(load.valid & ours & (load.address == 0)):
            m.d.sync += count.eq(load.data)
        is_identity = load.valid & ours & (load.address == 1)
        m.d.comb += self.identity.eq(carry(m, load.data[:WORD], [is_identity], "identity")[1])
        draw = carry(m, _crc_change(count) ^ self.salt, [teaching], "draw")[1]
        m.d.comb += self.lesson.draw.eq(draw)
        stored = Mux(ours, Mux(load.address[0], self.identity, count), 0)
        if self._chip.labels > 1:
            m.submodules.labels = ram = Ram(self._chip.host_memories["labels"])
            write_rows(m, ram, load, Target.LABELS)
            m.d.comb += [ram.read.eq(self.label.valid), ram.address.eq(self.label.payload)]
            m.d.comb += self.lesson.label.eq(carry(m, ram.data, [self.start], "label")[1])
            stored |= dump_rows(m, ram, load, names(load, Target.LABELS))
        m.d.comb += self.stored.eq(stored)
        return m

    def _count(self, m: Module, step: Any) -> Signal:
        """One carry through all its bits would be the longest path, so it counts in pieces."""
        count = Signal(WORD, name="count", reset_less=True)
        pieces = [count[low : low + _PIECE_BITS] for low in range(0, WORD, _PIECE_BITS)]
        is_full = delay(m, Cat(piece.all() for piece in pieces[:-1]), 1, "is_full")[1]
        with m.If(step):
            m.d.sync += [each.eq(each + is_full[:n].all()) for n, each in enumerate(pieces)]
        return count


def _crc_change(word: Signal) -> Any:
    """The low bits of zlib's CRC-32 of a word, XORed with those for 0. That is linear."""
    zero = zlib.crc32(bytes(4))
    effects = [zlib.crc32((1 << bit).to_bytes(4, "little")) ^ zero for bit in range(WORD)]
    return Cat(
        Cat(bit for bit, effect in zip(word, effects, strict=True) if effect >> place & 1).xor()
        for place in range(DRAW_BITS)
    )
