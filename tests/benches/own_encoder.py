"""The driver that users import, on a chip that takes columns and encodes them itself."""

from pathlib import Path

import cocotb
import numpy as np
import pytest
from cocotb.clock import Clock

from codonmesh.floorplan.design import fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.model.errors import InputError
from codonmesh.model.netfile import load_network
from codonmesh.sim.cocotb_bench import ChipDriver, Scoreboard


def design():
    network = load_network(Path(__file__).parents[1] / "stored/direct-0.2.0/network.npz")
    return fit(network, ChipOptions(direct=True, features=8))


@cocotb.test()
async def the_driver_takes_the_encoders_words(dut):
    direct = design()
    Clock(dut.clk, 2).start(start_high=False)
    chip, fixed = ChipDriver(dut, direct), direct.fixed_point
    words = np.random.default_rng(0).integers(2, size=(4, fixed.word_bits), dtype=np.uint8)
    await chip.reset()
    Scoreboard(direct.network).check(fixed.input_bits(words), await chip.run(words))
    with pytest.raises(InputError, match="with `features`"):
        await chip.run(fixed.input_bits(words))
