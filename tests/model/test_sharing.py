import numpy as np
import pytest

from codonmesh import CodonClassifier, InputError, Shape, train, train_memory
from codonmesh.floorplan.cost.wires import network_wires, shape_wires
from codonmesh.model.memory import shape_network, shape_patterns, store
from codonmesh.model.memory.programming.methods import METHODS
from codonmesh.model.recall import measure_recall

PATTERNS = np.random.default_rng(0).integers(2, size=(6, 64))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("targets", [None, PATTERNS[::-1, :24]])
def test_every_method_programs_shared_taps(method, targets):
    network = store(PATTERNS, targets, method=method, share=8, hidden=[32], redundancy=2)
    assert [level.sharing for level in network.levels] == [8, 8]
    assert measure_recall(network, PATTERNS, targets).output_noise < 0.005


def test_a_shapes_groups_are_blocks_in_the_middle_of_their_fields():
    shape = Shape(cns=256, fan_in=64, share=16)
    network = shape_network(shape)
    places, taps = network.extras["positions"], network.levels[0].taps
    own, field = places[256:].reshape(16, 16, 2)[5], places[np.unique(taps[5])]
    assert (np.ptp(own, axis=0) == 3).all()
    assert (np.ptp(field, axis=0) == 7).all()
    assert (own.mean(axis=0) == field.mean(axis=0)).all()
    assert measure_recall(network, shape_patterns(shape)).exact > 0.99


def test_pixels_keep_their_places_and_each_is_in_its_own_field():
    pictures = PATTERNS[:, :60].reshape(6, 6, 10)
    network = store(pictures, share=4, fan_in=16, method="hc")
    assert network.extras["positions"][60:].tolist() == [list(at) for at in np.ndindex(6, 10)]
    assert all(60 + cn in network.levels[0].taps[cn // 4] for cn in range(60))


@pytest.mark.parametrize(("fan_in", "share"), [(16, 32), (64, 16), (200, 16)])
def test_the_closed_form_knows_the_longer_wires(fan_in, share):
    shape = Shape(cns=256, fan_in=fan_in, share=share)
    estimated, built = shape_wires(shape), network_wires(shape_network(shape, "hc"))
    assert estimated.dedicated == pytest.approx(built.dedicated, rel=0.05)
    assert estimated.routed == pytest.approx(built.routed, rel=0.05)


def test_the_default_number_of_cns_is_whole_groups():
    assert (Shape(share=10).cns, Shape(share=10).groups) == (260, 26)


@pytest.mark.parametrize(
    "make",
    [
        lambda share: Shape(cns=100, share=share),
        lambda share: train_memory(np.tile(PATTERNS[:, :50], 2), share=share),
        lambda share: train("digits", hidden=(200, 100), share=share),
    ],
)
def test_a_share_must_divide_the_cns(make):
    with pytest.raises(InputError, match=r"not divide .* could be 1, 2, 4, 5, 10, 20, 25$"):
        make(16)
    for bad in (0, -4, 2.5, "16"):
        with pytest.raises(InputError, match="`share`"):
            make(bad)


def test_a_memory_shares_by_default_unless_it_would_recall_worse():
    def sharing(patterns, **options):
        return train_memory(patterns, **options).network.levels[0].sharing

    assert sharing(PATTERNS) == 16
    assert sharing(PATTERNS[:, :60], method="least-squares") == 15
    assert sharing(PATTERNS, share=1, method="hc") == 1
    full = np.random.default_rng(0).integers(2, size=(70, 32))
    assert sharing(full, method="search") == 1


def test_hidden_cns_share_taps_on_tables_too():
    x = np.random.default_rng(0).normal(size=(300, 5))
    y = x[:, 0] > x[:, 1]
    classifier = CodonClassifier(hidden=(24, 16), share=4, epochs=20).fit(x, y)
    assert [level.sharing for level in classifier.network_.levels] == [4, 4, 2]
    assert classifier.score(x, y) > 0.9
    with pytest.raises(InputError, match="`share` does not apply without `hidden`"):
        CodonClassifier(share=4).fit(x, y)
