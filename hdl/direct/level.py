"""One level: an element for each CN, then the threshold or the winners."""

from collections.abc import Callable

import numpy as np

from codonmesh.floorplan.direct.stages import LevelPipeline
from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.direct.adder import adder_module
from codonmesh.hdl.direct.nets import Bits, Constant, Net, Sliceable, cat, split
from codonmesh.hdl.direct.stages import Stages
from codonmesh.hdl.direct.table import look_up
from codonmesh.hdl.direct.winners import Pool


class LevelLogic:
    """Adds a level to a pipeline. Its CNs differ only in their tables, taps and constants.

    `read` gives a bit of the state. `bits` holds the level's registers, `sums` any sums, and
    `modules` the Verilog, by name, of the modules that the level makes instances of.
    """

    def __init__(
        self, plan: LevelPipeline, number: int, stages: Stages, read: Callable[[int], Bits]
    ) -> None:
        self._plan, self._name, self._stages = plan, f"level{number}", stages
        self.modules: dict[str, str] = {}
        level = plan.level
        groups = [[list(map(read, codon)) for codon in group] for group in level.taps.tolist()]
        taps = [groups[cn // level.sharing] for cn in range(level.cns)]
        self.sums = self._sums(taps) if plan.has_sums else []
        if plan.pool:
            bits = self._winners()
        elif level.winners:
            bits = [Constant(1, 1)] * level.cns
        elif plan.has_sums:
            bits = [~total[-1] for total in self.sums]
        else:
            fires = level.tables[:, 0].astype(np.int64) + level.bias.astype(np.int64)[:, None] >= 0
            bits = [
                look_up(stages, f"{self._name}_table{cn}", row, taps[cn][0], 1)
                for cn, row in enumerate(fires.astype(np.uint32))
            ]
        self.bits: list[Sliceable] = stages.words(bits, f"{self._name}_bits")

    def _sums(self, taps: list[list[list[Bits]]]) -> list[Net]:
        plan, adder, stages = self._plan, self._plan.adder, self._stages
        module = module_name(f"{self._name}_adder")
        self.modules[module] = adder_module(
            module, adder, registered=bool(plan.lookup_stages), streaming=stages.streaming
        )
        widths, sums = [mask.bit_length() for mask in adder.masks], []
        for cn, codons in enumerate(plan.operands.tolist()):
            name = f"{self._name}_cn{cn}"
            operands = cat(
                look_up(stages, f"{name}_{codon}", plan.entries[cn, codon], taps[cn][codon], width)
                for codon, width in zip(codons, widths, strict=True)
            )
            sums.append(stages.declare("wire", f"{self._name}_sum{cn}", adder.width))
            offset = Constant(int(plan.offsets[cn]), adder.width)
            ports = {"offset": offset} if adder.has_offset else {}
            stages.instance(module, name, operands=operands, **ports, sum=sums[-1])
        return sums

    def _winners(self) -> list[Bits]:
        plan, pool, stages = self._plan, self._plan.pool, self._stages
        assert pool
        module, counter = (module_name(f"{self._name}_{part}") for part in ("pool", "counter"))
        self.modules[module] = Pool(pool, counter, streaming=stages.streaming).verilog(module)
        if not pool.is_tournament:
            self.modules[counter] = adder_module(
                counter, pool.counter, registered=False, streaming=stages.streaming
            )
        # With its sign flipped, a signed number sorts as an unsigned one.
        keys = [cat([total[:-1], ~total[-1]]) if plan.is_signed else total for total in self.sums]
        bits: list[Bits] = []
        for number, first in enumerate(range(0, len(keys), pool.size)):
            won = stages.declare("wire", f"{self._name}_winners{number}", pool.size)
            members = cat(keys[first : first + pool.size])
            stages.instance(module, f"{self._name}_pool{number}", keys=members, winners=won)
            bits += split(won, 1)
        return bits
