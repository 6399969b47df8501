"""A memory whose CNs share their taps if that costs no recall, which only a trial can tell.

Random patterns lose nothing. Pictures may, and so may a full memory whose taps are searched for.
"""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from codonmesh.model.memory import DEFAULT_FAN_IN, pattern_rows, store
from codonmesh.model.network import Network
from codonmesh.model.recall import Recall, measure_recall
from codonmesh.model.sharing import USUAL_SHARE, largest_share
from codonmesh.model.support.arguments import checked_arguments

# A field needs room for more than its own group.
_FIELD_PER_GROUP = 4
# Differences this small are chance: in the fraction of exact recalls, and in that of wrong bits.
_EXACT_SLACK, _NOISE_SLACK, _NOISE_RATIO = 0.01, 1e-4, 1.05


def store_shared_if_as_good(
    patterns: ArrayLike,
    targets: ArrayLike | None = None,
    *,
    fan_in: int | None = None,
    hidden: Sequence[int] = (),
    noise: float = 0.1,
    seed: int = 0,
    **options: Any,
) -> Network:
    """As `store`, with the largest usual `share`, unless the memory then recalls worse."""
    bits = pattern_rows(patterns).shape[1]
    outputs = bits if targets is None else pattern_rows(targets, "targets").shape[1]
    most = min(USUAL_SHARE, (fan_in or min(bits, DEFAULT_FAN_IN)) // _FIELD_PER_GROUP)
    share = largest_share([*hidden, outputs], most)
    options |= {"fan_in": fan_in, "hidden": hidden, "noise": noise, "seed": seed}

    def recall(network: Network) -> Recall:
        # The probes that choose are not those that `seed` gives whoever scores the result.
        return measure_recall(network, patterns, targets, noise=noise, seed=seed + 1)

    shared = checked_arguments(store)(patterns, targets, share=share, **options)
    if share == 1 or _is_as_good(found := recall(shared), exact=1, output_noise=0):
        return shared
    unshared = store(patterns, targets, **options)
    rival = recall(unshared)
    return shared if _is_as_good(found, rival.exact, rival.output_noise) else unshared


def _is_as_good(recall: Recall, exact: float, output_noise: float) -> bool:
    return (
        recall.exact >= exact - _EXACT_SLACK
        and recall.output_noise <= _NOISE_RATIO * output_noise + _NOISE_SLACK
    )
