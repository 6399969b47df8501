"""Area against fan-in, and the fan-in past which a multiplexed mesh beats direct wiring."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

from codonmesh.floorplan.cost.direct_price import DirectPrice
from codonmesh.floorplan.cost.mesh_price import MeshPrice
from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.mesh.chip import default_mesh
from codonmesh.floorplan.mesh.closed_form import ClosedFormMesh
from codonmesh.floorplan.mesh.organisation import Organisation
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.workload import Workload
from codonmesh.model.shape import Shape
from codonmesh.model.sharing import whole_groups

RULES = {"paper": "a wire per connection", "routed": "a tree per source"}
LARGEST_FAN_IN = 1 << 26
# A mesh may cost this many times as much as at a larger fan-in, whose macros pack better.
_TOOTH = 1.4
# From this fan-in on, teeth narrower than this ratio are not looked for.
_FEW, _NARROW = 128, 1.06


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
    """Networks like `shape` at every fan-in, on meshes whose PNs are all alike."""

    shape: Shape
    cns_per_pn: float
    organisation: Organisation
    tech: Technology

    @classmethod
    def of(cls, price: Price) -> "Family":
        """With as many CNs and lanes to a PN as on the priced mesh, or else on the default one."""
        shape, chip = price.workload.nearest_shape, price.chip
        pns = chip.pns if chip else math.prod(default_mesh(shape.cns))
        organisation = chip.organisation if chip else Organisation()
        return cls(shape, max(1, shape.cns / pns), organisation, price.tech)

    @property
    def least_fan_in(self) -> int:
        return max(2, self.shape.order)

    def at(self, fan_in: int) -> AtFanIn:
        """The grid grows when a field would cover more than a quarter of it."""
        cns = self.shape.cns if fan_in <= self.shape.fan_in else max(self.shape.cns, 4 * fan_in)
        cns = whole_groups(cns, self.shape.share)
        workload = Workload(shape := replace(self.shape, fan_in=fan_in, cns=cns), is_rough=True)
        pns = max(1, round(cns / self.cns_per_pn))
        width = math.isqrt(pns)
        mesh = MeshPrice.of_closed_form(
            ClosedFormMesh(shape, width, -(-pns // width), self.organisation, pns),
            workload=workload,
            hardware=ChipOptions(lanes=self.organisation.lanes, bank=self.organisation.bank),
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
            mesh_price=mesh,
            direct_price=direct,
        )

    def crossovers(self, *, with_time: bool = False) -> dict[str, int | None]:
        """By rule, the fan-in past which the mesh has less area, or less area × time, for good."""
        at = cache(self.at)

        def costs(rule: str, fan_in: int) -> tuple[float, float]:
            point = at(fan_in)
            times = (point.mesh_price.time, point.direct_price.time) if with_time else (1, 1)
            return point.mesh * times[0], point.direct[rule] * times[1]

        return {rule: _last_crossing(partial(costs, rule), self.least_fan_in) for rule in RULES}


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
