"""The numbers that hardware takes for a row's columns."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from codonmesh.model.errors import InputError
from codonmesh.model.support.limits import FEATURE_BITS

# A number of bits, a format such as "s16.6", or a mapping from columns to either.
Features = int | str | Mapping[Any, int | str]
# In a mapping, the key for all the columns that are not named.
OTHERS = "*"
MOST_FRACTION = 64


class Format(NamedTuple):
    """A number of this many `bits`, with `fraction` of them after the point."""

    is_signed: bool
    bits: int
    fraction: int = 0

    def __str__(self) -> str:
        return f"{'us'[self.is_signed]}{self.bits}" + f".{self.fraction}" * bool(self.fraction)

    @property
    def least(self) -> int:
        """The least reading, as a whole number of steps."""
        return -(self.is_signed << self.bits - 1)

    @property
    def step(self) -> float:
        return 2.0**-self.fraction


def parse_format(value: Any) -> int | Format:
    """A bare number of bits, or a format."""
    if not isinstance(value, str):
        return FEATURE_BITS.whole(value, "`features`")
    if re.fullmatch(r"-?\d{1,9}", text := value.strip().lower()):
        return parse_format(int(text))
    parts = re.fullmatch(r"([us])(\d{1,9})(?:\.(\d{1,9}))?", text)
    if not parts or int(parts[3] or 0) > MOST_FRACTION:
        raise InputError(
            f"`features`: {value[:40]!r} is neither a number of bits nor a format such as u8, s16 "
            "or s16.6, which is signed and has 6 of its 16 bits after the point"
        )
    bits = FEATURE_BITS.whole(int(parts[2]), "`features`")
    return Format(parts[1] == "s", bits, int(parts[3] or 0))


def by_column(features: Features) -> dict[str, int | Format]:
    """What is asked for each column that is named, and for `OTHERS`."""
    entries = features if isinstance(features, Mapping) else {OTHERS: features}
    if not entries:
        raise InputError("`features` names no column")
    return {str(column): parse_format(value) for column, value in entries.items()}


def as_features(features: Features) -> Features:
    """The keyword `features`, checked, in the one spelling that is compared and stored."""
    spelt = {
        column: str(value) if isinstance(value, Format) else value
        for column, value in sorted(by_column(features).items())
    }
    return spelt[OTHERS] if set(spelt) == {OTHERS} else spelt


def feature_bits(features: Features) -> list[int]:
    """The widths that are asked for."""
    return [each if isinstance(each, int) else each.bits for each in by_column(features).values()]


def features_words(features: Features) -> str:
    """As in "8-bit features". It names no column, so it may go into Verilog and C."""
    asked = by_column(features).values()
    kinds = (f"{each}-bit" if isinstance(each, int) else str(each) for each in asked)
    return f"{' and '.join(dict.fromkeys(kinds))} features"
