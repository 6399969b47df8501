"""`codonmesh learn` and `codonmesh.learn`, as users call them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from naive import naive_lessons
from sklearn.datasets import load_digits, make_hastie_10_2
from sklearn.ensemble import HistGradientBoostingClassifier

import codonmesh
from codonmesh import InputError, Learning, Level, Network, learn, load_network, predict
from codonmesh.flow.data import load_inputs
from codonmesh.model.learning import rule
from codonmesh.model.learning.defaults import ready_to_learn
from codonmesh.model.memory import balanced_codes
from codonmesh.model.metadata import metadata_of
from codonmesh.model.netfile import network_bytes

pytestmark = pytest.mark.usefixtures("in_scratch_folder")
X, Y = load_digits(return_X_y=True)
NAMES = np.array(["low", "mid", "top"])


def readings(rows, seed, drift=0.0):
    rng = np.random.default_rng(seed)
    kind = rng.integers(3, size=rows)
    level = 20 + 3 * kind + rng.normal(size=rows) / 2 + drift
    return pd.DataFrame({"level": level, "hum": rng.normal(size=rows), "state": NAMES[kind]})


@pytest.fixture(scope="module")
def sensor():
    return codonmesh.train(readings(300, 0), codons=12, order=3, wiring="random").network


@pytest.fixture(scope="module")
def digits():
    return codonmesh.train(X[:600], Y[:600], codons=64, epochs=20).network


def test_the_command_teaches_a_csv_by_the_rule_and_its_file_works(cli, sensor):
    codonmesh.save_network(sensor, "net.npz")
    rows = readings(60, 1, drift=2).sort_values("state")
    rows.iloc[:, ::-1].to_csv("new.csv", index=False)
    given = "--bits", 5, "--margin", 9, "--move-one-in", 3, "--seed", 4
    said = cli(
        "learn", "net.npz", "new.csv", "-o", "out.npz", *given, "--test", "new.csv", "--json"
    )
    inputs = load_inputs(rows, sensor)
    classes = np.searchsorted(NAMES, inputs.labels)
    tables, *_, updated = naive_lessons(sensor, Learning(5, 9, 3, 4), inputs.bits, classes)
    assert np.array_equal(load_network("out.npz").levels[0].tables, tables)
    assert said.json["updates"] == sum(updated) and said.json["seen_before"]
    for key, net in (("accuracy", "out.npz"), ("accuracy_before", "net.npz")):
        assert said.json[key] == cli("eval", net, "new.csv", "--json").json["accuracy"]
    assert "try --interleave" in cli("learn", "net.npz", "new.csv", "-o", "out.npz", *given).out


def test_a_network_recovers_from_drift(sensor):
    learned = learn(sensor, readings(1500, 1, drift=-2), test=readings(300, 2, drift=-2))
    assert learned.before.accuracy < 0.6 and learned.accuracy > 0.9


@pytest.mark.parametrize("by_class", [False, True])
def test_more_of_the_same_data_helps_in_any_order(digits, by_class):
    rows = 600 + (np.argsort(Y[600:1300]) if by_class else np.arange(700))
    learned = learn(digits, (X[rows], Y[rows]), test=(X[1300:], Y[1300:]))
    assert learned.accuracy > learned.before.accuracy and learned.interleaved == by_class


def test_random_taps_ignore_the_labels_and_learn_from_blank():
    first, second = (
        codonmesh.train(X[:600], y, test=(X[:600], y), wiring="random", method="hc").network
        for y in (Y[:600], Y[600:1200])
    )
    learned = [
        learn(each, (X[:1300], Y[:1300]), test=(X[1300:], Y[1300:]), blank=True)
        for each in (first, second)
    ]
    assert np.array_equal(*(predict(each.network, X).result.sums for each in learned))
    assert learned[0].accuracy > 0.88 and not learned[0].network.levels[0].bias.any()


def test_two_sittings_with_the_same_settings_equal_one(digits):
    half = learn(digits, (X[:700], Y[:700]), "half.npz", bits=5, seed=3)
    once = learn(digits, (X, Y), bits=5, move_one_in=half.learning.move_one_in, seed=3).network
    assert network_bytes(learn("half.npz", (X[700:], Y[700:])).network) == network_bytes(once)


def test_data_in_parts_is_taught_from_one_and_scored_on_the_other(digits):
    np.savez("parts.npz", x_train=X[:90], y_train=Y[:90], x_test=X[900:], y_test=Y[900:])
    learned = learn(digits, "parts.npz")
    assert (learned.lessons, learned.scores.rows) == (90, len(X) - 900)


def test_rows_that_were_taught_no_longer_count_as_held_out(digits):
    rows = X[:600], Y[:600]
    assert "held_out_accuracy" in predict(digits, rows).summary()
    assert "held_out_accuracy" not in predict(learn(digits, rows, bits=4).network, rows).summary()


def test_scores_on_rows_that_were_trained_on_or_taught_say_so(digits):
    trained, first, second, new = (
        (X[rows], Y[rows]) for rows in np.split(np.arange(len(X)), [600, 1100, 1700])
    )
    learned = learn(digits, first, test=new)
    network = learn(learned.network, second).network
    for rows in (trained, first, second):
        assert "includes the rows trained on" in str(predict(network, rows))
        assert "includes the rows trained on" in str(learn(network, rows))
        assert learn(network, new, test=rows).seen_before
    assert not (learned.seen_before or predict(network, new).summary()["seen_before"])
    assert not (learn(network, new).seen_before or learn(network, trained, blank=True).seen_before)
    assert not predict(learn(network, new, blank=True).network, first).seen_before
    assert len(metadata_of(network).taught_rows) == 1024


def test_rows_without_labels_are_left_out_and_new_classes_refused(sensor):
    rows = readings(20, 1)
    rows.loc[:2, "state"] = None
    assert learn(sensor, rows).summary().items() >= {"lessons": 17, "unlabelled_rows": 3}.items()
    rows.loc[5, "state"] = "burst"
    with pytest.raises(InputError, match="no class 'burst'"):
        learn(sensor, rows)


def test_lessons_mostly_of_one_class_are_no_reason_to_learn_faster():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=4000)
    x = rng.normal(size=(4000, 6)) + 0.5 * y[:, None]
    network = codonmesh.train(x[:600], y[:600], codons=8, epochs=20).network
    usual = rule.learning_of(ready_to_learn(network))
    for others, absent in ((0, ("0",)), (150, ())):
        rows = np.r_[np.flatnonzero(y), np.flatnonzero(y == 0)[:others]]
        learned = learn(network, (x[rows], y[rows]))
        assert replace(learned.learning, lessons=0) == usual and learned.absent_classes == absent
        assert ("No lessons of" in str(learned)) == bool(absent)


def test_imported_trees_gain_from_more_of_the_same_data():
    x, y = make_hastie_10_2(6000, random_state=1)
    trees = HistGradientBoostingClassifier(max_iter=15, max_depth=4).fit(x[:1000], y[:1000])
    ready = ready_to_learn(codonmesh.from_trees(trees))
    learned = learn(ready, (x[1000:3000], y[1000:3000]), test=(x[3000:], y[3000:]))
    assert learned.accuracy > learned.before.accuracy


def test_a_lone_cn_learns_two_classes():
    lone, rows = Network(2, [Level([[[0, 1]]], [[[0] * 4]])]), [[0, 0], [0, 1], [1, 0], [1, 1]]
    learned = learn(lone, (rows, [0, 1, 1, 0]), passes=2).network
    assert codonmesh.evaluate(learned, rows).bits.ravel().tolist() == [0, 1, 1, 0]


def test_a_memory_learns_more_than_counting_holds_and_knows_its_patterns(cli):
    patterns = balanced_codes(30, 64, np.random.default_rng(0))
    np.save("all.npy", patterns.reshape(-1, 8, 8))
    counted = cli(
        "train", "--memory", "all.npy", "--method", "hc", "--fan-in", 32, "-o", "hc.npz", "--json"
    )
    noisy = "--noise", 0.05, "--passes", 40
    said = cli("learn", "hc.npz", "all.npy", "--blank", *noisy, "-o", "out.npz", "--json").json
    assert said["exact"] > 0.9 > 0.75 > counted.json["exact"] and said["scored_on"] == "probes"
    half = learn("hc.npz", patterns, blank=True, noise=0.05, passes=15).network
    whole = learn(half, patterns, noise=0.05, passes=25).network
    assert network_bytes(whole) == network_bytes(load_network("out.npz"))
    first = learn("hc.npz", patterns[:4], blank=True).network
    held = metadata_of(learn(first, patterns[2:7]).network).memory
    assert np.array_equal(held.patterns, patterns[:7]) and held.picture == (8, 8)


def test_a_memory_learns_other_targets():
    rng = np.random.default_rng(0)
    patterns, old, new = (rng.integers(2, size=(6, bits)) for bits in (40, 9, 9))
    memory = codonmesh.train_memory(patterns, old, method="hc").network
    assert learn(memory, patterns, targets=new, blank=True, passes=5).accuracy > 0.95
    with pytest.raises(InputError, match="6 rows, but 5 targets"):
        learn(memory, patterns, targets=new[1:])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"data": X}, "no labels to learn from"),
        ({"test": X}, "`test` has no labels"),
        ({"bits": 17}, "`bits`: .* past the limit of 16"),
        ({"margin": -1}, "`margin`: .* at least 0"),
        ({"move_one_in": 0}, "`move_one_in`: .* at least 1"),
        ({"passes": 0}, "`passes`: .* at least 1"),
        ({"noise": 0.5}, "below 0.5"),
        ({"targets": np.ones((len(X), 10))}, "must have one 1"),
    ],
)
def test_bad_options_are_refused_and_nothing_is_written(digits, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        learn(digits, **{"data": (X, Y), "output": "out.npz", **options})
    assert not list(tmp_path.iterdir())


def test_what_cannot_learn_is_refused(digits):
    (level,) = digits.levels
    for changes, message in (
        ({"winners": 10}, "always fires"),
        ({"tables": level.tables / 2}, "must hold integers"),
    ):
        with pytest.raises(InputError, match=message):
            learn(replace(digits, levels=[replace(level, **changes)]), (X, Y))


@pytest.mark.slow
def test_an_exports_verilog_learns_what_the_model_does(cli, sensor):
    codonmesh.save_network(sensor, "net.npz")
    readings(80, 1, drift=2).to_csv("new.csv", index=False)
    cli("verilog", "net.npz", "--learning", "--mesh", "1x1", "--lanes", 1, "-o", "chip")
    for options in ([], ["--blank", "--margin", 7, "--move-one-in", 3, "--passes", 2]):
        lessons = "learn", "net.npz", "new.csv", "--test", "new.csv", "--json", *options
        model = cli(*lessons, "-o", "model.npz").json
        chip = cli(*lessons, "-o", "chip.npz", "--rtl", "chip").json
        assert Path("chip.npz").read_bytes() == Path("model.npz").read_bytes()
        assert (chip["mismatches"], chip["accuracy"]) == (0, model["accuracy"])
        assert chip["clocks"] > 12 * chip["lessons"] and model["clocks"] is None
    cli("verilog", "net.npz", "--mesh", "1x1", "-o", "fixed")
    refusal = cli("learn", "net.npz", "new.csv", "-o", "x.npz", "--rtl", "fixed", status=2).err
    assert "fixed cannot learn" in refusal


@pytest.mark.slow
def test_verilog_that_differs_from_the_model_writes_no_network(cli, sensor, monkeypatch):
    codonmesh.export_verilog(sensor, "chip", codonmesh.ChipOptions("1x1", 1, learning=True))
    readings(80, 1, drift=2).to_csv("new.csv", index=False)
    monkeypatch.setattr(rule, "_UP_AND_DOWN", np.array([1, 0]))
    said = cli("learn", "chip", "new.csv", "-o", "out.npz", "--rtl", "chip", status=1).out
    assert "DIFFERS" in said and not Path("out.npz").exists()
