"""Turning real-valued tables into the integers that a file and a chip hold.

A CN's bit does not change when its sum is scaled, or when a constant moves from a table into the
bias. So each table gets its own offset and each CN its own step; the CNs of a pool of winners are
compared with each other, and share one step. Inside, tables are (entries, rows, codons).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import addresses, as_bits, as_state
from codonmesh.model.network import Level, Network
from codonmesh.model.shape import BITS
from codonmesh.model.support.threads import for_each, runs
from codonmesh.model.support.words import counted

_BLOCK_ENTRIES = 1 << 17
# Trial steps start at the one that would clip nothing, and fall by this ratio this many times.
_TRIAL_RATIO, _TRIALS = 0.8, 24
_LARGEST_BIAS = 1 << 28
# Constant tables set no scale, so the bias alone does.
_LONE_BIAS = 1 << 10
_MOST_SAMPLES = 256
# Gives the real-valued tables and biases of some CNs, which are in rising order.
Solve = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True, eq=False)
class _Tables:
    """Tables less their `means`, the biases, and the expected fraction of lookups at each entry."""

    centred: np.ndarray
    means: np.ndarray
    bias: np.ndarray
    usage: np.ndarray | np.float32

    def average(self, values: np.ndarray) -> np.ndarray:
        return (values * self.usage).sum(axis=0)

    def total(self, values: np.ndarray) -> np.ndarray:
        return self.average(values).sum(axis=1, dtype=np.float64)


def quantise(network: Network, bits: int) -> Network:
    """The network with signed `bits`-bit entries. Integer levels that fit are left as they are."""
    return replace(network, levels=[quantise_level(level, bits) for level in network.levels])


def quantise_level(
    level: Level,
    bits: int,
    samples: ArrayLike | None = None,
    noise: float = 0.01,
    fineness: int = 1,
    solve: Solve | None = None,
) -> Level:
    """One level with signed `bits`-bit entries, at the steps that give the least squared error.

    `samples` (vectors, state bits) are states that the level will read, give or take `noise`.
    With them the entries that are read most count most, which matters for sparse data.
    `fineness` times as many steps are tried. With `solve`, the level's own tables give only their
    shape, and the real ones are asked for a block at a time, so they are never all in memory.
    """
    BITS.check(bits)
    if level.is_integer and level.entry_bits <= bits:
        return level
    state = None if samples is None else _sample_state(samples, level)
    rivals = level.pool if level.winners else 1
    solve = solve or (lambda cns: (level.tables[cns], level.bias[cns]))
    gather = partial(_gather, level, solve, state, noise)
    steps = np.repeat(_best_steps(level, gather, rivals, bits, fineness), rivals)
    tables = np.empty(level.tables.shape, np.int8 if bits <= 8 else np.int16)
    bias, whole_means, power, match = np.empty((4, level.cns))

    def round_block(some: slice) -> None:
        real = gather(np.arange(some.start, some.stop)[:, None])
        whole = _round(real.centred / steps[some, None], bits)
        tables[some] = whole.transpose(1, 2, 0)
        bias[some], whole_means[some] = real.bias + real.means.sum(axis=1), real.total(whole)
        power[some], match[some] = real.total(real.centred**2), real.total(real.centred * whole)

    block = _BLOCK_ENTRIES // level.tables[0].size
    # A block that splits a group would have it solved twice.
    block = block - block % level.sharing or block
    for_each(round_block, runs(level.cns, block), "Quantising")
    # Clipping shrinks the tables, so the bias takes the scale that they really came out at.
    power, match = (part.reshape(-1, rivals).sum(axis=1) for part in (power, match))
    bias = bias.reshape(-1, rivals)
    if level.winners:
        bias -= bias.mean(axis=1, keepdims=True)
    largest = np.maximum(np.abs(bias).max(axis=1), 1e-30)
    scale = np.divide(match, power, out=_LONE_BIAS / largest, where=match > 0)
    bias *= np.minimum(scale, _LARGEST_BIAS / largest)[:, None]
    bias -= whole_means.reshape(bias.shape)
    if level.winners:
        bias = np.rint(bias - bias[:, :1] % 1)
    else:
        # Past the reach of the tables, a larger bias changes no bit but widens the hardware.
        reach = (level.codons << bits - 1) + 1
        bias = np.floor(bias + 1e-2).clip(-reach, reach)
    return replace(level, tables=tables, bias=bias.ravel().astype(np.int32))


def _sample_state(samples: ArrayLike, level: Level) -> np.ndarray:
    bits = as_bits(samples, name="samples")
    if bits.shape[1] <= level.taps.max():
        raise InputError(
            f"the samples have {counted(bits.shape[1], 'bit')}, so no bit {level.taps.max()}"
        )
    return as_state(bits[np.random.default_rng(0).permutation(len(bits))[:_MOST_SAMPLES]])


def _best_steps(
    level: Level, gather: Callable[[np.ndarray], _Tables], rivals: int, bits: int, fineness: int
) -> np.ndarray:
    """For each run of `rivals` CNs, the trial step with the least error on a sample of them."""
    pools = np.arange(level.cns).reshape(-1, rivals)
    pools = pools[:, :: max(1, rivals * level.tables[0].size // (8 * _BLOCK_ENTRIES)) | 1]
    block = _BLOCK_ENTRIES // (pools.shape[1] * level.tables[0].size)
    steps = np.empty(len(pools), np.float32)
    fractions = _TRIAL_RATIO ** (np.arange(_TRIALS * fineness) / fineness)

    def choose(some: slice) -> None:
        real = gather(pools[some])
        widest = np.ptp(real.centred, axis=0).max(axis=1)
        trials = np.outer(fractions, np.where(widest > 0, widest, 1) / ((1 << bits) - 1))
        errors = np.full(trials.shape, np.inf)
        for number, step in enumerate(trials):
            scaled = real.centred / step[:, None].astype(np.float32)
            miss = _round(scaled, bits) - scaled
            errors[number] = real.total((miss - real.average(miss)) ** 2) * step**2
            if (errors[number] > 1.5 * errors.min(axis=0)).all():
                break
        steps[some] = trials[errors.argmin(axis=0), np.arange(trials.shape[1])]

    for_each(choose, runs(len(pools), block), "Choosing steps")
    return steps


def _gather(
    level: Level, solve: Solve, state: np.ndarray | None, noise: float, cns: np.ndarray
) -> _Tables:
    """The tables of `cns` (rows, CNs), with those of each row side by side."""
    (tables, bias), entries = solve(cns.ravel()), level.tables.shape[2]
    tables = tables.reshape(len(cns), -1, entries).transpose(2, 0, 1).copy()
    usage: np.ndarray | np.float32 = np.float32(1 / entries)
    if state is not None:
        groups, group = np.unique(cns.ravel() // level.sharing, return_inverse=True)
        of_groups = _usage(level.taps[groups], state, noise).reshape(entries, len(groups), -1)
        usage = of_groups.take(group, axis=1).reshape(tables.shape)
    # Taking an entry off first keeps a constant table exactly constant, whatever the rounding.
    shifted = (tables - tables[0].astype(np.result_type(tables, np.float32))).astype(np.float32)
    rest = (shifted * usage).sum(axis=0)
    return _Tables(shifted - rest, tables[0] + rest.astype(np.float64), bias, usage)


def _usage(taps: np.ndarray, state: np.ndarray, noise: float) -> np.ndarray:
    """The chance of each address, (entries, tables), for a column of `state` with noise added."""
    order = taps.shape[-1]
    address = addresses(taps.reshape(-1, order), state).astype(np.intp)
    places = address * len(address) + np.arange(len(address))[:, None]
    usage = np.bincount(places.ravel(), minlength=len(address) << order).astype(np.float32)
    for bit in range(order):
        halves = usage.reshape(1 << bit, 2, -1)
        halves += noise * (halves[:, ::-1] - halves)
    return usage / state.shape[1]


def _round(scaled: np.ndarray, bits: int) -> np.ndarray:
    """Round centred tables, each slid just far enough from its mean to be clipped least."""
    half = 1 << bits - 1
    ends = -half - scaled.min(axis=0), half - 1 - scaled.max(axis=0)
    slid = scaled + np.clip(-0.5, np.minimum(*ends), np.maximum(*ends))
    return np.rint(slid, out=slid).clip(-half, half - 1, out=slid)
