"""A check that the trees which were read from a model decide as the model itself does.

A later scikit-learn, or a subclass, may decide in ways that the trees' arrays do not show.
"""

import warnings
from typing import Any

import numpy as np

from codonmesh.model.dataset import label_text
from codonmesh.model.errors import InputError
from codonmesh.model.importing.estimators import Ensemble

_MOST_ROWS, _MOST_CELLS = 1000, 1 << 23
_GAP_FRACTION = 0.1
_TIE = 1e-9


def check_agreement(ensemble: Ensemble, estimator: Any) -> None:
    """Refuse a model whose `predict` differs from its trees on rows at their thresholds."""
    rows = _rows_at_cuts(ensemble)
    with warnings.catch_warnings(action="ignore"):
        predicted = np.array(list(map(label_text, estimator.predict(rows).tolist())))
    scores = _scores(ensemble, rows)
    best = np.isclose(scores, scores.max(axis=1, keepdims=True), _TIE, _TIE)
    if wrong := int((~(best & (predicted[:, None] == ensemble.classes)).any(axis=1)).sum()):
        raise InputError(
            f"this {type(estimator).__name__} cannot be imported: on {wrong:,} of {len(rows):,} "
            "trial rows its `predict` gives another class than its trees' thresholds and leaves do"
        )


def _rows_at_cuts(ensemble: Ensemble) -> np.ndarray:
    """Each value is on one of its column's cuts or just above it. Half the rows may have gaps."""
    rng = np.random.default_rng(0)
    rows = np.zeros((min(_MOST_ROWS, 1 + _MOST_CELLS // ensemble.width), ensemble.width))
    column = np.concatenate([tree.column[~tree.is_leaf] for tree in ensemble.trees])
    cut = np.concatenate([tree.cut[~tree.is_leaf] for tree in ensemble.trees])
    usable = np.flatnonzero(np.abs(cut) < np.finfo(np.float32).max)
    order = usable[np.argsort(column[usable])]
    tested, first, count = np.unique(column[order], return_index=True, return_counts=True)
    cuts = cut[order[first + rng.integers(count, size=(len(rows), len(tested)))]]
    rows[:, tested] = np.where(rng.random(cuts.shape) < 0.5, cuts, np.nextafter(cuts, np.inf))
    if ensemble.takes_gaps:
        rows[::2][rng.random(rows[::2].shape) < _GAP_FRACTION] = np.nan
    return rows


def _scores(ensemble: Ensemble, rows: np.ndarray) -> np.ndarray:
    scores = np.tile(ensemble.base.astype(np.float64), (len(rows), 1))
    for tree in ensemble.trees:
        node, is_leaf = np.zeros(len(rows), np.intp), tree.is_leaf
        while len(going := np.flatnonzero(~is_leaf[node])):
            at = node[going]
            values = rows[going, tree.column[at]]
            above = np.where(np.isnan(values), tree.gap_is_above[at], values > tree.cut[at])
            node[going] = tree.children[at, above.astype(np.intp)]
        scores[:, tree.first_class : tree.first_class + tree.scores.shape[1]] += tree.scores[node]
    return scores
