import csv
import gzip
import struct

import numpy as np
import pytest
from naive import naive_run

from codonmesh.flow.data import load_inputs
from codonmesh.flow.train import train
from codonmesh.model.evaluate import evaluate
from codonmesh.model.metadata import metadata_of
from codonmesh.model.netfile import load_network

QUICK = ("--codons", 32, "--epochs", 30)
pytestmark = pytest.mark.usefixtures("in_scratch_folder")


def plants(count=200, seed=0):
    """A plant thrives if it is tall on clay, or short on sand."""
    rng = np.random.default_rng(seed)
    return [
        {
            "height": str(height),
            "soil": soil,
            "noise": str(rng.integers(5)),
            "fate": "thrives" if (height > 5) == (soil == "clay") else "=wilts()",
        }
        for height, soil in zip(
            rng.integers(1, 11, count), rng.choice(["clay", "sand"], count), strict=True
        )
    ]


def write(path, rows, columns=None, header=True):
    with open(path, "w", newline="") as file:  # noqa: PTH123
        writer = csv.DictWriter(file, columns or list(rows[0]), extrasaction="ignore")
        if header:
            writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture
def net(cli):
    cli("train", write("plants.csv", plants()), "-o", "net.npz", *QUICK)
    return "net.npz"


def test_two_levels_read_the_digits():
    trained = train("digits", hidden=256)
    assert trained.accuracy >= 0.97
    assert (trained.rows, len(trained.test)) == (1347, 450)
    hidden, output = trained.network.levels
    assert (hidden.tables.shape, hidden.entry_bits, output.cns) == ((256, 8, 16), 4, 10)
    assert (hidden.sharing, output.codons) == (16, 64)
    assert trained.network.extras["positions"].shape == (trained.network.state_bits, 2)
    assert trained.wire_length < 1.5


def test_the_accuracy_is_that_of_the_file_on_the_held_out_rows(cli):
    report = cli("train", "digits", "-o", "net.npz", "--codons", 4, "--bits", 2, "--json").json
    network = load_network("net.npz")
    inputs = load_inputs("digits", network)
    held = np.flatnonzero(np.unpackbits(network.extras["held_out"]))
    right = [naive_run(network, inputs.bits[r])[0][int(inputs.labels[r])] for r in held]
    assert report["accuracy"] == np.mean(right)
    assert report["table_bytes"] == 10 * 4 * 64 * 2 // 8
    again = cli("eval", "net.npz", "digits", "--json").json
    assert (again["vectors"], again["held_out_accuracy"]) == (1797, report["accuracy"])
    assert "includes the rows trained on" in cli("eval", "net.npz", "digits").out


def test_the_same_seed_gives_the_same_bytes(cli, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        cli("train", "digits", "-o", name, "--hidden", "16,16", "--epochs", 2, "--seed", seed)
    a, b, c = ((tmp_path / name).read_bytes() for name in "abc")
    assert a == b != c


def test_held_out_rows_do_not_shape_the_network():
    rows = plants()
    first = train(write("a.csv", rows), codons=8, epochs=2).network
    for row in np.flatnonzero(np.unpackbits(first.extras["held_out"])):
        rows[row] |= {"height": "1000", "soil": "peat"}
    second = train(write("b.csv", rows), codons=8, epochs=2).network
    assert np.array_equal(
        metadata_of(first).encoder.threshold, metadata_of(second).encoder.threshold
    )
    assert np.array_equal(first.levels[0].tables, second.levels[0].tables)


def test_columns_are_matched_by_name_and_predictions_are_written(cli, net, tmp_path):
    rows = [row | {"note": "x", "Soil ": row["soil"].upper()} for row in plants(40, seed=1)]
    write("new.csv", rows, ["fate", "note", "noise", "Soil ", "height"])
    report = cli("eval", net, "new.csv", "-o", "out.csv", "--json").json
    lines = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    expected = [row["fate"].replace("=", "'=") for row in rows]
    assert [line["predicted_class"] for line in lines] == expected
    thriving = expected.count("thrives")
    assert (report["accuracy"], report["confusion"]) == (1, [[40 - thriving, 0], [0, thriving]])
    assert "predictions (across)" in cli("eval", net, "new.csv", "-o", "out.csv").out


def test_new_rows_may_lack_labels_or_a_header(cli, net):
    rows = plants(1, seed=2)
    unlabelled = cli("eval", net, write("a.csv", rows, ["height", "soil", "noise"]), "--json").json
    assert unlabelled["vectors"] == 1 and "accuracy" not in unlabelled
    assert cli("eval", net, write("b.csv", rows, header=False), "--json").json["accuracy"] == 1


def test_gaps_and_novelties_are_counted(cli, net):
    rows = plants()
    rows[0]["height"], rows[1]["soil"], rows[2]["fate"], rows[3]["soil"] = "", "NA", "", "peat"
    rows[4]["fate"] = "eaten"
    report = cli("eval", net, write("new.csv", rows), "--json").json
    counts = [report[key] for key in ("missing_values", "unseen_categories", "unlabelled_rows")]
    assert counts == [2, 1, 1]
    assert report["labels"][-1] == "eaten" and np.sum(report["confusion"]) == 199
    report = cli("train", "new.csv", "-o", net, *QUICK, "--json").json
    assert (report["missing_values"], report["unlabelled_rows"]) == (2, 1)
    assert report["training_vectors"] + report["test_vectors"] == 199


def test_a_test_file_replaces_the_held_out_rows(cli):
    write("a.csv", plants()), write("b.csv", plants(30, 1), ["soil", "fate", "noise", "height"])
    report = cli("train", "a.csv", "--test", "b.csv", "-o", "n", *QUICK, "--json").json
    assert (report["training_vectors"], report["test_vectors"], report["accuracy"]) == (200, 30, 1)


def bars(count, seed):
    """Pictures of one bar: across for class 0, and down for class 1."""
    rng, x = np.random.default_rng(seed), np.zeros((count, 6, 6), np.uint8)
    y = rng.integers(2, size=count).astype(np.uint8)
    for picture, label in zip(x, y, strict=True):
        (picture.T if label else picture)[rng.integers(6)] = 200
    return x, y


def idx_folder(folder, suffix=""):
    folder.mkdir()
    for part, arrays in (("train", bars(120, 0)), ("t10k", bars(50, 1))):
        for name, array in zip(("images-idx3", "labels-idx1"), arrays, strict=True):
            content = struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape)
            content += array.tobytes()
            path = folder / f"{part}-{name}-ubyte{suffix}"
            path.write_bytes(gzip.compress(content) if suffix else content)
    return folder


@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_an_idx_folder_brings_its_own_test_data(cli, tmp_path, suffix):
    folder = idx_folder(tmp_path / "my bars", suffix)
    report = cli("train", folder, "-o", "n", *QUICK, "--json").json
    sizes = [report[key] for key in ("training_vectors", "test_vectors", "inputs", "accuracy")]
    assert sizes == [120, 50, 36, 1]
    assert cli("eval", "n", folder, "--json").json["vectors"] == 50
    images = folder / f"t10k-images-idx3-ubyte{suffix}"
    images.write_bytes(images.read_bytes()[:-20])
    assert "cut off" in cli("eval", "n", folder, status=2).err
    images.unlink()
    assert "no test images" in cli("eval", "n", folder, status=2).err


def test_an_idx_header_cannot_ask_for_all_the_memory(cli, tmp_path):
    folder = idx_folder(tmp_path / "bars")
    (folder / "train-images-idx3-ubyte").write_bytes(struct.pack(">HBB3I", 0, 8, 3, *[9999] * 3))
    assert "past the limit" in cli("train", folder, "-o", "n", status=2).err


def test_flat_rows_with_a_shape_train_as_pictures_do(cli):
    x, y = bars(80, 0)
    np.savez("square.npz", x=x, y=np.array(["across", "down"])[y])
    np.savez("flat.npz", x=x.reshape(80, -1), y=np.array(["across", "down"])[y])
    cli("train", "square.npz", "-o", "a", *QUICK)
    cli("train", "flat.npz", "-o", "b", "--image", "6x6", *QUICK)
    assert np.array_equal(load_network("a").levels[0].tables, load_network("b").levels[0].tables)
    np.savez("other.npz", x=x.reshape(80, 4, 9))
    assert "shape (6, 6), not (4, 9)" in cli("eval", "a", "other.npz", status=2).err


def test_a_plain_network_runs_on_a_file_of_bits(cli):
    np.savez("xor.npz", format=1, inputs=2, taps0=[[[0, 1]]], tables0=[[[-1, 2, 3, -4]]])
    np.save("bits.npy", [[0, 0], [0, 1], [1, 0], [1, 1]])
    assert cli("eval", "xor.npz", "bits.npy", "-o", "out.npz", "--json").json["vectors"] == 4
    with np.load("out.npz") as result:
        assert {key: array.ravel().tolist() for key, array in result.items()} == {
            "bits": [0, 1, 1, 0],
            "sums": [-1, 2, 3, -4],
            "cycles": [1, 1, 1, 1],
        }
    np.savez("two.npz", format=1, inputs=2, taps0=[[[0, 1]]], tables0=[[[-1, 2, 3, -4]]] * 2)
    assert "no single class" in cli("eval", "two.npz", "bits.npy", "-o", "o.csv", status=2).err
    write("two.csv", [{"a": 0, "b": 2}])
    assert "is 2.0, not 0 or 1" in cli("eval", "xor.npz", "two.csv", status=2).err


@pytest.mark.parametrize("select", ["aoa", "nearest", "random"])
def test_each_class_keeps_to_its_field(cli, select):
    options = ("--hidden", 0, "--fan-in", 12, "--select", select, "--epochs", 5, "--json")
    report = cli("train", "digits", "-o", "n", *options).json
    (level,) = load_network("n").levels
    assert level.fan_in.tolist() == [12] * 10
    assert report["accuracy"] > 0.2 and report["wire_length"] > 0


def test_memories_recall_their_patterns_and_their_targets(cli):
    rng = np.random.default_rng(0)
    patterns, targets = rng.integers(2, size=(4, 64)), rng.integers(2, size=(4, 8))
    np.save("p.npy", patterns), np.save("t.npy", targets)
    for extra, wanted in (((), patterns), (("--targets", "t.npy"), targets)):
        out = cli("train", "--memory", "p.npy", *extra, "--method", "least-squares", "-o", "n").out
        assert "4 patterns of 64 bits" in out
        assert np.array_equal(evaluate(load_network("n"), patterns).bits, wanted)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give either DATA"),
        ("digits --memory p.npy", "give either DATA"),
        ("digits --targets t.npy", "--targets applies only with --memory"),
        ("--memory p.npy --epochs 3", "--epochs does not apply to a memory"),
        ("absent.csv", "absent.csv: No such file"),
        ("digits --label x", "--label applies only to a CSV"),
        ("digits --no-header", "--header applies only to a CSV"),
        ("digits --method search", "gradient or hc"),
        ("digits --method hc --hidden 8", "--hidden does not apply to --method hc"),
        ("digits --luts 100 --bits 2", "--bits does not apply with --luts"),
        ("digits --output-codons 8", "does not apply without --hidden"),
        ("digits --hidden many", "--hidden must be like"),
        ("digits --hidden -3", "--hidden: the number of CNs must be at least 1"),
        ("digits --order 40", "--order: the order is 40, past the limit"),
        ("digits --codons 1000000 --order 16", "past the limit"),
        ("absent.csv --codons 1000000 --order 16", "past the limit"),
        ("absent.csv --hidden 1000000 --codons 100", "past the limit"),
        ("absent.csv --image 9999x9999", "past the limit"),
        ("--memory absent.npy --order 40", "past the limit"),
        ("--memory p.npy --codons 2 --redundancy 5", "--redundancy does not apply with --codons"),
        ("--memory p.npy --fan-in 2 --order 8", "more than the fan-in"),
        ("digits --luts 9", "fewer than the 10 classes"),
        ("digits --fan-in 5000", "fan-in is 5,000, more than the 192 input bits"),
        ("digits --holdout 1", "between 0 and 1"),
        ("digits --image 3x3", "needs 9 columns"),
        ("plants.csv --augment 1", "not pictures"),
        ("plants.csv --fan-in 8 --select nearest", "nearest"),
        ("one.csv", "label column 'fate': every label is 'thrives'"),
        ("prices.csv", "50 different labels in 50 rows"),
        ("plants.csv --test short.csv", "missing column 'soil'"),
        ("plants.csv --test bare.csv", "has no labels"),
        ("x.npz", "there is no y"),
    ],
)
def test_bad_requests_are_refused_and_write_nothing(cli, tmp_path, arguments, message):
    rows = plants(50)
    write("plants.csv", rows), write("one.csv", [row | {"fate": "thrives"} for row in rows])
    write("prices.csv", [row | {"fate": at * 1.5} for at, row in enumerate(rows)])
    (
        write("short.csv", rows, ["height", "noise", "fate"]),
        write("bare.csv", rows, list(rows[0])[:3]),
    )
    np.savez("x.npz", x=np.eye(4))
    assert message in cli("train", *arguments.split(), "-o", "net.npz", status=2).err
    assert not (tmp_path / "net.npz").exists()


def test_no_command_overwrites_the_users_data(cli, net, tmp_path):
    before = (tmp_path / "plants.csv").read_bytes()
    assert "exists" in cli("train", "plants.csv", "-o", "plants.csv", status=2).err
    assert "exists" in cli("eval", net, "plants.csv", "-o", "plants.csv", status=2).err
    assert "exists" in cli("eval", net, "plants.csv", "-o", net, status=2).err
    assert (tmp_path / "plants.csv").read_bytes() == before


def test_the_wrong_label_column_is_noticed(cli, net):
    assert "is --label right?" in cli("eval", net, "plants.csv", "--label", "soil", status=2).err


def test_a_score_on_the_training_rows_is_called_so(cli, net):
    report = cli("train", "plants.csv", "--test", "plants.csv", "-o", net, *QUICK).out
    assert "200 rows, the very ones trained on" in report
    other = write("other.csv", plants(seed=1))
    assert "rows not trained" in cli("train", "plants.csv", "--test", other, "-o", net, *QUICK).out


def test_a_label_in_front_is_not_taken_for_a_feature(cli):
    rows = [{"digit": row % 3, "ink": row % 3 * 9, "corner": 0} for row in range(30)]
    cli("train", write("named.csv", rows), "--label", "digit", "-o", "n", *QUICK)
    bare = write("bare.csv", rows, header=False)
    assert "give --label 1 or --label 3" in cli("eval", "n", bare, status=2).err
    assert cli("eval", "n", bare, "--label", 1, "--json").json["accuracy"] == 1


def test_files_as_numpy_users_write_them(cli):
    x, y = np.arange(40).reshape(20, 2), np.arange(20) // 10
    np.savez("capital.npz", X=x, y=y)
    cli("train", "capital.npz", "-o", "n", *QUICK)
    np.savetxt("hash.csv", np.column_stack([x, y]), delimiter=",", header="a,b,y")
    cli("train", "hash.csv", "-o", "n", *QUICK)
    assert cli("eval", "n", write("new.csv", [{"b": 1, "a": 0}]), "--json").json["vectors"] == 1


def test_a_memory_runs_on_its_own_pictures_and_has_no_accuracy(cli):
    pictures = np.random.default_rng(0).integers(2, size=(3, 4, 4))
    np.save("pictures.npy", pictures), np.savez("labelled.npz", x=pictures, y=[0, 1, 2])
    cli("train", "--memory", "pictures.npy", "-o", "n")
    cli("eval", "n", "pictures.npy", "-o", "out.npz")
    assert np.array_equal(np.load("out.npz")["bits"], pictures.reshape(3, 16))
    assert "accuracy" not in cli("eval", "n", "labelled.npz", "--json").json


def test_a_tiny_network_is_sized_in_bytes(cli, net):
    report = cli("train", "plants.csv", "-o", net, "--codons", 1, "--order", 2, "--bits", 1).out
    assert "2 CNs × 1 codon of order 2" in report
    assert "1 byte of tables" in report


def test_the_output_says_which_labels_were_used_or_that_none_were(cli, net):
    assert "the column 'fate'" in cli("train", "plants.csv", "-o", net, *QUICK).out
    bare = write("bare.csv", plants(3), ["height", "soil", "noise"])
    assert "no labels to score" in cli("eval", net, bare).out
