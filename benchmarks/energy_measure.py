"""Measuring designs on real libraries, for energy_calibration.py and energy_accuracy.py.

Netlists and results are cached by the content of the export, the library and the method.
"""

import gzip
import pickle
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from codonmesh.flow.area import price
from codonmesh.flow.console import print_table
from codonmesh.flow.data import load_inputs
from codonmesh.flow.exploring.results import CachedResult
from codonmesh.flow.verilog import export_verilog
from codonmesh.hdl.asic.handoff import LIBRARY
from codonmesh.hdl.tools.liberty import read_cells, read_liberty
from codonmesh.model.support.words import figure
from codonmesh.sim.simulators.cache import CacheEntry

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import gate_level
from gate_level.measure import Bench, driver_without_sums
from gate_level.netlist import synthesized_netlist
from gate_level.timing import longest_paths

METHOD = Path(gate_level.__file__).parent


@cache
def library_of(pdk, tech):
    (path,) = (pdk / tech.name).glob("*.lib.gz")
    return path, read_liberty([path], tech.dont_use)


def measured(priced, inputs, pdk):
    """The `paths` in ns, `leakage_nw`, and for one vector the `clocks` and the `energy` in pJ."""
    tech, design = priced.tech, priced.design
    path, library = library_of(pdk, tech)
    paths = [path, *(pdk / tech.name / "sram" / f"{name}.lib.gz" for name in priced.macros)]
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
            repr([(each.read, each.write, each.idle) for each in tech.macros]),
        )
        if result := cached.load():
            return result
        stored = CacheEntry(*causes, kind="netlists", suffix=".pickle")
        if not stored.read():
            stored.write(pickle.dumps(synthesized_netlist(folder, top)))
    cells = library.cells | {cell.name: cell for each in paths[1:] for cell in read_cells(each)}
    bench = Bench(pickle.loads(stored.read()), cells, tech)
    clocks, energy = bench.run(driver, inputs)
    texts = [gzip.decompress(each.read_bytes()).decode("latin-1") for each in paths]
    result = {"paths": longest_paths(bench, texts), "leakage_nw": bench.leakage_nw}
    cached.save(result := result | {"clocks": clocks, "energy": energy})
    return result


def measured_all(cases, pdk):
    """For each (title, network, inputs, hardware, technology): the title, price and measurement."""
    for title, source, inputs, hardware, tech in cases:
        print(f"Measuring {title}, {tech}", file=sys.stderr)
        priced = price(source, hardware, tech=tech, inputs=inputs)
        vectors = load_inputs(inputs, source, features=hardware.features).vectors
        yield title, priced, measured(priced, vectors, pdk)


def without_long_wires(priced):
    """The tools see no floorplan, so the model is set against them without it too."""
    metal = replace(priced.tech.metal, capacitance=0)
    return replace(priced, tech=replace(priced.tech, metal=metal))


def comparison(samples, heading):
    """Print the model's errors for each (title, price, measurement)."""
    rows, errors = [], []
    for title, priced, result in samples:
        period, bare = max(result["paths"].values()), without_long_wires(priced)
        dynamic = sum(sum(block.values()) for block in result["energy"].values()) / 1e3
        energy = dynamic + result["leakage_nw"] * result["clocks"] * period / 1e9
        errors.append([bare.period_ns / period - 1, bare.energy_nj / energy - 1])
        figures = figure(period), f"{errors[-1][0]:+.1%}", figure(energy), f"{errors[-1][1]:+.1%}"
        rows.append([title, priced.description, priced.tech.name, *figures])
    for title, reduce in (("mean", np.mean), ("worst", np.max)):
        period, energy = reduce(np.abs(errors), axis=0)
        rows.append([title, "", "", "", f"{period:.1%}", "", f"{energy:.1%}"])
    print_table(
        ["Network", "Hardware", "Process", "OpenSTA ns", "Error", "Gates nJ", "Error"],
        rows,
        heading,
    )
