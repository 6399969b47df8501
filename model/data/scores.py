"""How well predictions match labels, beside the plainest guess: always the commonest class."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from codonmesh.model.dataset import class_indices, class_names, text_array
from codonmesh.model.support.words import counted, listed

# The one-sided 5% point of a normal distribution.
_BEYOND_CHANCE = 1.645
_LISTED_CLASSES = 26


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """`confusion[i, j]` counts the rows of `labels[i]` that were taken for class j.

    `labels` begins with the network's classes, in order. Any others follow. Rows may come in
    this many `units`, groups or stretches, that are alike within. They are then `worth` fewer rows.
    """

    labels: list[str]
    confusion: np.ndarray
    units: int | None = None
    worth: float | None = None

    title = "Accuracy"

    def __repr__(self) -> str:
        return (
            f"<Scores: {self.accuracy:.2%} right on {counted(self.rows, 'row')}; "
            f"always {self.commonest!r} gives {self.majority_accuracy:.2%}>"
        )

    @property
    def rows(self) -> int:
        return int(self.confusion.sum())

    @property
    def accuracy(self) -> float:
        return int(self.confusion.trace()) / self.rows

    @property
    def value(self) -> float:
        """The chief figure, whose name in print is the `title`."""
        return self.accuracy

    @property
    def headline(self) -> str:
        return f"{self.value:.2%}"

    @property
    def commonest(self) -> str:
        return self.labels[self.confusion.sum(axis=1).argmax()]

    @property
    def majority_accuracy(self) -> float:
        """The accuracy of always answering the commonest class of these rows."""
        return int(self.confusion.sum(axis=1).max()) / self.rows

    @property
    def recall(self) -> dict[str, float]:
        """For each label that occurs, the fraction of its rows that were recognised."""
        right = dict(enumerate(self.confusion.diagonal().tolist()))
        totals = self.confusion.sum(axis=1).tolist()
        return {self.labels[at]: right.get(at, 0) / n for at, n in enumerate(totals) if n}

    @property
    def balanced_accuracy(self) -> float:
        """The mean of the classes' recalls."""
        return float(np.mean(list(self.recall.values())))

    @property
    def beats_majority(self) -> bool:
        """Whether the lead over always answering the commonest class is more than chance gives."""
        return self.accuracy > self.majority_accuracy + _BEYOND_CHANCE * self._error(
            self.majority_accuracy
        )

    @property
    def margin(self) -> float:
        """Two standard errors of the accuracy."""
        return 2 * self._error(self.accuracy)

    def _error(self, fraction: float) -> float:
        return math.sqrt(fraction * (1 - fraction) / (self.worth or self.rows))

    def facts(self) -> dict[str, str]:
        """The lines to print below an accuracy. With one class there is nothing to add."""
        recall = self.recall
        if len(recall) < 2:
            return {}
        always = f"always answering {listed([self.commonest])}"
        facts = {"Baseline": f"{self.majority_accuracy:.2%} by {always}, the commonest class"}
        if not self.beats_majority:
            facts["Verdict"] = f"the network is no better than {always}"
            if self.accuracy > self.majority_accuracy:
                facts["Verdict"] += f", as far as these {counted(self.rows, 'row')} can show"
        worst = set(sorted(recall, key=recall.__getitem__)[:_LISTED_CLASSES])
        shown = ", ".join(f"{listed([n])} {rate:.1%}" for n, rate in recall.items() if n in worst)
        lowest = f"the lowest of {len(recall):,}: " * (len(recall) > len(worst))
        return facts | {"Recall": f"{lowest}{shown}; mean {self.balanced_accuracy:.1%}"}

    def summary(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in SCORE_KEYS}

    def details(self) -> dict[str, Any]:
        """What `eval` adds to the summary."""
        return {"labels": self.labels, "confusion": self.confusion.tolist()}


SCORE_KEYS = (
    "accuracy",
    "majority_accuracy",
    "commonest",
    "beats_majority",
    "recall",
    "balanced_accuracy",
    "margin",
)


def score(
    labels: np.ndarray | None,
    predicted: np.ndarray,
    classes: np.ndarray,
    units: np.ndarray | None = None,
) -> Scores | None:
    """Compare `labels` with `predicted` indices into `classes`. None if no row has a label.

    `units` numbers each row's group or stretch, if rows come in those.
    """
    if labels is None or not (labelled := labels != "").any():
        return None
    known, labels, predicted = classes.tolist(), labels[labelled], predicted[labelled]
    others = class_names(labels[class_indices(labels, classes) < 0]).tolist()
    names = [*known, *others]
    true = class_indices(labels, text_array(names))
    cells = np.bincount(true * len(known) + predicted, minlength=len(names) * len(known))
    confusion = cells.reshape(-1, len(known))
    if units is None:
        return Scores(names, confusion)
    return Scores(names, confusion, *_independent_rows(true == predicted, units[labelled]))


def _independent_rows(is_right: np.ndarray, units: np.ndarray) -> tuple[int, float]:
    """How many units there are, and how many unrelated rows would give as steady an accuracy."""
    surplus = np.bincount(np.unique(units, return_inverse=True)[1], is_right - is_right.mean())
    count, rows = len(surplus), len(is_right)
    if np.allclose(surplus, 0):
        return count, count
    variance = count / (count - 1) * (surplus @ surplus) / rows**2
    return count, float(np.clip(is_right.var() / variance, count, rows))
