"""Tie cells, trees of buffers and the clock tree, each built from its sinks up, by position."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from calibration.gate_level.netlist import HIGH, LOW
from codonmesh.hdl.tools.cell_figures import LibraryFigures
from codonmesh.hdl.tools.cells import Cell, truth_table

from .circuit import PORT, Circuit, Pin
from .lengths import steiner_length

# A cell drives up to so many pins itself, and a buffer or a tie cell up to so many.
CELL_FAN_OUT, BUFFER_FAN_OUT = 8, 16
# With their wires, those may weigh as much as so many typical pins with short wires.
CELL_LOAD, BUFFER_LOAD = 12, 32
# What an output drives beyond the die's edge, in typical pins.
PORT_LOAD = 2


class _Sink(NamedTuple):
    """`latency` is the time from a pin of the clock tree to the registers below it."""

    pin: Pin
    position: tuple[float, float]
    load: float
    latency: float = 0


class Trees:
    """`capacitance` is a wire's, in pF for each µm."""

    def __init__(self, circuit: Circuit, figures: LibraryFigures, capacitance: float) -> None:
        self._circuit, self._figures, self._capacitance = circuit, figures, capacitance
        self._nets, self._pin_load = circuit.nets(), cache(self._look_up_load)
        self._latencies: dict[int, float] = {}
        self.buffer = _best_buffer(circuit, figures)
        self._delay = cache(lambda cell, load: cell.delay(cell.outputs[0], figures.slew, load))

    def build(self) -> list[int]:
        """Build all trees. Gives the synthesised nets that are clocks."""
        self._clock_latency(self._circuit.clock)
        for net, pins in self._nets.items():
            if net not in self._latencies:
                self._repeat(pins[0], [self._sink(pin) for pin in pins[1:]], is_clock=False)
        self._tie()
        return list(self._latencies)

    def _clock_latency(self, net: int) -> float:
        """Build the tree of a clock, after those of the gates on it."""
        if net not in self._latencies:
            driver, *pins = self._nets[net]
            sinks = [self._sink(pin)._replace(latency=self._latency_below(pin)) for pin in pins]
            sinks = self._repeat(driver, sinks, is_clock=True)
            self._latencies[net] = float(np.mean([sink.latency for sink in sinks]))
            if gate := self._circuit.cells.get(driver.instance.kind):
                load = self._load(sinks, self._circuit.position(driver))
                self._latencies[net] += self._delay(gate, round(load, 3))
        return self._latencies[net]

    def _latency_below(self, pin: Pin) -> float:
        cell = self._circuit.cells[pin.instance.kind]
        if pin.instance.is_fixed or cell.is_flip_flop:
            return 0
        if (output := pin.instance.nets[cell.outputs[0]]) not in self._nets:
            return 0
        if cell.is_logic or "clock_gating_integrated_cell" in cell.group.attributes:
            return self._clock_latency(output)
        # The latch of a built gate takes the clock when its AND does.
        return self._latency_below(self._nets[output][1])

    def _repeat(self, driver: Pin, sinks: list[_Sink], is_clock: bool) -> list[_Sink]:
        """Add buffers until the driver can drive what is left, and give that.

        Each round takes the sinks with the least latency, so all registers get the clock together.
        """
        source, unit = self._circuit.position(driver), self._figures.pin_load
        # No buffer could make up for less than this.
        slack = self._delay(self.buffer, 0)
        while True:
            soonest = min(sink.latency for sink in sinks)
            now = [sink for sink in sinks if sink.latency < soonest + slack]
            later = [sink for sink in sinks if sink.latency >= soonest + slack]
            load = self._load(now, source) if len(now) <= BUFFER_FAN_OUT else np.inf
            if not later and len(now) <= CELL_FAN_OUT and load <= CELL_LOAD * unit:
                return sinks
            if not later and load <= BUFFER_LOAD * unit:
                return [self._buffered(now, np.array(source), is_clock)]
            groups = list(self._groups(now))
            is_far = not later and len(groups) == 1
            sinks = later + [
                self._buffered(group, self._site(group, source, is_far, is_clock), is_clock)
                for group in groups
            ]

    def _site(self, group: list[_Sink], source: tuple, is_far: bool, is_clock: bool) -> np.ndarray:
        """Where a group's buffer goes. A repeater goes as far to the source as it can drive."""
        points = np.array([sink.position for sink in group])
        nearest = np.clip(source, points.min(axis=0), points.max(axis=0))
        if not is_far and len(group) > 1:
            return points.mean(axis=0) if is_clock else (nearest + points.mean(axis=0)) / 2
        most = BUFFER_LOAD * self._figures.pin_load
        reach = max(most - self._load(group), most / 8) / self._capacitance
        distance = abs(source - nearest).sum()
        return nearest + (source - nearest) * min(reach / max(distance, 1), 1 if is_far else 0.5)

    def _buffered(self, group: list[_Sink], site: np.ndarray, is_clock: bool) -> _Sink:
        added = self._circuit.insert(self.buffer, site, [sink.pin for sink in group])
        sink = self._sink(Pin(added, self.buffer.inputs[0]))
        if not is_clock:
            return sink
        delay = self._delay(self.buffer, round(self._load(group, sink.position), 3))
        return sink._replace(latency=float(np.mean([each.latency for each in group])) + delay)

    def _groups(self, sinks: list[_Sink]) -> Iterator[list[_Sink]]:
        """Cut across the longer side, until a buffer can drive each part."""
        count = -(-len(sinks) // BUFFER_FAN_OUT)
        most = BUFFER_LOAD * self._figures.pin_load
        if len(sinks) == 1 or (count == 1 and self._load(sinks) <= most):
            yield sinks
            return
        points = np.array([sink.position for sink in sinks])
        along = points[:, np.ptp(points, axis=0).argmax()]
        order = np.argsort(along, kind="stable")
        cut = len(sinks) * (count // 2) // count or int(np.diff(along[order]).argmax()) + 1
        for part in (order[:cut], order[cut:]):
            yield from self._groups([sinks[index] for index in part])

    def _tie(self) -> None:
        """A library with no tie cells has such pins on its supplies."""
        circuit = self._circuit
        ties = (cell for cell in circuit.cells.values() if not cell.inputs and cell.function)
        for net, cell in {(LOW, HIGH)[truth_table(c.function, [])]: c for c in ties}.items():
            sinks = [
                self._sink(Pin(instance, name))
                for instance in circuit.instances
                for name, own in instance.nets.items()
                if own == net
            ]
            for group in list(self._groups(sinks)) if sinks else ():
                middle = np.mean([sink.position for sink in group], axis=0)
                circuit.insert(cell, middle, [sink.pin for sink in group])

    def _sink(self, pin: Pin) -> _Sink:
        return _Sink(pin, self._circuit.position(pin), self._pin_load(pin.instance.kind, pin.name))

    def _look_up_load(self, kind: str, pin: str) -> float:
        if kind == PORT:
            return PORT_LOAD * self._figures.pin_load
        return self._circuit.cells[kind].capacitance(pin.partition("[")[0])

    def _load(self, sinks: list[_Sink], *more: tuple) -> float:
        points = np.array([*(sink.position for sink in sinks), *more])
        return sum(sink.load for sink in sinks) + self._capacitance * steiner_length(points)


def _best_buffer(circuit: Circuit, figures: LibraryFigures) -> Cell:
    """The one with the least product of area and delay³, when it drives a full branch.

    Its delay includes what its input adds to that of a typical gate, which drives two pins.
    """
    plain = [c for c in circuit.cells.values() if len(c.inputs) == len(c.outputs) == 1]
    buffers = [cell for cell in plain if truth_table(cell.function, cell.inputs) == 0b10]

    def cost(cell: Cell) -> float:
        own = cell.delay(cell.outputs[0], figures.slew, BUFFER_LOAD * figures.pin_load)
        before = figures.timing.gate * cell.capacitance(cell.inputs[0]) / (2 * figures.pin_load)
        return cell.area * (own + before) ** 3

    return min(buffers, key=cost)
