"""A mesh that learns, against the model's rule."""

import json
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from checks import learning_checks
from checks.timed_reset import with_timed_reset
from checks.trials import small_trial
from codonmesh import ChipOptions, InputError, Level, Network, check_rtl, export_verilog
from codonmesh.floorplan.design import fit
from codonmesh.floorplan.mesh.clocks import lesson_clocks
from codonmesh.floorplan.workload import Workload
from codonmesh.hdl.common.words import Words
from codonmesh.hdl.image import command
from codonmesh.hdl.learning import identity
from codonmesh.hdl.mesh.protocol import Code, Opcode
from codonmesh.hdl.verilog import mesh_rtl
from codonmesh.model.evaluate import evaluate
from codonmesh.model.learning.defaults import ready_to_learn
from codonmesh.model.learning.rule import learning_of, teach
from codonmesh.model.learning.settings import Learning
from codonmesh.model.netfile import save_network
from codonmesh.sim.driver import driver_for
from codonmesh.sim.driver.lessons import random_targets, status
from codonmesh.sim.driver.steps import Step, run_steps
from codonmesh.sim.export import read_export
from codonmesh.sim.jobs import Host
from codonmesh.sim.simulators import build_simulator
from codonmesh.sim.teaching import teach_rtl

RNG = np.random.default_rng(0)
LAST = Level(RNG.integers(12, size=(1, 5, 3)), RNG.integers(-3, 3, (3, 5, 8)), winners=1)
NETWORK, ROWS, CLASSES = Network(12, [LAST]), RNG.integers(2, size=(9, 12)), RNG.integers(3, size=9)
LEARNS = ChipOptions("1x1", 2, learning=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chip")
    export_verilog(NETWORK, folder, LEARNS, bits=3, margin=4, move_one_in=2)
    return folder


def test_the_chip_passes_every_directed_check():
    chip = learning_checks.learning_chip()
    simulator = build_simulator(with_timed_reset(mesh_rtl(chip)), tiled=True)
    faults = {name: check(simulator) for name, check in learning_checks.checks(chip).items()}
    assert {name: fault for name, fault in faults.items() if fault} == {}


@pytest.mark.parametrize("seed", [0, 1, 10], ids=["distributed", "patterns", "classes"])
def test_chips_with_one_buffer_learn_at_the_predicted_pace_with_no_unknown_values(seed):
    trial = small_trial(seed, learning=True)
    (design,), rows = trial.designs, np.tile(trial.inputs[0], (2, 1))
    run = teach_rtl(design, rows, random_targets(design.network, rows), simulator="icarus")
    assert design.chip.buffers == 1 and run.updated.any()
    assert (run.fault, run.mismatches) == (None, 0)
    activity = Workload(None, design.network, rows).activity
    predicted = lesson_clocks(design, activity, run.updated[1:].mean())
    assert np.diff(run.lesson_clocks).mean() == pytest.approx(predicted, rel=0.1)


def test_an_export_learns_as_the_model_does(folder):
    export = read_export(folder)
    run = teach_rtl(
        export.design, ROWS, CLASSES, ask=True, tests=ROWS, rtl=export.rtl, simulator="icarus"
    )
    taught = teach(export.design.network, ROWS, CLASSES)
    assert run.fault is None and (run.network.levels[0].tables != LAST.tables).any()
    assert np.array_equal(run.network.levels[0].tables, taught.network.levels[0].tables)
    assert np.array_equal(run.before, taught.before.bits)
    assert np.array_equal(run.after.sums, evaluate(taught.network, ROWS).sums)
    assert learning_of(run.network) == Learning(bits=3, margin=4, move_one_in=2, lessons=9)
    assert json.loads((folder / "chip.json").read_text())["format"] == 3


def test_the_export_is_clean_and_passes_its_testbench(folder, tmp_path):
    lint = "verilator --lint-only -Wall rtl/*.v --top-module codonmesh"
    script = f"{lint} && iverilog -g2005 -o {tmp_path}/sim rtl/*.v tb/*.v && vvp {tmp_path}/sim"
    done = subprocess.run(script, shell=True, cwd=folder, capture_output=True, text=True)
    assert "PASS" in done.stdout and "Warning" not in done.stderr
    assert (
        f"1{status(Opcode.LEARN, cycles=1).data.item():08x}"
        in (folder / "tb/answers.hex").read_text()
    )


def test_a_chip_that_moves_the_wrong_codons_fails_a_plain_check(folder, tmp_path):
    export_verilog(read_export(folder).design.network, tmp_path, LEARNS)
    (path,) = tmp_path.glob("rtl/*__teacher.v")
    path.write_text(path.read_text().replace("<= rule_1[", "> rule_1["))
    assert "reads back" in check_rtl(rtl=tmp_path, simulator="icarus", vectors=8).fault
    export = read_export(tmp_path)
    assert teach_rtl(export.design, ROWS, CLASSES, rtl=export.rtl, simulator="icarus").mismatches


def test_a_released_chip_refuses_lessons_and_goes_on():
    export = read_export(Path(__file__).parents[1] / "stored" / "export-0.1.0")
    driver, rows = driver_for(export.design), np.ones((1, export.design.network.inputs), np.uint8)
    steps = [
        Step("a refusal", Words.packet(command(each), 0, 0), status(each, Code.UNKNOWN_COMMAND))
        for each in (Opcode.LEARN, Opcode.DUMP, Opcode.RESUME)
    ]
    steps.append(Step("a vector", driver.requests(rows), driver.answers(driver.expected(rows))))
    exchange = Host(driver).exchange(build_simulator(export.rtl, "icarus"))
    assert run_steps(exchange, driver, steps).fault is None
    with pytest.raises(InputError, match="cannot learn"):
        teach_rtl(export.design, rows, [0])
    with pytest.raises(InputError, match="cannot learn"):
        replace(export.design.options, learning=True)


def test_a_chip_has_room_for_all_that_it_can_learn_and_no_other_chip_pays_for_it():
    design = fit(NETWORK, replace(LEARNS, bits=6))
    assert (design.chip.entry_bits, design.network.levels[0].sum_bits) == (6, 9)
    assert (
        fit(design.network).chip.entry_bits
        == Level(LAST.taps, design.network.levels[0].tables).entry_bits
    )
    assert learning_of(fit(NETWORK, design.options).network).bits <= 6
    assert "learning" not in fit(NETWORK).file_entries()["capacities"]


def test_a_chip_does_not_resume_for_other_classes_or_another_rule_of_winners():
    names = np.array(["a", "b", "c"])
    networks = [replace(NETWORK, extras={"classes": each}) for each in (names, names[::-1])]
    networks += [Network(12, [replace(LAST, winners=n)]) for n in (0, 2)]
    learning = {"bits": 4, "margin": 3}
    assert len({identity(fit(ready_to_learn(each, **learning), LEARNS)) for each in networks}) == 4


@pytest.mark.parametrize(
    ("given", "wanted"), [("--bits 2", {"bits": 2}), ("--margin 1", {"bits": 3, "margin": 1})]
)
def test_a_built_chip_takes_other_settings(given, wanted, folder, tmp_path, cli):
    save_network(NETWORK, net := tmp_path / "net.npz")
    options = ["--chip", folder / "chip.json", *given.split(), "--json"]
    done = cli("verilog", net, *options, "-o", tmp_path / "other").json
    assert done["learning"].items() >= wanted.items()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: ChipOptions(direct=True, learning=True), "needs a mesh"),
        (lambda path: ChipOptions(bits=4), "only with `learning`"),
        (lambda path: export_verilog(NETWORK, path, margin=3), "only with `learning`"),
    ],
)
def test_options_that_make_no_sense_are_refused(make, message, tmp_path):
    with pytest.raises(InputError, match=message):
        make(tmp_path)
