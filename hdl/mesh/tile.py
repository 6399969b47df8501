"""A PN with its router. Every tile of a mesh is this one module."""

from typing import Any

from amaranth.hdl import Const, Module, Mux, ResetInserter, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import SIDES, Chip
from codonmesh.hdl.common.pipeline import carry, delay
from codonmesh.hdl.mesh.pn import PN
from codonmesh.hdl.mesh.protocol import ACTIVITY, ADDRESSED, PHASES, Action, Kind, Layouts, Opcode
from codonmesh.hdl.mesh.router import Router, side_members


class Tile(wiring.Component):
    """Its PN is held in reset and cut off until the host writes to it, so a dead one does no harm.

    No output depends on an input of the same clock, except on the constant ``x`` and ``y``.

    Members
    -------
    x, y : In
        Where the tile is.
    north_in, north_out, east_in, ... : In(link), Out(link)
    broadcast : In
    report : Out
        To and from the tree.
    activity : Out
        A clock late: the sides by which a state word left, and what the PN did.
    """

    def __init__(self, chip: Chip) -> None:
        self._chip = chip
        super().__init__(self.members(chip))

    @staticmethod
    def members(chip: Chip) -> dict[str, wiring.Member]:
        layouts = Layouts(chip)
        return {
            "x": In(chip.x_bits),
            "y": In(chip.y_bits),
            **side_members(chip),
            "broadcast": In(layouts.broadcast),
            "report": Out(layouts.report),
            "activity": Out(ACTIVITY),
        }

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        enabled = Signal()
        pn = PN(self._chip)
        m.submodules.pn = ResetInserter(~enabled)(pn)
        m.submodules.router = router = Router(self._chip)
        m.d.comb += [router.x.eq(self.x), router.y.eq(self.y), pn.call.eq(self.broadcast.call)]

        flit = router.o.payload
        is_write = (flit.kind == Kind.COMMAND) & (ADDRESSED(flit.data).opcode == Opcode.WRITE)
        with m.If(self.broadcast.call.what == Action.CLEAR):
            m.d.sync += enabled.eq(0)
        with m.Elif(router.o.valid & is_write):
            m.d.sync += enabled.eq(1)
        if self._chip.learning:
            self._resume(m, enabled, router.o.valid & is_write)
            m.d.comb += pn.lesson.eq(self.broadcast.lesson)
        called, taken = self._transfer_or(m, flit)
        routed, fetch = router.o.valid & ~called, Const(0)
        if self._chip.buffers > 1:
            fetch = called & self.broadcast.transfer.content.payload.fetch
            m.d.comb += [
                pn.fetch.eq(delay(m, fetch, 1, "fetch", reset=True)[1]),
                self.report.reply.valid.eq(pn.reply.valid & enabled),
                self.report.reply.payload.eq(pn.reply.payload),
            ]
        arrived = delay(m, routed, 1, "arrived", reset=True)[1]
        m.d.comb += [
            router.o.ready.eq(~called),
            pn.i.valid.eq(delay(m, routed | called & ~fetch, 1, "given", reset=True)[1]),
            pn.i.payload.eq(carry(m, taken, [routed | called], "flit")[1]),
            router.i.valid.eq(pn.o.valid & enabled),
            router.i.payload.eq(pn.o.payload),
            pn.o.ready.eq(router.i.ready),
        ]
        status = Signal.like(pn.status, name="status")
        m.d.sync += [
            status.eq(Mux(enabled, pn.status, 0)),
            status.busy.eq(router.busy | (pn.status.busy | arrived) & enabled),
            [self.activity[phase].eq(pn.phase[phase] & enabled) for phase in PHASES],
        ]
        m.d.comb += self.report.status.eq(status)
        if self._chip.classes > 1:
            m.d.comb += self.report.sums.eq(pn.sums)
            m.d.comb += self.report.sums.valid.eq(pn.sums.valid & enabled)
        for side in SIDES:
            incoming, outgoing = getattr(self, f"{side}_in"), getattr(router, f"{side}_out")
            m.d.comb += getattr(router, f"{side}_in").eq(incoming)
            m.d.comb += getattr(self, f"{side}_out").eq(outgoing)
            is_state = (outgoing.flit.kind == Kind.STATE) | (outgoing.flit.kind == Kind.PRELOAD)
            m.d.sync += self.activity[side].eq(outgoing.valid & incoming.ready & is_state)
        return m

    def _resume(self, m: Module, enabled: Signal, written: Any) -> None:
        """Whether the image uses this PN outlasts a reset, but counts only once it is asked for."""
        in_use, action = Signal(name="in_use", reset_less=True), self.broadcast.call.what
        with m.If(action == Action.CLEAR):
            m.d.sync += in_use.eq(0)
        with m.Elif(written):
            m.d.sync += in_use.eq(1)
        with m.If(action == Action.RESUME):
            m.d.sync += enabled.eq(in_use)

    def _transfer_or(self, m: Module, flit: Any) -> tuple[Any, Any]:
        """Whether the tree has a transfer for this PN, and that transfer as a flit, or else `flit`.

        The router waits for that one clock.
        """
        if self._chip.buffers == 1:
            return Const(0), flit
        address, content = self.broadcast.transfer.address, self.broadcast.transfer.content.payload
        here = (address.payload.x == self.x) & (address.payload.y == self.y)
        ours = address.valid & (here | (address.payload.y == 0))
        called = delay(m, ours, 1, "called", reset=True)[1]
        taken = Signal.like(flit, name="taken")
        m.d.comb += taken.eq(flit)
        with m.If(called):
            m.d.comb += [taken.data.eq(content.data), taken.slot.eq(content.slot)]
            m.d.comb += taken.kind.eq(Mux(content.preload, Kind.PRELOAD, Kind.STATE))
        return called, taken
