"""What `learn` gives back, and how it prints."""

from dataclasses import dataclass
from typing import Any

from codonmesh.model.data.scores import Scores
from codonmesh.model.data.seen import SEEN_BEFORE
from codonmesh.model.learning.rule import learning_of
from codonmesh.model.learning.settings import Learning
from codonmesh.model.network import Network
from codonmesh.model.recall import Recall
from codonmesh.model.support.words import Facts, counted, listed


@dataclass(frozen=True, eq=False, repr=False)
class Learned(Facts):
    """The `network` after so many `lessons`, of which `updates` were within the margin.

    `scores` and `before` are those of the new and the old network on the test rows, or for
    patterns their recall of all that it holds. Without test rows `before` is None, and `scores` are
    those of the first pass, each row answered just before it was taught.
    `seen_before` marks scores on the data that it was trained from, or on rows already taught.
    Rows that came `class_by_class` may have been `interleaved`; `unlabelled` ones were left out.
    `absent_classes` had no lesson.
    If Verilog learnt, it took so many `clocks`, and has `mismatches` with the model or a `fault`.
    """

    network: Network
    lessons: int
    updates: int
    scores: Scores | Recall
    before: Scores | Recall | None
    seen_before: bool = False
    class_by_class: bool = False
    interleaved: bool = False
    unlabelled: int = 0
    absent_classes: tuple[str, ...] = ()
    clocks: int | None = None
    mismatches: int | None = None
    fault: str | None = None

    @property
    def accuracy(self) -> float:
        """The fraction of rows that are right, or for patterns that of their bits."""
        return self.scores.accuracy

    @property
    def learning(self) -> Learning:
        """The settings that the network now keeps."""
        return learning_of(self.network)

    def summary(self) -> dict[str, Any]:
        scores, learning = self.scores, self.learning
        is_recall = isinstance(scores, Recall)
        counts = ("lessons", "updates", "seen_before", "interleaved")
        return {
            "accuracy": self.accuracy,
            "accuracy_before": self.before and self.before.accuracy,
            "scored_on": "probes" if is_recall else "test" if self.before else "lessons",
            **(
                {"exact": scores.exact} if isinstance(scores, Recall) else {"recall": scores.recall}
            ),
            **{name: getattr(self, name) for name in (*counts, "clocks", "mismatches", "fault")},
            **{name: getattr(learning, name) for name in ("bits", "margin", "move_one_in", "seed")},
            "lessons_in_all": learning.lessons,
            "unlabelled_rows": self.unlabelled,
            "absent_classes": list(self.absent_classes),
        }

    def facts(self) -> dict[str, str]:
        learning, order = self.learning, ""
        if self.interleaved:
            order = "the classes were interleaved, so that none is forgotten"
        elif self.class_by_class:
            order = "as given: class by class, so the last class is favoured; try --interleave"
        facts = {
            "Taught": f"{counted(self.lessons, 'lesson')}, {self.updates:,} of them within the "
            "margin" + f"; {learning.lessons:,} in all" * (learning.lessons > self.lessons),
            "Order": order,
            "Rows with no label": f"{self.unlabelled:,}, left out" * bool(self.unlabelled),
            "No lessons of": f"{listed(self.absent_classes, 5)}; such a class may be forgotten"
            if self.absent_classes
            else "",
            "Settings": f"{learning.bits}-bit entries, margin {learning.margin:,}"
            + f", a codon moves one time in {learning.move_one_in}" * (learning.move_one_in > 1),
            **self._score_facts(),
            "RTL": self._verdict(),
        }
        return {name: text for name, text in facts.items() if text}

    def _score_facts(self) -> dict[str, str]:
        scores, before = self.scores, self.before and f"; {self.before.accuracy:.2%} before"
        if isinstance(scores, Recall):
            return {
                "Recall": f"{scores.accuracy:.2%} of bits right{before}",
                "Exact": f"{scores.exact:.2%} of fresh probes at noise {scores.input_noise:.2f}",
            }
        seen = SEEN_BEFORE * self.seen_before
        if before:
            rows = counted(scores.rows, "test row") + seen
            return {"Accuracy": f"{scores.headline} on {rows}{before}", **scores.facts()}
        return {
            "Accuracy": f"{scores.headline}, each row answered just before its first lesson{seen}"
        }

    def _verdict(self) -> str:
        if self.clocks is None:
            return ""
        if self.mismatches:
            return f"DIFFERS from the model: {self.fault}"
        return f"every entry equals the model's; {self.clocks / self.lessons:,.1f} clocks a lesson"
