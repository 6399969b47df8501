"""Macro energy

The pJ of a read beyond an idle clock, as the technology files have it. IHP's are quoted from
Liberty. SRAM22's Liberty files give some accesses less energy than an idle clock, so its reads and
writes are estimated by the formula in `calibration/cells.py`, which no silicon or extracted layout
has checked.

The formula was fitted once, outside this benchmark, to the maker's SPICE netlists of seven macros
in ngspice 39, on SkyWater's typical models at 1.8 V. Wires were added at 0.172 fF/µm (2.45 µm a row
for bit lines, 1.9 µm a column for word, clock and control lines) and 0.1 fF for each terminal
outside the array, and identical columns and idle rows were merged. Each run wrote two rows and read
them back, and averaged an access in which every address and data bit changes with one in which none
does. The four sizes below took 13.2, 27.1, 64.6 and 57.8 pJ. The formula is within 2% of the runs
for reads and 9% for writes, and within 1% and 4% of an eighth macro that ran after the fit.
"""

from collections.abc import Iterator

from benchmarks.page import table
from codonmesh.floorplan.cost.technology_file import load_technology

SIZES = ((256, 8), (256, 32), (512, 64), (1024, 32))
MAKERS = {"sky130": "SRAM22 at 1.8 V, by the formula", "sg13g2": "IHP's at 1.2 V, quoted"}


def figures() -> Iterator[str]:
    rows = []
    for tech, name in MAKERS.items():
        macros = (macro for macro in load_technology(tech).macros if macro.ports == 1)
        reads = {(macro.rows, macro.bits): macro.read for macro in macros}
        rows.append([name, *(f"{reads[size]:.1f}" for size in SIZES)])
    yield table(" | ".join(["Rows × bits", *("{:,} × {}".format(*size) for size in SIZES)]), rows)
