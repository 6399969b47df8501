"""Copies figures from Liberty and LEF files into the built-in technology files.

Each file must already have every key that this rewrites.
"""

import re
from dataclasses import asdict
from operator import mul
from pathlib import Path

from calibration.macro_pins import pin_edge
from calibration.pdk import cell_library, macro_lef, macro_library, slow_library
from codonmesh.floorplan.cost import technology_file
from codonmesh.hdl.tools.cell_figures import LibraryFigures
from codonmesh.hdl.tools.cells import truth_table
from codonmesh.hdl.tools.liberty import read_cells, read_liberty

# SRAM22's tables give some accesses less energy than an idle clock. So these pJ were fitted to its
# SPICE netlists instead, as docs/figures.md describes. They are for the control logic, then for
# each bit of a word, each column on a word line, and each cell on a bit line.
SRAM22_PJ = {"read": (7.56, 0.224, 0.0221, 0.00115), "write": (6.6, 0.306, 0.014, 0.00163)}


def sram22_energies(macro):
    """The `m4` in a macro's name says that four columns share each bit of a word."""
    columns = macro.bits * int(re.search(r"\dm(\d+)w", macro.name)[1])
    counts = (1, macro.bits, columns, macro.rows * macro.bits)
    return {access: sum(map(mul, each, counts)) for access, each in SRAM22_PJ.items()}


def macro_figures(macro, cell, figures):
    """With the edges and the load that a typical gate has."""
    slew, roles = figures.slew, {pin: role.lstrip("!") for pin, role in macro.pins.items()}
    clocks = [pin for pin in roles if roles[pin] == "clock"]
    (output,) = (pin for pin in roles if roles[pin] == "read_data")

    def clock_energy(*active):
        high = {pin for pin in roles if (roles[pin] in active) != macro.pins[pin].startswith("!")}
        total = 0
        for clock in clocks:
            for when in {
                state.attributes["when"] for state in cell.pins[clock].of_kind("internal_power")
            }:
                pins = sorted(set(re.findall(r"\w+", when)))
                if (
                    truth_table(when, pins) >> sum(1 << n for n, p in enumerate(pins) if p in high)
                    & 1
                ):
                    total += 2 * cell.toggle_energy(clock, slew, when=when)
        return total

    within = clock_energy()
    idle = within + sum(map(cell.capacitance, clocks)) * cell.voltage**2
    return {
        "access": cell.delay(output, 0, 2 * figures.pin_load),
        "read": clock_energy("enable", "read") - within,
        "write": clock_energy("enable", "write") - within,
        "idle": idle,
        "leakage": cell.leakage,
    } | (sram22_energies(macro) if macro.name.startswith("sram22") else {})


def with_values(text, start, values):
    """A technology file in which the first of each key after `start` has a new value."""
    before, after = text.split(start, 1)
    for key, value in values.items():
        after = re.sub(rf"\b{key} = [\d.e-]+", f"{key} = {float(f'{value:.3g}'):g}", after, count=1)
    return before + start + after


def technology_path(name):
    return (
        Path(technology_file.__file__).with_name("technologies").joinpath(f"{name}.toml").resolve()
    )


def copy_figures(name, pdk):
    tech, text = technology_file.load_technology(name), technology_path(name).read_text("utf-8")
    figures = LibraryFigures(read_liberty([cell_library(pdk, name)], tech.dont_use).cells)
    for table, found in (("[timing]", figures.timing), ("[power]", figures.power)):
        own = {k: v for k, v in asdict(found).items() if not k.startswith(("scale", "slow"))}
        text = with_values(text, table, own)
    if slow := slow_library(pdk, name):
        gate = LibraryFigures(read_liberty([slow], tech.dont_use).cells).timing.gate
        text = with_values(text, "[timing]", {"slow": gate / figures.timing.gate})
    drives, edges = [], set()
    for macro in tech.macros:
        (cell,) = read_cells(macro_library(pdk, name, macro.name))
        drives += [1e3 * cell.max_load(pin) for pin in cell.outputs]
        edges.add(pin_edge(macro_lef(pdk, name, macro.name)))
        text = with_values(text, f'"{macro.name}"', macro_figures(macro, cell, figures))
    if len(edges) != 1:
        raise SystemExit(f"The macros of {name} have their pins on different edges: {edges}")
    text = re.sub(r'pin_edge = "\w+"', f'pin_edge = "{edges.pop()}"', text, count=1)
    text = with_values(text, "[ram]", {"drive": min(drives)})
    technology_path(name).write_text(text, "utf-8")
