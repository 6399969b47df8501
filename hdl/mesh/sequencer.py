"""Steps through a PN's program (see `floorplan.mesh.program`)."""

from typing import Any

from amaranth.hdl import Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import Chip, address_bits
from codonmesh.hdl.common.ram import Ram
from codonmesh.hdl.mesh.loader import dump_rows, names, write_rows
from codonmesh.hdl.mesh.protocol import MARKS, Action, Layouts, StepKind, Target


class Sequencer(wiring.Component):
    """Takes two clocks to fetch and issue a step, and then waits for it to end.

    Members
    -------
    load, stored : In, Out
        A row for the program, and one from it.
    entry : In
        The step at which START begins.
    action : In
        What the root of the tree says.
    step, issue : Out
        The current step, and a pulse as it begins.
    working, done : Out, In
        A Select or Send step is under way, and has ended.
    waiting, marks : Out
        At a barrier or not yet started, and what that barrier ends.
    first_cycle : Out
    """

    def __init__(self, chip: Chip, row: data.StructLayout) -> None:
        self._chip, layouts = chip, Layouts(chip)
        super().__init__(
            {
                "load": In(row),
                "stored": Out(row["data"].width),
                "entry": In(address_bits(chip.steps)),
                "action": In(Action),
                "step": Out(layouts.step),
                "issue": Out(1),
                "working": Out(1),
                "done": In(1),
                "waiting": Out(1),
                "marks": Out(MARKS),
                "first_cycle": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.store = program = Ram(self._chip.pn_memories["program"], self.step.shape())
        write_rows(m, program, self.load, Target.PROGRAM)
        counter = Signal.like(program.address, name="counter", reset_less=True)
        barrier = self.step.operands.barrier
        m.d.comb += [program.address.eq(counter), self.step.eq(program.data)]
        with m.FSM():
            with m.State("WAIT"):
                m.d.comb += self.waiting.eq(1)
                with m.If(self.action == Action.START):
                    m.d.sync += [counter.eq(self.entry if self._chip.learning else 0)]
                    m.d.sync += [self.first_cycle.eq(1)]
                    m.next = "FETCH"
                with m.Elif(self.action == Action.AGAIN):
                    m.d.sync += [counter.eq(barrier.again), self.first_cycle.eq(0)]
                    m.next = "FETCH"
                with m.Elif(self.action == Action.GO):
                    m.next = "FETCH"
            with m.State("FETCH"):
                m.d.comb += program.read.eq(1)
                m.d.sync += [counter.eq(counter + 1), self.marks.eq(0)]
                m.next = "ISSUE"
            with m.State("ISSUE"):
                m.d.comb += self.issue.eq(1)
                with m.If(self.step.kind == StepKind.COMPUTE):
                    m.next = "FETCH"
                with m.Elif(self.step.kind == StepKind.BARRIER):
                    m.d.sync += [self.marks[name].eq(barrier[name]) for name in MARKS.members]
                    m.next = "WAIT"
                with m.Else():
                    m.next = "WORK"
            with m.State("WORK"):
                m.d.comb += self.working.eq(1)
                with m.If(self.done):
                    m.next = "FETCH"
        m.d.comb += self.stored.eq(
            dump_rows(m, program, self.load, names(self.load, Target.PROGRAM))
        )
        return m
