"""Programming by the paper's rule: each entry is its address's information certainty, HC (Def 14).

`taps` is (G, c, order) and indexes the columns of `inputs`, (vectors, bits). `targets` is
(vectors, N): the bit that each CN should give for each vector.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model import progress
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import addresses, as_bits, as_state
from codonmesh.model.network import Level
from codonmesh.model.support import limits
from codonmesh.model.support.words import counted

PROGRAMMED_ENTRIES = limits.Limit("the number of table entries to program", 1 << 28)
_BATCH_VECTORS = 8192
_BLOCK = 1 << 17
_COUNTED_ENTRIES = 1 << 22

Unseen = Literal["nearest", "zero"]


@dataclass(frozen=True, eq=False)
class Counts:
    """Eq 5. Of the vectors that reach each address, `seen` (G, c, 2^order) is n⁰ + n¹ and `ones`
    (N, c, 2^order) is n¹. Counts of the same taps add, so vectors can be learned in parts."""

    ones: np.ndarray
    seen: np.ndarray

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.ones + other.ones, self.seen + other.seen)


def check_taps_and_vectors(
    taps: ArrayLike, inputs: ArrayLike, targets: ArrayLike
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Check that taps, inputs and targets agree, for any method of programming."""
    taps, inputs, targets = np.asarray(taps), as_bits(inputs), as_bits(targets, name="targets")
    if len(inputs) != len(targets):
        raise InputError(
            f"got {counted(len(inputs), 'vector')}, but {counted(len(targets), 'target')}"
        )
    if taps.ndim != 3 or not taps.size or taps.dtype.kind not in "iu":
        raise InputError(f"taps must be integers of shape (G, codons, order), not {taps.shape}")
    if targets.shape[1] % len(taps):
        raise InputError(
            f"{len(taps)} groups of taps do not divide {counted(targets.shape[1], 'CN')}"
        )
    for tap in (taps.min(), taps.max()):
        if not 0 <= tap < inputs.shape[1]:
            raise InputError(f"tap {tap} is outside the inputs' bits 0 to {inputs.shape[1] - 1}")
    limits.ORDER.check(taps.shape[2])
    PROGRAMMED_ENTRIES.check(targets.shape[1] * taps.shape[1] << taps.shape[2])
    return taps, inputs, targets


def hc_level(
    taps: ArrayLike,
    inputs: ArrayLike,
    targets: ArrayLike,
    *,
    unseen: Unseen = "nearest",
    voting: bool = False,
    winners: int = 0,
) -> Level:
    """A real-valued level programmed by the HC rule.

    Graded codons give HC, and a CN's threshold is c times the mean of its targets. With `voting`
    (section 3.3) a codon gives 1 where HC ≥ 0.5, and the threshold is c/2. With `winners` the
    threshold is global (Def 12), so CNs have none of their own.
    """
    taps, inputs, targets = check_taps_and_vectors(taps, inputs, targets)
    sharing = targets.shape[1] // len(taps)
    tables = np.empty((targets.shape[1], taps.shape[1], 1 << taps.shape[2]))
    fraction = np.empty(len(tables))
    # Counts take twice the room of tables, so only a part of a large level's are held at once.
    step = max(1, _COUNTED_ENTRIES // tables[:sharing].size)
    for group in range(0, len(taps), step):
        cns = slice(group * sharing, (group + step) * sharing)
        counts = _count(taps[group : group + step], inputs, targets[:, cns])
        tables[cns] = hc_tables(counts, unseen)
        fraction[cns] = counts.ones[:, 0].sum(axis=1) / len(inputs)
    # A CN whose targets never vary would otherwise sit exactly on its threshold.
    fraction[(fraction == 0) | (fraction == 1)] = 0.5
    if voting:
        tables, fraction = (tables >= 0.5).astype(np.float64), np.full_like(fraction, 0.5)
    return Level(taps, tables, None if winners else -tables.shape[1] * fraction, winners)


def hc_counts(taps: ArrayLike, inputs: ArrayLike, targets: ArrayLike) -> Counts:
    """Count the learned vectors at each address (eq 5)."""
    return _count(*check_taps_and_vectors(taps, inputs, targets))


def _count(taps: np.ndarray, inputs: np.ndarray, targets: np.ndarray) -> Counts:
    sharing = targets.shape[1] // len(taps)
    if sharing > 1:
        rows, kinds = _distinct_rows(targets)
        # Few distinct targets, as with classes, let one count serve all the CNs that share taps.
        if len(rows) <= 2 * sharing:
            by_kind = _histogram(taps, inputs, kinds[None], len(rows))
            wanted = rows.T.reshape(len(taps), 1, sharing, -1).astype(np.float64)
            ones = (wanted @ by_kind).swapaxes(1, 2).astype(np.int32, order="C")
            return Counts(ones.reshape(-1, *ones.shape[2:]), by_kind.sum(axis=2, dtype=np.int32))
    by_bit = _histogram(np.repeat(taps, sharing, axis=0), inputs, targets.T, 2)
    return Counts(by_bit[:, :, 1], by_bit[::sharing, :, 0] + by_bit[::sharing, :, 1])


def hc_tables(counts: Counts, unseen: Unseen = "nearest") -> np.ndarray:
    """HC at each address (eq 6), (N, c, 2^order).

    An address that no vector reached holds the mean HC of the nearest that one did (eq 7), or
    with `unseen="zero"` the 0 of eq 6.
    """
    if unseen not in ("nearest", "zero"):
        raise InputError(f"unseen must be nearest or zero, not {unseen!r}")
    groups, codons, entries = counts.seen.shape
    tables = counts.ones.reshape(groups, -1, codons, entries) / np.maximum(counts.seen, 1)[:, None]
    if unseen == "nearest":
        group, codon = np.nonzero(~counts.seen.all(axis=2))
        step = max(1, _BLOCK // (entries * tables.shape[1]))
        for first in progress.track(range(0, len(group), step), "Filling unseen addresses"):
            some = group[first : first + step], codon[first : first + step]
            gapped = some[0], slice(None), some[1]
            tables[gapped] = _fill(tables[gapped].T.copy(), counts.seen[some].T[:, None] > 0).T
    return tables.reshape(counts.ones.shape)


def _fill(tables: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Propagate known entries outward, a Hamming step at a time. Addresses are on axis 0.

    Each of the nearest known addresses, d steps away, arrives by d! paths, so they weigh alike.
    """
    totals, paths = tables, known.astype(np.float64, order="C")
    while not known.all():
        totals, paths = _sum_of_neighbours(totals), _sum_of_neighbours(paths)
        tables = np.where(known, tables, totals / np.maximum(paths, 1))
        known = known | (paths > 0)
    return tables


def _sum_of_neighbours(values: np.ndarray) -> np.ndarray:
    total = np.zeros(values.shape)
    for bit in range(len(values).bit_length() - 1):
        halves = total.reshape(1 << bit, 2, -1)
        halves += values.reshape(halves.shape)[:, ::-1]
    return total


def _distinct_rows(targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows, and which of them each row is."""
    if targets.shape[1] <= 52:
        keys = targets @ np.exp2(np.arange(targets.shape[1]))
    else:
        packed = np.ascontiguousarray(np.packbits(targets, axis=1))
        keys = packed.view(f"V{packed.shape[1]}")[:, 0]
    _, first, kinds = np.unique(keys, return_index=True, return_inverse=True)
    return targets[first], kinds


def _histogram(taps: np.ndarray, inputs: np.ndarray, kinds: np.ndarray, count: int) -> np.ndarray:
    """Vectors by (group, codon, kind, address). `kinds` is (G or 1, vectors), below `count`."""
    groups, codons, order = taps.shape
    bins = count << order
    histogram = np.zeros((groups, codons, bins), np.int32)
    kinds = np.broadcast_to(kinds, (groups, len(inputs)))
    batch = max(_BATCH_VECTORS, bins)
    with progress.task("Counting vectors", len(inputs) * groups) as advance:
        for first in range(0, len(inputs), batch):
            state = as_state(inputs[first : first + batch])
            fitting = max(1, _BLOCK // max(state.shape[1], bins))
            group_step, codon_step = max(1, fitting // codons), min(codons, fitting)
            for group in range(0, groups, group_step):
                some = slice(group, group + group_step)
                kind = kinds[some, None, first : first + batch].astype(np.uint32) << order
                for codon in range(0, codons, codon_step):
                    block = histogram[some, codon : codon + codon_step]
                    places = kind + addresses(taps[some, codon : codon + codon_step], state)
                    starts = np.arange(0, block.size, bins, dtype=np.uint32)
                    places += starts.reshape(len(block), -1, 1)
                    block += np.bincount(places.ravel(), minlength=block.size).reshape(block.shape)
                advance(kind.size)
    return histogram.reshape(groups, codons, count, -1)
