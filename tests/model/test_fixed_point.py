"""Columns as codes of a few bits, against plain loops and against floating point."""

import math
from dataclasses import replace

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from codonmesh import (
    ChipOptions,
    InputError,
    Level,
    Network,
    export_verilog,
    from_trees,
    predict,
    train,
)
from codonmesh.model.dataset import Dataset, from_arrays
from codonmesh.model.encoding.encoder import BitRule, fit_encoder
from codonmesh.model.fixed_point import fixed_point
from codonmesh.model.metadata import to_extras

NAN, INF = np.nan, np.inf


def fixed(encoder, bits):
    level = Level([[[0]]], [[[0, 1]]])
    return fixed_point(Network(encoder.inputs, [level], extras=to_extras(encoder=encoder)), bits)


def imported(encoder):
    return replace(encoder, grain=np.empty(0), quantiles=np.empty(0))


def mixed(rows=400):
    """Whole numbers, decimals with gaps, a skewed column, categories with gaps, and a constant."""
    rng = np.random.default_rng(0)
    values = np.column_stack(
        [
            rng.integers(-90, 90, rows),
            rng.normal(20, 3, rows).round(1),
            rng.lognormal(0, 1, rows),
            rng.integers(5, size=rows),
            np.full(rows, 7),
        ]
    )
    values[:, [1, 3]] = np.where(rng.random((rows, 2)) < 0.1, NAN, values[:, [1, 3]])
    return Dataset(values, None, list("abcde"), {3: ["v", "z", "x", "w", "y"]})


@pytest.mark.parametrize("bits", [1, 2, 8, 32])
def test_the_word_and_the_bits_follow_the_stated_formula(bits):
    data = mixed()
    encoder = fit_encoder(data)
    point = fixed(encoder, bits)
    data.values[:3, 0], data.categories[3][0] = [INF, -INF, 1e308], "never seen"
    words, levels = point.encode(data), point.level + point.least[encoder.source]
    for row, word, found in zip(data.values.tolist(), words, point.input_bits(words), strict=True):
        codes = []
        for column, value in enumerate(row):
            if column == 3:
                name = "" if math.isnan(value) else data.categories[3][int(value)]
                codes.append([*"vwxyz", name].index(name))
                continue
            value = float(encoder.fill[column]) if math.isnan(value) else value
            place = (value - float(point.offset[column])) / float(point.step[column])
            # Only the first column is of whole numbers, some of them negative.
            least = -(2 ** (bits - 1)) * (column == 0 and bits >= 8)
            codes.append(math.floor(min(max(place, least), least + 2**bits - 1)))
        widths = [bits, bits, bits, max(3, bits), bits]
        spelt = [c >> n & 1 for c, width in zip(codes, widths, strict=True) for n in range(width)]
        assert word.tolist() == [*spelt, math.isnan(row[1]), math.isnan(row[3])]
        assert found.tolist() == [
            (codes[column] >= level, codes[column] == level, math.isnan(row[column]))[rule]
            for column, rule, level in zip(encoder.source, encoder.rule, levels, strict=True)
        ]


@pytest.mark.parametrize("knows_grain", [True, False])
def test_eight_bits_lose_nothing_of_coarse_columns_and_little_of_others(knows_grain):
    data = mixed()
    encoder = fit_encoder(data)
    point = fixed(encoder if knows_grain else imported(encoder), 8)
    changed = point.input_bits(point.encode(data)) != encoder.encode(data)
    assert not changed[:, ~np.isin(encoder.source, [2] if knows_grain else [1, 2])].any()
    assert changed.mean(axis=0).max() < 0.03


def test_pixels_go_in_as_they_are():
    pixels = np.random.default_rng(0).integers(256, size=(50, 4, 4), dtype=np.uint8)
    data = from_arrays(pixels).as_images((4, 4))
    words = fixed(fit_encoder(data), 8).encode(data)
    assert np.array_equal(np.packbits(words, axis=1, bitorder="little"), data.values)


@pytest.mark.parametrize("cuts", [[0.0], [0.0, 3.0, 200.0], [1e-9, 3e-9], [-1e6, 0.1, 0.2, 0.7]])
def test_a_value_on_an_imported_threshold_is_not_above_it(cuts):
    data = from_arrays(np.array(cuts)[:, None])
    encoder, _ = fit_encoder(data).with_thresholds(np.zeros(len(cuts), int), np.array(cuts))
    point = fixed(imported(encoder), 32)
    assert np.array_equal(point.input_bits(point.encode(data)), encoder.encode(data))


def test_infinities_in_training_leave_the_other_thresholds_alone():
    data = from_arrays(np.array([-INF, *np.linspace(0.01, 1, 12) ** 0.5, INF])[:, None])
    encoder = fit_encoder(data)
    point = fixed(encoder, 8)
    assert (point.input_bits(point.encode(data)) != encoder.encode(data)).sum() <= 2


def test_a_gap_flag_overrules_the_code():
    point = fixed(fit_encoder(mixed()), 8)
    codes = np.random.default_rng(0).integers(256, size=(20, 5))
    bits = point.input_bits(point.pack(codes, np.ones(codes.shape, bool)))
    flagged = np.isin(point.encoder.source, [1, 3])
    assert (bits == point.bits_of_gaps)[:, flagged].all()
    assert bits[:, point.encoder.rule == BitRule.MISSING].all()


def test_a_network_without_an_encoder_is_refused():
    with pytest.raises(InputError, match="needs a network with an encoder"):
        fixed_point(Network(1, [Level([[[0]]], [[[0, 1]]])]), 8)


def test_predict_gives_the_accuracy_of_the_hardware():
    x = np.random.default_rng(0).normal(size=(400, 2))
    rows = x, np.digitize(x.sum(axis=1), [-1, 0, 1])
    network = train(rows, epochs=5).network
    exact, coarse = (predict(network, rows, features=bits).summary() for bits in (None, 1))
    assert coarse["accuracy"] < coarse["unrounded_accuracy"] == exact["accuracy"]
    assert coarse["changed_by_rounding"] > 40
    assert "in floating point" in predict(network, rows, features=1).facts()["Rounding"]
    assert coarse["held_out_vectors"] == exact["held_out_vectors"]


def test_a_column_that_varies_little_round_a_whole_number_keeps_its_thresholds():
    data = Dataset(10_000 + np.random.default_rng(0).normal(0, 3e-4, (300, 1)))
    encoder = fit_encoder(data, 7)
    rounded = fixed(encoder, 12)
    assert (rounded.input_bits(rounded.encode(data)) == encoder.encode(data)).mean() > 0.99


def test_a_gap_whose_stand_in_lies_on_a_threshold_gives_the_bits_of_floating_point():
    encoder = fit_encoder(Dataset(np.arange(100.0)[:, None] % 2), 1)
    encoder = replace(encoder, fill=encoder.threshold.copy())
    rounded, gap = fixed(encoder, 8), Dataset(np.array([[NAN]]))
    assert rounded.input_bits(rounded.encode(gap)).tolist() == encoder.encode(gap).tolist() == [[0]]


def fields(point, data):
    """What the port is given for each column, read as its format says."""
    spans = zip(point.starts[:-1], point.widths, point.formats, strict=True)
    words, found = point.encode(data).astype(np.int64), []
    for start, width, format in spans:
        weights = 2 ** np.arange(width)
        weights[-1] *= -1 if format and format.is_signed else 1
        found.append(words[:, start : start + width] @ weights)
    return np.column_stack(found)


@pytest.mark.parametrize(
    ("format", "first", "end", "step"),
    [
        ("u8", 0, 256, 1),
        ("s16.6", -32768, 32768, 1 / 64),
        ("S4.5", -8, 8, 1 / 32),
        ("s1", -1, 1, 1),
    ],
)
def test_a_format_is_exact_for_every_value_that_it_holds(format, first, end, step):
    cuts = np.array([-INF, -600, -3.3, -1, -0.1, 0, 0.125, 0.5, 17, 254.5, 255, 511.99, 1e300, INF])
    data = from_arrays(np.arange(first, end)[:, None] * float(step))
    encoder, _ = fit_encoder(data).with_thresholds(np.zeros(len(cuts), int), cuts)
    point = fixed(encoder, format)
    assert fields(point, data)[:, 0].tolist() == list(range(first, end))
    assert np.array_equal(point.input_bits(point.encode(data)), data.values > cuts)


def test_a_flagged_gap_is_exact_though_no_reading_stands_for_it():
    encoder = fit_encoder(Dataset(np.array([[0.1], [0.2], [0.3], [NAN]])))
    point, gap = fixed(encoder, "u8"), Dataset(np.array([[NAN]]))
    assert (
        point.input_bits(point.encode(gap)).tolist() == encoder.encode(gap).tolist() == [[1, 0, 1]]
    )
    assert len(set(point.copies)) == 3


def test_columns_take_their_own_formats_by_name_or_number():
    point = fixed(fit_encoder(mixed()), {"a": "s8", 2: "u12.4", "c": 10, "e": "u3"})
    assert [each and str(each) for each in point.formats] == ["s8", "u12.4", None, None, "u3"]
    assert point.widths.tolist() == [8, 12, 10, 3, 3]


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ("f8", "neither a number of bits nor a format"),
        ("s33", "past the limit of 32"),
        ("u0", "at least 1"),
        (8.5, "whole number"),
        ({}, "names no column"),
        ({"*": 8, "z": "u8"}, "no column 'z'"),
        ({"*": 8, "a": "u8", 1: "s8"}, "column 'a' is given two formats"),
        ({"a": "u8", "b": "u8"}, "column 'c', 'e' has no format"),
    ],
)
def test_bad_features_are_named(features, message):
    with pytest.raises(InputError, match=message):
        fixed(fit_encoder(mixed()), features)


@pytest.mark.parametrize("knows_grain", [True, False])
@pytest.mark.parametrize("bits", [8, 12, 32])
def test_whole_numbers_that_fit_pass_unchanged(knows_grain, bits):
    data = Dataset(np.random.default_rng(0).integers([90, -128], [256, 128], (300, 2)) / 1.0)
    encoder = fit_encoder(data)
    point = fixed(encoder if knows_grain else imported(encoder), bits)
    assert np.array_equal(fields(point, data), data.values)
    assert np.array_equal(point.input_bits(point.encode(data)), encoder.encode(data))


@pytest.mark.parametrize(
    "values", [[100, 102, 110, 112], [100, 101, 110, 111], [100, 101, 110, 112]]
)
def test_an_import_that_read_bytes_takes_them_as_they_are(values, tmp_path):
    tree = DecisionTreeClassifier().fit(np.c_[values], [0, 1, 1, 0])
    network, data = from_trees(tree), Dataset(np.arange(256.0)[:, None])
    point = export_verilog(
        network, tmp_path, ChipOptions(direct=True, features=8)
    ).design.fixed_point
    assert np.array_equal(fields(point, data), data.values)
    assert "| 7:0 | number 1 | u8 |  |  |" in (tmp_path / "DATASHEET.md").read_text()
    found = predict(network, data.values, features=8).predicted
    assert found.tolist() == tree.predict(data.values).tolist()


@pytest.mark.parametrize("cuts", [[0.0], [0.5], [2.5, 5.0], [100.999996, 110.999996]])
def test_an_import_whose_thresholds_only_look_whole_keeps_its_fractions(cuts):
    data = from_arrays(np.arange(-300, 12_000)[:, None] / 100)
    encoder, _ = fit_encoder(data).with_thresholds(np.zeros(len(cuts), int), np.array(cuts))
    point = fixed(imported(encoder), 8)
    assert np.array_equal(point.input_bits(point.encode(data)), encoder.encode(data))
