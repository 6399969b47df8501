"""One Verilog module of a pipeline: registers, delay lines, instances."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from codonmesh.floorplan.direct.clocking import Clocking
from codonmesh.floorplan.direct.stages import GROUP
from codonmesh.hdl.common.clock_gate import gate_module
from codonmesh.hdl.common.writer.nets import declared
from codonmesh.hdl.direct.nets import NOTHING, Bits, Constant, Net, Sliceable, cat, mux

_READ = re.compile(r"(?<![\w'])([a-z]\w*)(?:\[(\d+)(?::(\d+))?\])?")
_UNUSED_PER_WIRE = 1024


@dataclass(frozen=True)
class Part:
    """A finished module: its name, its Verilog, and the `stages` for which it has `loads`.

    Or else it takes the gated `clocks` of these stages.
    """

    name: str
    verilog: str
    stages: int
    clocks: tuple[int, ...] = ()


class Stages:
    """Collects the ports and statements of a module, whose times are those of `clocking`.

    A module with registers has the ports `clk` and `loads`, whose bit n enables stage n. If the
    clocking is gated, only the module that calls `add_clock_gates` has those. The others have a
    port for each stage's clock, so that a stage has one gate in all.
    """

    def __init__(self, clocking: Clocking) -> None:
        self.clocking = clocking
        self.parts: dict[str, Part] = {}
        self._ports: list[str] = []
        self._statements: list[str] = []
        self._delay_lines: dict[str, list[Sliceable]] = {}
        self._widths: dict[str, int] = {}
        self._read: list[str] = []
        self._loads = Net("loads", clocking.stages)
        self._clocked: set[int] = set()
        # The enable of each gated clock, by its name.
        self._gates: dict[str, Bits] = {}

    def input(self, name: str, width: int) -> Sliceable:
        if not width:
            return NOTHING
        self._ports.append(declared("input wire", name, width))
        return self._net(name, width)

    def output(self, name: str, value: Bits) -> None:
        self._ports.append(declared("output wire", name, len(value)))
        self._statements.append(f"assign {name} = {self._reading(value)};")

    def declare(self, kind: str, name: str, width: int) -> Net:
        """A `wire` for an instance to drive, or a `reg` for `update`."""
        self._statements.append(f"{declared(kind, name, width)};")
        return self._net(name, width)

    def constant(self, value: Constant, name: str) -> Net:
        """A number with a name, from which Verilog can pick bits."""
        self._statements.append(f"{declared('localparam', name, len(value))} = {value};")
        return Net(name, len(value))

    def wire(self, value: Bits, name: str, *, keep: bool = False, note: str = "") -> Sliceable:
        """A name for `value`. To `keep` it asks synthesis to end a LUT there."""
        if not value:
            return NOTHING
        wire, text = declared("wire", name, len(value)), self._reading(value)
        # Icarus takes no attribute on a declaration that has a value.
        line = f"(* keep *) {wire}; assign {name} = {text};" if keep else f"{wire} = {text};"
        self._statements.append(line + f"  // {note}" * bool(note))
        return self._net(name, len(value))

    def update(self, register: Bits, *choices: tuple[Bits, Bits]) -> None:
        """At each clock, take the value of the first (condition, value) that holds."""
        if self.clocking.gated:
            clock = "_or_".join(str(condition) for condition, _ in choices) + "_clk"
            self._gates[clock] = reduce(or_, (condition for condition, _ in choices))
            value = choices[-1][1]
            for condition, other in reversed(choices[:-1]):
                value = mux(condition, other, value)
            self._load(register, clock, value)
            return
        tests = (
            f"if ({self._reading(condition)}) {register} <= {self._reading(value)};"
            for condition, value in choices
        )
        self._statements.append(f"always @(posedge {self._reading('clk')}) {' else '.join(tests)}")

    def _load(self, register: Bits, clock: str, value: Bits) -> None:
        self._statements.append(f"always @(posedge {clock}) {register} <= {self._reading(value)};")

    def _clock_of(self, stage: int) -> str:
        self._clocked.add(stage)
        return _clock_name(stage)

    def add_clock_gates(self) -> None:
        """Make each gated clock that this module or one within it has asked for."""
        gates = {_clock_name(stage): self._loads[stage] for stage in sorted(self._clocked)}
        self._clocked.clear()
        self._statements[:0] = [
            f"wire {clock}; {gate_module()} {clock}_gate "
            f"(.clk({self._reading('clk')}), .enable({self._reading(enable)}), .gated({clock}));"
            for clock, enable in (gates | self._gates).items()
        ]

    def at(self, time: int, value: Bits, name: str) -> Sliceable:
        """`value` as the result of the step that leads to `time`, in a register if it has one."""
        if not self.clocking.registered[time]:
            return self.wire(value, name)
        return self._register(value, name, self.clocking.stages_until(time) - 1)

    def _register(self, value: Bits, name: str, stage: int) -> Sliceable:
        if not value:
            return NOTHING
        register = self.declare("reg", name, len(value))
        if self.clocking.gated:
            self._load(register, self._clock_of(stage), value)
        else:
            self.update(register, (self._loads[stage], value))
        return register

    def words(self, time: int, bits: Sequence[Bits], name: str) -> list[Sliceable]:
        """As `at`, for a list of bits. Narrow registers keep simulators fast."""
        return [self.at(time, word, f"{name}{n}") for n, word in enumerate(grouped(bits))]

    def later(self, value: Sliceable, since: int, until: int) -> Sliceable:
        """A whole net of one time, as a later one needs it. Readers share one delay line."""
        if not (self.clocking.streaming and isinstance(value, Net)):
            return value
        line = self._delay_lines.setdefault(value.name, [value])
        clocks = self.clocking.clocks(since, until)
        for tap in range(len(line), clocks + 1):
            stage = self.clocking.stages_until(since) + tap - 1
            line.append(self._register(line[-1], f"{value.name}_d{tap}", stage))
        return line[clocks]

    def any_set(self, time: int, words: Sequence[Bits], name: str) -> Sliceable:
        """Whether any bit of the `words` of this `time` was set. See `join_depths`."""
        if len(words) == 1:
            return self.at(time + 1, words[0].any(), name)
        flags = self.words(time + 1, [word.any() for word in words], f"{name}_any")
        return self.any_set(time + 1, flags, f"{name}_all")

    def instance(
        self,
        part: Part,
        name: str,
        inputs: Mapping[str, Bits],
        outputs: Mapping[str, Bits],
        time: int = 0,
    ) -> None:
        """Use another module that `Stages` wrote, whose time 0 is this one's `time`.

        It has no port for an input of no bits.
        """
        self.parts[part.name], first = part, self.clocking.stages_until(time) if part.clocks else 0
        controls = ", ".join(f".{_clock_name(n)}({self._clock_of(first + n)})" for n in part.clocks)
        if part.stages:
            loads = self._loads[self.clocking.stages_until(time) :][: part.stages]
            controls = f".clk({self._reading('clk')}), .loads({self._reading(loads)})"
        wiring = [f".{port}({self._reading(value)})" for port, value in inputs.items() if value]
        wiring += [f".{port}({net})" for port, net in outputs.items()]
        ports = ",\n    ".join(filter(None, [controls, *wiring]))
        self._statements.append(f"{part.name} {name} ({ports});")

    def finish(self, name: str, purpose: str) -> Part:
        """The module, under a comment that gives its `purpose`."""
        reads = {found for text in self._read for found in _READ.findall(text)}
        stages = self.clocking.stages * (("clk", "", "") in reads)
        if stages:
            self._ports[:0] = ["input wire clk", declared("input wire", "loads", stages)]
            self._net("loads", stages)
        clocks = tuple(sorted(self._clocked))
        self._ports[:0] = [f"input wire {_clock_name(stage)}" for stage in clocks]
        ports = ",\n  ".join(self._ports)
        lines = [f"// {purpose}\nmodule {name}(\n  {ports}\n);", *self._statements]
        if unused := list(self._unread(reads)):
            lines.append("// Nothing needs these bits. Linters know that by the name.")
        for number, first in enumerate(range(0, len(unused), _UNUSED_PER_WIRE)):
            some = cat(unused[first : first + _UNUSED_PER_WIRE])
            lines.append(f"{declared('wire', f'unused{number}', len(some))} = {some};")
        return Part(name, "\n  ".join(lines) + "\nendmodule\n", stages, clocks)

    def _net(self, name: str, width: int) -> Net:
        self._widths[name] = width
        return Net(name, width)

    def _reading(self, value: object) -> str:
        self._read.append(text := str(value))
        return text

    def _unread(self, reads: Iterable[tuple[str, str, str]]) -> Iterator[Net]:
        """The runs of bits that none of `reads`, each (net, high bit, low bit), takes."""
        read = {name: bytearray(width) for name, width in self._widths.items()}
        for name, high, low in reads:
            if name in read:
                first, end = (int(low or high), int(high) + 1) if high else (0, len(read[name]))
                read[name][first:end] = b"\1" * (end - first)
        for name, bits in read.items():
            yield from (
                Net(name, len(bits))[slice(*run.span())] for run in re.finditer(b"\0+", bits)
            )


def _clock_name(stage: int) -> str:
    return f"stage{stage}_clk"


def grouped(bits: Sequence[Bits]) -> list[Bits]:
    """A list of bits as words of `GROUP` bits."""
    return [cat(bits[first : first + GROUP]) for first in range(0, len(bits), GROUP)]
