"""Figures in words, the same in the terminal and in the report."""

import math

from codonmesh.floorplan.cost.crossover import LARGEST_FAN_IN, RULES
from codonmesh.floorplan.cost.defects import Yield
from codonmesh.floorplan.cost.price import Price
from codonmesh.model.words import counted, figure

BY_FORMULA = "RAM by a formula, not from real macros"


def percent(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.001 else f"{share:.1%}"


def chance(share: float) -> str:
    return percent(max(share, math.ulp(0)))


def yield_words(found: Yield) -> str:
    words = f"{chance(found.plain)} at {found.defects:g} defects per cm²"
    if not found.spares:
        return words
    spares = counted(found.spares, "spare PN")
    return f"{words}; {chance(found.with_spares)} with {spares} ({figure(found.spared_mm2)} mm²)"


def beside_words(area: Price, other: Price) -> str:
    """What the column of another technology stands for."""
    column = f"The {other.tech.name} column is"
    if area.hardware.chip:
        return f"{column} this same chip."
    differs = other.description != area.description
    return f"{column} the design for that process" + f": a {other.description}" * differs + "."


def crossover_words(crossovers: dict[str, int | None]) -> str:
    never = f"not up to {LARGEST_FAN_IN:,}"
    return "; ".join(
        f"{f'past fan-in {fan_in:,}' if fan_in else never} with {RULES[rule]}"
        for rule, fan_in in crossovers.items()
    )
