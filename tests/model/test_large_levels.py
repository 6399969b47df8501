"""What a large level does in blocks gives what a small one gets whole."""

import tracemalloc

import numpy as np
import pytest
from naive import naive_run

from codonmesh.model import evaluate as evaluating
from codonmesh.model import quantise
from codonmesh.model.errors import InputError
from codonmesh.model.fields import grid_positions, in_blocks, nearest_fields, shared_fields
from codonmesh.model.memory import balanced_codes, check_shape_size, shape_network, store
from codonmesh.model.memory.programming import methods
from codonmesh.model.netfile import network_bytes
from codonmesh.model.shape import Shape


@pytest.mark.parametrize("share", [1, 6, 96])
@pytest.mark.parametrize("winners", [True, False])
def test_tables_quantised_as_they_are_solved_are_the_same(monkeypatch, share, winners):
    monkeypatch.setattr(quantise, "_BLOCK_ENTRIES", 256)
    patterns = balanced_codes(5, 192, np.random.default_rng(0))
    patterns[0, 0] ^= not winners
    options = {"method": "least-squares", "fan_in": 16, "order": 2, "share": share}
    whole = store(patterns, **options)
    monkeypatch.setattr(methods, "_MOST_HELD_ENTRIES", 0)
    assert network_bytes(store(patterns, **options)) == network_bytes(whole)


def test_tables_that_are_not_copied_give_the_naive_sums(monkeypatch):
    monkeypatch.setattr(evaluating, "_COPIED_ENTRIES", 0)
    monkeypatch.setattr(evaluating, "_BLOCK_LOOKUPS", 16)
    network = shape_network(Shape(120, 8, order=2, redundancy=1, share=3))
    vector = np.random.default_rng(0).integers(2, size=120)
    result = evaluating.evaluate(network, [vector])
    found = (result.bits[0].tolist(), result.sums[0].tolist(), result.cycles[0])
    assert found == naive_run(network, vector)


@pytest.mark.parametrize("blocks", [True, False])
def test_a_field_has_the_nearest_sources_that_its_cns_put_forward(blocks):
    places = in_blocks(grid_positions(600, 25), 4) if blocks else grid_positions(600, 25)
    nearest = nearest_fields(places, places, 30)
    for group, field in enumerate(shared_fields(places, places, 30, 4)):
        cns = range(4 * group, 4 * group + 4)
        offers = sorted(
            (np.square(places[s] - places[cn]).sum(), s) for cn in cns for s in nearest[cn]
        )
        least = {source: square for square, source in reversed(offers)}
        assert [least[source] for source in field] == sorted(least.values())[:30]
        assert len(set(field)) == 30


def test_a_billion_connections_are_allowed_and_more_are_refused_before_any_allocation():
    check_shape_size(Shape(1 << 20, 1024, order=2, redundancy=1, share=32))
    tracemalloc.start()
    for change in ({"fan_in": 1025}, {"redundancy": 2}, {"share": 8}, {}):
        sizes = {"fan_in": 1024, "order": 2, "redundancy": 1, "share": 32} | change
        with pytest.raises(InputError, match="past the limit"):
            shape_network(Shape(1 << 20, **sizes), "least-squares" if change else "logistic")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1 << 20
