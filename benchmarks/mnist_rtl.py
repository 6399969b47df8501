"""All of MNIST's test images through the RTL, and the LUTs that the direct designs take.

Usage: python benchmarks/mnist_rtl.py MNIST_FOLDER NETWORK_FOLDER [NAME ...]

NETWORK_FOLDER is where benchmarks/mnist.py wrote. Times include the build, from an empty cache.
"""

import os
import sys
import tempfile
from pathlib import Path

from measure import measure

from codonmesh.floorplan.design import fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.console import print_table
from codonmesh.flow.data import load_inputs
from codonmesh.hdl.verilog import generate
from codonmesh.hdl.xilinx import count_luts
from codonmesh.model.netfile import load_network
from codonmesh.sim.simulate import simulate

JOBS = {
    "mnist32": ChipOptions(mesh=(2, 2)),
    "luts700": ChipOptions(direct=True, outputs="class", port="plain"),
}


def run(name, data, folder):
    options = JOBS[name]
    network = load_network(folder / f"{name}-0.npz")
    inputs = load_inputs(data, network)
    simulation, cost = measure(simulate, network, inputs.bits, options)
    luts = f"{count_luts(generate(fit(network, options))):,}" if options.direct else ""
    return [
        name,
        simulation.simulator,
        f"{simulation.vectors:,}",
        str(simulation.mismatches),
        f"{inputs.accuracy(simulation.result):.2%}",
        f"{simulation.clocks / simulation.vectors:,.1f}",
        f"{cost.wall:.0f}",
        f"{cost.cpu:.0f}",
        luts,
    ]


if __name__ == "__main__":
    if len(sys.argv) < 3 or set(sys.argv[3:]) - set(JOBS):
        sys.exit(f"{__doc__}The names are {', '.join(JOBS)}.")
    mnist, networks, *names = sys.argv[1:]
    header = ["name", "simulator", "vectors", "mismatches", "accuracy", "clocks each"]
    with tempfile.TemporaryDirectory() as cache:
        os.environ["CODONMESH_CACHE"] = cache
        rows = [run(name, mnist, Path(networks)) for name in names or JOBS]
    print_table([*header, "s", "CPU s", "LUTs"], rows)
