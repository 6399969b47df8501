"""One cycle of the whole network, as a pipeline."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from codonmesh.floorplan.direct.stages import GROUP, DirectDesign, join_depths
from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.direct.encoder import encoder_module
from codonmesh.hdl.direct.layout import direct_ports
from codonmesh.hdl.direct.level import LevelLogic
from codonmesh.hdl.direct.nets import Bits, Constant, Net, Sliceable, cat, split
from codonmesh.hdl.direct.stages import Stages, grouped

DATAPATH = module_name("datapath")
# A vector of bits, in words of `GROUP` bits each.
Registers = Sequence[Sliceable]


class Datapath:
    """Writes the module `part`. `parts` has it and those within it, by name.

    Ports
    -----
    word : in
        The input word. A stream takes it when its first stage loads.
    start, again : in
        Only with feedback: take the word and the initial state, or take the last cycle's bits.
    winner, bits, sums : out
        Those of the last level's results that the design `gives`, at the time `design.steps`.
    changed : out
        Whether any bit changed, if `design.counts_cycles`.
    """

    def __init__(self, design: DirectDesign, *, gated: bool = False) -> None:
        self._design = design
        self._stages = stages = Stages(replace(design.clocking, gated=gated))
        offered = self._input_bits(stages.input("word", direct_ports(design).in_bits))
        # Each level's bits before the cycle, and after it.
        self._before: list[Registers]
        self._after: list[Registers] = []
        if design.streaming:
            self._inputs = [stages.at(0, word, f"inputs{n}") for n, word in enumerate(offered)]
            self._before = self._initial_state(self._inputs)
        else:
            self._inputs = self._declare("inputs", len(design.held_inputs))
            self._before = [
                self._declare(f"level{number}_state", level.cns)
                for number, level in enumerate(design.network.levels)
            ]
        for number, plan in enumerate(design.levels):
            logic = LevelLogic(plan, number, stages, self._reader(number))
            self._after.append(logic.bits)
        if not design.streaming:
            self._close_loop(offered)
        self._outputs(logic)
        stages.add_clock_gates()
        self.part = stages.finish(DATAPATH, "The network's tables and wiring.")
        self.parts = stages.parts | {DATAPATH: self.part}

    def _input_bits(self, word: Sliceable) -> Registers:
        """The input bits that are used, in words."""
        used, fixed = self._design.used_inputs, self._design.fixed_point
        if not (fixed and len(used)):
            some = grouped([word[bit] for bit in used.tolist()])
            return [self._stages.wire(bits, f"offered{n}") for n, bits in enumerate(some)]
        words = self._declare("offered", len(used), "wire")
        outputs = {f"bits{number}": bits for number, bits in enumerate(words)}
        inputs = {"word": word[: fixed.word_bits]}
        self._stages.instance(encoder_module(fixed, used), "encoder", inputs, outputs)
        return words

    def _declare(self, name: str, bits: int, kind: str = "reg") -> list[Sliceable]:
        return [
            self._stages.declare(kind, f"{name}{first // GROUP}", min(GROUP, bits - first))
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
        places = np.searchsorted(self._design.used_inputs, self._design.held_inputs).tolist()
        held = grouped([offered[place // GROUP][place % GROUP] for place in places])
        for register, word in zip(self._inputs, held, strict=True):
            stages.update(register, (start, word))
        for level in zip(self._before, self._initial_state(offered), self._after, strict=True):
            for register, initial, new in zip(*level, strict=True):
                stages.update(register, (start, initial), (again, new))

    def _reader(self, number: int) -> Callable[[int], Bits]:
        """A function that gives the bit that a tap names, at the time when this level reads it."""
        plans, starts = self._design.levels, [0, *map(int, self._design.network.starts)]
        built = [self._design.held_inputs, *(plan.cns for plan in plans)]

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
            word, bit = divmod(int(np.searchsorted(built[source], tap - starts[source])), GROUP)
            return self._stages.later(words[word], ready, plans[number].start)[bit]

        return read

    def _outputs(self, logic: LevelLogic) -> None:
        design, stages, last = self._design, self._stages, self._design.levels[-1]
        if "winner" in design.gives:
            winner, ready = (logic.winners or logic.bits)[0], last.ready - last.decodes
            stages.output("winner", stages.later(winner, ready, design.steps))
        if "bits" in design.gives:
            words = (stages.later(word, last.ready, design.steps) for word in logic.bits)
            stages.output("bits", cat(words))
        if "sums" in design.gives:
            stages.output("sums", cat(map(self._as_result, self._delayed_sums(logic.sums))))
        if design.counts_cycles:
            stages.output("changed", self._changed())

    def _delayed_sums(self, sums: list[Net]) -> Iterator[Sliceable]:
        """Narrow sums share a delay line, which keeps the Verilog short."""
        design, width = self._design, len(sums[0])
        step = max(1, GROUP // width)
        for first in range(0, len(sums), step):
            word = self._stages.wire(cat(sums[first : first + step]), f"sums{first // step}")
            word = self._stages.later(word, design.levels[-1].sums_ready, design.steps)
            yield from split(word, width)

    def _as_result(self, total: Sliceable) -> Bits:
        """A sum of the last level, as a signed number of the result's width."""
        width = self._design.sum_bits
        sign = total[-1] if self._design.levels[-1].is_signed else Constant(0, 1)
        return cat([total[:width], *[sign] * (width - len(total))])

    def _changed(self) -> Bits:
        design, stages, flags = self._design, self._stages, []
        for number, plan in enumerate(design.levels):
            pairs = zip(self._after[number], self._before[number], strict=True)
            differences = [new ^ stages.later(old, 0, plan.ready) for new, old in pairs]
            flag = stages.any_set(plan.ready, differences, f"level{number}_changed")
            known = plan.ready + len(join_depths(plan.level.cns))
            flags.append(stages.later(flag, known, design.steps - 1))
        return stages.at(design.steps, cat(flags).any(), "any_changed")
