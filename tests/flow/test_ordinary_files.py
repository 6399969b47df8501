"""The same table in other containers and spellings gives the same data."""

import gzip
import sys
import tracemalloc
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from codonmesh.flow.data import load_dataset
from codonmesh.flow.predict import predict
from codonmesh.flow.readers.graphs import read_graph
from codonmesh.flow.train import train
from codonmesh.model.errors import InputError, ToolError

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

FRAME = pd.DataFrame(
    {
        "size": [1.25, np.nan, 3.5, 4.0] * 3,
        "soil": ["clay", "wet sand", None] * 4,
        "sown": pd.date_range("2024-03-01", periods=12, freq="3D"),
        "y": [1, 2] * 6,
    }
)
ARFF = """% sown in spring, by hand
@relation plants
@attribute size numeric
@attribute soil {clay,'wet sand'}
@attribute sown date "yyyy-MM-dd"
@attribute y {1,2}
@data
""" + FRAME.to_csv(index=False, header=False, na_rep="?").replace("wet sand", "'wet sand'")


def titled_workbook(name):
    with pd.ExcelWriter(name) as book:
        pd.DataFrame(["Plants of 2024"]).to_excel(book, sheet_name="notes", index=False)
        FRAME.to_excel(book, sheet_name="data", index=False, startrow=2)
        book.sheets["data"]["A1"] = "Plants"


WRITERS = {
    "t.csv": lambda name: FRAME.to_csv(name, index=False),
    "t.csv.gz": lambda name: FRAME.to_csv(name, index=False),
    "t.parquet": FRAME.to_parquet,
    "indexed.parquet": FRAME.set_index(np.arange(12) % 5).to_parquet,
    "coded.parquet": FRAME.astype({"soil": "category", "y": "category"}).to_parquet,
    "t.xlsx": FRAME.to_excel,
    "titled.xlsx": titled_workbook,
    "t.arff": lambda name: Path(name).write_text(ARFF),
    "t.arff.gz": lambda name: Path(name).write_bytes(gzip.compress(ARFF.encode())),
}


def read(text, **options):
    Path("t.csv").write_text(text)
    return load_dataset("t.csv", **options)


def assert_is_the_frame(data):
    days = (FRAME.sown - pd.Timestamp("1970-01-01")).dt.days
    expected = np.column_stack([FRAME["size"], [0, 1, np.nan] * 4, days])
    assert np.array_equal(data.values, expected, equal_nan=True)
    assert (data.columns, data.categories) == (["size", "soil", "sown"], {1: ["clay", "wet sand"]})
    assert data.labels.tolist() == ["1", "2"] * 6


@pytest.mark.parametrize("name", WRITERS)
def test_every_container_gives_the_same_data(name):
    WRITERS[name](name)
    assert_is_the_frame(load_dataset(name))


def test_data_frames_give_the_same_data():
    for source in (FRAME, FRAME.convert_dtypes(), (FRAME.drop(columns="y"), FRAME.y)):
        assert_is_the_frame(load_dataset(source))


@pytest.mark.parametrize("name", ["t.csv.gz", "t.parquet", "t.xlsx", "t.arff"])
def test_a_container_that_is_cut_off_is_refused(name):
    WRITERS[name](name)
    Path(name).write_bytes(Path(name).read_bytes()[:60])
    with pytest.raises(InputError, match=f"{name}: .*(cut off|cannot be read)"):
        load_dataset(name)


@pytest.mark.parametrize(
    ("name", "module"), [("t.parquet", "pyarrow"), ("t.xlsx", "python_calamine")]
)
def test_a_missing_extra_is_named(monkeypatch, name, module):
    Path(name).touch()
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ToolError, match="the extra `tables`"):
        load_dataset(name)


DATES = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d.%m.%y", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y"]
DATES += ["%d-%m-%Y", "%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%A, %d %B %Y", "%d%b%Y"]
TIMES = ["", " %H:%M", "T%H:%M:%S.000Z", " %I:%M:%S %p", " %H:%M:%S+00:00"]


@pytest.mark.parametrize("time", TIMES)
@pytest.mark.parametrize("date", DATES)
def test_dates_are_days_since_1970_in_every_usual_spelling(date, time):
    moments = pd.date_range("2023-12-01", periods=30, freq="1613min" if time else "3D")
    data = read("when;y\n" + "".join(f"{each:{date}{time}};a\n" for each in moments))
    expected = (moments - datetime(1970, 1, 1)) / pd.Timedelta(days=1)
    assert np.abs(data.values[:, 0] - expected).max() < 1e-9


@pytest.mark.parametrize("form", ["%c", "%d/%b/%Y:%H:%M:%S +0000", "%Y%m%dT%H%M%S", "%F %T GMT"])
def test_times_as_logs_have_them(form):
    moments = pd.date_range("2023-05-20", periods=9, freq="30h")
    data = read("when;y\n" + "".join(f"{each:{form}};a\n" for each in moments))
    assert np.allclose(np.diff(data.values[:, 0]), 1.25)


def test_years_that_may_come_first_are_named():
    text = "when,y\n" + "".join(f"23-05-{day},a\n" for day in range(10, 20))
    with pytest.raises(InputError, match="'23-05-10' may have the year first"):
        read(text)
    assert np.diff(read(text, dates="year-first").values[:, 0]).tolist() == [1] * 9


def test_a_workbook_of_several_tables_needs_a_choice():
    with pd.ExcelWriter("t.xlsx") as book:
        FRAME.to_excel(book, sheet_name="small", index=False)
        pd.concat([FRAME] * 2).to_excel(book, sheet_name="large", index=False)
    with pytest.raises(InputError, match="each of the sheets 'small', 'large' holds a table"):
        load_dataset("t.xlsx")
    assert_is_the_frame(load_dataset("t.xlsx", sheet="small"))


def test_numbers_that_a_frame_holds_as_text_have_a_decimal_mark_too():
    frame = pd.DataFrame({"x": [f"{n},500" for n in range(1, 7)], "y": ["a", "b"] * 3})
    with pytest.raises(InputError, match="may have a decimal mark"):
        load_dataset(frame)
    assert load_dataset(frame, decimal="comma").values[:2].tolist() == [[1.5], [2.5]]
    assert load_dataset(frame.assign(x="$" + frame.x)).values[:2].tolist() == [[1500], [2500]]


def test_a_date_that_could_be_either_way_round_is_named():
    text = "when,y\n01/02/2024,a\n03/02/2024,b\n"
    with pytest.raises(InputError, match="column 'when': '01/02/2024' may have the day or the"):
        read(text)
    assert np.diff(read(text, dates="day-first").values[:, 0]) == 2
    assert np.diff(read(text + "03/02/2024,b\n" * 2000 + "03/13/2024,b\n").values[:2, 0]) == 60
    with pytest.raises(InputError, match=r"line 5, .*'03/13/2024' is not a day-first date"):
        read(text + "13/03/2024,a\n03/13/2024,b\n")


@pytest.mark.parametrize("words", ["1.2.10 1.3.11 2.1.12", "may june march", "10-19 20-29 5-9"])
def test_words_that_resemble_dates_are_categories(words):
    assert len(read("v,y\n" + "".join(f"{w},a\n" for w in words.split() * 3)).categories[0]) == 3


@pytest.mark.parametrize("word", ["<null>", "None", "-", "\\N", "unknown"])
def test_further_words_for_a_gap_among_numbers(word):
    data = read(f"a,b,y\n1.5,x,p\n{word},None,q\n2.5,x,p\n")
    assert np.isnan(data.values).tolist() == [[False] * 2, [True, False], [False] * 2]


def test_an_infinite_value_is_above_every_threshold():
    rows = [f"{n}.5,{'high' if n > 20 else 'low'}\n" for n in range(40)]
    Path("t.csv").write_text("rate,y\n" + "".join(rows) + "Infinity,high\n-inf,low\n" * 3)
    network = train("t.csv").network
    assert predict(network, [[np.inf], [-np.inf]]).inputs.bits.mean(axis=1).tolist() == [1, 0]


def test_na_is_a_class_among_codes_and_a_gap_among_words():
    assert read("x,y\n1,EU\n2,NA\n3,AS\n").labels.tolist() == ["EU", "NA", "AS"]
    assert read("x,y\n1,EU\n2,NA\n3,AS\n", missing="NA").labels.tolist() == ["EU", "", "AS"]
    assert read("x,y\n1,yes\n2,NA\n3,no\n").labels.tolist() == ["yes", "", "no"]


def test_a_separator_inside_cells_does_not_split_them():
    assert read("2,red;blue,2,a\n4,tan;blue,0,b\n" * 3).categories == {1: ["red;blue", "tan;blue"]}
    assert read("a:y\n1:p\n2:q\n", separator=":").columns == ["a"]


def test_a_quoted_cell_may_span_lines():
    data = read("address,y\n" + '"Unit 1, Block B\n# 2, Old Road",p\n' * 3)
    assert data.categories == {0: ["Unit 1, Block B\n# 2, Old Road"]}


def test_a_name_may_also_be_a_value_and_a_value_may_begin_with_a_hash():
    assert read("a,Rain,y\n" + "1,Dry,p\n2,Rain,q\n" * 4).columns == ["a", "Rain"]
    assert read("#ff0000,1,p\n#00ff00,2,q\n" * 4).categories == {0: ["#00ff00", "#ff0000"]}
    assert len(read("item,y\n" + "#2 pencil,p\n#note\n#10 envelope,q\n" * 4)) == 8


@pytest.mark.parametrize(
    "row", ["1,{},p", "1,w1,{}", "1,{0},p\n2,{0},q"], ids=["word", "label", "twice"]
)
def test_one_long_cell_costs_only_its_own_size(row):
    rows = [f"{n % 97},w{n % 200},{'pq'[n % 2]}" for n in range(6000)]
    Path("t.csv").write_text("\n".join(["a,note,y", *rows, row.format("x" * 12_000), *rows[:9]]))
    train("t.csv", codons=4, epochs=1)
    tracemalloc.start()
    try:
        predict(train("t.csv", codons=4, epochs=1).network, "t.csv", "p.csv")
        # Padding every row to that cell would take 288 MB.
        assert tracemalloc.get_traced_memory()[1] < 60 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "keys",
    [
        "x_train y_train x_test y_test",
        "X_train Y_train X_test Y_test",
        "train_images train_labels test_images test_labels",
    ],
)
@pytest.mark.parametrize("one_hot", [False, True])
def test_an_archive_may_bring_its_test_rows_and_one_hot_labels(cli, keys, one_hot):
    y = np.arange(90) % 3
    x = np.random.default_rng(0).random((90, 2)) + 5 * y[:, None]
    labels = np.eye(3)[y] if one_hot else y
    np.savez(
        "d.npz", **dict(zip(keys.split(), (x[:60], labels[:60], x[60:], labels[60:]), strict=True))
    )
    report = cli("train", "d.npz", "-o", "n", "--json").json
    sizes = [report[key] for key in ("training_vectors", "test_vectors", "accuracy", "classes")]
    assert sizes == [60, 30, 1, ["0", "1", "2"]]
    assert cli("eval", "n", "d.npz", "--json").json["vectors"] == 30


EDGE_LISTS = {
    "plain": "9 10 2\n10 11 1\n11 10 0.5\n",
    "commented": "# three arcs\n% by hand\n9\t10\t2\n10\t11\t1\n\n11\t10\t0.5\n",
    "a table": "Source;Target;Weight\n11;10;0,5\n9;10;2\n10;11;1\n",
    "NetworkX": "9 10 {'weight': 2}\n10 11 {}\n11 10 {'weight': 0.5}\n",
    "pandas": ",target,source,kind,weight\n0,10,9.0,a,2\n1,11,10,a,1\n2,10,11,b,0.5\n",
    "other names": "id_1 id_2 x\n9 10 2\n10 11 1\n11 10 0.5\n",
    "repeated": "from,to,w\n9,10\n9,10\n10,11\n11,10,0.5\n",
}


@pytest.mark.parametrize("form", EDGE_LISTS)
def test_an_edge_list_is_a_graph(form):
    Path("g.txt").write_text(EDGE_LISTS[form])
    graph, names = read_graph(Path("g.txt"))
    assert (names, graph.weights.toarray().tolist()) == (
        ["9", "10", "11"],
        [[2, 0, 0.5], [0, 1, 0]],
    )


def test_aoa_finds_the_same_indices_in_every_form_of_a_graph(cli):
    np.savez("g.npz", B=[[2], [0]], C=[[0, 0.5], [1, 0]], F=[1])
    Path("g.txt").write_text(EDGE_LISTS["plain"])
    io.mmwrite("g.mtx", sparse.coo_array([[0, 1, 0], [0.5, 0, 0], [2, 0, 0]]))
    reports = [
        cli("aoa", name, "--steps", 0, "--json").json for name in ("g.npz", "g.txt", "g.mtx")
    ]
    assert reports[0]["r"] == reports[1]["r"] == reports[2]["r"]
    assert reports[2]["vertices"] == ["3", "1", "2"]
    assert "input '9'" in cli("aoa", "g.txt").out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 1\n1 2 3 4\n2 0\n", "line 2 has 4 cells"),
        ("0 1 1\n1 2 -3\n", "line 2: the weight '-3'"),
        ("a,b,1\na,,1\n", "line 2 lacks its source or its target"),
        ("# nothing\n", "no arcs"),
        ("%%MatrixMarket matrix coordinate real general\n2 3 1\n1 1 1\n", "square, not 2 × 3"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1\n", "damaged"),
    ],
)
def test_a_bad_graph_is_refused(cli, text, message):
    Path("g.txt").write_text(text)
    assert message in cli("aoa", "g.txt", status=2).err
