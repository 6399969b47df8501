"""From an AOA graph to a codon network: neurons are CNs, and surviving arcs are their taps."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model.aoa.damasio import neuron_levels
from codonmesh.model.aoa.graph import Graph, as_numbering
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import as_bits, initial_state
from codonmesh.model.fields import deal_taps
from codonmesh.model.hc import hc_level
from codonmesh.model.metadata import metadata_of, to_extras
from codonmesh.model.network import Level, Network
from codonmesh.model.quantise import quantise
from codonmesh.model.support import limits
from codonmesh.model.support.words import counted

REDUNDANCY = limits.Limit("the redundancy", 1 << 10)
_FEEDBACK_CYCLES = 8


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
    """Fill every level by the HC rule, so that each of `inputs` settles to its row of `targets`.

    `targets` (vectors, n) has a column for each neuron of the graph, or else for each CN. A level
    learns two states: the one it meets in the first cycle, and the settled one.
    """
    vectors, wanted = as_bits(inputs, network.inputs), as_bits(targets, network.cns, "targets")
    if len(vectors) != len(wanted):
        raise InputError(
            f"got {counted(len(vectors), 'vector')}, but {counted(len(wanted), 'target')}"
        )
    neurons = metadata_of(network).neurons
    settled = np.hstack([vectors, wanted if neurons is None else wanted[:, neurons]])
    early, levels = initial_state(network, vectors).T, []
    for level, start in zip(network.levels, network.starts, strict=False):
        own = slice(start, start + level.cns)
        states, goals = np.vstack([early, settled]), np.tile(settled[:, own], (2, 1))
        taught = hc_level(level.taps, states, goals, winners=level.winners)
        levels.append(replace(level, tables=taught.tables, bias=taught.bias))
        early[:, own] = settled[:, own]
    return quantise(replace(network, levels=levels), bits)
