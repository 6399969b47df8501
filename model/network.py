"""A codon network (Hammerstrom's Def 8-12), checked once when it is made.

Shapes, for a level of N CNs that have c codons each: `taps` (G, c, order), `tables`
(N, c, 2^order), `bias` (N,). The state is the inputs followed by each level's bits.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model.errors import InputError
from codonmesh.model.support import limits
from codonmesh.model.support.threads import for_each, runs
from codonmesh.model.support.words import counted

_BLOCK_ENTRIES = 1 << 20
# numpy reduces an axis this short far more slowly than it combines its slices.
_FEW_ENTRIES = 16


def signed_bits(low: int, high: int) -> int:
    """The width of the narrowest two's-complement number that holds `low` and `high`."""
    return 1 + max((~value if value < 0 else value).bit_length() for value in (int(low), int(high)))


def packed_bits(low: int, high: int) -> int:
    """The bits that tell apart the values `low` to `high`, when stored as offsets from `low`."""
    return max(1, (int(high) - int(low)).bit_length())


def table_extremes(tables: np.ndarray, extreme: np.ufunc) -> np.ndarray:
    """The `np.minimum` or `np.maximum` of each table: (..., entries) gives (...)."""
    if tables.shape[-1] > _FEW_ENTRIES:
        return extreme.reduce(tables, axis=-1)
    return reduce(extreme, np.moveaxis(tables, -1, 0))


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Level:
    """CNs that update together. A level is checked by the `Network` that it joins.

    Parameters
    ----------
    taps
        Indices into the state, (groups, codons, order). A group serves equally many CNs in a row.
        A codon's first tap is its top address bit.
    tables
        Each codon's entries, (CNs, codons, 2 ** order).
    bias
        What each CN's sum starts from, (CNs,). Default: 0.
    winners
        With 0, a CN fires when its sum is at least 0. With k, the k largest sums in each pool fire,
        and ties go to the lower index.
    pool
        CNs in a row that compete. Default: all.
    preload
        Whether the level starts as the inputs, as a recurrent memory does.
    """

    taps: np.ndarray
    tables: np.ndarray
    bias: np.ndarray
    winners: int
    pool: int
    preload: bool

    def __init__(
        self,
        taps: ArrayLike,
        tables: ArrayLike,
        bias: ArrayLike | None = None,
        winners: int = 0,
        pool: int | None = None,
        preload: bool = False,
    ) -> None:
        tables = np.asarray(tables)
        cns = len(tables) if tables.ndim else 0
        vars(self).update(
            taps=np.asarray(taps),
            tables=tables,
            bias=np.zeros(cns, np.int32) if bias is None else np.asarray(bias),
            winners=limits.whole_number(winners, "`winners`"),
            pool=cns if pool is None else limits.whole_number(pool, "`pool`"),
            preload=bool(preload),
        )

    def __repr__(self) -> str:
        return f"<Level: taps {self.taps.shape}, tables {self.tables.shape}>"

    @property
    def cns(self) -> int:
        return self.tables.shape[0]

    @property
    def codons(self) -> int:
        """Codons per CN."""
        return self.taps.shape[1]

    @property
    def order(self) -> int:
        return self.taps.shape[2]

    @property
    def sharing(self) -> int:
        """How many CNs in a row use the same taps."""
        return self.cns // len(self.taps)

    @property
    def is_integer(self) -> bool:
        return self.tables.dtype.kind in "iu" and self.bias.dtype.kind in "iu"

    @cached_property
    def fan_in(self) -> np.ndarray:
        """The distinct bits that each CN taps (Def 9), (N,)."""
        ranked = np.sort(self.taps.reshape(len(self.taps), -1), axis=1)
        return np.repeat(1 + np.count_nonzero(np.diff(ranked), axis=1), self.sharing)

    @cached_property
    def entry_range(self) -> tuple[np.ndarray, np.ndarray]:
        """The least and the greatest entry of each table, (N, c) each."""
        return table_extremes(self.tables, np.minimum), table_extremes(self.tables, np.maximum)

    @cached_property
    def _cn_ranges(self) -> np.ndarray:
        """For each CN: bounds on its sum, and the range of its widest table, (3, N)."""
        ranges = np.empty((3, self.cns), np.int64 if self.is_integer else np.float64)

        def measure(cns: slice) -> None:
            low, high = (table_extremes(self.tables[cns], end) for end in (np.minimum, np.maximum))
            ranges[:2, cns] = [end.sum(axis=1, dtype=ranges.dtype) for end in (low, high)]
            ranges[2, cns] = np.subtract(high, low, dtype=ranges.dtype).max(axis=1)

        for_each(measure, runs(self.cns, _BLOCK_ENTRIES // self.tables[0].size))
        ranges[:2] += self.bias.astype(ranges.dtype)
        return ranges

    @property
    def sum_range(self) -> tuple[np.ndarray, np.ndarray]:
        """Bounds on each CN's sum, (N,) each."""
        return self._cn_ranges[0], self._cn_ranges[1]

    @property
    def sum_bits(self) -> int:
        """The width in two's complement that holds every sum of integer tables."""
        low, high = self.sum_range
        return signed_bits(low.min(), high.max())

    @cached_property
    def entry_bits(self) -> int:
        """Bits per entry of integer tables. Each table's least entry can move into the bias."""
        return packed_bits(0, self._cn_ranges[2].max())


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Levels of CNs over some input bits. The state is those bits, and then each level's.

    Tables may be real-valued in Python; files and hardware need integers.

    Parameters
    ----------
    inputs
        The number of input bits.
    levels
        They update in this order.
    cycles
        The most updates of the whole network. It stops sooner when no bit changes.
    extras
        The file's further keys, such as the input encoder and the class names.
    """

    inputs: int
    levels: Sequence[Level]
    cycles: int = 1
    extras: Mapping[str, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        vars(self).update(
            inputs=limits.whole_number(self.inputs, "`inputs`"),
            levels=tuple(limits.as_list(self.levels, "`levels`")),
            cycles=limits.whole_number(self.cycles, "`cycles`"),
        )
        limits.INPUTS.check(self.inputs, "inputs")
        limits.CYCLES.check(self.cycles, "cycles")
        limits.LEVELS.check(len(self.levels))
        for number, level in enumerate(self.levels):
            if not isinstance(level, Level):
                raise InputError(f"`levels` must hold Levels, not {type(level).__name__}")
            _check_shapes(level, number)
        limits.CNS.check(self.cns)
        limits.TABLE_ENTRIES.check(sum(level.tables.size for level in self.levels))
        for number, level in enumerate(self.levels):
            _check_wiring(level, number, self)
            _check_values(level, number)

    def __repr__(self) -> str:
        levels = " → ".join(counted(level.cns, "CN") for level in self.levels)
        cycles = f", up to {self.cycles:,} cycles" * (self.cycles > 1)
        return f"<Network: {counted(self.inputs, 'input bit')} → {levels}{cycles}>"

    @cached_property
    def starts(self) -> tuple[int, ...]:
        """Where each level's bits begin in the state, and last the state's size."""
        return tuple(accumulate((level.cns for level in self.levels), initial=self.inputs))

    @property
    def state_bits(self) -> int:
        return self.starts[-1]

    @property
    def cns(self) -> int:
        return self.state_bits - self.inputs

    @property
    def outputs(self) -> int:
        return self.levels[-1].cns

    @property
    def lookups(self) -> int:
        """Table lookups in one cycle."""
        return sum(level.cns * level.codons for level in self.levels)

    @property
    def connections(self) -> int:
        """The sum of every CN's fan-in."""
        return sum(int(level.fan_in.sum()) for level in self.levels)

    @property
    def table_bytes(self) -> int:
        """The size of the integer tables, bit-packed."""
        return -(-sum(level.tables.size * level.entry_bits for level in self.levels) // 8)

    @property
    def is_feed_forward(self) -> bool:
        """Whether every level taps only the inputs and earlier levels."""
        pairs = zip(self.levels, self.starts, strict=False)
        return all(int(level.taps.max()) < start for level, start in pairs)

    def require_integers(self) -> None:
        """Refuse real-valued tables, which no file or chip can hold."""
        for number, level in enumerate(self.levels):
            for key, array in (("tables", level.tables), ("bias", level.bias)):
                if array.dtype.kind not in "iu":
                    raise InputError(
                        f"{key}{number} must hold integers, not {array.dtype}; quantise it first"
                    )


def _check_shapes(level: Level, number: int) -> None:
    taps, tables = level.taps, level.tables
    if taps.ndim != 3 or not taps.size:
        raise InputError(f"taps{number} must have shape (G, codons, order), not {taps.shape}")
    limits.ORDER.check(level.order, f"taps{number}")
    if tables.ndim != 3 or not tables.size or tables.shape[1:] != (level.codons, 1 << level.order):
        raise InputError(
            f"tables{number} has shape {tables.shape}, but taps{number} of shape {taps.shape} "
            f"needs (N, {level.codons}, {1 << level.order})"
        )
    if level.cns % len(taps):
        cns = counted(level.cns, "CN")
        raise InputError(f"taps{number} has {len(taps)} groups, which does not divide the {cns}")
    if level.bias.shape != (level.cns,):
        raise InputError(f"bias{number} must have shape ({level.cns},), not {level.bias.shape}")


def _check_wiring(level: Level, number: int, network: Network) -> None:
    if level.taps.dtype.kind not in "iu":
        raise InputError(f"taps{number} must hold integers, not {level.taps.dtype}")
    for tap in (int(level.taps.min()), int(level.taps.max())):
        if not 0 <= tap < network.state_bits:
            place = ", ".join(map(str, np.argwhere(level.taps == tap)[0]))
            raise InputError(
                f"taps{number}[{place}] is {tap}, outside the state's bits "
                f"0 to {network.state_bits - 1}"
            )
    if level.pool < 1 or level.cns % level.pool:
        cns = counted(level.cns, "CN")
        raise InputError(f"pool{number} is {level.pool}, which does not divide {cns}")
    if not 0 <= level.winners <= level.pool:
        cns = counted(level.pool, "CN")
        raise InputError(f"winners{number} is {level.winners}, but must be 0 to the pool's {cns}")
    if level.preload and level.cns != network.inputs:
        raise InputError(
            f"preload{number} needs as many CNs as inputs, not {level.cns} and {network.inputs}"
        )


def _check_values(level: Level, number: int) -> None:
    for key, array in (("tables", level.tables), ("bias", level.bias)):
        if array.dtype.kind not in "iuf":
            raise InputError(f"{key}{number} must hold numbers, not {array.dtype}")
        for value in (array.min(), array.max()):
            if not np.isfinite(value):
                raise InputError(f"{key}{number} holds {value}")
            if level.is_integer and signed_bits(value, value) > 32:
                raise InputError(f"{key}{number} holds {value}, which passes 32 signed bits")
    if level.is_integer:
        low, high = level.sum_range
        for cn, total in ((low.argmin(), low.min()), (high.argmax(), high.max())):
            if signed_bits(total, total) > 32:
                raise InputError(
                    f"tables{number}: the sum of CN {cn} could reach {total}, "
                    "which passes 32 signed bits"
                )
