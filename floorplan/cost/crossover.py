"""Area against fan-in, and the fan-in past which a multiplexed mesh beats direct wiring."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from codonmesh.floorplan.cost.direct_price import DirectPrice
from codonmesh.floorplan.cost.mesh_price import MeshPrice
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.mesh.chip import Chip, default_mesh
from codonmesh.floorplan.mesh.sketch import MeshSketch
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.workload import Workload
from codonmesh.model.shape import Shape

RULES = {"paper": "a wire per connection", "routed": "a tree per source"}
LARGEST_FAN_IN = 1 << 26


@dataclass(frozen=True)
class AtFanIn:
    """Areas per CN in µm². `direct` and `metal` are by rule; `direct` is the whole die."""

    mesh: float
    direct: dict[str, float]
    metal: dict[str, float]
    mesh_clocks: float
    direct_clocks: float


@dataclass(frozen=True)
class Family:
    """Networks like `shape` at every fan-in, on meshes with so many CNs and lanes to a PN."""

    shape: Shape
    cns_per_pn: float
    lanes: int
    tech: Technology

    @classmethod
    def on(cls, shape: Shape, chip: Chip | None, tech: Technology) -> "Family":
        """With as many CNs and lanes to a PN as on `chip`, or else on the default mesh."""
        pns = chip.pns if chip else math.prod(default_mesh(shape.cns))
        return cls(shape, max(1, shape.cns / pns), chip.lanes if chip else 1, tech)

    @property
    def least_fan_in(self) -> int:
        return max(2, self.shape.order)

    def at(self, fan_in: int) -> AtFanIn:
        """The grid grows when a field would cover more than a quarter of it."""
        cns = self.shape.cns if fan_in <= self.shape.fan_in else max(self.shape.cns, 4 * fan_in)
        workload = Workload(shape := replace(self.shape, fan_in=fan_in, cns=cns), is_rough=True)
        pns = max(1, round(cns / self.cns_per_pn))
        width = math.isqrt(pns)
        mesh = MeshPrice.of_sketch(
            MeshSketch(shape, width, -(-pns // width), self.lanes, pns),
            workload=workload,
            hardware=ChipOptions(lanes=self.lanes),
            tech=self.tech,
        )
        direct = DirectPrice.of_shape(workload, ChipOptions(direct=True), self.tech)
        each = 1e6 / cns
        cells = (direct.total_mm2 - direct.parts_mm2["metal"]) * each
        metals = {"paper": direct.direct_metal_mm2 * each, "routed": direct.routed_metal_mm2 * each}
        # A mesh that is not square has a few tiles to spare, which are not counted.
        return AtFanIn(
            mesh=mesh.total_mm2 * each * pns / mesh.chip.pns,
            direct={rule: max(cells, area) for rule, area in metals.items()},
            metal=metals,
            mesh_clocks=mesh.clocks_per_cycle,
            direct_clocks=direct.clocks_per_cycle,
        )

    def crossovers(self, *, with_time: bool = False) -> dict[str, int | None]:
        """By rule, the fan-in past which the mesh has less area, or less area × time, for good."""
        at = cache(self.at)

        def mesh_wins(rule: str, fan_in: int) -> bool:
            point = at(fan_in)
            slower = point.mesh_clocks / point.direct_clocks if with_time else 1
            return point.mesh * slower < point.direct[rule]

        return {
            rule: _last_change(lambda fan_in, rule=rule: mesh_wins(rule, fan_in), self.least_fan_in)
            for rule in RULES
        }


def _last_change(holds: Callable[..., bool], least: int) -> int | None:
    """The least value from which on `holds` is true, to 1%, or None if it is not at the largest."""
    high = LARGEST_FAN_IN
    if not holds(high):
        return None
    while holds(low := max(least, high // 4)):
        if low == least:
            return least
        high = low
    while high - low > max(1, low // 100):
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high
