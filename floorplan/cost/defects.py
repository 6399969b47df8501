"""Yield: the share of dice that work, if defects fall at random and each kills what it hits.

A mesh routes through a dead PN, whose CNs move to a spare. It cannot do without a router, a link
or the host port, and a direct design cannot do without anything.
"""

import math
from dataclasses import dataclass

import numpy as np

from codonmesh.floorplan.cost.die import Die
from codonmesh.model.errors import InputError
from codonmesh.model.limits import Limit

DEFAULT_DEFECTS = 0.5
SPARES = Limit("the number of spare PNs", 1 << 16, least=0)


@dataclass(frozen=True)
class Yield:
    """At `defects` per cm²: the die as it is, and the die of `spared_mm2` that has `spares`."""

    defects: float
    plain: float
    spares: int
    with_spares: float
    spared_mm2: float


def check_defects(defects: float, spares: int | None) -> None:
    if not 0 <= defects <= 1e6:
        raise InputError(f"--defects must be 0 to 1,000,000 per cm², not {defects}")
    if spares is not None:
        SPARES.check(spares, "--spares")


def die_yield(
    die: Die, pns: int = 0, defects: float = DEFAULT_DEFECTS, spares: int | None = None
) -> Yield:
    """The yield of a die of `pns` PNs. By default it gets the spares that waste least silicon."""
    check_defects(defects, spares)
    rate, total = defects / 100, die.total_mm2
    plain = math.exp(-rate * total)
    if not pns:
        return Yield(defects, plain, 0, plain, total)
    added = np.arange(1 + (pns if spares is None else spares))
    areas = total + added * (total - sum(die.host_mm2.values())) / pns
    # The chance that the last PN needed is found after exactly `added` dead ones, in logarithms.
    dead = -math.expm1(-rate * die.pn_mm2)
    with np.errstate(divide="ignore"):
        steps = np.log(dead * (pns - 1 + added[1:]) / added[1:])
    exactly = np.concatenate([[0], steps.cumsum()]) - rate * die.pn_mm2 * pns
    working = np.logaddexp.accumulate(exactly) - rate * (areas - (pns + added) * die.pn_mm2)
    best = int(np.argmax(working - np.log(areas))) if spares is None else spares
    return Yield(defects, plain, best, min(1.0, math.exp(working[best])), float(areas[best]))
