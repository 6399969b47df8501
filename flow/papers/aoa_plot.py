"""The picture of an adaptation: its course, and the graph before and after."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, FancyArrowPatch
from matplotlib.ticker import MaxNLocator

from codonmesh.flow.figures import COLOURS, figure
from codonmesh.model.aoa.adapt import Adapted
from codonmesh.model.aoa.graph import Graph
from codonmesh.model.aoa.structure import roles
from codonmesh.model.support.words import counted

_MOST_DRAWN_VERTICES = 40
_MOST_DRAWN_ARCS = 300
_MOST_CELLS = 200
_MOST_NAMED_PATTERNS = 6
_ROLES = {"input": COLOURS[6], "core": COLOURS[0], "relay": COLOURS[1], "other": COLOURS[2]}


def plot_adaptation(run: Adapted) -> Figure:
    """Small graphs are drawn as arrows, and large ones as their matrix [B|C]."""
    with figure(10, 7.6 if run.steps else 4.8) as drawing:
        if run.steps:
            top, bottom = drawing.subfigures(2, 1, False, height_ratios=[1, 1.8])[:, 0]
            _course(top.subplots(1, 3), run)
            ending = "converged" if run.converged else "did not converge"
            graphs = {
                "Before": run.first,
                f"After {counted(run.steps, 'step')} ({ending})": run.graph,
            }
        else:
            bottom, graphs = drawing.subfigures(), {"The graph": run.first}
        panels = bottom.subplots(1, len(graphs), squeeze=False)[0]
        vertices = run.first.weights.shape[1]
        small = vertices <= _MOST_DRAWN_VERTICES and run.first.arcs <= _MOST_DRAWN_ARCS
        # One scale for both, so that a colour means the same before and after.
        scale = Normalize(0, max(_cells(graph).max() for graph in graphs.values()))
        for axes, (title, graph) in zip(panels, graphs.items(), strict=True):
            axes.set_title(f"{title}: {counted(graph.arcs, 'arc')}")
            if small:
                _arrows(axes, graph, run.peak.max())
            else:
                _matrix(axes, graph, scale)
        if small:
            keys = [Line2D([], [], marker="o", ls="", ms=9, color=c) for c in _ROLES.values()]
            bottom.legend(keys, list(_ROLES), loc="outside lower center", ncols=len(keys))
    return drawing


def _course(panels: np.ndarray, run: Adapted) -> None:
    history, patterns = run.history, min(len(run.first.patterns), run.steps + 1)
    steps = np.arange(run.steps + 1)
    series = {"λ": history.concentration, "Virtual index": history.virtual}
    for axes, (title, values) in zip(panels, series.items(), strict=False):
        axes.set_title(title)
        if patterns > _MOST_NAMED_PATTERNS:
            axes.plot(steps, values, ".", ms=3)
            continue
        for pattern in range(patterns):
            own = slice(pattern, None, patterns)
            axes.plot(steps[own], values[own], ".-", ms=3, label=f"pattern {pattern}")
    if 1 < patterns <= _MOST_NAMED_PATTERNS:
        panels[0].legend(fontsize=8)
    panels[2].plot(steps, history.arcs, color=COLOURS[6])
    panels[2].set(title="Arcs", ylim=(0, 1.05 * history.arcs[0]))
    for axes in panels:
        axes.set_xlabel("step")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))


def _arrows(axes: Axes, graph: Graph, heaviest: float) -> None:
    """Inputs in a column, neurons on a ring; an arc's width follows its weight."""
    inputs, neurons = graph.inputs, graph.neurons
    angles = np.pi - 2 * np.pi * (np.arange(neurons) + 0.5) / neurons
    column = np.column_stack([np.full(inputs, -1.9), np.linspace(1.2, -1.2, inputs + 2)[1:-1]])
    places = np.vstack([column, np.column_stack([np.cos(angles), np.sin(angles)])])
    size = min(18.0, 190 / max(inputs, neurons / 2.5))
    for receptor, donor, weight in zip(
        inputs + graph.receptors, graph.donors, graph.weights.data, strict=True
    ):
        colour = _ROLES["input"] if donor < inputs else COLOURS[0]
        style = {"color": colour, "linewidth": 0.3 + 3 * weight / heaviest, "alpha": 0.65}
        if receptor == donor:
            axes.add_patch(Circle(1.14 * places[donor], 0.11, fill=False, **style))
        else:
            arrow = FancyArrowPatch(
                places[donor],
                places[receptor],
                arrowstyle="-|>",
                connectionstyle="arc3,rad=0.12",
                mutation_scale=11,
                shrinkA=size / 2,
                shrinkB=size / 2 + 1,
                **style,
            )
            axes.add_patch(arrow)
    colours = np.repeat([_ROLES["input"], _ROLES["other"]], [inputs, neurons])
    found = roles(graph)
    colours[inputs + found.core], colours[inputs + found.relays] = _ROLES["core"], _ROLES["relay"]
    axes.scatter(places[:, 0], places[:, 1], s=size**2, c=colours, zorder=3)
    for (x, y), number in zip(places, [*range(inputs), *range(neurons)], strict=True):
        axes.text(x, y, str(number), color="white", ha="center", va="center", size=0.55 * size)
    axes.set(xlim=(-2.1, 1.35), ylim=(-1.3, 1.3), aspect="equal")
    axes.set_axis_off()


def _cells(graph: Graph) -> np.ndarray:
    """The weight in each cell of a grid over [B|C]."""
    rows, columns = graph.weights.shape
    cells, _, _ = np.histogram2d(
        graph.receptors,
        graph.donors,
        bins=(min(rows, _MOST_CELLS), min(columns, _MOST_CELLS)),
        range=((0, rows), (0, columns)),
        weights=graph.weights.data,
    )
    return cells


def _matrix(axes: Axes, graph: Graph, scale: Normalize) -> None:
    """Empty cells are left white."""
    rows, columns = graph.weights.shape
    image = axes.imshow(
        np.ma.masked_equal(_cells(graph), 0),
        extent=(-0.5, columns - 0.5, rows - 0.5, -0.5),
        cmap="viridis_r",
        norm=scale,
        aspect="auto",
        interpolation="nearest",
    )
    axes.axvline(graph.inputs - 0.5, color=COLOURS[1], linewidth=1)
    axes.set(xlabel="donor: inputs (B), then neurons (C)", ylabel="receptor")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.figure.colorbar(image, label="weight in the cell")
