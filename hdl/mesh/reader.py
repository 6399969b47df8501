"""Answers the host's READ with a PN's sums or bits."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import WORD, Chip, address_bits
from codonmesh.hdl.mesh.protocol import Layouts


class Reader(wiring.Component):
    """Offers the sums of the last level computed, row by row, or the words of this cycle.

    Members
    -------
    start, wants_sums : In
    rows, words : In
        How many of each there are.
    read, address, keys, word : Out, Out, In, In
        Reads both memories, which answer a clock later.
    busy : Out
    o : Out(stream)
    """

    def __init__(self, chip: Chip) -> None:
        self._lanes = chip.lanes
        count = max(chip.level_rows, chip.own_words).bit_length()
        super().__init__(
            {
                "start": In(1),
                "wants_sums": In(1),
                "rows": In(count),
                "words": In(count),
                "read": Out(1),
                "address": Out(count),
                "keys": In(data.ArrayLayout(Layouts(chip).key, chip.lanes)),
                "word": In(WORD),
                "busy": Out(1),
                "o": Out(stream.Signature(WORD)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        sums = Signal(reset_less=True)
        index = Signal.like(self.address, name="index", reset_less=True)
        lane = Signal(address_bits(self._lanes), reset_less=True)
        total = self.keys[lane if self._lanes > 1 else 0].sum
        m.d.comb += [self.address.eq(index), self.o.payload.eq(Mux(sums, total, self.word))]
        with m.FSM() as fsm:
            with m.State("IDLE"):
                with m.If(self.start):
                    m.d.sync += [sums.eq(self.wants_sums), index.eq(0)]
                    m.next = "FETCH"
            with m.State("FETCH"):
                m.d.sync += [index.eq(index + 1), lane.eq(0)]
                with m.If(index == Mux(sums, self.rows, self.words)):
                    m.next = "IDLE"
                with m.Else():
                    m.d.comb += self.read.eq(1)
                    m.next = "OFFER"
            with m.State("OFFER"):
                m.d.comb += self.o.valid.eq(1)
                with m.If(self.o.ready):
                    m.d.sync += lane.eq(lane + 1)
                    with m.If(~sums | (lane == self._lanes - 1)):
                        m.next = "FETCH"
        m.d.comb += self.busy.eq(~fsm.ongoing("IDLE"))
        return m
