"""The paper's network, described by a few numbers so that it can be priced without being built."""

import math
from dataclasses import dataclass

from codonmesh.model.errors import InputError
from codonmesh.model.sharing import check_share, whole_groups
from codonmesh.model.support import limits

BITS = limits.Limit("the number of bits per entry", 16)
# The most cycles that a recall may take.
RECALL_CYCLES = 20
_CNS_PER_FAN_IN = 4
_LEAST_DEFAULT_CNS = 256


@dataclass(frozen=True)
class Shape:
    """The paper's network: a recurrent memory on a grid, each CN tapping its nearest CNs.

    Half the CNs are winners, and it holds random patterns that have that many ones.

    Parameters
    ----------
    cns
        CNs. With 0, so many that a receptive field covers a quarter of the grid, and at least 256.
    fan_in
        Bits that each CN taps, f_v.
    order
        Taps per codon, f_c.
    redundancy
        Taps on each of those bits, R_S. A CN has fan-in × redundancy ÷ order codons.
    bits
        Bits per table entry.
    patterns
        Vectors held.
    seed
        Chooses the patterns and the taps.
    share
        CNs in a compact block of the grid that have one field and one set of taps. It must divide
        `cns`.
    """

    cns: int = 0
    fan_in: int = 64
    order: int = 4
    redundancy: int = 3
    bits: int = 4
    patterns: int = 8
    seed: int = 0
    share: int = 1

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            object.__setattr__(self, name, limits.whole_number(value, f"`{name}`"))
        limits.ORDER.check(self.order, "`order`")
        BITS.check(self.bits, "`bits`")
        least = {"cns": 0, "fan_in": 1, "redundancy": 1, "patterns": 1, "seed": 0, "share": 1}
        for name, bound in least.items():
            if getattr(self, name) < bound:
                raise InputError(f"`{name}` must be at least {bound}, not {getattr(self, name)}")
        if not self.cns:
            side = 1 + math.isqrt(max(_LEAST_DEFAULT_CNS, _CNS_PER_FAN_IN * self.fan_in) - 1)
            object.__setattr__(self, "cns", whole_groups(side * side, self.share))
        if self.cns < max(2, self.fan_in):
            raise InputError(f"`cns` must be at least 2 and at least the fan-in, not {self.cns}")
        if self.order > self.fan_in:
            raise InputError(f"`order` is {self.order}, more than the fan-in of {self.fan_in}")
        check_share(self.share, [self.cns])

    @property
    def codons(self) -> int:
        """Codons per CN: c = f_v·R_S/f_c, rounded up."""
        return -(-self.fan_in * self.redundancy // self.order)

    @property
    def groups(self) -> int:
        """The sets of taps, each of which serves `share` CNs."""
        return self.cns // self.share

    @property
    def winners(self) -> int:
        return self.cns // 2

    @property
    def cycles(self) -> int:
        return RECALL_CYCLES

    @property
    def grid(self) -> tuple[int, int]:
        """(rows, columns). The CNs fill it row by row, so the last row may be short."""
        columns = 1 + math.isqrt(self.cns - 1)
        return -(-self.cns // columns), columns
