import numpy as np
import pytest
from wirings import random_network

from codonmesh.floorplan.mesh.layout import lay_out
from codonmesh.floorplan.mesh.organisation import Organisation
from codonmesh.floorplan.placement import HOST, Placement

ORGANISATIONS = [
    *map(Organisation, (1, 2, 3, 32)),
    Organisation(1, 5),
    Organisation(4, 3, 2),
    Organisation(6, 16, 3),
]


@pytest.fixture(params=range(36))
def layout(request):
    """A random network under a placement that takes no care at all."""
    rng, network = np.random.default_rng(request.param), random_network(request.param)
    pns = tuple(rng.integers(rng.integers(1, 7), size=level.cns) for level in network.levels)
    turns = tuple(rng.permutation(level.cns) for level in network.levels)
    return lay_out(
        network, Placement(3, 2, pns, turns), ORGANISATIONS[rng.integers(len(ORGANISATIONS))]
    )


def test_every_cn_has_one_accumulator_and_one_place_in_its_pns_words(layout):
    network, lanes = layout.network, layout.organisation.accumulators
    for number, level in enumerate(network.levels):
        assigned = []
        for pn, cns in layout.cns_by_pn(number).items():
            words = layout.nodes[pn].partitions[number].words
            for row, lane in np.argwhere(cns >= 0):
                cn, (word, turn) = cns[row, lane], divmod(row, 32 // lanes)
                assigned.append(cn)
                assert layout.placement.pns[number][cn] == pn
                bit = layout.word_bits[words[word], turn * lanes + lane]
                assert bit == network.starts[number] + cn
        assert sorted(assigned) == list(range(level.cns))


def test_a_row_holds_one_pool_and_spanning_pools_come_last_in_order(layout):
    for number, level in enumerate(layout.network.levels):
        if not level.winners:
            continue
        pns = layout.placement.pns[number].reshape(-1, level.pool)
        shared = [pool for pool, row in enumerate(pns) if len(set(row)) > 1]
        assert layout.spanning_pools[number].tolist() == shared
        for pn, cns in layout.cns_by_pn(number).items():
            pools = layout.nodes[pn].partitions[number].pools
            of_row = [pool for pool, rows in pools.items() for _ in range(rows)]
            assert [set(row[row >= 0] // level.pool) for row in cns] == [{p} for p in of_row]
            held = [pool for pool in shared if pool in pools]
            assert list(pools)[len(pools) - len(held) :] == held


def test_each_pn_is_sent_exactly_the_words_that_it_taps(layout):
    fed = layout.feeds[layout.feeds["word"] < layout.word_starts[0]]
    routes = np.concatenate([fed, *(node.sends for node in layout.nodes.values())])
    for pn, node in layout.nodes.items():
        tapped = {
            layout.places[tap] // 32
            for level, pns in zip(layout.network.levels, layout.placement.pns, strict=True)
            for cn in np.flatnonzero(pns == pn)
            for tap in level.taps[cn // level.sharing].ravel()
        }
        assert tapped <= set(node.copies) <= tapped | ({0} if len(fed) == 1 else set())
        arriving = sorted((slot, word) for word, to, slot in routes.tolist() if to == pn)
        assert arriving == list(enumerate(node.copies))
        assert set(node.sends["word"]) <= set(node.words)
    assert sorted(routes["word"][routes["pn"] == HOST]) == list(layout.output_words)
