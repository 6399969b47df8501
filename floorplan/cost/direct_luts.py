"""A quick estimate of a direct design's 6-input LUTs. `hdl.xilinx` has the real count."""

import numpy as np

from codonmesh.floorplan.direct.comparators import Comparisons, comparison_luts, plan_encoder
from codonmesh.floorplan.direct.counters import LUT_INPUTS
from codonmesh.floorplan.direct.level import LevelPipeline
from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.floorplan.direct.winners import PoolPlan
from codonmesh.model.encoding.encoder import BitRule


def estimate_luts(design: DirectDesign) -> int:
    """Counted from the design's plan, with no synthesis."""
    levels = sum(map(_level_luts, design.levels))
    # A queue chooses between two places, and so does a state bit that is fed back.
    chosen = (
        design.network.cns
        if not design.streaming
        else design.result_bits * (not design.is_free_running)
    )
    watched = design.network.cns * design.counts_cycles / 2
    control = 1 if design.is_free_running else 6 if design.streaming else 25
    return round(_encoder_luts(design) + levels + chosen + watched + control)


def _encoder_luts(design: DirectDesign) -> float:
    if not (fixed := design.fixed_point):
        return 0
    used = design.used_inputs
    _, own, shared = plan_encoder(fixed, used)
    matched = used[fixed.encoder.rule[used] == BitRule.EQUALS]
    columns = fixed.encoder.source[matched]
    matches = Comparisons(columns, fixed.level[matched], 0 * columns, fixed.widths[columns])
    return float(sum(comparison_luts(fixed, tests).sum() for tests in (own, shared, matches)))


def _level_luts(plan: LevelPipeline) -> float:
    level = plan.level
    leaves = 1 << max(0, level.order - LUT_INPUTS)
    # One LUT chooses among four others.
    per_bit = plan.lookup_steps * (leaves + -(-(leaves - 1) // 3))
    if not plan.has_sums:
        return per_bit * len(plan.cns)
    table_bits = int(np.unpackbits(plan.masks[plan.cns].view(np.uint8)).sum())
    adders = sum(adder.luts * len(cns) for adder, cns in plan.adders.items())
    pools = _pool_luts(plan.pool) * len(plan.cns) / level.pool if plan.pool else 0
    return per_bit * table_bits + adders + pools + plan.decodes * len(plan.cns)


def _pool_luts(pool: PoolPlan) -> float:
    comparing = pool.comparisons * max(1, pool.key_bits // 2)
    if pool.is_tournament:
        return comparing + pool.matches * pool.key_bits + pool.size / 2
    if pool.is_ranked:
        return comparing + pool.size * pool.counter.luts
    return pool.radix_bits * (pool.counter.luts + 3 * pool.size)
