"""Choosing receptive fields: from data by AOA, or by the two baselines, nearest and random.

CN i sits at `even_positions(cns, sources)[i]` and serves class i mod the number of classes.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlogy

from codonmesh.model import progress
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import as_bits
from codonmesh.model.fields import even_positions, nearest_fields, random_fields
from codonmesh.model.support import limits

METHODS = ("aoa", "nearest", "random")
# Lengths are fractions of the image's side. These are ℓ = 3 and β = 0.016 on an 8×8 image.
_REACH = 3 / 8
_WIRE_COST = 0.016 * 8
_SEEDS_PER_TAP = 16
_CANDIDATES_PER_TAP = 4
_MOST_ROWS = 1 << 14
_BLOCK_WORDS = 1 << 21
_ADAPTATION_STEPS = 200


def select_fields(
    method: str,
    bits: ArrayLike,
    labels: ArrayLike,
    *,
    cns: int,
    fan_in: int,
    sources: np.ndarray | None = None,
    seed: int | np.random.Generator = 0,
    adaptation: bool = True,
) -> np.ndarray:
    """Fields (cns, fan_in) over the columns of `bits` (vectors, inputs).

    `sources` (inputs, 2) gives each bit's position, if it has one. Without `adaptation`, "aoa"
    sorts the arcs of its graph instead of adapting them.
    """
    if method not in METHODS:
        raise InputError(f"`select` must be one of {', '.join(METHODS)}, not {method!r}")
    bits, labels, rng = as_bits(bits, name="bits"), np.asarray(labels), np.random.default_rng(seed)
    inputs = bits.shape[1]
    limits.CNS.check(cns)
    limits.Limit("the fan-in", inputs).check(fan_in)
    if labels.shape != (len(bits),):
        raise InputError(f"{len(bits)} vectors need as many labels, not shape {labels.shape}")
    if sources is not None and sources.shape != (inputs, 2):
        raise InputError(f"positions must have shape ({inputs}, 2), not {sources.shape}")
    if method == "random":
        return random_fields(cns, inputs, fan_in, rng)
    if method == "aoa":
        return _aoa_fields(_Sample(bits, labels, rng), cns, fan_in, sources, rng, adaptation)
    if sources is None:
        raise InputError('`select="nearest"` needs images; these inputs have no positions')
    return nearest_fields(even_positions(cns, sources), sources, fan_in)


def wire_length(fields: np.ndarray, sources: np.ndarray) -> float:
    """The mean distance from a CN to a bit of its field, in the units of `sources`."""
    positions = even_positions(len(fields), sources)
    return float(np.linalg.norm(sources[fields] - positions[:, None], axis=2).mean())


class _Sample:
    """Training rows, packed 64 to a word so that counting is a population count."""

    def __init__(self, bits: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> None:
        self.classes = np.unique(labels)
        if len(bits) > _MOST_ROWS:
            rows = rng.choice(len(bits), _MOST_ROWS, replace=False)
            bits, labels = bits[rows], labels[rows]
        self.rows, self.labels, self.columns = len(bits), labels, _pack(bits.T)
        self.ones = _count(self.columns)

    def members(self, cns: np.ndarray) -> np.ndarray:
        """The packed rows that belong to each CN's class."""
        return _pack(self.labels == self.classes[cns % len(self.classes), None])

    def surprise(self, rows: np.ndarray, members: np.ndarray) -> np.ndarray:
        """One cell's part of H(class | cell), in bits, from its counts of rows and of members."""
        others = rows - members
        nats = xlogy(rows, rows) - xlogy(members, members) - xlogy(others, others)
        return nats / (self.rows * np.log(2))

    def gain(
        self, rows: np.ndarray, members: np.ndarray, ones: np.ndarray, member_ones: np.ndarray
    ) -> np.ndarray:
        """What a bit tells about the class within a cell, from the cell's counts and the bit's."""
        split = self.surprise(ones, member_ones) + self.surprise(rows - ones, members - member_ones)
        return self.surprise(rows, members) - split

    def information(self, cn: int) -> np.ndarray:
        """The mutual information of each bit with one CN's class against the rest."""
        members = self.members(np.array([cn]))
        rows = np.array(self.rows)
        return self.gain(rows, _count(members), self.ones, _count(self.columns & members))


def _pack(bits: np.ndarray) -> np.ndarray:
    padded = np.zeros((len(bits), -(-bits.shape[1] // 64) * 8), np.uint8)
    padded[:, : -(-bits.shape[1] // 8)] = np.packbits(bits, axis=1)
    return padded.view(np.uint64)


def _count(words: np.ndarray) -> np.ndarray:
    return np.bitwise_count(words).sum(axis=-1, dtype=np.int32)


def _aoa_fields(
    sample: _Sample,
    cns: int,
    fan_in: int,
    sources: np.ndarray | None,
    rng: np.random.Generator,
    adaptation: bool,
) -> np.ndarray:
    inputs, classes = len(sample.columns), len(sample.classes)
    information = np.array([sample.information(cn) for cn in range(min(cns, classes))])
    if sources is not None:
        positions, side = even_positions(cns, sources), np.ptp(sources, axis=0).max() + 1
    words = _CANDIDATES_PER_TAP * fan_in * sample.columns.shape[1]
    block = max(1, _BLOCK_WORDS // max(words, inputs))
    fields = np.empty((cns, fan_in), np.int32)
    for first in progress.track(range(0, cns, block), "Choosing receptive fields"):
        some = np.arange(first, min(cns, first + block))
        if sources is not None:
            distances = np.linalg.norm(sources - positions[some, None], axis=2) / side
        else:
            # Made-up distances keep the CNs of one class from all choosing the same bits.
            distances = rng.random((len(some), inputs)) * (cns > classes)
        # The floor keeps an arc from bits that tell nothing alone, in case they are needed.
        seeds = (information[some % classes].clip(0) + 1e-9) * np.exp(-distances / _REACH)
        candidates = _candidates(sample, seeds, fan_in, adaptation)
        costs = _WIRE_COST * np.take_along_axis(distances, candidates, axis=1)
        fields[some] = _pick(sample, some, candidates, costs, fan_in)
    return fields


def _candidates(sample: _Sample, seeds: np.ndarray, fan_in: int, adaptation: bool) -> np.ndarray:
    """The donors left when each CN's arcs have competed down to a few times the fan-in."""
    from scipy import sparse

    from codonmesh.model.aoa.adapt import adapt
    from codonmesh.model.aoa.graph import make_graph

    keep = _CANDIDATES_PER_TAP * fan_in
    # Wells reads F as each input's information rate.
    rates = sample.surprise(np.array(sample.rows), sample.ones) + 1e-9
    ranked = np.argsort(-seeds * rates, axis=1, kind="stable")
    if not adaptation or keep >= len(rates):
        return ranked[:, :keep]
    np.put_along_axis(seeds, ranked[:, _SEEDS_PER_TAP * fan_in :], 0, axis=1)
    graph = make_graph(seeds, sparse.csr_array((len(seeds),) * 2), rates)
    survivors = adapt(graph, keep=keep, steps=_ADAPTATION_STEPS).graph.B.toarray()
    # Arcs that are tied never part, so a zone may still have too many.
    return np.argsort(-survivors * rates, axis=1, kind="stable")[:, :keep]


def _pick(
    sample: _Sample, cns: np.ndarray, candidates: np.ndarray, costs: np.ndarray, fan_in: int
) -> np.ndarray:
    """Greedily, the candidate that adds most to any one bit picked so far, less its wire's cost."""
    each, members = np.arange(len(cns)), sample.members(cns)[:, None]
    columns = sample.columns[candidates]
    member_columns = columns & members
    whole = np.broadcast_arrays(
        sample.rows, _count(members), sample.ones[candidates], _count(member_columns)
    )
    scores = sample.gain(*whole)
    picks = np.empty((len(cns), fan_in), np.intp)
    for tap in range(fan_in):
        picks[:, tap] = pick = (scores - costs).argmax(axis=1)
        chosen = columns[each, pick, None]
        on = [count[each, pick, None] for count in whole[2:]]
        on += [_count(columns & chosen), _count(member_columns & chosen)]
        off = [total - part for total, part in zip(whole, on, strict=True)]
        scores = np.minimum(scores, sample.gain(*on) + sample.gain(*off))
        scores[each, pick] = -np.inf
    return np.take_along_axis(candidates, picks, axis=1)
