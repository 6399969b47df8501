"""What Yosys's combinational cells compute, at any width. An undefined bit is 0."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

from codonmesh.floorplan.mesh.chip import WORD
from codonmesh.sim.simulators.one_pass.words import Bit, Word, Words, bits_of


class UnsuitedError(Exception):
    """The Verilog has something that one pass a clock would not simulate rightly."""


@dataclass(frozen=True)
class Cell:
    """A cell's inputs, whether Yosys takes `a` and `b` as signed, and the `width` of its output."""

    words: Words
    width: int
    a: list[Bit]
    b: list[Bit]
    select: list[Bit]
    a_signed: bool
    b_signed: bool

    def output(self, kind: str) -> list[Bit]:
        if kind not in KINDS:
            raise UnsuitedError(kind)
        return bits_of(KINDS[kind](self) + [self.words.zero] * (self.width // WORD), self.width)

    def sized(self, bits: list[Bit], width: int, signed: bool) -> list[Bit]:
        fill = bits[-1] if signed and bits else (self.words.zero, 0)
        return bits[:width] + [fill] * (width - len(bits))

    def alone(self) -> list[Word]:
        return self.words.pack(self.sized(self.a, self.width, self.a_signed))

    def pairs(self, width: int) -> list[tuple[Word, Word]]:
        signed = self.a_signed and self.b_signed
        a, b = (self.words.pack(self.sized(bits, width, signed)) for bits in (self.a, self.b))
        return list(zip(a, b, strict=True))

    def bitwise(self, operation: Callable[[Word, Word], Word]) -> list[Word]:
        return [operation(a, b) for a, b in self.pairs(self.width)]

    def inverted(self, value: list[Word], width: int) -> list[Word]:
        return list(map(self.words.differ, value, self.words.pack([(self.words.one, 0)] * width)))

    def total(self) -> list[Word]:
        words, carry, result = self.words, self.words.zero, []
        for a, b in self.pairs(self.width):
            part = words.add(a, b)
            result.append(words.add(part, carry))
            carry = words.either(words.less(part, a), words.less(result[-1], carry))
        return result

    def difference(self, pairs: list[tuple[Word, Word]]) -> list[Word]:
        """Its last word is the borrow."""
        words, borrow, result = self.words, self.words.zero, []
        for a, b in pairs:
            part = words.subtract(a, b)
            result.append(words.subtract(part, borrow))
            borrow = words.either(words.less(a, b), words.less(part, borrow))
        return [*result, borrow]

    def negated(self, value: list[Word]) -> list[Word]:
        return self.difference([(self.words.zero, word) for word in value])

    def product(self) -> list[Word]:
        if self.width > WORD:
            raise UnsuitedError("a wide product")
        return self.bitwise(self.words.multiply)

    def equal(self) -> Word:
        pairs = self.pairs(max(len(self.a), len(self.b)))
        return reduce(self.words.both, (self.words.equal(a, b) for a, b in pairs))

    def less(self, swapped: bool = False) -> Word:
        width = max(len(self.a), len(self.b))
        pairs = self.pairs(width)
        if self.a_signed and self.b_signed:
            sign, (a, b) = self.words.constant(1 << (width - 1) % WORD), pairs[-1]
            pairs[-1] = self.words.differ(a, sign), self.words.differ(b, sign)
        return self.difference([(b, a) for a, b in pairs] if swapped else pairs)[-1]

    def any(self, bits: list[Bit]) -> Word:
        """The bits are tested where they are, with no packing."""
        masks: dict[Word, int] = {}
        for word, index in bits:
            masks[word] = masks.get(word, 0) | 1 << index
        parts = (self.words.both(word, self.words.constant(mask)) for word, mask in masks.items())
        return self.words.nonzero(self.words.either(*parts))

    def all(self) -> Word:
        ones = self.words.pack([(self.words.one, 0)] * len(self.a))
        return reduce(self.words.both, map(self.words.equal, self.words.pack(self.a), ones))

    def parity(self) -> Word:
        words = self.words
        folded = reduce(words.differ, words.pack(self.a))
        for half in (16, 8, 4, 2, 1):
            folded = words.differ(folded, words.right(folded, words.constant(half)))
        return words.both(folded, words.one)

    def chosen(self) -> list[Word]:
        """The part of `b` whose bit of `select` is set, or else `a`."""
        words, result = self.words, self.words.pack(self.a)
        for index, bit in enumerate(self.select):
            (truth,) = words.pack([bit])
            part = words.pack(self.b[index * self.width : (index + 1) * self.width])
            result = [words.mux(truth, new, old) for new, old in zip(part, result, strict=True)]
        return result

    def shifted(self, by: list[Bit], *, left: bool, extend: bool, fill: bool = False) -> list[Word]:
        """`a`, with its sign if we `extend` it. With `fill`, the sign is also what comes in."""
        words, width = self.words, max(len(self.a), self.width)
        width += -width % WORD * fill
        value = words.pack(self.sized(self.a, width, extend))[:: -1 if left else 1]
        (outside,) = words.pack(self.a[-1:] * WORD * fill)
        for power, bit in enumerate(by[5:]):
            (truth,) = words.pack([bit])
            moved = value[1 << power :] + [outside] * min(len(value), 1 << power)
            value = [words.mux(truth, new, old) for new, old in zip(moved, value, strict=True)]
        (near,) = words.pack(by[:5])
        rest = words.differ(near, words.constant(WORD - 1))
        away, back = (words.left, words.right) if left else (words.right, words.left)
        return [
            words.either(away(word, near), back(back(following, words.one), rest))
            for word, following in zip(value, [*value[1:], outside], strict=True)
        ][:: -1 if left else 1]

    def part(self, extend: bool) -> list[Word]:
        """The bits of `a` from `b` on, which may be negative."""
        words, down = self.words, self.shifted(self.b, left=False, extend=extend)
        if not self.b_signed:
            return down
        by = bits_of(self.negated(words.pack(self.b)), len(self.b))
        up, (negative,) = self.shifted(by, left=True, extend=extend), words.pack(self.b[-1:])
        return [words.mux(negative, a, b) for a, b in zip(up, down, strict=True)]


KINDS: dict[str, Callable[[Cell], list[Word]]] = {
    "$pos": Cell.alone,
    "$neg": lambda cell: cell.negated(cell.alone()),
    "$not": lambda cell: cell.inverted(cell.alone(), cell.width),
    "$and": lambda cell: cell.bitwise(cell.words.both),
    "$or": lambda cell: cell.bitwise(cell.words.either),
    "$xor": lambda cell: cell.bitwise(cell.words.differ),
    "$xnor": lambda cell: cell.inverted(cell.bitwise(cell.words.differ), cell.width),
    "$add": Cell.total,
    "$sub": lambda cell: cell.difference(cell.pairs(cell.width)),
    "$mul": Cell.product,
    "$eq": lambda cell: [cell.equal()],
    "$ne": lambda cell: [cell.words.invert(cell.equal())],
    "$lt": lambda cell: [cell.less()],
    "$gt": lambda cell: [cell.less(swapped=True)],
    "$le": lambda cell: [cell.words.invert(cell.less(swapped=True))],
    "$ge": lambda cell: [cell.words.invert(cell.less())],
    "$reduce_and": lambda cell: [cell.all()],
    "$reduce_or": lambda cell: [cell.any(cell.a)],
    "$reduce_xor": lambda cell: [cell.parity()],
    "$reduce_xnor": lambda cell: [cell.words.invert(cell.parity())],
    "$logic_not": lambda cell: [cell.words.invert(cell.any(cell.a))],
    "$logic_and": lambda cell: [cell.words.both(cell.any(cell.a), cell.any(cell.b))],
    "$logic_or": lambda cell: [cell.any(cell.a + cell.b)],
    "$mux": Cell.chosen,
    "$shl": lambda cell: cell.shifted(cell.b, left=True, extend=cell.a_signed),
    "$shr": lambda cell: cell.shifted(cell.b, left=False, extend=cell.a_signed),
    "$sshr": lambda cell: cell.shifted(
        cell.b, left=False, extend=cell.a_signed, fill=cell.a_signed
    ),
    "$shift": lambda cell: cell.part(cell.a_signed),
    "$shiftx": lambda cell: cell.part(extend=False),
}
_ALIKE = {
    "$eqx": "$eq",
    "$nex": "$ne",
    "$reduce_bool": "$reduce_or",
    "$pmux": "$mux",
    "$sshl": "$shl",
}
KINDS |= {kind: KINDS[other] for kind, other in _ALIKE.items()}
