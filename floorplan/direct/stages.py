"""The direct style in plain integers: one hard-wired, pipelined element for each CN.

Times count steps of logic, from the input bits at time 0. `clocking` says which are registered.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from codonmesh.floorplan.direct.clocking import Clocking, balanced_registers
from codonmesh.floorplan.direct.comparators import plan_encoder
from codonmesh.floorplan.direct.counters import LUT_INPUTS
from codonmesh.floorplan.direct.level import LevelPipeline
from codonmesh.floorplan.direct.trim import needed_bits, read_taps, trimmed_levels
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.ports import PORTS
from codonmesh.model.encoding.encoder import BitRule
from codonmesh.model.encoding.formats import features_words
from codonmesh.model.errors import InputError
from codonmesh.model.fixed_point import FixedPoint, fixed_point
from codonmesh.model.metadata import metadata_of
from codonmesh.model.network import Level, Network
from codonmesh.model.support.limits import Limit
from codonmesh.model.support.words import counted

TAPS = Limit("the number of taps", 1 << 19)
TABLE_BITS = Limit("the number of table bits", 1 << 24)
REGISTER_BITS = Limit("the number of flip-flops", 1 << 22, least=0)
# Verilog promises no wider vector.
VECTOR_BITS = Limit("the width in bits", 1 << 16, least=0)
# Amaranth counts a module's control inputs with its data, and takes fewer than 2^16 in all.
WORD_BITS = Limit("the width in bits", (1 << 16) - 8)
# Two levels of 6-input LUTs join this many bits in a step. It is also the width of a register.
GROUP = 32
# A network with more table entries is built as it stands, since trimming takes many copies of them.
_MOST_TRIMMED = 1 << 22
DIRECT = ChipOptions(direct=True)


def join_depths(bits: int) -> list[float]:
    """The depth in LUTs of each step that finds whether any of this many bits is set."""
    return [2, *join_depths(-(-bits // GROUP))] if bits > GROUP else [2]


def feedback_stages(options: ChipOptions, cycles: int, steps: int) -> int:
    """The stages of one cycle of a network with feedback. Refuses options that do not suit one."""
    if not PORTS[options.port].has_back_pressure:
        raise InputError(
            f'`port="{options.port}"` needs a network that takes a vector every clock, '
            "but this has feedback"
        )
    if options.latency is None:
        return steps
    if options.latency <= 2 * cycles:
        raise InputError(
            f"`latency` must be at least {2 * cycles + 1:,}, not {options.latency:,}: the network "
            f"has feedback, and each of its {cycles:,} updates takes two clocks or more"
        )
    return min(steps, (options.latency - 1) // cycles - 1)


class Field(NamedTuple):
    """This many numbers, each of this `width`, side by side in a word."""

    width: int
    items: int = 1
    is_signed: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class DirectDesign:
    """A network as dedicated logic. Its facts cost little, however large the network is.

    An export that is read back has the `scales` that it was built with.
    """

    network: Network
    options: ChipOptions = DIRECT
    scales: FixedPoint | None = None

    def __post_init__(self) -> None:
        if not self.gives:
            raise InputError(
                '`outputs="class"` needs a network that picks one class, as `train` makes'
            )
        if not self.streaming:
            feedback_stages(self.options, self.network.cycles, 1)
        if self.options.features:
            _ = self.fixed_point

    def __repr__(self) -> str:
        return f"<DirectDesign: {self.summary}>"

    @cached_property
    def fixed_point(self) -> FixedPoint | None:
        """The encoder that is built in, if the input word holds columns."""
        features = self.scales or self.options.features
        return None if features is None else fixed_point(self.network, features)

    def file_entries(self) -> dict[str, Any]:
        """What `chip.json` says of this design. The network and the options say it all."""
        return {}

    @cached_property
    def gives(self) -> tuple[str, ...]:
        """The names of the result's fields: all that the model gives, or just the task's answer."""
        if self.options.outputs == "all":
            return "bits", "sums", "cycles"
        return metadata_of(self.network).task.answer_fields

    @property
    def is_free_running(self) -> bool:
        return not PORTS[self.options.port].has_back_pressure

    @cached_property
    def streaming(self) -> bool:
        """Whether a vector enters every clock. Otherwise one at a time goes around the cycles.

        In a single cycle, feedback reads only the initial state, so that streams too.
        """
        return self.network.cycles == 1 or self.network.is_feed_forward

    @property
    def counts_cycles(self) -> bool:
        """Whether it matters if a cycle changed any bit."""
        return self.network.cycles > 1 and ("cycles" in self.gives or not self.streaming)

    @cached_property
    def _trimmed(self) -> tuple[list[Level], np.ndarray]:
        network, levels = self.network, list(self.network.levels)
        if self.counts_cycles or sum(level.tables.size for level in levels) > _MOST_TRIMMED:
            return levels, needed_bits(network, levels, every_cn=True)
        copies = self.fixed_point.copies if self.fixed_point else np.arange(network.inputs)
        levels = trimmed_levels(network, copies, keeps_sums="sums" in self.gives)
        return levels, needed_bits(network, levels, every_cn=False)

    @property
    def used_inputs(self) -> np.ndarray:
        """The input bits that something reads."""
        return np.flatnonzero(self._trimmed[1][: self.network.inputs])

    @cached_property
    def held_inputs(self) -> np.ndarray:
        """Those of them that the pipeline holds. With feedback, others only start a level."""
        if self.streaming:
            return self.used_inputs
        taps = np.concatenate([read_taps(plan.level, plan.cns) for plan in self.levels])
        return np.unique(taps[taps < self.network.inputs])

    @property
    def comparators(self) -> int:
        """The tests of a column's code that are built."""
        if not self.fixed_point:
            return 0
        return int(
            np.count_nonzero(self.fixed_point.encoder.rule[self.used_inputs] != BitRule.MISSING)
        )

    @cached_property
    def code_bits(self) -> int:
        """The most bits that a test of the encoder goes through, one after another."""
        if not (fixed := self.fixed_point):
            return 0
        _, own, shared = plan_encoder(fixed, self.used_inputs)
        chains = own.high - own.low + 2 * (own.high < fixed.widths[own.column])
        matches = fixed.widths[fixed.encoder.text]
        return int(np.concatenate([chains, shared.high - shared.low + 2, matches]).max(initial=1))

    @cached_property
    def levels(self) -> tuple[LevelPipeline, ...]:
        """A level starts as soon as the earlier levels that it reads are ready."""
        (levels, needed), starts = self._trimmed, self.network.starts
        plans: list[LevelPipeline] = []
        for number, level in enumerate(levels):
            cns = np.flatnonzero(needed[starts[number] : starts[number + 1]])
            sources = np.searchsorted(starts, read_taps(level, cns), "right")
            tapped = np.flatnonzero(np.bincount(sources)[1 : number + 1])
            start = max((plans[source].ready for source in tapped), default=0)
            is_last = number == len(levels) - 1
            gives_bits = not is_last or "bits" in self.gives or self.counts_cycles
            gives_sums = is_last and "sums" in self.gives
            plans.append(LevelPipeline(level, cns, start, gives_bits, gives_sums))
        return tuple(plans)

    @cached_property
    def depths(self) -> list[float]:
        """The depth in LUTs of the logic that leads to each time. The first is the encoder's.

        At the last, a cycle's result is known, and also whether any bit changed.
        """
        found = {0: float(-(-self.code_bits // LUT_INPUTS))}
        for plan in self.levels:
            joins = join_depths(plan.level.cns) * self.counts_cycles
            for time, depth in enumerate([*plan.depths, *joins], plan.start + 1):
                found[time] = max(depth, found.get(time, 0))
        return [found[time] for time in range(len(found))] + [1] * self.counts_cycles

    @property
    def steps(self) -> int:
        return len(self.depths) - 1

    @cached_property
    def clocking(self) -> Clocking:
        """Every time is registered, unless `latency` allows fewer clocks."""
        if not self.streaming:
            stages = feedback_stages(self.options, self.network.cycles, self.steps)
            return Clocking((True, *balanced_registers(self.depths[1:], stages)))
        # A stream ends in its queue, which is one more step and register.
        depths = self.depths + [1] * (not self.is_free_running)
        registered = balanced_registers(depths, self.options.latency or len(depths))
        return Clocking(registered[: len(self.depths)], streaming=True)

    @property
    def stages(self) -> int:
        """The registers on the way from the input bits, at time 0, to the result."""
        return self.clocking.clocks(0, self.steps)

    @property
    def clocks_per_cycle(self) -> int:
        """The clocks from one cycle to the next, or from one vector to the next if streaming."""
        return 1 if self.streaming else self.stages + 1

    def latency(self, cycles: int = 1) -> int:
        """Clocks from the edge that takes a vector to the first that can take its result."""
        if self.streaming:
            return sum(self.clocking.registered) + (not self.is_free_running)
        return cycles * self.clocks_per_cycle + 1

    def clocks(self, cycles: np.ndarray) -> int:
        """The clocks for vectors that run this many `cycles` each, if the host never waits."""
        if self.streaming:
            return self.latency() + len(cycles)
        return self.clocks_per_cycle * int(cycles.sum()) + 2 * len(cycles)

    @property
    def input_bits(self) -> int:
        """The bits of the input word that mean something."""
        return self.fixed_point.word_bits if self.fixed_point else self.network.inputs

    @property
    def sum_bits(self) -> int:
        """The width of each signed sum in the result."""
        return self.network.levels[-1].sum_bits

    @property
    def cycle_bits(self) -> int:
        """A stream of vectors needs at most a second cycle, to see that nothing changes."""
        return min(self.network.cycles, 2 if self.streaming else self.network.cycles).bit_length()

    @property
    def result_fields(self) -> dict[str, Field]:
        """The output word, first field lowest."""
        outputs = self.network.outputs
        fields = {
            "winner": Field(max(1, (outputs - 1).bit_length())),
            "bits": Field(1, outputs),
            "sums": Field(self.sum_bits, outputs, is_signed=True),
            "cycles": Field(self.cycle_bits),
        }
        return {name: fields[name] for name in self.gives}

    @property
    def result_bits(self) -> int:
        return sum(field.width * field.items for field in self.result_fields.values())

    @property
    def table_bits(self) -> int:
        """The bits of constant tables that are left to become logic."""
        return sum(plan.table_bits for plan in self.levels)

    @property
    def register_bits(self) -> int:
        """Flip-flops, before synthesis drops those that are constant, equal or unused."""
        own = sum(plan.register_bits(self.clocking) for plan in self.levels)
        return own + self.outer_register_bits

    @property
    def outer_register_bits(self) -> int:
        """Those of the flip-flops that are in no level: inputs, state, delay lines and queue."""
        inputs = len(self.held_inputs) * self.clocking.registered[0]
        if not self.streaming:
            return inputs + self.network.cns
        return inputs + self._delay_bits + 2 * self.result_bits * (not self.is_free_running)

    @property
    def _delay_bits(self) -> int:
        """Registers in which a stream's bits wait for a later level or for the output."""
        network, last, clocks = self.network, self.levels[-1], self.clocking.clocks
        sizes = np.diff(network.starts, prepend=0)
        ready = np.repeat([0, *(clocks(0, plan.ready) for plan in self.levels)], sizes)
        needed = ready.copy()
        for plan, first in zip(self.levels, network.starts, strict=False):
            taps = read_taps(plan.level, plan.cns)
            taps = taps[taps < first]
            needed[taps] = np.maximum(needed[taps], clocks(0, plan.start))
            if plan.level.preload and self.counts_cycles:
                inputs = needed[: network.inputs]
                inputs[:] = np.maximum(inputs, clocks(0, plan.ready))
        if "bits" in self.gives:
            needed[-network.outputs :] = self.stages
        sums = last.gives_sums and last.width * clocks(last.sums_ready, self.steps)
        return int((needed - ready).sum()) + network.outputs * sums

    @property
    def lookups_per_clock(self) -> int:
        """A stream does the lookups of both its cycles at once, since they are the same."""
        return self.network.lookups * (2 if self.streaming and self.network.cycles > 1 else 1)

    @property
    def mean_hops(self) -> float:
        return 0.0

    @property
    def summary(self) -> str:
        pace = f"{self.clocks_per_cycle} clocks per network update"
        if self.streaming:
            pace = f"a vector per clock, latency {self.latency()}"
        if bridge := PORTS[self.options.port].bridge:
            pace += f", behind {bridge}"
        features = f", {features_words(self.fixed_point.features)}" if self.fixed_point else ""
        return f"direct wiring, {counted(self.network.cns, 'element')}{features}, {pace}"

    def check_size(self) -> None:
        """Refuse a network that is too large to write out wire by wire."""
        levels = self.network.levels
        TAPS.check(sum(level.cns * level.taps[0].size for level in levels), "`direct`")
        which = "`features`" if self.fixed_point else "`direct`"
        WORD_BITS.check(self.input_bits, f"{which}, the input word")
        WORD_BITS.check(self.result_bits, "`direct`, the output word")
        # Every entry is at least a bit, and this much can be told before any planning.
        TABLE_BITS.check(sum(level.tables.size for level in levels), "`direct`")
        for number, plan in enumerate(self.levels):
            operands = max((sum(adder.columns) for adder in plan.adders), default=0)
            VECTOR_BITS.check(operands, f"`direct`, the codons of a CN in level {number}")
            if plan.pool:
                keys = plan.pool.size * plan.pool.key_bits
                VECTOR_BITS.check(keys, f"`direct`, the sums of a pool in level {number}")
        TABLE_BITS.check(max(1, self.table_bits), "`direct`")
        REGISTER_BITS.check(self.register_bits, "`direct`")
