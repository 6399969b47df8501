"""Reachability and locality (Hammerstrom's Def 23-27) of any network under any placement.

A placement (Def 24) is an array of grid positions, one (row, column) per CN in the order of the
state; CNs may share a position. With a row for every state bit it places the inputs too, and their
connections count. Without a placement, distances are those of the connection graph itself.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse import csgraph

from codonmesh.model import progress
from codonmesh.model.errors import InputError
from codonmesh.model.network import Network
from codonmesh.model.support import limits

HOPS = limits.Limit("the distance across a placement", 1 << 22, least=0)
_BLOCK_DISTANCES = 1 << 22


def connection_graph(network: Network) -> sparse.csr_array:
    """C′ (Def 8), (state bits, state bits): entry [i, k] is true if bit i's CN taps bit k."""
    blocks = [sparse.csr_array((network.inputs, network.state_bits), dtype=bool)]
    for level in network.levels:
        taps = np.sort(level.taps.reshape(len(level.taps), -1), axis=1).astype(np.int32)
        fresh = np.diff(taps, axis=1, prepend=-1) > 0
        ends = np.concatenate([[0], fresh.sum(axis=1).cumsum()])
        shape = len(taps), network.state_bits
        groups = sparse.csr_array((np.ones(ends[-1], bool), taps[fresh], ends), shape=shape)
        blocks.append(groups[np.arange(level.cns) // level.sharing])
    return sparse.vstack(blocks, format="csr")


def graph_distances(network: Network, cns: ArrayLike) -> np.ndarray:
    """d_c (Def 23): the connections to cross to reach each of `cns` from every CN, (len, CNs).

    CNs are numbered from 0 across all levels. The distance is infinite where there is no path.
    """
    return _path_lengths(_among_cns(network), _check_cns(network, cns))


def mapped_distances(network: Network, placement: ArrayLike) -> sparse.csr_array:
    """d_p (Def 25): the mesh hops of each connection, (CNs, placed bits), zeros stored too."""
    positions = np.asarray(placement)
    if positions.shape not in ((network.cns, 2), (network.state_bits, 2)):
        raise InputError(
            f"a placement must have shape ({network.cns}, 2), or ({network.state_bits}, 2) with "
            f"the inputs, not {positions.shape}"
        )
    if positions.dtype.kind not in "iuf" or not np.isfinite(positions).all():
        raise InputError("a placement must hold finite numbers")
    positions = positions.astype(np.float64)
    HOPS.check(round(np.ptp(positions, axis=0).sum()))
    graph = connection_graph(network)[network.inputs :, -len(positions) :]
    readers = np.repeat(positions[-network.cns :], np.diff(graph.indptr), axis=0)
    hops = np.rint(np.abs(readers - positions[graph.indices]).sum(axis=1)).astype(np.int32)
    return sparse.csr_array((hops, graph.indices, graph.indptr), shape=graph.shape)


def reachability(
    network: Network, placement: ArrayLike | None = None, cns: ArrayLike | None = None
) -> np.ndarray:
    """R(n) (eq 35) for n = 0, 1, …: the mean number of a CN's sources within n hops.

    Without a placement a source is any CN that has a path to it, itself included. `cns` limits the
    mean to a sample, which spares a large network a search from every CN.
    """
    return _rings(network, placement, cns).mean(axis=0).cumsum()


def locality(
    network: Network, placement: ArrayLike | None = None, cns: ArrayLike | None = None
) -> np.ndarray:
    """L(n) (eq 36) for n = 0, 1, …: the fraction of a CN's sources that are n hops away.

    It is a mean over the CNs that have any source. The arguments are those of `reachability`.
    """
    rings = _rings(network, placement, cns)
    sources = rings.sum(axis=1)
    return (1 / np.maximum(sources, 1)) @ rings / max(1, np.count_nonzero(sources))


def _rings(
    network: Network, placement: ArrayLike | None, cns: ArrayLike | None
) -> sparse.csr_array:
    """r_i(n) (Def 26), (CNs, distances)."""
    chosen = np.arange(network.cns) if cns is None else _check_cns(network, cns)
    if placement is not None:
        hops = mapped_distances(network, placement)[chosen]
        shape = len(chosen), hops.data.max(initial=0) + 1
        rings = sparse.csr_array((np.ones(hops.nnz), hops.data, hops.indptr), shape=shape)
        rings.sum_duplicates()
        return rings
    graph, step, blocks = _among_cns(network), max(1, _BLOCK_DISTANCES // network.cns), []
    for first in progress.track(range(0, len(chosen), step), "Following connections"):
        lengths = _path_lengths(graph, chosen[first : first + step])
        row, column = np.nonzero(np.isfinite(lengths))
        places = row, lengths[row, column].astype(np.int32)
        blocks.append(sparse.csr_array((np.ones(len(row)), places), shape=lengths.shape))
    rings = sparse.vstack(blocks, format="csr")
    return rings[:, : rings.indices.max() + 1]


def _among_cns(network: Network) -> sparse.csr_array:
    return connection_graph(network)[network.inputs :, network.inputs :]


def _path_lengths(graph: sparse.csr_array, cns: np.ndarray) -> np.ndarray:
    return csgraph.dijkstra(graph, indices=cns, unweighted=True)


def _check_cns(network: Network, cns: ArrayLike) -> np.ndarray:
    chosen = np.atleast_1d(cns)
    if chosen.ndim != 1 or not chosen.size or chosen.dtype.kind not in "iu":
        raise InputError(f"cns must be a list of whole numbers, not {chosen.dtype} {chosen.shape}")
    for cn in (chosen.min(), chosen.max()):
        if not 0 <= cn < network.cns:
            raise InputError(f"there is no CN {cn}; the CNs are 0 to {network.cns - 1}")
    return chosen
