"""Fault tolerance, which the paper defers: a network with some of its connections or CNs broken.

A fault is written into the tables, so a damaged network is an ordinary one and runs on the chip.
"""

from dataclasses import dataclass, replace

import numpy as np

from codonmesh.model.errors import InputError
from codonmesh.model.network import Level, Network

CONNECTION_FAULTS = ("deleted-connections", "stuck-connections")
FAULTS = (*CONNECTION_FAULTS, "deleted-cns", "stuck-cns")


@dataclass(frozen=True)
class Fault:
    """A `kind` of fault that strikes each connection, or each CN, with probability `share`.

    A connection is one CN's view of one bit, in all the codons that tap it. Deleted, it says
    nothing: those codons give the mean of the two entries that it would choose between. Stuck, it
    always reads 0 or always 1. A deleted CN never fires, and a stuck one always or never does.
    A level of winners keeps its fraction of ones among the CNs that are left, not their number.
    """

    kind: str
    share: float

    def __post_init__(self) -> None:
        if self.kind not in FAULTS:
            raise InputError(f"the fault must be one of {', '.join(FAULTS)}, not {self.kind!r}")
        if not 0 <= self.share <= 1:
            raise InputError(f"the fraction of faults must be 0 to 1, not {self.share}")


@dataclass(frozen=True, eq=False)
class Damaged:
    """The broken network, and which CNs of its last level are `working`, (N,)."""

    network: Network
    working: np.ndarray


def damage(network: Network, fault: Fault, rng: np.random.Generator) -> Damaged:
    """Break a random fraction of every level's connections or CNs."""
    levels = []
    for level in network.levels:
        if fault.kind in CONNECTION_FAULTS:
            working = np.ones(level.cns, bool)
            levels.append(_break_connections(level, fault, rng))
        else:
            working = rng.random(level.cns) >= fault.share
            high = (rng.random(level.cns) < 0.5) & (fault.kind == "stuck-cns")
            levels.append(_break_cns(level, working, high))
    return Damaged(replace(network, levels=levels), working)


def _break_connections(level: Level, fault: Fault, rng: np.random.Generator) -> Level:
    taps = np.repeat(level.taps, level.sharing, axis=0).astype(np.int64)
    pairs = taps * level.cns + np.arange(level.cns)[:, None, None]
    connections, which = np.unique(pairs, return_inverse=True)
    broken = (rng.random(len(connections)) < fault.share)[which]
    reads = rng.integers(2, size=len(connections))[which]
    tables = level.tables.astype(np.float64, order="C")
    for position in range(level.order):
        halves = tables.reshape(level.cns, level.codons, 1 << position, 2, -1)
        cn, codon = np.nonzero(broken[..., position])
        if fault.kind == "stuck-connections":
            halves[cn, codon] = halves[cn, codon, :, reads[cn, codon, position]][:, :, None]
        else:
            halves[cn, codon] = halves[cn, codon].mean(axis=2, keepdims=True)
    whole = np.rint(tables) if level.tables.dtype.kind in "iu" else tables
    return replace(level, tables=whole.astype(level.tables.dtype))


def _break_cns(level: Level, working: np.ndarray, high: np.ndarray) -> Level:
    """A broken CN's sum is beyond every other's, so it wins or loses as far as the count allows."""
    low_sums, high_sums = level.sum_range
    stuck = np.where(high, max(high_sums.max() + 1, 0), min(low_sums.min(), 0) - 1)
    tables = level.tables * working[:, None, None]
    # With the old count, each lost winner would be replaced by a CN that ought to lose.
    winners = round(level.winners * working.mean() + level.pool * high[~working].sum() / level.cns)
    return replace(
        level,
        tables=tables,
        bias=np.where(working, level.bias, stuck),
        winners=max(1, winners) if level.winners else 0,
    )
