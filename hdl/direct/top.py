"""The direct style's top module: the control between its two ports and the datapath."""

from typing import Any

from amaranth.hdl import Cat, ClockSignal, Instance, Module, ResetSignal, Signal, Value
from amaranth.lib import wiring

from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.hdl.common.axis import drive_handshakes
from codonmesh.hdl.common.queue import Queue
from codonmesh.hdl.direct.layout import direct_ports
from codonmesh.hdl.direct.stages import Part


class DirectTop(wiring.Component):
    """Gives one result word for each input word, in order.

    Within a clock, no output depends on any input but the reset, which only control needs.
    """

    def __init__(self, design: DirectDesign, datapath: Part) -> None:
        self._design, self._datapath = design, datapath
        super().__init__(direct_ports(design).members())

    def elaborate(self, platform: Any) -> Module:
        m, design = Module(), self._design
        if design.is_free_running:
            self._run_free(m)
        elif design.streaming:
            self._stream(m)
        else:
            self._iterate(m)
        return m

    def _add_datapath(
        self, m: Module, loads: Value, *, cycles: Value | None = None, **more: Value
    ) -> tuple[Value, Signal]:
        """The result word, with any count of `cycles`; and whether the cycle changed any bit.

        `loads` has a bit for each stage.
        """
        layout, changed = self._design.result_fields, Signal(name="changed")
        fields = {
            name: Signal(field.width * field.items, name=name)
            for name, field in layout.items()
            if name != "cycles"
        }
        inputs = {"clk": ClockSignal(), "loads": loads} if self._datapath.stages else {}
        outputs = fields | ({"changed": changed} if self._design.counts_cycles else {})
        m.submodules.datapath = Instance(
            self._datapath.name,
            *(("i", *port) for port in (inputs | {"word": self.s_axis_tdata} | more).items()),
            *(("o", *port) for port in outputs.items()),
        )
        if cycles is None:
            # A stream's second cycle would repeat its first, so it only has to be counted.
            cycles = Cat(~changed, changed) if self._design.counts_cycles else Value.cast(1)
        return Cat(fields.get(name, cycles) for name in layout), changed

    def _beside_datapath(self, m: Module, bit: Value, name: str) -> Value:
        """A bit of the input port as it is before each stage, and then after the last."""
        if not (stages := self._design.clocking.stages):
            return bit
        line = Signal(stages, name=name)
        m.d.sync += line.eq(Cat(bit, line))
        return Cat(bit, line)

    def _run_free(self, m: Module) -> None:
        """The pipeline never stops, so whoever takes the results must keep up."""
        valid = self._beside_datapath(m, self.s_axis_tvalid, "valid")
        m.d.comb += [
            self.m_axis_tdata.eq(self._add_datapath(m, valid[:-1])[0]),
            self.m_axis_tvalid.eq(valid[-1] & ~ResetSignal()),
        ]

    def _stream(self, m: Module) -> None:
        """The pipeline moves whenever the queue behind it has room."""
        m.submodules.queue = queue = Queue(1 + self._design.result_bits)
        with m.If(queue.i.ready):
            valid = self._beside_datapath(m, self.s_axis_tvalid, "valid")
            last = self._beside_datapath(m, self.s_axis_tlast, "last")[-1]
        result, _ = self._add_datapath(m, valid[:-1] & queue.i.ready.replicate(len(valid) - 1))
        drive_handshakes(m, self, ready=queue.i.ready, valid=queue.o.valid)
        m.d.comb += [
            queue.i.valid.eq(valid[-1]),
            queue.i.payload.eq(Cat(result, last)),
            queue.o.ready.eq(self.m_axis_tready),
            self.m_axis_tdata.eq(queue.o.payload[:-1]),
            self.m_axis_tlast.eq(queue.o.payload[-1]),
        ]

    def _iterate(self, m: Module) -> None:
        """The state holds still for a cycle, and after the last one until the result is taken."""
        design = self._design
        idle = Signal(init=1)
        done = Signal()
        cycle_ends = Signal()
        start = Signal()
        again = Signal()
        # One bit is set, that of the stage whose turn it is.
        turn = Signal(design.stages)
        cycles = Signal(design.cycle_bits, reset_less=True)
        may_go_on = Signal(reset_less=True)
        result, changed = self._add_datapath(m, turn, cycles=cycles, start=start, again=again)
        drive_handshakes(m, self, ready=idle, valid=done)
        m.d.comb += [
            start.eq(idle & self.s_axis_tvalid),
            again.eq(cycle_ends & changed & may_go_on),
            self.m_axis_tdata.eq(result),
        ]
        m.d.sync += [
            Cat(turn, cycle_ends).eq(Cat(start | again, turn)),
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
