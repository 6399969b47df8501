"""Size limits

Something just inside each limit of size, built in a process that may map only 8 GiB. Meshes and
direct designs are exported from a network file with random taps, and read back. A mesh of 96×96 has
not been simulated. A network's entries, a memory's connections and the image reach their limits in
[Billion connections](#billion-connections) instead. The case of a Liberty file needs Debian's
`qflow-tech-osu018`.
"""

import re
import resource
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import sparse

from benchmarks.measure import in_new_process, measure
from benchmarks.page import table
from codonmesh.floorplan.cost.technology_file import load_technology
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.area import price
from codonmesh.flow.check import check_rtl
from codonmesh.flow.papers.aoa_study import study
from codonmesh.flow.verilog import export_verilog
from codonmesh.hdl.tools.synthesis import with_liberty
from codonmesh.model.aoa.adapt import adapt
from codonmesh.model.aoa.graph import make_graph
from codonmesh.model.aoa.probe import measure_objectives
from codonmesh.model.evaluate import evaluate
from codonmesh.model.memory import balanced_codes, shape_network, store
from codonmesh.model.netfile import load_network, save_network
from codonmesh.model.network import Level, Network
from codonmesh.model.shape import Shape
from codonmesh.sim.export import read_export

# Debian's qflow-tech-osu018.
OSU018 = Path("/usr/share/qflow/tech/osu018/osu018_stdcells.lib")
CAP = 8 << 30
DIRECT = ChipOptions(direct=True)
rng = np.random.default_rng(0)


def level(cns, codons, order, reach, *, first=0, bits=4, groups=None, **rest):
    """Random taps into `reach` bits from `first` on, and random entries."""
    taps = rng.integers(first, first + reach, (groups or cns, codons, order), np.int32)
    kind, half = np.min_scalar_type(-(1 << bits - 1)), 1 << bits - 1
    return Level(taps, rng.integers(-half, half, (cns, codons, 1 << order), kind), **rest)


def chain(sizes, inputs, codons, order, **rest):
    """Levels of these sizes, each of which taps the one before."""
    starts = np.cumsum([0, inputs, *sizes]).tolist()
    return [
        level(cns, codons, order, starts[n + 1] - starts[n], first=starts[n], **rest)
        for n, cns in enumerate(sizes)
    ]


def export(inputs, levels, hardware=None, cycles=1):
    """From a file to an export, which is then read back."""
    save_network(Network(inputs, levels, cycles), "net.npz")
    levels.clear()
    export_verilog("net.npz", "chip", hardware)
    read_export("chip")


def largest_file():
    save_network(Network(999, [level(8100, 1, 16, 999, bits=31)]), "net.npz")
    network = load_network("net.npz")
    evaluate(network, rng.integers(2, size=(100, 999)))
    price(network).summary()


def simulated(source, hardware, vectors):
    run = check_rtl(source, hardware, vectors=vectors, jobs=1)
    assert not run.summary()["mismatches"], run


def most_vectors(hardware):
    """2^20 vectors, 2^30 input bits and 2^26 sums, all at once."""
    simulated(Network(1024, [level(64, 1, 4, 1024)]), hardware, 1 << 20)


def one_output(reach=1):
    return level(1, 1, 1, reach)


def memory(patterns, bits, **options):
    store(balanced_codes(patterns, bits, rng), **options)


def arcs(neurons, columns, count):
    ends = rng.integers(0, [[neurons], [columns]], (2, count), np.int32)
    return sparse.coo_array((rng.uniform(0.5, 1.5, count), tuple(ends)), (neurons, columns))


def largest_graph():
    neurons, arrays = (1 << 22) - 1025, {"F": rng.uniform(0.5, 1.5, 1024)}
    for name, matrix in (
        ("B", arcs(neurons, 1024, 1 << 22)),
        ("C", arcs(neurons, neurons, 7 << 22)),
    ):
        parts = {"rows": matrix.row, "columns": matrix.col, "weights": matrix.data}
        arrays |= {f"{name}_{key}": part for key, part in (parts | {"shape": matrix.shape}).items()}
    np.savez("graph.npz", **arrays)
    del arrays, matrix, parts
    study("graph.npz", steps=2, output="adapted.npz").summary()


def recorded_weights():
    graph = make_graph(arcs(1 << 17, 64, 1 << 17), arcs(1 << 17, 1 << 17, 7 << 17), np.ones(64))
    adapt(graph, steps=64, record=True)


def sampled_bits():
    network = Network(64, chain([1 << 13] * 2, 64, 1, 2))
    measure_objectives(network, rng.integers(2, size=(1 << 16, 64), dtype=np.uint8))


def liberty_file(size):
    """A real library whose cells are repeated under other names."""
    text = OSU018.read_text().rstrip().removesuffix("}")
    cells = text[re.search(r"\bcell *\(", text).start() :]
    with Path("large.lib").open("w") as file:
        file.write(text)
        while file.tell() < size - 2 * len(cells):
            file.write(re.sub(r"\bcell *\(", rf"\g<0>c{file.tell()}", cells))
        file.write("}\n")
    with_liberty(load_technology(), "large.lib")


CASES = {
    "direct: a memory of 2,704 CNs": lambda: export_verilog(Shape(2704), "chip", DIRECT),
    "direct: 2^19 CNs in pools of 2": lambda: export(
        999, [level((1 << 19) - 2, 1, 1, 999, bits=2, winners=1, pool=2), one_output()], DIRECT
    ),
    "direct: 2^18 tables of order 2": lambda: export(999, [level(2047, 128, 2, 999)], DIRECT),
    "direct: 2^24 table bits": lambda: export(
        99, [level(255, 1, 16, 99, bits=1), one_output()], DIRECT
    ),
    "direct: 2^24 table bits in 131 adders": lambda: export(
        99, [level(1, 3200, 1, 99, bits=20) for _ in range(131)], DIRECT
    ),
    "direct: 3.5 million flip-flops in a pool": lambda: export(
        99, [level(8192, 2, 2, 99, winners=9), one_output()], DIRECT
    ),
    "direct: 2^22 flip-flops in delays": lambda: export(
        9, [*chain([1] * 120, 9, 1, 1), level(16_900, 1, 1, 9, bits=1)], DIRECT, cycles=2
    ),
    "direct: both words of 65,528 bits": lambda: export(
        65_528, [level(32_763, 1, 1, 65_528, bits=1)], DIRECT, cycles=2
    ),
    "mesh: 96x96 PNs of 32 lanes, order 16": lambda: export(
        99, [level(64, 1, 16, 99)], ChipOptions((96, 96), 32)
    ),
    "mesh: 256 levels": lambda: export(256, chain([256] * 256, 256, 4, 4)),
    "mesh: 2^20 CNs and inputs": lambda: export(
        1 << 20, [level(1 << 20, 1, 4, 1 << 20, first=1 << 20, preload=True)], ChipOptions((96, 96))
    ),
    "mesh: 2^30 entries of 4 bits": lambda: export(999, [level(1 << 14, 1, 16, 999)]),
    "network: a file of 2 GiB, run and priced": largest_file,
    "mesh: 2^27 taps": lambda: export(999, [level(1 << 14, 1 << 11, 4, 999 + (1 << 14))]),
    "memory: 2^28 entries": lambda: shape_network(Shape(4096, 64, order=12, redundancy=3), "hc"),
    "memory: 2^28 entries of order 1": lambda: memory(
        2, 1 << 13, codons=1 << 14, order=1, method="hc"
    ),
    "memory: 2^26 connections": lambda: memory(2, 1 << 18, codons=64, order=4, method="hc"),
    "memory: 2^27 pattern bits": lambda: memory(
        1 << 14, 1 << 13, fan_in=2, order=2, codons=1, method="least-squares"
    ),
    "memory: 2^28 terms, logistic": lambda: store(
        balanced_codes(1 << 14, 256, rng),
        rng.integers(2, size=(1 << 14, 1)),
        codons=1 << 10,
        method="logistic",
    ),
    "memory: 2^28 scores, search": lambda: store(
        balanced_codes(8, 1 << 12, rng),
        [[0], [1]] * 4,
        fan_in=1 << 12,
        codons=1 << 12,
        method="search",
    ),
    "aoa: 2^22 vertices, 2^25 arcs": largest_graph,
    "aoa: 2^26 recorded weights": recorded_weights,
    "aoa: 2^30 sampled bits": sampled_bits,
    "sim: most vectors, wired": lambda: most_vectors(DIRECT),
    "sim: most vectors, on PNs": lambda: most_vectors(ChipOptions((1, 1), 4)),
    "sim: 2^19 taps, wired": lambda: simulated(Shape(2704), DIRECT, 1),
    "area: 10^12 CNs, redundancy 65,536, 65,536 spares": lambda: price(
        Shape(10**12, redundancy=1 << 16), defects=0.1, spares=1 << 16
    ).summary(),
    "area: a Liberty file of 512 MiB": lambda: liberty_file(1 << 29),
}


def capped_cost(name):
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    with TemporaryDirectory() as folder, chdir(folder):
        return measure(CASES[name])[1]


def figures():
    rows = [[name, *in_new_process(capped_cost, name).cells] for name in CASES]
    yield table("Case | CPU s | Peak MiB", rows)
