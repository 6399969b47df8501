"""The keywords of every function that reads data. `ReadOptions` checks them."""

from collections.abc import Iterable, Mapping
from typing import Annotated, TypedDict

from numpy.typing import ArrayLike

from codonmesh.model.errors import InputError

# A column's name, or its number from 1.
Column = str | int
Columns = Column | Iterable[Column] | None


class TableKeywords(TypedDict, total=False):
    """What a file cannot always say for itself."""

    ignore: Annotated[Columns, "Columns to leave out."]
    text: Annotated[
        Columns, "In training: columns to read as categories, though they hold numbers."
    ]
    keep: Annotated[Columns, "In training: columns to learn from that would be left out."]
    group: Annotated[
        Columns | ArrayLike,
        "In training: columns, or an array with a value for each row. Rows with one value stay on\n"
        "one side of the split.",
    ]
    missing: Annotated[
        str | float | Iterable[str | float] | None, "Further words for a gap, such as -999."
    ]
    header: Annotated[bool | None, "Whether a table has a header, if that is in doubt."]
    separator: Annotated[str | None, 'The character between cells, or "tab", if that is in doubt.']
    decimal: Annotated[str | None, 'The decimal mark, "point" or "comma", if that is in doubt.']
    dates: Annotated[
        str | None, 'How to read 01/02/24, if in doubt: "day-first", "month-first" or "year-first".'
    ]
    encoding: Annotated[
        str | None, 'A text file\'s character set, such as "cp1252". Default: UTF-8.'
    ]
    sheet: Annotated[str | None, "The sheet of a workbook, if several hold tables."]
    any_scale: Annotated[bool, "Take new data even if its values are far from those of training."]


class ReadKeywords(TableKeywords, total=False):
    """Those, and where the labels are."""

    label: Annotated[
        Column | None,
        "The column of labels, by name or by number from 1. By default the one named label, class\n"
        "or target, or else the last. In a file of arrays, a key.",
    ]


def check_no_reading(reading: Mapping[str, object]) -> None:
    """Refuse keywords of reading in a call that has no `inputs` to read."""
    for name, value in reading.items():
        if value is not None and value is not False:
            raise InputError(f"`{name}` applies only to `inputs`")
