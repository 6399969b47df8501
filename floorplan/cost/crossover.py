"""Area against fan-in, and the fan-in past which a multiplexed mesh beats direct wiring.

Both are the designs that the commands make by default, except that the mesh spends no area to save
energy. The paper's crossover is against direct wiring with a wire for each connection, which no
router would draw.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Self

from codonmesh.floorplan.cost.direct_price import DirectPrice
from codonmesh.floorplan.cost.mesh_price import MeshPrice
from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.workload import Workload
from codonmesh.model.shape import Shape

RULES = {"routed": "a tree per source", "paper": "the paper's wire per connection"}
LARGEST_FAN_IN = 1 << 20
# A mesh may cost this many times as much as at a larger fan-in, whose macros pack better.
_TOOTH = 1.4
# From this fan-in on, teeth narrower than this ratio are not looked for.
_FEW, _NARROW = 128, 1.06
# A rough price of direct wiring is within this factor of the true one.
_ROUGH = 1.15
_DIRECT = ChipOptions(direct=True)


@dataclass(frozen=True)
class AtFanIn:
    """Areas per CN in µm². `direct` and `metal` are by rule; `direct` is the whole die."""

    mesh: float
    direct: dict[str, float]
    metal: dict[str, float]
    mesh_price: MeshPrice
    direct_price: DirectPrice


@dataclass(frozen=True)
class Family:
    """Memories like `shape` at every fan-in."""

    shape: Shape
    tech: Technology

    @classmethod
    def of(cls, price: Price) -> Self:
        return cls(price.workload.nearest_shape, price.tech)

    @property
    def least_fan_in(self) -> int:
        return max(2, self.shape.order)

    def shape_at(self, fan_in: int) -> Shape:
        """CNs that were chosen are kept while there are enough. Otherwise they are the default."""
        shape = self.shape
        keeps = fan_in <= shape.cns != replace(shape, cns=0).cns
        return replace(shape, fan_in=fan_in, cns=shape.cns * keeps)

    @property
    def most_direct_fan_in(self) -> int:
        """The greatest at which direct wiring can be generated. Below `least_fan_in` if none."""

        def is_refused(fan_in: int) -> bool:
            workload = Workload(self.shape_at(fan_in), is_rough=True)
            return bool(DirectPrice.of_shape(workload, _DIRECT, self.tech).obstacle)

        return bisect_left(range(LARGEST_FAN_IN), True, self.least_fan_in, key=is_refused) - 1

    def is_direct_smaller_up_to(self, fan_in: int) -> bool:
        """Whether it is at every fan-in, by more than a tooth that might lie between two tried."""
        steps = range(math.floor(2 * math.log2(fan_in / self.least_fan_in)) + 1)
        points = (self.at(round(fan_in / 2 ** (step / 2))) for step in steps)
        return all(point.mesh > _TOOTH * point.direct["routed"] for point in points)

    @lru_cache(512)  # noqa: B019 - a family is small, and the cache is bounded
    def at(self, fan_in: int) -> AtFanIn:
        """Direct wiring is slow to price. It is priced roughly, or if that leaves the winner in
        doubt, scaled from a true price at about this fan-in."""
        shape, tech = self.shape_at(fan_in), self.tech
        rough = Workload(shape, is_rough=True)
        mesh = MeshPrice.of_shape(rough, ChipOptions(), _for_area(tech))
        direct = DirectPrice.of_shape(rough, _DIRECT, tech)
        each = 1e6 / shape.cns
        cells = _cells_mm2(direct)
        if 1 / _ROUGH < mesh.total_mm2 / cells < _ROUGH:
            near = max(self.least_fan_in, round(2 ** (round(2 * math.log2(fan_in)) / 2)))
            true = DirectPrice.of_shape(Workload(self.shape_at(near)), _DIRECT, tech)
            cells = _cells_mm2(true) * direct.workload.taps / true.workload.taps
        metals = {"routed": direct.routed_metal_mm2 * each, "paper": direct.direct_metal_mm2 * each}
        dice = {rule: max(cells * each, area) for rule, area in metals.items()}
        return AtFanIn(mesh.total_mm2 * each, dice, metals, mesh, direct)

    def crossovers(self, *, with_time: bool = False) -> dict[str, int | None]:
        """By rule, the fan-in past which the mesh has less area, or less area × time, for good."""

        def costs(rule: str, fan_in: int) -> tuple[float, float]:
            point = self.at(fan_in)
            times = (point.mesh_price.time, point.direct_price.time) if with_time else (1, 1)
            return point.mesh * times[0], point.direct[rule] * times[1]

        return {rule: _last_crossing(partial(costs, rule), self.least_fan_in) for rule in RULES}


@lru_cache(16)
def _for_area(tech: Technology) -> Technology:
    return replace(tech, energy_weight=0)


def _cells_mm2(direct: Price) -> float:
    return direct.total_mm2 - direct.parts_mm2["metal"]


def crossovers_of(price: Price) -> dict[str, int | None]:
    return Family.of(price).crossovers()


def _last_crossing(costs: Callable[[int], tuple[float, float]], least: int) -> int | None:
    """The least fan-in from which on the mesh costs less, to within 1%, or None.

    Whole macros make the mesh's cost a rising sawtooth, so the two may cross many times. A range
    is passed over only if the mesh at its end beats direct wiring at its start by a whole tooth,
    or at all if the range is narrow.
    """

    def last_in(low: int, high: int) -> int | None:
        (mesh, direct), (mesh_at_end, _) = costs(low), costs(high)
        if high - low <= max(1, low // 100):
            return high if mesh >= direct else None
        if _TOOTH * max(mesh, mesh_at_end) < direct:
            return None
        if max(mesh, mesh_at_end) < direct and low >= _FEW and high <= _NARROW * low:
            return None
        middle = max(low + 1, math.isqrt(low * high))
        return last_in(middle, high) or last_in(low, middle)

    mesh, direct = costs(LARGEST_FAN_IN)
    return (last_in(least, LARGEST_FAN_IN) or least) if mesh < direct else None
