"""The same rows in every container and folder give the same data, to train on and to predict."""

import bz2
import json
import lzma
import sys
from datetime import timedelta
from pathlib import Path

import h5py
import networkx
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from PIL import Image
from pyarrow import parquet
from scipy import io, sparse
from sklearn.datasets import dump_svmlight_file, load_digits
from sklearn.tree import DecisionTreeClassifier

from codonmesh import from_trees, predict, save_network, train
from codonmesh.flow.data import has_test_part, load_dataset, load_inputs
from codonmesh.flow.readers.graphs import read_graph
from codonmesh.model.errors import InputError, ToolError

RNG = np.random.default_rng(0)
Y = RNG.permutation(np.arange(120) % 3)
X = (RNG.normal(size=(120, 3)) + 2 * Y[:, None] * [1, 0, 0]).round(3)
X[::7, 1] = 0
FRAME = pd.DataFrame(X, columns=["a", "b", "c"]).assign(kind=Y)
WORDS = np.array(["run", "sit", "walking"])[Y]
TREE = DecisionTreeClassifier(random_state=0).fit(X, Y)


pytestmark = pytest.mark.usefixtures("in_scratch_folder")


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def hdf5(name, **arrays):
    with h5py.File(name, "w") as file:
        file.update(arrays)


def matlab_73(name):
    with h5py.File(name, "w", userblock_size=512) as file:
        for key, array in {"X": X, "Y": Y[:, None]}.items():
            file.create_dataset(key, data=array.T).attrs["MATLAB_class"] = np.bytes_("double")
    with Path(name).open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def parquet_parts(name):
    write(f"{name}/_SUCCESS", "")
    for part in range(12):
        FRAME[10 * part : 10 * part + 10].to_parquet(f"{name}/part-{part}.parquet")


def text_parts(name):
    write(f"{name}/README.md", "Two days")
    write(f"{name}/day9.csv", FRAME[:50].rename(columns={"kind": "label"}).to_csv(index=False))
    later = FRAME[50:].iloc[:, ::-1].rename(columns={"kind": "label"})
    write(f"{name}/day10.csv", later.to_csv(index=False))


def with_headings(*rows):
    body = FRAME.to_csv(index=False, header=False).splitlines()
    return lambda name: write(name, "\n".join([*rows, *body[:60], *rows, *body[60:]]))


def libsvm(name):
    dump_svmlight_file(X, Y, name, zero_based=False)


TOA5 = [
    '"TOA5","Site","CR300","1"',
    '"a","b","c","kind"',
    '"V","Deg C","%",""',
    '"Avg","","Max","Smp"',
]
WRITERS = {
    "units.csv": with_headings("a,b,c,kind", "g,m/s2,-,"),
    "logger.dat": with_headings(*TOA5),
    "t.csv.bz2": lambda name: write(name, bz2.compress(FRAME.to_csv().encode())),
    "t.jsonl": lambda name: FRAME.to_json(name, orient="records", lines=True),
    "t.jsonl.xz": lambda name: write(
        name, lzma.compress(FRAME.to_json(orient="records", lines=True).encode())
    ),
    "t.json": lambda name: FRAME.to_json(name, orient="records", indent=2),
    "nested.jsonl": lambda name: write(
        name,
        "\n".join(
            json.dumps({"x": x, "y": y}) for x, y in zip(X.tolist(), Y.tolist(), strict=True)
        ),
    ),
    "list.jsonl": lambda name: write(name, f"// by hand\n{FRAME.to_json(orient='records')}\n"),
    "t.libsvm": libsvm,
    "a9a": libsvm,
    "from_zero.svm": lambda name: dump_svmlight_file(X, Y, name),
    "t.mat": lambda name: io.savemat(name, {"X": X, "Y": Y}),
    "sparse.mat": lambda name: io.savemat(name, {"data": sparse.csc_array(X), "labels": Y}),
    "by_column.mat": lambda name: io.savemat(name, {"x": X.T, "y": np.eye(3)[Y].T}),
    "new.mat": matlab_73,
    "t.h5": lambda name: hdf5(name, x=X, y=Y),
    "parts.parquet": parquet_parts,
    "days": text_parts,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_container_gives_the_rows_in_their_order(name):
    WRITERS[name](name)
    data = load_dataset(name)
    assert np.array_equal(data.values, X)
    assert data.labels.tolist() == list(map(str, Y))
    assert predict(from_trees(TREE), name).accuracy == 1


@pytest.mark.parametrize("name", ["t.jsonl", "t.json", "t.mat", "t.h5", "t.csv.bz2", "t.jsonl.xz"])
def test_a_file_that_is_cut_off_is_refused(name):
    WRITERS[name](name)
    write(name, Path(name).read_bytes()[:-50])
    with pytest.raises(InputError, match=f"^{name}: it is cut off"):
        load_dataset(name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.wav", b"RIFF\x10\0\0\0\0WAVE"),
        ("t.pkl", b"\x80\x04\x95\xff"),
        ("t.xml", "<rows>\n<row/>\n</rows>"),
        ("t.ts", "@problemName Demo\n@data\n" + "1,2,3:a\n2,2,3:b\n" * 9),
        ("sounds/run/1.wav", b"RIFF"),
    ],
)
def test_an_unknown_kind_gets_the_list_of_kinds(name, content):
    write(name, content)
    with pytest.raises(InputError, match=r"kinds are read: .*libsvm.*HDF5.*folders"):
        load_dataset(Path(name).parts[0])


def test_a_missing_extra_is_named(monkeypatch):
    hdf5("t.h5", x=X, y=Y)
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(ToolError, match="the extra `hdf5`"):
        load_dataset("t.h5")


def test_matlab_has_words_in_cells_or_padded():
    for words in (WORDS, WORDS.astype(object)):
        io.savemat("t.mat", {"X": X, "gnd": words})
        assert load_dataset("t.mat", label="gnd").labels.tolist() == WORDS.tolist()


def test_a_key_may_hold_groups_and_test_data_need_not_have_it():
    who = np.array([b"ann", b"bob", b"cy", b"di"])[np.arange(90) % 4]
    arrays = {"train/x": X[:90], "train/y": Y[:90], "train/who": who}
    hdf5("t.h5", **arrays, **{"test/x": X[90:], "test/y": Y[90:]})
    assert load_dataset("t.h5", group="who").groups["who"].tolist() == [n % 4 for n in range(90)]
    assert has_test_part("t.h5")
    assert train("t.h5", group="who", keep=1).accuracy > 0.5
    with pytest.raises(InputError, match="there is no key 'site'"):
        load_dataset("t.h5", group="site")


def test_libsvm_rows_may_lack_the_first_and_last_columns_of_training():
    dump_svmlight_file(X, Y, "t.svm")
    network = train("t.svm").network
    expected = load_inputs(np.array([[0, 1.5, 0]]), network).bits
    assert np.array_equal(load_inputs(write("new.svm", "1 1:1.5\n"), network).bits, expected)
    with pytest.raises(InputError, match="count from 1, but those of training from 0"):
        load_inputs(write("new.svm", "1 1:1.5 3:1\n"), network)
    with pytest.raises(InputError, match="reads 3 columns"):
        load_inputs(write("new.svm", "1 1:1.5 2:1\n"), from_trees(TREE))


def test_a_key_that_few_records_have_is_not_the_label():
    rows = [{"size": n / 2, "kind": "ab"[n % 2]} for n in (3, 1, 4, 2)]
    rows[0]["note"] = "first"
    assert load_dataset(write("t.json", json.dumps(rows))).label == "kind"


def test_a_parquet_folder_may_have_a_folder_for_each_value():
    FRAME.assign(kind=WORDS).to_parquet("t", partition_cols=["kind"])
    data, order = load_dataset("t"), np.argsort(Y, kind="stable")
    assert np.array_equal(data.values, X[order])
    assert data.labels.tolist() == WORDS[order].tolist()


@pytest.mark.parametrize("header", [True, False])
def test_a_table_for_each_class(header):
    for word in set(WORDS):
        write(f"t/{word}.csv", FRAME.iloc[word == WORDS, :3].to_csv(index=False, header=header))
    data, order = load_dataset("t"), np.argsort(Y, kind="stable")
    assert np.array_equal(data.values, X[order])
    assert data.labels.tolist() == WORDS[order].tolist()
    network = train("t").network
    assert predict(network, "t").accuracy == predict(network, (X, WORDS)).accuracy > 0.6
    one_table = FRAME.iloc[:, :3].assign(label=WORDS)
    assert predict(network, one_table).accuracy == predict(network, "t").accuracy
    trained = train(one_table.rename(columns={"label": "state"})).network
    assert load_inputs("t", trained, "state" if header else None).labels.tolist() == sorted(WORDS)
    assert predict(network, "t/sit.csv").accuracy is None
    write("t/sit.csv", Path("t/sit.csv").read_text() + "1,oops,2\n")
    with pytest.raises(InputError, match=f"sit.csv, line {41 + header}, .*'oops'"):
        load_dataset("t")


@pytest.mark.parametrize(
    ("names", "columns", "message"),
    [
        (["run/1.csv", "run/2.csv", "sit/1.csv"], 3, "as recordings do"),
        (["run_1.csv", "run_2.csv", "sit_1.csv"], 3, "are numbered"),
        (["ann.csv", "bob.csv"], 4, "either the files' names or column 'kind'"),
    ],
)
def test_other_folders_of_tables_are_not_taken_for_classes(names, columns, message):
    for name in names:
        write(f"t/{name}", FRAME.iloc[:, :columns].to_csv(index=False))
    with pytest.raises(InputError, match=message):
        load_dataset("t")


def test_train_is_a_class_beside_others_and_a_part_beside_test():
    for name in ("t/bus", "t/train"):
        write(f"{name}.csv", FRAME.iloc[:, :3].to_csv(index=False))
    assert set(load_dataset("t").labels) == {"bus", "train"}
    write("u/train.csv", FRAME[:90].to_csv(index=False))
    write("u/test.csv", FRAME[90:].to_csv(index=False))
    assert (len(load_dataset("u")), len(load_inputs("u", from_trees(TREE)))) == (90, 30)


def test_a_recording_in_json_is_not_taken_for_a_row():
    write("t/run.json", json.dumps({"payload": {"values": X.tolist()}}))
    with pytest.raises(InputError, match="must be a list of records"):
        load_dataset("t")


def save_pictures(folder, pictures, labels, mode="L"):
    for n, (pixels, label) in enumerate(zip(pictures, labels, strict=True)):
        Path(folder, label).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).convert(mode).save(f"{folder}/{label}/{n}.png")


def test_a_folder_of_pictures_for_each_class():
    pictures = (RNG.integers(60, size=(120, 6, 8)) + 90 * Y[:, None, None]).astype(np.uint8)
    save_pictures("t/train", pictures[:90], WORDS[:90])
    save_pictures("t/test", pictures[90:], WORDS[90:], "RGBA")
    write("t/train/run/.DS_Store", "")
    data, order = load_dataset("t"), np.argsort(Y[:90], kind="stable")
    assert data.image == (6, 8)
    assert np.array_equal(data.values, pictures[order].reshape(90, -1))
    trained = train("t")
    assert trained.accuracy == 1
    for _ in range(2):
        assert set(predict(trained.network, "t/test/sit", "p.csv").predicted) == {"sit"}
    assert predict(trained.network, min(Path("t/test/run").iterdir())).predicted == ["run"]
    Image.new("L", (5, 5)).save("t/train/sit/odd.png")
    with pytest.raises(InputError, match=r"odd\.png: it is 5 × 5 pixels, but .* is 8 × 6"):
        load_dataset("t")


def test_arff_is_read_as_weka_reads_it():
    text = (
        "@relation\tdemo % a comment\n@attribute\tx\tinteger [0,1]\n"
        "@attribute day date \"MM.dd.yyyy 'at' HH\" % American\n"
        "@attribute 'the kind'{ low, '5% up'} % low is under 100\n@data\n"
        "0.25\t'01.02.1970 at 12'\tlow % first\n0.5, ?, '5% up'\n0.125,'02.01.1970 at 00',low\n"
    )
    data = load_dataset(write("t.arff", text))
    np.testing.assert_array_equal(data.values, [[0.25, 1.5], [0.5, np.nan], [0.125, 31]])
    assert (data.label, data.labels.tolist()) == ("the kind", ["low", "5% up", "low"])
    with pytest.raises(InputError, match=r"row 3, column 'day': '13.01.1970 at 00' is not a date"):
        load_dataset(write("t.arff", text.replace("02.01", "13.01")))


def test_long_durations_and_times_in_nanoseconds():
    hours = [6, 36, 2400, -12]
    book = openpyxl.Workbook()
    for row in [("took", "y"), *((timedelta(hours=h), "ab"[h > 9]) for h in hours)]:
        book.active.append(row)
    book.save("t.xlsx")
    assert load_dataset("t.xlsx").values.ravel().tolist() == [0.25, 1.5, 100, -0.5]
    ticks = [h * 3600 * 10**9 + 1 for h in (12, 6, 18)]
    kinds = [pa.time64("ns"), pa.timestamp("ns"), pa.timestamp("ns", "Europe/Oslo")]
    columns = {str(kind): pa.array(ticks, kind) for kind in kinds}
    parquet.write_table(pa.table({**columns, "y": list("aba")}), "t.parquet")
    assert load_dataset("t.parquet").values.T.tolist() == [[0.5, 0.25, 0.75]] * 3


@pytest.mark.parametrize("label", [None, "kind"])
def test_a_last_column_of_file_names_is_an_identifier(label):
    names = [f"{n}_{word}" for n, word in enumerate(WORDS)]
    FRAME.assign(**{"image name": names}).to_csv("t.csv", index=False)
    data = load_dataset("t.csv", label=label)
    assert (data.label, data.columns) == ("kind", ["a", "b", "c"])


def test_a_network_without_names_finds_the_label_or_asks():
    frame = FRAME.assign(c=Y[::-1] % 2, kind=Y % 2)
    network = from_trees(DecisionTreeClassifier().fit(frame.to_numpy()[:, :3], Y % 2))
    first = frame[["kind", "a", "b", "c"]]
    assert predict(network, first.rename(columns={"kind": "label"})).accuracy == 1
    assert predict(from_trees(TREE), FRAME[["kind", "a", "b", "c"]]).accuracy == 1
    for header in (True, False):
        first.to_csv("t.csv", index=False, header=header)
        with pytest.raises(InputError, match="looks as much like the label"):
            predict(network, "t.csv")
        assert predict(network, "t.csv", label=1).accuracy == 1


def test_dates_with_full_stops_keep_the_order_of_training():
    months, days = RNG.integers(1, 13, 200), RNG.integers(1, 29, 200)
    rows = [
        f"{m:02}.{d:02}.2024,{'late' if m > 6 else 'early'}"
        for m, d in zip(months, days, strict=True)
    ]
    network = train(write("t.csv", "\n".join(["day,season", *rows])), keep="day").network
    assert predict(
        network, write("new.csv", "day\n01.11.2024\n11.02.2024\n")
    ).predicted.tolist() == ["early", "late"]


def test_arrays_have_the_gaps_of_tables():
    x = np.where(RNG.random(X.shape) < 0.2, -999.9, X)
    pd.DataFrame(x, columns=list("abc")).assign(y=Y).to_csv("t.csv", index=False)
    np.savez("t.npz", x=x.astype(np.float32), y=Y)
    for name in ("t.csv", "t.npz"):
        network = train(name, missing=-999.9).network
        for each in ("t.csv", "t.npz", x):
            assert load_inputs(each, network).missing == (x == -999.9).sum()


@pytest.mark.parametrize(
    ("labels", "missing", "kept"),
    [
        ([-1, 0, 1], -1, {"-1", "0", "1"}),
        ([-1, 1, 1], -1, {"-1", "1"}),
        ([-999, 0, 1], -999, {"", "0", "1"}),
        (["-1", "a", "b"], -1, {"", "a", "b"}),
    ],
)
def test_a_code_for_gaps_drops_no_class(labels, missing, kept):
    y = np.array(labels)[Y]
    for data in (FRAME.assign(kind=y), (X, y)):
        assert set(load_dataset(data, missing=missing).labels) == kept
        assert set(load_inputs(data, train(data, missing=missing).network).labels) == kept


@pytest.mark.parametrize("kind", ["gml", "graphml", "gexf", "pajek"])
def test_graphs_from_drawing_tools_are_those_of_an_edge_list(kind):
    arcs = [("a", "b", 2.0), ("b", "c", 0.5), ("c", "b", 3.0)]
    graph, name = networkx.DiGraph(), "g." + kind.replace("pajek", "net")
    graph.add_weighted_edges_from(arcs)
    getattr(networkx, f"write_{kind}")(graph, name)
    (ours, names), (listed, _) = (
        read_graph(Path(name)),
        read_graph(Path(write("g.txt", "\n".join(" ".join(map(str, arc)) for arc in arcs)))),
    )
    assert names == ["a", "b", "c"]
    assert (ours.weights != listed.weights).sum() == 0


def test_aoa_takes_inputs_as_eval_does(cli):
    x, y = load_digits(return_X_y=True)
    save_network(from_trees(DecisionTreeClassifier(random_state=0).fit(x, y)), "net.npz")
    hdf5("digits.h5", x=x)
    named, stored, none = (
        cli("aoa", "net.npz", "--steps", 0, "--json", *inputs).json["lambda"]
        for inputs in (["--inputs", "digits"], ["--inputs", "digits.h5"], [])
    )
    assert named == stored != none


def test_a_matlab_struct_is_refused_with_how_to_save_it(tmp_path):
    io.savemat(tmp_path / "data.mat", {"data": {"x": np.eye(4), "y": [0, 1, 0, 1]}})
    with pytest.raises(InputError, match="data is a struct; save its fields"):
        load_dataset(tmp_path / "data.mat")
