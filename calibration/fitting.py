"""What the fits of wire length, period and energy have in common."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from codonmesh.hdl.mesh.instances import instance_paths

# A kind of path or a part of the wires, and one of its terms.
Key = tuple[str, str]
# What a weight leans to where the designs say little, and how strongly.
GUESS, PULL = 1.0, 0.02
# These count no level of logic, so nothing can be guessed of them.
_UNGUESSED = ("fixed", "input", "bus", "spread", "learning")
_ROUNDS = 40


def block_of(name, priced):
    """The block of the netlist that has the logic or the memory of this name."""
    if not priced.chip:
        return ""
    blocks = {"host": "", "row": "row", "pn": "row/tile", "router": "row/tile/router"}
    if name in blocks:
        return blocks[name]
    tile = "row/tile/" * (name not in priced.chip.host_memories)
    return tile + re.sub(r"\d", "", instance_paths(priced.chip, name)[0])


def is_in(block, wanted, priced):
    """A memory's flip-flops may be a module within it."""
    is_memory = any(wanted == block_of(item.name, priced) for item in priced.memories)
    return block == wanted or (is_memory and block.startswith(wanted + "/"))


class Equation(NamedTuple):
    """The greatest of some `sums` should be as `measured`. Its error counts in this `unit`.

    A sum is a part that is fixed, and what each of its terms adds at a weight of 1.
    """

    sums: Sequence[tuple[float, Mapping[Key, float]]]
    measured: float
    unit: float

    def error(self, weights: Mapping[Key, float]) -> float:
        """Relative to what was measured. A term that has no weight takes the guess."""
        values = (
            fixed + sum(size * weights.get(key, GUESS) for key, size in terms.items())
            for fixed, terms in self.sums
        )
        return max(values) / self.measured - 1


def fit(equations: Sequence[Equation]) -> dict[Key, float]:
    """Weights of at least 0, for the least squares of the errors.

    Each round solves for the sums that were greatest in the last, and moves part of the way there.
    """
    sums = [each for equation in equations for each in equation.sums]
    keys = sorted({key for _, terms in sums for key in terms})
    fixed = np.array([each for each, _ in sums])
    sizes = np.array([[terms.get(key, 0) for key in keys] for _, terms in sums], float)
    spans = list(pairwise(np.cumsum([0, *(len(each.sums) for each in equations)])))
    measured, units = np.array([equation[1:] for equation in equations]).T
    weights = np.full(len(keys), GUESS)
    pulls = np.array([PULL * (term not in _UNGUESSED) for _, term in keys])
    for turn in range(_ROUNDS):
        values = fixed + sizes @ weights
        rows = [first + values[first:end].argmax() for first, end in spans]
        system = np.vstack([sizes[rows] / units[:, None], np.diag(pulls)])
        wanted = np.append((measured - fixed[rows]) / units, pulls * GUESS)
        weights += (nnls(system, wanted)[0] - weights) / (1 + turn / 4)
    return dict(zip(keys, weights.round(4).tolist(), strict=True))
