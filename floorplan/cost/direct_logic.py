"""The terms of the direct style's logic: what is left once synthesis has folded the constants in.

Terms that end in "registers" are flip-flops. Those that start with "table" or "state" are priced
as these parts of the die.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from codonmesh.floorplan.direct.adders import COUNTER_BITS, AdderPlan
from codonmesh.floorplan.direct.stages import DirectDesign, LevelPipeline
from codonmesh.floorplan.direct.winners import PoolPlan

# Tables are looked at up to this many bits, which then stand for the rest.
SAMPLED_BITS = 1 << 20
# By the taps below it: synthesis finds more to share among the deeper multiplexers of a table.
_DEPTHS = ("shallow", "shallow", "middle", "deep")
# A node, by its constant inputs: a multiplexer, an AND that mostly joins another gate, or a wire.
_NODE_SIZES = np.array([1, 0.2, 0])


class Tally(defaultdict[str, float]):
    """Counts by term."""

    def __init__(self) -> None:
        super().__init__(float)

    def add(self, terms: dict[str, float], times: float = 1) -> None:
        for term, count in terms.items():
            self[term] += count * times

    @property
    def registers(self) -> float:
        return sum(count for term, count in self.items() if term.endswith("registers"))


def direct_terms(design: DirectDesign) -> Tally:
    tally, network = Tally(), design.network
    live = _live_bits(design)
    unplanned = design.register_bits
    for number, plan in enumerate(design.levels):
        level = plan.level
        unplanned -= plan.register_bits(design.streaming)
        cns = np.flatnonzero(live[network.starts[number] : network.starts[number + 1]])
        tally["state registers"] += len(cns)
        if not len(cns) or not (plan.has_sums or plan.is_lut):
            continue
        # Neighbours are sampled together, since they share taps and so share gates.
        some = cns[: max(1, SAMPLED_BITS // (level.tables[0].size * level.entry_bits))]
        if plan.has_sums:
            entries = level.tables[some].astype(np.int64) - level.entry_range[0][some, :, None]
        else:
            entries = level.tables[some].astype(np.int64) + level.bias[some, None, None] >= 0
        tables = table_logic(entries, _signals(design, number, some, live))
        are_added = plan.has_sums and (level.order > 1 or level.codons > 1)
        tally.add(tables.terms(plan.adder if are_added else None), len(cns) / len(some))
        only_sign = not (plan.is_last or plan.pool)
        if plan.has_sums:
            # A CN whose tables are all constant has no adder.
            adding = max(1, int(entries.any(axis=(1, 2)).sum()))
            operands = (tables.bits / adding).tolist()
            adder, sum_bits = adder_logic(plan.adder, operands, only_sign, tables.alike)
            tally.add(adder, len(cns) * adding / len(some))
        if plan.has_sums and not only_sign:
            # A stream's result waits in a delay line, and then in the two places of a queue.
            copies = (design.stages - plan.sums_ready + 2) * (plan.is_last and design.streaming)
            tally["state registers"] -= copies * len(cns) * (plan.adder.width - sum_bits)
            if len(plan.adder.masks) == 1:
                # The lowest bit of such a sum is a table's, which other CNs may have too.
                repeats = len(cns) * (1 - max(1, tables.distinct) / max(1, tables.bits.sum()))
                tally["state repeat registers"] -= repeats * copies
        if plan.pool:
            tally.add(pool_terms(plan.pool, design.streaming, plan.is_last), len(cns) / level.pool)
    unread = np.count_nonzero(~live[: network.inputs])
    tally["state registers"] += unplanned - unread
    tally.add(frame_terms(design.streaming, design.stages, network.cns * design.counts_cycles))
    if design.streaming:
        tally["enables"] = tally.registers
        tally["queue bits"] = design.result_bits
    else:
        tally.pop("resets", None)
    return tally


def frame_terms(streaming: bool, stages: int, watched: int) -> dict[str, float]:
    """What surrounds the datapath. `watched` bits are compared with those of the cycle before."""
    if streaming:
        return {"control registers": 2 * stages + 6, "watched bits": watched}
    return {"control registers": stages.bit_length() + 12, "fed-back bits": watched}


def _signals(design: DirectDesign, number: int, cns: np.ndarray, live: np.ndarray) -> np.ndarray:
    """The state bit that each tap really reads, or -1 where that is constant."""
    network = design.network
    level, signal = network.levels[number], np.where(live, np.arange(network.state_bits), -1)
    if design.streaming:
        for later, start in zip(network.levels[number:], network.starts[number:], strict=False):
            signal[start : start + later.cns] = np.arange(later.cns) if later.preload else -1
    return signal[level.taps[cns // level.sharing]]


def _live_bits(design: DirectDesign) -> np.ndarray:
    """The state bits that vary, and that some output depends on."""
    network = design.network
    live = np.zeros(network.state_bits, bool)
    live[network.inputs if design.counts_cycles else network.starts[-2] :] = True
    varies = np.concatenate([np.ones(network.inputs, bool), *map(_varies, design.levels)])
    for number, level in reversed(list(enumerate(network.levels))):
        live &= varies
        own = live[network.starts[number] : network.starts[number + 1]]
        if level.winners:
            own[:] = own.reshape(-1, level.pool).any(axis=1).repeat(level.pool)
        low, high = level.entry_range
        read = ((low != high) & own[:, None]).reshape(-1, level.sharing, level.codons).any(axis=1)
        live[level.taps[read]] = True
        live[: network.inputs] |= level.preload and design.streaming and design.counts_cycles
    return live & varies


def _varies(plan: LevelPipeline) -> np.ndarray:
    """Synthesis sees constant tables and a lone table that never fires, but not such a sum."""
    low, high = plan.level.sum_range
    if not plan.has_sums:
        return plan.is_lut & (low < 0) & (high >= 0)
    rivals = plan.level.pool if plan.pool else 1
    return (low != high).reshape(-1, rivals).any(axis=1).repeat(rivals)


@dataclass(frozen=True, eq=False)
class TableLogic:
    """The `gates` of some tables by kind, and of each weight the output `bits` that vary.

    `distinct` of those bits differ from all others, and `alike` is the chance that two are equal.
    """

    order: int
    gates: Tally
    bits: np.ndarray
    distinct: int
    alike: float

    def terms(self, adder: AdderPlan | None) -> dict[str, float]:
        """Operands stand in registers before their `adder`, if there is one, except those of order
        1. They are copies of a tap, and so are their first registers if no counter takes them."""
        if not adder:
            return self.gates
        if self.order > 1:
            return {**self.gates, "operand registers": self.distinct}
        waiting = sum(height % COUNTER_BITS for height in adder.heights[0])
        share = waiting / max(1, sum(adder.heights[0]))
        return {"merged registers": (self.distinct - int(self.bits.sum())) * share}


def table_logic(entries: np.ndarray, taps: np.ndarray) -> TableLogic:
    """The logic of unsigned tables (..., 2^order) with `taps` (..., order).

    Each bit of a table is a tree of multiplexers. Synthesis builds a function once, in whatever
    order its taps come, and its inverse for next to nothing. It merges registers only where the
    trees are the same.
    """
    order = taps.shape[-1]
    taps = taps.reshape(-1, order)
    entries = _without_repeats(entries.reshape(len(taps), -1).astype(np.int64), taps)
    planes = np.arange(max(1, int(entries.max()).bit_length()))
    # A node is known by its value, as a polynomial modulo 2^64, when each tap is a random number.
    signals, signal = np.unique(taps, return_inverse=True)
    numbers = np.random.default_rng(0).integers(
        1 << 62, size=(order, len(signals)), dtype=np.uint64
    )
    numbers, signal = numbers * 4 + 2, signal.reshape(taps.shape)
    functions = trees = (entries[:, None, :] >> planes[:, None] & 1).astype(np.uint64)
    tally, built = Tally(), np.zeros(1, np.uint64)
    for depth in range(1, order + 1):
        tap = signal[:, order - depth, None, None]
        clear, set_ = functions[..., 0::2], functions[..., 1::2]
        functions = clear + numbers[0][tap] * (set_ - clear)
        trees = trees[..., 0::2] + numbers[depth - 1][tap] * (trees[..., 1::2] - trees[..., 0::2])
        chooses = clear != set_
        made, first = np.unique(np.minimum(functions, 1 - functions)[chooses], return_index=True)
        constants = ((clear < 2).astype(np.int8) + (set_ < 2))[chooses][first]
        sizes = _NODE_SIZES[constants[~np.isin(made, built, assume_unique=True)]]
        tally[f"table multiplexers, {_DEPTHS[min(depth, len(_DEPTHS)) - 1]}"] += float(sizes.sum())
        built = np.union1d(built, made)
    counts = np.unique(trees[trees > 1], return_counts=True)[1]
    alike = float((counts * (counts - 1)).sum() / max(1, counts.sum() * (counts.sum() - 1)))
    return TableLogic(order, tally, (trees > 1).sum(axis=(0, 2)), len(counts), alike)


def _without_repeats(entries: np.ndarray, taps: np.ndarray) -> np.ndarray:
    """The same functions, as tables that ignore a tap which is constant or repeats an earlier."""
    order = taps.shape[1]
    first = (taps[:, :, None] == taps[:, None, :]).argmax(axis=2)
    address = np.zeros(entries.shape, np.int64)
    for position in range(order):
        bit = np.arange(1 << order) >> (order - 1 - first[:, position, None]) & 1
        address = 2 * address + bit * (taps[:, position, None] >= 0)
    return np.take_along_axis(entries, address, axis=1)


def adder_logic(
    plan: AdderPlan, operand_bits: Sequence[float], only_sign: bool = False, alike: float = 0
) -> tuple[Tally, float]:
    """The terms of one adder, and how many bits of its sum vary.

    `operand_bits` counts, for each weight, the operands' bits that are not always 0.
    The CNs of a level differ in which bits those are, so each bit has a chance of being in use.
    `alike` is the chance that two are the same signal, which leaves little of their counter.
    The "resets" exist only in a stream.
    """
    tally, used = Tally(), [*operand_bits, *[0.0] * len(plan.heights[0])]
    for layer, heights in enumerate(plan.heights[:-1]):
        after = [0.0] * (len(heights) + 2)
        for weight, height in enumerate(heights):
            if not height:
                continue
            counters, waiting = divmod(height, COUNTER_BITS)
            chance = min(1.0, used[weight] / height)
            after[weight] += waiting * chance
            fewest = COUNTER_BITS if chance == 1 else 1
            for inputs in range(fewest, COUNTER_BITS + 1) if counters else ():
                ways = math.comb(COUNTER_BITS, inputs) * (1 - chance) ** (COUNTER_BITS - inputs)
                such = counters * ways * chance**inputs
                unlike = 1 if layer else (1 - alike) ** (inputs - 1)
                tally["counter bits"] += such * (inputs - 1) * unlike
                for step in range(inputs.bit_length()):
                    after[weight + step] += such
            tally["resets"] += plan.ends_stage(layer) * (not counters) * after[weight]
        used = after[:-2]
        tally["counter registers"] += plan.ends_stage(layer) * sum(used)
    columns = list(zip(used, plan.heights[-1], strict=False))
    rows: list[list[float] | None] = [
        [min(1.0, bits / height) if height > row else 0.0 for bits, height in columns]
        for row in range(max(plan.heights[-1]))
    ]
    # None stands for the constant.
    rows += [None] * plan.has_offset
    for depth in range((len(rows) - 1).bit_length()):
        pairs, rows = [rows[first : first + 2] for first in range(0, len(rows), 2)], []
        for pair in pairs:
            kind = "carry" if only_sign and len(pairs) == 1 else "adder"
            rows.append(total := _add_rows(tally, pair, plan.width, kind))
            held = 1 if kind == "carry" else sum(total or ())
            tally.add({"adder registers": held, "resets": held * (depth == 0)})
    return tally, sum(rows[0] or ())


def _add_rows(
    tally: Tally, pair: list[list[float] | None], width: int, kind: str
) -> list[float] | None:
    """The chance that each bit of the sum is in use, from those of the two rows."""
    first, second = pair[0], pair[-1]
    if len(pair) == 1 or first is None:
        return first
    total, carry = [], 0.0
    for _, a, b in zip_longest(range(width), first[:width], (second or [])[:width], fillvalue=0.0):
        three, some = a * b * carry, 1 - (1 - a) * (1 - b) * (1 - carry)
        two = a * b + a * carry + b * carry - 3 * three
        tally.add({f"full {kind} bits": three, f"half {kind} bits": two})
        total.append(some)
        # Half the bits of a constant are 1, and each of those makes a carry of a lone bit.
        carry = three + two + (some - two) / 2 * (second is None)
    return total


def pool_terms(plan: PoolPlan, streaming: bool, keys_wait: bool = False) -> Tally:
    """The choice of winners in one pool. If the `keys_wait` anyway, it shares their delay lines."""
    tally = Tally()
    if plan.is_tournament:
        fields = [-(-plan.size >> step) for step in range(1, plan.steps + 1)]
        # Each round adds a bit of index, and the last needs no key.
        held = sum(left * (plan.key_bits + step) for step, left in enumerate(fields, start=1))
        tally["pool registers"] = held - plan.key_bits
        tally["compared bits"] = (plan.size - 1.5) * plan.key_bits
        tally["contestants"] = plan.size
        return tally
    counts, wait = plan.size if plan.is_ranked else plan.steps, plan.counter.stages
    tally["pool registers"] = plan.register_bits(streaming) - counts * plan.counter.register_bits
    tally.add(adder_logic(plan.counter, [plan.counter.most], only_sign=True)[0], counts)
    if plan.is_ranked:
        # Each bit of a comparison takes more gates as the keys widen. 8 bits are the unit.
        tally["ranked bits"] = plan.size * (plan.size - 1) // 2 * plan.key_bits**2 / 8
        return tally
    tally["candidates"] = plan.steps * plan.size
    # The first step starts from constants, and the last needs only half of its candidates.
    spared = 1 + streaming * 2.5 * wait
    if streaming and keys_wait:
        spared += sum(step * plan.step_stages + wait for step in range(1, plan.key_bits))
    tally["pool registers"] -= spared * plan.size
    return tally
