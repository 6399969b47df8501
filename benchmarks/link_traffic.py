"""Link traffic

The words that cross links while the paper's memory recalls noisy probes, by `predict_traffic`. The
first row also runs in the RTL, where every link's count must agree.
"""

import numpy as np

from benchmarks.measure import measure
from benchmarks.page import table
from codonmesh.floorplan.design import fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.traffic import predict_traffic
from codonmesh.model.memory import shape_network, shape_patterns
from codonmesh.model.noise import corrupt
from codonmesh.model.shape import Shape
from codonmesh.sim.simulate import simulate_design

# CNs, fan-in, side of the mesh, noise, vectors, whether the RTL runs too
JOBS = [
    (256, 32, 4, 0.1, 100, True),
    (256, 32, 4, 0.1, 10_000, False),
    (4096, 64, 8, 0.01, 100, False),
    (4096, 64, 8, 0.1, 100, False),
    (4096, 64, 8, 0.3, 100, False),
]


def row(cns, fan_in, side, noise, vectors, simulated):
    shape, rng = Shape(cns=cns, fan_in=fan_in), np.random.default_rng(0)
    design = fit(shape_network(shape), ChipOptions((side, side), 1))
    probes = corrupt(rng.choice(shape_patterns(shape), vectors), noise, rng)
    traffic, cost = measure(predict_traffic, design, probes)

    if simulated:
        assert (simulate_design(design, probes).traffic == traffic.links).all()
    found = round(traffic.links.sum() / vectors), f"{traffic.saving:.0%}", f"{cost.cpu:.2f}"
    return [cns, fan_in, f"{side}×{side}", noise, vectors, *found]


def figures():
    yield table(
        "CNs | Fan-in | Mesh | Noise | Vectors | Word hops per vector | "
        "Saved by sending only changes | CPU s to predict",
        [row(*job) for job in JOBS],
    )
