"""The shape of a pipeline that chooses the winners of a pool."""

from dataclasses import dataclass
from functools import cached_property

from codonmesh.floorplan.direct.adders import AdderPlan
from codonmesh.floorplan.direct.clocking import Clocking

# Ranking is quick but grows as the square of the pool. Up to here that costs little.
_MOST_RANKED = 16
# Keys up to this wide are compared by a row of LUTs: one for three bits, then one for each two.
WIDEST_RIPPLE = 9


@dataclass(frozen=True)
class PoolPlan:
    """A pipeline that marks the `winners` largest of `size` keys, the lower index first.

    One winner is found by a tournament of pairs, whose final may have three. In a small pool, each
    key is ranked against all others. Otherwise a radix select on {key, ~index} counts the
    candidates once for each bit.
    """

    size: int
    winners: int
    key_bits: int

    @property
    def index_bits(self) -> int:
        return (self.size - 1).bit_length()

    @property
    def is_tournament(self) -> bool:
        return self.winners == 1

    @property
    def is_ranked(self) -> bool:
        return not self.is_tournament and self.size <= _MOST_RANKED

    @cached_property
    def fields(self) -> list[int]:
        """How many keys enter each round of a tournament."""
        fields = [self.size]
        while fields[-1] > 3:
            fields.append(-(-fields[-1] // 2))
        return fields

    @property
    def matches(self) -> int:
        """The matches before a tournament's final. Each hands on the greater of two keys."""
        return self.size - self.fields[-1]

    @property
    def comparisons(self) -> int:
        if self.is_tournament:
            return self.matches + 2 * self.fields[-1] - 3
        return self.size * (self.size - 1) // 2 * self.is_ranked

    @property
    def radix_bits(self) -> int:
        return self.key_bits + self.index_bits

    @cached_property
    def counter(self) -> AdderPlan:
        """Counts the keys that outrank one, or the candidates. Its top bit says: too many."""
        bits = self.size - self.is_ranked
        width = bits.bit_length() + 1
        return AdderPlan((1,) * bits, width, self.allowance, layers_per_step=2, most_searched=64)

    @property
    def allowance(self) -> int:
        """The counter's constant. A winner is outranked by fewer than `winners` others."""
        bits = self.size - self.is_ranked
        return (1 << bits.bit_length()) - self.winners - (not self.is_ranked)

    @cached_property
    def depths(self) -> list[float]:
        """The depth of each step's logic, in LUTs."""
        comparing = max(1, self.key_bits // 2) if self.key_bits <= WIDEST_RIPPLE else 3
        if self.is_tournament:
            return [comparing + 1] * len(self.fields)
        if self.is_ranked:
            return [comparing, *self.counter.depths]
        return [*self.counter.depths, 1] * self.radix_bits

    @property
    def steps(self) -> int:
        return len(self.depths)

    def register_bits(self, clocking: Clocking) -> int:
        """With the keys at time 0. Only a stream, with new keys every clock, needs delay lines."""
        if self.is_tournament:
            held = [left * (self.key_bits + n) for n, left in enumerate(self.fields[1:], 1)]
            return clocking.register_bits([*held, self.index_bits])
        counting = [*self.counter.held_bits[:-1], 1]
        if self.is_ranked:
            return clocking.register_bits([self.comparisons, *(self.size * n for n in counting)])
        waits = 2 * self.size * clocking.streaming
        each = [*(bits + waits for bits in counting), 2 * self.size]
        planes = sum(clocking.clocks(0, len(each) * (bit + 1) - 1) for bit in range(self.key_bits))
        return clocking.register_bits(each * self.radix_bits) + (
            planes * self.size * clocking.streaming
        )
