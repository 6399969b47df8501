"""Training to a budget: the largest network of single LUTs whose whole design fits.

Only synthesis knows what a design takes. So training starts at the size that a quick count of
untrained networks allows, and the network then gives up its least useful tables and inputs until
the count fits. If that size was far out, training starts again, and the network that does best on
its training rows is kept.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, TypeVar

from codonmesh.model.encoding.formats import Features
from codonmesh.model.errors import InputError
from codonmesh.model.network import Network
from codonmesh.model.support.words import counted

# The encoder gets this fraction of what the smallest network leaves of the budget.
_ENCODER_FRACTION = 0.35
# A first count below this fraction of the budget is worth training again, and so is a network that
# lost this much accuracy as it shrank.
_WELL_UNDER, _HURT = 0.88, 0.015
_MOST_TRAININGS = 3
_SIZING_ROUNDS = 4
# Training aims a little under the budget, since each shrinking costs time. A table for each output
# is a coarse step, so one of which this much fits is tried: training leaves some tables cheaper.
_AIM, _MOST_OF_A_TABLE = 0.97, 0.7


class BudgetTooSmall(InputError):
    """Not even the smallest network fits, for this `reason`."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"`lut_budget`: {self.reason}"


class LutCounter(Protocol):
    """Gives the LUTs of a network's design, with an encoder for `features` bits if given.

    Unless the count is `exact` it is quick, and may be a few percent off.
    """

    def __call__(self, network: Network, features: Features | None, exact: bool = True) -> int: ...


@dataclass(frozen=True)
class Size:
    """The `tables` of each output, and the most input bits if their comparators count."""

    tables: int
    inputs: int | None = None

    @property
    def is_least(self) -> bool:
        return self.tables == 1 and self.inputs in (None, 1)


class Trainee(Protocol):
    """A trained `network` of some `size`, which can go on training at a smaller one."""

    @property
    def network(self) -> Network: ...

    @property
    def size(self) -> Size: ...

    @property
    def merit(self) -> float:
        """Its accuracy or the like on the training rows, by their weights."""

    def shrink(self, size: Size) -> None: ...


T = TypeVar("T", bound=Trainee)


@dataclass(frozen=True)
class LutBudget:
    """At most `luts`, with the encoder of `features` if given, and among this many `inputs` bits.

    `untrained` makes a network of any size with random tables.
    """

    luts: int
    features: Features | None
    inputs: int
    count: LutCounter
    untrained: Callable[[Size], Network]

    def fill(self, train: Callable[[Size], T]) -> tuple[T, int]:
        """The best network that fits, and its LUTs."""
        size, scored = self._first_size, []
        for _ in range(_MOST_TRAININGS):
            trainee = train(size)
            before, luts = trainee.merit, self._shrink(trainee, exact=False)
            scored.append((after := trainee.merit, trainee))
            if after < before - _HURT:
                size = trainee.size
                continue
            is_full = len(scored) > 1 or luts >= _WELL_UNDER * self.luts
            if is_full or (larger := self._size_for(2 * _AIM * self.luts - luts)) == size:
                break
            size = larger
        # A later network had the better size, so it stays unless it is plainly worse.
        required = max(merit for merit, _ in scored) - _HURT / 3
        best = next(each for merit, each in reversed(scored) if merit >= required)
        return best, self._shrink(best, exact=True)

    def _shrink(self, trainee: Trainee, *, exact: bool) -> int:
        """Make it fit, and give its LUTs. Synthesis is slow, so the quick count comes first."""
        while True:
            luts = self.count(trainee.network, self.features, exact=exact or trainee.size.is_least)
            if luts <= self.luts:
                return luts
            trainee.shrink(self._smaller(trainee.network, trainee.size, luts))

    def _costs(self, network: Network, size: Size) -> tuple[float, float]:
        """By the quick count, the mean LUTs of a table for each output, and of an input bit."""
        levels = self.count(network, None, exact=False)
        encoder = self.count(network, self.features, exact=False) - levels if self.features else 0
        return max(1, levels / size.tables), max(1, encoder / network.inputs)

    @cached_property
    def _first_size(self) -> Size:
        return self._size_for(_AIM * self.luts)

    def _size_for(self, luts: float) -> Size:
        """Costs depend on the size, so each round measures them at the size that the last found."""
        size = Size(1, 1 if self.features else None)
        for_encoder = _ENCODER_FRACTION * (luts - self._costs(self.untrained(size), size)[0])
        for _ in range(_SIZING_ROUNDS):
            table, comparator = self._costs(self.untrained(size), size)
            kept = size.inputs and min(self.inputs, max(1, round(for_encoder / comparator)))
            tables = (luts - (kept or 0) * comparator) / table
            size = Size(max(1, int(tables + 1 - _MOST_OF_A_TABLE)), kept)
        return size

    def _smaller(self, network: Network, size: Size, luts: int) -> Size:
        """The size to try after a `network` of this `size` that takes too many `luts`."""
        if size.is_least:
            raise BudgetTooSmall(
                f"{self.luts:,} is too few: even one table for each of the "
                f"{network.outputs:,} classes takes {counted(luts, 'LUT')}"
            )
        (step, comparator), excess = self._costs(network, size), luts - self.luts
        if size.inputs is None or size.inputs == 1:
            return Size(max(1, size.tables - math.ceil(excess / step)), size.inputs)
        # Inputs go first, since they are the finer step, but never far below their part.
        inputs = min(network.inputs, size.inputs)
        fewest = 0.75 * min(inputs, self._first_size.inputs or 0)
        for dropped in range(size.tables):
            kept = inputs - max(0, math.ceil((excess - dropped * step) / comparator))
            if kept >= fewest and (inputs - kept) * comparator <= step + excess / 2:
                break
        return Size(size.tables - dropped, max(1, kept))
