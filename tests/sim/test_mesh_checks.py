"""The directed checks, on the chips that they were made for."""

import pytest

from checks import mesh_checks
from codonmesh.hdl.verilog import mesh_rtl
from codonmesh.sim.simulators import build_simulator


@pytest.mark.parametrize(
    "chip", [mesh_checks.chip(), mesh_checks.wide_chip()], ids=["plain", "wide"]
)
def test_the_chip_passes_every_directed_check(chip):
    simulator = build_simulator(mesh_rtl(chip), tiled=True)
    faults = {name: check(simulator) for name, check in mesh_checks.checks(chip).items()}
    assert {name: fault for name, fault in faults.items() if fault} == {}
