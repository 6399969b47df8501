"""One cycle of the whole network, as a pipeline."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from codonmesh.floorplan.direct.stages import GROUP, DirectDesign, join_stages
from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.direct.level import LevelLogic
from codonmesh.hdl.direct.nets import Bits, Constant, Net, Sliceable, cat, split
from codonmesh.hdl.direct.stages import Stages

DATAPATH = module_name("datapath")
# A vector of bits, in registers of `GROUP` bits each.
Registers = Sequence[Sliceable]


class Datapath:
    """Writes the module `DATAPATH` and those within it. `modules` has their Verilog, by name.

    Ports
    -----
    inputs : in
        A stream takes these whenever `advance` is high.
    start, again : in
        Only with feedback: take `inputs` and the initial state, or take the last cycle's bits.
    bits, sums, changed : out
        The last level's results, and whether any bit changed, `design.stages` clocks after that.
    """

    def __init__(self, design: DirectDesign) -> None:
        self._design = design
        self._stages = stages = Stages(design.streaming)
        self.modules: dict[str, str] = {}
        levels = design.network.levels
        offered = split(stages.input("inputs", design.network.inputs), GROUP)
        # Each level's bits before the cycle, and after it.
        self._before: list[Registers]
        self._after: list[Registers] = []
        if design.streaming:
            self._inputs = [stages.register(word, f"inputs{n}") for n, word in enumerate(offered)]
            self._before = self._initial_state(self._inputs)
        else:
            self._inputs = self._declare("inputs", design.network.inputs)
            self._before = [
                self._declare(f"level{number}_state", level.cns)
                for number, level in enumerate(levels)
            ]
        for number, plan in enumerate(design.levels):
            logic = LevelLogic(plan, number, stages, self._reader(number))
            self._after.append(logic.bits)
            self.modules |= logic.modules
        if not design.streaming:
            self._close_loop(offered)
        self._outputs(logic.bits, logic.sums)
        self.modules[DATAPATH] = stages.verilog(DATAPATH, "The network's tables and wiring.")

    def _declare(self, name: str, bits: int) -> list[Sliceable]:
        return [
            self._stages.declare("reg", f"{name}{first // GROUP}", min(GROUP, bits - first))
            for first in range(0, bits, GROUP)
        ]

    def _initial_state(self, inputs: Registers) -> list[Registers]:
        """Each level's bits before the first cycle."""
        return [
            inputs if level.preload else split(Constant(0, level.cns), GROUP)
            for level in self._design.network.levels
        ]

    def _close_loop(self, offered: Registers) -> None:
        stages = self._stages
        start, again = stages.input("start", 1), stages.input("again", 1)
        for register, word in zip(self._inputs, offered, strict=True):
            stages.update(register, (start, word))
        for level in zip(self._before, self._initial_state(offered), self._after, strict=True):
            for register, initial, new in zip(*level, strict=True):
                stages.update(register, (start, initial), (again, new))

    def _reader(self, number: int) -> Callable[[int], Bits]:
        """A function that gives the bit that a tap names, at the time when this level reads it."""
        plans, starts = self._design.levels, [0, *map(int, self._design.network.starts)]

        @cache
        def read(tap: int) -> Bits:
            source = bisect_right(starts, tap) - 1
            words: Registers
            if source == 0:
                words, ready = self._inputs, 0
            elif source <= number:
                words, ready = self._after[source - 1], plans[source - 1].ready
            else:
                words, ready = self._before[source - 1], 0
            word, bit = divmod(tap - starts[source], GROUP)
            return self._stages.later(words[word], plans[number].start - ready)[bit]

        return read

    def _outputs(self, bits: Registers, sums: list[Net]) -> None:
        design, stages, last = self._design, self._stages, self._design.levels[-1]
        stages.output("bits", cat(stages.later(word, design.stages - last.ready) for word in bits))
        totals = self._delayed_sums(sums, design.stages - last.sums_ready)
        stages.output("sums", cat(map(self._as_result, totals)))
        stages.output("changed", self._changed() if design.counts_cycles else Constant(0, 1))

    def _delayed_sums(self, sums: list[Net], clocks: int) -> Iterator[Sliceable]:
        """Narrow sums share a delay line, which keeps the Verilog short."""
        width = len(sums[0])
        step = max(1, GROUP // width)
        for first in range(0, len(sums), step):
            word = self._stages.wire(cat(sums[first : first + step]), f"sums{first // step}")
            yield from split(self._stages.later(word, clocks), width)

    def _as_result(self, total: Sliceable) -> Bits:
        """A sum of the last level, as a signed number of the result's width."""
        width = self._design.sum_bits
        sign = total[-1] if self._design.levels[-1].is_signed else Constant(0, 1)
        return cat([total[:width], *[sign] * (width - len(total))])

    def _changed(self) -> Bits:
        design, stages, flags = self._design, self._stages, []
        for number, plan in enumerate(design.levels):
            pairs = zip(self._after[number], self._before[number], strict=True)
            differences = [new ^ stages.later(old, plan.ready) for new, old in pairs]
            flag = stages.any_set(differences, f"level{number}_changed")
            known = plan.ready + join_stages(plan.level.cns)
            flags.append(stages.later(flag, design.stages - 1 - known))
        return stages.register(cat(flags).any(), "any_changed")
