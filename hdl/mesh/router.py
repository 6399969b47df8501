"""The XY router that multiplexes a PN's virtual connections over four links."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import SIDES, Chip
from codonmesh.hdl.common.queue import Queue
from codonmesh.hdl.mesh.protocol import Layouts

# The inputs that may ask for each output, first served first. A flit goes along x, then along y,
# so it never turns from y to x. Traffic ends at every barrier, so a fixed order starves nobody.
SOURCES = {
    "east": ("west", "local"),
    "west": ("east", "local"),
    "south": ("north", "west", "east", "local"),
    "north": ("south", "west", "east", "local"),
    "local": ("north", "south", "west", "east", "local"),
}


def side_members(chip: Chip) -> dict[str, wiring.Member]:
    """The ports `north_in`, `north_out` and so on, of a router or a tile."""
    link = Layouts(chip).link
    return {
        f"{side}_{end}": flow(link) for side in SIDES for end, flow in (("in", In), ("out", Out))
    }


class Router(wiring.Component):
    """Moves each flit one hop per clock. No output depends on an input of the same clock.

    Members
    -------
    x, y : In
        This router's place. x grows to the east and y to the south.
    north_in, north_out, east_in, ... : In(link), Out(link)
        A flit crosses when ``valid`` going one way meets ``ready`` going the other.
    i : In(stream)
        Flits from the PN.
    o : Out(stream)
        Flits for the PN.
    busy : Out
        A flit is in some queue.
    """

    def __init__(self, chip: Chip) -> None:
        self._flit = Layouts(chip).flit
        super().__init__(
            {
                "x": In(chip.x_bits),
                "y": In(chip.y_bits),
                **side_members(chip),
                "i": In(stream.Signature(self._flit)),
                "o": Out(stream.Signature(self._flit)),
                "busy": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        queues = {}
        for name in SOURCES:
            m.submodules[name] = queues[name] = Queue(self._flit)
        wiring.connect(m, wiring.flipped(self.i), queues["local"].i)
        outputs = {"local": (self.o.payload, self.o.valid, self.o.ready)}
        for side in SIDES:
            incoming, outgoing = getattr(self, f"{side}_in"), getattr(self, f"{side}_out")
            outputs[side] = (outgoing.flit, outgoing.valid, incoming.ready)
            m.d.comb += [
                queues[side].i.payload.eq(incoming.flit),
                queues[side].i.valid.eq(incoming.valid),
                outgoing.ready.eq(queues[side].i.ready),
            ]

        wishes = {name: self._wishes(m, name, queue.o) for name, queue in queues.items()}
        served: dict[str, list[Value]] = {name: [] for name in queues}
        for output, sources in SOURCES.items():
            flit, valid, ready = outputs[output]
            asking = [wishes[source][output] for source in sources]
            chosen = queues[sources[-1]].o.payload
            for source, asks in reversed(list(zip(sources[:-1], asking, strict=False))):
                chosen = Mux(asks, queues[source].o.payload, chosen)
            m.d.comb += [flit.eq(chosen), valid.eq(Cat(asking).any())]
            for turn, source in enumerate(sources):
                served[source].append(asking[turn] & ready & ~Cat(asking[:turn]).any())
        for name, queue in queues.items():
            m.d.comb += queue.o.ready.eq(Cat(served[name]).any())
        m.d.comb += self.busy.eq(Cat(queue.o.valid for queue in queues.values()).any())
        return m

    def _wishes(self, m: Module, source: str, head: stream.Interface) -> dict[str, Signal]:
        """For each output that `source` can reach, whether the flit at its head wants it."""
        flit = head.payload
        in_column = Const(1) if source in ("north", "south") else flit.x == self.x
        wants = {
            "east": flit.x > self.x if source == "local" else ~in_column,
            "west": flit.x < self.x if source == "local" else ~in_column,
            "south": flit.y != self.y if source == "north" else in_column & (flit.y > self.y),
            "north": flit.y != self.y if source == "south" else in_column & (flit.y < self.y),
            "local": in_column & (flit.y == self.y),
        }
        wishes = {}
        for output, sources in SOURCES.items():
            if source in sources:
                wishes[output] = Signal(name=f"{source}_wants_{output}")
                m.d.comb += wishes[output].eq(head.valid & wants[output])
        return wishes
