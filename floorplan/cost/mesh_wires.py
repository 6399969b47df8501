"""The terms of a mesh's wire length."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from codonmesh.floorplan.cost.arrangement import PricedMemory
from codonmesh.floorplan.cost.logic import Terms
from codonmesh.floorplan.cost.mesh_memories import blocks_in
from codonmesh.floorplan.cost.packing import NO_WIRE, Floorplan
from codonmesh.floorplan.cost.port import port_region
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.cost.wire_length import Region, region_of
from codonmesh.floorplan.mesh.chip import WORD, Chip, address_bits
from codonmesh.floorplan.options import ChipOptions

# Those of a macro beside its data and its address: the clock and the strobes.
_CONTROL_PINS = 3
# For each block and memory: "logic", "memories" or "crossbars", how many there are, and one.
Regions = Sequence[tuple[str, int, Region]]


def mesh_regions(
    chip: Chip, memories: Sequence[PricedMemory], hardware: ChipOptions, tech: Technology
) -> Regions:
    blocks = blocks_in(chip, tech).items()
    return [
        ("logic", 1, port_region(hardware, tech)),
        *(("logic", count, region_of(name, terms, tech)) for name, (count, terms) in blocks),
        *((_kind(m), m.count, region_of("memory", m.arrangement.terms, tech)) for m in memories),
    ]


def _kind(item: PricedMemory) -> str:
    return "crossbars" if crossbar_side(item) else "memories"


def crossbar_side(item: PricedMemory) -> float:
    """The µm across a state of flip-flops, which has a port for each tap. Any other has 0."""
    built = item.arrangement
    if item.name != "state" or built.banks:
        return 0
    return math.sqrt(built.cell_area * built.tech.placement_overhead)


def link_bits(chip: Chip) -> int:
    """A link runs each way, with its valid and ready."""
    return 2 * (chip.flit_bits + 2)


def tree_bits(chip: Chip) -> int:
    """The tree runs beside the links."""
    return 2 * (chip.rank_bits + 4) + chip.tree_feed_bits + chip.tree_sum_bits


def mesh_wire_terms(
    chip: Chip, memories: Sequence[PricedMemory], regions: Regions, plan: Floorplan
) -> Mapping[str, Terms]:
    cells: dict[str, float] = defaultdict(float)
    clock: dict[str, float] = defaultdict(float)
    for kind, count, region in regions:
        if kind == "crossbars":
            # Every bit meets every port, so no placement keeps their wires short.
            cells[kind] += count * region.gate_pins * math.sqrt(region.area)
        else:
            cells["gates of a mesh"] += count * region.gate_wire
        cells["flip-flops"] += count * region.flip_flop_wire
        owner = "logic" if kind == "logic" else "memories"
        clock[f"flip-flops of {owner}"] += count * region.flip_flop_wire
    to_logic = macros = 0.0
    for item in memories:
        way = plan.macro_wires.get(item.name, NO_WIRE).mean
        # The banks of a memory share a tree for each pin.
        way /= math.sqrt(max(1, item.arrangement.bank_count))
        for macro, count in item.arrangement.macros.items():
            pins = 2 * macro.bits + address_bits(macro.rows) + _CONTROL_PINS
            to_logic += item.count * count * pins * way
            macros += item.count * count
    # A tree that reaches some points of an area grows as the root of both.
    clock["macros"] = math.sqrt(macros * plan.width * plan.height)
    return {
        "cells": cells,
        "links": _link_terms(chip, plan),
        "macros": {"pins": to_logic},
        "clock": clock,
        "port": {"words": 2 * WORD * math.sqrt(plan.tile_width * plan.tile_height)},
    }


def _link_terms(chip: Chip, plan: Floorplan) -> Terms:
    """Routers at the ends of a row may move towards their neighbours, but the others cannot."""
    lines = (chip.height, chip.width, plan.tile_width), (chip.width, chip.height, plan.tile_height)
    bits = link_bits(chip) + tree_bits(chip) / 2
    return {
        "between inner tiles": bits * sum(n * max(0, tiles - 2) * way for n, tiles, way in lines),
        "to outer tiles": bits * sum(n * (tiles > 1) * way for n, tiles, way in lines),
    }
