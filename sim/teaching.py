"""Teaching the Verilog of a chip that learns, and comparing every entry with the model's."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.floorplan.design import Design, MeshDesign
from codonmesh.hdl.common.words import Words, unpack
from codonmesh.hdl.learning import dumped_tables
from codonmesh.hdl.mesh.protocol import STATUS
from codonmesh.hdl.verilog import Rtl, generate
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import Result, evaluate
from codonmesh.model.files import PathLike
from codonmesh.model.learning.rule import checked_targets, learning_of, with_tables
from codonmesh.model.network import Network
from codonmesh.model.support.words import counted
from codonmesh.sim.driver.lessons import course, read_back, with_network
from codonmesh.sim.driver.mesh import MeshDriver
from codonmesh.sim.driver.steps import Step, run_steps
from codonmesh.sim.includes import Models, with_includes
from codonmesh.sim.jobs import Host
from codonmesh.sim.preload import preload_for
from codonmesh.sim.recording import RecordedLessons, record_lessons
from codonmesh.sim.simulators import build_simulator, check_simulator
from codonmesh.sim.simulators.interface import Reply
from codonmesh.sim.simulators.messages import naming_files


@dataclass(frozen=True, eq=False, repr=False)
class Teaching:
    """What the Verilog made of some lessons. All of it is decoded from the chip's words.

    Attributes
    ----------
    network
        With the tables that were read back. None if they did not all come.
    mismatches
        The entries that differ from the model's, or that did not come.
    fault
        What was first wrong, in any answer, or None.
    updated
        For each lesson that was answered, whether it was within the margin.
    lesson_clocks
        The clock of each of those answers, counted from the end of the load.
    before
        If asked for, the output bits of each row just before its lesson.
    after
        The result of the test rows, if there were any.
    reply
        All that the simulator gave.
    recording
        If asked for, a second run of the lessons, for the player.
    """

    network: Network | None
    mismatches: int
    fault: str | None
    updated: np.ndarray
    lesson_clocks: np.ndarray
    before: np.ndarray | None
    after: Result | None
    reply: Reply
    recording: RecordedLessons | None = None

    def __repr__(self) -> str:
        lessons = counted(len(self.updated), "lesson")
        return f"<Teaching: {lessons} in {self.clocks:,} clocks, {self.fault or 'no mismatches'}>"

    @property
    def clocks(self) -> int:
        """For all the lessons, and any vectors between them."""
        return int(self.lesson_clocks.max(initial=0))


def teach_rtl(
    design: Design,
    inputs: ArrayLike,
    targets: ArrayLike,
    *,
    ask: bool = False,
    record: bool = False,
    tests: ArrayLike | None = None,
    simulator: str | None = None,
    rtl: Rtl | None = None,
    rtl_folder: PathLike = ".",
    models: Models = (),
    image: Words | None = None,
    idle: float = 0.0,
    stall: float = 0.0,
    seed: int = 0,
) -> Teaching:
    """Load a design, teach it the rows of `inputs` in order, and read its tables back.

    `targets` are as for `model.learning.rule.teach`. With `ask`, each row first runs as a vector.
    The rows of `tests` run after the last lesson. `record` makes a `recording`.
    The other keywords are those of `simulate`.
    """
    if not isinstance(design, MeshDesign) or not design.chip.learning:
        raise InputError("the chip cannot learn: it was built without `learning`")
    simulator, driver = check_simulator(simulator), MeshDriver(design, image)
    rows, asker = driver.checked(inputs), MeshDriver(design, driver.load, sums=False)
    wanted = checked_targets(design.network.levels[-1], targets, len(rows))
    lessons, taught = course(design, rows, wanted, asker if ask else None)
    dumps = read_back(with_network(design, taught.network))
    steps = [lessons, *dumps]
    if tests is not None:
        tested = driver.checked(tests, "tests")
        answers = driver.answers(evaluate(taught.network, tested))
        steps.append(Step("the answer to a test row", driver.requests(tested), answers))

    rtl = with_includes(rtl, Path(rtl_folder), models) if rtl else generate(design)
    built = build_simulator(rtl, simulator, tiled=True)
    with naming_files(rtl):
        host = Host(driver, idle, stall, seed, preload_for(driver, built, seed))
        run = run_steps(host.exchange(built), driver, steps)
        recording = record_lessons(driver, built, rows, wanted) if record else None

    each = len(lessons.answers) // len(rows)
    answered = run.answers[0].data[: len(run.answers[0]) // each * each].reshape(-1, each)
    network, mismatches = None, taught.network.levels[-1].tables.size
    if run.is_whole:
        *parts, count = (words.data[:-1] for words in run.answers[1 : 1 + len(dumps)])
        tables, learning = dumped_tables(design, parts), learning_of(taught.network)
        # The chip counts in 32 bits.
        lessons_taught = learning.lessons >> 32 << 32 | count.item()
        network = with_tables(taught.network, tables, replace(learning, lessons=lessons_taught))
        mismatches = int(np.count_nonzero(tables != taught.network.levels[-1].tables))
    asked = answered[:, :-1].reshape(-1, 1)
    return Teaching(
        network=network,
        mismatches=mismatches,
        fault=run.fault or (str(recording.mismatch) if recording and recording.mismatch else None),
        updated=unpack(STATUS, "cycles", answered[:, -1]) != 0,
        lesson_clocks=run.clocks[each - 1 : answered.size : each],
        before=asker.result(Words(asked, np.zeros(len(asked), bool))).bits if len(asked) else None,
        after=driver.result(run.answers[-1]) if tests is not None and run.is_whole else None,
        reply=run.reply,
        recording=recording,
    )
