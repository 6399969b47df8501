"""Figures in words, the same in the terminal and in the report."""

import math

from codonmesh.floorplan.cost.crossover import LARGEST_FAN_IN, RULES
from codonmesh.floorplan.cost.defects import Yield
from codonmesh.floorplan.cost.price import Price
from codonmesh.model.support.words import counted, figure

BY_FORMULA = "RAM by a formula, not from real macros"


def percent(fraction: float) -> str:
    return "under 0.1%" if 0 < fraction < 0.001 else f"{fraction:.1%}"


def chance(fraction: float) -> str:
    return percent(max(fraction, math.ulp(0)))


def yield_words(found: Yield) -> str:
    words = f"{chance(found.plain)} at {found.defects:g} defects per cm²"
    if not found.spares:
        return words
    spares = counted(found.spares, "spare PN")
    return f"{words}; {chance(found.with_spares)} with {spares} ({figure(found.spared_mm2)} mm²)"


def speed_facts(price: Price) -> dict[str, str]:
    """The lines on the clock rate and the energy, or on why there are none."""
    facts = {name.capitalize(): f"no figure: {cause}" for name, cause in price.lacks.items()}
    if (rate := price.vectors_per_second) and price.fmax_mhz and price.longest_path:
        words = f"{figure(price.fmax_mhz)} MHz before layout, set by {price.longest_path.name}"
        facts = {"Clock rate": f"{words}; {per_second(rate)} vectors a second"} | facts
    if price.energy_nj and price.power_mw:
        facts["Energy"] = (
            f"{figure(price.energy_nj)} nJ per vector, without the clock tree; "
            f"{figure(price.power_mw)} mW at that rate"
        )
    return facts


def energy_words(price: Price) -> str:
    """Each part's fraction of the energy."""
    parts, total = price.energy_parts_nj or {}, price.energy_nj or 1
    return ", ".join(f"{part} {nj / total:.0%}" for part, nj in parts.items())


def per_second(rate: float) -> str:
    return f"{figure(rate / 1e6)} million" if rate >= 1e6 else figure(float(f"{rate:.3g}"))


def point_words(point: Price) -> str:
    rate = f" at {figure(point.clock_mhz)} MHz" if point.clock_mhz else ""
    rate += " (slowed for the power)" * (point.clock_mhz != point.fmax_mhz)
    energy = f", {figure(point.energy_nj)} nJ per vector" if point.energy_nj else ""
    return (
        f"{figure(point.area)} mm², {figure(point.clocks)} clocks per network update{rate}{energy}"
    )


def point_columns(point: Price) -> dict[str, str]:
    """A point's figures for a table, by heading. All points of a technology have the same ones."""
    lacks = point.tech.lacks()
    columns: dict[str, float | None] = {"mm²": point.area, "Clocks": point.clocks}
    columns |= {} if "clock rate" in lacks else {"MHz": point.clock_mhz}
    columns[f"mm² × {point.tech.time_measure}"] = point.area * point.time
    columns |= {} if "energy" in lacks else {"nJ": point.energy_nj, "mW": point.power_mw}
    return {heading: figure(value or 0) for heading, value in columns.items()}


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
