"""One level: an element for each CN, then the threshold or the winners."""

from collections.abc import Callable

import numpy as np

from codonmesh.floorplan.direct.level import LevelPipeline
from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.direct.adder import adder_module, offset_port
from codonmesh.hdl.direct.nets import Bits, Constant, Net, Sliceable, cat, split
from codonmesh.hdl.direct.stages import Stages, grouped
from codonmesh.hdl.direct.table import look_up
from codonmesh.hdl.direct.winners import Pool


class LevelLogic:
    """Adds a level to a pipeline. `read` gives a bit of the state.

    `sums` holds any sums. At the time `plan.ready`, `bits` has those of `plan.cns` in words, if
    the plan gives them. `winners` has what each pool's module gives.
    """

    def __init__(
        self, plan: LevelPipeline, number: int, stages: Stages, read: Callable[[int], Bits]
    ) -> None:
        self._plan, self._name, self._stages, self._read = plan, f"level{number}", stages, read
        self.sums = self._sums() if plan.has_sums else []
        self.winners = self._winners() if plan.pool else []
        bits, name = self._bits(), f"{self._name}_bits"
        self.bits: list[Sliceable]
        if plan.decodes or (plan.is_lut and plan.lookup_steps):
            self.bits = stages.words(plan.ready, bits, name)
        else:
            self.bits = [stages.wire(word, f"{name}{n}") for n, word in enumerate(grouped(bits))]

    def _bits(self) -> list[Bits]:
        plan, level = self._plan, self._plan.level
        if plan.pool and plan.pool.is_tournament:
            places = range(level.pool * plan.decodes)
            return [index.equals(place) for index in self.winners for place in places]
        if plan.pool:
            return [bit for won in self.winners for bit in split(won, 1)]
        if level.winners:
            return [Constant(1, 1)] * len(plan.cns)
        if plan.has_sums:
            return [total if plan.only_sign else ~total[-1] for total in self.sums]
        fires = level.tables[:, 0].astype(np.int64) + level.bias.astype(np.int64)[:, None] >= 0
        return [
            self._look_up(f"{self._name}_table{cn}", fires[cn].astype(np.uint32), cn, 0, 1)
            for cn in plan.cns.tolist()
        ]

    def _look_up(self, name: str, entries: np.ndarray, cn: int, codon: int, mask: int) -> Bits:
        plan, stages = self._plan, self._stages
        taps = plan.level.taps[cn // plan.level.sharing, codon].tolist()
        if mask.bit_count() == 1 or stages.clocking.registered[plan.start + plan.lookup_steps]:
            return look_up(stages, name, entries, taps, self._read, mask)
        # Yosys takes a table of several bits for a ROM, and if no register follows, it gives each
        # such ROM copies of its taps' registers.
        weights = (weight for weight in range(mask.bit_length()) if mask >> weight & 1)
        return cat(
            look_up(stages, f"{name}_bit{w}", entries, taps, self._read, 1 << w) for w in weights
        )

    def _sums(self) -> list[Net]:
        plan, stages, sums = self._plan, self._stages, {}
        clocking = stages.clocking.part(plan.start, plan.sums_ready - plan.start)
        for number, (adder, cns) in enumerate(plan.adders.items()):
            module = module_name(f"{self._name}_adder{number if len(plan.adders) > 1 else ''}")
            part = adder_module(
                module, adder, clocking, start=plan.lookup_steps, only_top=plan.only_sign
            )
            for cn in cns:
                name = f"{self._name}_cn{cn}"
                operands = cat(
                    self._look_up(f"{name}_{codon}", plan.entries[cn, codon], cn, codon, mask)
                    for codon, mask in zip(plan.operands[cn].tolist(), adder.masks, strict=False)
                )
                kind, width = ("fires", 1) if plan.only_sign else ("sum", plan.width)
                sums[cn] = stages.declare("wire", f"{self._name}_{kind}{cn}", width)
                inputs = {"operands": operands, "offset": offset_port(adder, int(plan.offsets[cn]))}
                stages.instance(part, name, inputs, {"sum": sums[cn]}, plan.start)
        return [sums[cn] for cn in plan.cns.tolist()]

    def _winners(self) -> list[Net]:
        """What each pool's module gives."""
        plan, pool, stages = self._plan, self._plan.pool, self._stages
        assert pool
        clocking = stages.clocking.part(plan.sums_ready, pool.steps)
        module = Pool(pool, module_name(f"{self._name}_pool"), clocking)
        stages.parts |= module.parts
        # With its sign flipped, a signed number sorts as an unsigned one.
        keys = [cat([total[:-1], ~total[-1]]) if plan.is_signed else total for total in self.sums]
        width, winners = pool.index_bits if pool.is_tournament else pool.size, []
        for first in range(0, len(keys), pool.size):
            number, members = plan.cns[first] // pool.size, cat(keys[first : first + pool.size])
            winners.append(stages.declare("wire", f"{self._name}_winners{number}", width))
            name = f"{self._name}_pool{number}"
            outputs = {"winners": winners[-1]}
            stages.instance(module.part, name, {"keys": members}, outputs, plan.sums_ready)
        return winners
