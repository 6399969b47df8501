"""Tables in LUTs

`--lut-budget 500 --features 8` beside a random forest, on those of [the balanced
tables](#tables-of-numbers) that have at most ten classes. A quarter of the rows is held out three
times, or once past 2,000 rows. The encoder is inside the budget, and our accuracy is that of its
fixed-point hardware.
"""

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from benchmarks.keel import lead_cells, splitter, tables
from benchmarks.page import table
from codonmesh import CodonClassifier, predict

LUTS, FEATURES, MOST_CLASSES = 500, 8, 10


def lead(x, y, train, test):
    network = CodonClassifier(lut_budget=LUTS, features=FEATURES).fit(x[train], y[train]).network_
    ours = predict(network, (x[test], y[test]), features=FEATURES, any_scale=True).accuracy
    forest = RandomForestClassifier(random_state=0).fit(x[train], y[train])
    return 100 * (ours - forest.score(x[test], y[test]))


def figures(keel):
    leads = {}
    for name, data in tables(keel).items():
        x, y = data.values, data.labels
        if len(set(y)) <= MOST_CLASSES:
            leads[name] = np.mean([lead(x, y, *split) for split in splitter(data, 3).split(x, y)])
    yield table("Tables | Our mean lead, in points | Best | Worst", [lead_cells(leads)])
