"""A flattened design as cells whose widths all agree, without the bits that nothing reads."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count, groupby
from typing import Any

from codonmesh.hdl.common.writer.scopes import Bits, Hierarchy, Scope, as_bits

REGISTER, MUX, INSTANCE = "register", "?", "instance"
# Bit i of the result depends on bit i of the operands.
_BITWISE = {"$not": "~", "$and": "&", "$or": "|", "$xor": "^", "$xnor": "~^"}
_BITWISE |= {"$mux": MUX, "$dff": REGISTER, "$dffe": REGISTER}
# Bit i depends on bits 0 to i.
_CARRYING = {"$add": "+", "$sub": "-", "$mul": "*", "$neg": "-", "$shl": "<<"}
_RIGHT_SHIFTS = {"$shift": ">>", "$shr": ">>", "$sshr": ">>>"}
_COMPARISONS = {"$eq": "==", "$ne": "!=", "$lt": "<", "$le": "<=", "$gt": ">", "$ge": ">="}
_REDUCTIONS = {"$reduce_and": "&", "$reduce_or": "|", "$reduce_bool": "|", "$reduce_xor": "^"}
_REDUCTIONS["$logic_not"] = "~|"
_OPERATORS = _BITWISE | _CARRYING | _RIGHT_SHIFTS | _COMPARISONS | _REDUCTIONS


@dataclass(eq=False)
class Cell:
    """`result` = `operator` of `operands`, which are all equally wide.

    `control` is a mux's choice, a shift's distance, or a register's clock. A register with a
    `reset` value has the reset as a second bit of `control`. One with an `enable` holds unless
    that is set, even in reset.
    """

    kind: str
    scope: Scope
    operands: list[Bits]
    result: Bits
    control: Bits = ()
    signed: bool = False
    reset: Bits = ()
    enable: Bits = ()

    @property
    def operator(self) -> str:
        return _OPERATORS.get(self.kind, INSTANCE)

    @property
    def inputs(self) -> list[Bits]:
        return [self.control + self.enable, *self.operands]

    def keep(self, places: Iterable[int]) -> "Cell":
        """The cell that gives only these bits of the result."""
        chosen = list(places)
        result, reset, *operands = (
            tuple(bits[at] for at in chosen) if bits else ()
            for bits in (self.result, self.reset, *self.operands)
        )
        return replace(self, operands=operands, result=result, reset=reset)


@dataclass(frozen=True)
class Port:
    """`flow` is "input" or "output"."""

    name: str
    flow: str
    bits: Bits


@dataclass(eq=False)
class Netlist:
    """The `ports` of the top, and for each scope its `cells`, or as an instance its `pins`."""

    ports: list[Port]
    cells: dict[Scope, list[Cell]] = field(default_factory=lambda: defaultdict(list))
    pins: dict[Scope, list[Port]] = field(default_factory=dict)


def read_netlist(module: dict[str, Any], hierarchy: Hierarchy, order: list[str]) -> Netlist:
    """From a module of Yosys's JSON. `order` names its ports."""
    found = module["ports"]
    ports = [Port(n, found[n]["direction"], as_bits(found[n]["bits"])) for n in order if n in found]
    netlist, cells, spare_bits = Netlist(ports), [], count(-1, -1)
    enabled_low = []
    for full_name, entry in module["cells"].items():
        scope, name = hierarchy.locate(full_name, entry)
        if entry["type"].startswith("$"):
            cells.append(_read_cell(entry, scope, spare_bits))
            enabled_low += [cells[-1]] * (not int(entry["parameters"].get("EN_POLARITY", "1"), 2))
        else:
            scope = hierarchy.scopes[name]
            netlist.pins[scope] = _read_pins(entry, scope)
    _enable_by_ones(cells, enabled_low, spare_bits)
    reset = next((port.bits for port in ports if port.name == "rst"), ())
    _find_resets(cells, reset)
    for cell in cells:
        netlist.cells[cell.scope].append(cell)
    drop_unread(netlist)
    return netlist


def drop_unread(netlist: Netlist) -> None:
    """Cut each cell down to the bits on which an output or an instance depends."""
    read = [port.bits for port in netlist.ports if port.flow == "output"]
    read += [pin.bits for pins in netlist.pins.values() for pin in pins if pin.flow == "input"]
    live = _live_bits([cell for cells in netlist.cells.values() for cell in cells], read)
    for cells in netlist.cells.values():
        cells[:] = [part for cell in cells for part in _live_parts(cell, live)]


def _read_pins(entry: dict[str, Any], scope: Scope) -> list[Port]:
    assert scope.instance
    return [
        Port(name, "input" if kind == "i" else "output", as_bits(entry["connections"][name]))
        for name, (_, kind) in scope.instance.ports.items()
    ]


def _read_cell(entry: dict[str, Any], scope: Scope, spare_bits: Iterator[int]) -> Cell:
    """Spell out every widening and narrowing that Verilog would do silently."""
    kind, pins = entry["type"], {k: as_bits(bits) for k, bits in entry["connections"].items()}
    if kind not in _OPERATORS:
        raise NotImplementedError(f"no Verilog is written for Yosys's cell {kind}")
    if kind == "$dff":
        return Cell(kind, scope, [pins["D"]], pins["Q"], pins["CLK"])
    if kind == "$dffe":
        return Cell(kind, scope, [pins["D"]], pins["Q"], pins["CLK"], enable=pins["EN"])
    if kind == "$mux":
        return Cell(kind, scope, _choices(entry["connections"]), pins["Y"], pins["S"])
    signed, result = bool(int(entry["parameters"]["A_SIGNED"], 2)), pins["Y"]
    control = pins.pop("B") if kind in (*_RIGHT_SHIFTS, "$shl") else ()
    operands = [pins[name] for name in "AB" if name in pins]
    width = len(result) if kind in _BITWISE | _CARRYING else max(map(len, (*operands, result)))
    if kind in _RIGHT_SHIFTS:
        result += tuple(next(spare_bits) for _ in range(width - len(result)))
    operands = [(bits + (bits[-1] if signed and bits else 0,) * width)[:width] for bits in operands]
    return Cell(kind, scope, operands, result, control, signed)


def _choices(pins: dict[str, list[int | str]]) -> list[Bits]:
    """Where a mux chose a register's own value, the enable leaves X. The other choice serves."""
    pairs = list(zip(pins["B"], pins["A"], strict=True))
    return [as_bits([p[1 - n] if p[n] == "x" else p[n] for p in pairs]) for n in (0, 1)]


def _enable_by_ones(cells: list[Cell], low: list[Cell], spare_bits: Iterator[int]) -> None:
    """Invert the enables of the registers that load when it is `low`."""
    inverses: dict[tuple[Scope, Bits], Cell] = {}
    for cell in low:
        inverse = Cell("$not", cell.scope, [cell.enable], (next(spare_bits),))
        cell.enable = inverses.setdefault((cell.scope, cell.enable), inverse).result
    cells += inverses.values()


def _places(cells: list[Cell]) -> dict[int, tuple[Cell, int]]:
    return {bit: (cell, at) for cell in cells for at, bit in enumerate(cell.result)}


def _find_resets(cells: list[Cell], reset: Bits) -> None:
    """Move into each register the muxes by which `reset` gives it a constant."""
    places = _places([cell for cell in cells if cell.operator == MUX and cell.control == reset])
    for cell in cells:
        if cell.operator == REGISTER and all(bit in places for bit in cell.operands[0]):
            muxes = [places[bit] for bit in cell.operands[0]]
            value, other = (tuple(mux.operands[n][at] for mux, at in muxes) for n in (0, 1))
            if set(value) <= {0, 1}:
                cell.operands, cell.reset, cell.control = [other], value, cell.control + reset


def _live_bits(cells: list[Cell], read: list[Bits]) -> set[int]:
    """Every bit on which those that are `read` depend."""
    places, live, reached = _places(cells), set(), set()
    waiting = [bit for bits in read for bit in bits]
    while waiting:
        if (bit := waiting.pop()) in live:
            continue
        live.add(bit)
        if bit not in places:
            continue
        cell, at = places[bit]
        if cell.kind in _BITWISE or cell.kind in _CARRYING:
            first = at if cell.kind in _BITWISE else 0
            waiting += [each for bits in cell.operands for each in bits[first : at + 1]]
        elif cell not in reached:
            waiting += [each for bits in cell.operands for each in bits]
        if cell not in reached:
            waiting += cell.control + cell.enable
            reached.add(cell)
    return live


def _live_parts(cell: Cell, live: set[int]) -> list[Cell]:
    """A register is cut into runs of bits, so that each can still be named after the whole."""
    places = [at for at, bit in enumerate(cell.result) if bit in live]
    if not places:
        return []
    if cell.operator == REGISTER:
        return [cell.keep(run) for run in runs(places)]
    if cell.kind in _BITWISE:
        return [cell.keep(places)]
    return [cell.keep(range(places[-1] + 1)) if cell.kind in _CARRYING else cell]


def runs(places: list[int]) -> list[list[int]]:
    """Rising numbers, cut wherever one is skipped."""
    groups = groupby(enumerate(places), lambda pair: pair[1] - pair[0])
    return [[place for _, place in group] for _, group in groups]
