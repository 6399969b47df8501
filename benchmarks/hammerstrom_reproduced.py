"""Hammerstrom reproduced

What `codonmesh reproduce hammerstrom` finds, beside the paper's figures, which are quoted. The
second table is Table III: the output noise of a recurrent memory at input noise 0.1. Its two 4-bit
columns keep the taps and give each CN its own threshold. HC is averaged over 48 sets of vectors,
and `logistic` over 6.
"""

from benchmarks.page import table
from codonmesh.flow.papers.hammerstrom import reproduce


def figures():
    found = reproduce()
    summary, ends = found.summary, (found.cube_law[0], found.cube_law[-1])
    agreement = [
        ["Table I", "{table1_matches} of {table1_rows} rows, to every printed digit"],
        ["Table II, analytic", "{table2_matches} of {table2_rows} legible rows, to every digit"],
        ["Table II, simulated", "Mean absolute difference {table2_difference:.3f}"],
        ["Table III, with HC", "Mean absolute difference {table3_difference:.3f}"],
    ]
    rows = [[name, text.format(**summary)] for name, text in agreement]
    for end in ends:
        growth = f"Grows as fan-in to the power {end.exponent:.2f}"
        bound = f"Theorem 5 is {end.bound / end.counted:.1f} times the wires counted"
        rows.append([f"Metal at D = {end.radius}", f"{growth}; {bound}"])
    yield table("Result | Agreement", rows)
    yield table(
        "Activation | Order | Radius | Paper | HC | 4-bit HC | 4-bit `logistic` | "
        "Updates to settle, with HC | Limit cycles",
        map(ring_cells, found.table3),
    )


def ring_cells(row):
    noises = (f"{noise:.3f}" for noise in (row.hc, row.hc_thresholds, row.logistic))
    settling = f"{row.settling:.1f}", f"{row.limit_cycles:.1%}"
    return [f"{row.activation:.1%}", row.order, row.radius, row.printed, *noises, *settling]
