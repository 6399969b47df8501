"""The options of the hardware's edge: their checks, and their way through `chip.json`."""

import json

import pytest

from codonmesh import ChipOptions, InputError, Level, Network
from codonmesh.floorplan.chipfile import chip_file_bytes, load_chip_file
from codonmesh.floorplan.design import fit

NETWORK = Network(2, [Level([[[0, 1]]], [[[0, 1, 1, 0]], [[1, 0, 0, 1]]], winners=1)])


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"features": 8}, "`features` applies only with `direct`"),
        ({"outputs": "class"}, "`outputs` applies only with `direct`"),
        ({"latency": 3}, "`latency` applies only with `direct`"),
        ({"port": "plain"}, "needs `direct`"),
        ({"port": "apb"}, "stream, axi-lite or plain, not 'apb'"),
        ({"direct": True, "outputs": "sums"}, "all or class, not 'sums'"),
        ({"direct": True, "features": 33}, "past the limit of 32"),
        ({"direct": True, "latency": 0}, "at least 1, not 0"),
        ({"direct": True, "latency": 2.5}, "whole number"),
    ],
)
def test_options_that_make_no_sense_are_refused(keywords, message):
    with pytest.raises(InputError, match=message):
        ChipOptions(**keywords)


@pytest.mark.parametrize(
    "options",
    [
        ChipOptions(direct=True, outputs="class", latency=2, port="plain"),
        ChipOptions((1, 1), port="axi-lite"),
    ],
    ids=repr,
)
def test_a_chip_file_keeps_the_interface(options, tmp_path):
    path = tmp_path / "chip.json"
    path.write_bytes(chip_file_bytes(fit(NETWORK, options), "top", {}))
    assert load_chip_file(path).design(NETWORK).options.interface == options.interface != {}


def test_a_direct_chip_file_of_format_1_has_the_default_interface(tmp_path):
    stored = {"format": 1, "top": "top", "style": "direct", "latency": 12}
    (tmp_path / "chip.json").write_text(json.dumps(stored))
    assert load_chip_file(tmp_path).options == ChipOptions(direct=True)
