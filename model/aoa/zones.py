"""Competitive zones (Def 6): which arcs into one receptor compete with each other."""

import numpy as np
from scipy import sparse

from codonmesh.model.aoa.graph import Graph, Matrix, as_numbering
from codonmesh.model.aoa.indices import analyse
from codonmesh.model.errors import InputError
from codonmesh.model.support.limits import Limit

KINDS = ("row", "bc", "block", "like")
GROUPS = Limit("the number of groups", 1 << 20)
FIXED = -1

Zones = str | Matrix | None


def zone_numbers(graph: Graph, zones: Zones = None) -> np.ndarray:
    """A number for each arc, the same for arcs that compete, and FIXED for those that stay.

    `zones` is one of KINDS, a label for each donor (m + n,), or a matrix of labels laid out as
    [B|C]. A negative label holds an arc fixed. The default is "block" if the graph has blocks,
    and otherwise "bc".
    """
    labels = _labels(graph, zones)
    free = labels >= 0
    keys = graph.receptors[free] * (labels.max(initial=0) + np.int64(1)) + labels[free]
    numbers = np.full(graph.arcs, FIXED)
    numbers[free] = np.unique(keys, return_inverse=True)[1]
    return numbers


def like_valued_zones(graph: Graph, groups: int = 2) -> sparse.csr_array:
    """Labels that cut each receptor's donors, ranked by r, into `groups` of equal size.

    Donors of equal r stay together. r is averaged over the patterns.
    """
    GROUPS.check(groups)
    r = sum(analyse(graph, pattern).r for pattern in range(len(graph.patterns)))
    # Single precision, so that rounding does not part equal indices.
    values, rows = np.asarray(r, np.float32)[graph.donors], graph.receptors
    order = np.lexsort((values, rows))
    new = (np.diff(values[order], prepend=-1) != 0) | (np.diff(rows, prepend=-1) != 0)
    starts = graph.weights.indptr
    ranks = np.maximum.accumulate(np.arange(graph.arcs) * new) - starts[rows]
    labels = np.empty(graph.arcs, np.int64)
    labels[order] = ranks * groups // np.diff(starts)[rows]
    return graph.per_arc(labels)


def _labels(graph: Graph, zones: Zones) -> np.ndarray:
    if zones is None:
        zones = "bc" if graph.blocks is None else "block"
    if isinstance(zones, str):
        zones = _named(graph, zones)
    zones = sparse.csr_array(zones) if sparse.issparse(zones) else np.asarray(zones)
    shape = graph.weights.shape
    if zones.shape not in (shape, shape[1:]):
        raise InputError(f"zones must have shape {shape[1:]} or {shape}, not {zones.shape}")
    if not graph.arcs:
        return np.zeros(0, np.int64)
    labels = zones[graph.donors] if zones.ndim == 1 else zones[graph.receptors, graph.donors]
    if labels.dtype.kind in "bi" and labels.max() < 1 << 31:
        return labels.astype(np.int64)
    numbers = as_numbering(labels, labels.shape, "zones")
    return np.where(labels < 0, FIXED, numbers)


def _named(graph: Graph, kind: str) -> Matrix:
    if kind not in KINDS:
        raise InputError(f"zones must be one of {', '.join(KINDS)}, not {kind!r}")
    if kind == "like":
        return like_valued_zones(graph)
    if kind == "block":
        return graph.require_blocks("zones by block")
    return np.repeat([0, int(kind == "bc")], [graph.inputs, graph.neurons])
