"""How many clocks a placed network takes on a mesh: the steps of `timing`, on its real routes."""

import math
from collections.abc import Sequence

import numpy as np

from codonmesh.floorplan.design import MeshDesign
from codonmesh.floorplan.mesh import timing
from codonmesh.floorplan.mesh.congestion import NOTHING, quiet_times
from codonmesh.floorplan.mesh.events import changed_words
from codonmesh.floorplan.mesh.layout import EVERY_PN, Layout
from codonmesh.floorplan.mesh.program import level_traits
from codonmesh.floorplan.placement import HOST
from codonmesh.floorplan.traffic import link_loads
from codonmesh.floorplan.workload import Activity

# Flits are followed through a sample of the updates. Past these sizes, the busiest link decides.
_FOLLOWED_RUNS, _FOLLOWED_CLOCKS, _FOLLOWED_TILE_CLOCKS = 24, 2048, 1 << 18
# Queues block each other, so that link then works about half the time.
_BLOCKING = 2
# The model is within a few clocks of each step. A bound allows it this factor.
_MARGIN = 2


def predicted_clocks(design: MeshDesign, activity: Activity) -> float:
    """All the clocks that the vectors take, feeding and answering included, over their cycles."""
    flits, changed = _Flits(design.layout), _sent_words(design, activity)
    return _clocks(design, activity.search_steps, activity.cycles_per_vector, flits, changed)


def lesson_clocks(design: MeshDesign, activity: Activity, moved: float = 1.0) -> float:
    """From one lesson to the next, if this fraction of them moves entries.

    A lesson's searches are taken to be as long as those of the vectors' first cycles.
    """
    chip, layout, flits = design.chip, design.layout, _Flits(design.layout)
    searches = [steps[:, activity.first] for steps in activity.search_steps]
    changed = _sent_words(design, activity)[:, activity.first]
    updates, _ = _updates(design, searches, flits, changed)
    last = len(updates) - 1
    earlier = [each for each in (_first_sends(design, flits), *updates[:last]) if each is not None]
    lookups = max(part.lookups for part in layout.partitions(last).values())
    if layout.is_distributed(last):
        judged = float(timing.verdict(chip, lookups))
    elif len(layout.patterns):
        judged = timing.sums_ready(chip, lookups) + timing.STEP_END
    else:
        judged = float(_selected(design, last, searches[last]).max(axis=0).mean())
    moving = moved * timing.moving_step(lookups) + (1 - moved) * 2
    steps = sum(earlier) + judged + moving + (len(earlier) + 1) * timing.barrier(chip)
    feeds = len(layout.feeds) + max(1, len(layout.patterns))
    return float(timing.lesson(chip, steps, feeds, flits.feed_hops))


def _sent_words(design: MeshDesign, activity: Activity) -> np.ndarray:
    """Whether each word is sent in each update of the sample, (words, columns)."""
    changed = changed_words(design.layout, activity)
    for number, traits in enumerate(level_traits(design.network)):
        own = changed[slice(*design.layout.word_starts[number : number + 2])]
        own |= activity.first & (not traits.fed_back)
    return changed


def longest_cycle(design: MeshDesign) -> int:
    """A bound on the clocks of one cycle with its feed, however the searches and the traffic go."""
    search_steps = [
        np.full((level.cns // level.pool, 1), design.chip.key_bits * bool(level.winners))
        for level in design.network.levels
    ]
    clocks = _clocks(design, search_steps, 1, _JammedFlits(design.layout))
    # Vectors that overlap follow each other sooner than each is answered.
    # A lesson makes each lookup three times over.
    return _MARGIN * design.chip.in_flight * math.ceil(clocks) * (3 if design.chip.learning else 1)


def _clocks(
    design: MeshDesign,
    search_steps: Sequence[np.ndarray],
    cycles: float,
    flits: "_Flits",
    changed: np.ndarray | None = None,
) -> float:
    """Per cycle. `search_steps` is as in `Activity`, and `changed` as in `_Flits.time`."""
    chip, layout, repeats = design.chip, design.layout, design.network.cycles > 1
    updates, after_barrier = _updates(design, search_steps, flits, changed)
    start = np.zeros((chip.pns, 1))
    return timing.clocks_per_cycle(
        chip,
        updates=updates,
        cycles=cycles,
        host=timing.HostWork(
            len(layout.feeds), flits.feed_hops, len(layout.output_words), after_barrier
        ),
        first_sends=_first_sends(design, flits),
        answer=flits.time(start, flits.level == HOST) if repeats and chip.buffers == 1 else None,
    )


def _first_sends(design: MeshDesign, flits: "_Flits") -> float | None:
    fed_back = [n for n, level in enumerate(level_traits(design.network)) if level.fed_back]
    start = np.zeros((design.chip.pns, 1))
    return flits.time(start, np.isin(flits.level, fed_back)) if fed_back else None


def _updates(
    design: MeshDesign,
    search_steps: Sequence[np.ndarray],
    flits: "_Flits",
    changed: np.ndarray | None,
) -> tuple[list[float], int | None]:
    """The time of each level's update, and the lookups of a distributed one after its barrier."""
    chip, layout, repeats = design.chip, design.layout, design.network.cycles > 1
    traits, updates, after_barrier = level_traits(design.network), [], None
    for number, level in enumerate(traits):
        if layout.is_distributed(number):
            part = next(iter(layout.partitions(number).values()))
            update = timing.distributed_update(chip, part.lookups, part.steps)
            updates.append(float(update))
            after_barrier = part.lookups - update
            continue
        ends = _selected(design, number, search_steps[number])
        if level.taps_itself and not len(layout.spanning_pools[number]):
            ends = np.broadcast_to(ends.max(axis=0) + timing.barrier(chip), ends.shape)
        chosen = flits.level == number
        if not repeats and number == len(traits) - 1:
            chosen |= flits.level == HOST
        updates.append(flits.time(ends, chosen, changed))
        if chip.buffers > 1 and not number and not repeats and chosen.any():
            updates[0] += _held_up_by_feeds(layout, float(ends.max(axis=0).mean()), updates[0])
    return updates, after_barrier


def _held_up_by_feeds(layout: Layout, begin: float, end: float) -> float:
    """What the next vector's feeds add to the first level's sends, which would `begin` and `end`.

    A PN takes no flit in a clock in which it is fed.
    """
    targets = layout.feeds["pn"]
    most = np.bincount(targets[targets >= 0], minlength=1).max() + (targets == EVERY_PN).sum()
    fraction = float(most / len(targets))
    left = max(0, timing.INPUTS_FREE + len(targets) - begin - timing.delivery(1, 0))
    landing = max(0, end - begin - timing.delivery(0, 0))
    return fraction * min(left, landing / (1 - fraction) if fraction < 1 else left)


def _selected(design: MeshDesign, number: int, search_steps: np.ndarray) -> np.ndarray:
    """When each PN has the new bits of a level, (PNs, columns), from the level's start."""
    chip, layout, partitions = design.chip, design.layout, design.layout.partitions(number)
    each_row = next(part.passes * part.steps for part in partitions.values())
    spanning = {pool: turn for turn, pool in enumerate(layout.spanning_pools[number].tolist())}
    ends, done = np.zeros((chip.pns, search_steps.shape[1])), np.zeros((chip.pns, 1))
    spanning_rows = np.zeros((len(spanning), chip.pns, 1), np.int32)
    for pn, part in partitions.items():
        pools = part.pools
        for pool in pools.keys() & spanning.keys():
            spanning_rows[spanning[pool], pn] = pools[pool]
        if own := [pool for pool in pools if pool not in spanning]:
            rows = np.array([pools[pool] for pool in own])[:, None]
            # The lanes run on meanwhile, so the last pool that waits for them decides.
            left = (timing.search(chip, search_steps[own].astype(int), rows, False) + rows)[::-1]
            ready = timing.sums_ready(chip, rows.cumsum(axis=0) * each_row)
            ends[pn], done[pn] = (ready + left.cumsum(axis=0)[::-1] - rows).max(axis=0), rows.sum()
    for pool, rows in zip(spanning, spanning_rows, strict=True):
        done += rows
        ready = timing.sums_ready(chip, done * each_row)
        scanned = np.maximum(ends + rows, ready * (rows > 0)).max(axis=0)
        searched = timing.search(chip, search_steps[pool].astype(int), rows.max(), True)
        ends = scanned + searched - (rows.max() - rows)
    return ends


class _Flits:
    """Every entry of every send list. Its `level` is `HOST` if it carries an output word."""

    def __init__(self, layout: Layout) -> None:
        self._layout, (self._sources, sends) = layout, layout.all_sends
        self._words, self._targets = sends["word"], sends["pn"]
        level = np.searchsorted(layout.word_starts, self._words, "right") - 1
        self.level = np.where(self._targets == HOST, HOST, level)
        fed = self._hops(np.zeros(1, int), layout.feeds["pn"])
        self.feed_hops = int((fed - np.arange(len(fed))[::-1]).max())

    def _hops(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        width = self._layout.placement.width
        (y, x), (to_y, to_x) = np.divmod(sources, width), np.divmod(np.maximum(targets, 0), width)
        return abs(x - to_x) + abs(y - to_y)

    def time(
        self, starts: np.ndarray, chosen: np.ndarray, changed: np.ndarray | None = None
    ) -> float:
        """The mean time until the mesh is quiet, if PNs walk the `chosen` entries from `starts`.

        `changed` (words, columns) says which words are sent. Output words always are.
        """
        latest = starts.max(axis=0)
        if not chosen.any():
            return float(latest.mean())
        sources, targets = self._sources[chosen], self._targets[chosen]
        counts = np.bincount(sources, minlength=len(starts))
        turns = np.arange(len(sources)) - (counts.cumsum() - counts)[sources]
        # Output words have a Send step of their own.
        is_output = targets == HOST
        turns += timing.STEP_END * (is_output & np.isin(sources, sources[~is_output]))
        lengths = np.zeros(len(starts), int)
        np.maximum.at(lengths, sources, turns + 1)

        links = link_loads(self._layout, sources, targets, 1)
        busiest = int(max(links.max(), np.bincount(targets - HOST).max()))
        runs = min(len(latest), _FOLLOWED_RUNS, _FOLLOWED_TILE_CLOCKS // (busiest * len(starts)))
        count = max(runs, min(len(latest), 4))
        some = ((np.arange(count) + 0.5) * len(latest) / count).astype(int)
        sent = np.ones((len(sources), count), bool)
        if changed is not None:
            sent = changed[:, some][self._words[chosen]] | is_output[:, None]
        begun = (starts - latest)[:, some].astype(int)
        if runs and len(starts) > 1 and busiest <= _FOLLOWED_CLOCKS:
            offered = np.full((count, len(starts), lengths.max()), NOTHING)
            offered[:, sources, turns] = np.where(sent.T, targets, NOTHING)
            ends = quiet_times(self._layout.placement.width, offered, lengths, begun.T)
        else:
            hops = self._hops(sources, targets)
            blocking = 1 if is_output.all() else _BLOCKING
            landed = begun[sources] + timing.delivery(turns + 1, hops)[:, None]
            crowd = timing.delivery(busiest * sent.mean(axis=0) * blocking, hops.min()) * (
                len(starts) > 1
            )
            ends = np.maximum(
                (landed * sent).max(axis=0), crowd + np.median(begun[sources], axis=0)
            )
            ends = np.maximum(ends, (begun + timing.send_step(lengths)[:, None]).max(axis=0))
        return float(latest.mean() + ends.mean())


class _JammedFlits(_Flits):
    """The worst case: every word is sent, and all of them cross one link at half its speed."""

    def time(
        self, starts: np.ndarray, chosen: np.ndarray, changed: np.ndarray | None = None
    ) -> float:
        farthest = self._layout.placement.width + self._layout.placement.height
        return float(starts.max() + timing.delivery(_BLOCKING * chosen.sum(), farthest))
