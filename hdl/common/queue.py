"""The two-place queue that stands at every input of a router and on both sides of the host port."""

from typing import Any

from amaranth.hdl import Module, Mux, ShapeLike, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out


class Queue(wiring.Component):
    """Passes one item per clock, a clock late. Every output comes straight from a register.

    Members
    -------
    i : In(stream)
    o : Out(stream)
    """

    def __init__(self, shape: ShapeLike) -> None:
        self._shape = shape
        super().__init__({"i": In(stream.Signature(shape)), "o": Out(stream.Signature(shape))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        head, spare = (
            Signal(self._shape, reset_less=True, name=name) for name in ("head", "spare")
        )
        room = Signal(init=1)
        has_next = self.i.valid | ~room
        with m.If(room & self.i.valid):
            m.d.sync += spare.eq(self.i.payload)
        with m.If(self.o.ready | ~self.o.valid):
            m.d.sync += [self.o.valid.eq(has_next), room.eq(1)]
            with m.If(has_next):
                m.d.sync += head.eq(Mux(room, self.i.payload, spare))
        with m.Elif(self.i.valid):
            m.d.sync += room.eq(0)
        m.d.comb += [self.o.payload.eq(head), self.i.ready.eq(room)]
        return m
