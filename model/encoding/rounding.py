"""What rounding the columns costs in accuracy, and the refusal of hardware that loses too much.

Training measures that on its rows, and the network keeps the figures but no row. What was not
measured, as for an import, is judged on made-up rows, against the answers before rounding.
"""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from codonmesh.model.dataset import Dataset
from codonmesh.model.encoding.encoder import BitRule
from codonmesh.model.encoding.formats import (
    MOST_FRACTION,
    OTHERS,
    Features,
    Format,
    as_features,
    by_column,
    feature_bits,
)
from codonmesh.model.encoding.grid import are_multiples
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import Result, evaluate
from codonmesh.model.fixed_point import (
    FixedPoint,
    bits_by_column,
    column_keys,
    fixed_point,
    seen_in_training,
)
from codonmesh.model.metadata import metadata_of, to_extras
from codonmesh.model.network import Network
from codonmesh.model.support.limits import FEATURE_BITS
from codonmesh.model.tasks.interface import LearnedTask, RoundingLoss

_LARGEST = 1e300
_LEAST_ROWS, _MOST_ROWS, _MOST_VALUES = 1000, 8000, 1 << 21


def _task_of(network: Network) -> LearnedTask:
    task = metadata_of(network).task
    assert isinstance(task, LearnedTask), "only such a task comes with an encoder"
    return task


def _gravity(task: LearnedTask, loss: RoundingLoss) -> float:
    """The worst part of a loss, as a fraction of its limit."""
    parts = zip(loss, task.rounding_limits.values(), strict=True)
    return max(lost / most for lost, most in parts)


def _excess(task: LearnedTask, loss: RoundingLoss) -> str | None:
    """In words, the first part of a loss that is past its limit."""
    for lost, (measure, most) in zip(loss, task.rounding_limits.items(), strict=False):
        if lost >= most:
            return f"{100 * lost:.1f} points of {measure}"
    return None


@dataclass(frozen=True, eq=False)
class _Trial:
    """Rows to run a network on. Without `targets`, its answers before rounding are right."""

    network: Network
    rows: Dataset
    bits: np.ndarray
    weights: np.ndarray
    targets: np.ndarray | None = None

    @cached_property
    def result(self) -> Result:
        return evaluate(self.network, self.bits)

    @cached_property
    def exact(self) -> np.ndarray:
        return _task_of(self.network).answers(self.result)

    def rounded(self, fixed: FixedPoint) -> np.ndarray:
        """The answers of hardware with this encoder."""
        bits, answers = fixed.input_bits(fixed.encode(self.rows)), self.exact.copy()
        if (changed := (bits != self.bits).any(axis=1)).any():
            answers[changed] = _task_of(self.network).answers(evaluate(self.network, bits[changed]))
        return answers

    def sweep(self, ever_finer: Iterable[Features]) -> Iterator[tuple[str, RoundingLoss]]:
        """After two in a row that change no answer, the rest are taken to change none."""
        unchanged = 0
        for features in ever_finer:
            if unchanged < 2:
                answers = self.rounded(fixed_point(self.network, features))
                unchanged = unchanged + 1 if np.array_equal(answers, self.exact) else 0
                loss = self.loss(answers)
            yield json.dumps(features), loss

    def loss(self, answers: np.ndarray) -> RoundingLoss:
        task = _task_of(self.network)
        return task.rounding_loss(self.result, answers, self.targets, self.weights)


def with_rounding_losses(
    network: Network,
    dataset: Dataset,
    features: Features | None,
    keeps_scales: bool,
) -> Network:
    """The network with a note of what rounding costs on these rows.

    That is for each number of bits, each number of bits after the point, and `features`.
    Where scales lose too much, others are tried, unless it `keeps_scales` for `features`.
    """
    task, encoder = _task_of(network), metadata_of(network).encoder
    assert encoder is not None and dataset.labels is not None
    strata = task.strata(dataset.labels)[1]
    counts = np.bincount(strata)
    # Rare classes keep all their rows, and the rows that are kept of others count for more.
    most = _rows_for(network, dataset.width)
    odds = np.minimum(1, (most / len(counts) if len(strata) > most else most) / counts[strata])
    kept = np.flatnonzero(np.random.default_rng(0).random(len(strata)) < odds)
    rows = dataset.take(kept)
    trial = _Trial(
        network, rows, encoder.encode(rows), 1 / odds[kept], task.targets(dataset.labels[kept])
    )
    kept_bits = feature_bits(features) if features and keeps_scales else []
    losses = dict(trial.sweep(map(_widest, range(FEATURE_BITS.most))))
    losses |= trial.sweep(range(1, FEATURE_BITS.most + 1))
    for bits in range(1, FEATURE_BITS.most + 1):
        loss = losses[json.dumps(bits)]
        if _excess(task, loss) and bits not in kept_bits:
            # A rare class may hang on the few far thresholds that a finer scale leaves out.
            reaching = replace(encoder, reaching=np.append(encoder.reaching, np.int8(bits)))
            other = replace(network, extras=to_extras(network, encoder=reaching))
            other_loss = trial.loss(trial.rounded(fixed_point(other, bits)))
            if _gravity(task, other_loss) < _gravity(task, loss):
                network, encoder, losses[json.dumps(bits)] = other, reaching, other_loss
    if features is not None:
        losses[json.dumps(features)] = trial.loss(trial.rounded(fixed_point(network, features)))
    return replace(network, extras=to_extras(network, rounding_losses=losses))


def check_rounding(network: Network, features: Features | None) -> None:
    """Refuse `features` that lose too much, and name some that do not."""
    if features is None:
        return
    fixed, task = fixed_point(network, features), _task_of(network)
    if not (excess := _excess(task, _loss(network, fixed))):
        return
    cost = f"costs {excess} on the training rows"
    advice = ""
    if _measured(network, fixed) is None:
        cost = f"may cost {excess}, as far as the network shows without its data"
        advice = "Score your own rows with these `features` for the real loss. "
    enough = (
        _spelt(wider)
        for wider in _widenings(network, fixed)
        if not _excess(task, _loss(network, fixed_point(network, wider)))
    )
    needed = next((f"it needs {each}" for each in enough), "no more bits mend that")
    raise InputError(
        f"rounding to {_spelt(fixed.features)} {cost}; {needed}. {advice}"
        "`allow_accuracy_loss=True` builds it all the same"
    )


def _widest(fraction: int) -> str:
    return str(Format(True, FEATURE_BITS.most, fraction))


def _measured(network: Network, fixed: FixedPoint) -> RoundingLoss | None:
    """A format that reaches every threshold loses what the widest with its step does."""
    alike, asked = [fixed.features], by_column(fixed.features)
    bits = np.flatnonzero(fixed.encoder.rule == BitRule.ABOVE)
    level, width = fixed.level[bits], fixed.widths[fixed.encoder.source[bits]]
    fractions = {each.fraction if isinstance(each, Format) else None for each in asked.values()}
    if ((level > 0) & (level < 1 << width)).all() and len(fractions) == 1:
        alike += [_widest(fraction) for fraction in fractions if fraction is not None]
    stored = metadata_of(network).rounding_losses
    return next((stored[key] for key in map(json.dumps, alike) if key in stored), None)


def _loss(network: Network, fixed: FixedPoint) -> RoundingLoss:
    if measured := _measured(network, fixed):
        return measured
    rows = _made_up_rows(network, fixed)
    trial = _Trial(network, rows, fixed.encoder.encode(rows), np.ones(len(rows)))
    return trial.loss(trial.rounded(fixed))


def _rows_for(network: Network, width: int) -> int:
    return int(np.clip(_MOST_VALUES // max(width, network.inputs), _LEAST_ROWS, _MOST_ROWS))


def _made_up_rows(network: Network, fixed: FixedPoint) -> Dataset:
    """Each column lies near its thresholds, or in half the rows as in training, if known."""
    encoder, rng = fixed.encoder, np.random.default_rng(0)
    tapped = np.concatenate([level.taps.ravel() for level in network.levels])
    taps = np.bincount(tapped, minlength=network.inputs)
    values = rng.random((_rows_for(network, encoder.width), encoder.width))
    for column, some in enumerate(bits_by_column(encoder, BitRule.ABOVE)):
        if column in fixed.words:
            values[:, column] = np.floor(values[:, column] * len(fixed.words[column]))
            continue
        grain, quantiles = seen_in_training(encoder, column)
        drawn = _near_thresholds(encoder.threshold[some], taps[some], len(values), rng)
        if quantiles is not None:
            trained = np.interp(values[:, column], np.linspace(0, 1, len(quantiles)), quantiles)
            drawn = np.where(rng.random(len(drawn)) < 0.5, trained, drawn.clip(*quantiles[[0, -1]]))
        # Thresholds that lie on a format's readings, or half way between, come from such readings.
        shown = np.append(encoder.threshold[some], [] if quantiles is None else quantiles / 2)
        if (format := fixed.formats[column]) and are_multiples(shown, format.step / 2).all():
            grain = max(format.step, float(grain == 1))
        values[:, column] = np.rint(drawn / grain) * grain if grain else drawn
    return Dataset(values, categories=fixed.words)


def _near_thresholds(
    cuts: np.ndarray, taps: np.ndarray, rows: int, rng: np.random.Generator
) -> np.ndarray:
    """Values scattered about the thresholds, more of them about those with more `taps`.

    The scatter is the usual distance between two thresholds, so a few far ones do not thin it.
    """
    is_finite = np.abs(cuts) < _LARGEST
    cuts, odds = cuts[is_finite], taps[is_finite] + 1.0
    if not len(cuts):
        return np.zeros(rows)
    distances = np.abs(np.subtract(*rng.choice(cuts, (2, rows))))
    usual = np.median(distances[distances > 0]) if distances.any() else abs(cuts[0]) or 1
    centres = rng.choice(cuts, rows, p=odds / odds.sum())
    # A quantity that is never negative may span decades, and then its small values lie close.
    scatter = np.minimum(usual, centres) if cuts.min() > 0 else usual
    return centres + rng.normal(size=rows) * scatter * 2.0 ** rng.integers(-2, 2, rows)


def _widenings(network: Network, fixed: FixedPoint) -> Iterator[Features]:
    """Ever finer `features`. Their formats reach all their columns' thresholds."""
    encoder, entries = fixed.encoder, by_column(fixed.features)
    keys = np.array(column_keys(fixed.features, encoder, metadata_of(network).reading))
    is_compared = (encoder.rule == BitRule.ABOVE) & np.isfinite(encoder.threshold)
    cuts = {key: encoder.threshold[is_compared & (keys[encoder.source] == key)] for key in entries}
    for more in range(FEATURE_BITS.most):
        yield as_features({key: _widened(each, cuts[key], more) for key, each in entries.items()})


def _widened(asked: int | Format, cuts: np.ndarray, more: int) -> int | str:
    if isinstance(asked, int):
        return min(asked + more, FEATURE_BITS.most)
    is_signed = asked.is_signed or bool((cuts < 0).any())
    whole = is_signed + math.frexp(np.abs(cuts).max(initial=0) + asked.step / 2**more)[1]
    fraction = max(0, min(asked.fraction + more, FEATURE_BITS.most - whole, MOST_FRACTION))
    bits = min(max(asked.bits, whole + fraction), FEATURE_BITS.most)
    return str(Format(is_signed, bits, fraction))


def _spelt(features: Features) -> str:
    entries = by_column(features)
    words = {key: f"{each}{' bits' * isinstance(each, int)}" for key, each in entries.items()}
    others = [words.pop(OTHERS) + " for the others" * bool(words)] if OTHERS in words else []
    return ", ".join([*(f"{each} for {key!r}" for key, each in words.items()), *others])
