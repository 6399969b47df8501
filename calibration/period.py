"""Fits the period to OpenSTA, and rewrites period.json and the technologies' scales."""

import json
import re

import numpy as np

from calibration.cells import technology_path, with_values
from calibration.energy_designs import fitted_designs, learning_designs
from calibration.energy_measure import measured_all, without_long_wires
from calibration.fitting import Fit, block_of, is_in
from calibration.pdk import TECHNOLOGIES
from codonmesh.floorplan.cost import period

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


def calibrate_learning(pdk):
    """Add the weights of learning to those of the other designs, which stay as they are."""
    found, weights = list(measured_all(learning_designs(), pdk)), period.weights()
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


def calibrate(pdk):
    found = measured_all(fitted_designs(), pdk)
    paths, slower = fit_periods([(without_long_wires(each), result) for _, each, result in found])
    # The weights of learning have a fit of their own.
    paths = {kind: old | paths.get(kind, {}) for kind, old in period.weights()["paths"].items()}
    period.WEIGHTS_FILE.write_text(json.dumps({"paths": paths}, indent=1) + "\n")
    period.weights.cache_clear()
    for name, scale in zip(TECHNOLOGIES, slower, strict=True):
        text = with_values(technology_path(name).read_text("utf-8"), "[timing]", {"scale": scale})
        technology_path(name).write_text(text, "utf-8")
