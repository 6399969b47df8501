"""Graphs into codon networks, and networks into graphs."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from aoa_graphs import some_graph, weights

from checks.samples import random_network
from codonmesh.model.aoa.adapt import adapt
from codonmesh.model.aoa.damasio import damasio_graph
from codonmesh.model.aoa.graph import make_graph
from codonmesh.model.aoa.probe import final_bits
from codonmesh.model.aoa.pruning import from_network, prune, rank_cns, removable_cns, without_cns
from codonmesh.model.aoa.wiring import program, to_network
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import evaluate
from codonmesh.model.network import Level, Network

VECTORS = np.array(list(itertools.product([0, 1], repeat=3)))


@pytest.mark.parametrize("levels", [None, [2, 0, 1, 1, 0, 2, 0, 1]])
def test_surviving_arcs_are_the_receptive_fields(levels):
    graph = adapt(some_graph(0), keep=2).graph
    network = to_network(graph, levels=levels, order=3)
    neurons = network.extras["aoa_neurons"]
    vertex = np.r_[0:4, 4 + neurons]
    fields = [set(vertex[taps].ravel()) for level in network.levels for taps in level.taps]
    assert fields == [set(np.flatnonzero(row)) for row in graph.weights.toarray()[neurons]]


def test_damasio_levels_become_levels_with_feedback_and_learn():
    rng = np.random.default_rng(1)
    C = [[None, weights(rng, 3, 2)], [weights(rng, 2, 3), None]]
    network = to_network(damasio_graph([np.eye(3)], C, [np.ones(3)]), order=3)
    assert [level.cns for level in network.levels] == [3, 2]
    assert network.cycles > 1
    assert network.levels[0].taps.max() >= network.starts[1]
    targets = np.c_[1 - VECTORS, VECTORS.sum(axis=1) % 2, VECTORS.sum(axis=1) > 1]
    programmed = program(network, VECTORS, targets)
    programmed.require_integers()
    assert (final_bits(programmed, VECTORS) == targets).all()


def test_targets_follow_the_graphs_numbering():
    graph = make_graph([[0], [1]], [[0, 1], [0, 0]], [1])
    network = program(to_network(graph), [[0], [1]], [[1, 0], [0, 1]])
    assert network.cycles == 1
    assert evaluate(network, [[0], [1]]).bits.tolist() == [[1], [0]]


@pytest.fixture
def two_levels():
    """Hidden CNs 0-2 copy the inputs and CN 3 always fires; the output weighs them 1, 8, 0, 4."""
    hidden = Level([[[0]], [[1]], [[2]], [[0]]], [[[-1, 1]]] * 3 + [[[1, 2]]])
    output = Level([[[3, 4], [5, 6]]], [[[0, 8, 1, 9], [0, 4, 0, 4]]], [-6])
    return Network(3, [hidden, output], extras={"positions": np.arange(16).reshape(8, 2)})


def test_arcs_are_the_influence_of_taps(two_levels):
    graph = from_network(two_levels)
    np.testing.assert_allclose(graph.C.toarray()[4], np.array([1, 8, 0, 4, 0]) * 3 / 13)
    assert graph.blocks.tolist() == [0, 0, 0, 1, 1, 1, 1, 2]
    assert from_network(two_levels, VECTORS[:4]).patterns.tolist() == [[0, 1, 1]]


def test_a_preload_is_an_arc_from_each_input():
    memory = Network(2, [Level([[[3]], [[2]]], [[[-1, 1]]] * 2, preload=True)])
    assert from_network(memory).weights.toarray().tolist() == [[1, 0, 0, 1], [0, 1, 1, 0]]


def test_unused_and_constant_cns_go_first_and_are_not_missed(two_levels):
    assert rank_cns(two_levels).tolist() == [2, 0, 3, 1]
    assert rank_cns(two_levels, VECTORS).tolist() == [2, 3, 0, 1]
    smaller = prune(two_levels, 2, VECTORS)
    assert smaller.levels[0].cns == 2
    assert (evaluate(smaller, VECTORS).sums == evaluate(two_levels, VECTORS).sums).all()
    assert smaller.extras["positions"][:, 0].tolist() == [0, 2, 4, 6, 8, 14]
    with pytest.raises(InputError, match="at most 3"):
        prune(two_levels, 4)
    with pytest.raises(InputError, match="CN 4 is not in a hidden level"):
        without_cns(two_levels, [4])


def test_removing_a_silent_cn_changes_no_sum_in_any_network():
    rng, tried = np.random.default_rng(2), 0
    for _ in range(120):
        network = random_network(rng)
        if 1 not in removable_cns(network) or network.levels[0].cns < 2:
            continue
        first = network.levels[0]
        silent = replace(first, bias=np.where(np.arange(first.cns) == 1, -(1 << 28), first.bias))
        network = replace(network, levels=[silent, *network.levels[1:]])
        vectors = rng.integers(2, size=(8, network.inputs))
        smaller = without_cns(network, [1], vectors)
        assert smaller.cns == network.cns - 1
        assert (evaluate(smaller, vectors).sums == evaluate(network, vectors).sums).all()
        tried += 1
    assert tried > 15
