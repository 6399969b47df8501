"""Registers, delay lines and instances, for pipelines that stall as a whole."""

from collections.abc import Sequence
from typing import Any

from amaranth.hdl import Cat, ClockSignal, EnableInserter, Instance, Module, ResetSignal, Signal

from codonmesh.floorplan.direct.stages import GROUP

# With a reset at these taps, the first ten clocks of a delay line stay flip-flops.
_RESET_TAPS = (2, 5, 8)


class Stages:
    """Builds one module of a pipeline, in which every register waits while `advance` is low.

    Unless the pipeline is `streaming`, its inputs hold still until the result is out, and so a
    value needs no register to wait in.
    """

    def __init__(self, advance: Any, streaming: bool) -> None:
        self.m = Module()
        self.advance, self.streaming = advance, streaming
        self._lines: dict[int, list[Any]] = {}

    def wire(self, value: Any, name: str) -> Any:
        return self._drive("comb", value, name, reset=False)

    def register(self, value: Any, name: str, *, reset: bool = False) -> Any:
        """Data needs no `reset`. But FPGA tools turn three plain registers in a row into a shift
        register, which takes a LUT, so a stream's short waits are given one."""
        return self._drive("sync", value, name, reset and self.streaming)

    def _drive(self, domain: str, value: Any, name: str, reset: bool) -> Any:
        if not len(value):
            return value
        signal = Signal(value.shape(), name=name, reset_less=not reset)
        self.m.d[domain] += signal.eq(value)
        return signal

    def words(self, bits: Sequence[Any], name: str) -> list[Any]:
        """Registers for a list of bits. Narrow ones keep simulators fast."""
        return [
            self.register(Cat(bits[first : first + GROUP]), f"{name}{first // GROUP}")
            for first in range(0, len(bits), GROUP)
        ]

    def later(self, signal: Any, clocks: int) -> Any:
        """`signal` as the stage that is `clocks` further on needs it. Readers share one line."""
        if not (self.streaming and clocks and isinstance(signal, Signal)):
            return signal
        line = self._lines.setdefault(id(signal), [signal])
        for tap in range(len(line), clocks + 1):
            line.append(self.register(line[-1], f"{signal.name}_d{tap}", reset=tap in _RESET_TAPS))
        return line[clocks]

    def any_set(self, words: Sequence[Any], name: str) -> Any:
        """Whether any bit of `words` was set, `join_stages` ago."""
        if len(words) == 1:
            return self.register(words[0].any(), name)
        return self.any_set(
            self.words([word.any() for word in words], f"{name}_any"), f"{name}_all"
        )

    def instance(self, module: str, name: str, **ports: Any) -> None:
        """Use a module that is written once. Ports are named as `Instance` wants them."""
        self.m.submodules[name] = Instance(
            module, i_clk=ClockSignal(), i_rst=ResetSignal(), i_advance=self.advance, **ports
        )

    def finish(self) -> Any:
        # A module with no register would lose the clock ports that `instance` connects.
        self.m.d.comb += Signal(2, name="unused").eq(Cat(ClockSignal(), ResetSignal()))
        return EnableInserter(self.advance)(self.m) if self.streaming else self.m
