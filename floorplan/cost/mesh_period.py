"""The paths that may be a mesh's longest."""

import math
from collections.abc import Iterable, Iterator

from codonmesh.floorplan.cost.arrangement import PricedMemory
from codonmesh.floorplan.cost.mesh_wires import crossbar_side
from codonmesh.floorplan.cost.packing import Floorplan
from codonmesh.floorplan.cost.period import LogicPath, levels
from codonmesh.floorplan.mesh.chip import TREE_FAN, Chip


def mesh_paths(
    chip: Chip, memories: Iterable[PricedMemory], plan: Floorplan
) -> Iterator[LogicPath]:
    # A gate takes the clock before its registers do, by the depth of the tree between them.
    sites = plan.tile_width * plan.tile_height / plan.tile.tech.cells["dff"]
    furthest = max((wire.longest for wire in plan.tile.macro_wires.values()), default=0)
    yield LogicPath(
        "the clock gates", "gates", {"fixed": 1, "tree levels": levels(sites)}, furthest
    )
    addresses = max(memory.address_bits for memory in chip.lane_memories.values())
    yield LogicPath(
        "a PN's logic",
        "pn",
        {
            "fixed": 1,
            "key levels": levels(chip.key_bits),
            "accumulator levels": levels(chip.accumulators),
            "address levels": levels(addresses),
            "element levels": levels(min(chip.split, TREE_FAN)),
        },
    )
    link = max(plan.tile_width * (chip.width > 1), plan.tile_height * (chip.height > 1))
    places = {"fixed": 1, "place levels": levels(chip.x_bits + chip.y_bits)}
    yield LogicPath("a router and its link", "router", places, link)
    # The tree's last stage stands in the middle of a side, and reaches the middle of its quarters.
    reach = link * max(chip.width, chip.height) * (TREE_FAN - 1) / (2 * TREE_FAN)
    added = max(chip.rank_bits, chip.sum_bits * (chip.classes > 1))
    joins = levels(min(max(chip.width, chip.height), TREE_FAN))
    if joins:
        terms = {"fixed": 1, "join levels": joins, "sum levels": levels(added)}
        yield LogicPath("the tree", "row", terms, reach)
    sums = levels(chip.sum_bits) * (chip.classes > 1)
    yield LogicPath("the host port", "host", {"fixed": 1, "sum levels": sums})
    # Other memories of flip-flops are read sooner than their clock gates are enabled.
    for item in memories:
        if side := crossbar_side(item):
            # The wire that each of its gates drives grows with its side.
            across = side / math.sqrt(plan.tile.tech.cells["dff"])
            yield LogicPath("the reads of the state", "state", {"fixed": 1, "sides": across})
        if item.arrangement.macros:
            yield _macro_path(item, chip, plan.macro_wires[item.name].longest)


def _macro_path(item: PricedMemory, chip: Chip, wire: float) -> LogicPath:
    """Its furthest macro is `wire` µm from its logic."""
    name, built = item.name, item.arrangement
    # The rows of tables, taps and sends go straight into registers.
    terms = {
        "fixed": 1,
        "bank levels": levels(built.choices),
        "key levels": levels(chip.key_bits) * (name in ("keys", "biases")),
        "choices of a bit": name == "state",
        "decisions": name not in ("tables", "taps", "keys", "biases", "state"),
    }
    access = max(macro.access for macro in built.macros)
    return LogicPath(f"the macros of the {name}", "macros", terms, wire, access)
