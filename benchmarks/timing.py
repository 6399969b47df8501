"""Every command and its Python function on a tiny input, a usual one, and ten times the usual.

python benchmarks/timing.py [WORD ...]      only the cases whose name holds one of the words

Each cell is CPU seconds and peak MiB, in a new process with an empty simulator cache but for the
compiled runtime. The function's time leaves out starting Python and importing its module. A case is
flagged if its cost above the tiny input's grows more than 15-fold when the job grows tenfold.
"""

import json
import multiprocessing
import os
import pickle
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measure import Cost, codonmesh, python

MOST_GROWTH = 15
# Below these, a difference between two runs is noise.
LEAST_SECONDS, LEAST_MIB = 0.3, 30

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


def write_forest(trees):
    from sklearn.ensemble import RandomForestClassifier

    x = np.random.default_rng(trees).normal(size=(2003, 11))
    forest = RandomForestClassifier(trees, random_state=0).fit(x, x[:, 0] * x[:, 1] > x[:, 2])
    Path("forest.pickle").write_bytes(pickle.dumps(forest))


def write_dwn(luts):
    rng = np.random.default_rng(luts)
    layer = {"0.luts": rng.normal(size=(luts, 64))}
    layer["0.mapping.weights"] = rng.random((11 * 37, 6 * luts), np.float32)
    np.savez("state.npz", **layer)
    np.save("cuts.npy", np.sort(rng.normal(size=(11, 37))))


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


@dataclass(frozen=True)
class Case:
    """`command` and `call` (module:expression) may hold {n}. `prepare(n)` writes the inputs.

    A function with no command has an empty one. `setup` runs before it, and is not timed.
    """

    name: str
    command: str
    call: str
    sizes: tuple = SIZES
    prepare: object = None
    setup: str = ""


def network_cases(kind):
    jobs = {
        "eval": ("eval net.npz many.npy", "flow.predict:predict('net.npz', 'many.npy')"),
        "verilog": ("verilog net.npz -o chip", "flow.verilog:export_verilog('net.npz', 'chip')"),
        "sim": (
            "sim net.npz --inputs few.npy --mesh 3x2",
            "flow.check:check_rtl('net.npz', ChipOptions((3, 2)), inputs='few.npy').summary()",
        ),
        "area": ("area net.npz", "flow.area:price('net.npz').summary()"),
        "explore": (
            "explore net.npz --mesh 1x1,3x2,5x5 --lanes 1,3",
            "flow.explore:explore('net.npz', meshes=[(1, 1), (3, 2), (5, 5)], lanes=[1, 3])",
        ),
    }
    for name, (command, call) in jobs.items():
        yield Case(f"{name}, {kind}", command, call, prepare=lambda n: write_network(kind, n))


def edge_cases():
    flags = "--direct --features 8 --outputs class --port"
    lean = "ChipOptions(direct=True, features=8, outputs='class', port='{}', latency={})".format
    jobs = {
        "eval --features": (
            "eval net.npz data.csv --features 8",
            "flow.predict:predict('net.npz', 'data.csv', features=8)",
        ),
        "verilog --features --port axi-lite": (
            f"verilog net.npz {flags} axi-lite -o chip",
            f"flow.verilog:export_verilog('net.npz', 'chip', {lean('axi-lite', None)})",
        ),
        "area --features --inputs": (
            f"area net.npz {flags} plain --latency 3 --inputs data.csv",
            f"flow.area:price('net.npz', {lean('plain', 3)}, inputs='data.csv').summary()",
        ),
        "sim --features": (
            f"sim net.npz {flags} plain --inputs data.csv",
            f"flow.check:check_rtl('net.npz', {lean('plain', None)}, inputs='data.csv').summary()",
        ),
        "fpga --family xilinx": (
            f"fpga net.npz {flags} plain --family xilinx",
            f"flow.fpga:build_for_fpga('net.npz', {lean('plain', None)}, family='xilinx')",
        ),
        "sim with banks": (
            "sim net.npz --inputs data.csv",
            "flow.check:check_rtl('net.npz', inputs='data.csv').summary()",
        ),
        "explore --least-energy": (
            "explore net.npz --inputs data.csv --least-energy",
            "flow.explore:explore('net.npz', Goal(least_energy=True), inputs='data.csv').summary()",
        ),
    }
    for name, (command, call) in jobs.items():
        yield Case(f"{name}, codons", command, call, (3, 31, 310), write_classifier)


CASES = [
    *edge_cases(),
    Case(
        "from_trees, trees",
        "",
        "model.importing.trees:from_trees(forest)",
        (1, 37, 370),
        write_forest,
        "import pickle; forest = pickle.load(open('forest.pickle', 'rb'))",
    ),
    Case(
        "from_dwn, LUTs",
        "",
        "model.importing.dwn:from_dwn(state, thresholds, 3)",
        (3, 999, 9990),
        write_dwn,
        "from numpy import load; state, thresholds = {**load('state.npz')}, load('cuts.npy')",
    ),
    Case(
        "verilog --share, CNs",
        "verilog --cns {n} --fan-in 37 --share 12 -o chip",
        "flow.verilog:export_verilog(Shape(cns={n}, fan_in=37, share=12), 'chip')",
        (48, 1776, 17760),
    ),
    *(case for kind in NETWORKS for case in network_cases(kind)),
    Case(
        "verilog --direct",
        "verilog net.npz --direct -o chip",
        "flow.verilog:export_verilog('net.npz', 'chip', ChipOptions(direct=True))",
        (3, 61, 610),
        lambda n: write_network("order 8", n),
    ),
    Case(
        "verilog, a shape",
        "verilog --cns {n} --fan-in 7 --order 3 -o chip",
        "flow.verilog:export_verilog(Shape(cns={n}, fan_in=7, order=3), 'chip')",
        (11, 1777, 17770),
    ),
    Case(
        "area, a shape",
        "area --cns {n} --fan-in 97",
        "flow.area:price(Shape(cns={n}, fan_in=97)).summary()",
        (101, 100_003, 1_000_030),
    ),
    Case(
        "explore, a shape",
        "explore --cns {n} --fan-in 97",
        "flow.explore:explore(Shape(cns={n}, fan_in=97))",
        (401, 10_007, 100_070),
    ),
    Case(
        "train, rows",
        "train data.csv -o net.npz",
        "flow.train:train('data.csv')",
        (23, 5003, 50030),
        write_table,
    ),
    Case(
        "train --lut-budget, LUTs",
        "train digits --lut-budget {n} -o net.npz",
        "flow.train:train('digits', lut_budget={n})",
        (150, 450, 4500),
    ),
    Case(
        "explore --lut-budgets, rows",
        "explore data.csv --lut-budgets 50,200 --jobs 1",
        "flow.budget_sweep:explore_budgets('data.csv', [50, 200], jobs=1)",
        (23, 5003, 50030),
        write_table,
    ),
    Case(
        "train --memory, bits",
        "train --memory patterns.npy --fan-in 11 -o net.npz",
        "flow.train:train_memory('patterns.npy', fan_in=11)",
        (13, 499, 4990),
        write_patterns,
    ),
    Case(
        "run, rows", "run data.csv", "flow.run:run_flow('data.csv')", (23, 503, 5030), write_table
    ),
    Case(
        "fpga, CNs",
        "fpga --cns {n} --fan-in 3 --order 3 --mesh 1x1",
        "flow.fpga:build_for_fpga(Shape(cns={n}, fan_in=3, order=3), ChipOptions((1, 1)))",
        (3, 61, 610),
    ),
    Case(
        "capacity, fan-in",
        "capacity --fan-in {n} --order 3 --trials 8",
        "model.capacity:cn_capacity(Shape(fan_in={n}, order=3), trials=8)",
        (5, 101, 320),  # The job is fan-in × vectors held, so it grows as the square.
    ),
    Case(
        "aoa, neurons",
        "aoa graph.npz --steps 50",
        "flow.papers.aoa_study:study('graph.npz', steps=50)",
        (7, 3001, 30010),
        write_graph,
    ),
    Case(
        "reproduce hammerstrom, trials",
        "reproduce hammerstrom --trials {n}",
        "flow.papers.hammerstrom:reproduce(trials={n})",
        (1, 2, 11),  # The cost above one trial grows tenfold.
    ),
    Case(
        "reproduce wells, graphs",
        "reproduce wells --graphs {n}",
        "flow.papers.wells:reproduce({n})",
        (1, 23, 230),
    ),
    Case("--help", "--help", "flow.cli:None", (1, 1, 1)),
]

CALL = """
import json, sys
sys.path.insert(0, {folder!r})
from measure import measure
from codonmesh.floorplan.options import ChipOptions
from codonmesh.model.shape import Shape
from codonmesh.{module} import *
{setup}
print(json.dumps(vars(measure(lambda: {expression})[1])))
"""


def cost_of(case, n, through_python, runtime):
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["CODONMESH_CACHE"] = str(shutil.copytree(runtime, Path(folder, "cache")))
        if case.prepare:
            # What this process imports or holds would count towards its children's peaks.
            writer = multiprocessing.get_context("fork").Process(target=case.prepare, args=[n])
            writer.start()
            writer.join()
        if not through_python:
            return codonmesh(*case.command.format(n=n).split())[1]
        module, expression = case.call.format(n=n).split(":", 1)
        code = CALL.format(folder=str(HERE), module=module, setup=case.setup, expression=expression)
        return Cost(**json.loads(python("-c", code)[0]))


def flags(tiny, usual, tenfold):
    for what, least, label in (("cpu", LEAST_SECONDS, "time"), ("mib", LEAST_MIB, "memory")):
        first, second = (getattr(cost, what) - getattr(tiny, what) for cost in (usual, tenfold))
        if second > MOST_GROWTH * max(first, least):
            yield f"{label} grows {second / max(first, least):.0f}-fold"


def main(words):
    print("| Case | Sizes | Command | Function | Flags |\n|---|---|---|---|---|")
    with TemporaryDirectory() as runtime:
        os.environ["CODONMESH_CACHE"] = runtime
        codonmesh("sim", "--cns", 2, "--fan-in", 2, "--order", 1)
        for case in CASES:
            if not words or any(word in case.name for word in words):
                ways = [
                    [cost_of(case, n, way, runtime) for n in case.sizes if way or case.command]
                    for way in (False, True)
                ]
                cells = [" · ".join(f"{c.cpu:.1f} ({c.mib:.0f})" for c in costs) for costs in ways]
                flagged = "; ".join(flag for costs in ways if costs for flag in flags(*costs))
                sizes = " · ".join(f"{n:,}" for n in case.sizes)
                print(f"| {case.name} | {sizes} | {' | '.join(cells)} | {flagged} |", flush=True)


HERE = Path(__file__).resolve().parent

if __name__ == "__main__":
    main(sys.argv[1:])
