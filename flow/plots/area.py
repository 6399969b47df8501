"""Pictures of area: by part, as a floorplan, against fan-in, against time and against capacity."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from codonmesh.floorplan.cost.crossover import RULES, Family
from codonmesh.floorplan.cost.packing import Rectangle
from codonmesh.floorplan.cost.price import PARTS, Price
from codonmesh.flow.figures import COLOURS, figure
from codonmesh.flow.plots.boxes import host_boxes, tile_boxes
from codonmesh.model.support import words
from codonmesh.model.support.words import counted

if TYPE_CHECKING:
    from codonmesh.flow.exploring.explore import Exploration

MESH, DIRECT, PAPER = COLOURS[0], COLOURS[1], COLOURS[3]
PART_COLOURS = {
    "tables": COLOURS[0],
    "taps": "#d9cc2b",
    "state": COLOURS[2],
    "other_memories": COLOURS[3],
    "logic": COLOURS[4],
    "learning": COLOURS[5],
    "routers": COLOURS[1],
    "buffers": "#8b95a3",
    "spacing": "#aeb5c0",
    "halos": "#dde1e7",
    "gaps": "#f1f3f6",
    "metal": "#555555",
}
_PINS = "#d0021b"
_GREY = "#666666"
# The fan-ins that are drawn go far enough for metal to matter under both rules.
_LEAST_REACH = 4096


def area_figure(area: Price) -> Figure:
    widths = (2, 1.8, 3) if area.floorplan.tile.macro_count else (2, 3)
    with figure(2.3 * sum(widths), 5.4) as drawing:
        parts, *floorplan, fan_in = drawing.subplots(1, len(widths), width_ratios=widths)
        draw_parts(parts, area)
        for axes in floorplan:
            draw_floorplan(axes, area)
        draw_fan_in(fan_in, Family.of(area))
        parts.set_title(
            f"Die of {words.figure(area.total_mm2)} mm²" + ", RAM by formula" * area.ram_by_formula
        )
        fan_in.set_title("Networks like this one, at other fan-ins")
        cns = counted(area.workload.cns, "CN")
        set_title(drawing, f"{cns}: {area.description}, in {area.tech.name}")
    return drawing


def exploration_figure(found: "Exploration") -> Figure:
    panels = 3 if found.by_capacity else 2
    with figure(5.6 * panels, 5.6) as drawing:
        front, fan_in, *rest = drawing.subplots(1, panels)
        draw_front(front, found)
        draw_fan_in(fan_in, found.family)
        front.set_title(f"Area against {'energy' if found.goal.least_energy else 'time'}")
        fan_in.set_title("Area against fan-in")
        for axes in rest:
            draw_capacity(axes, found)
            axes.set_title("Meshes against capacity")
        cns = counted(found.workload.cns, "CN")
        set_title(drawing, f"{cns} in {found.tech.name}: {found.goal.words}")
    return drawing


def draw_parts(axes: Axes, area: Price) -> None:
    parts = area.parts_mm2
    bars = axes.barh(
        [PARTS[part] for part in parts],
        list(parts.values()),
        color=[PART_COLOURS[part] for part in parts],
        edgecolor=_GREY,
        linewidth=0.4,
    )
    axes.bar_label(bars, list(map(words.figure, parts.values())), padding=3)
    axes.invert_yaxis()
    axes.margins(x=0.2)
    axes.set_xlabel("mm²")


def draw_floorplan(axes: Axes, area: Price) -> None:
    """One tile, with the host port's strip if that makes the whole die."""
    plan = area.floorplan
    tiles = plan.columns * plan.rows
    strip = plan.host.height * (tiles == 1)
    boxes = [(box, strip) for box in tile_boxes(area)]
    boxes += [(box, 0) for box in host_boxes(area) if strip]

    def corners(place: Rectangle, down: float) -> np.ndarray:
        square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
        return (square * (place.width, place.height) + (place.x, place.y + down)) / 1e3

    fills = [to_rgba(PART_COLOURS[box.part], 0.5 if box.kind == "cells" else 1) for box, _ in boxes]
    axes.add_collection(PolyCollection([corners(box.place, y) for box, y in boxes], fc=fills))
    macros = [(box, y) for box, y in boxes if box.edge]
    # Lines are thinner between many rows of macros, so that they hide none.
    thick = min(2, 40 / len({(box.pins.x, box.pins.y)[box.pins.width > 0] for box, _ in macros}))
    outlines = [corners(box.place, y) for box, y in macros]
    axes.add_collection(PolyCollection(outlines, fc="none", ec="#1c2430", lw=thick / 4))
    pins = [corners(box.pins, y)[::2] for box, y in macros]
    axes.add_collection(LineCollection(pins, color=_PINS, lw=thick))
    axes.set(xlim=(0, plan.tile_width / 1e3), ylim=((plan.tile_height + strip) / 1e3, 0))
    axes.set(aspect="equal", anchor="N", xlabel="mm", facecolor=PART_COLOURS["gaps"])
    axes.set_title("Floorplan" if tiles == 1 else f"One of {tiles:,} tiles")
    solid, pale = (Patch(color="#5b6470", alpha=alpha, lw=0) for alpha in (1, 0.5))
    handles = solid, Line2D([], [], color=_PINS, lw=2), pale
    _legend_below(
        axes, handles=handles, labels=("Dark: macros", "Their pins", "Pale: cells"), ncols=3
    )


def draw_fan_in(axes: Axes, family: Family) -> None:
    """Area per CN of both styles, with the metal of both rules and where each meets the mesh."""
    crossovers = family.crossovers()
    last = 8 * max(
        _LEAST_REACH, family.shape.fan_in, *(fan_in or 0 for fan_in in crossovers.values())
    )
    spread = np.geomspace(family.least_fan_in, last, 28).round().astype(int).tolist()
    fan_ins = sorted({*spread, family.shape.fan_in, *filter(None, crossovers.values())})
    points = [family.at(fan_in) for fan_in in fan_ins]
    label = "Mesh" + ", with its smallest memories" * family.tech.weighs_energy
    axes.plot(fan_ins, [point.mesh for point in points], color=MESH, lw=2.2, label=label)
    for rule, colour, law in (("routed", DIRECT, "square"), ("paper", PAPER, "cube")):
        direct, metal = ([getattr(p, name)[rule] for p in points] for name in ("direct", "metal"))
        name = f"Direct, {RULES[rule]}"
        axes.plot(fan_ins, direct, color=colour, lw=1.8, label=name, zorder=2 + (rule == "routed"))
        axes.plot(fan_ins, metal, color=colour, lw=1.1, ls=":", label=f"its metal: the {law} law")
        if (crossing := crossovers[rule]) and (rule != "paper" or crossing != crossovers["routed"]):
            spot, whose = (crossing, family.at(crossing).mesh), "the paper's " * (rule == "paper")
            label = f"{whose}crossover at {crossing:,}"
            axes.plot(*spot, "o", color=colour, mec="white", ms=8, zorder=5, label=label)
    if (most := max(family.most_direct_fan_in, fan_ins[0])) < last:
        label = "Too large to generate directly"
        axes.axvspan(most, last, color=_GREY, alpha=0.12, lw=0, label=label)
    own = family.shape.fan_in
    axes.axvline(own, color=_GREY, lw=0.8, ls="--", label=f"This fan-in, {own:,}")
    _log_axes(axes, "Fan-in", "Area per CN, µm²")
    axes.set_ylim(points[0].direct["routed"] / 10, points[-1].direct["routed"] * 30)
    _legend_below(axes)


def draw_front(axes: Axes, found: "Exploration", own: Price | None = None) -> None:
    """Time against area, or energy if that is the goal. `own` is a design to mark."""
    by_energy = found.goal.least_energy

    def places(points: list[Price]) -> tuple[list[float], list[float]]:
        heights = [(point.energy_nj or 0) if by_energy else point.time for point in points]
        return [point.area for point in points], heights

    meshes = [point for point in found.front if point.hardware.style == "mesh"]
    wired = [point for point in found.notable if point.hardware.style == "direct"]
    front_name = "Area-time front of meshes" if by_energy else "Front of meshes"
    axes.plot(*places(found.candidates), ".", color="#b9c0ca", label="Other points")
    axes.plot(*places(meshes), "o-", color=MESH, ms=4.5, label=front_name)
    if wired:
        axes.plot(*places(wired), "s", color=DIRECT, label="Direct wiring")
    measured = [
        (point.area, check["simulated_clocks_per_cycle"] * point.time / point.clocks)
        for point, check in found.checks.items()
        if "simulated_clocks_per_cycle" in check
    ]
    if measured and not by_energy:
        axes.plot(*zip(*measured, strict=True), "x", color="black", ms=5, label="Simulated")
    if own:
        spot = (own.area, own.time)
        axes.plot(
            *spot, "*", color=COLOURS[4], mec="black", mew=0.5, ms=14, label="This design", zorder=6
        )
    if best := found.best["reloadable"]:
        label = f"Best: {best.description.removesuffix(' per PN')}"
        axes.plot(*places([best]), "o", mfc="none", mec="black", ms=17, label=label)
    if found.goal.max_area:
        axes.axvline(found.goal.max_area, color=_GREY, lw=0.8, ls="--")
    if found.goal.max_clocks and not by_energy and found.tech.time_measure == "clocks":
        axes.axhline(found.goal.max_clocks, color=_GREY, lw=0.8, ls="--")
    time = f"Time per network update, {found.tech.time_measure}"
    time += f", within {found.goal.max_power:g} mW" if found.goal.max_power else ""
    _log_axes(axes, "Die area, mm²", found.goal.unit(found.tech) if by_energy else time)
    axes.margins(0.12)
    _legend_below(axes)


def draw_capacity(axes: Axes, found: "Exploration") -> None:
    capacities = [point.workload.capacity or 0 for point in found.by_capacity]
    costs = [found.goal.cost(point)[0] for point in found.by_capacity]
    axes.plot(capacities, costs, "o-", color=MESH, ms=4.5)
    for number, point in enumerate(found.by_capacity):
        shape, above = point.workload.nearest_shape, number % 2
        # On each side of the rising line in turn, so that neighbours keep clear of each other.
        axes.annotate(
            f"{shape.fan_in}/{shape.order}/{shape.redundancy}",
            (capacities[number], costs[number]),
            xytext=(-4, 4) if above else (4, -4),
            textcoords="offset points",
            ha="right" if above else "left",
            va="bottom" if above else "top",
            fontsize=7.5,
        )
    _log_axes(axes, "Vectors held (labels: fan-in/order/redundancy)", found.goal.unit(found.tech))
    axes.margins(0.12)


def _legend_below(axes: Axes, ncols: int = 2, **entries: Any) -> None:
    """Outside the axes, where it can hide nothing and no line can cross it."""
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=ncols, fontsize=9, **entries)


def set_title(drawing: Figure, text: str) -> None:
    drawing.suptitle(text, x=0.01, ha="left", fontweight="bold", parse_math=False)


def _log_axes(axes: Axes, across: str, up: str) -> None:
    axes.set(xscale="log", yscale="log", xlabel=across, ylabel=up)
    axes.grid(color="#e6e8ec", lw=0.6)
    axes.set_axisbelow(True)
    log_ticks(axes.xaxis)
    log_ticks(axes.yaxis)


def log_ticks(axis: Axis) -> None:
    low, high = axis.get_data_interval()
    steps = (1,) if not 0 < high < 200 * low else (1, 2, 5)
    axis.set_major_locator(LogLocator(subs=steps, numticks=9 * len(steps)))
    axis.set_major_formatter(FuncFormatter(_tick))
    axis.set_minor_locator(LogLocator(subs=()))
    axis.set_minor_formatter(NullFormatter())


def _tick(value: float, position: int) -> str:
    if 1e-3 <= value < 1e6:
        return f"{value:,.10g}"
    digit, power = f"{value:.0e}".split("e")
    raised = str(int(power)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{digit}×" * (digit != "1") + f"10{raised}"
