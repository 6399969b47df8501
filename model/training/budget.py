"""Training to a budget: the largest network of single LUTs whose whole design fits.

Only synthesis knows what a design takes. So training starts from an estimate, and the network
then gives up its least useful tables and inputs until the count fits. If the estimate was far out,
training starts again, and the network that does best on its training rows is kept.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import Protocol, TypeVar

from codonmesh.model.encoding.formats import Features, feature_bits
from codonmesh.model.errors import InputError
from codonmesh.model.network import Network
from codonmesh.model.support.words import counted

# Rough costs in LUTs: a table with its part of the counting, and one match between two classes.
_TABLE, _LEAST_MATCH, _MOST_MATCH = 1.68, 2.5, 7.0
# A comparator takes one LUT for about this many bits of its feature.
_BITS_TO_A_LUT = 4.5
_ENCODER_FRACTION = 0.35
# A first count below this fraction of the budget is worth training again, and so is a network that
# lost this much accuracy as it shrank.
_WELL_UNDER, _HURT = 0.88, 0.015
_MOST_TRAININGS = 3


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


def installed_counter() -> LutCounter:
    """The model knows nothing of hardware, so the package names the counter as an entry point."""
    return entry_points(group="codonmesh")["count_luts"].load()


@dataclass(frozen=True)
class Size:
    """The `tables` of each class, and the most input bits if their comparators count."""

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
    def accuracy(self) -> float:
        """On the training rows, by their weights."""

    def shrink(self, size: Size) -> None: ...


T = TypeVar("T", bound=Trainee)


@dataclass(frozen=True)
class LutBudget:
    """At most `luts` for so many `classes`, with the encoder of `features` if given."""

    luts: int
    classes: int
    features: Features | None
    count: LutCounter
    order: int = 6

    def fill(self, train: Callable[[Size], T], inputs: int) -> tuple[T, int]:
        """The best network that fits, and its LUTs. There are `inputs` bits to choose from."""
        size, scored = self._estimate(self.luts, inputs), []
        for _ in range(_MOST_TRAININGS):
            trainee = train(size)
            before, luts = trainee.accuracy, self._shrink(trainee, exact=False)
            scored.append((after := trainee.accuracy, trainee))
            larger = self._estimate(2 * self.luts - luts, inputs)
            if after < before - _HURT:
                size = trainee.size
            elif len(scored) == 1 and luts < _WELL_UNDER * self.luts and larger != size:
                size = larger
            else:
                break
        # A later network had the better size, so it stays unless it is plainly worse.
        required = max(accuracy for accuracy, _ in scored) - _HURT / 3
        best = next(each for accuracy, each in reversed(scored) if accuracy >= required)
        return best, self._shrink(best, exact=True)

    def _shrink(self, trainee: Trainee, *, exact: bool) -> int:
        """Make it fit, and give its LUTs. Synthesis is slow, so the quick count comes first."""
        while True:
            luts = self.count(trainee.network, self.features, exact=exact or trainee.size.is_least)
            if luts <= self.luts:
                return luts
            trainee.shrink(self._smaller(trainee.size, trainee.network.inputs, luts))

    @property
    def _table(self) -> float:
        """Past six taps, a table is several LUTs, of which one more chooses among four."""
        leaves = 1 << max(0, self.order - 6)
        return _TABLE + (leaves - 1) * 4 / 3

    @property
    def _comparator(self) -> float:
        return max(1, min(feature_bits(self.features or 1)) / _BITS_TO_A_LUT)

    @property
    def _winner(self) -> float:
        """Matches cost more as the counts that they compare grow."""
        return (self.classes - 1) * min(_MOST_MATCH, _LEAST_MATCH + self.luts / self.classes / 15)

    def _estimate(self, luts: float, inputs: int) -> Size:
        spare, kept = luts - self._winner, None
        if self.features:
            kept = min(inputs, max(1, round(_ENCODER_FRACTION * spare / self._comparator)))
            spare -= kept * self._comparator
        return Size(max(1, int(spare / self._table / self.classes)), kept)

    def _smaller(self, size: Size, inputs: int, luts: int) -> Size:
        """The size to try after one that taps so many `inputs` and takes too many `luts`."""
        if size.is_least:
            raise BudgetTooSmall(
                f"{self.luts:,} is too few: even one table for each of the "
                f"{self.classes:,} classes takes {counted(luts, 'LUT')}"
            )
        step = self._table * self.classes
        expected = step * size.tables + self._winner
        expected += self._comparator * inputs if self.features else 0
        # If things cost more than was thought, fewer need go.
        excess = (luts - self.luts) * min(1, expected / luts)
        if size.inputs is None or size.inputs == 1:
            return Size(max(1, size.tables - math.ceil(excess / step)), size.inputs)
        # Inputs go first, since they are the finer step, but never far below their quota.
        inputs = min(inputs, size.inputs)
        fewest = 0.75 * (self._estimate(self.luts, inputs).inputs or 0)
        for dropped in range(size.tables):
            kept = inputs - max(0, math.ceil((excess - dropped * step) / self._comparator))
            if kept >= fewest and (inputs - kept) * self._comparator <= step + excess / 2:
                break
        return Size(size.tables - dropped, max(1, kept))
