"""First run

What a newcomer waits for, in wall time for the whole command, so it needs an idle machine. Quick
commands have the median of five runs. The refusals are of jobs past a limit of size, in a process
that may map only 1 GiB. Each first `sim` has an empty cache. The wide tile has the lanes and banks
of the small MNIST network's, and is trained on the digits.
"""

import io
import resource
import zipfile
from operator import attrgetter

import numpy as np

from benchmarks.measure import codonmesh, empty_the_cache
from benchmarks.mnist_in_memory import SMALL
from benchmarks.page import table

WALL = attrgetter("wall")
FIRST_SIMS = {
    "`run`'s chip": "--rtl first",
    "the default memory": "",
    "a wide tile": "wide.npz --mesh 1x1 --lanes 6 --bank 10",
}
OVERSIZE = (
    *(f"{name} huge.npz" for name in ("run", "sim", "area", "fpga", "explore", "aoa")),
    "train huge.npz -o net.npz",
    "eval huge.npz digits",
    "verilog --cns 1000000 --fan-in 1024 -o chip",
    "verilog --cns 60000 --fan-in 256 --direct -o chip",
    "sim --mesh 1000x1000",
    "sim --order 40",
    "train digits --codons 1000000 --order 16 -o net.npz",
    "run --hidden 100000000",
    "capacity --fan-in 100000000",
)


def refusals():
    header = io.BytesIO()
    layout = {"descr": "<i8", "fortran_order": False, "shape": (1 << 17, 1 << 17)}
    np.lib.format.write_array_header_1_0(header, layout)
    with zipfile.ZipFile("huge.npz", "w") as archive:
        archive.writestr("x.npy", header.getvalue())

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    for command in OVERSIZE:
        message, cost = codonmesh(*command.split(), status=2, preexec_fn=cap)
        assert "past the limit" in message, message
        yield cost


def figures():
    empty_the_cache()
    costs = {name: codonmesh("run")[1] for name in ("`run`, with an empty cache", "`run` again")}
    codonmesh("run", "-o", "first")
    codonmesh("train", "digits", *SMALL.split(), "-o", "wide.npz")
    for name, arguments in FIRST_SIMS.items():
        empty_the_cache()
        costs[f"The first `sim` of {name}"] = codonmesh("sim", *arguments.split())[1]
    for command in ("--help", "area --fan-in 256"):
        costs[f"`{command}`"] = sorted(
            (codonmesh(*command.split())[1] for _ in range(5)), key=WALL
        )[2]
    costs[f"The slowest of {len(OVERSIZE)} refusals"] = max(refusals(), key=WALL)
    rows = [[name, f"{cost.wall:.2f}", round(cost.mib)] for name, cost in costs.items()]
    yield table("Command | Wall s | MiB", rows)
