"""The settings of learning, which a network file keeps, and the draws that they give."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count

from codonmesh.model.errors import InputError
from codonmesh.model.network import Level
from codonmesh.model.support.limits import Limit

ENTRY_BITS = Limit("the number of bits in an entry that learns", 16, least=2)
MARGIN = Limit("the margin", (1 << 24) - 1, least=0)
MOVE_ONE_IN = Limit("the number of lessons for each move of a codon", 256)
SEED = Limit("the seed", (1 << 32) - 1, least=0)
LESSONS = Limit("the number of lessons", (1 << 63) - 1, least=0)
DRAW_PERIOD = (1 << 16) - 1
_FEEDBACK = 0xB400


@dataclass(frozen=True)
class Learning:
    """How a network's last level learns.

    Parameters
    ----------
    bits
        Entries are signed, and saturate at this width.
    margin
        A lesson moves entries unless the right answer leads by more than this.
    move_one_in
        Each codon moves in one lesson of so many, a power of two.
    seed
        Chooses those lessons.
    lessons
        How many have been taught, so that the draws go on where they stopped.
    """

    bits: int
    margin: int
    move_one_in: int = 1
    seed: int = 0
    lessons: int = 0

    def __post_init__(self) -> None:
        limits = ENTRY_BITS, MARGIN, MOVE_ONE_IN, SEED, LESSONS
        for (name, value), limit in zip(list(vars(self).items()), limits, strict=True):
            vars(self)[name] = limit.whole(value, f"`{name}`")
        if self.move_one_in.bit_count() != 1:
            raise InputError(f"`move_one_in` must be a power of two, not {self.move_one_in}")

    @property
    def entry_range(self) -> tuple[int, int]:
        return -(1 << self.bits - 1), (1 << self.bits - 1) - 1

    def holds(self, level: Level) -> bool:
        low, high = self.entry_range
        return level.is_integer and low <= level.tables.min() and level.tables.max() <= high

    def draw(self, later: int = 0) -> int:
        """The state of a 16-bit LFSR for the next lesson, or for one so many `later`."""
        return _lfsr_states()[(self.seed * 40_507 + self.lessons + later) % DRAW_PERIOD]

    def moving_codons(self) -> Iterator[slice]:
        """For each coming lesson, the codons whose numbers equal its draw modulo `move_one_in`."""
        every = self.move_one_in
        return (slice(self.draw(later) % every, None, every) for later in count())


@cache
def _lfsr_states() -> list[int]:
    states = [1]
    while len(states) < DRAW_PERIOD:
        states.append(states[-1] >> 1 ^ _FEEDBACK * (states[-1] & 1))
    return states
