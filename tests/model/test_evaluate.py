import numpy as np
import pytest
from naive import naive_run

from checks.samples import random_network
from codonmesh.model import evaluate as evaluator
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import as_state, evaluate
from codonmesh.model.network import Level, Network


def assert_matches_naive(network, inputs):
    result = evaluate(network, inputs)
    for row, vector in enumerate(inputs):
        bits, sums, cycles = naive_run(network, vector)
        assert result.bits[row].tolist() == bits
        assert result.sums[row].tolist() == pytest.approx(sums, abs=1e-9, rel=0)
        assert result.cycles[row] == cycles


@pytest.mark.parametrize("seed", range(60))
def test_random_networks_match_a_naive_loop(seed):
    rng = np.random.default_rng(seed)
    network = random_network(rng, most_order=10 if seed % 10 == 0 else 5)
    assert_matches_naive(network, rng.integers(2, size=(6, network.inputs)))


def test_batches_and_blocks_do_not_change_the_answer(monkeypatch):
    monkeypatch.setattr(evaluator, "_BATCH_VECTORS", 3)
    monkeypatch.setattr(evaluator, "_BLOCK_LOOKUPS", 7)
    rng = np.random.default_rng(1)
    for _ in range(10):
        network = random_network(rng)
        assert_matches_naive(network, rng.integers(2, size=(8, network.inputs)))


def test_real_valued_tables_use_the_same_evaluator():
    rng = np.random.default_rng(2)
    level = Level(rng.integers(12, size=(3, 4, 2)), rng.normal(size=(6, 4, 4)), rng.normal(size=6))
    assert_matches_naive(Network(6, [level], cycles=4), rng.integers(2, size=(9, 6)))


def test_the_first_tap_is_the_top_address_bit():
    network = Network(2, [Level([[[0, 1]]], [[[10, 11, 12, 13]]])])
    assert evaluate(network, [[1, 0], [0, 1]]).sums.tolist() == [[12], [11]]


def test_zero_fires_and_ties_go_to_the_lower_index():
    taps, tables = np.zeros((1, 1, 1), int), np.zeros((4, 1, 2), int)
    assert evaluate(Network(1, [Level(taps, tables)]), [[0]]).bits.tolist() == [[1, 1, 1, 1]]
    pooled = Network(1, [Level(taps, tables, winners=1, pool=2)])
    assert evaluate(pooled, [[0]]).bits.tolist() == [[1, 0, 1, 0]]


@pytest.mark.parametrize("kind", [np.int8, np.uint8, np.int16, np.int64, np.uint64])
def test_narrow_dtypes_do_not_overflow(kind):
    level = Level(np.zeros((1, 300, 1), np.uint8), np.full((1, 300, 2), 127, kind))
    assert evaluate(Network(1, [level]), [[1]]).sums.tolist() == [[300 * 127]]


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ([[0, 1, 0]], r"shape \(vectors, 2\), not \(1, 3\)"),
        ([0, 1], r"not \(2,\)"),
        ([[0, 2]], r"inputs\[0, 1\] is 2"),
        ([[0.5, 1]], r"inputs\[0, 0\] is 0.5"),
        ([[np.nan, 1]], "is nan"),
    ],
)
def test_inputs_must_be_bits(inputs, message):
    with pytest.raises(InputError, match=message):
        evaluate(Network(2, [Level([[[0]]], [[[0, 1]]])]), inputs)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (5, 1), (13, 21)])
def test_a_state_is_the_transpose_however_the_bits_lie_in_memory(shape, order):
    bits = np.random.default_rng(0).integers(2, size=shape).astype(np.uint8, order=order)
    assert np.array_equal(as_state(bits), bits.T)


@pytest.mark.parametrize("entry", [-16384, 16383, 16384, -16385])
def test_shared_tables_add_exactly_on_both_sides_of_sixteen_bits(entry):
    level = Level([[[0], [0]]], np.full((3, 2, 2), entry), bias=[0, 70_000, -70_000])
    sums = evaluate(Network(1, [level]), [[1]]).sums
    assert sums.tolist() == [[2 * entry, 2 * entry + 70_000, 2 * entry - 70_000]]
