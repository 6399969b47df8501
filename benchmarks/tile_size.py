"""One tile, from 1,024 to 65,536 CNs at 64 CNs to a PN. Usage: python benchmarks/tile_size.py"""

from concurrent.futures import ProcessPoolExecutor

import numpy as np
from measure import measure

from codonmesh.floorplan.design import fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.console import print_table
from codonmesh.model.fields import deal_taps, grid_positions, nearest_fields
from codonmesh.model.network import Level, Network
from codonmesh.model.shape import Shape

FAN_INS = (16, 64, 256)
SIDES = (4, 16, 32)


def unprogrammed(shape):
    """The paper's network with one table for all codons, since only the tables' range matters."""
    positions = grid_positions(shape.cns, shape.grid[1])
    fields = shape.cns + nearest_fields(positions, positions, shape.fan_in)
    taps = deal_taps(fields, shape.codons, shape.order, np.random.default_rng(0))
    tables = np.broadcast_to(np.arange(-8, 8, dtype=np.int8), (shape.cns, shape.codons, 16))
    level = Level(taps, tables, winners=shape.winners, preload=True)
    return Network(shape.cns, [level], shape.cycles)


def run(fan_in, side):
    network = unprogrammed(Shape(cns=64 * side * side, fan_in=fan_in))
    # With a formula for its RAM, a technology adds no spare rows.
    design, cost = measure(fit, network, ChipOptions((side, side)), "1988")
    chip = design.chip
    bits = sum(memory.bits for memory in (chip.lane_memories | chip.pn_memories).values())
    counts = [f"{n:,}" for n in (fan_in, network.cns, chip.state_words, chip.sends, bits)]
    return bits, [*counts, f"{cost.wall:.1f}", f"{cost.cpu:.1f}", f"{cost.mib:.0f}"]


def rows(pool):
    for fan_in in FAN_INS:
        runs = [pool.submit(run, fan_in, side).result() for side in SIDES]
        for side, (bits, row) in zip(SIDES, runs, strict=True):
            yield [*row, f"{bits / runs[0][0] - 1:+.1%}", "<= 10%" if side == SIDES[-1] else ""]


if __name__ == "__main__":
    header = ["fan-in", "CNs", "copies", "sends", "tile bits", "fit s", "CPU s", "peak MiB"]
    # A fresh process for each job, so that the peak memory is its own.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        print_table([*header, "growth", "target"], list(rows(pool)))
