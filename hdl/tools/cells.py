"""A Liberty cell's function, delays and energies. Units are ns, pF, pJ, nW and µm²."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import and_
from typing import Any

import numpy as np

from codonmesh.model.errors import InputError

_PREFIXES = {"f": 1e-15, "p": 1e-12, "n": 1e-9, "u": 1e-6, "m": 1e-3, "": 1.0}
_QUANTITY = re.compile(r'([\d.]+)[\s,"]*([fpnum]?)[sfwv]"?', re.I)
_TOKEN = re.compile(r"[\w$]+|\S")


@dataclass
class Group:
    """A group of a Liberty file, such as a cell, a pin or a table."""

    kind: str
    names: list[str]
    attributes: dict[str, str] = field(default_factory=dict)
    groups: list["Group"] = field(default_factory=list)

    def of_kind(self, *kinds: str) -> list["Group"]:
        return [group for group in self.groups if group.kind in kinds]

    def number(self, key: str, default: float = 0) -> float:
        try:
            return float(self.attributes.get(key, default))
        except ValueError:
            where = " ".join([self.kind, *self.names[:1]])
            raise InputError(f"the {key} of the {where} is not a number") from None


@dataclass(frozen=True, eq=False)
class Cell:
    """A cell's `group`, and that of its `library`, which has the units and the tables' templates.

    A figure that the tables give for several arcs, edges or states is their mean, or else 0.
    """

    group: Group
    library: Group

    @property
    def name(self) -> str:
        return self.group.names[0]

    @property
    def area(self) -> float:
        return self.group.number("area")

    @property
    def is_flip_flop(self) -> bool:
        return bool(self.group.of_kind("ff"))

    @property
    def is_logic(self) -> bool:
        """Whether it has no state."""
        return not self.group.of_kind("ff", "ff_bank", "latch", "latch_bank", "statetable")

    @property
    def voltage(self) -> float:
        return self.library.number("nom_voltage") * self._unit("voltage_unit", "1V")

    @cached_property
    def pins(self) -> dict[str, Group]:
        return {name: pin for pin in self.group.of_kind("pin", "bus") for name in pin.names}

    def pins_with(self, key: str, value: str = "true") -> list[str]:
        pins = self.pins.items()
        return [name for name, pin in pins if pin.attributes.get(key, "").lower() == value]

    @property
    def inputs(self) -> list[str]:
        return self.pins_with("direction", "input")

    @property
    def outputs(self) -> list[str]:
        return self.pins_with("direction", "output")

    @property
    def function(self) -> str | None:
        """That of the first output."""
        return self.pins[self.outputs[0]].attributes.get("function")

    @property
    def leakage(self) -> float:
        states = [state.number("value") for state in self.group.of_kind("leakage_power")]
        leakage = self.group.number("cell_leakage_power") or float(np.mean(states or 0))
        return leakage * self._unit("leakage_power_unit", "1nW") / 1e-9

    def capacitance(self, pin: str) -> float:
        """That of one bit, if the pin is a bus."""
        group = self.pins[pin]
        given = group.number("capacitance") or np.mean(
            [bit.number("capacitance") for bit in group.of_kind("pin")] or 0
        )
        return float(given) * self.picofarads

    def max_load(self, pin: str) -> float:
        """The most that an output may drive, or the weakest bit of a bus. 0 if it is not given."""
        groups = (self.pins[pin], *self.pins[pin].of_kind("pin"))
        limits = filter(None, (group.number("max_capacitance") for group in groups))
        return min(limits, default=0) * self.picofarads

    def time(self, pin: str, tables: Sequence[str], slew: float, load: Any = 0) -> Any:
        """From the pin's `tables`, such as cell_rise and cell_fall. Hold times are passed over."""
        arcs = [
            arc
            for arc in self._below(pin, "timing")
            if re.match("comb|rising|setup", arc.attributes.get("timing_type", "combinational"))
        ]
        times = [self.look_up(each, slew, load) for arc in arcs for each in arc.of_kind(*tables)]
        return sum(times) / max(1, len(times)) * self._nanoseconds

    def delay(self, pin: str, slew: float, load: float) -> float:
        return self.time(pin, ("cell_rise", "cell_fall"), slew, load)

    def toggle_energy(self, pin: str, slew: float, load: Any = 0, when: str | None = None) -> Any:
        """What the cell itself takes when a pin changes, without the charge of the `load`."""
        grounds = self._grounds
        energies = [
            sum(self.look_up(each, slew, load) for each in state.groups) / max(1, len(state.groups))
            for state in self._below(pin, "internal_power")
            if state.attributes.get("related_pg_pin") not in grounds
            and when in (None, state.attributes.get("when"))
        ]
        return sum(energies) / max(1, len(energies)) * self.picofarads

    def look_up(self, table: Group, slew: float, load: Any) -> Any:
        """A table's value in the library's own unit.

        Past its edges it stays level, except that what grows with the load goes on growing.
        """
        template = self._templates.get(next(iter(table.names), ""), table)
        given = template.attributes | table.attributes
        try:
            axes = [_numbers(given[key]) for key in ("index_1", "index_2") if key in given]
            values, loads = _numbers(given["values"]), None
            if values.size == 1:
                return values[0] + 0 * load
            values = values.reshape([*map(len, axes), -1])[..., 0]
        except (KeyError, ValueError):
            raise InputError(f"a table {table.kind} of the cell {self.name} is damaged") from None
        for axis, index in reversed(list(enumerate(axes))):
            if "capacitance" in given.get(f"variable_{axis + 1}", "") and loads is None:
                loads = index * self.picofarads
            else:
                at_slew = [
                    np.interp(slew / self._nanoseconds, index, row) for row in np.eye(len(index))
                ]
                values = np.tensordot(values, at_slew, (axis, 0))
        return values + 0 * load if loads is None else _at_load(load, loads, values)

    def _below(self, pin: str, kind: str) -> Iterator[Group]:
        """The groups of a pin, or of a bus and its bits."""
        for group in (self.pins[pin], *self.pins[pin].of_kind("pin")):
            yield from group.of_kind(kind)

    @cached_property
    def _grounds(self) -> set[str]:
        supplies = self.group.of_kind("pg_pin")
        return {pin.names[0] for pin in supplies if "ground" in pin.attributes.get("pg_type", "")}

    @cached_property
    def _templates(self) -> dict[str, Group]:
        templates = self.library.of_kind("lu_table_template", "power_lut_template")
        return {name: template for template in templates for name in template.names}

    @cached_property
    def _nanoseconds(self) -> float:
        return self._unit("time_unit", "1ns") / 1e-9

    @cached_property
    def picofarads(self) -> float:
        """The library's unit of capacitance."""
        return self._unit("capacitive_load_unit", "1pf") / 1e-12

    def _unit(self, key: str, default: str) -> float:
        given = self.library.attributes.get(key, default).strip()
        if not (found := _QUANTITY.fullmatch(given)):
            raise InputError(f"{key} must be a unit such as {default}, not {given[:20]!r}")
        return float(found[1]) * _PREFIXES[found[2].lower()]


def _at_load(load: Any, loads: np.ndarray, values: np.ndarray) -> Any:
    slope = (values[-1] - values[-2]) / (loads[-1] - loads[-2]) if loads[-1] > loads[0] else 0
    return np.interp(load, loads, values) + max(slope, 0) * np.maximum(load - loads[-1], 0)


def _numbers(text: str) -> np.ndarray:
    return np.array(re.findall(r'[^\s",\\]+', text), float)


def truth_table(function: str, inputs: Sequence[str]) -> int:
    """Bit n is the value of a Liberty `function` when the `inputs` spell n, the first lowest."""
    rows = range(1 << len(inputs))
    columns = {pin: sum((n >> bit & 1) << n for n in rows) for bit, pin in enumerate(inputs)}
    tokens = _TOKEN.findall(function)[::-1]
    try:
        return _sum_of(tokens, columns | {"0": 0, "1": -1}) & (1 << len(rows)) - 1
    except (IndexError, KeyError):
        raise InputError(f"{function[:60]!r} is not a function of {', '.join(inputs)}") from None


def _sum_of(tokens: list[str], columns: Mapping[str, int]) -> int:
    """Take an expression off the end of `tokens`. XOR binds before AND, and a space is an AND."""
    total, factors = 0, [_factor(tokens, columns)]
    while tokens and tokens[-1] != ")":
        operator = tokens.pop() if tokens[-1] in "|+&*^" else "&"
        factor = _factor(tokens, columns)
        if operator == "^":
            factors[-1] ^= factor
        elif operator in "&*":
            factors.append(factor)
        else:
            total, factors = total | reduce(and_, factors), [factor]
    return total | reduce(and_, factors)


def _factor(tokens: list[str], columns: Mapping[str, int]) -> int:
    token = tokens.pop()
    if token == "!":
        return ~_factor(tokens, columns)
    if token == "(":
        value = _sum_of(tokens, columns)
        tokens.pop()
    else:
        value = columns[token]
    while tokens and tokens[-1] == "'":
        tokens.pop()
        value = ~value
    return value
