"""From a codon network to an AOA graph, whose indices say which CNs the network can best spare."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import entr

from codonmesh.model.aoa.graph import ARCS, Graph, as_members, make_graph
from codonmesh.model.aoa.indices import analyse, participation
from codonmesh.model.aoa.probe import final_bits
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import as_bits
from codonmesh.model.metadata import metadata_of
from codonmesh.model.network import Level, Network
from codonmesh.model.support.words import counted


def from_network(network: Network, inputs: ArrayLike | None = None) -> Graph:
    """The graph of a network: CNs are its neurons, and the inputs and each level are blocks.

    An arc is how far flipping the bit moves the CN's entries, on average over addresses, in units
    of the level's mean. With sample `inputs`, F is each input's entropy, and the arcs out of a CN
    are scaled by its entropy; without them, every bit counts as one bit.
    """
    ARCS.check(network.connections)
    rows = [_influence(level, network.state_bits) for level in network.levels]
    rates = np.ones(network.state_bits)
    if inputs is not None:
        ones = _firing_rates(network, inputs)
        rates = (entr(ones) + entr(1 - ones)) / np.log(2)
    weights, first = sparse.vstack(rows, format="csr"), network.inputs
    blocks = np.repeat(np.arange(len(network.starts)), np.diff(network.starts, prepend=0))
    return make_graph(weights[:, :first], weights[:, first:] * rates[first:], rates[:first], blocks)


def _influence(level: Level, state_bits: int) -> sparse.csr_array:
    moves = np.empty((level.cns, level.codons, level.order))
    for position in range(level.order):
        halves = level.tables.reshape(level.cns, level.codons, 1 << position, 2, -1)
        change = np.subtract(halves[:, :, :, 1], halves[:, :, :, 0], dtype=np.float32)
        moves[:, :, position] = np.abs(change, out=change).mean(axis=(2, 3))
    taps = np.repeat(level.taps, level.sharing, axis=0).ravel()
    starts = np.arange(level.cns + 1) * level.codons * level.order
    arcs = sparse.csr_array((moves.ravel(), taps, starts), (level.cns, state_bits))
    arcs.sum_duplicates()
    arcs.eliminate_zeros()
    arcs = arcs / arcs.data.mean() if arcs.nnz else arcs
    # A preloaded CN starts as a copy of its input, which counts as one mean arc.
    return arcs + sparse.eye_array(*arcs.shape) if level.preload else arcs


def _firing_rates(network: Network, inputs: ArrayLike) -> np.ndarray:
    vectors = as_bits(inputs, network.inputs)
    return np.concatenate([vectors.mean(axis=0), final_bits(network, vectors).mean(axis=0)])


def removable_cns(network: Network) -> np.ndarray:
    """The CNs of hidden levels that fire by threshold. Winners and preloads need all their CNs."""
    free = [not (level.winners or level.preload) for level in network.levels[:-1]]
    return np.flatnonzero(np.repeat([*free, False], np.diff(network.starts)))


def rank_cns(network: Network, inputs: ArrayLike | None = None) -> np.ndarray:
    """The removable CNs, least needed first: by the δ (eq 20b) that each gives to all receptors."""
    graph, cns = from_network(network, inputs), removable_cns(network)
    given = participation(graph, analyse(graph)).sum(axis=0)[graph.inputs :]
    return cns[np.argsort(given[cns], kind="stable")]


def prune(network: Network, count: int, inputs: ArrayLike | None = None) -> Network:
    """The network without the `count` CNs that rank lowest. Every level keeps its best CN."""
    if count < 1:
        raise InputError(f"the number of CNs to prune must be at least 1, not {count}")
    ranked = rank_cns(network, inputs)
    levels = np.searchsorted(network.starts, network.inputs + ranked, side="right")
    best = len(ranked) - 1 - np.unique(levels[::-1], return_index=True)[1]
    ranked = np.delete(ranked, best)
    if count > len(ranked):
        raise InputError(
            f"cannot prune {counted(count, 'CN')}: this network can spare at most {len(ranked)}, "
            "from its hidden levels that fire by threshold"
        )
    return without_cns(network, ranked[:count], inputs)


def without_cns(network: Network, cns: ArrayLike, inputs: ArrayLike | None = None) -> Network:
    """Remove CNs. A table that tapped one takes its mean over that bit, at the rate that the CN
    fires on `inputs`, or else at one half; the freed tap repeats another bit to no effect."""
    gone = as_members(cns, network.cns, "CN")
    if (needed := np.setdiff1d(gone, removable_cns(network))).size:
        raise InputError(f"CN {needed[0]} is not in a hidden level that fires by threshold")
    rates = np.full(network.state_bits, 0.5) if inputs is None else _firing_rates(network, inputs)
    kept = np.ones(network.state_bits, bool)
    kept[network.inputs + gone] = False
    levels = [
        _thinned(level, np.flatnonzero(kept[start : start + level.cns]), kept, rates)
        for level, start in zip(network.levels, network.starts, strict=False)
    ]
    return Network(network.inputs, levels, network.cycles, metadata_of(network).of_kept_bits(kept))


def _thinned(level: Level, cns: np.ndarray, kept: np.ndarray, rates: np.ndarray) -> Level:
    if not len(cns):
        raise InputError("a level must keep at least one CN")
    whole = len(cns) == level.cns
    taps = level.taps if whole else level.taps[cns // level.sharing]
    tables, lost = level.tables[cns].astype(np.float64), ~kept[taps]
    sharing = len(cns) // len(taps)
    for position in range(level.order):
        cn, codon = np.nonzero(np.repeat(lost[:, :, position], sharing, axis=0))
        halves = tables.reshape(len(cns), level.codons, 1 << position, 2, -1)
        rate = rates[taps[cn // sharing, codon, position]][:, None, None, None]
        pairs = halves[cn, codon]
        halves[cn, codon] = pairs[:, :, :1] + rate * np.diff(pairs, axis=2)
    bias = level.bias[cns]
    if level.is_integer:
        # What rounding takes from the tables goes back into the bias.
        whole_tables = np.rint(tables)
        bias = bias + np.rint((tables - whole_tables).mean(axis=2).sum(axis=1)).astype(np.int64)
        tables = whole_tables.astype(level.tables.dtype)
    renumbered = np.where(lost, 0, (np.cumsum(kept) - 1)[taps])
    taps = np.where(lost, renumbered.max(axis=(1, 2), keepdims=True), renumbered).astype(np.int32)
    pool = level.pool if whole else len(cns)
    return replace(level, taps=taps, tables=tables, bias=bias, pool=pool)
