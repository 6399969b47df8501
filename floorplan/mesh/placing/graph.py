"""The graph that is placed: units of CNs, then the input words, joined by their taps."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from codonmesh.floorplan.mesh.chip import WORD
from codonmesh.model.network import Network
from codonmesh.model.sharing import largest_share

_MOST_TAPS = 1 << 21
_LEAST_TAPS_PER_CN = 4
# Where a CN's sample is smaller than this, the CNs of a group take different ones.
_LEAST_TAPS_PER_GROUP = 64


def tap_graph(network: Network, units: Sequence[int]) -> sparse.csr_array:
    """Counts of taps, (readers, sources), where each run of `units[level]` CNs is one vertex.

    A large network is represented by an equal sample of each CN's taps.
    """
    sizes = np.repeat(units, [lv.cns // n for lv, n in zip(network.levels, units, strict=True)])
    of_inputs = len(sizes) + np.arange(network.inputs) // WORD
    vertex = np.concatenate([of_inputs, np.repeat(np.arange(len(sizes)), sizes)]).astype(np.int32)
    most = max(_LEAST_TAPS_PER_CN, _MOST_TAPS // network.cns)
    # A few CNs that tap everything, such as a classifier's outputs, must not drown out the rest.
    each = np.repeat([lv.taps[0].size for lv in network.levels], [lv.cns for lv in network.levels])
    heaviest = 2 * np.median(each)
    rng = np.random.default_rng(0)
    parts = []
    for level, start in zip(network.levels, network.starts, strict=False):
        taps = level.taps.reshape(len(level.taps), -1)
        samples = largest_share([level.sharing], min(_LEAST_TAPS_PER_GROUP, taps.shape[1]) // most)
        sample = taps[:, np.sort(rng.permutation(taps.shape[1])[: most * samples])]
        sources = vertex[sample].repeat(level.sharing // samples, axis=0).ravel()
        size = sample.shape[1] // samples
        readers = vertex[start : start + level.cns].repeat(size)
        weights = np.full(len(sources), min(taps.shape[1], heaviest) / size)
        parts.append([array[readers != sources] for array in (weights, readers, sources)])
    weights, readers, sources = map(np.concatenate, zip(*parts, strict=True))
    return sparse.csr_array((weights, (readers, sources)), shape=(of_inputs[-1] + 1,) * 2)
