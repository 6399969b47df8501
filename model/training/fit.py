"""From labelled rows to an integer network that carries its encoder and its class names."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model import limits
from codonmesh.model.data.pictures import two_tone_threshold
from codonmesh.model.dataset import Dataset, class_indices, class_names
from codonmesh.model.encoder import Encoder, fit_encoder
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import as_state
from codonmesh.model.fields import group_positions
from codonmesh.model.hc import hc_level
from codonmesh.model.network import Level, Network
from codonmesh.model.quantise import quantise_level
from codonmesh.model.select import wire_length
from codonmesh.model.training.augment import Pictures
from codonmesh.model.training.decay import ridge_penalty
from codonmesh.model.training.descent import Source, descend
from codonmesh.model.training.forest import grow_forest
from codonmesh.model.training.layer import Layer
from codonmesh.model.training.plan import Plan, Problem, make_plan
from codonmesh.model.training.recipe import Recipe
from codonmesh.model.training.weights import Examples, weigh
from codonmesh.model.training.wiring import first_taps
from codonmesh.model.words import listed

CLASSES = limits.Limit("the number of classes", 4096, least=2)
# Past this many, each batch's input bits are encoded when it is needed.
_HELD_BITS = 1 << 27


@dataclass(frozen=True, eq=False)
class Fit:
    """A classifier, whose class sums times `logit_scale` are logits.

    `wire_length`, in pixels, is that of its receptive fields, if it has fields on pictures.
    """

    network: Network
    encoder: Encoder
    logit_scale: float
    wire_length: float | None


def fit_classifier(
    dataset: Dataset,
    recipe: Recipe | None = None,
    sample_weight: ArrayLike | None = None,
    classes: np.ndarray | None = None,
) -> Fit:
    """Learn from every row. The last level has one CN for each class, and one winner.

    `classes` puts the data's classes in an order of the caller's own.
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
    if not pictures:
        encoder, forest = grow_forest(dataset, examples, encoder, recipe.thresholds, rng)
    strokes = pictures and two_tone_threshold(dataset.values) is not None
    problem = Problem(examples.worth, encoder.inputs, len(classes), pictures, strokes)
    plan = make_plan(recipe, problem)
    taps, fields = first_taps(plan, recipe.select, dataset, examples, encoder, forest, rng)
    sources = encoder.positions()
    length = None if fields is None or sources is None else wire_length(fields, sources)

    # Only tapped bits are encoded: those of the first taps now, and those left after pruning.
    encoder, taps[0] = _only_tapped(encoder, taps[0])
    if recipe.method == "hc":
        chosen = np.sort(examples.draw(examples.worth, rng))
        targets = examples.labels[chosen, None] == np.arange(len(classes))
        bits = encoder.encode(dataset.take(examples.rows[chosen]))
        levels = [quantise_level(hc_level(taps[0], bits, targets, winners=1), plan.bits)]
    else:
        layers = _descended(plan, taps, _source(dataset, encoder, plan, rng), examples, rng)
        encoder, layers[0].taps = _only_tapped(encoder, layers[0].taps)
        starts = np.cumsum([0, encoder.inputs, *(level.cns for level in plan.levels)]).tolist()
        levels = [
            layer.level(start, winners=int(layer is layers[-1]))
            for layer, start in zip(layers, starts, strict=False)
        ]
    if recipe.luts:
        levels = unfold_luts(levels[0], encoder.inputs)

    names = {"classes": classes.astype(str), "label": np.array(dataset.label)}
    extras = {**encoder.extras(), **dataset.reading.extras(), **names}
    if sources is not None and (tapped := encoder.positions()) is not None:
        places = [group_positions(len(level.taps), level.sharing, sources) for level in levels]
        if recipe.luts:
            places[0] = tapped[levels[0].taps[:, 0]].mean(axis=1)
        extras["positions"] = np.concatenate([tapped, *places])
    scale = plan.schedule.gain / plan.schedule.codons**0.5 * 2 / ((1 << plan.bits) - 1)
    return Fit(Network(encoder.inputs, levels, 1, extras), encoder, scale, length)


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


def _only_tapped(encoder: Encoder, taps: np.ndarray) -> tuple[Encoder, np.ndarray]:
    """The encoder of just the bits in `taps`, and the same taps into those."""
    tapped, renumbered = np.unique(taps, return_inverse=True)
    if len(tapped) == encoder.width and len(np.unique(encoder.source[tapped])) < encoder.width:
        # Rows of 0 and 1 could now be either the data or its bits. One tap gets a copy of its
        # bit, so that the two differ in width.
        bit = np.bincount(renumbered.ravel()).argmax()
        tapped = np.insert(tapped, bit, tapped[bit])
        moved = np.flatnonzero(renumbered == bit)[-1]
        renumbered = renumbered + (renumbered > bit)
        renumbered.flat[moved] += 1
    return encoder.only(tapped), renumbered.reshape(taps.shape)


def _source(dataset: Dataset, encoder: Encoder, plan: Plan, rng: np.random.Generator) -> Source:
    if dataset.image and plan.augment:
        return Pictures(dataset.values, encoder, plan.augment, rng)
    if len(dataset) * encoder.inputs > _HELD_BITS:
        encode = encoder.of_rows(dataset)
        return lambda rows: as_state(encode(dataset.values[rows]))
    bits = encoder.encode(dataset)
    return lambda rows: np.ascontiguousarray(bits[rows].T)


def _descended(
    plan: Plan, taps: list[np.ndarray], source: Source, examples: Examples, rng: np.random.Generator
) -> list[Layer]:
    # Hidden CNs must start unlike each other; class CNs start all but blank.
    spreads = [1.0] * (len(taps) - 1) + [0.01]
    layers = [
        Layer(level_taps, level.cns // level.groups, plan.bits, spread, rng)
        for level, level_taps, spread in zip(plan.levels, taps, spreads, strict=True)
    ]
    schedule = plan.schedule
    if schedule.decay:
        penalty = ridge_penalty(taps[0], source, examples, rng) / examples.evenness
        schedule = replace(schedule, decay=schedule.decay * penalty)
    descend(layers, source, examples, schedule, rng)
    return layers


def unfold_luts(level: Level, inputs: int) -> list[Level]:
    """Class CNs with entries -1 and 0 as two levels: one LUT per codon, then counts of ones."""
    luts = level.cns * level.codons
    hidden = Level(level.taps.reshape(luts, 1, -1), level.tables.reshape(luts, 1, -1))
    counts = Level(
        taps=inputs + np.arange(luts, dtype=np.int32).reshape(level.cns, -1, 1),
        tables=np.tile(np.array([0, 1], np.int8), (level.cns, level.codons, 1)),
        bias=level.bias,
        winners=1,
    )
    return [hidden, counts]
