from itertools import product

import numpy as np
import pytest
from scipy import ndimage

from codonmesh.model.data.pictures import pixel_columns
from codonmesh.model.dataset import from_arrays
from codonmesh.model.evaluate import evaluate, fire, level_sums
from codonmesh.model.network import Level, Network
from codonmesh.model.training.augment import random_warp
from codonmesh.model.training.decay import leave_one_out_errors
from codonmesh.model.training.fit import fit_classifier
from codonmesh.model.training.layer import Layer, Parameter
from codonmesh.model.training.packaging import unfold_luts
from codonmesh.model.training.recipe import Recipe

BYTES = np.array(list(product((0, 1), repeat=8)), np.uint8)
SHAPES = [(1, 3), (4, 1), (2, 2)]


def random_layer(groups, sharing, bits=4):
    rng = np.random.default_rng(0)
    taps = np.array([[rng.permutation(8)[:3] for _ in range(5)] for _ in range(groups)])
    layer = Layer(taps, sharing, bits, 1.0, rng)
    layer.bias.value[:] = rng.normal(0, 0.3, layer.bias.value.shape)
    return layer


def forward(layer, state, quantised=False):
    weights = np.ones(layer.taps[..., 0].size * state.shape[1], np.float32)
    return layer.forward(state, weights, quantised)


def accuracy(fit, x, y):
    bits = evaluate(fit.network, fit.encoder.encode(from_arrays(x))).bits
    return (bits.argmax(axis=1) == y).mean()


@pytest.mark.parametrize("shape", SHAPES)
def test_gradients_are_the_changes_that_nudges_and_flips_really_make(shape):
    layer, state = random_layer(*shape), BYTES[::9].T.copy()
    slope = np.random.default_rng(1).normal(size=forward(layer, state).shape).astype(np.float32)
    by_entry, by_bit = layer.table_gradient(slope), layer.state_gradient(slope, 8)
    before = (forward(layer, state) * slope).sum(axis=0)
    for bit in range(8):
        flipped = state.copy()
        flipped[bit] ^= 1
        change = (forward(layer, flipped) * slope).sum(axis=0) - before
        assert np.allclose(by_bit[bit] * (1 - 2.0 * state[bit]), change, atol=1e-4)
    for entry in list(np.ndindex(by_entry.shape))[::7]:
        layer.tables.value[entry] += 1
        change = (forward(layer, state) * slope).sum() - before.sum()
        layer.tables.value[entry] -= 1
        assert by_entry[entry] == pytest.approx(change, abs=1e-3)


def test_a_parameter_moves_as_in_the_textbooks_adam():
    rng, parameter = np.random.default_rng(0), Parameter(np.zeros(4))
    value = mean = square = np.zeros(4)
    for step in range(1, 150):
        gradient = rng.normal(size=4)
        parameter.descend(gradient.astype(np.float32), 0.03)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        value = value - 0.03 * mean / (1 - 0.9**step) / np.sqrt(square / (1 - 0.999**step))
    assert np.allclose(parameter.value, value, atol=1e-4)


@pytest.mark.parametrize("bits", [1, 2, 4, 9])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_integer_level_fires_as_the_quantised_layer_does(shape, bits):
    layer = random_layer(*shape, bits)
    level = layer.level(0, winners=0)
    assert level.entry_bits == bits
    assert np.array_equal(
        fire(level, level_sums(level, BYTES.T)), forward(layer, BYTES.T, True) >= 0
    )


def test_pruning_drops_flat_tables_and_keeps_what_they_added():
    layer = random_layer(2, 2)
    layer.tables.value[0, [0, 3]], layer.tables.value[1, [1, 2]] = 0.75, -0.5
    layer.tables.square[:] = 1
    before = forward(layer, BYTES.T)
    layer.prune(3)
    assert layer.codons == 3
    assert np.allclose(forward(layer, BYTES.T), before, atol=1e-5)


def test_pruning_finds_the_codons_that_matter():
    x = np.random.default_rng(0).integers(2, size=(600, 12))
    y = x[:, 3] ^ x[:, 8]
    fit = fit_classifier(from_arrays(x, y), Recipe(codons=2, order=3, prune=60, epochs=40))
    assert fit.network.levels[0].codons == 2 and accuracy(fit, x, y) == 1


def test_hidden_levels_learn_parity_which_one_level_cannot():
    y = BYTES.sum(axis=1) % 2
    data = from_arrays(BYTES, y)
    assert accuracy(fit_classifier(data, Recipe(order=4)), BYTES, y) < 0.75
    assert accuracy(fit_classifier(data, Recipe(order=4, hidden=128)), BYTES, y) > 0.95


def test_the_gradient_reaches_through_two_hidden_levels():
    y = BYTES[:, 0] ^ BYTES[:, 5] ^ BYTES[:, 6]
    fit = fit_classifier(from_arrays(BYTES, y), Recipe(hidden=(24, 16)))
    assert [level.cns for level in fit.network.levels] == [24, 16, 2]
    assert fit.network.is_feed_forward and accuracy(fit, BYTES, y) == 1


def test_unfolded_luts_pick_the_same_winner():
    rng = np.random.default_rng(0)
    taps, tables = rng.integers(8, size=(3, 7, 6)), rng.integers(-1, 1, (3, 7, 64))
    level = Level(taps, tables, [1, 0, 2], winners=1)
    whole, unfolded = Network(8, [level]), Network(8, unfold_luts(level, 8))
    assert np.array_equal(evaluate(unfolded, BYTES).sums, evaluate(whole, BYTES).sums + 7)


@pytest.mark.parametrize("recipe", [Recipe(luts=60), Recipe(method="hc")], ids=["luts", "hc"])
def test_other_methods_learn(recipe):
    y = 2 * BYTES[:, 1] + BYTES[:, 4]
    fit = fit_classifier(from_arrays(BYTES, y), recipe)
    assert accuracy(fit, BYTES, y) == 1
    if recipe.luts:
        luts = fit.network.levels[0]
        assert (luts.tables.shape, luts.entry_bits) == ((60, 1, 64), 1)


def test_leave_one_out_errors_are_those_of_refitting_without_each_row():
    rng = np.random.default_rng(0)
    x, targets = rng.normal(size=(12, 5)), np.eye(3)[rng.integers(3, size=12)]
    errors = leave_one_out_errors(x @ x.T, targets, np.array([0.1, 3]))
    for (at, penalty), row in product(enumerate([0.1, 3]), range(12)):
        rest, wanted = np.delete(x, row, 0), np.delete(targets, row, 0)
        guess = x[row] @ np.linalg.solve(rest.T @ rest + penalty * np.eye(5), rest.T @ wanted)
        assert errors[at, row] == pytest.approx(np.square(guess.clip(0, 1) - targets[row]).sum())


def test_a_warp_is_bilinear_interpolation_of_each_channel():
    grid, rng = pixel_columns((9, 11, 2)), np.random.default_rng(0)
    warp, picture = random_warp(grid, 1.0, rng), rng.random(grid.shape)
    # Warping a picture of coordinates shows where each pixel is read from.
    origin = [(warp @ axis.ravel()).reshape(grid.shape) for axis in np.indices(grid.shape)]
    expected = ndimage.map_coordinates(picture, origin, order=1, mode="nearest")
    assert np.allclose(warp @ picture.ravel(), expected.ravel(), atol=1e-4)
    assert 0.05 < np.abs(origin - np.indices(grid.shape))[:2].mean() < 1.5
