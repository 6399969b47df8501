"""FPGA clock

`fpga` places and routes a mesh on an ECP5 25k of the slowest speed grade. Clock rates are nextpnr's
timing analysis, and nothing has run on a board. The rate of images follows from the clocks counted
in the RTL, for a host that supplies them as bits.
"""

from benchmarks.measure import report
from benchmarks.mnist_in_memory import SMALL
from benchmarks.page import table

MEMORY = "--cns 256 --fan-in 32 --mesh 2x2 --lanes 1"


def cells(design, seeds):
    builds = [report("fpga", *design.split(), "--seed", seed)[0] for seed in range(seeds)]
    rates = [build["fmax_mhz"] for build in builds]
    return rates[0], [
        builds[0]["luts"],
        builds[0]["block_rams"],
        ", ".join(f"{x:.1f}" for x in rates),
    ]


def figures(mnist):
    report("train", mnist, *SMALL.split(), "-o", "net.npz")
    mhz, classifier = cells("net.npz --lanes 5", seeds=1)
    clocks = report("sim", "net.npz", "--lanes", 5, "--inputs", mnist)[0]["clocks_per_vector"]
    yield table(
        "Design | LUTs | Block RAMs | MHz, by seed | Clocks for an image | Million images a second",
        [
            [f"`{MEMORY}`", *cells(MEMORY, seeds=3)[1], "", ""],
            ["MNIST, 204 codons, `--lanes 5`", *classifier, f"{clocks:.1f}", f"{mhz / clocks:.1f}"],
        ],
    )
