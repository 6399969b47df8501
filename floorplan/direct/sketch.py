"""A `Shape` wired directly, in closed form: its logic follows from a sample of its CNs."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from codonmesh.floorplan.cost.direct_logic import (
    TableLogic,
    Tally,
    adder_logic,
    direct_terms,
    frame_terms,
    pool_terms,
    table_logic,
)
from codonmesh.floorplan.direct.adders import AdderPlan
from codonmesh.floorplan.direct.sample import FINE, ROUGH, sample_level, varying_share
from codonmesh.floorplan.direct.stages import DirectDesign, LevelPipeline, join_stages
from codonmesh.floorplan.direct.winners import PoolPlan
from codonmesh.floorplan.typical import typical_recall
from codonmesh.model.memory import shape_network
from codonmesh.model.network import Level, signed_bits
from codonmesh.model.shape import Shape

# Up to this many table entries times patterns, all CNs are programmed, in about a second at most.
_WHOLE_SAMPLE = 1 << 24


@dataclass(frozen=True)
class DirectSketch:
    """A shape wired directly: the `terms` of its logic, and the clocks of its pipeline."""

    terms: Tally
    clocks_per_cycle: float


def is_own_sample(shape: Shape) -> bool:
    """A small shape is programmed whole, since no sample could foresee chance in so few tables."""
    return (shape.cns * shape.codons << shape.order) * max(8, shape.patterns) <= _WHOLE_SAMPLE


@lru_cache(256)
def direct_sketch(shape: Shape, is_rough: bool = False) -> DirectSketch:
    if is_own_sample(shape) and not is_rough:
        design = DirectDesign(shape_network(shape))
        terms, stages = direct_terms(design), design.stages
    else:
        terms, stages = _scaled_up(shape, sample_level(shape, ROUGH if is_rough else FINE))
    return DirectSketch(terms, stages + 1 + 2 / typical_recall(shape).cycles)


def _scaled_up(shape: Shape, level: Level) -> tuple[Tally, int]:
    """The terms and the stages of a shape, from those of its sample."""
    tally, (sample, logic) = Tally(), _logic_of(level)
    scale = shape.codons / sample.level.codons
    varying = varying_share(shape.cns, shape.patterns, shape.seed)
    each = scale / (sample.level.cns - 2)
    adder = _scaled_adder(sample, scale, has_fixed=(1 - varying) * shape.cns >= 0.5)
    width, are_added = adder.width, shape.order > 1 or shape.codons > 1
    tally.add(logic.terms(adder if are_added else None), shape.cns * varying * each)
    operands = (logic.bits * each).tolist()
    tally.add(adder_logic(adder, operands)[0], shape.cns * varying)
    pool = _LargePool(shape.cns, shape.winners, width)
    tally.add(pool_terms(pool, streaming=False), varying > 0)
    tally.pop("resets", None)
    stages = (shape.order > 1) + adder.stages + pool.stages + join_stages(shape.cns) + 2
    # A CN's bit stands in the state, and again as the cycle's result.
    tally.add(
        {"state registers": (1 + (varying > 0)) * shape.cns} | frame_terms(False, stages, shape.cns)
    )
    return tally, stages


def _scaled_adder(sample: LevelPipeline, scale: float, has_fixed: bool) -> AdderPlan:
    """The adder for `scale` times the sample's codons. CNs that are fixed have a large bias."""
    low, high = (ends[: None if has_fixed else -2] for ends in sample.level.sum_range)
    most = max(1, round(scale * (high - low).max()))
    width = signed_bits(0, max(1, round(scale * max(-low.min() - 1, high.max()))))
    heights = [round(scale * height) for height in sample.adder.operand_heights]
    return _ListedAdder((), most, width, True, columns=tuple(heights))


@dataclass(frozen=True)
class _ListedAdder(AdderPlan):
    """An adder that is given by the heights of its `columns`, since its operands are too many."""

    columns: tuple[int, ...] = ()

    @cached_property
    def operand_heights(self) -> list[int]:
        weights = self.most.bit_length()
        return [*self.columns, *[0] * weights][:weights]


class _LargePool(PoolPlan):
    @cached_property
    def counter(self) -> AdderPlan:
        bits = self.size - self.is_ranked
        layers = PoolPlan(2, 1, 1).counter.layers_per_stage
        return _ListedAdder((), bits, bits.bit_length() + 1, True, layers, (bits,))


@lru_cache(256)
def _logic_of(level: Level) -> tuple[LevelPipeline, TableLogic]:
    sample = LevelPipeline(level, is_last=True, start=0)
    return sample, table_logic(sample.entries, level.taps)
