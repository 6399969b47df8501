"""How the training data was read. It travels with the network, so new data is read alike."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

DATE = "date"
# What a cell of any column may hold for a gap, in small letters.
MISSING = frozenset(
    {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "<null>", "(null)", "\\n", "?"}
)


@dataclass(frozen=True)
class Reading:
    """What a file showed, or was told, of its spelling and its layout.

    `decimal` and `dates` are as the options of those names, or empty if the file did not show
    them. `missing` has further words for a gap. `units` has, for a column of numbers, `DATE` or
    the text around each number, such as "$#" or "# cm". `shape` is that of a row of an array.

    The file's columns count from 0. `label_at` held the labels, and `skipped_at` were left out.
    `identifiers` names those of them that identify a row.
    """

    decimal: str = ""
    dates: str = ""
    missing: tuple[str, ...] = ()
    units: Mapping[int, str] = field(default_factory=dict)
    shape: tuple[int, ...] = ()
    label_at: int | None = None
    skipped_at: tuple[int, ...] = ()
    identifiers: tuple[str, ...] = ()

    @classmethod
    def of_json(cls, stored: Mapping[str, Any]) -> "Reading":
        return cls(
            str(stored["decimal"]),
            str(stored["dates"]),
            tuple(map(str, stored["missing"])),
            {int(column): str(unit) for column, unit in stored["units"].items()},
            tuple(map(int, stored["shape"])),
            None if stored["label_at"] is None else int(stored["label_at"]),
            tuple(map(int, stored["skipped_at"])),
            tuple(map(str, stored["identifiers"])),
        )

    def places(self, width: int) -> list[int]:
        """Where each of the `width` columns that were kept stood in the file."""
        others = {self.label_at, *self.skipped_at}
        return [at for at in range(width + len(others)) if at not in others][:width]
