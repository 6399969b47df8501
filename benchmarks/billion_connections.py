"""Billion connections

`sim --cns N --fan-in 1024 --share 32 --order 2 --redundancy 1 --vectors 2` from an empty cache, and
`verilog` of the same memory. Every bit, sum and number of updates must agree with the model. The
time includes programming, placement, the build and the load. Memory is the peak of the resident
sets of all processes together, sampled ten times a second. Clocks leave out loading, and reading
back sums.
"""

import shutil
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import psutil

from benchmarks.measure import empty_the_cache, report
from benchmarks.page import table

SHAPE = "--fan-in 1024 --share 32 --order 2 --redundancy 1"
CNS = (1024, 10_240, 102_400, 1 << 20)


def resident_bytes():
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


def measured(command):
    """What a command reports, and its wall seconds, CPU seconds and GiB."""
    with ThreadPoolExecutor(1) as pool:
        running, peak = pool.submit(report, *command.split()), 0
        while wait([running], 0.1).not_done:
            peak = max(peak, resident_bytes())
    found, cost = running.result()
    return found, f"{cost.wall:.0f}", f"{cost.cpu:.0f}", f"{peak / 2**30:.2f}"


def row(cns):
    empty_the_cache()
    run, *cost = measured(f"sim --cns {cns} {SHAPE} --vectors 2")
    export, wall, _, gib = measured(f"verilog --cns {cns} {SHAPE} -o chip")
    shutil.rmtree("chip")
    facts = run["design"], run["load"]["way"], f"{run['recalled']:.0%}", run["clocks"]
    return [export["connections"], *facts, *cost, wall, gib]


def figures():
    header = "Connections | Chip | Load | Recalled | Clocks | Wall s | CPU s | GiB"
    yield table(f"{header} | Export: wall s | GiB", map(row, CNS))
