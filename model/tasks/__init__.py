"""What a network's outputs stand for. A new kind of task is a file here and a line in `KINDS`."""

from collections.abc import Mapping

import numpy as np

from codonmesh.model.dataset import Dataset
from codonmesh.model.errors import InputError
from codonmesh.model.network import Level
from codonmesh.model.tasks.bits import Bits
from codonmesh.model.tasks.classes import Classes
from codonmesh.model.tasks.interface import LearnedTask, Task

KINDS: tuple[type[Task], ...] = (Classes, Bits)
LEARNED = {kind.name: kind for kind in KINDS if issubclass(kind, LearnedTask)}


def read_task(keys: Mapping[str, np.ndarray], last: Level, has_encoder: bool) -> Task:
    """The task of a network with these further `keys` and this `last` level.

    If no kind finds its keys, the outputs are numbered classes, unless they are a memory's pattern.
    """
    for kind in KINDS:
        if task := kind.read(keys, last):
            return task
    numbered = Classes.numbered(last)
    is_memory = last.preload and not (has_encoder or numbered.has_answer)
    return Bits(last.cns) if is_memory else numbered


def kind_to_learn(rows: Dataset, name: str | None) -> type[LearnedTask]:
    """The kind of this `name`, or else the first that the labels of `rows` suit."""
    refusals = []
    for kind in [LEARNED[name]] if name else LEARNED.values():
        if not (refusal := kind.objection(rows, is_asked_for=bool(name))):
            return kind
        refusals.append(refusal)
    raise InputError(refusals[0])
