"""A placed network laid out in the PNs' memories: rows, state words, copies and send lists.

State words are numbered across the chip: the inputs' words first, then level by level, PN by PN.
"""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from codonmesh.floorplan.mesh.chip import WORD
from codonmesh.floorplan.placement import Placement
from codonmesh.model.network import Level, Network

HOST = -1
ROUTE = np.dtype([("word", np.int32), ("pn", np.int32), ("slot", np.int32)])


@dataclass(frozen=True, eq=False)
class Share:
    """One PN's part of one level.

    `cns` is (rows, lanes), with -1 where a lane has no CN. `pools` gives each pool's rows, in
    order, and `words` the state words that the rows make.
    """

    cns: np.ndarray
    pools: dict[int, int]
    words: range

    def tap_groups(self, level: Level) -> tuple[np.ndarray, np.ndarray]:
        """Each seat's group of taps, and whether that is the group of the row before it."""
        # An empty seat borrows the taps of lane 0, so that it never reads an unwritten word.
        groups = np.where(self.cns < 0, self.cns[:, :1], self.cns) // level.sharing
        return groups, np.diff(groups, axis=0, prepend=-1) == 0


@dataclass(frozen=True, eq=False)
class Node:
    """What one PN holds: its `shares` by level, and the words it keeps `copies` of, by slot."""

    shares: dict[int, Share]
    copies: np.ndarray
    sends: np.ndarray

    @property
    def words(self) -> np.ndarray:
        """The state words that this PN computes, in the order that it stores them."""
        return np.concatenate([share.words for share in self.shares.values()])


@dataclass(frozen=True, eq=False)
class Layout:
    """The PNs that hold CNs, by number, and what passes between them and the host port.

    `places` gives each state bit's word × 32 + bit, and `word_starts` each level's first word.
    `shared_pools` lists, by level, the pools that span PNs. `feeds` routes the words that the host
    gives for each vector: the inputs that are tapped, then the start of each preloaded level.
    """

    network: Network
    placement: Placement
    lanes: int
    nodes: dict[int, Node]
    places: np.ndarray
    word_starts: tuple[int, ...]
    shared_pools: tuple[np.ndarray, ...]
    feeds: np.ndarray

    def seats(self, level: int) -> dict[int, np.ndarray]:
        """The CNs of a level on each PN that holds any, (rows, lanes), as in `Share.cns`."""
        nodes = self.nodes.items()
        return {pn: node.shares[level].cns for pn, node in nodes if level in node.shares}

    def cns_by_word(self, level: int) -> tuple[np.ndarray, np.ndarray]:
        """A level's CNs in the order of their state words, and where each word's CNs begin."""
        words = self.places[slice(*self.network.starts[level : level + 2])] // WORD
        order = np.argsort(words, kind="stable")
        return order, np.flatnonzero(np.diff(words[order], prepend=-1))

    @property
    def all_sends(self) -> tuple[np.ndarray, np.ndarray]:
        """The PN that each entry of a send list belongs to, and all the entries, PN by PN."""
        lists = [node.sends for node in self.nodes.values()]
        return np.repeat(list(self.nodes), list(map(len, lists))), np.concatenate(lists)

    @property
    def output_words(self) -> range:
        return range(*self.word_starts[-2:])

    @property
    def word_bits(self) -> np.ndarray:
        """The state bit at each place, (words, 32), or -1 where there is none."""
        bits = np.full(self.word_starts[-1] * WORD, -1)
        bits[self.places] = np.arange(len(self.places))
        return bits.reshape(-1, WORD)

    @property
    def input_order(self) -> np.ndarray:
        """The input that each bit of the host's words carries, (words, 32), or -1 for none."""
        bits = self.word_bits[np.unique(self.feeds["word"])]
        starts = np.array([-1, 0, *self.network.starts])
        return np.where(bits < 0, -1, bits - starts[np.searchsorted(starts, bits, "right") - 1])

    @property
    def output_order(self) -> np.ndarray:
        """The CN that each bit of the output words carries, (words, 32), or -1 for none."""
        bits = self.word_bits[self.output_words.start :]
        return np.where(bits < 0, -1, bits - self.network.starts[-2])


def lay_out(network: Network, placement: Placement, lanes: int) -> Layout:
    """Seat the CNs on lanes, and route each state word to the PNs that tap it."""
    places = np.arange(network.state_bits)
    word_starts, shared_pools = [-(-network.inputs // WORD)], []
    shares: dict[int, dict[int, Share]] = {}
    rows_per_word = WORD // lanes
    for number, level in enumerate(network.levels):
        shared, seats = _seat(level, placement.pns[number], placement.turns[number], lanes)
        word = word_starts[-1]
        for pn, (cns, pools) in seats.items():
            row, lane = np.nonzero(cns >= 0)
            place = (word + row // rows_per_word) * WORD + row % rows_per_word * lanes + lane
            places[network.starts[number] + cns[row, lane]] = place
            words = range(word, word + -(-len(cns) // rows_per_word))
            shares.setdefault(pn, {})[number] = Share(cns, pools, words)
            word = words.stop
        word_starts.append(word)
        shared_pools.append(shared)
    shares = dict(sorted(shares.items()))
    words_of = (places // WORD).astype(np.int32)
    copies = {
        pn: _tapped_words(network, held, words_of, word_starts[-1]) for pn, held in shares.items()
    }
    preloads = _preloads(network, shares)
    if not len(preloads) and all(words[0] >= word_starts[0] for words in copies.values()):
        # A vector is at least one word long, even for a network that ignores its inputs.
        first = next(iter(copies))
        copies[first] = np.insert(copies[first], 0, 0)
    routes = _by_word([_routes(words, pn) for pn, words in copies.items()])
    outputs = _routes(np.arange(*word_starts[-2:]), HOST)
    nodes = {
        pn: Node(held, copies[pn], _sends(held, routes, outputs)) for pn, held in shares.items()
    }
    feeds = np.concatenate([_between(routes, range(word_starts[0])), preloads])
    return Layout(
        network, placement, lanes, nodes, places, tuple(word_starts), tuple(shared_pools), feeds
    )


def _seat(
    level: Level, pns: np.ndarray, turns: np.ndarray, lanes: int
) -> tuple[np.ndarray, dict[int, tuple[np.ndarray, dict[int, int]]]]:
    """The pools that span PNs, and each PN's rows: its own pools first, then the shared ones."""
    size = level.pool if level.winners else level.cns
    spans = (np.ptp(pns.reshape(-1, size), axis=1) > 0) & bool(level.winners)
    pool, group = np.arange(level.cns) // size, np.arange(level.cns) // level.sharing
    # All PNs take the shared pools in the same order.
    pool_turn = np.where(spans[pool], 0, _first_turns(turns, size))
    # CNs that share taps go together, and down one lane, so that their taps are stored once.
    group_turn = _first_turns(turns, level.sharing)
    order = np.lexsort((turns, group, group_turn, pool, pool_turn, spans[pool], pns))
    pns, pool = pns[order], pool[order]
    # A run is one pool's CNs on one PN. It has rows of its own.
    firsts = np.flatnonzero(np.diff(pns, prepend=-1) | np.diff(pool, prepend=-1))
    lengths = np.diff(firsts, append=level.cns)
    rows = -(-lengths // lanes)
    row_starts = np.append(0, np.cumsum(rows))
    turn = np.arange(level.cns) - firsts.repeat(lengths)
    row, lane = (
        np.divmod(turn, rows.repeat(lengths))[::-1] if level.sharing > 1 else np.divmod(turn, lanes)
    )
    cns = np.full((row_starts[-1], lanes), -1)
    cns[row_starts[:-1].repeat(lengths) + row, lane] = order
    runs = list(zip(pool[firsts].tolist(), rows.tolist(), strict=True))
    bounds = np.flatnonzero(np.diff(pns[firsts], prepend=-1, append=-1))
    return np.flatnonzero(spans), {
        int(pns[firsts[first]]): (cns[row_starts[first] : row_starts[stop]], dict(runs[first:stop]))
        for first, stop in pairwise(bounds)
    }


def _first_turns(turns: np.ndarray, size: int) -> np.ndarray:
    """For each CN, the first turn in its run of `size` CNs."""
    return turns.reshape(-1, size).min(axis=1).repeat(size)


def _tapped_words(
    network: Network, shares: dict[int, Share], words_of: np.ndarray, words: int
) -> np.ndarray:
    tapped = np.zeros(words, bool)
    for number, share in shares.items():
        level = network.levels[number]
        groups = np.unique(share.cns[share.cns >= 0] // level.sharing)
        tapped[words_of[level.taps[groups]]] = True
    return np.flatnonzero(tapped)


def _routes(words: np.ndarray, pn: int) -> np.ndarray:
    """Routes that put `words` in the slots 0, 1, ... of `pn`."""
    routes = np.empty(len(words), ROUTE)
    routes["word"], routes["pn"], routes["slot"] = words, pn, np.arange(len(words))
    return routes


def _by_word(parts: list[np.ndarray]) -> np.ndarray:
    routes = np.concatenate([np.empty(0, ROUTE), *parts])
    return routes[np.argsort(routes["word"], kind="stable")]


def _between(routes: np.ndarray, words: range) -> np.ndarray:
    first, stop = (bisect_left(routes["word"], word) for word in (words.start, words.stop))
    return routes[first:stop]


def _sends(shares: dict[int, Share], *lists: np.ndarray) -> np.ndarray:
    return np.concatenate(
        [_between(routes, share.words) for routes in lists for share in shares.values()]
    )


def _preloads(network: Network, shares: dict[int, dict[int, Share]]) -> np.ndarray:
    """Routes from the host into the PNs' own words, for the levels that start as the inputs."""
    parts = []
    for pn, held in shares.items():
        words = [share.words for share in held.values()]
        preloaded = np.repeat(
            [network.levels[number].preload for number in held], list(map(len, words))
        )
        parts.append(_routes(np.concatenate(words), pn)[preloaded])
    return _by_word(parts)
