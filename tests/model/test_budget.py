"""Fitting a budget, against made-up costs. tests/flow/test_lut_budget.py has the real count."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_iris

from codonmesh.model.dataset import from_arrays
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import evaluate
from codonmesh.model.training.fit import fit_classifier
from codonmesh.model.training.recipe import Recipe

X = np.random.default_rng(0).random((300, 6))
Y = (X[:, 0] + X[:, 1] > 1).astype(int) + (X[:, 2] > 0.6)
DATA = from_arrays(X, Y)


def costs(table, comparator, fixed=10):
    def count(network, features, exact=True):
        encoder = comparator * network.inputs if features else 0
        return round((fixed + table * network.levels[0].cns + encoder) * (1 if exact else 0.95))

    return count


@pytest.mark.parametrize("features", [None, 8])
@pytest.mark.parametrize(("table", "comparator"), [(1.2, 1), (2, 2), (3, 4)])
def test_the_network_fits_and_fills_the_budget_whatever_things_cost(table, comparator, features):
    count, recipe = costs(table, comparator), Recipe(lut_budget=150, features=features, epochs=50)
    fit = fit_classifier(DATA, recipe, count_luts=count)
    assert 110 < fit.luts == count(fit.network, features) <= 150
    assert (evaluate(fit.network, fit.encoder.encode(DATA)).bits.argmax(axis=1) == Y).mean() > 0.88


@pytest.mark.parametrize("features", [None, 8])
def test_a_budget_that_nothing_fits_is_refused_with_the_least_count(features):
    recipe = Recipe(lut_budget=40, features=features, epochs=5)
    with pytest.raises(InputError, match=r"`lut_budget`: 40 is too few.* 3 classes takes 5[68] "):
        fit_classifier(DATA, recipe, count_luts=costs(2, 2, fixed=50))


def test_a_tight_budget_keeps_enough_inputs_to_tell_the_classes_apart():
    recipe = Recipe(lut_budget=36, features=8, epochs=50)
    fit = fit_classifier(DATA, recipe, count_luts=costs(3, 2, fixed=8))
    assert fit.luts <= 36 and fit.network.inputs >= 4


def test_a_network_that_fits_is_not_given_up_for_a_worse_one():
    def cliff(network, features, exact=True):
        return 16 if network.inputs <= 5 and network.levels[0].cns <= 9 else 40

    x, y = load_iris(return_X_y=True)
    data = from_arrays(x, y)
    fit = fit_classifier(data, Recipe(lut_budget=30, features=16), count_luts=cliff)
    assert (evaluate(fit.network, fit.encoder.encode(data)).bits.argmax(axis=1) == y).mean() > 0.9


def test_tables_that_cost_far_more_than_was_thought_do_not_leave_a_constant():
    x, y = load_breast_cancer(return_X_y=True)
    data, recipe = from_arrays(x, y), Recipe(lut_budget=50, epochs=60)
    fit = fit_classifier(data, recipe, count_luts=costs(7, 0, fixed=4))
    assert (evaluate(fit.network, fit.encoder.encode(data)).bits.argmax(axis=1) == y).mean() > 0.9
