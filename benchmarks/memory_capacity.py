"""Memory capacity

The random vectors that one CN holds before its output is as noisy as its input, at fan-in 256,
redundancy 3 and noise 0.1, with 4-bit tables and standard errors. The paper's Table I is quoted;
its digits come from shortcuts, and our bound is the same analysis without them. The paper's rule,
`hc`, comes near that bound at order 4 and falls far short of it at orders 1 and 2, since the
analysis takes codons to err independently.
"""

from benchmarks.page import table
from codonmesh import Shape
from codonmesh.flow.papers.hammerstrom import printed
from codonmesh.model.capacity import cn_capacity

FAN_IN, REDUNDANCY, ORDERS = 256, 3, (1, 2, 4)


def figures():
    shapes = [Shape(fan_in=FAN_IN, order=order, redundancy=REDUNDANCY) for order in ORDERS]
    methods = ("hc", "least-squares", "search")
    found = {each: [cn_capacity(shape, method=each) for shape in shapes] for each in methods}
    rows = [
        ["The paper's Table I", *(printed.TABLE_1[FAN_IN, REDUNDANCY, n][0] for n in ORDERS)],
        ["Our bound for `hc`", *(each.bound for each in found["hc"])],
    ]
    for method, held in found.items():
        rows.append([f"`{method}`", *(f"{n.simulated:,} ± {n.uncertainty:.0f}" for n in held)])
    yield table(" | ".join(["Vectors", *(f"Order {order}" for order in ORDERS)]), rows)
