"""From labelled rows, or from patterns, to the lessons that the rule takes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from codonmesh.model import progress
from codonmesh.model.data.inputs import Inputs
from codonmesh.model.dataset import picture_rows
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import as_bits
from codonmesh.model.learning.rule import has_rival
from codonmesh.model.learning.settings import Learning
from codonmesh.model.network import Level
from codonmesh.model.noise import corrupt
from codonmesh.model.support.words import counted, listed
from codonmesh.model.tasks.bits import Memory
from codonmesh.model.tasks.classes import Classes

# Rows come class by class if their class changes less than this fraction as often as by chance.
_FEW_CHANGES = 0.5
_LEAST_CHANGES = 10


@dataclass(frozen=True, eq=False)
class Lessons:
    """Input bits, and the `targets` that `teach` takes.

    Unless they are patterns, they have `classes`, and the `places` of their rows in the data.
    """

    rows: np.ndarray
    targets: np.ndarray
    classes: np.ndarray | None = None
    places: np.ndarray | None = None

    @classmethod
    def of(cls, inputs: Inputs, last: Level, patterns: np.ndarray | None = None) -> Self:
        """The rows that have labels; or all, with these `patterns`, or each its own in a memory."""
        task, labels = inputs.task, inputs.labels
        if last.winners == last.pool:
            raise InputError("every CN of the last level always fires, so it has nothing to learn")
        if patterns is not None:
            return cls._of_patterns(inputs.bits, patterns, last)
        if not isinstance(task, Classes) or labels is None or (labels == "").all():
            if last.preload:
                return cls._of_patterns(inputs.bits, inputs.bits, last)
            raise InputError("the rows have no labels to learn from; give `label` or `targets`")
        places = np.flatnonzero(labels != "")
        rows = inputs.bits if len(places) == len(labels) else inputs.bits[places]
        labels = labels[places]
        classes = task.targets(labels)
        if strange := sorted(set(labels[classes < 0].tolist())):
            raise InputError(
                f"the network has no class {listed(strange, 3)}, and learning adds none; "
                f"its classes are {listed(task.names.tolist())}"
            )
        targets = classes if has_rival(last) else class_targets(classes, last.cns)
        return cls(rows, targets, classes, places)

    @classmethod
    def _of_patterns(cls, rows: np.ndarray, patterns: np.ndarray, last: Level) -> Self:
        patterns = as_bits(picture_rows(patterns), last.cns, "targets")
        if len(patterns) != len(rows):
            raise InputError(f"got {counted(len(rows), 'row')}, but {len(patterns):,} targets")
        if has_rival(last) and (patterns.sum(axis=1) != 1).any():
            raise InputError("the network has one winner, so each of `targets` must have one 1")
        return cls(rows, patterns.argmax(axis=1) if has_rival(last) else patterns)

    def memory(self, last: Level, earlier: Memory | None) -> Memory:
        """The different patterns of these lessons, after any that were held `earlier`."""
        targets = class_targets(self.targets, last.cns) if has_rival(last) else self.targets
        # The rows of a recurrent memory may be noisy copies.
        pairs = np.hstack([targets if last.preload else self.rows, targets])
        if earlier:
            pairs = np.vstack([np.hstack([earlier.patterns, earlier.targets]), pairs])
        places = {row.tobytes(): at for at, row in enumerate(np.packbits(pairs, axis=1))}
        patterns, targets = np.hsplit(pairs[list(places.values())], [self.rows.shape[1]])
        return Memory(patterns, targets)

    @property
    def come_class_by_class(self) -> bool:
        """Whether the classes come in long runs, in which the rule would forget the others."""
        if self.classes is None:
            return False
        shares = np.bincount(self.classes) / len(self.classes)
        by_chance = len(self.classes) * (1 - shares @ shares)
        changes = np.count_nonzero(np.diff(self.classes))
        return bool(by_chance >= _LEAST_CHANGES and changes < _FEW_CHANGES * by_chance)

    def interleaved(self) -> Self:
        """Each class's rows in their order, but spread evenly among the others'."""
        if self.classes is None:
            raise InputError("`interleave` applies only to rows with labels")
        counts, by_class = np.bincount(self.classes), np.argsort(self.classes, kind="stable")
        places = np.concatenate([(np.arange(count) + 0.5) / max(1, count) for count in counts])
        order = by_class[np.argsort(places, kind="stable")]
        return replace(self, **{name: array[order] for name, array in vars(self).items()})

    def passes(self, count: int, noise: float, learning: Learning) -> Iterator[np.ndarray]:
        """The rows of each pass, with new noise that goes on from the lessons already taught."""
        for number in progress.track(range(count), "Passes"):
            rng = np.random.default_rng([learning.seed, learning.lessons + number * len(self.rows)])
            yield corrupt(self.rows, noise, rng) if noise else self.rows


def class_targets(classes: np.ndarray, cns: int) -> np.ndarray:
    """Classes as bits: each class's CN fires alone, and a lone CN fires for the second class."""
    return (classes[:, None] == np.arange(cns) + (cns == 1)).view(np.uint8)
