"""500 LUTs, with the encoder for 8-bit features, against scikit-learn's random forest.

Usage: python benchmarks/budget_tables.py OUTPUT_FOLDER SPLITS CSV ...

Tables of more than ten classes are passed over. Both learners get the same splits: a quarter of
the rows held out, SPLITS times, or once if there are over 2,000 rows. Our accuracy is that of the
hardware. Networks are kept in OUTPUT_FOLDER, and what is there already is not trained again.
"""

import sys
from pathlib import Path

import numpy as np
from measure import measure
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedShuffleSplit
from tables import tables

from codonmesh import CodonClassifier, load_network, predict
from codonmesh.flow.console import print_table
from codonmesh.flow.lut_count import budget_luts

LUTS, FEATURES, MOST_CLASSES = 500, 8, 10


def scores(path, x, y, train, test):
    """The forest's accuracy and ours in percent, and our LUTs."""
    if not path.exists():
        classifier = CodonClassifier(lut_budget=LUTS, features=FEATURES)
        cost = measure(classifier.fit, x[train], y[train])[1]
        classifier.save(path)
        print(f"{path.name}: {cost}", file=sys.stderr)
    ours = predict(path, (x[test], y[test]), features=FEATURES, any_scale=True).accuracy
    forest = RandomForestClassifier(random_state=0).fit(x[train], y[train]).score(x[test], y[test])
    return 100 * forest, 100 * ours, budget_luts(load_network(path), FEATURES)


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    folder, count, *paths = sys.argv[1:]
    rows, leads = [], []
    for name, x, y in tables(paths):
        if (classes := len(set(y))) > MOST_CLASSES:
            continue
        splitter = StratifiedShuffleSplit(
            int(count) if len(x) <= 2000 else 1, test_size=0.25, random_state=0
        )
        found = [
            scores(Path(folder, f"{name}-{number}.npz"), x, y, *split)
            for number, split in enumerate(splitter.split(x, y))
        ]
        forest, ours, _ = np.mean(found, axis=0)
        leads.append(ours - forest)
        figures = (f"{forest:.1f}", f"{ours:.1f}", str(max(each[2] for each in found)))
        rows.append([name, f"{len(x):,}", str(classes), *figures, f"{leads[-1]:+.1f}"])
    print_table(["data", "rows", "classes", "forest %", "ours %", "most LUTs", "lead"], rows)
    print(f"\nMean lead {np.mean(leads):+.2f} points over {len(leads)}; least {min(leads):+.1f}")
