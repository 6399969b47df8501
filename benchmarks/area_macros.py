"""Whole meshes, built from real macros, against the makers' own Verilog models.

Usage: python benchmarks/area_macros.py TECH MODELS
TECH is sky130 or sg13g2, and MODELS the folder that has the makers' .v files for its macros.
Each macro of the catalogue is first run alone, in the wrapper that an export would give it.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from codonmesh.floorplan.cost.arrangement import Arrangement, Bank
from codonmesh.floorplan.cost.technology_file import load_technology
from codonmesh.floorplan.mesh.chip import Memory
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.console import print_table
from codonmesh.flow.train import train
from codonmesh.flow.verilog import export_verilog
from codonmesh.model.shape import Shape

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from memory_bench import memory_faults

# IHP's models have timing checks unless this is set.
DEFINES = ["-DFUNCTIONAL"]


def meshes():
    yield train("digits", hidden=64, epochs=2).network, ChipOptions("2x2")
    yield Shape(80, 48), ChipOptions("2x1")
    yield Shape(256, 12, order=2, redundancy=2, bits=3), ChipOptions("1x1", 2)
    yield Shape(48, 24, order=6, bits=5), ChipOptions("2x1", 2)


def run_mesh(source, hardware, tech, models):
    with TemporaryDirectory() as name:
        area, folder = export_verilog(source, name, hardware, tech=tech).price, Path(name)
        files = [*folder.glob("rtl/*.v"), *folder.glob("tb/*.v"), *models]
        top = ["-s", "codonmesh__testbench"]
        subprocess.run(["iverilog", *DEFINES, *top, "-o", "sim", *files], cwd=folder, check=True)
        done = subprocess.run(["vvp", "sim"], cwd=folder, capture_output=True, text=True)
    kinds = f"{sum(area.macros.values())} of {len(area.macros)} kinds"
    return [f"{area.workload.cns} CNs, {area.description}", kinds, done.stdout.split()[-1]]


if __name__ == "__main__":
    tech, models = load_technology(sys.argv[1]), sorted(Path(sys.argv[2]).resolve().glob("*.v"))
    wrong = []
    for macro in tech.macros:
        memory = Memory(macro.bits, macro.rows, macro.ports - 1)
        built = Arrangement(memory, tech, (Bank(macro.rows, 1, (macro,), 0),))
        with TemporaryDirectory() as folder:
            wrong += [macro.name] * bool(memory_faults(built, Path(folder), [*DEFINES, *models]))
    print(f"{len(tech.macros) - len(wrong)} of {len(tech.macros)} macros keep the contract", *wrong)
    rows = [run_mesh(*mesh, tech, models) for mesh in meshes()]
    print_table(["Mesh", "Macros", "Testbench"], rows)
    sys.exit(bool(wrong) or any(row[-1] != "PASS" for row in rows))
