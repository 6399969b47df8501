"""Fixed point

What `--features BITS` costs in accuracy, for default networks on [the 24 balanced
tables](#tables-of-numbers). A quarter of the rows is held out three times, or once past 2,000 rows.
Changes are in points, against floating point.
"""

import numpy as np

from benchmarks.keel import repeats, tables
from benchmarks.page import table
from codonmesh import predict, train

BITS = (4, 6, 8, 12)


def accuracies(data, seed):
    """In percent: in floating point, and then at each of `BITS`."""
    parts = np.split(np.random.default_rng(seed).permutation(len(data)), [len(data) // 4])
    test, rest = map(data.take, parts)
    network = train(rest, test=test, seed=seed).network
    found = (predict(network, test, features=bits, any_scale=True) for bits in (None, *BITS))
    return [100 * each.accuracy for each in found]


def figures(keel):
    scores = np.array(
        [
            np.mean([accuracies(data, seed) for seed in range(repeats(data, 3))], axis=0)
            for data in tables(keel).values()
        ]
    )
    changes = scores[:, 1:] - scores[:, :1]
    ends = {"Mean change": changes.mean(axis=0), "Worst table": changes.min(axis=0)}
    rows = [[name, *(f"{change:+.2f}" for change in each)] for name, each in ends.items()]
    yield table(" | ".join(["`--features`", *map(str, BITS)]), rows)
    yield f"In floating point the mean accuracy is {scores[:, 0].mean():.2f}%."
