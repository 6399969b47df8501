"""Closed cycles, innovations, equilibrium and entropy rate (Def 1-3, 5 and Lemma 1).

A trace has a row for each moment: (moments,) for one neuron, (moments, neurons) for an assembly.
A finite trace can only suggest a period, so a cycle counts once it has run three times.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model.aoa.entropy import entropy, joint, symbols
from codonmesh.model.support.limits import Limit

_REPEATS = 3


@dataclass(frozen=True)
class Cycle:
    """Activity that repeats every `period` moments from the moment `start` on."""

    start: int
    period: int


def closed_cycle(trace: ArrayLike) -> Cycle | None:
    """Def 1: the cycle that fills at least the last half of the trace, if there is one."""
    activity = symbols(trace)
    tail = activity[len(activity) // 2 :].tolist()
    # The longest border of the tail gives its shortest period (Knuth, Morris and Pratt).
    borders = [0]
    for symbol in tail[1:]:
        border = borders[-1]
        while border and tail[border] != symbol:
            border = borders[border - 1]
        borders.append(border + (tail[border] == symbol))
    period = len(tail) - borders[-1]
    if period * _REPEATS > len(tail):
        return None
    breaks = np.flatnonzero(activity[period:] != activity[:-period])
    return Cycle(int(breaks.max(initial=-1)) + 1, period)


def in_equilibrium(trace: ArrayLike) -> bool:
    """Def 3 and 5: whether every neuron of the trace ends in a closed cycle."""
    moments = len(symbols(trace))
    return all(closed_cycle(neuron) for neuron in np.reshape(trace, (moments, -1)).T)


def innovations(trace: ArrayLike, longest_period: int = 64, least_span: int = 16) -> np.ndarray:
    """Def 2: the moments that break a cycle which had lasted for `least_span` moments."""
    Limit("the longest period", 1 << 16).check(longest_period)
    activity = symbols(trace)
    broken, foreseen = np.zeros((2, len(activity)), bool)
    for period in range(1, min(longest_period, len(activity) // _REPEATS) + 1):
        repeats = activity[period:] == activity[:-period]
        edges = period + np.flatnonzero(np.diff(repeats, prepend=False, append=False))
        starts, ends = edges[::2], edges[1::2]
        lasting = ends - starts >= max((_REPEATS - 1) * period, least_span - period)
        for start, end in zip(starts[lasting], ends[lasting], strict=True):
            # A short cycle that is part of a longer one ends without news.
            foreseen[start - period + 1 : end] = True
            broken[end : end + 1] = True
    return np.flatnonzero(broken & ~foreseen)


def entropy_rate(trace: ArrayLike, memory: int = 2) -> float:
    """Bits per moment: 0 in equilibrium (Lemma 1), or else H(a_t | the `memory` before it)."""
    activity = symbols(trace)
    Limit("the memory", len(activity) - 1, least=0).check(memory)
    if in_equilibrium(trace):
        return 0.0
    past = np.zeros(len(activity) - memory, np.intp)
    for lag in range(memory):
        past = joint(past, activity[lag : lag + len(past)])
    return entropy(activity[memory:], past)
