import numpy as np
import pytest

from checks.samples import random_network
from codonmesh.model.dataset import Dataset
from codonmesh.model.encoding.encoder import fit_encoder
from codonmesh.model.evaluate import updates
from codonmesh.model.fixed_point import fixed_point
from codonmesh.model.memory import shape_network, shape_patterns
from codonmesh.model.metadata import to_extras
from codonmesh.model.network import Level, Network
from codonmesh.model.shape import Shape
from codonmesh.sim.coverage import table_coverage
from codonmesh.sim.stimulus import default_vectors


def wide_tables():
    rng = np.random.default_rng(0)
    return Network(40, [Level(rng.integers(40, size=(3, 2, 6)), rng.integers(-4, 4, (3, 2, 64)))])


@pytest.mark.parametrize("seed", range(10))
def test_coverage_agrees_with_a_naive_count(seed):
    rng = np.random.default_rng(seed)
    network = random_network(rng, most_cns=8)
    inputs = rng.integers(2, size=(5, network.inputs))
    read, values = set(), set()
    for update in updates(network, inputs):
        level = network.levels[update.level]
        for cn, vector in np.ndindex(update.bits.shape):
            values.add((update.level, cn, update.bits[cn, vector]))
            for codon, taps in enumerate(level.taps[cn // level.sharing]):
                read.add((update.level, cn, codon, *update.state[taps, vector]))
    entries = sum(
        level.sharing * 2 ** len(set(taps))
        for level in network.levels
        for taps in level.taps.reshape(-1, level.order).tolist()
    )
    coverage = table_coverage(network, inputs)
    assert (coverage.read, coverage.entries) == (len(read), entries)
    assert coverage.toggled == len(values) - network.cns


def test_many_copies_of_one_vector_are_still_weak():
    assert table_coverage(wide_tables(), np.zeros((5000, 40), int)).is_weak


def test_chosen_vectors_cover_more_than_as_many_random_ones():
    network = wide_tables()
    chosen = default_vectors(network, None, 100, 0)
    plain = np.random.default_rng(0).integers(2, size=chosen.shape)
    assert table_coverage(network, chosen).fraction > table_coverage(network, plain).fraction + 0.05


def test_vectors_stop_at_the_budget_or_when_nothing_is_left_to_read():
    network = wide_tables()
    counts = [len(default_vectors(network, None, 4, 0, cycles=cycles)) for cycles in (0, 30)]
    assert counts == [4, 30]
    plenty = default_vectors(network, None, 4, 0, cycles=10**6)
    assert len(plenty) < 250
    assert table_coverage(network, plenty).fraction > 0.98


def test_a_shape_gets_noisy_probes_of_its_patterns_in_turn():
    shape = Shape(cns=100, fan_in=16, patterns=3)
    network = shape_network(shape)
    probes = default_vectors(network, shape, 6, 1)
    wrong = (probes != np.tile(shape_patterns(shape), (2, 1))).mean(axis=1)
    assert ((wrong > 0) & (wrong < 0.25)).all()
    assert (probes == default_vectors(network, shape, 6, 1)).all()
    assert (probes != default_vectors(network, shape, 6, 2)).any()


def test_every_word_of_an_encoder_reads_all_the_entries_that_are_counted():
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.normal(size=(60, 2)), rng.integers(3, size=60)])
    values[:9, 1:] = np.nan
    encoder = fit_encoder(Dataset(values, categories={2: list("abc")}))
    level = Level(rng.integers(encoder.inputs, size=(40, 1, 5)), np.zeros((40, 1, 32), int))
    network = Network(encoder.inputs, [level], extras=to_extras(encoder=encoder))
    fixed = fixed_point(network, 3)
    words = np.arange(1 << fixed.word_bits)[:, None] >> np.arange(fixed.word_bits) & 1
    found = table_coverage(network, fixed.input_bits(words.astype(np.uint8)), fixed)
    assert found.read == found.entries < 40 * 16
