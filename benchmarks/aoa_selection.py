"""Compares ways of choosing receptive fields through `train`, and of choosing CNs to prune."""

from functools import partial

import numpy as np
from measure import measure

from codonmesh.flow.train import train
from codonmesh.model.aoa.indices import analyse
from codonmesh.model.aoa.pruning import from_network, prune, without_cns
from codonmesh.model.evaluate import evaluate
from codonmesh.model.select import select_fields

SEEDS = range(5)
METHODS = {
    "aoa": "aoa",
    "aoa, not adapted": partial(select_fields, "aoa", adaptation=False),
    "nearest": "nearest",
    "random": "random",
}


def selection(hidden):
    print(f"\ntrain digits --hidden {hidden} --fan-in 12, mean of {len(SEEDS)} seeds")
    errors, wires = {}, {}
    for name, method in METHODS.items():
        options = {"select": method, "hidden": hidden, "fan_in": 12}
        runs, costs = zip(
            *(measure(train, "digits", seed=s, **options) for s in SEEDS), strict=True
        )
        wrong = 100 * (1 - np.array([run.accuracy for run in runs]))
        errors[name], wires[name] = wrong.mean(), np.mean([run.wire_length for run in runs])
        print(
            f"{name:>17}: {errors[name]:4.1f}% errors (sd {wrong.std(ddof=1):.1f}), wires "
            f"{wires[name]:.2f} pixels, {np.mean([cost.cpu for cost in costs]):.1f} CPU s",
            flush=True,
        )
    if not hidden:
        print(f"errors of aoa ÷ random:  {errors['aoa'] / errors['random']:.2f} (target ≤ 0.5)")
        print(f"wires of aoa ÷ random:   {wires['aoa'] / wires['random']:.2f} (target ≤ 0.5)")
        print(f"errors of aoa ÷ nearest: {errors['aoa'] / errors['nearest']:.2f} (target ≤ 1)")


def pruning(hidden=64, count=40):
    print(f"\nAccuracy without {count} of {hidden} hidden CNs, not retrained")
    scores = {}
    for seed in SEEDS:
        trained = train("digits", hidden=hidden, share=1, seed=seed)
        network, test = trained.network, trained.test
        # Unlabelled sample vectors, and other ones than are scored.
        sample, scored = test.bits[::2], test.take(np.arange(len(test)) % 2 == 1)
        graph = from_network(network, sample)
        rankings = {
            "r alone": analyse(graph).of_neurons[:hidden],
            "weight of outgoing arcs": graph.C.sum(axis=0)[:hidden],
            "random": np.random.default_rng(seed).random(hidden),
        }
        networks = {"unpruned": network, "δ given (prune)": prune(network, count, sample)}
        for name, ranking in rankings.items():
            networks[name] = without_cns(network, ranking.argsort()[:count], sample)
        for name, each in networks.items():
            scores.setdefault(name, []).append(scored.accuracy(evaluate(each, scored.bits)))
    for name, values in scores.items():
        print(f"{name:>23}: {np.mean(values):.1%} (sd {100 * np.std(values, ddof=1):.1f})")


if __name__ == "__main__":
    for hidden in (0, 20, 256):
        selection(hidden)
    pruning()
