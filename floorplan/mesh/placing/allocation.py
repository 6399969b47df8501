"""How many CNs of each level each PN holds, and which CNs must sit side by side.

Only the network's shapes decide this, never its taps or tables. So a retrained network needs the
same rows and tables on every PN.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from codonmesh.floorplan.mesh import timing
from codonmesh.floorplan.mesh.chip import round_trip
from codonmesh.floorplan.mesh.organisation import Organisation, ceiling
from codonmesh.floorplan.mesh.placing.tour import Tour
from codonmesh.model.network import Level, Network

_GOLDEN = (math.sqrt(5) - 1) / 2
# A search is taken to need this many steps beyond log2(pool).
_MORE_SEARCH_STEPS = 3


@dataclass(frozen=True, eq=False)
class Allocation:
    """`stops` gives the stop on the tour of each of a level's N positions, in rising order.

    Each run of `unit` CNs is moved as one. The larger `blocks` of CNs (pools, or groups that share
    taps) pass one PN's load; each is gathered on neighbouring positions at the end.
    """

    stops: np.ndarray
    unit: int
    blocks: tuple[int, ...]


def allocate(
    network: Network, tour: Tour, organisation: Organisation, whole_pools: bool
) -> list[Allocation]:
    """Divide every level evenly. What is left over goes to the PNs with the fewest tables."""
    entries = np.zeros(len(tour.pns), np.int64)
    allocations = []
    for level in network.levels:
        # CNs that one lookup serves stay together.
        together = max(size for size in range(1, organisation.bank + 1) if not level.sharing % size)
        counts = together * _divide(level.cns // together, entries)
        if level.winners and whole_pools:
            whole = level.pool * _divide(level.cns // level.pool, entries)
            counts = min(counts, whole, key=lambda each: _clocks(level, each, tour, organisation))
        steps = ceiling(level.codons, organisation.split)
        entries += _rows(level, counts, organisation)[0] * (steps << level.order)
        unit, blocks = _grain(level, int(counts.max()), organisation.accumulators)
        allocations.append(Allocation(np.repeat(np.arange(len(counts)), counts), unit, blocks))
    return allocations


def _divide(count: int, entries: np.ndarray) -> np.ndarray:
    stops = np.arange(len(entries))
    # A few CNs stay together, near the middle. Many lie far apart, like the levels they tap.
    from_middle = (stops - (len(stops) - count) // 2) % len(stops)
    preference = from_middle if 4 * count <= len(stops) else stops * _GOLDEN % 1
    counts = np.full(len(stops), count // len(stops))
    counts[np.lexsort((preference, entries))[: count % len(stops)]] += 1
    return counts


def _rows(level: Level, cns: np.ndarray, organisation: Organisation) -> tuple[Any, Any]:
    """The rows that runs of this many CNs take, and the passes over each."""
    bundles = ceiling(cns, organisation.span(level.sharing))
    return organisation.rows(bundles, level.sharing, organisation.elements)


def _clocks(level: Level, counts: np.ndarray, tour: Tour, organisation: Organisation) -> int:
    """About how long a level of winners takes, if its pools fill the PNs one after another.

    Chips that exist were sized for the allocation that this chose, so its answers must not change.
    """
    ends = np.cumsum(counts)
    cuts = np.union1d(ends, np.arange(0, level.cns, level.pool))
    stops, pools = np.searchsorted(ends, cuts[:-1], "right"), cuts[:-1] // level.pool
    rows, passes = _rows(level, np.diff(cuts), organisation)
    spanning = np.bincount(pools) > 1
    steps = level.pool.bit_length() + _MORE_SEARCH_STEPS
    # A PN searches its own pools while its lanes go on, and then all PNs search each spanning one.
    computing = np.bincount(stops, rows * passes * ceiling(level.codons, organisation.split))
    searching = np.bincount(stops, ~spanning[pools] * steps * timing.search_step(rows + 1, 0))
    overlap = np.minimum(computing, searching) * (1 - 1 / np.bincount(stops).clip(1))
    longest = np.maximum.reduceat(rows, np.flatnonzero(np.diff(pools, prepend=-1)))
    turns = steps * timing.search_step(longest[spanning] + 1, round_trip(*tour.mesh)).sum()
    return int((computing + searching - overlap).max() + turns)


def _grain(level: Level, load: int, accumulators: int) -> tuple[int, tuple[int, ...]]:
    """The `unit` and the `blocks` of a level that puts at most `load` CNs on a PN."""
    sizes = sorted([level.sharing, level.pool])
    if not level.winners or level.pool == level.cns:
        sizes = [level.sharing]
    elif sizes[1] % sizes[0]:
        # Pools and groups that overlap can only both stay together in their own order.
        return math.lcm(*sizes), ()
    elif level.pool > max(load, level.sharing) and accumulators == 1:
        # These pools span PNs anyway, and rows of one CN let them mingle with none left empty.
        sizes = [level.sharing]
    unit = max(size for size in (1, *sizes) if size <= load)
    return unit, tuple(size for size in sizes if size > load)
