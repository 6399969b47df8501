"""Area error

The estimate of cells and macros against the netlist, for 20 designs that were not used to fit the
weights or to choose the terms: ten meshes from 1×1 to 8×8, and ten direct. Each is exported with
`--tech`, and its own script maps it onto the makers' whole library. A netlist is about two thirds
of a mesh's die; the rest is allowances and packing, which no layout has checked. The direct style's
weights come from designs of about 0.1 mm² and less, and its estimate can be a third to a half too
high where `--latency` puts several levels in one clock.
"""

import gzip
import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn import datasets

from benchmarks.page import mean_and_worst, table
from calibration.area import random_networks, trained_on
from calibration.pdk import TECHNOLOGIES, cell_library
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.exploring.results import CachedResult
from codonmesh.flow.train import train
from codonmesh.flow.verilog import export_verilog
from codonmesh.hdl.asic.handoff import LIBRARY, NETLIST, PLACES, SCRIPT
from codonmesh.hdl.tools.yosys import run_yosys
from codonmesh.model.memory import shape_network
from codonmesh.model.shape import Shape


def digits(**recipe):
    return train("digits", epochs=3, seed=5, **recipe).network


def cancer(**recipe):
    x, y = datasets.load_breast_cancer(return_X_y=True)
    return trained_on(x, y, seed=5, **recipe)


def blobs(**recipe):
    x, y = datasets.make_blobs(200, 3, centers=2, cluster_std=2, random_state=5)
    return trained_on(x, y, seed=5, **recipe)


def shape(*sizes, **more):
    return shape_network(Shape(*sizes, seed=5, **more))


def designs():
    drawn = random_networks(305, 2) + random_networks(306, 3)
    meshes = [
        (digits(hidden=256), "2x2", 1),
        (digits(codons=48), "1x1", 5),
        (cancer(), "2x1", 1),
        (digits(luts=300), "2x2", 2),
        (shape(400, 80, share=16), "3x2", 6),
        (shape(900, 40, order=2, bits=7), "8x8", 1),
        (shape(120, 36, order=6, bits=3), "1x1", 1),
        (shape(2500, 20, order=3, redundancy=2), "6x5", 3),
        (drawn[0], "3x2", 1),
        (drawn[1], "1x3", 4),
    ]
    directs = [
        cancer(),
        blobs(),
        digits(codons=12, order=5, bits=3),
        digits(hidden=28, codons=3, output_codons=10),
        digits(luts=160),
        shape(24, 16),
        shape(30, 10, order=2, bits=5, patterns=4),
        *drawn[2:],
    ]
    sized = [(source, ChipOptions(mesh, lanes)) for source, mesh, lanes in meshes]
    lean = {"outputs": "class", "port": "plain", "features": 8}
    edges = {1: {"features": 12}, 4: lean | {"latency": 3}}
    wired = (ChipOptions(direct=True, **edges.get(number, {})) for number in range(len(directs)))
    return sized + list(zip(directs, wired, strict=True))


def macro_areas(folder):
    """Each macro's area, from its maker's Liberty file."""
    texts = (gzip.decompress(path.read_bytes()).decode() for path in folder.glob("sram/*.lib.gz"))
    found = (re.search(r'\bcell\s*\("?(\w+).*?\barea\s*:\s*([\d.]+)', text, re.S) for text in texts)
    return {each[1]: float(each[2]) for each in found}


def netlist_mm2(folder, top, library, macros):
    """Run an export's script, and give the area of its netlist's cells and that of its macros."""
    files = sorted(path for path in folder.glob("[rs][ty][ln]/*") if path.name != "macros.tcl")
    cached = CachedResult(library, *(path.read_bytes() for path in files))
    if (result := cached.load()) is None:
        (folder / LIBRARY).write_bytes(library)
        again = ["design -reset", f"read_liberty -lib {LIBRARY}", f"read_verilog {NETLIST}"]
        measure = f"tee -o stat.json stat -json -top {top} -liberty {LIBRARY}"
        run_yosys([f"script {SCRIPT}", *again, measure], folder)
        cached.save(result := json.loads((folder / "stat.json").read_text())["design"])
    cells = result["num_cells_by_type"]
    used = {name: count for name, count in cells.items() if name in macros}
    assert not any(name.startswith("$_") for name in cells), "some gates were not mapped"
    placed = (folder / PLACES).read_text().count("\nput ") if used else 0
    assert placed == sum(used.values()), "the netlist's macros are not those that have places"
    return result["area"] / 1e6, sum(macros[name] * count for name, count in used.items()) / 1e6


def row(tech, pdk, cases):
    library = gzip.decompress(cell_library(pdk, tech).read_bytes())
    macros, totals, errors = macro_areas(pdk / tech), [], []
    for network, hardware in cases:
        with TemporaryDirectory() as folder:
            exported = export_verilog(
                network, folder, hardware, tech=tech, allow_accuracy_loss=True
            )
            cells, in_macros = netlist_mm2(Path(folder), exported.rtl.top, library, macros)
        totals.append(cells + in_macros)
        errors.append(
            [exported.price.netlist_mm2 / totals[-1] - 1, exported.price.cells_mm2 / cells - 1]
        )
    whole, of_cells = map(mean_and_worst, np.transpose(errors))
    return [tech, f"{min(totals):.2g} to {max(totals):.2g}", *whole, *of_cells]


def figures(pdk):
    cases = designs()
    yield table(
        "Process | Netlists, mm² | Mean error | Worst | Of the cells alone: mean | Worst",
        [row(tech, pdk, cases) for tech in TECHNOLOGIES],
    )
