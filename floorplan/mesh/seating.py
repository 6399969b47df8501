"""Which seat of which row each CN of a level takes, and which lane looks up each of its codons."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from codonmesh.floorplan.mesh.organisation import Organisation, ceiling
from codonmesh.model.network import Level


@dataclass(frozen=True, eq=False)
class Share:
    """One PN's part of one level.

    `cns` is (rows, seats), with -1 where a seat has no CN. In each of a team's `passes` over a row
    the next `span` of its seats add. `codons` (teams, split, steps) is what each lane looks up in
    a pass, with -1 for nothing. `pools` gives each pool's rows, in order, and `words` the state
    words that the rows make. A share of a spread level has neither. `biased` (teams,) marks the
    teams whose sums start from the biases.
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

    @property
    def banks(self) -> np.ndarray:
        """`cns` as (rows, teams, bank)."""
        return self.cns.reshape(len(self.cns), len(self.codons), -1)

    @property
    def tapped_codons(self) -> np.ndarray:
        """`codons`, in which a lane with nothing to look up borrows the first lane's taps."""
        return np.where(self.codons < 0, self.codons[:1, :1], self.codons)

    def tap_groups(self, level: Level) -> tuple[np.ndarray, np.ndarray]:
        """The group of taps of each pass, (rows, teams, passes), and whether a team's row has the
        same as the row before it, (rows, teams)."""
        firsts = self.banks[:, :, : self.passes * self.span : self.span]
        # An empty seat borrows the taps of the first, so that it never reads an unwritten word.
        groups = np.where(firsts < 0, firsts[:, :1, :1], firsts) // level.sharing
        return groups, (np.diff(groups, axis=0, prepend=-1) == 0).all(axis=2)


def seat(
    level: Level, pns: np.ndarray, turns: np.ndarray, organisation: Organisation
) -> tuple[np.ndarray, dict[int, Share]]:
    """The pools that span PNs, and each PN's share: its own pools first, then the shared ones."""
    size = level.pool if level.winners else level.cns
    spans = (np.ptp(pns.reshape(-1, size), axis=1) > 0) & bool(level.winners)
    pool, group = np.arange(level.cns) // size, np.arange(level.cns) // level.sharing
    # All PNs take the shared pools in the same order.
    pool_turn = np.where(spans[pool], 0, _first_turns(turns, size))
    group_turn = _first_turns(turns, level.sharing)
    order = np.lexsort((turns, group, group_turn, pool, pool_turn, spans[pool], pns))
    pns, pool = pns[order], pool[order]
    # A run is one pool's CNs on one PN. It has rows of its own.
    begins_run = (np.diff(pns, prepend=-1) | np.diff(pool, prepend=-1)) != 0
    cns, rows, passes = _fill_rows(level, order, begins_run, organisation, organisation.teams)
    firsts, row_starts = np.flatnonzero(begins_run), np.append(0, np.cumsum(rows))
    runs = list(zip(pool[firsts].tolist(), rows.tolist(), strict=True))
    bounds = np.flatnonzero(np.diff(pns[firsts], prepend=-1, append=-1))
    codons = np.repeat(_deal(level.codons, organisation.split)[None], organisation.teams, axis=0)
    alike = organisation.span(level.sharing), passes, codons, np.ones(organisation.teams, bool)
    return np.flatnonzero(spans), {
        int(pns[firsts[first]]): Share(
            cns[row_starts[first] : row_starts[stop]], *alike, dict(runs[first:stop])
        )
        for first, stop in pairwise(bounds)
    }


def spread(level: Level, pns: Sequence[int], organisation: Organisation) -> dict[int, Share]:
    """Shares that each seat all the CNs, in order, on every team, and look up some of the codons.

    They take equally long, so their sums meet on the tree. PNs that would not help get none.
    """
    order, lanes = np.arange(level.cns), organisation.lanes
    cns, _, passes = _fill_rows(level, order, order == 0, organisation, 1)
    cns, span = np.tile(cns, organisation.teams), organisation.span(level.sharing)
    each = lanes * ceiling(level.codons, len(pns) * lanes)
    shares = {}
    for pn, first in zip(pns, range(0, level.codons, each), strict=False):
        codons = first + _deal(each, lanes).reshape(organisation.teams, organisation.split, -1)
        biased = np.arange(organisation.teams) + first == 0
        share = Share(cns, span, passes, np.where(codons < level.codons, codons, -1), biased, {})
        shares[pn] = share
    return shares


def _deal(codons: int, lanes: int) -> np.ndarray:
    """The codons of each lane, (lanes, steps), with -1 where they have run out."""
    dealt = np.arange(lanes * ceiling(codons, lanes)).reshape(-1, lanes).T
    return np.where(dealt < codons, dealt, -1)


def _fill_rows(
    level: Level, order: np.ndarray, begins_run: np.ndarray, organisation: Organisation, teams: int
) -> tuple[np.ndarray, np.ndarray, int]:
    """Seat the CNs in this order. Gives (rows, seats), the rows of each run, and the passes."""
    span, bank = organisation.span(level.sharing), organisation.bank
    begins_group = begins_run | (np.diff(order // level.sharing, prepend=-1) != 0)
    in_bundle = _since(begins_group) % span
    bundle = np.cumsum(in_bundle == 0) - 1
    run, firsts = np.cumsum(begins_run) - 1, np.flatnonzero(begins_run)
    rows, passes = organisation.rows(
        np.diff(bundle[firsts], append=bundle[-1] + 1), level.sharing, teams
    )
    most, turn = int(passes.max()), bundle - bundle[firsts][run]
    # The bundles of one group go down one team, so that their taps are stored once.
    row, place = (
        np.divmod(turn, rows[run])[::-1] if level.sharing > span else np.divmod(turn, teams * most)
    )
    cns = np.full((rows.sum(), teams * bank), -1)
    seats = place // most * bank + place % most * span + in_bundle
    cns[(np.cumsum(rows) - rows)[run] + row, seats] = order
    return cns, rows, most


def _since(marks: np.ndarray) -> np.ndarray:
    """How far each item is from the last marked one. The first is marked."""
    index = np.arange(len(marks))
    return index - np.maximum.accumulate(index * marks)


def _first_turns(turns: np.ndarray, size: int) -> np.ndarray:
    """For each CN, the first turn in its run of `size` CNs."""
    return turns.reshape(-1, size).min(axis=1).repeat(size)
