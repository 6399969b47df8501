"""Your own cocotb testbench around an export, with codonmesh's driver and scoreboard.

Needs Icarus Verilog. Usage: python examples/own_testbench.py [FOLDER]
"""

import os
import sys
from pathlib import Path

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb_tools.runner import get_results, get_runner

from codonmesh.sim.cocotb_bench import ChipDriver, Scoreboard
from codonmesh.sim.export import read_export


@cocotb.test()
async def random_vectors_from_a_slow_host(dut):
    design = read_export(os.environ["EXPORT"]).design
    Clock(dut.clk, 10, "ns").start()
    chip, scoreboard = ChipDriver(dut, design, idle=0.2, stall=0.4), Scoreboard(design.network)
    await chip.reset()
    await chip.load()
    inputs = np.random.default_rng(0).integers(2, size=(3, design.network.inputs))
    scoreboard.check(inputs, await chip.run(inputs))
    dut._log.info("%d vectors match the model", scoreboard.vectors)


if __name__ == "__main__":
    from codonmesh import ChipOptions, Shape, export_verilog

    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out/own_testbench").resolve()
    export = export_verilog(Shape(cns=16, fan_in=4), folder / "export", ChipOptions(mesh=(2, 1)))
    runner = get_runner("icarus")
    runner.build(
        sources=sorted((export.folder / "rtl").glob("*.v")),
        hdl_toplevel=export.rtl.top,
        # Under SystemVerilog rules, Icarus leaves logic at X until one of its inputs changes.
        build_args=["-g2005"],
        build_dir=folder / "build",
        timescale=("1ns", "1ns"),
        always=True,
    )
    results = runner.test(
        test_module=Path(__file__).stem,
        hdl_toplevel=export.rtl.top,
        extra_env={"EXPORT": str(export.folder)},
    )
    tests, failures = get_results(results)
    sys.exit(failures > 0 or tests == 0)
