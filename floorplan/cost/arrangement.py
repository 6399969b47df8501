"""How each memory is built: from whole macros with their multiplexers, or from flip-flops.

The one answer serves the price, the floorplan and the Verilog that is exported.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from codonmesh.floorplan.cost.logic import Terms, prices_in
from codonmesh.floorplan.cost.macros import Macro
from codonmesh.floorplan.cost.technology import RamFormula, Technology
from codonmesh.floorplan.mesh.chip import Memory, address_bits


@dataclass(frozen=True)
class RamBank:
    """`count` equal runs of `rows` rows. The `macros` of each stand side by side, and hold the low
    bits of a row. Flip-flops hold the `loose_bits` that are left."""

    rows: int
    count: int
    macros: tuple[Macro, ...]
    loose_bits: int


@dataclass(frozen=True, eq=False)
class Arrangement:
    """A memory as `banks`, lowest addresses first. With no banks it is all flip-flops.

    Each read port has a copy of the banks to itself.
    """

    memory: Memory
    tech: Technology
    banks: tuple[RamBank, ...] = ()

    @cached_property
    def macros(self) -> dict[Macro, int]:
        counts: Counter[Macro] = Counter()
        for bank in self.banks:
            for macro in bank.macros:
                counts[macro] += bank.count * max(1, self.memory.read_ports)
        return counts

    @property
    def macro_names(self) -> dict[str, int]:
        """How many of each real macro it takes."""
        return {macro.name: count for macro, count in self.macros.items() if macro.name}

    @property
    def words(self) -> str:
        """Its parts, such as "2 × sram22_512x32m4w8 + flip-flops"."""
        parts = [
            f"{count:,} × {macro.name or 'modelled macro'}" for macro, count in self.macros.items()
        ]
        has_flip_flops = not self.banks or any(bank.loose_bits for bank in self.banks)
        return " + ".join(parts + ["flip-flops"] * has_flip_flops)

    @cached_property
    def macro_area(self) -> float:
        return sum(macro.area * count for macro, count in self.macros.items())

    @property
    def is_modelled(self) -> bool:
        """Whether its macros come from a formula, and so do not exist."""
        return any(not macro.name for macro in self.macros)

    @property
    def rows(self) -> int:
        """The most rows that the same parts hold."""
        if not self.banks or self.banks[-1].loose_bits or self.is_modelled:
            return self.memory.depth
        last = self.banks[-1]
        room = min(macro.rows for macro in last.macros)
        if len(self.banks) > 1 or last.count > 1:
            room = min(room, 1 << address_bits(last.rows))
        return sum(bank.rows * bank.count for bank in self.banks) - last.rows + room

    @cached_property
    def terms(self) -> Terms:
        """Its standard cells, as terms of the block "memory"."""
        width, ports = self.memory.width, max(1, self.memory.read_ports)
        if not self.banks:
            return flip_flop_terms(self.memory.depth, width, ports)
        terms: Counter[str] = Counter()
        for bank in self.banks:
            copies, left = bank.count * ports, width
            if bank.loose_bits:
                loose = flip_flop_terms(bank.rows, bank.loose_bits, 1)
                terms.update({term: count * copies for term, count in loose.items()})
            for macro in bank.macros:
                terms["held bits"] += min(left, macro.bits) * copies * (not macro.holds)
                left -= macro.bits
        if (banks := sum(bank.count for bank in self.banks)) > 1:
            terms["bank bits"] += (banks - 1) * width * ports
            terms["banks"] += banks * ports
        return terms

    @cached_property
    def cell_area(self) -> float:
        return prices_in(self.tech).area("memory", self.terms)

    @property
    def footprint(self) -> float:
        """The die area that it takes, with the room around its macros and between its cells."""
        macros = sum(macro.footprint(self.tech.halo) * n for macro, n in self.macros.items())
        return macros + self.cell_area * self.tech.placement_overhead


@dataclass(frozen=True)
class PricedMemory:
    """`count` equal memories, of one `part` of the die. The areas are those of all of them."""

    name: str
    part: str
    arrangement: Arrangement = field(repr=False)
    count: int
    macros_mm2: float
    cells_mm2: float

    @property
    def mm2(self) -> float:
        return self.macros_mm2 + self.cells_mm2

    def summary(self) -> dict[str, Any]:
        return asdict(self.arrangement.memory) | {
            "name": self.name,
            "count": self.count,
            "mm2": self.mm2,
            "as_flip_flops": not self.arrangement.banks,
            "macros": self.arrangement.macro_names,
        }


def flip_flop_terms(rows: int, bits: int, ports: int) -> dict[str, int]:
    """A port is a decoder, an AND for each bit, a tree of ORs and a register."""
    # An address has at least one bit, so there are at least two rows.
    rows = max(2, rows)
    return {
        "held bits": (rows + ports) * bits,
        "read bits": (rows - 1) * bits * ports,
        "memories": 1,
        "rows": rows,
        "read rows": (rows - 1) * ports,
    }


def arrange(memory: Memory, tech: Technology) -> Arrangement:
    """The arrangement that takes least die area."""
    return _catalogue(tech, bool(memory.read_ports)).arrange(memory)


@lru_cache(16)
def _catalogue(tech: Technology, two_ports: bool) -> "_Catalogue":
    return _Catalogue(tech, [macro for macro in tech.macros if (macro.ports == 2) == two_ports])


_Banks = tuple[float, tuple[RamBank, ...]]


class _Catalogue:
    """The search over some macros, which remembers its answers. A cost is an area of the die."""

    def __init__(self, tech: Technology, macros: list[Macro]) -> None:
        self._tech, self._macros, self._prices = tech, macros, prices_in(tech)
        self._least = min((macro.footprint(tech.halo) for macro in macros), default=math.inf)
        self._depths = sorted({macro.rows for macro in macros})
        # A bank is chosen by the top bits of the address, so all but the last are a power of two.
        self._spans = sorted({1 << rows.bit_length() - 1 for rows in self._depths})
        self._unit = math.gcd(*(macro.bits for macro in macros))
        self._covers: dict[int, list[tuple[float, tuple[Macro, ...]]]] = {}
        self.arrange = lru_cache(1 << 14)(self._arrange)
        self._stack = lru_cache(1 << 14)(self._best_stack)
        self._bank = lru_cache(1 << 14)(self._best_bank)

    def _cells(self, terms: Terms) -> float:
        return self._prices.area("memory", terms) * self._tech.placement_overhead

    def _arrange(self, memory: Memory) -> Arrangement:
        best, tech = Arrangement(memory, self._tech), self._tech
        cost = best.footprint
        if tech.ram:
            banks = _by_formula(memory, tech.ram)
        elif cost > self._least:
            # Copies of the same flip-flops would be merged by synthesis, so ports cannot have them.
            banks = self._stack(max(2, memory.depth), memory.width, memory.read_ports <= 1)[1]
        else:
            return best
        other = Arrangement(memory, tech, banks)
        return other if other.macros and other.footprint < cost else best

    def _best_stack(self, depth: int, width: int, may_be_loose: bool) -> _Banks:
        return min(self._stacks(depth, width, may_be_loose), key=lambda stack: stack[0])

    def _stacks(self, depth: int, width: int, may_be_loose: bool) -> Iterator[_Banks]:
        """One bank for all rows, or full banks of one size and then the best for the rest."""
        cost, macros, loose_bits = self._bank(depth, width, may_be_loose)
        yield cost, (RamBank(depth, 1, macros, loose_bits),)
        joint = self._cells({"bank bits": width, "banks": 1})
        for span in self._spans if cost > self._least else ():
            if span < depth:
                count, rest = divmod(depth, span)
                cost, macros, loose_bits = self._bank(span, width, may_be_loose)
                more, banks = self._stack(rest, width, may_be_loose) if rest else (-joint, ())
                yield (
                    count * (cost + joint) + more,
                    (RamBank(span, count, macros, loose_bits), *banks),
                )

    def _best_bank(
        self, rows: int, width: int, may_be_loose: bool
    ) -> tuple[float, tuple[Macro, ...], int]:
        """The cost of one bank, its macros and its loose bits."""
        best: tuple[float, tuple[Macro, ...], int] = math.inf, (), 0
        deep_enough = next((depth for depth in self._depths if depth >= rows), None)
        units = -(-width // self._unit) if deep_enough else 0
        for covered in range(units, -1, -1):
            loose_bits = max(0, width - covered * self._unit)
            loose = self._cells(flip_flop_terms(rows, loose_bits, 1)) if loose_bits else 0
            if loose >= best[0] or (loose_bits and not may_be_loose):
                break
            cost, macros = self._cover(deep_enough or 0, covered)
            if cost + loose < best[0]:
                best = cost + loose, macros, max(0, width - sum(macro.bits for macro in macros))
        return best

    def _cover(self, rows: int, units: int) -> tuple[float, tuple[Macro, ...]]:
        """The cheapest macros of at least this many rows that are at least this many units wide."""
        covers = self._covers.setdefault(rows, [(0, ())])
        if len(covers) <= units:
            held = self._cells({"held bits": 1})
            costs = {
                macro: macro.footprint(self._tech.halo) + held * macro.bits * (not macro.holds)
                for macro in self._macros
                if macro.rows >= rows
            }
            while len(covers) <= units:
                rests = {m: covers[max(0, len(covers) - m.bits // self._unit)] for m in costs}
                last = min(costs, key=lambda macro: costs[macro] + rests[macro][0])
                covers.append((costs[last] + rests[last][0], (*rests[last][1], last)))
        return covers[units]


def _by_formula(memory: Memory, ram: RamFormula) -> tuple[RamBank, ...]:
    """As few equal, square macros as the formula allows, of just the size that is needed."""
    count = math.ceil(memory.bits / ram.largest)
    area = memory.bits * ram.bit / count + memory.width * ram.column + ram.macro
    side = math.sqrt(area * (ram.two_port if memory.read_ports else 1))
    rows = -(-memory.depth // count)
    energy = memory.width * ram.energy
    macro = Macro("", rows, memory.width, side, side, access=ram.access, read=energy, write=energy)
    return (RamBank(rows, count, (macro,), 0),)
