import numpy as np
import pytest

from checks.samples import random_network
from codonmesh.model.errors import InputError
from codonmesh.model.locality import graph_distances, locality, reachability
from codonmesh.model.network import Level, Network


def ring(offsets, cns=7):
    taps = cns + (np.arange(cns)[:, None] + offsets) % cns
    return Network(cns, [Level(taps[:, :, None], np.zeros((cns, len(offsets), 2), int))])


def test_distances_in_the_graph_itself():
    assert reachability(ring([-1, 1])).tolist() == pytest.approx([1, 3, 5, 7])
    assert locality(ring([-1, 1]), cns=[0, 3]).tolist() == pytest.approx([1 / 7, *[2 / 7] * 3])
    assert graph_distances(ring([1]), [2]).tolist() == [[5, 6, 0, 1, 2, 3, 4]]
    assert graph_distances(ring([2], cns=4), 0).tolist() == [[0, np.inf, 1, np.inf]]


@pytest.mark.parametrize("with_inputs", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_any_placement_matches_a_naive_count(seed, with_inputs):
    rng = np.random.default_rng(seed)
    network = random_network(rng)
    places, first = (
        rng.integers(4, size=(network.state_bits, 2)),
        0 if with_inputs else network.inputs,
    )
    rings = np.zeros((network.cns, 7))
    for level, start in zip(network.levels, network.starts, strict=False):
        for cn in range(level.cns):
            for tap in set(level.taps[cn // level.sharing].ravel()):
                hops = abs(places[start + cn] - places[tap]).sum()
                rings[start + cn - network.inputs, hops] += tap >= first
    reach, local = (f(network, places[first:]) for f in (reachability, locality))
    assert not rings[:, len(reach) :].any()
    np.testing.assert_allclose(reach, rings.mean(axis=0).cumsum()[: len(reach)])
    shares = [row / row.sum() for row in rings if row.any()] or [rings[0]]
    np.testing.assert_allclose(local, np.mean(shares, axis=0)[: len(local)])


def test_bad_placements_are_refused():
    with pytest.raises(InputError, match=r"shape \(7, 2\), or \(14, 2\)"):
        locality(ring([1]), np.zeros((8, 2)))
    with pytest.raises(InputError, match="finite"):
        locality(ring([1]), np.full((7, 2), np.nan))
    with pytest.raises(InputError, match="no CN 7"):
        reachability(ring([1]), cns=[7])
