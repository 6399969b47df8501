"""Outputs that are the bits of a pattern, as a memory's are, and the patterns that it holds."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from codonmesh.model.dataset import Dataset
from codonmesh.model.evaluate import Result
from codonmesh.model.nearest import nearest_vectors
from codonmesh.model.noise import corrupt
from codonmesh.model.tasks.interface import Task

_PATTERNS, _TARGETS, _SHAPE, _NOISE = (
    f"memory_{name}" for name in ("patterns", "targets", "shape", "noise")
)
# A probe has at most this many standard deviations more wrong bits than its noise makes usual.
_DEVIATIONS = 3


@dataclass(frozen=True, eq=False)
class Memory:
    """The `patterns` that a network holds and the `targets` that they recall, as rows of bits.

    It was programmed for probes with this `noise`. `picture` is any (rows, columns) of a pattern.
    """

    patterns: np.ndarray
    targets: np.ndarray
    noise: float = 0.1
    picture: tuple[int, ...] | None = None

    @classmethod
    def read(cls, keys: Mapping[str, np.ndarray], outputs: int) -> Self | None:
        """These keys only advise, so any that do not fit each other count as absent."""
        shape, noise = np.asarray(keys.get(_SHAPE, ())), np.asarray(keys.get(_NOISE, ()))
        if shape.dtype.kind not in "iu" or shape.shape not in ((1,), (2,)) or shape.min() < 1:
            return None
        if noise.dtype.kind != "f" or noise.shape or not 0 <= noise < 0.5:
            return None
        sides = tuple(shape.tolist())
        patterns = _unpacked(keys.get(_PATTERNS), math.prod(sides))
        targets = _unpacked(keys[_TARGETS], outputs) if _TARGETS in keys else patterns
        if patterns is None or targets is None or targets.shape != (len(patterns), outputs):
            return None
        return cls(patterns, targets, float(noise), sides if len(sides) == 2 else None)

    def keys(self) -> dict[str, np.ndarray]:
        keys = {
            _PATTERNS: np.packbits(self.patterns, axis=1),
            _SHAPE: np.array(self.picture or self.patterns.shape[1:]),
            _NOISE: np.array(self.noise, float),
        }
        if not np.array_equal(self.targets, self.patterns):
            keys[_TARGETS] = np.packbits(self.targets, axis=1)
        return keys

    def probes(self, turns: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A noisy copy of a pattern for each turn. The patterns take turns."""
        return corrupt(self.patterns[turns % len(self.patterns)], self.noise, rng)

    def nearest(self, inputs: np.ndarray) -> np.ndarray:
        """The pattern of which each vector is a noisy copy, or -1.

        A copy is about as near as the noise makes it, and keeps most of the ones and of the zeros.
        """
        which = nearest_vectors(self.patterns, inputs)
        ones = self.patterns[which].view(bool)
        wrong = inputs != ones
        deviation = math.sqrt(self.noise * (1 - self.noise) / wrong.shape[1])
        is_copy = wrong.mean(axis=1) <= self.noise + _DEVIATIONS * deviation
        for part in (ones, ~ones):
            is_copy &= 2 * (wrong & part).sum(axis=1) <= part.sum(axis=1)
        return np.where(is_copy, which, -1)

    def recalled(self, inputs: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        """For each of the `inputs` that is a noisy pattern: whether its target came back whole."""
        which = self.nearest(inputs)
        return (outputs == self.targets[which]).all(axis=1)[which >= 0]


def _unpacked(packed: np.ndarray | None, bits: int) -> np.ndarray | None:
    rows = np.asarray(packed)
    if rows.dtype != np.uint8 or not rows.size or rows.shape[1:] != (-(-bits // 8),):
        return None
    return np.unpackbits(rows, axis=1, count=bits)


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
