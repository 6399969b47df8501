"""Which of a table's columns is the label, and which are those that earlier data had."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from codonmesh.flow.readers import cells
from codonmesh.flow.readers.options import ReadOptions
from codonmesh.flow.readers.table import Table
from codonmesh.model.data.identifiers import is_identifier, is_identifier_name
from codonmesh.model.data.schema import Schema
from codonmesh.model.errors import InputError
from codonmesh.model.words import counted, listed

LABEL_NAMES = ("label", "class", "target")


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
    last = next((at for at in reversed(columns) if not _cannot_be_label(table, at)), columns[-1])
    named = [at for at in columns if cells.name_key(table.name(at)) in LABEL_NAMES]
    if len(named) > 1 and last not in named:
        raise InputError(
            f"each of {listed([table.name(at) for at in named])} may be the label; give `label`"
        )
    return named[-1] if named else last


def _cannot_be_label(table: Table, column: int) -> bool:
    """Whether a column's first cells are all empty, or identify their rows."""
    first = [cell.strip() for cell in table.first_cells(column)]
    if len(set(first)) < len(first):
        return not any(first)
    if all(map(str.isdecimal, first)):
        return is_identifier(np.array([float(cell) for cell in first]), table.name(column), False)
    return is_identifier_name(table.name(column))


def match_columns(
    table: Table, options: ReadOptions, schema: Schema, labelled: bool
) -> tuple[dict[int, int], int | None]:
    """The table's column for each that `schema` needs, and that of the labels if there is one."""
    label = None if options.label is None else table.find(options.label, "label")
    if not (schema.names and table.names):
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
    return found, table.match(schema.label) if label is None and labelled else label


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
        return trained if known else next((c for c in columns if str(c + 1) == schema.label), last)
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


def _classes(table: Table, column: int, schema: Schema) -> int:
    """How many classes a column's first cells hold, or 0 unless nearly every cell holds one."""
    keys = {cells.word_key(name) for name in schema.classes.tolist()}
    first = [cell.strip() for cell in table.first_cells(column) if not cells.is_missing(cell)]
    held = [key for cell in first if (key := cells.word_key(cell.removesuffix(".0"))) in keys]
    return len(set(held)) if len(held) >= 0.9 * len(first) else 0
