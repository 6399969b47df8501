"""What happens on a mesh for one vector, counted over all its PNs."""

from dataclasses import dataclass, replace

import numpy as np

from codonmesh.floorplan.design import MeshDesign
from codonmesh.floorplan.mesh.layout import EVERY_PN, Layout
from codonmesh.floorplan.mesh.organisation import level_sizes
from codonmesh.floorplan.mesh.program import Barrier, Step
from codonmesh.floorplan.traffic import Changes, sent_words, traffic_of
from codonmesh.floorplan.workload import Activity
from codonmesh.model.learning.rule import learning_of


@dataclass(frozen=True)
class Events:
    """`lookups` are clocks in which a PN's lanes are busy, and they end this many `rows` of sums.

    `class_rows` of those go up the tree. Selectors read `key_rows`, and PNs store `words` of bits.
    They walk `sends` entries of their lists, which give `flits` that make `hops`. The host port
    gives `feeds`, which PNs take as `fed_words` or `preloads`. It takes `output_words`, of
    which it has `fetched` some over the tree. `steps` are those of the programs.

    A lesson then takes `moves` clocks of lookups again, in which lanes write back `moved_rows`.
    """

    lookups: float
    rows: float
    class_rows: float
    key_rows: float
    words: float
    sends: float
    flits: float
    hops: float
    feeds: float
    fed_words: float
    preloads: float
    output_words: float
    fetched: float
    steps: float
    moves: float = 0
    moved_rows: float = 0

    def of_lesson(self, cycles: float, pattern_words: int, moves: float, rows: float) -> "Events":
        """A lesson takes one of a vector's `cycles`, and gives no output words."""
        each = ("lookups", "rows", "key_rows", "words", "sends", "flits", "hops", "steps")
        return replace(
            self,
            **{name: getattr(self, name) / cycles for name in each},
            feeds=self.feeds + pattern_words,
            preloads=self.preloads + pattern_words,
            output_words=0,
            fetched=0,
            moves=moves,
            moved_rows=rows,
        )

    @property
    def table_reads(self) -> float:
        return self.lookups + self.moves

    @property
    def copied_words(self) -> float:
        """The words that PNs write into their copies of the state."""
        return self.flits - (self.output_words - self.fetched) + self.fed_words


def events_of(design: MeshDesign, activity: Activity) -> Events:
    layout, cycles = design.layout, activity.cycles_per_vector
    search_steps = [each.mean(axis=1).tolist() for each in activity.search_steps]
    partitions = [pair for node in layout.nodes.values() for pair in node.partitions.items()]
    changed, first = changed_words(layout, activity), activity.first
    counts = changed[:, first].sum(axis=1), changed[:, ~first].sum(axis=1)
    changes = Changes(*counts, int(first.sum()), len(first))
    sent, walked = sent_words(design, changes)
    preloads = int(np.count_nonzero(layout.feeds["word"] >= layout.word_starts[0]))
    for_all = int(np.count_nonzero(layout.feeds["pn"] == EVERY_PN))
    return Events(
        lookups=cycles * sum(part.lookups for _, part in partitions),
        rows=cycles * sum(len(part.cns) for _, part in partitions),
        class_rows=sum(len(part.cns) for level, part in partitions if layout.is_distributed(level)),
        key_rows=cycles
        * sum(
            rows * (1 + search_steps[level][pool % len(search_steps[level])])
            for level, part in partitions
            for pool, rows in part.pools.items()
        ),
        words=cycles * sum(len(part.words) for _, part in partitions),
        sends=int(walked.sum()) / changes.vectors,
        flits=int(sent.sum()) / changes.vectors,
        hops=int(traffic_of(design, changes).links.sum()) / changes.vectors,
        feeds=len(layout.feeds),
        fed_words=len(layout.feeds) - preloads + for_all * (len(layout.nodes) - 1),
        preloads=preloads,
        output_words=len(layout.output_words) * (not len(layout.distributed_cns)),
        fetched=len(layout.fetches),
        steps=sum(_steps_taken(steps, cycles) for steps in design.programs.values()),
    )


def lesson_events(design: MeshDesign, vector: Events, cycles: float) -> Events:
    """For a lesson that moves all that it can: every CN, or else a class and its rival."""
    layout, last = design.layout, design.network.levels[-1]
    parts = layout.partitions(len(design.network.levels) - 1).values()
    moves: float = sum(part.lookups for part in parts)
    bundles: float = layout.organisation.bundles(level_sizes(design.network)[-1])

    def with_two_classes(places: float) -> float:
        """How many of these equal places two classes are in, on average."""
        return 2 - (last.cns / places - 1) / (last.cns - 1)

    if not len(layout.patterns):
        moves *= 1 if layout.is_distributed(-1) else with_two_classes(len(parts)) / len(parts)
        bundles = with_two_classes(bundles)
    rows = bundles * last.codons / learning_of(design.network).move_one_in
    return vector.of_lesson(cycles, len(layout.patterns), moves, rows)


def changed_words(layout: Layout, activity: Activity) -> np.ndarray:
    """Whether each state word changes in each of the activity's columns."""
    changed = np.zeros((layout.word_starts[-1], len(activity.first)), bool)
    for number, flips in enumerate(activity.flips):
        order, firsts = layout.cns_by_word(number)
        words = slice(*layout.word_starts[number : number + 2])
        changed[words] = np.logical_or.reduceat(flips[order], firsts)
    return changed


def _steps_taken(steps: list[Step], cycles: float) -> float:
    ends = (
        at + 1 - step.again
        for at, step in enumerate(steps)
        if isinstance(step, Barrier) and step.cycle
    )
    return len(steps) + (cycles - 1) * sum(ends)
