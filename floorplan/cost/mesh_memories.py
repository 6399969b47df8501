"""The choice of a mesh's memories: those that make the chip's area × energy ** w least.

w is the technology's `energy_weight`. So a memory grows by w% of the die only if that saves 1% of
the energy. The choice depends on the `Chip` and the technology alone, so the same chip gets the
same macros whatever network it runs.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from math import log

from codonmesh.floorplan.cost.arrangement import Arrangement, Use
from codonmesh.floorplan.cost.logic import Terms, cells_of, mesh_blocks, prices_in
from codonmesh.floorplan.cost.macro_search import arrange
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.mesh.chip import Chip, Memory

# A busy PN takes about this many times the energy of clocking all its flip-flops.
_BUSY_LOGIC = 2
# The number of weights that are tried, each √2 times the last.
_STEPS = 7
_READ_IN_EVERY_LOOKUP = ("tables", "taps", "state")

# How each memory is built, by its name.
Arrangements = Mapping[str, Arrangement]


@lru_cache(256)
def arrangements(chip: Chip, tech: Technology) -> Arrangements:
    memories = chip.lane_memories | chip.pn_memories | chip.host_memories
    counts = {n: chip.copies(n) * (1 if n in chip.host_memories else chip.pns) for n in memories}
    rates = {name: read_rate(chip, name, memory) for name, memory in memories.items()}
    uses = {name: _use(chip, name) for name in memories}

    def chosen(weight: float) -> Arrangements:
        return {n: arrange(each, tech, uses[n], weight * rates[n]) for n, each in memories.items()}

    smallest = chosen(0)
    if not tech.power or "energy" in tech.lacks():
        return _one_for_each_size(smallest)
    blocks, prices = mesh_blocks(chip, holds_taps(smallest)), prices_in(tech)
    cells = sum(count * prices.area(name, terms) for name, (count, terms) in blocks.items())
    logic_area = cells * tech.placement_overhead
    flip_flops = chip.pns * cells_of("pn", blocks["pn"][1]).flip_flops
    logic_energy = flip_flops * _BUSY_LOGIC * tech.power.clock

    def area(found: Arrangements) -> float:
        return logic_area + sum(counts[name] * built.footprint for name, built in found.items())

    def energy(found: Arrangements) -> float:
        return logic_energy + sum(counts[n] * rates[n] * b.read_energy for n, b in found.items())

    # As the die grows and its energy falls, energy is worth more than it was on the smallest.
    least = tech.energy_weight * area(smallest) / energy(smallest)
    tried = (chosen(least * 2 ** (step / 2)) for step in range(_STEPS))
    best = min(smallest, *tried, key=lambda x: log(area(x)) + tech.energy_weight * log(energy(x)))
    return _one_for_each_size(best)


def read_rate(chip: Chip, name: str, memory: Memory) -> float:
    """The reads in one clock of lookups. Most memories are walked once in an update."""
    lookups = max(1, chip.table_entries >> chip.order)
    return 1 if name in _READ_IN_EVERY_LOOKUP else min(1, memory.depth / lookups)


def holds_taps(built: Arrangements) -> bool:
    """Taps need no register of their own where the state begins with one for its address."""
    return not (built["state"].holds_address or built["state"].banks)


def blocks_in(chip: Chip, tech: Technology) -> dict[str, tuple[int, Terms]]:
    """The `mesh_blocks` of the export for a technology."""
    return mesh_blocks(chip, holds_taps(arrangements(chip, tech)))


def _use(chip: Chip, name: str) -> Use:
    # A lesson writes back whole rows of the tables, while their neighbours are read.
    if name == "tables" and not chip.learning:
        return Use(parts=chip.entries_per_row, steady=True)
    return Use(in_order=name == "taps", steady=name in ("taps", "state"))


def _one_for_each_size(found: Arrangements) -> Arrangements:
    """The memory modules know a memory only by its size, so the first of a size decides."""
    first: dict[Memory, Arrangement] = {}
    sizes = {name: replace(b.slice, depth=max(2, b.memory.depth)) for name, b in found.items()}
    for name, built in found.items():
        other = first.setdefault(sizes[name], built)
        if other.holds_address and not built.holds_address:
            first[sizes[name]] = replace(other, holds_address=False)
    return {
        name: built
        if (same := first[sizes[name]]) is built
        else replace(same, memory=built.memory, slices=built.slices)
        for name, built in found.items()
    }
