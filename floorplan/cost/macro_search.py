"""The search for the arrangement of one memory that costs least.

A cost is an area of the die. A `weight` says how many µm² it is worth to save 1 pJ on each read.
"""

import math
from collections.abc import Iterator
from functools import lru_cache

from codonmesh.floorplan.cost.arrangement import (
    UNFOLDED,
    Arrangement,
    Fold,
    RamBank,
    Use,
    flip_flop_energy,
    flip_flop_terms,
    resting_energy,
)
from codonmesh.floorplan.cost.logic import Terms, prices_in
from codonmesh.floorplan.cost.macros import Macro
from codonmesh.floorplan.cost.technology import RamFormula, Technology
from codonmesh.floorplan.mesh.chip import Memory

# A folded word has at most this many rows, and is at most as wide as this many macros.
_MOST_FOLDED_ROWS, _MOST_FOLDED_MACROS = 8, 4
# A smaller weight decides nothing.
_LEAST_WEIGHT = 16

_Banks = tuple[float, tuple[RamBank, ...]]
# Some macros side by side, after their area and the energy of a read.
_Cover = tuple[float, float, tuple[Macro, ...]]
_NO_MACROS: _Cover = 0, 0, ()


def arrange(
    memory: Memory, tech: Technology, use: Use | None = None, weight: float = 0
) -> Arrangement:
    """The cheapest arrangement. With no `use`, the search is quicker, and tries only banks."""
    return _catalogue(tech, bool(memory.read_ports)).arrange(memory, use, _rounded(weight))


def _rounded(weight: float) -> float:
    """To a power of √2, so that searches share their answers."""
    return 2 ** (round(2 * math.log2(weight)) / 2) if weight > _LEAST_WEIGHT else 0


@lru_cache(16)
def _catalogue(tech: Technology, two_ports: bool) -> "_Catalogue":
    return _Catalogue(tech, [macro for macro in tech.macros if (macro.ports == 2) == two_ports])


class _Catalogue:
    """The search over some macros, which remembers its answers."""

    def __init__(self, tech: Technology, macros: list[Macro]) -> None:
        self._tech, self._macros, self._prices = tech, macros, prices_in(tech)
        self._least = min((macro.footprint(tech.halo) for macro in macros), default=math.inf)
        self._depths = sorted({macro.rows for macro in macros})
        self._widths = sorted({macro.bits for macro in macros})
        # A bank is chosen by the top bits of the address, so all but the last are a power of two.
        self._spans = sorted({1 << rows.bit_length() - 1 for rows in self._depths})
        self._unit = math.gcd(*self._widths)
        self._masks = {m.masked_bits for m in macros if m.masked_bits and m.ports == 1}
        self.arrange = lru_cache(1 << 14)(self._arrange)
        self._stack = lru_cache(1 << 14)(self._best_stack)
        self._bank = lru_cache(1 << 14)(self._best_bank)
        self._covers = lru_cache(1 << 12)(self._best_covers)

    def _cells(self, terms: Terms) -> float:
        return self._prices.area("memory", terms) * self._tech.placement_overhead

    def _arrange(self, memory: Memory, use: Use | None, weight: float) -> Arrangement:
        def cost(built: Arrangement) -> float:
            return built.footprint + (weight and weight * built.read_energy)

        tech = self._tech
        # With RAM from a formula, an export keeps the plain memory modules.
        holds_address = bool(use and use.steady and not tech.ram)
        holds_address &= memory.address_bits < memory.width and memory.depth > 1
        best = Arrangement(memory, tech, holds_address=holds_address)
        if tech.ram:
            return min(best, Arrangement(memory, tech, _by_formula(memory, tech.ram)), key=cost)
        for slices in self._slices(memory, use):
            width = memory.width // slices
            for fold in self._folds(width, memory.depth, use):
                if cost(best) > slices * self._least:
                    words = max(2, -(-memory.depth // fold.rows))
                    # Synthesis would merge copies of the same flip-flops, so ports have none.
                    may_be_loose = memory.read_ports <= 1 and fold.rows == 1
                    share = weight / slices / words
                    banks = self._stack(words, width, fold, may_be_loose, weight, share)[1]
                    if any(bank.macros for bank in banks):
                        best = min(best, Arrangement(memory, tech, banks, slices, fold), key=cost)
        return best

    def _slices(self, memory: Memory, use: Use | None) -> Iterator[int]:
        """Halve a row until it fits the narrowest macro."""
        yield (slices := 1)
        while use and slices < use.parts and memory.width // slices > min(self._widths, default=0):
            yield (slices := 2 * slices)

    def _folds(self, width: int, depth: int, use: Use | None) -> Iterator[Fold]:
        """A row begins at a bit of the write mask."""
        yield UNFOLDED
        for stride in sorted({-(-width // bits) * bits for bits in self._masks}) if use else ():
            most = min(_MOST_FOLDED_ROWS, _MOST_FOLDED_MACROS * self._widths[-1] // stride)
            for rows in (1 << power for power in range(1, most.bit_length())):
                if use and 2 * depth > rows * self._depths[0]:
                    yield Fold(rows, stride, use.in_order)

    def _best_stack(
        self, words: int, width: int, fold: Fold, may_be_loose: bool, weight: float, share: float
    ) -> _Banks:
        """One bank for all words, or full banks of one size and then the best for the rest.

        Each word has this `share` of the `weight`.
        """

        def banks(rows: int, count: int) -> _Banks:
            rough = _rounded(share * rows)
            (area, energy, macros), loose = self._bank(rows, width, fold, may_be_loose, rough)
            resting = sum(resting_energy(macro, self._tech) for macro in macros)
            cost = area + share * rows * energy + weight * resting
            return count * cost, (RamBank(rows, count, macros, loose),)

        best = banks(words, 1)
        joint = self._cells({"bank bits": fold.rows * width, "banks": 1})
        for span in self._spans:
            count, rest = divmod(words, span)
            if span < words and count * self._least < best[0]:
                cost, full = banks(span, count)
                if cost < best[0]:
                    more, last = (
                        self._stack(rest, width, fold, may_be_loose, weight, share)
                        if rest
                        else (-joint, ())
                    )
                    if (cost := cost + count * joint + more) < best[0]:
                        best = cost, (*full, *last)
        return best if best[0] < math.inf else (math.inf, ())

    def _best_bank(
        self, rows: int, width: int, fold: Fold, may_be_loose: bool, weight: float
    ) -> tuple[_Cover, int]:
        """One bank, and its loose bits."""
        deep_enough = next((depth for depth in self._depths if depth >= rows), 0)
        bits = fold.word_bits(width)
        units = -(-bits // self._unit) if deep_enough else 0
        covers = self._covers(deep_enough, units, fold, weight) if deep_enough else [_NO_MACROS]
        best: tuple[_Cover, int] = (math.inf, 0, ()), 0
        least = math.inf
        for covered in reversed(range(len(covers))):
            area, energy, macros = covers[covered]
            if loose := max(0, bits - covered * self._unit):
                cells = self._cells(flip_flop_terms(rows, loose, 1, loose))
                if cells >= least or not may_be_loose:
                    break
                area += cells
                energy += flip_flop_energy(rows, loose, loose, self._tech)
            if area + weight * energy < least:
                least, best = area + weight * energy, ((area, energy, macros), loose)
        return best

    def _best_covers(self, rows: int, units: int, fold: Fold, weight: float) -> list[_Cover]:
        """For each number of a word's low units, the cheapest macros of at least so many rows.

        Only those for all the `units` may have bits to spare.
        """
        held, common = self._cells({"held bits": 1}), math.gcd(fold.stride, self._unit)
        areas = {
            macro: macro.footprint(self._tech.halo) + held * macro.bits * (not macro.holds)
            for macro in self._macros
            if macro.rows >= rows
            and (fold.rows == 1 or (macro.masked_bits and common % macro.masked_bits == 0))
        }
        cheapest_last = sorted(areas, key=lambda m: -areas[m] - weight * m.read / fold.rows)
        of_each_width = {macro.bits: macro for macro in cheapest_last}.values()
        covers: list[_Cover] = [_NO_MACROS, *[(math.inf, 0, ())] * units]
        costs = [0, *[math.inf] * units]
        for start in range(units):
            area, energy, macros = covers[start]
            for macro in of_each_width if area < math.inf else ():
                end = min(units, start + macro.bits // self._unit)
                more = macro.read * fold.reads(start * self._unit, macro.bits)
                if (cost := costs[start] + areas[macro] + weight * more) < costs[end]:
                    costs[end] = cost
                    covers[end] = area + areas[macro], energy + more, (*macros, macro)
        return covers


def _by_formula(memory: Memory, ram: RamFormula) -> tuple[RamBank, ...]:
    """As few equal, square macros as the formula allows, of just the size that is needed."""
    count = math.ceil(memory.bits / ram.largest)
    area = memory.bits * ram.bit / count + memory.width * ram.column + ram.macro
    side = math.sqrt(area * (ram.two_port if memory.read_ports else 1))
    rows = -(-memory.depth // count)
    energy = memory.width * ram.energy
    macro = Macro("", rows, memory.width, side, side, access=ram.access, read=energy, write=energy)
    return (RamBank(rows, count, (macro,), 0),)
