"""Direct LUTs

Yosys's count of 6-input LUTs for direct designs with `--outputs class --port plain`, beside
`estimate_luts`, which needs no synthesis. The first table has random one-bit tables of order 6 and
no encoder. The second has networks of 60 and 50 tables, trained on scikit-learn's data, with the
encoder.
"""

import numpy as np
from sklearn import datasets

from benchmarks.page import table
from codonmesh import ChipOptions, Level, Network, build_for_fpga, train
from codonmesh.floorplan.cost.direct_luts import estimate_luts

INPUTS = 400


def counted(network, **options):
    hardware = ChipOptions(direct=True, outputs="class", port="plain", **options)
    found = build_for_fpga(network, hardware, family="xilinx", allow_accuracy_loss=True)
    design = found.design
    return found, (found.luts, estimate_luts(design), found.flip_flops, design.latency())


def random_tables(tables, classes):
    rng = np.random.default_rng(0)
    taps = np.array([rng.permutation(INPUTS)[None, :6] for _ in range(tables)])
    groups = INPUTS + np.arange(tables).reshape(classes, -1, 1)
    counts = Level(groups, np.tile([0, 1], (*groups.shape[:2], 1)), winners=1)
    return Network(INPUTS, [Level(taps, rng.integers(-1, 1, (tables, 1, 64))), counts])


def counting():
    cases = [
        (50, 5, 1),
        (50, 5, 3),
        (300, 10, 3),
        (300, 10, None),
        (500, 10, None),
        (900, 10, None),
    ]
    return [
        [tables, classes, *counted(random_tables(tables, classes), latency=latency)[1]]
        for tables, classes, latency in cases
    ]


def encoder():
    for name, tables, bits in (
        ("wine", 60, 8),
        ("breast_cancer", 50, 8),
        ("breast_cancer", 50, 16),
    ):
        network = train(getattr(datasets, f"load_{name}")(return_X_y=True), luts=tables).network
        found, sizes = counted(network, features=bits)
        yield [f"`{name}`", bits, *sizes, found.comparators, found.encoder_luts]


def figures():
    sizes = "LUTs | Estimate | Flip-flops | Latency"
    yield table(f"Tables | Classes | {sizes}", counting())
    yield table(f"Data | `--features` | {sizes} | Comparators | Their LUTs", encoder())
