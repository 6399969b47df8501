"""The settings of learning, which a network file keeps, and the draws that they give."""

import zlib
from dataclasses import dataclass

import numpy as np

from codonmesh.model.network import Level
from codonmesh.model.support.limits import Limit

ENTRY_BITS = Limit("the number of bits in an entry that learns", 16)
MARGIN = Limit("the margin", (1 << 24) - 1, least=0)
MOVE_ONE_IN = Limit("the number of lessons for each move of a codon", 256)
SEED = Limit("the seed", (1 << 32) - 1, least=0)
LESSONS = Limit("the number of lessons", (1 << 63) - 1, least=0)
# The stride is near the golden ratio of the range, so any run of codons gets even draws.
DRAW_BITS, DRAW_STRIDE = 12, 2531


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
        Each codon moves in one lesson of so many, on average.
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

    @property
    def entry_range(self) -> tuple[int, int]:
        return -(1 << self.bits - 1), (1 << self.bits - 1) - 1

    def holds(self, level: Level) -> bool:
        low, high = self.entry_range
        return level.is_integer and low <= level.tables.min() and level.tables.max() <= high

    def moving_codons(self, lesson: int, codons: int) -> np.ndarray | slice:
        """Which of each CN's `codons` move, if so many lessons came before. The mesh has no say."""
        if self.move_one_in == 1:
            return slice(None)
        first = zlib.crc32(((lesson ^ self.seed) & 0xFFFF_FFFF).to_bytes(4, "little"))
        draws = np.arange(first, first + DRAW_STRIDE * codons, DRAW_STRIDE) & (1 << DRAW_BITS) - 1
        return draws < (1 << DRAW_BITS) // self.move_one_in
