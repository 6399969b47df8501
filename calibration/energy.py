"""Fits the period and the energy to real tools, and rewrites time_and_energy.json.

It also sets the technologies' scales. The benchmark `period_and_energy_error` judges the fit.
"""

import json
import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
from scipy.optimize import least_squares

from calibration.cells import technology_path, with_values
from calibration.energy_designs import fitted_designs, learning_designs
from calibration.energy_measure import compared, measured_all, without_long_wires
from calibration.pdk import TECHNOLOGIES
from codonmesh.floorplan.cost import period
from codonmesh.floorplan.cost.energy import weighted
from codonmesh.flow.console import print_table
from codonmesh.hdl.mesh.instances import instance_paths

# What a weight leans to where the designs say little, and how strongly.
GUESS, PULL = 1.0, 0.015
# How much an error in a design's period counts, against the same error in one of its paths.
WHOLE = 1.5
# The registers at which each kind of direct path ends, if every step has its own clock.
DIRECT_ENDS = {
    "the encoder": "from a port",
    "the tables": r"cn\.(column|operands)|level_bits",
    "the adders": r"cn\.layer|sum|m_axis_tdata",
    "the choice of winners": "pool",
    "the control": "gate|timer|queue|to a port",
}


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


class Fit:
    """Weights of at least 0 by kind and term, and technologies' scales whose product is 1."""

    def __init__(self, is_scaled=True):
        self._columns, self._rows, self._is_scaled = {}, [], is_scaled

    def row(self, kind_and_terms, unit, tech):
        """Add a sum of weighted terms, in this `unit`."""
        counts = defaultdict(float)
        for kind, terms in kind_and_terms:
            for term, count in terms.items():
                counts[self._columns.setdefault((kind, term), len(self._columns))] += unit * count
        self._rows.append((counts, TECHNOLOGIES.index(tech.name)))

    def solve(self, errors):
        """`errors` gives the relative errors, from the values of all rows."""
        matrix = np.zeros((len(self._rows), len(self._columns)))
        for row, (counts, _) in zip(matrix, self._rows, strict=True):
            row[list(counts)] = list(counts.values())
        techs, count = [tech for _, tech in self._rows], len(self._columns)

        def scales(found):
            return np.exp((found[count:] - found[count:].mean()) * self._is_scaled)

        def residuals(found):
            leash = PULL * (found - GUESS)
            return np.concatenate([errors(matrix @ found[:count] * scales(found)[techs]), leash])

        start = np.full(count + len(TECHNOLOGIES), GUESS)
        found = least_squares(residuals, start, bounds=(0, np.inf)).x
        weights = defaultdict(dict)
        for (kind, term), weight in zip(self._columns, found.round(4).tolist(), strict=False):
            weights[kind][term] = weight
        return weights, scales(found)


def fit_energy(samples, effect):
    """Fit what is "clocked" or "switched", block by block. Errors are relative to the design."""
    fit, wanted, designs = Fit(is_scaled=effect == "switched"), [], []
    for number, (priced, result) in enumerate(samples):
        power, blocks = priced.tech.power, defaultdict(list)
        unit, key = (power.clock, "clock") if effect == "clocked" else (power.gate, "switching")
        whole = sum(
            sum(each.values()) - each.get("macros", 0) for each in result["energy"].values()
        )
        for work in priced.work():
            blocks[block_of(work.name, priced)].append((work.kind, getattr(work, effect)))
        for block, terms in blocks.items():
            own = (each for name, each in result["energy"].items() if is_in(name, block, priced))
            fit.row(terms, unit / whole, priced.tech)
            wanted.append(sum(each.get(key, 0) for each in own) / whole)
            designs.append(number)

    def errors(values):
        return np.append(values - wanted, np.bincount(designs, values - wanted) / 2)

    return fit.solve(errors)


def measured_delay(path, priced, paths):
    """The longest of the netlist's paths that this one stands for, if there is any."""
    if not priced.chip:
        if priced.hardware.latency or path.name not in DIRECT_ENDS:
            return None
        ends = (name for name in paths if re.search(DIRECT_ENDS[path.name], name))
        return max(map(paths.get, ends), default=None)
    block = block_of(
        path.name.split()[-1] if path.kind in ("macros", "flip-flops") else path.kind, priced
    )
    start = "from " if path.kind == "macros" else "to "
    own = (name for name in paths if name.startswith(start) and "a port" not in name)
    own = (name for name in own if is_in(name.removeprefix(start).partition(":")[0], block, priced))
    return max(map(paths.get, own), default=None)


def fit_periods(samples):
    """Fit the longest path of each name, and the longest of all."""
    fit, fixed, names, wanted, designs = Fit(), [], [], {}, []
    periods = np.array([max(result["paths"].values()) for _, result in samples])
    for number, (priced, result) in enumerate(samples):
        for path in priced.paths():
            fit.row([(path.kind, path.terms)], priced.tech.timing.gate * path.stretch, priced.tech)
            fixed.append(path.fixed_delay(priced.tech) * path.stretch)
            wanted[number, path.name] = measured_delay(path, priced, result["paths"]) or np.nan
            names.append(list(wanted).index((number, path.name)))
            designs.append(number)
    delays, wholes = np.array(list(wanted.values())), periods[[number for number, _ in wanted]]

    def longest(values, groups):
        found = np.zeros(max(groups) + 1)
        np.maximum.at(found, groups, values + fixed)
        return found

    def errors(values):
        each = np.nan_to_num((longest(values, names) - delays) / wholes)
        return np.append(each, WHOLE * (longest(values, designs) / periods - 1))

    return fit.solve(errors)


def fit_learning(samples, effect):
    """The weights of learning's events, for what all other work leaves of each design's energy."""
    fit, wanted = Fit(is_scaled=False), []
    for priced, result in samples:
        power, blocks = priced.tech.power, result["energy"].values()
        unit, key = (
            (power.clock, "clock")
            if effect == "clocked"
            else (power.gate * power.scale, "switching")
        )
        whole = sum(sum(each.values()) - each.get("macros", 0) for each in blocks)
        terms = [(work.kind, getattr(work, effect)) for work in priced.work()]
        fit.row([each for each in terms if each[0] == "learning"], unit / whole, priced.tech)
        others = sum(weighted(effect, *each) for each in terms if each[0] != "learning")
        wanted.append((sum(each.get(key, 0) for each in blocks) - unit * others) / whole)
    return fit.solve(lambda values: values - wanted)[0]


def calibrate_learning(pdk):
    """Add the weights of learning to those of the other designs, which stay as they are."""
    found, weights = list(measured_all(learning_designs(), pdk)), period.weights()
    for effect in ("clocked", "switched"):
        weights[effect] |= fit_learning([each[1:] for each in found], effect)
    weights["paths"]["learning"]["fixed"] = 0
    late = [
        (measured_delay(path, priced, result["paths"]) - path.period(priced.tech))
        / (priced.tech.timing.gate * priced.tech.timing.scale)
        for _, priced, result in found
        for path in priced.paths()
        if path.kind == "flip-flops" and path.name.endswith(("tables", "taps", "state"))
    ]
    own = weights["paths"]["flip-flops"]
    own["address choice"] = round(max(0, own["address choice"] + np.mean(late)), 4)
    late = [
        (max(result["paths"].values()) - max(path.period(priced.tech) for path in priced.paths()))
        / (priced.tech.timing.gate * priced.tech.timing.scale)
        for _, priced, result in found
    ]
    weights["paths"]["learning"]["fixed"] = round(max(0, np.mean(late)), 4)
    period.WEIGHTS_FILE.write_text(json.dumps(weights, indent=1) + "\n")
    _print_errors(found)


def _print_errors(found):
    rows = [
        [title, priced.description, priced.tech.name]
        + [f"{error:+.1%}" for error in compared(priced, result).errors]
        for title, priced, result in found
    ]
    print_table(["Network", "Hardware", "Process", "Error of the period", "Of the energy"], rows)


def calibrate(pdk):
    cases = fitted_designs()
    samples = [
        (without_long_wires(priced), result) for _, priced, result in measured_all(cases, pdk)
    ]
    (paths, slower), (clocked, _) = fit_periods(samples), fit_energy(samples, "clocked")
    switched, costlier = fit_energy(samples, "switched")
    weights = {"paths": paths, "clocked": clocked, "switched": switched}
    # The weights of learning have a fit of their own.
    weights = {
        name: {kind: old | weights[name].get(kind, {}) for kind, old in kinds.items()}
        for name, kinds in period.weights().items()
    }
    period.WEIGHTS_FILE.write_text(json.dumps(weights, indent=1) + "\n")
    period.weights.cache_clear()
    scaled = {}
    for name, timing, power in zip(TECHNOLOGIES, slower, costlier, strict=True):
        text = with_values(technology_path(name).read_text("utf-8"), "[timing]", {"scale": timing})
        technology_path(name).write_text(with_values(text, "[power]", {"scale": power}), "utf-8")
        scaled[name] = timing, power
    rows = []
    for (title, *_), (priced, result) in zip(cases, samples, strict=True):
        tech, (timing, power) = priced.tech, scaled[priced.tech.name]
        tech = replace(
            tech, timing=replace(tech.timing, scale=timing), power=replace(tech.power, scale=power)
        )
        rows.append((title, replace(priced, tech=tech), result))
    _print_errors(rows)
