"""Reading Liberty files as they ship.

What mapping for area needs becomes one small library of plain gates and flip-flops, under the
makers' own names. Yosys and ABC each refuse some legal Liberty, so they never see the files.
"""

import gzip
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from codonmesh.floorplan.cost.technology import DEFAULT_TIME_UNIT, TIME_UNITS, ClockGate
from codonmesh.hdl.tools.cells import Cell, Group
from codonmesh.hdl.tools.gate_choice import choose_clock_gate
from codonmesh.model.errors import InputError, naming
from codonmesh.model.support.limits import Limit

LIBERTY_BYTES = Limit("the unpacked size in bytes", 1 << 29, least=0)
_COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|//[^\n]*|"[^"]*"', re.S)
# A group's start, its end, a simple attribute, or a complex one, such as a table of delays.
_STATEMENT = re.compile(
    r"""[\s;\\]*+(?: (?P<kind>[\w.]++) \s*+ (?:
        \( (?P<names>(?:[^()"{}]++|"[^"]*+")*+) \) [\s\\]*+ (?P<opens>\{)?
      | : [\s\\]*+ (?P<value>"[^"]*+"|[^;\n{}]*+) )
    | (?P<closes>\}) | \Z )""",
    re.X,
)
_KEPT = {
    "pin": ("direction", "function"),
    "ff": ("clocked_on", "next_state", "clear", "preset"),
}
# Cells that have any of these groups are neither plain gates nor plain flip-flops.
_UNUSUAL = {"latch", "latch_bank", "ff_bank", "statetable", "bus", "bundle", "test_cell", "memory"}
# A cell for which one of these is true is not for synthesis.
_MARKS = ("dont_use", "pad_cell", "is_macro_cell")
_DIRECTIONS = ("input", "output")
_NAME = re.compile(r"[A-Za-z_][\w$]*", re.A)


class Library(NamedTuple):
    """The `text` of the usable `cells`, the `names` of all, and the first file's unit of time.

    `cells` also has those of the `clock_gate`, if there is one.
    """

    text: bytes
    cells: dict[str, Cell]
    names: set[str]
    time_unit: str
    clock_gate: ClockGate | None


def read_liberty(paths: Sequence[Path], dont_use: Sequence[str] = ()) -> Library:
    """One library of the usable cells in these files, which may be gzipped.

    A cell is left out if its file marks it `dont_use`, or if its name matches a pattern.
    """
    allowed: dict[str, Cell] = {}
    names, time_units = set(), []
    for path in paths:
        with naming(path):
            for cell in read_cells(path):
                names.add(cell.name)
                time_units.append(_time_unit(cell.library))
                if _is_allowed(cell) and not any(fnmatchcase(cell.name, each) for each in dont_use):
                    allowed.setdefault(cell.name, cell)
    cells = {name: cell for name, cell in allowed.items() if _is_plain(cell)}
    flip_flops = sum(cell.is_flip_flop for cell in cells.values())
    if flip_flops in (0, len(cells)):
        raise InputError(
            f"{', '.join(map(str, paths))}: there is no usable "
            f"{'gate' if flip_flops else 'flip-flop'} that has an area. "
            "If the library comes in several files, give them all"
        )
    if clock_gate := choose_clock_gate(list(allowed.values())):
        cells |= {name: allowed[name] for name in clock_gate.library_cells}
    text = library_text(map(_cell_text, cells.values()))
    return Library(text, cells, names, time_units[0], clock_gate)


def library_text(cells: Iterable[str], library: bytes = b"library(cells) {\n}\n") -> bytes:
    """A library of these `cells`, after those of an earlier result of this function."""
    return library.removesuffix(b"}\n") + "\n".join([*cells, "}\n"]).encode()


def _text_of(path: Path) -> str:
    with path.open("rb") as file:
        is_packed = file.peek(2).startswith(b"\x1f\x8b")
        try:
            data = (gzip.open(file) if is_packed else file).read(LIBERTY_BYTES.most + 1)  # noqa: SIM115
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise InputError("the gzipped file is cut off or damaged") from None
    LIBERTY_BYTES.check(len(data))
    text = data.removeprefix(b"\xef\xbb\xbf").decode("latin-1")
    # Comments leave their line ends behind, so that errors can name the line.
    return _COMMENT_OR_STRING.sub(
        lambda found: found[0] if found[0][0] == '"' else "\n" * found[0].count("\n"), text
    )


def read_cells(path: Path) -> Iterator[Cell]:
    """Every cell of a file, as it is read."""
    text = _text_of(path)
    if not re.search(r"\blibrary\s*\(", text):
        raise InputError("this is not a Liberty file as text: it has no library group")
    stack, position = [Group("file", [])], 0
    while position < len(text):
        found = _STATEMENT.match(text, position)
        if not found or (found["closes"] and len(stack) == 1):
            rest = text[position : position + 1000].lstrip("; \t\r\n")
            line = text.count("\n", 0, text.index(rest, position)) + 1
            raise InputError(f"line {line} is not Liberty: {rest.splitlines()[0][:60]!r}")
        position = found.end()
        if found["opens"]:
            stack.append(Group(found["kind"], re.findall(r'[^\s",]+', found["names"])))
        elif found["value"] is not None:
            stack[-1].attributes[found["kind"]] = re.sub(r'["\\\r\n]', "", found["value"]).strip()
        elif found["names"] is not None:
            stack[-1].attributes[found["kind"]] = found["names"]
        elif found["closes"]:
            group = stack.pop()
            if group.kind == "cell" and group.names:
                yield Cell(group, stack[-1])
            else:
                stack[-1].groups.append(group)
    if len(stack) > 1:
        where = " ".join([stack[-1].kind, *stack[-1].names])
        raise InputError(f"the file is cut off: it ends inside the group {where[:60]!r}")


def _time_unit(library: Group) -> str:
    given = library.attributes.get("time_unit", DEFAULT_TIME_UNIT)
    unit = re.sub(r"\s|\.0*", "", given.lower()).replace("1000ps", "1ns")
    if unit not in TIME_UNITS:
        raise InputError(f"time_unit must be one of {', '.join(TIME_UNITS)}, not {given[:20]!r}")
    return unit


def _is_allowed(cell: Cell) -> bool:
    return (
        cell.area > 0
        and all(map(_NAME.fullmatch, [cell.name, *cell.pins]))
        and not any(cell.group.attributes.get(mark, "").lower() == "true" for mark in _MARKS)
    )


def _is_plain(cell: Cell) -> bool:
    outputs = [cell.pins[name].attributes for name in cell.outputs]
    return (
        not cell.group.of_kind(*_UNUSUAL)
        and (len(outputs) == 1 or (cell.is_flip_flop and bool(outputs)))
        and all("function" in pin and "three_state" not in pin for pin in outputs)
    )


def _cell_text(cell: Cell) -> str:
    """A clock gate or its latch keeps only its pins, so that synthesis takes it for a black box."""
    lines = [f"cell({cell.name}) {{", f"  area : {cell.area};"]
    for group in cell.group.groups:
        given = group.attributes
        if group.kind == "ff" or (group.kind == "pin" and given.get("direction") in _DIRECTIONS):
            keys = _KEPT[group.kind] if _is_plain(cell) else ("direction",)
            body = " ".join(f'{key} : "{given[key]}";' for key in keys if key in given)
            # One group may describe several pins.
            names = group.names if group.kind == "pin" else [", ".join(group.names)]
            lines += [f"  {group.kind}({name}) {{ {body} }}" for name in names]
    return "\n".join([*lines, "}"])
