import csv
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from distributed import LocalCluster

from codonmesh import ChipOptions, CodonClassifier, explore_budgets, load_network, predict
from codonmesh.floorplan.design import fit
from codonmesh.flow import lut_count
from codonmesh.hdl.verilog import generate
from codonmesh.hdl.xilinx import count_luts
from codonmesh.model.netfile import network_bytes

pytestmark = pytest.mark.usefixtures("in_scratch_folder")
X = np.random.default_rng(0).random((400, 4)).round(3)
Y = (X[:, 0] + X[:, 1] > 1).astype(int) + (X[:, 2] > 0.6)


@pytest.fixture
def table(in_scratch_folder):
    np.savetxt("t.csv", np.column_stack([X, Y]), "%g", ",", header="a,b,c,d,class", comments="")
    return "t.csv"


@pytest.fixture
def quick_count(monkeypatch):
    """A count that needs no synthesis."""

    def count(network, features, exact=True):
        return 12 + 2 * network.levels[0].cns

    monkeypatch.setattr(lut_count, "budget_luts", count)


@pytest.mark.slow
def test_the_printed_count_is_the_designs_and_the_accuracy_the_hardwares(cli, table):
    options = ("--lut-budget", 70, "--features", 4, "--epochs", 60)
    report = cli("train", table, *options, "-o", "n.npz", "--json").json
    hardware = ChipOptions(direct=True, outputs="class", port="plain", features=4)
    assert 35 < report["luts"] == count_luts(generate(fit(load_network("n.npz"), hardware))) <= 70
    shown = predict("n.npz", table, features=4).summary()
    assert 0.8 < report["accuracy"] == shown["held_out_accuracy"]
    printed = cli("train", table, *options, "-o", "n.npz").out
    assert f"{report['luts']} of 6 inputs, by synthesis, with the encoder" in printed


def test_the_classifier_takes_a_budget_and_answers_as_its_hardware(quick_count):
    classifier = CodonClassifier(lut_budget=60, features=3, epochs=60).fit(X, Y)
    assert 48 <= classifier.luts_ <= 60 and classifier.score(X, Y) > 0.8
    rounded, exact = (predict(classifier.network_, X, features=bits) for bits in (3, None))
    assert (classifier.encode(X) == rounded.inputs.bits).all()
    assert (classifier.encode(X) != exact.inputs.bits).any()


@pytest.mark.slow
def test_a_sweep_writes_its_networks_its_table_and_its_plot(cli, table, quick_count, tmp_path):
    files = ("--csv", "s.csv", "--plot", "s.svg", "-o", "nets", "--jobs", 1, "--epochs", 40)
    report = cli("explore", table, "--lut-budgets", "60,5,24", *files, "--json").json
    assert report["too_small"] == [5]
    counts = [report[f"{part}_vectors"] for part in ("training", "validation", "test")]
    assert counts == [240, 60, 100]
    rows = list(csv.DictReader((tmp_path / "s.csv").read_text().splitlines()))
    assert [row["lut_budget"] for row in rows] == ["24", "60"]
    for row in rows:
        scored = predict(f"nets/budget-{row['lut_budget']}.npz", table).summary()
        assert float(row["test_accuracy"]) == scored["held_out_accuracy"]
        assert int(row["luts"]) == 12 + 2 * int(row["tables"]) <= int(row["lut_budget"])
        assert int(row["latency_clocks"]) > 0
    assert 0 < float(rows[0]["energy_nj"]) < float(rows[1]["energy_nj"])
    assert "Latency" in (tmp_path / "s.svg").read_text()
    assert "5 is too few" in cli("explore", table, "--lut-budgets", "5,24", *files).out


@pytest.mark.slow
def test_the_test_rows_change_nothing_but_the_test_accuracy(quick_count):
    right, wrong = (
        explore_budgets((X[:300], Y[:300]), [18, 60], test=rows, jobs=1, epochs=30)
        for rows in ((X[300:], Y[300:]), (X[300:] ** 1.2, (Y[300:] + 1) % 3))
    )
    for one, other in zip(right.points, wrong.points, strict=True):
        assert network_bytes(one.network) == network_bytes(other.network)
        assert right.row(one) == wrong.row(other) | {"test_accuracy": one.test_accuracy}
        assert one.test_accuracy > other.test_accuracy

    def best(*accuracies, **goal):
        points = [
            replace(right.points[0], luts=10 * at, validation_accuracy=each, test_accuracy=1 - each)
            for at, each in enumerate(accuracies)
        ]
        found = replace(right, points=points, validation_rows=100, **goal)
        return [points.index(point) for point in found.front], found.best and found.best.luts

    # The standard error of 0.9 on 100 rows is 0.03.
    assert best(0.86, 0.88, 0.87, 0.9) == ([0, 1, 3], 10)
    assert best(0.86, 0.88, 0.87, 0.9, min_accuracy=0.89)[1] == 30
    assert best(0.86, 0.88, min_accuracy=0.89)[1] is None


def test_class_weights_decide_the_sweep_and_a_constant_is_called_one(quick_count, cli):
    rare = (X[:, 0] > 0.9).astype(int)
    sweep = partial(explore_budgets, (X, rare), [30], jobs=1, epochs=30)
    found = sweep(class_weight="balanced")
    scored = predict(found.best.network, (X, rare)).summary()
    assert (found.measure, found.baseline) == ("mean recall", pytest.approx(0.5))
    assert found.evenness < 0.5 and scored["balanced_accuracy"] > 0.8
    unlearnable = np.column_stack([np.arange(400) % 7, np.arange(400) % 20 == 0])
    np.savez("rare.npz", x=unlearnable[:, :1], y=unlearnable[:, 1])
    shown = cli("explore", "rare.npz", "--lut-budgets", 20, "--jobs", 1, "--epochs", 30).out
    assert "no better than that; for a rare class" in shown


@pytest.mark.slow
def test_a_cluster_trains_the_same_networks(quick_count):
    settings = {"processes": False, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=1, protocol="tcp", **settings) as cluster:
        there = explore_budgets((X, Y), [5, 30], scheduler=cluster.scheduler_address, epochs=10)
    here = explore_budgets((X, Y), [5, 30], jobs=1, epochs=10)
    assert there.summary() == here.summary()
    assert network_bytes(there.best.network) == network_bytes(here.best.network)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("explore --lut-budgets 100", "needs labelled data"),
        ("explore digits --lut-budgets lots", "--lut-budgets must be like 100,200,500"),
        ("explore digits --lut-budgets 0", "--lut-budgets: the budget of LUTs must be at least 1"),
        ("explore digits --lut-budgets 100 --lanes 2", "--lanes does not apply with --lut-budgets"),
        ("explore digits --lut-budgets 100 --verify", "--verify does not apply"),
        ("explore digits --lut-budgets 100 --min-accuracy 95", "between 0 and 1"),
        ("explore --epochs 3", "--epochs applies only with --lut-budgets"),
        ("train digits -o n.npz --features 33", "past the limit of 32"),
    ],
)
def test_bad_options_are_refused(cli, arguments, message):
    assert message in cli(*arguments.split(), status=2).err
