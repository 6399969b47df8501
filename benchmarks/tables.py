"""Default settings against scikit-learn's random forest, on tables of numbers.

Usage: python benchmarks/tables.py [--balanced] [CSV ...]

With no files it uses the four sets that come with scikit-learn. Both learners get the same
splits: a quarter of the rows held out, five times, or once if there are over 2,000 rows. With
--balanced both have balanced class weights, and the score is the mean of the classes' recalls.
"""

import sys
from pathlib import Path

import numpy as np
from measure import measure
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score

from codonmesh.flow.console import print_table
from codonmesh.flow.data import load_dataset
from codonmesh.model.classifier import CodonClassifier


def tables(paths):
    for path in paths:
        data = load_dataset(path)
        yield Path(path).stem, data.values, data.labels
    for name in () if paths else ("iris", "wine", "breast_cancer", "digits"):
        yield name, *getattr(datasets, f"load_{name}")(return_X_y=True)


def score(learner, x, y):
    """The mean score in percent, and the CPU seconds of one fit and test."""
    splits = StratifiedShuffleSplit(5 if len(x) <= 2000 else 1, test_size=0.25, random_state=0)
    scoring = "balanced_accuracy" if learner.class_weight else "accuracy"
    scores, cost = measure(
        cross_val_score, learner, x, y, cv=splits, scoring=scoring, error_score="raise"
    )
    return 100 * scores.mean(), cost.cpu / len(scores)


if __name__ == "__main__":
    weights = "balanced" if "--balanced" in sys.argv else None
    rows, leads = [], []
    for name, x, y in tables([each for each in sys.argv[1:] if each != "--balanced"]):
        peer = RandomForestClassifier(random_state=0, class_weight=weights)
        forest, forest_seconds = score(peer, x, y)
        ours, our_seconds = score(CodonClassifier(class_weight=weights), x, y)
        leads.append(ours - forest)
        figures = (f"{figure:.1f}" for figure in (forest, ours, forest_seconds, our_seconds))
        rows.append([name, f"{len(x):,}", str(x.shape[1]), *figures, f"{leads[-1]:+.1f}"])
    header = ["data", "rows", "columns", "forest %", "ours %", "forest CPU s", "our CPU s", "lead"]
    print_table(header, rows)
    print(f"\nMean lead {np.mean(leads):+.2f} points; least {min(leads):+.1f}")
