"""The CSV files and plots of `area` and `explore`."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from codonmesh.floorplan.cost.price import Price
from codonmesh.flow.readers.cells import escape_formula
from codonmesh.model.errors import InputError
from codonmesh.model.files import PathLike, check_replaceable, write_marked

if TYPE_CHECKING:
    from codonmesh.flow.exploring.budget_sweep import BudgetSweep
    from codonmesh.flow.exploring.explore import Exploration

AREA_MARK = b"technology,design,part,mm2,adds_to_die"
BUDGETS_MARK = b"lut_budget,luts,tables,"
POINTS_MARK = b"design,style,mesh,lanes,"


def check_outputs(plot: PathLike | None, table: PathLike | None, mark: bytes) -> None:
    """Refuse now what could not be written afterwards."""
    if plot is not None:
        from codonmesh.flow.figures import check_figure_path

        check_figure_path(plot)
    if table is not None:
        check_replaceable(table, mark)
        if plot is not None and Path(plot).resolve() == Path(table).resolve():
            raise InputError(f"`plot` and `csv` both name {table}")


def save_area(
    areas: Sequence[Price], plot: PathLike | None = None, table: PathLike | None = None
) -> None:
    """Plot the first of `areas`, and tabulate the parts of all."""
    if plot is not None:
        from codonmesh.flow.figures import save_figure
        from codonmesh.flow.plots.area import area_figure

        save_figure(area_figure(areas[0]), plot)
    if table is not None:
        _write([row for area in areas for row in _part_rows(area)], table, AREA_MARK)


def save_exploration(
    found: "Exploration", plot: PathLike | None = None, table: PathLike | None = None
) -> None:
    if plot is not None:
        from codonmesh.flow.figures import save_figure
        from codonmesh.flow.plots.area import exploration_figure

        save_figure(exploration_figure(found), plot)
    if table is not None:
        _write(list(map(found.row, found.points)), table, POINTS_MARK)


def save_budget_sweep(
    found: "BudgetSweep", plot: PathLike | None = None, table: PathLike | None = None
) -> None:
    if plot is not None:
        from codonmesh.flow.figures import save_figure
        from codonmesh.flow.plots.budgets import budget_figure

        save_figure(budget_figure(found), plot)
    if table is not None:
        _write(list(map(found.row, found.points)), table, BUDGETS_MARK)


def _part_rows(area: Price) -> list[dict[str, Any]]:
    beside = {
        "total": area.total_mm2,
        "all_standard_cells": area.cells_mm2,
        "macros": area.macros_mm2,
        "cells_outside_memories": area.logic_mm2,
        "synthesized_cells": area.synthesized_logic_mm2,
        "netlist": area.netlist_mm2,
        "synthesized_netlist": area.synthesized_netlist_mm2,
        "direct_metal": area.direct_metal_mm2,
        "routed_metal": area.routed_metal_mm2,
    }
    names = {"technology": area.tech.name, "design": area.description}
    flags: dict[str, Any] = {"ram_by_formula": area.ram_by_formula}
    flags |= {name: getattr(area, name) for name in ("fmax_mhz", "vectors_per_second", "energy_nj")}
    flags |= area.lesson_figures | {"fmax_slow_mhz": area.fmax_slow_mhz, "wire_mm": area.wire_mm}
    return [
        names | {"part": part, "mm2": mm2, "adds_to_die": part in area.parts_mm2} | flags
        for part, mm2 in {**area.parts_mm2, **beside}.items()
        if mm2 is not None
    ]


def _write(rows: Sequence[Mapping[str, Any]], path: PathLike, mark: bytes) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, list({key: None for row in rows for key in row}))
    writer.writeheader()
    for row in rows:
        writer.writerow(
            {key: escape_formula(v) if isinstance(v, str) else v for key, v in row.items()}
        )
    write_marked(path, text.getvalue().encode(), mark)
