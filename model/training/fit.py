"""From labelled rows to an integer network that carries its encoder and its class names."""

from copy import copy
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model.data.pictures import two_tone_threshold
from codonmesh.model.dataset import Dataset, class_indices, class_names
from codonmesh.model.encoding.encoder import Encoder, fit_encoder
from codonmesh.model.encoding.rounding import with_rounding_losses
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import as_state, evaluate
from codonmesh.model.fixed_point import column_keys
from codonmesh.model.hc import hc_level
from codonmesh.model.network import Level, Network
from codonmesh.model.quantise import quantise_level
from codonmesh.model.select import wire_length
from codonmesh.model.support import limits
from codonmesh.model.support.words import listed
from codonmesh.model.training.augment import Pictures
from codonmesh.model.training.budget import LutBudget, LutCounter, Size, installed_counter
from codonmesh.model.training.decay import ridge_penalty
from codonmesh.model.training.descent import Descent, Source
from codonmesh.model.training.forest import Forest, grow_forest
from codonmesh.model.training.layer import Layer
from codonmesh.model.training.packaging import only_tapped, packaged
from codonmesh.model.training.plan import Plan, Problem, make_plan
from codonmesh.model.training.recipe import Recipe
from codonmesh.model.training.rewiring import Rewirer
from codonmesh.model.training.weights import Examples, weigh
from codonmesh.model.training.wiring import candidate_bits, first_taps

CLASSES = limits.Limit("the number of classes", 4096, least=2)
# Past this many, each batch's input bits are encoded when it is needed.
_HELD_BITS = 1 << 27
_SHRINK_FROM = 0.8
_SCORED_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Fit:
    """A classifier, whose class sums times `logit_scale` are logits.

    `wire_length`, in pixels, is that of its receptive fields, if it has fields on pictures.
    `luts` is what its whole design takes, if it was trained to a budget.
    """

    network: Network
    encoder: Encoder
    logit_scale: float
    wire_length: float | None
    luts: int | None = None


def fit_classifier(
    dataset: Dataset,
    recipe: Recipe | None = None,
    sample_weight: ArrayLike | None = None,
    classes: np.ndarray | None = None,
    count_luts: LutCounter | None = None,
) -> Fit:
    """Learn from every row. The last level has one CN for each class, and one winner.

    `classes` puts the data's classes in an order of the caller's own. A `lut_budget` is held to
    `count_luts`, which by default synthesises the design.
    """
    recipe = recipe or Recipe()
    if recipe.image:
        dataset = dataset.as_images(recipe.image)
    found = training_classes(dataset)
    classes = found if classes is None else classes
    assert dataset.labels is not None
    labels = class_indices(dataset.labels, classes)
    examples = weigh(dataset, labels, classes, recipe.class_weight, sample_weight)
    rng, pictures = np.random.default_rng(recipe.seed), bool(dataset.image)

    encoder, forest = fit_encoder(dataset, recipe.thresholds), None
    if recipe.features is not None:
        # A column that is misspelt is refused before the long work.
        column_keys(recipe.features, encoder, dataset.reading)
    if not pictures:
        encoder, forest = grow_forest(dataset, examples, encoder, recipe.thresholds, rng)
    strokes = pictures and two_tone_threshold(dataset.values) is not None
    problem = Problem(examples.worth, encoder.inputs, len(classes), pictures, strokes)
    job = _Job(dataset, recipe, classes, examples, encoder, forest, problem, rng)
    if recipe.lut_budget is None:
        fit = _Training(job).fit
    else:
        count, order = count_luts or installed_counter(), recipe.order or 6
        budget = LutBudget(recipe.lut_budget, len(classes), recipe.features, count, order)
        training, luts = budget.fill(partial(_Training, job), encoder.inputs)
        fit = replace(training.fit, luts=luts)
    # The LUTs were counted for the scales as they are.
    is_counted = fit.luts is not None
    network = with_rounding_losses(fit.network, dataset, labels, recipe.features, is_counted)
    return replace(fit, network=network)


@dataclass(frozen=True, eq=False)
class _Job:
    """What networks of any size are trained from."""

    dataset: Dataset
    recipe: Recipe
    classes: np.ndarray
    examples: Examples
    encoder: Encoder
    forest: Forest | None
    problem: Problem
    rng: np.random.Generator


class _Training:
    """Trains at once, and keeps the result in `fit`. A budget gives the `size`."""

    def __init__(self, job: _Job, size: Size | None = None) -> None:
        self._job, self._plan = job, make_plan(job.recipe, job.problem, size)
        data = job.dataset, job.examples, job.encoder, job.forest, job.rng
        taps, fields = first_taps(self._plan, job.recipe.select, *data)
        self._sources = sources = job.encoder.positions()
        self._length = None if fields is None or sources is None else wire_length(fields, sources)
        # Only bits that can be tapped are encoded, and in the end only those that are.
        candidates = None
        if self._plan.candidates:
            candidates = candidate_bits(taps[0], self._plan.candidates, *data)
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
    def accuracy(self) -> float:
        examples = self._job.examples
        some = slice(None, None, -(-len(examples) // _SCORED_ROWS))
        bits = self.fit.encoder.encode(self._job.dataset.take(examples.rows[some]))
        is_right = evaluate(self.network, bits).sums.argmax(axis=1) == examples.labels[some]
        return float(np.average(is_right, weights=examples.weights[some]))

    def shrink(self, size: Size) -> None:
        """Go through the end of the schedule again, and drop what does not fit `size`."""
        schedule = replace(self._plan.schedule, codons=size.tables, inputs=size.inputs)
        self._plan = replace(self._plan, schedule=schedule)
        self._descend(_SHRINK_FROM)

    def _counted(self, taps: np.ndarray) -> Level:
        """The class CNs by the HC rule."""
        job, examples = self._job, self._job.examples
        chosen = np.sort(examples.draw(examples.worth, job.rng))
        targets = examples.labels[chosen, None] == np.arange(len(job.classes))
        bits = self._encoder.encode(job.dataset.take(examples.rows[chosen]))
        return quantise_level(hc_level(taps, bits, targets, winners=1), self._plan.bits)

    def _start_descent(self, taps: list[np.ndarray], candidates: np.ndarray | None) -> None:
        plan, examples, rng = self._plan, self._job.examples, self._job.rng
        source = _source(self._job.dataset, self._encoder, plan, rng)
        # Hidden CNs must start unlike each other; class CNs start all but blank.
        bounds = [1.0] * (len(taps) - 1) + [0.01]
        layers = [
            Layer(level_taps, level.cns // level.groups, plan.bits, bound, rng)
            for level, level_taps, bound in zip(plan.levels, taps, bounds, strict=True)
        ]
        if decay := plan.schedule.decay:
            penalty = ridge_penalty(taps[0], source, examples, rng) / examples.evenness
            self._plan = replace(plan, schedule=replace(plan.schedule, decay=decay * penalty))
        rewirer = None if candidates is None else Rewirer(layers[0], candidates, rng)
        self._descent = Descent(layers, rewirer, source, examples, rng)

    def _descend(self, start: float) -> None:
        self._descent.run(self._plan.schedule, start)
        first, *rest = self._descent.layers
        first = copy(first)
        encoder, first.taps = only_tapped(self._encoder, first.taps)
        starts = np.cumsum([0, encoder.inputs, *(each.cns for each in self._plan.levels)]).tolist()
        levels = [
            layer.level(starts[number], winners=int(number == len(rest)))
            for number, layer in enumerate([first, *rest])
        ]
        self.fit = self._packaged(levels, encoder)

    def _packaged(self, levels: list[Level], encoder: Encoder) -> Fit:
        job, plan = self._job, self._plan
        single = job.recipe.single_luts
        network = packaged(levels, encoder, job.dataset, job.classes, self._sources, single)
        scale = plan.schedule.gain / plan.schedule.codons**0.5 * 2 / ((1 << plan.bits) - 1)
        return Fit(network, encoder, scale, self._length)


def training_classes(dataset: Dataset) -> np.ndarray:
    """The classes of data that a classifier can be trained on."""
    if dataset.labels is None or (dataset.labels == "").any():
        raise InputError("training needs a label for every row")
    classes = class_names(dataset.labels)
    if len(classes) < 2:
        found = (
            f"every label is {listed(classes.tolist())}" if len(classes) else "there are no rows"
        )
        raise InputError(f"{found}; training needs more than one class")
    CLASSES.check(len(classes))
    return classes


def _source(dataset: Dataset, encoder: Encoder, plan: Plan, rng: np.random.Generator) -> Source:
    if dataset.image and plan.augment:
        return Pictures(dataset.values, encoder, plan.augment, rng)
    if len(dataset) * encoder.inputs > _HELD_BITS:
        encode = encoder.of_rows(dataset)
        return lambda rows, _: as_state(encode(dataset.values[rows]))
    bits = encoder.encode(dataset)
    return lambda rows, _: np.ascontiguousarray(bits[rows].T)
