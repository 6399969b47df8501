"""The paper's spectrum, from one processor for everything to one wire per connection."""

import math
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any, Unpack

from codonmesh.floorplan.cost.crossover import Family
from codonmesh.floorplan.cost.direct_price import DirectPrice
from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.cost.styles import price_of
from codonmesh.floorplan.cost.technology import DEFAULT_TECHNOLOGY, Technology
from codonmesh.floorplan.mesh.chip import BANK, LANES
from codonmesh.floorplan.mesh.learning import as_stored
from codonmesh.floorplan.options import ChipOptions, as_mesh
from codonmesh.floorplan.workload import Workload
from codonmesh.flow.area import Liberty, Tech, technology, workload_of
from codonmesh.flow.data import Data
from codonmesh.flow.exploring.goal import Goal
from codonmesh.flow.exploring.spectrum import neighbours, spectrum
from codonmesh.flow.readers.keywords import ReadKeywords
from codonmesh.model import progress
from codonmesh.model.errors import InputError
from codonmesh.model.network import Network
from codonmesh.model.shape import Shape
from codonmesh.model.sources import Source
from codonmesh.model.support import limits
from codonmesh.model.support.arguments import checked_arguments
from codonmesh.model.support.words import counted

POINTS = limits.Limit("the number of points", 100_000)
ORDERS, REDUNDANCIES, FAN_IN_STEPS = (2, 4, 6), (1, 2, 3), (1 / 4, 1 / 2, 1, 2, 4)
SHARES = (1, 4, 16, 32)
_REFINEMENTS, _LEADERS = 8, 6
# What `Exploration.best` calls the best point of each style.
_BEST = {"reloadable": "mesh", "hard_wired": "direct"}


@dataclass(frozen=True, eq=False, repr=False)
class Exploration:
    """Every point that was priced. `checks` holds what `verify_front` measured."""

    workload: Workload
    name: str
    tech: Technology
    goal: Goal
    points: Sequence[Price]
    checks: dict[Price, dict[str, Any]] = field(default_factory=dict)

    def __repr__(self) -> str:
        bests = "".join(f"\n  {name}: {point!r}" for name, point in self.best.items())
        points = counted(len(self.points), "point")
        return f"<Exploration of {points} for the {self.goal.words}{bests}>"

    @cached_property
    def candidates(self) -> list[Price]:
        """The points of the workload itself, or of every shape that holds enough vectors."""
        if least := self.goal.min_capacity:
            return [p for p in self._with_own_share if (p.workload.capacity or 0) >= least]
        return [point for point in self.points if point.workload is self.workload]

    @cached_property
    def _with_own_share(self) -> list[Price]:
        share = self.workload.share
        return [point for point in self.points if point.workload.share == share]

    @cached_property
    def by_share(self) -> list[Price]:
        """The best mesh for the shape itself, and for it with other numbers of CNs sharing taps."""
        bests = (self.goal.best(points, "mesh") for points in self._share_points.values())
        found = sorted(filter(None, bests), key=lambda point: point.workload.share)
        return found * (len(self._share_points) > 1)

    @cached_property
    def _share_points(self) -> dict[Workload, list[Price]]:
        """The points of each workload that `by_share` compares."""
        found: dict[Workload, list[Price]] = {}
        for point in self.points:
            if point.workload is self.workload or point.workload.share != self.workload.share:
                found.setdefault(point.workload, []).append(point)
        return found

    @cached_property
    def front(self) -> list[Price]:
        """Points that no other of their style beats in both area and time, the smallest first.

        Styles are kept apart because only a mesh can be reloaded.
        """
        front: list[Price] = []
        for style in _BEST.values():
            fastest = math.inf
            for point in sorted(self.candidates, key=lambda point: (point.area, point.time)):
                if point.hardware.style == style and point.time < fastest:
                    front.append(point)
                    fastest = point.time
        return front

    @cached_property
    def best(self) -> dict[str, Price | None]:
        return {name: self.goal.best(self.candidates, style) for name, style in _BEST.items()}

    @cached_property
    def notable(self) -> list[Price]:
        """The Pareto front, then any best point that a goal of clocks or energy finds off it."""
        return list(dict.fromkeys([*self.front, *filter(None, self.best.values())]))

    @cached_property
    def by_capacity(self) -> list[Price]:
        """Each shape's best mesh, less those that a shape of greater capacity matches."""
        shapes: dict[Workload, list[Price]] = {}
        for point in self._with_own_share:
            shapes.setdefault(point.workload, []).append(point)
        found = (self.goal.best(points, "mesh") for points in shapes.values())
        bests = [point for point in found if point and len(shapes) > 1]
        kept: list[Price] = []
        for point in sorted(bests, key=lambda p: (-(p.workload.capacity or 0), self.goal.cost(p))):
            if not kept or self.goal.cost(point) < self.goal.cost(kept[-1]):
                kept.append(point)
        return kept[::-1]

    @property
    def family(self) -> Family:
        return Family(self.workload.nearest_shape, self.tech)

    @property
    def ram_by_formula(self) -> bool:
        return any(point.ram_by_formula for point in self.points)

    @property
    def mismatches(self) -> int:
        return sum(check.get("mismatches", 0) for check in self.checks.values())

    def command(self, point: Price) -> str:
        """The command that builds a point."""
        words, keywords = ["./" * self.name.startswith("-") + self.name], point.keywords
        if shape := point.workload.shape:
            given = {
                name: value
                for name, value in vars(shape).items()
                if name in ("cns", "fan_in") or value != getattr(Shape, name)
            }
            words, keywords = [], given | keywords
        for name, value in keywords.items():
            words += [f"--{name.replace('_', '-')}", str(value)][: 1 if value is True else 2]
        for name, value in self.tech.keywords:
            words += [f"--{name.replace('_', '-')}", value]
        return shlex.join(["codonmesh", "verilog", *words, "-o", "chip"])

    def row(self, point: Price) -> dict[str, Any]:
        """A point in plain values."""
        shape = point.workload.shape
        names = ("fan_in", "order", "redundancy") if shape else ()
        return {
            "design": point.description,
            "style": point.hardware.style,
            **{name: point.keywords.get(name) for name in ("mesh", "lanes", "bank", "latency")},
            "share": point.workload.share,
            **{name: getattr(shape, name) for name in names},
            **({"capacity": point.workload.capacity} if shape else {}),
            "total_mm2": point.area,
            "logic_mm2": point.logic_mm2,
            "clocks_per_cycle": point.clocks,
            "area_time": point.area_time,
            "fmax_mhz": point.fmax_mhz,
            "clock_mhz": point.clock_mhz,
            "area_ns": point.ns_per_cycle and point.area * point.ns_per_cycle,
            "energy_nj": point.energy_nj,
            "power_mw": point.power_mw,
            **point.lesson_figures,
            "ram_by_formula": point.ram_by_formula,
            "on_front": point in self.front,
            **self.checks.get(point, {}),
        }

    def summary(self) -> dict[str, Any]:
        def named(point: Price) -> dict[str, Any]:
            return self.row(point) | {"command": self.command(point), "obstacle": point.obstacle}

        return {
            "tech": self.tech.name,
            "ram_by_formula": self.ram_by_formula,
            "goal": self.goal.words,
            "best": {style: point and named(point) for style, point in self.best.items()},
            "crossover": self.family.crossovers(),
            "crossover_area_time": self.family.crossovers(with_time=True),
            "front": list(map(named, self.front)),
            "by_capacity": list(map(named, self.by_capacity)),
            "by_share": list(map(named, self.by_share)),
            "points": list(map(self.row, self.points)),
        }


@checked_arguments
def explore(
    network: Source,
    goal: Goal | None = None,
    *,
    meshes: Iterable[Sequence[int] | str] = (),
    lanes: Iterable[int] = (),
    banks: Iterable[int] = (),
    shares: Iterable[int] = (),
    fan_ins: Iterable[int] = (),
    orders: Iterable[int] = (),
    redundancies: Iterable[int] = (),
    learning: bool = False,
    bits: int | None = None,
    tech: Tech = DEFAULT_TECHNOLOGY,
    liberty: Liberty = None,
    dont_use: Sequence[str] = (),
    inputs: Data | None = None,
    **reading: Unpack[ReadKeywords],
) -> Exploration:
    """Price direct wiring and many meshes, and find the best of each for a goal.

    A list that is left empty gets a range that suits the network, which is then searched more
    finely around the best mesh.

    Parameters
    ----------
    network
        A `Network`, the path of its file, or a `Shape`.
    goal
        What to look for. Default: the least area × time.
    meshes
        Meshes to try, each as (4, 4) or "4x4".
    lanes
        Numbers of lanes to try.
    banks
        Banks to try.
    shares
        For a shape: other numbers of CNs that share taps. Default: 1, 4, 16 and 32.
    fan_ins
        For a shape: fan-ins to try. Default: a quarter to four times its own.
    orders
        For a shape: orders to try. Default: 2, 4 and 6.
    redundancies
        For a shape: redundancies to try. Default: 1, 2 and 3.
    learning
        Try only meshes that learn.
    bits
        With `learning`: the signed width of the entries that learn.
    tech
        "sky130" (the default), "sg13g2", "nangate45", "asap7", "1988", or a technology's TOML file.
    liberty
        One or more Liberty files to take the cells from. RAM and metal follow `tech`.
    dont_use
        With `liberty`: patterns for the cells to leave out, such as "SDF*".
    inputs
        The data or bits to predict clocks and energy for.
    """
    goal, process = goal or Goal(), technology(tech, liberty, dont_use)
    goal.check_suits(process)
    sizes = [as_mesh(mesh, "`meshes`") for mesh in limits.as_list(meshes, "`meshes`")]
    lanes = [LANES.whole(count, "`lanes`") for count in limits.as_list(lanes, "`lanes`")]
    banks = [BANK.whole(count, "`banks`") for count in limits.as_list(banks, "`banks`")]
    lists = {"shares": shares, "fan_ins": fan_ins, "orders": orders, "redundancies": redundancies}
    swept = {}
    for name, values in lists.items():
        place = f"`{name}`"
        swept[name] = [limits.whole_number(each, place) for each in limits.as_list(values, place)]
    is_shape = isinstance(network, Shape)
    for name, value in (swept | {"min_capacity": goal.min_capacity}).items():
        if value and (inputs is not None or not is_shape):
            given = "`inputs`" if is_shape else "a given network"
            raise InputError(f"`{name}` varies the network, so it cannot go with {given}")
    workload = workload_of(network, inputs, reading)
    if workload.network:
        stored = as_stored(workload.network, ChipOptions(learning=learning, bits=bits))
        workload = replace(workload, network=stored)
    others = [] if workload.network else _other_shapes(workload.nearest_shape, **swept)
    name = "NET" if isinstance(network, Network | Shape) else str(network)
    rivals = [Workload(shape, is_rough=not goal.min_capacity) for shape in others]
    plans = {workload: spectrum(workload, sizes, lanes, banks, learning, bits)}
    # The other shapes have about as many points, and listing them all would take long.
    POINTS.check(len(plans[workload]) * (1 + len(rivals)))
    plans |= {each: spectrum(each, sizes, lanes, banks, learning, bits) for each in rivals}
    found = sweep(plans, process, goal, name)
    return refined(found, vary_mesh=not sizes, vary_lanes=not lanes, vary_bank=not banks)


def refined(
    found: Exploration, *, vary_mesh: bool = True, vary_lanes: bool = True, vary_bank: bool = True
) -> Exploration:
    """Add the neighbours of the leading meshes, until the same ones stay in the lead.

    A few lanes or PNs more or fewer may leave no lane idle, or fill the macros exactly.
    Direct wiring loses half of its registers for as long as that makes it better.
    """
    tried = {(point.workload, point.hardware) for point in found.points}
    # Placing a network is slow, and area × time is smooth enough to be followed from one point.
    count = _LEADERS if found.goal.is_bounded or not found.workload.network else 1
    vary = {"vary_mesh": vary_mesh, "vary_lanes": vary_lanes, "vary_bank": vary_bank}
    for _ in range(_REFINEMENTS):
        leaders = [*found.goal.leaders(found.candidates, count), *found.by_share]
        near = (
            (point.workload, each)
            for point in leaders
            for each in neighbours(point.workload, point.hardware, **vary)
        )
        wired = [p for p in found.candidates if isinstance(p, DirectPrice)]
        shallower = (
            (point.workload, replace(point.hardware, latency=latency))
            for point in sorted(wired, key=found.goal.cost)[:1]
            if (latency := point.half_latency)
        )
        fresh = [pair for pair in dict.fromkeys([*near, *shallower]) if pair not in tried]
        if not fresh:
            break
        tried.update(fresh)
        points = _priced(fresh, found.tech, found.goal, "Refining")
        found = replace(found, points=[*found.points, *points])
    return found


def sweep(
    plans: Mapping[Workload, Sequence[ChipOptions]], tech: Technology, goal: Goal, name: str
) -> Exploration:
    """Price each workload on its hardware. The first workload is the one asked about."""
    POINTS.check(sum(map(len, plans.values())))
    pairs = [(workload, each) for workload, hardware in plans.items() for each in hardware]
    return Exploration(next(iter(plans)), name, tech, goal, _priced(pairs, tech, goal, "Exploring"))


def _priced(
    pairs: Sequence[tuple[Workload, ChipOptions]], tech: Technology, goal: Goal, title: str
) -> list[Price]:
    points = [price_of(*pair, tech) for pair in progress.track(pairs, title)]
    return [replace(p, max_power=goal.max_power) for p in points] if goal.max_power else points


def _other_shapes(
    shape: Shape,
    shares: Sequence[int],
    fan_ins: Sequence[int],
    orders: Sequence[int],
    redundancies: Sequence[int],
) -> list[Shape]:
    for fan_in in fan_ins:
        limits.Limit("a fan-in, which cannot pass `cns`,", shape.cns).check(fan_in, "`fan_ins`")
    for order in orders:
        limits.ORDER.check(order, "`orders`")
    for share in shares:
        if share < 1 or shape.cns % share:
            raise InputError(f"each of `shares` must divide the {shape.cns:,} CNs, not {share}")
    steps = [round(shape.fan_in * step) for step in FAN_IN_STEPS]
    choices = [
        sorted(set(fan_ins or steps)),
        sorted(set(orders or (*ORDERS, shape.order))),
        sorted(set(redundancies or (*REDUNDANCIES, shape.redundancy))),
    ]
    POINTS.check(math.prod(map(len, choices)))
    shapes = (
        replace(shape, fan_in=fan_in, order=order, redundancy=redundancy)
        for fan_in, order, redundancy in product(*choices)
        if order <= fan_in <= shape.cns
    )
    sharing = sorted(set(shares or (share for share in SHARES if shape.cns % share == 0)))
    others = (*shapes, *(replace(shape, share=share) for share in sharing))
    return [other for other in others if other != shape]
