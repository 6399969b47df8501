"""Outputs that stand for classes, of which each row has one."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from codonmesh.model.data.labels import are_names, is_quantity
from codonmesh.model.data.scores import SCORE_KEYS, Scores, score
from codonmesh.model.dataset import Dataset, class_indices, class_names, text_array
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import Result
from codonmesh.model.network import Level
from codonmesh.model.support.arrays import checked_vector
from codonmesh.model.support.limits import Limit
from codonmesh.model.support.words import counted, listed, markdown_code
from codonmesh.model.tasks.interface import LearnedTask, RoundingLoss

CLASSES = Limit("the number of classes", 4096, least=2)
_KEY = "classes"
_LISTED_CLASSES = 10
_ROUNDING_LIMITS = {"accuracy": 0.01, "a class's recall": 0.05, "a class's precision": 0.05}
_WHOLE_NUMBER = re.compile("0|-?[1-9][0-9]{0,17}")


@dataclass(frozen=True, eq=False)
class Classes(LearnedTask):
    """An answer is a place in `names`: that of the one CN that fired, or else of the greatest sum.

    A lone output CN with a threshold `is_lone`, and stands for two classes: the second if it fires.
    """

    names: np.ndarray
    is_named: bool = True
    is_lone: bool = False
    has_one_winner: bool = True

    name, noun, column = "classes", "class", "predicted_class"
    score_keys, winners = SCORE_KEYS, 1
    rounding_limits = _ROUNDING_LIMITS

    @classmethod
    def numbered(cls, last: Level) -> Self:
        """The classes "0", "1" and so on."""
        is_lone = last.cns == 1 and not last.winners
        names = np.arange(last.cns + is_lone).astype(str)
        return cls(names, False, is_lone, (last.winners, last.pool) == (1, last.cns))

    @classmethod
    def read(cls, keys: Mapping[str, np.ndarray], last: Level) -> Self | None:
        if _KEY not in keys:
            return None
        task, names = cls.numbered(last), checked_vector(keys[_KEY], _KEY, "Uiub").astype(str)
        if task.is_lone and len(names) == 1:
            names = np.array([f"not {names[0]}", names[0]])
        if len(names) != len(task.names):
            outputs = counted(last.cns, "output CN")
            raise InputError(f"{_KEY} has {counted(len(names), 'name')} for {outputs}")
        return replace(task, names=names, is_named=True)

    def keys(self) -> dict[str, np.ndarray]:
        return {_KEY: self.names.astype(str)}

    @property
    def title(self) -> str:
        return f"{len(self.names):,} classes"

    @property
    def output_names(self) -> np.ndarray:
        return self.names[self.is_lone :]

    @property
    def label_words(self) -> np.ndarray:
        return self.names

    @property
    def has_answer(self) -> bool:
        return self.is_lone or self.has_one_winner

    @property
    def answer_fields(self) -> tuple[str, ...]:
        return ("winner",) if self.has_answer and len(self.names) > 1 else ()

    def answers(self, result: Result) -> np.ndarray:
        if self.is_lone:
            return result.bits[:, 0].astype(np.intp)
        single = (result.bits.sum(axis=1) == 1).all()
        return (result.bits if single else result.sums).argmax(axis=1)

    def texts(self, result: Result) -> np.ndarray:
        return text_array(self.names.tolist())[self.answers(result)]

    def values(self, result: Result) -> np.ndarray:
        """Whole numbers or truth values if all classes are, and otherwise text."""
        names = self.names.tolist()
        if set(names) == {"False", "True"}:
            return (self.names == "True")[self.answers(result)]
        if all(map(_WHOLE_NUMBER.fullmatch, names)):
            return np.array(list(map(int, names)))[self.answers(result)]
        return self.texts(result)

    def with_known_labels(self, dataset: Dataset) -> Dataset:
        """Labels that are mostly not classes are the wrong column: any accuracy would mislead."""
        labels, names = dataset.labels, self.names
        if labels is None:
            return dataset
        if dataset.one_hot == len(names):
            labels = np.append(names, "")[class_indices(labels, np.arange(len(names)).astype(str))]
        elif names.tolist() == ["0", "1"]:
            labels = np.where(labels == "True", "1", np.where(labels == "False", "0", labels))
        given = labels[labels != ""]
        strange = given[self.targets(given) < 0]
        if 2 * len(strange) > len(given):
            raise InputError(
                f"most labels, such as {listed(strange[:1])}, are not among the network's classes "
                f"({listed(names.tolist(), 5)}); is `label` right?"
            )
        return replace(dataset, labels=labels)

    def score(
        self, labels: np.ndarray | None, answers: np.ndarray, units: np.ndarray | None = None
    ) -> Scores | None:
        return score(labels, answers, self.names, units)

    def facts(self, result: Result) -> dict[str, str]:
        if len(self.names) < 2 or (result.bits.sum(axis=1) > 1).any():
            return {}
        common = Counter(self.texts(result).tolist()).most_common()
        shown = (f"{listed([name])} {count:,}" for name, count in common[:_LISTED_CLASSES])
        return {"Predicted": ", ".join(shown) + ", …" * (len(common) > _LISTED_CLASSES)}

    def summary(self) -> dict[str, Any]:
        return {"classes": self.names.tolist()}

    def listing(self) -> dict[str, list[str]]:
        return self.summary() if self.is_named else {}

    def guide(self, only_answer: bool) -> list[str]:
        source = f"The output bit{'' if self.is_lone else ' that is 1'}"
        return [
            f"{'The field `class`' if only_answer else source} gives the class.\n",
            f"| {'Number' if only_answer else 'Output bit'} | Class |",
            "|---|---|",
            *(f"| {at} | {markdown_code(name)} |" for at, name in enumerate(self.names)),
        ]

    @classmethod
    def objection(cls, rows: Dataset, is_asked_for: bool) -> str | None:
        assert rows.labels is not None
        different = f"{len(set(rows.labels.tolist())):,} different labels in {len(rows):,} rows"
        if are_names(rows.labels):
            return f"{different} are not classes; is `label` right?"
        if not is_asked_for and is_quantity(rows):
            return (
                f"{different} measure a quantity, and only classes can be learned; put them in a "
                'few ranges, name another `label`, or give `task="classes"` if each is a class'
            )
        return None

    @classmethod
    def of_labels(cls, rows: Dataset) -> Self:
        if rows.labels is None or (rows.labels == "").any():
            raise InputError("training needs a label for every row")
        names = class_names(rows.labels)
        if len(names) < 2:
            found = (
                f"every label is {listed(names.tolist())}" if len(names) else "there are no rows"
            )
            raise InputError(f"{found}; training needs more than one class")
        CLASSES.check(len(names))
        return cls(names)

    def targets(self, labels: np.ndarray) -> np.ndarray:
        return class_indices(labels, self.names)

    def strata(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.names, self.targets(labels)

    def gradient(self, sums: np.ndarray, targets: np.ndarray, margin: float) -> np.ndarray:
        """Cross-entropy of the softmax, with the `margin` taken from the right class's sum."""
        right = targets, np.arange(len(targets))
        sums[right] -= margin
        # The floor keeps the tiny odds of a sure answer, and their squares, clear of subnormals.
        odds = np.exp(np.maximum(sums - sums.max(axis=0), -25))
        odds /= odds.sum(axis=0)
        odds[right] -= 1
        return odds / len(targets)

    def merit(self, result: Result, targets: np.ndarray, weights: np.ndarray) -> float:
        return float(np.average(self.answers(result) == targets, weights=weights))

    def rounding_loss(
        self, exact: Result, rounded: np.ndarray, targets: np.ndarray | None, weights: np.ndarray
    ) -> RoundingLoss:
        """Where n answers change, a loss of no more than √n rows is put down to chance."""
        before = self.answers(exact)
        if targets is None:
            targets, rounded = before, _without_close_calls(exact.sums, before, rounded)

        def by_class(classes: np.ndarray, counts: np.ndarray | bool = True) -> np.ndarray:
            return np.bincount(classes, weights * counts, len(self.names))

        def worst(lost: np.ndarray, changed: np.ndarray, rows: np.ndarray) -> float:
            fractions = np.where(lost > np.sqrt(changed), lost / rows.clip(min=1), 0)
            return round(float(fractions.max(initial=0)), 4)

        all_three = targets, before, rounded
        rows, given, given_now = map(by_class, all_three)
        right, right_now = (by_class(targets, each == targets) for each in (before, rounded))
        changed, left, came = (by_class(each, rounded != before) for each in all_three)
        return (
            worst(*np.sum([right - right_now, changed, rows], axis=1, keepdims=True)),
            worst(right - right_now, changed, rows),
            worst(right / given.clip(min=1) * given_now - right_now, left + came, given_now),
        )


def _without_close_calls(sums: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The answers `after`, with some changes undone: near a tie, either class is as likely right.

    A change counts in proportion to the lead that it overturns, and fully from the median lead.
    """
    sums, rows = sums.astype(np.float64), np.arange(len(after))
    if sums.shape[1] == 1:
        sums = np.hstack([np.full_like(sums, -0.5), sums])
    usual = np.median(np.diff(np.sort(sums)[:, -2:]))
    lead = np.abs(sums[rows, before] - sums[rows, after])
    return np.where(lead >= usual * np.random.default_rng(1).random(len(rows)), after, before)
