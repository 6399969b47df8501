"""Levels that give a feed-forward network's results with less logic.

Every CN keeps its number. One that is constant, or a copy of another, just loses its readers.
Throughout, a table's least entry is 0, and a tap of -1 reads a constant 0.
"""

from collections.abc import Sequence

import numpy as np

from codonmesh.model.network import Level, Network

# Sums up to this size leave room to take one from another.
_SMALL_SUM = 1 << 30


def trimmed_levels(network: Network, copies: np.ndarray, keeps_sums: bool) -> list[Level]:
    """The levels for one cycle. Input bit i always equals bit `copies[i]`.

    The last level's bits stay the same, and so do its sums if it `keeps_sums`.
    """
    # For each bit of the state: the bit that stands for it, and whether that is its inverse.
    signal = np.concatenate([copies, np.full(network.cns, -1)])
    inverted = np.zeros(network.state_bits, bool)
    for level, start in zip(network.levels, network.starts, strict=False):
        if level.preload:
            signal[start : start + level.cns] = copies
    levels = []
    for level, start in zip(network.levels, network.starts, strict=False):
        only_bits = not (keeps_sums and start == network.starts[-2])
        taps = level.taps.repeat(level.sharing, axis=0).astype(np.int64)
        tables, bias = _lowered(level.tables.astype(np.int64), level.bias.astype(np.int64))
        if only_bits:
            tables, bias = _narrowed(level, *_as_differences(level, tables, bias))
        tables, taps = _in_order(tables, signal[taps], inverted[taps])
        tables, bias = _lowered(_merged(tables, taps), bias)
        if only_bits:
            tables, bias = _narrowed(level, tables, bias)
        own = slice(start, start + level.cns)
        stand_in, inverted[own] = _stand_ins(level, tables, taps, bias)
        signal[own] = np.where(stand_in < 0, -1, start + stand_in)
        # A table ignores a tap of -1, so any tap that it reads anyway will do there.
        taps = np.where(taps < 0, taps.max(axis=2, keepdims=True).clip(min=0), taps)
        levels.append(Level(taps, tables, bias, level.winners, level.pool, level.preload))
    return levels


def needed_bits(network: Network, levels: Sequence[Level], *, every_cn: bool) -> np.ndarray:
    """The bits of the state that the last of `levels` depends on, or else that `every_cn` does."""
    needed = np.zeros(network.state_bits, bool)
    needed[network.inputs if every_cn else network.starts[-2] :] = True
    for level, start in reversed(list(zip(levels, network.starts, strict=False))):
        own = needed[start : start + level.cns]
        if level.winners:
            own[:] = own.reshape(-1, level.pool).any(axis=1).repeat(level.pool)
        needed[read_taps(level, np.flatnonzero(own))] = True
        needed[: network.inputs] |= every_cn and level.preload
    return needed


def read_taps(level: Level, cns: np.ndarray) -> np.ndarray:
    """The taps of the tables of these CNs, apart from those that are constant."""
    low, high = level.entry_range
    read = np.zeros(low.shape, bool)
    read[cns] = (low != high)[cns]
    return level.taps[read.reshape(-1, level.sharing, level.codons).any(axis=1)].ravel()


def _lowered(tables: np.ndarray, bias: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    least = tables.min(axis=2)
    return tables - least[..., None], bias + least.sum(axis=1)


def _as_differences(
    level: Level, tables: np.ndarray, bias: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Of two rivals with the same taps, one needs no tables if the other has the difference."""
    is_small = tables.max(axis=2).sum(axis=1).max() < _SMALL_SUM
    if level.winners and level.pool == 2 and level.sharing % 2 == 0 and is_small:
        return _lowered(tables - tables[::2].repeat(2, axis=0), bias)
    return tables, bias


def _narrowed(level: Level, tables: np.ndarray, bias: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Tables with no larger entries than can decide the level's bits."""
    cutoff = np.zeros(level.cns, np.int64)
    if level.winners:
        # So many rivals always reach the cutoff that a sum below it has lost.
        cutoff = np.sort(bias.reshape(-1, level.pool))[:, -level.winners].repeat(level.pool)
    most = tables.max(axis=2)
    lead = (bias + most.sum(axis=1) - cutoff).clip(min=-1)
    raised = np.maximum(tables, (most - lead[:, None] - 1)[..., None])
    tables, bias = _lowered(raised, lead - most.sum(axis=1))
    if not level.winners:
        bias = bias.clip(max=0)
        tables = np.minimum(tables, -bias[:, None, None])
    factor = np.gcd.reduce(tables, axis=(1, 2))
    if level.winners:
        factor = np.gcd.reduce(np.gcd(factor, bias).reshape(-1, level.pool), axis=1)
        factor = factor.repeat(level.pool)
    factor = factor.clip(min=1)
    return tables // factor[:, None, None], bias // factor


def _in_order(
    tables: np.ndarray, taps: np.ndarray, inverted: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The same functions, each with just the taps that matter to it, once each and in order."""
    tables = _rewired(tables, taps, inverted, taps)
    halves = (tables.reshape(*taps.shape[:2], 1 << pin, 2, -1) for pin in range(taps.shape[2]))
    matters = np.stack([np.diff(each, axis=3).any(axis=(2, 3, 4)) for each in halves], axis=2)
    taps = np.where(matters, taps, -1)
    ordered = np.sort(taps, axis=2)
    return _rewired(tables, taps, np.zeros_like(inverted), ordered), ordered


def _rewired(
    tables: np.ndarray, taps: np.ndarray, inverted: np.ndarray, new_taps: np.ndarray
) -> np.ndarray:
    """The tables for `new_taps`. Of those that repeat, only the first is read."""
    order = taps.shape[2]
    addresses, old = np.arange(1 << order, dtype=np.uint16), np.zeros(tables.shape, np.uint16)
    for pin in range(order):
        tap = taps[..., pin, None]
        shift = (order - 1 - (new_taps == tap).argmax(axis=2)).astype(np.uint16)
        old = old << 1 | (addresses >> shift[..., None] & (tap >= 0)) ^ inverted[..., pin, None]
    return np.take_along_axis(tables, old, axis=2)


def _merged(tables: np.ndarray, taps: np.ndarray) -> np.ndarray:
    """The first of a CN's codons that have the same taps takes over the others' entries."""
    cns, codons, _ = taps.shape
    keys = np.column_stack([np.arange(cns).repeat(codons), taps.reshape(cns * codons, -1)])
    merged = np.zeros((cns * codons, tables.shape[2]), np.int64)
    np.add.at(merged, _first_alike(keys), tables.reshape(merged.shape))
    return merged.reshape(tables.shape)


def _stand_ins(
    level: Level, tables: np.ndarray, taps: np.ndarray, bias: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each CN: the first with the same bit, or -1 for 0; and whether that is its inverse."""
    own, plain = np.arange(level.cns), np.zeros(level.cns, bool)
    if level.winners == level.pool:
        return np.full(level.cns, -1), ~plain
    if level.winners:
        return own, plain
    always, never = bias >= 0, bias + tables.max(axis=2).sum(axis=1) < 0
    flipped = plain
    if level.codons == 1:
        flipped = tables[:, 0, 0] + bias >= 0
        tables, bias = (tables + bias[:, None, None] >= 0) ^ flipped[:, None, None], plain
    first = _first_alike(
        np.column_stack([bias, taps.reshape(len(own), -1), tables.reshape(len(own), -1)])
    )
    is_constant = always | never
    return np.where(is_constant, -1, first), np.where(is_constant, always, flipped ^ flipped[first])


def _first_alike(rows: np.ndarray) -> np.ndarray:
    """For each row, the first that equals it."""
    whole = np.ascontiguousarray(rows).view(np.dtype((np.void, rows[0].nbytes))).ravel()
    _, first, which = np.unique(whole, return_index=True, return_inverse=True)
    return first[which]
