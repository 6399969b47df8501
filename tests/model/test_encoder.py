import json
from dataclasses import replace

import numpy as np
import pytest

from codonmesh.model.data.holdout import hold_out
from codonmesh.model.dataset import Dataset, class_codes, class_names, from_arrays
from codonmesh.model.encoding.encoder import fit_encoder
from codonmesh.model.encoding_guide import describe_encoding, encoding_description
from codonmesh.model.errors import InputError
from codonmesh.model.metadata import metadata_of, to_extras
from codonmesh.model.network import Level, Network

NAN = np.nan


def carrying(encoder, classes=("no", "yes")):
    level = Level(np.zeros((1, 1, 1), int), np.zeros((2, 1, 2), int), winners=1)
    return Network(
        encoder.inputs, [level], 1, to_extras(encoder=encoder) | {"classes": np.array(classes)}
    )


def pictures(x):
    return from_arrays(x).as_images(np.shape(x)[1:])


def mixed(names=("size", "soil")):
    values = np.array([[1, 0], [2, 1], [NAN, 0], [4, 1], [4, NAN], [4, 2]])
    return Dataset(values, None, names, {1: ["clay", "sand", "seen once"]})


def test_numbers_categories_and_gaps_give_the_bits_worked_out_on_paper():
    # Above 1.5, above 3, missing; clay, sand, missing. The median of the sizes is 4.
    assert fit_encoder(mixed()).encode(mixed()).tolist() == [
        [0, 0, 0, 1, 0, 0],
        [1, 0, 0, 0, 1, 0],
        [1, 1, 1, 1, 0, 0],
        [1, 1, 0, 0, 1, 0],
        [1, 1, 0, 0, 0, 1],
        [1, 1, 0, 0, 0, 0],
    ]


def test_thresholds_cut_a_column_into_even_shares():
    data = from_arrays(np.random.default_rng(0).lognormal(size=(1600, 1)))
    ones = fit_encoder(data).encode(data).sum(axis=0)
    assert np.abs(ones - np.arange(1500, 0, -100)).max() <= 1


def test_a_column_that_is_mostly_zero_still_resolves_the_rest():
    data = from_arrays(np.r_[np.zeros(900), np.arange(1, 101)][:, None])
    assert fit_encoder(data).inputs >= 9


def test_bits_stay_as_they_are():
    bits = np.array([[0, 1, 1, 0], [1, 1, 0, 0]])
    assert np.array_equal(fit_encoder(from_arrays(bits)).encode(from_arrays(bits)), bits)


def test_ink_gets_one_bit_and_shades_several():
    rng = np.random.default_rng(0)
    ink = 200 * rng.integers(2, size=(20, 5, 5)) + rng.integers(20, size=(20, 5, 5))
    assert np.array_equal(
        fit_encoder(pictures(ink)).encode(pictures(ink)), ink.reshape(20, -1) >= 200
    )
    assert fit_encoder(pictures(rng.integers(256, size=(200, 5, 5)))).inputs == 7 * 25


@pytest.mark.parametrize("channels_first", [False, True])
def test_a_bit_sits_at_its_pixel(channels_first):
    x = np.zeros((2, 6, 7, 3))
    x[0, 4, 2] = 1
    data = pictures(np.moveaxis(x, 3, 1) if channels_first else x)
    encoder = fit_encoder(data)
    assert encoder.positions()[encoder.encode(data)[0] == 1].tolist() == [[4, 2]] * 3


def test_the_description_alone_is_enough_to_encode():
    data, encoder = mixed(), fit_encoder(mixed())
    guide = json.loads(json.dumps(encoding_description(carrying(encoder))))

    def bit(test, row):
        column, value = guide["columns"][test["column"]], row[test["column"]]
        if "above" in test:
            return (column["fill"] if value is None else value) > test["above"]
        return value == test["equals"] if "equals" in test else value is None

    rows = [[1, "clay"], [2, "sand"], [None, "clay"], [4, "sand"], [4, None], [4, "seen once"]]
    expected = [[bit(test, row) for test in guide["bits"]] for row in rows]
    assert encoder.encode(data).tolist() == expected
    assert guide["classes"] == ["no", "yes"]


def test_names_stay_text_in_the_markdown():
    network = carrying(fit_encoder(mixed(["a|b\n# c", "`<b>`"])), ["[x](y)", "z"])
    lines = describe_encoding(network).splitlines()
    assert "| 0 to 1 | `a\\|b\\n# c` | above 1.5, 3.0 | 4.0 |" in lines
    assert "| 3 to 4 | `` `<b>` `` | equal to `clay`, `sand` |  |" in lines
    assert "| 0 | `[x](y)` |" in lines
    assert describe_encoding(replace(network, extras={})) is None


def test_pictures_are_described_once_for_all_pixels():
    encoder = fit_encoder(pictures(np.arange(8).reshape(2, 2, 2) % 3), 2)
    assert "| 0.5 | 0 to 3 |\n| 1.5 | 0 to 3 |" in describe_encoding(carrying(encoder))
    some = encoder.only(np.array([0, 1, 2, 6]))
    assert "| 0.5 | 0 to 1, 3 |\n| 1.5 | 0 |" in describe_encoding(carrying(some))


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("encoder_source", [0, 0, 0, 1, 1, 9], "encoder_source holds 9"),
        ("encoder_threshold", [0.5], "encoder_threshold has 1 entries, not 6"),
        ("encoder_rule", ["a"] * 6, "encoder_rule cannot be"),
        ("encoder_image", [5, 5], "not 2 columns"),
    ],
)
def test_a_damaged_encoder_is_refused(key, value, message):
    network = carrying(fit_encoder(mixed()))
    with pytest.raises(InputError, match=message):
        _ = metadata_of(replace(network, extras=network.extras | {key: np.array(value)})).encoder


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        (np.zeros((0, 3)), None, "no rows"),
        ([1, 2], None, "must have shape"),
        ([["a"]], None, "must hold numbers"),
        ([[1, 2], [3]], None, "not all of one length"),
        ([[1], [2]], [[1, 1], [0, 1]], "must be one-hot"),
        ([[1], [2]], [1], "one label for each of 2 rows"),
    ],
)
def test_bad_arrays_are_refused(x, y, message):
    with pytest.raises(InputError, match=message):
        from_arrays(x, y)


def test_a_picture_has_no_gaps():
    with pytest.raises(InputError, match="none missing"):
        pictures([[[1, NAN]]])


def test_each_class_gives_its_share_and_keeps_a_row():
    labels = np.array(["10"] * 40 + ["9"] * 20 + ["2"])
    held = hold_out(class_codes(labels), 0.25, 0)
    assert [held[labels == name].sum() for name in class_names(labels)] == [0, 5, 11]
