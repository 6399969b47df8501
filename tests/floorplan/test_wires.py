from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from codonmesh.floorplan.cost import wires
from codonmesh.floorplan.cost.technology_file import load_technology
from codonmesh.floorplan.cost.wires import network_wires, shape_wires, tree_lengths
from codonmesh.model.memory import shape_network
from codonmesh.model.network import Network
from codonmesh.model.shape import Shape

METAL = load_technology("1988").metal


def test_the_papers_metal_is_equation_41_on_theorem_5():
    # A radius of 8 puts 3,311.2 wires through a square, on three layers of 2 µm.
    found = shape_wires(Shape(10_000, 17**2)).direct_metal_mm2(METAL)
    assert found == pytest.approx(10_000 * (3311.2 / 2 * 2 / 3) ** 2 / 1e6, rel=1e-4)


def test_dedicated_wires_grow_as_the_cube_of_fan_in_and_trees_as_the_square():
    small, large = (shape_wires(Shape(10**6, fan_in)) for fan_in in (1024, 16 * 1024))
    cube = large.direct_metal_mm2(METAL) / small.direct_metal_mm2(METAL)
    square = large.routed_metal_mm2(METAL) / small.routed_metal_mm2(METAL)
    assert np.log2([cube, square]) / 4 == pytest.approx([3, 2], abs=0.1)


@pytest.mark.parametrize("shape", [Shape(256, 16), Shape(300, 64), Shape(144, 144), Shape(900, 25)])
@pytest.mark.parametrize("with_positions", [True, False])
def test_real_routes_and_closed_forms_agree_on_regular_networks(shape, with_positions):
    network = shape_network(shape, "hc")
    real = network_wires(network if with_positions else replace(network, extras={}))
    closed = shape_wires(shape)
    assert real.dedicated == pytest.approx(closed.dedicated, rel=0.04)
    assert real.routed == pytest.approx(closed.routed, rel=0.04)


def test_a_network_without_locality_needs_more_metal():
    local = shape_network(Shape(1024, 16), "hc")
    taps = 1024 + np.random.default_rng(0).integers(1024, size=(1024, 4, 4))
    level = replace(local.levels[0], taps=taps, tables=local.levels[0].tables[:, :4])
    near, far = network_wires(local), network_wires(Network(1024, [level]))
    # Two random points of a square lie 2/3 of its side apart.
    assert far.dedicated / near.dedicated == pytest.approx(32 * 2 / 3 / 1.9, rel=0.1)
    assert far.routed > 5 * near.routed


def test_a_sample_of_the_sources_stands_for_all(monkeypatch):
    network = shape_network(Shape(1024, 32), "hc")
    whole = network_wires(network)
    monkeypatch.setattr(wires, "SAMPLED_TAPS", 1 << 15)
    sampled = network_wires(network)
    assert sampled != whole
    assert (sampled.dedicated, sampled.routed) == pytest.approx(
        (whole.dedicated, whole.routed), 0.03
    )


@pytest.mark.parametrize("pins", [2, 3, 8, 40, 200])
def test_trees_are_about_as_long_as_spanning_trees(pins):
    rng, lengths = np.random.default_rng(pins), []
    for _ in range(10):
        places = np.column_stack(np.divmod(rng.choice(1600, pins, replace=False), 40))
        spanning = minimum_spanning_tree(cdist(places, places, "cityblock")).sum()
        (comb,) = tree_lengths(places, np.zeros(pins - 1, int), np.arange(1, pins))
        # No tree is shorter than its bounding box, or than 2/3 of the shortest spanning tree.
        assert comb >= max(np.ptp(places, axis=0).sum(), 2 / 3 * spanning)
        lengths.append(comb / spanning)
    assert 0.85 < np.mean(lengths) < 1.3
