"""Predicted clocks per cycle against the RTL. Usage: python benchmarks/area_clocks.py"""

import numpy as np
from area_calibration import random_network

from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.area import price, workload_of
from codonmesh.flow.console import print_table
from codonmesh.flow.train import train
from codonmesh.model.shape import Shape
from codonmesh.sim.simulate import simulate_design

VECTORS = 96
SHAPES = [
    (Shape(256, 64, seed=2), ChipOptions()),
    (Shape(256, 32, seed=2), ChipOptions((2, 2), 4)),
    (Shape(256, 64, seed=2), ChipOptions((8, 8), 2)),
    (Shape(64, 16, seed=2), ChipOptions((1, 1))),
    (Shape(400, 24, order=2, seed=2), ChipOptions((3, 3), 2, dead=((1, 1),))),
    (Shape(256, 64, seed=2, share=16), ChipOptions()),
    (Shape(576, 40, seed=2, share=8), ChipOptions((3, 3), 4, bank=5)),
    (Shape(20, 8, seed=2), ChipOptions(direct=True)),
]


def cases():
    for shape, hardware in SHAPES:
        inputs = workload_of(shape, build=True).inputs[:VECTORS]
        yield f"memory of {shape.cns}, fan-in {shape.fan_in}", shape, hardware, inputs
    trained = train("digits", hidden=128, epochs=3)
    for hardware in (ChipOptions(), ChipOptions((4, 4), bank=1), ChipOptions((2, 3), 4)):
        yield "digits", trained.network, hardware, trained.test.bits[:VECTORS]
    rng = np.random.default_rng(7)
    for mesh, lanes in (((4, 1), 2), ((5, 5), 1)):
        network = random_network(rng)
        inputs = rng.integers(2, size=(VECTORS, network.inputs))
        yield f"random, {len(network.levels)} levels", network, ChipOptions(mesh, lanes), inputs


if __name__ == "__main__":
    rows, errors = [], []
    for name, source, hardware, inputs in cases():
        area = price(source, hardware, inputs=inputs)
        run = simulate_design(area.design, inputs)
        assert not run.mismatches, run.fault
        counted = run.clocks / run.expected.cycles.sum()
        # A shape is then priced in closed form, and a network for random bits.
        both = [each.clocks_per_cycle / counted - 1 for each in (area, price(source, hardware))]
        errors.append(np.abs(both))
        rows.append([name, area.description, f"{counted:,.1f}", *(f"{e:+.1%}" for e in both)])
    rows += [["mean", "", "", *(f"{e:.1%}" for e in np.mean(errors, axis=0))]]
    rows += [["worst", "", "", *(f"{e:.1%}" for e in np.max(errors, axis=0))]]
    print_table(["Network", "Hardware", "RTL clocks", "Given the inputs", "Without them"], rows)
