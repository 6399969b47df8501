"""Damasio networks (eq 24): feature MCUs that have inputs, and convergence zones above them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse import csgraph

from codonmesh.model.aoa.assembly import assembly_graph
from codonmesh.model.aoa.graph import Graph, Matrix, as_patterns, as_weights, make_graph
from codonmesh.model.errors import InputError
from codonmesh.model.support.words import counted


def damasio_graph(
    B: Sequence[Matrix], C: Sequence[Sequence[Matrix | None]], F: Sequence[ArrayLike]
) -> Graph:
    """Join MCUs. `C[i][j]` holds the arcs from MCU j to MCU i, or is None if there are none.

    The first MCUs each have an input tract, with its `B[i]` and its pattern or patterns `F[i]`.
    The graph's blocks are the tracts and then the MCUs, so each gets its own competitive zone.
    """
    if not 1 <= len(B) == len(F) <= len(C) or any(len(row) != len(C) for row in C):
        raise InputError(
            "C must be a square list of blocks, and B and F must have an entry for each of its "
            f"first MCUs; C has rows of {[len(row) for row in C]}, B has {len(B)} and F {len(F)}"
        )
    tracts = [as_weights(block, f"B[{mcu}]") for mcu, block in enumerate(B)]
    links = {
        (receptor, donor): as_weights(block, f"C[{receptor}][{donor}]")
        for receptor, row in enumerate(C)
        for donor, block in enumerate(row)
        if block is not None
    }
    sizes = _sizes(tracts, links, len(C))
    widths = [tract.shape[1] for tract in tracts]
    suites = [as_patterns(F[mcu], width, f"F[{mcu}]") for mcu, width in enumerate(widths)]
    if len({len(suite) for suite in suites}) > 1:
        counts = [len(suite) for suite in suites]
        raise InputError(f"every tract needs the same number of patterns, not {counts}")
    for mcu, size in enumerate(sizes):
        links.setdefault((mcu, mcu), sparse.csr_array((size, size)))
    mcus = range(len(C))
    return make_graph(
        sparse.block_diag([*tracts, sparse.csr_array((sum(sizes[len(B) :]), 0))]),
        sparse.block_array([[links.get((receptor, donor)) for donor in mcus] for receptor in mcus]),
        np.hstack(suites),
        np.repeat(np.arange(len(B) + len(C)), widths + sizes),
    )


def _sizes(
    tracts: list[sparse.csr_array], links: dict[tuple[int, int], sparse.csr_array], mcus: int
) -> list[int]:
    sizes = {mcu: tract.shape[0] for mcu, tract in enumerate(tracts)}
    for ends, block in links.items():
        for mcu, size in zip(ends, block.shape, strict=True):
            if sizes.setdefault(mcu, size) != size:
                raise InputError(
                    f"C[{ends[0]}][{ends[1]}] has shape {block.shape}, "
                    f"but MCU {mcu} has {counted(sizes[mcu], 'neuron')}"
                )
    for mcu in range(mcus):
        if mcu not in sizes:
            raise InputError(f"MCU {mcu} has no block in B or C")
    return [sizes[mcu] for mcu in range(mcus)]


def neuron_levels(graph: Graph) -> np.ndarray:
    """Each neuron's level: the fewest other MCUs between its own and an input.

    In a graph without blocks, each neuron counts as an MCU. Those out of reach come last.
    """
    blocks = np.arange(graph.weights.shape[1]) if graph.blocks is None else graph.blocks
    coarse = assembly_graph(graph, blocks)
    fed = np.flatnonzero(np.diff(coarse.B.indptr))
    hops = np.zeros(coarse.neurons)
    if fed.size:
        hops = csgraph.dijkstra(coarse.C.T, indices=fed, unweighted=True, min_only=True)
    mcus = np.unique(blocks[graph.inputs :], return_inverse=True)[1]
    return np.unique(hops, return_inverse=True)[1][mcus]
