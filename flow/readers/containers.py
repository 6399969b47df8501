"""Whatever holds a table, opened as a `Table`: text, gzip, Excel, Parquet, ARFF or a data frame."""

import gzip
import re
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from codonmesh.flow.readers.cells import decimal_mark, tidy
from codonmesh.flow.readers.delimited import TextFile
from codonmesh.flow.readers.layout import Record, find_table
from codonmesh.flow.readers.options import ReadOptions
from codonmesh.flow.readers.table import SAMPLE_ROWS, Cells, Chunk, Table
from codonmesh.model import limits
from codonmesh.model.dataset import label_text
from codonmesh.model.errors import InputError, ToolError
from codonmesh.model.words import listed

CELLS = limits.Limit("the number of cells", 1 << 28, least=0)
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_UNREAD = (".json", ".zip", ".pkl", ".mat", ".h5", ".bz2", ".xz", ".tar", ".npz", ".npy")
_SAMPLE_CELLS = 100_000
_ARFF_DATE = re.compile(r"""^(@attribute\s+(?:'[^']*'|"[^"]*"|\S+))\s+date\b.*""", re.IGNORECASE)


def is_frame(source: object) -> bool:
    """Whether this is a data frame, of pandas or of a library like it."""
    return hasattr(source, "columns") and hasattr(source, "to_numpy")


@contextmanager
def open_table(
    source: Any, options: ReadOptions, expected: Sequence[str] = (), usual_decimal: str = ""
) -> Iterator[Table]:
    """The table in a file or a data frame. The other arguments are those of `find_table`."""
    if is_frame(source) or source.suffix.lower() not in _WORKBOOKS:
        options.refuse(["sheet"], "a workbook")
    if is_frame(source):
        yield _typed_table(*_frame_columns(source), options, usual_decimal)
        return
    with unpacked(source) as path:
        kind = path.suffix.lower()
        if kind in _UNREAD or "-ubyte" in path.name or not path.is_file():
            raise InputError(
                "it cannot be read; give a CSV, Excel, Parquet or ARFF file, an .npz, "
                "or a folder of IDX files"
            )
        if kind in (".parquet", ".pq"):
            yield _typed_table(*_parquet_columns(path), options, usual_decimal)
        elif kind == ".arff":
            yield _typed_table(*_arff_columns(path), options, usual_decimal)
        elif kind in _WORKBOOKS:
            options.refuse_those_of_text_files()
            yield find_table(_Worksheet.open(path, options.sheet), options, expected, usual_decimal)
        else:
            yield find_table(TextFile.open(path, options), options, expected, usual_decimal)


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """The file itself or, of a `.gz`, its contents in a scratch file."""
    limits.FILE_BYTES.check(path.stat().st_size)
    if path.suffix.lower() != ".gz":
        yield path
        return
    with tempfile.TemporaryDirectory() as scratch:
        inner = Path(scratch, "unpacked " + path.stem)
        try:
            with gzip.open(path) as packed, inner.open("wb") as file:
                while piece := packed.read(1 << 24):
                    limits.FILE_BYTES.check(file.tell() + len(piece))
                    file.write(piece)
        except (gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise InputError(f"it is cut off, damaged or not a gzip file ({error})") from None
        yield inner


def _extra(module: str, kind: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise ToolError(
            f"{kind} files need the extra `tables`; install it with `pip install '.[tables]'` "
            "in codonmesh's folder, or save the table as CSV"
        ) from None


@dataclass(frozen=True)
class _Worksheet:
    """The one sheet of a workbook that holds the table."""

    cells: list[list[Any]]
    separator: str = ""

    @classmethod
    def open(cls, path: Path, name: str | None) -> "_Worksheet":
        calamine = _extra("python_calamine", "Excel")
        try:
            with calamine.load_workbook(path) as workbook:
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
        except calamine.CalamineError as error:
            raise InputError(f"it is cut off, damaged or not a workbook ({error})") from None

    def records(self) -> Iterator[Record]:
        return ((at + 1, list(map(label_text, row))) for at, row in enumerate(self.cells))

    def comment(self, line: int) -> list[str]:
        return []

    def rows(self, sample: list[list[str]]) -> int:
        return len(self.cells)


# A table's names, its columns, and which of them the container calls categories.
_Typed = tuple[list[str], list[np.ndarray], set[int]]


def _parquet_columns(path: Path) -> _Typed:
    arrow, parquet = _extra("pyarrow", "Parquet"), _extra("pyarrow.parquet", "Parquet")
    try:
        with parquet.ParquetFile(path) as file:
            CELLS.check(file.metadata.num_rows * file.metadata.num_columns)
            table = file.read()
        # pandas writes a frame's index last, where it would be taken for the label.
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        table = table.select(sorted(table.column_names, key=lambda name: name not in index))
        table = table.drop_columns([n for n in table.column_names if n.startswith("__index_level")])
        coded = {at for at, each in enumerate(table.schema) if arrow.types.is_dictionary(each.type)}
        columns = [
            (each.cast(each.type.value_type) if at in coded else each).to_numpy()
            for at, each in enumerate(table.columns)
        ]
    except (arrow.ArrowException, OSError) as error:
        raise InputError(f"it is cut off, damaged or not a Parquet file ({error})") from None
    return table.column_names, columns, coded


def _arff_columns(path: Path) -> _Typed:
    import arff

    try:
        with path.open(encoding="utf-8-sig") as file:
            # The library takes no dates, and ours are read from text in any case.
            content = arff.load(_ARFF_DATE.sub(r"\1 string", line) for line in file)
    except (arff.ArffException, ValueError, LookupError) as error:
        raise InputError(
            f"it is cut off, damaged, or ARFF of a kind that is not a plain table ({error})"
        ) from None
    names, kinds = [name for name, _ in content["attributes"]], content["attributes"]
    columns = [
        np.array(cells, np.float64 if kind in ("NUMERIC", "REAL", "INTEGER") else object)
        for cells, (_, kind) in zip(zip(*content["data"], strict=True), kinds, strict=False)
    ]
    return names, columns, {at for at, (_, kind) in enumerate(kinds) if isinstance(kind, list)}


def _frame_columns(frame: Any) -> _Typed:
    names = list(frame.columns)
    if len(set(names)) < len(names):
        raise InputError("two columns have one name; give each its own")
    series = [frame[name] for name in names]
    coded = {at for at, each in enumerate(series) if str(each.dtype).lower().startswith("categor")}
    return list(map(str, names)), [each.to_numpy() for each in series], coded


def _typed_table(
    names: list[str], columns: list[np.ndarray], coded: set[int], options: ReadOptions, usual: str
) -> Table:
    options.refuse_those_of_text_files()
    options.refuse(["header"], "a CSV or a worksheet")
    rows = len(columns[0]) if columns else 0
    if not rows:
        raise InputError("there are no rows")
    limits.INPUTS.check(len(columns), "the columns")

    def cells(column: np.ndarray) -> Cells:
        if column.dtype.kind == "m":
            return column / np.timedelta64(1, "s")
        if column.dtype.kind == "M":
            return column.astype("M8[us]").astype(str).tolist()
        return column if column.dtype.kind in "iuf" else list(map(label_text, column.tolist()))

    def chunks() -> Iterator[Chunk]:
        yield range(1, rows + 1), list(map(cells, columns))

    few = int(np.clip(_SAMPLE_CELLS // len(columns), 50, SAMPLE_ROWS))
    sample = list(zip(*(map(label_text, cells(each[:few])) for each in columns), strict=True))
    tidied = list(map(tidy, names))
    worded = [at for at, each in enumerate(columns) if each.dtype.kind in "OUS" and at not in coded]
    mark, shown = decimal_mark((row[at] for row in sample for at in worded), options.decimal, usual)
    return Table(tidied, len(columns), sample, rows, chunks, mark, shown, frozenset(coded), "row")
