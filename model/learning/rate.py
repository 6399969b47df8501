"""Choosing from its first lessons how fast a trained network learns.

The default step is small, so that more of the same data does no harm. Data that has drifted is
learnt sooner with a larger one.
"""

import numpy as np

from codonmesh.model.learning.defaults import ready_to_learn
from codonmesh.model.learning.lessons import Lessons, class_targets
from codonmesh.model.learning.rule import teach
from codonmesh.model.metadata import metadata_of
from codonmesh.model.network import Network

_FASTER_RATES = (3, 6)
_TRIAL_LESSONS = 10_000
# A faster rate must mend this many standard errors more answers than it spoils.
_CLEAR_GAIN = 2


def rate_for(network: Network, lessons: Lessons, bits: int | None) -> int:
    """The `rate` for `ready_to_learn`: 1, unless a faster one answers the lessons clearly better.

    Each lesson is answered before it is taught, so no test rows are needed. Every class must be
    there and counts equally, or a fast rate would score by forgetting the rare ones.
    """
    if lessons.classes is None or metadata_of(network).learning:
        return 1
    # In a log's own order, a fast rate would score by repeating the latest class.
    sample = np.random.default_rng(0).permutation(len(lessons.rows))[:_TRIAL_LESSONS]
    rows, targets, classes = lessons.rows[sample], lessons.targets[sample], lessons.classes[sample]
    counts = np.bincount(classes, minlength=max(2, network.outputs))
    if not counts.all():
        return 1
    right = class_targets(classes, network.outputs)

    def errors(rate: int) -> np.ndarray:
        answers = teach(ready_to_learn(network, bits, rate=rate), rows, targets).before
        return (answers.bits != right).any(axis=1) / counts[classes]

    usual, faster = errors(1), {rate: errors(rate) for rate in _FASTER_RATES}
    rate = min(faster, key=lambda rate: faster[rate].sum())
    gains = usual - faster[rate]
    # McNemar's test, with its correction for continuity: a handful of answers proves nothing.
    return rate if gains.sum() - gains.max() > _CLEAR_GAIN * np.linalg.norm(gains) else 1
