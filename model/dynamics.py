"""How a network settles (Hammerstrom's section 5), and its CNs' graded values (Def 11, 12)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model import progress
from codonmesh.model.evaluate import (
    addresses,
    as_bits,
    evaluate,
    fire,
    initial_state,
    level_sums,
    updates,
)
from codonmesh.model.network import Level, Network


@dataclass(frozen=True, eq=False)
class Settling:
    """The last level's `bits` (vectors, N), and how each run went, (vectors,).

    `time` counts the cycles that changed the state. `period` is 1 at a fixed point, the length of
    the limit cycle if the run fell into one, and 0 if the cycles ran out before either was seen.
    """

    bits: np.ndarray
    time: np.ndarray
    period: np.ndarray


def settle(network: Network, inputs: ArrayLike) -> Settling:
    """Run with synchronous update, as `evaluate` and the chip do, and watch for limit cycles."""
    bits = as_bits(inputs, network.inputs)
    run = _empty_run(network, len(bits))
    history: dict[tuple[int, bytes], int] = {}
    for update in updates(network, bits):
        if update.cycle == 1 and not update.level:
            history = {}
            _recurrences(history, update.vectors, update.state[network.inputs :], 0)
        if update.level < len(network.levels) - 1:
            continue
        run.bits[update.vectors] = update.bits.T
        state = np.concatenate([update.state[network.inputs : network.starts[-2]], update.bits])
        open_ = run.period[update.vectors] == 0
        vectors = update.vectors[open_]
        run.period[vectors] = _recurrences(history, vectors, state[:, open_], update.cycle)
        run.time[update.vectors] += run.period[update.vectors] != 1
    if network.is_feed_forward:
        run.period[:] = 1
    return run


def settle_randomly(network: Network, inputs: ArrayLike, rng: np.random.Generator) -> Settling:
    """Run with random update: in each cycle a level's CNs update one at a time, in a fresh order.

    A level of winners sets its global threshold at the start of its turn, so it has the same fixed
    points as under synchronous update. No chip runs this way; it is here for comparison.
    """
    bits = as_bits(inputs, network.inputs)
    run = _empty_run(network, len(bits))
    state, vectors = initial_state(network, bits), np.arange(len(bits))
    for _ in progress.track(range(network.cycles), "Updating at random"):
        before = state.copy()
        for level, start in zip(network.levels, network.starts, strict=False):
            _sweep(level, start, state, rng)
        changed = (state != before).any(axis=0)
        run.bits[vectors] = state[network.starts[-2] :].T
        run.time[vectors] += changed
        run.period[vectors] = ~changed | network.is_feed_forward
        state, vectors = np.ascontiguousarray(state[:, changed]), vectors[changed]
        if not len(vectors):
            break
    return run


def global_threshold(level: Level, sums: np.ndarray) -> np.ndarray:
    """What each of `sums` (N, vectors) is held against: −θ of Def 12, or 0 without winners.

    It lies midway between the weakest winner and the strongest loser of the CN's pool.
    """
    if not level.winners:
        return np.zeros(sums.shape)
    if level.winners == level.pool:
        return np.full(sums.shape, -np.inf)
    edge = [level.pool - level.winners - 1, level.pool - level.winners]
    pools = np.partition(sums.reshape(-1, level.pool, sums.shape[1]), edge, axis=1)
    return np.repeat(pools[:, edge].mean(axis=1), level.pool, axis=0)


def sigmoid_values(network: Network, inputs: ArrayLike, gain: float = 1.0) -> np.ndarray:
    """The last level's values v (eq 3), (vectors, N), with F the logistic function of that `gain`.

    Inputs may be reals from 0 to 1. A codon decodes to the nearest address (eq 7), so whatever
    reads a value sees it rounded, and that is the bit which `evaluate` gives.
    """
    sums = evaluate(network, np.rint(np.asarray(inputs, np.float64))).sums.T
    above = sums - global_threshold(network.levels[-1], sums)
    return (0.5 + 0.5 * np.tanh(gain * above / 2)).T


def _empty_run(network: Network, vectors: int) -> Settling:
    counts = np.zeros((2, vectors), np.int32)
    return Settling(np.empty((vectors, network.outputs), np.uint8), counts[0], counts[1])


def _recurrences(
    history: dict[tuple[int, bytes], int], vectors: np.ndarray, state: np.ndarray, cycle: int
) -> list[int]:
    """Note each vector's column of `state`; give how many cycles ago it was seen, 0 for never."""
    packed = map(bytes, np.ascontiguousarray(np.packbits(state, axis=0).T))
    keys = zip(vectors.tolist(), packed, strict=True)
    return [cycle - history.setdefault(key, cycle) for key in keys]


def _sweep(level: Level, start: int, state: np.ndarray, rng: np.random.Generator) -> None:
    sums = level_sums(level, state)
    cutoff, wins = global_threshold(level, sums), fire(level, sums)
    codon = np.arange(level.codons)[:, None]
    for cn in rng.permutation(level.cns):
        entries = level.tables[cn, codon, addresses(level.taps[cn // level.sharing], state)]
        total = entries.sum(axis=0, dtype=sums.dtype) + level.bias[cn]
        tie = wins[cn] if level.winners else 1
        state[start + cn] = np.where(total == cutoff[cn], tie, total > cutoff[cn])
