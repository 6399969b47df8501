from functools import partial

import numpy as np
import pytest
from wirings import chip_for_all, random_network

from checks import mesh_checks
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.area import price, workload_of
from codonmesh.model.memory import shape_network
from codonmesh.model.shape import Shape
from codonmesh.sim.simulate import simulate_design

NETWORKS = [*map(random_network, range(18)), shape_network(Shape(100, 24))]


def counted_and_predicted(source, hardware, inputs):
    area = price(source, hardware, inputs=inputs)
    run = simulate_design(area.design, inputs)
    assert not run.mismatches
    return run.clocks / run.expected.cycles.sum(), area.clocks_per_cycle


@pytest.fixture(scope="module")
def one_chip():
    return ChipOptions(chip=chip_for_all([(net, ChipOptions((3, 2), 2)) for net in NETWORKS]))


@pytest.mark.parametrize("number", range(len(NETWORKS)))
def test_a_mesh_takes_the_predicted_clocks(one_chip, number):
    network = NETWORKS[number]
    inputs = np.random.default_rng(number).integers(2, size=(6, network.inputs))
    counted, predicted = counted_and_predicted(network, one_chip, inputs)
    assert predicted == pytest.approx(counted, rel=0.05)


@pytest.mark.parametrize("number", range(12))
def test_a_wide_mesh_takes_the_predicted_clocks(number):
    """The prediction is for an endless stream, so there are enough vectors to hide its ends."""
    chip, rng = mesh_checks.wide_chip(), np.random.default_rng(number)
    draw = partial(mesh_checks.drawn_classifier, built=chip)
    network = (
        NETWORKS[number] if number % 2 else mesh_checks.drawn_designs(12, draw)[number].network
    )
    inputs = rng.integers(2, size=(120, network.inputs))
    counted, predicted = counted_and_predicted(network, ChipOptions(chip=chip), inputs)
    assert predicted == pytest.approx(counted, rel=0.05)


def test_a_direct_memory_takes_the_predicted_clocks():
    shape = Shape(8, 6, order=2, redundancy=1)
    inputs = workload_of(shape, build=True).inputs
    counted, predicted = counted_and_predicted(shape, ChipOptions(direct=True), inputs)
    assert predicted == pytest.approx(counted, rel=0.01)
