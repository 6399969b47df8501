"""Outputs that are the bits of a pattern, as a memory's are."""

from dataclasses import dataclass, replace

import numpy as np

from codonmesh.model.dataset import Dataset
from codonmesh.model.evaluate import Result
from codonmesh.model.tasks.interface import Task


@dataclass(frozen=True)
class Bits(Task):
    """Labels cannot score a pattern: `model.recall` does, and `model.memory` programs one."""

    outputs: int

    name, noun, column = "bits", "bit", "bits"
    answer_fields = ()

    @property
    def output_names(self) -> np.ndarray:
        return np.arange(self.outputs).astype(str)

    def answers(self, result: Result) -> np.ndarray:
        return result.bits

    def texts(self, result: Result) -> np.ndarray:
        return digits(result.bits)

    def with_known_labels(self, dataset: Dataset) -> Dataset:
        return replace(dataset, labels=None)

    def score(
        self, labels: np.ndarray | None, answers: np.ndarray, units: np.ndarray | None = None
    ) -> None:
        return None


def digits(bits: np.ndarray) -> np.ndarray:
    """Each row of `bits` as text, such as "0110"."""
    characters = np.ascontiguousarray(bits + ord("0"), np.uint8)
    return characters.view(f"S{bits.shape[1]}")[:, 0].astype(str)
