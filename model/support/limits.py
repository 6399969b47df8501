"""Limits of size. Each is checked before the memory that it guards is allocated."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any

from codonmesh.model.errors import InputError


@dataclass(frozen=True)
class Limit:
    """The range that one quantity must stay in."""

    what: str
    most: int
    least: int = 1

    def check(self, value: int, where: str = "") -> None:
        """Refuse a value out of range. `where` names the key, file or option that gave it."""
        prefix = f"{where}: " if where else ""
        if value < self.least:
            raise InputError(f"{prefix}{self.what} must be at least {self.least:,}, not {value:,}")
        if value > self.most:
            raise InputError(f"{prefix}{self.what} is {value:,}, past the limit of {self.most:,}")

    def whole(self, value: Any, where: str) -> int:
        """A user's value as an int within the range."""
        self.check(number := whole_number(value, where), where)
        return number


def whole_number(value: Any, where: str) -> int:
    """A user's value as an int. NumPy's integers will do, and so will a float such as 1e6."""
    if type(value) is int:
        return value
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value).is_integer():
        raise InputError(f"{where} must be a whole number, not {value!r}")
    return int(float(value))


def as_list(values: Any, where: str) -> list[Any]:
    """A user's sequence as a list. Text is not taken for a sequence of letters."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"{where} must be a list, not {values!r}")
    return list(values)


ORDER = Limit("the order", 16)
LEVELS = Limit("the number of levels", 256)
CYCLES = Limit("the number of cycles", 65_535)
INPUTS = Limit("the number of input bits", 1 << 20)
CNS = Limit("the number of CNs", 1 << 20)
TABLE_ENTRIES = Limit("the number of table entries", 1 << 31)
FEATURE_BITS = Limit("the number of bits in a feature", 32)
FILE_BYTES = Limit("the unpacked size in bytes", 2 << 30, least=0)
