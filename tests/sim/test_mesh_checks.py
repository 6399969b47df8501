"""The directed checks, on the chip that they were made for."""

import mesh_checks

from codonmesh.hdl.verilog import mesh_rtl
from codonmesh.sim.simulators import build_simulator


def test_the_chip_passes_every_directed_check():
    simulator = build_simulator(mesh_rtl(mesh_checks.chip()), tiled=True)
    faults = {name: check(simulator) for name, check in mesh_checks.checks().items()}
    assert faults == dict.fromkeys(faults)
