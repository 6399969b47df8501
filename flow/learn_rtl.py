"""Giving the lessons of `learn` to an export's Verilog."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from codonmesh.floorplan.mesh.learning import as_stored
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.check import from_export
from codonmesh.flow.learned import Learned
from codonmesh.flow.player import Playback, save_watch
from codonmesh.model.data.inputs import Inputs
from codonmesh.model.errors import InputError
from codonmesh.model.files import PathLike
from codonmesh.model.network import Network
from codonmesh.sim.export import needed_stand_ins, read_export
from codonmesh.sim.recording import RecordedLessons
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
    record: bool,
) -> Teaching:
    """Load a network that is ready to learn, teach it, and run any `tests`."""
    driver, exported = from_export(folder, network, ChipOptions())
    teaching = teach_rtl(
        driver.design,
        rows,
        targets,
        record=record,
        tests=tests,
        simulator=simulator,
        rtl=exported["rtl"],
        rtl_folder=exported["rtl_folder"],
        models=needed_stand_ins(folder, exported["rtl"]),
        image=driver.load,
    )
    return replace(
        teaching, network=teaching.network and as_stored(teaching.network, ChipOptions())
    )


def save_lessons_page(
    path: PathLike, recording: RecordedLessons, data: Inputs | None, learned: Learned
) -> None:
    """Write the page of `watch`. `data` has the rows of one pass, in the lessons' order."""
    facts = {"Hardware": recording.driver.design.summary, **learned.facts()}
    fault = str(recording.mismatch) if recording.mismatch else learned.fault
    save_watch(path, Playback.of_lessons(recording, data), facts, fault)
