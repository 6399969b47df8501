"""Running the model on a user's inputs: their classes, the scores, and a file of predictions."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from codonmesh.flow.data import Data, load_inputs
from codonmesh.flow.predictions_csv import write_predictions
from codonmesh.flow.readers.keywords import ReadKeywords
from codonmesh.model.data.inputs import Inputs, digest
from codonmesh.model.data.scores import Scores, score
from codonmesh.model.encoding.encoder import read_classes
from codonmesh.model.encoding.formats import Features
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import RESULT_KIND, Result, evaluate
from codonmesh.model.files import PathLike, check_replaceable, check_writable
from codonmesh.model.fixed_point import FixedPoint
from codonmesh.model.network import Network
from codonmesh.model.sources import Source, network_of
from codonmesh.model.support.arguments import checked_arguments
from codonmesh.model.support.arrays import npz_mark
from codonmesh.model.support.words import Facts, counted, listed

_LISTED_CLASSES = 10
_WHOLE_NUMBER = re.compile("0|-?[1-9][0-9]{0,17}")


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Facts):
    """The `result` for some `inputs`.

    If these are the very rows that the network was trained from, `held_out` marks the part of
    them that it never saw. If the inputs were rounded, `unrounded` is the result without that.
    """

    inputs: Inputs
    result: Result
    held_out: np.ndarray | None = None
    unrounded: Result | None = None

    @cached_property
    def predicted(self) -> np.ndarray:
        """Each row's class: a whole number or a truth value if all classes are, otherwise text."""
        names = self.inputs.classes.tolist()
        if set(names) == {"False", "True"}:
            return (self.inputs.classes == "True")[self.inputs.predicted(self.result)]
        if all(map(_WHOLE_NUMBER.fullmatch, names)):
            return np.array(list(map(int, names)))[self.inputs.predicted(self.result)]
        return self.inputs.predictions(self.result)

    @cached_property
    def scores(self) -> Scores | None:
        """How the classes compare with the labels, or None if there are none."""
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
        inputs = self.inputs
        summary: dict[str, Any] = {
            "vectors": len(inputs),
            "mean_cycles": float(self.result.cycles.mean()),
            "missing_values": inputs.missing,
            "unseen_categories": inputs.unseen,
        }
        if self.unrounded:
            changed = inputs.predicted(self.unrounded) != inputs.predicted(self.result)
            summary["changed_by_rounding"] = int(changed.sum())
            summary["unrounded_accuracy"] = inputs.accuracy(self.unrounded)
        if self.scores is None:
            return summary
        summary |= {
            **self.scores.summary(),
            "unlabelled_rows": len(inputs) - self.scores.rows,
            "classes": inputs.classes.tolist(),
            "labels": self.scores.labels,
            "confusion": self.scores.confusion.tolist(),
        }
        if unseen := self._held_out_scores():
            summary |= {"held_out_accuracy": unseen.accuracy, "held_out_vectors": unseen.rows}
        return summary

    def facts(self) -> dict[str, str]:
        summary, facts = self.summary(), {"Vectors": f"{len(self.inputs):,}"}
        if self.scores and (unseen := self._held_out_scores()):
            facts["Accuracy"] = f"{self.scores.accuracy:.2%}, but that includes the rows trained on"
            facts["Held out"] = f"{unseen.accuracy:.2%} on the {unseen.rows:,} others"
            facts |= unseen.facts()
        elif self.scores:
            facts |= {"Accuracy": f"{self.scores.accuracy:.2%}", **self.scores.facts()}
        elif len(self.inputs.classes) > 1 and (self.result.bits.sum(axis=1) <= 1).all():
            common = Counter(self.inputs.predictions(self.result).tolist()).most_common()
            shown = (f"{listed([name])} {count:,}" for name, count in common[:_LISTED_CLASSES])
            facts["Predicted"] = ", ".join(shown) + ", …" * (len(common) > _LISTED_CLASSES)
        if self.unrounded:
            changed = counted(summary["changed_by_rounding"], "row")
            facts["Rounding"] = f"changes the class of {changed}"
            if self.scores:
                facts["Rounding"] += f"; {summary['unrounded_accuracy']:.2%} in floating point"
        if summary["mean_cycles"] > 1:
            facts["Network updates"] = f"{summary['mean_cycles']:.2f} on average"
        for key in ("missing_values", "unseen_categories", "unlabelled_rows"):
            if summary.get(key):
                facts[key.replace("_", " ").capitalize()] = f"{summary[key]:,}"
        return facts

    def _held_out_scores(self) -> Scores | None:
        inputs, held = self.inputs, self.held_out
        if held is None or inputs.labels is None:
            return None
        return score(inputs.labels[held], inputs.predicted(self.result)[held], inputs.classes)

    def save_csv(self, path: PathLike) -> None:
        """One line per row: its number from 1, its class, any label and identifiers, the sums."""
        write_predictions(path, self.inputs, self.result)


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
        classes, last = read_classes(network).tolist(), network.levels[-1]
        if (last.winners, last.pool) != (1, last.cns) and len(classes) == last.cns:
            raise InputError(f"{output}: this network picks no single class; write an .npz instead")
        check_writable(Path(output).resolve().parent)
    elif output is not None:
        if kind != ".npz":
            raise InputError(f"{output}: the output's name must end in .csv or .npz")
        check_replaceable(output, npz_mark(RESULT_KIND))
    loaded = load_inputs(inputs, network, features=features, **options)
    unrounded = None if loaded.unrounded is None else evaluate(network, loaded.unrounded)
    result = evaluate(network, loaded.bits)
    prediction = Prediction(loaded, result, _held_out(network, loaded), unrounded)
    if output is not None:
        (prediction.save_csv if kind == ".csv" else prediction.result.save)(output)
    return prediction


def _held_out(network: Network, inputs: Inputs) -> np.ndarray | None:
    packed = np.asarray(network.extras.get("held_out", 0))
    if packed.dtype != np.uint8 or packed.shape != (-(-len(inputs) // 8),) or not packed.any():
        return None
    bits = inputs.bits if inputs.unrounded is None else inputs.unrounded
    if str(network.extras.get("data_digest")) != digest([bits], inputs.labels, inputs.classes):
        return None
    return np.unpackbits(packed, count=len(inputs)).view(bool)
