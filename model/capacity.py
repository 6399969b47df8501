"""Capacity (Def 15), by simulation: the most random vectors held at a stated output noise."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from codonmesh.model import progress
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import evaluate
from codonmesh.model.faults import CONNECTION_FAULTS, Fault, damage
from codonmesh.model.fields import deal_taps
from codonmesh.model.hc import PROGRAMMED_ENTRIES
from codonmesh.model.memory import PATTERN_BITS, balanced_codes, shape_network, shape_patterns
from codonmesh.model.memory.programming.methods import (
    check_method,
    most_vectors,
    nominal_seconds,
    program_level,
)
from codonmesh.model.network import Network
from codonmesh.model.noise import check_noise, corrupt
from codonmesh.model.recall import measure_recall
from codonmesh.model.shape import Shape
from codonmesh.model.support import limits
from codonmesh.model.support.words import counted
from codonmesh.model.theory.compression import capacity_bound, graded_capacity

TRIALS = limits.Limit("the number of trials", 100_000, least=2)
# Def 15 cannot judge a recurrent memory, which would pass it by copying its input.
MEMORY_OUTPUT_NOISE = 0.01
_PROBES = 4096
_BATCH_BITS = 1 << 22
_BATCH_ENTRIES = 1 << 22
_BRACKET = 1.2
_NOMINAL_SECONDS = 2.0
# Roughly what least squares holds, and tap search adds, for each vector that HC holds. They only
# say where to start looking.
_LEAST_SQUARES_GAIN, _SEARCH_GAIN = 1.4, 2.8

# The output noise of each of a number of trials, given the vectors stored and that number.
_Measure = Callable[[int, int], np.ndarray]


@dataclass(frozen=True)
class Capacity:
    """Vectors held at `output_noise`: the paper's `bound` for one CN, and the `simulated` figure.

    `uncertainty` is the standard error of that, over `trials` independent CNs or networks.
    """

    bound: int
    simulated: int
    uncertainty: float
    output_noise: float
    trials: int


def simulate_cn(
    vectors: int,
    fan_in: int,
    codons: int,
    order: int,
    noise: float,
    *,
    method: str = "hc",
    bits: int | None = None,
    share: int = 1,
    fault: Fault | None = None,
    trials: int = 32,
    probes: int = _PROBES,
    seed: int = 0,
) -> np.ndarray:
    """The output noise of each of `trials` CNs, on fresh noisy probes.

    Each CN has random taps and `vectors` random vectors of its own, half with a target of 1.
    With `share`, a trial is that many CNs with the same taps and vectors, but their own targets.
    """
    PATTERN_BITS.check(vectors * max(fan_in, share))
    PROGRAMMED_ENTRIES.check(share * codons << order)
    rng = np.random.default_rng([seed, vectors])
    by_bits = min(_BATCH_BITS // max(vectors, probes), limits.INPUTS.most) // max(fan_in, share)
    batch, errors = max(1, min(by_bits, _BATCH_ENTRIES // (share * codons << order))), []
    for first in progress.track(range(0, trials, batch), f"Storing {counted(vectors, 'vector')}"):
        fields = np.arange(min(batch, trials - first) * fan_in).reshape(-1, fan_in)
        learned = rng.integers(2, size=(vectors, fields.size), dtype=np.uint8)
        targets = balanced_codes(len(fields) * share, vectors, rng).T
        taps = deal_taps(fields, codons, order, rng)
        level = program_level(
            method, fields, taps, learned, targets, noise=noise, bits=bits, rng=rng
        )
        network = Network(fields.size, [level])
        if fault:
            network = damage(network, fault, rng).network
        which = np.resize(rng.permutation(vectors), probes)
        answers = evaluate(network, corrupt(learned[which], noise, rng)).bits
        errors.append((answers != targets[which]).mean(axis=0).reshape(-1, share).mean(axis=1))
    return np.concatenate(errors)


def cn_capacity(
    shape: Shape,
    noise: float = 0.1,
    *,
    method: str = "hc",
    output_noise: float | None = None,
    fault: Fault | None = None,
    trials: int | None = None,
) -> Capacity:
    """What one CN of `shape` holds before its output is as noisy as its input, or `output_noise`.

    The shape's `cns` and `patterns` play no part. By default there are as many trials as is quick.
    """
    if fault and fault.kind not in CONNECTION_FAULTS:
        raise InputError(f"a lone CN has no {fault.kind}; give `cns` to measure a whole memory")

    def measure(vectors: int, count: int) -> np.ndarray:
        return simulate_cn(
            vectors,
            shape.fan_in,
            shape.codons,
            shape.order,
            noise,
            method=method,
            bits=shape.bits,
            share=shape.share,
            fault=fault,
            trials=count,
            seed=shape.seed,
        )

    allowed = noise if output_noise is None else output_noise
    return _capacity(measure, shape, shape.share, method, noise, allowed, trials)


def memory_capacity(
    shape: Shape,
    noise: float = 0.1,
    *,
    method: str = "hc",
    output_noise: float | None = None,
    fault: Fault | None = None,
    trials: int | None = None,
) -> Capacity:
    """What the whole recurrent memory of `shape` holds, by default at an output noise of 0.01.

    The outputs of broken CNs are left out, since no amount of recall can mend them.
    """

    def trial(vectors: int, number: int) -> float:
        rng = np.random.default_rng([shape.seed, vectors, number])
        loaded = replace(shape, patterns=vectors, seed=int(rng.integers(1 << 62)))
        network, working = shape_network(loaded, method, noise), None
        if fault:
            damaged = damage(network, fault, rng)
            network, working = damaged.network, damaged.working
            if not working.any():
                return 0.5
        patterns = shape_patterns(loaded)
        recall = measure_recall(
            network, patterns, noise=noise, probes=128, seed=loaded.seed, among=working
        )
        return recall.output_noise

    def measure(vectors: int, count: int) -> np.ndarray:
        numbers = progress.track(range(count), f"Storing {counted(vectors, 'vector')}")
        return np.array([trial(vectors, number) for number in numbers])

    allowed = MEMORY_OUTPUT_NOISE if output_noise is None else output_noise
    if allowed >= noise:
        raise InputError(
            f"the output noise of {allowed:g} must be below the noise of {noise:g}, "
            "or a memory would pass by copying its input"
        )
    return _capacity(measure, shape, shape.cns, method, noise, allowed, trials)


def _capacity(
    measure: _Measure,
    shape: Shape,
    cns: int,
    method: str,
    noise: float,
    allowed: float,
    trials: int | None,
) -> Capacity:
    check_method(method)
    check_noise(noise)
    if not 0 < allowed < 0.5:
        raise InputError(
            f"the output noise must be above 0 and below 0.5, not {allowed}; set `output_noise`"
        )
    PROGRAMMED_ENTRIES.check(cns * shape.codons << shape.order)
    sizes = shape.fan_in, shape.codons, shape.order
    most = min(most_vectors(method, *sizes[1:]), PATTERN_BITS.most // max(shape.fan_in, cns))
    reach = limits.Limit(
        f"the number of vectors to simulate, with {method} at this fan-in and order,", most
    )
    # Taps that many CNs share can do little for any one of them.
    searched = _SEARCH_GAIN / shape.share**0.5 if method == "search" else 0
    head_start = 1 if method == "hc" else _LEAST_SQUARES_GAIN + searched
    start = max(1, round(head_start * float(graded_capacity(*sizes, noise, allowed))))
    reach.check(start)
    if trials is None:
        probing = 1e-8 * _PROBES * (shape.fan_in + shape.codons)
        each = cns * (nominal_seconds(method, *sizes, start) + probing)
        trials = int(np.clip(_NOMINAL_SECONDS / each, 4, 256))
    TRIALS.check(trials)
    vectors, uncertainty = _crossing(measure, allowed, start, reach, trials)
    bound = int(capacity_bound(shape.codons, shape.order, noise, allowed))
    return Capacity(bound, math.floor(vectors), uncertainty, allowed, trials)


def _crossing(
    measure: _Measure, allowed: float, start: int, reach: limits.Limit, trials: int
) -> tuple[float, float]:
    """Where the output noise passes `allowed`, and the standard error of that."""
    errors: dict[int, np.ndarray] = {}

    def holds_in_full(vectors: int) -> bool:
        if vectors not in errors:
            errors[vectors] = measure(vectors, trials)
        return bool(errors[vectors].mean() <= allowed)

    def holds_roughly(vectors: int) -> bool:
        return bool(measure(vectors, max(1, trials // 8)).mean() <= allowed)

    rough, _ = _bracket(holds_roughly, start, reach)
    low, high = _bracket(holds_in_full, max(1, rough), reach)
    if not low:
        return 0.0, 0.0
    rise = errors[high].mean() - errors[low].mean()
    weight = (allowed - errors[low].mean()) / rise
    deviations = (1 - weight) * errors[low].std(ddof=1), weight * errors[high].std(ddof=1)
    # Error is close to linear in log m over so short a stretch.
    vectors = low * (high / low) ** weight
    return vectors, vectors * math.log(high / low) * math.hypot(*deviations) / trials**0.5 / rise


def _bracket(holds: Callable[[int], bool], start: int, reach: limits.Limit) -> tuple[int, int]:
    """Two close numbers of vectors, of which the first is held and the second is not."""
    low, high, vectors, stride = 0, 0, start, _BRACKET
    while True:
        low, high = (vectors, high) if holds(vectors) else (low, vectors)
        if high and high <= max(low + 1, math.ceil(low * _BRACKET)):
            return low, high
        if low and high:
            vectors = round(math.sqrt(low * high))
        elif high:
            vectors = min(high - 1, math.ceil(high / stride))
        else:
            reach.check(low + 1)
            vectors = min(reach.most, math.ceil(low * stride))
        stride = min(2.0, stride * _BRACKET)
