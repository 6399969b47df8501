"""Answers the host's READ with sums or bits."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import WORD, address_bits


class Reader(wiring.Component):
    """Offers rows of `columns` sums, one sum after another, or else words of bits.

    Members
    -------
    start, wants_sums : In
    rows, words : In
        How many of each there are, which is at most `most`.
    read, address, sums, word : Out, Out, In, In
        Reads both memories, which answer a clock later.
    busy : Out
    o : Out(stream)
    """

    def __init__(self, columns: int, sum_bits: int, most: int) -> None:
        self._columns, count = columns, most.bit_length()
        super().__init__(
            {
                "start": In(1),
                "wants_sums": In(1),
                "rows": In(count),
                "words": In(count),
                "read": Out(1),
                "address": Out(count),
                "sums": In(data.ArrayLayout(signed(sum_bits), columns)),
                "word": In(WORD),
                "busy": Out(1),
                "o": Out(stream.Signature(WORD)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        of_sums = Signal(reset_less=True)
        index = Signal.like(self.address, name="index", reset_less=True)
        column = Signal(address_bits(self._columns), reset_less=True)
        total = self.sums[column if self._columns > 1 else 0]
        m.d.comb += [self.address.eq(index), self.o.payload.eq(Mux(of_sums, total, self.word))]
        with m.FSM() as fsm:
            with m.State("IDLE"):
                with m.If(self.start):
                    m.d.sync += [of_sums.eq(self.wants_sums), index.eq(0)]
                    m.next = "FETCH"
            with m.State("FETCH"):
                m.d.sync += [index.eq(index + 1), column.eq(0)]
                with m.If(index == Mux(of_sums, self.rows, self.words)):
                    m.next = "IDLE"
                with m.Else():
                    m.d.comb += self.read.eq(1)
                    m.next = "OFFER"
            with m.State("OFFER"):
                m.d.comb += self.o.valid.eq(1)
                with m.If(self.o.ready):
                    m.d.sync += column.eq(column + 1)
                    with m.If(~of_sums | (column == self._columns - 1)):
                        m.next = "FETCH"
        m.d.comb += self.busy.eq(~fsm.ongoing("IDLE"))
        return m
