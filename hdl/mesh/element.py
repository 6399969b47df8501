"""The CN element: one lane of a PN, which does one table lookup per clock."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import LANE_LATENCY, WORD, Chip, Memory, address_bits
from codonmesh.hdl.common.pipeline import always_taken, delay
from codonmesh.hdl.common.ram import Ram
from codonmesh.hdl.mesh.loader import row_layout, write_rows
from codonmesh.hdl.mesh.protocol import Layouts, Target

LOOKUP = data.StructLayout({"first": 1, "last": 1})


def lane_targets(chip: Chip) -> dict[Target, Memory]:
    return {Target[name.upper()]: memory for name, memory in chip.lane_memories.items()}


class Element(wiring.Component):
    """Gathers a codon's taps, reads its table and adds the entry, with no bubble between CNs.

    It walks its memories in order, so levels of different order leave no gaps in them. Entries
    are offsets from their table's least, which the bias holds, so no partial sum can overflow.

    Members
    -------
    load : In
        A row for one of its memories.
    rewind : In
        Go back to the first CN. The pipeline must be empty.
    order : In
        The order of the codons in the pipeline.
    i : In(stream)
        One item per codon. ``first`` and ``last`` mark the ends of a CN.
    gather, slots, words : Out, Out(array), In(array)
        Reads the PN's copy of the state, which answers a clock later.
    o : Out(stream)
        A CN's sum and rank, ``LANE_LATENCY`` clocks after its last codon.
    """

    def __init__(self, chip: Chip) -> None:
        self._chip, self._layouts = chip, Layouts(chip)
        super().__init__(
            {
                "load": In(row_layout(lane_targets(chip))),
                "rewind": In(1),
                "order": In(chip.order.bit_length()),
                "i": In(always_taken(LOOKUP)),
                "gather": Out(1),
                "slots": Out(address_bits(chip.state_words)).array(chip.order),
                "words": In(WORD).array(chip.order),
                "o": Out(always_taken(self._layouts.key)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        chip, layouts = self._chip, self._layouts
        shapes = {"taps": layouts.taps, "tables": layouts.entries, "biases": layouts.key}
        rams = {}
        for name, memory in chip.lane_memories.items():
            m.submodules[name] = rams[name] = Ram(memory, shapes.get(name))
            write_rows(m, rams[name], self.load, Target[name.upper()])
        valid = delay(m, self.i.valid, LANE_LATENCY, "valid", reset=True)
        first = delay(m, self.i.payload.first, LANE_LATENCY - 1, "first")
        last = delay(m, self.i.payload.last, LANE_LATENCY, "last")

        # Stages 0 and 1: find the codon's taps. A CN may share those of the CN before it.
        self._read_in_order(m, rams["shares"], valid[0] & first[0], "share_row")
        tap_row = Signal.like(rams["taps"].address, name="tap_row", reset_less=True)
        group_row = Signal.like(tap_row, name="group_row", reset_less=True)
        with m.If(self.rewind):
            m.d.sync += tap_row.eq(-1)
        with m.Elif(valid[1] & first[1] & rams["shares"].data):
            m.d.sync += tap_row.eq(group_row)
        with m.Elif(valid[1]):
            m.d.sync += tap_row.eq(tap_row + 1)
            with m.If(first[1]):
                m.d.sync += group_row.eq(tap_row + 1)

        # Stages 2 to 5: read the taps, then the words that they name, then pick out the bits.
        m.d.comb += [rams["taps"].read.eq(valid[2]), rams["taps"].address.eq(tap_row)]
        taps = delay(m, rams["taps"].data, 1, "taps")[1]
        m.d.comb += self.gather.eq(valid[4])
        address = Signal(chip.order, reset_less=True)
        for index, (tap, slot, word) in enumerate(zip(taps, self.slots, self.words, strict=True)):
            m.d.comb += slot.eq(tap.slot)
            bit = word.bit_select(delay(m, tap.bit, 1, f"bit{index}")[1], 1)
            m.d.sync += address[index].eq(bit & (self.order > index))

        # Stages 6 to 9: read the entry. A block RAM's output is slow, so it gets a register.
        packing = (chip.entries_per_row - 1).bit_length()
        table = Signal(packing + len(rams["tables"].address), reset_less=True)
        position = Signal.like(table, name="position", reset_less=True)
        size = Signal(chip.order + 1, reset_less=True)
        m.d.sync += size.eq(Cat(0, (self.order == order + 1 for order in range(chip.order))))
        with m.If(self.rewind):
            m.d.sync += table.eq(0)
        with m.Elif(valid[6]):
            m.d.sync += table.eq(table + size)
        m.d.sync += position.eq(table + address)
        m.d.comb += [
            rams["tables"].read.eq(valid[7]),
            rams["tables"].address.eq(position[packing:]),
        ]
        column = delay(m, position[:packing], 2, "column")[2] if packing else 0
        entries = delay(m, rams["tables"].data, 1, "entries")[1]
        entry = delay(m, entries[column], 1, "entry")[1]
        self._read_in_order(m, rams["biases"], valid[9] & first[9], "bias_row")

        # Stage 10: add.
        key = Signal(layouts.key, reset_less=True)
        start = rams["biases"].data
        with m.If(valid[10]):
            m.d.sync += [
                key.sum.eq(Mux(first[10], start.sum, key.sum) + entry),
                key.rank.eq(start.rank),
            ]
        m.d.comb += [self.o.valid.eq(valid[-1] & last[-1]), self.o.payload.eq(key)]
        return m

    def _read_in_order(self, m: Module, ram: Ram, read: Any, name: str) -> None:
        row = Signal.like(ram.address, name=name, reset_less=True)
        m.d.comb += [ram.read.eq(read), ram.address.eq(row)]
        with m.If(self.rewind):
            m.d.sync += row.eq(0)
        with m.Elif(read):
            m.d.sync += row.eq(row + 1)
