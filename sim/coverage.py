"""How much of a network some vectors exercise. An entry that is never read is never checked."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model.evaluate import addresses, updates
from codonmesh.model.fixed_point import FixedPoint
from codonmesh.model.network import Level, Network

WEAK_BELOW = 0.8
_BLOCK_LOOKUPS = 1 << 20


@dataclass(frozen=True)
class Coverage:
    """The table entries that were `read`, of all `entries`, and the CNs that were both 0 and 1.

    A codon that taps one bit twice has entries that no state addresses. Those are not counted,
    and nor are those that a chip's own encoder cannot address.
    """

    read: int
    entries: int
    toggled: int
    cns: int

    @property
    def share(self) -> float:
        return self.read / self.entries

    @property
    def is_weak(self) -> bool:
        return self.share < WEAK_BELOW

    def summary(self) -> dict[str, Any]:
        return {
            "coverage": self.share,
            "entries_read": self.read,
            "entries": self.entries,
            "cns_toggled": self.toggled / self.cns,
            "weak": self.is_weak,
        }


def addressable(taps: np.ndarray, fixed: FixedPoint | None = None) -> np.ndarray:
    """How many entries each codon can reach: taps (..., order) give (...).

    Behind a `fixed` encoder, n different tests of one column have only n + 1 outcomes.
    """
    tests = sources = taps.astype(np.int64)
    if fixed:
        is_input = taps < fixed.encoder.inputs
        inputs = np.where(is_input, taps, 0)
        tests = np.where(is_input, fixed.copies[inputs], tests)
        sources = np.where(is_input, -1 - fixed.encoder.source[inputs], sources)
    ranked = np.sort((sources.astype(np.int64) << 32) + tests, axis=-1)
    reach, outcomes = np.ones(taps.shape[:-1], np.int64), np.full(taps.shape[:-1], 2)
    for pin in range(1, taps.shape[-1]):
        last, own = ranked[..., pin - 1], ranked[..., pin]
        is_new = own >> 32 != last >> 32
        reach *= np.where(is_new, outcomes, 1)
        outcomes = np.where(is_new, 2, outcomes + (own != last))
    return reach * outcomes


def table_coverage(
    network: Network, inputs: ArrayLike, fixed: FixedPoint | None = None
) -> Coverage:
    """Run the model on the bits `inputs`, made by any `fixed` encoder, and note every lookup."""
    tallies = [_Tally(level, fixed) for level in network.levels]
    for update in updates(network, inputs):
        tallies[update.level].note(update.state, update.bits)
    return Coverage(
        read=sum(tally.level.sharing * int(tally.seen.sum()) for tally in tallies),
        entries=sum(tally.level.sharing * int(tally.reach.sum()) for tally in tallies),
        toggled=sum(int((tally.fired & tally.rested).sum()) for tally in tallies),
        cns=network.cns,
    )


class _Tally:
    """What one level has shown so far. CNs that share taps read the same entries."""

    def __init__(self, level: Level, fixed: FixedPoint | None) -> None:
        self.level, self.taps = level, level.taps.reshape(-1, level.order)
        self.reach = addressable(self.taps, fixed)
        self.seen = np.zeros((len(self.taps), 1 << level.order), bool)
        self.fired, self.rested = np.zeros((2, level.cns), bool)
        self._unfinished = np.arange(len(self.taps))

    def note(self, state: np.ndarray, bits: np.ndarray) -> None:
        self.fired |= bits.any(axis=1)
        self.rested |= ~bits.all(axis=1)
        codons, step = self._unfinished, max(1, _BLOCK_LOOKUPS // state.shape[1])
        for first in range(0, len(codons), step):
            some = codons[first : first + step]
            entries = (some[:, None] << self.level.order) + addresses(self.taps[some], state)
            self.seen.ravel()[entries] = True
        self._unfinished = codons[self.seen[codons].sum(axis=1) < self.reach[codons]]
