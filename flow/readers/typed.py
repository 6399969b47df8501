"""Containers that know their columns' types: Parquet, JSON, libsvm and data frames.

Each reader is given the names that earlier data had, with its label's last.
"""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from codonmesh.flow.readers.cells import decimal_mark, tidy
from codonmesh.flow.readers.opening import damaged, library
from codonmesh.flow.readers.options import ReadOptions
from codonmesh.flow.readers.table import CELLS, SAMPLE_ROWS, Cells, Chunk, Table
from codonmesh.model.dataset import label_text
from codonmesh.model.errors import InputError
from codonmesh.model.support import limits

_SAMPLE_CELLS = 100_000
_NEXT_VALUE = re.compile(r"(?:\s|(?:#|//).*)*+(?=.)")


@dataclass(frozen=True)
class Columns:
    """`coded` are those that the container calls categories, and `label` its labels, if it says."""

    names: Sequence[str]
    columns: Sequence[np.ndarray]
    coded: Collection[int] = ()
    label: int | None = None


def parquet_columns(path: Path, expected: Sequence[str], parts: Sequence[Path] = ()) -> Columns:
    """One file, or the `parts` in a folder, where a subfolder such as site=A gives a column."""
    arrow, datasets = (
        library(each, "Parquet", "tables") for each in ("pyarrow", "pyarrow.dataset")
    )
    with damaged("a Parquet file"):
        files = [str(each.absolute()) for each in parts or [path]]
        base = {"partitioning": "hive", "partition_base_dir": str(path.absolute())} if parts else {}
        whole = datasets.dataset(files, format="parquet", **base)
        if len({frozenset(each.physical_schema.names) for each in whole.get_fragments()}) > 1:
            raise InputError("its files do not all have the same columns")
        CELLS.check(whole.count_rows() * len(whole.schema))
        table = whole.to_table()
        # pandas writes a frame's index last, where it would be taken for the label.
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        table = table.select(sorted(table.column_names, key=lambda name: name not in index))
        table = table.drop_columns([n for n in table.column_names if n.startswith("__index_level")])
        coded = {at for at, each in enumerate(table.schema) if arrow.types.is_dictionary(each.type)}
        columns = []
        for at, column in enumerate(table.columns):
            if arrow.types.is_time64(column.type):
                column = column.cast(arrow.time64("us"), safe=False)
            columns.append(
                (column.cast(column.type.value_type) if at in coded else column).to_numpy()
            )
    return Columns(table.column_names, columns, coded)


def json_columns(path: Path, expected: Sequence[str]) -> Columns:
    """A list of records, or a record on each line. Nested values get names such as accel.x."""
    with damaged("JSON"):
        content = path.read_bytes()
        records = _json_values(content.decode(json.detect_encoding(content)))
        if len(records) == 1 and isinstance(records[0], list):
            records, whole = records[0], False
        else:
            # A .json of one nested object is a document of some other kind.
            whole = len(records) == 1 and path.suffix.lower() == ".json"
        rows = [_flat(each) for each in records if isinstance(each, dict)]
    if len(rows) < len(records) or (whole and rows != records):
        raise InputError(
            'JSON must be a list of records such as {"size": 3, "label": "a"}, or one on each line'
        )
    layouts = [keys for keys, _ in Counter(map(tuple, rows)).most_common()] or [()]
    # Keys that most records lack come first, where they are not taken for the label.
    usual = dict.fromkeys(layouts[0])
    names = [*dict.fromkeys(key for keys in layouts for key in keys if key not in usual), *usual]
    CELLS.check(len(rows) * len(names))
    return Columns(names, [_json_column([row.get(name) for row in rows]) for name in names])


def _json_values(text: str) -> list[Any]:
    decoder, values, end = json.JSONDecoder(), [], 0
    while start := _NEXT_VALUE.match(text, end):
        value, end = decoder.raw_decode(text, start.end())
        values.append(value)
    return values


def _flat(record: dict[Any, Any] | list[Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for key, value in record.items() if isinstance(record, dict) else enumerate(record):
        if isinstance(value, dict | list):
            flat.update(_flat(value, f"{prefix}{key}."))
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def _json_column(values: list[Any]) -> np.ndarray:
    return np.array(values, None if {*map(type, values)} <= {int, float} else object)


def libsvm_columns(path: Path, expected: Sequence[str]) -> Columns:
    """Columns are named by their indices. One that earlier data had is 0 if no row gives it."""
    from sklearn.datasets import load_svmlight_file

    with damaged("in the format of libsvm"):
        values, labels = load_svmlight_file(str(path), zero_based=True)
    known = [int(name) for name in expected[:-1] if name.isdecimal()]
    first, end = int(values.indices.min(initial=1)), values.shape[1]
    if known and (first - min(known), end - 1 - max(known)) in ((1, 1), (-1, -1)):
        raise InputError(f"its indices count from {first}, but those of training from {min(known)}")
    first, end = min([first, *known]), max([end, *(index + 1 for index in known)])
    limits.INPUTS.check(end, "the columns")
    CELLS.check(len(labels) * end)
    values.resize(len(labels), end)
    names = [*map(str, range(first, end)), "label"]
    return Columns(names, [*values.toarray(order="F").T[first:], labels], label=len(names) - 1)


def is_frame(source: object) -> bool:
    """Whether this is a data frame, of pandas or of a library like it."""
    return hasattr(source, "columns") and hasattr(source, "to_numpy")


def frame_columns(frame: Any) -> Columns:
    names = list(frame.columns)
    if len(set(names)) < len(names):
        raise InputError("two columns have one name; give each its own")
    series = [frame[name] for name in names]
    coded = {at for at, each in enumerate(series) if str(each.dtype).lower().startswith("categor")}
    return Columns(list(map(str, names)), [each.to_numpy() for each in series], coded)


def typed_table(typed: Columns, options: ReadOptions, usual: str) -> Table:
    """`usual` is the decimal mark to assume where numbers that are held as text leave doubt."""
    options.refuse_those_of_text_files()
    options.refuse(["header"], "a CSV or a worksheet")
    names, columns, coded = typed.names, typed.columns, typed.coded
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
    place, text = "row {}".format, frozenset(coded)
    return Table(tidied, len(columns), sample, rows, chunks, mark, shown, text, place, typed.label)
