"""Wells's connection graph (eq 7), checked once when it is made.

A graph has m inputs and n neurons, numbered in that order; T adds the virtual vertex last.
The element (i, j) of any matrix here is the arc from the donor j to the receptor i.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from codonmesh.model.errors import InputError
from codonmesh.model.support.limits import Limit

VERTICES = Limit("the number of vertices", 1 << 22)
ARCS = Limit("the number of arcs", 1 << 25, least=0)
# Products of two weights, and cubes of λ, must stay within floating point.
LIGHTEST, HEAVIEST = 1e-100, 1e100

Matrix = Any  # Anything that numpy or scipy.sparse takes as a matrix.


@dataclass(frozen=True, eq=False)
class Graph:
    """`weights` is [B|C], (n, m + n), with no stored zeros. `patterns` holds each F, (L, m).

    `blocks` (m + n,) numbers the input tract or MCU that each vertex belongs to. Make a graph
    with `make_graph`, which checks it.
    """

    weights: sparse.csr_array
    patterns: np.ndarray
    blocks: np.ndarray | None = None

    @property
    def inputs(self) -> int:
        return self.patterns.shape[1]

    @property
    def neurons(self) -> int:
        return self.weights.shape[0]

    @property
    def arcs(self) -> int:
        return self.weights.nnz

    @property
    def B(self) -> sparse.csr_array:
        return self.weights[:, : self.inputs]

    @property
    def C(self) -> sparse.csr_array:
        return self.weights[:, self.inputs :]

    @property
    def receptors(self) -> np.ndarray:
        """The neuron at which each arc ends, in the order of `weights.data`."""
        return np.repeat(np.arange(self.neurons, dtype=np.int32), np.diff(self.weights.indptr))

    @property
    def donors(self) -> np.ndarray:
        """The vertex at which each arc starts, in the order of `weights.data`."""
        return self.weights.indices

    def require_blocks(self, purpose: str) -> np.ndarray:
        if self.blocks is None:
            raise InputError(f"{purpose} need a graph that has `blocks`")
        return self.blocks

    def pattern(self, number: int) -> np.ndarray:
        if not 0 <= number < len(self.patterns):
            raise InputError(f"the pattern must be 0 to {len(self.patterns) - 1}, not {number}")
        return self.patterns[number]

    def per_arc(self, values: np.ndarray) -> sparse.csr_array:
        """A matrix laid out as [B|C] that holds one of `values` for each arc, less the zeros."""
        layout = self.weights
        matrix = sparse.csr_array((values, layout.indices, layout.indptr), layout.shape, copy=True)
        matrix.eliminate_zeros()
        return matrix

    def reweighted(self, values: np.ndarray) -> "Graph":
        """This graph with a new weight for each arc. An arc of weight 0 is gone."""
        return replace(self, weights=self.per_arc(values))


def make_graph(B: Matrix, C: Matrix, F: ArrayLike, blocks: ArrayLike | None = None) -> Graph:
    """Check B (n, m), C (n, n) and F, one pattern (m,) or one per row. B and C may be sparse."""
    B, C = as_weights(B, "B"), as_weights(C, "C")
    neurons, inputs = B.shape
    VERTICES.check(inputs + neurons)
    ARCS.check(B.nnz + C.nnz)
    if not neurons:
        raise InputError(f"B has shape {B.shape}, so the graph has no neuron")
    if C.shape != (neurons, neurons):
        raise InputError(
            f"C has shape {C.shape}, but with this B it must be ({neurons}, {neurons})"
        )
    blocks = None if blocks is None else as_blocks(blocks, inputs, neurons)
    return Graph(sparse.hstack([B, C], format="csr"), as_patterns(F, inputs), blocks)


def as_weights(matrix: Matrix, name: str) -> sparse.csr_array:
    """Check a matrix of weights, and give a sparse copy."""
    matrix = matrix if sparse.issparse(matrix) else _as_array(matrix, name)
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"{name} must be a matrix of real numbers, not {matrix.dtype} of shape {matrix.shape}"
        )
    VERTICES.check(max(1, *matrix.shape), name)
    if sparse.issparse(matrix):
        ARCS.check(matrix.nnz, name)
        arcs = sparse.coo_array(matrix)
        places, values = arcs.coords, arcs.data
    else:
        ARCS.check(int(np.count_nonzero(matrix)), name)
        places = np.nonzero(matrix)
        values = matrix[places]
    values = values.astype(np.float64)
    if fault := _first_fault(values):
        at, problem = fault
        raise InputError(f"{name}[{places[0][at]}, {places[1][at]}] {problem}")
    rows, columns = (place.astype(np.int32, copy=False) for place in places)
    weights = sparse.csr_array((values, (rows, columns)), shape=matrix.shape)
    weights.eliminate_zeros()
    return weights


def as_patterns(F: ArrayLike, inputs: int, name: str = "F") -> np.ndarray:
    """Check one pattern, the paper's column vector, or one pattern per row. Gives (L, m)."""
    given = _as_array(F, name)
    patterns = np.atleast_2d(given.T if given.shape == (inputs, 1) else given)
    if given.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {given.dtype}")
    if patterns.ndim != 2 or patterns.shape[1] != inputs or not len(patterns):
        raise InputError(
            f"{name} has shape {given.shape}, but B's {inputs} columns need ({inputs},) "
            f"or (patterns, {inputs})"
        )
    if fault := _first_fault(given.astype(np.float64).ravel()):
        at, problem = fault
        raise InputError(f"{name}{list(map(int, np.unravel_index(at, given.shape)))} {problem}")
    return patterns.astype(np.float64)


def as_numbering(labels: ArrayLike, shape: tuple[int, ...], name: str) -> np.ndarray:
    """Check labels that are whole numbers, and renumber them from 0 in the same order."""
    array = _as_array(labels, name)
    if array.shape != shape:
        raise InputError(f"{name} must have shape {shape}, not {array.shape}")
    if array.dtype.kind not in "biuf" or not (np.isfinite(array) & (array == array.round())).all():
        raise InputError(f"{name} must hold whole numbers")
    return np.unique(array, return_inverse=True)[1].reshape(shape)


def as_blocks(blocks: ArrayLike, inputs: int, neurons: int) -> np.ndarray:
    """Check a label for each vertex that says which input tract or MCU it belongs to."""
    numbers = as_numbering(blocks, (inputs + neurons,), "blocks")
    if np.isin(numbers[:inputs], numbers[inputs:]).any():
        raise InputError("a block must hold only inputs or only neurons, not both")
    return numbers


def as_members(numbers: ArrayLike, count: int, what: str) -> np.ndarray:
    """Check a set of numbers below `count`, and give it sorted."""
    members = np.unique(_as_array(numbers, f"the {what}s"))
    if not members.size or members.dtype.kind not in "iu":
        raise InputError(f"give at least one {what}, by its number")
    for number in (members[0], members[-1]):
        if not 0 <= number < count:
            raise InputError(f"there is no {what} {number}; they are 0 to {count - 1}")
    return members


def _as_array(values: ArrayLike, name: str) -> np.ndarray:
    try:
        return np.asarray(values)
    except ValueError:
        raise InputError(f"the rows of {name} differ in length") from None


def _first_fault(values: np.ndarray) -> tuple[int, str] | None:
    for at in np.flatnonzero(~((values == 0) | ((values >= LIGHTEST) & (values <= HEAVIEST))))[:1]:
        value = values[at]
        if not np.isfinite(value):
            return at, f"is {value}, but a weight must be finite"
        if value < 0:
            return at, f"is {value:g}, but a weight counts signals and cannot be negative"
        return at, f"is {value:g}, but a weight must be 0 or {LIGHTEST:g} to {HEAVIEST:g}"
    return None


def connection_matrix(graph: Graph, pattern: int = 0, virtual: bool = True) -> sparse.csr_array:
    """T of eq 7. Without the `virtual` vertex, eq 12: every neuron feeds the inputs itself."""
    inputs, neurons = graph.inputs, graph.neurons
    feedback = sparse.csr_array(graph.pattern(pattern)[:, None])
    gather = sparse.csr_array(np.repeat([[0.0, 1.0]], [inputs, neurons], axis=1))
    if not virtual:
        ARCS.check(feedback.nnz * neurons + graph.arcs, "eq 12's matrix")
        return sparse.vstack([feedback @ gather, graph.weights], format="csr")
    return sparse.block_array(
        [[None, feedback], [graph.weights, None], [gather, None]], format="csr"
    )


def without_silent_inputs(graph: Graph, pattern: int = 0) -> tuple[Graph, np.ndarray]:
    """Theorem 1's G′: the inputs that have f = 0 are struck out. Also gives those that stay."""
    feedback = graph.pattern(pattern)
    active = np.flatnonzero(feedback)
    kept = np.concatenate([active, graph.inputs + np.arange(graph.neurons)])
    blocks = None if graph.blocks is None else graph.blocks[kept]
    return make_graph(graph.B[:, active], graph.C, feedback[active], blocks), active
