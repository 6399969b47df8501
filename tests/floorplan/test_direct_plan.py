"""The plan of a direct design: what is trimmed, how sums are counted, where registers stand."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from checks.samples import random_classifier, random_network
from codonmesh import ChipOptions, InputError, Level, Network, Shape, price
from codonmesh.floorplan.design import fit
from codonmesh.floorplan.direct.adders import AdderPlan
from codonmesh.floorplan.direct.clocking import balanced_registers
from codonmesh.floorplan.direct.trim import trimmed_levels
from codonmesh.model.evaluate import evaluate

XOR, AND = [-1, 0, 0, -1], [-1, -1, -1, 0]


def direct(network, **options):
    return fit(network, ChipOptions(direct=True, **options))


@pytest.mark.parametrize("keeps_sums", [True, False])
def test_trimming_changes_no_result(keeps_sums):
    for seed in range(150):
        rng = np.random.default_rng(seed)
        make = (random_network, random_classifier)[seed % 2]
        network = replace(make(rng, most_cns=int(rng.choice([3, 8])), most_order=3), cycles=1)
        copies = np.where(rng.random(network.inputs) < 0.2, 0, np.arange(network.inputs))
        levels = trimmed_levels(network, copies, keeps_sums)
        inputs = rng.integers(2, size=(200, network.inputs))[:, copies]
        before, after = (evaluate(n, inputs) for n in (network, replace(network, levels=levels)))
        assert np.array_equal(before.bits, after.bits), seed
        assert not keeps_sums or np.array_equal(before.sums, after.sums), seed


def test_constant_repeated_and_unread_tables_are_not_built():
    tables = [
        ([0, 1], XOR),
        ([1, 0], [0, -1, -1, 0]),  # The inverse of the first.
        ([2, 2], XOR),  # Always 0.
        ([2, 3], AND),
        ([3, 2], [-5, -9, -1, 7]),  # The same again.
        ([4, 5], AND),  # Not read.
    ]
    hidden = Level([[taps] for taps, _ in tables], [[entries] for _, entries in tables])
    taps = 6 + np.array([[0, 2, 2], [1, 3, 4], [0, 1, 3]])[..., None]
    design = direct(Network(6, [hidden, Level(taps, np.tile([0, 1], (3, 3, 1)), winners=1)]))
    assert design.levels[0].cns.tolist() == [0, 3]
    assert design.used_inputs.tolist() == [0, 1, 2, 3]
    assert [adder.masks for adder in design.levels[1].adders] == [(1,), (2, 1), (1,)]


def test_sums_are_no_wider_than_can_decide():
    tables = 40 * np.array([[[0, 1], [0, 1]], [[0, 1], [1, 0]], [[-900, 1], [0, 0]]])
    network = Network(2, [Level([[[0], [1]]], tables, [1000, 1040, 1000], winners=1)])
    assert direct(network).levels[0].width > 15
    assert direct(network, outputs="class").levels[0].width < 8


@pytest.mark.parametrize(("bits", "most"), [(7, 3), (10, 5), (30, 18), (50, 32), (90, 57)])
def test_counting_takes_under_two_luts_for_three_bits(bits, most):
    plan = AdderPlan((1,) * bits, bits.bit_length())
    assert max(plan.heights[-1]) == 1
    assert 0.6 * (bits - plan.width) <= plan.luts <= most


def test_registers_make_the_deepest_stage_as_shallow_as_any_choice_would():
    def deepest(depths, cuts):
        return max(map(sum, np.split(depths, cuts)))

    rng = np.random.default_rng(0)
    for _ in range(100):
        depths = rng.choice([0, 1, 1.5, 3], rng.integers(1, 9))
        count = int(rng.integers(1, len(depths) + 1))
        ends = 1 + np.flatnonzero(balanced_registers(depths.tolist(), count))
        assert (len(ends), ends[-1]) == (count, len(depths))
        choices = combinations(range(1, len(depths)), count - 1)
        assert deepest(depths, ends[:-1]) == min(deepest(depths, cuts) for cuts in choices)


@pytest.mark.parametrize("port", ["stream", "plain"])
def test_the_latency_is_what_was_asked_for_until_every_step_has_a_register(port):
    network = random_classifier(np.random.default_rng(3))
    most = direct(network, port=port).latency()
    found = [direct(network, port=port, latency=n).latency() for n in range(1, most + 3)]
    assert found == [*range(1, most + 1), most, most]


FEEDBACK = Network(1, [Level([[[0, 1]]], [[XOR]])], cycles=5)


@pytest.mark.parametrize(
    ("network", "options", "message"),
    [
        (FEEDBACK, {"port": "plain"}, "has feedback"),
        (FEEDBACK, {"latency": 10}, "at least 11, not 10"),
        (FEEDBACK, {"features": 8}, "with an encoder"),
        (Network(2, [Level([[[0, 1]]], [[XOR], [AND]])]), {"outputs": "class"}, "picks one class"),
    ],
)
def test_options_that_do_not_suit_the_network_are_refused(network, options, message):
    with pytest.raises(InputError, match=message):
        direct(network, **options)


def test_a_shape_in_closed_form_follows_the_options():
    shape = Shape(4096, 64)
    free, quick = (price(shape, ChipOptions(direct=True, latency=n)) for n in (None, 400))
    assert quick.clocks_per_cycle < free.clocks_per_cycle / 2
    assert quick.logic_mm2 < free.logic_mm2
    for options in ({"features": 8}, {"outputs": "class"}, {"port": "plain"}):
        with pytest.raises(InputError, match=next(iter(options))):
            price(shape, ChipOptions(direct=True, **options))
