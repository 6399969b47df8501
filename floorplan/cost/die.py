"""The area of a die, by part. A die is as large as its cells or its wires demand."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from codonmesh.floorplan.cost.logic import Terms, mesh_blocks, prices_in
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.cost.wires import Wires, square_area
from codonmesh.floorplan.mesh.chip import Chip, Memory

PARTS = {
    "tables": "Tables",
    "taps": "Taps",
    "state": "State copies",
    "other_memories": "Sums, send lists, programs",
    "logic": "Logic",
    "routers": "Routers and tree",
    "spacing": "Room between cells",
    "metal": "Metal beyond the cells",
}
_MEMORY_PARTS = {
    "tables": "tables",
    "taps": "taps",
    "shares": "taps",
    "state": "state",
    "words": "state",
}


@dataclass(frozen=True)
class PricedMemory:
    """`count` memories of this size, which take `mm2` in all."""

    name: str
    memory: Memory
    count: int
    mm2: float
    as_flip_flops: bool


@dataclass(frozen=True)
class Die:
    """`parts_mm2` add up to the die. `logic_mm2` is every standard cell outside the memories.

    `wires_mm2` is the area that the wires would need on their own. `pn_mm2` is one PN without its
    router, and `host_mm2` the share of the parts that stands outside the tiles.
    """

    tech: Technology
    parts_mm2: Mapping[str, float]
    logic_mm2: float
    wires_mm2: float
    pn_mm2: float = 0.0
    host_mm2: Mapping[str, float] = field(default_factory=dict)
    memories: tuple[PricedMemory, ...] = field(default=(), repr=False)

    @property
    def total_mm2(self) -> float:
        return sum(self.parts_mm2.values())


def mesh_die(chip: Chip, tech: Technology) -> Die:
    prices, parts = prices_in(tech), dict.fromkeys(PARTS, 0.0)
    blocks = {
        block: count * prices.area(block, terms) / 1e6
        for block, (count, terms) in mesh_blocks(chip).items()
    }
    in_pns = _priced(chip.lane_memories, chip.pns * chip.lanes, tech)
    in_pns += _priced(chip.pn_memories, chip.pns, tech)
    in_host = _priced(chip.host_memories, 1, tech)
    for item in in_pns + in_host:
        parts[_MEMORY_PARTS.get(item.name, "other_memories")] += item.mm2
    parts["logic"] = blocks["pn"] + blocks["host"]
    parts["routers"] = blocks["router"] + blocks["row"]
    # A link runs each way with its valid and ready, and so does the tree beside it.
    crossing = 2 * (chip.flit_bits + 2) + 2 * (chip.rank_bits + 4)
    wires = chip.pns * square_area(2 * crossing, tech.metal) / 1e6
    logic = sum(blocks.values())
    return Die(
        tech,
        _with_room(parts, logic, wires, tech),
        logic,
        wires,
        pn_mm2=(blocks["pn"] / tech.density + sum(item.mm2 for item in in_pns)) / chip.pns,
        host_mm2={
            "other_memories": sum(item.mm2 for item in in_host),
            "logic": blocks["host"],
            "spacing": blocks["host"] * (1 / tech.density - 1),
        },
        memories=tuple(in_pns + in_host),
    )


def direct_die(terms: Terms, wires: Wires, tech: Technology) -> Die:
    """Constant tables are logic here, and taps are wires."""
    prices, parts = prices_in(tech), dict.fromkeys(("tables", "state", "logic"), 0.0)
    for term, count in terms.items():
        part = {"table": "tables", "state": "state"}.get(term.split()[0], "logic")
        parts[part] += prices.area("direct", {term: count}) / 1e6
    logic, routed = sum(parts.values()), wires.routed_metal_mm2(tech.metal)
    return Die(tech, _with_room(parts, logic, routed, tech), logic, routed)


def _priced(memories: Mapping[str, Memory], count: int, tech: Technology) -> list[PricedMemory]:
    areas = {name: tech.memory_area(memory) for name, memory in memories.items()}
    return [
        PricedMemory(name, memories[name], count, count * area / 1e6, as_flip_flops)
        for name, (area, as_flip_flops) in areas.items()
    ]


def _with_room(
    parts: dict[str, float], logic: float, wires: float, tech: Technology
) -> dict[str, float]:
    """Wires run above the cells, so metal adds only what they need beyond the cells' area."""
    parts = parts | {"spacing": logic * (1 / tech.density - 1)}
    return parts | {"metal": max(0.0, wires - sum(parts.values()))}
