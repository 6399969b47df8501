"""What `--features` costs in accuracy: default networks, on rows that they were not trained on.

Usage: python benchmarks/fixed_point.py CSV ...

A quarter of each table is held out, three times, or once if it has over 2,000 rows.
"""

import sys
from pathlib import Path

import numpy as np

from codonmesh import predict, train
from codonmesh.flow.console import print_table
from codonmesh.flow.data import load_dataset

BITS = (4, 6, 8, 12)


def splits(path):
    """Trained networks, each with its test rows."""
    data = load_dataset(path)
    for seed in range(3 if len(data) <= 2000 else 1):
        test, rest = np.split(np.random.default_rng(seed).permutation(len(data)), [len(data) // 4])
        yield train(data.take(rest), test=data.take(test), seed=seed).network, data.take(test)


def accuracies(network, test):
    """In percent: in floating point, and then at each of `BITS`."""
    found = (predict(network, test, features=bits, any_scale=True) for bits in (None, *BITS))
    return [100 * each.accuracy for each in found]


def show(tables):
    rows = {name: np.mean([accuracies(*each) for each in pairs], axis=0) for name, pairs in tables}
    rows["mean"] = np.mean(list(rows.values()), axis=0)
    print_table(
        ["data", "floating point %", *(f"{bits} bits" for bits in BITS)],
        [
            [name, f"{exact:.2f}", *(f"{each - exact:+.2f}" for each in rounded)]
            for name, (exact, *rounded) in rows.items()
        ],
    )


if __name__ == "__main__":
    show((Path(path).stem, splits(path)) for path in sys.argv[1:])
