"""The direct style's top module: the control between two AXI4-Stream ports and the datapath."""

from typing import Any

from amaranth.hdl import Cat, ClockSignal, Instance, Module, Mux, ResetSignal, Signal
from amaranth.lib import wiring

from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.hdl.common.axis import drive_handshakes
from codonmesh.hdl.common.queue import Queue
from codonmesh.hdl.direct.datapath import DATAPATH
from codonmesh.hdl.direct.layout import direct_ports, result_layout


class DirectTop(wiring.Component):
    """Gives one result word for each input word, in order, with the same TLAST.

    Within a clock, no output depends on any input but the reset, which only control needs.
    """

    def __init__(self, design: DirectDesign) -> None:
        self._design = design
        super().__init__(direct_ports(design).members())

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        (self._stream if self._design.streaming else self._iterate)(m)
        return m

    def _add_datapath(self, m: Module, cycles: Signal, **controls: Any) -> tuple[Any, Signal]:
        """The result word with these `cycles`, and whether the cycle changed any bit."""
        layout, changed = result_layout(self._design), Signal()
        fields = {name: Signal(layout[name].width, name=name) for name in ("bits", "sums")}
        m.submodules.datapath = Instance(
            DATAPATH,
            i_clk=ClockSignal(),
            i_rst=ResetSignal(),
            i_inputs=self.s_axis_tdata[: self._design.network.inputs],
            **{f"i_{name}": value for name, value in controls.items()},
            **{f"o_{name}": value for name, value in fields.items()},
            o_changed=changed,
        )
        fields["cycles"] = cycles
        return Cat(fields[name] for name, _ in layout), changed

    def _stream(self, m: Module) -> None:
        """The pipeline moves whenever the queue behind it has room."""
        design = self._design
        m.submodules.queue = queue = Queue(1 + design.result_bits)
        cycles = Signal(design.cycle_bits)
        result, changed = self._add_datapath(m, cycles, advance=queue.i.ready)
        valid, last = (Signal(design.stages + 1, name=name) for name in ("valid", "last"))
        with m.If(queue.i.ready):
            m.d.sync += valid.eq(Cat(self.s_axis_tvalid, valid))
            m.d.sync += last.eq(Cat(self.s_axis_tlast, last))
        drive_handshakes(m, self, ready=queue.i.ready, valid=queue.o.valid)
        m.d.comb += [
            # A second cycle would repeat the first, so it only has to be counted.
            cycles.eq(Cat(~changed, changed)),
            queue.i.valid.eq(valid[-1]),
            queue.i.payload.eq(Cat(result, last[-1])),
            queue.o.ready.eq(self.m_axis_tready),
            self.m_axis_tdata.eq(queue.o.payload[:-1]),
            self.m_axis_tlast.eq(queue.o.payload[-1]),
        ]

    def _iterate(self, m: Module) -> None:
        """The state holds still for a cycle, and after the last one until the result is taken."""
        design = self._design
        idle, done, cycle_ends, again = Signal(init=1), Signal(), Signal(), Signal()
        timer = Signal(range(design.clocks_per_cycle))
        cycles = Signal(design.cycle_bits, reset_less=True)
        may_go_on = Signal(reset_less=True)
        result, changed = self._add_datapath(m, cycles, advance=1, start=idle, again=again)
        drive_handshakes(m, self, ready=idle, valid=done)
        m.d.comb += [again.eq(cycle_ends & changed & may_go_on), self.m_axis_tdata.eq(result)]
        m.d.sync += [
            timer.eq(Mux(~idle & ~done & ~cycle_ends, timer + 1, 0)),
            cycle_ends.eq(timer == design.stages - 1),
            may_go_on.eq(cycles != design.network.cycles),
        ]
        with m.If(idle):
            m.d.sync += [
                idle.eq(~self.s_axis_tvalid),
                self.m_axis_tlast.eq(self.s_axis_tlast),
                cycles.eq(1),
            ]
        with m.Elif(again):
            m.d.sync += cycles.eq(cycles + 1)
        with m.If(cycle_ends & ~again):
            m.d.sync += done.eq(1)
        with m.If(done & self.m_axis_tready):
            m.d.sync += [done.eq(0), idle.eq(1)]
