"""Choosing what the options leave open, and sizing a mesh for the macros that it is made of.

The choice is by a rough model. The true one needs a placement, and that needs the choice.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product

from codonmesh.floorplan.cost.macro_search import arrange, least_for_a_bit
from codonmesh.floorplan.cost.mesh_memories import arrangements
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.mesh import timing
from codonmesh.floorplan.mesh.chip import (
    LANES,
    WORD,
    Chip,
    Memory,
    address_bits,
    default_mesh,
    entries_per_row,
    lane_latency,
    round_trip,
)
from codonmesh.floorplan.mesh.organisation import LevelSize, Organisation, ceiling, level_sizes
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.typical import typical_entry_bits
from codonmesh.model.learning.settings import Learning
from codonmesh.model.network import Network
from codonmesh.model.shape import Shape

Mesh = tuple[int, int]

# Area × time is flat near its least, so a smaller chip is taken if it is within this factor.
_NEARLY_BEST = 1.1
# A wide tile is slow to build and to simulate, so a PN gets more than this many lanes only on the
# largest mesh, and if each still makes this many lookups in a cycle.
_FEW_LANES, _MANY_LOOKUPS = 8, 1000
# A second buffer is built if feeding and answering would take more than this fraction of a vector.
_WORTH_A_BUFFER = 0.05
# Beside its tables and taps, a tile has cells as large as about this many flip-flops: in any case,
# for each further lane, for each further accumulator, and for a bit of state on each of its read
# ports.
_TILE_FLIP_FLOPS, _LANE_FLIP_FLOPS, _ACCUMULATOR_FLIP_FLOPS, _PORT_FLIP_FLOPS = 5500, 350, 90, 0.27
# A tap is taken to be this many bits before placement has decided.
_TAP_BITS = address_bits(WORD) + 5
# A memory is taken to settle in this many cycles, with this many search steps in each.
_CYCLES, _SEARCH_STEPS = 2, 4


@dataclass(frozen=True)
class NetworkSize:
    """What the choice depends on. Networks that differ only in taps and tables get the same."""

    inputs: int
    levels: tuple[LevelSize, ...]
    repeats: bool

    @classmethod
    def of_shape(cls, shape: Shape, learning: Learning | None = None) -> "NetworkSize":
        bits = learning.bits if learning else typical_entry_bits(shape)
        level = LevelSize(shape.cns, shape.codons, shape.order, bits, shape.share, shape.cns)
        return cls(shape.cns, (level,), True)

    @classmethod
    def of_network(cls, network: Network) -> "NetworkSize":
        return cls(network.inputs, tuple(level_sizes(network)), network.cycles > 1)


def choose(size: NetworkSize, options: ChipOptions, tech: Technology) -> tuple[Mesh, Organisation]:
    """The mesh and the organisation of its PNs, as far as `options` have not settled them.

    It is the smallest chip of nearly the least area × time, on at least 2×2 PNs if the usual mesh
    has that many.
    """
    if chip := options.chip:
        return (chip.width, chip.height), chip.organisation
    usual = default_mesh(sum(level.cns for level in size.levels))
    banks = [options.bank] if options.bank else suitable_banks(size.levels)
    meshes = [options.mesh] if options.mesh else _smaller_meshes(usual, options)
    bounds, bit = {}, least_for_a_bit(tech)
    for mesh, bank in product(meshes, banks):
        most = LANES.most if mesh == meshes[-1] else _FEW_LANES
        for lanes in [options.lanes] if options.lanes else useful_lanes(size, mesh, bank, most):
            choice = _Choice.best(size, mesh, options, lanes, bank)
            if options.lanes or lanes <= _FEW_LANES or choice.lookups >= _MANY_LOOKUPS:
                bounds[choice] = choice.clocks * choice.area(tech, lambda each: each.bits * bit)
    # The search for macros is slow, so it is spared where even perfect ones would not do.
    areas, enough = {}, math.inf
    for choice in sorted(bounds, key=bounds.__getitem__):
        if bounds[choice] <= enough:
            areas[choice] = choice.area(tech, lambda each: arrange(each, tech).footprint)
            enough = min(enough, _NEARLY_BEST * areas[choice] * choice.clocks)
    good = (one for one in bounds if areas.get(one, math.inf) * one.clocks <= enough)
    best = min(good, key=areas.__getitem__)
    options.check_dead(*best.mesh)
    return best.mesh, best.organisation


def suitable_banks(levels: Sequence[LevelSize]) -> list[int]:
    """Each level's group, or the widest equal parts of it that a bank can be."""
    return sorted({Organisation(bank=WORD).span(level.sharing) for level in levels})


def _smaller_meshes(usual: Mesh, options: ChipOptions) -> list[Mesh]:
    """Square meshes up to the usual one, that are large enough to have all the `dead` PNs."""
    least = max([min(2, usual[0]), *(max(place) + 1 for place in options.dead)])
    sides = {usual[0], *(round(usual[0] / 1.25**step) for step in range(1, 10))}
    return [(side, side) for side in sorted(sides) if side >= least] or [usual]


@lru_cache(1024)
def useful_lanes(size: NetworkSize, mesh: Mesh, bank: int, most: int = LANES.most) -> list[int]:
    """The numbers of lanes that seem faster than every smaller one."""
    useful, fastest, options = [], math.inf, ChipOptions()
    for lanes in range(1, most + 1):
        if (clocks := _Choice.best(size, mesh, options, lanes, bank).clocks) < fastest:
            useful.append(lanes)
            fastest = clocks
    return useful


@dataclass(frozen=True)
class _Choice:
    """A network on the `pns` live PNs of a mesh."""

    size: NetworkSize
    mesh: Mesh
    pns: int
    organisation: Organisation

    @classmethod
    def best(
        cls, size: NetworkSize, mesh: Mesh, options: ChipOptions, lanes: int, bank: int
    ) -> "_Choice":
        """The fastest `split`, then the fewest accumulators, and a second buffer if it pays."""
        pns = max(1, math.prod(mesh) - len(options.dead))
        splits = [
            split
            for split in range(1, lanes + 1)
            if lanes % split == 0 and lanes // split * bank <= WORD
        ]
        choices = (cls(size, mesh, pns, Organisation(lanes, bank, n, 2, True)) for n in splits)
        best = min(choices, key=lambda choice: (choice.clocks, choice.organisation.accumulators))
        distributes = best.organisation.distributes(size.levels[-1], pns)
        overlaps = distributes or best._host_words > _WORTH_A_BUFFER * best.clocks
        organisation = replace(best.organisation, buffers=1 + overlaps, adds_on_tree=distributes)
        return replace(best, organisation=organisation)

    @property
    def lookups(self) -> int:
        """Of a lane, in one cycle."""
        return sum(math.prod(self.organisation.extent(lv, self.pns)) for lv in self.size.levels)

    @property
    def _host_words(self) -> int:
        return ceiling(self.size.inputs, WORD) + ceiling(self.size.levels[-1].cns, WORD)

    @cached_property
    def clocks(self) -> float:
        """For one vector."""
        organisation, trip, cycle = self.organisation, round_trip(*self.mesh), 0.0
        for level in self.size.levels:
            rows, passes, steps = organisation.extent(level, self.pns)
            cycle += rows * passes * steps
            if not organisation.distributes(level, self.pns):
                step = timing.search_step(rows, trip * (self.pns > 1))
                search = _SEARCH_STEPS * step * bool(level.pool)
                sends = min(ceiling(level.cns, WORD), 9 * ceiling(level.cns, WORD * self.pns))
                cycle += (
                    lane_latency(organisation.split) + search + 2 * timing.send_step(sends) + trip
                )
        cycles = _CYCLES if self.size.repeats else 1
        return max(cycles * cycle, self._host_words + timing.INPUTS_FREE)

    def area(self, tech: Technology, footprint: Callable[[Memory], float]) -> float:
        organisation, levels = self.organisation, self.size.levels
        entries = tap_rows = 0
        for level in levels:
            rows, passes, steps = organisation.extent(level, self.pns)
            entries += rows * steps << level.order
            tap_rows += ceiling(rows, ceiling(level.sharing, organisation.bank)) * passes * steps
        order, bits = (max(getattr(lv, name) for lv in levels) for name in ("order", "entry_bits"))
        per_row = entries_per_row(organisation.bank * bits)
        memories = (
            Memory(per_row * organisation.bank * bits, ceiling(entries, per_row)),
            Memory(order * _TAP_BITS, tap_rows),
        )
        lane = sum(map(footprint, memories))
        state_bits = min(2 * self.size.inputs + sum(lv.cns for lv in levels[:-1]), 64 * WORD)
        flip_flops = (
            _TILE_FLIP_FLOPS
            + (organisation.lanes - 1) * (_LANE_FLIP_FLOPS + _PORT_FLIP_FLOPS * order * state_bits)
            + (organisation.accumulators - 1) * _ACCUMULATOR_FLIP_FLOPS
        )
        cells = flip_flops * tech.cells["dff"] * tech.placement_overhead
        return math.prod(self.mesh) * (cells + organisation.lanes * lane)


def with_spare_rows(chip: Chip, tech: Technology) -> Chip:
    """The chip with room for as many tables and taps as its macros hold at no cost."""
    built, roomy = arrangements(chip, tech), chip
    tables, taps = built["tables"], built["taps"]
    # Addresses get no wider, so the logic stays as it is.
    if tables.macro_names:
        entries = min(tables.rows * chip.entries_per_row, 1 << address_bits(chip.table_entries))
        roomy = replace(roomy, table_entries=entries)
    if taps.macro_names:
        roomy = replace(roomy, tap_rows=min(taps.rows, 1 << taps.memory.address_bits))
    grown = arrangements(roomy, tech)
    return roomy if all(grown[name].macros == built[name].macros for name in built) else chip
