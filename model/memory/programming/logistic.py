"""Refining least-squares tables by logistic regression on noisy probes.

Least squares punishes a sum for being too far on the right side. That costs little when a CN is
full, and much when it holds a few sparse vectors, where it should lean on the bits that matter.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from codonmesh.model import progress
from codonmesh.model.evaluate import addresses, as_state, level_sums
from codonmesh.model.network import Level
from codonmesh.model.noise import corrupt

STEPS = 100
PROBES = 128
_RATE = 2.0
# Past this many vectors each is probed seldom, and long steps would only chase the probes' noise.
_FEW_VECTORS = 32
_STEEPEST = 10.0
_BLOCK_LOOKUPS = 1 << 18


def refine_level(
    level: Level, inputs: np.ndarray, targets: np.ndarray, noise: float, rng: np.random.Generator
) -> Level:
    """Descend, by Adagrad, from the level that `least_squares_level` made of the same arrays."""
    batches = _batches(inputs, targets, noise, rng)
    tables, bias = _as_log_odds(level, *next(batches))
    power = np.ones_like(tables)
    group = np.arange(level.cns) // level.sharing
    rate = _RATE * min(1, _FEW_VECTORS / len(inputs)) / level.codons**0.5
    block = max(1, _BLOCK_LOOKUPS // (level.codons * max(PROBES, tables.shape[2])))
    starts = np.arange(0, tables[:block].size, tables.shape[2]).reshape(-1, level.codons, 1)
    for step in progress.track(range(STEPS), "Refining on noisy probes"):
        state, signs = next(batches)
        for first in range(0, level.cns, block):
            some = slice(first, first + block)
            entries, groups = tables[some], group[some]
            of_groups = addresses(level.taps[groups[0] : groups[-1] + 1], state)
            places = starts[: len(entries)] + of_groups[groups - groups[0]]
            sums = entries.take(places).sum(axis=1) + bias[some, None]
            errors = np.repeat(signs[some] - np.tanh(sums / 2), level.codons, axis=0)
            pull = np.bincount(places.ravel(), errors.ravel(), entries.size).reshape(entries.shape)
            power[some] += pull**2
            entries += rate * (1 - step / STEPS) * pull / np.sqrt(power[some])
    return replace(level, tables=tables, bias=bias)


def _batches(
    inputs: np.ndarray, targets: np.ndarray, noise: float, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Fresh probes (bits, PROBES) and their targets as ±1, (N, PROBES), of each vector in turn."""
    turns = np.resize(rng.permutation(len(inputs)), (STEPS + 1, PROBES))
    for vectors in turns:
        probes = corrupt(inputs[vectors], noise, rng)
        yield as_state(probes), 2.0 * targets[vectors].T - 1


def _as_log_odds(
    level: Level, state: np.ndarray, signs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Tables and bias, scaled so that sums are log odds if the margins are normally distributed."""
    margins = level_sums(level, state) * signs
    scale = (2 * margins.mean(axis=1) / (margins.var(axis=1) + 1e-6)).clip(2, _STEEPEST)
    return (level.tables * scale[:, None, None]).astype(np.float32, order="C"), level.bias * scale
