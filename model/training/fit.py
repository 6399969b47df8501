"""From labelled rows to an integer network that carries its encoder and its task."""

from copy import copy
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model.data.pictures import two_tone_threshold
from codonmesh.model.dataset import Dataset
from codonmesh.model.encoding.encoder import Encoder, fit_encoder
from codonmesh.model.encoding.rounding import with_rounding_losses
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import as_state, evaluate
from codonmesh.model.fixed_point import column_keys
from codonmesh.model.hc import hc_level
from codonmesh.model.network import Level, Network
from codonmesh.model.quantise import quantise_level
from codonmesh.model.select import wire_length
from codonmesh.model.tasks.classes import Classes
from codonmesh.model.tasks.interface import LearnedTask
from codonmesh.model.training.augment import Pictures
from codonmesh.model.training.budget import LutBudget, LutCounter, Size
from codonmesh.model.training.decay import ridge_penalty
from codonmesh.model.training.descent import Descent, Source
from codonmesh.model.training.forest import grow_forest
from codonmesh.model.training.layer import Layer
from codonmesh.model.training.packaging import only_tapped, packaged
from codonmesh.model.training.plan import Plan, Problem, make_plan
from codonmesh.model.training.recipe import Recipe
from codonmesh.model.training.rewiring import Rewirer
from codonmesh.model.training.weights import weigh
from codonmesh.model.training.wiring import Material, candidate_bits, first_taps

# Past this many, each batch's input bits are encoded when it is needed.
_HELD_BITS = 1 << 27
_SHRINK_FROM = 0.8
_SCORED_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Fit:
    """A network whose sums times `scale` are what its loss reads, such as logits.

    `wire_length`, in pixels, is that of its receptive fields, if it has fields on pictures.
    `luts` is what its whole design takes, if it was trained to a budget.
    """

    network: Network
    encoder: Encoder
    scale: float
    wire_length: float | None
    luts: int | None = None


def fit_classifier(
    dataset: Dataset,
    recipe: Recipe | None = None,
    sample_weight: ArrayLike | None = None,
    task: LearnedTask | None = None,
    count_luts: LutCounter | None = None,
) -> Fit:
    """Learn a `task` from every row. By default that is to tell the labels' classes apart.

    A `lut_budget` is held to `count_luts`, such as `codonmesh.flow.lut_count.budget_luts`.
    """
    recipe = recipe or Recipe()
    if recipe.image:
        dataset = dataset.as_images(recipe.image)
    task = task or Classes.of_labels(dataset)
    examples = weigh(dataset, task, recipe.class_weight, sample_weight)
    rng, pictures = np.random.default_rng(recipe.seed), bool(dataset.image)

    encoder, forest = fit_encoder(dataset, recipe.thresholds), None
    if recipe.features is not None:
        # A column that is misspelt is refused before the long work.
        column_keys(recipe.features, encoder, dataset.reading)
    if not pictures and recipe.wiring != "random":
        encoder, forest = grow_forest(dataset, examples, encoder, recipe.thresholds, rng)
    strokes = pictures and two_tone_threshold(dataset.values) is not None
    problem = Problem(examples.worth, encoder.inputs, len(task.output_names), pictures, strokes)
    job = _Job(dataset, examples, encoder, forest, rng, recipe, task, problem)
    if recipe.lut_budget is None:
        fit = _Training(job).fit
    elif count_luts is None:
        raise InputError("`lut_budget` needs `count_luts`: codonmesh.flow.lut_count.budget_luts")
    else:
        most, features = recipe.lut_budget, recipe.features
        budget = LutBudget(most, features, encoder.inputs, count_luts, job.untrained)
        training, luts = budget.fill(partial(_Training, job))
        fit = replace(training.fit, luts=luts)
    # The LUTs were counted for the scales as they are.
    is_counted = fit.luts is not None
    network = with_rounding_losses(fit.network, dataset, recipe.features, is_counted)
    return replace(fit, network=network)


@dataclass(frozen=True, eq=False)
class _Job(Material):
    """What networks of any size are trained from."""

    recipe: Recipe
    task: LearnedTask
    problem: Problem

    def untrained(self, size: Size) -> Network:
        """A network of single LUTs, with random tables and taps."""
        rng, order = np.random.default_rng(0), make_plan(self.recipe, self.problem, size).order
        shape = (self.problem.outputs, size.tables)
        bits = rng.permutation(self.encoder.inputs)[: size.inputs]
        encoder, taps = only_tapped(self.encoder, np.resize(bits, (*shape, order)))
        tables = rng.integers(-1, 1, (*shape, 1 << order), np.int8)
        level = Level(taps, tables, winners=self.task.winners)
        return packaged([level], encoder, self.dataset, self.task, None, single_luts=True)


class _Training:
    """Trains at once, and keeps the result in `fit`. A budget gives the `size`."""

    def __init__(self, job: _Job, size: Size | None = None) -> None:
        self._job, self._plan = job, make_plan(job.recipe, job.problem, size)
        taps, fields = first_taps(self._plan, job.recipe.select, job)
        self._sources = sources = job.encoder.positions()
        self._length = None if fields is None or sources is None else wire_length(fields, sources)
        # Only bits that can be tapped are encoded, and in the end only those that are.
        candidates = None
        if self._plan.candidates:
            candidates = candidate_bits(taps[0], self._plan.candidates, job)
            read = np.unique(candidates)
            self._encoder = job.encoder.only(read)
            candidates, taps[0] = np.searchsorted(read, candidates), np.searchsorted(read, taps[0])
        else:
            self._encoder, taps[0] = only_tapped(job.encoder, taps[0])
        if job.recipe.method == "hc":
            self.fit = self._packaged([self._counted(taps[0])], self._encoder)
        else:
            self._start_descent(taps, candidates)
            self._descend(0)

    @property
    def network(self) -> Network:
        return self.fit.network

    @property
    def size(self) -> Size:
        return Size(self._plan.schedule.codons, self._plan.schedule.inputs)

    @property
    def merit(self) -> float:
        job, examples = self._job, self._job.examples
        some = slice(None, None, -(-len(examples) // _SCORED_ROWS))
        bits = self.fit.encoder.encode(job.dataset.take(examples.rows[some]))
        result = evaluate(self.network, bits)
        return job.task.merit(result, examples.targets[some], examples.weights[some])

    def shrink(self, size: Size) -> None:
        """Go through the end of the schedule again, and drop what does not fit `size`."""
        schedule = replace(self._plan.schedule, codons=size.tables, inputs=size.inputs)
        self._plan = replace(self._plan, schedule=schedule)
        self._descend(_SHRINK_FROM)

    def _counted(self, taps: np.ndarray) -> Level:
        """The class CNs by the HC rule."""
        job, examples = self._job, self._job.examples
        chosen = np.sort(examples.draw(examples.worth, job.rng))
        targets = examples.labels[chosen, None] == np.arange(job.problem.outputs)
        bits = self._encoder.encode(job.dataset.take(examples.rows[chosen]))
        return quantise_level(hc_level(taps, bits, targets, winners=1), self._plan.bits)

    def _start_descent(self, taps: list[np.ndarray], candidates: np.ndarray | None) -> None:
        job, plan, examples, rng = self._job, self._plan, self._job.examples, self._job.rng
        source = _source(job.dataset, self._encoder, plan, rng)
        # Hidden CNs must start unlike each other; output CNs start all but blank.
        bounds = [1.0] * (len(taps) - 1) + [0.01]
        layers = [
            Layer(level_taps, level.cns // level.groups, plan.bits, bound, rng)
            for level, level_taps, bound in zip(plan.levels, taps, bounds, strict=True)
        ]
        if decay := plan.schedule.decay:
            penalty = ridge_penalty(taps[0], source, examples, rng) / examples.evenness
            self._plan = replace(plan, schedule=replace(plan.schedule, decay=decay * penalty))
        rewirer = None if candidates is None else Rewirer(layers[0], candidates, rng)
        self._descent = Descent(layers, rewirer, source, examples, job.task, rng)

    def _descend(self, start: float) -> None:
        self._descent.run(self._plan.schedule, start)
        first, *rest = self._descent.layers
        first = copy(first)
        encoder, first.taps = only_tapped(self._encoder, first.taps)
        starts = np.cumsum([0, encoder.inputs, *(each.cns for each in self._plan.levels)]).tolist()
        levels = [
            layer.level(starts[number], winners=self._job.task.winners * (number == len(rest)))
            for number, layer in enumerate([first, *rest])
        ]
        self.fit = self._packaged(levels, encoder)

    def _packaged(self, levels: list[Level], encoder: Encoder) -> Fit:
        job, plan = self._job, self._plan
        single = job.recipe.single_luts
        network = packaged(levels, encoder, job.dataset, job.task, self._sources, single)
        scale = plan.schedule.gain / plan.schedule.codons**0.5 * 2 / ((1 << plan.bits) - 1)
        return Fit(network, encoder, scale, self._length)


def _source(dataset: Dataset, encoder: Encoder, plan: Plan, rng: np.random.Generator) -> Source:
    if dataset.image and plan.augment:
        return Pictures(dataset.values, encoder, plan.augment, rng)
    if len(dataset) * encoder.inputs > _HELD_BITS:
        encode = encoder.of_rows(dataset)
        return lambda rows, _: as_state(encode(dataset.values[rows]))
    bits = encoder.encode(dataset)
    return lambda rows, _: np.ascontiguousarray(bits[rows].T)
