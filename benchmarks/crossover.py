"""The paper's question: past which fan-in does a reloadable mesh beat direct wiring?

Usage: python benchmarks/crossover.py
Each row takes the mesh that `explore` names for a memory of 1,024 CNs and fan-in 64, and keeps its
CNs, lanes and banks to a PN while the fan-in grows.
"""

from itertools import product

from codonmesh import Shape, explore
from codonmesh.flow.console import print_table

if __name__ == "__main__":
    rows = []
    for tech, share in product(("sky130", "sg13g2", "1988"), (1, 32)):
        shape = Shape(1024, 64, share=share)
        only = {"fan_ins": [64], "orders": [4], "redundancies": [3], "shares": [share]}
        found = explore(shape, tech=tech, **only)
        fan_ins = [
            f"{fan_in:,}" if fan_in else "never"
            for with_time in (False, True)
            for fan_in in found.family.crossovers(with_time=with_time).values()
        ]
        rows.append([tech, str(share), found.best["reloadable"].description, *fan_ins])
    rules = ["Area: wires", "Area: trees", "Area × time: wires", "Area × time: trees"]
    print_table(["Process", "Share", "Mesh", *rules], rows)
