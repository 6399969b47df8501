"""From an AOA graph to a codon network: neurons are CNs, and surviving arcs are their taps."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csgraph

from codonmesh.model.aoa.damasio import neuron_levels
from codonmesh.model.aoa.graph import Graph, as_numbering
from codonmesh.model.aoa.probe import SAMPLED_BITS, final_bits
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import as_bits, initial_state, updates
from codonmesh.model.fields import deal_taps
from codonmesh.model.memory.programming.methods import most_vectors, program_level
from codonmesh.model.metadata import metadata_of, to_extras
from codonmesh.model.network import Level, Network
from codonmesh.model.support import limits
from codonmesh.model.support.words import counted

REDUNDANCY = limits.Limit("the redundancy", 1 << 10)
_FEEDBACK_CYCLES = 8
# The most times that a network with feedback is programmed, and the cycles that it learns from.
_ROUNDS, _MET_CYCLES = 4, 3
_NOISE = 0.01


def to_network(
    graph: Graph,
    *,
    levels: ArrayLike | None = None,
    order: int = 4,
    redundancy: int = 3,
    cycles: int | None = None,
    seed: int = 0,
) -> Network:
    """A network with the graph's wiring and blank tables, for `program` to fill.

    `levels` (n,) gives each neuron's level, by default its Damasio level. Arcs within a level or
    from a later one are feedback. `extras["aoa_neurons"]` names the neuron behind each CN.
    """
    limits.ORDER.check(order)
    REDUNDANCY.check(redundancy)
    shape = (graph.neurons,)
    level_of = neuron_levels(graph) if levels is None else as_numbering(levels, shape, "levels")
    limits.LEVELS.check(level_of.max() + 1)
    neurons = np.argsort(level_of, kind="stable")
    places = np.concatenate([np.arange(graph.inputs), graph.inputs + np.argsort(neurons)])
    fan_in = np.diff(graph.weights.indptr)
    groups = np.split(neurons, np.cumsum(np.bincount(level_of))[:-1])
    codons = [max(1, -(-int(fan_in[group].max()) * redundancy // order)) for group in groups]
    limits.TABLE_ENTRIES.check(int(np.dot(codons, np.bincount(level_of))) << order)
    rng, built = np.random.default_rng(seed), []
    for group, count in zip(groups, codons, strict=True):
        # A neuron with no donor is a constant, but a CN must tap something: it gets bit 0.
        taps = np.zeros((len(group), count, order), np.int32)
        for size in np.setdiff1d(fan_in[group], [0]):
            alike = fan_in[group] == size
            arcs = graph.weights.indptr[group[alike], None] + np.arange(size)
            taps[alike] = deal_taps(places[graph.donors[arcs]], count, order, rng)
        built.append(Level(taps, np.zeros((len(group), count, 1 << order), np.int8)))
    network = Network(graph.inputs, built, extras=to_extras(neurons=neurons))
    if cycles is None:
        cycles = 1 if network.is_feed_forward else _FEEDBACK_CYCLES
    return replace(network, cycles=cycles)


def program(network: Network, inputs: ArrayLike, targets: ArrayLike, bits: int = 4) -> Network:
    """Fill every level's tables, so that each of `inputs` settles to its row of `targets`.

    `targets` has a bit for each neuron of the graph, or else for each CN. A level learns the state
    that it meets in the first cycle, and the settled one. With feedback, it then also learns the
    states that it really meets on the way, for as long as that helps.
    """
    vectors, wanted = as_bits(inputs, network.inputs), as_bits(targets, network.cns, "targets")
    if len(vectors) != len(wanted):
        raise InputError(
            f"got {counted(len(vectors), 'vector')}, but {counted(len(wanted), 'target')}"
        )
    SAMPLED_BITS.check(len(vectors) * network.state_bits)
    neurons = metadata_of(network).neurons
    wanted = wanted if neurons is None else wanted[:, neurons]
    settled, early = np.hstack([vectors, wanted]), initial_state(network, vectors).T
    # For each level: states, and the vectors that they belong to.
    every, met = np.arange(len(vectors)), []
    for start in network.starts[:-1]:
        early[:, :start] = settled[:, :start]
        met.append([(early.copy(), every), *[(settled, every)] * (not network.is_feed_forward)])
    best, fewest = network, wanted.size + 1
    for _ in range(1 if network.is_feed_forward else _ROUNDS):
        levels = [
            _taught(level, states, settled[:, start : start + level.cns], bits)
            for level, states, start in zip(network.levels, met, network.starts, strict=False)
        ]
        taught = replace(network, levels=levels)
        if (wrong := int((final_bits(taught, vectors) != wanted).sum())) >= fewest:
            break
        best, fewest = taught, wrong
        for update in updates(replace(taught, cycles=min(taught.cycles, _MET_CYCLES)), vectors):
            met[update.level].append((update.state.T.copy(), update.vectors))
    return best


def _taught(
    level: Level, met: list[tuple[np.ndarray, np.ndarray]], goals: np.ndarray, bits: int
) -> Level:
    """By least squares, or by the HC rule where that would be too large."""
    states, vectors = map(np.concatenate, zip(*met, strict=True))
    fits = len(states) <= most_vectors("least-squares", level.codons, level.order)
    taught = program_level(
        "least-squares" if fits else "hc",
        level.taps.reshape(len(level.taps), -1),
        level.taps,
        states,
        goals[vectors],
        noise=_NOISE,
        bits=bits,
        rng=np.random.default_rng(0),
        winners=level.winners,
        pool=level.pool,
    )
    return replace(taught, preload=level.preload)


def majorities(graph: Graph, inputs: ArrayLike) -> np.ndarray:
    """What the neurons say if each is a vote of its donors, by their arcs' weights.

    Only donors that are fewer arcs from the inputs vote, so every neuron has one answer. The result
    is (vectors, neurons), and 0 for a neuron that no input reaches.
    """
    vectors, fed = as_bits(inputs, graph.inputs), np.flatnonzero(np.diff(graph.B.indptr))
    SAMPLED_BITS.check(len(vectors) * graph.neurons)
    votes = np.zeros((graph.inputs + graph.neurons, len(vectors)), np.float32)
    votes[: graph.inputs] = 2.0 * vectors.T - 1
    hops = csgraph.dijkstra(graph.C.T, indices=fed, unweighted=True, min_only=True)
    for hop in np.unique(hops[np.isfinite(hops)]):
        # Those that are as far or further have not voted yet.
        near = np.flatnonzero(hops == hop)
        votes[graph.inputs + near] = np.where(graph.weights[near] @ votes > 0, 1, -1)
    return (votes[graph.inputs :].T > 0).view(np.uint8)


def like_network(graph: Graph, network: Network) -> Network:
    """The `network` from which a `graph` came, with that graph's wiring and blank tables."""
    counts = [level.cns for level in network.levels]
    order = max(level.order for level in network.levels)
    wired = to_network(graph, levels=np.repeat(np.arange(len(counts)), counts), order=order)
    levels = [
        replace(level, taps=new.taps, tables=new.tables, bias=new.bias)
        for level, new in zip(network.levels, wired.levels, strict=True)
    ]
    every = np.ones(network.state_bits, bool)
    return replace(network, levels=levels, extras=metadata_of(network).of_kept_bits(every))
