"""Turns a burst of words into rows of a memory, and on a chip that learns, rows into words."""

from collections.abc import Iterable, Mapping
from functools import reduce
from operator import or_
from typing import Any

from amaranth.hdl import Const, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import WORD, Memory, address_bits
from codonmesh.hdl.common.ram import Ram, RegisterFile
from codonmesh.hdl.mesh.protocol import ADDRESSED, Opcode, Target


def row_layout(memories: Mapping[Target, Memory], dumps: int = False) -> data.StructLayout:
    """One row on its way into any of these memories, or with `dumps` the request to `read` one."""
    return data.StructLayout(
        {
            "valid": 1,
            "target": Target,
            "address": max(memory.address_bits for memory in memories.values()),
            "data": max(memory.width for memory in memories.values()),
            **({"read": 1, "copy": ADDRESSED["lane"].width} if dumps else {}),
        }
    )


def write_rows(m: Module, ram: Ram, row: data.View, target: Target, chosen: Any = 1) -> None:
    """Let `ram` take the rows that are meant for `target`, while it is the `chosen` one."""
    m.d.comb += [
        ram.write.eq(row.valid & (row.target == target) & chosen),
        ram.write_address.eq(row.address),
        ram.write_data.eq(row.data),
    ]


def fill_rows(m: Module, ram: Ram | RegisterFile, row: data.View, ours: Any, value: Any) -> None:
    """Let the rows that are `ours` overrule what else writes `ram`. It takes them as `value`."""
    with m.If(row.valid & ours):
        m.d.comb += [ram.write.eq(1), ram.write_address.eq(row.address), ram.write_data.eq(value)]


def dump_rows(
    m: Module, ram: Ram | RegisterFile, row: data.View, ours: Any, value: Any = None
) -> Value:
    """Let requests that are `ours` overrule what else reads `ram`, if the chip has such requests.

    Gives what was read, or `value` in its place, or else 0.
    """
    if "read" not in row.shape().members:
        return Const(0)
    addresses, read = ([ram.address], ram.data) if isinstance(ram, Ram) else (ram.addresses, None)
    with m.If(row.read & ours):
        m.d.comb += [ram.read.eq(1), *(address.eq(row.address) for address in addresses)]
    return Mux(ours, Value.cast(read if value is None else value).as_unsigned(), 0)


def names(row: data.View, target: Target, copy: int = 0) -> Any:
    """Whether a row, or a request for one, is for this copy of that memory."""
    return (row.target == target) & (row.copy == copy) if "copy" in row.shape().members else 0


class Loader(wiring.Component):
    """Fills a memory from row 0 on, one word per clock. A wide row comes low word first.

    Members
    -------
    word : In
    begin : In
        ``word`` is a WRITE command, which names the memory.
    payload : In
        ``word`` is the next of that command's words.
    row : Out
        A finished row, one clock after its last word.
    owner : Out
        The lane, element or accumulator that the command named.
    stored : In
        With `dumps`, ``word`` may be a DUMP command and then its number of rows. This is the row
        that was asked for, from two clocks after ``row.read`` on.
    o, busy : Out(stream), Out
        The words of those rows, and that some are left.
    """

    def __init__(
        self, memories: Mapping[Target, Memory], owner_bits: int = 1, dumps: int = False
    ) -> None:
        self._memories, self._dumps, row = memories, dumps, row_layout(memories, dumps)
        super().__init__(
            {
                "word": In(WORD),
                "begin": In(1),
                "payload": In(1),
                "row": Out(row),
                "owner": Out(owner_bits),
                "stored": In(row["data"].width),
                "o": Out(stream.Signature(WORD)),
                "busy": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        parts = {target: -(-memory.width // WORD) for target, memory in self._memories.items()}
        row = Signal(self.row.shape(), reset_less=True)
        owner = Signal.like(self.owner, name="named", reset_less=True)
        part = Signal(address_bits(max(parts.values())), reset_less=True)
        last_part = Signal.like(part)
        m.d.comb += [self.row.eq(row), self.owner.eq(owner)]
        with m.Switch(row.target):
            for target, count in parts.items():
                with m.Case(target):
                    m.d.comb += last_part.eq(count - 1)

        m.d.sync += row.valid.eq(self.payload & (part == last_part))
        with m.If(self.payload):
            m.d.sync += part.eq(Mux(part == last_part, 0, part + 1))
            for index in range(max(parts.values())):
                with m.If(part == index):
                    m.d.sync += row.data[index * WORD : (index + 1) * WORD].eq(self.word)
        with m.If(row.valid):
            m.d.sync += row.address.eq(row.address + 1)
        with m.If(self.begin):
            command = ADDRESSED(self.word)
            m.d.sync += [
                row.target.eq(command.target),
                row.address.eq(0),
                owner.eq(command.lane),
                part.eq(0),
            ]
        if self._dumps:
            self._dump(m, row, part, last_part)
            self._move_first_row(m, row)
        return m

    def _move_first_row(self, m: Module, row: Any) -> None:
        """A march test reads and writes one row at a time, downwards too."""
        is_given = Signal(name="first_row_is_given")
        with m.If(self.begin & is_given):
            m.d.sync += [is_given.eq(0), row.address.eq(row.address)]
        with m.If(self.payload & (row.target == Target.FIRST_ROW)):
            m.d.sync += [is_given.eq(1), row.address.eq(self.word), row.valid.eq(0)]

    def _dump(self, m: Module, row: Any, part: Signal, last_part: Signal) -> None:
        """The registers that gather a row also hold its address and its next word."""
        asked = Signal(name="asked", reset_less=True)
        rows_left = Signal(len(row.address) + 1, name="rows_left", reset_less=True)
        with m.If(self.begin):
            command = ADDRESSED(self.word)
            m.d.sync += [asked.eq(command.opcode == Opcode.DUMP), row.copy.eq(command.lane)]
        with m.If(self.payload & asked):
            m.d.sync += [row.valid.eq(0), part.eq(0), rows_left.eq(self.word)]
        m.d.comb += [self.row.read.eq(0), self.o.payload.eq(row.data)]
        with m.FSM() as fsm:
            with m.State("IDLE"), m.If(self.payload & asked):
                m.next = "COUNT"
            with m.State("COUNT"):
                m.d.sync += rows_left.eq(rows_left - 1)
                with m.If(rows_left == 0):
                    m.next = "IDLE"
                with m.Else():
                    m.next = "READ"
            with m.State("READ"):
                m.d.comb += self.row.read.eq(1)
                m.next = "WAIT"
            with m.State("WAIT"):
                m.next = "TAKE"
            with m.State("TAKE"):
                m.d.sync += row.data[:WORD].eq(self.stored.word_select(part, WORD))
                m.next = "OFFER"
            with m.State("OFFER"):
                m.d.comb += self.o.valid.eq(1)
                with m.If(self.o.ready & (part == last_part)):
                    m.d.sync += [part.eq(0), row.address.eq(row.address + 1)]
                    m.next = "COUNT"
                with m.Elif(self.o.ready):
                    m.d.sync += part.eq(part + 1)
                    m.next = "TAKE"
        m.d.comb += self.busy.eq(~fsm.ongoing("IDLE"))


def any_of(values: Iterable[Any]) -> Any:
    """The one of these rows that is not 0."""
    return reduce(or_, values)
