"""Imported trees against scikit-learn, on new rows. Usage: python benchmarks/tree_import.py"""

import numpy as np
from measure import measure
from sklearn import ensemble
from sklearn.base import clone
from sklearn.datasets import load_digits, make_classification
from sklearn.tree import DecisionTreeClassifier

from codonmesh import from_trees, predict
from codonmesh.flow.console import print_table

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
    yield "digits", *load_digits(return_X_y=True), 900
    for name, classes, noise in (("3 noisy classes", 3, 0.4), ("2 random classes", 2, 1)):
        x, y = make_classification(
            12_000, 10, n_informative=5, n_classes=classes, flip_y=noise, random_state=0
        )
        yield name, x, y, 2000


if __name__ == "__main__":
    rows = []
    for name, x, y, old in data_sets():
        for estimator in ESTIMATORS:
            model = clone(estimator).set_params(random_state=0).fit(x[:old], y[:old])
            network, cost = measure(from_trees, model)
            same = np.mean(predict(network, x[old:]).predicted == model.predict(x[old:]))
            last = network.levels[-1]
            sizes = network.inputs, network.cns - last.cns, last.codons, last.entry_bits
            cells = f"{same:.2%}", *(f"{size:,}" for size in sizes), f"{cost.cpu:.2f}"
            rows.append([name, repr(estimator), *cells])
    print_table(["data", "model", "agree", "inputs", "gates", "codons", "bits", "CPU s"], rows)
