"""`import codonmesh` is all that a user needs."""

import inspect
import re
import subprocess
import sys
from dataclasses import fields
from importlib.metadata import version
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest

import codonmesh
from codonmesh import InputError
from codonmesh.flow.cli.app import COMMANDS
from codonmesh.flow.readers.options import ReadOptions
from codonmesh.model.training.recipe import Recipe

RNG = np.random.default_rng(0)
X = RNG.normal(size=(80, 3))
Y = np.where(X[:, 0] > 0, "up", "down")
FRAME = pd.DataFrame(X, columns=["ab", "a", "b"]).assign(way=Y)


@pytest.fixture(scope="module")
def trained():
    return codonmesh.train(FRAME, codons=4, order=3)


@pytest.fixture(scope="module")
def stored(trained, tmp_path_factory):
    path = tmp_path_factory.mktemp("front") / "net.npz"
    codonmesh.save_network(trained.network, path)
    return str(path)


def test_importing_it_loads_nothing_else():
    code = "import sys, codonmesh; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "codonmesh" in loaded and not {"numpy", "codonmesh.model"} & set(loaded)


def test_every_name_loads():
    assert codonmesh.__version__ == version("codonmesh") and len(codonmesh.__all__) >= 20
    for name in codonmesh.__all__:
        assert getattr(codonmesh, name).__name__ == name


TAKE_ARGUMENTS = ["ChipOptions", "CodonClassifier", "Goal", "Level", "Network", "Shape"]
TAKE_ARGUMENTS += [name for name in codonmesh.__all__ if name.islower()]


@pytest.mark.parametrize("name", TAKE_ARGUMENTS)
def test_every_keyword_is_in_the_signature_and_in_the_docstring(name):
    parameters = inspect.signature(function := getattr(codonmesh, name)).parameters
    assert all(each.kind != each.VAR_KEYWORD for each in parameters.values())
    described = re.findall(r"^(\w+)(?: : .*)?\n    ", inspect.getdoc(function), re.M)
    assert [each for each in described if not each.endswith("_")] == list(parameters)
    assert "source" not in parameters


def test_the_keywords_of_training_are_the_fields_that_check_them():
    own = {"data", "y", "output", "test", "holdout", "split", "task"}
    keywords = inspect.signature(codonmesh.train).parameters.keys() - own
    assert keywords == {each.name for each in (*fields(Recipe), *fields(ReadOptions))}


def test_the_type_of_every_result_is_exported():
    for name in filter(str.islower, codonmesh.__all__):
        given = inspect.signature(getattr(codonmesh, name)).return_annotation
        for kind in filter(None, get_args(given) or [given]):
            assert getattr(kind, "__name__", kind) in codonmesh.__all__, name


TYPED = """
import numpy as np
import codonmesh as c
trained: c.Trained = c.train("digits", codons=32, epochs=3, ignore=["id"], label=3)
hardware = c.ChipOptions(mesh="4x4", dead=[(1, 0)])
priced: c.Price = c.price(network=trained.network, hardware=hardware, decimal="comma")
checked: c.Simulation = c.check_rtl(network="net.npz", simulator="icarus", vectors=2)
c.explore(network=c.Shape(cns=64), meshes=["2x2", (1, 1), [2, 1]], lanes=np.arange(1, 3))
c.export_verilog(network=trained.network, folder="chip")
c.build_for_fpga(network=c.Network(1, [c.Level([[[0]]], [[[0, 1]]])]))
c.train("digits", codon=32)  # wrong
c.train("digits", epochs="ten")  # wrong
c.run_flow(hiden=4)  # wrong
c.train_memory("patterns.npy", epochs=2)  # wrong
c.simulate("net.npz", "x.csv", pauses="half")  # wrong
c.predict("net.npz", "x.csv", labels="y")  # wrong
c.ChipOptions(lanes="4")  # wrong
"""


@pytest.mark.slow
def test_a_type_checker_accepts_right_calls_and_refuses_wrong_ones(tmp_path):
    (tmp_path / "calls.py").write_text(TYPED)
    command = [sys.executable, "-m", "mypy", tmp_path / "calls.py"]
    said = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    wrong = {at for at, line in enumerate(TYPED.splitlines(), 1) if line.endswith("# wrong")}
    assert set(map(int, re.findall(r"calls.py:(\d+): error", said.stdout))) == wrong, said.stdout


def test_the_command_gives_its_release_and_groups_its_options(cli):
    assert cli("--version").out == f"codonmesh {codonmesh.__version__}\n"
    sections = re.split(r"^(\w.*):$", cli("train", "--help").out, flags=re.M)
    options = dict(zip(sections[1::2], sections[2::2], strict=True))
    assert "--holdout" in options["The split"] and "--separator" in options["Reading data"]


@pytest.mark.parametrize("command", COMMANDS)
def test_no_command_has_a_long_list_of_options_without_a_heading(cli, command):
    ungrouped = cli(command, "--help").out.partition("\nOptions:\n")[2].partition("\n\n")[0]
    assert 1 <= len(re.findall(r"^  -", ungrouped, re.M)) <= 8


def test_the_list_of_commands_cuts_no_summary_short(cli):
    assert "..." not in cli("--help").out.partition("Commands:")[2]


def test_a_memory_may_keep_real_valued_tables():
    patterns = np.random.default_rng(0).integers(2, size=(3, 16))
    assert not codonmesh.train_memory(patterns, fan_in=4, bits=None).network.levels[0].is_integer


def test_a_keyword_of_reading_may_be_none_without_inputs(stored):
    assert codonmesh.price(stored, label=None).total_mm2 == codonmesh.price(stored).total_mm2


def test_numpys_truth_values_serve_as_pythons(stored):
    found = codonmesh.predict(stored, FRAME, any_scale=np.True_)
    assert found.accuracy == codonmesh.predict(stored, FRAME).accuracy


def test_every_form_of_the_data_trains_the_same_tables(trained, tmp_path):
    FRAME.to_csv(tmp_path / "data.csv", index=False)
    rows = FRAME.drop(columns="way")
    for arguments in [
        (X, Y),
        [(X, Y)],
        (X.tolist(), list(Y)),
        (rows, FRAME.way),
        [tmp_path / "data.csv"],
    ]:
        network = codonmesh.train(*arguments, codons=4, order=3).network
        assert np.array_equal(network.levels[0].tables, trained.network.levels[0].tables)


def test_every_form_of_network_and_inputs_gives_the_same_answers(trained, stored):
    expected = codonmesh.predict(trained.network, FRAME)
    assert expected.accuracy == (expected.predicted == Y).mean() > 0.9
    for inputs in (X, X.tolist(), (X, Y), FRAME.iloc[:, ::-1], expected.inputs.bits):
        assert np.array_equal(codonmesh.predict(stored, inputs).predicted, expected.predicted)
        assert np.array_equal(codonmesh.evaluate(stored, inputs).sums, expected.result.sums)
    clocks = [codonmesh.price(stored, inputs=each).clocks_per_cycle for each in (X, FRAME)]
    assert clocks == [codonmesh.price(stored, inputs=expected.inputs.bits).clocks_per_cycle] * 2


@pytest.mark.slow
def test_a_file_is_simulated_on_a_data_frame(stored):
    checked = codonmesh.simulate(stored, FRAME, hardware=codonmesh.ChipOptions(direct=True))
    assert (checked.vectors, checked.mismatches) == (80, 0)
    assert np.array_equal(checked.result.sums, codonmesh.evaluate(stored, X).sums)


def test_a_memory_is_trained_from_an_array():
    patterns = RNG.integers(2, size=(3, 36))
    memory = codonmesh.train_memory(patterns, method="least-squares")
    assert np.array_equal(codonmesh.evaluate(memory.network, patterns).bits, patterns)
    assert "3 patterns of 36 bits" in repr(memory)


def test_one_name_is_not_taken_for_its_letters():
    assert codonmesh.train(FRAME, ignore="ab", codons=1).skipped == ["ab"]


@pytest.mark.parametrize("gap", [np.nan, None, pd.NA])
def test_a_gap_among_labels_is_not_a_class(gap):
    for y in ([gap, *Y[1:]], pd.Series([gap, *Y[1:]], dtype=object)):
        trained = codonmesh.train(X, y, codons=1)
        assert (trained.test.classes.tolist(), trained.unlabelled) == (["down", "up"], 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda net: codonmesh.price(net, technology="asap7"), "'technology' is not known"),
        (lambda net: codonmesh.train(FRAME, epoch=3), "did you mean `epochs`"),
        (lambda net: codonmesh.predict(net, FRAME, labels="way"), "did you mean `label`"),
        (lambda net: codonmesh.evaluate(net, X, cycles=2), "'cycles' is not known"),
        (lambda net: codonmesh.simulate(net, X, mesh=(2, 2)), "mesh"),
        (lambda net: codonmesh.train_memory(np.eye(4), epochs=2), "'epochs' is not known"),
        (lambda net: codonmesh.train(FRAME, codons="many"), "`codons` must be a whole number"),
        (lambda net: codonmesh.train(FRAME, seed=None), "`seed` must be a whole number, not None$"),
        (lambda net: codonmesh.price(net, synth="no"), "`synth` must be True or False"),
        (lambda net: codonmesh.train(FRAME, augment="yes"), "`augment` must be a number"),
        (lambda net: codonmesh.train(FRAME, augment=9), "`augment` must be 0 to 4"),
        (lambda net: codonmesh.train(FRAME, holdout="1/4"), "`holdout` must be"),
        (lambda net: codonmesh.train(X, Y, image="3x1"), "`image` must be a list"),
        (lambda net: codonmesh.train(FRAME, fan_in=2, order=3), "`order` is 3, more than"),
        (lambda net: codonmesh.train(X), "training needs labels"),
        (lambda net: codonmesh.train(X, Y[:5]), "one label for each of 80 rows"),
        (lambda net: codonmesh.predict(X, net), "`network` must be"),
        (lambda net: codonmesh.predict(net, X[0]), r"must have shape \(rows, columns\)"),
        (lambda net: codonmesh.predict(net, X[:, :2]), "reads 3 columns, not 2"),
        (lambda net: codonmesh.predict(net, None), "must hold numbers"),
        (lambda net: codonmesh.save_network(net, "x.npz"), "`network` must be"),
        (lambda net: codonmesh.Network(2, [np.eye(2)]), "`levels` must hold Levels"),
        (lambda net: codonmesh.Level([[[0]]], [[[0, 1]]], winners="one"), "`winners` must be"),
    ],
)
def test_a_wrong_call_is_refused_in_pythons_words(stored, call, message):
    with pytest.raises(InputError, match=message) as refusal:
        call(stored)
    assert "--" not in str(refusal.value)


def test_results_print_as_short_summaries(trained, stored):
    predicted = codonmesh.predict(stored, FRAME)
    results = [trained, trained.network, trained.test, trained.scores, predicted, predicted.result]
    results += [codonmesh.price(stored), codonmesh.explore(stored, meshes=["1x1"], lanes=[1])]
    for result in results:
        assert "array(" not in repr(result) and len(repr(result)) < 1500
    assert f"{trained.accuracy:.2%} on 20 rows" in repr(trained)
