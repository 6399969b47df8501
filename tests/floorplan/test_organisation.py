"""Banks, elements and distributed levels, as the floorplan chooses and assigns them."""

from dataclasses import replace

import numpy as np
import pytest
from wirings import random_level

from checks.samples import random_classifier
from codonmesh import ChipOptions, InputError, Network, Shape, price
from codonmesh.floorplan.design import fit, fit_placed
from codonmesh.floorplan.mesh.organisation import Organisation
from codonmesh.floorplan.placement import HOST, Placement, place
from codonmesh.model.memory import shape_network


def classifier(classes=10, codons=64, groups=1, seed=0, inputs=200):
    rng = np.random.default_rng(seed)
    taps = rng.integers(inputs, size=(groups, codons, 4))
    return Network(inputs, [random_level(rng, taps, classes, winners=1)])


@pytest.mark.parametrize("seed", range(20))
def test_each_codon_of_each_cn_is_looked_up_once_with_its_own_taps(seed):
    rng = np.random.default_rng(seed)
    network = random_classifier(rng)
    organisation = Organisation(6, int(rng.integers(1, 11)), int(rng.choice([2, 3, 6])), 2, True)
    placement = place(network, (2, 2), organisation, distributed=bool(seed % 2))
    layout = fit_placed(network, placement, ChipOptions(), organisation=organisation).layout
    for number, level in enumerate(network.levels):
        lookups = np.zeros((level.cns, level.codons), int)
        for partition in layout.partitions(number).values():
            groups = partition.tap_groups(level)[0]
            for row, element, accumulator in np.argwhere(partition.banks >= 0):
                cn, codons = partition.banks[row, element, accumulator], partition.codons[element]
                assert groups[row, element, accumulator // partition.span] == cn // level.sharing
                np.add.at(lookups[cn], codons[codons >= 0], 1)
        assert (lookups == 1).all()


def test_a_distributed_level_fills_every_lane_and_stores_each_tap_once():
    design = fit(classifier(), ChipOptions((2, 2), 4))
    assert (design.chip.bank, design.chip.tap_rows) == (10, 64 // 16)
    assert len(design.layout.output_words) == 1
    assert len(design.layout.feeds) == len(design.layout.input_order)


def test_the_hops_of_a_distributed_level_count_from_the_pns_that_look_it_up():
    rng = np.random.default_rng(0)
    hidden = random_level(rng, rng.integers(8, size=(1, 2, 2)), 1)
    classes = random_level(rng, np.full((1, 12, 2), 8), 4, winners=1)
    placement = Placement(3, 1, (np.zeros(1, int), np.full(4, HOST)), (np.arange(1), np.arange(4)))
    design = fit_placed(Network(8, [hidden, classes]), placement, ChipOptions(lanes=1))
    assert design.mean_hops == (0 + 1 + 2) / 3


def test_many_classes_with_few_codons_are_not_distributed():
    design = fit(classifier(64, 2, groups=64), ChipOptions((2, 2), 2))
    assert (design.chip.classes, design.layout.is_distributed(0)) == (1, False)


def test_a_chip_that_was_sized_to_distribute_does_so_wherever_that_fits():
    network = classifier(4, 4, groups=4)
    spared = fit(network, ChipOptions((3, 2), dead=((0, 0), (1, 0))))
    assert spared.layout.is_distributed(0)
    assert fit(network, ChipOptions(chip=spared.chip)).layout.is_distributed(0)


@pytest.mark.parametrize("seed", range(1, 4))
def test_a_retrained_classifier_fits_although_it_has_more_inputs(seed):
    chip = fit(classifier()).chip
    assert fit(classifier(seed=seed, inputs=240), ChipOptions(chip=chip)).chip == chip


def test_words_go_to_every_pn_where_that_fits_them_into_the_feed_list():
    network, mesh = classifier(codons=12, inputs=400), ChipOptions((2, 2), 1)
    usual = fit(network, mesh)
    chip = replace(usual.chip, feeds=len(usual.layout.feeds) - 2, state_words=26)
    assert len(fit(network, ChipOptions(chip=chip)).layout.feeds) <= chip.feeds


def test_a_chip_with_banks_names_the_share_that_suits_it():
    chip = fit(shape_network(Shape(256, 32, share=16))).chip
    with pytest.raises(InputError, match="made with `share=16`"):
        fit(shape_network(Shape(256, 32)), ChipOptions(chip=chip))


def test_placing_and_then_fitting_gives_the_chip_that_fit_does():
    network, options = shape_network(Shape(256, 32, share=16)), ChipOptions((3, 3), 2)
    assert (
        fit_placed(network, place(network, (3, 3), 2), options).chip == fit(network, options).chip
    )


@pytest.mark.parametrize("fan_in", [64, 100, 256, 1024])
def test_no_number_of_lanes_is_far_faster_than_the_default_for_about_its_area(fan_in):
    chosen = price(shape := Shape(fan_in=fan_in))
    for lanes in range(1, 33):
        other = price(shape, ChipOptions(chosen.keywords["mesh"], lanes))
        assert other.area > 1.15 * chosen.area or other.clocks > chosen.clocks / 1.5


@pytest.mark.parametrize("shape", [Shape(), Shape(400, 64), Shape(144, 24, order=3, share=4)])
def test_a_shape_is_priced_on_the_chip_that_its_network_gets(shape):
    priced, built = price(shape).chip, fit(shape_network(shape)).chip
    assert (priced.summary, priced.organisation) == (built.summary, built.organisation)


@pytest.mark.parametrize("hardware", [ChipOptions(), ChipOptions((2, 2), 3, bank=8)])
def test_the_closed_form_of_a_shared_shape_is_near_its_network(hardware):
    shape = Shape(256, 32, share=16)
    estimated, built = (price(source, hardware) for source in (shape, shape_network(shape)))
    assert estimated.chip.organisation == built.chip.organisation
    assert estimated.total_mm2 == pytest.approx(built.total_mm2, rel=0.1)


def test_what_cannot_be_built_is_refused_by_name():
    chip = fit(classifier()).chip
    with pytest.raises(InputError, match="`bank` is 4, but the chip has 10"):
        ChipOptions(chip=chip, bank=4)
    with pytest.raises(InputError, match="`bank` does not apply to `direct`"):
        ChipOptions(direct=True, bank=4)
    with pytest.raises(InputError, match="split must divide lanes"):
        replace(chip, lanes=8, split=1)
    memory = shape_network(Shape(16, 4))
    with pytest.raises(InputError, match="only the last level of a classifier"):
        fit_placed(memory, Placement(1, 1, (np.full(16, HOST),), (np.arange(16),)), ChipOptions())
