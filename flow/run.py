"""The whole flow: data → network → Verilog → RTL checked against the model → die area → report."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.cost.technology import DEFAULT_TECHNOLOGY
from codonmesh.floorplan.cost.technology_file import load_technology
from codonmesh.floorplan.options import ChipOptions, as_hardware
from codonmesh.flow.area import Tech, price
from codonmesh.flow.data import DIGITS, Data
from codonmesh.flow.report import render_report
from codonmesh.flow.train import Trained, train
from codonmesh.flow.train_keywords import TrainKeywords
from codonmesh.flow.wording import energy_words, speed_facts
from codonmesh.hdl.asic.handoff import as_priced
from codonmesh.hdl.common.names import DEFAULT_TOP
from codonmesh.model.encoding.port_notes import port_notes
from codonmesh.model.encoding.rounding import check_rounding
from codonmesh.model.errors import InputError
from codonmesh.model.files import PathLike
from codonmesh.model.support.arguments import checked_arguments
from codonmesh.model.support.folders import check_folder
from codonmesh.model.support.words import Facts, figure
from codonmesh.sim.budget import Budget
from codonmesh.sim.driver import driver_for
from codonmesh.sim.export import NETWORK, REPORT
from codonmesh.sim.export_folder import ExportFolder
from codonmesh.sim.includes import Models
from codonmesh.sim.simulation import Simulation, simulation_facts
from codonmesh.sim.stimulus import default_vectors
from codonmesh.sim.testbench import TESTBENCH_VECTORS

DEFAULT_FOLDER = Path("out/run")
# The digits get a hidden level by default, because that is what fills a mesh.
_DIGITS_HIDDEN = 256
# What the vectors that are added to the test data may cost to simulate.
_COVERING_SECONDS = 10.0


@dataclass(frozen=True, eq=False, repr=False)
class Run(Facts):
    """What each step of the flow gave."""

    trained: Trained
    simulation: Simulation
    area: Price
    destination: ExportFolder

    @property
    def folder(self) -> Path:
        return self.destination.path

    def summary(self) -> dict[str, Any]:
        area = self.area.summary()
        return {
            **self.trained.summary(),
            **self.simulation.summary(),
            **{key: area[key] for key in ("tech", "total_mm2", "parts_mm2")},
            **self.area.speed_and_energy(),
            **self.destination.summary(),
            "test_vectors": len(self.trained.test),
            "report": self.folder / REPORT,
        }

    def facts(self) -> dict[str, str]:
        summary = self.summary()
        return {
            **self.trained.facts(),
            **simulation_facts(summary),
            "Die area": f"{figure(summary['total_mm2'])} mm² in {summary['tech']}, estimated",
            **speed_facts(self.area),
            **({"  by part": energy_words(self.area)} if self.area.energy_nj else {}),
            "Verilog": str(self.folder / "rtl"),
            "Report": str(summary["report"]),
            **port_notes(self.trained.network, self.simulation.design.fixed_point),
            **self.destination.facts(),
        }


@checked_arguments
def run_flow(
    data: Data = DIGITS,
    folder: PathLike = DEFAULT_FOLDER,
    hardware: ChipOptions | None = None,
    *,
    name: str = DEFAULT_TOP,
    tech: Tech | None = None,
    models: Models = (),
    simulator: str | None = None,
    allow_accuracy_loss: bool = False,
    **training: Unpack[TrainKeywords],
) -> Run:
    """Train, export, check that Verilog against the model, price it, and write `report.html`.

    The check runs every test vector, then more that cover the tables. A network that cannot be
    exported is saved in the folder all the same. The built-in digits get 256 hidden CNs by default.

    Parameters
    ----------
    data
        Labelled data, as for `train`. Rows and their labels go in as one pair, (x, y).
    folder
        Where to write.
    hardware
        The chip. By default, a mesh that suits the network. Training scores with its `features`.
    name
        The top module's name.
    tech
        As for `price`. If it has real macros, they are exported, and checked through stand-ins.
    models
        For a memory module of your own in `folder`: a macro's Verilog models, or folders of them.
    simulator
        "builtin" (the default), "verilator" or "icarus", for any check.
    allow_accuracy_loss
        Build even if rounding to the hardware's `features` costs accuracy.
    """
    destination = ExportFolder(folder, name, models, simulator)
    check_folder(folder, (NETWORK, REPORT))
    process = load_technology(DEFAULT_TECHNOLOGY if tech is None else tech)
    with_macros = tech is not None and process.has_exportable_macros
    destination.check_own_memories_suit(with_macros)
    is_digits = isinstance(data, str) and data == DIGITS
    if is_digits and not training.keys() & {"hidden", "luts", "lut_budget", "method", "wiring"}:
        training["hidden"] = _DIGITS_HIDDEN
    trained = train(data, features=as_hardware(hardware).features, **training)
    tests = trained.test.vectors
    try:
        if not allow_accuracy_loss:
            check_rounding(trained.network, trained.features)
        design, rtl = destination.build(
            trained.network, hardware, None if tech is None else process, plain=not with_macros
        )
        area = price(design, tech=process, inputs=trained.test.bits)
        rtl, priced = (as_priced(rtl, area), area) if with_macros else (rtl, None)
        files = destination.files(design, rtl, tests[:TESTBENCH_VECTORS], None, priced)
        # Written before the simulation, so that a failure there does not lose the training.
        destination.write(files)
    except InputError as error:
        saved = destination.rescue(trained.network)
        raise InputError(f"{error}\nThe trained network is in {saved}") from None
    # Real data leaves many table entries unread, so vectors follow that are chosen to read those.
    cycles = Budget(driver_for(design), destination.simulator, _COVERING_SECONDS).cycles
    covering = default_vectors(
        design.network, None, 1, 0, cycles=cycles, after=tests, fixed=design.fixed_point
    )
    inputs = np.concatenate([tests, covering])
    simulation = destination.simulate(design, rtl, inputs, record_among=len(tests))
    scores = None if trained.seen else trained.scores
    report = render_report(
        area,
        simulation=simulation,
        accuracy=scores,
        notes=trained.accuracy_facts(),
        name=NETWORK,
        data=trained.test,
        data_name=Path(data).name if isinstance(data, str | os.PathLike) else None,
    )
    destination.write(files | {REPORT: report.encode()})
    return Run(trained, simulation, area, destination)
