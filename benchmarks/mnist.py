"""Accuracy for LUTs and for table memory, on MNIST and Fashion-MNIST.

Usage: python benchmarks/mnist.py [--show] MNIST_FOLDER FASHION_FOLDER OUTPUT_FOLDER [NAME ...]

Each data folder has the four IDX files. Every network is trained by `codonmesh train` with the
options shown, written to OUTPUT_FOLDER/NAME-SEED.npz, and scored once on the test files. What is
there already is not trained again, and --show trains nothing.
"""

import sys
from pathlib import Path

import numpy as np
from measure import trained_once

from codonmesh import load_network
from codonmesh.flow.console import print_table
from codonmesh.flow.lut_count import budget_luts

BUDGETS = (700, 1400, 3500)
# Each job's options, and its number of seeds.
JOBS = {
    **{f"luts{n}": (f"--lut-budget {n}", 3) for n in BUDGETS},
    **{f"luts{n}-plain": (f"--lut-budget {n} --augment 0", 3) for n in BUDGETS},
    "luts1400-encoder": ("--lut-budget 1400 --features 8", 1),
    "tables32": ("--luts 3970", 1),
    "mnist32": ("--codons 204 --order 6 --bits 2", 1),
    "mnist131": ("--codons 838 --order 6 --bits 2", 1),
    "fashion": ("", 1),
    "fashion-luts": ("--luts 4000 --thresholds 3 --augment 0.15", 1),
}
HEADER = ["name", "options", "seeds", "accuracy", "each", "most LUTs", "with encoder"]
HEADER += ["table KiB", "tap KiB", "wall s", "CPU s"]


def with_encoder(network):
    """The LUTs of the same network when it takes 8-bit pixels."""
    kept = network.with_suffix(".encoder.txt")
    if not kept.exists():
        kept.write_text(str(budget_luts(load_network(network), 8)))
    return int(kept.read_text())


def row(name, data, folder, only_kept):
    options, seeds = JOBS[name]
    networks = {seed: folder / f"{name}-{seed}.npz" for seed in range(seeds)}
    if only_kept:
        networks = {n: path for n, path in networks.items() if path.with_suffix(".json").exists()}
    if not networks:
        return None
    reports = [
        trained_once(path, data, *options.split(), "--seed", n) for n, path in networks.items()
    ]
    luts = ["", ""]
    if reports[0]["luts"]:
        most = max(report["luts"] for report in reports)
        both = most if "--features" in options else max(map(with_encoder, networks.values()))
        luts = [f"{most:,}" * ("--features" not in options), f"{both:,}"]
    accuracies = [report["accuracy"] for report in reports]
    return [
        name,
        options,
        str(len(reports)),
        f"{np.mean(accuracies):.2%}",
        " ".join(f"{100 * each:.2f}" for each in accuracies),
        *luts,
        *(f"{reports[0][key] / 1024:.1f}" for key in ("table_bytes", "tap_bytes")),
        *(f"{np.mean([each['cost'][key] for each in reports]):.0f}" for key in ("wall", "cpu")),
    ]


if __name__ == "__main__":
    arguments = [each for each in sys.argv[1:] if each != "--show"]
    if len(arguments) < 3 or set(arguments[3:]) - set(JOBS):
        sys.exit(f"{__doc__}The names are {', '.join(JOBS)}.")
    mnist, fashion, output, *names = arguments
    rows = [
        row(name, fashion if "fashion" in name else mnist, Path(output), "--show" in sys.argv)
        for name in names or JOBS
    ]
    print_table(HEADER, filter(None, rows))
