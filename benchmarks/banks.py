"""Banks

What banks and shared taps gain in area × clocks. The baseline is our own best mesh with banks of 1,
for a network whose hidden CNs share no taps; no other tool is compared. Areas are estimated in
sky130, and clocks are counted in the RTL, on 500 images or 32 noisy patterns. Sharing costs these
networks [little accuracy](#default-run) and [no capacity](#shared-taps).
"""

from benchmarks.measure import report
from benchmarks.mnist_in_memory import SMALL
from benchmarks.page import table
from codonmesh import Shape, explore, load_network, price, train
from codonmesh.flow.area import workload_of
from codonmesh.flow.data import load_inputs
from codonmesh.sim.simulate import simulate_design

IMAGES, PROBES, SHARE = 500, 32, 32


def classifier(network, data):
    inputs = load_inputs(data, network).bits[:IMAGES]
    return network, inputs, {"inputs": inputs}


def memory(cns, fan_in, share):
    shape = Shape(cns, fan_in, share=share)
    only = {"fan_ins": [fan_in], "orders": [4], "redundancies": [3], "shares": [share]}
    return shape, workload_of(shape, build=True).inputs[:PROBES], only


def best_mesh(source, inputs, sweep, **more):
    """The description, mm² and clocks per vector of the mesh that `explore` names."""
    hardware = explore(source, **sweep, **more).best["reloadable"].hardware
    priced = price(source, hardware, inputs=inputs)
    run = simulate_design(priced.design, inputs)
    assert not run.mismatches, run.fault
    return priced.description, priced.total_mm2, run.clocks / run.vectors


def works(mnist):
    """Each one's name, then the work without shared taps, and with them."""
    report("train", mnist, *SMALL.split(), "-o", "net.npz")
    yield "MNIST, 204 codons", *[classifier(load_network("net.npz"), mnist)] * 2
    networks = (train("digits", hidden=256, share=share).network for share in (1, None))
    yield "Digits, 256 hidden CNs", *(classifier(network, "digits") for network in networks)
    for cns, fan_in in ((1024, 64), (4096, 256)):
        name = f"A memory of {cns:,} CNs, fan-in {fan_in}"
        yield name, memory(cns, fan_in, 1), memory(cns, fan_in, SHARE)


def figures(mnist):
    rows = []
    for name, plain, shared in works(mnist):
        chips = best_mesh(*plain, banks=[1]), best_mesh(*shared)
        without, with_banks = (area * clocks for _, area, clocks in chips)
        cells = ([mesh, f"{area:,.1f}", f"{clocks:,.1f}"] for mesh, area, clocks in chips)
        rows += [[name, *next(cells), ""], ["", *next(cells), f"{without / with_banks:.1f}"]]
    yield table("Work | Mesh | mm² | Clocks per vector | Times less area × clocks", rows)
