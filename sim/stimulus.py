"""Vectors for checking a design when the user brings none, chosen to read many table entries."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from codonmesh.model.evaluate import addresses, updates
from codonmesh.model.fixed_point import FixedPoint
from codonmesh.model.memory import shape_patterns
from codonmesh.model.metadata import metadata_of
from codonmesh.model.network import Network
from codonmesh.model.shape import Shape
from codonmesh.model.support.limits import Limit
from codonmesh.model.tasks.bits import Memory

LEAST_PROBES = 2
VECTORS = Limit("the number of vectors", 1 << 20)
VECTOR_BITS = Limit("the number of bits in all vectors", 1 << 30)
RESULT_SUMS = Limit("the number of sums in all results", 1 << 26)
_MOST_CHOSEN = 4096
_CANDIDATES = 4
# Coverage is judged on a sample of each level's codons, and in a vector's first cycles.
_SAMPLED_CODONS = 1024
_JUDGED_CYCLES = 32
_FRUITLESS_ROUNDS = 32
_LARGEST_BATCH = 64
_BITS_DRAWN_AT_ONCE = 1 << 24
_COMPARATOR_REPEATS = 8
_NEAR_FRACTION, _GAP_FRACTION = 0.6, 0.2


def check_size(network: Network, count: int, where: str) -> None:
    """Refuse more vectors than a simulation can hold."""
    VECTORS.check(count, where)
    VECTOR_BITS.check(count * network.inputs, where)
    RESULT_SUMS.check(count * network.outputs, where)


def default_vectors(
    network: Network,
    shape: Shape | None,
    count: int,
    seed: int,
    *,
    cycles: float = 0,
    after: np.ndarray | None = None,
    fixed: FixedPoint | None = None,
) -> np.ndarray:
    """Random bits of several densities, or with a `shape` only noisy probes of its patterns.

    Each is the one of a few candidates that reads most new entries for its cycles. After `count`,
    more follow as long as they read new entries and all together run no more than `cycles`.
    Entries that the vectors `after` read are not new. For hardware with a `fixed` encoder, all are
    that encoder's words, and what is left of `cycles` goes to words that try its comparators.
    """
    width = fixed.word_bits if fixed else network.inputs
    if not count and cycles < 1:
        return np.zeros((0, width), np.uint8)
    check_size(network, max(1, count), "`vectors`")
    VECTOR_BITS.check(max(1, count) * width, "`vectors`")
    rng = np.random.default_rng(seed)
    if shape:
        patterns = shape_patterns(shape)
        return Memory(patterns, patterns).probes(np.arange(count), rng)
    sample = _SampledCodons(network, fixed, rng)
    seen = np.zeros(sample.entries, bool)
    if after is not None:
        seen[np.concatenate(sample.reads(after[:_MOST_CHOSEN])[0])] = True
    chosen: list[np.ndarray] = []
    fruitless = 0
    for vector, gain, cost in _best_candidates(sample, seen, rng):
        if len(chosen) < count or (gain and cost <= cycles):
            chosen.append(vector)
            cycles -= cost
        elif cost > cycles:
            break
        fruitless = 0 if gain else fruitless + 1
        if len(chosen) >= _MOST_CHOSEN or (len(chosen) >= count and fruitless >= _FRUITLESS_ROUNDS):
            break
    if fixed and (room := int(min(cycles / cost, _MOST_CHOSEN - len(chosen)))) > 0:
        chosen += list(_comparator_words(fixed, room, rng))
    vectors = np.empty((max(count, len(chosen)), width), np.uint8)
    vectors[: len(chosen)] = np.reshape(chosen, (-1, width))
    step = max(1, _BITS_DRAWN_AT_ONCE // width)
    for first in range(len(chosen), count, step):
        vectors[first : first + step] = _candidates(sample, min(step, count - first), rng)
    return vectors


def noisy_patterns(network: Network, most: int, seed: int) -> np.ndarray:
    """A probe for each of a memory's patterns, up to `most`. Other networks have none."""
    if not (memory := metadata_of(network).memory):
        return np.zeros((0, network.inputs), np.uint8)
    count = min(most, max(LEAST_PROBES, len(memory.patterns)))
    # A stream of its own, so that these probes are never those that the memory learned from.
    return memory.probes(np.arange(count), np.random.default_rng([seed, 3]))


def _candidates(sample: "_SampledCodons", count: int, rng: np.random.Generator) -> np.ndarray:
    if sample.fixed:
        return _random_words(sample.fixed, count, rng)
    # Even odds suit the first level. Others reach the states that deeper levels seldom see.
    density = rng.choice([0.5, 0.5, 0.5, 0.5, 0.1, 0.25, 0.75, 0.9], (count, 1))
    return (rng.random((count, sample.network.inputs), np.float32) < density).view(np.uint8)


def _random_words(fixed: FixedPoint, count: int, rng: np.random.Generator) -> np.ndarray:
    """Most codes are on a level that the encoder tests for, or next to one. The others are any."""
    source, shape = fixed.encoder.source, (count, fixed.encoder.width)
    tests = np.bincount(source, minlength=shape[1])
    picked = np.cumsum(tests) - 1 - (rng.random(shape) * tests).astype(int)
    near = fixed.level[np.argsort(source)][picked] - rng.integers(2, size=shape)
    is_near = (tests > 0) & (rng.random(shape) < _NEAR_FRACTION)
    codes = np.where(is_near, near.clip(min=0), rng.integers(1 << fixed.widths, size=shape))
    return fixed.pack(codes, rng.random(shape) < _GAP_FRACTION)


def _comparator_words(fixed: FixedPoint, most: int, rng: np.random.Generator) -> np.ndarray:
    """Words with each level, the code below, and the level with each one bit inverted.

    Those show any one wrong gate in a comparator. A wrong input bit need not change what a table
    gives, so each code comes several times, beside other codes of the other columns.
    """
    tried = []
    for column, width in enumerate(fixed.widths.tolist()):
        levels = np.unique(fixed.level[fixed.encoder.source == column])[:, None]
        codes = np.hstack([levels, levels - 1, levels ^ 1 << np.arange(width)])
        tried.append(np.union1d(codes.clip(0, (1 << width) - 1), 0))
    count = min(most, _COMPARATOR_REPEATS * max(map(len, tried)))
    codes = np.column_stack([rng.permutation(np.resize(rng.permutation(c), count)) for c in tried])
    return fixed.pack(codes, np.zeros(codes.shape, bool))


class _SampledCodons:
    """Some codons of each level, whose entries are numbered in one run."""

    def __init__(
        self, network: Network, fixed: FixedPoint | None, rng: np.random.Generator
    ) -> None:
        self.fixed = fixed
        self._judged = replace(network, cycles=min(network.cycles, _JUDGED_CYCLES + 1))
        self.network, self._taps, self._firsts, self.entries = network, [], [], 0
        for level in network.levels:
            taps = level.taps.reshape(-1, level.order)
            taps = taps[rng.permutation(len(taps))[:_SAMPLED_CODONS]]
            self._taps.append(taps)
            self._firsts.append(self.entries + (np.arange(len(taps)) << level.order))
            self.entries += len(taps) << level.order

    def reads(self, vectors: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
        """The sampled entries that each vector reads, and the cycles that it runs."""
        parts: list[list[np.ndarray]] = [[] for _ in vectors]
        cycles = np.zeros(len(vectors), int)
        bits = self.fixed.input_bits(vectors) if self.fixed else vectors
        for update in updates(self._judged, bits):
            cycles[update.vectors] = update.cycle
            if update.cycle <= _JUDGED_CYCLES:
                entries = addresses(self._taps[update.level], update.state).T
                entries = entries + self._firsts[update.level]
                for vector, row in zip(update.vectors, entries, strict=True):
                    parts[vector].append(row)
        # A vector that has not settled by now may never do so.
        cycles[cycles > _JUDGED_CYCLES] = self.network.cycles
        return list(map(np.concatenate, parts)), cycles


def _best_candidates(
    sample: _SampledCodons, seen: np.ndarray, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, int, int]]:
    """For ever: a vector, the sampled entries that it is the first to read, and its cycles."""
    done = 0
    while True:
        rounds = min(max(4, done), _LARGEST_BATCH)
        vectors = _candidates(sample, rounds * _CANDIDATES, rng)
        reads, cycles = sample.reads(vectors)
        for rivals in np.arange(len(vectors)).reshape(rounds, -1):
            gains = np.array([len(np.unique(reads[one][~seen[reads[one]]])) for one in rivals])
            best = (gains / cycles[rivals]).argmax()
            seen[reads[rivals[best]]] = True
            yield vectors[rivals[best]], int(gains[best]), int(cycles[rivals[best]])
        done += rounds
