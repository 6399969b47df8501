"""A netlist as a list of instances that each have a place, which the steps of layout change."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from calibration.gate_level.netlist import HIGH, Instances, Netlist
from codonmesh.hdl.tools.cells import Cell

from .die import Die
from .lef import Lef, Outline, Point

PORT = ""


@dataclass(eq=False, slots=True)
class Instance:
    """A cell, a macro or one bit of a port. `nets` has the net of each pin, as LEF names them."""

    kind: str
    nets: dict[str, int]
    block: int = 0
    name: str = ""
    x: float = 0
    y: float = 0
    turn: str = "N"
    is_fixed: bool = False


class Pin(NamedTuple):
    instance: Instance
    name: str


class Circuit:
    """`origins` has, for each net, the synthesised net that it repeats.

    A port's bit has the pin "in" or "out". One that is unused or constant is left out.
    """

    def __init__(self, netlist: Netlist, cells: Mapping[str, Cell], lef: Lef, die: Die) -> None:
        self.cells, self.lef, self.die, self._netlist = cells, lef, die, netlist
        self.outlines = lef.outlines | {PORT: Outline(0, 0, {"in": (0, 0), "out": (0, 0)})}
        self.origins, self.instances = list(range(netlist.nets)), []
        for kind, found in netlist.kinds.items():
            pins = [bit for pin in found.pins for bit in self._bits(kind, pin)]
            rows = np.hstack(list(found.pins.values())).tolist()
            for row, block, name in zip(rows, found.blocks.tolist(), found.names, strict=True):
                self.instances.append(
                    Instance(kind, dict(zip(pins, row, strict=True)), block, name)
                )
        macros = dict(die.macros)
        for each in self.instances:
            if each.name in macros:
                each.x, each.y, each.turn = macros.pop(each.name)
                each.is_fixed = True
        assert not macros, f"the netlist lacks the macro {next(iter(macros))}"
        self._outputs = {(PORT, "in")} | {
            (kind, pin)
            for kind, outline in lef.outlines.items()
            for pin in outline.pins
            if kind in cells and pin.partition("[")[0] in cells[kind].outputs
        }
        used = {net for each in self.instances for net in each.nets.values() if net > HIGH}
        self.ports = [
            Instance(PORT, {pin: net}, is_fixed=True)
            for pin, ports in (("in", netlist.inputs), ("out", netlist.outputs))
            for net in dict.fromkeys(np.concatenate(list(ports.values())).tolist())
            if net in used
        ]
        self.instances += self.ports
        self.clock = int(netlist.inputs["clk"][0])

    def is_driver(self, pin: Pin) -> bool:
        return (pin.instance.kind, pin.name) in self._outputs

    def nets(self) -> dict[int, list[Pin]]:
        """The pins of each net that joins any, with the driver first. Constants are left out."""
        nets = defaultdict(list)
        for instance in self.instances:
            for name, net in instance.nets.items():
                pin = Pin(instance, name)
                nets[net].insert(0 if self.is_driver(pin) else len(nets[net]), pin)
        return {net: pins for net, pins in sorted(nets.items()) if net > HIGH and len(pins) > 1}

    def position(self, pin: Pin) -> Point:
        instance = pin.instance
        x, y = self.outlines[instance.kind].pin(pin.name, instance.turn)
        return instance.x + x, instance.y + y

    def positions(self, pins: list[Pin]) -> np.ndarray:
        return np.array([self.position(pin) for pin in pins])

    def insert(self, cell: Cell, middle: np.ndarray, sinks: list[Pin]) -> Instance:
        """Give the `sinks` a new net, from a buffer on their old one or from a tie cell."""
        first, outline = sinks[0], self.outlines[cell.name]
        old, new = first.instance.nets[first.name], len(self.origins)
        self.origins.append(self.origins[old])
        for instance, name in sinks:
            instance.nets[name] = new
        nets = dict.fromkeys(cell.inputs, old) | {cell.outputs[0]: new}
        x, y = (middle - (outline.width / 2, outline.height / 2)).tolist()
        self.instances.append(Instance(cell.name, nets, first.instance.block, x=x, y=y))
        return self.instances[-1]

    def netlist(self) -> Netlist:
        by_kind, kinds, old = defaultdict(list), {}, self._netlist
        for instance in self.instances:
            by_kind[instance.kind].append(instance)
        moved = np.arange(old.nets)
        for port in by_kind.pop(PORT):
            if "out" in port.nets:
                moved[self.origins[port.nets["out"]]] = port.nets["out"]
        for kind, found in by_kind.items():
            bits = {pin: self._bits(kind, pin) for pin in self.cells[kind].pins}
            kinds[kind] = Instances(
                {
                    pin: np.array([[each.nets[bit] for bit in names] for each in found])
                    for pin, names in bits.items()
                    if names[0] in found[0].nets
                },
                np.array([each.block for each in found]),
                [each.name for each in found],
            )
        outputs = {name: moved[nets] for name, nets in old.outputs.items()}
        return Netlist(kinds, old.inputs, outputs, old.net_names[self.origins], old.block_names)

    def _bits(self, kind: str, pin: str) -> list[str]:
        width = sum(name.startswith(f"{pin}[") for name in self.outlines[kind].pins)
        return [f"{pin}[{bit}]" for bit in range(width)] or [pin]
