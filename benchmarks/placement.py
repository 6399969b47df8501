"""Placement

Mean hops of a square grid of CNs that tap their nearest CNs, and in one row one CN anywhere. The
natural placement gives each PN its own rectangle of the grid. `place` gets the same network with
its CNs shuffled.
"""

import numpy as np

from benchmarks.measure import measure
from benchmarks.page import table
from codonmesh.floorplan.placement import Placement, place
from codonmesh.model.fields import deal_taps, grid_positions, nearest_fields
from codonmesh.model.network import Level, Network

# Side of the grid of CNs, fan-in, sources of each CN that are anywhere, mesh
JOBS = [
    (64, 8, 0, (8, 8)),
    (64, 64, 0, (4, 4)),
    (64, 64, 0, (8, 8)),
    (64, 64, 0, (16, 16)),
    (64, 64, 0, (5, 7)),
    (64, 256, 0, (8, 8)),
    (64, 16, 1, (8, 8)),
    (16, 32, 0, (4, 4)),
    (128, 64, 0, (32, 32)),
    (256, 8, 0, (32, 32)),
]


def wired(taps):
    """Placement reads no table, so these are all zero."""
    tables = np.broadcast_to(np.int8(0), (*taps.shape[:2], 16))
    return Network(len(taps), [Level(len(taps) + taps, tables, preload=True)], cycles=2)


def row(side, fan_in, far, mesh):
    rng, cns = np.random.default_rng(0), side * side
    positions = grid_positions(cns, side)
    fields = nearest_fields(positions, positions, fan_in)
    fields[:, fan_in - far :] = rng.integers(cns, size=(cns, far))
    taps = deal_taps(fields, fan_in * 3 // 4, 4, rng)
    y, x = np.divmod(np.arange(cns), side)
    rectangles = y * mesh[1] // side * mesh[0] + x * mesh[0] // side
    natural = Placement(*mesh, (rectangles,), (np.arange(cns),)).mean_hops(wired(taps))
    order = rng.permutation(cns)
    network = wired(np.argsort(order)[taps[order]])
    placement, cost = measure(place, network, mesh)
    hops = placement.mean_hops(network)

    names = f"{side}×{side}", f"{fan_in}" + f", {far} anywhere" * far, "{}×{}".format(*mesh)
    return [*names, f"{natural:.3f}", f"{hops:.3f}", f"{hops / natural:.2f}", f"{cost.cpu:.1f}"]


def figures():
    header = "CNs | Fan-in | Mesh | Natural | Placed | Ratio | CPU s"
    yield table(header, [row(*job) for job in JOBS])
