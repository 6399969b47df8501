"""AOA selection

The first table has the held-out errors of `train digits --fan-in 12` by how its fields are chosen,
as the mean and standard deviation of seeds 0 to 4. Wire length is the mean distance from a CN to a
bit of its field, in pixels, with no hidden level. The second removes 40 of 64 hidden CNs, with no
retraining: half the held-out vectors give the entropies, without their labels, and the other half
the accuracy.
"""

from functools import partial

import numpy as np

from benchmarks.page import table
from codonmesh.flow.train import train
from codonmesh.model.aoa.indices import analyse
from codonmesh.model.aoa.pruning import from_network, prune, without_cns
from codonmesh.model.evaluate import evaluate
from codonmesh.model.select import select_fields

SEEDS = range(5)
METHODS = {
    "`aoa`": "aoa",
    "`aoa`, with a sort for the adaptation": partial(select_fields, "aoa", adaptation=False),
    "`nearest`": "nearest",
    "`random`": "random",
}


def percent(fractions):
    return f"{100 * np.mean(fractions):.1f} ± {np.std(fractions, ddof=1):.1%}"


def selection(method):
    runs = [
        [train("digits", select=method, hidden=hidden, fan_in=12, seed=seed) for seed in SEEDS]
        for hidden in (0, 20, 256)
    ]
    errors = (percent([1 - run.accuracy for run in each]) for each in runs)
    return [*errors, f"{np.mean([run.wire_length for run in runs[0]]):.2f}"]


def pruning(hidden=64, count=40):
    scores = {}
    for seed in SEEDS:
        trained = train("digits", hidden=hidden, share=1, seed=seed)
        network, test = trained.network, trained.test
        # Unlabelled sample vectors, and other ones than are scored.
        sample, scored = test.bits[::2], test.take(np.arange(len(test)) % 2 == 1)
        graph = from_network(network, sample)
        rankings = {
            "r alone": analyse(graph).of_neurons[:hidden],
            "Weight of outgoing arcs": graph.C.sum(axis=0)[:hidden],
            "Chance": np.random.default_rng(seed).random(hidden),
        }
        networks = {
            "(none removed)": network,
            "δ given, as by `--prune`": prune(network, count, sample),
        }
        for name, ranking in rankings.items():
            networks[name] = without_cns(network, ranking.argsort()[:count], sample)
        for name, each in networks.items():
            scores.setdefault(name, []).append(scored.accuracy(evaluate(each, scored.bits)))

    return [[name, percent(values)] for name, values in scores.items()]


def figures():
    header = "`--select` | `--hidden 0` | `--hidden 20` | `--hidden 256` | Wire length"
    yield table(header, [[name, *selection(method)] for name, method in METHODS.items()])
    yield table("CNs ranked by | Accuracy", pruning())
