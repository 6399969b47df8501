"""The choice of a mesh's memories: those that make the chip's area × energy ** w least.

w is the technology's `energy_weight`. So a memory grows by w% of the die only if that saves 1% of
the energy. The choice depends on the `Chip` and the technology alone, so the same chip gets the
same macros whatever network it runs.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from math import log
from typing import NamedTuple

from codonmesh.floorplan.cost.arrangement import Arrangement, Use
from codonmesh.floorplan.cost.logic import Terms, cells_of, mesh_blocks, prices_in
from codonmesh.floorplan.cost.macro_search import arrange
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.mesh.chip import Chip, Memory

# A busy PN takes about this many times the energy of clocking all its flip-flops.
_BUSY_LOGIC = 2
# Beside its lookups, an update spends about this many clocks on sums, winners and sending.
_OTHER_CLOCKS = 32
# A die grows by at most this factor to the power of w, however much energy more would save.
_MOST_GROWTH = 1.5
# The number of weights that may be tried, each √2 times the last.
_STEPS = 7
# No weight is tried that can better the area × energy ** w by less than this fraction.
_CLOSE_ENOUGH = 0.01
# A memory that takes less than this fraction of the energy stays as small as it can be.
_NEGLIGIBLE = 0.002
_READ_IN_EVERY_LOOKUP = ("tables", "taps", "state")

# How each memory is built, by its name.
Arrangements = Mapping[str, Arrangement]


class _Choice(NamedTuple):
    """The memories `built` anew for a `weight`, and the chip's `area` and `energy`."""

    weight: float
    area: float
    energy: float
    built: dict[str, Arrangement]

    @property
    def total(self) -> float:
        return self.area + self.weight * self.energy


# An exploration sizes all its chips before it prices any.
@lru_cache(1 << 13)
def arrangements(chip: Chip, tech: Technology) -> Arrangements:
    memories = chip.lane_memories | chip.pn_memories | chip.host_memories
    counts = {n: chip.copies(n) * (1 if n in chip.host_memories else chip.pns) for n in memories}
    rates = {name: read_rate(chip, name, memory) for name, memory in memories.items()}
    uses = {name: _use(chip, name) for name in memories}
    smallest = {name: arrange(memory, tech, uses[name]) for name, memory in memories.items()}
    if not (tech.power and tech.weighs_energy):
        return _one_for_each_size(smallest)
    blocks, prices = mesh_blocks(chip, holds_taps(smallest)), prices_in(tech)
    cells = sum(count * prices.area(name, terms) for name, (count, terms) in blocks.items())
    logic_area = cells * tech.placement_overhead
    flip_flops = chip.pns * cells_of("pn", blocks["pn"][1]).flip_flops
    clocks_per_lookup = 1 + _OTHER_CLOCKS / _lookups(chip)
    logic_energy = clocks_per_lookup * flip_flops * _BUSY_LOGIC * tech.power.clock
    reads = {name: counts[name] * rates[name] for name in memories}

    def area(found: Arrangements) -> float:
        return sum(counts[name] * built.footprint for name, built in found.items())

    def energy(found: Arrangements) -> float:
        return sum(reads[name] * built.read_energy for name, built in found.items())

    first = _Choice(0, logic_area + area(smallest), logic_energy + energy(smallest), {})
    least = _NEGLIGIBLE * first.energy
    busy = {n: built for n, built in smallest.items() if reads[n] * built.read_energy > least}
    other_area, other_energy = first.area - area(busy), first.energy - energy(busy)

    def chosen(weight: float) -> _Choice:
        found = {n: arrange(memories[n], tech, uses[n], weight * rates[n]) for n in busy}
        return _Choice(weight, other_area + area(found), other_energy + energy(found), found)

    return _one_for_each_size(smallest | _best(first, chosen, tech.energy_weight))


def _best(
    first: _Choice, chosen: Callable[[float], _Choice], power: float
) -> dict[str, Arrangement]:
    """Of the `first` choice and those for some weights, that with least area × energy ** `power`.

    A choice has the least area + weight × energy, so no other lies below that line. Between two
    weights, then, none is better than the point at which their lines cross.
    """

    def cost(area: float, energy: float) -> float:
        return log(area) + power * log(energy)

    def best() -> _Choice:
        largest = first.area * _MOST_GROWTH**power
        small_enough = (each for each in tried.values() if each.area <= largest)
        return min(small_enough, key=lambda each: cost(each.area, each.energy))

    # As the die grows and its energy falls, energy is worth more than it was on the smallest.
    worth = power * first.area / first.energy
    weights = [0, *(worth * 2 ** (step / 2) for step in range(_STEPS))]
    tried, gaps = {0: first, _STEPS: chosen(weights[-1])}, [(0, _STEPS)]
    for start, end in gaps:
        low, high = tried[start], tried[end]
        if end - start > 1 and high.energy < low.energy:
            energy = (high.total - low.total) / (high.weight - low.weight)
            energy = min(max(energy, high.energy), low.energy)
            least = cost(best().area, best().energy)
            if cost(low.total - low.weight * energy, energy) < least - _CLOSE_ENOUGH:
                middle = (start + end) // 2
                tried[middle] = chosen(weights[middle])
                gaps += [(start, middle), (middle, end)]
    return best().built


def read_rate(chip: Chip, name: str, memory: Memory) -> float:
    """The reads in one clock of lookups. Most memories are walked once in an update."""
    return 1 if name in _READ_IN_EVERY_LOOKUP else min(1, memory.depth / _lookups(chip))


def _lookups(chip: Chip) -> int:
    """Those of one lane in an update, if its tables are full."""
    return max(1, chip.table_entries >> chip.order)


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
    first: dict[tuple[int, ...], Arrangement] = {}
    sizes = {
        n: (b.slice.width, max(2, b.slice.depth), b.slice.read_ports) for n, b in found.items()
    }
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
