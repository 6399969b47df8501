"""The 6-input LUTs of small direct cores by Yosys, beside the estimate that needs no synthesis.

Usage: python benchmarks/direct_luts.py [counting] [encoder]

`counting` has random tables of order 6, dealt evenly to the classes. `encoder` has networks that
are trained on scikit-learn's tables. All are `--outputs class --port plain`.
"""

import sys

import numpy as np
from sklearn import datasets

from codonmesh import ChipOptions, Level, Network, build_for_fpga, train
from codonmesh.floorplan.cost.direct_luts import estimate_luts
from codonmesh.flow.console import print_table

INPUTS = 400


def counted(network, **options):
    hardware = ChipOptions(direct=True, outputs="class", port="plain", **options)
    found = build_for_fpga(network, hardware, family="xilinx", allow_accuracy_loss=True)
    figures = (found.luts, estimate_luts(found.design), found.flip_flops, found.design.latency())
    return found, [f"{figure:,}" for figure in figures]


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
    rows = [
        [str(tables), str(classes), *counted(random_tables(tables, classes), latency=latency)[1]]
        for tables, classes, latency in cases
    ]
    print_table(["tables", "classes", "LUTs", "estimate", "flip-flops", "latency"], rows)


def encoder():
    rows = []
    for name, tables, bits in (
        ("wine", 60, 8),
        ("breast_cancer", 50, 8),
        ("breast_cancer", 50, 16),
    ):
        network = train(getattr(datasets, f"load_{name}")(return_X_y=True), luts=tables).network
        found, figures = counted(network, features=bits)
        share = (found.comparators, found.encoder_luts)
        rows.append([name, str(bits), *figures, *map(str, share), f"{share[1] / share[0]:.2f}"])
    header = ["data", "bits", "LUTs", "estimate", "flip-flops", "latency"]
    print_table([*header, "comparators", "their LUTs", "each"], rows)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("counting", "encoder"):
        {"counting": counting, "encoder": encoder}[part]()
