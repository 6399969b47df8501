"""Learning defaults

What `learn` with no options does to a trained network that is taught more of the same data, in the
model. Each of the 24 balanced tables of [Tables of numbers](#tables-of-numbers) gives up to 6,000
rows, and each set of pictures its last 25,000 for training: 40% to train on, 25% more to teach, and
35% to score, in three splits if there are under 1,000. The defaults were chosen on other rows.
Figures are changes in points; for tables, the mean and the worst, where one row may be 2 points.
*Sorted* rows come class by class, and `--no-interleave` shows what a chip would make of them.
*Blank* is one pass over all 65%, from blank tables on random taps. Two other settings were also
scored on the tables.
"""

import numpy as np

from benchmarks.keel import tables
from benchmarks.page import table
from codonmesh import learn, predict
from codonmesh.flow.data import load_dataset
from codonmesh.model.training.fit import fit_classifier
from codonmesh.model.training.recipe import Recipe

SIZES = {
    "Tables": {},
    "Tables, 16 codons": {"codons": 16},
    "Tables, 4 codons of 2 bits": {"codons": 4, "bits": 2},
}
PICTURES = 25_000


def changes(data, size, seed, most):
    rows = np.random.default_rng([1, seed]).permutation(len(data))[:most]
    old, new, test = np.split(rows, [len(rows) * 40 // 100, len(rows) * 65 // 100])
    trained = fit_classifier(data.take(old), Recipe(**size)).network
    counted = Recipe("hc", size.get("codons"), wiring="random")
    random = fit_classifier(data.take(old), counted).network
    by_class, scored = new[np.argsort(data.labels[new], kind="stable")], data.take(test)
    runs = [
        (trained, new, {}),
        (trained, old, {}),
        (trained, by_class, {}),
        (trained, by_class, {"interleave": False}),
        (random, np.r_[old, new], {"blank": True}),
    ]
    after = [learn(net, data.take(at), test=scored, **given).accuracy for net, at, given in runs]
    return 100 * (np.array(after) - predict(trained, scored).accuracy)


def row(name, sets, size, most=6000):
    found = [
        np.mean([changes(data, size, n, most) for n in range(3 if len(data) < 1000 else 1)], 0)
        for data in sets
    ]
    cells = (f"{c.mean():+.1f}" + f", {c.min():+.1f}" * (len(c) > 1) for c in np.transpose(found))
    return [name, *cells]


def figures(keel, mnist, fashion):
    rows = [row(name, tables(keel).values(), size) for name, size in SIZES.items()]
    for name, folder in (("MNIST", mnist), ("Fashion-MNIST", fashion)):
        pictures = load_dataset(folder).take(np.arange(60_000 - PICTURES, 60_000))
        rows.append(row(f"{name}, 20 epochs", [pictures], {"epochs": 20}, PICTURES))
    yield table(
        "Network | New rows | Its own rows again | Sorted | `--no-interleave` | Blank", rows
    )
