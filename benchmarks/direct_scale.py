"""Time and memory to write and simulate large direct designs, from an empty cache.

Usage: python benchmarks/direct_scale.py [SIMULATOR]
"""

import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from measure import measure

from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.flow.console import print_table
from codonmesh.hdl.verilog import generate
from codonmesh.model.memory import shape_network, shape_patterns
from codonmesh.model.network import Level, Network
from codonmesh.model.noise import corrupt
from codonmesh.model.shape import Shape
from codonmesh.sim.simulate import simulate_design
from codonmesh.sim.simulators import SIMULATORS, build_simulator


def lut_classifier(cns, rng):
    """Random single-LUT CNs over 784 inputs, counted in ten groups."""
    hidden = Level(rng.integers(784, size=(cns, 1, 6)), rng.integers(-1, 1, (cns, 1, 64)))
    groups = 784 + np.arange(cns).reshape(10, -1, 1)
    classes = Level(groups, np.tile([0, 1], (10, cns // 10, 1)), winners=1)
    return Network(784, [hidden, classes]), rng.integers(2, size=(10_000, 784))


def memory(cns, rng):
    shape = Shape(cns=cns, fan_in=16)
    return shape_network(shape), corrupt(shape_patterns(shape), 0.1, rng)


JOBS = [(lut_classifier, 500), (lut_classifier, 2000), (memory, 64), (memory, 256)]


def run(job):
    make, cns = job
    simulator = sys.argv[1] if len(sys.argv) > 1 else SIMULATORS[0]
    network, inputs = make(cns, np.random.default_rng(0))
    design = DirectDesign(network)
    rtl, writing = measure(generate, design)
    _, building = measure(build_simulator, rtl, simulator)
    simulation, running = measure(simulate_design, design, inputs, simulator=simulator, rtl=rtl)
    counts = (len(inputs), simulation.mismatches, simulation.clocks)
    return [
        f"{make.__name__} {cns:,}",
        *(f"{count:,}" for count in counts),
        *(f"{cost.cpu:.1f}" for cost in (writing, building, running)),
        f"{running.mib:,.0f}",
        "linear; write + build <= 120 s",
    ]


if __name__ == "__main__":
    header = ["CNs", "vectors", "mismatches", "clocks", "write CPU s", "build CPU s", "run CPU s"]
    with tempfile.TemporaryDirectory() as cache:
        os.environ["CODONMESH_CACHE"] = cache
        # A fresh process for each job, so that the peak memory is its own.
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
            print_table([*header, "MiB", "target"], list(pool.map(run, JOBS)))
