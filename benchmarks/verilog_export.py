"""Export speed and size: a 16×16 mesh against Amaranth's flat export, and a 32×32 end to end.

python benchmarks/verilog_export.py [--side 16]
"""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from amaranth.back import verilog
from measure import codonmesh, measure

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


def side_by_side(side):
    network = shape_network(Shape(cns=16 * side * side, fan_in=64))
    design = fit(network, ChipOptions(mesh=(side, side)))
    rtl, ours = measure(generate, design)
    size = sum(map(len, rtl.files.values()))
    print(f"{side}x{side}, codonmesh: {ours}, {size / 1e6:.2f} MB", flush=True)
    text, flat = measure(flat_export, design.chip)
    print(f"{side}x{side}, flat: {flat}, {len(text) / 1e6:.1f} MB")
    print(f"  {flat.cpu / ours.cpu:.0f} times less CPU time (target at 16x16: 20)")


def end_to_end():
    arguments = "verilog --cns 16384 --fan-in 64 --mesh 32x32"
    with TemporaryDirectory() as folder:
        _, cost = codonmesh(*arguments.split(), "-o", folder)
        size = sum(path.stat().st_size for path in Path(folder, "rtl").iterdir())
    print(f"{arguments}: {cost} (target 60 s)")
    print(f"  {size / 1e6:.2f} MB of RTL (target 1 MB)", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=16, help="0 leaves the comparison out")
    side = parser.parse_args().side
    end_to_end()
    if side:
        side_by_side(side)
