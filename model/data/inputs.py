"""Data as the input bits of one network, with the labels to score its answers by."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from codonmesh.model.data.scores import Scores
from codonmesh.model.dataset import Dataset, class_indices
from codonmesh.model.encoding.encoder import Encoder
from codonmesh.model.evaluate import Result
from codonmesh.model.fixed_point import FixedPoint
from codonmesh.model.support.words import counted
from codonmesh.model.tasks.interface import Task


@dataclass(frozen=True, eq=False, repr=False)
class Inputs:
    """`bits` (vectors, inputs) for one network, whose outputs its `task` reads.

    `labels` (vectors,) is text, empty where a row has none, or None if the data has no labels.
    `missing` counts the cells with no value, and `unseen` those with a category that training
    did not have. `identifiers` has, by name, the cells of columns that identify the rows.
    For hardware that encodes, `words` are what it is given, and `bits` what it makes of them.
    `unrounded` are then the bits that the data gives in floating point.
    `dataset` has the rows that were encoded.
    """

    bits: np.ndarray
    labels: np.ndarray | None
    task: Task
    missing: int = 0
    unseen: int = 0
    identifiers: Mapping[str, np.ndarray] = field(default_factory=dict)
    words: np.ndarray | None = None
    unrounded: np.ndarray | None = None
    dataset: Dataset | None = None

    @classmethod
    def of(cls, dataset: Dataset, encoder: Encoder, task: Task) -> "Inputs":
        bits, unseen = encoder.encode(dataset), encoder.unseen(dataset)
        labels, missing = dataset.labels, dataset.missing
        return cls(bits, labels, task, missing, unseen, dataset.identifiers, dataset=dataset)

    def rounded(self, dataset: Dataset, fixed: FixedPoint) -> "Inputs":
        """The same rows, which are those of `dataset`, as hardware with that encoder sees them."""
        words = fixed.encode(dataset)
        return replace(self, bits=fixed.input_bits(words), words=words, unrounded=self.bits)

    @property
    def classes(self) -> np.ndarray:
        """The names of the classes, in the network's order."""
        return self.task.label_words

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
        dataset = self.dataset and self.dataset.take(np.arange(len(self))[rows])
        return replace(self, **taken, identifiers=identifiers, dataset=dataset)

    def predictions(self, result: Result) -> np.ndarray:
        """Each vector's answer as text, such as the name of its class."""
        return self.task.texts(result)

    def scores(self, result: Result) -> Scores | None:
        """How `result` compares with the labels, or None if there are none."""
        return self.task.score(self.labels, self.task.answers(result))

    def accuracy(self, result: Result) -> float | None:
        """The fraction of the labelled vectors that `result` has right, or None without any."""
        scores = self.scores(result)
        return None if scores is None else scores.accuracy


def digest(blocks: Iterable[np.ndarray], labels: np.ndarray | None, task: Task) -> str:
    """A fingerprint by which a network knows the data that it was trained on.

    `blocks` are the input bits of successive rows, in multiples of eight rows.
    """
    fingerprint = hashlib.sha256()
    for bits in blocks:
        fingerprint.update(np.packbits(bits).tobytes())
    if labels is not None:
        fingerprint.update(class_indices(labels, task.label_words).astype("<i4").tobytes())
    return fingerprint.hexdigest()
