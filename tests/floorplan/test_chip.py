import json
from dataclasses import replace

import numpy as np
import pytest

from codonmesh.floorplan.chipfile import chip_file_bytes, load_chip_file
from codonmesh.floorplan.design import fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.model.errors import InputError
from codonmesh.model.memory import shape_network
from codonmesh.model.network import Level, Network
from codonmesh.model.shape import Shape


def flat_level(cns, codons, order):
    return Level(np.zeros((cns, codons, order), int), np.ones((cns, codons, 1 << order), int))


@pytest.fixture(scope="module")
def design():
    return fit(shape_network(Shape(cns=144, fan_in=12)), ChipOptions(mesh=(3, 2), dead=[(1, 1)]))


def test_levels_of_different_order_waste_no_table_memory():
    network = Network(1, [flat_level(3, 5, 1), flat_level(2, 1, 6), flat_level(1, 3, 2)])
    chip = fit(network, ChipOptions(mesh=(1, 1))).chip
    assert chip.table_entries == sum(level.tables.size for level in network.levels)


@pytest.mark.parametrize(("lanes", "bank", "tap_rows"), [(1, 1, 8), (1, 4, 8), (4, 12, 2)])
def test_shared_taps_are_stored_once_on_a_pn(lanes, bank, tap_rows):
    level = Level(np.zeros((1, 8, 2), int), np.ones((12, 8, 4), int))
    assert fit(Network(1, [level]), ChipOptions((1, 1), lanes, bank=bank)).chip.tap_rows == tap_rows


@pytest.mark.parametrize("seed", range(1, 5))
def test_a_retrained_network_fits_the_same_chip(design, seed):
    other = shape_network(Shape(cns=144, fan_in=12, seed=seed))
    assert fit(other, ChipOptions(chip=design.chip, dead=design.dead)).chip == design.chip


@pytest.mark.parametrize("cns", [8, 10])
def test_a_smaller_memory_fits_though_one_pn_cannot_hold_its_pool(cns):
    chip = fit(shape_network(Shape(16, 8)), ChipOptions((2, 2), 2)).chip
    assert len(fit(shape_network(Shape(cns, 8)), ChipOptions(chip=chip)).layout.nodes) == 4


def test_a_network_that_is_too_large_is_refused_by_capacity_and_value(design):
    with pytest.raises(InputError, match="5 taps in a codon, but its order is 4"):
        fit(shape_network(Shape(cns=144, fan_in=12, order=5)), ChipOptions(chip=design.chip))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mesh": (0, 2)}, "at least 1, not 0"),
        ({"mesh": (2, 500)}, "500, past the limit of 128"),
        ({"lanes": 33}, "33, past the limit of 32"),
        ({"direct": True, "lanes": 2}, "`lanes` does not apply"),
        ({"mesh": (2, 2), "dead": [(2, 0)]}, "`dead` 2,0 is outside the 2x2 mesh"),
        ({"mesh": (1, 1), "dead": [(0, 0)]}, "leaves no PN"),
    ],
)
def test_options_that_make_no_sense_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        ChipOptions(**options)


def test_a_chip_file_gives_back_the_design(design, tmp_path):
    text = chip_file_bytes(design, "top", {}).decode()
    (tmp_path / "chip.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    again = load_chip_file(tmp_path).design(design.network)
    assert (again.chip, again.dead, again.programs) == (design.chip, design.dead, design.programs)
    assert np.array_equal(again.layout.places, design.layout.places)
    with pytest.raises(InputError, match="not for levels"):
        load_chip_file(tmp_path).design(replace(design.network, levels=[flat_level(2, 1, 1)]))


def test_a_damaged_chip_file_is_refused_or_still_a_design(design, tmp_path):
    rng = np.random.default_rng(0)
    text = chip_file_bytes(design, "top", {})
    odd = [None, "x", -1, 2.5, 10**30, [], {}, [[]], [1], [[1, "a"]], [[0.5, 0]], True]
    refused = 0
    for _ in range(300):
        content = json.loads(text)
        holder = content if rng.random() < 0.6 else content["capacities"]
        holder[str(rng.choice(list(holder)))] = odd[rng.integers(len(odd))]
        whole = json.dumps(content)
        (tmp_path / "chip.json").write_text(whole[: None if rng.random() < 0.9 else 200])
        try:
            assert load_chip_file(tmp_path).design(design.network).layout.nodes
        except InputError:
            refused += 1
    assert refused > 200
