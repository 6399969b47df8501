"""Whether the accuracy that `train` prints is the one that later rows get.

Usage: python benchmarks/splits.py log LABEL FILE ...
       python benchmarks/splits.py tables FILE ...

`log` joins the files of one log, and trains on its first three fifths. The accuracy that is printed
stands beside that on the rest, and beside that of a random split. `tables` trains on each table
shuffled, sorted by class and sorted by its first column, and lists whatever was said of the order.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import codonmesh
from codonmesh.flow.console import print_facts, print_table


def log(label, paths):
    rows = pd.concat(pd.read_csv(path, sep=None, engine="python", dtype=str) for path in paths)
    first, later = np.split(np.arange(len(rows)), [len(rows) * 3 // 5])
    trained = codonmesh.train(rows.iloc[first], label=label)
    at_random = codonmesh.train(rows.iloc[first], label=label, split="random")
    accuracy = codonmesh.predict(trained.network, rows.iloc[later], any_scale=True).accuracy
    others = {"Later rows": f"{accuracy:.2%}", "A random split": f"{at_random.accuracy:.2%}"}
    print_facts(trained.accuracy_facts() | others)


def tables(paths):
    lines, accuracies = [], []
    for path in paths:
        rows = pd.read_csv(path, header=None).add_prefix("c").sample(frac=1, random_state=0)
        orders = [rows, *(rows.sort_values(rows.columns[at], kind="stable") for at in (-1, 0))]
        trained = [codonmesh.train(each) for each in orders]
        accuracies.append([each.accuracy for each in trained])
        cells = [
            " ".join([f"{each.accuracy:.1%}", *each.skipped, *list(each.split.facts())[1:]])
            + f" {each.split.kind}" * (each.split.kind != "random")
            for each in trained
        ]
        lines.append([Path(path).stem, *cells])
    lines.append(["mean", *(f"{mean:.1%}" for mean in np.mean(accuracies, axis=0))])
    print_table(["data", "shuffled", "by class", "by c0"], lines)


if __name__ == "__main__":
    log(sys.argv[2], sys.argv[3:]) if sys.argv[1] == "log" else tables(sys.argv[2:])
