"""Measures a design's period and energy on a real library.

Results are cached by the layout, the inputs and the method.
"""

import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from calibration import gate_level
from calibration.gate_level.measure import Bench, driver_without_sums
from calibration.laid_out import cells_of, layout_and_key, remembered, timed
from codonmesh.floorplan.cost.price import Price
from codonmesh.flow.area import price
from codonmesh.flow.data import load_inputs

METHOD = Path(gate_level.__file__).parent


def measured(
    priced: Price, inputs: np.ndarray, pdk: Path, placed_only: bool = False
) -> dict[str, Any]:
    """What `timed` gives, `leakage_nw`, and for one vector the `clocks` and the `energy` in pJ.

    The price of a lesson is measured on lessons.
    """
    lessons = priced.hardware.learning and not priced.lesson
    driver = driver_without_sums(priced.design)
    layout, key = layout_and_key(priced, pdk, placed_only)

    def run() -> dict[str, Any]:
        bench = Bench(layout.netlist, cells_of(priced, pdk), priced.tech, layout.capacitances)
        clocks, energy = bench.run(driver, inputs, lessons)
        return {"leakage_nw": bench.leakage_nw, "clocks": clocks, "energy": energy}

    causes = [
        key,
        *(each.data.tobytes() for each in (driver.load, driver.requests(inputs))),
        *map(Path.read_bytes, sorted(METHOD.glob("*.[pc][yc]"))),
        repr([lessons, *((each.read, each.write, each.idle) for each in priced.tech.macros)]),
    ]
    return timed(priced, pdk, placed_only) | remembered("energies", causes, run)[0]


def measured_all(cases, pdk):
    """For each (title, network, inputs, hardware, technology): the title, price and measurement.

    A chip that learns gives those of a lesson too.
    """
    for title, source, inputs, hardware, tech in cases:
        print(f"Measuring {title}, {tech}", file=sys.stderr)
        priced = price(source, hardware, tech=tech, inputs=inputs)
        vectors = load_inputs(inputs, source, features=hardware.features).vectors
        yield title, priced, measured(priced, vectors, pdk)
        if priced.lesson:
            yield f"{title}, a lesson", priced.lesson, measured(priced.lesson, vectors, pdk)


class Comparison(NamedTuple):
    """What the tools measured, and the model's relative errors in the period and the energy."""

    period_ns: float
    energy_nj: float
    errors: tuple


def compared(priced, result):
    period = max(result["paths"].values())
    dynamic = sum(sum(block.values()) for block in result["energy"].values()) / 1e3
    energy = dynamic + result["leakage_nw"] * result["clocks"] * period / 1e9
    errors = priced.period_ns / period - 1, priced.energy_nj / energy - 1
    return Comparison(period, energy, errors)
