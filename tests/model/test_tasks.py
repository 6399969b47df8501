from importlib.resources import files

import numpy as np
import pytest
from scipy.special import logsumexp

from codonmesh import InputError, Level, Network, evaluate, predict
from codonmesh.model.dataset import from_arrays
from codonmesh.model.memory import store
from codonmesh.model.metadata import metadata_of
from codonmesh.model.tasks import KINDS
from codonmesh.model.tasks.classes import Classes
from codonmesh.model.training.fit import fit_classifier
from codonmesh.model.training.recipe import Recipe


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_has_its_read_out_in_c(kind):
    text = files("codonmesh.sim.c_driver").joinpath(f"tasks/{kind.name}.j2").read_text()
    for section in ("usual_call", "declarations", "definitions", "next_answer"):
        assert f"set {section} " in text


@pytest.mark.parametrize(
    ("cns", "options", "name", "fields"),
    [
        (3, {"winners": 1}, "classes", ("winner",)),
        (1, {}, "classes", ("winner",)),
        (3, {}, "classes", ()),
        (3, {"winners": 2, "preload": True}, "bits", ()),
    ],
)
def test_the_last_level_tells_the_task_of_a_network_without_keys(cns, options, name, fields):
    level = Level([[[0]]], np.zeros((cns, 1, 2), int), **options)
    task = metadata_of(Network(3, [level])).task
    assert (task.name, task.answer_fields) == (name, fields)


def test_a_memory_answers_with_patterns_and_labels_do_not_score_it():
    patterns = np.random.default_rng(0).integers(2, size=(3, 16))
    memory = store(patterns, method="hc")
    recalled, prediction = evaluate(memory, patterns).bits, predict(memory, (patterns, [7, 8, 9]))
    assert np.array_equal(prediction.predicted, recalled) and prediction.scores is None
    texts = prediction.inputs.predictions(prediction.result)
    assert texts.tolist() == ["".join(map(str, row)) for row in recalled]


def test_the_gradient_of_classes_is_the_slope_of_the_cross_entropy():
    sums, targets = np.random.default_rng(0).normal(size=(3, 4)), np.array([0, 2, 1, 2])

    def loss(sums):
        sums = sums - 0.5 * np.eye(3)[targets].T
        return np.mean(logsumexp(sums, axis=0) - sums[targets, np.arange(4)])

    steps = 1e-6 * np.eye(12).reshape(12, 3, 4)
    slopes = [(loss(sums + step) - loss(sums - step)) / 2e-6 for step in steps]
    gradient = Classes(np.array(list("abc"))).gradient(sums.copy(), targets, 0.5)
    assert np.allclose(gradient.ravel(), slopes, atol=1e-8)


def test_a_budget_without_a_count_names_the_one_to_give():
    with pytest.raises(InputError, match=r"needs `count_luts`.*budget_luts"):
        fit_classifier(from_arrays([[0], [1]], [0, 1]), Recipe(lut_budget=50))
