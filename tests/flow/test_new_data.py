"""New data is read as the training data was, and each prediction can be matched to its row."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from codonmesh.flow.predict import predict
from codonmesh.flow.train import train
from codonmesh.model.errors import InputError
from codonmesh.model.files import CSV_DIGESTS

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


def write(name, *lines):
    Path(name).write_text("\n".join(lines) + "\n")
    return name


def trained_on(header, rows, **options):
    return train(write("old.csv", *[header] * bool(header), *rows), codons=16, **options).network


def classes(network, *lines, **options):
    return predict(network, write("new.csv", *lines), **options).predicted.tolist()


@pytest.mark.parametrize("marks", [",.", ".,"])
def test_the_decimal_mark_is_that_of_training(marks):
    swap = str.maketrans(",.", marks)
    rows = [f"{n * 41.07:,.2f};{'big' if n > 24 else 'small'}".translate(swap) for n in range(99)]
    network = trained_on("amount;y", rows)
    assert classes(network, "amount;y", "2,500;".translate(swap), "300;") == ["big", "small"]
    # A file that shows its own mark is believed.
    other = "2500,25;" if marks == ",." else "2500.25;"
    assert classes(network, "amount;y", other) == ["big"]


@pytest.mark.parametrize(("form", "expected"), [("%d/%m/%Y", "early"), ("%m/%d/%Y", "late")])
def test_the_order_of_day_and_month_is_that_of_training(form, expected):
    days = pd.date_range("2024-01-01", periods=360)
    network = trained_on(
        "day,y", [f"{d:{form}},{'late' if d.month > 6 else 'early'}" for d in days]
    )
    assert classes(network, "day", "11/02/2024", "2024-11-30", "3 Feb 2031") == [
        expected,
        "late",
        "late",
    ]


def test_words_for_gaps_and_units_are_those_of_training():
    rows = [f"{n % 20 + 0.5} kg,full" if n % 3 else "-999,empty" for n in range(90)]
    network = trained_on("load,y", rows, missing="-999")
    assert classes(network, "load", "-999.0", "3 kg", "4") == ["empty", "full", "full"]
    with pytest.raises(InputError, match="line 2, column 'load': '3 lb' is not in the unit 'kg'"):
        classes(network, "load", "3 lb")


def test_a_class_named_na_stays_a_class():
    network = trained_on(
        "x,region", [f"{n % 3 + n / 999},{['EU', 'NA', 'AS'][n % 3]}" for n in range(60)]
    )
    assert predict(network, write("new.csv", "x,region", "1.01,NA")).accuracy == 1


def test_short_words_and_truth_values_may_be_spelt_otherwise():
    rows = [
        f"{n % 2 == 1},{'MF'[n % 3 == 0]},{'Yes' if n % 2 and n % 3 else 'No'}" for n in range(60)
    ]
    network = trained_on("on,sex,y", rows)
    again = predict(network, write("new.csv", "on,sex,y", "1,m,yes", "0,m,no", "TRUE,f,NO"))
    assert (again.accuracy, again.inputs.unseen) == (1, 0)
    with pytest.raises(InputError, match="column 'sex' holds '0', '1' here, but 'F', 'M' in"):
        classes(network, "on,sex", "1,0", "1,1")


def test_one_hot_labels_stand_for_the_classes_in_order():
    y = np.arange(60) % 3
    x = y[:, None] + np.random.default_rng(0).random((60, 2)) / 2
    network = train(x, y + 1).network
    assert predict(network, (x, np.eye(3)[y])).accuracy == 1
    assert np.array_equal(predict(network, x).predicted, y + 1)
    assert train(x, pd.get_dummies(np.array(list("pqr"))[y])).test.classes.tolist() == list("pqr")


def test_rows_of_flags_are_never_taken_for_their_bits():
    x = np.random.default_rng(0).integers(2, size=(300, 3))
    x[:, 0], x[::9, 2] = 0, 2
    network = train(x, x[:, 1] + x[:, 2], codons=32).network
    flags = x[x[:, 2] < 2]
    assert np.unique(network.levels[0].taps).size == network.inputs == 4
    assert np.array_equal(predict(network, flags).predicted, flags.sum(axis=1))


def test_labels_with_a_final_full_stop_are_the_same_labels():
    network = trained_on("x,y", [f"{n + 0.5},{'>9K' if n > 20 else '<=9K'}" for n in range(40)])
    assert predict(network, write("new.csv", "x,y", "1,<=9K.", "35,>9K.")).accuracy == 1


@pytest.mark.parametrize(
    "lines",
    [
        ["501,1.5,0.3,low", "502,35.5,0.3,high"],
        ["501,1.5,0.3", "502,35.5,0.3"],
        ["1.5,0.3,low", "35.5,0.3,high"],
        ["1.5,0.3", "35.5,0.3"],
    ],
    ids=["whole", "no label", "no count", "neither"],
)
@pytest.mark.parametrize("header", ["", "id,x,z,y"])
def test_without_names_the_label_and_the_count_may_each_be_absent(lines, header):
    rows = [
        f"{n},{n * 7 % 40 + 0.5},0.{n % 7},{'high' if n * 7 % 40 > 20 else 'low'}"
        for n in range(80)
    ]
    assert classes(trained_on(header, rows), *lines) == ["low", "high"]


@pytest.mark.parametrize("factor", [1 / 255, 255])
def test_pictures_on_another_scale_are_refused(factor):
    x = (
        np.random.default_rng(0).integers(60, size=(40, 4, 4))
        + 180 * (np.arange(40) % 2)[:, None, None]
    )
    network = train(x, np.arange(40) % 2).network
    for rows in (x, x[:1]):
        with pytest.raises(InputError, match=r"the values are on another scale.*`any_scale=True`"):
            predict(network, rows * factor)
    assert len(predict(network, x * factor, any_scale=True).predicted) == 40
    assert len(predict(network, np.zeros((1, 4, 4))).predicted) == 1


def test_one_column_in_other_units_is_refused_but_an_outlier_is_not(cli):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(2, 9, (200, 3)), columns=["kg", "cm", "age"])
    frame["y"] = frame.kg + frame.cm + frame.age > 16
    frame.to_csv("old.csv", index=False)
    frame.assign(kg=frame.kg * 1000).to_csv("new.csv", index=False)
    cli("train", "old.csv", "-o", "n")
    assert "column 'kg' is on another scale" in cli("eval", "n", "new.csv", status=2).err
    assert "--any-scale" in cli("train", "old.csv", "--test", "new.csv", "-o", "n", status=2).err
    cli("eval", "n", "new.csv", "--any-scale")
    assert len(predict("n", frame[:1].assign(kg=9000)).predicted) == 1
    with pytest.raises(InputError, match="another scale"):
        predict("n", frame[["kg", "cm", "age"]][:1] / 1000)


@pytest.fixture
def network():
    rows = [
        f"P{n},{n * 7 % 40 + 0.5},0.{n % 7},{'high' if n * 7 % 40 > 20 else 'low'}"
        for n in range(80)
    ]
    return trained_on("PartId,x,z,y", rows)


def test_every_row_gets_its_line_with_its_identifier(network):
    lines = ["x,z,PartId", ",,", "1,0.1,=A7", "?,?,B8", ",,", "39,0.1,007", ",,", ""]
    predict(network, write("new.csv", *lines), "p.csv")
    written = pd.read_csv("p.csv", dtype=str, keep_default_na=False)
    assert written.row.tolist() == list("12345")
    assert written.PartId.tolist() == ["", "'=A7", "B8", "", "007"]
    assert written.predicted_class[[1, 4]].tolist() == ["low", "high"]


EDITS = {
    "a further column": lambda p: p.assign(checked="yes"),
    "a column in between": lambda p: pd.concat(
        [p.iloc[:, :2], p.row.rename("n"), p.iloc[:, 2:]], axis=1
    ),
    "a further sum": lambda p: p.assign(sum_all=-9999),
    "a corrected class": lambda p: p.assign(predicted_class="low"),
    "a corrected label": lambda p: p.assign(label=["high", *p.label[1:]]),
    "the first rows": lambda p: p[:5],
    "every label": lambda p: p.assign(label=p.label[::-1].tolist()),
    "a sum": lambda p: p.assign(sum_low=p.sum_low + (p.row == 1)),
    "chosen rows": lambda p: p[p.predicted_class == "high"],
}


@pytest.mark.parametrize("edit", EDITS)
def test_predictions_that_were_edited_are_not_overwritten(network, edit):
    for _ in range(2):
        predict(network, "old.csv", "p.csv")
    EDITS[edit](pd.read_csv("p.csv")).to_csv("p.csv", index=False)
    before = Path("p.csv").read_bytes()
    with pytest.raises(InputError, match=r"p\.csv was edited"):
        predict(network, "old.csv", "p.csv")
    assert Path("p.csv").read_bytes() == before


def test_labels_that_were_added_to_predictions_are_not_overwritten(network):
    predict(network, write("new.csv", "x,z", "1,0.1", "39,0.1"), "p.csv")
    written = pd.read_csv("p.csv")
    written.insert(2, "label", ["low", "high"])
    written.to_csv("p.csv", index=False, lineterminator="\r\n")
    for data in ("new.csv", "old.csv"):
        with pytest.raises(InputError, match="was edited"):
            predict(network, data, "p.csv")


def test_unedited_predictions_give_way_to_others_and_need_no_record_for_a_rerun(network):
    predict(network, write("new.csv", "x,z", "1,0.1"), "p.csv")
    predict(network, "old.csv", "p.csv")
    assert len(pd.read_csv("p.csv")) > 1
    Path(CSV_DIGESTS).unlink()
    with pytest.raises(InputError, match="no record"):
        predict(network, "new.csv", "p.csv")
    predict(network, "old.csv", "p.csv")
    predict(network, "new.csv", "p.csv")
    assert len(pd.read_csv("p.csv")) == 1
