"""Parts of pipelines that never stall."""

from collections.abc import Sequence
from typing import Any

from amaranth.hdl import Module, ShapeLike, Signal
from amaranth.lib import wiring


def always_taken(shape: ShapeLike) -> wiring.Signature:
    """A stream with no ``ready``, because its receiver takes every item.

    Amaranth's own `always_ready` stream keeps a constant ``ready``, which it cannot make a port of,
    so a component that had one could not be converted to Verilog by itself.
    """
    return wiring.Signature({"payload": wiring.Out(shape), "valid": wiring.Out(1)})


def delay(m: Module, value: Any, clocks: int, name: str, *, reset: bool = False) -> list[Any]:
    """`value` as it was 0, 1, ... `clocks` clocks ago. Only control signals need a `reset`."""
    line = [value]
    for stage in range(1, clocks + 1):
        line.append(Signal(value.shape(), name=f"{name}_{stage}", reset_less=not reset))
        m.d.sync += line[-1].eq(line[-2])
    return line


def carry(m: Module, value: Any, valid: Sequence[Any], name: str) -> list[Any]:
    """As `delay`, for a clock for each of `valid`. A stage loads only when its `valid` is set."""
    line = [value]
    for stage, due in enumerate(valid, start=1):
        line.append(Signal(value.shape(), name=f"{name}_{stage}", reset_less=True))
        with m.If(due):
            m.d.sync += line[-1].eq(line[-2])
    return line
