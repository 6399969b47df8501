"""Text files with a separator between cells: which separator, and the cells of each line."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from codonmesh.flow.readers import cells
from codonmesh.flow.readers.layout import Record
from codonmesh.flow.readers.options import ReadOptions
from codonmesh.model.errors import InputError

# Commas come late, since the others mean that a comma may be a decimal mark.
_SEPARATORS = "\t;|,"
_SEPARATOR_ROWS, _SEPARATOR_CELLS = 50, 20
# KEEL's files begin with lines like those of ARFF, and a Campbell logger's with one about itself.
_REMARK = re.compile(r'#[ #]|@(?:relation|attribute|inputs?|outputs?|data)\b|"?TOA5\b')


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str
    separator: str

    @classmethod
    def open(cls, path: Path, options: ReadOptions) -> "TextFile":
        with path.open("rb") as file:
            encoding = options.encoding or json.detect_encoding(file.read(4))
        plain = cls(path, encoding, options.separator or ",")
        if options.separator:
            return plain
        best = max((replace(plain, separator=each) for each in _SEPARATORS), key=cls._fitness)
        spaced, agreement = replace(plain, separator=" "), best._fitness()[0]
        return spaced if agreement < 0.5 < spaced._fitness()[0] else best if agreement else plain

    def _fitness(self) -> tuple[float, float]:
        """The fraction of the first rows that have equally many cells; then of cells, numbers."""
        with suppress(InputError):
            rows = [row for _, row in islice(self.records(), _SEPARATOR_ROWS) if any(row)]
            widths = Counter(len(row) for row in rows if len(row) > 1)
            if widths:
                numbers = [cells.is_number(cell) for row in rows for cell in row[:_SEPARATOR_CELLS]]
                return max(widths.values()) / len(rows), sum(numbers) / len(numbers)
        return 0, 0

    def records(self) -> Iterator[Record]:
        """Every row that is not a comment, with the number of its first line."""
        lines: list[str] = []
        read = 0

        def without_comments(file: Iterable[str]) -> Iterator[str]:
            nonlocal read
            for line in file:
                if lines or line[0] not in '#@"T' or not self._is_comment(line):
                    lines.append(line)
                    yield line
                else:
                    read += 1

        try:
            with self.path.open(encoding=self.encoding, newline="") as file:
                for row in self._split(without_comments(file)):
                    if len(lines) > 1:
                        # A quoted cell may span lines, but it has to end where a cell ends.
                        next(self._split(lines, strict=True))
                    yield read + 1, row
                    read += len(lines)
                    lines.clear()
        except UnicodeError:
            raise InputError(
                f"this is not {self.encoding} text; save it as CSV in UTF-8, or give `encoding`, "
                "such as cp1252"
            ) from None
        except LookupError:
            raise InputError(f"`encoding` {self.encoding} is not known") from None
        except csv.Error as error:
            raise InputError(f"line {read + 1} leaves a quote open ({error})") from None

    def comment(self, line: int) -> list[str]:
        """The cells of a line if it is a comment, since numpy.savetxt writes its header as one."""
        with self.path.open(encoding=self.encoding, newline="") as file:
            text = next(islice(file, line - 1, None), "") if line > 0 else ""
        with suppress(csv.Error):
            if text.startswith("#") and self._is_comment(text):
                return next(self._split([text.lstrip("# ")]), [])
        return []

    def rows(self, sample: list[list[str]]) -> int:
        """About how many rows there are, if the rest are as long as those of `sample`."""
        text = "".join(self.separator.join(row) + "\n" for row in sample)
        return self.path.stat().st_size * len(sample) // max(1, len(text.encode(self.encoding)))

    def _is_comment(self, line: str) -> bool:
        """A row whose first cell is like #ff0000 or #2 pencil is not one."""
        one_cell = self.separator == " " or self.separator not in line
        return bool(_REMARK.match(line)) or (line[0] == "#" and one_cell)

    def _split(self, lines: Iterable[str], strict: bool = False) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=strict)
