"""Soak

Random networks on random chips, RTL against model, from a fresh seed; `make soak` runs the same
without writing this page. Most trials are one small design under Icarus, which shows X. Every tenth
is a larger mesh that runs 16 networks under `builtin`, or under Verilator for every hundredth. One
chip in three learns: it also takes lessons, and has its tables read back. A failure prints how to
replay it.
"""

import argparse
import secrets
import sys
import traceback
from collections import Counter
from functools import partial

from benchmarks.page import table
from checks.trials import large_trial, small_trial, with_tiny_macros
from codonmesh.floorplan.cost.technology_file import load_technology
from codonmesh.floorplan.design import MeshDesign
from codonmesh.flow.exploring.executors import executor


def plan(seed):
    """The simulator and the number of designs of a trial."""
    if seed % 10:
        return "icarus", 1
    return "verilator" if seed % 100 == 50 else "builtin", 16


def attempt(tech, seed):
    simulator, designs = plan(seed)
    try:
        learns = seed % 3 == 0
        trial = large_trial(seed, designs, learns) if designs > 1 else small_trial(seed, learns)
        style = "mesh" if isinstance(trial.designs[0], MeshDesign) else "direct"
        style = "learning " * learns + style
        # Real macros are too large for most trials' memories.
        load = with_tiny_macros if seed % 2 else load_technology
        fault = trial.fault(simulator, tech and load(tech))
        return f"{style} under {simulator}", trial.designs[0].summary, fault
    except Exception:
        return "crashed", "no result", traceback.format_exc()


def soak(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--designs", type=int, default=500, help="run at least so many")
    parser.add_argument("--seed", type=int, help="the first trial's seed (default: a fresh one)")
    parser.add_argument("--jobs", type=int, help="default: one per core")
    parser.add_argument("--tech", help="run the Verilog for this technology, with its clock gates")
    options = parser.parse_args(arguments)
    first = stop = secrets.randbelow(10**9) if options.seed is None else options.seed
    planned = 0
    while planned < options.designs:
        planned, stop = planned + plan(stop)[1], stop + 1
    seeds, kinds, failures = range(first, stop), Counter(), 0
    print(f"Seeds {first} to {stop - 1}", flush=True)
    with executor(options.jobs) as pool:
        results = pool.map(partial(attempt, options.tech), seeds)
        for seed, (kind, design, fault) in zip(seeds, results, strict=True):
            kinds[kind] += plan(seed)[1]
            if fault:
                failures += 1
                print(f"FAILED: {design}, {kind}: {fault}")
                again = f"--seed {seed} --designs 1" + f" --tech {options.tech}" * bool(
                    options.tech
                )
                print(f"  replay: python -m benchmarks.soak {again}", flush=True)
            if seed % 10 == 0:
                print(f"{kinds.total()} designs, {failures} trials failed", flush=True)

    designs = ", ".join(f"{count} {kind}" for kind, count in sorted(kinds.items()))
    row = [str(first), f"{planned}: {designs}", len(seeds), failures]
    return table("First seed | Designs | Chips | Failures", [row]), failures


def figures():
    result, failures = soak([])
    if failures:
        sys.exit(result)
    yield result


if __name__ == "__main__":
    result, failures = soak(sys.argv[1:])
    print(result)
    sys.exit(failures > 0)
