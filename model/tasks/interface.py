"""What the rest of the code may ask of a task."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np

from codonmesh.model.data.scores import Scores
from codonmesh.model.dataset import Dataset
from codonmesh.model.evaluate import Result
from codonmesh.model.network import Level
from codonmesh.model.support.words import counted

# What rounding the columns loses, by each of a task's `rounding_limits`.
RoundingLoss = tuple[float, ...]


class Task(ABC):
    """Turns the last level's bits and sums into answers, and scores those against labels.

    Labels are text, and empty where a row has none.
    """

    # It also names the read-out in C, `sim/c_driver/tasks/NAME.j2`.
    name: ClassVar[str]
    # What an answer is called in a sentence, and at the head of a CSV's column.
    noun: ClassVar[str]
    column: ClassVar[str]
    # The keys of its scores' summary. The first is that of their chief `value`.
    score_keys: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def read(cls, keys: Mapping[str, np.ndarray], last: Level) -> Self | None:
        """The task that a network's further `keys` describe, checked; None for another kind's."""
        return None

    def keys(self) -> dict[str, np.ndarray]:
        """What `read` reads."""
        return {}

    @property
    def title(self) -> str:
        """What the answers are, such as "10 classes"."""
        return counted(len(self.output_names), self.noun)

    @property
    def measure(self) -> str:
        return self.score_keys[0]

    @property
    @abstractmethod
    def output_names(self) -> np.ndarray:
        """A name for each output CN."""

    @property
    def label_words(self) -> np.ndarray:
        """The words that labels are known to be, by which a reader can tell their column."""
        return self.output_names

    @property
    def has_answer(self) -> bool:
        """Whether the last level gives one answer for each row."""
        return bool(self.answer_fields)

    @property
    @abstractmethod
    def answer_fields(self) -> tuple[str, ...]:
        """The read-out in RTL: which of "winner", "bits" and "sums" make up that answer."""

    @abstractmethod
    def answers(self, result: Result) -> np.ndarray:
        """The read-out in the model: each row's answer, as `score` takes it."""

    @abstractmethod
    def texts(self, result: Result) -> np.ndarray:
        """Each row's answer as a label."""

    def values(self, result: Result) -> np.ndarray:
        """Each row's answer in the type that a program expects."""
        return self.answers(result)

    @abstractmethod
    def with_known_labels(self, dataset: Dataset) -> Dataset:
        """New data, with its labels as `score` takes them. Those that make no sense are refused."""

    @abstractmethod
    def score(
        self, labels: np.ndarray | None, answers: np.ndarray, units: np.ndarray | None = None
    ) -> Scores | None:
        """None if no row has a label. `units` numbers each row's group, if rows come in those."""

    def facts(self, result: Result) -> dict[str, str]:
        """Lines to print about answers that have no labels."""
        return {}

    def summary(self) -> dict[str, Any]:
        """The task in plain values, for JSON."""
        return {}

    def listing(self) -> dict[str, list[str]]:
        """Under a heading, any names that the user gave to the answers."""
        return {}

    def guide(self, only_answer: bool) -> list[str]:
        """Markdown on reading the outputs of a chip, which may give `only_answer`."""
        return []


class LearnedTask(Task):
    """A task that is trained on labelled rows. `targets` are the labels as `answers` gives them."""

    # Those of the last level.
    winners: ClassVar[int]
    # The measures by which rounding may lose, in words, and the loss at which each is refused.
    rounding_limits: ClassVar[Mapping[str, float]]

    @classmethod
    @abstractmethod
    def objection(cls, rows: Dataset, is_asked_for: bool) -> str | None:
        """Why the labels, which every row has, do not suit this kind of task."""

    @classmethod
    @abstractmethod
    def of_labels(cls, rows: Dataset) -> Self:
        """The task of learning the labels of these rows."""

    @abstractmethod
    def targets(self, labels: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def strata(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The names of some sets of rows with like labels, and each row's set.

        Rows are split and weighed by these, and thresholds and taps chosen to tell them apart.
        """

    @abstractmethod
    def gradient(self, sums: np.ndarray, targets: np.ndarray, margin: float) -> np.ndarray:
        """The slope of the mean loss in the scaled `sums` (outputs, vectors), which are used up."""

    @abstractmethod
    def merit(self, result: Result, targets: np.ndarray, weights: np.ndarray) -> float:
        """How good the answers are, up to 1."""

    @abstractmethod
    def rounding_loss(
        self, exact: Result, rounded: np.ndarray, targets: np.ndarray | None, weights: np.ndarray
    ) -> RoundingLoss:
        """What it costs that the answers are `rounded`. Without `targets`, `exact` is right."""
