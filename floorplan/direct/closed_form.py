"""A `Shape` wired directly, in closed form: its logic follows from a sample of its CNs."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from codonmesh.floorplan.cost.direct_logic import (
    TableLogic,
    Tally,
    adder_logic,
    direct_terms,
    feedback_terms,
    pool_terms,
    table_logic,
)
from codonmesh.floorplan.cost.direct_period import (
    JOIN,
    LogicStep,
    PipelineLogic,
    adder_steps,
    pipeline_logic,
    pool_steps,
    table_step,
    with_taps,
)
from codonmesh.floorplan.direct.adders import AdderPlan
from codonmesh.floorplan.direct.clocking import Clocking, balanced_registers
from codonmesh.floorplan.direct.level import MOST_FITTED, LevelPipeline
from codonmesh.floorplan.direct.sample import FINE, ROUGH, sample_level, varying_fraction
from codonmesh.floorplan.direct.stages import DirectDesign, feedback_stages, join_depths
from codonmesh.floorplan.direct.winners import PoolPlan
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.typical import typical_recall
from codonmesh.model.errors import InputError
from codonmesh.model.memory import shape_network
from codonmesh.model.network import Level, signed_bits
from codonmesh.model.shape import Shape

# Up to this many table entries times patterns, all CNs are programmed, in about a second at most.
_WHOLE_SAMPLE = 1 << 24


@dataclass(frozen=True)
class ClosedFormDirect:
    """A shape wired directly: the `terms` of its logic, its `pipeline`, and that one's clocks."""

    terms: Tally
    pipeline: PipelineLogic
    clocks_per_cycle: float


def is_own_sample(shape: Shape) -> bool:
    """A small shape is programmed whole, since no sample could foresee chance in so few tables."""
    return (shape.cns * shape.codons << shape.order) * max(8, shape.patterns) <= _WHOLE_SAMPLE


@lru_cache(256)
def in_closed_form(shape: Shape, hardware: ChipOptions, is_rough: bool = False) -> ClosedFormDirect:
    if unsuited := [name for name in ("features", "outputs") if name in hardware.interface]:
        raise InputError(
            f"`{unsuited[0]}` applies to a classifier, not to the memory that a shape is"
        )
    if is_own_sample(shape) and not is_rough:
        design = DirectDesign(shape_network(shape), hardware)
        terms, pipeline = direct_terms(design), pipeline_logic(design)
    else:
        terms, pipeline = _scaled_up(shape, hardware, is_rough)
    return ClosedFormDirect(
        terms, pipeline, sum(pipeline.registered) + 2 / typical_recall(shape).cycles
    )


def _scaled_up(shape: Shape, hardware: ChipOptions, is_rough: bool) -> tuple[Tally, PipelineLogic]:
    """The terms and the pipeline of a shape, from those of its sample."""
    tally, (sample, logic) = Tally(), _logic_of(sample_level(shape, ROUGH if is_rough else FINE))
    scale = shape.codons / sample.level.codons
    varying = varying_fraction(shape.cns, shape.patterns, shape.seed)
    each = scale / (sample.level.cns - 2)
    operands = (logic.bits * each).tolist()
    adder = _scaled_adder(sample, scale, operands, shape.cns, (1 - varying) * shape.cns >= 0.5)
    adder = replace(adder, most_searched=0) if is_rough else adder
    pool = _LargePool(shape.cns, shape.winners, adder.width)
    lookup, joins = sample.lookup_depths, join_depths(shape.cns)
    depths = [*lookup, *adder.depths, *pool.depths, *[1] * pool.is_tournament, *joins, 1]
    stages = feedback_stages(hardware, shape.cycles, len(depths))
    clocking = Clocking((True, *balanced_registers(depths, stages)))

    tally.add(logic.terms(adder, clocking), shape.cns * varying * each)
    adding = clocking.part(len(lookup), adder.steps)
    tally.add(adder_logic(adder, operands, adding)[0], shape.cns * varying)
    choosing = clocking.part(len(lookup) + adder.steps, pool.steps)
    tally.add(pool_terms(pool, choosing, varying), varying > 0)
    watched = shape.cns * varying
    tally.add({"state registers": watched} | feedback_terms(stages, watched))
    tables = [table_step(sample.level, shape.bits)] * len(lookup)
    steps = [*tables, *adder_steps(adder, clocking.registered[len(tables) :])]
    steps = with_taps(steps + pool_steps(pool, clocking.registered[len(steps) :]))
    steps = [LogicStep("state"), *steps, *[JOIN] * (len(depths) - len(steps))]
    return tally, PipelineLogic(steps, clocking.registered)


def _scaled_adder(
    sample: LevelPipeline, scale: float, operands: list[float], cns: int, has_fixed: bool
) -> AdderPlan:
    """The adder for `scale` times the sample's codons. CNs that are fixed have a large bias.

    Few CNs each have an adder that just suits their `operands`. Many share the tallest.
    """
    low, high = (ends[: None if has_fixed else -2] for ends in sample.level.sum_range)
    width = signed_bits(0, max(1, round(scale * max(-low.min() - 1, high.max()))))
    if cns > MOST_FITTED:
        operands = (scale * np.array(sample.adder_for(sample.cns).columns)).tolist()
    heights = [*map(round, operands), *[0] * width][:width]
    return _ListedAdder((), width, (1 << width) - 1, listed=tuple(heights))


@dataclass(frozen=True)
class _ListedAdder(AdderPlan):
    """An adder whose columns' heights are `listed`, since its operands are too many."""

    listed: tuple[int, ...] = ()

    @cached_property
    def columns(self) -> tuple[int, ...]:
        return self.listed


class _LargePool(PoolPlan):
    @cached_property
    def counter(self) -> AdderPlan:
        bits, small = self.size - self.is_ranked, PoolPlan(2, 1, 1).counter
        columns = (bits, *[0] * bits.bit_length())
        return _ListedAdder(
            (), len(columns), self.allowance, small.layers_per_step, small.most_searched, columns
        )


@lru_cache(256)
def _logic_of(level: Level) -> tuple[LevelPipeline, TableLogic]:
    sample = LevelPipeline(level, np.arange(level.cns), gives_sums=True)
    return sample, table_logic(sample.entries, level.taps)
