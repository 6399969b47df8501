"""Area × clocks per vector of the mesh that `explore` names, beside the best with banks of 1.

Usage: python benchmarks/area_time.py EARLIER MNIST_FOLDER [--predicted] [WORK ...]

EARLIER is a folder of release 0.1.0's networks and chips: mnist.npz, digits.npz, and chip files
named mnist-*.json, digits-*.json and memory-*.json. All chips are priced by today's model in
sky130. Clocks are counted in the RTL, unless --predicted is given.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from codonmesh import ChipOptions, Shape, explore, load_network, price, train
from codonmesh.floorplan.chipfile import load_chip_file
from codonmesh.flow.area import workload_of
from codonmesh.flow.console import print_table
from codonmesh.flow.data import load_inputs
from codonmesh.sim.simulate import simulate_design

IMAGES, PROBES, SHARE = 500, 32, 32


def measured(source, hardware, inputs, given):
    """The hardware's description, mm², and clocks per vector."""
    priced = price(source, hardware, inputs=inputs)
    clocks = priced.clocks_per_cycle * priced.workload.activity.cycles_per_vector
    if not given.predicted:
        run = simulate_design(priced.design, inputs)
        assert not run.mismatches, run.fault
        print(f"{priced.description}: {clocks:,.1f} clocks predicted", end=", ")
        clocks = run.clocks / run.vectors
        print(f"{clocks:,.1f} counted", flush=True)
    return priced.description, priced.total_mm2, clocks


def earlier(name, source, inputs, given):
    """The best of the earlier chips for this work. Predicted clocks choose it."""
    chips = [load_chip_file(path).options for path in given.earlier.glob(f"{name}-*.json")]
    best = min(chips, key=lambda chip: price(source, chip, inputs=inputs).area_time)
    return measured(source, best, inputs, given)


def classifier(name, network, data, given):
    old = load_network(given.earlier / f"{name}.npz")
    yield "0.1.0", earlier(name, old, load_inputs(data, old).bits[:IMAGES], given)
    network = network or old
    inputs = load_inputs(data, network).bits[:IMAGES]
    best = explore(network, inputs=inputs).best["reloadable"]
    yield "explore's", measured(network, best.hardware, inputs, given)
    if name == "digits":
        yield "the default", measured(network, ChipOptions(), inputs, given)


def memory(shape, given):
    def probes(each):
        return workload_of(each, build=True).inputs[:PROBES]

    def best(each, **sweep):
        fixed = {"fan_ins": [each.fan_in], "orders": [each.order], "shares": [each.share]}
        return explore(each, redundancies=[each.redundancy], **fixed, **sweep).best["reloadable"]

    shared = replace(shape, share=given.share)
    if shape.cns == 1024:
        yield "0.1.0", earlier("memory", shape, probes(shape), given)
    else:
        for each in (shape, replace(shape, share=16), shared):
            narrow = best(each, banks=[1]).hardware
            yield f"banks of 1, share {each.share}", measured(each, narrow, probes(each), given)
    yield "explore's", measured(shared, best(shared).hardware, probes(shared), given)


WORKS = {
    "mnist": lambda given: classifier("mnist", None, given.mnist, given),
    "digits": lambda given: classifier(
        "digits", train("digits", hidden=256).network, "digits", given
    ),
    "1024": lambda given: memory(Shape(1024, 64), given),
    "4096": lambda given: memory(Shape(4096, 256), given),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier", type=Path)
    parser.add_argument("mnist")
    parser.add_argument("works", nargs="*", default=list(WORKS), help=", ".join(WORKS))
    parser.add_argument("--predicted", action="store_true")
    parser.add_argument("--share", type=int, default=SHARE, help="for the memories")
    given, rows = parser.parse_intermixed_args(), []
    for work in given.works:
        first = None
        for chip, (hardware, area, clocks) in WORKS[work](given):
            first = first or area * clocks
            figures = [f"{area:,.2f}", f"{clocks:,.1f}", f"{area * clocks:,.0f}"]
            rows.append([work, chip, hardware, *figures, f"{first / (area * clocks):.1f}"])
    print_table(["Work", "Chip", "Hardware", "mm²", "Clocks", "Area × time", "Times better"], rows)
