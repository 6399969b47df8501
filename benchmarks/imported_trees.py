"""Imported trees

`from_trees` on seven models of scikit-learn's default sizes, against their own classes on new rows:
897 digits, and 10,000 rows each of two made-up tables whose noisy labels make many close calls. The
agreement is the least of the three, the time the longest, and the sizes are for the digits.
"""

import numpy as np
from sklearn import ensemble
from sklearn.base import clone
from sklearn.datasets import load_digits, make_classification
from sklearn.tree import DecisionTreeClassifier

from benchmarks.measure import measure
from benchmarks.page import table
from codonmesh import from_trees, predict

ESTIMATORS = [
    DecisionTreeClassifier(),
    ensemble.RandomForestClassifier(),
    ensemble.RandomForestClassifier(max_depth=6),
    ensemble.ExtraTreesClassifier(),
    ensemble.AdaBoostClassifier(),
    ensemble.GradientBoostingClassifier(),
    ensemble.HistGradientBoostingClassifier(),
]


def data_sets():
    """Rows, their labels, and how many to train on. Noisy labels make many close calls."""
    yield *load_digits(return_X_y=True), 900
    for classes, noise in ((3, 0.4), (2, 1)):
        x, y = make_classification(
            12_000, 10, n_informative=5, n_classes=classes, flip_y=noise, random_state=0
        )
        yield x, y, 2000


def imported(estimator, x, y, old):
    model = clone(estimator).set_params(random_state=0).fit(x[:old], y[:old])
    network, cost = measure(from_trees, model)
    return network, np.mean(predict(network, x[old:]).predicted == model.predict(x[old:])), cost.cpu


def figures():
    rows = []
    for estimator in ESTIMATORS:
        runs = [imported(estimator, *data) for data in data_sets()]
        (network, *_), agreements, seconds = zip(*runs, strict=True)
        last = network.levels[-1]
        sizes = network.inputs, network.cns - last.cns, last.codons, last.entry_bits
        rows.append([f"`{estimator}`", f"{min(agreements):.2%}", *sizes, f"{max(seconds):.1f}"])
    header = "Model | Agreement | Input bits | Gates | Codons per class | Bits per entry | CPU s"
    yield table(header, rows)
