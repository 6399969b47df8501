"""Command times

Each command on a tiny input, a usual one and one ten times the usual, with an empty cache but for
the simulator's compiled runtime. A cell gives CPU seconds (peak MiB) for the three, with starting
Python. The four kinds of network have random taps: with size n they are two levels of n CNs with 37
codons of *order 1*, two of n/3 CNs with 3 codons of *order 8*, *one huge level* of 7n recurrent
CNs, and n/16 *small levels* of 13 CNs. Cases by codons have a classifier of order 4 for 1,009 rows.
The C++ compiler takes most of a small `sim` or `run`, once for each chip; Yosys and nextpnr most of
`fpga` and of budgets; and placement most of a large `area` or `explore`.
"""

import os
import shutil
from contextlib import chdir
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measure import codonmesh, in_new_process
from benchmarks.page import table

# How each kind of network grows with n: (levels, CNs in each, codons, order, options).
NETWORKS = {
    "order 1": lambda n: (2, n, 37, 1, {}),
    "order 8": lambda n: (2, n // 3 + 1, 3, 8, {}),
    "one huge level": lambda n: (1, 7 * n, 5, 3, {"cycles": 3, "winners0": n}),
    "many small levels": lambda n: (max(1, n // 16), 13, 3, 3, {}),
}
SIZES = (3, 331, 3310)


def write_network(kind, n):
    """Random taps, so no locality. Each level taps the one before it, and a lone level itself."""
    levels, cns, codons, order, arrays = NETWORKS[kind](n)
    rng, inputs = np.random.default_rng(n), 101
    for level in range(levels):
        first, stop = inputs + (level - 1) * cns, inputs + level * cns
        span = (first, stop) if level else (0, inputs + cns * (levels == 1))
        arrays[f"taps{level}"] = rng.integers(*span, (cns, codons, order))
        arrays[f"tables{level}"] = rng.integers(-3, 4, (cns, codons, 1 << order), np.int8)
    np.savez("net.npz", format=1, inputs=inputs, **arrays)
    np.save("few.npy", rng.integers(2, size=(5, inputs)))
    np.save("many.npy", rng.integers(2, size=(1009, inputs)))


def write_table(rows):
    x = np.random.default_rng(rows).normal(size=(rows, 11))
    table = np.column_stack([x, (x[:, 0] * x[:, 1] > 0).astype(int) + (x[:, 2] > 0)])
    header = ",".join("abcdefghijk") + ",class"
    np.savetxt("data.csv", table, "%.4g", ",", header=header, comments="")


def write_classifier(codons):
    """A network with an encoder, and the table that it reads."""
    from codonmesh import train

    write_table(1009)
    train("data.csv", codons=codons, bits=2, order=4, epochs=1, wiring="fixed", output="net.npz")


def write_patterns(bits):
    np.save("patterns.npy", np.random.default_rng(bits).integers(2, size=(7, bits)))


def write_graph(neurons):
    rng, arrays = np.random.default_rng(neurons), {}
    for name, columns, each in (("B", 5, 2), ("C", neurons, 7)):
        arcs = np.unique(rng.integers(neurons * columns, size=neurons * each))
        arrays[f"{name}_rows"], arrays[f"{name}_columns"] = np.divmod(arcs, columns)
        arrays[f"{name}_shape"] = (neurons, columns)
        arrays[f"{name}_weights"] = rng.uniform(0.5, 1.5, len(arcs))
    np.savez("graph.npz", F=rng.uniform(0.5, 1.5, 5), **arrays)


NETWORK_COMMANDS = (
    "eval net.npz many.npy",
    "verilog net.npz -o chip",
    "sim net.npz --inputs few.npy --mesh 3x2",
    "area net.npz",
    "explore net.npz --mesh 1x1,3x2,5x5 --lanes 1,3",
)
LEAN = "net.npz --direct --features 8 --outputs class --port"
CLASSIFIER_COMMANDS = {
    "eval --features": "eval net.npz data.csv --features 8",
    "verilog --features --port axi-lite": f"verilog {LEAN} axi-lite -o chip",
    "area --features --inputs": f"area {LEAN} plain --latency 3 --inputs data.csv",
    "sim --features": f"sim {LEAN} plain --inputs data.csv",
    "fpga --family xilinx": f"fpga {LEAN} plain --family xilinx",
    "sim with banks": "sim net.npz --inputs data.csv",
    "explore --least-energy": "explore net.npz --inputs data.csv --least-energy",
}
ROWS = (23, 5003, 50030)
# Each case's command, its three values of n, and any function that writes its inputs for n.
CASES = {
    "run, rows": ("run data.csv", (23, 503, 5030), write_table),
    "train, rows": ("train data.csv -o net.npz", ROWS, write_table),
    "train --memory, bits": (
        "train --memory patterns.npy --fan-in 11 -o net.npz",
        (13, 499, 4990),
        write_patterns,
    ),
    **{
        f"{command.split()[0]}, {kind}": (command, SIZES, partial(write_network, kind))
        for command, kind in product(NETWORK_COMMANDS, NETWORKS)
    },
    "verilog --direct": (
        "verilog net.npz --direct -o chip",
        (3, 61, 610),
        partial(write_network, "order 8"),
    ),
    "verilog, a shape": ("verilog --cns {n} --fan-in 7 --order 3 -o chip", (11, 1777, 17770)),
    "verilog --share, CNs": ("verilog --cns {n} --fan-in 37 --share 12 -o chip", (48, 1776, 17760)),
    "area, a shape": ("area --cns {n} --fan-in 97", (101, 100_003, 1_000_030)),
    "explore, a shape": ("explore --cns {n} --fan-in 97", (401, 10_007, 100_070)),
    "fpga, CNs": ("fpga --cns {n} --fan-in 3 --order 3 --mesh 1x1", (3, 61, 610)),
    # The job is fan-in × vectors held, so it grows as the square.
    "capacity, fan-in": ("capacity --fan-in {n} --order 3 --trials 8", (5, 101, 320)),
    "aoa, neurons": ("aoa graph.npz --steps 50", (7, 3001, 30010), write_graph),
    "reproduce hammerstrom, trials": ("reproduce hammerstrom --trials {n}", (1, 2, 11)),
    "reproduce wells, graphs": ("reproduce wells --graphs {n}", (1, 23, 230)),
    **{
        f"{name}, codons": (command, (3, 31, 310), write_classifier)
        for name, command in CLASSIFIER_COMMANDS.items()
    },
    "train --lut-budget, LUTs": ("train digits --lut-budget {n} -o net.npz", (150, 450, 4500)),
    "explore --lut-budgets, rows": (
        "explore data.csv --lut-budgets 50,200 --jobs 1",
        ROWS,
        write_table,
    ),
}


def cells(runtime, command, sizes, prepare=None):
    costs = []
    for n in sizes:
        with TemporaryDirectory() as folder, chdir(folder):
            os.environ["CODONMESH_CACHE"] = str(shutil.copytree(runtime, Path(folder, "cache")))
            if prepare:
                # What this process imports or holds would count towards its children's peaks.
                in_new_process(prepare, n)
            costs.append("{} ({})".format(*codonmesh(*command.format(n=n).split())[1].cells))
    return " · ".join(f"{n:,}" for n in sizes), " · ".join(costs)


def figures():
    runtime = os.environ["CODONMESH_CACHE"] = str(Path("runtime").resolve())
    codonmesh("sim", "--cns", 2, "--fan-in", 2, "--order", 1)
    rows = [[name, *cells(runtime, *case)] for name, case in CASES.items()]
    yield table("Case | Sizes | CPU s (MiB)", rows)
