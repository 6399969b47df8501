"""Yield: the fraction of dice that work, if defects fall at random and each kills what it hits.

A mesh routes through a dead PN, whose CNs move to a spare. It cannot do without a router, a link
or the host port, and a direct design cannot do without anything.
"""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from codonmesh.model.errors import InputError
from codonmesh.model.support.limits import Limit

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
    if not isinstance(defects, Real) or not 0 <= float(defects) <= 1e6:
        raise InputError(f"`defects` must be 0 to 1,000,000 per cm², not {defects!r}")
    if spares is not None:
        SPARES.whole(spares, "`spares`")


def plain_yield(total_mm2: float, defects: float) -> Yield:
    """The yield of a die that needs all of its parts."""
    plain = math.exp(-defects / 100 * total_mm2)
    return Yield(defects, plain, 0, plain, total_mm2)


def mesh_yield(
    total_mm2: float,
    *,
    empty_mm2: float,
    pns: int,
    tile_mm2: float,
    pn_mm2: float,
    defects: float,
    spares: int | None,
) -> Yield:
    """A spare adds a tile, of which the PN may fail. Without `spares`, it gets those that pay.

    A defect does no harm in the `empty_mm2` beside the host port.
    """
    rate, plain = defects / 100, plain_yield(total_mm2 - empty_mm2, defects).plain
    added = np.arange(1 + (pns if spares is None else spares))
    areas = total_mm2 + added * tile_mm2
    # The chance that the last PN needed is found after exactly `added` dead ones, in logarithms.
    dead = -math.expm1(-rate * pn_mm2)
    with np.errstate(divide="ignore"):
        steps = np.log(dead * (pns - 1 + added[1:]) / added[1:])
    exactly = np.concatenate([[0], steps.cumsum()]) - rate * pn_mm2 * pns
    working = np.logaddexp.accumulate(exactly) - rate * (areas - empty_mm2 - (pns + added) * pn_mm2)
    best = int(np.argmax(working - np.log(areas))) if spares is None else int(spares)
    return Yield(defects, plain, best, min(1.0, math.exp(working[best])), float(areas[best]))
