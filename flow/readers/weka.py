"""ARFF as Weka reads it. The library is stricter, so each line is first put in its plain form."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

import arff
import numpy as np

from codonmesh.flow.readers.opening import damaged
from codonmesh.flow.readers.typed import Columns
from codonmesh.model.errors import InputError

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_COMMENT = re.compile(rf"({_QUOTED})|%.*")
_BETWEEN_VALUES = re.compile(rf"({_QUOTED})|\s*,\s*|\s+")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{|\w+)\s*(.*)", re.IGNORECASE)
# The fields of Java's SimpleDateFormat, and strptime's.
_DATE_FIELDS = {
    **{"y{3,}|y": "%Y", "yy": "%y", "M{4,}": "%B", "MMM": "%b", "MM?": "%m", "d+": "%d"},
    **{"D+": "%j", "E{4,}": "%A", "E+": "%a", "H+": "%H", "h+": "%I", "a+": "%p", "m+": "%M"},
    **{"s+": "%S", "S+": "%f", "[XZ]+": "%z", "z+": "%Z"},
}


def arff_columns(path: Path, expected: Sequence[str]) -> Columns:
    formats: dict[int, str] = {}
    with path.open(encoding="utf-8-sig") as file, damaged("a plain table in ARFF"):
        content = arff.load(_plain_lines(file, formats))
    names, kinds = zip(*content["attributes"], strict=True)
    columns = [
        np.array(cells, np.float64 if kind == "NUMERIC" else object)
        for cells, kind in zip(zip(*content["data"], strict=True), kinds, strict=False)
    ]
    for at, form in formats.items() if columns else ():
        columns[at] = _dates(columns[at], form, names[at])
    return Columns(names, columns, {at for at, kind in enumerate(kinds) if isinstance(kind, list)})


def _plain_lines(lines: Iterable[str], formats: dict[int, str]) -> Iterator[str]:
    """Lines with no comments, and commas between values. `formats` gets those of dates."""
    column = 0
    for line in lines:
        line = (_COMMENT.sub(r"\1", line) if "%" in line else line).strip()
        if attribute := _ATTRIBUTE.fullmatch(line):
            name, kind, rest = attribute[1], attribute[2].lower(), attribute[3]
            if kind == "date" and rest:
                formats[column] = re.sub(r"\\(.)", r"\1", rest[1:-1]) if rest[0] in "'\"" else rest
            if kind == "{":
                kind = "{" + _with_commas(rest.removesuffix("}").strip()) + "}"
            # To Weka an integer is any number.
            kind = {"date": "string", "integer": "numeric", "real": "numeric"}.get(kind, kind)
            yield f"@attribute {name} {kind}"
            column += 1
        elif line.lower().startswith("@relation"):
            yield "@relation unused"
        else:
            yield line if line.startswith("{") else _with_commas(line)


def _with_commas(values: str) -> str:
    spaced = " " in values or "\t" in values
    return _BETWEEN_VALUES.sub(lambda found: found[1] or ",", values) if spaced else values


def _dates(cells: np.ndarray, form: str, name: str) -> np.ndarray:
    def field(found: re.Match[str]) -> str:
        if found[1] is not None:
            return found[1] or "'"
        known = (ours for java, ours in _DATE_FIELDS.items() if re.fullmatch(java, found[0]))
        return next(known, found[0])

    pattern = re.sub(r"'([^']*)'|([A-Za-z])\2*", field, form.replace("%", "%%"))
    moments: dict[str | None, datetime | None] = {None: None}
    for row, cell in enumerate(cells, 1):
        if cell not in moments:
            try:
                moment = datetime.strptime(cell, pattern)
                moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
            except (ValueError, OverflowError, re.error):
                raise InputError(
                    f"row {row}, column {name!r}: {cell[:60]!r} is not a date of the form {form!r}"
                ) from None
            moments[cell] = moment.replace(tzinfo=None)
    return np.array([moments[cell] for cell in cells], "M8[us]")
