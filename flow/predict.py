"""Running the model on a user's inputs: their answers, the scores, and a file of predictions."""

import csv
import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from codonmesh.flow.data import Data, load_inputs
from codonmesh.flow.readers.cells import escape_formula
from codonmesh.flow.readers.keywords import ReadKeywords
from codonmesh.model.data.inputs import Inputs
from codonmesh.model.data.scores import Scores
from codonmesh.model.data.seen import SEEN_BEFORE, has_seen, was_trained_from
from codonmesh.model.encoding.formats import Features
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import RESULT_KIND, Result, evaluate
from codonmesh.model.files import PathLike, check_replaceable, check_writable, write_marked
from codonmesh.model.fixed_point import FixedPoint
from codonmesh.model.metadata import metadata_of
from codonmesh.model.network import Network
from codonmesh.model.sources import Source, network_of
from codonmesh.model.support.arguments import checked_arguments
from codonmesh.model.support.arrays import npz_mark
from codonmesh.model.support.words import Facts, counted


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Facts):
    """The `result` for some `inputs`.

    If these are the very rows that the network was trained from, `held_out` marks the part of
    them that it never saw. If the inputs were rounded, `unrounded` is the result without that.
    `seen_before` marks the data that it was trained from, or rows that it was taught.
    """

    inputs: Inputs
    result: Result
    held_out: np.ndarray | None = None
    unrounded: Result | None = None
    seen_before: bool = False

    @cached_property
    def predicted(self) -> np.ndarray:
        """Each row's class: a whole number or a truth value if all classes are, otherwise text.

        For a recurrent memory it is the pattern that each row recalls.
        """
        return self.inputs.task.values(self.result)

    @cached_property
    def scores(self) -> Scores | None:
        """How the answers compare with the labels, or None if there are none."""
        return self.inputs.scores(self.result)

    @property
    def accuracy(self) -> float | None:
        return None if self.scores is None else self.scores.accuracy

    def confusion(self) -> tuple[list[str], np.ndarray]:
        """The true labels, and how often each was taken for each class, (labels, classes)."""
        if self.scores is None:
            raise InputError("the inputs have no labels to compare with")
        return self.scores.labels, self.scores.confusion

    def summary(self) -> dict[str, Any]:
        inputs, task, scores = self.inputs, self.inputs.task, self.scores
        summary: dict[str, Any] = {
            "vectors": len(inputs),
            "mean_cycles": float(self.result.cycles.mean()),
            "missing_values": inputs.missing,
            "unseen_categories": inputs.unseen,
        }
        if self.unrounded:
            changed = task.answers(self.unrounded) != task.answers(self.result)
            exact = inputs.scores(self.unrounded)
            summary["changed_by_rounding"] = int(changed.sum())
            summary[f"unrounded_{task.measure}"] = exact and exact.value
        if scores is None:
            return summary
        summary |= scores.summary() | {"unlabelled_rows": len(inputs) - scores.rows}
        summary |= task.summary() | scores.details() | {"seen_before": self.seen_before}
        if unseen := self._held_out_scores:
            summary |= {f"held_out_{task.measure}": unseen.value, "held_out_vectors": unseen.rows}
        return summary

    def facts(self) -> dict[str, str]:
        summary, facts = self.summary(), {"Vectors": f"{len(self.inputs):,}"}
        task, scores = self.inputs.task, self.scores
        if scores:
            facts[scores.title] = scores.headline + SEEN_BEFORE * self.seen_before
            if unseen := self._held_out_scores:
                facts["Held out"] = f"{unseen.headline} on the {unseen.rows:,} others"
            facts |= (unseen or scores).facts()
        else:
            facts |= task.facts(self.result)
        if self.unrounded:
            changed = counted(summary["changed_by_rounding"], "row")
            facts["Rounding"] = f"changes the {task.noun} of {changed}"
            if exact := self.inputs.scores(self.unrounded):
                facts["Rounding"] += f"; {exact.headline} in floating point"
        if summary["mean_cycles"] > 1:
            facts["Network updates"] = f"{summary['mean_cycles']:.2f} on average"
        for key in ("missing_values", "unseen_categories", "unlabelled_rows"):
            if summary.get(key):
                facts[key.replace("_", " ").capitalize()] = f"{summary[key]:,}"
        return facts

    @cached_property
    def _held_out_scores(self) -> Scores | None:
        labels, task, held = self.inputs.labels, self.inputs.task, self.held_out
        if held is None or labels is None:
            return None
        return task.score(labels[held], task.answers(self.result)[held])

    def save_csv(self, path: PathLike) -> None:
        """One line per row: its number from 1, its answer, any label and identifiers, the sums."""
        inputs, result, task = self.inputs, self.result, self.inputs.task
        named = [(task.column, task.texts(result)), ("label", inputs.labels)]
        words = [
            (n, cells) for n, cells in (*named, *inputs.identifiers.items()) if cells is not None
        ]
        sums = [f"sum_{name}" for name in task.output_names]
        columns = [*(_escaped(cells) for _, cells in words), *result.sums.T.tolist()]
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\r\n")
        writer.writerow(["row", *(escape_formula(name) for name, _ in words), *sums])
        writer.writerows(zip(range(1, len(inputs) + 1), *columns, strict=True))
        write_marked(path, text.getvalue().encode(), f"row,{task.column},".encode())


def _escaped(cells: np.ndarray) -> list[str]:
    words = cells.tolist()
    return list(map({word: escape_formula(word) for word in set(words)}.__getitem__, words))


@checked_arguments
def predict(
    network: Source,
    inputs: Data,
    output: PathLike | None = None,
    *,
    features: Features | FixedPoint | None = None,
    **options: Unpack[ReadKeywords],
) -> Prediction:
    """Give each row's class by the model, and the scores if the rows have labels.

    Parameters
    ----------
    network
        A `Network`, the path of its file, or a `Shape`.
    inputs
        A path, an array, a data frame, or a pair (x, y) to score.
    output
        A `.csv` for the predictions, or an `.npz` for the bits, sums and cycles.
    features
        As for `ChipOptions`: the answers are then those of that hardware.
    """
    network = network_of(network)
    kind = "" if output is None else Path(output).suffix.lower()
    if output is not None and kind == ".csv":
        if not metadata_of(network).task.has_answer:
            raise InputError(f"{output}: this network picks no single class; write an .npz instead")
        check_writable(Path(output).resolve().parent)
    elif output is not None:
        if kind != ".npz":
            raise InputError(f"{output}: the output's name must end in .csv or .npz")
        check_replaceable(output, npz_mark(RESULT_KIND))
    loaded = load_inputs(inputs, network, features=features, **options)
    unrounded = None if loaded.unrounded is None else evaluate(network, loaded.unrounded)
    result = evaluate(network, loaded.bits)
    held_out = _held_out(network, loaded)
    seen_before = held_out is not None or has_seen(network, loaded)
    prediction = Prediction(loaded, result, held_out, unrounded, seen_before)
    if output is not None:
        (prediction.save_csv if kind == ".csv" else prediction.result.save)(output)
    return prediction


def _held_out(network: Network, inputs: Inputs) -> np.ndarray | None:
    held = metadata_of(network).held_out
    if held is None or len(held.packed) != -(-len(inputs) // 8):
        return None
    if not was_trained_from(network, inputs):
        return None
    return np.unpackbits(held.packed, count=len(inputs)).view(bool)
