"""The report: one self-contained HTML page on a design, with the verdict first."""

import base64
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex

from codonmesh.floorplan.cost.crossover import RULES, Family
from codonmesh.floorplan.cost.energy import ENERGY_PARTS
from codonmesh.floorplan.cost.price import PARTS, Price
from codonmesh.floorplan.cost.styles import price_of
from codonmesh.floorplan.cost.technology import DEFAULT_TECHNOLOGY, PAPER_TECHNOLOGY
from codonmesh.floorplan.design import Design
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.workload import Workload
from codonmesh.flow import figures, wording
from codonmesh.flow.area import Tech, price
from codonmesh.flow.exploring.explore import Exploration, refined, sweep
from codonmesh.flow.exploring.goal import Goal
from codonmesh.flow.exploring.spectrum import spectrum
from codonmesh.flow.player import Playback, player, purpose, security_policy
from codonmesh.flow.plots import area as area_plots
from codonmesh.flow.plots import boxes
from codonmesh.flow.report import drawings
from codonmesh.model.data.inputs import Inputs
from codonmesh.model.data.scores import Scores
from codonmesh.model.files import PathLike, check_replaceable, write_marked
from codonmesh.model.metadata import metadata_of
from codonmesh.model.support.words import counted, energy, figure, power
from codonmesh.sim.recording import evenly
from codonmesh.sim.simulation import Simulation

MARK = b'<meta name="generator" content="codonmesh report">'
MOST_NAMES = 100
_ROWS = 10
# A network is placed for each point of the front, so one past these sizes gets only a few points.
_EXPLORED_TAPS, _EXPLORED_CNS = 1 << 17, 512
_MESHES, _LANES = ((2, 2), (4, 4), (8, 8), (16, 16)), (1, 4, 16)


def render_report(
    design: Design | Price,
    *,
    tech: Tech = DEFAULT_TECHNOLOGY,
    simulation: Simulation | None = None,
    accuracy: float | Scores | None = None,
    notes: Mapping[str, str] | None = None,
    inputs: np.ndarray | None = None,
    name: str | None = None,
    exploration: Exploration | None = None,
    data: Inputs | None = None,
    data_name: str | None = None,
) -> str:
    """The page for a design, which is priced in `tech` for `inputs` unless it is a `Price` already.

    `notes` say what the `accuracy` is worth, in place of the facts of its `Scores`.
    `name` is the network's file, for the title and the commands. Without an `exploration`, the
    front is searched as by `explore`, or coarsely for a large network.
    `data`, from the file `data_name`, are the rows with which the `simulation` began.
    """
    area = design if isinstance(design, Price) else price(design, tech=tech, inputs=inputs)
    found = exploration or _front(area, name or "NET")
    network = area.workload.network
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "figure": figure,
        "energy": energy,
        "power": power,
        "percent": wording.percent,
        "per_second": wording.per_second,
        "chance": wording.chance,
        "count": "{:,}".format,
        "counted": counted,
        "g": "{:.5g}".format,
        "heat": _heat_colour,
        "round_length": drawings.round_length,
    }
    tile, host = boxes.tile_boxes(area), boxes.host_boxes(area)
    playback = Playback.of(simulation, data) if simulation else None
    return environment.get_template("report.html.j2").render(
        name=data_name or name,
        title=purpose(network) if network else f"A chip for {counted(area.workload.cns, 'CN')}",
        policy=security_policy(),
        player=player(playback) if playback and playback.clips else None,
        rows=_rows(playback) if playback else [],
        area=area,
        chip=area.chip,
        paper=None if area.tech.name == PAPER_TECHNOLOGY else area.in_technology(PAPER_TECHNOLOGY),
        network=network,
        listing=metadata_of(network).task.listing() if network else {},
        most_names=MOST_NAMES,
        simulation=simulation,
        accuracy=accuracy.accuracy if isinstance(accuracy, Scores) else accuracy,
        scores=notes or (accuracy.facts() if isinstance(accuracy, Scores) else {}),
        found=found,
        is_coarse=not exploration and _is_slow_to_explore(area.workload),
        beside_words=wording.beside_words,
        dead=area.hardware.dead,
        plan=area.floorplan,
        tile=tile,
        host=host,
        legend=boxes.legend(tile + host),
        parts=PARTS,
        energy_parts=ENERGY_PARTS,
        point_words=wording.point_words,
        point_columns=wording.point_columns,
        rules=RULES,
        wire_words=wording.wire_words,
        fit_words=wording.fit_words,
        lesson_words=wording.lesson_words,
        reticle_words=wording.reticle_words,
        colours=area_plots.PART_COLOURS,
        family=(family := Family.of(area)),
        crossover_words=wording.crossover_words,
        yield_words=wording.yield_words(area.die_yield),
        fan_in_plot=_picture(lambda axes: area_plots.draw_fan_in(axes, family)),
        front_plot=_picture(lambda axes: area_plots.draw_front(axes, found, area)),
        **_traffic(area, simulation),
    )


def check_report_path(path: PathLike) -> None:
    check_replaceable(path, MARK)


def save_report(design: Design | Price, path: PathLike, **details: Any) -> None:
    """Write the page of `render_report`, which takes the `details`."""
    check_report_path(path)
    write_marked(path, render_report(design, **details).encode(errors="replace"), MARK)


def _rows(playback: Playback) -> list[dict[str, Any]]:
    """Rows from all over the data with the RTL's answers, and then others that it got wrong."""
    data, answers = playback.data, playback.answers
    if data is None or answers is None:
        return []
    count = min(len(data), len(answers))
    labels = answers if data.labels is None else data.labels
    wrong = np.flatnonzero((answers[:count] != labels[:count]) & (labels[:count] != ""))
    sample = evenly(count, _ROWS)
    shown = sample + np.setdiff1d(wrong, sample)[:_ROWS].tolist()
    return [playback.row(vector) | {"is_picked": vector not in sample} for vector in shown]


def _is_slow_to_explore(workload: Workload) -> bool:
    if not workload.network or (workload.shape and not workload.has_own_inputs):
        return False
    taps = sum(level.taps.size for level in workload.network.levels)
    return taps > _EXPLORED_TAPS or workload.cns > _EXPLORED_CNS


def _front(area: Price, name: str) -> Exploration:
    """The search of `explore`, or a few of its points if that is slow, and this design's mesh."""
    workload, chip = area.workload, area.chip
    if workload.shape and not workload.has_own_inputs:
        workload = Workload(workload.shape)
    learns: dict[str, Any] = {"learning": area.hardware.learning, "bits": area.hardware.bits}
    hardware = spectrum(workload, **learns)
    if _is_slow_to_explore(workload):
        hardware = [
            each
            for each in hardware
            if each.mesh in (None, (1, 1)) or (each.mesh in _MESHES and each.lanes in _LANES)
        ]
        found = sweep({workload: hardware}, area.tech, Goal(), name)
    else:
        found = refined(sweep({workload: hardware}, area.tech, Goal(), name))
    own = chip and ChipOptions(**area.keywords)
    if own and all(point.hardware != own for point in found.points):
        return replace(found, points=[*found.points, price_of(workload, own, area.tech)])
    return found


def _traffic(area: Price, simulation: Simulation | None) -> dict[str, Any]:
    """What the RTL counted for each vector, or else a cycle in which every word changes."""
    words = area.cycle_traffic()
    if words is None or not area.chip:
        return {"traffic": None}
    counted = bool(simulation and simulation.activity.size and not simulation.mismatches)
    if simulation and counted:
        words = simulation.traffic / simulation.vectors
    return {"traffic": drawings.heat_map(area.chip, words), "traffic_is_counted": counted}


def _heat_colour(heat: float) -> str:
    return to_hex(colormaps["YlOrRd"](0.2 + 0.8 * heat)) if heat else "#dfe3e8"


def _picture(draw: Callable[[Axes], None]) -> str:
    with figures.figure(8.4, 5.1) as drawing:
        draw(drawing.subplots())
        picture = figures.render(drawing, "svg")
    return "data:image/svg+xml;base64," + base64.b64encode(picture).decode()
