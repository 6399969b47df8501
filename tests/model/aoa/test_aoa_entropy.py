import itertools
import math
from collections import Counter

import numpy as np
import pytest

from checks.samples import random_network
from codonmesh.model.aoa.entropy import entropy, equivocation, objectives
from codonmesh.model.aoa.probe import final_bits, measure_assembly, measure_objectives, trace
from codonmesh.model.aoa.traces import (
    Cycle,
    closed_cycle,
    entropy_rate,
    in_equilibrium,
    innovations,
)
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import evaluate
from codonmesh.model.network import Level, Network

XOR, COPY_FIRST = [-1, 1, 1, -1], [-1, -1, 1, 1]


def every_vector(bits):
    return np.array(list(itertools.product([0, 1], repeat=bits)))


def test_entropy_against_counting():
    rng = np.random.default_rng(0)
    x, y = rng.integers(3, size=(200, 2)), rng.integers(2, size=200)
    pairs, ys = Counter(zip(map(tuple, x), y, strict=True)), Counter(y)
    expected = -sum(n / 200 * math.log2(n / ys[given]) for (_, given), n in pairs.items())
    assert entropy(x, y) == pytest.approx(expected)
    assert entropy(["a", "b", "c", "d"]) == 2
    assert entropy([[0.0, 1], [-0.0, 1]]) == 0
    with pytest.raises(InputError, match="differ in their samples"):
        entropy(x, y[1:])


def test_eq_1_to_6_on_an_adder_and_a_parity():
    x = every_vector(4)
    ys, contexts = [x[:, 0] + x[:, 1], x[:, 0] ^ x[:, 1]], [x[:, 2], x[:, 3]]
    found = objectives(x, ys, contexts)
    assert found.input_entropy == 4
    assert found.output_entropies == pytest.approx([1.5, 1])
    assert found.selectivity == pytest.approx([2.5, 3])
    assert (found.output_entropy, found.network_equivocation) == pytest.approx((1.5, 2.5))
    eq_4 = [entropy(x, s) - entropy(y, s) for y, s in zip(ys, contexts, strict=True)]
    assert found.context_selectivity == pytest.approx(eq_4)
    assert found.chain == pytest.approx([2.5, 1])
    assert found.pair_entropies == pytest.approx([2.5, 2])
    assert found.context_equivocation == pytest.approx(0.5)


def test_lemmas_2_and_3():
    d, u = every_vector(2).T
    shown, hidden, set_by_input = (equivocation(d, *rest) for rest in [(u, d ^ u), (u, d), (d, d)])
    assert (shown.observable, shown.controllable) == (True, False)
    assert (shown.equivocation, shown.bound) == pytest.approx((1, 2))
    assert (hidden.observable, hidden.unobservability) == (False, pytest.approx(1))
    assert set_by_input.controllable


def test_closed_cycles_and_equilibrium():
    noise = np.random.default_rng(1).integers(2, size=400)
    settled = [7, 7, 8, 9, *[0, 0, 1] * 9]
    assert closed_cycle(settled) == Cycle(4, 3)
    assert closed_cycle([*noise, 0, 0, 0, 0]) is None
    periods = np.c_[np.arange(60) % 7, np.arange(60) % 9]
    assert closed_cycle(periods) is None
    assert in_equilibrium(periods)
    assert not in_equilibrium(np.c_[np.zeros(400), noise])


def test_innovations():
    assert innovations([*[0, 1] * 10, *[2, 3, 4] * 8, 9, 8]).tolist() == [20, 44]
    assert innovations(([0] * 20 + [1]) * 4).tolist() == []
    assert innovations(np.arange(50)).tolist() == []


def test_entropy_rate():
    flips = np.random.default_rng(2).random(20_000) < 0.11
    assert entropy_rate(np.cumsum(flips) % 2) == pytest.approx(0.5, abs=0.02)
    assert entropy_rate(np.cumsum(flips) % 2, memory=0) == pytest.approx(1, abs=0.02)
    assert entropy_rate([*flips[:30], *[0, 0, 0, 0, 1] * 20]) == 0


def test_a_toggling_cn_is_observable_but_not_controllable():
    toggle = Network(1, [Level([[[0, 1]]], [[XOR]])], cycles=4)
    assert trace(toggle, [1], 12)[:, 0].tolist() == [1, 0] * 6
    assert trace(toggle, [0], 12)[:, 0].tolist() == [0] * 12
    found = measure_assembly(toggle, [[0], [1]], [0])
    # One cycle with D = 0 and U = 0, and four with D = 1 and U alternating.
    assert found.samples == 5
    assert found.uncontrollability == pytest.approx(0.8)
    assert found.observable


def test_measures_across_levels():
    first = Level([[[0, 1]], [[2, 5]]], [[XOR], [COPY_FIRST]])
    network = Network(3, [first, Level([[[3, 4]]], [[XOR]])])
    x = every_vector(3)
    whole = measure_assembly(network, x, [0, 1, 2])
    assert (whole.input_entropy, whole.equivocation) == pytest.approx((3, 1))
    assert measure_assembly(network, x, [2]).input_entropy == pytest.approx(2)
    assert measure_objectives(network, x).selectivity == pytest.approx([1, 2])
    # CN 1 taps the parity above it, which is a context; CN 2 taps only data from below.
    assert measure_objectives(network, x, [[1], [2]]).context_selectivity == pytest.approx([1, 2])


def test_final_bits_and_traces_agree_with_the_evaluator():
    rng = np.random.default_rng(3)
    for _ in range(20):
        network = random_network(rng)
        vectors = rng.integers(2, size=(9, network.inputs))
        bits = final_bits(network, vectors)
        assert (bits[:, -network.outputs :] == evaluate(network, vectors).bits).all()
        assert (trace(network, vectors[0], network.cycles)[-1] == bits[0]).all()
        found = measure_assembly(network, vectors, [0, network.cns - 1])
        assert found.equivocation <= found.bound + 1e-9
