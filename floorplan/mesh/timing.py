"""The clocks that the mesh's steps take, as its state machines spend them.

A step's time runs from its issue to the next step's. Functions broadcast over arrays.
"""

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


def search(chip: Chip, tries: Any, rows: Any, shared: bool) -> Any:
    """From the end of the first pass over a pool to the next step."""
    return tries * (rows + TRY + shared * chip.round_trip) + STEP_END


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
