import numpy as np
import pytest

from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import evaluate
from codonmesh.model.memory import shape_network, shape_patterns, store
from codonmesh.model.memory.programming.methods import METHODS, default_method
from codonmesh.model.netfile import load_network, save_network
from codonmesh.model.noise import corrupt, distance, information_gain
from codonmesh.model.recall import measure_recall
from codonmesh.model.shape import Shape

PATTERNS = np.random.default_rng(0).integers(2, size=(6, 48))
TARGETS = np.random.default_rng(1).integers(2, size=(6, 10))


def wrong_share(network, patterns, targets):
    probes = corrupt(np.repeat(patterns, 50, axis=0), 0.1, np.random.default_rng(5))
    return (evaluate(network, probes).bits != np.repeat(targets, 50, axis=0)).mean()


@pytest.mark.parametrize("method", METHODS)
def test_each_method_makes_a_file_that_recalls_and_is_the_same_each_time(method, tmp_path):
    for name in ("a.npz", "b.npz"):
        save_network(store(PATTERNS, method=method, redundancy=1), tmp_path / name)
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()
    network = load_network(tmp_path / "a.npz")
    (level,) = network.levels
    assert (level.preload, level.winners, level.entry_bits) == (True, 0, 4)
    assert level.taps.min() >= network.inputs
    assert wrong_share(network, PATTERNS, PATTERNS) < 0.005


def test_hetero_association_is_feed_forward():
    network = store(PATTERNS, TARGETS, fan_in=32)
    assert network.is_feed_forward
    assert network.levels[0].fan_in.max() <= 32
    assert wrong_share(network, PATTERNS, TARGETS) < 0.005


@pytest.mark.parametrize("targets", [None, TARGETS])
def test_hidden_levels_take_given_or_random_codes(targets):
    given = np.random.default_rng(2).integers(2, size=(6, 30))
    network = store(PATTERNS, targets, hidden=[given, 24], method="least-squares", bits=None)
    assert [level.winners for level in network.levels] == [0, 12, 0]
    assert network.extras["positions"].shape == (network.state_bits, 2)
    assert wrong_share(network, PATTERNS, PATTERNS if targets is None else targets) < 0.005


def test_codes_with_equally_many_ones_use_winners_and_pools():
    codes = np.eye(4, dtype=int)[np.random.default_rng(0).integers(4, size=(6, 12))].reshape(6, 48)
    whole, pooled = (store(codes, method="least-squares", pool=pool) for pool in (None, 4))
    assert [(n.levels[0].winners, n.levels[0].pool) for n in (whole, pooled)] == [(12, 48), (1, 4)]
    assert wrong_share(pooled, codes, codes) < 0.005


def test_pictures_get_fields_that_are_local_in_the_picture():
    taps = store(PATTERNS.reshape(6, 3, 16), fan_in=9, method="hc").levels[0].taps - 48
    assert set(taps[21].ravel()) == {4, 5, 6, 20, 21, 22, 36, 37, 38}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("patterns", [[[1]], [[0], [1]], [[0, 0, 0]], [[1, 0, 1]], [[1] * 5] * 2])
def test_the_smallest_memories_hold_their_patterns(patterns, method):
    assert evaluate(store(patterns, method=method, noise=0), patterns).bits.tolist() == patterns


def test_refining_helps_sparse_patterns():
    sparse = np.random.default_rng(0).random((8, 64)) < 0.125
    plain, refined = (
        measure_recall(store(sparse, method=method, fan_in=21, order=2), sparse).output_noise
        for method in ("least-squares", "logistic")
    )
    assert refined < 0.85 * plain


def test_the_default_is_the_best_method_that_is_quick():
    assert default_method(64, 64, 48, 4, 20) == "search"
    assert default_method(512, 256, 192, 4, 100) == "logistic"
    assert default_method(4096, 256, 192, 4, 100) == "least-squares"
    assert default_method(4096, 64, 16, 12, 100) == "hc"
    assert store(PATTERNS[:, :8]).extras["method"] == "search"


@pytest.mark.parametrize("shape", [Shape(), Shape(cns=301, fan_in=49, order=3, bits=2, seed=4)])
def test_the_papers_network_is_local_and_recalls(shape):
    network, patterns = shape_network(shape), shape_patterns(shape)
    (level,) = network.levels
    assert (patterns.sum(axis=1) == shape.winners).all()
    assert (level.winners, level.codons, level.entry_bits) == (
        shape.winners,
        shape.codons,
        shape.bits,
    )
    assert network.cycles == shape.cycles
    assert (level.fan_in == shape.fan_in).all()
    places = np.column_stack(np.divmod(np.arange(shape.cns), shape.grid[1]))
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    tapped = np.take_along_axis(apart, level.taps.reshape(shape.cns, -1) - shape.cns, axis=1)
    np.testing.assert_allclose(tapped.max(axis=1), np.sort(apart, axis=1)[:, shape.fan_in - 1])
    recall = measure_recall(network, patterns, probes=100)
    assert recall.output_noise < 0.001
    assert recall.settling < 3


@pytest.mark.parametrize(
    "shape",
    [
        Shape(cns=10**9),
        Shape(fan_in=100_000),
        Shape(cns=10**6, order=12),
        Shape(patterns=10**9),
        Shape(fan_in=256, order=10, patterns=10_000),
    ],
)
def test_oversize_shapes_are_refused(shape):
    with pytest.raises(InputError, match="past the limit"):
        shape_network(shape)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"patterns": 2 * PATTERNS - 1}, "is -1, not 0 or 1"),
        ({"patterns": PATTERNS[0]}, "patterns must have shape"),
        ({"targets": TARGETS[:5]}, "6 patterns, but 5 targets"),
        ({"method": "gradient"}, "one of hc, least-squares"),
        ({"fan_in": 49}, "more than the patterns' 48 bits"),
        ({"codons": 0}, "codons must be at least 1"),
        ({"noise": 0.5}, "below 0.5"),
        ({"noise": float("nan")}, "below 0.5"),
        ({"hidden": [1]}, "hidden CNs must be at least 2"),
        ({"pool": 5}, "does not divide"),
        ({"pool": 4}, "equally many ones"),
    ],
)
def test_bad_requests_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        store(**{"patterns": PATTERNS} | options)


def test_noise_and_gain():
    noisy = corrupt(np.tile(PATTERNS, (500, 1)), 0.2, np.random.default_rng(0))
    assert distance(noisy, np.tile(PATTERNS, (500, 1))).mean() == pytest.approx(0.2, abs=0.003)
    assert distance([0.25, 1], [1, 0]) == 0.875
    assert information_gain([0.1, 0.1, 0.1, 0], [0.025, 0.2, 0, 0]).tolist() == [2, -1, np.inf, 0]


def test_recall_of_two_opposite_patterns_is_a_majority_vote():
    opposite = [[0, 0, 0], [1, 1, 1]]
    network = store(opposite, method="hc", order=1, redundancy=1)
    recall = measure_recall(network, opposite, probes=40_000)
    assert recall.output_noise == pytest.approx(3 * 0.1**2 * 0.9 + 0.1**3, abs=0.003)
    assert recall.exact == pytest.approx(recall.accuracy)
    assert recall.gain == pytest.approx(np.log2(0.1 / 0.028), abs=0.15)
    assert measure_recall(network, opposite, nearest=True).output_noise == 0
