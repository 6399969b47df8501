from dataclasses import replace

import numpy as np
import pytest

from checks.samples import random_network
from codonmesh.model.dynamics import global_threshold, settle, settle_randomly, sigmoid_values
from codonmesh.model.evaluate import evaluate
from codonmesh.model.memory import shape_network, shape_patterns
from codonmesh.model.network import Level, Network
from codonmesh.model.noise import corrupt
from codonmesh.model.shape import Shape


def shift_ring(cns, cycles=12):
    """Each CN copies its neighbour, so a state goes round and round."""
    taps = cns + np.roll(np.arange(cns), 1).reshape(-1, 1, 1)
    return Network(cns, [Level(taps, np.tile([-1, 1], (cns, 1, 1)), preload=True)], cycles)


def test_periods_of_a_ring():
    starts = [[1, 1, 1, 1], [1, 0, 1, 0], [1, 0, 0, 0]]
    run = settle(shift_ring(4), starts)
    assert (run.period.tolist(), run.time.tolist()) == ([1, 2, 4], [0, 12, 12])
    assert settle(shift_ring(4, cycles=3), starts).period.tolist() == [1, 2, 0]


def test_random_update_breaks_limit_cycles():
    run = settle_randomly(shift_ring(4, 200), [[1, 0, 1, 0]], np.random.default_rng(0))
    assert run.period.tolist() == [1]
    assert len(set(run.bits[0])) == 1


@pytest.mark.parametrize("seed", range(40))
def test_settling_agrees_with_the_evaluator(seed):
    rng = np.random.default_rng(seed)
    network = replace(random_network(rng), cycles=9)
    inputs = rng.integers(2, size=(20, network.inputs))
    run, result = settle(network, inputs), evaluate(network, inputs)
    np.testing.assert_array_equal(run.bits, result.bits)
    np.testing.assert_array_equal(run.time + (run.period == 1), result.cycles)
    for period in set(run.period) - {0}:
        later = evaluate(replace(network, cycles=9 + period), inputs[run.period == period])
        np.testing.assert_array_equal(later.bits, run.bits[run.period == period])
    if network.is_feed_forward:
        np.testing.assert_array_equal(settle_randomly(network, inputs, rng).bits, result.bits)


def test_a_memory_of_winners_recalls_under_random_update():
    shape, rng = Shape(cns=64, fan_in=49), np.random.default_rng(0)
    patterns = shape_patterns(shape)
    run = settle_randomly(shape_network(shape), corrupt(patterns, 0.1, rng), rng)
    np.testing.assert_array_equal(run.bits, patterns)
    assert (run.period == 1).all()
    assert run.time.max() <= 3


def test_sigmoid_values_and_the_global_threshold():
    level = Level([[[0]]], [[[0.0, 1.0]], [[2.0, -1.0]], [[4.0, 0.0]], [[-3.0, 5.0]]])
    sums = level.tables[:, 0]
    values = sigmoid_values(Network(1, [level]), [[0.2], [0.9]], gain=2)
    np.testing.assert_allclose(values, 1 / (1 + np.exp(-2 * sums.T)))
    pooled = replace(level, winners=1, pool=2)
    assert global_threshold(pooled, sums).tolist() == [[1, 0], [1, 0], [0.5, 2.5], [0.5, 2.5]]
    network = Network(1, [pooled])
    assert ((sigmoid_values(network, [[0], [1]]) > 0.5) == evaluate(network, [[0], [1]]).bits).all()
