"""The compressor tree that adds a CN's codons, and counts candidates among winners."""

from typing import Any

from amaranth.hdl import Cat, Const, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.direct.adders import COUNTER_BITS, AdderPlan
from codonmesh.hdl.direct.stages import Stages


class Adder(wiring.Component):
    """Adds its operands and a constant, `plan.stages` clocks later, or one more if `registered`.

    Members
    -------
    advance : In(1)
    operands : In
        Unsigned numbers side by side, the first lowest, each as wide as its mask.
    offset : In(plan.width)
        A constant. The port exists only if `plan.has_offset`.
    sum : Out(plan.width)
    """

    def __init__(self, plan: AdderPlan, *, registered: bool, streaming: bool) -> None:
        self._plan, self._registered, self._streaming = plan, registered, streaming
        members = {
            "advance": In(1),
            "operands": In(sum(mask.bit_length() for mask in plan.masks)),
            "sum": Out(plan.width),
        }
        super().__init__(members | ({"offset": In(plan.width)} if plan.has_offset else {}))

    def elaborate(self, platform: Any) -> Any:
        plan, stages = self._plan, Stages(self.advance, self._streaming)
        hold = stages.register if self._registered else stages.wire
        columns = [hold(bits, f"column{weight}") for weight, bits in enumerate(self._columns())]
        for layer in range(plan.layers):
            columns = _count(columns)
            for weight, bits in enumerate(columns):
                name, waits = f"layer{layer}_{weight}", plan.heights[layer][weight] < COUNTER_BITS
                if plan.ends_stage(layer):
                    columns[weight] = stages.register(bits, name, reset=waits)
                else:
                    columns[weight] = stages.wire(bits, name)

        rows = [
            Cat(column[row] if row < len(column) else Const(0, 1) for column in columns)
            for row in range(max(plan.heights[-1]))
        ]
        rows += [self.offset] if plan.has_offset else []
        for depth in range((len(rows) - 1).bit_length()):
            rows = [
                self._add(stages, rows[first : first + 2], f"row{depth}_{first // 2}", not depth)
                for first in range(0, len(rows), 2)
            ]
        stages.m.d.comb += self.sum.eq(rows[0])
        return stages.finish()

    def _columns(self) -> list[Any]:
        if set(self._plan.masks) == {1}:
            return [self.operands] + [Cat()] * (len(self._plan.heights[0]) - 1)
        columns: list[list[Value]] = [[] for _ in self._plan.heights[0]]
        first = 0
        for mask in self._plan.masks:
            for weight in range(mask.bit_length()):
                if mask >> weight & 1:
                    columns[weight].append(self.operands[first + weight])
            first += mask.bit_length()
        return [Cat(column) for column in columns]

    def _add(self, stages: Stages, pair: list[Any], name: str, reset: bool) -> Any:
        if pair[0] is getattr(self, "offset", None):
            return self.offset
        total = (pair[0] + pair[1])[: self._plan.width] if len(pair) == 2 else pair[0]
        return stages.register(total, name, reset=reset)


def _count(columns: list[Any]) -> list[Any]:
    """One layer of counters. Those of a column work side by side, on seven slices of it."""
    after: list[list[Value]] = [[] for _ in range(len(columns) + 2)]
    for weight, column in enumerate(columns):
        counters = len(column) // COUNTER_BITS
        # Bits that have waited go first, so that none waits long.
        after[weight].insert(0, column[counters * COUNTER_BITS :])
        if not counters:
            continue
        a, b, c, d, e, f, g = (column[n * counters : (n + 1) * counters] for n in range(7))
        odd, first_two = _full_add(a, b, c)
        ones, second_two = _full_add(odd, d, e)
        five = ones, first_two ^ second_two, first_two & second_two
        # A LUT counts five bits and adds a sixth. The seventh is its chain's carry in.
        counts = [Cat(bits[n] for bits in five) + f[n] + g[n] for n in range(counters)]
        for step in range(3):
            after[weight + step].append(Cat(count[step] for count in counts))
    # The total is known to fit, so nothing is ever carried out of the top column.
    return [Cat(parts) for parts in after[:-2]]


def _full_add(a: Any, b: Any, c: Any) -> tuple[Any, Any]:
    odd = a ^ b
    return odd ^ c, a & b | odd & c
