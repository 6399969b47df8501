"""Counters that suit 6-input LUTs: each is one carry chain, with a LUT before each of its bits.

Bits of equal weight form a column. A chain adds two numbers and a carry. One number is a row of
bits as they come. The other is made of *counts*, each of at most five bits, so that one LUT can
work out a bit of the count and add the row's bit to it. Three LUTs thus turn nine bits into four.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

_COUNTED_BITS = 5
LUT_INPUTS = 6


def total_of(heights: tuple[int, ...]) -> int:
    """The most that columns of these heights can add up to."""
    return sum(height << weight for weight, height in enumerate(heights))


@dataclass(frozen=True)
class Counter:
    """Adds `inputs[w]` bits of each weight w, and gives the low `outputs` bits of their sum.

    The row takes a bit of each column that has one, and the `carry` a bit of the first.
    `counts` has the rest: for each count, its lowest weight and the heights of its columns.
    """

    inputs: tuple[int, ...]
    outputs: int
    carry: bool
    counts: tuple[tuple[int, tuple[int, ...]], ...]

    @cached_property
    def luts(self) -> int:
        if self.outputs <= 2:
            # Synthesis makes no chain of so few bits.
            return self.outputs * (1 if sum(self.inputs) <= LUT_INPUTS else 2)
        return sum(len(heights) for _, heights in self.counts)


@lru_cache(1 << 14)
def counter_for(inputs: tuple[int, ...], room: int) -> Counter | None:
    """The counter for these heights whose sum is cut to `room` bits, if one chain can do it."""
    inputs, carry = inputs[:room], inputs[0] > 2
    rest = [max(0, height - 1) for height in inputs] + [0] * (room - len(inputs))
    rest[0] -= carry
    counts, low = [], 0
    while low < room:
        end = low + 1
        while end < room and total_of(tuple(rest[low:end])) >> end - low:
            end += 1
        if sum(rest[low:end]) > _COUNTED_BITS:
            return None
        if rest[low]:
            counts.append((low, tuple(rest[low:end])))
        low = end
    return Counter(inputs, min(room, total_of(inputs).bit_length()), carry, tuple(counts))
