"""Measuring Wells's entropies on a running codon network. CNs are numbered from 0 across levels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model.aoa.entropy import Equivocation, Objectives, equivocation, objectives
from codonmesh.model.aoa.graph import as_members
from codonmesh.model.evaluate import as_bits, updates
from codonmesh.model.network import Network
from codonmesh.model.support.limits import Limit

SAMPLED_BITS = Limit("the number of bits to sample", 1 << 30)


def final_bits(network: Network, inputs: ArrayLike) -> np.ndarray:
    """Every CN's bit at the end of each vector's run, (vectors, CNs)."""
    vectors = as_bits(inputs, network.inputs)
    SAMPLED_BITS.check(len(vectors) * network.cns)
    bits = np.empty((len(vectors), network.cns), np.uint8)
    for update in updates(network, vectors):
        bits[update.vectors, _cns_of(network, update.level)] = update.bits.T
    return bits


def trace(network: Network, vector: ArrayLike, cycles: int = 64) -> np.ndarray:
    """Every CN's bit after each of `cycles` cycles on one vector, (cycles, CNs)."""
    network = replace(network, cycles=cycles)
    SAMPLED_BITS.check(cycles * network.cns)
    bits = np.empty((cycles, network.cns), np.uint8)
    for update in updates(network, np.reshape(vector, (1, -1))):
        bits[update.cycle - 1, _cns_of(network, update.level)] = update.bits[:, 0]
    # A run stops when nothing changes, and nothing would change after that.
    bits[update.cycle :] = bits[update.cycle - 1]
    return bits


def measure_objectives(
    network: Network, inputs: ArrayLike, mcus: Sequence[ArrayLike] | None = None
) -> Objectives:
    """Eq 1-6, with each of `mcus` a set of CNs; by default each level is one.

    An MCU's output is its final bits. Its context is the final bits that it taps from other CNs
    of its own or later levels: the lateral and binding signals, not the data from below.
    """
    bits = final_bits(network, inputs)
    if mcus is None:
        mcus = [np.arange(network.cns)[_cns_of(network, n)] for n in range(len(network.levels))]
    members = [as_members(mcu, network.cns, "CN") for mcu in mcus]
    contexts = []
    for cns in members:
        pairs = zip(_outside_taps(network, cns), network.starts, strict=False)
        tapped = np.concatenate([taps[taps >= start] for taps, start in pairs])
        contexts.append(bits[:, tapped - network.inputs])
    return objectives(as_bits(inputs), [bits[:, cns] for cns in members], contexts)


def measure_assembly(network: Network, inputs: ArrayLike, cns: ArrayLike) -> Equivocation:
    """Eq 18 for one CN or eq 19 for several, with a sample from each cycle of each vector.

    D is what the CNs read from outside their set, U their bits before the cycle, Σ those after.
    """
    members = as_members(cns, network.cns, "CN")
    outside = _outside_taps(network, members)
    width = sum(map(len, outside)) + 2 * len(members)
    SAMPLED_BITS.check(len(as_bits(inputs, network.inputs)) * network.cycles * width)
    cycles: list[tuple[list[np.ndarray], ...]] = []
    for update in updates(network, inputs):
        if update.level == 0:
            cycles.append(([], [], []))
        read, before, after = cycles[-1]
        own = _within(network, members, update.level)
        read.append(update.state[outside[update.level]])
        before.append(update.state[network.starts[update.level] + own])
        after.append(update.bits[own])
    parts = zip(*cycles, strict=True)
    return equivocation(*(np.hstack([np.vstack(rows) for rows in part]).T for part in parts))


def _cns_of(network: Network, level: int) -> slice:
    return slice(*(start - network.inputs for start in network.starts[level : level + 2]))


def _within(network: Network, cns: np.ndarray, level: int) -> np.ndarray:
    """Those of `cns` that are in a level, numbered within it."""
    span = _cns_of(network, level)
    return cns[(cns >= span.start) & (cns < span.stop)] - span.start


def _outside_taps(network: Network, cns: np.ndarray) -> list[np.ndarray]:
    """For each level, the state bits that its part of `cns` taps outside that set."""
    return [
        np.setdiff1d(
            level.taps[np.unique(_within(network, cns, number) // level.sharing)].astype(np.int64),
            network.inputs + cns,
        )
        for number, level in enumerate(network.levels)
    ]
