"""Data as the input bits of one network, with the labels to score its answers by."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from codonmesh.model.data.scores import Scores, score
from codonmesh.model.dataset import Dataset, class_indices, text_array
from codonmesh.model.encoding.encoder import Encoder
from codonmesh.model.evaluate import Result
from codonmesh.model.fixed_point import FixedPoint
from codonmesh.model.support.words import counted


@dataclass(frozen=True, eq=False, repr=False)
class Inputs:
    """`bits` (vectors, inputs) for one network, whose outputs stand for `classes`.

    `labels` (vectors,) is text, empty where a row has none, or None if the data has no labels.
    `missing` counts the cells with no value, and `unseen` those with a category that training
    did not have. `identifiers` has, by name, the cells of columns that identify the rows.
    For hardware that encodes, `words` are what it is given, and `bits` what it makes of them.
    `unrounded` are then the bits that the data gives in floating point.
    """

    bits: np.ndarray
    labels: np.ndarray | None
    classes: np.ndarray
    missing: int = 0
    unseen: int = 0
    identifiers: Mapping[str, np.ndarray] = field(default_factory=dict)
    words: np.ndarray | None = None
    unrounded: np.ndarray | None = None

    @classmethod
    def of(cls, dataset: Dataset, encoder: Encoder, classes: np.ndarray) -> "Inputs":
        bits, unseen = encoder.encode(dataset), encoder.unseen(dataset)
        return cls(bits, dataset.labels, classes, dataset.missing, unseen, dataset.identifiers)

    def rounded(self, dataset: Dataset, fixed: FixedPoint) -> "Inputs":
        """The same rows, which are those of `dataset`, as hardware with that encoder sees them."""
        words = fixed.encode(dataset)
        return replace(self, bits=fixed.input_bits(words), words=words, unrounded=self.bits)

    @property
    def vectors(self) -> np.ndarray:
        """What the hardware is given."""
        return self.bits if self.words is None else self.words

    def __len__(self) -> int:
        return len(self.bits)

    def __repr__(self) -> str:
        return f"<Inputs: {counted(len(self), 'vector')} of {counted(self.bits.shape[1], 'bit')}>"

    def take(self, rows: np.ndarray | slice) -> "Inputs":
        """Some of the vectors. The counts of cells are still those of all."""
        identifiers = {name: cells[rows] for name, cells in self.identifiers.items()}
        arrays = {name: getattr(self, name) for name in ("bits", "labels", "words", "unrounded")}
        taken = {name: array[rows] for name, array in arrays.items() if array is not None}
        return replace(self, **taken, identifiers=identifiers)

    def predicted(self, result: Result) -> np.ndarray:
        """Each vector's place in `classes`: the one CN that fired, or else the greatest sum's.

        A lone output CN stands for two classes: the second if it fires.
        """
        if result.bits.shape[1] < len(self.classes):
            return result.bits[:, 0].astype(np.intp)
        single = (result.bits.sum(axis=1) == 1).all()
        return (result.bits if single else result.sums).argmax(axis=1)

    def predictions(self, result: Result) -> np.ndarray:
        """Each vector's class, by name."""
        return text_array(self.classes.tolist())[self.predicted(result)]

    def scores(self, result: Result) -> Scores | None:
        """How `result` compares with the labels, or None if there are none."""
        return score(self.labels, self.predicted(result), self.classes)

    def accuracy(self, result: Result) -> float | None:
        """The fraction of labelled vectors that `result` has right, or None if there are none."""
        scores = self.scores(result)
        return None if scores is None else scores.accuracy


def digest(blocks: Iterable[np.ndarray], labels: np.ndarray | None, classes: np.ndarray) -> str:
    """A fingerprint by which a network knows the data that it was trained on.

    `blocks` are the input bits of successive rows, in multiples of eight rows.
    """
    fingerprint = hashlib.sha256()
    for bits in blocks:
        fingerprint.update(np.packbits(bits).tobytes())
    if labels is not None:
        fingerprint.update(class_indices(labels, classes).astype("<i4").tobytes())
    return fingerprint.hexdigest()
