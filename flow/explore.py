"""The paper's spectrum, from one processor for everything to one wire per connection."""

import math
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

from codonmesh.floorplan.cost.crossover import Family
from codonmesh.floorplan.cost.estimate import Estimate
from codonmesh.floorplan.cost.technology import DEFAULT_TECHNOLOGY, Technology
from codonmesh.floorplan.direct import stages as direct
from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.floorplan.mesh.chip import LANES, MESH_SIDE
from codonmesh.floorplan.mesh.sketch import direct_sketch
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.area import Subject, Tech, family_of, subject_of, technology
from codonmesh.flow.data import Data
from codonmesh.flow.sources import Source
from codonmesh.model import limits, progress
from codonmesh.model.errors import InputError
from codonmesh.model.files import PathLike
from codonmesh.model.network import Network
from codonmesh.model.shape import Shape

POINTS = limits.Limit("the number of points", 100_000)
SIDES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)
ORDERS, REDUNDANCIES, FAN_IN_STEPS = (2, 4, 6), (1, 2, 3), (1 / 4, 1 / 2, 1, 2, 4)
CAPACITY_NOISE = 0.1
Mesh = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Point:
    """One piece of hardware for one subject. A shape's `capacity` is the vectors that it holds."""

    subject: Subject
    hardware: ChipOptions
    estimate: Estimate
    capacity: float | None = None

    @property
    def area(self) -> float:
        return self.estimate.die.total_mm2

    @property
    def clocks(self) -> float:
        return self.estimate.clocks_per_cycle

    @property
    def options(self) -> list[str]:
        """What follows NET, if there is one, in a command that builds this point."""
        words, chip, shape = [], self.estimate.chip, self.subject.shape
        for name, value in vars(shape).items() if shape else ():
            if name in ("cns", "fan_in") or value != getattr(Shape, name):
                words += [f"--{name.replace('_', '-')}", str(value)]
        if not chip:
            return [*words, "--direct"]
        return [*words, "--mesh", f"{chip.width}x{chip.height}", "--lanes", str(chip.lanes)]

    @property
    def obstacle(self) -> str | None:
        """The limit of size that keeps this point from being generated, if there is one."""
        try:
            if not self.subject.network:
                _check_buildable(self.subject.like, self.hardware.direct)
            elif self.hardware.direct:
                DirectDesign(self.subject.network).check_size()
        except InputError as error:
            return str(error)
        return None


@dataclass(frozen=True)
class Goal:
    """The least area × time; or the fastest within `max_area`; or the least within `max_clocks`."""

    max_area: float | None = None
    max_clocks: float | None = None
    min_capacity: float | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"--{name.replace('_', '-')} must be above 0, not {value}")

    @property
    def words(self) -> str:
        bounds = [
            *([f"within {self.max_area:,.10g} mm²"] if self.max_area else []),
            *([f"within {self.max_clocks:,.10g} clocks per cycle"] if self.max_clocks else []),
            *([f"holding {self.min_capacity:,.10g} vectors"] if self.min_capacity else []),
        ]
        aim = {"area": "least area", "clocks": "fewest clocks", "both": "least area × time"}
        return " ".join([aim[self._aim], " and ".join(bounds)]).strip()

    @property
    def unit(self) -> str:
        """What `cost` measures."""
        units = {"area": "Die area, mm²", "clocks": "Clocks per cycle", "both": "mm² × clocks"}
        return units[self._aim]

    @property
    def _aim(self) -> str:
        if bool(self.max_area) == bool(self.max_clocks):
            return "both"
        return "clocks" if self.max_area else "area"

    def cost(self, point: Point) -> tuple[float, float]:
        both = point.estimate.area_time
        return {"area": point.area, "clocks": point.clocks, "both": both}[self._aim], both

    def best(self, points: Iterable[Point], *, direct: bool) -> Point | None:
        allowed = (
            point
            for point in points
            if point.hardware.direct == direct
            and point.area <= (self.max_area or math.inf)
            and point.clocks <= (self.max_clocks or math.inf)
        )
        return min(allowed, key=self.cost, default=None)


@dataclass(frozen=True, eq=False)
class Exploration:
    """Every point that was priced. `checks` holds what `verify_front` measured."""

    subject: Subject
    name: str
    tech: Technology
    goal: Goal
    points: Sequence[Point]
    checks: dict[Point, dict[str, Any]] = field(default_factory=dict)

    @cached_property
    def candidates(self) -> list[Point]:
        """The points of the subject itself, or of every shape that holds enough vectors."""
        if least := self.goal.min_capacity:
            return [point for point in self.points if (point.capacity or 0) >= least]
        return [point for point in self.points if point.subject is self.subject]

    @cached_property
    def front(self) -> list[Point]:
        """Points that no other of their style beats in both area and time, the smallest first.

        Styles are kept apart because only a mesh can be reloaded.
        """
        front: list[Point] = []
        for point in sorted(self.candidates, key=lambda p: (p.hardware.direct, p.area, p.clocks)):
            same_style = front and front[-1].hardware.direct == point.hardware.direct
            if not same_style or point.clocks < front[-1].clocks:
                front.append(point)
        return front

    @cached_property
    def best(self) -> dict[str, Point | None]:
        return {
            "reloadable": self.goal.best(self.front, direct=False),
            "hard_wired": self.goal.best(self.front, direct=True),
        }

    @cached_property
    def by_capacity(self) -> list[Point]:
        """Each shape's best mesh, less those that a shape of greater capacity matches."""
        shapes: dict[Subject, list[Point]] = {}
        for point in self.points:
            shapes.setdefault(point.subject, []).append(point)
        found = (self.goal.best(points, direct=False) for points in shapes.values())
        bests = [point for point in found if point and len(shapes) > 1]
        kept: list[Point] = []
        for point in sorted(bests, key=lambda p: (-(p.capacity or 0), self.goal.cost(p))):
            if not kept or self.goal.cost(point) < self.goal.cost(kept[-1]):
                kept.append(point)
        return kept[::-1]

    @cached_property
    def family(self) -> Family:
        """Networks like the best mesh's at other fan-ins, with as many CNs and lanes to a PN."""
        point = self.best["reloadable"] or Goal().best(self.points, direct=False) or self.points[0]
        return family_of(point.subject, point.estimate)

    @property
    def mismatches(self) -> int:
        return sum(check.get("mismatches", 0) for check in self.checks.values())

    def command(self, point: Point) -> str:
        net = [] if point.subject.shape else ["./" * self.name.startswith("-") + self.name]
        return shlex.join(["codonmesh", "verilog", *net, *point.options, "-o", "chip"])

    def row(self, point: Point) -> dict[str, Any]:
        """A point in plain values."""
        chip, shape = point.estimate.chip, point.subject.shape
        names = ("fan_in", "order", "redundancy") if shape else ()
        return {
            "design": point.estimate.summary,
            "style": "mesh" if chip else "direct",
            "mesh": f"{chip.width}x{chip.height}" if chip else None,
            "lanes": chip.lanes if chip else None,
            **{name: getattr(shape, name) for name in names},
            **({"capacity": point.capacity} if shape else {}),
            "total_mm2": point.area,
            "logic_mm2": point.estimate.die.logic_mm2,
            "clocks_per_cycle": point.clocks,
            "area_time": point.estimate.area_time,
            "on_front": point in self.front,
            **self.checks.get(point, {}),
        }

    def summary(self) -> dict[str, Any]:
        def named(point: Point) -> dict[str, Any]:
            return self.row(point) | {"command": self.command(point), "obstacle": point.obstacle}

        return {
            "tech": self.tech.name,
            "goal": self.goal.words,
            "best": {style: point and named(point) for style, point in self.best.items()},
            "crossover": self.family.crossovers(),
            "crossover_area_time": self.family.crossovers(with_time=True),
            "front": list(map(named, self.front)),
            "by_capacity": list(map(named, self.by_capacity)),
            "points": list(map(self.row, self.points)),
        }


def explore(
    source: Source,
    goal: Goal | None = None,
    *,
    meshes: Sequence[Mesh] = (),
    lanes: Sequence[int] = (),
    fan_ins: Sequence[int] = (),
    orders: Sequence[int] = (),
    redundancies: Sequence[int] = (),
    tech: Tech = DEFAULT_TECHNOLOGY,
    liberty: PathLike | None = None,
    inputs: Data | None = None,
    **csv: Any,
) -> Exploration:
    """Price direct wiring and every mesh with every number of lanes.

    A shape is also priced at other fan-ins, orders and redundancies. What is left empty gets a
    range that suits the network.
    """
    goal, process = goal or Goal(), technology(tech, liberty)
    for side in (side for mesh in meshes for side in mesh):
        MESH_SIDE.check(side, "--mesh")
    for count in lanes:
        LANES.check(count, "--lanes")
    swept = {"fan-ins": fan_ins, "orders": orders, "redundancies": redundancies}
    is_shape = isinstance(source, Shape)
    for name, value in (swept | {"min-capacity": goal.min_capacity}).items():
        if value and (inputs is not None or not is_shape):
            given = "--inputs" if is_shape else "NET"
            raise InputError(f"--{name} varies the network, so it cannot go with {given}")
    subject = subject_of(source, inputs, **csv)
    others = [] if subject.network else _other_shapes(subject.like, fan_ins, orders, redundancies)
    name = "NET" if isinstance(source, Network | Shape) else str(source)
    hardware = spectrum(subject, meshes, lanes)
    return sweep([subject, *map(Subject, others)], hardware, process, goal, name)


def sweep(
    subjects: Sequence[Subject],
    hardware: Sequence[ChipOptions],
    tech: Technology,
    goal: Goal,
    name: str,
) -> Exploration:
    """Price each subject on each piece of hardware. The first subject is the one asked about."""
    POINTS.check(len(subjects) * len(hardware))
    capacities = {subject: _capacity(subject.shape) for subject in subjects if subject.shape}
    points = [
        Point(
            subject,
            each,
            subject.estimate(subject.fit(each) or each, tech),
            capacities.get(subject),
        )
        for subject, each in progress.track(list(product(subjects, hardware)), "Exploring")
    ]
    return Exploration(subjects[0], name, tech, goal, points)


def spectrum(
    subject: Subject, meshes: Sequence[Mesh] = (), lanes: Sequence[int] = ()
) -> list[ChipOptions]:
    """The hardware to try. By default no mesh has more lanes in all than a level has CNs."""
    network = subject.network
    widest = max(level.cns for level in network.levels) if network else subject.cns
    every_mesh = [(1, 1), (2, 1), *((side, side) for side in SIDES[1:])]
    every_lanes = [1 << power for power in range(LANES.most.bit_length())]
    return [
        *(
            ChipOptions(mesh, count)
            for mesh in dict.fromkeys(meshes or every_mesh)
            for count in dict.fromkeys(lanes or every_lanes)
            if (math.prod(mesh) * count <= widest)
            or (bool(meshes or mesh == (1, 1)) and bool(lanes or count == 1))
        ),
        ChipOptions(direct=True),
    ]


def _other_shapes(
    shape: Shape, fan_ins: Sequence[int], orders: Sequence[int], redundancies: Sequence[int]
) -> list[Shape]:
    for fan_in in fan_ins:
        limits.Limit("a fan-in, which cannot pass --cns,", shape.cns).check(fan_in, "--fan-ins")
    for order in orders:
        limits.ORDER.check(order, "--orders")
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
    return [other for other in shapes if other != shape]


def _capacity(shape: Shape) -> float:
    from codonmesh.model.theory.compression import graded_capacity

    return float(graded_capacity(shape.fan_in, shape.codons, shape.order, CAPACITY_NOISE))


def _check_buildable(shape: Shape, is_direct: bool) -> None:
    from codonmesh.model.hc import PROGRAMMED_ENTRIES
    from codonmesh.model.memory import CONNECTIONS

    entries = shape.cns * shape.codons << shape.order
    limits.CNS.check(shape.cns)
    CONNECTIONS.check(shape.cns * shape.fan_in)
    PROGRAMMED_ENTRIES.check(entries)
    if is_direct:
        direct.TAPS.check(shape.cns * shape.codons * shape.order, "--direct")
        direct.TABLE_BITS.check(entries * shape.bits, "--direct")
        direct.REGISTER_BITS.check(round(direct_sketch(shape).terms.registers), "--direct")
