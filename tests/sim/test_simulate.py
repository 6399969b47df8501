"""The functions that Python calls: what they take, what they refuse, and the work that they do."""

import subprocess

import numpy as np
import pytest
from naive import naive_run

from checks.mesh_checks import blinker
from codonmesh.floorplan.design import fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.check import check_rtl
from codonmesh.flow.verilog import export_verilog
from codonmesh.model.errors import InputError
from codonmesh.model.netfile import save_network
from codonmesh.model.network import Level, Network
from codonmesh.sim.budget import Budget
from codonmesh.sim.driver import driver_for
from codonmesh.sim.simulate import simulate, simulate_design

XOR = Network(2, [Level([[[0, 1]]], [[[-1, 1, 1, -1]]])])
INPUTS = [[0, 0], [0, 1], [1, 1]]
DIRECT = ChipOptions(direct=True)
# With input 1 the CN inverts itself for ever, and with 0 it settles at once.
GATED = Network(1, [Level([[[0, 1]]], [[[-1, -1, 1, -1]]])], cycles=65_535)


@pytest.mark.parametrize("function", [simulate, simulate_design, check_rtl])
def test_a_network_and_inputs_may_be_paths_or_objects(function, tmp_path):
    save_network(XOR, tmp_path / "net.npz")
    np.save(tmp_path / "x.npy", INPUTS)
    for network, inputs in ((XOR, tmp_path / "x.npy"), (str(tmp_path / "net.npz"), INPUTS)):
        run = function(network, inputs=inputs, hardware=DIRECT, simulator="icarus")
        assert run.result.bits.tolist() == [[0], [1], [0]]
        assert repr(run).endswith("under icarus: 3 vectors, 0 mismatches>")


@pytest.mark.parametrize("function", [simulate, simulate_design, check_rtl])
@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"simulater": "icarus"}, "keyword.* 'simulater'"),
        ({"hardware": "4x4"}, "`hardware` must be ChipOptions or None, not str"),
        ({"seed": 1.5}, "`seed` must be a whole number"),
        ({"only": 1}, "`only` must be range"),
        ({"vcd": True}, "`vcd` must be"),
        ({"inputs": [[0, 1], [0]]}, "length"),
        ({"inputs": [[0, 1, 1]]}, "2"),
    ],
)
def test_wrong_keywords_and_types_are_refused(function, keywords, message):
    with pytest.raises(InputError, match=message):
        function(XOR, **{"inputs": INPUTS} | keywords)


def test_default_vectors_that_never_settle_are_ended_early():
    run = check_rtl(blinker(65_535), simulator="icarus", vectors=1)
    assert (run.mismatches, run.most_cycles, run.result.cycles.tolist()) == (0, 32, [32])
    assert run.result.sums.tolist() == [naive_run(blinker(32), run.inputs[0])[1]]


@pytest.mark.parametrize("direct", [False, True])
def test_a_budget_ends_long_vectors_on_a_mesh_and_drops_them_when_wired(direct):
    driver = driver_for(fit(GATED, ChipOptions(direct=direct)))
    budget = Budget(driver, "icarus", 5)
    trimmed, kept = budget.trim(np.array([[1], [0], [1]], np.uint8))
    assert kept.tolist() == ([[0]] if direct else [[1], [0], [1]])
    assert (trimmed.design.network.cycles == GATED.cycles) == direct
    assert budget.trim(np.zeros((2, 1), np.uint8))[0] is driver


def test_the_testbench_of_a_network_that_never_settles_is_brief(tmp_path):
    export_verilog(blinker(65_535), tmp_path)
    command = "iverilog -g2005 -o sim rtl/*.v tb/*.v && vvp sim"
    assert b"PASS" in subprocess.check_output(command, shell=True, cwd=tmp_path, timeout=100)
    answers = (tmp_path / "tb/answers.hex").read_text().split()
    cycles = [int(word[-4:], 16) for word in answers if word.startswith("141")]
    assert cycles
    assert 32 <= min(cycles) <= max(cycles) < 1000
