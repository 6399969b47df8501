"""Finding the table among the rows of a CSV or a sheet: its start, its header, its decimal mark.

Each is judged from the first rows. Where they leave doubt, the message names the option to give.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import Protocol

from codonmesh.flow.readers import cells
from codonmesh.flow.readers.columns import column_kind, fits_kind
from codonmesh.flow.readers.options import ReadOptions
from codonmesh.flow.readers.table import SAMPLE_ROWS, Chunk, Table
from codonmesh.model.errors import InputError
from codonmesh.model.support import limits
from codonmesh.model.support.words import counted

# A row's line number in the file, and its cells.
Record = tuple[int, list[str]]

_SAMPLE_CELLS, _FEWEST_SAMPLE_ROWS = 100_000, 50
_MOST_UNIT_ROWS = 3
_CHUNK_CELLS, _FEWEST_CHUNK_ROWS = 1 << 13, 64


class Sheet(Protocol):
    """Rows of text, with titles and blank rows still among them. A workbook has no `separator`."""

    @property
    def separator(self) -> str: ...

    def records(self) -> Iterator[Record]: ...

    def comment(self, line: int) -> list[str]: ...

    def rows(self, sample: list[list[str]]) -> int: ...


def find_table(
    sheet: Sheet, options: ReadOptions, expected: Sequence[str] = (), usual_decimal: str = ""
) -> Table:
    """The table in `sheet`. Its header may hold the names `expected`.

    `usual_decimal` is the mark to assume where the cells leave doubt.
    """
    head = _head(sheet)
    if not head:
        raise InputError("there are no rows")
    usual = Counter(len(row) for _, row in reversed(head)).most_common(1)[0][0]
    full = [row for _, row in head if len(row) == usual]
    used = [column for column in range(usual) if any(row[column].strip() for row in full)]
    width = used[-1] + 1
    limits.INPUTS.check(width, "the columns")
    if sheet.separator == "\t":
        head = [(line, _without_doubled_tabs(row, width)) for line, row in head]
    head = _with_row_names_headed(head, width)

    def starts_table(row: list[str]) -> bool:
        return len(row) >= width and 2 * _filled(row) > len(used)

    start = next((at for at, (_, row) in enumerate(head) if starts_table(row)), 0)
    first, *body = (row[:width] for _, row in head[start:] if len(row) >= width)
    header = options.header
    if header is None:
        header = _is_header(head[start][0], first, body, expected)
    if header:
        if _filled(head[start][1][width:]):
            raise _ragged(head[start], width)
        headings = [first, *_rows_of_units(body, options.missing)]
        names, first_line = first, head[start][0] + 1
        body = [row for row in body if row not in headings]
        if all(row[:width] in headings for _, row in head[start:]):
            raise InputError("there are no rows below the header")
    else:
        # With no header to mark the start, only a plain title may be passed over.
        start = next(at for at, (_, row) in enumerate(head) if at == start or not _is_title(row))
        first_line, body = head[start][0], [first, *body]
        names = sheet.comment(first_line - 1) if options.header is None else []
        if len(names) != width or any(map(cells.is_number, names)):
            names = []
        headings = [names] if names else []
    names = [cells.tidy(name) for name in names]
    customary = "," if sheet.separator == ";" else "."
    every_cell = (cell for row in body for cell in row)
    decimal, shown = cells.decimal_mark(every_cell, options.decimal, usual_decimal, customary)

    def chunks() -> Iterator[Chunk]:
        rows = _rows(sheet, width, headings, first_line)
        while chunk := list(islice(rows, max(_FEWEST_CHUNK_ROWS, _CHUNK_CELLS // width))):
            lines, by_row = zip(*chunk, strict=True)
            yield lines, list(zip(*by_row, strict=True))

    place = ("line {}" if sheet.separator else "row {}").format
    return Table(names, width, body, sheet.rows(body), chunks, decimal, shown, place=place)


def _head(sheet: Sheet) -> list[Record]:
    """The first rows that are not blank."""
    head, size = [], 0
    for record in islice((each for each in sheet.records() if _filled(each[1])), SAMPLE_ROWS):
        head.append(record)
        size += len(record[1])
        if size > _SAMPLE_CELLS and len(head) >= _FEWEST_SAMPLE_ROWS:
            break
    return head


def _rows(sheet: Sheet, width: int, headings: list[list[str]], first_line: int) -> Iterator[Record]:
    """Every row of the table, cut to its width. Files joined end to end repeat the `headings`.

    A row of empty cells between others is a row whose values are all missing.
    """
    headings = [list(map(cells.tidy, row)) for row in headings]
    starts = {row[0] for row in headings}
    empty: list[int] = []
    for line, row in sheet.records():
        if line < first_line:
            continue
        if not any(map(str.strip, row)):
            if max(1, len(row)) >= width:
                empty.append(line)
            continue
        if len(row) != width:
            row = _without_doubled_tabs(row, width) if sheet.separator == "\t" else row
            if len(row) < width or _filled(row[width:]):
                raise _ragged((line, row), width)
            row = row[:width]
        if empty:
            yield from ((each, [""] * width) for each in empty)
            empty.clear()
        if row[0].strip() not in starts or list(map(cells.tidy, row)) not in headings:
            yield line, row


def _rows_of_units(body: list[list[str]], missing: Sequence[str]) -> list[list[str]]:
    """The rows under a header that have words above numbers, and no cell like those below it."""
    below = body[_MOST_UNIT_ROWS:] or body[-1:]

    def is_units(row: list[str]) -> bool:
        if any(map(cells.is_number, row)):
            return False
        units = False
        for cell, *others in zip(map(str.strip, row), *below, strict=True):
            if cell and not (cells.is_missing_number(cell) or cell in missing):
                counts = Counter(map(str.strip, others))
                kind = column_kind(counts)
                if cell in counts if kind is None else fits_kind(cell, kind):
                    return False
                # A spreadsheet's #DIV/0! and a mistyped number are faults, not units.
                units |= kind is not None and not (cell[0].isdigit() or cell.endswith("!"))
        return units

    return list(takewhile(is_units, body[:_MOST_UNIT_ROWS]))


def _without_doubled_tabs(row: list[str], width: int) -> list[str]:
    """People line up columns with further tabs. Such a row is clear if it has a cell for each."""
    return [cell for cell in row if cell.strip()] if len(row) > width == _filled(row) else row


def _with_row_names_headed(head: list[Record], width: int) -> list[Record]:
    """R writes no name above its row names, which all differ and are words or whole numbers."""
    (line, first), names = head[0], [row[0].strip() for _, row in head[1:]]
    one_short = 1 < _filled(first) == len(first) == width - 1
    if not one_short or len(set(names)) < len(names) or any(map(cells.is_number, first)):
        return head
    # If a header follows, the short line is a title.
    headed = any(map(cells.is_number, head[-1][1])) > any(map(cells.is_number, head[1][1]))
    plain = all(name.isdecimal() or not cells.is_number(name) for name in names)
    return [(line, ["", *first]), *head[1:]] if plain and not headed else head


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _is_title(row: Sequence[str]) -> bool:
    return _filled(row) == 1 and bool(row[0].strip()) and not cells.is_number(row[0])


def _ragged(record: Record, width: int) -> InputError:
    line, row = record
    shown = " | ".join(row)
    shown = shown if len(shown) <= 60 else shown[:60] + "…"
    return InputError(
        f"line {line} has {counted(len(row), 'cell')}, but the other rows have {width}: {shown!r}"
    )


def _is_header(
    line: int, first: list[str], body: Sequence[Sequence[str]], expected: Sequence[str]
) -> bool:
    """Each column votes on whether its first cell is like the ones below."""
    keys = set(map(cells.name_key, first)) & set(map(cells.name_key, expected))
    if 2 * len(keys - {""}) > len(first):
        return True
    # pandas heads unnamed columns 0, 1, 2 and so on.
    numbered = [cell.strip() for cell in first[not first[0].strip() : -1]]
    if len(numbered) > 2 and numbered == list(map(str, range(len(numbered)))):
        return True
    others = [row for row in body if row != first]
    copies = len(body) - len(others)
    unlike: list[str] = []
    like_numbers: list[str] = []
    like_words: list[str] = []
    for cell, *below in zip(first, *others, strict=True):
        counts = Counter(cells.tidy(other) for other in below if not cells.is_missing(other))
        if cells.is_missing(cell) or not counts:
            continue
        if (kind := column_kind(counts)) is not None:
            if not cells.is_missing_number(cell):
                (like_numbers if fits_kind(cell, kind) else unlike).append(cell)
        elif cells.tidy(cell) in counts:
            like_words.append(cell)
        elif min(counts.values()) > 2 * (1 + copies):
            unlike.append(cell)
    # A column's name may well be one of its words, so those votes can be outnumbered.
    like = like_numbers or like_words * (len(like_words) >= len(unlike))
    if unlike and like:
        raise InputError(
            f"line {line} may or may not be a header: {unlike[0][:60]!r} is unlike its column, but "
            f"{like[0][:60]!r} is like its own; mend the line, or give `header=True` or "
            "`header=False`"
        )
    return bool(unlike) if unlike or like else not (copies or any(map(cells.is_number, first)))
