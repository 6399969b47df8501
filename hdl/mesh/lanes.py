"""A PN's lanes, which run in lockstep over its one copy of the state."""

from typing import Any

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import WORD, Chip, address_bits
from codonmesh.hdl.common.pipeline import always_taken
from codonmesh.hdl.common.ram import RegisterFile
from codonmesh.hdl.mesh.element import Element, lane_targets
from codonmesh.hdl.mesh.loader import row_layout
from codonmesh.hdl.mesh.protocol import Layouts


class Lanes(wiring.Component):
    """Computes the sums of a level's rows, one codon per clock on every lane.

    Members
    -------
    load, lane : In
        A row for a memory of that lane.
    state : In(stream)
        A word for the copy of the state.
    start, step : In
        Begin a Compute step.
    busy : Out
        A lookup starts in this clock.
    o : Out(stream)
        One row of keys after another.
    """

    def __init__(self, chip: Chip) -> None:
        self._chip, layouts = chip, Layouts(chip)
        word = data.StructLayout({"data": WORD, "slot": address_bits(chip.state_words)})
        keys = data.ArrayLayout(layouts.key, chip.lanes)
        super().__init__(
            {
                "load": In(row_layout(lane_targets(chip))),
                "lane": In(address_bits(chip.lanes)),
                "state": In(always_taken(word)),
                "start": In(1),
                "step": In(layouts.operands["compute"]),
                "busy": Out(1),
                "o": Out(always_taken(keys)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        chip = self._chip
        step = Signal(self.step.shape(), reset_less=True)
        codons_left = Signal.like(step.codons, reset_less=True)
        first, last = Signal(reset_less=True), Signal()
        m.d.comb += last.eq(codons_left == 1)
        with m.If(self.start):
            m.d.sync += [step.eq(self.step), codons_left.eq(self.step.codons)]
            m.d.sync += [first.eq(1), self.busy.eq(1)]
        with m.Elif(self.busy):
            m.d.sync += [first.eq(last), codons_left.eq(codons_left - 1)]
            with m.If(last):
                m.d.sync += [codons_left.eq(step.codons), step.rows.eq(step.rows - 1)]
                m.d.sync += self.busy.eq(step.rows != 1)

        m.submodules.state = state = RegisterFile(chip.pn_memories["state"])
        m.d.comb += [
            state.write.eq(self.state.valid),
            state.write_address.eq(self.state.payload.slot),
            state.write_data.eq(self.state.payload.data),
        ]
        for lane in range(chip.lanes):
            m.submodules[f"element{lane}"] = element = Element(chip)
            ports = slice(lane * chip.order, (lane + 1) * chip.order)
            m.d.comb += [
                element.load.eq(self.load),
                element.load.valid.eq(self.load.valid & (self.lane == lane)),
                element.rewind.eq(self.start & self.step.rewind),
                element.order.eq(step.order),
                element.i.valid.eq(self.busy),
                element.i.payload.first.eq(first),
                element.i.payload.last.eq(last),
                Cat(state.addresses[ports]).eq(Cat(element.slots)),
                Cat(element.words).eq(Cat(state.data[ports])),
                self.o.payload[lane].eq(element.o.payload),
            ]
        m.d.comb += [state.read.eq(element.gather), self.o.valid.eq(element.o.valid)]
        return m
