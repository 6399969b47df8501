"""Clock count error

Predicted clocks per network update, against those of 96 vectors in the RTL. Without `--inputs`, a
memory is priced in closed form and a network for random bits. The closed form is less sure for a
memory near its capacity, or a mesh that spends most of its clocks on sending.
"""

import numpy as np

from benchmarks.page import table
from calibration.energy_designs import random_network
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.area import price, workload_of
from codonmesh.flow.train import train
from codonmesh.model.shape import Shape
from codonmesh.sim.simulate import simulate_design

VECTORS = 96
SHAPES = [
    (Shape(256, 64, seed=2), ChipOptions()),
    (Shape(256, 32, seed=2), ChipOptions((2, 2), 4)),
    (Shape(256, 64, seed=2), ChipOptions((8, 8), 2)),
    (Shape(64, 16, seed=2), ChipOptions((1, 1), 1)),
    (Shape(400, 24, order=2, seed=2), ChipOptions((3, 3), 2, dead=((1, 1),))),
    (Shape(256, 64, seed=2, share=16), ChipOptions()),
    (Shape(576, 40, seed=2, share=8), ChipOptions((3, 3), 4, bank=5)),
    (Shape(20, 8, seed=2), ChipOptions(direct=True)),
]


def cases():
    for shape, hardware in SHAPES:
        inputs = workload_of(shape, build=True).inputs[:VECTORS]
        yield "Memories, 1×1 to 8×8 and direct", shape, hardware, inputs
    trained = train("digits", hidden=128, epochs=3)
    for hardware in (ChipOptions(), ChipOptions((4, 4), 1, bank=1), ChipOptions((2, 3), 4)):
        yield "A classifier, on real digits", trained.network, hardware, trained.test.bits[:VECTORS]
    rng = np.random.default_rng(7)
    for mesh, lanes in (((4, 1), 2), ((5, 5), 1)):
        network = random_network(rng)
        inputs = rng.integers(2, size=(VECTORS, network.inputs))
        yield "Random, on random bits", network, ChipOptions(mesh, lanes), inputs


def figures():
    errors = {}
    for kind, source, hardware, inputs in cases():
        priced = price(source, hardware, inputs=inputs)
        run = simulate_design(priced.design, inputs)
        assert not run.mismatches, run.fault
        counted = run.clocks / run.expected.cycles.sum()
        both = [each.clocks_per_cycle / counted - 1 for each in (priced, price(source, hardware))]
        errors.setdefault(kind, []).append(np.abs(both))
    rows = [
        [kind, len(each), *(f"{worst:.1%}" for worst in np.max(each, axis=0))]
        for kind, each in errors.items()
    ]
    yield table("Networks | Designs | Worst error with `--inputs` | Without", rows)
