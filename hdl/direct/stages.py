"""One Verilog module of a pipeline that stalls as a whole: registers, delay lines, instances."""

from collections.abc import Sequence

from codonmesh.floorplan.direct.stages import GROUP
from codonmesh.hdl.direct.nets import NOTHING, Bits, Constant, Net, Sliceable, cat

# With a reset at these taps, the first ten clocks of a delay line stay flip-flops.
_RESET_TAPS = (2, 5, 8)


class Stages:
    """Collects the ports and statements of a module. Every module has `clk`, `rst` and `advance`.

    In a `streaming` pipeline, every register waits while `advance` is low. Any other ignores
    `advance`: its inputs hold still until the result is out, so no value needs a delay line.
    """

    def __init__(self, streaming: bool) -> None:
        self.streaming = streaming
        self._ports = ["input wire clk", "input wire rst", "input wire advance"]
        self._statements: list[str] = []
        self._delay_lines: dict[str, list[Sliceable]] = {}

    def input(self, name: str, width: int) -> Net:
        self._ports.append(f"input wire{_range(width)} {name}")
        return Net(name, width)

    def output(self, name: str, value: Bits) -> None:
        self._ports.append(f"output wire{_range(len(value))} {name}")
        self._statements.append(f"assign {name} = {value};")

    def declare(self, kind: str, name: str, width: int) -> Net:
        """A `wire` for an instance to drive, or a `reg` for `update`."""
        self._statements.append(f"{kind}{_range(width)} {name};")
        return Net(name, width)

    def wire(self, value: Bits, name: str) -> Sliceable:
        if not value:
            return NOTHING
        self._statements.append(f"wire{_range(len(value))} {name} = {value};")
        return Net(name, len(value))

    def update(self, register: Bits, *choices: tuple[object, Bits]) -> None:
        """At each clock, take the value of the first (condition, value) that holds."""
        tests = (f"if ({condition}) {register} <= {value};" for condition, value in choices)
        self._statements.append(f"always @(posedge clk) {' else '.join(tests)}")

    def register(self, value: Bits, name: str, *, reset: bool = False) -> Sliceable:
        """`value` a clock later. Data needs no `reset`, but FPGA tools turn three plain registers
        in a row into a shift register, which takes a LUT, so a stream's short waits get one."""
        if not value:
            return NOTHING
        register = self.declare("reg", name, len(value))
        if not self.streaming:
            self._statements.append(f"always @(posedge clk) {name} <= {value};")
        elif reset:
            self.update(register, ("rst", Constant(0, len(value))), ("advance", value))
        else:
            self.update(register, ("advance", value))
        return register

    def words(self, bits: Sequence[Bits], name: str) -> list[Sliceable]:
        """Registers for a list of bits. Narrow ones keep simulators fast."""
        return [
            self.register(cat(bits[first : first + GROUP]), f"{name}{first // GROUP}")
            for first in range(0, len(bits), GROUP)
        ]

    def later(self, value: Sliceable, clocks: int) -> Sliceable:
        """A whole net as the stage that is `clocks` further on needs it. Readers share one line."""
        if not (self.streaming and clocks and isinstance(value, Net)):
            return value
        line = self._delay_lines.setdefault(value.name, [value])
        for tap in range(len(line), clocks + 1):
            line.append(self.register(line[-1], f"{value.name}_d{tap}", reset=tap in _RESET_TAPS))
        return line[clocks]

    def any_set(self, words: Sequence[Bits], name: str) -> Sliceable:
        """Whether any bit of `words` was set, `join_stages` ago."""
        if len(words) == 1:
            return self.register(words[0].any(), name)
        return self.any_set(
            self.words([word.any() for word in words], f"{name}_any"), f"{name}_all"
        )

    def instance(self, module: str, name: str, **ports: Bits) -> None:
        """Use another module that `Stages` wrote."""
        wiring = "".join(f",\n    .{port}({value})" for port, value in ports.items())
        controls = ".clk(clk), .rst(rst), .advance(advance)"
        self._statements.append(f"{module} {name} ({controls}{wiring});")

    def verilog(self, name: str, purpose: str) -> str:
        """The finished module, under a comment that gives its `purpose`."""
        ports = ",\n  ".join(self._ports)
        head = f"// {purpose}\nmodule {name}(\n  {ports}\n);"
        return "\n  ".join([head, *self._statements]) + "\nendmodule\n"


def _range(width: int) -> str:
    return f" [{width - 1}:0]" if width > 1 else ""
