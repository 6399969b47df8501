"""Fits wire length and period to layouts, and rewrites period.json."""

import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from calibration.energy_designs import fitted_designs, large_designs, learning_designs, more_designs
from calibration.fitting import Equation, Key, block_of, fit, is_in
from calibration.laid_out import timed
from codonmesh.floorplan.cost import period
from codonmesh.floorplan.cost.period import LogicPath
from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.ports import PORTS
from codonmesh.flow.area import price
from codonmesh.flow.console import print_table

# How much an error in a design's period counts, against the same error in one of its paths.
WHOLE = 3
# The registers at which each kind of direct path ends, if every step has its own clock.
STEP_ENDS = {
    "the encoder": "from a port",
    "the tables": r"cn\.(column|operands)|level_bits",
    "the adders": r"cn\.layer|sum|m_axis_tdata",
    "the choice of winners": "pool",
    "the results": "changed",
}
CONTROL_ENDS = {"the control": r"gate|queue\.[io]_|to a port", "the bus": "from a port"}
# The parts of a mesh's wires that a layout tells apart, by its names for them.
USES = {"clock": "clock", "macros": "macro", "port": "port"}

Sample = tuple[str, Price, dict[str, Any]]


def wire_equations(priced: Price, result: dict[str, Any]) -> Iterator[Equation]:
    """That of all wires, and then those of parts. A direct design's ports may be its taps too."""
    parts, whole, uses = priced.wire_terms(), 1e3 * result["wire_mm"], Counter()
    for block in result["wire"].values():
        uses.update(block)

    def equation(names: Sequence[str], measured: float) -> Equation:
        terms = {(part, term): um for part in names for term, um in parts[part].items()}
        return Equation([(0, terms)], measured, whole)

    yield equation(list(parts), whole)
    for part in USES if priced.chip else ["clock"]:
        yield equation([part], uses[USES[part]])
    if crossbars := parts["cells"].get("crossbars"):
        state = block_of("state", priced)
        own = (each for block, each in result["wire"].items() if is_in(block, state, priced))
        signals = sum(each.get("signal", 0) for each in own)
        # It is little of a small mesh and most of a large one, so its own error counts.
        yield Equation([(0, {("cells", "crossbars"): crossbars})], signals, signals)


def measured_delay(path: LogicPath, priced: Price, paths: Mapping[str, float]) -> float | None:
    """The longest of the netlist's paths that this one stands for, if there is any."""
    if not priced.chip:
        ends = CONTROL_ENDS | ({} if priced.hardware.latency else STEP_ENDS)
        if PORTS[priced.hardware.port].bridge:
            # The bridge's paths end at the control's registers too, and start at the ports.
            ends = {name: ends[name] for name in ends.keys() - {"the control", "the encoder"}}
        own = (name for name in paths if path.name in ends and re.search(ends[path.name], name))
        return max(map(paths.get, own), default=None)
    ends = {name: ns for name, ns in paths.items() if "a port" not in name}
    if path.kind == "macros":
        block = block_of(path.name.split()[-1], priced)
        own = (name for name in ends if is_in(name.removeprefix("from "), block, priced))
        return max(map(ends.get, own), default=None)
    own = (name for name in ends if name.startswith("to ") and _owner(name, priced) == path.kind)
    return max(map(ends.get, own), default=None)


def _owner(end: str, priced: Price) -> str:
    """The kind of a mesh's path that has this end."""
    block, _, register = end.removeprefix("to ").partition(":")
    if register == "clock gate" or block.endswith("/macro"):
        return "gates"
    if re.search(r"element\.(address|bit_)$", register):
        return "state"
    for name in ("router", "row"):
        if is_in(block, block_of(name, priced), priced):
            return name
    return "pn" if block.startswith(block_of("pn", priced)) else "host"


def period_equations(priced: Price, result: dict[str, Any]) -> Iterator[Equation]:
    """That of the longest of all paths, and then that of the longest of each name."""
    tech, whole, sums, delays = priced.tech, max(result["paths"].values()), defaultdict(list), {}
    for path in priced.paths():
        gate = tech.timing.gate * tech.timing.scale * path.stretch
        terms = {(path.kind, term): gate * count for term, count in path.terms.items()}
        sums[path.name].append((path.fixed_delay(tech) * path.stretch, terms))
        delays[path.name] = measured_delay(path, priced, result["paths"])
    yield Equation([each for own in sums.values() for each in own], whole, whole / WHOLE)
    yield from (Equation(sums[name], ns, whole) for name, ns in delays.items() if ns)


def fitted(designs: Sequence[Sequence[Equation]]) -> tuple[dict[Key, float], list[float]]:
    """The weights, and the error in each design's first equation if it is left out of the fit."""

    def without(left_out: Sequence[Equation]) -> dict[Key, float]:
        return fit([each for own in designs if own is not left_out for each in own])

    return without(()), [own[0].error(without(own)) for own in designs]


def samples(pdk: Path) -> Iterator[Sample]:
    small = fitted_designs() + more_designs() + learning_designs()
    for cases, placed_only in ((small, False), (large_designs(), True)):
        for title, network, inputs, hardware, tech in cases:
            print(f"Laying out {title}", file=sys.stderr)
            priced = price(network, hardware, tech=tech, inputs=inputs)
            yield title, priced, timed(priced, pdk, placed_only)


def calibrate(found: Sequence[Sample]) -> None:
    weights, errors = defaultdict(lambda: defaultdict(dict)), []
    for table, equations in (("paths", period_equations), ("wires", wire_equations)):
        own, left_out = fitted([list(equations(priced, result)) for _, priced, result in found])
        for (kind, term), weight in own.items():
            weights[table][kind][term] = weight
        errors.append(left_out)
    period.WEIGHTS_FILE.write_text(json.dumps(weights, indent=1) + "\n")
    period.weights.cache_clear()
    # The slow corner has no weights: its error is that of its ratio to the typical one.
    errors.append([_slowing(priced, result) - 1 for _, priced, result in found])
    rows = [[title, priced.description] for title, priced, _ in found] + [
        ["Mean", ""],
        ["Worst", ""],
    ]
    for column in errors:
        cells = [f"{error:+.1%}" for error in column]
        cells += [f"{np.abs(column).mean():.1%}", f"{np.abs(column).max():.1%}"]
        for row, cell in zip(rows, cells, strict=True):
            row.append(cell)
    print_table(["Left out", "Hardware", "Period", "Wire length", "Slow ÷ typical"], rows)


def _slowing(priced: Price, result: dict[str, Any]) -> float:
    """The model's ratio of the slow corner's period to the typical one, over that measured."""
    measured = max(result["slow_paths"].values()) / max(result["paths"].values())
    return priced.period_slow_ns / priced.period_ns / measured
