"""A PN's own state words: packing new bits into them, and noticing what changed."""

from typing import Any

from amaranth.hdl import Const, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import WORD, Chip, address_bits
from codonmesh.hdl.common.pipeline import always_taken, carry, delay
from codonmesh.hdl.common.ram import RegisterFile
from codonmesh.hdl.mesh.loader import any_of, dump_rows, fill_rows, names
from codonmesh.hdl.mesh.protocol import OWN_WORD, Target
from codonmesh.hdl.mesh.selector import fired_layout


class Packer(wiring.Component):
    """Stores each word a clock after its last row, with whether it differs from the old one.

    Members
    -------
    load, stored : In, Out
        On a chip that learns: a row for either buffer, and one from it.
    rewind : In
        Go back to word 0.
    i : In(stream)
        Rows of bits.
    from_zero : In
        The old words count as 0, whatever the memory holds.
    preload : In(stream)
        A word from the host, for the vector that starts next.
    swapped : In
        Which of two buffers is this vector's. Preloads go to the other.
    fetch, fetch_buffer, fetch_address, reply : In, In, In, Out(stream)
        Reads a word of a vector that has ended. It comes a clock later.
    changed : Out
        The word stored in this clock differs from the old one.
    words : Out
        How many words have been stored since ``rewind``.
    read, address, word : In, In, Out
        Reads a stored word while no rows come in. It comes a clock later.
    """

    def __init__(self, chip: Chip, row: data.StructLayout) -> None:
        self._chip = chip
        word = data.StructLayout({"data": WORD, "slot": address_bits(chip.own_words)})
        super().__init__(
            {
                "load": In(row),
                "stored": Out(row["data"].width),
                "rewind": In(1),
                "i": In(always_taken(fired_layout(chip))),
                "from_zero": In(1),
                "preload": In(always_taken(word)),
                "swapped": In(1),
                "fetch": In(1),
                "fetch_buffer": In(1),
                "fetch_address": In(address_bits(chip.own_words)),
                "reply": Out(always_taken(WORD)),
                "changed": Out(1),
                "words": Out(chip.own_words.bit_length()),
                "read": In(1),
                "address": In(address_bits(chip.own_words)),
                "word": Out(OWN_WORD),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        accumulators, row = self._chip.accumulators, self.i.payload
        rows = WORD // accumulators
        bits = Signal(rows * accumulators, reset_less=True)
        place = Signal(address_bits(rows), reset_less=True)
        words = Signal.like(self.words, name="count", reset_less=True)
        full = Signal()
        m.d.comb += full.eq(self.i.valid & (row.flush | (place == rows - 1)))
        with m.If(self.i.valid):
            m.d.sync += place.eq(place + 1)
            with m.If(place == 0):
                m.d.sync += bits.eq(row.bits)
            with m.Else():
                # Every place is offered the same bits, so only the choice of place needs gates.
                chosen = Const((1 << accumulators) - 1) << place * accumulators
                m.d.sync += bits.eq(bits | row.bits.replicate(rows) & chosen)
        with m.If(full):
            m.d.sync += [place.eq(0), words.eq(words + 1)]
        with m.If(self.rewind):
            m.d.sync += [place.eq(0), words.eq(0)]

        storing = delay(m, full, 1, "storing", reset=True)[1]
        differs = bits != Mux(delay(m, self.from_zero, 1, "from_zero")[1], 0, self.word.bits)
        preload, buffers = self.preload.payload, self._chip.buffers
        stores = [RegisterFile(self._chip.pn_memories["words"], OWN_WORD) for _ in range(buffers)]
        for number, store in enumerate(stores):
            m.submodules[f"store{number}"] = store
            in_use, next_in_use = (self.swapped == number, self.swapped != number)
            if buffers == 1:
                in_use = next_in_use = Const(1)
            own, fetched = storing & in_use, self.fetch & (self.fetch_buffer == number)
            address = Mux(fetched, self.fetch_address, Mux(full, words, self.address))
            m.d.comb += [
                store.read.eq((full | self.read) & in_use | fetched),
                store.addresses[0].eq(address),
                store.write.eq(own | self.preload.valid & next_in_use),
                store.write_address.eq(Mux(own, words - 1, preload.slot)),
                store.write_data.bits.eq(Mux(own, bits, preload.data)),
                store.write_data.changed.eq(self.changed),
            ]
        if self._chip.learning:
            dumped = []
            for number, store in enumerate(stores):
                ours = names(self.load, Target.BITS, number)
                fill_rows(m, store, self.load, ours, self.load.data)
                dumped.append(dump_rows(m, store, self.load, ours, store.data[0]))
            m.d.comb += self.stored.eq(any_of(dumped))
        buffer = carry(m, self.fetch_buffer, [self.fetch], "fetch_buffer")[1]
        m.d.comb += [
            self.reply.valid.eq(delay(m, self.fetch, 1, "fetch", reset=True)[1]),
            self.reply.payload.eq(Mux(buffer, stores[-1].data[0].bits, stores[0].data[0].bits)),
            self.changed.eq(storing & differs),
            self.words.eq(words),
            self.word.eq(Mux(self.swapped, stores[-1].data[0], stores[0].data[0])),
        ]
        return m
