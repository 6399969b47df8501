"""Macro models

The makers' own Verilog models of the SRAM macros, under Icarus. Each macro runs alone, in the
wrapper that an export would give it, and must do what the chip asks of a memory. Four whole meshes
then run their exports' testbenches.
"""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.page import table
from calibration.pdk import TECHNOLOGIES
from checks.memory_bench import memory_faults
from codonmesh.floorplan.cost.arrangement import Arrangement, RamBank
from codonmesh.floorplan.cost.technology_file import load_technology
from codonmesh.floorplan.mesh.chip import Memory
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.train import train
from codonmesh.flow.verilog import export_verilog
from codonmesh.model.shape import Shape

# IHP's models have timing checks unless this is set.
DEFINES = ["-DFUNCTIONAL"]


def meshes():
    yield train("digits", hidden=64, epochs=2).network, ChipOptions("2x2")
    yield Shape(80, 48), ChipOptions("2x1", 1)
    yield Shape(256, 12, order=2, redundancy=2, bits=3), ChipOptions("1x1", 2)
    yield Shape(48, 24, order=6, bits=5), ChipOptions("2x1", 2)


def mesh_passes(source, hardware, tech, models):
    with TemporaryDirectory() as name:
        export_verilog(source, name, hardware, tech=tech)
        files = [*Path(name).glob("rtl/*.v"), *Path(name).glob("tb/*.v"), *models]
        top = ["-s", "codonmesh__testbench"]
        subprocess.run(["iverilog", *DEFINES, *top, "-o", "sim", *files], cwd=name, check=True)
        done = subprocess.run(["vvp", "sim"], cwd=name, capture_output=True, text=True)
    return done.stdout.split()[-1] == "PASS"


def macro_passes(macro, tech, models):
    memory = Memory(macro.bits, macro.rows, macro.ports - 1)
    built = Arrangement(memory, tech, (RamBank(macro.rows, 1, (macro,), 0),))
    with TemporaryDirectory() as folder:
        return not memory_faults(built, Path(folder), [*DEFINES, *models])


def figures(models):
    rows = []
    for name in TECHNOLOGIES:
        tech, files = load_technology(name), sorted((models / name).glob("*.v"))
        macros = [macro_passes(macro, tech, files) for macro in tech.macros]
        chips = [mesh_passes(*mesh, tech, files) for mesh in meshes()]
        rows.append([name, *(f"{sum(each)} of {len(each)}" for each in (macros, chips))])
    yield table("Process | Macros that pass | Meshes that pass", rows)
