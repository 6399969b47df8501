"""The price of a chip that learns, and of its lessons."""

from dataclasses import replace

import numpy as np
import pytest
from wirings import random_level

from codonmesh import ChipOptions, Network, Shape, explore, price
from codonmesh.floorplan.cost.mesh_memories import blocks_in
from codonmesh.flow.report import render_report
from codonmesh.model.learning.defaults import ready_to_learn
from codonmesh.model.learning.rule import teach

LEARNING = ChipOptions(learning=True)


def classifier(groups=1):
    rng = np.random.default_rng(0)
    taps = rng.integers(60, size=(groups, 24, 5))
    return Network(60, [random_level(rng, taps, 6, winners=1)])


def test_a_chip_that_cannot_learn_pays_nothing():
    plain, learner = price(Shape()), price(Shape(), LEARNING)
    assert plain.lesson is None and not {"lesson_nj", "lesson_clocks"} & plain.summary().keys()
    assert learner.parts_mm2.keys() - plain.parts_mm2.keys() == {"learning"}
    assert sum(learner.parts_mm2.values()) == pytest.approx(learner.total_mm2)
    without = replace(learner, chip=replace(learner.chip, learning=0))
    assert learner.logic_mm2 - without.logic_mm2 == pytest.approx(learner.parts_mm2["learning"])
    assert learner.longest_path.period(learner.tech) > without.longest_path.period(learner.tech)
    assert "teacher" not in blocks_in(plain.chip, plain.tech)["pn"][1]


@pytest.mark.parametrize(
    ("shape", "bits"), [(Shape(), None), (Shape(256, 32, share=16), None), (Shape(400, 24), 5)]
)
def test_the_closed_form_is_near_the_built_chip(shape, bits):
    hardware = replace(LEARNING, bits=bits)
    estimated, built = (price(shape, hardware, build=build) for build in (False, True))
    assert estimated.description == built.description
    assert estimated.chip.entry_bits == built.chip.entry_bits
    assert estimated.total_mm2 == pytest.approx(built.total_mm2, rel=0.05)
    assert estimated.clocks == pytest.approx(built.clocks, rel=0.1)
    assert estimated.lesson_figures == pytest.approx(built.lesson_figures, rel=0.1)


@pytest.mark.parametrize(("groups", "move_one_in"), [(1, 1), (6, 1), (3, 4)])
def test_a_lesson_writes_the_rows_that_the_model_changes(groups, move_one_in):
    network = ready_to_learn(classifier(groups), 12, 1 << 20, move_one_in)
    found, rng, rows = price(network, LEARNING), np.random.default_rng(0), []
    for _ in range(100):
        later = teach(network, rng.integers(2, size=(1, 60)), rng.integers(6, size=1)).network
        changed = later.levels[0].tables != network.levels[0].tables
        rows.append(changed.reshape(groups, 6 // groups, -1).any(axis=1).sum())
        network = later
    assert found.lesson.events.moved_rows == pytest.approx(np.mean(rows), rel=0.1)


@pytest.mark.parametrize("source", [classifier(), Shape(64, 16)], ids=["network", "shape"])
def test_explore_names_a_mesh_that_learns_and_prices_it_as_area_does(source):
    found = explore(source, lanes=[1, 2], learning=True, bits=6)
    best = found.best["reloadable"]
    assert found.best["hard_wired"] is None and "--learning --bits 6" in found.command(best)
    again = price(source, ChipOptions(**best.keywords))
    assert (again.area, again.lesson_figures) == (best.area, best.lesson_figures)
    assert found.row(best)["lesson_nj"] > best.energy_nj / best.workload.cycles_per_vector


def test_the_report_sets_a_chip_that_learns_against_others_that_do():
    page = render_report(price(Shape(32, 8), LEARNING))
    assert "Logic for learning" in page and "A lesson takes" in page
    assert "--learning" in page and "Wired directly" not in page
