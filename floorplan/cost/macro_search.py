"""The search for the arrangement of one memory that costs least.

A cost is an area of the die. A `weight` says how many µm² it is worth to save 1 pJ on each read.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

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


class _Bank(NamedTuple):
    """It takes `energy` for a read, and `resting` in every clock."""

    area: float
    energy: float
    resting: float
    macros: tuple[Macro, ...]
    loose_bits: int


_NO_BANK = _Bank(math.inf, 0, 0, (), 0)


class _Job(NamedTuple):
    """Banks for rows of this `width`, with a weight for a `word`'s reads and one for `resting`."""

    width: int
    fold: Fold
    may_be_loose: bool
    word: float
    resting: float


def arrange(
    memory: Memory, tech: Technology, use: Use | None = None, weight: float = 0
) -> Arrangement:
    """The cheapest arrangement. With no `use`, the search is quicker, and tries only banks."""
    return _catalogue(tech, bool(memory.read_ports)).arrange(memory, use, _rounded(weight))


def least_for_a_bit(tech: Technology) -> float:
    """No arrangement takes less of the die than this for each of its bits."""
    areas = [macro.footprint(tech.halo) / (macro.rows * macro.bits) for macro in tech.macros]
    return min(tech.cells["dff"], tech.ram.bit if tech.ram else min(areas, default=math.inf))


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
        self._widths = tuple(sorted({macro.bits for macro in macros}))
        # A bank is chosen by the top bits of the address, so all but the last are a power of two.
        self.spans = sorted({1 << rows.bit_length() - 1 for rows in self._depths})
        # A last bank can also use the rows that a macro has beyond that.
        self.fill = min(((1 << rows.bit_length() - 1) / rows for rows in self._depths), default=1)
        self._unit = math.gcd(*self._widths)
        self._masks = {m.masked_bits for m in macros if m.masked_bits and m.ports == 1}
        self.arrange = lru_cache(1 << 14)(self._arrange)
        self.full_banks = lru_cache(1 << 12)(self._full_banks)
        self._bank = lru_cache(1 << 16)(self._best_bank)
        self._covers = lru_cache(1 << 14)(self._best_covers)
        self._of_each_width = lru_cache(1 << 12)(self._best_of_each_width)

    def _cells(self, terms: Terms) -> float:
        return self._prices.area("memory", terms) * self._tech.placement_overhead

    def _arrange(self, memory: Memory, use: Use | None, weight: float) -> Arrangement:
        def cost(built: Arrangement) -> int:
            return round(built.footprint + (weight and weight * built.read_energy))

        tech = self._tech
        # With RAM from a formula, an export keeps the plain memory modules.
        holds_address = bool(use and use.steady and not tech.ram)
        holds_address &= memory.address_bits < memory.width and memory.depth > 1
        best = Arrangement(memory, tech, holds_address=holds_address)
        if tech.ram:
            return min(best, Arrangement(memory, tech, _by_formula(memory, tech.ram)), key=cost)
        least = cost(best)
        tried: list[tuple[float, int, int, Fold, _Stack]] = []
        for slices in self._slices(memory, use):
            width = memory.width // slices
            for fold in (
                self._folds(width, memory.depth, use) if least > slices * self._least else ()
            ):
                words = max(2, -(-memory.depth // fold.rows))
                # Synthesis would merge copies of the same flip-flops, so ports have none.
                may_be_loose = memory.read_ports <= 1 and fold.rows == 1
                job = _Job(width, fold, may_be_loose, weight / slices / words, weight)
                stack = _Stack(self, words, job)
                tried.append((slices * stack.bound, len(tried), slices, fold, stack))
        # Of those that cost the same, the one with the fewest slices and folds is taken.
        first = -1
        for bound, turn, slices, fold, stack in sorted(tried):
            if bound * best.ports > least + 1:
                break
            found, banks = stack.best(stack.words)
            if found * slices * best.ports <= least + 1 and any(bank.macros for bank in banks):
                built = Arrangement(memory, tech, banks, slices, fold)
                if (key := (cost(built), turn)) < (least, first):
                    (least, first), best = key, built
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

    def _full_banks(self, job: _Job, spans: int) -> tuple[float, list[tuple[float, int, _Bank]]]:
        """What it costs to join a bank on. Then the cost for a word, the words and the bank of each
        of the first `spans`, cheapest first."""
        joint = self._cells({"bank bits": job.fold.rows * job.width, "banks": 1})
        found = ((span, *self.bank(span, job)) for span in self.spans[:spans])
        return joint, sorted(((cost + joint) / span, span, bank) for span, cost, bank in found)

    def bank(self, rows: int, job: _Job) -> tuple[float, _Bank]:
        """The cheapest that has this many rows, after its cost."""
        if rows > self._depths[-1]:
            return math.inf, _NO_BANK
        width, fold, may_be_loose, for_a_word, resting = job
        weight = for_a_word * rows
        bank = self._bank(rows, width, fold, may_be_loose, _rounded(weight))
        return bank.area + weight * bank.energy + resting * bank.resting, bank

    def _best_bank(
        self, rows: int, width: int, fold: Fold, may_be_loose: bool, weight: float
    ) -> _Bank:
        deep_enough, bits = self._depths[bisect_left(self._depths, rows)], fold.word_bits(width)
        covers = self._covers(deep_enough, -(-bits // self._unit), fold, weight)
        least, best = math.inf, _NO_BANK
        for covered in reversed(range(len(covers))):
            area, energy, macros = covers[covered]
            if loose := max(0, bits - covered * self._unit):
                cells = self._cells(flip_flop_terms(rows, loose, 1, loose))
                if cells >= least or not may_be_loose:
                    break
                area += cells
                energy += flip_flop_energy(rows, loose, loose, self._tech)
            if area + weight * energy < least:
                resting = sum(resting_energy(macro, self._tech) for macro in macros)
                least, best = area + weight * energy, _Bank(area, energy, resting, macros, loose)
        return best

    def _best_of_each_width(self, rows: int, mask: int, weight: float) -> list[tuple[Macro, float]]:
        """Macros of at least so many rows, with their areas. They can write `mask` bits, if any."""
        held = self._cells({"held bits": 1})
        areas = {
            macro: macro.footprint(self._tech.halo) + held * macro.bits * (not macro.holds)
            for macro in self._macros
            if macro.rows >= rows
            and (not mask or (macro.masked_bits and mask % macro.masked_bits == 0))
        }
        cheapest_last = sorted(areas, key=lambda macro: -areas[macro] - weight * macro.read)
        return list({macro.bits: (macro, areas[macro]) for macro in cheapest_last}.values())

    def _best_covers(self, rows: int, units: int, fold: Fold, weight: float) -> list[_Cover]:
        """For each number of a word's low units, the cheapest macros of at least so many rows.

        Only those for all the `units` may have bits to spare.
        """
        mask = math.gcd(fold.stride, self._unit) * (fold.rows > 1)
        choices = self._of_each_width(rows, mask, weight / fold.rows)
        covers: list[_Cover] = [_NO_MACROS, *[(math.inf, 0, ())] * units]
        costs = [0, *[math.inf] * units]
        for start, steps in enumerate(_steps(fold, units, self._unit, self._widths)):
            area, energy, macros = covers[start]
            for macro, own in choices if area < math.inf else ():
                end, reads = steps[macro.bits]
                more = macro.read * reads
                # Rounding must not decide between two orders of the same macros.
                if (cost := costs[start] + own + weight * more) < costs[end] - 1:
                    costs[end] = cost
                    covers[end] = area + own, energy + more, (*macros, macro)
        return covers


@lru_cache(1 << 10)
def _steps(
    fold: Fold, units: int, unit: int, widths: tuple[int, ...]
) -> list[dict[int, tuple[int, float]]]:
    """For a macro that begins at each unit of a word, by its width: its end, and its `reads`."""
    return [
        {bits: (min(units, at + bits // unit), fold.reads(at * unit, bits)) for bits in widths}
        for at in range(units)
    ]


class _Stack:
    """The ways to cut a slice of this many `words` into banks. None costs less than the `bound`."""

    def __init__(self, catalogue: _Catalogue, words: int, job: _Job) -> None:
        self.words, self._catalogue, self._job = words, catalogue, job
        self._joint, self._full = catalogue.full_banks(job, bisect_left(catalogue.spans, words))
        self._for_a_word = self._full[0][0] * catalogue.fill if self._full else math.inf
        self.bound = min(catalogue.bank(words, job)[0], words * self._for_a_word - self._joint)
        self._found: dict[int, _Banks] = {0: (-self._joint, ())}

    def best(self, words: int) -> _Banks:
        """One bank for these words, or full banks of one size and then the best for the rest."""
        if words not in self._found:
            least, bank = self._catalogue.bank(words, self._job)
            banks: tuple[RamBank, ...] = (RamBank(words, 1, bank.macros, bank.loose_bits),)
            for for_a_word, span, bank in self._full:
                count, rest = divmod(words, span)
                cost = count * span * for_a_word
                if span < words and cost + rest * self._for_a_word - self._joint < least:
                    more, last = self.best(rest)
                    if cost + more < least:
                        least = cost + more
                        banks = RamBank(span, count, bank.macros, bank.loose_bits), *last
            self._found[words] = least, banks
        return self._found[words]


def _by_formula(memory: Memory, ram: RamFormula) -> tuple[RamBank, ...]:
    """As few equal, square macros as the formula allows, of just the size that is needed."""
    count = math.ceil(memory.bits / ram.largest)
    area = memory.bits * ram.bit / count + memory.width * ram.column + ram.macro
    side = math.sqrt(area * (ram.two_port if memory.read_ports else 1))
    rows = -(-memory.depth // count)
    energy = memory.width * ram.energy
    macro = Macro("", rows, memory.width, side, side, access=ram.access, read=energy, write=energy)
    return (RamBank(rows, count, (macro,), 0),)
