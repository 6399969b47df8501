from dataclasses import replace

import numpy as np
import pytest
from wirings import grid_fields, random_network, recurrent

from codonmesh.floorplan.design import fit
from codonmesh.floorplan.mesh.chip import SIDES
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.placement import HOST
from codonmesh.floorplan.traffic import count_changes, cycle_traffic, link_loads, predict_traffic
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import evaluate
from codonmesh.model.network import Level, Network

MESH = ChipOptions((4, 3))


def walk(routes):
    """Moves each (source, target, words) over a 4x3 mesh, one hop at a time."""
    loads = np.zeros((12, 4), int)
    for source, target, words in routes:
        x, y = source % 4, source // 4
        goal = (0, -1) if target == HOST else (target % 4, target // 4)
        while (x, y) != goal:
            dx = np.sign(goal[0] - x)
            dy = 0 if dx else np.sign(goal[1] - y)
            side = {(0, -1): "north", (1, 0): "east", (0, 1): "south", (-1, 0): "west"}[dx, dy]
            loads[y * 4 + x, SIDES.index(side)] += words
            x, y = x + dx, y + dy
    return loads


def copying(table):
    """60 CNs that each apply `table` to their own bit, and also tap a CN far away."""
    cns = np.arange(60)
    taps = 60 + np.column_stack([cns, (cns * 7 + 1) % 60])[:, None]
    return Network(60, [Level(taps, np.tile(np.repeat(table, 2), (60, 1, 1)), preload=True)], 5)


def vectors(network, count=9):
    return np.random.default_rng(0).integers(2, size=(count, network.inputs))


def test_routes_go_along_x_and_then_along_y():
    rng = np.random.default_rng(0)
    routes = rng.integers([0, HOST, 0], [12, 12, 1 << 40], size=(300, 3))
    layout = fit(random_network(0), MESH).layout
    np.testing.assert_array_equal(link_loads(layout, *routes.T), walk(routes))


def test_a_cycle_sends_each_word_to_each_copy():
    design = fit(recurrent(grid_fields(24, 24, 9)), MESH)
    nodes = design.layout.nodes
    homes = {word: pn for pn, node in nodes.items() for word in node.words}
    routes = [(homes[word], pn, 1) for pn, node in nodes.items() for word in node.copies]
    np.testing.assert_array_equal(cycle_traffic(design), walk(routes))


def test_a_network_that_flips_every_bit_saves_nothing():
    design = fit(copying([0, -1]), MESH)
    traffic = predict_traffic(design, vectors(design.network))
    np.testing.assert_array_equal(traffic.links, traffic.links_if_all_sent)
    assert traffic.saving == 0


def test_a_network_that_holds_still_saves_its_one_cycle():
    design = fit(copying([-1, 0]), MESH)
    traffic = predict_traffic(design, vectors(design.network))
    saved = traffic.links_if_all_sent - traffic.links
    np.testing.assert_array_equal(saved, 9 * cycle_traffic(design))
    assert traffic.summary()["saving"] == pytest.approx(
        saved.sum() / traffic.links_if_all_sent.sum()
    )
    assert traffic.saving > 0


@pytest.mark.parametrize("seed", range(6))
def test_batches_of_vectors_add_up(seed):
    network = replace(random_network(seed), cycles=4)
    design, inputs = fit(network, MESH), vectors(network, 5000)
    parts = [predict_traffic(design, part).links for part in np.split(inputs, [3, 2500])]
    np.testing.assert_array_equal(predict_traffic(design, inputs).links, sum(parts))
    assert count_changes(design.layout, inputs).cycles == evaluate(network, inputs).cycles.sum()


def test_inputs_of_the_wrong_width_are_refused():
    with pytest.raises(InputError, match="shape"):
        predict_traffic(fit(copying([0, -1]), MESH), np.zeros((2, 59)))
