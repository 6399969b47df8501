"""How a memory is built: from whole macros with their multiplexers, or from flip-flops.

The one answer serves the price, the floorplan and the Verilog that is exported. A macro's energy
grows with its width and its depth, so three things keep the part that a read wakes small:

- *Banks* divide the rows, and only one is read.
- *Slices* divide the columns, where a read needs only part of a row.
- *Folding* puts several rows into one word of the macros, which wastes no columns. A read wakes
  only the macros that hold its row. If rows are read in order, it takes the whole word, and the
  reads that follow wake none.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from codonmesh.floorplan.cost.logic import Terms, prices_in
from codonmesh.floorplan.cost.macros import Macro
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.mesh.chip import Memory, address_bits


class Use(NamedTuple):
    """How a memory is read. A read needs one of this many equal `parts` of a row.

    Reads that are `in_order` mostly take one row after another. If the memory is `steady`, no row
    is written while the data that was read from it is needed.
    """

    parts: int = 1
    in_order: bool = False
    steady: bool = False


class Fold(NamedTuple):
    """A word has this many `rows`, which begin `stride` bits apart. It may be `read_whole`."""

    rows: int = 1
    stride: int = 0
    read_whole: bool = False

    @property
    def column_bits(self) -> int:
        """The low bits of an address, which choose a row of the word."""
        return self.rows.bit_length() - 1

    def word_bits(self, width: int) -> int:
        return (self.rows - 1) * self.stride + width

    def rows_in(self, low: int, bits: int) -> range:
        """The rows of a word that have some of these bits."""
        if self.rows == 1:
            return range(1)
        return range(low // self.stride, min(self.rows, (low + bits - 1) // self.stride + 1))

    def reads(self, low: int, bits: int) -> float:
        """The fraction of a bank's reads that wake the macro with these bits."""
        return (1 if self.read_whole else len(self.rows_in(low, bits))) / self.rows


UNFOLDED = Fold()


@dataclass(frozen=True)
class RamBank:
    """`count` equal runs of `rows` words. The `macros` of each stand side by side, and hold the low
    bits of a word. Flip-flops hold the `loose_bits` that are left."""

    rows: int
    count: int
    macros: tuple[Macro, ...]
    loose_bits: int

    def columns(self, width: int) -> Iterator[tuple[Macro, int, int]]:
        """Each macro, with the lowest bit and the number of bits that it holds of such a word."""
        low = 0
        for macro in self.macros:
            yield macro, low, min(macro.bits, width - low)
            low += macro.bits


class MacroUse(NamedTuple):
    """How often macros of this kind, each with `bits` in use, wake for a read and for a write."""

    macro: Macro
    bits: int
    reads: float
    writes: float


@dataclass(frozen=True, eq=False)
class Arrangement:
    """A memory as equal `slices`, each of `banks`, lowest addresses first. With no banks it is all
    flip-flops, and if it `holds_address`, a port's register has that in place of the data.

    Each read port has a copy of the banks to itself.
    """

    memory: Memory
    tech: Technology
    banks: tuple[RamBank, ...] = ()
    slices: int = 1
    fold: Fold = UNFOLDED
    holds_address: bool = False

    @cached_property
    def slice(self) -> Memory:
        return replace(self.memory, width=self.memory.width // self.slices)

    @property
    def word_bits(self) -> int:
        return self.fold.word_bits(self.slice.width)

    @property
    def ports(self) -> int:
        return max(1, self.memory.read_ports)

    @cached_property
    def bank_count(self) -> int:
        return sum(bank.count for bank in self.banks)

    @property
    def choices(self) -> int:
        """The number of places in the macros from which a bit of the read data may come."""
        return self.bank_count * self.fold.rows

    @cached_property
    def macros(self) -> dict[Macro, int]:
        counts: Counter[Macro] = Counter()
        for bank in self.banks:
            for macro in bank.macros:
                counts[macro] += bank.count * self.ports * self.slices
        return counts

    @cached_property
    def macro_uses(self) -> list[MacroUse]:
        """Of all ports together, if every row is as likely as any other."""
        words, fold, uses = sum(bank.rows * bank.count for bank in self.banks), self.fold, []
        for bank in self.banks:
            share = self.ports * bank.rows * bank.count / words
            for macro, low, bits in bank.columns(self.word_bits):
                writes = self.slices * len(fold.rows_in(low, bits)) / fold.rows
                uses.append(MacroUse(macro, bits, share * fold.reads(low, bits), share * writes))
        return uses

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
        return (
            " + ".join(parts + ["flip-flops"] * has_flip_flops)
            + f", in {self.slices} slices" * (self.slices > 1)
            + f", {self.fold.rows} rows to a word" * (self.fold.rows > 1)
        )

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
        if self.bank_count > 1:
            room = min(room, 1 << address_bits(last.rows))
        words = sum(bank.rows * bank.count for bank in self.banks) - last.rows + room
        return words * self.fold.rows

    @property
    def port_bits(self) -> int:
        """The width of a read port's register, in a memory of flip-flops."""
        return self.memory.address_bits if self.holds_address else self.memory.width

    @cached_property
    def terms(self) -> Terms:
        """Its standard cells, as terms of the block "memory"."""
        if not self.banks:
            return flip_flop_terms(self.memory.depth, self.memory.width, self.ports, self.port_bits)
        one: Counter[str] = Counter()
        for bank in self.banks:
            if bits := bank.loose_bits:
                loose = flip_flop_terms(bank.rows, bits, 1, bits)
                one.update({term: count * bank.count for term, count in loose.items()})
            for macro, _, bits in bank.columns(self.word_bits):
                one["held bits"] += bank.count * bits * (not macro.holds)
                # Each has a clock gate, as a memory of flip-flops does.
                one["memories"] += bank.count * bool(macro.name)
        if self.choices > 1:
            one["bank bits"] += (self.choices - 1) * self.slice.width
            one["banks"] += sum(n for n in (self.bank_count, self.fold.rows) if n > 1)
            one["banks"] += self.memory.address_bits * self.fold.read_whole
        return {term: count * self.ports * self.slices for term, count in one.items()}

    @cached_property
    def cell_area(self) -> float:
        return prices_in(self.tech).area("memory", self.terms)

    @cached_property
    def footprint(self) -> float:
        """The die area that it takes, with the room around its macros and between its cells."""
        macros = sum(macro.footprint(self.tech.halo) * n for macro, n in self.macros.items())
        return macros + self.cell_area * self.tech.placement_overhead

    @cached_property
    def read_energy(self) -> float:
        """The pJ of a clock that reads on all ports. It is rough, and serves only to choose."""
        memory, tech = self.memory, self.tech
        if not self.banks:
            return self.ports * flip_flop_energy(memory.depth, memory.width, self.port_bits, tech)
        loose = sum(
            flip_flop_energy(bank.rows, bank.loose_bits, bank.loose_bits, tech)
            * (bank.rows * bank.count / memory.depth)
            for bank in self.banks
            if bank.loose_bits
        )
        resting = sum(resting_energy(macro, tech) * count for macro, count in self.macros.items())
        waking = sum(use.reads * use.macro.read for use in self.macro_uses)
        return self.ports * loose + resting + waking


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
            "slices": self.arrangement.slices,
            "rows_in_a_word": self.arrangement.fold.rows,
        }


def flip_flop_terms(rows: int, bits: int, ports: int, port_bits: int) -> dict[str, int]:
    """A port is a decoder, an AND for each bit, a tree of ORs and a register of `port_bits`."""
    # An address has at least one bit, so there are at least two rows.
    rows = max(2, rows)
    return {
        "held bits": rows * bits + ports * port_bits,
        "read bits": (rows - 1) * bits * ports,
        "memories": 1,
        "rows": rows,
        "read rows": (rows - 1) * ports,
    }


def flip_flop_energy(rows: int, bits: int, port_bits: int, tech: Technology) -> float:
    """A read clocks the port's register, and switches the decoder and a path through each tree."""
    if not tech.power:
        return 0
    switched = rows / 4 + bits * (2 + address_bits(rows) / 2)
    return port_bits * tech.power.clock + switched * tech.power.gate


def resting_energy(macro: Macro, tech: Technology) -> float:
    """The pJ that every clock takes at a macro's clock gate, or with none at the macro."""
    gate, power = tech.clock_gate, tech.power
    return gate.load * power.clock if gate and power else macro.idle
