"""Memory faults

A memory of 256 CNs of fan-in 64, programmed by `least-squares`, with a fraction of its connections
or CNs broken. Each cell is the vectors held at output noise 0.01, and then the output noise with 32
vectors stored.
"""

import numpy as np

from benchmarks.page import table
from codonmesh import Shape
from codonmesh.model.capacity import memory_capacity
from codonmesh.model.faults import FAULTS, Fault, damage
from codonmesh.model.memory import shape_network, shape_patterns
from codonmesh.model.recall import measure_recall

BROKEN = (0, 0.05, 0.1, 0.2, 0.4)


def figures():
    shape = Shape(cns=256, fan_in=64, patterns=32)
    network, patterns = shape_network(shape), shape_patterns(shape)

    def cell(fault):
        held = memory_capacity(shape, method="least-squares", fault=fault).simulated
        damaged = damage(network, fault, np.random.default_rng(0))
        recall = measure_recall(damaged.network, patterns, probes=256, among=damaged.working)
        return f"{held}, {recall.output_noise:.4f}"

    rows = [[f"`{kind}`", *(cell(Fault(kind, each)) for each in BROKEN)] for kind in FAULTS]
    yield table(" | ".join(["Fault", *(f"{each:.0%}" for each in BROKEN)]), rows)
