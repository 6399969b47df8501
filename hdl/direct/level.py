"""One level: an element for each CN, then the threshold or the winners."""

from collections.abc import Callable
from typing import Any

import numpy as np
from amaranth.hdl import Cat, Const, Shape, Signal
from amaranth.lib import wiring

from codonmesh.floorplan.direct.stages import LevelPipeline
from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.direct.adder import Adder
from codonmesh.hdl.direct.stages import Stages
from codonmesh.hdl.direct.table import look_up
from codonmesh.hdl.direct.winners import Pool


class LevelLogic:
    """Adds a level to a pipeline. Its CNs differ only in their tables, taps and constants."""

    def __init__(self, plan: LevelPipeline, number: int) -> None:
        self._plan, self._name = plan, f"level{number}"

    def _module(self, part: str) -> str:
        return module_name(f"{self._name}_{part}")

    def parts(self, streaming: bool) -> dict[str, wiring.Component]:
        """The modules that `build` makes instances of, by name."""
        plan, parts = self._plan, {}
        if plan.has_sums:
            adder = Adder(plan.adder, registered=bool(plan.lookup_stages), streaming=streaming)
            parts[self._module("adder")] = adder
        if pool := plan.pool:
            parts[self._module("pool")] = Pool(pool, self._module("counter"), streaming=streaming)
            if not pool.is_tournament:
                counter = Adder(pool.counter, registered=False, streaming=streaming)
                parts[self._module("counter")] = counter
        return parts

    def build(self, stages: Stages, read: Callable[[int], Any]) -> tuple[list[Any], list[Any]]:
        """The registers of the level's bits, and any sums. `read` gives a bit of the state."""
        plan, level = self._plan, self._plan.level
        groups = [
            [[read(tap) for tap in codon] for codon in group] for group in level.taps.tolist()
        ]
        taps = [groups[cn // level.sharing] for cn in range(level.cns)]
        sums = [self._sum(stages, cn, taps[cn]) for cn in range(level.cns * plan.has_sums)]
        if plan.pool:
            bits = self._winners(stages, sums)
        elif level.winners:
            bits = [Const(1)] * level.cns
        elif plan.has_sums:
            bits = [~total[-1] for total in sums]
        else:
            fires = level.tables[:, 0].astype(np.int64) + level.bias.astype(np.int64)[:, None] >= 0
            bits = [look_up(row, taps[cn][0], 1) for cn, row in enumerate(fires.astype(np.uint32))]
        return stages.words(bits, f"{self._name}_bits"), sums

    def _sum(self, stages: Stages, cn: int, taps: list[list[Any]]) -> Any:
        plan, adder = self._plan, self._plan.adder
        total = Signal(Shape(adder.width, plan.is_signed), name=f"{self._name}_sum{cn}")
        operands = [
            look_up(plan.entries[cn, codon], taps[codon], mask.bit_length())
            for codon, mask in zip(plan.operands[cn].tolist(), adder.masks, strict=True)
        ]
        offset = {"i_offset": Const(int(plan.offsets[cn]), adder.width)} if adder.has_offset else {}
        name = f"{self._name}_cn{cn}"
        stages.instance(
            self._module("adder"), name, i_operands=Cat(operands), o_sum=total, **offset
        )
        return total

    def _winners(self, stages: Stages, sums: list[Any]) -> list[Any]:
        plan, size = self._plan, self._plan.level.pool
        # With its sign flipped, a signed number sorts as an unsigned one.
        keys = [Cat(total[:-1], ~total[-1]) for total in sums] if plan.is_signed else sums
        bits = []
        for pool in range(len(sums) // size):
            won = Signal(size, name=f"{self._name}_winners{pool}")
            members = Cat(keys[pool * size : (pool + 1) * size])
            name = f"{self._name}_pool{pool}"
            stages.instance(self._module("pool"), name, i_keys=members, o_winners=won)
            bits += list(won)
        return bits
