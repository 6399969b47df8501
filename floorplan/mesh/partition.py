"""The row and the accumulator of each CN of a level, and the lane that looks up each codon."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from codonmesh.floorplan.mesh.organisation import Organisation, ceiling
from codonmesh.model.network import Level


@dataclass(frozen=True, eq=False)
class Partition:
    """One PN's part of one level.

    `cns` is (rows, accumulators), with -1 where an accumulator has no CN. In each of an element's
    `passes` over a row the next `span` of its accumulators add. `codons` (elements, split, steps)
    is what each lane looks up in a pass, with -1 for nothing. `pools` gives each pool's rows, in
    order, and `words` the state words that the rows make. A partition of a distributed level has
    neither. `biased` (elements,) marks the elements whose sums start from the biases.
    """

    cns: np.ndarray
    span: int
    passes: int
    codons: np.ndarray
    biased: np.ndarray
    pools: dict[int, int]
    words: range = range(0)

    @property
    def steps(self) -> int:
        return self.codons.shape[2]

    @property
    def lookups(self) -> int:
        """The clocks for which the lanes are busy."""
        return len(self.cns) * self.passes * self.steps

    def table_entries(self, level: Level) -> int:
        """The entries that a lane stores for each CN of its bank."""
        return len(self.cns) * self.steps << level.order

    def tap_rows(self, level: Level) -> np.ndarray:
        """The rows of taps that each element's lanes store."""
        return self.passes * self.steps * (~self.tap_groups(level)[1]).sum(axis=0)

    @property
    def banks(self) -> np.ndarray:
        """`cns` as (rows, elements, bank)."""
        return self.cns.reshape(len(self.cns), len(self.codons), -1)

    @property
    def tapped_codons(self) -> np.ndarray:
        """`codons`, in which a lane with nothing to look up borrows the first lane's taps."""
        return np.where(self.codons < 0, self.codons[:1, :1], self.codons)

    def tap_groups(self, level: Level) -> tuple[np.ndarray, np.ndarray]:
        """The group of taps of each pass, (rows, elements, passes), and whether an element's row
        has the same as the row before it, (rows, elements)."""
        firsts = self.banks[:, :, : self.passes * self.span : self.span]
        # An empty accumulator borrows the first one's taps, so it never reads an unwritten word.
        groups = np.where(firsts < 0, firsts[:, :1, :1], firsts) // level.sharing
        return groups, (np.diff(groups, axis=0, prepend=-1) == 0).all(axis=2)


def assign(
    level: Level, pns: np.ndarray, turns: np.ndarray, organisation: Organisation
) -> tuple[np.ndarray, dict[int, Partition]]:
    """The pools that span PNs, and each PN's partition: its local pools first, then those."""
    size = level.pool if level.winners else level.cns
    spans = (np.ptp(pns.reshape(-1, size), axis=1) > 0) & bool(level.winners)
    pool, group = np.arange(level.cns) // size, np.arange(level.cns) // level.sharing
    # All PNs take the spanning pools in the same order.
    pool_turn = np.where(spans[pool], 0, _first_turns(turns, size))
    group_turn = _first_turns(turns, level.sharing)
    order = np.lexsort((turns, group, group_turn, pool, pool_turn, spans[pool], pns))
    pns, pool = pns[order], pool[order]
    # A run is one pool's CNs on one PN. It has rows of its own.
    begins_run = (np.diff(pns, prepend=-1) | np.diff(pool, prepend=-1)) != 0
    cns, rows, passes = _fill_rows(level, order, begins_run, organisation, organisation.elements)
    firsts, row_starts = np.flatnonzero(begins_run), np.append(0, np.cumsum(rows))
    runs = list(zip(pool[firsts].tolist(), rows.tolist(), strict=True))
    bounds = np.flatnonzero(np.diff(pns[firsts], prepend=-1, append=-1))
    codons = np.tile(_round_robin(level.codons, organisation.split), (organisation.elements, 1, 1))
    alike = organisation.span(level.sharing), passes, codons, np.ones(organisation.elements, bool)
    return np.flatnonzero(spans), {
        int(pns[firsts[first]]): Partition(
            cns[row_starts[first] : row_starts[stop]], *alike, dict(runs[first:stop])
        )
        for first, stop in pairwise(bounds)
    }


def distribute(
    level: Level, pns: Sequence[int], organisation: Organisation
) -> dict[int, Partition]:
    """Partitions that each hold all the CNs on every element, and look up some of the codons.

    They take equally long, so their sums meet on the tree. PNs that would not help get none.
    """
    order, lanes, elements = np.arange(level.cns), organisation.lanes, organisation.elements
    cns, _, passes = _fill_rows(level, order, order == 0, organisation, 1)
    cns, span = np.tile(cns, elements), organisation.span(level.sharing)
    each = lanes * ceiling(level.codons, len(pns) * lanes)
    partitions = {}
    for pn, first in zip(pns, range(0, level.codons, each), strict=False):
        codons = first + _round_robin(each, lanes).reshape(elements, organisation.split, -1)
        biased = np.arange(elements) + first == 0
        codons = np.where(codons < level.codons, codons, -1)
        partitions[pn] = Partition(cns, span, passes, codons, biased, {})
    return partitions


def _round_robin(codons: int, lanes: int) -> np.ndarray:
    """The codons of each lane, (lanes, steps), with -1 where they have run out."""
    turns = np.arange(lanes * ceiling(codons, lanes)).reshape(-1, lanes).T
    return np.where(turns < codons, turns, -1)


def _fill_rows(
    level: Level,
    order: np.ndarray,
    begins_run: np.ndarray,
    organisation: Organisation,
    elements: int,
) -> tuple[np.ndarray, np.ndarray, int]:
    """Assign CNs in this order. Gives `Partition.cns`, the rows of each run, and the passes."""
    span, bank = organisation.span(level.sharing), organisation.bank
    begins_group = begins_run | (np.diff(order // level.sharing, prepend=-1) != 0)
    in_bundle = _since(begins_group) % span
    bundle = np.cumsum(in_bundle == 0) - 1
    run, firsts = np.cumsum(begins_run) - 1, np.flatnonzero(begins_run)
    rows, passes = organisation.rows(
        np.diff(bundle[firsts], append=bundle[-1] + 1), level.sharing, elements
    )
    most, turn = int(passes.max()), bundle - bundle[firsts][run]
    # The bundles of one group go down one element, so that their taps are stored once.
    row, place = (
        np.divmod(turn, rows[run])[::-1]
        if level.sharing > span
        else np.divmod(turn, elements * most)
    )
    cns = np.full((rows.sum(), elements * bank), -1)
    accumulators = place // most * bank + place % most * span + in_bundle
    cns[(np.cumsum(rows) - rows)[run] + row, accumulators] = order
    return cns, rows, most


def _since(marks: np.ndarray) -> np.ndarray:
    """How far each item is from the last marked one. The first is marked."""
    index = np.arange(len(marks))
    return index - np.maximum.accumulate(index * marks)


def _first_turns(turns: np.ndarray, size: int) -> np.ndarray:
    """For each CN, the first turn in its run of `size` CNs."""
    return turns.reshape(-1, size).min(axis=1).repeat(size)
