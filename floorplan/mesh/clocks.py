"""How many clocks a design takes, predicted from its routes and a run of the model."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.floorplan.design import Design, MeshDesign
from codonmesh.floorplan.mesh import timing
from codonmesh.floorplan.mesh.chip import LANE_LATENCY
from codonmesh.floorplan.mesh.congestion import NOTHING, quiet_times
from codonmesh.floorplan.mesh.layout import HOST, Layout
from codonmesh.floorplan.mesh.program import Compute, Select, Send, Step
from codonmesh.floorplan.traffic import link_loads
from codonmesh.model.evaluate import as_bits, updates
from codonmesh.model.network import Level, Network, signed_bits

PROBES = 256
# Fewer vectors are run where they would take more lookups, or more bits to remember, than this.
_PROBED_LOOKUPS = 1 << 28
_PROBED_BITS = 1 << 24
# Flits are followed through a sample of the updates. Past these sizes, the busiest link decides.
_FOLLOWED_RUNS, _FOLLOWED_CLOCKS, _FOLLOWED_TILE_CLOCKS = 24, 2048, 1 << 18
# Queues block each other, so that link then works about half the time.
_BLOCKING = 2


@dataclass(frozen=True, eq=False)
class Workload:
    """What some vectors make a network do, on any hardware. A column is one cycle of one vector.

    For each level, `tries` (pools, columns) counts the tries that find each pool's winners, and
    `flips` (N, columns) marks the bits that change. `first` marks each vector's first cycle.
    """

    tries: tuple[np.ndarray, ...]
    flips: tuple[np.ndarray, ...]
    first: np.ndarray

    @property
    def cycles_per_vector(self) -> float:
        return len(self.first) / int(self.first.sum())


def workload(network: Network, inputs: ArrayLike | None = None) -> Workload:
    """Run the model on an even sample of `inputs`, or on random bits."""
    cycles = min(network.cycles, 2) if network.is_feed_forward else network.cycles
    affordable = min(_PROBED_LOOKUPS // network.lookups, _PROBED_BITS // network.cns) // cycles
    count = max(1, min(PROBES, affordable))
    if inputs is None:
        bits = np.random.default_rng(0).integers(2, size=(count, network.inputs), dtype=np.uint8)
    else:
        bits = as_bits(inputs, network.inputs)
        bits = bits[np.linspace(0, len(bits) - 1, min(count, len(bits))).astype(int)]
    tries, flips = ([[] for _ in network.levels] for _ in range(2))  # type: ignore[var-annotated]
    first = []
    for update in updates(network, bits):
        old = update.state[slice(*network.starts[update.level : update.level + 2])]
        tries[update.level].append(_tries(network.levels[update.level], update.sums))
        flips[update.level].append(update.bits != old)
        first += [update.cycle == 1] * len(update.vectors) * (update.level == 0)
    return Workload(tuple(map(np.hstack, tries)), tuple(map(np.hstack, flips)), np.array(first))


def _tries(level: Level, sums: np.ndarray) -> np.ndarray:
    """The search halves its range until the bar parts the worst winner from the best loser."""
    if not level.winners:
        return np.zeros((1, sums.shape[1]), np.int8)
    low, high = level.sum_range
    sum_bits, rank_bits = signed_bits(low.min(), high.max()), level.pool.bit_length()
    pools = sums.astype(np.int64).reshape(-1, level.pool, sums.shape[1]) + (1 << sum_bits - 1)
    keys = pools << rank_bits | np.arange(level.pool, 0, -1)[:, None]
    losers = level.pool - level.winners
    keys = np.sort(keys, axis=1)
    differing = keys[:, losers] ^ (keys[:, losers - 1] if losers else 0)
    return (sum_bits + rank_bits + 1 - np.frexp(differing)[1]).astype(np.int8)


def clocks_per_cycle(design: Design, work: Workload) -> float:
    """All the clocks that the vectors take, feeding and answering included, over their cycles."""
    if isinstance(design, MeshDesign):
        return _mesh_clocks(design, work)
    if design.streaming:
        return 1 / work.cycles_per_vector
    return design.clocks_per_cycle + (design.latency(0) + 1) / work.cycles_per_vector


def _mesh_clocks(design: MeshDesign, work: Workload) -> float:
    chip, layout, network = design.chip, design.layout, design.network
    flits, start = _Flits(layout), np.zeros((chip.pns, 1))
    fed_back = [_is_fed_back(network, number) for number in range(len(network.levels))]
    once = timing.host(chip, len(layout.feeds), flits.feed_hops, len(layout.output_words))
    once += flits.time(start, np.isin(flits.level, np.flatnonzero(fed_back)))
    each, changed = 0.0, np.zeros((layout.word_starts[-1], len(work.first)), bool)
    for number, level in enumerate(network.levels):
        ends = _selected(design, number, work.tries[number])
        if not len(layout.shared_pools[number]) and _taps(network, level, number):
            ends = np.broadcast_to(ends.max(axis=0) + timing.barrier(chip), ends.shape)
        order, firsts = layout.cns_by_word(number)
        own = changed[slice(*layout.word_starts[number : number + 2])]
        own[:] = np.logical_or.reduceat(work.flips[number][order], firsts)
        own |= work.first & (not fed_back[number])
        chosen = flits.level == number
        if network.cycles == 1 and number == len(network.levels) - 1:
            chosen |= flits.level == HOST
        each += flits.time(ends, chosen, changed) + timing.barrier(chip)
    once += timing.barrier(chip) * any(fed_back)
    if network.cycles > 1:
        once += flits.time(start, flits.level == HOST) + timing.barrier(chip)
    return each + float(once) / work.cycles_per_vector


def _taps(network: Network, reader: Level, number: int) -> bool:
    low, high = network.starts[number : number + 2]
    return bool(((reader.taps >= low) & (reader.taps < high)).any())


def _is_fed_back(network: Network, number: int) -> bool:
    return any(_taps(network, reader, number) for reader in network.levels[: number + 1])


def _selected(design: MeshDesign, number: int, tries: np.ndarray) -> np.ndarray:
    """When each PN has the new bits of a level, (PNs, columns), from the level's start."""
    chip, layout, codons = design.chip, design.layout, design.network.levels[number].codons
    shared = {pool: turn for turn, pool in enumerate(layout.shared_pools[number].tolist())}
    ends, done = np.zeros((chip.pns, tries.shape[1])), np.zeros((chip.pns, 1))
    shared_rows = np.zeros((len(shared), chip.pns, 1), np.int32)
    for pn, node in layout.nodes.items():
        pools = node.shares[number].pools if number in node.shares else {}
        for pool in pools.keys() & shared.keys():
            shared_rows[shared[pool], pn] = pools[pool]
        if own := [pool for pool in pools if pool not in shared]:
            rows = np.array([pools[pool] for pool in own])[:, None]
            # The lanes run on meanwhile, so the last pool that waits for them decides.
            left = (timing.search(chip, tries[own].astype(int), rows, False) + rows)[::-1]
            ready = timing.sums_ready(rows.cumsum(axis=0), codons)
            ends[pn], done[pn] = (ready + left.cumsum(axis=0)[::-1] - rows).max(axis=0), rows.sum()
    for pool, rows in zip(shared, shared_rows, strict=True):
        done += rows
        scanned = np.maximum(ends + rows, timing.sums_ready(done, codons) * (rows > 0)).max(axis=0)
        searched = timing.search(chip, tries[pool].astype(int), rows.max(), True)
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
            landed = begun[sources] + timing.flight(turns + 1, hops)[:, None]
            crowd = timing.flight(busiest * sent.mean(axis=0) * blocking, hops.min()) * (
                len(starts) > 1
            )
            ends = np.maximum(
                (landed * sent).max(axis=0), crowd + np.median(begun[sources], axis=0)
            )
            ends = np.maximum(ends, (begun + timing.walk(lengths)[:, None]).max(axis=0))
        return float(latest.mean() + ends.mean())


def longest_cycle(design: MeshDesign) -> int:
    """A bound on the clocks of one cycle with its feed, however the searches and the traffic go."""
    chip = design.chip
    pause = chip.round_trip + chip.width + chip.height + LANE_LATENCY

    def most(step: Step) -> int:
        match step:
            case Compute():
                return step.rows * step.codons + pause
            case Select(winners=0):
                return step.rows + pause
            case Select():
                rows = chip.level_rows if step.shared else step.rows
                return (chip.key_bits + 1) * (rows + pause)
            case Send():
                return step.stop - step.first + pause
        return pause

    # Between two barriers any PN may be the slowest, and at worst all flits cross one link.
    slowest = max(sum(map(most, steps)) for steps in design.programs.values())
    flits = sum(len(node.sends) for node in design.layout.nodes.values())
    return len(design.network.levels) * slowest + 2 * flits + len(design.layout.feeds)
