"""Crossover

The fan-in past which a reloadable mesh stays ahead of direct wiring, estimated for the paper's
memory. Each row keeps the CNs, lanes and banks to a PN that suit 1,024 CNs of fan-in 64. *Wires* is
the paper's rule of a wire per connection, and *trees* a router's tree per source. Time is in ns, or
in clocks for 1988, and direct wiring has a register after each step, though fewer can halve its
area.
"""

from itertools import product

from benchmarks.page import table
from codonmesh import Shape, explore


def figures():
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
        rows.append([tech, share, *fan_ins])
    yield table("Process | `--share` | Area: wires | Trees | Area × time: wires | Trees", rows)
