"""Tables of numbers

`CodonClassifier()` beside scikit-learn's `RandomForestClassifier()`, on the same splits: a quarter
of the rows held out, five times, or once past 2,000 rows. The tables are UCI's and KEEL's, listed
in `benchmarks/keel.py`; the defaults were chosen on others, though two other rules for the decay of
entries were also scored on the balanced ones, with leads of −0.01 and −0.18. On the imbalanced
tables both sides have balanced class weights, and the score is the mean of the classes' recalls.
Leads are in points, and under 400 rows the choice of splits moves one by about 2.
"""

from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score

from benchmarks.keel import lead_cells, splitter, tables
from benchmarks.measure import measure
from benchmarks.page import table
from codonmesh import CodonClassifier


def score(learner, data):
    """The mean score in percent, and the CPU seconds of one fit and test."""
    scoring = "balanced_accuracy" if learner.class_weight else "accuracy"
    options = {"cv": splitter(data, 5), "scoring": scoring, "error_score": "raise"}
    scores, cost = measure(cross_val_score, learner, data.values, data.labels, **options)
    return 100 * scores.mean(), cost.cpu / len(scores)


def row(keel, kind, weights):
    leads, seconds = {}, []
    for name, data in tables(keel, kind).items():
        ours, our_seconds = score(CodonClassifier(class_weight=weights), data)
        forest, its_seconds = score(
            RandomForestClassifier(random_state=0, class_weight=weights), data
        )
        leads[name] = ours - forest
        seconds.append((our_seconds, its_seconds))
    longest = (f"{max(each):.1f}" for each in zip(*seconds, strict=True))
    return [kind.capitalize(), *lead_cells(leads), *longest]


def figures(keel):
    yield table(
        "Kind | Tables | Our mean lead | Best | Worst | Longest fit, CPU s | The forest's",
        [row(keel, "balanced", None), row(keel, "imbalanced", "balanced")],
    )
