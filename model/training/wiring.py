"""The taps that training starts from, and where on the grid each CN sits."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from codonmesh.model.dataset import Dataset
from codonmesh.model.encoding.encoder import Encoder
from codonmesh.model.fields import (
    deal_taps,
    even_positions,
    group_positions,
    nearest_fields,
    random_fields,
)
from codonmesh.model.select import select_fields
from codonmesh.model.training.forest import Forest
from codonmesh.model.training.plan import LevelPlan, Plan
from codonmesh.model.training.recipe import Selection
from codonmesh.model.training.weights import Examples

_SAMPLE_BITS = 1 << 24
# A pixel's bit that varies less than this fraction of the most is not worth a score.
_LEAST_VARIANCE = 0.02


@dataclass(frozen=True, eq=False)
class Material:
    """What taps are chosen from. Pictures have no `forest`, and nor has random wiring."""

    dataset: Dataset
    examples: Examples
    encoder: Encoder
    forest: Forest | None
    rng: np.random.Generator

    def sample(self) -> tuple[np.ndarray, np.ndarray]:
        """The bits and the labels of some of the examples."""
        examples, most = self.examples, max(1000, _SAMPLE_BITS // self.encoder.inputs)
        chosen = examples.draw(examples.worth, self.rng)[:most]
        rows = self.dataset.take(examples.rows[chosen])
        return self.encoder.encode(rows), examples.labels[chosen]


def first_taps(
    plan: Plan, select: Selection | None, material: Material
) -> tuple[list[np.ndarray], np.ndarray | None]:
    """Each level's taps into the level before, and the first level's fields if it has any."""
    first, *rest = plan.levels
    forest, rng, sample = material.forest, material.rng, material.sample
    sources, fields = material.encoder.positions(), None
    if first.fan_in:
        if forest and not select:
            fields = forest.fields(first.groups, first.fan_in, rng)
        else:
            select = select or ("random" if sources is None else "nearest")
            choose = select if callable(select) else partial(select_fields, select)
            fields = choose(
                *sample(), cns=first.groups, fan_in=first.fan_in, sources=sources, seed=rng
            )
        taps = [deal_taps(fields, first.codons, plan.order, rng)]
    elif forest:
        shared = forest.taps(first.groups * first.codons, plan.order, rng)
        taps = [shared.reshape(first.groups, first.codons, plan.order)]
    elif sources is None:
        taps = [_by_column(material.encoder.source, first, plan.order, rng)]
    else:
        taps = [_patches(sample()[0], sources, plan, rng)]
    for below, level in zip(plan.levels, rest, strict=False):
        if not level.fan_in:
            taps.append(_shuffled(np.arange(below.cns), level, plan.order, rng))
            continue
        if sources is None or select == "random":
            inner = random_fields(level.groups, below.cns, level.fan_in, rng)
        else:
            places = (
                even_positions(level.groups, sources),
                group_positions(below.groups, below.cns // below.groups, sources),
            )
            inner = nearest_fields(*places, level.fan_in)
        taps.append(deal_taps(inner, level.codons, plan.order, rng))
    return taps, fields


def candidate_bits(taps: np.ndarray, count: int, material: Material) -> np.ndarray:
    """The bits that each group's learned wiring chooses among, (G, about `count`), sorted.

    They are its first `taps`, and others drawn by what their tests gained or how much they vary.
    """
    if material.forest:
        odds = material.forest.worth
    else:
        odds = material.sample()[0].var(axis=0, dtype=np.float32)
        odds *= odds >= _LEAST_VARIANCE * odds.max()
    # The smallest of these keys are a draw without replacement.
    keys = material.rng.exponential(size=(len(taps), len(odds))) / (odds + 1e-30)
    np.put_along_axis(keys, taps.reshape(len(taps), -1), 0, axis=1)
    count = max(min(count, int(np.count_nonzero(odds))), int((keys == 0).sum(axis=1).max()))
    return np.sort(np.argsort(keys, axis=1, kind="stable")[:, :count], axis=1)


def _shuffled(
    bits: np.ndarray, level: LevelPlan, order: int, rng: np.random.Generator
) -> np.ndarray:
    taps = deal_taps(bits[None], level.groups * level.codons, order, rng)
    return taps.reshape(level.groups, level.codons, order)


def _by_column(
    columns: np.ndarray, level: LevelPlan, order: int, rng: np.random.Generator
) -> np.ndarray:
    """Random bits, of which each comes from one of `columns`. All columns are as likely."""
    odds = 1 / np.bincount(columns)[columns]
    return rng.choice(len(columns), (level.groups, level.codons, order), p=odds / odds.sum())


def _patches(
    bits: np.ndarray, sources: np.ndarray, plan: Plan, rng: np.random.Generator
) -> np.ndarray:
    """Each codon taps one small patch of the picture, chosen where the bits vary."""
    level, order, fraction = plan.levels[0], plan.order, bits.mean(axis=0)
    deviation = np.sqrt(fraction * (1 - fraction)) + 1e-6
    count = level.groups * level.codons
    centres = sources[rng.choice(len(sources), count, p=deviation / deviation.sum())]
    per_pixel = len(sources) // len(np.unique(sources, axis=0))
    size = min(len(sources), max(order, plan.patch_pixels * per_pixel))
    patches = nearest_fields(centres, sources, size)
    # The smallest of these keys are a draw without replacement, weighted by `deviation`.
    drawn = np.argsort(rng.exponential(size=patches.shape) / deviation[patches], axis=1)
    taps = np.take_along_axis(patches, drawn[:, np.arange(order) % size], axis=1)
    return taps.reshape(level.groups, level.codons, order)
