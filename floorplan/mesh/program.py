"""The steps that each PN takes for one vector. All PNs meet the same barriers in the same order."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from codonmesh.floorplan.mesh.layout import Layout, Node
from codonmesh.floorplan.mesh.learning import learns, takes_patterns
from codonmesh.floorplan.placement import HOST
from codonmesh.model.network import Network


@dataclass(frozen=True)
class Compute:
    """Start the lanes on the next `rows` rows, or on the first with `rewind`, and go on at once.

    A row takes `passes` of `codons` lookups, and each pass serves the next `span` accumulators of a
    bank. The sums of a `distributed` level go up the tree. With `move`, the lanes add nothing, but
    move the entries that a lesson has found wrong, if there are any.
    """

    rows: int
    codons: int
    order: int
    rewind: bool
    passes: int = 1
    span: int = 1
    distributed: bool = False
    move: bool = False


@dataclass(frozen=True)
class Select:
    """Turn the sums of the next `rows` rows into bits, as the lanes finish them.

    With `winners`, search for the key that this many CNs reach, among sums whose sign is bit `top`;
    a `spanning` pool adds up its counts over the tree. `flush` ends the PN's part of the level.
    `from_zero` says that the level starts each vector at 0, not preloaded. With `judge`, the bits
    are only compared with a lesson's.
    """

    rows: int
    winners: int
    top: int
    spanning: bool
    flush: bool
    from_zero: bool
    judge: bool = False


@dataclass(frozen=True)
class Send:
    """Walk the send list from `first` to `stop`, and send the words that changed.

    `always` sends the others too, and `at_first` does so in the first cycle. `zeros` sends zeros.
    """

    first: int
    stop: int
    always: bool = False
    at_first: bool = False
    zeros: bool = False


@dataclass(frozen=True)
class Barrier:
    """Wait for every PN and every flit. The flags say what has ended: an update, a cycle, the run.

    After a cycle the program goes back to step `again` if the network has not settled.
    """

    update: bool = False
    cycle: bool = False
    done: bool = False
    again: int = 0


Step = Compute | Select | Send | Barrier


@dataclass(frozen=True)
class LevelTraits:
    """`top` is the sign bit of the sums. `fed_back`: this level or an earlier one taps it."""

    top: int
    taps_itself: bool
    fed_back: bool


def programs(layout: Layout) -> dict[int, list[Step]]:
    """The program of each PN that holds CNs."""
    traits = level_traits(layout.network)
    return {pn: _program(layout, node, traits) for pn, node in layout.nodes.items()}


def lesson_programs(layout: Layout) -> dict[int, list[Step]]:
    """What those PNs do for a lesson, if the chip learns: the first cycle, up to the last level's
    sums, and then a second pass over that level's lookups."""
    if not learns(layout.network):
        return {}
    traits, last = level_traits(layout.network), len(layout.network.levels) - 1
    return {
        pn: _levels(layout, node, traits, last)[0] + _lesson(layout, node, last, traits[last])
        for pn, node in layout.nodes.items()
    }


def level_traits(network: Network) -> list[LevelTraits]:
    """What the programs need to know of each level."""
    read_later = np.zeros(network.state_bits, bool)
    traits = []
    for level, start in zip(network.levels, network.starts, strict=False):
        own = slice(start, start + level.cns)
        tapped = np.zeros(network.state_bits, bool)
        tapped[level.taps] = True
        read_later |= tapped
        top = level.sum_bits - 1
        traits.append(LevelTraits(top, bool(tapped[own].any()), bool(read_later[own].any())))
    return traits


def _levels(
    layout: Layout, node: Node, traits: list[LevelTraits], count: int
) -> tuple[list[Step], int]:
    """The steps up to the end of this many levels, and the one with which a cycle begins."""
    network = layout.network
    internal = int(np.count_nonzero(node.sends["pn"] != HOST))
    bounds = np.searchsorted(node.sends["word"][:internal], layout.word_starts).tolist()
    spans = list(pairwise(bounds))
    # Only changes travel, so the copies of the levels that feedback reads start from scratch.
    steps: list[Step] = [
        Send(*span, always=True, zeros=not level.preload)
        for level, trait, span in zip(network.levels, traits, spans, strict=True)
        if trait.fed_back
    ]
    steps = _not_empty(steps) + [Barrier()] * any(trait.fed_back for trait in traits)
    again = len(steps)
    for number, (trait, span) in enumerate(zip(traits[:count], spans, strict=False)):
        steps += _update(layout, node, number, trait)
        steps += [Send(*span, at_first=not trait.fed_back), Barrier(update=True)]
    return _not_empty(steps), again


def _program(layout: Layout, node: Node, traits: list[LevelTraits]) -> list[Step]:
    network, (steps, again) = layout.network, _levels(layout, node, traits, len(traits))
    output = Send(int(np.count_nonzero(node.sends["pn"] != HOST)), len(node.sends), always=True)
    if layout.organisation.buffers > 1:
        # The host port fetches the output words itself.
        steps[-1] = Barrier(update=True, cycle=network.cycles > 1, done=True, again=again)
    elif network.cycles == 1:
        steps[-1:] = [output, Barrier(update=True, done=True)]
    else:
        steps[-1:] = [Barrier(update=True, cycle=True, again=again), output, Barrier(done=True)]
    return _not_empty(steps)


def _update(layout: Layout, node: Node, number: int, trait: LevelTraits) -> list[Step]:
    """The steps that make a level's new bits, up to the moment when they may be sent."""
    level, part = layout.network.levels[number], node.partitions.get(number)
    spanning = layout.spanning_pools[number].tolist()
    spans_pns = set(spanning)
    steps: list[Step] = []
    pools = part.pools if part else {}
    if part:
        rewind, distributed = number == min(node.partitions), layout.is_distributed(number)
        sizes = len(part.cns), part.steps, level.order
        steps += [Compute(*sizes, rewind, part.passes, part.span, distributed)]
    own = [pool for pool in pools if pool not in spans_pns]
    last = next(reversed(pools), None)
    for turn, pool in enumerate(own + spanning):
        rows, is_spanning = pools.get(pool, 0), turn >= len(own)
        steps.append(
            Select(rows, level.winners, trait.top, is_spanning, pool == last, not level.preload)
        )
    # No word may be overwritten while a lane reads it. A spanning pool has already waited for all.
    if trait.taps_itself and not spanning:
        steps.append(Barrier())
    return steps


def _lesson(layout: Layout, node: Node, number: int, trait: LevelTraits) -> list[Step]:
    """The last level's part in a lesson. It sends nothing, so its taps read the same twice."""
    update = _update(layout, node, number, trait)
    computes = [step for step in update if isinstance(step, Compute)]
    judges: list[Step] = [replace(step, judge=True) for step in update if isinstance(step, Select)]
    if takes_patterns(layout.network):
        judges = [Select(step.rows, 0, 0, False, False, False, judge=True) for step in computes]
    elif layout.is_distributed(number):
        # The host port holds the PNs here until it has found the rival.
        judges = [Barrier(cycle=True)]
    moves = [replace(step, move=True) for step in computes]
    return [*computes, *judges, *moves, Barrier(done=True)]


def _not_empty(steps: list[Step]) -> list[Step]:
    return [step for step in steps if not (isinstance(step, Send) and step.first == step.stop)]
