"""Unbounded proofs about the exported queue and router, from any power-up state.

A monitor watches only the ports, and raises `bad` if a property fails. ABC proves that it never
does. Each property has a twin, with one line of the source broken, for which ABC must find a trace.
"""

import inspect
from dataclasses import fields
from importlib.metadata import distribution
from types import SimpleNamespace

import pytest
from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import SIDES, Chip
from codonmesh.hdl.common import queue
from codonmesh.hdl.common.convert import convert
from codonmesh.hdl.mesh import router
from codonmesh.hdl.mesh.protocol import Layouts
from codonmesh.hdl.tools.programs import run_tool, workspace
from codonmesh.hdl.tools.yosys import run_yosys

PORTS = (*SIDES, "local")
# Only the widths of a flit's fields matter to a router.
CHIP = Chip(8, 7, *[2] * (len(fields(Chip)) - 4))
FREE_BITS = 256
TOP = f"""
module top(input clk, input rst, input [{FREE_BITS - 1}:0] free, output bad);
  reg started = 0;
  always @(posedge clk) started <= 1;
  wire raised;
  monitor monitor(.clk(clk), .rst(rst || !started), .free(free), .bad(raised));
  assign bad = started && raised;
endmodule
"""


class Monitor(wiring.Component):
    """`free` feeds every input, so the environment may do anything in any clock."""

    free: In(FREE_BITS)
    bad: Out(1)

    def __init__(self, describe):
        self._describe, self._used = describe, 0
        super().__init__()

    def anything(self, width):
        self._used += width
        assert self._used <= FREE_BITS
        return self.free[self._used - width : self._used]

    def elaborate(self, platform):
        m = Module()
        m.d.comb += self.bad.eq(Cat(self._describe(m, self.anything)).any())
        return m


def holds(describe):
    """Whether the monitor can never be raised. ABC must prove that, or find a counterexample."""
    files = convert({"monitor": Monitor(describe)}) | {"top.v": TOP}
    script = [
        f"read_verilog {' '.join(files)}",
        "hierarchy -top top",
        *("proc", "flatten", "opt_clean", "techmap", "dffunmap", "aigmap", "opt_clean"),
        "write_aiger -zinit top.aig",
    ]
    abc = distribution("pyosys").locate_file("pyosys/yosys-abc")
    with workspace(files) as folder:
        run_yosys(script, folder)
        log = run_tool("ABC", [str(abc), "-c", "read top.aig; strash; pdr -T 600"], folder)
    assert "Property proved" in log or "was asserted in frame" in log, log
    return "Property proved" in log


def inside(m, entering, item, leaving):
    """The count and the oldest of the items that have entered and not left."""
    count, items = Signal(2), [Signal(len(item)) for _ in range(2)]
    m.d.sync += count.eq(count + entering - leaving)
    with m.If(leaving):
        m.d.sync += items[0].eq(items[1])
    for place, held in enumerate(items):
        with m.If(entering & (count - leaving == place)):
            m.d.sync += held.eq(item)
    return count, items[0]


def queue_monitor(parts, name):
    def describe(m, anything):
        m.submodules.queue = part = parts.Queue(8)
        i, o = part.i, part.o
        m.d.comb += Cat(i.valid, i.payload, o.ready).eq(anything(10))
        count, oldest = inside(m, i.valid & i.ready, i.payload, o.valid & o.ready)
        return {
            "nothing is lost": (count > 0) & ~o.valid | (count == 2) & i.ready,
            "nothing is duplicated": o.valid & (count == 0),
            "nothing is changed or reordered": o.valid & (o.payload != oldest),
            "there is room for two": (count < 2) & ~i.ready,
        }[name]

    return describe


def xy_route(flit, x, y):
    """The number of the port by which a flit must leave: along x first, and then along y."""
    north, east, south, west, local = map(PORTS.index, ("north", "east", "south", "west", "local"))
    along_y = Mux(flit.y > y, south, Mux(flit.y < y, north, local))
    return Mux(flit.x > x, east, Mux(flit.x < x, west, along_y))


def router_monitor(parts, name):
    """Each flit carries the number of its input in its data, and is otherwise free."""

    def describe(m, anything):
        layout = Layouts(CHIP).flit
        m.submodules.router = part = parts.Router(CHIP)
        placed, place = Signal(), Signal(len(part.x) + len(part.y))
        m.d.sync += [placed.eq(1), place.eq(Mux(placed, place, anything(len(place))))]
        m.d.comb += Cat(part.x, part.y).eq(place)
        x, y = part.x, part.y
        links = [(getattr(part, f"{side}_in"), getattr(part, f"{side}_out")) for side in SIDES]
        inputs = [(near.flit, near.valid, far.ready) for near, far in links]
        outputs = [(far.flit, far.valid, near.ready) for near, far in links]
        inputs.append((part.i.payload, part.i.valid, part.i.ready))
        outputs.append((part.o.payload, part.o.valid, part.o.ready))
        m.d.comb += part.o.ready.eq(anything(1))
        m.d.comb += [near.ready.eq(anything(1)) for near, _ in links]

        faults = [
            valid & (xy_route(flit, x, y) != port)
            for port, (flit, valid, _) in enumerate(outputs)
            if name == "nothing is misdelivered"
        ]
        counts = []
        for port, (flit, valid, ready) in enumerate(inputs):
            # A neighbour sends only what XY routing brings, which these proofs show of each router.
            lawful = {
                "north": (flit.x == x) & (flit.y >= y),
                "south": (flit.x == x) & (flit.y <= y),
                "west": flit.x >= x,
                "east": flit.x <= x,
            }.get(PORTS[port], 1)
            m.d.comb += flit.eq(Cat(anything(layout.size)))
            m.d.comb += [flit.data[:3].eq(port), valid.eq(anything(1) & lawful & placed)]
            shown = [offered & (out.data[:3] == port) for out, offered, _ in outputs]
            leaving = Cat(one & taken for one, (*_, taken) in zip(shown, outputs, strict=True))
            count, oldest = inside(m, valid & ready, flit.as_value(), leaving.any())
            way = Cat(offered for _, offered, _ in outputs) >> xy_route(layout(oldest), x, y)
            counts.append(count)
            faults += {
                "nothing is lost": [(count > 0) & ~way[0], (count == 2) & ready],
                "nothing is duplicated": [sum(shown) > (count > 0)],
                # A router never looks at data, so one free bit of it can mark any flit.
                "flits keep their order": [
                    one & (out.data[-1] != layout(oldest).data[-1])
                    for one, (out, *_) in zip(shown, outputs, strict=True)
                ],
            }.get(name, [])
        if name == "nothing is duplicated":
            faults += [valid & (flit.data[:3] >= len(PORTS)) for flit, valid, _ in outputs]
        if name == "it is busy while it holds a flit":
            faults.append(part.busy != Cat(counts).any())
        return faults

    return describe


def broken(module, line, replacement, **names):
    source = inspect.getsource(module)
    assert source.count(line) == 1
    names = {"__name__": module.__name__, **names}
    exec(source.replace(line, replacement), names)
    return SimpleNamespace(**names)


QUEUE_TWINS = {
    "nothing is lost": ("self.i.valid | ~room", "self.i.valid"),
    "nothing is duplicated": ("room.eq(1)", "room.eq(room)"),
    "nothing is changed or reordered": (
        "with m.If(room & self.i.valid):",
        "with m.If(self.i.valid):",
    ),
    "there is room for two": ("m.Elif(self.i.valid)", "m.Else()"),
}
ROUTER_TWINS = {
    "nothing is lost": (" & ~Cat(asking[:turn]).any()", ""),
    "nothing is duplicated": ("in_column & (flit.y == self.y)", "flit.y == self.y"),
    "nothing is misdelivered": ("in_column & (flit.y > self.y)", "(flit.y > self.y)"),
    "flits keep their order": ("Queue(self._flit)", "Muddler(self._flit)"),
    "it is busy while it holds a flit": ("queues.values()).any()", "queues.values())[1:].any()"),
}


@pytest.mark.parametrize("name", QUEUE_TWINS)
def test_in_the_queue(name):
    assert holds(queue_monitor(queue, name))
    assert not holds(queue_monitor(broken(queue, *QUEUE_TWINS[name]), name))


@pytest.mark.parametrize("name", ROUTER_TWINS)
def test_in_the_router(name):
    assert holds(router_monitor(router, name))
    muddler = broken(queue, *QUEUE_TWINS["nothing is changed or reordered"]).Queue
    assert not holds(router_monitor(broken(router, *ROUTER_TWINS[name], Muddler=muddler), name))
