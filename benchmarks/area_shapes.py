"""The closed form against the built design, from one pattern to thousands.

Usage: python benchmarks/area_shapes.py
"""

import numpy as np

from codonmesh.floorplan.direct.sketch import is_own_sample
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.area import price
from codonmesh.flow.console import print_table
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

if __name__ == "__main__":
    rows, errors = [], {"mesh": [], "direct": [], "direct, sampled": []}
    for sizes in SHAPES:
        cells = {"mesh": [], "direct": []}
        for patterns in PATTERNS:
            shape = Shape(**sizes, patterns=patterns, seed=3)
            is_small = (shape.cns * shape.codons << shape.order) * patterns <= MOST_WORK
            network = shape_network(shape) if is_small else None
            for style, row in cells.items():
                row.append("")
                if network:
                    hardware = ChipOptions(direct=style == "direct")
                    built = price(network, hardware, inputs=np.zeros((1, shape.cns), np.uint8))
                    error = price(shape, hardware).total_mm2 / built.total_mm2 - 1
                    sampled = hardware.direct and not is_own_sample(shape)
                    errors[style + ", sampled" * sampled].append(abs(error))
                    row[-1] = f"{error:+.1%}" + "*" * sampled
        rows += [[str(list(sizes.values())), style, *row] for style, row in cells.items()]
    print_table(["Shape", "Style", *map(str, PATTERNS)], rows, "Die area, by patterns (*sampled)")
    for name, each in errors.items():
        print(f"{name}: {len(each)} designs, mean {np.mean(each):.1%}, worst {max(each):.1%}")
