"""The rule of learning, against a naive loop that is written from the manual's text."""

from dataclasses import replace

import numpy as np
import pytest
from naive import naive_lessons

from checks.samples import random_classifier, random_network
from codonmesh import InputError, load_network, save_network
from codonmesh.model.learning.rule import has_rival, learning_of, teach, with_tables
from codonmesh.model.learning.settings import Learning


def random_lessons(seed, count=30):
    rng = np.random.default_rng(seed)
    network = (random_classifier if seed % 2 else random_network)(rng, 10, 3)
    bits, margin = rng.choice([1, 2, 3, 8, 16]), rng.choice([0, 2, 20])
    learning = Learning(bits, margin, rng.choice([1, 2, 7]), seed, rng.choice([0, 2**32 - 9]))
    last = network.levels[-1]
    network = with_tables(network, last.tables.clip(*learning.entry_range), learning)
    rows = rng.integers(2, size=(count, network.inputs))
    if has_rival(last):
        return network, rows, rng.integers(last.cns, size=count)
    return network, rows, rng.integers(2, size=(count, last.cns))


@pytest.mark.parametrize("seed", range(60))
def test_the_rule_equals_a_naive_loop(seed):
    network, rows, targets = random_lessons(seed)
    taught = teach(network, rows, targets)
    tables, bits, sums, updated = naive_lessons(network, learning_of(network), rows, targets)
    assert taught.network.levels[-1].tables.tolist() == tables.tolist()
    assert (taught.before.bits.tolist(), taught.before.sums.tolist()) == (bits, sums)
    assert taught.updated.tolist() == updated


@pytest.mark.parametrize("seed", range(10))
def test_two_sittings_with_a_file_between_them_equal_one(seed, tmp_path):
    network, rows, targets = random_lessons(seed)
    save_network(teach(network, rows[:11], targets[:11]).network, tmp_path / "half.npz")
    twice = teach(load_network(tmp_path / "half.npz"), rows[11:], targets[11:]).network
    once = teach(network, rows, targets).network
    assert np.array_equal(twice.levels[-1].tables, once.levels[-1].tables)
    assert learning_of(twice) == learning_of(once)


@pytest.mark.parametrize("every", [2, 5, 64])
def test_each_codon_moves_one_time_in_so_many(every):
    learning = Learning(4, 0, every, seed=5)
    moves = np.mean([learning.moving_codons(lesson, 50) for lesson in range(8000)], axis=0)
    assert moves == pytest.approx(1 / every, rel=0.1)


def test_bad_lessons_are_refused():
    network, rows, targets = random_lessons(1)
    with pytest.raises(InputError, match="there is no class -1"):
        teach(network, rows, np.full(len(rows), -1))
    with pytest.raises(InputError, match="30 rows, but 29 targets"):
        teach(network, rows, targets[1:])
    with pytest.raises(InputError, match="no settings for learning"):
        teach(replace(network, extras={}), rows, targets)
    with pytest.raises(InputError, match="is 257, past the limit of 256"):
        Learning(4, 0, 257)
