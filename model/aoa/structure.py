"""What adaptation leaves behind: the roles of neurons (finding 3) and inhibition (finding 4)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse import csgraph

from codonmesh.model.aoa.adapt import Adapted
from codonmesh.model.aoa.graph import Graph, as_members
from codonmesh.model.aoa.indices import analyse, participation
from codonmesh.model.aoa.perron import downstream

# An arc has turned round if it rose, and then fell, by more than this fraction.
_TURN = 0.01


@dataclass(frozen=True, eq=False)
class Roles:
    """Neurons, numbered from 0, by role. A neuron may have several roles or none.

    core: on a loop of C, and so in a strongly connected subnetwork.
    relays: feed no neuron, so they are outputs.
    interneurons: have no arc from an input.
    strict_interneurons: interneurons with a path back to a neuron that has one.
    """

    core: np.ndarray
    relays: np.ndarray
    interneurons: np.ndarray
    strict_interneurons: np.ndarray


def roles(graph: Graph) -> Roles:
    C, fed = graph.C, np.diff(graph.B.indptr) > 0
    _, label = csgraph.connected_components(C, connection="strong")
    return Roles(
        core=np.flatnonzero((np.bincount(label)[label] > 1) | (C.diagonal() > 0)),
        relays=np.flatnonzero(C.sum(axis=0) == 0),
        interneurons=np.flatnonzero(~fed),
        strict_interneurons=np.flatnonzero(~fed & downstream(C.T.tocsr(), fed)),
    )


def is_assembly(graph: Graph, neurons: ArrayLike) -> bool:
    """Def 4: whether these neurons are strongly connected by their own arcs alone."""
    members = as_members(neurons, graph.neurons, "neuron")
    return csgraph.connected_components(graph.C[members][:, members], connection="strong")[0] == 1


@dataclass(frozen=True, eq=False)
class Inhibition:
    """The inhibitory graph S (eq 23): a vertex for each receptor with an arc that rose and fell.

    For each such arc: `vertices` (of S), `donors` (of T), and its weight as `peak` × `rho`.
    For each vertex of S: the neuron that it `targets`; whether it is `somatic`, which is when all
    that neuron's arcs turned, or else presynaptic; and its row of `excitation`, (S, m + n), the
    final δ of the arcs that survive in those arcs' zones.
    """

    vertices: np.ndarray
    donors: np.ndarray
    peak: np.ndarray
    rho: np.ndarray
    targets: np.ndarray
    somatic: np.ndarray
    excitation: sparse.csr_array


def inhibitory_graph(adapted: Adapted) -> Inhibition:
    first, peak, last = adapted.first, adapted.peak, adapted.last
    turned = (peak > (1 + _TURN) * first.weights.data) & (last < (1 - _TURN) * peak)
    targets, vertices, counts = np.unique(
        first.receptors[turned], return_inverse=True, return_counts=True
    )
    rivals = first.per_arc(np.isin(adapted.zones, adapted.zones[turned]))
    delta = participation(adapted.graph, analyse(adapted.graph))
    return Inhibition(
        vertices=vertices,
        donors=first.donors[turned],
        peak=peak[turned],
        rho=last[turned] / peak[turned],
        targets=targets,
        somatic=counts == np.diff(first.weights.indptr)[targets],
        excitation=delta.multiply(rivals).tocsr()[targets],
    )
