"""The logic that picks the winners of one pool."""

from itertools import combinations
from typing import Any

import numpy as np
from amaranth.hdl import Cat, Const, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.direct.winners import PoolPlan
from codonmesh.hdl.direct.stages import Stages


class Pool(wiring.Component):
    """Marks the largest keys, `plan.stages` clocks later. Ties go to the lower index.

    Members
    -------
    advance : In(1)
    keys : In
        Unsigned numbers of `plan.key_bits` side by side, the first lowest.
    winners : Out(plan.size)
    """

    def __init__(self, plan: PoolPlan, counter_module: str, *, streaming: bool) -> None:
        self._plan, self._counter_module, self._streaming = plan, counter_module, streaming
        super().__init__(
            {"advance": In(1), "keys": In(plan.size * plan.key_bits), "winners": Out(plan.size)}
        )

    def elaborate(self, platform: Any) -> Any:
        stages = Stages(self.advance, self._streaming)
        if self._plan.is_tournament:
            winners = self._tournament(stages)
        else:
            winners = self._rank(stages) if self._plan.is_ranked else self._radix_select(stages)
        stages.m.d.comb += self.winners.eq(winners)
        return stages.finish()

    def _key(self, cn: int) -> Any:
        return self.keys.word_select(cn, self._plan.key_bits)

    def _fewer(self, stages: Stages, bits: Any, than: int, name: str) -> Any:
        """Whether fewer of `bits` were set `than` this, `plan.counter.stages` clocks ago."""
        excess = Signal(self._plan.counter.width, name=f"{name}_excess")
        offset = Const(-than, len(excess))
        stages.instance(self._counter_module, name, i_operands=bits, i_offset=offset, o_sum=excess)
        return excess[-1]

    def _tournament(self, stages: Stages) -> Any:
        """Each round halves the field, and gives the index of those left one more bit."""
        plan = self._plan
        field = [(self._key(cn), Cat()) for cn in range(plan.size)]
        for step in range(plan.steps):
            pairs, field = [field[first : first + 2] for first in range(0, len(field), 2)], []
            for pair in pairs:
                (key, index), (other_key, other_index) = pair[0], pair[-1]
                upset = Const(0, 1)
                if len(pair) == 2:
                    upset = other_key > key
                    key = Mux(upset, other_key, key)
                    index = Mux(upset, other_index, index) if step else index
                name = f"round{step}_{len(field)}"
                index = stages.register(Cat(index, upset), f"{name}_index")
                # A key that sits out rounds would otherwise become a shift register.
                waits = len(pair) == 1 and step % 2 == 1
                field.append((stages.register(key, f"{name}_key", reset=waits), index))
        return Cat(field[0][1] == cn for cn in range(plan.size))

    def _rank(self, stages: Stages) -> Any:
        """One comparison of a pair serves both: whichever does not win it has lost it."""
        plan = self._plan
        losses: list[list[Any]] = [[] for _ in range(plan.size)]
        for low, high in combinations(range(plan.size), 2):
            upset = stages.register(self._key(high) > self._key(low), f"upset{low}_{high}")
            losses[low].append(upset)
            losses[high].append(~upset)
        return Cat(
            self._fewer(stages, Cat(lost), plan.winners, f"rank{cn}")
            for cn, lost in enumerate(losses)
        )

    def _radix_select(self, stages: Stages) -> Any:
        """Narrow `open_` down to the best loser, top bit first. All that are above it have won."""
        plan, wait = self._plan, self._plan.counter.stages
        won, open_ = Const(0, plan.size), Const((1 << plan.size) - 1, plan.size)
        for step, plane in enumerate(self._planes(stages)):
            start = step * plan.step_stages
            candidates = won | open_ & stages.later(plane, start)
            all_fit = self._fewer(stages, candidates, plan.winners + 1, f"count{step}")
            won, open_ = stages.later(won, wait), stages.later(open_, wait)
            ones = open_ & stages.later(plane, start + wait)
            won = stages.register(Mux(all_fit, won | ones, won), f"won{step}")
            open_ = stages.register(Mux(all_fit, open_ & ~ones, ones), f"open{step}")
        return won

    def _planes(self, stages: Stages) -> list[Any]:
        """Each bit of {key, ~index} across the pool, top bit first."""
        plan = self._plan
        planes = [
            stages.wire(self.keys[bit :: plan.key_bits], f"plane{bit}")
            for bit in reversed(range(plan.key_bits))
        ]
        for bit in reversed(range(plan.index_bits)):
            clear = np.packbits(np.arange(plan.size) >> bit & 1 == 0, bitorder="little")
            planes.append(Const(int.from_bytes(clear.tobytes(), "little"), plan.size))
        return planes
