"""The accuracy that `train` prints is one that new rows would get, and what is there is learned."""

import numpy as np
import pandas as pd
import pytest

from codonmesh.flow.data import load_dataset
from codonmesh.flow.predict import predict
from codonmesh.flow.train import train
from codonmesh.model.errors import InputError
from codonmesh.model.metadata import metadata_of

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


def noise(rows=200, columns=4, seed=0):
    """Sorted by class, and with nothing to learn."""
    values = np.random.default_rng(seed).normal(size=(rows, columns)).round(3)
    frame = pd.DataFrame(values).add_prefix("f")
    return frame.assign(y=np.repeat(["a", "b"], rows // 2))


def signal(rows=120, seed=0):
    frame = noise(rows, 2, seed)
    return frame.assign(f0=frame.f0 + 12 * (frame.y == "b"))


def saved(frame, name="data.csv", **options):
    frame.to_csv(name, index=False, **options)
    return name


@pytest.mark.parametrize("columns", [1, 4])
@pytest.mark.parametrize("numbered", [False, True])
def test_copies_of_a_row_stay_on_one_side(columns, numbered):
    frame = pd.concat([noise(columns=columns)] * 4, ignore_index=True)
    trained = train(frame.reset_index(names="id") if numbered else frame)
    held = np.unpackbits(trained.network.extras["held_out"], count=800).reshape(4, 200)
    assert (held == held[0]).all() and 180 < held.sum() < 220
    assert trained.accuracy < 0.7


def test_copies_are_known_with_fewer_digits_or_with_dates_of_their_own():
    x, y = np.random.default_rng(0).normal(size=(60, 3)), np.arange(60) % 2
    assert train(x, y, test=(x.astype(np.float32), y), codons=1).copies == 60
    stamped = pd.concat([noise()] * 4).sample(frac=1, random_state=0)
    stamped["at"] = pd.date_range("2024-01-01", periods=800)
    flags = np.tile(np.random.default_rng(0).integers(2, size=(250, 11)), (4, 1))
    for trained in (train(stamped, label="y"), train(flags[:, 1:], flags[:, 0])):
        assert trained.accuracy < 0.7


def test_the_label_is_not_learned_from_itself():
    frame = noise()
    assert train(frame, frame.y, codons=1).skipped == ["y"]
    twice = frame.assign(target=(frame.y == "a") * 1).rename(columns={"y": "label"})
    assert train(twice, codons=1).skipped == ["label"]


def test_rows_of_few_possible_values_may_repeat_on_both_sides():
    x = np.random.default_rng(0).integers(2, size=(400, 4))
    y = x.sum(axis=1) % 2
    assert train(x, y).accuracy == 1
    tested = train(x[:300], y[:300], test=(x[300:], y[300:]))
    assert (tested.accuracy, tested.copies, tested.scores.rows) == (1, 0, 100)


def test_test_rows_that_were_trained_on_are_counted_and_not_scored(cli):
    frame = noise().assign(colour=["red", "green", None, "blue"] * 50)[lambda f: sorted(f)]
    fresh = noise(40, seed=1).assign(colour="amber")
    mixed = pd.concat([frame[::2].query("colour != 'blue'"), fresh])
    arguments = ("train", saved(frame), "-o", "n", "--test")
    report = cli(*arguments, saved(mixed, "mixed.csv"), "--json").json
    assert (report["test_rows_trained_on"], report["test_vectors"]) == (100, 40)
    assert report["accuracy"] == predict("n", fresh).accuracy
    report = cli(*arguments, saved(frame[::3], "part.csv"), "--json").json
    assert report["accuracy"] is None and report["tested_on_training_rows"]
    assert "all 67 test rows were trained on" in cli(*arguments, "part.csv").out


COUNTS = {
    "from 1": np.arange(1, 201),
    "down": np.arange(900, 700, -1),
    "with rows removed": np.sort(np.random.default_rng(0).choice(500, 200, replace=False)),
    "twice each": np.arange(200) // 2,
}


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize(("place", "header"), [(0, False), (2, True), (5, False), (5, True)])
def test_a_column_that_counts_the_rows_is_left_out(count, place, header):
    frame = noise()
    frame.insert(place, "n", COUNTS[count])
    label = "y" if header else 5 + (place < 5)
    data = load_dataset(saved(frame, header=header), label if count == "twice each" else None)
    assert data.skipped == ["n" if header else f"column {place + 1}"]
    assert np.array_equal(data.values, noise().iloc[:, :4]) and set(data.labels) == {"a", "b"}


def test_a_shuffled_count_in_an_array_is_left_out_of_new_rows_too():
    order = np.random.default_rng(0).permutation(120)
    x = np.column_stack([signal().f1, np.arange(120), signal().f0])[order]
    trained = train(x, signal().y[order])
    assert trained.summary()["unused_columns"][0] == "column 2"
    assert predict(trained.network, (x, signal().y[order])).accuracy == 1


@pytest.mark.parametrize(
    ("name", "values", "left_out"),
    [
        ("PassengerId", np.arange(200) ** 2, True),
        ("patient_id", np.arange(200) // 4 * 17, True),
        ("Order No", np.arange(200) * 1000, True),
        ("customerID", [f"{n * 37}-{'KLMNP'[n % 5]}X{'QR'[n % 2]}" for n in range(200)], True),
        ("ticket", [f"XY {n}" if n % 4 else 5000 + 7 * n for n in range(200)], True),
        ("invoice_id", [*range(0, 1990, 10), "C17"], True),
        ("shop_id", np.arange(200) % 5, False),
        ("heat_index", np.arange(200) * 7 % 40, False),
        ("hour", np.arange(200) % 24, False),
        ("amount_paid", np.arange(200) * 7919 % 10007, False),
        ("age", np.sort(np.random.default_rng(0).integers(18, 99, 200)), True),
        ("time", np.arange(200) * 0.02, True),
        ("ms", np.arange(200) * 20, True),
        ("lipid", np.arange(200) * 0.37, True),
        ("day", pd.date_range("2024-01-01", periods=200), True),
        ("born", pd.to_datetime(np.arange(200) ** 3 % 9973, unit="D"), False),
    ],
)
def test_identifiers_are_told_from_measurements(name, values, left_out):
    frame = noise()
    frame.insert(1, name, values)
    assert load_dataset(saved(frame)).skipped == [name] * left_out
    assert load_dataset("data.csv", keep=name).skipped == []


def test_a_table_of_nothing_but_a_count_is_refused():
    with pytest.raises(InputError, match=r"beside 'n', which only identifies the rows.*`keep`"):
        train(pd.DataFrame({"n": range(40), "y": np.arange(40) // 20}))


@pytest.mark.parametrize("name", ["label", "Class", "TARGET"])
def test_a_column_named_as_labels_are_is_the_label(name):
    frame = signal().rename(columns={"y": name})[[name, "f0", "f1"]].assign(smoker=[0, 1] * 60)
    assert load_dataset(saved(frame)).label == name
    assert load_dataset("data.csv", "smoker").label == "smoker"


def test_two_columns_named_as_labels_are_need_a_choice():
    with pytest.raises(InputError, match="each of 'class', 'target' may be the label"):
        load_dataset(pd.DataFrame({"class": [0, 1], "target": [0, 1], "x": [1.5, 2.5]}))


def test_the_scores_are_those_of_a_plain_count(cli):
    frame = noise(400).assign(y=["a"] * 280 + ["b"] * 80 + ["c"] * 40)
    frame["f0"] += 1.5 * (frame.y == "b")
    report = cli("train", saved(frame), "-o", "n", "--json").json
    held = frame[np.unpackbits(np.load("n")["held_out"], count=400) == 1]
    right = held.y == predict("n", held).predicted
    assert report["recall"] == pytest.approx(right.groupby(held.y).mean().to_dict())
    assert (report["accuracy"], report["majority_accuracy"]) == (right.mean(), 0.7)
    again = cli("eval", "n", saved(held, "held.csv"), "--json").json
    assert (again["recall"], again["majority_accuracy"]) == (report["recall"], 0.7)


def test_a_network_that_learned_nothing_is_called_so(cli):
    verdict = "no better than always answering 'a'"
    assert verdict in cli("train", saved(noise()), "-o", "n").out
    assert verdict in cli("eval", "n", saved(noise(seed=1))).out
    assert "no better" not in cli("train", saved(signal()), "-o", "n").out


@pytest.mark.parametrize(("rows", "rare"), [(2000, 40), (2000, 8), (16_000, 12)])
def test_a_rare_class_that_is_plain_to_see_is_found(rows, rare):
    x, y = np.random.default_rng(0).normal(20, 2, size=(rows, 2)), np.arange(rows) < rare
    x[y, 0] += 70
    trained = train(x, y)
    assert predict(trained.network, (x, y)).accuracy == 1


@pytest.mark.parametrize("options", [{}, {"luts": 60}, {"hidden": 16}, {"method": "hc"}], ids=str)
def test_one_useful_column_in_a_thousand_is_found(options):
    x = np.random.default_rng(0).normal(size=(240, 1000))
    trained = train(x, x[:, 617] > 0, **options)
    assert trained.accuracy > 0.95
    network = trained.network
    assert np.unique(network.levels[0].taps).tolist() == list(range(network.inputs))
    idle = set(range(1000)) - set(metadata_of(network).encoder.source.tolist())
    assert trained.summary()["unused_columns"] == [f"column {at + 1}" for at in sorted(idle)]


def test_balanced_weights_raise_the_rare_class(cli):
    frame = noise(1200).assign(y=["common"] * 1100 + ["rare"] * 100)
    frame["f0"] += 1.5 * (frame.y == "rare")
    fresh = noise(2000, seed=1).assign(y="rare", f0=lambda rows: rows.f0 + 1.5)
    recalls = []
    for options in ((), ("--class-weight", "balanced")):
        cli("train", saved(frame), "-o", "n", "--codons", 64, *options)
        recalls.append(predict("n", fresh).accuracy)
    assert recalls[1] > recalls[0] + 0.08
    assert "must be balanced" in cli("train", "x", "-o", "n", "--class-weight", "x", status=2).err


@pytest.mark.parametrize("shape", [(10, 1), (1, 10), (2, 5), (5, 2, 1)])
def test_a_table_with_further_axes_is_still_a_table(shape):
    x = np.random.default_rng(0).normal(size=(200, 10)) * 10.0 ** np.arange(10)
    y = x[:, 0] + x[:, 1] / 10 > 0
    flat, folded = train(x, y), train(x.reshape(-1, *shape), y)
    assert np.array_equal(flat.network.levels[0].tables, folded.network.levels[0].tables)
    assert (flat.taken_for, folded.taken_for) == ("table", "channels")


def test_windows_of_sensors_are_not_pictures():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 12, 6)).cumsum(axis=1)
    x[0, 0, 0], y = np.nan, x[:, 11, 2] > 0
    for scales in (1, [1000, 50, 0.001, 1, 1, 9]):
        trained = train(x[1:] * scales, y[1:])
        assert trained.accuracy > 0.9 and "channels of 12 × 6" in repr(trained)
    assert predict(trained.network, x * scales).inputs.missing == 1
    with pytest.raises(InputError, match=r"shape \(12, 6\), not \(6, 12\)"):
        predict(trained.network, x.transpose(0, 2, 1))


def test_untapped_pixels_are_dropped_and_whole_pictures_of_bits_still_serve():
    x, y = np.zeros((60, 12, 12), np.uint8), np.arange(60) % 2
    for at, picture in enumerate(x):
        (picture.T if y[at] else picture)[at % 7 + 2 : at % 7 + 5, at % 5 : 10] = 255
    trained = train(x, y, codons=4)
    assert trained.taken_for == "pictures" and trained.network.inputs <= 24
    np.save("bits.npy", x // 255)
    assert np.array_equal(*(predict(trained.network, each).result.sums for each in (x, "bits.npy")))


def test_one_output_with_a_threshold_is_two_classes(cli):
    np.savez("xor.npz", format=1, inputs=2, taps0=[[[0, 1]]], tables0=[[[-1, 0, 0, -1]]])
    x = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    np.savez("data.npz", x=x, y=[0, 1, 1, 1])
    for _ in range(2):
        report = cli("eval", "xor.npz", "data.npz", "-o", "p.csv", "--json").json
    assert (report["accuracy"], report["confusion"]) == (0.75, [[1, 0], [1, 2]])
    assert pd.read_csv("p.csv").predicted_class.tolist() == [0, 1, 1, 0]
    assert predict("xor.npz", (x, x[:, 0] != x[:, 1])).accuracy == 1
