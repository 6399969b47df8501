"""The one model of a mesh's clocks: what each step takes, and how a vector's steps add up.

A step's time runs from its issue to the next step's. Functions broadcast over arrays.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from codonmesh.floorplan.mesh.chip import Chip, tree_stages

# From the last row that a step reads to the issue of the next step.
STEP_END = 4
# From a Send step's issue to its first flit, and from its last flit to the next issue.
FIRST_FLIT, AFTER_LAST_FLIT = 3, 2
# What a search step takes beside its rows.
SEARCH_STEP = 4
# From a vector's START until the lanes have done with the inputs of the one before.
INPUTS_FREE = 5


def sums_ready(chip: Chip, lookups: Any) -> Any:
    """When the selector can read the row that ends with these lookups, from the level's start."""
    return lookups + chip.lane_latency + 1


def last_lookups(chip: Chip) -> int:
    """A PN reports a barrier once its last lookups end before any broadcast can be back."""
    return chip.round_trip + 3


def distributed_update(chip: Chip, lookups: int, steps: int) -> int:
    """A distributed level, up to its barrier. Its sums travel on while the next vector starts."""
    return max(2, lookups - min(steps, last_lookups(chip)))


def search_step(rows: Any, round_trip: Any) -> Any:
    """One pass of the search over a pool. A pool that spans PNs adds the tree's round trip."""
    return rows + SEARCH_STEP + round_trip


def search(chip: Chip, search_steps: Any, rows: Any, spanning: bool) -> Any:
    """From the end of the first pass over a pool to the next step."""
    return search_steps * search_step(rows, spanning * chip.round_trip) + STEP_END


def barrier(chip: Chip) -> int:
    return chip.round_trip + 2


def send_step(entries: Any) -> Any:
    """A Send step, if no flit is held up. An empty one is left out of the program."""
    return (entries + STEP_END) * (entries > 0)


def delivery(turn: Any, hops: Any) -> Any:
    """When a flit has left the mesh. `turn` is its place in the send list, from 1."""
    return turn + hops + FIRST_FLIT + 1


class HostWork(NamedTuple):
    """For each vector: `feeds`, the last of which goes `last_hops` far, and `outputs` words.

    If the last level is distributed, `after_barrier` counts its lookups after that.
    """

    feeds: int
    last_hops: int
    outputs: int
    after_barrier: int | None = None


def _vector(chip: Chip, steps: float, host: HostWork) -> float:
    """From one vector to the next, if the programs' `steps` take this long."""
    stages = chip.tree_stages
    ending = stages + 4 + host.outputs - barrier(chip)
    if host.after_barrier is not None:
        ending += host.after_barrier + chip.lane_latency + tree_stages(chip.elements) + picker(chip)
    if chip.buffers == 1:
        landing = max(chip.round_trip, host.last_hops + stages + 3)
        return 3 + host.feeds + landing + stages + 3 + steps + ending
    # Unless its last level is distributed, a vector is handed over after its last barrier.
    running, feeding, fetching = steps + 1, host.feeds + INPUTS_FREE, 0
    if host.after_barrier is None:
        fetching = host.outputs + chip.round_trip + 3
        running, feeding = running + 1, max(feeding, host.feeds + host.outputs)
    # A vector is in flight from its last feed to its status.
    in_flight = (stages + 6 + steps + fetching + ending) / chip.in_flight
    return max(running, feeding, fetching, host.outputs + 2, in_flight)


def moving_step(lookups: Any) -> Any:
    """A step that moves entries, up to its barrier. Each lookup reads, and then writes."""
    return 2 * lookups + 6


def verdict(chip: Chip, lookups: int) -> int:
    """From the start of a distributed level until the PNs know whether to move its entries."""
    adding = tree_stages(chip.elements) + 2 * chip.tree_stages
    return lookups + chip.lane_latency + adding + picker(chip) + 1


def lesson(chip: Chip, steps: float, feeds: int, last_hops: int) -> float:
    """From one lesson to the next, if the programs' `steps` take this long, barriers and all.

    It has this many `feeds`, counting a class as one, the last of which goes `last_hops` far.
    """
    if chip.buffers == 1:
        return 6 + feeds + max(chip.round_trip, last_hops + chip.tree_stages + 3) + steps
    return max(steps + 3, feeds + INPUTS_FREE)


def picker(chip: Chip) -> int:
    """From the last row of sums at the root of the tree until its winner can be answered."""
    return (chip.bank - 1).bit_length() + 3


def clocks_per_cycle(
    chip: Chip,
    *,
    updates: Sequence[float],
    cycles: float,
    host: HostWork,
    first_sends: float | None,
    answer: float | None,
) -> float:
    """The mean over a vector's `cycles`, with vectors back to back. Each phase ends with a barrier.

    A cycle `updates` each level in turn, from its first lookup until its last flit lands. Before
    the cycles, a network with feedback has the `first_sends` of its state. After them, one that
    may take several cycles sends its `answer`, unless that is fetched.
    """
    once = sum(phase + barrier(chip) for phase in (first_sends, answer) if phase is not None)
    cycle = sum(updates) + len(updates) * barrier(chip)
    return float(_vector(chip, once + cycles * cycle, host) / cycles)
