"""The paths of direct wiring: one for each stage of its pipeline, made of that stage's steps."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, reduce
from itertools import pairwise

import numpy as np

from codonmesh.floorplan.cost.logic import Terms
from codonmesh.floorplan.cost.period import LogicPath, levels
from codonmesh.floorplan.direct.adders import AdderPlan
from codonmesh.floorplan.direct.level import LevelPipeline
from codonmesh.floorplan.direct.stages import DirectDesign, join_depths
from codonmesh.floorplan.direct.winners import PoolPlan
from codonmesh.model.network import Level

_SAMPLED_ENTRIES = 1 << 16
# What a carry takes to cross a column, as a fraction of what it takes to add two bits.
_CARRY = 0.25
# Synthesis merges much of the logic of a tiny design. With this many pins, half the depth is left.
_MERGED_PINS = 200


@dataclass(frozen=True, eq=False)
class LogicStep:
    """Some logic of the pipeline. Long wires lead to it if it `has_taps`."""

    name: str
    terms: Terms = field(default_factory=dict)
    has_taps: bool = False


# A few gates that gather bits, or that turn an index into bits.
JOIN = LogicStep("results", {"joins": 1})
# For each step from some time on, whether it starts from registers.
Fresh = tuple[bool, ...]


@dataclass(frozen=True)
class PipelineLogic:
    """The logic that leads to each time, and whether that time is `registered`."""

    steps: Sequence[LogicStep]
    registered: Sequence[bool]

    def paths(self, longest_tap: float, pins: float, from_a_port: bool) -> Iterator[LogicPath]:
        """One for each different stage of a design with so many `pins`. `longest_tap` is in µm.

        The first stage starts `from_a_port`, or else from the registers of a bridge.
        """
        ends = [time + 1 for time, kept in enumerate(self.registered[:-1]) if kept]
        spans = pairwise([0, *ends, len(self.steps)])
        stages = dict.fromkeys(tuple(self.steps[first:end]) for first, end in spans)
        unmerged = pins / (pins + _MERGED_PINS)
        for number, stage in enumerate(stages):
            is_input = from_a_port and not number
            depths = Counter({"input" if is_input else "fixed": 1})
            for step in stage:
                depths.update(step.terms)
            terms = {term: unmerged * depth for term, depth in depths.items()}
            names = dict.fromkeys(step.name for step in stage if step.terms) or ["ports"]
            wire = longest_tap * sum(step.has_taps for step in stage)
            yield LogicPath(f"the {', '.join(names)}", "direct", terms, wire, from_a_port=is_input)


def pipeline_logic(design: DirectDesign) -> PipelineLogic:
    """Where levels work side by side, the slower counts."""
    code_bits, registered = design.code_bits, design.clocking.registered
    found = {0: LogicStep("encoder", {"code levels": levels(code_bits)} if code_bits else {})}
    for plan in design.levels:
        steps = _level_steps(plan, registered[plan.start :])
        steps += [JOIN] * len(join_depths(plan.level.cns)) * design.counts_cycles
        for time, step in enumerate(steps, plan.start + 1):
            found[time] = _slower(step, found.get(time, step))
    steps = [found.get(time, JOIN) for time in range(len(design.depths))]
    return PipelineLogic(steps, registered)


def _level_steps(plan: LevelPipeline, fresh: Fresh) -> list[LogicStep]:
    level = plan.level
    entry_bits = level.entry_bits if plan.has_sums else 1
    steps = [table_step(level, entry_bits)] * plan.lookup_steps
    adders = [adder_steps(each, fresh[len(steps) :], plan.only_sign) for each in plan.adders]
    for number in range(max(map(len, adders), default=0)):
        steps.append(reduce(_slower, (each[number] for each in adders if number < len(each))))
    steps += pool_steps(plan.pool, fresh[len(steps) :]) if plan.pool else []
    return with_taps(steps + [JOIN] * plan.decodes)


def with_taps(steps: list[LogicStep]) -> list[LogicStep]:
    """The steps of a level, the first of which reads its taps."""
    return [replace(first, has_taps=True) for first in steps[:1]] + steps[1:]


def table_step(level: Level, entry_bits: int) -> LogicStep:
    """Only the taps that often change an entry add to a table's depth."""
    tables = level.tables.reshape(-1, level.tables.shape[2])
    tables = tables[:: -(-tables.size // _SAMPLED_ENTRIES) if len(tables) > 1 else 1]
    addresses = np.arange(tables.shape[1])
    changes = sum(
        (tables != tables[:, addresses ^ 1 << tap]).mean(axis=1) for tap in range(level.order)
    )
    busy = min(level.order, float(np.max(changes)) * (2 if entry_bits == 1 else 1))
    return LogicStep("tables", {"table levels": busy})


def adder_steps(
    adder: AdderPlan, fresh: Fresh, only_top: bool = False, name: str = "adders"
) -> list[LogicStep]:
    """Each step has what it adds to the latest bit, or at last perhaps to `only_top` of them."""
    depths, times, before = [0.0] * adder.steps, [0.0] * adder.width, 0.0
    for number in range(len(adder.layers)):
        step = adder.step_of(number)
        if fresh[step] and adder.ends_step(number - 1):
            times, before = [0.0] * adder.width, 0.0
        times = _after_layer(adder, number, times)
        latest = times[-1] if only_top and number == len(adder.layers) - 1 else max(times)
        depths[step] += max(0, latest - before)
        before = max(latest, before)
    return [LogicStep(name, {"adder levels": depth}) for depth in depths]


def _after_layer(adder: AdderPlan, number: int, times: Sequence[float]) -> list[float]:
    """When each column is known after a layer, in additions of two bits.

    Low bits go on while the carries of high ones still ripple. A constant's bits take no time.
    """
    constant = adder.offset_masks[number] & ~adder.offset_masks[number + 1]
    after = [time * bool(left) for time, left in zip(times, adder.waiting[number], strict=True)]
    for weight, counter, count in adder.layers[number]:
        carries, carry_time = 0, 0.0
        for place, bits in enumerate((counter.inputs + (0,) * counter.outputs)[: counter.outputs]):
            column = weight + place
            varying = bits - (bits and count == 1 and constant >> column & 1)
            time = times[column] + levels(varying) if varying else 0
            is_joined = bool(carries) and varying + carries > 1
            time = max(time, carry_time * bool(carries))
            after[column] = max(after[column], time + is_joined)
            carry_time = time + _CARRY * is_joined
            carries = (bits + carries) // 2 if varying + carries else 0
    return after


def pool_steps(pool: PoolPlan, fresh: Fresh) -> list[LogicStep]:
    name = "choice of winners"
    if pool.is_tournament:
        # The final hands on no key.
        return [
            LogicStep(name, {**_comparison(pool, is_fresh), "choices": keys > 3})
            for keys, is_fresh in zip(pool.fields, fresh, strict=False)
        ]
    if pool.is_ranked:
        comparing = LogicStep(name, _comparison(pool, fresh[0]))
        return [comparing, *adder_steps(pool.counter, fresh[1:], True, name)]
    # The bits of a radix select are alike, but for where their registers stand.
    counting = cache(lambda own: adder_steps(pool.counter, own, True, name))
    narrowing, each = LogicStep(name, JOIN.terms), pool.counter.steps
    starts = range(0, pool.steps, each + 1)
    return [step for at in starts for step in (*counting(fresh[at : at + each]), narrowing)]


def _comparison(pool: PoolPlan, is_fresh: bool) -> Terms:
    """Keys that are still being worked out come low bits first, which hides most of the ripple."""
    return {"key bits": pool.key_bits} if is_fresh else {"key levels": levels(pool.key_bits)}


def control_paths(held_bits: float, stages: float, bus_words: int) -> Iterator[LogicPath]:
    """The handshake, which reaches the clock gates of all `stages` and the multiplexers of so many
    bits. A bridge first decodes an address among its `bus_words`."""
    terms = {"fixed": 1, "held levels": levels(held_bits), "stage levels": levels(stages)}
    yield LogicPath("the control", "direct control", terms)
    if bus_words:
        terms |= {"bus": 1, "word levels": levels(bus_words)}
        yield LogicPath("the bus", "direct control", terms, from_a_port=True)


def _slower(one: LogicStep, other: LogicStep) -> LogicStep:
    slower = max(one, other, key=lambda step: sum(step.terms.values()))
    return replace(slower, has_taps=one.has_taps or other.has_taps)
