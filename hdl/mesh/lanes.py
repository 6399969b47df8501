"""A PN's lanes, which run in lockstep over its one copy of the state."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import WORD, Chip, address_bits, tree_stages
from codonmesh.floorplan.mesh.timing import last_lookups
from codonmesh.hdl.common.pipeline import always_taken, carry, delay
from codonmesh.hdl.common.ram import RegisterFile
from codonmesh.hdl.mesh.element import Element, lane_targets
from codonmesh.hdl.mesh.loader import row_layout
from codonmesh.hdl.mesh.protocol import Layouts
from codonmesh.hdl.mesh.tree import add_in_stages

# What a row is: of a distributed level, the first of its level, the last.
ROW = data.StructLayout({"distributed": 1, "top": 1, "bottom": 1})


class Lanes(wiring.Component):
    """Computes the sums of a level's rows, one codon per clock on every lane.

    Members
    -------
    load, owner : In
        A row for a memory of that lane, element or accumulator.
    state : In(stream)
        A word for the copy of the state.
    swapped : In
        Slots of the state have changed places in pairs. It flips with each vector, so a slot that
        no tap names can take the next vector's input while its partner is read.
    start, step : In
        Begin a Compute step, at the earliest in the clock of the last one's last lookup.
    busy, ending : Out
        A lookup starts in this clock, and few enough are left for the PN to report a barrier.
    o, row : Out(stream), Out
        One row of keys after another, and what it is.
    sums : Out
        For the tree: each row of a distributed level, added over the elements.
    """

    def __init__(self, chip: Chip) -> None:
        self._chip, layouts = chip, Layouts(chip)
        word = data.StructLayout({"data": WORD, "slot": address_bits(chip.state_words)})
        keys = data.ArrayLayout(layouts.key, chip.accumulators)
        super().__init__(
            {
                "load": In(row_layout(lane_targets(chip))),
                "owner": In(chip.owner_bits),
                "state": In(always_taken(word)),
                "swapped": In(1),
                "start": In(1),
                "step": In(layouts.operands["compute"]),
                "busy": Out(1),
                "ending": Out(1),
                "o": Out(always_taken(keys)),
                "row": Out(ROW),
                "sums": Out(layouts.sums),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        chip = self._chip
        m.submodules.state = state = RegisterFile(chip.pn_memories["state"])
        m.d.comb += [
            state.write.eq(self.state.valid),
            state.write_address.eq(self.state.payload.slot ^ self.swapped),
            state.write_data.eq(self.state.payload.data),
        ]
        step = Signal(self.step.shape(), reset_less=True)
        swapped = Signal(reset_less=True)
        with m.If(self.start):
            m.d.sync += [step.eq(self.step), swapped.eq(self.swapped)]
        lookup = self._walk(m, step)
        for index in range(chip.elements):
            m.submodules[f"element{index}"] = element = Element(chip, index)
            ports = slice(index * len(element.slots), (index + 1) * len(element.slots))
            m.d.comb += [
                element.load.eq(self.load),
                element.owner.eq(self.owner),
                element.rewind.eq(self.start & self.step.rewind),
                element.order.eq(step.order),
                element.span.eq(step.span if chip.bank > 1 else 1),
                element.swapped.eq(swapped),
                element.i.valid.eq(self.busy),
                [element.i.payload[name].eq(value) for name, value in lookup.items()],
                Cat(state.addresses[ports]).eq(Cat(element.slots)),
                Cat(element.words).eq(Cat(state.data[ports])),
                self.o.payload[index * chip.bank : (index + 1) * chip.bank].eq(element.o.payload),
            ]
        m.d.comb += [state.read.eq(element.gather), self.o.valid.eq(element.o.valid)]
        if chip.classes > 1:
            self._add_elements(m, step, lookup["last"])
        return m

    def _walk(self, m: Module, step: Any) -> dict[str, Any]:
        """Count through the codons of the passes of the rows. Gives the fields of a `LOOKUP`."""
        codons_left = Signal.like(step.codons, reset_less=True)
        first = Signal(reset_less=True)
        again: Any = Const(0)
        last_codon, last_pass = codons_left == 1, Const(1)
        if self._chip.bank > 1:
            passes_left = Signal.like(step.passes, reset_less=True)
            again, last_pass = Signal(name="again", reset_less=True), passes_left == 1
            with m.If(self.start):
                m.d.sync += [passes_left.eq(self.step.passes), again.eq(0)]
            with m.Elif(self.busy):
                m.d.sync += again.eq(last_codon & ~last_pass)
                with m.If(last_codon & last_pass):
                    m.d.sync += passes_left.eq(step.passes)
                with m.Elif(last_codon):
                    m.d.sync += passes_left.eq(passes_left - 1)
        last = last_codon & last_pass
        with m.If(self.start):
            m.d.sync += [codons_left.eq(self.step.codons), first.eq(1), self.busy.eq(1)]
        with m.Elif(self.busy):
            m.d.sync += [first.eq(last), codons_left.eq(codons_left - 1)]
            with m.If(last_codon):
                m.d.sync += codons_left.eq(step.codons)
            with m.If(last):
                m.d.sync += [step.rows.eq(step.rows - 1), self.busy.eq(step.rows != 1)]
        few_left = (step.rows == 1) & last_pass & (codons_left <= last_lookups(self._chip))
        # Only a distributed level comes to a barrier while its lanes are at work.
        m.d.comb += self.ending.eq(~self.busy | few_left if self._chip.classes > 1 else 1)
        return {"first": first, "last": last, "again": again}

    def _add_elements(self, m: Module, step: Any, last: Any) -> None:
        chip, row = self._chip, Signal(ROW)
        top = Signal(reset_less=True)
        with m.If(self.start | self.busy & last):
            m.d.sync += top.eq(self.start)
        m.d.comb += row.distributed.eq(step.distributed)
        m.d.comb += [row.top.eq(top), row.bottom.eq(step.rows == 1)]
        ended = delay(m, self.busy & last, chip.lane_latency - 1, "ended", reset=True)
        m.d.comb += self.row.eq(carry(m, row, ended, "row")[-1])

        valid = self.o.valid & self.row.distributed
        adding = delay(m, valid, tree_stages(chip.elements), "adding", reset=True)
        m.d.comb += self.sums.valid.eq(adding[-1])
        m.d.comb += self.sums.last.eq(carry(m, self.row.bottom, adding[:-1], "bottom")[-1])
        for index in range(chip.bank):
            parts = [key.sum for key in self.o.payload[index :: chip.bank]]
            total = (
                add_in_stages(m, parts, adding, f"sum{index}") if chip.elements > 1 else parts[0]
            )
            m.d.comb += self.sums.totals[index].eq(total)
