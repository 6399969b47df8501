"""The paths of direct wiring: one for each stage of its pipeline, made of that stage's steps."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import pairwise

import numpy as np

from codonmesh.floorplan.cost.logic import Terms
from codonmesh.floorplan.cost.period import LogicPath, levels
from codonmesh.floorplan.direct.adders import AdderPlan
from codonmesh.floorplan.direct.level import LevelPipeline
from codonmesh.floorplan.direct.stages import DirectDesign, join_depths
from codonmesh.floorplan.direct.winners import PoolPlan
from codonmesh.model.network import Level

_BUFFER_FAN_OUT = 16
_CHAIN = "chain bits"
_SAMPLED_ENTRIES = 1 << 16


@dataclass(frozen=True, eq=False)
class LogicStep:
    """Some logic of the pipeline. Long wires lead to it if it `has_taps`."""

    name: str
    terms: Terms = field(default_factory=dict)
    has_taps: bool = False


# A few gates that gather bits, or that turn an index into bits.
JOIN = LogicStep("results", {"joins": 1})


@dataclass(frozen=True)
class PipelineLogic:
    """The logic that leads to each time, and whether that time is `registered`."""

    steps: Sequence[LogicStep]
    registered: Sequence[bool]

    def paths(self, longest_tap: float) -> Iterator[LogicPath]:
        """One for each different stage. `longest_tap` is in µm."""
        ends = [time + 1 for time, kept in enumerate(self.registered[:-1]) if kept]
        spans = pairwise([0, *ends, len(self.steps)])
        stages = dict.fromkeys(tuple(self.steps[first:end]) for first, end in spans)
        for number, stage in enumerate(stages):
            terms = _in_series([{"fixed": int(number > 0)}, *(step.terms for step in stage)])
            names = dict.fromkeys(step.name for step in stage if step.terms) or ["ports"]
            wire = longest_tap * sum(step.has_taps for step in stage)
            yield LogicPath(
                f"the {', '.join(names)}", "direct", terms, wire, from_a_port=not number
            )


def pipeline_logic(design: DirectDesign) -> PipelineLogic:
    """Where levels work side by side, the slower counts."""
    code_bits = design.code_bits
    found = {0: LogicStep("encoder", {"code bits": code_bits} if code_bits else {})}
    for plan in design.levels:
        joins = len(join_depths(plan.level.cns)) * design.counts_cycles
        for time, step in enumerate([*_level_steps(plan), *[JOIN] * joins], plan.start + 1):
            found[time] = _slower(step, found.get(time, step))
    steps = [found.get(time, JOIN) for time in range(len(design.depths))]
    return PipelineLogic(steps, design.clocking.registered)


def _level_steps(plan: LevelPipeline) -> list[LogicStep]:
    level = plan.level
    readers = int(np.bincount(level.taps.ravel()).max()) * level.sharing
    entry_bits = level.entry_bits if plan.has_sums else 1
    steps = [table_step(level, entry_bits, readers)] * plan.lookup_steps
    adders = [adder_steps(adder, only_top=plan.only_sign) for adder in plan.adders]
    for number in range(max(map(len, adders), default=0)):
        steps.append(reduce(_slower, (each[number] for each in adders if number < len(each))))
    steps += [*(pool_steps(plan.pool) if plan.pool else ()), *[JOIN] * plan.decodes]
    return with_taps(steps)


def with_taps(steps: list[LogicStep]) -> list[LogicStep]:
    """The steps of a level, the first of which reads its taps."""
    return [replace(first, has_taps=True) for first in steps[:1]] + steps[1:]


def table_step(level: Level, entry_bits: int, readers: int) -> LogicStep:
    """A tap has `readers`. Only those that often change an entry add to a table's depth."""
    tables = level.tables.reshape(-1, level.tables.shape[2])
    tables = tables[:: -(-tables.size // _SAMPLED_ENTRIES) if len(tables) > 1 else 1]
    addresses = np.arange(tables.shape[1])
    changes = sum(
        (tables != tables[:, addresses ^ 1 << tap]).mean(axis=1) for tap in range(level.order)
    )
    busy = min(level.order, float(np.max(changes)) * (2 if entry_bits == 1 else 1))
    terms = {"table levels": busy, "buffers": _buffers(readers * entry_bits * 2**busy / 4)}
    return LogicStep("tables", terms)


def adder_steps(adder: AdderPlan, name: str = "adders", only_top: bool = False) -> list[LogicStep]:
    """If `only_top` of the sum's bits is used, the last layer needs nothing but its carries."""
    steps: list[list[Terms]] = [[] for _ in range(adder.steps)]
    for number, layer in enumerate(adder.layers):
        counters = [batch.counter for batch in layer]
        chain = max(counter.outputs for counter in counters)
        counted = max((sum(bits) for each in counters for _, bits in each.counts), default=0)
        terms = {"layers": 1, "count levels": levels(counted), _CHAIN: chain}
        if only_top and number == len(adder.layers) - 1:
            terms = {"sign levels": levels(counted), "sign bits": chain}
        steps[adder.step_of(number)].append(terms)
    return [LogicStep(name, _in_series(layers)) for layers in steps]


def _in_series(parts: Sequence[Terms]) -> Terms:
    """Delays add up, but one carry chain starts on the low bits of another before that is done."""
    total: Counter[str] = Counter()
    for terms in parts:
        total.update(terms)
    if _CHAIN in total:
        return {**total, _CHAIN: max(terms.get(_CHAIN, 0) for terms in parts)}
    return total


def pool_steps(pool: PoolPlan) -> list[LogicStep]:
    name = "choice of winners"
    if pool.is_tournament:
        return [LogicStep(name, {"key bits": pool.key_bits, "choices": 1})] * len(pool.fields)
    counting = adder_steps(pool.counter, name, only_top=True)
    if pool.is_ranked:
        return [
            LogicStep(name, {"key bits": pool.key_bits, "buffers": _buffers(pool.size)}),
            *counting,
        ]
    return [
        *counting,
        LogicStep(name, {"joins": 1, "buffers": _buffers(pool.size)}),
    ] * pool.radix_bits


def control_path(held_bits: float) -> LogicPath:
    """The handshake, which reaches the multiplexers of this many bits."""
    return LogicPath("the control", "direct control", {"fixed": 1, "buffers": _buffers(held_bits)})


def _buffers(pins: float) -> float:
    """The buffers on the way to each of this many pins."""
    return levels(pins) / levels(_BUFFER_FAN_OUT)


def _slower(one: LogicStep, other: LogicStep) -> LogicStep:
    slower = max(one, other, key=lambda step: sum(step.terms.values()))
    return replace(slower, has_taps=one.has_taps or other.has_taps)
