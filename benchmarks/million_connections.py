"""Million connections

`sim --cns 4096 --fan-in 256 --mesh 8x8 --vectors 4` under CXXRTL, from an empty cache; every probe
must agree with the model. The time includes programming, placement, the build, and loading through
the host port. These probes have clear winners, so the search for them ends early; random inputs, or
few CNs to a PN, leave the lanes less busy.
"""

from benchmarks.measure import empty_the_cache, report
from benchmarks.page import table

COMMAND = "sim --cns 4096 --fan-in 256 --mesh 8x8 --vectors 4"


def row(lanes):
    empty_the_cache()
    run, cost = report(*COMMAND.split(), "--lanes", lanes)
    phases = (run["phases"][name] for name in ("selecting", "sending", "waiting"))
    return [lanes, *cost.cells, run["clocks"], *(f"{x:.1%}" for x in (run["utilisation"], *phases))]


def figures():
    header = "Lanes | CPU s | MiB | Clocks | Utilisation | Selecting | Sending | Waiting"
    yield table(header, map(row, (1, 4)))
