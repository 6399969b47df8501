"""A `Shape` wired directly, in closed form, so that no network has to be built."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from codonmesh.floorplan.cost.direct_logic import (
    TableLogic,
    Tally,
    adder_logic,
    frame_terms,
    pool_terms,
    table_logic,
)
from codonmesh.floorplan.direct.adders import AdderPlan
from codonmesh.floorplan.direct.stages import join_stages
from codonmesh.floorplan.direct.winners import PoolPlan
from codonmesh.floorplan.typical import typical_recall, typical_sum_bits, typical_tables
from codonmesh.model.network import Level
from codonmesh.model.shape import Shape


@dataclass(frozen=True)
class DirectSketch:
    """A shape wired directly: the `terms` of its logic, and the clocks of its pipeline."""

    terms: Tally
    stages: int
    clocks_per_cycle: float


@lru_cache(256)
def direct_sketch(shape: Shape) -> DirectSketch:
    tally, tables = Tally(), typical_tables(shape)
    logic, scale = _logic_of(tables), shape.codons / tables.codons
    tally.add(logic.terms(are_added=shape.order > 1 or shape.codons > 1), shape.cns * scale)

    mask, width = (1 << shape.bits) - 1, typical_sum_bits(shape)
    adder = _AdderOfEquals((mask,), mask * shape.codons, width, has_offset=True)
    tally.add(adder_logic(adder, (logic.bits * scale).tolist())[0], shape.cns)
    pool = _LargePool(shape.cns, shape.winners, width)
    tally.add(pool_terms(pool, streaming=False))
    tally.pop("resets", None)
    stages = (shape.order > 1) + adder.stages + pool.stages + join_stages(shape.cns) + 2
    # A CN's bit stands in the state, and again as the cycle's result.
    tally.add({"state registers": 2 * shape.cns} | frame_terms(False, stages, shape.cns))
    return DirectSketch(tally, stages, stages + 1 + 2 / typical_recall(shape).cycles)


class _AdderOfEquals(AdderPlan):
    """As many operands of its one mask as add up to `most`, which may be too many to list."""

    @cached_property
    def operand_heights(self) -> list[int]:
        return [self.most // self.masks[0] * height for height in super().operand_heights]


class _LargePool(PoolPlan):
    @cached_property
    def counter(self) -> AdderPlan:
        bits = self.size - self.is_ranked
        layers = PoolPlan(2, 1, 1).counter.layers_per_stage
        return _AdderOfEquals((1,), bits, bits.bit_length() + 1, True, layers)


@lru_cache(256)
def _logic_of(level: Level) -> TableLogic:
    return table_logic(level.tables - level.entry_range[0][..., None].astype(int), level.taps)
