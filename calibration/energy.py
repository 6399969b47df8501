"""Fits the energy to gate-level runs, and rewrites energy.json and the technologies' scales."""

import json
from collections import defaultdict

import numpy as np

from calibration.cells import technology_path, with_values
from calibration.energy_designs import fitted_designs, learning_designs
from calibration.energy_measure import measured_all, without_long_wires
from calibration.fitting import Fit, block_of, is_in
from calibration.pdk import TECHNOLOGIES
from codonmesh.floorplan.cost import energy
from codonmesh.floorplan.cost.energy import weighted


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
    found, weights = list(measured_all(learning_designs(), pdk)), energy.weights()
    for effect in ("clocked", "switched"):
        weights[effect] |= fit_learning([each[1:] for each in found], effect)
    energy.WEIGHTS_FILE.write_text(json.dumps(weights, indent=1) + "\n")


def calibrate(pdk):
    found, weights = measured_all(fitted_designs(), pdk), energy.weights()
    samples = [(without_long_wires(priced), result) for _, priced, result in found]
    weights["clocked"] |= fit_energy(samples, "clocked")[0]
    switched, costlier = fit_energy(samples, "switched")
    weights["switched"] |= switched
    energy.WEIGHTS_FILE.write_text(json.dumps(weights, indent=1) + "\n")
    for name, scale in zip(TECHNOLOGIES, costlier, strict=True):
        text = with_values(technology_path(name).read_text("utf-8"), "[power]", {"scale": scale})
        technology_path(name).write_text(text, "utf-8")
