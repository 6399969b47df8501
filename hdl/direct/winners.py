"""The logic that picks the winners of one pool."""

from itertools import combinations

import numpy as np

from codonmesh.floorplan.direct.clocking import Clocking
from codonmesh.floorplan.direct.winners import WIDEST_RIPPLE, PoolPlan
from codonmesh.hdl.direct.adder import adder_module, offset_port
from codonmesh.hdl.direct.nets import NOTHING, Bits, Constant, Sliceable, cat, mux, split
from codonmesh.hdl.direct.stages import Part, Stages
from codonmesh.hdl.direct.table import constant_of
from codonmesh.model.support.words import counted


class Pool:
    """The module `part`, which finds the largest keys. Ties go to the lower index.

    It makes instances of the modules in `parts`.

    Ports
    -----
    keys : in
        Unsigned numbers of `plan.key_bits` side by side, the first lowest.
    winners : out
        `plan.steps` later: the index of a tournament's winner, or else a bit for each key.
    """

    def __init__(self, plan: PoolPlan, name: str, clocking: Clocking) -> None:
        self._plan, self._name, self._stages = plan, name, Stages(clocking)
        self._counters: dict[Clocking, Part] = {}
        self._keys = split(self._stages.input("keys", plan.size * plan.key_bits), plan.key_bits)
        if plan.is_tournament:
            winners, purpose = self._tournament(), "Gives the index of the largest"
        else:
            winners = self._rank() if plan.is_ranked else self._radix_select()
            purpose = f"Marks the {plan.winners} largest"
        self._stages.output("winners", winners)
        clocks = counted(clocking.clocks(0, plan.steps), "clock")
        self.part = self._stages.finish(name, f"{purpose} of {plan.size} keys, in {clocks}.")
        self.parts = self._stages.parts

    def _too_many(self, time: int, bits: Bits, name: str) -> Bits:
        """Whether too many of the `bits` of this `time` are set, `plan.counter.steps` later."""
        counter, stages = self._plan.counter, self._stages
        clocking = stages.clocking.part(time, counter.steps)
        if clocking not in self._counters:
            module = f"{self._name}_counter{len(self._counters)}"
            self._counters[clocking] = adder_module(module, counter, clocking, only_top=True)
        excess = stages.declare("wire", f"{name}_too_many", 1)
        inputs = {"operands": bits, "offset": offset_port(counter, self._plan.allowance)}
        stages.instance(self._counters[clocking], name, inputs, {"sum": excess}, time)
        return excess

    def _greater(self, a: Sliceable, b: Sliceable, name: str) -> Bits:
        """Whether a > b. Tools spend twice the LUTs on `>` that a narrow one needs."""
        if len(a) > WIDEST_RIPPLE:
            return self._stages.wire(a > b, name)
        greater = a[0] & ~b[0]
        for place in range(1, len(a)):
            # One LUT takes the lowest two or three bits, and each of the others two more.
            if place > 1 and (len(a) - place) % 2 == 0:
                greater = self._stages.wire(greater, f"{name}_below{place}", keep=True)
            greater = mux(greater, a[place] | ~b[place], a[place] & ~b[place])
        return self._stages.wire(greater, name, keep=True)

    def _tournament(self) -> Bits:
        """Each round halves the field, and gives the index of those left one more bit."""
        stages = self._stages
        field: list[tuple[Sliceable, Bits]] = [(key, NOTHING) for key in self._keys]
        for time in range(1, self._plan.steps):
            pairs, field = [field[first : first + 2] for first in range(0, len(field), 2)], []
            for pair in pairs:
                (own_key, index), (other_key, other_index) = pair[0], pair[-1]
                name = f"round{time}_{len(field)}"
                key: Bits = own_key
                upset: Bits = Constant(0, 1)
                if len(pair) == 2:
                    upset = self._greater(other_key, own_key, f"{name}_upset")
                    key = mux(upset, other_key, key)
                    index = mux(upset, other_index, index) if index else index
                index = stages.at(time, cat([index, upset]), f"{name}_index")
                field.append((stages.at(time, key, f"{name}_key"), index))
        return stages.at(self._plan.steps, self._final(field), "winner")

    def _final(self, field: list[tuple[Sliceable, Bits]]) -> Bits:
        """The winner's index among two or three. No key goes on, so comparing all costs least."""
        beats = {
            (high, low): self._greater(field[high][0], field[low][0], f"final{high}_beats{low}")
            for low, high in combinations(range(len(field)), 2)
        }
        places = len(field) - 1
        first, second, *third = (
            cat([index, Constant(place, places)]) for place, (_, index) in enumerate(field)
        )
        best = mux(beats[1, 0], second, first)
        return mux(beats[2, 0] & beats[2, 1], third[0], best) if third else best

    def _rank(self) -> Bits:
        """One comparison of a pair serves both: whichever does not win it has lost it."""
        losses: list[list[Bits]] = [[] for _ in self._keys]
        for low, high in combinations(range(self._plan.size), 2):
            greater = self._greater(self._keys[high], self._keys[low], f"key{high}_beats{low}")
            upset = self._stages.at(1, greater, f"upset{low}_{high}")
            losses[low].append(upset)
            losses[high].append(~upset)
        return ~cat(self._too_many(1, cat(lost), f"rank{cn}") for cn, lost in enumerate(losses))

    def _radix_select(self) -> Bits:
        """Narrow `open_` down to the best loser, top bit first. All that are above it have won."""
        plan, stages = self._plan, self._stages
        won: Sliceable = Constant(0, plan.size)
        open_: Sliceable = Constant(-1, plan.size)
        for step, plane in enumerate(self._planes()):
            start = step * (plan.counter.steps + 1)
            known = start + plan.counter.steps
            candidates = won | open_ & stages.later(plane, 0, start)
            too_many = self._too_many(start, candidates, f"count{step}")
            won, open_ = stages.later(won, start, known), stages.later(open_, start, known)
            ones = stages.wire(open_ & stages.later(plane, 0, known), f"ones{step}")
            won = stages.at(known + 1, mux(too_many, won, won | ones), f"won{step}")
            if step + 1 < plan.radix_bits:
                open_ = stages.at(known + 1, mux(too_many, ones, open_ & ~ones), f"open{step}")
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
