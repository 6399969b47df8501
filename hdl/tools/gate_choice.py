"""Choosing a clock gate, and a driver for the inputs, among the cells that a library allows."""

from collections.abc import Iterable, Iterator, Sequence

from codonmesh.floorplan.cost.technology import ClockGate
from codonmesh.hdl.tools.cell_figures import gate_load
from codonmesh.hdl.tools.cells import Cell, truth_table

_CLOCK, _ENABLE, _GATED, _HELD = "CLK", "GATE", "GCLK", "held"
_AND = 0b1000


def choose_clock_gate(cells: Sequence[Cell]) -> ClockGate | None:
    """The smallest integrated gate, or else one made of the smallest latch and AND, if any."""
    if integrated := list(filter(None, map(_integrated, cells))):
        return min(integrated, key=lambda gate: gate.area)
    by_area = sorted(cells, key=lambda cell: cell.area)
    latch, latch_pins = next(_low_latches(by_area), (None, {}))
    both = next(filter(_is_and, by_area), None)
    if not (latch and both):
        return None
    and_pins = dict(zip([*both.inputs, *both.outputs], (_CLOCK, _HELD, _GATED), strict=True))
    opens = next(pin for pin, net in latch_pins.items() if net == _CLOCK)
    return ClockGate(
        "built_clock_gate",
        latch.area + both.area,
        _CLOCK,
        _ENABLE,
        _GATED,
        load=gate_load((latch, opens), (both, both.inputs[0])),
        cells={latch.name: latch_pins, both.name: and_pins},
    )


def choose_driver(cells: Iterable[Cell]) -> str:
    """The name of the buffer or inverter of middling size, if there is any."""
    plain = (cell for cell in cells if cell.is_logic and len(cell.inputs) == 1)
    names = [cell.name for cell in sorted(plain, key=lambda cell: cell.area)]
    return names[len(names) // 2] if names else ""


def _integrated(cell: Cell) -> ClockGate | None:
    """A latch with an AND in one cell, for flip-flops on the rising edge."""
    kind = cell.group.attributes.get("clock_gating_integrated_cell", "")
    pins = [cell.pins_with(f"clock_gate_{role}_pin") for role in ("clock", "enable", "out")]
    if not (kind.startswith("latch_posedge") and all(pins)):
        return None
    clock, enable, gated = (names[0] for names in pins)
    test = next(iter(cell.pins_with("clock_gate_test_pin")), "")
    return ClockGate(cell.name, cell.area, clock, enable, gated, test)


def _low_latches(cells: Sequence[Cell]) -> Iterator[tuple[Cell, dict[str, str]]]:
    """The latches that are open while the clock is low, each with the net of each pin."""
    for cell in cells:
        for state in cell.group.of_kind("latch"):
            given = {key: _literal(text) for key, text in state.attributes.items()}
            opens, is_low = given.get("enable", ("", False))
            data, is_inverted = given.get("data_in", ("", True))
            pins = {opens: _CLOCK, data: _ENABLE}
            # A pin that clears or presets is tied to the level at which it does nothing.
            pins |= {given[k][0]: str(int(given[k][1])) for k in ("clear", "preset") if k in given}
            functions = {cell.pins[pin].attributes.get("function"): pin for pin in cell.outputs}
            output = functions.get(next(iter(state.names), ""))
            if is_low and not is_inverted and output and pins.keys() == set(cell.inputs):
                yield cell, pins | {output: _HELD}


def _literal(function: str) -> tuple[str, bool]:
    """The pin that a function such as `!G` names, and whether it is inverted."""
    return function.strip("()!' "), "!" in function or "'" in function


def _is_and(cell: Cell) -> bool:
    if not (cell.is_logic and cell.function and (len(cell.inputs), len(cell.outputs)) == (2, 1)):
        return False
    return truth_table(cell.function, cell.inputs) == _AND
