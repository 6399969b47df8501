"""The one module from which every gated clock of an export for a technology comes.

Where `SYNTHESIS` is defined, as Yosys does by itself, it is the library's cell. Elsewhere it is a
latch and an AND, so simulation needs no models of cells.
"""

from codonmesh.floorplan.cost.technology import ClockGate
from codonmesh.hdl.common.names import DEFAULT_TOP, module_name
from codonmesh.hdl.common.templates import render


def gate_module(top: str = DEFAULT_TOP) -> str:
    """Its ports are `clk`, `enable` and `gated`."""
    return module_name("clock_gate", top)


def gate_files(gate: ClockGate | None, top: str = DEFAULT_TOP) -> dict[str, str]:
    """The module's Verilog by its file's name, if there is a gate."""
    if not gate:
        return {}
    nets = {gate.clock: "clk", gate.enable: "enable", gate.gated: "gated"}
    nets |= {gate.test: "1'b0"} if gate.test else {}
    cells = gate.cells or {gate.name: {pin: pin for pin in nets}}
    wires = {net: f"inner_{net}" for net in gate.inner_nets}
    nets |= wires | {"0": "1'b0", "1": "1'b1"}
    text = render(
        __package__,
        "clock_gate.v.j2",
        module=gate_module(top),
        wires=wires.values(),
        cells={cell: {pin: nets[net] for pin, net in pins.items()} for cell, pins in cells.items()},
    )
    return {f"{gate_module(top)}.v": text}
