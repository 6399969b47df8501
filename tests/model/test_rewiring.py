from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest

from codonmesh.model.dataset import from_arrays
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import evaluate
from codonmesh.model.netfile import network_bytes
from codonmesh.model.training import descent
from codonmesh.model.training.descent import focused
from codonmesh.model.training.fit import fit_classifier
from codonmesh.model.training.layer import Layer
from codonmesh.model.training.recipe import Recipe
from codonmesh.model.training.rewiring import Rewirer


def far_pixels(rows=600):
    """Pictures whose class is set by two pixels, which no one patch holds both of."""
    x = np.random.default_rng(0).integers(2, size=(rows, 14 * 14))
    return from_arrays(x, x[:, 1] & x[:, 190])


def accuracy(fit, data):
    winners = evaluate(fit.network, fit.encoder.encode(data)).bits.argmax(axis=1)
    return (winners == data.labels.astype(int)).mean()


def unwarped(**options):
    return Recipe(image=(14, 14), augment=0, **options)


@pytest.mark.parametrize("size", [{"luts": 4}, {"codons": 1}], ids=["luts", "codons"])
def test_taps_move_to_the_pixels_that_matter_and_fixed_ones_do_not(size):
    data = far_pixels()
    learned = fit_classifier(data, unwarped(order=3, **size))
    fixed = fit_classifier(data, unwarped(order=3, wiring="fixed", epochs=30, **size))
    assert {1, 190} <= set(learned.encoder.source) and accuracy(learned, data) == 1
    assert accuracy(fixed, data) < 0.8


def test_classes_still_share_their_taps_when_wiring_is_learned():
    fit = fit_classifier(far_pixels(100), unwarped(codons=4, prune=3, epochs=20))
    assert fit.network.levels[0].taps.shape == (1, 4, 6)


def test_taps_find_the_right_ones_among_many_thresholds():
    x = np.random.default_rng(0).random((1500, 5))
    data = from_arrays(x, ((x[:, 0] > 0.3) & (x[:, 0] < 0.45) | (x[:, 3] > 0.9)).astype(int))
    assert accuracy(fit_classifier(data, Recipe(luts=4, epochs=100)), data) > 0.99


def test_the_network_does_not_depend_on_how_the_threads_run(monkeypatch):
    def trained(seed):
        recipe = Recipe(luts=20, image=(14, 14), augment=0.5, epochs=30, seed=seed)
        return network_bytes(fit_classifier(far_pixels(200), recipe).network)

    class AtOnce(ThreadPoolExecutor):
        def submit(self, *arguments):
            future = super().submit(*arguments)
            future.result()
            return future

    threaded = trained(0)
    monkeypatch.setattr(descent, "ThreadPoolExecutor", AtOnce)
    assert trained(0) == threaded != trained(1)


@pytest.mark.parametrize("groups", [1, 3, 6])
def test_focused_slopes_add_up_to_the_whole_gradient_on_average(groups):
    rng = np.random.default_rng(0)
    gradient = (rng.normal(size=(6, 40)) ** 3).astype(np.float32)
    mean = np.zeros_like(gradient)
    for _ in range(500):
        picks, slopes = focused(gradient, groups, 16, rng)
        np.add.at(mean, (np.arange(6)[:, None], picks.repeat(6 // groups, axis=0)), slopes / 500)
    assert np.abs(mean - gradient).sum() < 0.04 * np.abs(gradient).sum()


@pytest.mark.parametrize(("groups", "sharing"), [(1, 3), (3, 1)])
def test_a_narrowed_batch_teaches_what_the_whole_would_if_the_rest_had_no_slope(groups, sharing):
    rng = np.random.default_rng(0)
    layer = Layer(rng.integers(8, size=(groups, 4, 3)), sharing, 4, 1.0, rng)
    state = np.array(list(product((0, 1), repeat=8)), np.uint8).T.copy()
    layer.forward(state, rng.random(groups * 4 * 256, np.float32), quantised=False)
    picks = np.array([rng.permutation(256)[:9] for _ in range(groups)])
    few, whole = rng.normal(size=(3, 9)).astype(np.float32), np.zeros((3, 256), np.float32)
    np.put_along_axis(whole, picks.repeat(sharing, axis=0), few, axis=1)
    expected = layer.table_gradient(whole)
    layer.narrow(picks)
    assert np.allclose(layer.table_gradient(few), expected, atol=1e-5)


def test_closed_inputs_stay_closed():
    rng = np.random.default_rng(0)
    layer = Layer(rng.integers(30, size=(2, 5, 4)), 1, 1, 1.0, rng)
    rewirer = Rewirer(layer, np.tile(np.arange(30), (2, 1)), rng)
    with ThreadPoolExecutor(1) as helper:
        for step in range(30):
            state = rng.integers(2, size=(30, 8), dtype=np.uint8)
            slope = rng.normal(size=layer.forward(state, None, False).shape).astype(np.float32)
            rewirer.learn(state, np.tile(np.arange(8), (2, 1)), slope, 1.0, 0.0, helper)
            if step == 5:
                rewirer.keep_inputs(7)
        rewirer.finish()
    assert rewirer.inputs == 7 and len(np.unique(layer.taps)) <= 7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"wiring": "loose"}, "`wiring` must be learned, fixed or random"),
        ({"wiring": "learned", "hidden": 8}, "`hidden` does not apply"),
        ({"wiring": "learned", "method": "hc"}, "does not apply"),
        ({"wiring": "fixed", "lut_budget": 100}, "`lut_budget` does not apply"),
        ({"luts": 10, "lut_budget": 100}, "`luts` does not apply with `lut_budget`"),
        ({"bits": 2, "lut_budget": 100}, "`bits` does not apply with `lut_budget`"),
        ({"lut_budget": 0}, "at least 1"),
        ({"lut_budget": 10**6}, "past the limit"),
    ],
)
def test_options_that_do_not_go_together_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        Recipe(**options)
