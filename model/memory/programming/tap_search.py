"""Tap search: moving each codon's taps, within its CN's field, to where they explain the most.

A round solves the least squares, then offers every codon the best replacement for one of its taps.
One matrix product scores the whole field for all the codons, against what the fit left over.
CNs that share taps move them together, to where they explain the most for all of them.
Subsets and shapes are those of `least_squares`; the tap on offer is always a codon's first.
"""

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model import progress
from codonmesh.model.errors import InputError
from codonmesh.model.hc import check_taps_and_vectors
from codonmesh.model.memory.programming.least_squares import (
    NoisyInputs,
    SolvedBlock,
    blocks,
    fit_block,
    over_subsets,
)
from codonmesh.model.support import limits

SCORES = limits.Limit("one CN's table entries times its fan-in, for tap search,", 1 << 28)
ROUNDS = 24
_SHORTLIST = 4
# Taps are ranked just as well by a rough fit.
_SLACK = 0.05


def search_taps(
    fields: ArrayLike,
    taps: ArrayLike,
    inputs: ArrayLike,
    targets: ArrayLike,
    *,
    noise: float = 0.1,
    rounds: int = ROUNDS,
) -> np.ndarray:
    """Better taps for `least_squares_level`, starting from `taps` (G, c, order).

    Group i takes its new taps from `fields[i]`, so its fan-in and its wires stay within that field.
    """
    taps, inputs, targets = check_taps_and_vectors(taps, inputs, targets)
    fields, (groups, codons, order) = np.asarray(fields), taps.shape
    if fields.ndim != 2 or len(fields) != groups:
        raise InputError("each set of taps needs a field of its own")
    check_taps_and_vectors(fields[:, :, None], inputs, targets)
    SCORES.check(fields.shape[1] * codons << order)
    wanted = targets.T.reshape(groups, -1, len(targets))
    parts = blocks(groups, codons << order, len(inputs), max(fields.shape[1], wanted.shape[1]))
    noisy, found = NoisyInputs.under_noise(inputs, noise), taps.astype(np.int32)
    with progress.task("Searching for taps", len(parts) * rounds) as advance:
        for some in parts:
            for _ in range(rounds):
                turned = np.roll(found[some], 1, axis=2)
                found[some] = _improve(fields[some], turned, noisy, wanted[some])
                advance(1)
    return found


def _improve(
    fields: np.ndarray, taps: np.ndarray, inputs: NoisyInputs, targets: np.ndarray
) -> np.ndarray:
    """Replace each first tap for which the field holds one that lowers the squared error more."""
    fit = fit_block(taps, inputs, targets, _SLACK)
    worth = (fit.weights**2).sum(axis=1) * fit.power * (fit.owners == 1)
    choice, gain = _best_offers(fields, taps, fit, inputs)
    profit = gain - worth[:, worth.shape[1] // 2 :].sum(axis=1)
    # Codons that moved to one bit together would each count on explaining the same error.
    group, highest = np.arange(len(taps))[:, None], np.zeros(fields.shape, profit.dtype)
    np.maximum.at(highest, (group, choice), profit)
    moving = (profit > 0) & (profit == highest[group, choice])
    taps[moving, 0] = fields[group, choice][moving]
    return taps


def _best_offers(
    fields: np.ndarray, taps: np.ndarray, fit: SolvedBlock, inputs: NoisyInputs
) -> tuple[np.ndarray, np.ndarray]:
    """For each codon, the best new first tap as a place in the field, and the error it removes."""
    groups, subsets, codons, vectors = fit.terms.shape
    kept = slice(subsets // 2)
    terms, means = fit.terms[:, kept].reshape(groups, -1, vectors), inputs.means[fields]
    gains = np.zeros((groups, subsets // 2, codons, fields.shape[1]), np.float32)
    for residual in fit.residual.swapaxes(0, 1):
        of_one_cn = terms @ (means * residual[:, None]).swapaxes(1, 2)
        gains += np.square(of_one_cn, out=of_one_cn).reshape(gains.shape)
    gains /= fit.power[:, kept, :, None]
    present = over_subsets(inputs.keys, taps, np.bitwise_xor)
    within = (taps.transpose(2, 0, 1)[..., None] == fields[:, None]).any(axis=0)
    gains[:, 0] *= ~within.any(axis=1, keepdims=True)
    # A subset that the group has already gains nothing. Only the likeliest offers are checked.
    count = min(_SHORTLIST, fields.shape[1])
    rough = np.where(within, -1, gains.sum(axis=1))
    short = np.argpartition(rough, -count, axis=2)[..., -count:]
    offered = inputs.keys[np.take_along_axis(fields[:, None], short, axis=2)]
    new = ~_contains(present, present[:, kept, :, None] ^ offered[:, None])
    gain = (np.take_along_axis(gains, short[:, None], axis=3) * new).sum(axis=1)
    gain[np.take_along_axis(within, short, axis=2)] = 0
    best = gain.argmax(axis=2, keepdims=True)
    return np.take_along_axis(short, best, axis=2)[..., 0], gain.max(axis=2)


def _contains(present: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Whether each `wanted` key is among those `present` in the same group."""
    group = np.arange(len(present))[:, None]
    # Mixing in the group's number lets one sorted list serve the whole block.
    known = np.sort(present.reshape(len(group), -1) ^ group, axis=None)
    keys = wanted.reshape(len(group), -1) ^ group
    return (known.take(np.searchsorted(known, keys), mode="clip") == keys).reshape(wanted.shape)
