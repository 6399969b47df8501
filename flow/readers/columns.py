"""What a column holds, and its cells as numbers or as indices into its words.

A column's kind is None for words. Numbers have the kind "", `DATE`, or a unit such as "#cm".
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count

import numpy as np

from codonmesh.flow.readers import cells, dates
from codonmesh.flow.readers.gaps import with_gaps
from codonmesh.flow.readers.options import DATE_ORDERS
from codonmesh.flow.readers.table import Cells, Table
from codonmesh.model.data.reading import DATE
from codonmesh.model.dataset import label_text
from codonmesh.model.errors import InputError

_JUDGED_CELLS = 1000
_FEW_VALUES, _FEW_UNITS, _FEW_CODES = 5, 3, 2
_CODE = re.compile(r"[A-Za-z].{0,30}\d|\d.{0,30}[A-Z]")
_TWO_CAPITALS = re.compile("[A-Z]{2}")


def column_kind(counts: Mapping[str, int]) -> str | None:
    """What a column with these counts of cells is meant to hold, stray words and all."""
    judged = Counter(counts).most_common(_JUDGED_CELLS)
    present = {cell: times for cell, times in judged if not cells.is_missing_number(cell)}

    def are_most(some: Sequence[str]) -> bool:
        rows = sum(map(present.__getitem__, some))
        return bool(some) and (2 * rows >= sum(present.values()) or 2 * len(some) > len(present))

    if present and all(cell.strip().lower() in cells.TRUTHS for cell in present):
        return ""
    numbers = [cell for cell in present if cells.is_number(cell)]
    others = present.keys() - numbers
    if are_most(numbers):
        if others and len(present) <= _FEW_VALUES and min(map(present.__getitem__, others)) > 1:
            # A few grades, such as 2, 4 and 5more.
            return None
        # Whole numbers among codes such as XY700 are codes too.
        codes = sum(bool(_CODE.match(cell.strip())) for cell in others)
        return None if codes > _FEW_CODES and all(n.strip().isdecimal() for n in numbers) else ""
    if are_most([cell for cell in others if dates.is_date(cell)]):
        return DATE
    with_unit = {cell: unit for cell in present if (unit := cells.split_unit(cell)[1])}
    units = Counter(with_unit.values())
    if len(present) > _FEW_VALUES and len(units) <= _FEW_UNITS and are_most([*numbers, *with_unit]):
        return units.most_common(1)[0][0]
    return None


def fits_kind(cell: str, kind: str) -> bool:
    """Whether a cell is like those of a column of numbers of this kind."""
    if kind == DATE:
        return dates.is_date(cell)
    plain = cells.is_number(cell) or cell.strip().lower() in cells.TRUTHS
    return plain or (bool(kind) and cells.split_unit(cell)[1] == kind)


class Column:
    """One column of a table. `missing` has further words for a gap; `advice` ends a refusal."""

    def __init__(self, table: Table, at: int, missing: Sequence[str], advice: str = "") -> None:
        self.table, self.at, self.advice = table, at, advice
        self.missing = {word.strip().lower() for word in missing}
        self.parts: list[np.ndarray] = []

    def parse_all(
        self, lines: Sequence[int], chunk: Sequence[str], kind: str = "", order: str = ""
    ) -> np.ndarray:
        """`parse` for each cell, but far quicker if all are plain numbers."""
        comma = self.table.decimal == ","
        with suppress(ValueError):
            # Among decimal commas a point needs a closer look, so it is made to fail here.
            plain = [c.replace(".", "?").replace(",", ".") for c in chunk] if comma else chunk
            if "" in plain:
                plain = [cell or "nan" for cell in plain]
            values = np.fromiter(map(float, plain), np.float64, len(chunk))
            # Python reads 1_0 as 10.
            if kind != DATE and not np.isinf(values).any() and "_" not in "".join(chunk):
                return values
        # Each distinct cell is parsed once, and a fault is reported at its first line.
        first_lines = dict(zip(reversed(chunk), reversed(lines), strict=True))
        parsed = {c: self.parse(first_lines[c], c, kind, order) for c in dict.fromkeys(chunk)}
        return np.fromiter(map(parsed.__getitem__, chunk), np.float64, len(chunk))

    def parse(self, line: int, cell: str, kind: str = "", order: str = "") -> float:
        """The number in a cell, or NaN for a gap. `order` is that of a date's day and month."""
        if cells.is_missing_number(cell) or cell.strip().lower() in self.missing:
            return math.nan
        if kind == DATE:
            value = dates.days(cell, order or DATE_ORDERS[0])
            if value is not None:
                return value
            fault = f"is not a {order} date" if dates.is_date(cell) else "is not a date"
            raise self._refusal(line, cell, fault, self.advice)
        if (truth := cells.TRUTHS.get(cell.strip().lower())) is not None:
            return truth
        digits, unit = cells.split_unit(cell) if kind else (cell, "")
        value = cells.number(digits, self.table.decimal)
        if unit not in ("", kind):
            fault = f"is not in the unit {kind.replace('#', ' ').strip()!r}"
            raise self._refusal(line, cell, fault, self.advice)
        if value is None and cells.is_number(digits):
            fault = "has another decimal mark than the rest"
            raise self._refusal(line, cell, fault, ", or give `decimal`")
        if value is None:
            advice = f", or give `missing` if it means a gap{self.advice}"
            raise self._refusal(line, cell, "is not a number", advice)
        if math.isinf(value) and any(map(str.isdigit, cell)):
            raise self._refusal(line, cell, "is too large", "")
        return value

    def _refusal(self, line: int, cell: str, fault: str, advice: str) -> InputError:
        return InputError(
            f"{self.table.place(line)}, {self.table.title(self.at)}: {cell.strip()[:60]!r} "
            f"{fault}; mend it or leave it empty{advice}"
        )


class NumberColumn(Column):
    """A column of plain numbers, converted a chunk at a time."""

    def add(self, lines: Sequence[int], chunk: Cells) -> None:
        if isinstance(chunk, np.ndarray):
            self.parts.append(with_gaps(chunk, self.missing))
        else:
            self.parts.append(with_gaps(self.parse_all(lines, chunk), self.missing))

    def numbers(self) -> np.ndarray:
        parts, self.parts = self.parts, []
        return np.concatenate(parts, dtype=np.float64)


class TextColumn(Column):
    """A column that is gathered as indices into its distinct cells, and understood at the end."""

    def __init__(self, table: Table, at: int, missing: Sequence[str], advice: str = "") -> None:
        super().__init__(table, at, missing, advice)
        self.index: dict[str, int] = defaultdict(count().__next__)

    def add(self, lines: Sequence[int], chunk: Cells) -> None:
        words = map(label_text, chunk.tolist()) if isinstance(chunk, np.ndarray) else chunk
        self.parts.append(np.fromiter(map(self.index.__getitem__, words), np.int32, len(chunk)))

    def counts(self) -> dict[str, int]:
        """How often each cell occurs, other than the further words for a gap."""
        times = np.bincount(np.concatenate(self.parts)).tolist()
        counts = dict(zip(self.index, times, strict=True))
        if self.missing:
            return {c: n for c, n in counts.items() if c.strip().lower() not in self.missing}
        return counts

    def cells(self) -> np.ndarray:
        return np.array(list(self.index), object)[np.concatenate(self.parts)]

    def numbers(self, lines: np.ndarray, kind: str, order: str) -> np.ndarray:
        codes = np.concatenate(self.parts)
        first_lines = lines[np.unique(codes, return_index=True)[1]].tolist()
        values = self.parse_all(first_lines, list(self.index), kind, order)
        return with_gaps(values, self.missing)[codes]

    def words(self, lines: np.ndarray, known: Sequence[str]) -> tuple[np.ndarray, list[str]]:
        """Each row's index among the words, or -1. Spellings in `known` win, then common ones."""
        codes, counts = np.concatenate(self.parts), self.counts()
        spellings = {cells.word_key(word): word for word in known}
        if len({word.lower() for word in known}) == len(known):
            # Capitals told no known codes apart, so they cannot be what tells a new one from them.
            spellings |= {each: word for word in known for each in (word.lower(), word.upper())}
        codes_of_two_letters = not known and "na" not in self.missing and self._are_codes(counts)
        words = {}
        for cell in sorted(counts, key=counts.__getitem__, reverse=True):
            word = cells.tidy(cell)
            last_alone = counts[cell] == 1 and codes[-1] == self.index[cell]
            if last_alone and word.lower() == "total" and word not in known:
                raise InputError(f"{self.table.place(lines[-1])} is a row of totals; remove it")
            if not cells.is_missing(word) or (
                word == "NA" and (codes_of_two_letters or word in known)
            ):
                word = self._canonical(word)
                words[cell] = spellings.setdefault(cells.word_key(word), word)
        names = sorted(set(words.values()))
        place = {name: code for code, name in enumerate(names)}
        return np.array([place.get(words.get(cell, ""), -1) for cell in self.index])[codes], names

    @staticmethod
    def _are_codes(counts: Mapping[str, int]) -> bool:
        """Among codes such as EU and AS, NA is one more: North America, or Namibia."""
        words = (cell.strip() for cell in counts if not cells.is_missing(cell))
        return len(counts) > 1 and all(map(_TWO_CAPITALS.fullmatch, words))

    def _canonical(self, word: str) -> str:
        """A spreadsheet may write the class 1 as 1.0 or 1,0."""
        whole, _, fraction = word.partition(self.table.decimal)
        if not (whole.removeprefix("-").isdecimal() and fraction.isdecimal()):
            return word
        return f"{whole}.{fraction}" if fraction.strip("0") else whole
