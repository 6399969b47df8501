"""What rounding the columns costs in accuracy, and the refusal of hardware that loses too much.

Training measures that on its rows, and the network keeps the figures but no row. What was not
measured, as for an import, is judged on made-up rows, against the answers before rounding.
"""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from codonmesh.model.data.inputs import Inputs
from codonmesh.model.data.reading import Reading
from codonmesh.model.dataset import Dataset
from codonmesh.model.encoding.encoder import BitRule, read_classes, read_encoder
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
from codonmesh.model.network import Network
from codonmesh.model.support.limits import FEATURE_BITS

_LARGEST = 1e300
_KEY = "rounding_losses"
_LEAST_ROWS, _MOST_ROWS, _MOST_VALUES = 1000, 8000, 1 << 21


class Loss(NamedTuple):
    """The `accuracy` that is lost, and the most of any class's `recall` and `precision`."""

    accuracy: float = 0.0
    recall: float = 0.0
    precision: float = 0.0

    @property
    def gravity(self) -> float:
        """The worst of the three, as a fraction of its limit."""
        return float(np.max(np.divide(self, MOST_LOSS)))

    @property
    def excess(self) -> list[str]:
        """In words, those that are past their limits."""
        names = ("accuracy", "a class's recall", "a class's precision")
        return [
            f"{100 * lost:.1f} points of {name}"
            for name, lost, limit in zip(names, self, MOST_LOSS, strict=True)
            if lost >= limit
        ]


MOST_LOSS = Loss(0.01, 0.05, 0.05)


@dataclass(frozen=True, eq=False)
class _Trial:
    """Rows to run a network on. Without `labels`, its answers before rounding are right."""

    network: Network
    rows: Dataset
    bits: np.ndarray
    labels: np.ndarray | None = None
    weights: np.ndarray | None = None

    @cached_property
    def result(self) -> Result:
        return evaluate(self.network, self.bits)

    @cached_property
    def exact(self) -> np.ndarray:
        return self._answers(self.result)

    def rounded(self, fixed: FixedPoint) -> np.ndarray:
        """The answers of hardware with this encoder."""
        bits, answers = fixed.input_bits(fixed.encode(self.rows)), self.exact.copy()
        if (changed := (bits != self.bits).any(axis=1)).any():
            answers[changed] = self._answers(evaluate(self.network, bits[changed]))
        return answers

    def sweep(self, ever_finer: Iterable[Features]) -> Iterator[tuple[str, Loss]]:
        """After two in a row that change no answer, the rest are taken to change none."""
        unchanged = 0
        for features in ever_finer:
            if unchanged < 2:
                answers = self.rounded(fixed_point(self.network, features))
                unchanged = unchanged + 1 if np.array_equal(answers, self.exact) else 0
                loss = self.loss(answers)
            yield json.dumps(features), loss

    def loss(self, answers: np.ndarray) -> Loss:
        """Where n answers change, a loss of no more than √n rows is put down to chance."""
        labels = self.exact if self.labels is None else self.labels
        weights = np.ones(len(labels)) if self.weights is None else self.weights

        def by_class(classes: np.ndarray, counts: np.ndarray | bool = True) -> np.ndarray:
            return np.bincount(classes, weights * counts, len(read_classes(self.network)))

        def worst(lost: np.ndarray, changed: np.ndarray, rows: np.ndarray) -> float:
            shares = np.where(lost > np.sqrt(changed), lost / rows.clip(min=1), 0)
            return round(float(shares.max(initial=0)), 4)

        rows, given, given_now = map(by_class, (labels, self.exact, answers))
        right, right_now = (by_class(labels, each == labels) for each in (self.exact, answers))
        changed, left, came = (
            by_class(each, answers != self.exact) for each in (labels, self.exact, answers)
        )
        return Loss(
            worst(*np.sum([right - right_now, changed, rows], axis=1, keepdims=True)),
            worst(right - right_now, changed, rows),
            worst(right / given.clip(min=1) * given_now - right_now, left + came, given_now),
        )

    def without_close_calls(self, answers: np.ndarray) -> np.ndarray:
        """The `answers`, with some changes undone: near a tie, either class is as likely right.

        A change counts in proportion to the lead that it overturns, and fully from the median lead.
        """
        sums, rows = self.result.sums.astype(np.float64), np.arange(len(answers))
        if sums.shape[1] == 1:
            sums = np.hstack([np.full_like(sums, -0.5), sums])
        usual = np.median(np.diff(np.sort(sums)[:, -2:]))
        lead = np.abs(sums[rows, self.exact] - sums[rows, answers])
        counts = lead >= usual * np.random.default_rng(1).random(len(rows))
        return np.where(counts, answers, self.exact)

    def _answers(self, result: Result) -> np.ndarray:
        return Inputs(self.bits, None, read_classes(self.network)).predicted(result)


def with_rounding_losses(
    network: Network,
    dataset: Dataset,
    labels: np.ndarray,
    features: Features | None,
    keeps_scales: bool,
) -> Network:
    """The network with a note of what rounding costs on these rows.

    That is for each number of bits, each number of bits after the point, and `features`.
    Where scales lose too much, others are tried, unless it `keeps_scales` for `features`.
    """
    encoder = read_encoder(network)
    assert encoder is not None
    counts = np.bincount(labels)
    # Rare classes keep all their rows, and the rows that are kept of others count for more.
    most = _rows_for(network, dataset.width)
    odds = np.minimum(1, (most / len(counts) if len(labels) > most else most) / counts[labels])
    kept = np.flatnonzero(np.random.default_rng(0).random(len(labels)) < odds)
    rows = dataset.take(kept)
    trial = _Trial(network, rows, encoder.encode(rows), labels[kept], 1 / odds[kept])
    kept_bits = feature_bits(features) if features and keeps_scales else []
    losses = dict(trial.sweep(map(_widest, range(FEATURE_BITS.most))))
    losses |= trial.sweep(range(1, FEATURE_BITS.most + 1))
    for bits in range(1, FEATURE_BITS.most + 1):
        loss = losses[json.dumps(bits)]
        if loss.excess and bits not in kept_bits:
            # A rare class may hang on the few far thresholds that a finer scale leaves out.
            reaching = replace(encoder, reaching=np.append(encoder.reaching, np.int8(bits)))
            other = replace(network, extras={**network.extras, **reaching.extras()})
            other_loss = trial.loss(trial.rounded(fixed_point(other, bits)))
            if other_loss.gravity < loss.gravity:
                network, encoder, losses[json.dumps(bits)] = other, reaching, other_loss
    if features is not None:
        losses[json.dumps(features)] = trial.loss(trial.rounded(fixed_point(network, features)))
    return replace(network, extras={**network.extras, _KEY: np.array(json.dumps(losses).encode())})


def check_rounding(network: Network, features: Features | None) -> None:
    """Refuse `features` that lose too much, and name some that do not."""
    if features is None:
        return
    fixed = fixed_point(network, features)
    if not (excess := _loss(network, fixed).excess):
        return
    cost = f"costs {excess[0]} on the training rows"
    advice = ""
    if _measured(network, fixed) is None:
        cost = f"may cost {excess[0]}, as far as the network shows without its data"
        advice = "Score your own rows with these `features` for the real loss. "
    enough = (
        _spelt(wider)
        for wider in _widenings(network, fixed)
        if not _loss(network, fixed_point(network, wider)).excess
    )
    needed = next((f"it needs {each}" for each in enough), "no more bits mend that")
    raise InputError(
        f"rounding to {_spelt(fixed.features)} {cost}; {needed}. {advice}"
        "`allow_accuracy_loss=True` builds it all the same"
    )


def _widest(fraction: int) -> str:
    return str(Format(True, FEATURE_BITS.most, fraction))


def _measured(network: Network, fixed: FixedPoint) -> Loss | None:
    """A format that reaches every threshold loses what the widest with its step does."""
    alike, asked = [fixed.features], by_column(fixed.features)
    bits = np.flatnonzero(fixed.encoder.rule == BitRule.ABOVE)
    level, width = fixed.level[bits], fixed.widths[fixed.encoder.source[bits]]
    fractions = {each.fraction if isinstance(each, Format) else None for each in asked.values()}
    if ((level > 0) & (level < 1 << width)).all() and len(fractions) == 1:
        alike += [_widest(fraction) for fraction in fractions if fraction is not None]
    try:
        stored = json.loads(np.asarray(network.extras.get(_KEY, "{}")).item())
        keys = (key for key in map(json.dumps, alike) if key in stored)
        return next((Loss(*map(float, stored[key])) for key in keys), None)
    except (ValueError, TypeError):
        raise InputError(f"the network's {_KEY} is damaged") from None


def _loss(network: Network, fixed: FixedPoint) -> Loss:
    if measured := _measured(network, fixed):
        return measured
    rows = _made_up_rows(network, fixed)
    trial = _Trial(network, rows, fixed.encoder.encode(rows))
    return trial.loss(trial.without_close_calls(trial.rounded(fixed)))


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
    keys = np.array(column_keys(fixed.features, encoder, Reading.from_extras(network.extras)))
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
