"""What shared taps cost in capacity and accuracy, and what they save in programming.

Usage: python benchmarks/sharing.py [memories] [search] [digits]
"""

import sys

import numpy as np
from measure import measure

from codonmesh import Shape, train
from codonmesh.flow.console import print_table
from codonmesh.model.capacity import MEMORY_OUTPUT_NOISE, cn_capacity
from codonmesh.model.memory import shape_network, shape_patterns
from codonmesh.model.recall import measure_recall

SHARES = (1, 8, 16, 32)
# CNs, fan-in, two loads on either side of the capacity, and the networks to average at each.
MEMORIES = [(1024, 64, (115, 135), 4), (4096, 256, (590, 670), 1)]


def loaded(cns, fan_in, share, vectors, networks):
    """The mean output noise of memories that hold so many vectors, and the CPU s to program one."""
    runs = []
    for seed in range(networks):
        shape = Shape(cns, fan_in, patterns=vectors, share=share, seed=seed)
        network, cost = measure(shape_network, shape)
        recall = measure_recall(network, shape_patterns(shape), probes=128, seed=seed)
        runs.append((recall.output_noise, cost.cpu))
    return np.mean(runs, axis=0)


def memories():
    rows = []
    for cns, fan_in, loads, networks in MEMORIES:
        held = {}
        for share in SHARES:
            noises, seconds = np.transpose([loaded(cns, fan_in, share, n, networks) for n in loads])
            if not noises[0] < MEMORY_OUTPUT_NOISE < noises[1]:
                sys.exit(f"With share {share}, loads of {loads} give {noises}; choose others")
            logs = np.log(MEMORY_OUTPUT_NOISE), np.log(noises), np.log(loads)
            held[share] = np.exp(np.interp(*logs))
            cells = f"{held[share]:.0f}", f"{held[share] / held[1]:.1%}", f"{seconds.mean():.2f}"
            rows.append([str(cns), str(fan_in), str(share), *cells])
    header = ["CNs", "fan-in", "share", "vectors", "of unshared", "CPU s to program"]
    print_table(header, rows, f"Least squares, at output noise {MEMORY_OUTPUT_NOISE}")


def search():
    shapes = [Shape(fan_in=64, share=share) for share in SHARES]
    rows = [
        [method, *(str(cn_capacity(each, method=method, trials=16).simulated) for each in shapes)]
        for method in ("hc", "least-squares", "search")
    ]
    print_table(["method", *map(str, SHARES)], rows, "Vectors in one CN of fan-in 64, by share")


def digits():
    rows = []
    for share in (None, 1):
        runs = [train("digits", hidden=256, share=share, seed=seed) for seed in range(5)]
        network, scores = runs[0].network, [run.accuracy for run in runs]
        gathers = sum(len(level.taps) * level.codons for level in network.levels)
        each = ", ".join(f"{score:.1%}" for score in scores)
        cells = f"{np.mean(scores):.2%}", each, f"{gathers:,}", f"{network.table_bytes:,}"
        rows.append([str(network.levels[0].sharing), *cells])
    header = ["share", "accuracy", "seeds 0 to 4", "addresses gathered", "table bytes"]
    print_table(header, rows, "Digits with 256 hidden CNs")


if __name__ == "__main__":
    parts = {"memories": memories, "search": search, "digits": digits}
    for name in sys.argv[1:] or parts:
        parts[name]()
