"""A table, whatever held it: its columns' names, its first rows, and all its cells in chunks."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from codonmesh.flow.readers import cells
from codonmesh.model.errors import InputError
from codonmesh.model.support import limits
from codonmesh.model.support.words import listed

CELLS = limits.Limit("the number of cells", 1 << 28, least=0)
SAMPLE_ROWS = 1000
# Part of a column: text, or an array if the container knew that it holds numbers.
Cells = Sequence[str] | np.ndarray
# Some rows' line numbers, and the cells of each column.
Chunk = tuple[Sequence[int], Sequence[Cells]]


@dataclass(frozen=True)
class Table:
    """`names` is empty if there is no header. `sample` holds the first rows, as text.

    `rows` is about how many there are. `decimal` is the decimal mark, and `decimal_shown` says
    whether the cells or an option showed it. `text` are columns known to hold categories.
    `place` is how a message points at a line. `label` is the column of labels, if that is known.
    """

    names: Sequence[str]
    width: int
    sample: Sequence[Sequence[str]]
    rows: int
    chunks: Callable[[], Iterator[Chunk]]
    decimal: str = "."
    decimal_shown: bool = False
    text: frozenset[int] = frozenset()
    place: Callable[[int], str] = "line {}".format
    label: int | None = None

    @cached_property
    def _columns(self) -> dict[tuple[bool, str], list[int]]:
        columns = defaultdict(list)
        for column, name in enumerate(self.names):
            columns[True, name].append(column)
            columns[False, cells.name_key(name)].append(column)
        return columns

    def match(self, name: str) -> int | None:
        """The column of this name, or failing that the one that differs in case or spacing."""
        found = self._columns.get((True, name)) or self._columns.get((False, cells.name_key(name)))
        if not (name and found):
            return None
        if len(found) > 1:
            raise InputError(f"{len(found)} columns are named {name!r}; give each its own name")
        return found[0]

    def find(self, name: str, option: str) -> int:
        """The column that an option gives, by name or by number."""
        column = self.match(name)
        if column is None and name.isdecimal() and 1 <= int(name) <= self.width:
            column = int(name) - 1
        if column is None:
            have = listed(self.names) if self.names else f"no header, so use 1 to {self.width}"
            raise InputError(f"`{option}`: there is no column {name!r}; the file has {have}")
        return column

    def name(self, column: int) -> str:
        return self.names[column] if self.names else ""

    def title(self, column: int) -> str:
        """How a message names a column."""
        return f"column {self.name(column)[:60]!r}" if self.name(column) else f"column {column + 1}"

    def first_cells(self, column: int) -> list[str]:
        return [row[column] for row in self.sample]
