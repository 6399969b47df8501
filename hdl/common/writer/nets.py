"""The wires and registers of one module: their names, and how expressions refer to them."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from codonmesh.hdl.common.names import is_keyword
from codonmesh.hdl.common.writer.netlist import runs
from codonmesh.hdl.common.writer.ports import part_name
from codonmesh.hdl.common.writer.scopes import Alias, Bits, Scope


class Nets:
    """Each bit has one net as its home. `unread` finds those that no `refer` has asked for.

    `statements` declare the wires of logic, each after those that it reads.
    """

    def __init__(self, scope: Scope) -> None:
        inner = [
            Alias(f"{child.name}_{alias.name}", alias.bits)
            for child in scope.children
            for alias in child.members
        ]
        own = sorted([*scope.locals, *scope.members], key=lambda alias: not alias.is_register)
        self._aliases = [*own, *inner]
        self._names = defaultdict(list)
        for alias in self._aliases:
            self._names[alias.bits].append(alias.name)
        self._fields: dict[Bits, str] = {}
        self.statements: list[str] = []
        self._taken: set[str] = set()
        self._temporaries = count(1)
        self._homes: dict[int, tuple[str, int]] = {}
        self._bits: dict[str, Bits] = {}
        self._read: set[int] = set()

    def source_name(self, bits: Bits) -> str | None:
        """What the source calls exactly these bits, if anything."""
        return next(iter(self._names.get(bits, ())), None)

    def best_name(self, bits: Bits) -> str:
        """The source's name for these bits or for a signal that holds them, or else a number."""
        if name := self.source_name(bits):
            return name
        for alias in self._aliases:
            if bits[0] in alias.bits:
                low = alias.bits.index(bits[0])
                if alias.bits[low : low + len(bits)] == bits:
                    is_free = low == 0 and alias.name not in self._taken
                    return alias.name if is_free else part_name(alias, low, len(bits))
        return f"t{next(self._temporaries)}"

    def reserve(self, wanted: str) -> str:
        """A name like this one that is no keyword and that nothing else in the module has."""
        name = free_name(wanted, self._taken)
        self._taken.add(name)
        return name

    def add(self, name: str, bits: Bits) -> None:
        """Make the net of this reserved name the home of `bits`."""
        self._bits[name] = bits
        self._homes.update({bit: (name, at) for at, bit in enumerate(bits)})

    def refer(self, bits: Bits) -> list[str]:
        """The parts of a concatenation that gives `bits`, the lowest first."""
        self._read.update(bits)
        parts, first = [], 0
        while first < len(bits):
            text, width = self._longest_part(bits, first)
            parts.append(text)
            first += width
        return parts

    def _longest_part(self, bits: Bits, first: int) -> tuple[str, int]:
        end = first + 1
        if bits[first] in (0, 1):
            while end < len(bits) and bits[end] in (0, 1):
                end += 1
            return constant(bits[first:end]), end - first
        name, low = self._homes[bits[first]]
        while end < len(bits) and self._homes.get(bits[end]) == (name, low + end - first):
            end += 1
        width = end - first
        text = self._field(name, low, width)
        while width == 1 and end < len(bits) and bits[end] == bits[first]:
            end += 1
        return (text if end - first == width else f"{{{end - first}{{{text}}}}}"), end - first

    def _slice(self, name: str, low: int, width: int) -> str:
        if width == len(self._bits[name]):
            return name
        return f"{name}[{low}]" if width == 1 else f"{name}[{low + width - 1}:{low}]"

    def _field(self, name: str, low: int, width: int) -> str:
        """Part of a net. If it is one of that net's fields, a wire gets the field's name."""
        bits, text = self._bits[name][low : low + width], self._slice(name, low, width)
        fields = [each for each in self._names.get(bits, ()) if each.startswith(f"{name}_")]
        if fields and text != name and bits not in self._fields:
            self._fields[bits] = self.reserve(fields[0])
            self.statements.append(f"{declared('wire', self._fields[bits], width)} = {text};")
        return self._fields.get(bits, text)

    def unread(self) -> Iterator[str]:
        for name, bits in self._bits.items():
            for run in runs([at for at, bit in enumerate(bits) if bit not in self._read]):
                yield self._slice(name, run[0], len(run))


def free_name(wanted: str, taken: set[str]) -> str:
    names = (f"{wanted}_{number}" for number in count(2))
    name = wanted + "_" * is_keyword(wanted)
    return name if name not in taken else next(name for name in names if name not in taken)


def number_of(bits: Bits) -> int:
    return int("".join(map(str, reversed(bits))), 2)


def constant(bits: Bits) -> str:
    value = number_of(bits)
    return f"1'b{value}" if len(bits) == 1 else f"{len(bits)}'{'d' * (value < 10) or 'h'}{value:x}"


def declared(kind: str, name: str, width: int) -> str:
    return f"{kind} [{width - 1}:0] {name}" if width > 1 else f"{kind} {name}"
