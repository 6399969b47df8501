"""Sizing a mesh for the macros that it will be made of."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from codonmesh.floorplan.cost.arrangement import arrange
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.mesh.chip import (
    BUILT_SIDE,
    WORD,
    Chip,
    Memory,
    address_bits,
    default_mesh,
    entries_per_row,
)
from codonmesh.floorplan.typical import typical_entry_bits
from codonmesh.model.network import Level
from codonmesh.model.shape import Shape

# The usual mesh gives way to one with more PNs if that seems to take at most this share.
_WORTH_A_CHANGE = 0.97
# Beside its tables and taps, a tile has cells as large as about this many flip-flops. The area
# model cannot say, since it needs a placement, and that needs the mesh.
_TILE_FLIP_FLOPS = 5500
# A tap is taken to be this many bits before placement has decided.
_TAP_BITS = address_bits(WORD) + 5


class LevelSize(NamedTuple):
    """What a level asks of the lanes' memories, whatever its placement."""

    cns: int
    codons: int
    order: int
    entry_bits: int
    sharing: int = 1

    @classmethod
    def of_shape(cls, shape: Shape) -> "LevelSize":
        return cls(shape.cns, shape.codons, shape.order, typical_entry_bits(shape))

    @classmethod
    def of_level(cls, level: Level) -> "LevelSize":
        return cls(level.cns, level.codons, level.order, level.entry_bits, level.sharing)


def mesh_that_fills(levels: Sequence[LevelSize], lanes: int, tech: Technology) -> tuple[int, int]:
    """The usual square mesh, or one with another column or row that fills its macros better.

    A lane whose tables just spill over one macro pays for a much larger one. A few more PNs are
    then both smaller and faster.
    """
    width, height = usual = default_mesh(sum(level.cns for level in levels))
    if not tech.macros or width == BUILT_SIDE:
        return usual
    rest, costs = _TILE_FLIP_FLOPS * tech.cells["dff"] * tech.spread, {}
    for mesh in (usual, (width + 1, height), (width + 1, height + 1)):
        pns = math.prod(mesh)
        costs[mesh] = pns * (rest + lanes * _lane_footprint(levels, pns * lanes, tech))
    best = min(costs, key=costs.__getitem__)
    return best if costs[best] <= _WORTH_A_CHANGE * costs[usual] else usual


def _lane_footprint(levels: Sequence[LevelSize], lanes: int, tech: Technology) -> float:
    """The die area of one lane's tables and taps, if so many lanes share the levels."""
    entries = tap_rows = 0
    for level in levels:
        rows = -(-level.cns // lanes)
        entries += rows * level.codons << level.order
        tap_rows += -(-rows // level.sharing) * level.codons
    entry_bits, order = (
        max(getattr(each, name) for each in levels) for name in ("entry_bits", "order")
    )
    per_row = entries_per_row(entry_bits)
    memories = (
        Memory(per_row * entry_bits, -(-entries // per_row)),
        Memory(order * _TAP_BITS, tap_rows),
    )
    return sum(arrange(memory, tech).footprint for memory in memories)


def filled(chip: Chip, tech: Technology) -> Chip:
    """The chip with room for as many tables and taps as its macros hold at no cost."""
    tables, taps = (arrange(chip.lane_memories[name], tech) for name in ("tables", "taps"))
    # Addresses get no wider, so the logic stays as it is.
    if tables.macro_names:
        entries = min(tables.rows * chip.entries_per_row, 1 << address_bits(chip.table_entries))
        chip = replace(chip, table_entries=entries)
    if taps.macro_names:
        chip = replace(chip, tap_rows=min(taps.rows, 1 << taps.memory.address_bits))
    return chip
