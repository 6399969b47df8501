"""Thresholds and k winners (Hammerstrom's Def 12), as one comparison with a searched cutoff."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import Chip
from codonmesh.hdl.common.pipeline import always_taken, carry, delay
from codonmesh.hdl.mesh.protocol import Layouts
from codonmesh.hdl.mesh.tree import balanced_sum


def fired_layout(chip: Chip) -> data.StructLayout:
    """A row's new bits, and whether the row is the PN's last of its level."""
    return data.StructLayout({"bits": chip.accumulators, "flush": 1})


class Selector(wiring.Component):
    """A CN fires when its key reaches the cutoff: 0 for a threshold, searched for k winners.

    A key is a sum with a rank below it. Ranks differ within a pool, so some cutoff lets exactly k
    through, and a binary search finds it. Each step is one pass over the pool, a row per clock, and
    the first pass follows right behind the lanes. An empty accumulator has the least key and never
    fires.

    Members
    -------
    restart : In
        A new level begins at row 0.
    rows_ready : In
        How many rows of keys the lanes have written.
    start, step, done : In, In, Out
        A Select step. ``step`` must hold until ``done``.
    read, address, keys : Out, Out, In
        Reads a row of keys, which comes a clock later.
    waiting, count : Out
        A spanning pool waits at a barrier with this PN's count ...
    go, total : In
        ... until the tree returns the count of all PNs.
    o : Out(stream)
        The bits of each row.
    floor, cutoff, reached, judged : In, Out, Out, In
        On a chip that learns, the `Teacher` makes the bits from the keys that have ``reached`` the
        ``cutoff``. A step that judges a lesson starts that from the sum ``floor``.
    """

    def __init__(self, chip: Chip) -> None:
        self._chip, layouts = chip, Layouts(chip)
        super().__init__(
            {
                "restart": In(1),
                "rows_ready": In(chip.level_rows.bit_length()),
                "start": In(1),
                "step": In(layouts.operands["select"]),
                "done": Out(1),
                "read": Out(1),
                "address": Out(chip.level_rows.bit_length()),
                "keys": In(data.ArrayLayout(layouts.key, chip.accumulators)),
                "waiting": Out(1),
                "count": Out(chip.rank_bits),
                "go": In(1),
                "total": In(chip.rank_bits),
                "o": Out(always_taken(fired_layout(chip))),
                "floor": In(signed(chip.sum_bits)),
                "cutoff": Out(signed(chip.key_bits)),
                "reached": Out(chip.accumulators),
                "judged": In(chip.accumulators),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        chip, step = self._chip, self.step
        row = Signal.like(self.address, name="row", reset_less=True)
        first_row = Signal.like(row, name="first_row", reset_less=True)
        rows_left = Signal.like(row, name="rows_left", reset_less=True)
        cutoff = Signal(signed(chip.key_bits), reset_less=True)
        stride = Signal(chip.key_bits - 1, reset_less=True)
        count = Signal.like(self.count, name="tally", reset_less=True)
        found = Signal(reset_less=True)
        too_many = Signal(reset_less=True)

        valid = delay(m, self.read, 2, "valid", reset=True)
        reached = Cat(key.as_value().as_signed() >= cutoff for key in self.keys)
        if chip.learning:
            m.d.comb += [self.cutoff.eq(cutoff), self.reached.eq(reached)]
            reached = self.judged
        bits = carry(m, reached, valid[1:2], "bits")[1]
        last = carry(m, rows_left == 1, valid[:2], "last")[2]
        with m.If(valid[2]):
            m.d.sync += count.eq(count + balanced_sum(list(bits)))
        m.d.comb += [
            self.address.eq(row),
            self.count.eq(count),
            self.o.valid.eq(valid[2] & found),
            self.o.payload.bits.eq(bits),
            self.o.payload.flush.eq(last & step.flush),
        ]
        begin_pass = [row.eq(first_row), rows_left.eq(step.rows), count.eq(0)]

        with m.FSM():
            with m.State("IDLE"):
                with m.If(self.restart):
                    m.d.sync += first_row.eq(0)
                with m.If(self.start):
                    half_of_all_ranks = Const(1 << chip.rank_bits - 1)
                    m.d.sync += [*begin_pass, cutoff.eq(0), found.eq(step.winners == 0)]
                    m.d.sync += stride.eq(half_of_all_ranks << step.top)
                    if chip.learning:
                        with m.If(step.judge):
                            m.d.sync += cutoff.eq(self.floor << chip.rank_bits)
                    m.next = "SCAN"
            with m.State("SCAN"):
                with m.If(rows_left != 0):
                    with m.If(row != self.rows_ready):
                        m.d.comb += self.read.eq(1)
                        m.d.sync += [row.eq(row + 1), rows_left.eq(rows_left - 1)]
                with m.Elif(~valid[1]):
                    with m.If(found):
                        m.d.comb += self.done.eq(1)
                        m.d.sync += first_row.eq(row)
                        m.next = "IDLE"
                    with m.Elif(step.spanning):
                        m.next = "REDUCE"
                    with m.Else():
                        m.next = "JUDGE"
            with m.State("REDUCE"):
                m.d.comb += self.waiting.eq(1)
                with m.If(self.go):
                    m.d.sync += count.eq(self.total)
                    m.next = "JUDGE"
            with m.State("JUDGE"):
                m.d.sync += [found.eq(count == step.winners), too_many.eq(count > step.winners)]
                m.next = "MOVE"
            with m.State("MOVE"):
                m.d.sync += begin_pass
                with m.If(~found):
                    # After the stride of 1 no other cutoff is left, so that one needs no test.
                    m.d.sync += cutoff.eq(Mux(too_many, cutoff + stride, cutoff - stride))
                    m.d.sync += [stride.eq(stride >> 1), found.eq(stride[0])]
                m.next = "SCAN"
        return m
