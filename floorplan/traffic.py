"""How many state words each link carries, from the routes, the programs and the model's run."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.floorplan.design import MeshDesign
from codonmesh.floorplan.mesh.chip import SIDES
from codonmesh.floorplan.mesh.layout import Layout
from codonmesh.floorplan.mesh.program import Send
from codonmesh.floorplan.placement import HOST
from codonmesh.model.evaluate import as_bits, updates


@dataclass(frozen=True, eq=False)
class Traffic:
    """State words that leave each tile by each of `SIDES`, (PNs, sides), over all `vectors`.

    `links` is what the chip sends, and `links_if_all_sent` what it would if every update sent
    every word, changed or not. Both include the host's words and the output words, where
    those cross links and not the tree.
    """

    links: np.ndarray = field(repr=False)
    links_if_all_sent: np.ndarray = field(repr=False)
    vectors: int

    @property
    def saving(self) -> float:
        """The fraction of all link crossings that sending only changes saves."""
        most = int(self.links_if_all_sent.sum())
        return 1 - int(self.links.sum()) / most if most else 0.0

    def summary(self) -> dict[str, Any]:
        return {
            "word_hops": int(self.links.sum()),
            "word_hops_if_all_sent": int(self.links_if_all_sent.sum()),
            "saving": self.saving,
            "busiest_link": int(self.links.max()),
        }


@dataclass(frozen=True, eq=False)
class Changes:
    """How often each state word changed, (words,) each, in `vectors` that ran `cycles` in all."""

    in_first_cycle: np.ndarray
    later: np.ndarray
    vectors: int
    cycles: int


def predict_traffic(design: MeshDesign, inputs: ArrayLike) -> Traffic:
    """Exactly what the RTL counts when it runs `inputs` (vectors, inputs)."""
    return traffic_of(design, count_changes(design.layout, inputs))


def cycle_traffic(design: MeshDesign) -> np.ndarray:
    """The words on each link, (PNs, sides), in one cycle that changes every word.

    That needs no inputs. It leaves out the host's words and the output words.
    """
    sources, sends = design.layout.all_sends
    return link_loads(design.layout, sources, sends["pn"], sends["pn"] != HOST)


def count_changes(layout: Layout, inputs: ArrayLike) -> Changes:
    """Run the model, and count the updates that changed each state word."""
    network = layout.network
    bits = as_bits(inputs, network.inputs)
    counts = np.zeros((2, layout.word_starts[-1]), np.int64)
    by_word = [layout.cns_by_word(number) for number in range(len(network.levels))]
    cycles = 0
    for update in updates(network, bits):
        level = slice(update.level, update.level + 2)
        order, firsts = by_word[update.level]
        flipped = np.packbits(update.bits != update.state[slice(*network.starts[level])], axis=1)
        changed = np.bitwise_count(np.bitwise_or.reduceat(flipped[order], firsts))
        words = slice(*layout.word_starts[level])
        counts[int(update.cycle > 1), words] += changed.sum(axis=1, dtype=np.int64)
        cycles += 0 if update.level else len(update.vectors)
    return Changes(counts[0], counts[1], len(bits), cycles)


def sent_words(design: MeshDesign, changes: Changes) -> tuple[np.ndarray, np.ndarray]:
    """How often each entry of the send lists is sent, and how often it is walked."""
    layout, vectors = design.layout, changes.vectors
    sends = layout.all_sends[1]
    # For each entry of the send lists: the steps that send it once a vector, and in every cycle.
    always, forced_at_first, if_changed = walks = np.zeros((3, len(sends)), np.int64)
    offset = 0
    for pn, node in layout.nodes.items():
        for step in design.programs[pn]:
            if isinstance(step, Send):
                kind = 0 if step.always else 1 if step.at_first else 2
                walks[kind, offset + step.first : offset + step.stop] += 1
        offset += len(node.sends)
    first, later = changes.in_first_cycle[sends["word"]], changes.later[sends["word"]]
    sent = always * vectors + forced_at_first * (vectors + later) + if_changed * (first + later)
    return sent, always * vectors + (forced_at_first + if_changed) * changes.cycles


def traffic_of(design: MeshDesign, changes: Changes) -> Traffic:
    """The traffic of a run with these changes."""
    layout, vectors = design.layout, changes.vectors
    (sources, sends), (sent, all_sent) = layout.all_sends, sent_words(design, changes)
    # With two buffers, feeds come down the tree and cross no link.
    feeds = layout.feeds["pn"] if design.chip.buffers == 1 else np.zeros(0, int)
    fed = link_loads(layout, np.zeros(len(feeds), int), feeds, vectors)
    return Traffic(
        fed + link_loads(layout, sources, sends["pn"], sent),
        fed + link_loads(layout, sources, sends["pn"], all_sent),
        vectors,
    )


def link_loads(
    layout: Layout, sources: np.ndarray, targets: np.ndarray, words: np.ndarray | int
) -> np.ndarray:
    """The load (PNs, sides) of XY routes that each carry this many `words` from a PN to a target.

    The host port's words enter at PN 0, and words for `HOST` leave that tile to the north.
    """
    width, height = layout.placement.width, layout.placement.height
    y, x = np.divmod(sources, width)
    to_y, to_x = np.divmod(targets, width)
    to_x[targets == HOST] = 0
    words = np.broadcast_to(words, sources.shape).astype(np.int64)
    west, east = _along((height, width), y, x, to_x, words)
    north, south = _along((width, height), to_x, y, to_y, words)
    loads = {"north": north.T, "east": east, "south": south.T, "west": west}
    return np.column_stack([loads[side].ravel() for side in SIDES])


def _along(
    shape: tuple[int, int], line: np.ndarray, start: np.ndarray, end: np.ndarray, words: np.ndarray
) -> np.ndarray:
    """Words that leave each tile of each line backward and forward, (2, lines, tiles)."""
    steps = np.zeros((2, shape[0], shape[1] + 1), np.int64)
    forward = (end > start).astype(int)
    np.add.at(steps, (forward, line, np.minimum(start, end) + 1 - forward), words)
    np.subtract.at(steps, (forward, line, np.maximum(start, end) + 1 - forward), words)
    return steps.cumsum(axis=2)[..., :-1]
