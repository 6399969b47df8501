"""Giving the lessons of `learn` to an export's Verilog."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from codonmesh.floorplan.mesh.learning import as_stored
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.check import from_export
from codonmesh.model.errors import InputError
from codonmesh.model.network import Network
from codonmesh.sim.export import needed_stand_ins, read_export
from codonmesh.sim.teaching import Teaching, teach_rtl


def entry_bits(folder: Path) -> int:
    """The widest entries that an export's chip can learn."""
    chip = getattr(read_export(folder).design, "chip", None)
    if not (chip and chip.learning):
        raise InputError(f"{folder} cannot learn: it was exported without `learning`")
    return chip.entry_bits


def teach_export(
    folder: Path,
    network: Network,
    rows: np.ndarray,
    targets: np.ndarray,
    tests: np.ndarray | None,
    simulator: str | None,
) -> Teaching:
    """Load a network that is ready to learn, teach it, and run any `tests`."""
    driver, exported = from_export(folder, network, ChipOptions())
    teaching = teach_rtl(
        driver.design,
        rows,
        targets,
        tests=tests,
        simulator=simulator,
        rtl=exported["rtl"],
        rtl_folder=exported["rtl_folder"],
        models=needed_stand_ins(folder, exported["rtl"]),
        image=driver.load,
    )
    return replace(teaching, network=teaching.network and as_stored(teaching.network, False))
