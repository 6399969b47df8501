"""Measures a design's period and energy on a real library.

Netlists and results are cached by the content of the export, the library and the method.
"""

import gzip
import pickle
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from calibration import gate_level
from calibration.gate_level.measure import Bench, driver_without_sums
from calibration.gate_level.netlist import synthesized_netlist
from calibration.gate_level.timing import longest_paths
from calibration.pdk import cell_library, macro_library
from codonmesh.flow.area import price
from codonmesh.flow.data import load_inputs
from codonmesh.flow.exploring.results import CachedResult
from codonmesh.flow.verilog import export_verilog
from codonmesh.hdl.asic.handoff import LIBRARY
from codonmesh.hdl.tools.liberty import read_cells, read_liberty
from codonmesh.sim.simulators.cache import CacheEntry

METHOD = Path(gate_level.__file__).parent


@cache
def library_of(pdk, tech):
    path = cell_library(pdk, tech.name)
    return path, read_liberty([path], tech.dont_use)


def measured(priced, inputs, pdk):
    """The `paths` in ns, `leakage_nw`, and for one vector the `clocks` and the `energy` in pJ.

    The price of a lesson is measured on lessons.
    """
    tech, design = priced.tech, priced.design
    lessons = priced.hardware.learning and not priced.lesson
    path, library = library_of(pdk, tech)
    paths = [path, *(macro_library(pdk, tech.name, name) for name in priced.macros)]
    with TemporaryDirectory() as name:
        folder = Path(name)
        # With no timing the export needs no weights, which may be still to be fitted.
        untimed = replace(tech, timing=None)
        top = export_verilog(
            design.network, folder, priced.hardware, tech=untimed, allow_accuracy_loss=True
        ).rtl.top
        (folder / LIBRARY).write_bytes(library.text)
        files = sorted([*folder.glob("rtl/*"), *folder.glob("syn/*.ys"), *folder.glob("syn/*.v")])
        causes = [library.text, *map(Path.read_bytes, files)]
        driver = driver_without_sums(design)
        words = [each.data.tobytes() for each in (driver.load, driver.requests(inputs))]
        method = map(Path.read_bytes, sorted(METHOD.glob("*.[pc][yc]")))
        cached = CachedResult(
            *causes,
            *words,
            *method,
            repr([lessons, *((each.read, each.write, each.idle) for each in tech.macros)]),
        )
        if result := cached.load():
            return result
        stored = CacheEntry(*causes, kind="netlists", suffix=".pickle")
        if not stored.read():
            stored.write(pickle.dumps(synthesized_netlist(folder, top)))
    cells = library.cells | {cell.name: cell for each in paths[1:] for cell in read_cells(each)}
    bench = Bench(pickle.loads(stored.read()), cells, tech)
    clocks, energy = bench.run(driver, inputs, lessons)
    texts = [gzip.decompress(each.read_bytes()).decode("latin-1") for each in paths]
    result = {"paths": longest_paths(bench, texts), "leakage_nw": bench.leakage_nw}
    cached.save(result := result | {"clocks": clocks, "energy": energy})
    return result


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


def without_long_wires(priced):
    """The tools see no floorplan, so the model is set against them without it too."""
    metal = replace(priced.tech.metal, capacitance=0)
    return replace(priced, tech=replace(priced.tech, metal=metal))


class Comparison(NamedTuple):
    """What the tools measured, and the model's relative errors in the period and the energy."""

    period_ns: float
    energy_nj: float
    errors: tuple


def compared(priced, result):
    period, bare = max(result["paths"].values()), without_long_wires(priced)
    dynamic = sum(sum(block.values()) for block in result["energy"].values()) / 1e3
    energy = dynamic + result["leakage_nw"] * result["clocks"] * period / 1e9
    return Comparison(period, energy, (bare.period_ns / period - 1, bare.energy_nj / energy - 1))
