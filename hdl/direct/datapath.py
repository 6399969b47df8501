"""One cycle of the whole network, as a pipeline."""

from functools import cache
from typing import Any

from amaranth.hdl import Cat, Const, Signal, signed

from codonmesh.floorplan.direct.stages import GROUP, DirectDesign, join_stages
from codonmesh.hdl.direct.level import LevelLogic
from codonmesh.hdl.direct.stages import Stages


def word_sizes(bits: int) -> list[int]:
    """The widths of the registers that hold this many bits."""
    return [min(GROUP, bits - first) for first in range(0, bits, GROUP)]


def initial_words(design: DirectDesign, inputs: list[Any]) -> list[list[Any]]:
    """Each level's bits before the first cycle."""
    return [
        inputs if level.preload else [Const(0, size) for size in word_sizes(level.cns)]
        for level in design.network.levels
    ]


class Datapath:
    """From the registers of the `inputs` and of each level's bits `before` a cycle, to its results.

    `after` holds each level's new registers. `bits`, `sums` and `changed` come `design.stages`
    clocks after the inputs.
    """

    def __init__(
        self, design: DirectDesign, stages: Stages, inputs: list[Any], before: list[list[Any]]
    ) -> None:
        self._design, self._stages, self._inputs, self._before = design, stages, inputs, before
        self._seats = [
            (source, *divmod(bit, GROUP))
            for source, size in enumerate(
                [design.network.inputs, *(level.cns for level in design.network.levels)]
            )
            for bit in range(size)
        ]
        self.after: list[list[Any]] = []
        for number, plan in enumerate(design.levels):
            words, sums = LevelLogic(plan, number).build(stages, self._reader(number))
            self.after.append(words)

        last = design.levels[-1]
        self.bits = Cat(stages.later(word, design.stages - last.ready) for word in words)
        self.sums = Cat(
            self._widen(stages.later(total, design.stages - last.sums_ready)) for total in sums
        )
        self.changed = self._changed() if design.counts_cycles else Const(0)

    def _reader(self, number: int) -> Any:
        plans, start = self._design.levels, self._design.levels[number].start

        @cache
        def read(tap: int) -> Any:
            source, word, bit = self._seats[tap]
            if source == 0:
                words, ready = self._inputs, 0
            elif source <= number:
                words, ready = self.after[source - 1], plans[source - 1].ready
            else:
                words, ready = self._before[source - 1], 0
            return self._stages.later(words[word], start - ready)[bit]

        return read

    def _widen(self, total: Any) -> Any:
        if len(total) == self._design.sum_bits:
            return total
        wide = Signal(signed(self._design.sum_bits), name=f"{total.name}_wide")
        self._stages.m.d.comb += wide.eq(total)
        return wide

    def _changed(self) -> Any:
        design, stages, flags = self._design, self._stages, []
        for number, plan in enumerate(design.levels):
            pairs = zip(self.after[number], self._before[number], strict=True)
            differences = [new ^ stages.later(old, plan.ready) for new, old in pairs]
            flag = stages.any_set(differences, f"level{number}_changed")
            known = plan.ready + join_stages(plan.level.cns)
            flags.append(stages.later(flag, design.stages - 1 - known))
        return stages.register(Cat(flags).any(), "changed")
