"""Rewrite the data that ships in floorplan/cost. Each command builds on the last."""

from pathlib import Path
from typing import Annotated

import typer

from calibration import area, cells, energy, period
from calibration.pdk import TECHNOLOGIES

app = typer.Typer(help=__doc__, add_completion=False, no_args_is_help=True)
Pdk = Annotated[
    Path,
    typer.Argument(
        exists=True,
        file_okay=False,
        help="Has sky130/ and sg13g2/, each with the cells' .lib.gz, and the macros' in sram/.",
    ),
]


@app.command("cells")
def copy_cells(pdk: Pdk):
    """Copy delays and energies from Liberty into the built-in technology files."""
    for name in TECHNOLOGIES:
        cells.copy_figures(name, pdk)


@app.command("area")
def fit_area(
    parts: Annotated[list[str] | None, typer.Argument(help=", ".join(area.PARTS))] = None,
):
    """Fit calibration.json to Yosys: these parts, or all in about 17 CPU minutes."""
    if unknown := set(parts or ()) - set(area.PARTS):
        raise typer.BadParameter(f"{', '.join(unknown)} is none of {', '.join(area.PARTS)}")
    area.calibrate(parts or area.PARTS)


@app.command("period")
def fit_period(pdk: Pdk):
    """Fit the wire length and the period in period.json to layouts, in about 30 CPU minutes."""
    period.calibrate(list(period.samples(pdk)))


@app.command("energy")
def fit_energy(pdk: Pdk):
    """Fit energy.json to gate-level runs, in about 4 CPU minutes."""
    energy.calibrate(pdk)


@app.command("lessons")
def fit_lessons(pdk: Pdk):
    """Fit what learning adds to the energy, in about 3 CPU minutes."""
    energy.calibrate_learning(pdk)


@app.command()
def gate_scale(tech: str, liberty: list[Path]):
    """Print the gate_scale that suits a technology's whole library."""
    area.gate_scale(tech, liberty)


if __name__ == "__main__":
    app(prog_name="python -m calibration")
