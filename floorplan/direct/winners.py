"""The shape of a pipeline that chooses the winners of a pool."""

from dataclasses import dataclass
from functools import cached_property

from codonmesh.floorplan.direct.adders import AdderPlan

# Ranking is quick but grows as the square of the pool. Up to here that costs little.
_MOST_RANKED = 16


@dataclass(frozen=True)
class PoolPlan:
    """A pipeline that marks the `winners` largest of `size` keys, the lower index first.

    One winner is found by a tournament. In a small pool, each key is ranked against all others.
    Otherwise a radix select on {key, ~index} counts the candidates once for each bit.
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

    @property
    def steps(self) -> int:
        """Rounds of the tournament, or bits of the radix select."""
        if self.is_ranked:
            return 1
        return self.index_bits + (0 if self.is_tournament else self.key_bits)

    @cached_property
    def counter(self) -> AdderPlan:
        """Counts the keys that outrank one, or the candidates, less those that may."""
        bits = self.size - self.is_ranked
        return AdderPlan((1,) * bits, bits, bits.bit_length() + 1, True, layers_per_stage=2)

    @property
    def step_stages(self) -> int:
        return 1 if self.is_tournament else self.counter.stages + 1

    @property
    def stages(self) -> int:
        return self.steps * self.step_stages

    def register_bits(self, streaming: bool) -> int:
        """Only a `streaming` pipeline, which takes new keys every clock, needs delay lines."""
        if self.is_tournament:
            return (self.size - 1) * (self.key_bits + 2)
        if self.is_ranked:
            return self.size * (self.size - 1) // 2 + self.size * self.counter.register_bits
        waits = 2 * self.steps * self.counter.stages
        waits += sum(step * self.step_stages + self.counter.stages for step in range(self.key_bits))
        return self.steps * (self.counter.register_bits + 2 * self.size) + (
            waits * self.size if streaming else 0
        )
