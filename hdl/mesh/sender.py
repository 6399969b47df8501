"""Virtual connections: the send list that turns a PN's words into flits."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import Chip, address_bits
from codonmesh.hdl.common.ram import Ram
from codonmesh.hdl.mesh.loader import dump_rows, names, write_rows
from codonmesh.hdl.mesh.protocol import OWN_WORD, Kind, Layouts, Target


class Sender(wiring.Component):
    """Walks one entry of the send list per clock, and offers its flit two clocks later.

    Members
    -------
    load, stored : In, Out
        A row for the send list, and one from it.
    start, step, done : In, In, Out
        A Send step. ``step`` must hold until ``done``.
    first_cycle : In
    read, address, word : Out, Out, In
        Reads one of the PN's own words, which comes a clock later.
    o : Out(stream)
        The whole pipeline stands still while this is not ready.
    """

    def __init__(self, chip: Chip, row: data.StructLayout) -> None:
        self._chip, self._layouts = chip, Layouts(chip)
        super().__init__(
            {
                "load": In(row),
                "stored": Out(row["data"].width),
                "start": In(1),
                "step": In(self._layouts.operands["send"]),
                "done": Out(1),
                "first_cycle": In(1),
                "read": Out(1),
                "address": Out(address_bits(chip.own_words)),
                "word": In(OWN_WORD),
                "o": Out(stream.Signature(self._layouts.flit)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        step, flit = self.step, self.o.payload
        m.submodules.sends = sends = Ram(self._chip.pn_memories["sends"], self._layouts.send)
        write_rows(m, sends, self.load, Target.SENDS)
        index = Signal.like(step.first, name="index", reset_less=True)
        entry = Signal(self._layouts.send, reset_less=True)
        walking = Signal()
        listed = Signal()
        offered = Signal()
        with m.If(self.start):
            m.d.sync += [index.eq(step.first), walking.eq(1)]
        with m.If(self.o.ready):
            m.d.sync += [listed.eq(walking), offered.eq(listed)]
            with m.If(listed):
                m.d.sync += entry.eq(sends.data)
            with m.If(walking):
                m.d.sync += [index.eq(index + 1), walking.eq(index + 1 != step.stop)]
        forced = step.always | step.at_first & self.first_cycle
        m.d.comb += [
            sends.read.eq(walking & self.o.ready),
            sends.address.eq(index),
            self.read.eq(listed & self.o.ready),
            self.address.eq(sends.data.word),
            self.done.eq(offered & ~listed & self.o.ready),
            self.o.valid.eq(offered & (forced | self.word.changed)),
            flit.kind.eq(Kind.STATE),
            flit.x.eq(entry.x),
            flit.y.eq(entry.y),
            flit.slot.eq(entry.slot),
            flit.data.eq(Mux(step.zeros, 0, self.word.bits)),
        ]
        m.d.comb += self.stored.eq(dump_rows(m, sends, self.load, names(self.load, Target.SENDS)))
        return m
