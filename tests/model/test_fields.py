import numpy as np
import pytest

from codonmesh.model.errors import InputError
from codonmesh.model.fields import (
    deal_taps,
    even_positions,
    grid_positions,
    in_blocks,
    nearest_fields,
    random_fields,
    shared_fields,
)


def test_nearest_fields_match_a_full_sort():
    grid = grid_positions(47, 7)
    distances = np.linalg.norm(grid[:, None] - grid[None], axis=2)
    chosen = np.take_along_axis(distances, nearest_fields(grid, grid, 11), axis=1)
    assert np.allclose(chosen, np.sort(distances, axis=1)[:, :11])


def test_spacing_as_many_points_as_a_grid_has_gives_that_grid():
    grid = grid_positions(24, 6)
    assert np.allclose(even_positions(24, grid), grid)


def test_dealt_taps_use_every_bit_equally():
    rng = np.random.default_rng(0)
    fields = random_fields(5, 100, 10, rng)
    for field, taps in zip(fields, deal_taps(fields, 7, 4, rng), strict=True):
        bits, uses = np.unique(taps, return_counts=True)
        assert set(bits) == set(field)
        assert set(uses) == {2, 3}


def test_a_fan_in_past_the_sources_is_refused():
    with pytest.raises(InputError, match="not 5"):
        nearest_fields(grid_positions(4, 2), grid_positions(4, 2), 5)


@pytest.mark.parametrize(
    ("cns", "share", "sides"), [(256, 16, [4, 4]), (256, 8, [2, 4]), (1024, 32, [4, 8])]
)
def test_groups_are_rectangles_where_those_fit(cns, share, sides):
    blocks = in_blocks(grid_positions(cns), share).reshape(-1, share, 2)
    assert (np.ptp(blocks, axis=1) + 1 == sides).all()


@pytest.mark.parametrize(("cns", "share"), [(400, 16), (272, 16), (110, 10), (91, 7), (208, 13)])
def test_groups_are_compact_on_any_grid_and_lie_in_their_own_fields(cns, share):
    grid = grid_positions(cns)
    positions = in_blocks(grid, share)
    assert sorted(positions.tolist()) == grid.tolist()
    assert np.ptp(positions.reshape(-1, share, 2), axis=1).max() < 2.5 * share**0.5
    for places in (positions, grid):
        for group, field in enumerate(shared_fields(places, places, 40, share)):
            own = places[group * share : (group + 1) * share]
            distances = np.linalg.norm(places[:, None] - own, axis=2).min(axis=1)
            assert len(set(field)) == 40
            assert distances[field].max() <= np.delete(distances, field).min()
