"""The root of the tree: releases barriers, counts cycles, and tests for settling."""

from typing import Any

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import Chip
from codonmesh.hdl.mesh.protocol import COMMAND, CYCLE_BITS, Action, Layouts

_PIECE_BITS = 8


class Root(wiring.Component):
    """Runs one vector. It knows nothing of levels: the PNs' barriers say what has ended.

    Members
    -------
    status, call : In, Out
        The tree.
    disturb : In
        A flit enters the mesh.
    quiet : Out
        Every PN waits and no flit is left, the last broadcast or flit included.
    clear, resume : In
        Switch all PNs off, or those of the image on again.
    start : In
        Start a vector, which has been fed. The mesh must be quiet.
    most_cycles : In
    set_stop, stop_after : In
        Stop the next vector after this many updates of a level, or never if 0.
    ends, done : Out
        The vector ends in this clock, and it has made all its updates.
    running, stopped, cycles : Out
        Whether the vector is under way, whether it was stopped, and the cycles it has begun.
    """

    def __init__(self, chip: Chip) -> None:
        self._round_trip, layouts = chip.round_trip, Layouts(chip)
        self._learning = chip.learning
        super().__init__(
            {
                "status": In(layouts.status),
                "call": Out(layouts.call),
                "disturb": In(1),
                "quiet": Out(1),
                "clear": In(1),
                "resume": In(1),
                "start": In(1),
                "most_cycles": In(CYCLE_BITS),
                "set_stop": In(1),
                "stop_after": In(COMMAND["argument"].width),
                "ends": Out(1),
                "done": Out(1),
                "running": Out(1),
                "stopped": Out(1),
                "cycles": Out(CYCLE_BITS),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        marks = self.status.marks
        action = Signal.like(self.call.what, name="next_action")
        timer = Signal(range(self._round_trip))
        updates_left = Signal.like(self.stop_after, name="updates_left", reset_less=True)
        # Both change at most once in a round trip, so a clock late is early enough.
        last_update = Signal(reset_less=True)
        last_cycle = Signal(reset_less=True)
        m.d.sync += [
            last_update.eq(updates_left == 1),
            last_cycle.eq(self.cycles == self.most_cycles),
            self.call.what.eq(action),
            self.call.total.eq(self.status.count),
        ]
        m.d.comb += self.quiet.eq((timer == 0) & ~self.status.busy)
        with m.If(self.disturb | (action != Action.NONE)):
            m.d.sync += timer.eq(self._round_trip - 1)
        with m.Elif(timer != 0):
            m.d.sync += timer.eq(timer - 1)

        updated = Signal()
        _count_down(m, updates_left, updated)
        with m.If(self.set_stop):
            m.d.sync += updates_left.eq(self.stop_after)
        with m.If(self.clear):
            m.d.comb += action.eq(Action.CLEAR)
        with m.Elif(self.start):
            m.d.comb += action.eq(Action.START)
            m.d.sync += [self.running.eq(1), self.stopped.eq(0), self.cycles.eq(1)]
        with m.Elif(self.running & self.quiet):
            m.d.comb += updated.eq(marks.update)
            with m.If(marks.update & last_update):
                m.d.comb += self.ends.eq(1)
                m.d.sync += self.stopped.eq(1)
            with m.Elif(marks.cycle & self.status.changed & ~last_cycle):
                m.d.comb += action.eq(Action.AGAIN)
                m.d.sync += self.cycles.eq(self.cycles + 1)
            with m.Elif(marks.done):
                m.d.comb += self.ends.eq(1)
            with m.Else():
                m.d.comb += action.eq(Action.GO)
        if self._learning:
            with m.If(self.resume):
                m.d.comb += action.eq(Action.RESUME)
        with m.If(self.ends):
            m.d.sync += self.running.eq(0)
        m.d.comb += self.done.eq(marks.done)
        return m


def _count_down(m: Module, count: Signal, step: Signal) -> None:
    """Take 1 from `count` at each `step`, until it is 0. It must rest for a clock between changes.

    One borrow through all its bits would be the chip's longest path, so it counts in pieces.
    """
    pieces = [count[low : low + _PIECE_BITS] for low in range(0, len(count), _PIECE_BITS)]
    is_zero = Signal(len(pieces), reset_less=True)
    m.d.sync += is_zero.eq(Cat(piece == 0 for piece in pieces))
    with m.If(step & ~is_zero.all()):
        for number, piece in enumerate(pieces):
            m.d.sync += piece.eq(piece - is_zero[:number].all())
