"""A `Table` as a `Dataset`: to train on, or with the columns that earlier data had."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.flow.readers import cells
from codonmesh.flow.readers.columns import NumberColumn, TextColumn, column_kind
from codonmesh.flow.readers.dates import date_order
from codonmesh.flow.readers.gaps import gap_words, labels_with_gaps
from codonmesh.flow.readers.matching import kept_columns, match_columns, training_label
from codonmesh.flow.readers.options import DECIMALS, ReadOptions
from codonmesh.flow.readers.table import CELLS, Table
from codonmesh.model import progress
from codonmesh.model.data.identifiers import is_identifier_name
from codonmesh.model.data.leaks import without_leaks
from codonmesh.model.data.reading import DATE, Reading
from codonmesh.model.data.schema import Schema
from codonmesh.model.dataset import Dataset, text_array
from codonmesh.model.errors import InputError

_Column = NumberColumn | TextColumn
_TEXT_ADVICE = ", or give `text` with the column if it holds categories"


def read_table(table: Table, options: ReadOptions, y: ArrayLike | None = None) -> Dataset:
    """Every column that can be learned from, each as the kind that its cells show.

    The labels are `y`, or else one of the columns.
    """
    places = kept_columns(table, options)
    label = training_label(table, options, places) if y is None else None
    places = [at for at in places if at != label]
    if not places:
        raise InputError("there is no column beside the label; give `separator` if there should be")
    grouping = {table.find(name, "group") for name in options.group}
    if not grouping <= {*places}:
        raise InputError("`group` must name a column that is neither the label nor ignored")
    ignored = {table.find(name, "ignore") for name in options.ignore} - {label}
    # People stay together even if the column that names them is not to be learned from.
    ignored = {at for at in ignored if _may_name_groups(table, at, places)}
    places = sorted({*places, *ignored})
    text = table.text | grouping | ignored | {table.find(name, "text") for name in options.text}
    columns: list[_Column] = []
    for at in places:
        plain = at not in text and not is_identifier_name(table.name(at))
        plain = plain and column_kind(Counter(table.first_cells(at))) == ""
        columns.append(
            (NumberColumn if plain else TextColumn)(table, at, options.missing, _TEXT_ADVICE)
        )
    labels = None if label is None else TextColumn(table, label, gap_words(options.missing))
    lines = _gather(table, [*columns, labels], len(columns))

    # Only now are all the cells known: the first may have been the gaps of a column of numbers.
    kinds = {n: None if each.at in text else _kind(each) for n, each in enumerate(columns)}
    dataset = _dataset(dict(enumerate(columns)), kinds, len(columns), lines, options, {}, "")
    skipped = sorted({*range(table.width)} - {label, *places})
    marks = {mark: name for name, mark in DECIMALS.items()}
    reading = replace(
        dataset.reading,
        decimal=marks[table.decimal] if table.decimal_shown else "",
        missing=tuple(options.missing),
        label_at=label,
        skipped_at=tuple(skipped),
    )
    dataset = replace(
        _with_labels(dataset, labels, lines, (), options.missing),
        columns=[table.name(at) for at in places] if table.names else (),
        skipped=[table.name(at) or f"column {at + 1}" for at in skipped],
        reading=reading,
    )
    keep = {table.find(name, "keep") for name in (*options.keep, *options.text)}
    kept = {n for n, at in enumerate(places) if at in keep}
    if dataset.labels is not None and (bare := np.flatnonzero(dataset.labels == "")).size:
        blank = bare[np.isnan(dataset.values[bare]).all(axis=1)]
        dataset = dataset.take(np.delete(np.arange(len(dataset)), blank)) if len(blank) else dataset
    grouped = {n for n, at in enumerate(places) if at in grouping}
    unused = {n for n, at in enumerate(places) if at in ignored}
    return without_leaks(dataset.labelled(y), kept, grouped, unused)


def _may_name_groups(table: Table, at: int, others: Sequence[int]) -> bool:
    """Whether a column has a name of its own, and holds words or is named as an identifier."""
    name = table.name(at)
    is_code = is_identifier_name(name) or column_kind(Counter(table.first_cells(at))) is None
    return is_code and bool(name) and name not in map(table.name, others)


def read_table_like(
    table: Table, options: ReadOptions, schema: Schema, labelled: bool = True
) -> Dataset:
    """The columns that `schema` needs, in its order, and the labels if the table has them.

    The other columns are left as zeros.
    """
    found, label = match_columns(table, options, schema, labelled)
    reading = schema.reading
    missing = (*reading.missing, *options.missing)
    kinds = {n: None if n in schema.words else reading.units.get(n, "") for n in found}
    columns: dict[int, _Column] = {
        n: (NumberColumn if kinds[n] == "" else TextColumn)(table, at, missing)
        for n, at in found.items()
    }
    labels = None if label is None else TextColumn(table, label, gap_words(missing))
    present = {name: table.match(name) for name in reading.identifiers}
    names = {name: TextColumn(table, at, ()) for name, at in present.items() if at is not None}
    lines = _gather(table, [*columns.values(), labels, *names.values()], schema.width)
    dataset = _dataset(columns, kinds, schema.width, lines, options, schema.words, reading.dates)
    return replace(
        _with_labels(dataset, labels, lines, schema.task.label_words.tolist(), missing),
        columns=schema.names,
        reading=replace(reading, shape=()),
        identifiers={name: column.cells() for name, column in names.items()},
    )


def _gather(table: Table, columns: Sequence[_Column | None], width: int) -> np.ndarray:
    """Give each column its cells, in one pass over the table. The result is each row's line."""
    CELLS.check(table.rows * width, "judging by its size")
    lines, rows = [], 0
    with progress.task("Reading the table", table.rows) as advance:
        for chunk_lines, by_column in table.chunks():
            rows += len(chunk_lines)
            CELLS.check(rows * width)
            for column in filter(None, columns):
                column.add(chunk_lines, by_column[column.at])
            lines.append(np.array(chunk_lines))
            advance(len(chunk_lines))
    return np.concatenate(lines)


def _kind(column: _Column) -> str | None:
    if isinstance(column, NumberColumn):
        return ""
    counts = column.counts()
    kind = column_kind(counts)
    if kind is not None and is_identifier_name(column.table.name(column.at)):
        others = filterfalse(str.isdecimal, counts)
        return "" if all(cells.is_missing_number(c) or cells.is_number(c) for c in others) else None
    return kind


def _dataset(
    columns: Mapping[int, _Column],
    kinds: Mapping[int, str | None],
    width: int,
    lines: np.ndarray,
    options: ReadOptions,
    known: Mapping[int, Sequence[str]],
    usual_order: str,
) -> Dataset:
    """The gathered columns as values. `known` has words' spellings, by column."""
    dated = [c for n, c in columns.items() if kinds[n] == DATE and isinstance(c, TextColumn)]
    order = options.dates or date_order({c.table.title(c.at): c.index for c in dated}, usual_order)
    values, categories = np.zeros((len(lines), width)), {}
    for n, column in columns.items():
        kind = kinds[n]
        if isinstance(column, NumberColumn):
            values[:, n] = column.numbers()
        elif kind is None:
            codes, categories[n] = column.words(lines, known.get(n, ()))
            values[:, n] = np.where(codes < 0, np.nan, codes)
        else:
            values[:, n] = column.numbers(lines, kind, order)
    units = {n: kind for n, kind in kinds.items() if kind}
    return Dataset(values, categories=categories, reading=Reading(dates=order, units=units))


def _with_labels(
    dataset: Dataset,
    column: TextColumn | None,
    lines: np.ndarray,
    classes: Sequence[str],
    missing: Sequence[str],
) -> Dataset:
    if column is None:
        return dataset
    codes, words = column.words(lines, classes)
    name = column.table.name(column.at) or str(column.at + 1)
    labels = labels_with_gaps(text_array([*words, ""]), missing, classes)
    return replace(dataset, labels=labels[codes], label=name)
