"""The arithmetic behind the digits of Table I and Table II, shortcuts included.

The paper does not state it; this reading gives every printed digit. It serves only to reproduce
those tables: `compression.cn_error` and `compression.capacity_bound` are the clean forms.
"""

import numpy as np

from codonmesh.model.errors import InputError
from codonmesh.model.support.words import counted
from codonmesh.model.theory.channel import code_utilisation
from codonmesh.model.theory.compression import (
    compression_error,
    majority_margin,
    noisy_codon_error,
    normal_compression_error,
)

_STEP, _END = 0.1, 3.0
_LARGEST_EXACT = 30
_FIRST_GUESS = 16
_NEAR_ENOUGH = 0.01
_MOST_GUESSES = 100


def tabulated_error(vectors: int, codons: int, order: int, noise: float) -> float:
    """Eq 33 as a sum of rectangles 0.1 wide that stops at 3, with eq 26 for b up to 30."""
    utilisation = float(code_utilisation(vectors, order))
    if utilisation > _LARGEST_EXACT:
        compression = normal_compression_error(utilisation)
    else:
        compression = compression_error(max(1, utilisation // 2 * 2))
    margin = float(majority_margin(codons, noisy_codon_error(compression, order, noise)))
    points = np.arange(min(margin, _END), _END, _STEP)
    return float(_STEP * np.exp(-(points**2) / 2).sum() / np.sqrt(2 * np.pi))


def tabulated_capacity(codons: int, order: int, noise: float) -> int:
    """Double m from 16, then bisect, and stop at the first m whose error is within 0.01 below ε."""
    low, high, vectors = 0, 0, _FIRST_GUESS
    for _ in range(_MOST_GUESSES):
        error = tabulated_error(vectors, codons, order, noise)
        if noise - _NEAR_ENOUGH < error <= noise:
            return vectors
        low, high = (low, vectors) if error > noise else (vectors, high)
        vectors = (low + high) // 2 if high else 2 * vectors
    raise InputError(
        f"the paper's search finds no capacity for {counted(codons, 'codon')} of order {order}"
    )
