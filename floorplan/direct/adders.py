"""The shape of a pipelined adder: layers of counters that are fitted to its columns' heights."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from codonmesh.floorplan.direct.counters import Counter, counter_for

Heights = tuple[int, ...]
# Counters by their inputs. Each of the best takes away five bits with three LUTs.
_BEST = ((7, 1, 1), (6, 2, 1), (5, 3, 1))
_LUTS_PER_BIT = 0.6
# These take away three bits with two LUTs, and four with three. They need no bits of higher weight.
_NEXT_BEST, _ONE_COLUMN = (5, 1), (7,)
_LAST_RESORT = ((6, 2), (5, 3), (3, 2, 2), (6,), (3, 2), (5,), (3,))
# What a flip-flop, and a further layer, are taken to cost in LUTs.
_REGISTER_COST, _LAYER_COST = 0.06, 0.2
_PLANS_KEPT = 8
# A carry chain takes as long as this fraction of a LUT, and a little more for each bit.
_CHAIN_DEPTH, _DEPTH_PER_BIT = 0.25, 0.0625


class Batch(NamedTuple):
    """This many equal counters side by side, whose lowest inputs have this `weight`."""

    weight: int
    counter: Counter
    number: int


Layer = tuple[Batch, ...]


@dataclass(frozen=True)
class AdderPlan:
    """A pipeline that adds operands and a constant, modulo 2^`width`.

    Operand j can set only the bits of `masks[j]`, and the constant those of `offset_mask`. Bits of
    equal weight form a column. Layers of counters lower the columns until none has two bits, and
    this many layers make one step of the pipeline. For up to `most_searched` bits, a search finds
    the layers. More are each filled as far as they go, for more LUTs and fewer flip-flops.
    """

    masks: tuple[int, ...]
    width: int
    offset_mask: int = 0
    layers_per_step: int = 1
    most_searched: int = 1024

    @cached_property
    def columns(self) -> Heights:
        """The operands' bits of each weight."""
        return tuple(sum(mask >> w & 1 for mask in self.masks) for w in range(self.width))

    @cached_property
    def layers(self) -> tuple[Layer, ...]:
        is_small = sum(self.columns) <= self.most_searched
        return (_best_layers if is_small else _full_layers)(self._first_heights)

    @property
    def _first_heights(self) -> Heights:
        return tuple(bits + (self.offset_mask >> w & 1) for w, bits in enumerate(self.columns))

    @cached_property
    def heights(self) -> list[Heights]:
        """The height of each column before each layer, and after the last, with the constant."""
        heights = [self._first_heights]
        for layer in self.layers:
            heights.append(_after(heights[-1], layer))
        return heights

    @cached_property
    def waiting(self) -> list[Heights]:
        """For each layer, the bits of each column that it passes on untouched."""
        return list(map(_left_over, self.heights, self.layers))

    @cached_property
    def offset_masks(self) -> list[int]:
        """The constant's bits that are left at each of `heights`. A column's is counted last."""
        masks = [self.offset_mask]
        for waiting in self.waiting:
            masks.append(masks[-1] & sum(1 << w for w, bits in enumerate(waiting) if bits))
        return masks

    @cached_property
    def held_bits(self) -> list[int]:
        """The bits that each step hands on. The constant needs no registers."""
        ends = (layer + 1 for layer in range(len(self.layers)) if self.ends_step(layer))
        return [sum(self.heights[end]) - self.offset_masks[end].bit_count() for end in ends]

    @cached_property
    def depths(self) -> list[float]:
        """The depth of each step's logic, in LUTs."""
        depths = [0.0] * self.steps
        for number, layer in enumerate(self.layers):
            longest = max(batch.counter.outputs for batch in layer)
            depths[self.step_of(number)] += 1 + _CHAIN_DEPTH + _DEPTH_PER_BIT * longest
        return depths

    @property
    def steps(self) -> int:
        return -(-len(self.layers) // self.layers_per_step)

    def step_of(self, layer: int) -> int:
        """The step that a layer belongs to, from 0. Only the first may be short."""
        return (layer + -len(self.layers) % self.layers_per_step) // self.layers_per_step

    def ends_step(self, layer: int) -> bool:
        return self.step_of(layer) != self.step_of(layer + 1)

    @property
    def luts(self) -> int:
        return sum(map(_luts, self.layers))


def _luts(layer: Layer) -> int:
    return sum(batch.counter.luts * batch.number for batch in layer)


def _left_over(heights: Heights, layer: Layer) -> Heights:
    left = list(heights)
    for weight, counter, number in layer:
        for place, bits in enumerate(counter.inputs, weight):
            left[place] -= bits * number
    return tuple(left)


def _after(heights: Heights, layer: Layer) -> Heights:
    after = list(_left_over(heights, layer))
    for weight, counter, number in layer:
        for place in range(weight, weight + counter.outputs):
            after[place] += number
    return tuple(after)


def _full_layers(heights: Heights) -> tuple[Layer, ...]:
    layers = []
    while max(heights) > 1:
        others = (_NEXT_BEST, _ONE_COLUMN, *_LAST_RESORT)
        layer = _last_layer(heights) or _fill(heights, _fill(heights, (), _BEST), others)
        layers.append(layer)
        heights = _after(heights, layer)
    return tuple(layers)


@lru_cache(4096)
def _best_layers(heights: Heights) -> tuple[Layer, ...]:
    """Layer by layer, keep the few plans that promise the least cost, until none can still win."""
    if max(heights) <= 1:
        return ()
    plans: dict[Heights, tuple[float, tuple[Layer, ...]]] = {heights: (0.0, ())}
    least, best = math.inf, plans[heights][1]
    while plans:
        longer: dict[Heights, tuple[float, tuple[Layer, ...]]] = {}
        for before, (spent, layers) in plans.items():
            for layer in _choices(before):
                after = _after(before, layer)
                cost = spent + _luts(layer) + _REGISTER_COST * sum(after) + _LAYER_COST
                if max(after) <= 1 and cost < least:
                    least, best = cost, (*layers, layer)
                elif max(after) > 1 and cost < longer.get(after, (math.inf,))[0]:
                    longer[after] = cost, (*layers, layer)
        promise = {after: cost + _cost_to_finish(after) for after, (cost, _) in longer.items()}
        kept = sorted(promise, key=promise.__getitem__)[:_PLANS_KEPT]
        plans = {after: longer[after] for after in kept if promise[after] < least}
    return best


def _cost_to_finish(heights: Heights) -> float:
    return (_LUTS_PER_BIT + _REGISTER_COST) * (sum(heights) - len(heights))


def _choices(heights: Heights) -> Iterator[Layer]:
    """Some sensible layers. Bits that a poor counter could take may wait for a better one."""
    if last := _last_layer(heights):
        yield last
    for best in (_BEST, _BEST[::-1], _BEST[1:]):
        start = _fill(heights, (), best)
        more = _fill(heights, start, [_NEXT_BEST])
        layers = [start, more]
        for base in dict.fromkeys(layers):
            layers += [
                _fill(heights, base, [_ONE_COLUMN], fraction) for fraction in (1 / 3, 1 / 2, 1)
            ]
        layers.append(_fill(heights, layers[-1], _LAST_RESORT))
        yield from filter(None, dict.fromkeys(layers))


def _last_layer(heights: Heights) -> Layer:
    """One counter that finishes the sum, if there is one."""
    low = next(weight for weight, height in enumerate(heights) if height > 1)
    high = max(weight for weight, height in enumerate(heights) if height)
    counter = counter_for(heights[low : high + 1], len(heights) - low)
    return (Batch(low, counter, 1),) if counter else ()


def _fill(heights: Heights, layer: Layer, shapes: Sequence[Heights], fraction: float = 1) -> Layer:
    """The layer with a `fraction` of the counters of these `shapes` that its spare bits allow."""
    left, added = list(_left_over(heights, layer)), []
    for weight in range(len(left)):
        for shape in shapes:
            if left[weight] < shape[0]:
                continue
            number = math.ceil(fraction * min(map(int.__floordiv__, left[weight:], shape)))
            if number and (counter := counter_for(shape, len(left) - weight)):
                added.append(Batch(weight, counter, number))
                for place, bits in enumerate(counter.inputs, weight):
                    left[place] -= bits * number
    return (*layer, *added)
