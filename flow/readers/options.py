"""What a user may say about how data is to be read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any

from codonmesh.model.errors import InputError

DECIMALS = {"point": ".", "comma": ","}
DATE_ORDERS = ("day-first", "month-first", "year-first")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_OF_TEXT_FILES = ("separator", "encoding")


@dataclass(frozen=True)
class ReadOptions:
    """What a table cannot always say for itself. Columns go by name, or by number from 1."""

    label: str | None = None
    text: Sequence[str] = ()
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()
    group: Sequence[str] = ()
    missing: Sequence[str] = ()
    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    dates: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    any_scale: bool = False

    def __post_init__(self) -> None:
        for name in ("text", "ignore", "keep", "group", "missing"):
            given = getattr(self, name)
            several = isinstance(given, Iterable) and not isinstance(given, str)
            vars(self)[name] = tuple(map(str, given if several else [given] * (given is not None)))
        choices: dict[str, tuple[object, ...]] = {
            "decimal": tuple(DECIMALS),
            "dates": DATE_ORDERS,
            "header": (True, False),
            "any_scale": (True, False),
        }
        for name, allowed in choices.items():
            if (value := getattr(self, name)) not in (None, *allowed):
                raise InputError(
                    f"`{name}` must be {' or '.join(map(str, allowed))}, not {value!r}"
                )
        for name in ("label", "sheet", *_OF_TEXT_FILES):
            if (value := getattr(self, name)) is not None:
                if not isinstance(value, str | Integral):
                    raise InputError(f"`{name}` must be text, not {type(value).__name__}")
                vars(self)[name] = str(value)
        if self.separator is not None:
            separator = vars(self)["separator"] = _SEPARATOR_NAMES.get(
                self.separator, self.separator
            )
            if len(separator) != 1 or separator in '"\r\n':
                raise InputError(f"`separator` must be one character, or tab, not {separator!r}")

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "ReadOptions":
        return cls(**keywords)

    def refuse(self, names: Iterable[str], only_to: str) -> None:
        for name in names:
            if getattr(self, name) not in (None, ()):
                raise InputError(f"`{name}` applies only to {only_to}")

    def refuse_those_of_text_files(self) -> None:
        self.refuse(_OF_TEXT_FILES, "a CSV")

    def refuse_those_of_tables(self) -> None:
        of_arrays = ("label", "keep", "group", "missing", "any_scale")
        self.refuse((n for n in READ_KEYWORDS if n not in of_arrays), "a CSV or a table")


READ_KEYWORDS = tuple(field.name for field in fields(ReadOptions))
