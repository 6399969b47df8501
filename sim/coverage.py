"""How much of a network some vectors exercise. An entry that is never read is never checked."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model.evaluate import Update, addresses, updates
from codonmesh.model.fixed_point import FixedPoint
from codonmesh.model.network import Network
from codonmesh.model.support.limits import Limit
from codonmesh.model.support.threads import results, runs

WEAK_BELOW = 0.8
_TRACKED = Limit("the number of table entries to check, counting a group's once,", 1 << 30)
_BLOCK_LOOKUPS = 1 << 20
_BLOCK_CODONS = 1 << 17
_VECTOR_BITS = 20
# In a key, this number stands for itself and for every later update.
_LATE = 4094
_UNREAD = (1 << 32) - 1


@dataclass(frozen=True)
class Coverage:
    """The table entries that were `read`, of all `entries`, and the CNs that were both 0 and 1.

    A simulation counts an entry as read only if it would have shown a wrong value there.
    A codon that taps one bit twice has entries that no state addresses. Those are not counted,
    and nor are those that a chip's own encoder cannot address.
    """

    read: int
    entries: int
    toggled: int
    cns: int

    @property
    def fraction(self) -> float:
        return self.read / self.entries if self.entries else 1.0

    @property
    def is_weak(self) -> bool:
        return self.fraction < WEAK_BELOW

    def summary(self) -> dict[str, Any]:
        return {
            "coverage": self.fraction,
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
    """The entries that the model reads for the bits `inputs`, made by any `fixed` encoder.

    That is the most that a simulation of those vectors can check.
    """
    return FirstReads(network, inputs, fixed).coverage()


def entries_read(taps: np.ndarray, state: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Some of the codons at a time, and the entry of theirs that each reads, (codons, vectors).

    `taps` is (codons, order). Those codons' entries are numbered in one run.
    """
    step = max(1, _BLOCK_LOOKUPS // state.shape[1])
    for first in range(0, len(taps), step):
        some = slice(first, first + step)
        read = addresses(taps[some], state)
        yield some, (np.arange(len(read))[:, None] << taps.shape[1]) + read


class Toggles:
    """The values that each CN's bit has had."""

    def __init__(self, network: Network) -> None:
        self._had = [np.zeros((2, level.cns), bool) for level in network.levels]

    def note(self, update: Update) -> None:
        self._had[update.level] |= [update.bits.any(axis=1), ~update.bits.all(axis=1)]

    @property
    def count(self) -> int:
        """The CNs that were both 0 and 1."""
        return sum(int(had.all(axis=0).sum()) for had in self._had)


class FirstReads:
    """For each table entry, the update that reads it soonest after the start of its vector.

    An update's key is its number within the vector, from 1, above the vector's own number. Given
    each vector's `cycles`, its last update has the key 0, since that gives the result. Any `brief`
    vectors are numbered after the others, run one cycle, and give no result.
    """

    def __init__(
        self,
        network: Network,
        inputs: ArrayLike,
        fixed: FixedPoint | None = None,
        cycles: np.ndarray | None = None,
        brief: np.ndarray | None = None,
    ) -> None:
        self._network, self._toggles, levels = network, Toggles(network), network.levels
        # CNs that share taps read the same entries.
        taps = [level.taps.reshape(-1, level.order) for level in levels]
        _TRACKED.check(sum(len(each) << each.shape[1] for each in taps))
        self._reach = [
            np.concatenate(
                [addressable(each[some], fixed) for some in runs(len(each), _BLOCK_CODONS)]
            )
            for each in taps
        ]
        self._keys = [np.full((len(each), 1 << each.shape[1]), _UNREAD, np.uint32) for each in taps]
        unfinished = [np.arange(len(each)) for each in taps]
        run = updates(network, inputs)
        if brief is not None and cycles is not None:
            first, further = len(cycles), updates(replace(network, cycles=1), brief)
            run = chain(run, (replace(each, vectors=first + each.vectors) for each in further))
            cycles = np.pad(cycles, (0, len(brief)))
        for update in run:
            self._toggles.note(update)
            level, codons = update.level, unfinished[update.level]
            number = min((update.cycle - 1) * len(levels) + level + 1, _LATE)
            own = (number << _VECTOR_BITS | update.vectors % (1 << _VECTOR_BITS)).astype(np.uint32)
            if cycles is not None and level == len(levels) - 1:
                own[cycles[update.vectors] == update.cycle] = 0
            read = partial(self._read, update, own)
            blocks = [codons[some] for some in runs(len(codons), _BLOCK_CODONS)]
            unfinished[level] = np.concatenate([codons[:0], *results(read, blocks)])

    def _read(self, update: Update, own: np.ndarray, codons: np.ndarray) -> np.ndarray:
        """Give the entries that `codons` read each vector's `own` key, if that is lower.

        Gives the codons whose keys may still fall.
        """
        levels, keys = self._network.levels, self._keys[update.level][codons]
        taps = levels[update.level].taps
        for some, entries in entries_read(taps[np.divmod(codons, taps.shape[1])], update.state):
            np.minimum.at(keys[some].ravel(), entries.ravel(), np.tile(own, len(entries)))
        self._keys[update.level][codons] = keys
        in_first_cycle = (keys >> _VECTOR_BITS <= min(len(levels), _LATE)).sum(axis=1)
        return codons[in_first_cycle < self._reach[update.level][codons]]

    def cheapest(self, most_updates: int) -> tuple[np.ndarray, np.ndarray, Coverage]:
        """Updates before the last that read further entries, and the coverage with them.

        Gives their numbers and their vectors. Reaching them all takes at most `most_updates`.
        """
        blocks = (
            each.ravel()[some] for each in self._keys for some in runs(each.size, _BLOCK_LOOKUPS)
        )
        keys = np.setdiff1d(np.concatenate(list(map(np.unique, blocks))), 0)
        numbers, vectors = np.divmod(keys.astype(np.int64), 1 << _VECTOR_BITS)
        count = np.count_nonzero((numbers.cumsum() <= most_updates) & (numbers < _LATE))
        return numbers[:count], vectors[:count], self.coverage(keys[count - 1] if count else 0)

    def coverage(self, last_key: int = _UNREAD - 1) -> Coverage:
        """What the updates up to this key read."""
        sharing = [level.sharing for level in self._network.levels]
        return Coverage(
            read=int(np.dot(sharing, [np.count_nonzero(keys <= last_key) for keys in self._keys])),
            entries=int(np.dot(sharing, [reach.sum() for reach in self._reach])),
            toggled=self._toggles.count,
            cns=self._network.cns,
        )
