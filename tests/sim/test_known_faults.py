"""Kinds of fault that users of similar tools report, each tried on the RTL."""

from dataclasses import replace

import numpy as np
import pytest

from checks import mesh_checks
from checks.mesh_checks import on_chip, vectors
from checks.trials import large_trial, small_trial
from codonmesh.floorplan.design import fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.hdl.common.words import unpack
from codonmesh.hdl.mesh.protocol import STATUS, Code
from codonmesh.hdl.tools.programs import workspace
from codonmesh.hdl.tools.yosys import run_yosys
from codonmesh.hdl.verilog import generate, mesh_rtl
from codonmesh.model.network import Level, Network
from codonmesh.sim.driver import driver_for
from codonmesh.sim.jobs import Host
from codonmesh.sim.simulate import simulate, simulate_design
from codonmesh.sim.simulators import build_simulator

STYLES = pytest.mark.parametrize(
    "options", [ChipOptions(mesh=(2, 1), lanes=2), ChipOptions(direct=True)], ids=["mesh", "direct"]
)
LONE = Network(1, [Level([[[0]]], [[[-1, 0]]])])


def right(network, inputs, options):
    """Under Icarus, where RAMs and registers start as X and an X at a port is a fault."""
    run = simulate(network, inputs, options, simulator="icarus")
    assert (run.fault, run.mismatches) == (None, 0)
    return run.result


@STYLES
@pytest.mark.parametrize(("codons", "low", "high"), [(4, -8, 7), (2, -(2**30), 2**30 - 1)])
def test_the_most_negative_and_most_positive_entries_give_exact_sums(options, codons, low, high):
    tables = [[[low, high]] * codons, [[high, low]] * codons, [[low, low]] * codons]
    network = Network(1, [Level(np.zeros((1, codons, 1), int), tables)])
    result = right(network, [[0], [1]], options)
    assert (result.sums // codons).tolist() == [[low, high, low], [high, low, low]]
    assert not (result.sums % codons).any()


@STYLES
def test_ties_go_to_the_lower_index_and_a_sum_of_zero_fires(options):
    tied = Level([[[0]]], np.full((6, 1, 2), 3), winners=2, pool=3)
    # Each of these has the sum 0 if its CN above has won, and -1 if not.
    copies = Level(np.arange(1, 7).reshape(6, 1, 1), [[[-1, 0]]] * 6)
    result = right(Network(1, [tied, copies]), [[1]], options)
    assert result.bits.tolist() == [[1, 1, 0, 1, 1, 0]]
    assert result.sums.tolist() == [[0, 0, -1, 0, 0, -1]]


@pytest.mark.parametrize(
    "options",
    [*(ChipOptions(mesh=mesh) for mesh in [(1, 1), (1, 3), (3, 1)]), ChipOptions(direct=True)],
)
def test_one_cn_of_one_codon_of_order_one(options):
    assert right(LONE, [[0], [1]], options).bits.tolist() == [[0], [1]]
    assert not any("[-1:0]" in text for text in generate(fit(LONE, options)).files.values())


@pytest.mark.parametrize("cycles", [1, 2], ids=["one cycle", "feedback"])
@STYLES
def test_no_word_moves_in_reset_whatever_the_registers_hold(options, cycles):
    rtl = generate(fit(Network(1, [Level([[[1]]], [[[0, -1]]])], cycles=cycles), options))
    script = [
        f"read_verilog {' '.join(rtl.files)}",
        f"prep -flatten -top {rtl.top}",
        "cutpoint t:$*dff* t:$mem*",
        "opt_clean",
        "sat -verify -set rst 1 -prove s_axis_tready 0 -prove m_axis_tvalid 0",
        "sat -falsify -set rst 0 -prove s_axis_tready 0",
    ]
    with workspace(rtl.files) as folder:
        assert "SUCCESS" in run_yosys(script, folder)


def test_a_run_before_any_load_is_an_error_and_not_zeros():
    design = on_chip(LONE)
    driver = driver_for(design)
    job = Host(driver).job(driver.requests(np.ones((1, 1), np.uint8)), 2, 1, load=False)
    reply = build_simulator(generate(design), tiled=True).run(job)
    assert unpack(STATUS, "code", reply.words.data[:, 0]).tolist() == [
        Code.NOT_LOADED,
        Code.NOT_RUN,
    ]


def test_noise_at_power_up_changes_nothing():
    design = mesh_checks.designs()["deep"]
    rtl, inputs = generate(design), vectors(design.network, 2)
    runs = [simulate_design(design, inputs, rtl=rtl, seed=seed) for seed in range(3)]
    assert {(run.mismatches, run.clocks) for run in runs} == {(0, runs[0].clocks)}


def test_full_traffic_on_an_odd_mesh_does_not_deadlock():
    """Every CN inverts a bit of another PN, so every word changes and travels in every cycle."""
    cns, rng = 150, np.random.default_rng(0)
    taps = cns + rng.permutation(cns).reshape(cns, 1, 1)
    network = Network(cns, [Level(taps, [[[0, -1]]] * cns, preload=True)], cycles=3)
    run = simulate(network, [[0] * cns], ChipOptions(mesh=(5, 3)), stall=0.5)
    assert run.fault is None
    assert run.result.cycles.tolist() == [3]
    assert run.predicted_traffic.saving == 0


def test_a_large_ram_does_not_grow_the_verilog():
    small = mesh_checks.chip()
    large = replace(small, table_entries=1 << 26, tap_rows=1 << 22)
    sizes = [sum(map(len, mesh_rtl(chip).files.values())) for chip in (small, large)]
    assert sizes[1] < 1.02 * sizes[0]


@STYLES
def test_the_gate_netlist_gives_the_same_results_as_its_rtl(options):
    rng = np.random.default_rng(3)
    levels = [mesh_checks.level(rng, 4, 14, 2, 2), mesh_checks.level(rng, 6, 14, 2, 2, winners=2)]
    design = fit(Network(4, levels, cycles=2), options)
    rtl, inputs = generate(design), vectors(design.network, 2)
    script = [
        f"read_verilog {' '.join(rtl.files)}",
        f"synth -top {rtl.top}",
        "select -assert-none t:$* t:$_* %d t:$paramod* %d",
        # Gates spread X where RTL does not, so the flip-flops start as noise.
        "setundef -init -random 1",
        "splitnets",
        "opt_clean -purge",
        "write_verilog -noattr gates.v",
    ]
    with workspace(rtl.files) as folder:
        run_yosys(script, folder)
        gates = replace(rtl, files={"gates.v": (folder / "gates.v").read_text()})
    runs = [simulate_design(design, inputs, rtl=one, simulator="icarus") for one in (rtl, gates)]
    assert [(run.fault, run.clocks) for run in runs] == [(None, runs[0].clocks)] * 2


@pytest.mark.parametrize("seed", range(6))
def test_a_random_network_on_a_random_chip(seed):
    assert small_trial(seed).fault("icarus") is None


def test_random_networks_that_share_a_larger_chip():
    assert large_trial(4, networks=12).fault("builtin") is None
