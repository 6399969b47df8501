"""The driver and the scoreboard that users import, used rightly and wrongly."""

from dataclasses import replace

import cocotb
import pytest
from cocotb.clock import Clock

from benches.host_port import design
from checks import mesh_checks
from codonmesh.sim.cocotb_bench import ChipDriver, Scoreboard


@cocotb.test()
async def the_scoreboard_passes_only_right_results(dut):
    mesh = design(direct=False)
    Clock(dut.clk, 2).start(start_high=False)
    chip, scoreboard = ChipDriver(dut, mesh, stall=0.3), Scoreboard(mesh.network)
    inputs = mesh_checks.vectors(mesh.network, 2)
    await chip.reset()
    with pytest.raises(AssertionError):
        await chip.run(inputs)
    await chip.reset()
    await chip.load()
    result = await chip.run(inputs)
    scoreboard.check(inputs, result)
    with pytest.raises(AssertionError, match="vector 2: output CN 0's sum"):
        scoreboard.check(inputs, replace(result, sums=result.sums + 1))
    with pytest.raises(AssertionError, match="2 results for 1"):
        scoreboard.check(inputs[:1], result)
