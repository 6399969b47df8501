"""cocotb benches for parts of the mesh, and what they share. `run_bench` starts one from pytest."""

from xml.etree import ElementTree

import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles

from codonmesh.floorplan.design import fit_placed
from codonmesh.floorplan.mesh.organisation import Organisation
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.placement import place
from codonmesh.hdl.common.convert import convert
from codonmesh.hdl.common.ram import MEMORY_FILES
from codonmesh.hdl.tools.programs import workspace
from codonmesh.model.network import Level, Network
from codonmesh.sim.simulators.icarus import compile_verilog, run_cocotb

PLAIN = Organisation()
PAUSES = [(0.0, 0.0), (0.5, 0.0), (0.0, 0.6), (0.3, 0.3)]


def run_bench(part, module, edit=lambda text: text):
    """Run a bench on a part's Verilog, and give the names of the passed and the failed tests."""
    files = {name: edit(text) for name, text in convert({"part": part}).items()} | MEMORY_FILES
    with workspace({"design.vvp": compile_verilog(files, "part")}) as folder:
        print(run_cocotb(folder, "part", f"benches.{module}"))
        cases = list(ElementTree.parse(folder / "results.xml").iter("testcase"))
    failed = [case.get("name") for case in cases if case.find("failure") is not None]
    return [case.get("name") for case in cases if case.get("name") not in failed], failed


async def start(dut, **idle_inputs):
    Clock(dut.clk, 2).start(start_high=False)
    for name, value in idle_inputs.items():
        dut[name].value = value
    dut.rst.value = 1
    await ClockCycles(dut.clk, 2)
    dut.rst.value = 0


def mixed_design(organisation=PLAIN):
    """One PN with three orders, shared taps, pools, a threshold, feedback and a preload."""
    rng = np.random.default_rng(5)

    def level(cns, groups, codons, order, **rest):
        taps = rng.integers(12 + 12 + 6 + 9, size=(groups, codons, order))
        tables = rng.integers(-4, 4, (cns, codons, 1 << order))
        return Level(taps, tables, rng.integers(-1, 4, cns), **rest)

    levels = [
        level(12, 12, 2, 3, winners=2, pool=4, preload=True),
        level(6, 2, 1, 1),
        level(9, 3, 3, 2, winners=4),
    ]
    network = Network(12, levels, cycles=3)
    placement = place(network, (1, 1), organisation)
    return fit_placed(network, placement, ChipOptions(), organisation=organisation)


def number(row):
    """A memory row, which is 32-bit words or one flag, as an integer."""
    return int.from_bytes(np.asarray(row, "<u4").tobytes(), "little")
