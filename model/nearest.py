"""The paper's ideal CN (section 3.1): one codon over the whole field, a nearest-neighbour decoder.

Its table would have 2^fan-in entries, so the learned vectors stand in for it.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import as_bits
from codonmesh.model.support.words import counted

_BLOCK_PAIRS = 1 << 22


def nearest_vectors(learned: ArrayLike, probes: ArrayLike) -> np.ndarray:
    """For each probe, the index of the first of the learned vectors that are nearest to it."""
    return np.concatenate([block.argmax(axis=1) for block in _agreements(learned, probes)])


def ideal_codon(learned: ArrayLike, targets: ArrayLike, probes: ArrayLike) -> np.ndarray:
    """The mean of the `targets` (vectors, N) of the nearest learned vectors, (probes, N).

    The ideal CN fires where this is at least 0.5.
    """
    wanted = as_bits(targets, name="targets").astype(np.float32)
    count = len(as_bits(learned, name="learned vectors"))
    if len(wanted) != count:
        raise InputError(f"got {counted(count, 'vector')}, but {counted(len(wanted), 'target')}")
    ties = (block == block.max(axis=1, keepdims=True) for block in _agreements(learned, probes))
    return np.concatenate([tied @ wanted / tied.sum(axis=1, keepdims=True) for tied in ties])


def _agreements(learned: ArrayLike, probes: ArrayLike) -> Iterator[np.ndarray]:
    """Blocks (probes, learned) of scores that rise by one as the Hamming distance falls by one."""
    known = as_bits(learned, name="learned vectors").astype(np.float32)
    asked = as_bits(probes, known.shape[1], "probes")
    ones, step = known.sum(axis=1), max(1, _BLOCK_PAIRS // len(known))
    for first in range(0, len(asked), step):
        yield 2 * (asked[first : first + step] @ known.T) - ones
