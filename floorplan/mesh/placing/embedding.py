"""Two ways to find a graph's geometry: an order from METIS, and a plane from its eigenvectors."""

import warnings
from functools import lru_cache

import numpy as np
import pymetis
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import lobpcg
from threadpoolctl import threadpool_limits

_COARSE_MODES = 24
_SPARE_MODES = 3
_COARSE_VERTICES = 256
# The eigensolver does about this much work. A sparse graph needs, and gets, more iterations.
_WORK = 1 << 27
_LEAST_ITERATIONS, _MOST_ITERATIONS = 40, 300
_STRAY_FRACTION = 0.15
_STRAY_WEIGHT = 1e-3
_BINS = 64


def cluster_ranks(graph: sparse.csr_array, sizes: np.ndarray, pns: int) -> np.ndarray:
    """Each vertex's part in a recursive bisection, so that clusters get runs of numbers."""
    fine = _COARSE_VERTICES if len(sizes) > _COARSE_VERTICES else 0
    parts = min(max(pns, fine), int(np.count_nonzero(sizes)), int(sizes.sum() // sizes.max()))
    if parts < 2 or not graph.nnz:
        return np.zeros(len(sizes), np.int64)
    # METIS complains on stdout if a part might stay empty, so it gets few enough parts.
    partition = pymetis.part_graph(
        parts if 2 * parts <= len(sizes) else max(2, parts // 2),
        pymetis.CSRAdjacency(graph.indptr.astype(np.int64), graph.indices.astype(np.int64)),
        vweights=np.maximum(sizes, 1),
        eweights=np.ceil(graph.data).astype(np.int64),
        recursive=True,
        options=pymetis.Options(seed=0),
    )
    return np.asarray(partition.vertex_part, np.int64)


def weaken_long_edges(graph: sparse.csr_array, ranks: np.ndarray) -> sparse.csr_array:
    """The graph with almost no weight on edges between clusters that are barely connected.

    Such edges are the long ones of a mostly local network, and even a few warp its eigenvectors.
    """
    cluster = ranks * _COARSE_VERTICES // (ranks.max() + 1)
    one, other = cluster.repeat(np.diff(graph.indptr)), cluster[graph.indices]
    pairs = one * _COARSE_VERTICES + other
    links = np.bincount(pairs, graph.data * (one != other), _COARSE_VERTICES**2)
    links = links.reshape(_COARSE_VERTICES, -1)
    strongest = links.max(axis=0)
    weak = links < _STRAY_FRACTION * np.minimum.outer(strongest, strongest)
    calm = graph.copy()
    calm.data[weak.ravel()[pairs] & (one != other)] *= _STRAY_WEIGHT
    return calm


# Threads change the rounding, and with it the choice among modes that are equally slow.
@threadpool_limits.wrap(limits=1)
def spectral_plane(
    graph: sparse.csr_array, sizes: np.ndarray, ranks: np.ndarray, mesh: tuple[int, int]
) -> np.ndarray:
    """Coordinates (2, vertices) that fill the mesh, each component in a rectangle of its own."""
    _, labels = connected_components(graph, directed=False)
    order = np.lexsort((ranks, labels))
    bounds = np.append(0, np.cumsum(np.bincount(labels)))
    weights = np.bincount(labels, sizes) + 1e-9
    corners, extents = _rectangles(weights, mesh)
    plane = (corners + extents / 2)[:, labels]
    # A component that fits one PN needs no inner geometry.
    for label in np.flatnonzero((extents.prod(axis=0) > 1) & (np.diff(bounds) > 2)):
        members = order[bounds[label] : bounds[label + 1]]
        square = _unit_square(_Component(graph[members][:, members]))
        wide_first = square if extents[0, label] >= extents[1, label] else square[::-1]
        plane[:, members] = corners[:, label, None] + extents[:, label, None] * wide_first
    return plane


class _Component:
    """A connected graph that compares by content, so that it can be the key of a cache."""

    def __init__(self, graph: sparse.csr_array) -> None:
        self.graph = graph
        self._content = graph.indptr.tobytes(), graph.indices.tobytes(), graph.data.tobytes()

    def __hash__(self) -> int:
        return hash(self._content)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Component) and self._content == other._content


# A sweep places one network on many meshes, and its eigenvectors are most of each placement.
@lru_cache(maxsize=2)
def _unit_square(component: _Component) -> np.ndarray:
    return _flatten(_modes(component.graph))


def _rectangles(weights: np.ndarray, mesh: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Cut the mesh into rectangles with areas in these proportions: corners and extents, (2, n)."""
    order = np.argsort(-weights, kind="stable")
    totals = np.append(0, np.cumsum(weights[order]))
    corners, extents = np.empty((2, 2, len(weights)))
    pending = [(0, len(weights), np.zeros(2), np.array(mesh, float))]
    while pending:
        first, stop, corner, extent = pending.pop()
        if stop - first == 1 or extent.prod() < 0.25:
            corners[:, order[first:stop]] = corner[:, None]
            extents[:, order[first:stop]] = extent[:, None]
            continue
        half = (totals[first] + totals[stop]) / 2
        cut = first + 1 + int(np.argmin(abs(totals[first + 1 : stop] - half)))
        share = (totals[cut] - totals[first]) / (totals[stop] - totals[first])
        along = extent * (np.arange(2) == extent.argmax())
        pending.append((first, cut, corner, extent - (1 - share) * along))
        pending.append((cut, stop, corner + share * along, extent - share * along))
    return corners, extents


def _modes(graph: sparse.csr_array) -> np.ndarray:
    """The slowest modes of a random walk on a connected graph, (modes, vertices).

    Runs of vertices must be clusters: they make the coarse graph whose modes are the first guess.
    """
    count = graph.shape[0]
    coarse = min(count, _COARSE_VERTICES)
    cluster = np.arange(count) * coarse // count
    merge = sparse.csr_array((np.ones(count), (np.arange(count), cluster)))
    small = (merge.T @ graph @ merge).toarray()
    wanted = [max(0, coarse - 1 - _COARSE_MODES), coarse - 2]
    modes = linalg.eigh(small, np.diag(small.sum(axis=1)), subset_by_index=wanted)[1][cluster]
    if count > coarse:
        modes = modes[:, -(_second(modes.T[::-1]) + 1 + _SPARE_MODES) :]
        root = np.sqrt(graph.sum(axis=1))[:, None]
        with warnings.catch_warnings():
            # It warns that it has not converged, which a start does not need.
            warnings.simplefilter("ignore")
            values, vectors = lobpcg(
                lambda block: graph @ (block / root) / root,
                modes * root,
                Y=root,
                tol=1e-6,
                maxiter=np.clip(
                    _WORK // (graph.nnz + 8 * count), _LEAST_ITERATIONS, _MOST_ITERATIONS
                ),
            )
        modes = vectors[:, np.argsort(values)] / root
    modes = modes.T[::-1]
    return modes * np.where(modes[:, :1] < 0, -1, 1) / modes.std(axis=1, keepdims=True)


def _flatten(modes: np.ndarray) -> np.ndarray:
    """Coordinates in the unit square, from the slowest mode and the next that is independent."""
    second = _second(modes)
    points = modes[0] + 1j * modes[second]
    if second == 1:
        # The two modes of a square mix at any angle. Its corners show in the fourth moment.
        points *= np.exp(-1j * np.angle(-np.mean(points**4)) / 4)
    return np.array([_evenly_spaced(points.real), _evenly_spaced(points.imag)])


def _second(modes: np.ndarray) -> int:
    """The first mode that adds a direction. On a strip, many are only overtones of the slowest."""
    bins = (_evenly_spaced(modes[0]) * min(_BINS, modes.shape[1] // 4)).astype(int)
    counts = np.bincount(bins)
    news = [np.var(mode - (np.bincount(bins, mode) / counts)[bins]) for mode in modes[1:]]
    return 1 + int(np.argmax(np.array(news) > max(news) / 2))


def _evenly_spaced(values: np.ndarray) -> np.ndarray:
    """Values evenly spaced between 0 and 1, in the same order."""
    # Rounding makes ties of what differs only by the arithmetic's noise.
    return (np.argsort(np.argsort(values.round(9), kind="stable")) + 0.5) / len(values)
