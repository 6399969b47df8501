"""Making networks ready to learn."""

from dataclasses import replace

import numpy as np
import pytest

from checks.samples import random_classifier, random_network
from codonmesh import InputError, Learning, Level, Network
from codonmesh.model.dataset import Dataset
from codonmesh.model.evaluate import evaluate
from codonmesh.model.learning.defaults import ready_to_learn
from codonmesh.model.learning.lessons import Lessons
from codonmesh.model.learning.rate import rate_for
from codonmesh.model.learning.rule import learning_of
from codonmesh.model.netfile import network_bytes
from codonmesh.model.training.fit import fit_classifier
from codonmesh.model.training.recipe import Recipe

TABLES = np.random.default_rng(0).integers(-8, 8, (3, 20, 4))
NETWORK = Network(2, [Level(np.tile([0, 1], (1, 20, 1)), TABLES, [5, 0, -5], winners=1)])


@pytest.mark.parametrize("seed", range(40))
def test_the_defaults_change_no_bit_and_a_ready_network_stays_as_it_is(seed):
    rng = np.random.default_rng(seed)
    network = (random_classifier if seed % 2 else random_network)(rng)
    ready, rows = ready_to_learn(network), rng.integers(2, size=(50, network.inputs))
    if network.levels[-1].entry_bits <= 16:
        assert np.array_equal(evaluate(ready, rows).bits, evaluate(network, rows).bits)
    assert network_bytes(ready_to_learn(ready)) == network_bytes(ready)


def test_with_bits_and_margin_nothing_is_rescaled_and_every_codon_moves():
    ready = ready_to_learn(ready_to_learn(NETWORK, 4, 3, move_one_in=9, seed=2), 6, 10)
    assert np.array_equal(ready.levels[0].tables, TABLES)
    assert ready.levels[0].bias.tolist() == [5, 0, -5]
    assert learning_of(ready) == Learning(6, 10, 1, seed=2)
    with pytest.raises(InputError, match="need 4 bits, but `bits` is 3"):
        ready_to_learn(NETWORK, 3, 10)


def test_entries_that_have_no_room_to_grow_move_less_often():
    every = [learning_of(ready_to_learn(NETWORK, bits)).move_one_in for bits in (2, 4, 8)]
    assert every[0] > every[1] > every[2] == 1


@pytest.mark.parametrize("text", ["{}", '{"bits": 99, "margin": 1}', '{"bits": 4, "new": 1}', "["])
def test_damaged_settings_are_refused(text):
    with pytest.raises(InputError, match="learning_settings is damaged"):
        ready_to_learn(replace(NETWORK, extras={"learning_settings": np.array(text)}))


@pytest.mark.parametrize("seed", range(3))
def test_a_faster_rate_is_chosen_for_drifted_rows_and_not_for_more_of_the_same(seed):
    rng = np.random.default_rng(seed)
    centres, classes = rng.normal(size=(4, 8)), rng.integers(4, size=1500)
    x = centres[classes] + rng.normal(scale=0.7, size=(1500, 8))
    fit = fit_classifier(
        Dataset(x[:1000], classes[:1000].astype(str)), Recipe("hc", 32, wiring="random")
    )
    # Sorted like a log, where repeating the latest class would pass for learning.
    new = 1000 + np.argsort(classes[1000:])

    def rate(network, values):
        rows = fit.encoder.encode(Dataset(values))
        return rate_for(network, Lessons(rows, classes[new], classes[new]), None)

    assert rate(fit.network, x[new]) == 1
    assert rate(fit.network, x[new, ::-1]) > 1
    assert rate(ready_to_learn(fit.network), x[new, ::-1]) == 1
