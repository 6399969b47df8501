"""Expressions on 32-bit words. Constants are folded, and equal expressions are one object."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from codonmesh.floorplan.mesh.chip import WORD

ONES = (1 << WORD) - 1
MUX = "{} ? {} : {}"


@dataclass(frozen=True, eq=False, slots=True)
class Word:
    """C++ `text` with a gap for each of the `operands`. Only the bits in `mask` can be set.

    A `constant` equals its mask.
    """

    text: str
    operands: tuple["Word", ...]
    mask: int
    constant: bool = False


# A word, and a position in it.
Bit = tuple[Word, int]


def bits_of(words: Sequence[Word], width: int) -> list[Bit]:
    return [(words[index // WORD], index % WORD) for index in range(width)]


def word_masks(width: int) -> list[int]:
    """The bits that each word of a value has."""
    return [(1 << width - low) - 1 & ONES for low in range(0, width, WORD)]


def _up_to(largest: int) -> int:
    return (1 << largest.bit_length()) - 1 & ONES


class Words:
    """Makes the words of one module. `made` has each after its operands. A truth is 0 or 1."""

    def __init__(self) -> None:
        self.made: dict[tuple[str, tuple[Word, ...]], Word] = {}
        self.zero, self.one = self.constant(0), self.constant(1)

    def make(self, text: str, *operands: Word, mask: int) -> Word:
        if not mask:
            return self.zero
        if (text, operands) not in self.made:
            self.made[text, operands] = Word(text, operands, mask)
        return self.made[text, operands]

    def constant(self, value: int) -> Word:
        text = f"ALL({value & ONES}u)"
        if (text, ()) not in self.made:
            self.made[text, ()] = Word(text, (), value & ONES, constant=True)
        return self.made[text, ()]

    def both(self, a: Word, b: Word) -> Word:
        if a.constant and b.constant:
            return self.constant(a.mask & b.mask)
        for word, other in ((a, b), (b, a)):
            if other.constant and not word.mask & ~other.mask:
                return word
        return self.make("{} & {}", a, b, mask=a.mask & b.mask)

    def either(self, *words: Word) -> Word:
        result = self.zero
        for word in dict.fromkeys(words):
            if result.constant and word.constant:
                result = self.constant(result.mask | word.mask)
            elif result.mask and word.mask:
                result = self.make("{} | {}", result, word, mask=result.mask | word.mask)
            elif word.mask:
                result = word
        return result

    def differ(self, a: Word, b: Word) -> Word:
        if a.constant and b.constant:
            return self.constant(a.mask ^ b.mask)
        if not (a.mask and b.mask):
            return self.either(a, b)
        return self.make("{} ^ {}", a, b, mask=a.mask | b.mask)

    def invert(self, truth: Word) -> Word:
        return self.differ(truth, self.one)

    def add(self, a: Word, b: Word) -> Word:
        if a.constant and b.constant:
            return self.constant(a.mask + b.mask)
        if not (a.mask and b.mask):
            return self.either(a, b)
        return self.make("{} + {}", a, b, mask=_up_to(a.mask + b.mask))

    def subtract(self, a: Word, b: Word) -> Word:
        if a.constant and b.constant:
            return self.constant(a.mask - b.mask)
        return self.make("{} - {}", a, b, mask=ONES) if b.mask else a

    def multiply(self, a: Word, b: Word) -> Word:
        if a.constant and b.constant:
            return self.constant(a.mask * b.mask)
        return a if b is self.one else self.make("{} * {}", a, b, mask=_up_to(a.mask * b.mask))

    def left(self, a: Word, by: Word) -> Word:
        """`by` is below 32, as it is for `right`."""
        if not by.constant:
            return self.make("{} << {}", a, by, mask=_up_to(a.mask << by.mask))
        if a.constant:
            return self.constant(a.mask << by.mask)
        return self.make(f"{{}} << {by.mask}", a, mask=a.mask << by.mask & ONES) if by.mask else a

    def right(self, a: Word, by: Word) -> Word:
        if not by.constant:
            return self.make("{} >> {}", a, by, mask=_up_to(a.mask))
        if a.constant:
            return self.constant(a.mask >> by.mask)
        return self.make(f"{{}} >> {by.mask}", a, mask=a.mask >> by.mask) if by.mask else a

    def less(self, a: Word, b: Word) -> Word:
        if b.constant and (a.constant or a.mask < b.mask or not b.mask):
            return self.constant(a.mask < b.mask)
        return self.make("TRUTH({} < {})", a, b, mask=1)

    def equal(self, a: Word, b: Word) -> Word:
        if a.constant and b.constant:
            return self.constant(a is b)
        return self.make("TRUTH({} == {})", a, b, mask=1)

    def nonzero(self, a: Word) -> Word:
        if a.mask <= 1:
            return a
        if a.text == MUX and all(choice.constant for choice in a.operands[1:]):
            return self.mux(a.operands[0], *map(self.nonzero, a.operands[1:]))
        return self.less(self.zero, a)

    def mux(self, truth: Word, a: Word, b: Word) -> Word:
        if truth.constant or a is b:
            return a if truth.mask else b
        if a is self.one and b is self.zero:
            return truth
        return self.make(MUX, truth, a, b, mask=a.mask | b.mask)

    def pack(self, bits: Sequence[Bit]) -> list[Word]:
        """These bits as words, low end first, with zeros above them."""
        return [self._word(bits[low : low + WORD]) for low in range(0, len(bits) or 1, WORD)]

    def _word(self, bits: Sequence[Bit]) -> Word:
        places: dict[Bit, int] = defaultdict(int)
        for place, (word, index) in enumerate(bits):
            if word.mask >> index & 1:
                places[word, index] |= 1 << place
        # Bits that move equally far from one word move together.
        moves: dict[tuple[Word, int], int] = defaultdict(int)
        terms = []
        for (word, index), mask in places.items():
            if mask.bit_count() == 1:
                moves[word, mask.bit_length() - 1 - index] |= mask
            else:
                terms.append(self.mux(self._word([(word, index)]), self.constant(mask), self.zero))
        for (word, up), mask in moves.items():
            moved = (self.left if up > 0 else self.right)(word, self.constant(abs(up)))
            terms.append(self.both(moved, self.constant(mask)))
        return self.either(*sorted(terms, key=lambda term: not term.constant))
