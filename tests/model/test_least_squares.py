from itertools import combinations

import numpy as np
import pytest

from codonmesh.model.capacity import simulate_cn
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import evaluate
from codonmesh.model.fields import deal_taps, random_fields
from codonmesh.model.memory.programming.least_squares import least_squares_level
from codonmesh.model.memory.programming.tap_search import search_taps
from codonmesh.model.network import Network

EVERY = np.arange(256)[:, None] >> np.arange(8) & 1


def sums(level, inputs):
    return evaluate(Network(inputs.shape[1], [level]), inputs).sums


@pytest.mark.parametrize("vectors", [3, 40])
def test_matches_a_dense_ridge_solve_with_shared_and_repeated_taps(vectors):
    rng = np.random.default_rng(vectors)
    # With each vector's complement stored too, no tap needs centring.
    half = rng.integers(2, size=(vectors, 8))
    inputs, targets = np.vstack([half, 1 - half]), rng.integers(2, size=(2 * vectors, 2))
    taps = [[0, 1, 2], [2, 1, 3], [4, 4, 5], [0, 1, 2], [7, 5, 7]]
    subsets = sorted({s for t in taps for k in range(4) for s in combinations(sorted(set(t)), k)})
    shrink = 0.8 ** np.array([len(subset) for subset in subsets])

    def parities(bits):
        return np.column_stack([(2 * bits[:, list(subset)] - 1).prod(axis=1) for subset in subsets])

    design = parities(inputs) * shrink
    ridge = np.diag(len(inputs) * (1 - shrink**2))
    weights = np.linalg.solve(design.T @ design + ridge, design.T @ (2 * targets - 1))
    level = least_squares_level([taps], inputs, targets, noise=0.1)
    np.testing.assert_allclose(sums(level, EVERY), parities(EVERY) @ weights, atol=5e-3)


@pytest.mark.parametrize("activity", [0.5, 0.15])
def test_comes_close_to_the_least_expected_squared_error(activity):
    rng = np.random.default_rng(0)
    inputs, targets = rng.random((60, 8)) < activity, rng.integers(2, size=(60, 1))
    taps = deal_taps(np.arange(8)[None], 6, 3, rng)
    apart = (inputs[:, None] != EVERY).sum(axis=2)
    chance = 0.1**apart * 0.9 ** (8 - apart)
    weight = chance.sum(axis=0)
    ideal = (2 * targets[:, 0] - 1) @ chance / weight
    one_hot = np.hstack([np.eye(8)[EVERY[:, codon] @ [4, 2, 1]] for codon in taps[0]])
    entries = np.linalg.lstsq(one_hot * weight[:, None] ** 0.5, ideal * weight**0.5)[0]

    def explained(values):
        return weight @ (ideal**2 - (ideal - values) ** 2)

    ours = sums(least_squares_level(taps, inputs, targets), EVERY)[:, 0]
    assert 0.95 < explained(ours) / explained(one_hot @ entries) <= 1 + 1e-9


def test_search_finds_a_planted_parity_and_stays_in_its_field():
    rng = np.random.default_rng(0)
    inputs, fields = rng.integers(2, size=(400, 60)), random_fields(3, 60, 20, rng)
    targets = inputs[:, fields[:, :3]].sum(axis=2) % 2
    dealt = deal_taps(fields, 8, 3, rng)
    found = search_taps(fields, dealt, inputs, targets)
    for field, taps in zip(fields, found, strict=True):
        assert set(taps.ravel()) <= set(field)
        assert set(field[:3]) in [set(codon) for codon in taps]
    assert (
        (sums(least_squares_level(found, inputs, targets), inputs) >= 0) == targets
    ).mean() > 0.95


def test_search_with_shared_taps_finds_the_parity_of_each_cn():
    rng = np.random.default_rng(0)
    inputs, fields = rng.integers(2, size=(400, 60)), random_fields(2, 60, 20, rng)
    planted = fields[:, :6].reshape(6, 2)
    found = search_taps(fields, deal_taps(fields, 8, 2, rng), inputs, inputs[:, planted].sum(2) % 2)
    for cn, pair in enumerate(planted):
        assert set(found[cn // 3].ravel()) <= set(fields[cn // 3])
        assert set(pair) in [set(codon) for codon in found[cn // 3]]


def test_search_refuses_taps_without_a_field():
    with pytest.raises(InputError, match="field of its own"):
        search_taps([[0, 1]], [[[0, 1]]] * 2, EVERY, EVERY[:, :2])


@pytest.mark.parametrize("share", [5, 130])
def test_a_group_gets_the_tables_that_its_cns_would_get_alone(share):
    rng = np.random.default_rng(0)
    inputs, targets = rng.integers(2, size=(30, 20)), rng.integers(2, size=(30, 3 * share))
    taps = deal_taps(random_fields(3, 20, 10, rng), 6, 3, rng)
    together = least_squares_level(taps, inputs, targets)
    alone = least_squares_level(taps.repeat(share, axis=0), inputs, targets)
    np.testing.assert_allclose(together.tables, alone.tables, atol=5e-3)
    np.testing.assert_allclose(together.bias, alone.bias, atol=5e-3)


@pytest.mark.parametrize(
    ("method", "vectors", "trials"), [("least-squares", 650, 8), ("search", 1850, 1)]
)
def test_capacity_at_fan_in_256_with_four_bit_tables(method, vectors, trials):
    options = {"bits": 4, "trials": trials, "probes": 80_000 // trials}
    assert simulate_cn(vectors, 256, 192, 4, 0.1, method=method, **options).mean() < 0.1
    assert simulate_cn(vectors, 256, 192, 4, 0.1, method="hc", **options).mean() > 0.12
