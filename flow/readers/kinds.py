"""The kinds of file that hold data, and the reader of each."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from codonmesh.flow.readers import archives, typed
from codonmesh.flow.readers.delimited import TextFile
from codonmesh.flow.readers.layout import Sheet, find_table
from codonmesh.flow.readers.opening import PACKED, plain_name, unpacked
from codonmesh.flow.readers.options import ReadOptions
from codonmesh.flow.readers.table import Table
from codonmesh.flow.readers.weka import arff_columns
from codonmesh.flow.readers.workbooks import Worksheet
from codonmesh.model.errors import InputError


@dataclass(frozen=True)
class Kind:
    """Its reader gives a `sheet` of text, typed `columns`, or `arrays`. Pictures have none."""

    name: str
    endings: str
    sheet: Callable[[Path, ReadOptions], Sheet] | None = None
    columns: Callable[[Path, Sequence[str]], typed.Columns] | None = None
    arrays: Callable[[Path], archives.Arrays] | None = None


KINDS = (
    TEXT := Kind("delimited text", ".csv .tsv .txt .dat .data", sheet=TextFile.open),
    EXCEL := Kind("Excel", ".xlsx .xlsm .xlsb .xls .ods", sheet=Worksheet.open),
    PARQUET := Kind("Parquet", ".parquet .pq", columns=typed.parquet_columns),
    Kind("ARFF", ".arff", columns=arff_columns),
    Kind("JSON records", ".jsonl .ndjson .json", columns=typed.json_columns),
    LIBSVM := Kind("libsvm", ".libsvm .svm .svmlight", columns=typed.libsvm_columns),
    Kind("numpy arrays", ".npz", arrays=archives.npz_arrays),
    NPY := Kind("one array", ".npy", arrays=archives.npy_arrays),
    Kind("MATLAB", ".mat", arrays=archives.matlab_arrays),
    Kind("HDF5", ".h5 .hdf5 .hdf", arrays=archives.hdf5_arrays),
    PICTURE := Kind("pictures", ".png .jpg .jpeg .bmp .gif .tif .tiff .webp .pgm .ppm .pbm"),
)
# Tables of text have any ending, so a file of no known kind is tried as one.
UNKNOWN = Kind("unknown", "", sheet=TextFile.open)
_NAMES = ", ".join(f"{kind.name} ({kind.endings.split()[0]})" for kind in KINDS)
WHAT_IS_READ = f"these kinds are read: {_NAMES}, and folders of tables, pictures or IDX files"
_BY_ENDING = {ending: kind for kind in KINDS for ending in kind.endings.split()}
# libsvm's own files have no ending.
_LIBSVM_START = re.compile(rb"(?:#.*\n)*[-+.\d]+(?:[ \t]+\d+:[-+.\deE]+){2}\s")
# Text has no run of zero bytes. The archives of time series have lines that would pass for rows.
_NOT_A_TABLE = re.compile(rb"\0{4}|^@problemname\b", re.IGNORECASE | re.MULTILINE)


def kind_of(path: Path) -> Kind:
    """Only a table may be compressed."""
    kind = _BY_ENDING.get(plain_name(path).suffix.lower(), UNKNOWN)
    return kind if kind.sheet or kind.columns or path.suffix.lower() not in PACKED else UNKNOWN


@contextmanager
def open_file(
    source: Path, options: ReadOptions, expected: Sequence[str], usual_decimal: str
) -> Iterator[Table]:
    """The table in a file. The other arguments are those of `find_table`."""
    kind = kind_of(source)
    if kind is not EXCEL:
        options.refuse(["sheet"], "a workbook")
    if not source.is_file():
        raise InputError(f"it cannot be read; {WHAT_IS_READ}")
    with unpacked(source) as path:
        with path.open("rb") as file:
            start = file.read(1 << 14)
        if kind in (TEXT, UNKNOWN) and not options.separator and _LIBSVM_START.match(start):
            kind = LIBSVM
        if kind.columns:
            yield typed.typed_table(kind.columns(path, expected), options, usual_decimal)
            return
        if not kind.sheet or (kind is UNKNOWN and _NOT_A_TABLE.search(start)):
            raise InputError(f"it cannot be read; {WHAT_IS_READ}")
        try:
            yield find_table(kind.sheet(path, options), options, expected, usual_decimal)
        except InputError as error:
            if kind is not UNKNOWN:
                raise
            raise InputError(f"{error}. It was taken for {TEXT.name}; {WHAT_IS_READ}") from None
