"""Small codons, whose addresses the learned vectors must share (sections 3.2 and 3.3).

`utilisation` is b, `order` f_c, `codons` c, `vectors` m and `noise` ε. Codons vote, and err
independently of each other: the paper's two simplifications.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from codonmesh.model.errors import InputError
from codonmesh.model.theory.channel import code_utilisation, decoding_error_bound
from codonmesh.model.theory.ranges import within

_DOUBLINGS = 53


def compression_error(utilisation: ArrayLike, activity: ArrayLike = 0.5) -> np.ndarray:
    """p̄_c exactly (eq 26): the mean fraction of an address's b vectors that are outvoted."""
    count, ones = within(utilisation, "the utilisation", 1), within(activity, "the activity", 0, 1)
    if (odd := count[count % 1 != 0]).size:
        raise InputError(f"the exact compression error needs a whole utilisation, not {odd[0]:g}")

    def outvoted(chance: np.ndarray, most: np.ndarray) -> np.ndarray:
        # Σ k/b·B_k(b, q) up to k = most is q times the chance of under `most` in b − 1 trials.
        return chance * np.where(most > 0, special.betainc(count - most, most, 1 - chance), 0)

    return outvoted(ones, count // 2) + outvoted(1 - ones, (count - 1) // 2)


def normal_compression_error(utilisation: ArrayLike) -> np.ndarray:
    """p̄_c by the normal approximation (eq 30), for balanced targets. It is 0 when b < 1."""
    count = within(utilisation, "the utilisation", 0)
    return (count >= 1) * (0.5 - 1 / np.sqrt(2 * np.pi * np.maximum(count, 1)))


def noisy_codon_error(compression: ArrayLike, order: ArrayLike, noise: ArrayLike) -> np.ndarray:
    """Eq 31: a codon errs by `compression` if its address arrives intact, and otherwise guesses."""
    intact = (1 - within(noise, "the noise", 0, 1)) ** within(order, "the order", 1)
    return intact * within(compression, "the compression error", 0, 1) + (1 - intact) / 2


def codon_error(vectors: ArrayLike, order: ArrayLike, noise: ArrayLike) -> np.ndarray:
    """Theorem 4: one codon's error, by eq 31 with compression and by eq 32's bound without."""
    utilisation = code_utilisation(vectors, order)
    crowded = noisy_codon_error(normal_compression_error(utilisation), order, noise)
    return np.where(utilisation >= 1, crowded, decoding_error_bound(vectors, order, noise, 1))[()]


def majority_margin(codons: ArrayLike, error: ArrayLike) -> np.ndarray:
    """Eq 33's lower limit z, for codons that each err with the chance `error`."""
    codons, error = within(codons, "the number of codons", 1), within(error, "the error", 0, 1)
    deviation = np.sqrt(codons * error * (1 - error))
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(error == 0, np.inf, (codons / 2 - codons * error - 0.5) / deviation)[()]


def majority_error(codons: ArrayLike, error: ArrayLike) -> np.ndarray:
    """P_c (eq 33): the chance that the wrong codons win the vote."""
    return special.ndtr(-majority_margin(codons, error))


def cn_error(
    vectors: ArrayLike, codons: ArrayLike, order: ArrayLike, noise: ArrayLike
) -> np.ndarray:
    """A CN's output noise: eq 30 into eq 31 into eq 33, the chain behind Tables I and II."""
    compression = normal_compression_error(code_utilisation(vectors, order))
    return majority_error(codons, noisy_codon_error(compression, order, noise))


def combined_error(transmission: ArrayLike, compression: ArrayLike) -> np.ndarray:
    """Eq 34: the chance that either of two independent errors strikes."""
    first, second = (within(error, "an error", 0, 1) for error in (transmission, compression))
    return first + second - first * second


def capacity_bound(
    codons: ArrayLike, order: ArrayLike, noise: ArrayLike, output_noise: ArrayLike | None = None
) -> np.ndarray:
    """Def 15: the most vectors for which `cn_error` is within `output_noise`, by default ε."""
    allowed = within(noise if output_noise is None else output_noise, "the output noise", 0, 0.5)
    held = np.zeros(np.broadcast(codons, order, noise, allowed).shape, np.int64)
    for bit in reversed(range(_DOUBLINGS)):
        held += (cn_error(held + (1 << bit), codons, order, noise) <= allowed) * (1 << bit)
    return held[()]


def graded_capacity(
    fan_in: ArrayLike,
    codons: ArrayLike,
    order: ArrayLike,
    noise: ArrayLike,
    output_noise: ArrayLike | None = None,
) -> np.ndarray:
    """An estimate, not the paper's, of what graded HC codons really hold.

    Each subset S of a codon's taps carries a signal of (1 − 2ε)^|S| and crosstalk that grows as √m.
    Codons that tap the same bit repeat its crosstalk; larger subsets are taken to be unshared.
    """
    allowed = within(noise if output_noise is None else output_noise, "the output noise", 0, 0.5)
    codons, order = within(codons, "the number of codons", 1), within(order, "the order", 1)
    signal = codons * ((2 - 2 * within(noise, "the noise", 0, 0.5)) ** order - 1)
    uses = np.maximum(1, codons * order / within(fan_in, "the fan-in", 1))
    crosstalk = codons * (order * uses + 2**order - 1 - order)
    return (signal / special.ndtri(allowed)) ** 2 / crosstalk
