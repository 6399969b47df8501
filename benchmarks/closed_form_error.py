"""Closed-form error

The die of a shape as priced in closed form, against that of the built design, for six shapes with 1
to 2,000 patterns.
"""

from itertools import product

import numpy as np

from benchmarks.page import mean_and_worst, table
from codonmesh.floorplan.direct.closed_form import is_own_sample
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.area import price
from codonmesh.model.memory import shape_network
from codonmesh.model.shape import Shape

PATTERNS = (1, 2, 3, 5, 8, 30, 200, 2000)
SHAPES = [
    {"cns": 256, "fan_in": 32},
    {"cns": 144, "fan_in": 40, "order": 2, "bits": 6},
    {"cns": 900, "fan_in": 100, "order": 5, "redundancy": 2, "bits": 3},
    {"cns": 1024, "fan_in": 48, "share": 16},
    {"cns": 3000, "fan_in": 64},
    {"cns": 9000, "fan_in": 50, "order": 3, "redundancy": 2, "bits": 5},
]
# Larger jobs than this many table entries times patterns are left out, for their time.
MOST_WORK = 1 << 29


def figures():
    errors = {"Mesh": [], "Direct, with all CNs programmed": [], "Direct, from a sample": []}
    mesh, whole, sampled = errors.values()
    for sizes, patterns in product(SHAPES, PATTERNS):
        shape = Shape(**sizes, patterns=patterns, seed=3)
        if (shape.cns * shape.codons << shape.order) * patterns > MOST_WORK:
            continue
        network, inputs = shape_network(shape), np.zeros((1, shape.cns), np.uint8)
        for direct, found in ((False, mesh), (True, whole if is_own_sample(shape) else sampled)):
            hardware = ChipOptions(direct=direct)
            built = price(network, hardware, inputs=inputs)
            found.append(price(shape, hardware).total_mm2 / built.total_mm2 - 1)
    rows = [[style, len(each), *mean_and_worst(each)] for style, each in errors.items()]
    yield table("Style | Designs | Mean error | Worst", rows)
