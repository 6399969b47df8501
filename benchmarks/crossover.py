"""Crossover

The fan-in past which the default mesh, at an `energy_weight` of 0, stays ahead of default direct
wiring, for a memory with four times as many CNs. *The paper's* is against a wire per connection,
where a router draws a tree per source. Time is in ns, or in clocks for 1988. Direct wiring has a
register after each step, though fewer can halve its area, and can be generated up to a fan-in of
about 200.
"""

from itertools import product

from benchmarks.page import table
from codonmesh import Shape, price
from codonmesh.floorplan.cost.crossover import Family


def figures():
    rows = []
    for tech, share in product(("sky130", "sg13g2", "1988"), (1, 32)):
        family = Family.of(price(Shape(share=share), tech=tech))
        fan_ins = [
            f"{fan_in:,}" if fan_in else "none to 2²⁰"
            for with_time in (False, True)
            for fan_in in family.crossovers(with_time=with_time).values()
        ]
        rows.append([tech, share, *fan_ins])
    yield table("Process | `--share` | Area | The paper's | Area × time | The paper's", rows)
