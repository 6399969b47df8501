"""Verilog expressions over unsigned vectors. No operation widens or narrows one silently.

Amaranth and Yosys keep objects for every bit, which takes gigabytes for a network that is wired
in. An expression here is only its text, so the cost of a design is that of its Verilog.
"""

from collections.abc import Iterable

# Tools limit the length of a number, and the tokens in a line.
LONGEST_NUMBER = 4096
_PARTS_PER_LINE = 6


class Bits:
    """An expression, whose `len` is its width."""

    __slots__ = ("text", "width")

    def __init__(self, text: str, width: int) -> None:
        self.text, self.width = text, width

    def __str__(self) -> str:
        return self.text

    def __len__(self) -> int:
        return self.width

    def _join(self, operator: str, other: "Bits", width: int) -> "Bits":
        if self.width != other.width:
            raise ValueError(f"{self} has {self.width} bits, but {other} has {other.width}")
        return Bits(f"({self} {operator} {other})", width)

    def __and__(self, other: "Bits") -> "Bits":
        return self._join("&", other, self.width)

    def __or__(self, other: "Bits") -> "Bits":
        return self._join("|", other, self.width)

    def __xor__(self, other: "Bits") -> "Bits":
        return self._join("^", other, self.width)

    def __add__(self, other: "Bits") -> "Bits":
        """The sum without its carry."""
        return self._join("+", other, self.width)

    def __gt__(self, other: "Bits") -> "Bits":
        return self._join(">", other, 1)

    def __invert__(self) -> "Bits":
        return Bits(f"(~{self})", self.width)

    def equals(self, value: int) -> "Bits":
        return self._join("==", Constant(value, self.width), 1)

    def any(self) -> "Bits":
        return Bits(f"(|{self})", 1)

    def widened(self, width: int) -> "Bits":
        """With zeros on top."""
        return cat([self, Constant(0, width - self.width)])


class Net(Bits):
    """A wire, register or port, or `width` bits of one from bit `low` on."""

    __slots__ = ("low", "name")

    def __init__(self, name: str, width: int, low: int | None = None) -> None:
        self.name, self.low, self.width = name, low or 0, width
        if low is None:
            self.text = name
        else:
            self.text = f"{name}[{low}]" if width == 1 else f"{name}[{low + width - 1}:{low}]"

    def __getitem__(self, index: int | slice) -> "Net":
        low, width = _span(index, self.width)
        return self if width == self.width else Net(self.name, width, self.low + low)


class Constant(Bits):
    """A number modulo 2^`width`."""

    __slots__ = ("value",)

    def __init__(self, value: int, width: int) -> None:
        self.value, self.width = value & (1 << width) - 1, width
        if width > LONGEST_NUMBER:
            self.text = cat(split(self, LONGEST_NUMBER)).text
        else:
            self.text = f"{width}'h{self.value:x}"

    def __getitem__(self, index: int | slice) -> "Constant":
        low, width = _span(index, self.width)
        return Constant(self.value >> low, width)


# Verilog cannot take bits out of any other expression.
Sliceable = Net | Constant
NOTHING = Constant(0, 0)


def _span(index: int | slice, width: int) -> tuple[int, int]:
    """The lowest bit and the number of bits that a Python index picks."""
    picked = range(width)[index]
    return (picked, 1) if isinstance(picked, int) else (picked.start, len(picked))


def split(value: Sliceable, size: int) -> list[Sliceable]:
    """Parts of `size` bits, the lowest first. The last may be narrower."""
    return [value[low : low + size] for low in range(0, len(value), size)]


def cat(parts: Iterable[Bits]) -> Bits:
    """The parts side by side, the first lowest. Neighbouring bits of a net become one part."""
    joined: list[Bits] = []
    for part in filter(len, parts):
        below = joined[-1] if joined else None
        if (
            isinstance(part, Net)
            and isinstance(below, Net)
            and (below.name, below.low + below.width) == (part.name, part.low)
        ):
            joined[-1] = Net(part.name, below.width + part.width, below.low)
        else:
            joined.append(part)
    if len(joined) <= 1:
        return joined[0] if joined else NOTHING
    texts = [part.text for part in reversed(joined)]
    lines = (
        ", ".join(texts[first : first + _PARTS_PER_LINE])
        for first in range(0, len(texts), _PARTS_PER_LINE)
    )
    return Bits("{" + ",\n    ".join(lines) + "}", sum(map(len, joined)))


def mux(choice: Bits, if_set: Bits, if_clear: Bits) -> Bits:
    return Bits(f"({choice} ? {if_set} : {if_clear})", len(if_set))
