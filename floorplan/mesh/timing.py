"""The one model of a mesh's clocks: what each step takes, and how a vector's steps add up.

A step's time runs from its issue to the next step's. Functions broadcast over arrays.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from codonmesh.floorplan.mesh.chip import LANE_LATENCY, Chip

# From the last row that a step reads to the issue of the next step.
STEP_END = 4
# From a Send step's issue to its first flit, and from its last flit to the next issue.
FIRST_FLIT, AFTER_LAST_FLIT = 3, 2
# What a try of the search takes beside its rows.
TRY = 4


def sums_ready(rows: Any, codons: int) -> Any:
    """When the selector can read the last of these rows, counted from the level's start."""
    return rows * codons + LANE_LATENCY + 1


def one_try(rows: Any, round_trip: Any) -> Any:
    """One pass of the search over a pool. A pool that spans PNs adds the tree's round trip."""
    return rows + TRY + round_trip


def search(chip: Chip, tries: Any, rows: Any, shared: bool) -> Any:
    """From the end of the first pass over a pool to the next step."""
    return tries * one_try(rows, shared * chip.round_trip) + STEP_END


def barrier(chip: Chip) -> int:
    return chip.round_trip + 2


def walk(entries: Any) -> Any:
    """A Send step, if no flit is held up. An empty one is left out of the program."""
    return (entries + STEP_END) * (entries > 0)


def flight(turn: Any, hops: Any) -> Any:
    """When the mesh is rid of the flit that is this `turn`, from 1, in its send list."""
    return turn + hops + FIRST_FLIT + 1


def host(chip: Chip, feeds: int, last_hops: Any, outputs: int) -> Any:
    """What the host port adds to a vector: from its command to the first step, and the answer."""
    stages = chip.tree_stages
    start = 3 + feeds + np.maximum(chip.round_trip, last_hops + stages + 3) + stages + 3
    return start + stages + 4 + outputs - barrier(chip)


def clocks_per_cycle(
    chip: Chip,
    *,
    updates: Sequence[float],
    cycles: float,
    host: float,
    first_sends: float | None,
    answer: float | None,
) -> float:
    """The mean over a vector's `cycles`. Each phase but the `host`'s ends with a barrier.

    A cycle `updates` each level in turn, from its first lookup until its last flit lands. Before
    the cycles, a network with feedback has the `first_sends` of its state. After them, one that
    may take several cycles sends its `answer`.
    """
    once = host + sum(phase + barrier(chip) for phase in (first_sends, answer) if phase is not None)
    return float(sum(updates) + len(updates) * barrier(chip) + once / cycles)
