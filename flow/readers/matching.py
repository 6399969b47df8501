"""Which of a table's columns is the label, and which are those that earlier data had."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from codonmesh.flow.readers import cells
from codonmesh.flow.readers.columns import column_kind
from codonmesh.flow.readers.options import ReadOptions
from codonmesh.flow.readers.table import Table
from codonmesh.model.data.identifiers import is_identifier, is_identifier_name
from codonmesh.model.data.reading import DATE
from codonmesh.model.data.schema import Schema
from codonmesh.model.errors import InputError
from codonmesh.model.support.words import counted, listed

LABEL_NAMES = ("label", "class", "target")
_NEARLY_ALL = 0.95


def kept_columns(table: Table, options: ReadOptions) -> list[int]:
    """All but those to ignore, and unnamed ones that are empty or come first as row names do."""
    dropped = {table.find(name, "ignore") for name in options.ignore}
    for column, name in enumerate(table.names):
        if not name and column not in dropped:
            if column and any(map(str.strip, table.first_cells(column))):
                raise InputError(f"column {column + 1} has no name; give it one, or `ignore` it")
            dropped.add(column)
    if options.label is not None:
        dropped.discard(table.find(options.label, "label"))
    columns = [column for column in range(table.width) if column not in dropped]
    if not columns:
        raise InputError("no column is left to read")
    name, times = Counter(map(table.name, columns)).most_common(1)[0]
    if name and times > 1:
        raise InputError(f"{times} columns are named {name!r}; give each its own name")
    return columns


def training_label(table: Table, options: ReadOptions, columns: Sequence[int]) -> int:
    """The column given; or else the one named as labels are; or else the last but identifiers."""
    if options.label is not None:
        return table.find(options.label, "label")
    if table.label is not None:
        return table.label
    last = next((at for at in reversed(columns) if not _cannot_be_label(table, at)), columns[-1])
    named = named_as_labels(table, columns)
    if len(named) > 1 and last not in named:
        raise InputError(
            f"each of {listed([table.name(at) for at in named])} may be the label; give `label`"
        )
    return named[-1] if named else last


def named_as_labels(table: Table, columns: Iterable[int]) -> list[int]:
    return [at for at in columns if cells.name_key(table.name(at)) in LABEL_NAMES]


def _cannot_be_label(table: Table, column: int) -> bool:
    """Whether a column's first cells are all empty, or identify their rows."""
    first = [cell.strip() for cell in table.first_cells(column)]
    if len(set(first)) < _NEARLY_ALL * len(first):
        return not any(first)
    name = table.name(column)
    if all(map(str.isdecimal, first)):
        return is_identifier(np.array([float(cell) for cell in first]), name, False)
    if is_identifier_name(name) or column_kind(Counter(first)) not in (None, DATE):
        return is_identifier_name(name)
    return is_identifier(np.unique(first, return_inverse=True)[1], name, True)


def match_columns(
    table: Table, options: ReadOptions, schema: Schema, labelled: bool
) -> tuple[dict[int, int], int | None]:
    """The table's column for each that `schema` needs, and that of the labels if there is one."""
    label = table.label if options.label is None else table.find(options.label, "label")
    if not (schema.names and table.names):
        if label is None and labelled and table.width > schema.width:
            label = _named_label(table, schema)
        return _match_by_place(table, options, schema, label, labelled and label is None)
    found = {n: at for n in schema.needed if (at := table.match(schema.names[n])) is not None}
    for name in options.ignore:
        if table.find(name, "ignore") in found.values():
            raise InputError(f"`ignore`: the network needs the column {name!r}")
    if lacking := [schema.names[n] for n in schema.needed if n not in found]:
        raise InputError(
            f"the network needs the missing column{'s' * (len(lacking) > 1)} "
            f"{listed(lacking)}; the file has {listed(table.names)}"
        )
    if label is None and labelled and (label := table.match(schema.label)) is None:
        label = _named_label(table, schema)
    return found, label


def _named_label(table: Table, schema: Schema) -> int | None:
    """The one column that is named as labels are, holds classes, and was no input in training."""
    inputs = set(map(cells.name_key, schema.names))
    named = {table.match(schema.label), *named_as_labels(table, range(table.width))}
    held = [
        at
        for at in named
        if at is not None
        and cells.name_key(table.name(at)) not in inputs
        and _classes(table, at, schema)
    ]
    return held[0] if len(held) == 1 else None


def _match_by_place(
    table: Table, options: ReadOptions, schema: Schema, label: int | None, seek_label: bool
) -> tuple[dict[int, int], int | None]:
    """The table is laid out as the training file was, with or without labels and unused columns."""
    kept = [at for at in kept_columns(table, options) if at != label]
    every = [at for at in range(table.width) if at != label]
    layouts = [
        (columns, roles)
        for columns, skipped, labelled in (
            (every, True, True),
            (kept, False, True),
            (every, True, False),
            (kept, False, False),
        )
        if (seek_label or not labelled)
        and len(roles := schema.roles(skipped, labelled)) == len(columns)
        and (not skipped or schema.reading.skipped_at)
    ]
    if not layouts:
        raise InputError(
            f"the network reads {counted(schema.width, 'column')}, but there are {len(kept):,} "
            "with any label, and no names to match them by"
        )
    columns, roles = layouts[0]
    if schema.width in roles:
        label = _label_place(table, schema, columns, columns[roles.index(schema.width)])
        if (
            len(layouts) > 1
            and schema.width not in layouts[-1][1]
            and not _classes(table, label, schema)
        ):
            # The one column to spare holds no classes, so it is the one that training left out.
            (columns, roles), label = layouts[-1], None
    columns = [at for at in columns if at != label]
    roles = [role for role in roles if role != schema.width]
    places = dict(zip(roles, columns, strict=True))
    return {n: places[n] for n in schema.needed}, label


def _label_place(table: Table, schema: Schema, columns: Sequence[int], trained: int) -> int:
    """Without names, the label stands where it stood in training, or last."""
    last, known = columns[-1], schema.reading.label_at is not None
    if not schema.names:
        # An older network file gives the place as the label's name.
        named = [trained] if known else [c for c in columns if str(c + 1) == schema.label]
        return named[0] if named else _column_of_classes(table, schema, columns)
    rival = trained if known else columns[0]
    in_rival, in_last = _classes(table, rival, schema), _classes(table, last, schema)
    if rival == last or not in_rival or (in_rival <= in_last and not known):
        return last
    if known and not in_last:
        return rival
    raise InputError(
        f"there is no header, and column {rival + 1} looks as much like the label as the last; "
        f"give `label={rival + 1}` or `label={last + 1}`"
    )


def _column_of_classes(table: Table, schema: Schema, columns: Sequence[int]) -> int:
    """For a network that has never seen a table: the one column that holds classes."""
    ends = columns if table.names else [columns[0], columns[-1]]
    held = {at: _classes(table, at, schema) for at in ends}
    most = max(held.values())
    best = [at for at in held if held[at] == most]
    if most and len(best) > 1:
        raise InputError(
            f"the network has no names for its columns, and {table.title(best[0])} looks as much "
            f"like the label as {table.title(best[-1])}; give `label`"
        )
    return best[-1]


def _classes(table: Table, column: int, schema: Schema) -> int:
    """How many classes a column's first cells hold, or 0 unless nearly every cell holds one."""
    keys = {cells.word_key(name) for name in schema.task.label_words.tolist()}
    first = [cell.strip() for cell in table.first_cells(column) if not cells.is_missing(cell)]
    held = [key for cell in first if (key := cells.word_key(cell.removesuffix(".0"))) in keys]
    return len(set(held)) if len(held) >= 0.9 * len(first) else 0
