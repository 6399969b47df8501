"""Shared taps

The vectors held when groups of CNs share their taps. A whole memory is programmed by
`least-squares`, and its capacity at output noise 0.01 is interpolated between two loads; in
brackets are the CPU seconds to program it. Tap search gains little for a large group, whose taps
must suit all its CNs.
"""

import sys

import numpy as np

from benchmarks.measure import measure
from benchmarks.page import table
from codonmesh import Shape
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


def memory_cell(cns, fan_in, loads, networks, share):
    noises, seconds = np.transpose([loaded(cns, fan_in, share, n, networks) for n in loads])
    if not noises[0] < MEMORY_OUTPUT_NOISE < noises[1]:
        sys.exit(f"With share {share}, loads of {loads} give {noises}; choose others")
    held = np.exp(np.interp(np.log(MEMORY_OUTPUT_NOISE), np.log(noises), np.log(loads)))
    return f"{held:.0f} ({seconds.mean():.2g})"


def figures():
    rows = [
        [f"{job[0]:,} CNs of fan-in {job[1]}", *(memory_cell(*job, share) for share in SHARES)]
        for job in MEMORIES
    ]
    shapes = [Shape(fan_in=64, share=share) for share in SHARES]
    for method in ("hc", "least-squares", "search"):
        held = (cn_capacity(shape, method=method, trials=16).simulated for shape in shapes)
        rows.append([f"One CN of fan-in 64, by `{method}`", *held])
    yield table(" | ".join(["`--share`", *map(str, SHARES)]), rows)
