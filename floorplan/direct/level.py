"""The elements of one level in plain integers: tables, adders, and the choice of winners."""

from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

import numpy as np

from codonmesh.floorplan.direct.adders import AdderPlan
from codonmesh.floorplan.direct.clocking import Clocking
from codonmesh.floorplan.direct.counters import LUT_INPUTS
from codonmesh.floorplan.direct.winners import PoolPlan
from codonmesh.model.network import Level, signed_bits

# Up to this many CNs each get an adder of their own shape. More share one that suits them all.
MOST_FITTED = 32


@dataclass(frozen=True, eq=False)
class LevelPipeline:
    """The elements for the `cns` of a level, which reads its taps at time `start`.

    It hands on its bits if it `gives_bits`, and its sums if it `gives_sums`. Each table's least
    entry moves into its CN's constant, so only the bits that vary are added.
    """

    level: Level
    cns: np.ndarray
    start: int = 0
    gives_bits: bool = True
    gives_sums: bool = False

    @property
    def is_lut(self) -> bool:
        """Whether each CN is just a table of bits: one codon and a threshold."""
        return self.level.codons == 1 and not self.level.winners and not self.gives_sums

    @property
    def has_sums(self) -> bool:
        decides = not (self.is_lut or self.level.winners == self.level.pool)
        return bool(len(self.cns)) and (self.gives_sums or decides)

    @property
    def only_sign(self) -> bool:
        """Whether a sum matters only by its top bit, which is then made to say that it fires."""
        return not (self.gives_sums or self.level.winners)

    @cached_property
    def entries(self) -> np.ndarray:
        """The tables, each less its least entry, (N, c, 2^order)."""
        least = self.level.entry_range[0].astype(np.uint32)
        return self.level.tables.astype(np.uint32) - least[..., None]

    @cached_property
    def masks(self) -> np.ndarray:
        """The bits that vary in each table, (N, c)."""
        return np.bitwise_or.reduce(self.entries, axis=2)

    @cached_property
    def operands(self) -> np.ndarray:
        """Each CN's codons, widest first, so that one narrow adder suits them all, (N, c)."""
        return np.argsort(~self.masks, axis=1, kind="stable")

    @cached_property
    def _lowest(self) -> np.ndarray:
        """Each CN's least sum, (N,). Sums that are only compared may all be shifted."""
        low = self.level.sum_range[0]
        return low if self.gives_sums or self.only_sign else low - low[self.cns].min()

    @property
    def is_signed(self) -> bool:
        """Whether the sums are in two's complement."""
        return self.gives_sums and (not self.level.winners or bool(self._lowest.min() < 0))

    @cached_property
    def width(self) -> int:
        """The bits of each sum."""
        low, high = self.level.sum_range
        top = int((high - low + self._lowest)[self.cns].max())
        if self.is_signed or self.only_sign:
            return signed_bits(self._lowest[self.cns].min(), top)
        return max(1, top.bit_length())

    @cached_property
    def offsets(self) -> np.ndarray:
        """Each CN's constant, modulo 2^`width`, (N,)."""
        return (self._lowest + (self.only_sign << self.width - 1)) % (1 << self.width)

    @cached_property
    def adders(self) -> dict[AdderPlan, list[int]]:
        """Each shape of adder, with the CNs that have it."""
        adders: dict[AdderPlan, list[int]] = {}
        groups = self.cns[:, None] if len(self.cns) <= MOST_FITTED else self.cns[None]
        for cns in groups if self.has_sums else ():
            adders.setdefault(self.adder_for(cns), []).extend(cns.tolist())
        return adders

    def adder_for(self, cns: np.ndarray) -> AdderPlan:
        masks = np.take_along_axis(self.masks[cns], self.operands[cns], axis=1)
        masks, offset_mask = map(np.bitwise_or.reduce, (masks, self.offsets[cns]))
        return AdderPlan(tuple(masks[masks > 0].tolist()), self.width, int(offset_mask))

    @cached_property
    def pool(self) -> PoolPlan | None:
        """How winners are chosen, unless there is a threshold or every CN wins."""
        level = self.level
        if level.winners in (0, level.pool) or not len(self.cns):
            return None
        return PoolPlan(level.pool, level.winners, self.width)

    @property
    def lookup_steps(self) -> int:
        """A table of order 1 is only wires and inverters."""
        return int(self.level.order > 1 and (self.has_sums or self.is_lut) and len(self.cns) > 0)

    @property
    def decodes(self) -> bool:
        """Whether a last step turns each pool's index of its winner into bits."""
        return bool(self.pool and self.pool.is_tournament and self.gives_bits)

    @property
    def lookup_depths(self) -> list[float]:
        """One LUT chooses among four others."""
        return [1 + -(-max(0, self.level.order - LUT_INPUTS) // 2)] * self.lookup_steps

    @cached_property
    def depths(self) -> list[float]:
        """The depth of each step's logic, in LUTs."""
        adding = zip_longest([], *(adder.depths for adder in self.adders), fillvalue=0.0)
        choosing = self.pool.depths if self.pool else []
        return [*self.lookup_depths, *map(max, adding), *choosing, *[1] * self.decodes]

    @cached_property
    def sums_ready(self) -> int:
        adding = max((adder.steps for adder in self.adders), default=0)
        return self.start + self.lookup_steps + adding

    @property
    def ready(self) -> int:
        """When the level's bits are known, or else its winner's index."""
        return self.start + len(self.depths)

    @property
    def table_bits(self) -> int:
        each = sum(sum(adder.columns) * len(cns) for adder, cns in self.adders.items())
        return (each if self.has_sums else len(self.cns)) << self.level.order

    def register_bits(self, clocking: Clocking) -> int:
        own, count = clocking.part(self.start, len(self.depths)), len(self.cns)
        if not self.has_sums:
            return own.register_bits([count])
        bits = count * self.decodes * clocking.registered[self.ready]
        for adder, cns in self.adders.items():
            held = [*[sum(adder.columns)] * self.lookup_steps, *adder.held_bits]
            waits = (self.sums_ready - self.start - len(held)) * clocking.streaming
            bits += len(cns) * own.register_bits(
                held + [1 if self.only_sign else self.width] * waits
            )
        if pool := self.pool:
            pools = count // pool.size
            bits += pools * pool.register_bits(clocking.part(self.sums_ready, pool.steps))
        return bits
