"""The AOA indices of a graph under one pattern (eq 8-13, 16-17, 20a-b)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from codonmesh.model.aoa.graph import Graph
from codonmesh.model.aoa.perron import TOLERANCE, perron
from codonmesh.model.errors import InputError

# Below this, a flow has underflowed and its inverse would overflow.
_LEAST_FLOW = 1e-300


@dataclass(frozen=True, eq=False)
class Indices:
    """`concentration` is Q = λ (eq 9a). `r` has unit length: inputs, neurons, virtual vertex.

    By eq 9b, `r` is also q, each vertex's fraction. Eq 12's form has no virtual vertex to list.
    """

    concentration: float
    r: np.ndarray
    inputs: int
    neurons: int

    @property
    def capacity(self) -> float:
        """log2 λ, in bits."""
        return float(np.log2(self.concentration))

    @property
    def of_inputs(self) -> np.ndarray:
        return self.r[: self.inputs]

    @property
    def of_neurons(self) -> np.ndarray:
        return self.r[self.inputs : self.inputs + self.neurons]

    @property
    def of_virtual(self) -> float:
        return float(self.r[self.inputs + self.neurons :].sum())

    @property
    def split(self) -> dict[str, float]:
        """The three terms of eq 13, which add up to Q. Eq 11c joins the last two."""
        return {
            "neurons": self.concentration * float(self.of_neurons @ self.of_neurons),
            "virtual": self.concentration * self.of_virtual**2,
            "inputs": self.concentration * float(self.of_inputs @ self.of_inputs),
        }


def analyse(
    graph: Graph,
    pattern: int = 0,
    start: Indices | None = None,
    *,
    virtual: bool = True,
    tolerance: float = TOLERANCE,
) -> Indices:
    """λ and r of eq 7, or of eq 12 without the `virtual` vertex. `start` is a near answer."""
    feedback, delay = graph.pattern(pattern), 1 + virtual
    drive = graph.weights @ np.concatenate([feedback, np.zeros(graph.neurons)])
    guess = None if start is None else start.of_neurons
    root, x = perron(graph.C, drive, delay, guess, tolerance)
    if not root:
        cause = "no active input has an arc in B" if feedback.any() else "F is all zero"
        where = f" under pattern {pattern}" if len(graph.patterns) > 1 else ""
        raise InputError(f"λ is 0{where}, so there are no indices: {cause}, and C has no loop")
    r = np.concatenate([feedback / root**delay, x, [1 / root] * virtual])
    r /= r.max()
    return Indices(root, r / np.linalg.norm(r), graph.inputs, graph.neurons)


def flows(graph: Graph, indices: Indices) -> np.ndarray:
    """t_ij·r_j for each arc."""
    return graph.weights.data * indices.r[graph.donors]


def distribution_scale(indices: Indices) -> float:
    """The divisor λ·√(1 - r_v²) of eq 20."""
    return indices.concentration * float(np.linalg.norm(indices.r[:-1]))


def distribution(graph: Graph, indices: Indices) -> sparse.csr_array:
    """The direct distribution matrix D (eq 20a), laid out as [B|C]."""
    return graph.per_arc(flows(graph, indices) / distribution_scale(indices))


def participation(graph: Graph, indices: Indices) -> sparse.csr_array:
    """δ (eq 20b): D with each row scaled by its receptor's index."""
    return sparse.diags_array(indices.of_neurons) @ distribution(graph, indices)


def entropy_index(graph: Graph, indices: Indices, every_arc: bool = False) -> float:
    """The least α that keeps eq 17's sum from being negative at any neuron or the virtual vertex.

    With `every_arc`, the least α for which each arc that carries anything has χ ≥ 1.
    """
    receptors, logs = _log_flows(graph, indices)
    if every_arc:
        return float(2 ** -logs.min())
    counts = np.bincount(receptors)
    return float(2 ** -(np.bincount(receptors, logs)[counts > 0] / counts[counts > 0]).min())


def information_weights(graph: Graph, alpha: float) -> sparse.csr_array:
    """w = α·t (eq 17), laid out as [B|C]."""
    return alpha * graph.weights


def input_entropy_bounds(
    graph: Graph, indices: Indices, alpha: float, clipped: bool = False
) -> np.ndarray:
    """Eq 17's bound on H(X_k) in bits, for each neuron and then the virtual vertex.

    `clipped` counts each χ as at least 1, which gives the logarithm of eq 16's bound on |D_k|.
    """
    if not 0 < alpha < np.inf:
        raise InputError(f"α must be positive and finite, not {alpha}")
    receptors, logs = _log_flows(graph, indices)
    signals = logs + np.log2(alpha)
    return np.bincount(receptors, signals.clip(0) if clipped else signals, graph.neurons + 1)


def _log_flows(graph: Graph, indices: Indices) -> tuple[np.ndarray, np.ndarray]:
    """The receptor and log2(t·r) of each arc that carries anything, the virtual vertex's too."""
    receptors = np.concatenate([graph.receptors, np.full(graph.neurons, graph.neurons)])
    carried = np.concatenate([flows(graph, indices), indices.of_neurons])
    live = carried > _LEAST_FLOW
    return receptors[live], np.log2(carried[live])
