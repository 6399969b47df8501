"""Python's values as C99 source. A user's text only ever becomes a string or part of a name."""

import math
import re
import textwrap
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

# Any other byte is written in octal, so no compiler can misread it, even as a trigraph.
_AS_THEY_ARE = frozenset(range(0x20, 0x7F)) - set(b'"\\?')
_LONGEST_NAME = 32
_NUMBERS_PER_LINE = 8
_SIGNS = {"<=": "LE", ">=": "GE", "<": "LT", ">": "GT", "+": "PLUS", "-": "MINUS"}
# Within a text, a hyphen only parts words.
_SIGN = re.compile(r"[<>]=?|\+|^-|-$")


def string(text: str) -> str:
    """The text in UTF-8."""
    octets = text.encode(errors="replace")
    return '"' + "".join(chr(b) if b in _AS_THEY_ARE else f"\\{b:03o}" for b in octets) + '"'


def double(value: float) -> str:
    """The shortest text that gives exactly this double."""
    if math.isfinite(value):
        return repr(float(value))
    return "NAN" if math.isnan(value) else "INFINITY" if value > 0 else "-INFINITY"


def names(texts: Sequence[str]) -> list[str]:
    """The end of a constant's name for each text. One that is not its own gets the index too."""
    spelt = (_SIGN.sub(lambda sign: f" {_SIGNS[sign[0]]} ", text).upper() for text in texts)
    ends = [re.sub("[^A-Z0-9]+", "_", text)[:_LONGEST_NAME].strip("_") for text in spelt]
    distinct, counts = np.unique(ends, return_counts=True)
    shared = {"", *distinct[counts > 1].tolist()}
    return [f"{end}__{at}" if end in shared else end for at, end in enumerate(ends)]


def listed(items: Iterable[str], line_end: str = "") -> str:
    """An initialiser. In a macro, the `line_end` is a backslash."""
    lines = textwrap.wrap(", ".join(items), 94, break_long_words=False, break_on_hyphens=False)
    return f"{line_end}\n".join(["{", *(f"    {line}" for line in lines), "}"])


def table(name: str, values: ArrayLike) -> str:
    """A constant array of whole numbers, none negative, in the narrowest type that holds them."""
    numbers = np.ravel(values)
    bits = 8 * np.min_scalar_type(int(numbers.max())).itemsize
    form, items = "%#010x," if bits == 32 else "%d,", numbers.tolist()
    rows = (items[at : at + _NUMBERS_PER_LINE] for at in range(0, len(items), _NUMBERS_PER_LINE))
    lines = "".join(f"    {' '.join([form] * len(row)) % tuple(row)}\n" for row in rows)
    return f"static const uint{bits}_t {name}[{len(numbers)}] = {{\n{lines}}};"
