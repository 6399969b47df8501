"""Estimated cells and macros against the synthesised netlist, on 20 designs that no fit has seen.

Usage: python benchmarks/area_accuracy.py PDK [sky130] [sg13g2]
PDK has a folder for each technology, with the cells' Liberty file in it and the macros' in sram/.
Each design is exported for the technology, and its own script maps it onto the real library.
"""

import gzip
import json
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from area_calibration import random_networks, trained_on
from sklearn import datasets

from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.area import technology
from codonmesh.flow.console import print_table
from codonmesh.flow.exploring.results import CachedResult
from codonmesh.flow.train import train
from codonmesh.flow.verilog import export_verilog
from codonmesh.hdl.asic.handoff import LIBRARY, NETLIST, PLACES, SCRIPT
from codonmesh.hdl.tools.yosys import run_yosys
from codonmesh.model.memory import shape_network
from codonmesh.model.shape import Shape


def digits(**recipe):
    return f"digits {recipe}", train("digits", epochs=3, seed=5, **recipe).network


def cancer(**recipe):
    x, y = datasets.load_breast_cancer(return_X_y=True)
    return f"breast cancer {recipe or 'by default'}", trained_on(x, y, seed=5, **recipe)


def blobs(**recipe):
    x, y = datasets.make_blobs(200, 3, centers=2, cluster_std=2, random_state=5)
    return f"two blobs {recipe or 'by default'}", trained_on(x, y, seed=5, **recipe)


def shape(*sizes, **more):
    return f"shape {sizes} {more or ''}", shape_network(Shape(*sizes, seed=5, **more))


def designs():
    networks = random_networks(305, 2) + random_networks(306, 3)
    drawn = [(f"random network {n}", one) for n, one in enumerate(networks)]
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
    sized = [(*source, ChipOptions(mesh, lanes)) for source, mesh, lanes in meshes]
    lean = {"outputs": "class", "port": "plain", "features": 8}
    edges = {1: {"features": 12}, 4: lean | {"latency": 3}}
    wired = (ChipOptions(direct=True, **edges.get(number, {})) for number in range(len(directs)))
    return sized + [(*source, each) for source, each in zip(directs, wired, strict=True)]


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


def compare(name, pdk, cases):
    (path,) = (pdk / name).glob("*.lib.gz")
    library, macros = gzip.decompress(path.read_bytes()), macro_areas(pdk / name)
    with_liberty, rows, errors = technology(name, path), [], []
    for title, network, hardware in cases:
        with TemporaryDirectory() as folder:
            exported = export_verilog(
                network, folder, hardware, tech=name, allow_accuracy_loss=True
            )
            cells, in_macros = netlist_mm2(Path(folder), exported.rtl.top, library, macros)
        area, total = exported.price, cells + in_macros
        other = area.in_technology(with_liberty)
        errors.append([area.netlist_mm2 / total, area.cells_mm2 / cells, other.netlist_mm2 / total])
        off = (f"{ratio - 1:+.1%}" for ratio in errors[-1])
        rows.append([title, area.description, f"{cells:.4g}", f"{in_macros:.4g}", *off])
    for title, reduce in (("mean", np.mean), ("worst", np.max)):
        sizes = reduce(abs(np.array(errors) - 1), axis=0)
        rows.append([title, "", "", "", *(f"{size:.1%}" for size in sizes)])
    header = ["Network", "Hardware", "Cells mm²", "Macros mm²", "Error", "Of cells", "--liberty"]
    print_table(header, rows, name)


if __name__ == "__main__":
    cases = designs()
    for name in sys.argv[2:] or ("sky130", "sg13g2"):
        compare(name, Path(sys.argv[1]), cases)
