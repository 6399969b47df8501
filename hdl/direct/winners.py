"""The logic that picks the winners of one pool."""

from itertools import combinations

import numpy as np

from codonmesh.floorplan.direct.winners import PoolPlan
from codonmesh.hdl.direct.nets import NOTHING, Bits, Constant, Sliceable, cat, mux, split
from codonmesh.hdl.direct.stages import Stages
from codonmesh.hdl.direct.table import constant_of


class Pool:
    """A module that marks the largest keys, `plan.stages` clocks later. Ties go to the lower index.

    Ports
    -----
    keys : in
        Unsigned numbers of `plan.key_bits` side by side, the first lowest.
    winners : out, `plan.size` bits
    """

    def __init__(self, plan: PoolPlan, counter_module: str, *, streaming: bool) -> None:
        self._plan, self._counter_module, self._stages = plan, counter_module, Stages(streaming)
        self._keys = split(self._stages.input("keys", plan.size * plan.key_bits), plan.key_bits)
        if plan.is_tournament:
            winners = self._tournament()
        else:
            winners = self._rank() if plan.is_ranked else self._radix_select()
        self._stages.output("winners", winners)

    def verilog(self, name: str) -> str:
        plan = self._plan
        purpose = f"Marks the {plan.winners} largest of {plan.size} keys."
        return self._stages.verilog(name, f"{purpose} Latency in clocks: {plan.stages}.")

    def _fewer(self, bits: Bits, than: int, name: str) -> Bits:
        """Whether fewer of `bits` were set `than` this, `plan.counter.stages` clocks ago."""
        excess = self._stages.declare("wire", f"{name}_excess", self._plan.counter.width)
        offset = Constant(-than, len(excess))
        self._stages.instance(self._counter_module, name, operands=bits, offset=offset, sum=excess)
        return excess[-1]

    def _tournament(self) -> Bits:
        """Each round halves the field, and gives the index of those left one more bit."""
        stages = self._stages
        field: list[tuple[Bits, Bits]] = [(key, NOTHING) for key in self._keys]
        for step in range(self._plan.steps):
            pairs, field = [field[first : first + 2] for first in range(0, len(field), 2)], []
            for pair in pairs:
                (key, index), (other_key, other_index) = pair[0], pair[-1]
                name = f"round{step}_{len(field)}"
                upset: Bits = Constant(0, 1)
                if len(pair) == 2:
                    upset = stages.wire(other_key > key, f"{name}_upset")
                    key = mux(upset, other_key, key)
                    index = mux(upset, other_index, index) if step else index
                index = stages.register(cat([index, upset]), f"{name}_index")
                # A key that sits out rounds would otherwise become a shift register.
                waits = len(pair) == 1 and step % 2 == 1
                field.append((stages.register(key, f"{name}_key", reset=waits), index))
        return cat(field[0][1].equals(cn) for cn in range(self._plan.size))

    def _rank(self) -> Bits:
        """One comparison of a pair serves both: whichever does not win it has lost it."""
        plan, keys = self._plan, self._keys
        losses: list[list[Bits]] = [[] for _ in keys]
        for low, high in combinations(range(plan.size), 2):
            upset = self._stages.register(keys[high] > keys[low], f"upset{low}_{high}")
            losses[low].append(upset)
            losses[high].append(~upset)
        return cat(
            self._fewer(cat(lost), plan.winners, f"rank{cn}") for cn, lost in enumerate(losses)
        )

    def _radix_select(self) -> Bits:
        """Narrow `open_` down to the best loser, top bit first. All that are above it have won."""
        plan, stages, wait = self._plan, self._stages, self._plan.counter.stages
        won: Sliceable = Constant(0, plan.size)
        open_: Sliceable = Constant(-1, plan.size)
        for step, plane in enumerate(self._planes()):
            start = step * plan.step_stages
            candidates = won | open_ & stages.later(plane, start)
            all_fit = self._fewer(candidates, plan.winners + 1, f"count{step}")
            won, open_ = stages.later(won, wait), stages.later(open_, wait)
            ones = stages.wire(open_ & stages.later(plane, start + wait), f"ones{step}")
            won = stages.register(mux(all_fit, won | ones, won), f"won{step}")
            open_ = stages.register(mux(all_fit, open_ & ~ones, ones), f"open{step}")
        return won

    def _planes(self) -> list[Sliceable]:
        """Each bit of {key, ~index} across the pool, top bit first."""
        plan = self._plan
        planes = [
            self._stages.wire(cat(key[bit] for key in self._keys), f"plane{bit}")
            for bit in reversed(range(plan.key_bits))
        ]
        indices = np.arange(plan.size)
        return planes + [constant_of(~indices >> bit & 1) for bit in range(plan.index_bits)[::-1]]
