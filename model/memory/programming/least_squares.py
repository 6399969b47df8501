"""Noise-aware least squares: a CN's tables set together, for noisy probes, by one linear solve.

A table is a sum of terms, one for each subset S of its taps: a weight times the product of those
taps, as ±1. Noise ε shrinks the mean of such a product by ρ^|S|, with ρ = 1 − 2ε, and gives it a
variance of 1 − ρ^2|S|. So the expected squared error is a ridge regression on the clean vectors.
It leaves out the covariance of terms that overlap, which averages out over many vectors; taps are
centred first, so that it does for sparse vectors too.

CNs that share taps differ only in their targets, so one matrix serves their whole group.

Subsets are numbered like addresses: the top bit stands for the first tap. Arrays cover a block of
groups, and are (groups, subsets, codons) unless they say otherwise.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model.hc import check_taps_and_vectors
from codonmesh.model.network import Level
from codonmesh.model.noise import check_noise
from codonmesh.model.sharing import largest_share
from codonmesh.model.support import limits
from codonmesh.model.support.threads import for_each, runs

TERMS = limits.Limit("one CN's table entries times the number of vectors", 1 << 28)
_BLOCK_TERMS = 1 << 19
# With no noise at all there would be no ridge, and so no single solution.
_LEAST_NOISE = 0.005
# Centring a nearly constant tap in full would put huge entries at addresses that hardly occur.
_FURTHEST_CENTRE = 0.8
_MOST_STEPS = 400
# A larger group is solved in parts, which is as quick and takes less memory.
_MOST_SOLVED_TOGETHER = 64


@dataclass(frozen=True, eq=False)
class NoisyInputs:
    """The learned vectors' bits, each centred and scaled to a mean square of 1 under noise.

    `means` (bits, vectors) are their expected values, and `signal` (bits,) the mean square of
    those. `values` (2, bits) is what a 0 and a 1 become. A subset is known by its `keys`' XOR.
    """

    means: np.ndarray
    squares: np.ndarray
    values: np.ndarray
    keys: np.ndarray

    @staticmethod
    def under_noise(bits: np.ndarray, noise: float) -> "NoisyInputs":
        check_noise(noise)
        shrink = 1 - 2 * max(noise, _LEAST_NOISE)
        average = shrink * (2 * bits.mean(axis=0) - 1)
        centre = average.clip(-_FURTHEST_CENTRE, _FURTHEST_CENTRE)
        deviation = np.sqrt(1 - 2 * average * centre + centre**2)
        signs = np.array([[-1], [1]])
        low, high = ((shrink * signs - centre) / deviation).astype(np.float32)[..., None]
        means = np.ascontiguousarray(np.where(bits.T, high, low))
        values = ((signs - centre) / deviation).astype(np.float32)
        keys = np.random.default_rng(0).integers(1 << 63, size=bits.shape[1:])
        squares = means**2 + ((1 - shrink**2) / deviation**2).astype(np.float32)[:, None]
        return NoisyInputs(means, squares, values, keys)


@dataclass(frozen=True, eq=False)
class SolvedBlock:
    """A solved block, with S CNs in a group. `terms` is (groups, subsets, codons, vectors).

    `weights` is (groups, S, subsets, codons), `bias` (groups, S), `residual` (groups, S, vectors).
    `owners` counts the codons that hold each subset; they split its weight equally.
    """

    terms: np.ndarray
    power: np.ndarray
    owners: np.ndarray
    weights: np.ndarray
    bias: np.ndarray
    residual: np.ndarray


def least_squares_level(
    taps: ArrayLike, inputs: ArrayLike, targets: ArrayLike, *, noise: float = 0.1, winners: int = 0
) -> Level:
    """A real-valued level whose sums come nearest to targets of ±1 when inputs carry `noise`.

    The arrays are those of `hc_level`.
    """
    taps, inputs, targets = check_taps_and_vectors(taps, inputs, targets)
    solver = Solver(taps, inputs, targets, noise)
    tables, bias = np.empty(solver.shape, np.float32), np.empty(solver.shape[0])

    def solve(cns: slice) -> None:
        tables[cns], bias[cns] = solver.solve(np.arange(cns.start, cns.stop))

    for_each(solve, runs(len(tables), solver.block), "Solving for tables")
    return Level(taps, tables, bias, winners)


class Solver:
    """Gives the tables of any CNs of a level on demand, best a `block` of them at a time."""

    def __init__(
        self, taps: np.ndarray, inputs: np.ndarray, targets: np.ndarray, noise: float
    ) -> None:
        cns, (groups, codons, order) = targets.shape[1], taps.shape
        self.taps, self.shape, self._sharing = taps, (cns, codons, 1 << order), cns // groups
        self._share = share = largest_share([self._sharing], _MOST_SOLVED_TOGETHER)
        self._step = _groups_at_once(codons << order, len(inputs), share)
        self.block = self._step * share
        self._inputs = NoisyInputs.under_noise(inputs, noise)
        self._targets = targets.T.reshape(cns // share, share, -1)

    def solve(self, cns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The tables and the biases of these CNs, which are in rising order."""
        parts, part = np.unique(cns // self._share, return_inverse=True)
        tables, bias = np.empty((len(cns), *self.shape[1:]), np.float32), np.empty(len(cns))
        for some in runs(len(parts), self._step):
            taps = self.taps[parts[some] * self._share // self._sharing]
            fit = fit_block(taps, self._inputs, self._targets[parts[some]])
            wanted = slice(*np.searchsorted(part, [some.start, some.stop]))
            places = part[wanted] - some.start, cns[wanted] % self._share
            tables[wanted] = _tables(fit.weights, taps, self._inputs)[places]
            bias[wanted] = fit.bias[places]
        return tables, bias


def blocks(groups: int, entries: int, vectors: int, width: int = 0) -> list[slice]:
    """Runs of groups, of `entries` table entries to a CN, few enough to work on at once."""
    return runs(groups, _groups_at_once(entries, vectors, width))


def _groups_at_once(entries: int, vectors: int, width: int) -> int:
    TERMS.check(entries * vectors)
    return max(1, _BLOCK_TERMS // (entries * max(vectors, width)))


def over_subsets(values: np.ndarray, taps: np.ndarray, combine: np.ufunc) -> np.ndarray:
    """Combine `values` (bits, ...) over each subset of a codon: (groups, subsets, codons, ...)."""
    groups, codons, order = taps.shape
    result = np.empty((groups, 1 << order, codons, *values.shape[1:]), values.dtype)
    result[:, 0] = combine.identity
    for bit in range(order):
        tap = values.take(taps[:, None, :, order - 1 - bit], axis=0)
        combine(result[:, : 1 << bit], tap, out=result[:, 1 << bit : 2 << bit])
    return result


def fit_block(
    taps: np.ndarray, inputs: NoisyInputs, targets: np.ndarray, slack: float = 3e-3
) -> SolvedBlock:
    """Solve for groups with `taps` (groups, codons, order) and `targets` (groups, S, vectors)."""
    groups, share, vectors = targets.shape
    terms = over_subsets(inputs.means, taps, np.multiply)
    usable = _usable(taps)
    owners = _owners(over_subsets(inputs.keys, taps, np.bitwise_xor) * usable)
    power = _summed_products(inputs.squares, taps)
    ridge = (power - np.einsum("nscv,nscv->nsc", terms, terms)) * owners
    freedom = np.divide(1, ridge, out=np.zeros_like(ridge), where=usable)
    matrix, signs = terms.reshape(groups, -1, vectors), 2 * targets.astype(np.float32) - 1
    weights = _solve(matrix, freedom.reshape(groups, 1, -1), signs, slack)
    missing = signs - weights @ matrix
    bias = missing.mean(axis=2)
    weights = weights.reshape(groups, share, *ridge.shape[1:])
    return SolvedBlock(terms, power, owners, weights, bias, missing - bias[..., None])


def _summed_products(values: np.ndarray, taps: np.ndarray) -> np.ndarray:
    """Each subset's product of `values` (bits, vectors), summed over the vectors."""
    # Pairing the subsets of a codon's two halves spares making the products of the whole.
    upper, lower = (over_subsets(values, half, np.multiply) for half in np.array_split(taps, 2, 2))
    pairs = upper.transpose(0, 2, 1, 3) @ lower.transpose(0, 2, 3, 1)
    return pairs.reshape(*taps.shape[:2], -1).swapaxes(1, 2)


def _usable(taps: np.ndarray) -> np.ndarray:
    """Which subsets get a weight: not the empty one, nor one with the repeat of an earlier tap."""
    order = taps.shape[2]
    repeats = np.zeros(taps.shape[:2], np.int32)
    for later in range(1, order):
        for earlier in range(later):
            repeats |= (taps[..., later] == taps[..., earlier]) * np.int32(1 << order - 1 - later)
    subsets = np.arange(1 << order, dtype=np.int32)[:, None]
    return (subsets & repeats[:, None] == 0) & (subsets > 0)


def _owners(keys: np.ndarray) -> np.ndarray:
    """How often each key occurs in its group."""
    size = keys[0].size
    # A key's low bits give way to its place, so that a plain sort does for the slower argsort.
    places = (1 << size.bit_length()) - 1
    ranked = np.sort(keys.reshape(-1, size) & ~places | np.arange(size), axis=1)
    fresh = np.ones(ranked.shape, bool)
    fresh[:, 1:] = ranked[:, 1:] ^ ranked[:, :-1] > places
    runs = np.diff(np.flatnonzero(fresh), append=fresh.size)
    owners = np.empty(keys.size, np.float32)
    owners[((ranked & places) + np.arange(0, keys.size, size)[:, None]).ravel()] = runs.repeat(runs)
    return owners.reshape(keys.shape)


def _solve(matrix: np.ndarray, freedom: np.ndarray, signs: np.ndarray, slack: float) -> np.ndarray:
    """Ridge regressions with a free constant, by conjugate gradients; `freedom` is 1/ridge.

    Scaled by the ridge, the system is the identity plus a matrix whose rank is at most the number
    of vectors. So a few steps do, whether vectors or weights are the more numerous.
    """
    root = np.sqrt(freedom)

    def correlate(values: np.ndarray) -> np.ndarray:
        centred = values - values.mean(axis=2, keepdims=True)
        return root * (centred @ matrix.mT)

    gradient = correlate(signs)
    solution, direction = np.zeros_like(gradient), gradient.copy()
    size = np.vecdot(gradient, gradient)
    enough = slack**2 * np.minimum(size, signs.shape[2])
    for _ in range(_MOST_STEPS):
        going = size > enough + 1e-12
        if not going.any():
            break
        image = direction + correlate((root * direction) @ matrix)
        step = np.divide(size, np.vecdot(direction, image), out=np.zeros_like(size), where=going)
        solution += step[..., None] * direction
        gradient -= step[..., None] * image
        before, size = size, np.vecdot(gradient, gradient)
        direction *= np.divide(size, before, out=np.zeros_like(size), where=going)[..., None]
        direction += gradient
    return root * solution


def _tables(weights: np.ndarray, taps: np.ndarray, inputs: NoisyInputs) -> np.ndarray:
    """Sum the terms at each address, one tap at a time: (groups, S, codons, entries)."""
    tables = weights.transpose(2, 0, 1, 3).copy()
    for position in range(taps.shape[2]):
        without, holding = tables.reshape(1 << position, 2, -1, *tables.shape[1:]).swapaxes(0, 1)
        low, high = inputs.values[:, taps[:, None, :, position]]
        without[:], holding[:] = without + holding * low, without + holding * high
    return tables.transpose(1, 2, 3, 0)
