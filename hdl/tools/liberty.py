"""Reading Liberty files as they ship, down to what mapping for area needs.

The result is one small library of plain gates and flip-flops, under the makers' own names. Yosys
and ABC each refuse some legal Liberty, so they never see the files themselves.
"""

import gzip
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from codonmesh.floorplan.cost.technology import DEFAULT_TIME_UNIT, TIME_UNITS
from codonmesh.model.errors import InputError, naming
from codonmesh.model.limits import Limit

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


@dataclass
class _Group:
    kind: str
    names: list[str]
    attributes: dict[str, str] = field(default_factory=dict)
    groups: list["_Group"] = field(default_factory=list)


class Library(NamedTuple):
    """The `text` of the usable cells, the `names` of all, and the first file's unit of time."""

    text: bytes
    names: set[str]
    time_unit: str


def read_liberty(paths: Sequence[Path], dont_use: Sequence[str] = ()) -> Library:
    """One library of the usable cells in these files, which may be gzipped.

    A cell is left out if its file marks it `dont_use`, or if its name matches a pattern.
    """
    cells: dict[str, _Group] = {}
    names, time_units = set(), []
    for path in paths:
        with naming(path):
            for group in _libraries_and_cells(_text_of(path)):
                if group.kind == "library":
                    time_units.append(_time_unit(group))
                    continue
                names.add(name := group.names[0])
                if _is_usable(group) and not any(fnmatchcase(name, each) for each in dont_use):
                    cells.setdefault(name, group)
    flip_flops = sum(any(group.kind == "ff" for group in cell.groups) for cell in cells.values())
    if flip_flops in (0, len(cells)):
        raise InputError(
            f"{', '.join(map(str, paths))}: there is no usable "
            f"{'gate' if flip_flops else 'flip-flop'} that has an area. "
            "If the library comes in several files, give them all"
        )
    text = library_text(map(_cell_text, cells.values()))
    return Library(text, names, next(iter(time_units), DEFAULT_TIME_UNIT))


def library_text(cells: Iterable[str]) -> bytes:
    return "\n".join(["library(cells) {", *cells, "}\n"]).encode()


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


def _libraries_and_cells(text: str) -> Iterator[_Group]:
    if not re.search(r"\blibrary\s*\(", text):
        raise InputError("this is not a Liberty file as text: it has no library group")
    stack, position = [_Group("file", [])], 0
    while position < len(text):
        found = _STATEMENT.match(text, position)
        if not found or (found["closes"] and len(stack) == 1):
            rest = text[position : position + 1000].lstrip("; \t\r\n")
            line = text.count("\n", 0, text.index(rest, position)) + 1
            raise InputError(f"line {line} is not Liberty: {rest.splitlines()[0][:60]!r}")
        position = found.end()
        if found["opens"]:
            stack.append(_Group(found["kind"], re.findall(r'[^\s",]+', found["names"])))
        elif found["value"] is not None:
            stack[-1].attributes[found["kind"]] = re.sub(r'["\\\r\n]', "", found["value"]).strip()
        elif found["closes"]:
            group = stack.pop()
            if group.kind == "library" or (group.kind == "cell" and group.names):
                yield group
            elif stack[-1].kind == "cell":
                stack[-1].groups.append(group)
    if len(stack) > 1:
        where = " ".join([stack[-1].kind, *stack[-1].names])
        raise InputError(f"the file is cut off: it ends inside the group {where[:60]!r}")


def _time_unit(library: _Group) -> str:
    given = library.attributes.get("time_unit", DEFAULT_TIME_UNIT)
    unit = re.sub(r"\s|\.0*", "", given.lower()).replace("1000ps", "1ns")
    if unit not in TIME_UNITS:
        raise InputError(f"time_unit must be one of {', '.join(TIME_UNITS)}, not {given[:20]!r}")
    return unit


def _is_usable(cell: _Group) -> bool:
    pins = [group for group in cell.groups if group.kind == "pin"]
    outputs = [pin.attributes for pin in pins if pin.attributes.get("direction") == "output"]
    is_flip_flop = any(group.kind == "ff" for group in cell.groups)
    return (
        _area(cell) > 0
        and all(map(_NAME.fullmatch, [cell.names[0], *(n for pin in pins for n in pin.names)]))
        and not any(cell.attributes.get(mark, "").lower() == "true" for mark in _MARKS)
        and not any(group.kind in _UNUSUAL for group in cell.groups)
        and (len(outputs) == 1 or (is_flip_flop and bool(outputs)))
        and all("function" in pin and "three_state" not in pin for pin in outputs)
    )


def _area(cell: _Group) -> float:
    try:
        return float(cell.attributes.get("area", 0))
    except ValueError:
        raise InputError(f"the area of the cell {cell.names[0]} is not a number") from None


def _cell_text(cell: _Group) -> str:
    lines = [f"cell({cell.names[0]}) {{", f"  area : {_area(cell)};"]
    for group in cell.groups:
        given = group.attributes
        if group.kind == "ff" or (group.kind == "pin" and given.get("direction") in _DIRECTIONS):
            body = " ".join(f'{key} : "{given[key]}";' for key in _KEPT[group.kind] if key in given)
            # One group may describe several pins.
            names = group.names if group.kind == "pin" else [", ".join(group.names)]
            lines += [f"  {group.kind}({name}) {{ {body} }}" for name in names]
    return "\n".join([*lines, "}"])
