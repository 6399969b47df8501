"""The few figures of time and energy that stand for a whole cell library."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from itertools import permutations
from statistics import StatisticsError, fmean

from codonmesh.floorplan.cost.technology import GATES, Power, Timing
from codonmesh.hdl.tools.cells import Cell, truth_table
from codonmesh.model.errors import InputError

# The wire to each pin, in pF: about 10 µm. Where a gate's input is smaller, the wire is as small.
_SHORT_WIRE = 0.0015
_FAN_OUT = 2
# These kinds are in nearly every library, and make up most of a netlist.
_BASIC = ("inv", "nand2", "nor2", "nand3", "nor3", "aoi21", "oai21", "xor2", "xnor2")


class LibraryFigures:
    """What the smallest cell of each basic kind does on average, when it drives two others."""

    def __init__(self, cells: Mapping[str, Cell]) -> None:
        by_area = sorted(cells.values(), key=lambda cell: cell.area)
        self._flip_flop = next(cell for cell in by_area if _has_rising_clock(cell))
        found = (next((cell for cell in by_area if _is_kind(cell, kind)), None) for kind in _BASIC)
        self._gates = [cell for cell in found if cell]
        pin = fmean(cell.capacitance(name) for cell in self._gates for name in cell.inputs)
        self.short_wire = min(_SHORT_WIRE, pin)
        self.pin_load = pin + self.short_wire
        self._load = _FAN_OUT * self.pin_load

    @cached_property
    def slew(self) -> float:
        """The time of an edge in a long chain of such gates."""
        slew, tables = 0.0, ("rise_transition", "fall_transition")
        for _ in range(4):
            slew = fmean(
                gate.time(gate.outputs[0], tables, slew, self._load) for gate in self._gates
            )
        return slew

    @property
    def timing(self) -> Timing | None:
        flop, slew, load = self._flip_flop, self.slew, self._load
        gate = fmean(gate.delay(gate.outputs[0], slew, load) for gate in self._gates)
        setup = flop.time(self._state["next_state"], ("rise_constraint", "fall_constraint"), slew)
        delay = flop.delay(flop.outputs[0], 0, load)
        return Timing(gate, delay + max(0, setup)) if gate > 0 and delay > 0 else None

    @property
    def power(self) -> Power | None:
        flop, slew, clock = self._flip_flop, self.slew, self._state["clocked_on"]
        half_square = flop.voltage**2 / 2
        within = fmean(
            gate.toggle_energy(gate.outputs[0], slew, self._load) for gate in self._gates
        )
        if not (half_square and within > 0):
            return None
        charge = flop.capacitance(clock) * half_square
        return Power(
            voltage=flop.voltage,
            clock=2 * (charge + flop.toggle_energy(clock, slew)),
            gate=within + _FAN_OUT * (self.pin_load - self.short_wire) * half_square,
            leakage=fmean(cell.leakage / cell.area for cell in (flop, *self._gates)),
        )

    @property
    def _state(self) -> dict[str, str]:
        attributes = self._flip_flop.group.of_kind("ff")[0].attributes
        return {key: value.strip("() ") for key, value in attributes.items()}


def timing_and_power(cells: Mapping[str, Cell]) -> tuple[Timing | None, Power | None]:
    """A library that lacks tables, or whose tables cannot be read, still serves for area."""
    with suppress(InputError, StatisticsError, StopIteration):
        figures = LibraryFigures(cells)
        return figures.timing, figures.power
    return None, None


def gate_load(latch: tuple[Cell, str], *others: tuple[Cell, str]) -> float:
    """The energy of a clock pulse at all these cells' pins, over that at the latch's alone.

    An integrated clock gate takes about what a latch does.
    """
    with suppress(InputError):
        energies = [
            (cell.capacitance(pin) + _SHORT_WIRE) * cell.voltage**2 + 2 * cell.toggle_energy(pin, 0)
            for cell, pin in (latch, *others)
        ]
        if energies[0] > 0:
            return float(sum(energies) / energies[0])
    return 1


def _has_rising_clock(cell: Cell) -> bool:
    return any(
        all(
            state.attributes.get(key, "").strip("() ") in cell.pins
            for key in ("clocked_on", "next_state")
        )
        for state in cell.group.of_kind("ff")
    )


def _is_kind(cell: Cell, kind: str) -> bool:
    wanted = GATES[kind].function
    letters = [letter for letter in "ABCD" if letter in wanted]
    if not cell.is_logic or len(cell.inputs) != len(letters) or not cell.function:
        return False
    tables = (truth_table(cell.function, pins) for pins in permutations(cell.inputs))
    return truth_table(wanted, letters) in tables
