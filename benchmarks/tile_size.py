"""Tile size

The bits of all memories in one tile, for the paper's wiring with 4-bit tables and 64 CNs on each
PN. The time is that of `fit` for the 65,536 CNs, and the peak memory includes making the taps. Much
larger networks are placed less well, since the placer then samples as few as 4 taps of a CN.
"""

import numpy as np

from benchmarks.measure import in_new_process, measure
from benchmarks.page import table
from codonmesh.floorplan.design import fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.model.fields import deal_taps, grid_positions, nearest_fields
from codonmesh.model.network import Level, Network
from codonmesh.model.shape import Shape

FAN_INS = (16, 64, 256)


def unprogrammed(shape):
    """The paper's network with one table for all codons, since only the tables' range matters."""
    positions = grid_positions(shape.cns, shape.grid[1])
    fields = shape.cns + nearest_fields(positions, positions, shape.fan_in)
    taps = deal_taps(fields, shape.codons, shape.order, np.random.default_rng(0))
    tables = np.broadcast_to(np.arange(-8, 8, dtype=np.int8), (shape.cns, shape.codons, 16))
    level = Level(taps, tables, winners=shape.winners, preload=True)
    return Network(shape.cns, [level], shape.cycles)


def tile_bits(fan_in, side):
    network = unprogrammed(Shape(cns=64 * side * side, fan_in=fan_in))
    # With a formula for its RAM, a technology adds no spare rows.
    design, cost = measure(fit, network, ChipOptions((side, side), 1), "1988")
    chip = design.chip
    bits = sum(memory.bits for memory in (chip.lane_memories | chip.pn_memories).values())

    return bits, cost


def figures():
    rows = []
    for fan_in in FAN_INS:
        (small, _), (large, cost) = (in_new_process(tile_bits, fan_in, side) for side in (4, 32))
        rows.append([fan_in, small, large, f"{large / small - 1:.1%}", *cost.cells])
    yield table("Fan-in | 1,024 CNs on 4×4 | 65,536 CNs on 32×32 | Growth | CPU s | MiB", rows)
