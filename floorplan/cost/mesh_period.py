"""The paths that may be a mesh's longest."""

from collections.abc import Iterable, Iterator

from codonmesh.floorplan.cost.arrangement import Arrangement, PricedMemory
from codonmesh.floorplan.cost.period import LogicPath, levels
from codonmesh.floorplan.mesh.chip import TREE_FAN, Chip


def mesh_paths(chip: Chip, memories: Iterable[PricedMemory], pitch: float) -> Iterator[LogicPath]:
    """Tiles are `pitch` µm apart."""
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
    link = pitch * (chip.pns > 1)
    places = {"fixed": 1, "place levels": levels(chip.x_bits + chip.y_bits)}
    yield LogicPath("a router and its link", "router", places, link)
    # The tree's last stage stands in the middle of a side, and reaches the middle of its quarters.
    reach = link * max(chip.width, chip.height) * (TREE_FAN - 1) / (2 * TREE_FAN)
    added = max(chip.rank_bits, chip.sum_bits * (chip.classes > 1))
    joins = levels(min(max(chip.width, chip.height), TREE_FAN))
    yield LogicPath(
        "the tree", "row", {"join levels": joins, "sum levels": levels(added) * bool(joins)}, reach
    )
    sums = levels(chip.sum_bits) * (chip.classes > 1)
    yield LogicPath("the host port", "host", {"fixed": 1, "sum levels": sums})
    for item in memories:
        yield from _memory_paths(item.name, item.arrangement, chip)


def _memory_paths(name: str, built: Arrangement, chip: Chip) -> Iterator[LogicPath]:
    loose = [(bank.rows, bank.loose_bits) for bank in built.banks if bank.loose_bits]
    if (
        flip_flops := max(loose, default=None)
        if built.banks
        else (built.memory.depth, built.memory.width)
    ):
        rows, bits = flip_flops
        terms = {"fixed": 1, "row levels": levels(rows), "bit levels": levels(bits)}
        # A word of the state that no register holds goes on to the choice of its bit.
        terms["row levels"] += levels(bits) * (name == "state" and built.holds_address)
        # On a chip that learns, the address may also be that of a row to read back or to move.
        terms |= {"address choice": 1} if chip.learning else {}
        yield LogicPath(f"the flip-flops of the {name}", "flip-flops", terms)
    if built.macros:
        # The rows of tables, taps and sends go straight into registers.
        terms = {
            "fixed": 1,
            "bank levels": levels(built.choices),
            "key levels": levels(chip.key_bits) * (name in ("keys", "biases")),
            "choices of a bit": name == "state",
            "decisions": name not in ("tables", "taps", "keys", "biases", "state"),
        }
        access = max(macro.access for macro in built.macros)
        yield LogicPath(f"the macros of the {name}", "macros", terms, access=access)
