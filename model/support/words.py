"""Counts and lists in words, for messages and for what commands print."""

import math
import re
from collections.abc import Mapping, Sequence

_LONGEST_NAME = 40


class Facts:
    """A result that shows itself as its command prints it."""

    def facts(self) -> dict[str, str]:
        """The lines to print, by their names."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return aligned(self.facts())


def aligned(facts: Mapping[str, str]) -> str:
    """One `name  value` line for each fact."""
    width = max(map(len, facts))
    return "\n".join(f"{name:<{width}}  {value}" for name, value in facts.items())


def counted(count: int, noun: str, plural: str = "") -> str:
    """Such as "1 CN" or "1,024 CNs". `plural` is for a noun that does not just take an s."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 8) -> str:
    """The first of some names from a user's file, each in quotes, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(repr(str(name)[:_LONGEST_NAME]) for name in names[:most]) + more


def figure(value: float) -> str:
    """Three significant digits, or all those before the point, up to a thousand million."""
    if not value:
        return "0"
    if not 1e-6 <= abs(value) < 1e9:
        return f"{value:.2e}"
    return f"{value:,.{max(0, 2 - math.floor(math.log10(abs(float(f'{value:.2e}')))))}f}"


def energy(nj: float) -> str:
    return _in_units(nj, ("nJ", "µJ", "mJ", "J"))


def power(mw: float) -> str:
    return _in_units(mw, ("mW", "W", "kW", "MW"))


def _in_units(value: float, units: Sequence[str]) -> str:
    """Each of the `units` is a thousand of the one before."""
    if value < 999.5 or len(units) == 1:
        return f"{figure(value)} {units[0]}"
    return _in_units(value / 1000, units[1:])


def markdown_code(text: str) -> str:
    """A user's text as a code span in a table's cell, which nothing in the text can leave."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text).replace("|", r"\|")
    fence = "`" * (1 + max(map(len, re.findall("`+", shown)), default=0))
    pad = " " * ("`" in shown or not shown)
    return f"{fence}{pad}{shown}{pad}{fence}"
