"""How well a memory recalls: output noise and information gain (Def 7), on fresh noisy probes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.model.dynamics import settle
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import as_bits
from codonmesh.model.memory import PATTERN_BITS, pattern_rows
from codonmesh.model.nearest import nearest_vectors
from codonmesh.model.network import Network
from codonmesh.model.noise import corrupt, information_gain

_MOST_PROBES = 1024
_LEAST_PROBES = 64
_PROBE_LOOKUPS = 1 << 26


@dataclass(frozen=True)
class Recall:
    """Means over `probes` runs. `exact` is the share with no wrong bit, and `limit_cycles` the
    fraction that fell into one. `settling` counts the cycles that changed the state."""

    probes: int
    input_noise: float
    output_noise: float
    exact: float
    settling: float
    limit_cycles: float

    @property
    def accuracy(self) -> float:
        """The fraction of output bits that are right."""
        return 1 - self.output_noise

    @property
    def gain(self) -> float:
        """The information gain in bits. It is infinite when no bit is wrong."""
        return float(information_gain(self.input_noise, self.output_noise))


def measure_recall(
    network: Network,
    patterns: ArrayLike,
    targets: ArrayLike | None = None,
    *,
    noise: float = 0.1,
    probes: int | None = None,
    seed: int = 0,
    nearest: bool = False,
    among: np.ndarray | None = None,
) -> Recall:
    """Probe with each pattern in turn, and compare the output with that pattern's target.

    With `nearest` the target is that of the pattern nearest the probe, as Def 7 has it, which
    forgives a probe that the noise has turned into another pattern. `among` picks the outputs that
    count. By default there are up to 1,024 probes, and fewer for a large network.
    """
    sent = as_bits(pattern_rows(patterns), network.inputs, "patterns")
    wanted = sent if targets is None else pattern_rows(targets, "targets")
    if wanted.shape != (len(sent), network.outputs):
        raise InputError(f"targets must be {(len(sent), network.outputs)}, not {wanted.shape}")
    if probes is None:
        probes = int(np.clip(_PROBE_LOOKUPS // network.lookups, _LEAST_PROBES, _MOST_PROBES))
    PATTERN_BITS.check(probes * max(network.inputs, network.outputs), "probes")
    # A stream of its own, so that these probes are never those that `store` learned from.
    rng = np.random.default_rng([seed, 2])
    which = np.resize(rng.permutation(len(sent)), probes)
    noisy = corrupt(sent[which], noise, rng)
    run = settle(network, noisy)
    wrong = run.bits != wanted[nearest_vectors(sent, noisy) if nearest else which]
    if among is not None:
        wrong = wrong[:, among]
    return Recall(
        probes=probes,
        input_noise=float((noisy != sent[which]).mean()),
        output_noise=float(wrong.mean()),
        exact=float(1 - wrong.any(axis=1).mean()),
        settling=float(run.time.mean()),
        limit_cycles=float((run.period > 1).mean()),
    )
