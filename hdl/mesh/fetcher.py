"""Fetching a finished vector's output words over the tree, while the next vector runs."""

from typing import Any

from amaranth.hdl import Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import WORD, Chip
from codonmesh.hdl.common.pipeline import always_taken, delay
from codonmesh.hdl.common.ram import Ram
from codonmesh.hdl.mesh.loader import dump_rows, names, write_rows
from codonmesh.hdl.mesh.protocol import Layouts, Target


class Fetcher(wiring.Component):
    """Walks the list of output words, one per clock. The PNs' replies come in the same order.

    Members
    -------
    load, stored : In, Out
        A row for the list, and one from it.
    outputs : In
        The number of output words.
    start : In
    ask : Out(stream)
        The PN that has a word, and which of its own it is. The first comes a clock after ``start``.
    reply : In(stream)
    word : Out(stream)
        Each reply, with its number.
    done : Out
        The last word is out in this clock.
    """

    def __init__(self, chip: Chip, row: data.StructLayout) -> None:
        self._chip, layouts = chip, Layouts(chip)
        super().__init__(
            {
                "load": In(row),
                "stored": Out(row["data"].width),
                "outputs": In(chip.output_words.bit_length()),
                "start": In(1),
                "ask": Out(always_taken(layouts.fetch)),
                "reply": In(always_taken(WORD)),
                "word": Out(always_taken(layouts.output)),
                "done": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        memory = self._chip.host_memories["fetches"]
        m.submodules.fetches = fetches = Ram(memory, self.ask.payload.shape())
        write_rows(m, fetches, self.load, Target.FETCHES)
        asked, received = (Signal.like(self.outputs, name=name) for name in ("asked", "received"))
        asks = Signal(name="asks") if self._chip.learning else fetches.read
        for count, counts in ((asked, asks), (received, self.reply.valid)):
            with m.If(counts & (count + 1 == self.outputs)):
                m.d.sync += count.eq(0)
            with m.Elif(counts):
                m.d.sync += count.eq(count + 1)
        m.d.comb += [
            [each.eq(self.start | (asked != 0)) for each in (asks, fetches.read)],
            fetches.address.eq(asked),
            self.ask.valid.eq(delay(m, asks, 1, "asking", reset=True)[1]),
            self.ask.payload.eq(fetches.data),
            self.word.valid.eq(self.reply.valid),
            self.word.payload.data.eq(self.reply.payload),
            self.word.payload.slot.eq(received),
            self.done.eq(self.reply.valid & (received + 1 == self.outputs)),
        ]
        m.d.comb += self.stored.eq(
            dump_rows(m, fetches, self.load, names(self.load, Target.FETCHES))
        )
        return m
