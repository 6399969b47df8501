"""The rule by which a last level learns. It defines the right answer, and shares no code with RTL.

A lesson is a row with what the outputs should be. It runs the network's first cycle, and then moves
some of the entries that the last level read by 1.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model import progress
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import Result, addresses, as_bits, fire, initial_state, level_sums
from codonmesh.model.learning.settings import Learning
from codonmesh.model.metadata import metadata_of, to_extras
from codonmesh.model.network import Level, Network

_BATCH_LOOKUPS = 1 << 21
# From one lesson's sums and target: the CNs that move, and the step of each.
_Moves = Callable[[np.ndarray, np.ndarray, int], tuple[np.ndarray, np.ndarray] | None]
_UP_AND_DOWN = np.array([1, -1])


@dataclass(frozen=True, eq=False)
class Taught:
    """The `network` after some lessons, and what it answered to each just `before` it learnt.

    `updated` (lessons,) marks those within the margin, even if the draws or saturation then left
    every entry as it was.
    """

    network: Network
    before: Result
    updated: np.ndarray


def has_rival(level: Level) -> bool:
    """Whether a lesson names one class. Otherwise it gives each CN a bit, as a memory's does."""
    return level.winners == 1 and level.pool == level.cns > 1 and not level.preload


def learning_of(network: Network) -> Learning:
    """The settings of a network that is ready to learn."""
    if (learning := metadata_of(network).learning) is None:
        raise InputError("the network has no settings for learning; `learn` gives it those")
    return learning


def teach(network: Network, inputs: ArrayLike, targets: ArrayLike) -> Taught:
    """Teach the rows of `inputs` (lessons, inputs) in their order, by the network's own settings.

    `targets` are CNs (lessons,) if the last level `has_rival`, and otherwise bits (lessons, CNs).
    """
    learning, last = learning_of(network), network.levels[-1]
    rows = as_bits(inputs, network.inputs)
    wanted = checked_targets(last, targets, len(rows))
    moves: _Moves = _against_rival if has_rival(last) else _towards_bits
    tables, (low, high) = last.tables.astype(np.int16, order="C"), learning.entry_range
    entries = tables.reshape(-1)
    firsts = np.arange(0, entries.size, 1 << last.order).reshape(len(last.taps), -1, last.codons)
    sums, updated = np.empty((len(rows), last.cns), np.int32), np.zeros(len(rows), bool)
    bias = last.bias.astype(np.int64)
    batch = max(1, _BATCH_LOOKUPS // max(last.taps[..., 0].size, network.state_bits))
    for start in progress.track(range(0, len(rows), batch), "Learning"):
        read = last_addresses(network, rows[start : start + batch])
        for lesson, address in enumerate(read, start):
            places = (firsts + address[:, None]).reshape(last.cns, -1)
            sums[lesson] = total = entries.take(places).sum(axis=1, dtype=np.int32) + bias
            if move := moves(total, wanted[lesson], learning.margin):
                cns, steps = move
                codons = learning.moving_codons(learning.lessons + lesson, last.codons)
                moved = places[cns][:, codons]
                entries[moved] = np.minimum(np.maximum(entries[moved] + steps[:, None], low), high)
                updated[lesson] = True
    learning = replace(learning, lessons=learning.lessons + len(rows))
    before = Result(fire(last, sums.T).T, sums, np.ones(len(rows), np.int32))
    return Taught(with_tables(network, tables, learning), before, updated)


def with_tables(network: Network, tables: np.ndarray, learning: Learning) -> Network:
    """The network with these `tables` in its last level, and these settings."""
    kind = np.int8 if learning.bits <= 8 else np.int16
    last = replace(network.levels[-1], tables=tables.astype(kind))
    extras = to_extras(network, learning=learning)
    return replace(network, levels=[*network.levels[:-1], last], extras=extras)


def last_addresses(network: Network, rows: np.ndarray) -> np.ndarray:
    """What the last level's codons look up in the first cycle, (rows, groups, codons)."""
    state = initial_state(network, rows)
    for level, start in zip(network.levels[:-1], network.starts, strict=False):
        state[start : start + level.cns] = fire(level, level_sums(level, state))
    return np.ascontiguousarray(addresses(network.levels[-1].taps, state).transpose(2, 0, 1))


def checked_targets(level: Level, targets: ArrayLike, lessons: int) -> np.ndarray:
    wanted = np.asarray(targets) if has_rival(level) else as_bits(targets, level.cns, "targets")
    if has_rival(level) and (wanted.ndim != 1 or wanted.dtype.kind not in "iu"):
        raise InputError("targets must be one class's number for each row")
    if len(wanted) != lessons:
        raise InputError(f"there are {lessons:,} rows, but {len(wanted):,} targets")
    if has_rival(level) and (strange := wanted[(wanted < 0) | (wanted >= level.cns)]).size:
        raise InputError(f"there is no class {strange[0]}; the classes are 0 to {level.cns - 1}")
    return wanted


def _against_rival(
    sums: np.ndarray, true: np.ndarray, margin: int
) -> tuple[np.ndarray, np.ndarray] | None:
    own, sums[true] = sums[true], -(1 << 40)
    rival = sums.argmax()
    return (np.array([true, rival]), _UP_AND_DOWN) if own - sums[rival] <= margin else None


def _towards_bits(
    sums: np.ndarray, bits: np.ndarray, margin: int
) -> tuple[np.ndarray, np.ndarray] | None:
    signs = np.where(bits, 1, -1)
    (cns,) = (sums * signs <= margin).nonzero()
    return (cns, signs[cns]) if len(cns) else None
