"""Figures in words, the same in the terminal and in the report."""

import math

from codonmesh.floorplan.cost.crossover import LARGEST_FAN_IN, Family
from codonmesh.floorplan.cost.defects import Yield
from codonmesh.floorplan.cost.price import RETICLE, WAFER_MM, Price
from codonmesh.floorplan.cost.technology import ROUTED_TECHNOLOGY
from codonmesh.floorplan.cost.wire_length import WIRE_PARTS
from codonmesh.model.support.words import counted, energy, figure, power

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


def reticle_words(price: Price) -> str:
    """What a die that is larger than a reticle would take. Empty for any other."""
    if price.reticles == 1:
        return ""
    dice = f"{price.reticles:,} dice of at most {RETICLE[0]} × {RETICLE[1]} mm"
    if price.wafers == 1:
        return f"{dice}, which fit one {WAFER_MM} mm wafer"
    return f"{dice}, from {price.wafers:,} wafers of {WAFER_MM} mm"


def length(mm: float) -> str:
    size, unit = (1e6, "km") if mm >= 1e6 else (1e3, "m") if mm >= 1e3 else (1, "mm")
    return f"{figure(mm / size)} {unit}"


def wire_words(price: Price) -> str:
    """The length of all wires, and the parts that have at least 1% of it."""
    parts = {WIRE_PARTS[part]: mm / price.wire_mm for part, mm in price.wire_parts_mm.items()}
    listed = (f"{name} {fraction:.0%}" for name, fraction in parts.items() if fraction >= 0.01)
    return f"{length(price.wire_mm)}: {', '.join(listed)}"


def fit_words(price: Price) -> str:
    """Where the estimates that follow from a layout were fitted."""
    figures = "Wires"
    if price.fmax_mhz:
        figures += ", clock rate and energy" if price.energy_nj else " and clock rate"
    carried = f", and carried over to {price.tech.name}" * bool(price.fit_carried_from)
    return f"{figures} are fitted to layouts in {ROUTED_TECHNOLOGY}{carried}."


def speed_facts(price: Price) -> dict[str, str]:
    """The lines on the clock rate and the energy, or on why there are none."""
    facts = {name.capitalize(): f"no figure: {cause}" for name, cause in price.lacks.items()}
    if (rate := price.vectors_per_second) and price.fmax_mhz and price.longest_path:
        assert price.fmax_slow_mhz
        words = f"{figure(price.fmax_mhz)} MHz, set by {price.longest_path.name}"
        facts = {
            "Clock rate": f"{words}; {per_second(rate)} vectors a second",
            "  slow corner": f"{figure(price.fmax_slow_mhz)} MHz",
        } | facts
    if price.energy_nj and price.power_mw:
        facts["Energy"] = (
            f"{energy(price.energy_nj)} per vector; "
            f"{power(price.power_mw)} at {figure(price.clock_mhz or 0)} MHz"
        )
    return facts | ({"A lesson": lesson_words(price.lesson)} if price.lesson else {})


def lesson_words(lesson: Price) -> str:
    assert lesson.chip
    used = f" and {energy(lesson.energy_nj)}" if lesson.energy_nj else ""
    entries = f"entries, which have {counted(lesson.chip.entry_bits, 'bit')}"
    return f"{figure(lesson.clocks_per_vector)} clocks{used} if it moves {entries}"


def energy_words(price: Price) -> str:
    """Each part's fraction of the energy."""
    parts, total = price.energy_parts_nj or {}, price.energy_nj or 1
    return ", ".join(f"{part} {nj / total:.0%}" for part, nj in parts.items())


def per_second(rate: float) -> str:
    return f"{figure(rate / 1e6)} million" if rate >= 1e6 else figure(float(f"{rate:.3g}"))


def point_words(point: Price) -> str:
    rate = f" at {figure(point.clock_mhz)} MHz" if point.clock_mhz else ""
    rate += " (slowed for the power)" * (point.clock_mhz != point.fmax_mhz)
    used = f", {energy(point.energy_nj)} per vector" if point.energy_nj else ""
    return f"{figure(point.area)} mm², {figure(point.clocks)} clocks per network update{rate}{used}"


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


def crossover_words(family: Family, rule: str, *, with_time: bool = False) -> str:
    """Where the mesh beats default direct wiring, whose metal follows this rule."""
    if not (fan_in := family.crossovers(with_time=with_time)[rule]):
        return f"at no fan-in up to {LARGEST_FAN_IN:,}"
    if fan_in == family.least_fan_in:
        return "at every fan-in"
    words = f"past fan-in {fan_in:,}"
    if rule == "paper":
        return words
    words += f", for a memory of {counted(family.shape_at(fan_in).cns, 'CN')}"
    if fan_in <= (most := family.most_direct_fan_in):
        return words
    if not with_time and most >= family.least_fan_in and family.is_direct_smaller_up_to(most):
        never = f"at no fan-in for which direct wiring can be generated (up to {most:,})"
        return f"{never}; only in theory, past {fan_in:,}"
    return f"in theory {words}, which is too large to generate directly"


def crossover_facts(family: Family, *, with_time: bool = False) -> dict[str, str]:
    routed, paper = (crossover_words(family, rule) for rule in ("routed", "paper"))
    facts = {"Mesh is smaller": routed}
    if with_time:
        facts["  in area × time"] = crossover_words(family, "routed", with_time=True)
    facts["  by the paper"] = f"{paper}, if each connection had a wire of its own"
    if family.tech.weighs_energy:
        facts["  assuming"] = "that the mesh has its smallest memories"
    return facts
