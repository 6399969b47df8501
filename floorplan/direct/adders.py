"""The shape of a pipelined adder: layers of counters, and then carry chains."""

from dataclasses import dataclass
from functools import cached_property

# A counter of seven bits gives three. On an FPGA each is one 6-input LUT and a bit of carry chain.
COUNTER_BITS = 7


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
