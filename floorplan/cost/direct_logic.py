"""The terms of the direct style's logic: what is left once synthesis has folded the constants in.

Terms that end in "registers" are flip-flops. Those that start with "table" or "state" are priced
as these parts of the die.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from codonmesh.floorplan.direct.adders import AdderPlan
from codonmesh.floorplan.direct.clocking import Clocking
from codonmesh.floorplan.direct.comparators import plan_encoder
from codonmesh.floorplan.direct.counters import Counter
from codonmesh.floorplan.direct.level import MOST_FITTED, LevelPipeline
from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.floorplan.direct.winners import PoolPlan
from codonmesh.model.encoding.encoder import BitRule
from codonmesh.model.fixed_point import FixedPoint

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
    varies = np.concatenate([np.ones(network.inputs, bool), *map(_varies, design.levels)])
    if design.fixed_point:
        tally.add(encoder_terms(design.fixed_point, design.used_inputs))
    for number, plan in enumerate(design.levels):
        cns = plan.cns[varies[network.starts[number] + plan.cns]]
        if len(cns):
            tally.add(_level_terms(design, number, cns, varies))
    tally["state registers"] += design.outer_register_bits
    watched = int(varies[network.inputs :].sum()) * design.counts_cycles
    if not design.streaming:
        tally["state registers"] -= network.cns - watched
        tally.add(feedback_terms(design.stages, watched))
        return tally
    tally["stages"] = stages = design.clocking.stages
    tally["control registers"] = stages if design.is_free_running else 2 * stages + 4
    tally["watched bits"] = watched
    if not design.is_free_running:
        # Bits by which a sum is widened at the port repeat its top one.
        last = design.levels[-1]
        repeated = network.outputs * max(0, design.sum_bits - last.width) * last.gives_sums
        tally["queue bits"] = design.result_bits - repeated
        tally["state registers"] -= 2 * repeated
    return tally


def feedback_terms(stages: int, watched: float) -> dict[str, float]:
    """What surrounds the datapath. `watched` bits are compared with those of the cycle before."""
    return {"stages": stages, "control registers": stages + 12, "fed-back bits": watched}


def _level_terms(design: DirectDesign, number: int, cns: np.ndarray, varies: np.ndarray) -> Tally:
    """The terms of those `cns` of a level whose bits vary."""
    tally, plan = Tally(), design.levels[number]
    level, clocking = plan.level, design.clocking.part(plan.start, len(plan.depths))
    if plan.decodes or (plan.is_lut and plan.lookup_steps):
        tally["state registers"] = len(cns) * clocking.registered[-1]
    # Neighbours are sampled together, since they share taps and so share gates.
    some = cns[: max(1, SAMPLED_BITS // (level.tables[0].size * level.entry_bits))]
    if plan.has_sums:
        entries = level.tables[some].astype(np.int64) - level.entry_range[0][some, :, None]
    else:
        entries = level.tables[some].astype(np.int64) + level.bias[some, None, None] >= 0
    signals = _signals(design, number, some, varies)
    tables = table_logic(entries, signals, _reachable(design, plan, signals))
    tally.add(tables.terms(next(iter(plan.adders), None), clocking), len(cns) / len(some))
    if not plan.has_sums:
        return tally
    # A CN whose tables are all constant has no adder.
    adding = entries.any(axis=(1, 2))
    summed = plan.sums_ready - plan.start
    after_lookup = clocking.part(plan.lookup_steps, summed - plan.lookup_steps)
    # A stream's sums wait in a delay line, and then in the two places of any queue.
    copies = design.clocking.clocks(plan.sums_ready, design.steps) + 2 * (
        not design.is_free_running
    )
    copies *= plan.gives_sums and design.streaming
    key_bits = 0.0
    for adder, members in plan.adders.items():
        operands, count = list(map(float, adder.columns)), float(len(members))
        if len(plan.cns) > MOST_FITTED:
            operands = (tables.bits / max(1, adding.sum())).tolist()
            count = len(cns) * float(adding.mean())
        terms, sum_bits = adder_logic(adder, operands, after_lookup, plan.only_sign, tables.alike)
        tally.add(terms, count)
        key_bits += count * sum_bits
        tally["state registers"] -= copies * count * (plan.width - sum_bits)
        if len(adder.masks) == 1:
            # Such a sum is little more than a table's bits, which other CNs may have too.
            repeats = 1 - max(1, tables.distinct) / max(1, tables.bits.sum())
            tally["state repeat registers"] -= count * repeats * copies
    if pool := plan.pool:
        varying = min(1, key_bits / (len(cns) * plan.width))
        terms = pool_terms(pool, clocking.part(summed, pool.steps), varying, plan.gives_sums)
        tally.add(terms, len(cns) / level.pool)
    return tally


def encoder_terms(fixed: FixedPoint, used: np.ndarray) -> dict[str, float]:
    """A comparison is a row of gates from its threshold's lowest 1 up. Equal starts are shared."""
    source, rule = fixed.encoder.source[used], fixed.encoder.rule[used]
    _, own, shared = plan_encoder(fixed, used)
    column, level, low, high = np.hstack([own, shared])
    gates = 2 * int(np.count_nonzero(high < fixed.widths[column]))
    for place in range(1, int(high.max(initial=0))):
        has_gate = (low < place) & (place < high)
        gates += len(np.unique(column[has_gate] << 32 | level[has_gate] % (2 << place)))
    matched = np.unique(source[rule == BitRule.EQUALS])
    return {
        "encoder gates": gates + int(fixed.widths[matched].sum()),
        "encoder tests": int(np.count_nonzero(rule != BitRule.MISSING)),
    }


def _signals(design: DirectDesign, number: int, cns: np.ndarray, varies: np.ndarray) -> np.ndarray:
    """The state bit that each tap really reads, or -1 where that is constant."""
    network, level = design.network, design.levels[number].level
    signal = np.where(varies, np.arange(network.state_bits), -1)
    if design.streaming:
        for later, start in zip(network.levels[number:], network.starts[number:], strict=False):
            signal[start : start + later.cns] = np.arange(later.cns) if later.preload else -1
    return signal[level.taps[cns // level.sharing]]


def _reachable(design: DirectDesign, plan: LevelPipeline, signals: np.ndarray) -> float:
    """The fraction of the tables' addresses that can occur, as far as synthesis can see.

    With no register in between, it sees that n thresholds of a column have only n + 1 outcomes,
    and so have n bits of a pool with one winner.
    """
    network, group = design.network, np.arange(design.network.state_bits + 1)
    registered = design.clocking.registered
    if design.fixed_point and not any(registered[: plan.start + 1]):
        group[: network.inputs] = -1 - design.fixed_point.encoder.source
    for earlier, first in zip(design.levels, network.starts, strict=False):
        level, between = earlier.level, registered[earlier.ready : plan.start + 1]
        if level.winners == 1 and between and not any(between):
            group[first : first + level.cns] = first + np.arange(level.cns) // level.pool
    taps = np.sort(signals.reshape(-1, signals.shape[-1]))
    is_new = (np.diff(taps, prepend=-1) > 0)[:, None, :]
    alike = ((group[taps][:, :, None] == group[taps][:, None, :]) & is_new).sum(axis=2).clip(min=1)
    return float(np.prod(((alike + 1) ** (1 / alike) / 2) ** is_new[:, 0], axis=1).mean())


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

    def terms(self, adder: AdderPlan | None, clocking: Clocking) -> dict[str, float]:
        """Operands stand in registers before their `adder`, if there is one, except those of order
        1. They are copies of a tap, and so are their first registers if no counter takes them."""
        is_held = any(clocking.registered[1:2])
        if self.order > 1:
            return {**self.gates, "operand registers": self.distinct * bool(adder and is_held)}
        if not (adder and adder.layers and is_held):
            return {}
        fraction = sum(adder.waiting[0]) / sum(adder.heights[0])
        return {"merged registers": (self.distinct - int(self.bits.sum())) * fraction}


def table_logic(entries: np.ndarray, taps: np.ndarray, reachable: float = 1) -> TableLogic:
    """The logic of unsigned tables (..., 2^order) with `taps` (..., order).

    Only a fraction of their addresses may be `reachable`.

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
        kinds = {_DEPTHS[min(depth, len(_DEPTHS)) - 1]: reachable, "unreachable": 1 - reachable}
        for kind in filter(kinds.get, kinds):
            tally[f"table multiplexers, {kind}"] += kinds[kind] * float(sizes.sum())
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
    plan: AdderPlan,
    operand_bits: Sequence[float],
    clocking: Clocking,
    only_sign: bool = False,
    alike: float = 0,
) -> tuple[Tally, float]:
    """The terms of one adder, and how many bits of its sum vary.

    `operand_bits` counts, for each weight, the operands' bits that are not always 0.
    CNs that share an adder differ in which bits those are, so each has a chance of being in use.
    `alike` is the chance that two are the same signal, which leaves little of their counter.
    """
    tally, used = Tally(), [*operand_bits, *[0.0] * plan.width][: plan.width]
    for number, layer in enumerate(plan.layers):
        heights, waiting = plan.heights[number], plan.waiting[number]
        fixed, still_fixed = plan.offset_masks[number : number + 2]
        waits = [
            bits * (left - (still_fixed >> w & 1)) / max(1, height - (fixed >> w & 1))
            for w, (bits, left, height) in enumerate(zip(used, waiting, heights, strict=True))
        ]
        chances = [
            min(1.0, (bits - held) / max(1, height - left))
            for bits, held, height, left in zip(used, waits, heights, waiting, strict=True)
        ]
        used, is_last = waits.copy(), number == len(plan.layers) - 1
        time = plan.step_of(number) + 1
        for weight, counter, count in layer:
            terms, outputs = _counter_logic(counter, chances[weight:], only_sign and is_last)
            if not clocking.registered[time]:
                # Synthesis finds more to save in logic that no register cuts.
                terms["unregistered adders"] = terms.pop("full adders", 0)
            tally.add(terms, count * (1 if number else (1 - alike) ** 3))
            for place, chance in enumerate(outputs, weight):
                used[place] += count * chance
        if plan.ends_step(number) and clocking.registered[time]:
            # Bits below the lowest column that has two can no longer change the sign.
            after = plan.heights[number + 1]
            low = next((w for w, height in enumerate(after) if height > 1), plan.width - 1)
            tally["counter registers"] += sum(used[low * only_sign :])
    sum_bits = used[-1] if only_sign else sum(used)
    padding = clocking.clocks(plan.steps, len(clocking.registered) - 1) * clocking.streaming
    tally["counter registers"] += sum_bits * padding
    return tally, sum_bits


def _counter_logic(
    counter: Counter, chances: Sequence[float], only_top: bool
) -> tuple[Tally, list[float]]:
    """The terms of a counter whose inputs are in use by these `chances`, and its outputs' chances.

    A full adder takes three bits of a column and a half adder two, and each sends on a carry.
    """
    tally, outputs, carries = Tally(), [], 0.0
    inputs = [*counter.inputs, *[0] * counter.outputs]
    for place in range(counter.outputs):
        bits = inputs[place] * chances[place] + carries
        outputs.append(min(1.0, bits))
        gates = max(0.0, bits - 1)
        if place == counter.outputs - 1:
            tally["top bits"] += gates
            break
        full = gates // 2 + max(0.0, gates % 2 - 1)
        half = 1 - abs(gates % 2 - 1)
        carries = full + half
        # Where no sum is wanted, the last adder of a column only has to carry.
        spared = only_top * min(1.0, full)
        tally.add({"full adders": full - spared, "half adders": half, "carries": spared})
        tally["chain bits"] += place * (gates > 0)
    counted = sum(len(heights) - 1 for _, heights in counter.counts)
    tally["count bits"] = counted * chances[0]
    return tally, outputs


def pool_terms(
    plan: PoolPlan, clocking: Clocking, varying: float, keys_wait: bool = False
) -> Tally:
    """The choice of winners in one pool, of whose keys' bits a fraction is `varying`.

    If the `keys_wait` anyway, it shares their delay lines.
    """
    tally, counter = Tally(), plan.counter
    tally["pool registers"] = plan.register_bits(clocking)
    compared = plan.comparisons * plan.key_bits * varying
    tally["ranked bits" if plan.is_ranked else "compared bits"] = compared
    if plan.is_tournament:
        tally["chosen bits"] = plan.matches * plan.key_bits * varying
        tally["contestants"] = plan.size
        return tally
    unregistered = Clocking((False,) * (counter.steps + 1))
    terms, _ = adder_logic(counter, [counter.columns[0]], unregistered, only_sign=True)
    # A comparison of two constants leaves nothing to count.
    tally.add(terms, plan.size * (1 - (1 - varying) ** 2) if plan.is_ranked else plan.radix_bits)
    if plan.is_ranked:
        return tally
    tally["candidates"] = plan.radix_bits * plan.size
    # The first step starts from constants, and the last needs only half of its candidates.
    spared = clocking.registered[-1] + clocking.streaming * 2.5 * clocking.clocks(0, counter.steps)
    if clocking.streaming and keys_wait:
        ends = (bit * (counter.steps + 1) + counter.steps for bit in range(1, plan.key_bits))
        spared += sum(clocking.clocks(0, end) for end in ends)
    tally["pool registers"] -= spared * plan.size
    return tally
