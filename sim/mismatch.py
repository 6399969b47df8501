"""Where the RTL first leaves the model."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from codonmesh.hdl.common.words import Words
from codonmesh.sim.simulators.interface import Reply


@dataclass(frozen=True)
class Mismatch:
    """The first wrong `vector`, and as much as is known of where it went wrong.

    Cycles count from 1, and `pn` is (x, y) from 0. `sums` and `bits` are the RTL's and then the
    model's. Running the vectors from `replay_from` to this one shows the fault again.
    """

    vector: int
    replay_from: int = 0
    cycle: int | None = None
    level: int | None = None
    cn: int | None = None
    pn: tuple[int, int] | None = None
    sums: tuple[int, int] | None = None
    bits: tuple[int, int] | None = None
    symptom: str = ""

    def __str__(self) -> str:
        pn = self.pn and "{},{}".format(*self.pn)
        place = {"vector": self.vector, "network update": self.cycle, "level": self.level}
        place_text = ", ".join(
            f"{name} {value}"
            for name, value in {**place, "CN": self.cn, "PN": pn}.items()
            if value is not None
        )
        found = [
            f"the {name} is {pair[0]} in the RTL and {pair[1]} in the model"
            for name, pair in (("sum", self.sums), ("bit", self.bits))
            if pair and (name == "sum" or pair[0] != pair[1])
        ]
        return f"{place_text}: {'; '.join(filter(None, [*found, self.symptom]))}"


def first_wrong_cn(
    cycle: int,
    level: int,
    sums: np.ndarray,
    bits: np.ndarray,
    pn_of: Callable[[int, int], tuple[int, int] | None],
) -> Mismatch | None:
    """`sums` and `bits` are the RTL's row and the model's. Sums come first, as they move bits."""
    differing = np.concatenate([np.flatnonzero(pair[0] != pair[1]) for pair in (sums, bits)])
    if not len(differing):
        return None
    cn = int(differing[0])
    both_sums, both_bits = ((int(pair[0, cn]), int(pair[1, cn])) for pair in (sums, bits))
    pn = pn_of(level, cn)
    return Mismatch(0, cycle=cycle, level=level, cn=cn, pn=pn, sums=both_sums, bits=both_bits)


def first_wrong_word(reply: Reply, wanted: Words) -> int | None:
    """The first word of a reply that is wrong, missing or one too many, if any is."""
    wrong = np.flatnonzero(differing_words(reply.words[: len(wanted)], wanted))
    if len(wrong):
        return int(wrong[0])
    is_whole = len(reply.words) == len(wanted) and not reply.fault
    return None if is_whole else min(len(reply.words), len(wanted))


def differing_words(got: Words, wanted: Words) -> np.ndarray:
    """Whether each word that came is not the one that should have."""
    wanted = wanted[: len(got)]
    return (got.data != wanted.data).any(axis=1) | (got.last != wanted.last)
