import numpy as np
import pytest
from threadpoolctl import threadpool_limits
from wirings import grid_fields, random_level, random_network, recurrent, shuffled

from codonmesh.floorplan.design import fit
from codonmesh.floorplan.mesh.layout import lay_out
from codonmesh.floorplan.mesh.organisation import Organisation
from codonmesh.floorplan.mesh.placing.tour import tour_of
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.placement import Placement, place
from codonmesh.model.network import Network

MESHES = [(1, 1), (2, 1), (1, 5), (3, 2), (4, 4), (7, 3), (12, 12)]


def natural(columns, rows, mesh):
    """Each PN holds its own rectangle of the grid."""
    y, x = np.divmod(np.arange(columns * rows), columns)
    pns = y * mesh[1] // rows * mesh[0] + x * mesh[0] // columns
    return Placement(*mesh, (pns,), (np.arange(len(pns)),))


def some_case(seed):
    rng = np.random.default_rng(seed)
    width, height = mesh = MESHES[seed % len(MESHES)]
    lost = rng.permutation(width * height)[: rng.integers(width * height) * (seed % 2)]
    return mesh, int(rng.choice([1, 2, 3, 32])), [(pn % width, pn // width) for pn in lost.tolist()]


@pytest.mark.parametrize("seed", range(84))
def test_every_level_is_divided_evenly_over_the_live_pns(seed, capfd):
    network, (mesh, lanes, dead) = random_network(seed), some_case(seed)
    placement = place(network, mesh, Organisation(lanes), dead)
    live = mesh[0] * mesh[1] - len(dead)
    for level, pns, turns in zip(network.levels, placement.pns, placement.turns, strict=True):
        assert sorted(turns) == list(range(level.cns))
        assert not {(pn % mesh[0], pn // mesh[0]) for pn in pns} & set(dead)
        assert 0 <= pns.min() <= pns.max() < mesh[0] * mesh[1]
        whole = level.winners and not np.ptp(pns.reshape(-1, level.pool), axis=1).any()
        unit = level.pool if whole else 1
        assert np.bincount(pns).max() <= unit * -(-level.cns // unit // live)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("seed", [*range(42), 122, 332])
def test_other_taps_need_the_same_rows_and_tables(seed):
    network, (mesh, lanes, dead) = random_network(seed, 130), some_case(seed)
    rng = np.random.default_rng(seed)
    levels = [
        random_level(
            rng,
            rng.integers(network.state_bits, size=level.taps.shape),
            level.cns,
            winners=level.winners,
            pool=level.pool,
        )
        for level in network.levels
    ]
    options = ChipOptions(mesh, lanes, dead=dead)
    one, other = (fit(n, options).chip for n in (network, Network(network.inputs, levels)))
    for name in ("level_rows", "rows", "tap_rows", "table_entries", "own_words"):
        assert getattr(one, name) == getattr(other, name)


@pytest.mark.parametrize(
    ("columns", "rows", "fan_in", "mesh"),
    [
        (16, 16, 32, (4, 4)),
        (32, 32, 9, (4, 4)),
        (36, 20, 21, (9, 5)),
        (16, 48, 13, (2, 6)),
        (128, 8, 13, (16, 1)),
        (128, 16, 16, (16, 2)),
        (24, 24, 21, (8, 3)),
    ],
)
def test_a_shuffled_grid_is_found_again(columns, rows, fan_in, mesh):
    fields = grid_fields(columns, rows, fan_in)
    network = recurrent(shuffled(fields))
    best = natural(columns, rows, mesh).mean_hops(recurrent(fields))
    assert place(network, mesh).mean_hops(network) <= 1.15 * best


def test_a_few_long_taps_do_not_hide_the_grid():
    fields = grid_fields(48, 48, 16)
    fields[:, -1] = np.random.default_rng(0).integers(len(fields), size=len(fields))
    network = recurrent(shuffled(fields))
    best = natural(48, 48, (6, 6)).mean_hops(recurrent(fields))
    assert place(network, (6, 6)).mean_hops(network) <= 1.08 * best


def test_a_network_whose_taps_are_only_sampled_is_placed_as_well(monkeypatch):
    monkeypatch.setattr("codonmesh.floorplan.mesh.placing.graph._MOST_TAPS", 16 * 1024)
    fields = grid_fields(32, 32, 64)
    network = recurrent(shuffled(fields))
    best = natural(32, 32, (4, 4)).mean_hops(recurrent(fields))
    assert place(network, (4, 4)).mean_hops(network) <= 1.15 * best


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", ["star", "complete", "two sides", "ring", "tree", "pairs"])
def test_graphs_with_equal_eigenvalues_are_placed(shape):
    cns = np.arange(300)[:, None]
    fields = {
        "star": 0 * cns,
        "complete": cns.T + 0 * cns,
        "two sides": 2 * np.arange(150) + 1 - cns % 2,
        "ring": (cns + 1) % 300,
        "tree": cns // 2,
        "pairs": cns ^ 1,
    }[shape]
    assert np.bincount(place(recurrent(fields), (5, 3)).pns[0]).tolist() == [20] * 15


def test_a_few_output_cns_sit_near_the_middle():
    rng = np.random.default_rng(0)
    hidden = random_level(rng, rng.integers(64, size=(256, 2, 2)))
    outputs = random_level(rng, 64 + np.arange(256).reshape(1, -1, 2), 10, winners=1)
    y, x = np.divmod(place(Network(64, [hidden, outputs]), (8, 8), Organisation()).pns[1], 8)
    assert np.hypot(x - 3.5, y - 3.5).max() < 3


def test_a_chain_winds_through_the_mesh():
    fields = grid_fields(512, 1, 5)
    network = recurrent(shuffled(fields))
    best = natural(512, 1, (16, 1)).mean_hops(recurrent(fields))
    assert place(network, (4, 4)).mean_hops(network) <= 1.15 * best


def test_separate_grids_each_get_their_own_part_of_the_mesh():
    fields = grid_fields(16, 16, 9)
    both = np.vstack([fields, fields + 256])
    network = recurrent(shuffled(both))
    best = natural(16, 32, (2, 4)).mean_hops(recurrent(both))
    assert place(network, (2, 4)).mean_hops(network) <= 1.15 * best


@pytest.mark.parametrize("size", [1, 4, 16])
def test_cliques_that_fit_a_pn_need_no_hops(size):
    network = recurrent(shuffled(np.arange(256)[:, None] // size * size + np.arange(size)))
    assert place(network, (4, 4)).mean_hops(network) == 0


def test_a_graph_with_no_locality_still_beats_its_numbering():
    network = recurrent(np.random.default_rng(0).integers(512, size=(512, 4)))
    by_number = natural(32, 16, (4, 4)).mean_hops(network)
    assert place(network, (4, 4)).mean_hops(network) < 0.7 * by_number


def test_dead_pns_cost_few_hops():
    network = recurrent(shuffled(grid_fields(32, 32, 13)))
    whole = place(network, (6, 6)).mean_hops(network)
    assert place(network, (6, 6), dead=[(2, 2), (5, 0)]).mean_hops(network) < 1.2 * whole


def test_cns_that_tap_the_same_input_words_sit_together():
    rng = np.random.default_rng(0)
    words = rng.permutation(np.arange(256) // 16)
    taps = 32 * words[:, None, None] + rng.integers(32, size=(256, 3, 2))
    network = Network(512, [random_level(rng, taps)])
    assert len(lay_out(network, place(network, (4, 4)), Organisation()).feeds) == 16


def test_the_levels_of_a_pyramid_lie_over_each_other():
    rng = np.random.default_rng(0)
    blocks = np.arange(1024).reshape(16, 2, 16, 2).transpose(0, 2, 1, 3).reshape(256, 2, 2)
    order = rng.permutation(1024)
    base = random_level(rng, grid_fields(32, 32, 8)[order].reshape(-1, 4, 2))
    top = random_level(rng, 1024 + np.argsort(order)[rng.permutation(blocks)])
    network = Network(1024, [base, top])
    assert place(network, (4, 4)).mean_hops(network) < 0.1


def test_words_are_compact():
    fields = grid_fields(64, 64, 9)
    network = recurrent(shuffled(fields))
    layout = lay_out(network, place(network, (4, 4)), Organisation())
    # A PN has 8 words of its own. Its 8 neighbours have 64, and mixed words would all be needed.
    assert max(len(node.copies) for node in layout.nodes.values()) <= 28


def test_many_small_levels_fill_all_pns_equally():
    rng = np.random.default_rng(0)
    levels = [random_level(rng, 4 * n + rng.integers(4, size=(4, 2, 2))) for n in range(200)]
    network = Network(4, levels)
    placement = place(network, (4, 4))
    assert np.bincount(np.concatenate(placement.pns)).tolist() == [50] * 16
    assert placement.mean_hops(network) < 2.5


def pooled(cns, pool, codons, sharing=1):
    rng = np.random.default_rng(0)
    taps = rng.integers(64, size=(cns // sharing, codons, 2))
    return Network(64, [random_level(rng, taps, cns, winners=1, pool=pool)])


@pytest.mark.parametrize(
    ("cns", "pool", "codons", "shared"),
    [(200, 4, 4, 0), (68, 4, 4, 0), (40, 4, 2, 0), (10, 10, 200, 1), (512, 128, 16, 4)],
)
def test_small_pools_stay_whole_and_large_ones_are_shared(cns, pool, codons, shared):
    network = pooled(cns, pool, codons)
    placement = place(network, (4, 4), Organisation())
    assert len(lay_out(network, placement, Organisation()).spanning_pools[0]) == shared


@pytest.mark.parametrize("sharing", [4, 10, 40, 160])
def test_cns_that_share_taps_stay_together(sharing):
    pns = place(pooled(160, 160, 4, sharing), (3, 3)).pns[0]
    pieces = len(set(zip(pns, np.arange(160) // sharing, strict=True)))
    assert pieces <= 160 // sharing + 8


def test_the_result_depends_on_the_taps_alone():
    network = recurrent(shuffled(grid_fields(20, 20, 9)))
    hinted = Network(network.inputs, network.levels, 4, {"positions": np.zeros((800, 2))})
    one, other = place(network, (3, 3)), place(hinted, (3, 3))
    assert np.array_equal(one.pns, other.pns)
    assert np.array_equal(one.turns, other.turns)


def test_the_result_does_not_depend_on_the_number_of_threads():
    ring, turns = recurrent((np.arange(256)[:, None] + [1, -1]) % 256), []
    for threads in (1, 2):
        with threadpool_limits(threads):
            turns.append(place(ring, (4, 4)).turns)
    assert np.array_equal(*turns)


@pytest.mark.parametrize("seed", range(6))
def test_mean_hops_equals_a_plain_loop(seed):
    network = random_network(seed)
    placement = place(network, (3, 2))
    pns, hops = np.concatenate(placement.pns).tolist(), []
    for level, start in zip(network.levels, network.starts, strict=False):
        for cn in range(level.cns):
            own = pns[start - network.inputs + cn]
            for tap in level.taps[cn // level.sharing].ravel():
                if tap >= network.inputs:
                    other = pns[tap - network.inputs]
                    hops.append(abs(own % 3 - other % 3) + abs(own // 3 - other // 3))
    assert placement.mean_hops(network) == pytest.approx(np.mean(hops or 0))


@pytest.mark.parametrize("mesh", [*MESHES, (8, 8), (16, 4), (5, 11)])
def test_the_tour_visits_every_pn_in_short_steps(mesh):
    tour = tour_of(mesh)
    assert sorted(tour.pns) == list(range(mesh[0] * mesh[1]))
    assert abs(np.diff(tour.xy)).sum() <= 1.25 * (len(tour.pns) - 1)
