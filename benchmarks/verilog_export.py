"""Verilog export

An export writes a mesh's tile once. The flat export is Amaranth's own, of the same mesh with every
tile elaborated in place. The whole command includes programming and placement.
"""

import os
from pathlib import Path

from amaranth.back import verilog

from benchmarks.measure import codonmesh, measure
from benchmarks.page import table
from codonmesh.floorplan.design import fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.hdl.mesh import Mesh
from codonmesh.hdl.verilog import generate
from codonmesh.model.memory import shape_network
from codonmesh.model.shape import Shape


def flat_export(chip):
    """The same mesh with every tile elaborated in place, through Amaranth's own back end."""
    os.environ["AMARANTH_USE_YOSYS"] = "builtin"
    return verilog.convert(Mesh(chip), emit_src=False)


def figures():
    command = "verilog --cns 16384 --fan-in 64 --mesh 32x32 --lanes 1"
    _, whole = codonmesh(*command.split(), "-o", "chip")
    design = fit(shape_network(Shape(cns=4096, fan_in=64)), ChipOptions((16, 16), 1))
    rtl, ours = measure(generate, design)
    text, flat = measure(flat_export, design.chip)
    jobs = [
        ("A 16×16 mesh", ours, sum(map(len, rtl.files.values()))),
        ("The same, flat", flat, len(text)),
        (f"`{command}`", whole, sum(path.stat().st_size for path in Path("chip/rtl").iterdir())),
    ]
    rows = [[name, f"{cost.cpu:.1f}", f"{size / 1e6:.2f}"] for name, cost, size in jobs]
    yield table("Job | CPU s | MB of Verilog", rows)
