"""`import codonmesh` is all that a user needs."""

import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import codonmesh
from codonmesh import InputError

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


def test_every_name_loads_and_is_in_the_manual():
    manual = (Path(__file__).parents[1] / "docs/python.md").read_text(encoding="utf-8")
    assert codonmesh.__version__ == version("codonmesh") and len(codonmesh.__all__) >= 20
    for name in codonmesh.__all__:
        assert getattr(codonmesh, name).__name__ == name and name in manual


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
        (lambda net: codonmesh.train_memory(np.eye(4), epochs=2), "`epochs` does not apply"),
        (lambda net: codonmesh.train(FRAME, codons="many"), "`codons` must be a whole number"),
        (lambda net: codonmesh.train(FRAME, augment="yes"), "`augment` must be 0 to 4"),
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
