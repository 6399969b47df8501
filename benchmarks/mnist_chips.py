"""MNIST chips

Two networks of seed 0, on the 10,000 test images, all of which also run through the RTL. Area,
clock rate and energy are estimated before layout, and leave out the clock tree's energy, glitches
and pads, so they would be worse on a real chip. OpenSTA and a gate-level run of 24 images check the
last two, without long wires. The peers are quoted from their papers' abstracts: ULEEN, ConvCoTM
(arXiv 2501.19347) and a gate network after layout (arXiv 2604.19334).
"""

from benchmarks.measure import report
from benchmarks.mnist_in_memory import SMALL
from benchmarks.page import table
from calibration.energy_designs import VECTORS
from calibration.energy_measure import compared, measured
from codonmesh import ChipOptions, load_network, price, simulate
from codonmesh.flow.data import load_inputs

WIRED = ChipOptions(direct=True, features=8, outputs="class", port="plain")
JOBS = [(SMALL, ChipOptions("1x1", 7), "sg13g2"), ("--lut-budget 700", WIRED, "sky130")]
PEERS = [
    ["ULEEN, quoted", "45 nm", "98.46%", "", "", "196"],
    ["ConvCoTM, reloadable, quoted", "65 nm", "97.42%", "2.7", "", "8.6"],
    ["A hard-wired gate network, quoted", "sky130", "97%", "", "", "2.0"],
]


def rows(mnist, pdk, options, hardware, tech):
    """A design's row of estimates, and its row of checks."""
    report("train", mnist, *options.split(), "-o", "net.npz")
    network = load_network("net.npz")
    inputs = load_inputs(mnist, network, features=hardware.features)
    run, some = simulate(network, mnist, hardware), inputs.take(slice(VECTORS))
    whole, sample = (price(network, hardware, tech=tech, inputs=x.bits) for x in (inputs, some))
    gates = compared(sample, measured(sample, some.vectors, pdk))
    estimates = whole.total_mm2, whole.vectors_per_second / 1e6, whole.energy_nj
    name, accuracy = f"`{options}`", f"{inputs.accuracy(run.result):.2%}"
    yield [f"{name}: {whole.description}", tech, accuracy, *(f"{x:.3g}" for x in estimates)]
    checks = run.clocks / run.vectors, whole.fmax_mhz, 1e3 / gates.period_ns, gates.energy_nj
    yield [name, run.mismatches, *(f"{x:.3g}" for x in checks)]


def figures(mnist, pdk):
    estimates, checks = zip(*(rows(mnist, pdk, *job) for job in JOBS), strict=True)
    header = "Chip | Process | Accuracy | mm² | Million images a second | nJ for each"
    yield table(header, [*estimates, *PEERS])
    header = (
        "Network | Mismatches | Clocks for an image | Estimated MHz | OpenSTA's | The gates' nJ"
    )
    yield table(header, checks)
