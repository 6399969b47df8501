"""The sheet of an Excel or OpenDocument workbook that holds the table."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from codonmesh.flow.readers.layout import Record
from codonmesh.flow.readers.opening import damaged, library
from codonmesh.flow.readers.options import ReadOptions
from codonmesh.flow.readers.table import CELLS
from codonmesh.model.dataset import label_text
from codonmesh.model.errors import InputError
from codonmesh.model.support.words import listed


@dataclass(frozen=True)
class Worksheet:
    cells: list[list[Any]]
    separator: str = ""

    @classmethod
    def open(cls, path: Path, options: ReadOptions) -> "Worksheet":
        options.refuse_those_of_text_files()
        calamine, name = library("python_calamine", "Excel", "tables"), options.sheet
        with damaged("a workbook"), calamine.load_workbook(path) as workbook:
            every = workbook.sheet_names
            if name not in (None, *every):
                raise InputError(f"`sheet`: there is no {name!r}; the file has {listed(every)}")
            sheets = [
                workbook.get_sheet_by_name(each, load_merged_cells=False)
                for each in ([name] if name else every)
            ]
            tables = [each for each in sheets if min(each.height, each.width) > 1] or sheets[:1]
            if len(tables) > 1:
                several = listed([each.name for each in tables])
                raise InputError(f"each of the sheets {several} holds a table; give `sheet`")
            sheet = tables[0]
            CELLS.check(sheet.total_height * sheet.width)
            first_row = sheet.start[0] if sheet.start else 0
            return cls([[]] * first_row + sheet.to_python())

    def records(self) -> Iterator[Record]:
        return ((at + 1, list(map(_text, row))) for at, row in enumerate(self.cells))

    def comment(self, line: int) -> list[str]:
        return []

    def rows(self, sample: list[list[str]]) -> int:
        return len(self.cells)


def _text(cell: object) -> str:
    """A cell as a CSV would have it, where a day and two hours are 26:00:00."""
    if not isinstance(cell, timedelta):
        return label_text(cell)
    hours, rest = divmod(abs(cell), timedelta(hours=1))
    return f"{'-' * (cell.days < 0)}{hours}{str(rest)[1:]}"
