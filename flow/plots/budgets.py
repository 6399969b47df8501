"""The picture of a sweep over budgets: accuracy against LUTs, latency and energy."""

from typing import TYPE_CHECKING

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from codonmesh.flow.figures import COLOURS, figure
from codonmesh.flow.plots.area import log_ticks, set_title

if TYPE_CHECKING:
    from codonmesh.flow.exploring.budget_sweep import BudgetSweep


def budget_figure(found: "BudgetSweep") -> Figure:
    costs = {
        "luts": f"6-input LUTs, {'with' if found.features else 'without'} the encoder",
        "latency_clocks": "Latency, clocks",
        "energy_nj": f"Energy for a row in {found.tech.name}, nJ, estimated",
    }
    rows = list(map(found.row, found.points))
    # For each kind of mark: its points, the accuracy that places them, and its look.
    marks = {
        f"Validation, {found.validation_rows:,} rows": (
            rows,
            "validation_accuracy",
            {"marker": "o", "ls": "", "color": COLOURS[0], "ms": 5},
        ),
        "Pareto front": (
            list(map(found.row, found.front)),
            "validation_accuracy",
            {"color": COLOURS[0], "lw": 1.2},
        ),
        f"Test, {found.test_rows:,} rows: not used to choose": (
            rows,
            "test_accuracy",
            {"marker": "x", "ls": "", "color": COLOURS[1], "ms": 6},
        ),
        "Best": (
            [row for row in rows if row["best"]],
            "validation_accuracy",
            {"marker": "o", "ls": "", "mfc": "none", "mec": "black", "ms": 15},
        ),
    }
    costs = {key: name for key, name in costs.items() if rows[0][key] is not None}
    with figure(4.2 * len(costs), 4.6) as drawing:
        panels = drawing.subplots(1, len(costs), sharey=True)
        for axes, (cost, name) in zip(panels, costs.items(), strict=True):
            for label, (shown, accuracy, look) in marks.items():
                if shown and shown[0][accuracy] is not None:
                    places = ([row[key] for row in shown] for key in (cost, accuracy))
                    axes.plot(*places, label=label, **look)
            if found.baseline > axes.get_ylim()[0]:
                axes.axhline(found.baseline, color="#666666", ls="--", lw=0.8, label="One answer")
            axes.set_xlabel(name)
            axes.grid(color="#e6e8ec", lw=0.6)
            if cost == "latency_clocks":
                axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
            else:
                axes.set_xscale("log")
                log_ticks(axes.xaxis)
            axes.margins(0.12)
        panels[0].set_ylabel(found.measure.capitalize())
        panels[0].set_ylim(top=min(panels[0].get_ylim()[1], 1.005))
        panels[0].yaxis.set_major_formatter(PercentFormatter(1))
        drawing.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
        set_title(drawing, f"Best: {found.goal}")
    return drawing
