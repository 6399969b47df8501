"""Hold repair

The hold checks that fail in the layouts of the fitted designs, in sg13g2's typical corner, with a
clock tree and no margin. Paths from and to ports are left out. The inputs of macros are counted as
the data sheet counts them. The clock tree's estimated delay, which the constraints use, was chosen
from these same layouts.
"""

from benchmarks.page import mean_and_worst, table
from calibration.energy_designs import fitted_designs
from calibration.laid_out import timed
from codonmesh import price
from codonmesh.hdl.asic.constraints import clock_latency_ns
from codonmesh.hdl.asic.handoff import macro_inputs


def figures(pdk):
    rows, direct, errors = [], [], []
    for title, source, inputs, hardware, tech in fitted_designs():
        priced = price(source, hardware, tech=tech, inputs=inputs)
        found = timed(priced, pdk)
        count, worst = found["hold"]["count"], found["hold"]["worst"]
        errors.append(clock_latency_ns(priced) / found["latency"] - 1)
        if hardware.direct:
            direct.append((count, worst))
        else:
            name = f"{title}, {priced.chip.width}×{priced.chip.height} mesh"
            rows.append([name, macro_inputs(priced), count, f"{worst:.2f}"])
    counts, slacks = zip(*direct, strict=True)
    rows.append([f"All {len(direct)} direct designs", 0, sum(counts), f"{min(slacks):.2f}"])
    yield table("Design | Inputs of macros | Checks that fail | Worst slack, ns", rows)
    mean, worst = mean_and_worst(errors)
    yield f"The clock tree's delay is estimated to {mean} on average, and {worst} at worst."
