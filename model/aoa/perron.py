"""The Perron root and vector of T, found on the neurons alone.

Eliminating the inputs and the virtual vertex (eq 11) turns T·r = λ·r into

    λ·x = C·x + b·sum(x) / λ^delay,   with b = B·F,

where `delay` counts the vertices between a neuron and a neuron by way of the inputs: 2 in eq 7
and 1 in eq 12. Unlike T, this has no period when C = 0. An answer is returned only once that
equation holds in every element, however small, which brackets λ (Collatz and Wielandt).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from codonmesh.model.errors import InputError

TOLERANCE = 1e-12
_UNDERFLOW = 1e-280
_NEGLIGIBLE = 1e-250
_DENSE_NEURONS = 48
_ROUNDING = 1e-15
_WINDOW = 6
_FIRST_ROUNDS = 120
_POLISHING_ROUNDS = 2000
_ARNOLDI_RESTARTS = 100
# With no more independent loops than this, an LU factorisation cannot fill in much.
_FEW_LOOPS = 1500


@dataclass(frozen=True, eq=False)
class _Problem:
    C: sparse.csr_array
    b: np.ndarray
    delay: int
    tolerance: float

    def among(self, neurons: np.ndarray) -> "_Problem":
        return _Problem(self.C[neurons][:, neurons], self.b[neurons], self.delay, self.tolerance)


def perron(
    C: sparse.csr_array,
    b: np.ndarray,
    delay: int = 2,
    start: np.ndarray | None = None,
    tolerance: float = TOLERANCE,
) -> tuple[float, np.ndarray]:
    """λ and x, which sums to 1. `start` is a guess at x. A graph with no loop gives λ = 0.

    x is exactly 0 on the neurons that the dominant loop does not reach.
    """
    problem = _Problem(C, b, delay, tolerance)
    if start is not None and len(b) > _DENSE_NEURONS:
        # Usually the same neurons are reached as before, which spares a search of the graph.
        root, start, settled = _iterate(problem, start / start.sum(), _FIRST_ROUNDS, hasty=True)
        if settled and not _stronger_loops(problem, start <= _NEGLIGIBLE, root).any():
            return root, start
    fed = downstream(C, b > 0)
    root, x = _solve(problem, fed, start) if fed.any() else (0.0, np.zeros(len(b)))
    sources = _stronger_loops(problem, ~fed, root)
    return _solve(problem, fed | downstream(C, sources), start) if sources.any() else (root, x)


def _stronger_loops(problem: _Problem, cut_off: np.ndarray, root: float) -> np.ndarray:
    """The rest of the graph does not reach `cut_off`, but a loop there may still outgrow it."""
    sources = np.zeros(len(cut_off), bool)
    if cut_off.any():
        sources[cut_off] = _dominant_loops(problem.among(np.flatnonzero(cut_off)), root)
    return sources


def downstream(C: sparse.csr_array, seeds: np.ndarray) -> np.ndarray:
    """Which vertices are `seeds` or can be reached from them."""
    if seeds.all() or not seeds.any():
        return seeds
    # One product settles most vertices, far faster than a search would.
    reached = seeds | (C @ seeds.astype(np.float64) > 0)
    rest = np.flatnonzero(~reached)
    rows = C[rest]
    frontier = np.flatnonzero(rows @ reached.astype(np.float64))
    if frontier.size:
        # One search, from an added vertex that has an arc to each vertex of the frontier.
        onward, root = rows[:, rest].tocsc(), len(rest)
        heads = np.concatenate([onward.indices, frontier], dtype=np.int32)
        starts = np.append(onward.indptr, len(heads)).astype(np.int32)
        arcs = sparse.csr_array((np.ones(len(heads)), heads, starts), (root + 1, root + 1))
        reached[rest[csgraph.breadth_first_order(arcs, root, return_predecessors=False)[1:]]] = True
    return reached


def _dominant_loops(problem: _Problem, rival: float) -> np.ndarray:
    """The strong components that carry the Perron vector, if their root beats `rival`."""
    C, nothing = problem.C, np.zeros(len(problem.b), bool)
    if C.sum(axis=1).max() <= rival:
        return nothing
    count, label = csgraph.connected_components(C, connection="strong")
    arcs = C.tocoo()
    inside = label[arcs.row] == label[arcs.col]
    rows, weights = arcs.row[inside], arcs.data[inside]
    sizes = np.bincount(label)
    inner = np.bincount(label[rows], minlength=count)
    if not rival and np.count_nonzero(inner) == 1:
        return inner[label] > 0
    # Adaptation leaves plain rings, whose root is the geometric mean of their weights.
    roots = np.exp(np.bincount(label[rows], np.log(weights), count) / sizes) * (inner == sizes)
    bounds = np.zeros(count)
    np.maximum.at(bounds, label, np.bincount(rows, weights, len(label)))
    members, ends = np.argsort(label, kind="stable"), np.cumsum(sizes)
    tie, best = 1 - 10 * problem.tolerance, max(rival, roots.max())
    for part in sorted(np.flatnonzero(inner > sizes), key=lambda part: -bounds[part]):
        if bounds[part] < best * tie:
            break
        piece = problem.among(members[ends[part] - sizes[part] : ends[part]])
        roots[part] = _solve(piece, np.ones(sizes[part], bool), None)[0]
        best = max(best, roots[part])
    if best * tie <= rival:
        return nothing
    # Of two equal components where one feeds the other, only the later has an eigenvector.
    dominant = roots[label] >= best * tie
    feeding = nothing.copy()
    feeding[arcs.col[~inside & dominant[arcs.row]]] = True
    return dominant & ~downstream(C.T.tocsr(), feeding)


def _solve(
    problem: _Problem, support: np.ndarray, start: np.ndarray | None
) -> tuple[float, np.ndarray]:
    """The root whose vector is positive on `support`, by the cheapest method that gets there."""
    # A loop that started with nothing would never be noticed.
    x = support * (1.0 if start is None else np.where(start > _NEGLIGIBLE, start, start.mean()))
    x /= x.sum()
    small = len(x) <= _DENSE_NEURONS
    root, x, settled = _iterate(problem, x, 1 if small else _FIRST_ROUNDS)
    if settled:
        return root, x
    if not support.all():
        problem = problem.among(np.flatnonzero(support))
    if small:
        methods = [_dense, _shift_invert]
    elif problem.C.nnz - np.count_nonzero(np.diff(problem.C.indptr)) <= _FEW_LOOPS:
        methods = [_shift_invert]
    else:
        methods = [_arnoldi, _shift_invert]
    for method in methods:
        guess = np.abs(method(problem, x[support]))
        if np.isfinite(guess).all() and guess.any():
            root, guess, settled = _iterate(problem, guess / guess.sum(), _POLISHING_ROUNDS)
            if settled:
                x[support] = guess
                return root, x
    raise InputError(
        "the indices of this graph span more than floating point can hold; "
        "shorten its longest chains or even out their weights"
    )


def _iterate(
    problem: _Problem, x: np.ndarray, rounds: int, hasty: bool = False
) -> tuple[float, np.ndarray, bool]:
    """Power iteration. Extrapolating every few rounds cancels the slow modes of short loops.

    A `hasty` run gives up when only tiny elements still move, as those newly cut off do.
    """
    C, fed = problem.C, problem.b.sum()
    # Short rows of uneven length defeat the processor's branch prediction in CSR form.
    if _DENSE_NEURONS < len(x) > C.nnz / 5:
        C = C.tocoo()
    changes = np.empty((min(rounds, _WINDOW), len(x)))
    for number in range(rounds):
        y = (C @ x).reshape(-1)
        root = _root(y.sum(), fed, problem.delay)
        if not root:
            break
        y += problem.b * root**-problem.delay
        y *= 1 / root
        change = np.subtract(y, x, out=changes[number % _WINDOW])
        size = np.sqrt((change @ change) / (y @ y))
        if size <= problem.tolerance and (abs(change) <= problem.tolerance * y + _UNDERFLOW).all():
            return root, y, True
        x = y
        if hasty and size < problem.tolerance / 100:
            break
        if number % _WINDOW == _WINDOW - 1 and size > _ROUNDING:
            x = _extrapolate(y, changes)
    return root, x, False


def _extrapolate(last: np.ndarray, changes: np.ndarray) -> np.ndarray:
    """The mix of recent iterates whose changes cancel best (reduced-rank extrapolation)."""
    gram = changes @ changes.T
    gram += np.diag(1e-14 * gram.diagonal() + _UNDERFLOW)
    fractions = np.linalg.solve(gram, np.ones(len(gram)))
    x = last - (np.cumsum(fractions[:-1]) / fractions.sum()) @ changes[1:]
    np.maximum(x, 0.1 * last, out=x)
    return x / x.sum()


def _root(recurrent: float, fed: float, delay: int) -> float:
    """The positive λ = recurrent + fed / λ^delay, by Newton's method from above."""
    recurrent, fed = float(recurrent), float(fed)
    root = recurrent + fed ** (1 / (delay + 1))
    while fed:
        fraction = fed / root**delay
        better = root - (root - recurrent - fraction) / (1 + delay * (root - recurrent) / root)
        if better >= root:
            break
        root = better
    return root


def _with_feedback(problem: _Problem, vector: np.ndarray) -> np.ndarray:
    """The product with a matrix that has T's root: the neurons, then a chain of `delay`."""
    neurons = len(problem.b)
    x, chain = vector[:neurons], vector[neurons:]
    returned = problem.C @ x + np.multiply.outer(problem.b, chain[-1])
    return np.concatenate([returned, x.sum(axis=0, keepdims=True), chain[:-1]])


def _dense(problem: _Problem, x: np.ndarray) -> np.ndarray:
    roots, vectors = np.linalg.eig(_with_feedback(problem, np.eye(len(x) + problem.delay)))
    return vectors[: len(x), roots.real.argmax()]


def _arnoldi(problem: _Problem, x: np.ndarray) -> np.ndarray:
    root = _root((problem.C @ x).sum(), problem.b.sum(), problem.delay)
    start = np.concatenate([x, root ** -np.arange(1.0, problem.delay + 1)])
    operator = linalg.LinearOperator(
        (len(start),) * 2, lambda vector: _with_feedback(problem, vector), dtype=np.float64
    )
    try:
        _, vectors = linalg.eigs(
            operator, 1, which="LR", v0=start, maxiter=_ARNOLDI_RESTARTS, tol=problem.tolerance / 99
        )
    except linalg.ArpackError:
        return np.zeros_like(x)
    return vectors[: len(x), 0]


def _shift_invert(problem: _Problem, x: np.ndarray) -> np.ndarray:
    """Sure on long rings and chains: (σ - T)⁻¹ is positive just when σ > λ, which pins λ down."""
    from scipy.optimize import brentq

    C, ones = problem.C.tocsc(), np.ones(len(x))

    def inverse(shift: float, nudge: float = 1.0) -> Any:
        matrix = shift * nudge * sparse.eye_array(len(x), format="csc") - C
        factors = linalg.splu(matrix, diag_pivot_thresh=0, relax=1, panel_size=1)
        echo = factors.solve(problem.b / shift**problem.delay)
        return lambda vector: (y := factors.solve(vector)) + echo * (y.sum() / (1 - echo.sum()))

    def margin(log_shift: float) -> float:
        try:
            y = inverse(np.exp(log_shift))(ones)
        except RuntimeError:
            return -_UNDERFLOW
        size = 1 / np.abs(y).sum()
        return (size if y.min() > 0 else -size) if 0 < size < np.inf else -_UNDERFLOW

    with np.errstate(all="ignore"):
        high = np.log(_root(C.sum(axis=0).max(), problem.b.sum(), problem.delay)) + 0.1
        low = high - 1
        while margin(low) > 0:
            low, high = 3 * low - 2 * high, low
        found = brentq(margin, low, high, xtol=1e-15, maxiter=500)
        apply, x = inverse(np.exp(found), 1 + 1e-12), ones
        for _ in range(40):
            x, before = apply(x), x
            x /= x.sum()
            if np.allclose(x, before, 1e-14, _UNDERFLOW):
                break
    return x
