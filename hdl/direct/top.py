"""The direct style's top module: the datapath between two AXI4-Stream ports."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal
from amaranth.lib import wiring

from codonmesh.floorplan.direct.stages import GROUP, DirectDesign
from codonmesh.hdl.common.names import DEFAULT_TOP
from codonmesh.hdl.common.queue import Queue
from codonmesh.hdl.direct.datapath import Datapath, initial_words, word_sizes
from codonmesh.hdl.direct.layout import direct_ports, result_layout
from codonmesh.hdl.direct.level import LevelLogic
from codonmesh.hdl.direct.stages import Stages


def direct_parts(design: DirectDesign) -> dict[str, wiring.Component]:
    """Every module of a design, by name."""
    parts: dict[str, wiring.Component] = {DEFAULT_TOP: DirectTop(design)}
    for number, plan in enumerate(design.levels):
        parts |= LevelLogic(plan, number).parts(design.streaming)
    return parts


class DirectTop(wiring.Component):
    """Gives one result word for each input word, in order, with the same TLAST.

    No output depends on an input within a clock. Only control registers need the reset.
    """

    def __init__(self, design: DirectDesign) -> None:
        self._design = design
        super().__init__(direct_ports(design).members())

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        sizes = word_sizes(self._design.network.inputs)
        offered = [self.s_axis_tdata[GROUP * word :][:size] for word, size in enumerate(sizes)]
        (self._stream if self._design.streaming else self._iterate)(m, offered)
        return m

    def _result(self, path: Datapath, cycles: Any) -> Any:
        fields = {"bits": path.bits, "sums": path.sums, "cycles": cycles}
        return Cat(fields[name] for name, _ in result_layout(self._design))

    def _stream(self, m: Module, offered: list[Any]) -> None:
        """The pipeline moves whenever the queue behind it has room."""
        design = self._design
        m.submodules.queue = queue = Queue(1 + design.result_bits)
        stages = Stages(queue.i.ready, streaming=True)
        inputs = [stages.register(word, f"inputs{index}") for index, word in enumerate(offered)]
        path = Datapath(design, stages, inputs, initial_words(design, inputs))
        marks = Cat(self.s_axis_tvalid, self.s_axis_tlast)
        for stage in range(design.stages + 1):
            marks = stages.register(marks, f"valid_and_last{stage}", reset=True)
        m.submodules.datapath = stages.finish()

        # A second cycle would repeat the first, so it only has to be counted.
        cycles = Cat(~path.changed, path.changed)[: design.cycle_bits]
        m.d.comb += [
            self.s_axis_tready.eq(queue.i.ready),
            queue.i.valid.eq(marks[0]),
            queue.i.payload.eq(Cat(self._result(path, cycles), marks[1])),
            queue.o.ready.eq(self.m_axis_tready),
            self.m_axis_tvalid.eq(queue.o.valid),
            self.m_axis_tdata.eq(queue.o.payload[:-1]),
            self.m_axis_tlast.eq(queue.o.payload[-1]),
        ]

    def _iterate(self, m: Module, offered: list[Any]) -> None:
        """The state holds still for a cycle, and after the last one until the result is taken."""
        design, network = self._design, self._design.network
        inputs = _registers(network.inputs, "inputs")
        state = [
            _registers(level.cns, f"level{number}_state")
            for number, level in enumerate(network.levels)
        ]
        stages = Stages(Const(1), streaming=False)
        path = Datapath(design, stages, inputs, state)
        m.submodules.datapath = stages.finish()

        idle, cycle_ends = Signal(init=1), Signal()
        timer = Signal(range(design.clocks_per_cycle))
        cycles = Signal(design.cycle_bits, reset_less=True)
        may_go_on = Signal(reset_less=True)
        running = ~idle & ~self.m_axis_tvalid
        again = cycle_ends & path.changed & may_go_on
        m.d.comb += [self.s_axis_tready.eq(idle), self.m_axis_tdata.eq(self._result(path, cycles))]
        m.d.sync += [
            timer.eq(Mux(running & ~cycle_ends, timer + 1, 0)),
            cycle_ends.eq(timer == design.stages - 1),
            may_go_on.eq(cycles != network.cycles),
        ]
        with m.If(idle):
            m.d.sync += [
                idle.eq(~self.s_axis_tvalid),
                self.m_axis_tlast.eq(self.s_axis_tlast),
                cycles.eq(1),
            ]
            m.d.sync += _assign([inputs, *state], [offered, *initial_words(design, offered)])
        with m.Elif(again):
            m.d.sync += [cycles.eq(cycles + 1), *_assign(state, path.after)]
        with m.If(cycle_ends & ~again):
            m.d.sync += self.m_axis_tvalid.eq(1)
        with m.If(self.m_axis_tvalid & self.m_axis_tready):
            m.d.sync += [self.m_axis_tvalid.eq(0), idle.eq(1)]


def _registers(bits: int, name: str) -> list[Any]:
    return [
        Signal(size, name=f"{name}{word}", reset_less=True)
        for word, size in enumerate(word_sizes(bits))
    ]


def _assign(targets: list[list[Any]], values: list[list[Any]]) -> list[Any]:
    return [
        target.eq(value)
        for pair in zip(targets, values, strict=True)
        for target, value in zip(*pair, strict=True)
    ]
