"""A run in parts gives what one run does, even where vectors overlap in the chip."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from checks import mesh_checks
from codonmesh.floorplan.design import fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.model.network import Network
from codonmesh.sim import jobs
from codonmesh.sim.simulate import simulate


@pytest.fixture(scope="module")
def whole():
    """Vectors that take different numbers of cycles, on a chip with two buffers."""
    level = mesh_checks.level(np.random.default_rng(1), 4, 204, 2, 2)
    network = Network(200, [level], cycles=3)
    level.taps[1:, 0, 0] = 200 + np.arange(3)
    design = fit(network, ChipOptions("1x1", 1))
    run = simulate(design, mesh_checks.vectors(network, 48), simulator="icarus")
    assert design.chip.buffers == 2 and len(set(run.expected.cycles)) > 1
    return run


@pytest.mark.parametrize(("warm_up", "rounds"), [(jobs._BEFORE, [7]), (4, [7, 1])])
def test_the_pass_back_to_back_is_divided_or_else_run_whole(whole, monkeypatch, warm_up, rounds):
    """A part's first vector finds the chip empty, so with too short a warm-up its clocks differ."""
    monkeypatch.setattr("codonmesh.sim.driver.mesh.MeshDriver.cycle_seconds", lambda *_: 1)
    monkeypatch.setattr(jobs, "_BEFORE", warm_up)
    counts, real = [], jobs._run_all
    monkeypatch.setattr(
        jobs, "_run_all", lambda *given: counts.append(len(given[1])) or real(*given)
    )
    with ThreadPoolExecutor(2) as pool:
        parts = simulate(whole.design, whole.inputs, simulator="icarus", executor=pool, parts=4)
    assert counts == rounds
    assert (parts.mismatches, parts.clocks) == (0, whole.clocks)
    assert np.array_equal(parts.activity, whole.activity)


def test_clocks_behind_a_bus_do_not_depend_on_the_parts(whole, monkeypatch):
    monkeypatch.setattr("codonmesh.sim.driver.mesh.MeshDriver.cycle_seconds", lambda *_: 1)
    design = fit(whole.design.network, ChipOptions("1x1", 1, port="axi-lite"))
    with ThreadPoolExecutor(2) as pool:
        one, parts = (simulate(design, whole.inputs, executor=pool, parts=n) for n in (1, 4))
    assert (parts.mismatches, parts.clocks) == (0, one.clocks)
