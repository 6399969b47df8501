"""What `explore` looks for."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real

from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.model.errors import InputError

_BOUNDS = {
    "max_area": "within {:,.10g} mm²",
    "max_clocks": "within {:,.10g} clocks per network update",
    "max_power": "within {:,.10g} mW",
    "min_capacity": "holding {:,.10g} vectors",
}


@dataclass(frozen=True)
class Goal:
    """What `explore` looks for. With no bound, it is the least area × time.

    Time is in seconds if the technology gives a clock rate, and otherwise in clocks.

    Parameters
    ----------
    max_area
        Find the fastest within this many mm².
    max_clocks
        Find the smallest within this many clocks for each update of the network.
    min_capacity
        Choose among all shapes whose CNs hold this many vectors.
    max_power
        Find the fastest within this many mW. A design that would pass it runs at a slower clock.
    least_energy
        Find the least energy per vector, within any of those bounds.
    """

    max_area: float | None = None
    max_clocks: float | None = None
    min_capacity: float | None = None
    max_power: float | None = None
    least_energy: bool = False

    def __post_init__(self) -> None:
        for name in _BOUNDS:
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Real) and 0 < float(value) < math.inf):
                raise InputError(f"`{name}` must be above 0, not {value!r}")
        if self.least_energy not in (True, False):
            raise InputError(f"`least_energy` must be True or False, not {self.least_energy!r}")

    def check_suits(self, tech: Technology) -> None:
        for name in ("least_energy", "max_power"):
            if getattr(self, name) and (cause := tech.lacks().get("energy")):
                raise InputError(f"`{name}` needs figures of energy, but {cause}")

    @property
    def is_bounded(self) -> bool:
        return bool(self.max_area or self.max_clocks or self.max_power)

    @property
    def words(self) -> str:
        given = {name: value for name in _BOUNDS if (value := getattr(self, name))}
        bounds = (_BOUNDS[name].format(value) for name, value in given.items())
        return f"least {self._aim} {' and '.join(bounds)}".strip()

    def unit(self, tech: Technology) -> str:
        """What `cost` measures."""
        return {
            "area": "Die area, mm²",
            "time": f"Time per network update, {tech.time_measure}",
            "area × time": f"mm² × {tech.time_measure}",
            "energy": "Energy per vector, nJ",
        }[self._aim]

    @property
    def _aim(self) -> str:
        if self.least_energy:
            return "energy"
        if self.max_clocks:
            return "area × time" if self.max_area else "area"
        return "time" if self.is_bounded else "area × time"

    def cost(self, point: Price) -> tuple[float, float]:
        both = point.area * point.time
        if self.least_energy:
            return point.energy_nj or math.inf, both
        return {"area": point.area, "time": point.time}.get(self._aim, both), both

    def excess(self, point: Price) -> float:
        """The factor by which a point passes the bounds, or 1 if it is within them."""
        power = (point.power_mw or math.inf) if self.max_power else 0
        bounds = (
            (point.area, self.max_area),
            (point.clocks, self.max_clocks),
            (power, self.max_power),
        )
        return max([1, *(value / bound for value, bound in bounds if bound)])

    def best(self, points: Iterable[Price], style: str) -> Price | None:
        allowed = (p for p in points if p.hardware.style == style and self.excess(p) == 1)
        return min(allowed, key=self.cost, default=None)

    def leaders(self, points: Iterable[Price], count: int) -> list[Price]:
        """The `count` best meshes within the bounds, and as many of those that would be better
        but miss the bounds most narrowly."""
        meshes = sorted((p for p in points if p.hardware.style == "mesh"), key=self.cost)
        within = [point for point in meshes if self.excess(point) == 1]
        misses = meshes[: meshes.index(within[0])] if within else meshes
        return within[:count] + sorted(misses, key=self.excess)[:count]
