"""MNIST chips

Two networks of seed 0, on the 10,000 test images, all of which also run through the RTL. Area,
clock rate and energy are estimated. The energy has the clock tree, glitches, all wires and the
port, but no pads. The peers are quoted from their papers' abstracts: ULEEN, ConvCoTM
(arXiv 2501.19347) and a gate network after layout (arXiv 2604.19334).

The second table checks the chips in sg13g2. Each is placed on its estimated die, but not routed,
then timed and run at gate level as for [the other estimates](#period-and-energy-error). The run
takes 24 images, and so does the estimate beside it. Both price a macro's accesses by its maker's
figures. Neither chip is in any fit, but the model's term for the state's wires was made with this
mesh in view. The mesh is far slower than its estimate: its state has 42 read ports and spreads over
three channels between the macros, and this flow does not repair the overloaded gates there.
"""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import report
from benchmarks.mnist_in_memory import SMALL
from benchmarks.page import table
from calibration.energy_designs import VECTORS
from calibration.energy_measure import compared, measured
from codonmesh import ChipOptions, Price, load_network, price, simulate
from codonmesh.floorplan.cost.technology import ROUTED_TECHNOLOGY
from codonmesh.flow.data import load_inputs
from codonmesh.model.data.inputs import Inputs

WIRED = ChipOptions(direct=True, features=8, outputs="class", port="plain")
JOBS = [
    (SMALL, ChipOptions("1x1", 7), [ROUTED_TECHNOLOGY]),
    ("--lut-budget 700", WIRED, [ROUTED_TECHNOLOGY, "sky130"]),
]
PEERS = [
    ["ULEEN, quoted", "45 nm", "98.46%", "", "", "196"],
    ["ConvCoTM, reloadable, quoted", "65 nm", "97.42%", "2.7", "", "8.6"],
    ["A hard-wired gate network, quoted", "sky130", "97%", "", "", "2.0"],
]
CAUSES = ("macros", "wires to macros", "clock tree", "glitches")


def on_the_gates(priced: Price, inputs: Inputs, pdk: Path) -> list[str]:
    result = measured(priced, inputs.vectors, pdk, placed_only=True)
    gates, blocks = compared(priced, result), result["energy"].values()
    shares = (sum(each.get(cause, 0) for each in blocks) / gates.energy_nj for cause in CAUSES)
    return [
        f"{1e3 / gates.period_ns:.3g} ({priced.fmax_mhz:.3g})",
        f"{gates.energy_nj:.3g} ({priced.energy_nj:.3g})",
        *(f"{share / 1e3:.0%}" for share in shares),
    ]


def figures(mnist: Path, pdk: Path) -> Iterator[str]:
    estimates, checks = [], []
    for options, hardware, techs in JOBS:
        report("train", mnist, *options.split(), "-o", "net.npz")
        network = load_network("net.npz")
        inputs = load_inputs(mnist, network, features=hardware.features)
        run, some = simulate(network, mnist, hardware), inputs.take(slice(VECTORS))
        name, accuracy = f"`{options}`", f"{inputs.accuracy(run.result):.2%}"
        for tech in techs:
            whole = price(network, hardware, tech=tech, inputs=inputs.bits)
            sizes = whole.total_mm2, whole.vectors_per_second / 1e6, whole.energy_nj
            title = f"{name}: {whole.description}"
            estimates.append([title, tech, accuracy, *(f"{size:.3g}" for size in sizes)])
        sample = price(network, hardware, tech=ROUTED_TECHNOLOGY, inputs=some.bits)
        clocks = f"{run.clocks / run.vectors:.3g}"
        checks.append([name, run.mismatches, clocks, *on_the_gates(sample, some, pdk)])
    header = "Chip | Process | Accuracy | mm² | Million images a second | nJ for each"
    yield table(header, [*estimates, *PEERS])
    header = "Network | Mismatches | Clocks for an image | MHz (estimate) | nJ (estimate)"
    yield table(" | ".join([header, *(f"In {cause}" for cause in CAUSES)]), checks)
