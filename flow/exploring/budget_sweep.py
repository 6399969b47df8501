"""Accuracy against LUTs, latency and energy: one network for each of several budgets."""

import math
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import as_completed
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from codonmesh.floorplan.cost.technology import DEFAULT_TECHNOLOGY, Technology
from codonmesh.flow import lut_count
from codonmesh.flow.area import Liberty, Tech, price, technology
from codonmesh.flow.data import Data
from codonmesh.flow.exploring.executors import cores, executor
from codonmesh.flow.split import Split, split_rows
from codonmesh.flow.split_notes import SplitNotes
from codonmesh.flow.train import take_recipe, take_split
from codonmesh.flow.train_keywords import BudgetKeywords
from codonmesh.model import progress
from codonmesh.model.data.scores import Scores
from codonmesh.model.dataset import Dataset, label_text
from codonmesh.model.encoding.formats import Features
from codonmesh.model.errors import InputError, naming
from codonmesh.model.files import PathLike
from codonmesh.model.netfile import check_network_path, save_network
from codonmesh.model.network import Network
from codonmesh.model.support import limits
from codonmesh.model.support.arguments import checked_arguments
from codonmesh.model.support.words import counted
from codonmesh.model.tasks.interface import LearnedTask
from codonmesh.model.training.budget import BudgetTooSmall
from codonmesh.model.training.fit import Fit, fit_classifier
from codonmesh.model.training.recipe import LUT_BUDGET, Recipe
from codonmesh.model.training.weights import ClassWeight, class_factors, evenness_of

BUDGETS = limits.Limit("the number of budgets", 256)
VALIDATION = 0.2
_ENERGY_VECTORS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class BudgetPoint:
    """The network for one budget. Latency and energy are those of its design, for one vector.

    Accuracies count each row by its class's weight, if there are weights.
    """

    budget: int
    network: Network
    luts: int
    latency_clocks: int
    energy_nj: float | None
    validation_accuracy: float
    test_accuracy: float | None

    def __repr__(self) -> str:
        return f"<BudgetPoint: {self.validation_accuracy:.2%} in {counted(self.luts, 'LUT')}>"


@dataclass(frozen=True, eq=False, repr=False)
class BudgetSweep:
    """The `points`, by budget. Only their validation accuracy decides `front` and `best`.

    `too_small` has the reason for each budget that nothing fits. `baseline` is the validation
    accuracy of the best constant answer. Class weights leave only a fraction `evenness` of the
    rows. `split` says how the test rows were chosen.
    """

    points: Sequence[BudgetPoint]
    too_small: dict[int, str]
    training_rows: int
    validation_rows: int
    test_rows: int
    features: Features | None
    tech: Technology
    baseline: float
    split: SplitNotes
    min_accuracy: float | None = None
    class_weight: ClassWeight | None = None
    evenness: float = 1.0

    def __repr__(self) -> str:
        return f"<BudgetSweep of {counted(len(self.points), 'budget')}; best: {self.best!r}>"

    @cached_property
    def front(self) -> list[BudgetPoint]:
        """The points that are more accurate than all with fewer LUTs, the smallest first."""
        front: list[BudgetPoint] = []
        for point in sorted(self.points, key=lambda each: (each.luts, -each.validation_accuracy)):
            if not front or point.validation_accuracy > front[-1].validation_accuracy:
                front.append(point)
        return front

    @property
    def required_accuracy(self) -> float:
        """The accuracy to reach: `min_accuracy`, or one standard error below the highest."""
        top, rows = self.front[-1].validation_accuracy, self.validation_rows * self.evenness
        return self.min_accuracy or top - math.sqrt(top * (1 - top) / rows)

    @property
    def measure(self) -> str:
        """What the accuracies are."""
        if self.class_weight is None:
            return "accuracy"
        return "mean recall" if self.class_weight == "balanced" else "weighted accuracy"

    @property
    def best(self) -> BudgetPoint | None:
        """The smallest point that reaches the required accuracy."""
        required = self.required_accuracy
        return next((each for each in self.front if each.validation_accuracy >= required), None)

    @property
    def goal(self) -> str:
        if self.min_accuracy:
            return f"fewest LUTs with a validation {self.measure} of {100 * self.min_accuracy:g}%"
        return f"fewest LUTs within one standard error of the highest validation {self.measure}"

    def row(self, point: BudgetPoint) -> dict[str, Any]:
        """A point in plain values."""
        return {
            "lut_budget": point.budget,
            "luts": point.luts,
            "tables": point.network.levels[0].cns,
            "inputs": point.network.inputs,
            "latency_clocks": point.latency_clocks,
            "energy_nj": point.energy_nj,
            "validation_accuracy": point.validation_accuracy,
            "test_accuracy": point.test_accuracy,
            "on_front": point in self.front,
            "best": point is self.best,
        }

    def summary(self) -> dict[str, Any]:
        return {
            "goal": self.goal,
            "measure": self.measure,
            "baseline": self.baseline,
            "tech": self.tech.name,
            "features": self.features,
            **self.split.summary(),
            "training_vectors": self.training_rows,
            "validation_vectors": self.validation_rows,
            "test_vectors": self.test_rows,
            "best": self.best and self.row(self.best),
            "points": list(map(self.row, self.points)),
            "too_small": list(self.too_small),
        }


def network_path(folder: PathLike, budget: int) -> Path:
    return Path(folder, f"budget-{budget}.npz")


@checked_arguments
def explore_budgets(
    data: Data,
    lut_budgets: Sequence[int],
    *,
    min_accuracy: float | None = None,
    features: Features | None = None,
    output: PathLike | None = None,
    tech: Tech = DEFAULT_TECHNOLOGY,
    liberty: Liberty = None,
    dont_use: Sequence[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Unpack[BudgetKeywords],
) -> BudgetSweep:
    """Train a network to each of several budgets of LUTs, and compare their accuracy and cost.

    Test rows are set aside as in `train`, and then a fifth of the others for validation.

    Parameters
    ----------
    data
        Labelled data, as for `train`.
    lut_budgets
        The most 6-input LUTs for each whole design.
    min_accuracy
        Find the fewest LUTs that get this fraction of the validation rows right. By default, the
        fewest within one standard error of the best.
    features
        As for `ChipOptions`. The encoder's LUTs then count too.
    output
        A folder that gets each network as soon as it is ready, as `budget-N.npz`.
    tech
        "sky130" (the default), "sg13g2", "nangate45", "asap7", "1988", or a technology's TOML file.
    liberty
        One or more Liberty files to take the cells from. RAM and metal follow `tech`.
    dont_use
        With `liberty`: patterns for the cells to leave out, such as "SDF*".
    jobs
        Local processes. Default: one per core.
    scheduler
        The address of a Dask cluster to train on.
    """
    given = limits.as_list(lut_budgets, "`lut_budgets`")
    BUDGETS.check(len(given), "`lut_budgets`")
    budgets = sorted({LUT_BUDGET.whole(each, "`lut_budgets`") for each in given})
    if min_accuracy is not None and not 0 < min_accuracy <= 1:
        raise InputError(f"`min_accuracy` must be a fraction between 0 and 1, not {min_accuracy}")
    recipe = take_recipe({**options, "features": features, "lut_budget": budgets[-1]})
    process = technology(tech, liberty, dont_use)
    if output is not None:
        for budget in budgets:
            check_network_path(network_path(output, budget))
    tested = take_split(data, recipe, options)
    with naming("setting rows aside for validation"):
        validated = split_rows(
            tested.task, tested.training, VALIDATION, recipe.seed, options.get("split")
        )
    points, too_small = [], {}
    results = _trained(validated, recipe, budgets, jobs, scheduler)
    with closing(results), progress.task("Training to each budget", len(budgets)) as advance:
        for budget, fit in results:
            advance(1)
            if isinstance(fit, str):
                too_small[budget] = fit
                continue
            points.append(_point(budget, fit, validated, tested, recipe, process))
            if output is not None:
                save_network(points[-1].network, network_path(output, budget))
    if not points:
        raise InputError(f"`lut_budgets`: {too_small[budgets[-1]]}")
    assert validated.test.labels is not None
    names, counts = np.unique(validated.test.labels, return_counts=True)
    factors = _factors(recipe, names.tolist(), counts)
    return BudgetSweep(
        sorted(points, key=lambda point: point.budget),
        dict(sorted(too_small.items())),
        len(validated.training),
        validated.scored_rows,
        tested.scored_rows,
        recipe.features,
        process,
        float((counts * factors).max() / (counts @ factors)),
        tested.notes(),
        min_accuracy,
        recipe.class_weight,
        evenness_of(counts, factors),
    )


def _trained(
    split: Split, recipe: Recipe, budgets: list[int], jobs: int | None, scheduler: str | None
) -> Generator[tuple[int, Fit | str], None, None]:
    """Each budget and its result, as they are finished. Workers get only the training rows."""
    train = partial(fit_or_refusal, split.training, split.task.of_labels(split.training))
    # The largest take longest, so they start first.
    recipes = {budget: replace(recipe, lut_budget=budget) for budget in reversed(budgets)}
    if scheduler is None and (cores() if jobs is None else jobs) == 1:
        # Ctrl-C could not stop a thread.
        yield from ((budget, train(each)) for budget, each in recipes.items())
        return
    with executor(jobs, scheduler) as pool:
        pending = {pool.submit(train, each): n for n, each in recipes.items()}
        yield from ((pending[future], future.result()) for future in as_completed(pending))


def fit_or_refusal(dataset: Dataset, task: LearnedTask, recipe: Recipe) -> Fit | str:
    """A budget that is too small ends the work on that budget only."""
    try:
        return fit_classifier(dataset, recipe, task=task, count_luts=lut_count.budget_luts)
    except BudgetTooSmall as error:
        return error.reason


def _point(
    budget: int, fit: Fit, validated: Split, tested: Split, recipe: Recipe, tech: Technology
) -> BudgetPoint:
    features = recipe.features
    chosen_by, final = validated.score(fit, features), tested.score(fit, features)
    network, validation, test = final.network, chosen_by.scores, final.scores
    assert validation and fit.luts is not None
    design = lut_count.budget_design(network, features)
    return BudgetPoint(
        budget,
        network,
        fit.luts,
        design.latency(),
        price(design, tech=tech, inputs=chosen_by.inputs.bits[:_ENERGY_VECTORS]).energy_nj,
        _accuracy(validation, recipe),
        _accuracy(test, recipe) if test else None,
    )


def _accuracy(scores: Scores, recipe: Recipe) -> float:
    totals, right = scores.confusion.sum(axis=1), scores.confusion.diagonal()
    factors = _factors(recipe, scores.labels, totals)
    return float(right @ factors[: len(right)] / (totals @ factors))


def _factors(recipe: Recipe, classes: list[str], totals: np.ndarray) -> np.ndarray:
    """The weight of a row of each class. A class that training weighed may have no row here."""
    named = recipe.class_weight if isinstance(recipe.class_weight, Mapping) else {}
    absent = sorted(set(map(label_text, named)) - set(classes))
    names, totals = np.array([*classes, *absent]), np.pad(totals, (0, len(absent)))
    return class_factors(recipe.class_weight, names, totals)[: len(classes)]
