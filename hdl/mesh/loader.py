"""Turns a burst of words into rows of a memory."""

from collections.abc import Mapping
from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import WORD, Memory, address_bits
from codonmesh.hdl.common.ram import Ram
from codonmesh.hdl.mesh.protocol import ADDRESSED, Target


def row_layout(memories: Mapping[Target, Memory]) -> data.StructLayout:
    """One row on its way into any of these memories."""
    return data.StructLayout(
        {
            "valid": 1,
            "target": Target,
            "address": max(memory.address_bits for memory in memories.values()),
            "data": max(memory.width for memory in memories.values()),
        }
    )


def write_rows(m: Module, ram: Ram, row: data.View, target: Target, chosen: Any = 1) -> None:
    """Let `ram` take the rows that are meant for `target`, while it is the `chosen` one."""
    m.d.comb += [
        ram.write.eq(row.valid & (row.target == target) & chosen),
        ram.write_address.eq(row.address),
        ram.write_data.eq(row.data),
    ]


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
    """

    def __init__(self, memories: Mapping[Target, Memory], owner_bits: int = 1) -> None:
        self._memories = memories
        super().__init__(
            {
                "word": In(WORD),
                "begin": In(1),
                "payload": In(1),
                "row": Out(row_layout(memories)),
                "owner": Out(owner_bits),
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
        return m
