"""Default run

`make run` trains `digits --hidden 256` on scikit-learn's digits (Alpaydin and Kaynak) with seed 0.
Each seed holds out other 450 digits, so the figure to expect is the mean of seeds 0 to 4, whose
standard error is about 0.3 points; the defaults were chosen with seeds 5 to 14. The second table is
the chip that `make run` checks, with its area, clock rate and energy estimated in sky130.
"""

import numpy as np

from benchmarks.measure import report
from benchmarks.page import table
from codonmesh import train


def accuracy_row(share):
    runs = [train("digits", hidden=256, share=share, seed=seed) for seed in range(5)]
    network, scores = runs[0].network, [run.accuracy for run in runs]
    return [
        f"{network.levels[0].sharing}{'' if share else ', the default'}",
        f"{np.mean(scores):.2%}",
        ", ".join(f"{100 * score:.1f}" for score in scores),
        sum(len(level.taps) * level.codons for level in network.levels),
        f"{network.table_bytes / 1024:.0f}",
    ]


def figures():
    header = "`--share` | Mean accuracy | Seeds 0 to 4 | Addresses for a digit | KiB of tables"
    yield table(header, map(accuracy_row, (None, 1)))
    run, _ = report("run")
    checked = run["vectors"], run["mismatches"], round(run["clocks_per_vector"])
    estimated = (f"{run[key]:.3g}" for key in ("total_mm2", "fmax_mhz", "energy_nj"))
    header = "Vectors checked | Mismatches | Clocks for each | mm² | MHz | nJ for each"
    yield table(header, [[*checked, *estimated]])
