"""The CN element: a group of lanes, each making one lookup per clock, and its bank of sums."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.cost.mesh_memories import arrangements, holds_taps
from codonmesh.floorplan.mesh.chip import WORD, Chip, Memory, address_bits
from codonmesh.hdl.common.convert import Export
from codonmesh.hdl.common.pipeline import always_taken, carry, delay
from codonmesh.hdl.common.ram import Ram
from codonmesh.hdl.mesh.loader import any_of, dump_rows, names, row_layout, write_rows
from codonmesh.hdl.mesh.protocol import Layouts, Target
from codonmesh.hdl.mesh.tree import add_in_stages

LOOKUP = data.StructLayout({"first": 1, "last": 1, "again": 1})


def lane_targets(chip: Chip) -> dict[Target, Memory]:
    return {Target[name.upper()]: memory for name, memory in chip.lane_memories.items()}


def moves_layout(chip: Chip) -> data.StructLayout:
    """For one lookup: the CNs of a bank whose entries go `up` and `down`, and the lanes on which
    they do. No entry goes past 0 or the `most`."""
    bank = chip.bank
    return data.StructLayout(
        {"up": bank, "down": bank, "lanes": chip.split, "most": chip.entry_bits}
    )


class Element(wiring.Component):
    """Gathers codons' taps, reads their tables and adds the entries, with no bubble between rows.

    It walks its memories in order, so levels of different order leave no gaps in them. Entries
    are offsets from their table's least, which the bias holds, so no partial sum can overflow.
    A register of its pipeline loads only when a lookup comes to it.

    Members
    -------
    load, owner : In
        A row for a memory of that lane, element or accumulator. This is element `index` of its PN.
    rewind : In
        The next lookup, in a later clock, is the first of the first row.
    i : In(stream)
        One item per codon of a lane. ``first`` and ``last`` mark the ends of a row, and ``again``
        the start of a further pass over it.
    order, span, swapped : In
        With each item: the order of its codons, the accumulators that its pass serves, and whether
        the slots of the state have changed places in pairs.
    gather, slots, words : Out, Out(array), In(array)
        Reads the PN's copy of the state, which answers a clock later.
    o : Out(stream)
        Each accumulator's sum and rank, ``chip.lane_latency`` clocks after the row's last item.
    stored : Out
        On a chip that learns: the row that ``load`` asks for.
    mark, go_back : In
        While no lookup is under way: note how far the memories have been walked, and return there.
    moving : In
        The items move entries, and add nothing. They must be at least two clocks apart.
    reading, moves : Out(stream), In
        Such an item as its table is read, and two clocks later what to do with its entries.
    writing : Out
        Such items are under way, and the last will be written more than two clocks from now.
    """

    def __init__(self, chip: Chip, index: int = 0) -> None:
        self._chip, self._layouts, self._index = chip, Layouts(chip), index
        ports, row = chip.split * chip.order, row_layout(lane_targets(chip), chip.learning)
        super().__init__(
            {
                "load": In(row),
                "owner": In(chip.owner_bits),
                "rewind": In(1),
                "i": In(always_taken(LOOKUP)),
                "order": In(chip.order.bit_length()),
                "span": In(chip.bank.bit_length()),
                "swapped": In(1),
                "gather": Out(1),
                "slots": Out(address_bits(chip.state_words)).array(ports),
                "words": In(WORD).array(ports),
                "o": Out(always_taken(data.ArrayLayout(self._layouts.key, chip.bank))),
                "stored": Out(row["data"].width),
                "mark": In(1),
                "go_back": In(1),
                "moving": In(1),
                "reading": Out(always_taken(LOOKUP)),
                "moves": In(moves_layout(chip)),
                "writing": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        chip, tech = self._chip, platform.tech if isinstance(platform, Export) else None
        self._slices, self._tap_stage = 1, 2
        if tech:
            built = arrangements(chip, tech)
            self._slices = built["tables"].slices
            self._tap_stage += not holds_taps(built)
        rewound = Signal(reset_less=True)
        with m.If(self.rewind | self.i.valid):
            m.d.sync += rewound.eq(self.rewind)
        self._valid = valid = delay(m, self.i.valid, chip.lane_latency, "valid", reset=True)
        self._first = carry(m, self.i.payload.first, valid[:-2], "first")
        self._again = carry(m, self.i.payload.again, valid[:-3], "again")
        self._opening = carry(m, rewound, valid[:-4], "opening")
        self._order = carry(m, self.order, valid[:5], "order")[5]
        self._swapped = carry(m, self.swapped, valid[: self._tap_stage + 1], "swapped")[-1]
        self._rams: dict[tuple[str, int], Ram] = {}
        self._entries: list[Any] = []
        if chip.learning:
            self._divert(m)

        tap_row, table = self._tap_row(m), self._table(m)
        lanes = [
            self._look_up(m, lane, table, self._address(m, lane, tap_row))
            for lane in range(chip.split)
        ]
        entries = [
            add_in_stages(m, list(column), valid[9:], f"entry{number}")
            for number, column in enumerate(zip(*lanes, strict=True))
        ]
        self._accumulate(m, entries)
        last = carry(m, self.i.payload.last, valid[:-1], "last")[-1]
        m.d.comb += [self.gather.eq(valid[4]), self.o.valid.eq(valid[-1] & last)]
        if chip.learning:
            self._dump(m)
        return m

    def _ram(self, m: Module, name: str, number: int, shape: Any = None, slices: int = 1) -> Ram:
        """This element's `number`-th memory of that name."""
        chip = self._chip
        m.submodules[f"{name}{number}"] = ram = Ram(chip.lane_memories[name], shape, slices)
        owner = self._index * chip.copies(name) // chip.elements + number
        write_rows(m, ram, self.load, Target[name.upper()], self.owner == owner)
        self._rams[name, owner] = ram
        return ram

    def _tap_row(self, m: Module) -> Any:
        """Stages 0 and 1: find the codon's taps. A row may share those of the row before it."""
        valid, first, shares = self._valid, self._first, self._ram(m, "shares", 0)
        row = _read_in_order(m, [shares], valid[0] & first[0], self.rewind, "share_row")
        bits = self._chip.lane_memories["taps"].address_bits
        tap_row = Signal(bits, reset_less=True)
        group_row = Signal(bits, reset_less=True)
        with m.If(valid[1] & self._opening[1]):
            m.d.sync += [tap_row.eq(0), group_row.eq(0)]
        with m.Elif(valid[1] & first[1] & shares.data):
            m.d.sync += tap_row.eq(group_row)
        with m.Elif(valid[1]):
            m.d.sync += tap_row.eq(tap_row + 1)
            with m.If(first[1]):
                m.d.sync += group_row.eq(tap_row + 1)
        self._keep_place(m, tap_row, tap_row)
        self._keep_place(m, row, row)
        return carry(m, tap_row, valid[2 : self._tap_stage], "tap_row")[-1]

    def _address(self, m: Module, lane: int, tap_row: Signal) -> Signal:
        """Stages 2 to 5: read a lane's taps, then the words that they name, then pick the bits."""
        chip, valid, stage = self._chip, self._valid, self._tap_stage
        ram = self._ram(m, "taps", lane, self._layouts.taps)
        m.d.comb += [ram.read.eq(valid[stage]), ram.address.eq(tap_row)]
        address = Signal(chip.order, name=f"address{lane}", reset_less=True)
        for index, tap in enumerate(ram.data):
            port = lane * chip.order + index
            slot = tap.slot ^ self._swapped if chip.buffers > 1 else tap.slot
            m.d.comb += self.slots[port].eq(carry(m, slot, valid[stage + 1 : 4], f"slot{port}")[-1])
            place = carry(m, tap.bit, valid[stage + 1 : 5], f"bit{port}")[-1]
            bit = self.words[port].bit_select(place, 1)
            with m.If(valid[5]):
                m.d.sync += address[index].eq(bit & (self._order > index))
        return address

    def _table(self, m: Module) -> Signal:
        """Stage 5: where the codon's table begins. A further pass goes back to the row's first."""
        chip = self._chip
        bits = (chip.entries_per_row - 1).bit_length() + chip.lane_memories["tables"].address_bits
        table = Signal(bits, reset_less=True)
        size = Signal(chip.order + 1, reset_less=True)
        following = Mux(self._opening[5], 0, table + size)
        with m.If(self._valid[5]):
            m.d.sync += size.eq(Cat(0, (self._order == order + 1 for order in range(chip.order))))
            m.d.sync += table.eq(following)
            if chip.bank > 1:
                row_table = Signal(bits, reset_less=True)
                with m.If(self._first[5]):
                    m.d.sync += row_table.eq(following)
                with m.If(self._again[5]):
                    m.d.sync += table.eq(row_table)
        self._keep_place(m, table, table + size, size.eq(0))
        return table

    def _look_up(self, m: Module, lane: int, table: Signal, address: Signal) -> list[Any]:
        """Stages 6 to 9: a bank's entries. A block RAM's output is slow, so it gets a register."""
        chip, valid = self._chip, self._valid
        packing = (chip.entries_per_row - 1).bit_length()
        ram = self._ram(m, "tables", lane, self._layouts.entries, self._slices)
        position = carry(m, (table + address)[: len(table)], valid[6:7], f"position{lane}")[1]
        m.d.comb += [ram.read.eq(valid[7]), ram.address.eq(position[packing:])]
        if self._slices > 1:
            m.d.comb += ram.slice.eq(position[packing - len(ram.slice) : packing])
        columns = carry(m, position[:packing], valid[7:9], f"column{lane}") if packing else []
        column = columns[2] if packing else 0
        if chip.learning:
            return list(self._move(m, lane, ram, column)[column])
        if self._slices == 1:
            return list(carry(m, ram.data, valid[8:9], f"entries{lane}")[1][column])
        # Each slice has a register of its own, so that only the one that was read is clocked.
        row, which, parts = ram.data.as_value(), columns[1][-len(ram.slice) :], []
        for number in range(self._slices):
            part = row.word_select(number, len(row) // self._slices)
            parts += carry(m, part, [valid[8] & (which == number)], f"entries{lane}_{number}")[1:]
        return list(self._layouts.entries(Cat(parts))[column])

    def _accumulate(self, m: Module, entries: list[Any]) -> None:
        """The last stage: the accumulators of this pass add their entries."""
        chip, valid, first = self._chip, self._valid, self._first
        stage = chip.lane_latency - 1
        biases = [self._ram(m, "biases", number, self._layouts.key) for number in range(chip.bank)]
        rewind = valid[stage - 2] & self._opening[stage - 2]
        _read_in_order(m, biases, valid[stage - 1] & first[stage - 1], rewind, "bias_row")
        served = self._served(m, stage - 1)
        for number, (ram, entry) in enumerate(zip(biases, entries, strict=True)):
            total = Signal.like(ram.data.sum, name=f"total{number}", reset_less=True)
            rank = Signal.like(ram.data.rank, name=f"rank{number}", reset_less=True)
            with m.If(valid[stage]):
                start = Mux(first[stage], ram.data.sum, total)
                m.d.sync += total.eq(start + Mux(served[number], entry, 0))
                with m.If(first[stage]):
                    m.d.sync += rank.eq(ram.data.rank)
            m.d.comb += [self.o.payload[number].sum.eq(total), self.o.payload[number].rank.eq(rank)]

    def _served(self, m: Module, stage: int) -> Any:
        """A bit for each accumulator that the pass serves, from the clock after this `stage`."""
        if self._chip.bank == 1:
            return Const(1)
        span = carry(m, self.span, self._valid[:stage], "span")[stage]
        served = Signal(self._chip.bank, reset_less=True)
        with m.If(self._valid[stage] & self._first[stage]):
            m.d.sync += served.eq(Cat(span > number for number in range(len(served))))
        with m.Elif(self._valid[stage] & self._again[stage]):
            m.d.sync += served.eq(served << span)
        return served

    def _keep_place(self, m: Module, pointer: Signal, value: Any, *also: Any) -> None:
        """If the chip learns, `go_back` gives the pointer the `value` of the last `mark`."""
        if self._chip.learning:
            kept = carry(m, value[: len(pointer)], [self.mark], f"marked_{pointer.name}")[1]
            with m.If(self.go_back):
                m.d.sync += [pointer.eq(kept), *also]

    def _divert(self, m: Module) -> None:
        """An item that moves entries leaves the pipeline after stage 8, for two of its own."""
        valid, reading = self._valid, self.reading
        self._moving = delay(m, valid[8] & self.moving, 1, "moving", reset=True)[1]
        with m.If(self.moving):
            m.d.sync += valid[9].eq(0)
        m.d.comb += [
            reading.valid.eq(valid[7] & self.moving),
            reading.payload.first.eq(self._first[7]),
            reading.payload.again.eq(self._again[7]),
            self.writing.eq(self.moving & Cat(valid[1:9]).any()),
        ]

    def _move(self, m: Module, lane: int, ram: Ram, column: Any) -> Any:
        """Gives the register of a row. Stage 9 moves entries in it, and stage 10 writes it back.

        The next lookup has been read by then. If it is of the same row, the register is newer.
        """
        moves, moving, row = self.moves, self._moving, self.load
        read = Signal.like(ram.address, name=f"read_row{lane}", reset_less=True)
        same = Signal(name=f"same_row{lane}", reset_less=True)
        written = Signal(name=f"written{lane}")
        write_row = carry(m, read, [moving], f"write_row{lane}")[1]
        ours = names(row, Target.TABLES, self._index * self._chip.split + lane)
        with m.If(self._valid[7]):
            m.d.sync += [read.eq(ram.address), same.eq(moving & (read == ram.address))]
        entries = Signal.like(ram.data, name=f"entries{lane}", reset_less=True)
        drawn = moving & moves.lanes[lane]
        m.d.sync += written.eq(drawn & (moves.up | moves.down).any())
        for entry, up, down in zip(entries[column], moves.up, moves.down, strict=True):
            at_end = Mux(up, (entry | ~moves.most).all(), entry == 0)
            with m.If(drawn & (up | down) & ~at_end):
                m.d.sync += entry.eq(entry + Mux(up, 1, -1))
        # The RAM's output is slow, so it meets only the last multiplexer.
        with m.If(self._valid[8] & ~same | delay(m, row.read & ours, 1, f"dumped{lane}")[1]):
            m.d.sync += entries.eq(ram.data)
        with m.If(written):
            m.d.comb += [
                ram.write.eq(1),
                ram.write_address.eq(write_row),
                ram.write_data.eq(entries),
            ]
        self._entries.append(entries)
        return entries

    def _dump(self, m: Module) -> None:
        """A table's row comes from its register, so that no logic follows the slowest RAM."""
        rows, tables = [], iter(self._entries)
        for (name, copy), ram in self._rams.items():
            ours = names(self.load, Target[name.upper()], copy)
            rows.append(
                dump_rows(m, ram, self.load, ours, next(tables) if name == "tables" else None)
            )
        m.d.comb += self.stored.eq(any_of(rows))


def _read_in_order(m: Module, rams: list[Ram], read: Any, rewind: Any, name: str) -> Signal:
    row = Signal.like(rams[0].address, name=name, reset_less=True)
    for ram in rams:
        m.d.comb += [ram.read.eq(read), ram.address.eq(row)]
    with m.If(rewind):
        m.d.sync += row.eq(0)
    with m.Elif(read):
        m.d.sync += row.eq(row + 1)
    return row
