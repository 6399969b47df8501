"""The direct style in plain integers: one hard-wired, pipelined element for each CN.

Times count clocks from the one in which a vector stands in the input register.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from codonmesh.floorplan.direct.adders import AdderPlan
from codonmesh.floorplan.direct.winners import PoolPlan
from codonmesh.floorplan.options import ChipOptions
from codonmesh.model.fixed_point import FixedPoint, fixed_point
from codonmesh.model.limits import Limit
from codonmesh.model.network import Level, Network, signed_bits
from codonmesh.model.words import counted

TAPS = Limit("the number of taps", 1 << 19)
TABLE_BITS = Limit("the number of table bits", 1 << 24)
REGISTER_BITS = Limit("the number of flip-flops", 1 << 22)
# Verilog promises no wider vector.
VECTOR_BITS = Limit("the width in bits", 1 << 16)
# Amaranth counts a module's control inputs with its data, and takes fewer than 2^16 in all.
WORD_BITS = Limit("the width in bits", (1 << 16) - 8)
# Two levels of 6-input LUTs join this many bits in a clock. It is also the width of a register.
GROUP = 32
DIRECT = ChipOptions(direct=True)


def join_stages(bits: int) -> int:
    """The clocks that it takes to find whether any of this many bits is set."""
    return 1 if bits <= GROUP else 1 + join_stages(-(-bits // GROUP))


@dataclass(frozen=True, eq=False)
class LevelPipeline:
    """The elements of one level, which reads its taps at time `start`.

    Each table's least entry moves into its CN's constant, so only the bits that vary are added.
    """

    level: Level
    is_last: bool
    start: int

    @property
    def is_lut(self) -> bool:
        """Whether each CN is just a table of bits: one codon and a threshold."""
        return self.level.codons == 1 and not self.level.winners

    @property
    def has_sums(self) -> bool:
        return self.is_last or not (self.is_lut or self.level.winners == self.level.pool)

    @cached_property
    def entries(self) -> np.ndarray:
        """The tables, each less its least entry, (N, c, 2^order)."""
        least = self.level.entry_range[0].astype(np.uint32)
        return self.level.tables.astype(np.uint32) - least[..., None]

    @cached_property
    def masks(self) -> np.ndarray:
        """The bits that vary in each table, (N, c)."""
        return np.bitwise_or.reduce(self.entries, axis=2)

    @cached_property
    def operands(self) -> np.ndarray:
        """Each CN's codons, widest first, so that one narrow adder suits them all, (N, used)."""
        used = max(1, np.count_nonzero(self.masks, axis=1).max())
        return np.argsort(~self.masks, axis=1, kind="stable")[:, :used]

    @cached_property
    def offsets(self) -> np.ndarray:
        """Each CN's constant, (N,). Sums that are only compared may all be shifted."""
        low = self.level.sum_range[0]
        return low - low.min() if self.level.winners and not self.is_last else low

    @property
    def is_signed(self) -> bool:
        return not self.level.winners or bool(self.offsets.min() < 0)

    @cached_property
    def adder(self) -> AdderPlan:
        low, high = self.level.sum_range
        masks = np.bitwise_or.reduce(np.take_along_axis(self.masks, self.operands, axis=1))
        top = int((high - low + self.offsets).max())
        width = signed_bits(self.offsets.min(), top) if self.is_signed else top.bit_length()
        return AdderPlan(
            masks=tuple(np.maximum(masks, 1).tolist()),
            most=max(1, int((high - low).max())),
            width=max(1, width),
            has_offset=bool(self.offsets.any()),
        )

    @cached_property
    def pool(self) -> PoolPlan | None:
        """How winners are chosen, unless there is a threshold or every CN wins."""
        level = self.level
        if level.winners in (0, level.pool):
            return None
        return PoolPlan(level.pool, level.winners, self.adder.width)

    @property
    def lookup_stages(self) -> int:
        """A table of order 1 is only wires and inverters."""
        return int(self.level.order > 1)

    @property
    def sums_ready(self) -> int:
        return self.start + self.lookup_stages + self.adder.stages

    @property
    def stages(self) -> int:
        if not self.has_sums:
            return 1
        return self.sums_ready - self.start + (self.pool.stages if self.pool else 0) + 1

    @property
    def ready(self) -> int:
        """When the level's bits stand in their registers."""
        return self.start + self.stages

    @property
    def operand_bits(self) -> int:
        """The bits that one CN's tables give."""
        return sum(mask.bit_length() for mask in self.adder.masks) if self.has_sums else 1

    @property
    def table_bits(self) -> int:
        return self.level.cns * self.operand_bits << self.level.order

    def register_bits(self, streaming: bool) -> int:
        cns = self.level.cns
        if not self.has_sums:
            return cns
        each = self.lookup_stages * self.operand_bits + self.adder.register_bits + 1
        pools = self.pool.register_bits(streaming) * (cns // self.level.pool) if self.pool else 0
        return cns * each + pools


@dataclass(frozen=True, eq=False, repr=False)
class DirectDesign:
    """A network as dedicated logic. Its facts cost little, however large the network is."""

    network: Network
    options: ChipOptions = DIRECT

    def __repr__(self) -> str:
        return f"<DirectDesign: {self.summary}>"

    @cached_property
    def fixed_point(self) -> FixedPoint | None:
        """The encoder that is built in, if the input word holds columns."""
        bits = self.options.features
        return None if bits is None else fixed_point(self.network, bits)

    def file_entries(self) -> dict[str, Any]:
        """What `chip.json` says of this design. The network says it all."""
        return {}

    @cached_property
    def streaming(self) -> bool:
        """Whether a vector enters every clock. Otherwise one at a time goes round the cycles.

        In a single cycle, feedback reads only the initial state, so that streams too.
        """
        return self.network.cycles == 1 or self.network.is_feed_forward

    def sources(self, number: int) -> np.ndarray:
        """For each tap of a level: 0 if it reads an input, 1 if level 0, and so on."""
        return np.searchsorted(self.network.starts, self.network.levels[number].taps, "right")

    @cached_property
    def levels(self) -> tuple[LevelPipeline, ...]:
        """A level starts as soon as the earlier levels that it taps are ready."""
        plans: list[LevelPipeline] = []
        for number, level in enumerate(self.network.levels):
            tapped = np.flatnonzero(np.bincount(self.sources(number).ravel())[1 : number + 1])
            start = max((plans[source].ready for source in tapped), default=0)
            plans.append(LevelPipeline(level, number == len(self.network.levels) - 1, start))
        return tuple(plans)

    @property
    def counts_cycles(self) -> bool:
        return self.network.cycles > 1

    @cached_property
    def stages(self) -> int:
        """When a cycle's bits and sums are known, and also whether any bit changed."""
        if not self.counts_cycles:
            return self.levels[-1].ready
        return max(plan.ready + join_stages(plan.level.cns) for plan in self.levels) + 1

    @property
    def clocks_per_cycle(self) -> int:
        """The clocks from one cycle to the next, or from one vector to the next if streaming."""
        return 1 if self.streaming else self.stages + 1

    def latency(self, cycles: int = 1) -> int:
        """Clocks from the edge that takes a vector to the first that can take its result."""
        return self.stages + 2 if self.streaming else cycles * self.clocks_per_cycle + 1

    def clocks(self, cycles: np.ndarray) -> int:
        """The clocks for vectors that run this many `cycles` each, if the host never waits."""
        if self.streaming:
            return self.latency() + len(cycles)
        return self.clocks_per_cycle * int(cycles.sum()) + 2 * len(cycles)

    @property
    def sum_bits(self) -> int:
        """The width of each signed sum in the result."""
        low, high = self.network.levels[-1].sum_range
        return signed_bits(low.min(), high.max())

    @property
    def cycle_bits(self) -> int:
        """A stream of vectors needs at most a second cycle, to see that nothing changes."""
        return min(self.network.cycles, 2 if self.streaming else self.network.cycles).bit_length()

    @property
    def result_bits(self) -> int:
        return self.network.outputs * (1 + self.sum_bits) + self.cycle_bits

    @property
    def table_bits(self) -> int:
        """The bits of constant tables that are left to become logic."""
        return sum(plan.table_bits for plan in self.levels)

    @property
    def register_bits(self) -> int:
        """Flip-flops, before synthesis drops those that are constant, equal or unused."""
        own = sum(plan.register_bits(self.streaming) for plan in self.levels)
        around = self._delay_bits + 2 * self.result_bits if self.streaming else self.network.cns
        return self.network.inputs + own + around

    @property
    def _delay_bits(self) -> int:
        """Registers in which a stream's bits wait for a later level or for the output."""
        network, last = self.network, self.levels[-1]
        sizes = np.diff(network.starts, prepend=0)
        ready = np.repeat([0, *(plan.ready for plan in self.levels)], sizes)
        needed = ready.copy()
        for number, plan in enumerate(self.levels):
            taps = plan.level.taps[self.sources(number) <= number]
            needed[taps] = np.maximum(needed[taps], plan.start)
            if plan.level.preload and self.counts_cycles:
                needed[: network.inputs] = np.maximum(needed[: network.inputs], plan.ready)
        needed[-network.outputs :] = self.stages
        sums = network.outputs * last.adder.width * (self.stages - last.sums_ready)
        return int((needed - ready).sum()) + sums

    @property
    def lookups_per_clock(self) -> int:
        """A stream does the lookups of both its cycles at once, since they are the same."""
        return self.network.lookups * (2 if self.streaming and self.counts_cycles else 1)

    @property
    def mean_hops(self) -> float:
        return 0.0

    @property
    def summary(self) -> str:
        pace = "a vector per clock" if self.streaming else f"{self.clocks_per_cycle} clocks a cycle"
        elements, stages = counted(self.network.cns, "element"), counted(self.stages, "stage")
        return f"direct wiring, {elements}, {stages}, {pace}"

    def check_size(self) -> None:
        """Refuse a network that is too large to write out wire by wire."""
        levels = self.network.levels
        TAPS.check(sum(level.cns * level.taps[0].size for level in levels), "`direct`")
        WORD_BITS.check(self.network.inputs, "`direct`, the input word")
        WORD_BITS.check(self.result_bits, "`direct`, the output word")
        # Every entry is at least a bit, and this much can be told before any planning.
        TABLE_BITS.check(sum(level.tables.size for level in levels), "`direct`")
        for number, plan in enumerate(self.levels):
            VECTOR_BITS.check(plan.operand_bits, f"`direct`, the codons of a CN in level {number}")
            if plan.pool:
                keys = plan.pool.size * plan.pool.key_bits
                VECTOR_BITS.check(keys, f"`direct`, the sums of a pool in level {number}")
        TABLE_BITS.check(self.table_bits, "`direct`")
        REGISTER_BITS.check(self.register_bits, "`direct`")
