"""AOA speed

Random graphs of 10⁵ vertices and 10⁶ arcs are adapted to convergence under three patterns. The
baseline is the same loop with a cold `scipy.sparse.linalg.eigs` at each step; it gets the same
tolerance, and is not charged for building T. The solver's error is against `numpy.linalg.eig`, on
300 random graphs of up to 200 neurons.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import eigs

from benchmarks.measure import measure
from benchmarks.page import table
from codonmesh.model.aoa.adapt import STEP_TOLERANCE, adapt
from codonmesh.model.aoa.graph import connection_matrix, make_graph
from codonmesh.model.aoa.indices import Indices, analyse

VERTICES, ARCS = 10**5, 10**6
# Inputs, and the fraction of arcs that are in B. Few inputs leave λ close to C's own root.
KINDS = {
    "10⁴ inputs, 10% of arcs in B": (10**4, 0.1),
    "100 inputs, 0.1% of arcs in B": (100, 0.001),
    "Feed-forward": (10**4, 1.0),
}


def random_graph(rng, inputs, neurons, arcs, fraction):
    def block(columns, count):
        places = rng.choice(neurons * columns, count, replace=False)
        weights = rng.uniform(0.5, 1.5, count)
        return sparse.coo_array((weights, np.divmod(places, columns)), shape=(neurons, columns))

    in_b = round(arcs * fraction)
    patterns = rng.uniform(0.5, 1.5, (3, inputs))
    return make_graph(block(inputs, in_b), block(neurons, arcs - in_b), patterns)


class ColdEigs:
    """The baseline. It gets our tolerance, and is not charged for building T."""

    building = 0.0

    def __call__(self, graph, pattern, start):
        matrix, cost = measure(connection_matrix, graph, pattern)
        self.building += cost.cpu
        roots, vectors = eigs(matrix, 1, which="LR", tol=STEP_TOLERANCE)
        return Indices(roots[0].real, np.abs(vectors[:, 0]), graph.inputs, graph.neurons)


def dense_error(rng, graphs=300):
    worst = 0.0
    for number in range(graphs):
        inputs, neurons = rng.integers(3, 20), rng.integers(5, 200)
        arcs = min(inputs, rng.integers(2, 6)) * neurons
        fraction = 1.0 if number % 3 == 0 else rng.uniform(0.1, 0.5)
        graph = random_graph(rng, inputs, neurons, arcs, fraction)
        roots, vectors = np.linalg.eig(connection_matrix(graph).toarray())
        best, ours = roots.real.argmax(), analyse(graph)
        errors = np.abs(np.abs(vectors[:, best]) - ours.r)
        worst = max(worst, abs(roots[best] - ours.concentration), errors.max())
    return worst


def figures():
    rng, rows = np.random.default_rng(0), []
    error = dense_error(rng)
    for name, (inputs, in_b) in KINDS.items():
        graph, baseline = random_graph(rng, inputs, VERTICES - inputs, ARCS, in_b), ColdEigs()
        ours, cost = measure(adapt, graph)
        cold = measure(adapt, graph, solver=baseline)[1]
        seconds = cold.cpu - baseline.building
        rows.append(
            [name, ours.steps, *(f"{x:.1f}" for x in (cost.cpu, seconds, seconds / cost.cpu))]
        )
    yield table("Graph | Steps | Our CPU s | Cold `eigs` | Ratio", rows)
    yield f"λ and r are within {error:.0e} of the dense solver's. The peak is {cold.mib:.0f} MiB."
