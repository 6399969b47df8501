"""A placed network laid out in the PNs' memories: rows, state words, copies and send lists.

State words are numbered across the chip: the inputs' words first, then level by level, PN by PN.
"""

import math
from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from codonmesh.floorplan.mesh.chip import WORD
from codonmesh.floorplan.mesh.organisation import Organisation, ceiling
from codonmesh.floorplan.mesh.partition import Partition, assign, distribute
from codonmesh.floorplan.placement import HOST, Placement
from codonmesh.model.network import Level, Network

# Where a feed goes that all PNs take.
EVERY_PN = -2
ROUTE = np.dtype([("word", np.int32), ("pn", np.int32), ("slot", np.int32)])


@dataclass(frozen=True, eq=False)
class Node:
    """What one PN holds: its `partitions` by level, and `copies` of words, which are in `slots`."""

    partitions: dict[int, Partition]
    copies: np.ndarray
    slots: np.ndarray
    sends: np.ndarray

    @property
    def words(self) -> np.ndarray:
        """The state words that this PN computes, in the order that it stores them."""
        return _own_words(self.partitions)

    @property
    def lookups(self) -> int:
        """The clocks for which the lanes are busy in a cycle."""
        return sum(part.lookups for part in self.partitions.values())


@dataclass(frozen=True, eq=False)
class Layout:
    """The PNs that hold CNs, by number, and what passes between them and the host port.

    `places` gives each state bit's word × 32 + bit, and `word_starts` each level's first word.
    `spanning_pools` lists, by level, the pools that span PNs. `feeds` routes the words that the
    host gives for each vector: the inputs that are tapped, then the start of each preloaded level.
    `fetches` says where the host port fetches each output word from, unless the PNs send them.
    `patterns` routes the output words that a lesson asks for, if its lessons are of that kind.
    """

    network: Network
    placement: Placement
    organisation: Organisation
    nodes: dict[int, Node]
    places: np.ndarray
    word_starts: tuple[int, ...]
    spanning_pools: tuple[np.ndarray, ...]
    feeds: np.ndarray
    fetches: np.ndarray
    patterns: np.ndarray

    def is_distributed(self, level: int) -> bool:
        return self.placement.is_distributed(level)

    def partitions(self, level: int) -> dict[int, Partition]:
        """A level's partition on each PN that has one."""
        return {
            pn: node.partitions[level]
            for pn, node in self.nodes.items()
            if level in node.partitions
        }

    def held_by(self, pn: int) -> list[tuple[Level, Partition]]:
        """Each level that a PN has a part of, with that part."""
        return [(self.network.levels[n], part) for n, part in self.nodes[pn].partitions.items()]

    @property
    def distributed_cns(self) -> np.ndarray:
        """The CN of each sum that the tree adds, (rows, bank), or -1. It may be empty."""
        last = len(self.network.levels) - 1
        if not self.is_distributed(last):
            return np.zeros((0, self.organisation.bank), int)
        return next(iter(self.partitions(last).values())).banks[:, 0]

    @property
    def output_cns(self) -> dict[int, np.ndarray]:
        """The last level's CNs on each PN that has their sums, or else in the host port."""
        last = len(self.network.levels) - 1
        return {HOST: self.distributed_cns} if self.is_distributed(last) else self.cns_by_pn(last)

    def cns_by_pn(self, level: int) -> dict[int, np.ndarray]:
        """A level's `Partition.cns` on each PN that holds any of them."""
        return {pn: part.cns for pn, part in self.partitions(level).items()}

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


def lay_out(
    network: Network,
    placement: Placement,
    organisation: Organisation,
    dead: Collection[tuple[int, int]] = (),
    most_feeds: float = math.inf,
    learns_patterns: bool = False,
) -> Layout:
    """Assign the CNs to accumulators, and route each state word to the PNs that tap it.

    More of the host's words go to every PN at once if that keeps within `most_feeds`.
    """
    places = np.arange(network.state_bits)
    word_starts, spanning_pools = [ceiling(network.inputs, WORD)], []
    partitions: dict[int, dict[int, Partition]] = {}
    for number, level in enumerate(network.levels):
        own, first = places[network.starts[number] :], word_starts[-1]
        if placement.is_distributed(number):
            spanning, held = np.zeros(0, int), distribute(level, placement.live(dead), organisation)
            stop = _number_classes(next(iter(held.values())), first, own)
        else:
            pns, turns = placement.pns[number], placement.turns[number]
            spanning, held = assign(level, pns, turns, organisation)
            stop = _number_words(held, first, own)
        for pn, part in held.items():
            partitions.setdefault(pn, {})[number] = part
        word_starts.append(stop)
        spanning_pools.append(spanning)
    partitions = dict(sorted(partitions.items()))
    words_of = (places // WORD).astype(np.int32)
    copies = {
        pn: _tapped_words(network, held, words_of, word_starts[-1])
        for pn, held in partitions.items()
    }
    preloaded = [n for n, level in enumerate(network.levels) if level.preload]
    preloads = _own_routes(partitions, preloaded)
    # A PN keeps its words of a lesson's pattern after the words that it computes.
    last = len(network.levels) - 1
    patterns = _own_routes(partitions, [last] * learns_patterns)
    patterns["slot"] += np.array([len(partitions[pn][last].words) for pn in patterns["pn"]], int)
    if not len(preloads) and all(words[0] >= word_starts[0] for words in copies.values()):
        # A vector is at least one word long, even for a network that ignores its inputs.
        first = next(iter(copies))
        copies[first] = np.insert(copies[first], 0, 0)
    # With two buffers, the host's words take the tree, which reaches every PN at once.
    doubled = word_starts[0] if organisation.buffers > 1 else 0
    common = _for_every_pn(copies.values(), doubled, most_feeds - len(preloads) - len(patterns))
    copies = {pn: np.union1d(words, common) for pn, words in copies.items()}
    slots = {pn: _slots(words, common, doubled) for pn, words in copies.items()}
    routes = _by_word([_routes(copies[pn], pn, slots[pn]) for pn in copies])
    outputs = np.arange(*word_starts[-2:])
    answers = _routes(outputs, HOST, outputs - outputs[0])[: 0 if doubled else None]
    fetches = _own_routes(partitions, [last] if doubled else [])
    nodes = {
        pn: Node(held, copies[pn], slots[pn], _sends(held, routes, answers))
        for pn, held in partitions.items()
    }
    feeds = _input_feeds(_between(routes, range(word_starts[0])), common, organisation.buffers)
    return Layout(
        network,
        placement,
        organisation,
        nodes,
        places,
        tuple(word_starts),
        tuple(spanning_pools),
        np.concatenate([feeds, preloads]),
        fetches,
        patterns,
    )


def _number_words(partitions: dict[int, Partition], word: int, places: np.ndarray) -> int:
    """Number the partitions' words from `word`, and set their CNs' `places`. Gives the next."""
    for pn, part in partitions.items():
        rows, accumulators = part.cns.shape
        row, place = np.nonzero(part.cns >= 0)
        each = WORD // accumulators
        places[part.cns[row, place]] = (
            (word + row // each) * WORD + row % each * accumulators + place
        )
        partitions[pn] = replace(part, words=range(word, word + ceiling(rows, each)))
        word = partitions[pn].words.stop
    return word


def _number_classes(part: Partition, word: int, places: np.ndarray) -> int:
    """As `_number_words`, for a distributed level, whose words the host port makes."""
    cns = part.banks[:, 0].ravel()
    places[cns[cns >= 0]] = word * WORD + np.flatnonzero(cns >= 0)
    return int(places[cns.max()]) // WORD + 1


def _tapped_words(
    network: Network, partitions: dict[int, Partition], words_of: np.ndarray, words: int
) -> np.ndarray:
    tapped = np.zeros(words, bool)
    for number, part in partitions.items():
        level = network.levels[number]
        groups = np.unique(part.cns[part.cns >= 0] // level.sharing)
        tapped[words_of[level.taps[np.ix_(groups, np.unique(part.tapped_codons))]]] = True
    return np.flatnonzero(tapped)


def _for_every_pn(copies: Collection[np.ndarray], words: int, most_feeds: float) -> np.ndarray:
    """Of the words below `words`, those that over half of the PNs tap, and the next commonest
    until the feeds are few enough."""
    readers = np.bincount(np.concatenate([held[held < words] for held in copies]))
    order = np.argsort(-readers, kind="stable")
    saved = np.maximum(readers[order] - 1, 0)
    too_many = readers.sum() - (saved.cumsum() - saved) > most_feeds
    return np.sort(order[(2 * readers[order] > len(copies)) | too_many & (saved > 0)])


def _slots(words: np.ndarray, common: np.ndarray, doubled: int) -> np.ndarray:
    """The `common` words come first, so that all PNs have them in the same slots.

    Each word below `doubled` has a pair of slots: the next vector's goes into the other.
    """
    order = np.argsort(~np.isin(words, common), kind="stable")
    sizes, slots = 1 + (words[order] < doubled), np.empty(len(words), int)
    slots[order] = np.cumsum(sizes) - sizes
    return slots


def _input_feeds(routes: np.ndarray, common: np.ndarray, buffers: int) -> np.ndarray:
    """One feed for each `common` word, and one for each of the other `routes`."""
    for_all = _routes(common, EVERY_PN, 2 * np.arange(len(common)))
    feeds = _by_word([for_all, routes[~np.isin(routes["word"], common)]])
    feeds["slot"] += buffers - 1
    return feeds


def _own_words(partitions: dict[int, Partition]) -> np.ndarray:
    return np.concatenate([np.array(part.words, int) for part in partitions.values()])


def _routes(words: np.ndarray, pn: int, slots: np.ndarray) -> np.ndarray:
    routes = np.empty(len(words), ROUTE)
    routes["word"], routes["pn"], routes["slot"] = words, pn, slots
    return routes


def _by_word(parts: list[np.ndarray]) -> np.ndarray:
    routes = np.concatenate([np.empty(0, ROUTE), *parts])
    return routes[np.argsort(routes["word"], kind="stable")]


def _between(routes: np.ndarray, words: range) -> np.ndarray:
    first, stop = (bisect_left(routes["word"], word) for word in (words.start, words.stop))
    return routes[first:stop]


def _sends(partitions: dict[int, Partition], *lists: np.ndarray) -> np.ndarray:
    return np.concatenate(
        [_between(routes, part.words) for routes in lists for part in partitions.values()]
    )


def _own_routes(partitions: dict[int, dict[int, Partition]], levels: list[int]) -> np.ndarray:
    """For each word of these levels, the PN that computes it and its number among that PN's."""
    parts = []
    for pn, held in partitions.items():
        words, sizes = _own_words(held), [len(part.words) for part in held.values()]
        chosen = np.repeat([number in levels for number in held], sizes)
        parts.append(_routes(words, pn, np.arange(len(words)))[chosen])
    return _by_word(parts)
