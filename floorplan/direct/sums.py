"""The shape of the direct style's arithmetic: compressor trees, and the choice of winners."""

from dataclasses import dataclass
from functools import cached_property

# A counter of seven bits gives three. On an FPGA each is one 6-input LUT and a bit of carry chain.
COUNTER_BITS = 7
# Two levels of 6-input LUTs join this many bits in a clock. It is also the width of a register.
GROUP = 32
# Ranking is quick but grows as the square of the pool. Up to here that costs little.
_MOST_RANKED = 16


@dataclass(frozen=True)
class AdderPlan:
    """A pipeline that adds operands and a constant, modulo 2^`width`.

    Operand j can set only the bits of `masks[j]`, and together they never pass `most`. Bits of
    equal weight form a column. Layers of counters lower the columns until each is shorter than a
    counter, and a tree of carry chains adds the rows that are left.
    """

    masks: tuple[int, ...]
    most: int
    width: int
    has_offset: bool
    layers_per_stage: int = 1

    @cached_property
    def operand_heights(self) -> list[int]:
        weights = range(self.most.bit_length())
        return [sum(mask >> weight & 1 for mask in self.masks) for weight in weights]

    @cached_property
    def heights(self) -> list[list[int]]:
        """The height of each column before each layer of counters, and after the last."""
        layers = [self.operand_heights]
        while max(layers[-1]) >= COUNTER_BITS:
            counters = [height // COUNTER_BITS for height in layers[-1]]
            layers.append(
                [
                    height % COUNTER_BITS + sum(counters[max(0, weight - 2) : weight + 1])
                    for weight, height in enumerate(layers[-1])
                ]
            )
        return layers

    @property
    def layers(self) -> int:
        return len(self.heights) - 1

    def ends_stage(self, layer: int) -> bool:
        """Whether registers follow this layer of counters."""
        return (self.layers - 1 - layer) % self.layers_per_stage == 0

    @property
    def rows(self) -> int:
        """How many numbers the carry chains add."""
        return max(self.heights[-1]) + self.has_offset

    @property
    def stages(self) -> int:
        return sum(map(self.ends_stage, range(self.layers))) + (self.rows - 1).bit_length()

    @property
    def register_bits(self) -> int:
        layers = filter(self.ends_stage, range(self.layers))
        rows = sum(-(-self.rows >> stage) for stage in range(1, (self.rows - 1).bit_length() + 1))
        return sum(sum(self.heights[layer + 1]) for layer in layers) + rows * self.width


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


def join_stages(bits: int) -> int:
    """The clocks that it takes to find whether any of this many bits is set."""
    return 1 if bits <= GROUP else 1 + join_stages(-(-bits // GROUP))
