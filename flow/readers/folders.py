"""Folders of data: IDX files, pictures, the parts of a table, or a table for each class."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from codonmesh.flow.readers import cells
from codonmesh.flow.readers.idx import idx_parts, read_idx_part
from codonmesh.flow.readers.kinds import PARQUET, PICTURE, UNKNOWN, WHAT_IS_READ, kind_of, open_file
from codonmesh.flow.readers.matching import named_as_labels
from codonmesh.flow.readers.opening import plain_name
from codonmesh.flow.readers.options import ReadOptions
from codonmesh.flow.readers.pictures import read_pictures
from codonmesh.flow.readers.table import SAMPLE_ROWS, Chunk, Table
from codonmesh.flow.readers.typed import frame_columns, is_frame, parquet_columns, typed_table
from codonmesh.model.data.schema import Schema
from codonmesh.model.dataset import Dataset
from codonmesh.model.errors import InputError, naming
from codonmesh.model.support.words import listed

# Hidden files, locks, what Spark and desktops leave, and notes.
_NOT_DATA = re.compile(
    r"[.~].*|_(?:success|(?:common_)?metadata|_macosx)|desktop\.ini|thumbs\.db"
    r"|(?:readme|licen[cs]e)\.txt|(?-i:LICENSE)|readme|.*\.md",
    re.IGNORECASE,
)
_PARTS = {"train", "val", "valid", "validation"}
_FILE_LABEL = "file name"
_LINES_IN_A_FILE = 1 << 32
_FEW_VALUES = 20


def _entries(folder: Path) -> list[Path]:
    """In the order in which people number them: 2 comes before 10."""

    def numbered(path: Path) -> list[Any]:
        return [int(p) if at % 2 else p for at, p in enumerate(re.split(r"(\d+)", path.name))]

    entries = (each for each in sorted(folder.iterdir()) if not _NOT_DATA.fullmatch(each.name))
    return sorted(entries, key=numbered)


def _files(folder: Path, depth: int = 4) -> Iterator[Path]:
    for each in _entries(folder):
        yield from _files(each, depth - 1) if depth and each.is_dir() else [each]


def find_part(path: Path, part: str) -> Path:
    """Of a folder that is divided into train and test, the file or folder for `part`."""
    found: dict[str, list[Path]] = defaultdict(list)
    for each in _entries(path) if path.is_dir() else ():
        found[plain_name(each).stem.lower().removesuffix("ing")].append(each)
    # Beside bus and car, train is a class.
    if "train" not in found or not ("test" in found or found.keys() <= _PARTS):
        return path
    first, *others = found[part] or found["train"]
    if others:
        raise InputError(f"{path} has both {first.name} and {others[0].name}; give one of them")
    return first


def is_table(path: Path) -> bool:
    """Whether a file or a folder is for `open_table`."""
    if not path.is_dir():
        return bool(kind_of(path).sheet or kind_of(path).columns)
    kinds = [kind_of(each) for each in _files(path)]
    return not idx_parts(path) and 2 * kinds.count(PICTURE) <= len(kinds)


def read_folder(folder: Path, part: str, like: Schema | None) -> Dataset:
    """One `part` of IDX files, or pictures. They may be `like` earlier data."""
    if parts := idx_parts(folder):
        if part == "train" and part not in parts:
            raise InputError(f"{folder} has no training files, such as train-images-idx3-ubyte")
        return read_idx_part(parts[part if part in parts else "train"])
    files = [each for each in _files(folder) if kind_of(each) is PICTURE]
    if like and all(file.parent == folder for file in files):
        return read_pictures(files, None, like)
    if stray := [file for file in files if file.parent.parent != folder]:
        raise InputError(
            f"{folder} must have a folder for each class, with its pictures directly in it; "
            f"{stray[0].relative_to(folder)} is not in one"
        )
    if empty := {each for each in _entries(folder) if each.is_dir()} - {f.parent for f in files}:
        raise InputError(f"{min(empty)} has no pictures, which are {PICTURE.endings}")
    return read_pictures(files, [cells.tidy(file.parent.name) for file in files], like)


@contextmanager
def open_table(source: Any, options: ReadOptions, like: Schema | None = None) -> Iterator[Table]:
    """The table in a data frame, a file or a folder. It may be `like` earlier data."""
    expected, decimal = ([*like.names, like.label], like.reading.decimal) if like else ([], "")
    if not (is_frame(source) or source.is_dir()):
        with open_file(source, options, expected, decimal) as table:
            yield table
        return
    if is_frame(source):
        options.refuse(["sheet"], "a workbook")
        yield typed_table(frame_columns(source), options, decimal)
        return
    files = list(_files(source))
    if all(kind_of(file) is UNKNOWN or not is_table(file) for file in files):
        raise InputError(f"it has no tables, no pictures and no IDX files; {WHAT_IS_READ}")
    if all(_is_parquet_part(file.relative_to(source)) for file in files):
        yield typed_table(parquet_columns(source, expected, files), options, decimal)
        return
    if deeper := [file for file in files if file.parent != source]:
        raise InputError(
            f"it has files in folders, such as {deeper[0].relative_to(source)}, as recordings do, "
            "which are not read; give one table, or a folder with one table for each class"
        )
    with ExitStack() as stack:
        tables = []
        for file in files:
            with naming(file.name):
                tables.append(stack.enter_context(open_file(file, options, expected, decimal)))
            if not like:
                expected = list(tables[0].names)
        whole = _joined(files, tables)
        classes = [cells.tidy(plain_name(file).stem) for file in files]
        by_name = _names_are_classes(whole, classes, options, like)
        yield _joined(files, tables, classes, options.label or _FILE_LABEL) if by_name else whole


def _is_parquet_part(path: Path) -> bool:
    """Such as part-0.parquet or site=A/data.parquet, but not walk.parquet."""
    folders = path.parts[:-1]
    named = all("=" in each for each in folders) if folders else re.search(r"\d", path.stem)
    return kind_of(path) is PARQUET and bool(named)


def _names_are_classes(
    table: Table, names: Sequence[str], options: ReadOptions, like: Schema | None
) -> bool:
    """Whether each file's name is its rows' class. If not, the files are parts of one table."""
    if table.label is not None or (options.label or "").isdecimal():
        return False
    if like:
        known = set(map(cells.word_key, like.task.label_words.tolist()))
        inside = table.match(options.label or like.label) is not None or (
            not table.names and table.width > like.width + len(like.reading.skipped_at)
        )
        return not inside and not known.isdisjoint(map(cells.word_key, names))
    if options.label is not None or len(names) == 1 or named_as_labels(table, range(table.width)):
        return False
    stems = [stem for name in names if (stem := re.sub(r"[\d\W_]+", "", name))]
    if len(set(stems)) < len(stems):
        raise InputError(
            f"its files ({listed(names, 4)}) are numbered, not named for classes; "
            "give `label` if a column holds the classes, or name one table for each class"
        )
    last, values = table.width - 1, set(table.first_cells(table.width - 1))
    kept = {table.find(name, "keep") for name in (*options.keep, *options.text, *options.ignore)}
    if last not in kept and len(values) <= min(_FEW_VALUES, len(table.sample) // 5):
        raise InputError(
            f"either the files' names or {table.title(last)} may be the classes; give "
            f"`label={last + 1}`, or `keep={last + 1}` if that column is a measurement"
        )
    return True


def _joined(
    files: Sequence[Path], tables: Sequence[Table], classes: Sequence[str] = (), label: str = ""
) -> Table:
    """The tables end to end. With `classes`, a last column named `label` gives each table's."""
    first = tables[0]
    orders = [
        _order(table, first, file, files[0]) for file, table in zip(files, tables, strict=True)
    ]
    marks = {table.decimal for table in tables if table.decimal_shown}
    if len(marks) > 1:
        raise InputError("some of its files have decimal points, and some decimal commas")

    def chunks() -> Iterator[Chunk]:
        for n, table in enumerate(tables):
            with naming(files[n].name):
                for lines, columns in table.chunks():
                    added = [[name] * len(lines) for name in classes[n : n + 1]]
                    numbers = [n * _LINES_IN_A_FILE + line for line in lines]
                    yield numbers, [*(columns[at] for at in orders[n]), *added]

    def place(line: int) -> str:
        n, line = divmod(line, _LINES_IN_A_FILE)
        return f"{files[n].name}, {tables[n].place(line)}"

    sample = [
        [*(row[at] for at in orders[n]), *classes[n : n + 1]]
        for n, table in enumerate(tables)
        for row in table.sample[: 1 + SAMPLE_ROWS // len(tables)]
    ]
    whole = replace(
        first,
        sample=sample,
        rows=sum(table.rows for table in tables),
        chunks=chunks,
        decimal=min(marks, default=first.decimal),
        decimal_shown=bool(marks),
        place=place,
    )
    if not classes:
        return whole
    names = [*first.names, label] if first.names else []
    return replace(whole, names=names, width=first.width + 1, label=first.width)


def _order(table: Table, first: Table, file: Path, first_file: Path) -> list[int]:
    """Where `table` has each column of the `first`."""
    if table.width == first.width:
        if list(table.names) == list(first.names):
            return list(range(table.width))
        order = [at for name in first.names if (at := table.match(name)) is not None]
        if len(set(order)) == table.width:
            return order
    ours, theirs = (listed(each.names) or f"{each.width} with no names" for each in (table, first))
    raise InputError(f"{file.name} has the columns {ours}, but {first_file.name} has {theirs}")
