"""Tunes a CodonClassifier with scikit-learn, and runs the best network's Verilog on new rows.

Usage: python examples/grid_search.py [FOLDER]
"""

import sys
from pathlib import Path

from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV, train_test_split

from codonmesh import CodonClassifier, simulate

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out/grid_search")
x, y = load_wine(return_X_y=True)
x_train, x_test, y_train, y_test = train_test_split(x, y, stratify=y, random_state=0)

search = GridSearchCV(CodonClassifier(order=4), {"codons": [8, 32], "bits": [2, 4]}, cv=3)
best = search.fit(x_train, y_train).best_estimator_
best.save(folder / "wine.npz")
print(f"{search.best_params_}: {best.network_.table_bytes} bytes of tables")

run = simulate(best.network_, x_test)
if run.mismatches:
    sys.exit(f"The RTL differs from the model: {run.fault}")
accuracy = (best.classes_[run.result.bits.argmax(axis=1)] == y_test).mean()
print(f"The RTL is right on {accuracy:.1%} of {len(y_test)} rows that were not trained or tuned on")
