"""Memory programming

The time and peak memory of `store` on random patterns, on one core, with quantisation.
"""

import numpy as np

from benchmarks.measure import in_new_process, measure
from benchmarks.page import table
from codonmesh.model.memory import store

# CNs, fan-in, vectors, method
JOBS = [
    (4096, 256, 100, "hc"),
    (4096, 256, 100, None),
    (256, 256, 100, None),
    (16384, 64, 8, None),
    (65536, 64, 8, None),
]


def row(cns, fan_in, vectors, method):
    patterns = np.random.default_rng(1).integers(2, size=(vectors, cns), dtype=np.uint8)
    network, cost = measure(store, patterns, method=method, fan_in=fan_in)
    name = f"{'' if method else 'default: '}`{network.extras['method']}`"
    return [cns, fan_in, vectors, name, *cost.cells]


def figures():
    rows = [in_new_process(row, *job) for job in JOBS]
    yield table("CNs | Fan-in | Vectors | Method | CPU s | Peak MiB", rows)
