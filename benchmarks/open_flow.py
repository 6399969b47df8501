"""Open flow

LibreLane's own command on exports' `syn/librelane.json`, as far as it runs without OpenROAD: it
loads and checks the configuration, lints, writes its header, synthesises with Yosys and checks the
netlist. A macro is *named* if that netlist has it under the configuration's name, and *powered* if
both the header and the hooks join each supply pin of its LEF file to the right net. OpenSTA then
reads the constraints with that netlist. *Cells* is their area over our estimate, and *fill* is over
the core without the macros and their halos.

A PDK is used if it lies in `librelane/`. Otherwise a stand-in is made of the typical Liberty file
and the macros' LEF files, and no GDS file is real. Nothing from the floorplan on was run: neither
the macros' places, the power grid, placement, the clock tree, routing, DRC nor LVS.
"""

import gzip
import json
import os
import re
import subprocess
from pathlib import Path

from benchmarks.page import table
from calibration.energy_designs import trained
from calibration.pdk import cell_library, macro_lef, macro_library
from checks.stand_in_pdk import write_stand_in
from codonmesh import ChipOptions, Shape, export_verilog
from codonmesh.hdl.asic.constraints import CONSTRAINTS
from codonmesh.hdl.asic.librelane import CONFIGURATION

LAST_STEP = "Checker.NetlistAssignStatements"
NETS = {"POWER": "VPWR", "GROUND": "VGND"}
# LibreLane runs `yosys -y SCRIPT -- ...`, which is what Python does with PyPI's pyosys.
YOSYS = '#!/bin/sh\nscript=$2\nshift 3\nexec "$PEER_PYTHON" "$script" "$@"\n'


def designs():
    wine = trained("wine", luts=24)[1]
    yield "Wine, direct", wine, ChipOptions(direct=True), "sg13g2"
    yield "Wine, direct", wine, ChipOptions(direct=True), "sky130"
    memory = Shape(64, 8, redundancy=2)
    yield "A memory, 1×1 mesh, AXI4-Lite", memory, ChipOptions("1x1", 1, port="axi-lite"), "sg13g2"
    yield "A memory, 2×1 mesh", memory, ChipOptions("2x1", 1), "sky130"


def run_librelane(folder, root, name, python):
    """The folder of the run."""
    (yosys := Path("yosys").resolve()).write_text(YOSYS)
    yosys.chmod(0o755)
    command = [python, "-m", "librelane", "--manual-pdk", "--pdk-root", root, "--pdk", name]
    command += ["--run-tag", "run", "--to", LAST_STEP, CONFIGURATION]
    env = os.environ | {"_LLN_OVERRIDE_YOSYS": str(yosys), "PEER_PYTHON": str(python)}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"LibreLane failed:\n{(done.stdout + done.stderr)[-4000:]}")
    return folder / "syn/runs/run"


def last(run, pattern):
    return sorted(run.glob(f"*/{pattern}"))[-1]


def top_module(path):
    return json.loads(path.read_bytes())["modules"]["codonmesh"]


def supply_pins(lef):
    text = gzip.decompress(lef.read_bytes()).decode("latin-1")
    pins = re.findall(r"\bPIN\s+(\S+)(?:(?!\bPORT\b).)*?USE\s+(POWER|GROUND)", text, re.S)
    return {pin: NETS[use] for pin, use in pins}


def macro_counts(run, priced, pdk):
    """Those that are named, and those that are powered."""
    settings = json.loads((run / "resolved.json").read_bytes())
    cells, header = top_module(last(run, "*.nl.v.json"))["cells"], top_module(last(run, "*.h.json"))
    built = {name: cell["type"] for name, cell in cells.items() if cell["type"] in priced.macros}
    assert len(built) == sum(priced.macros.values())
    nets = {net["bits"][0]: name for name, net in header["netnames"].items()}
    hooks = [hook.split() for hook in settings["PDN_MACRO_CONNECTIONS"] or ()]
    named = powered = 0
    for name, macro in built.items():
        named += name in settings["MACROS"][macro]["instances"]
        wanted = supply_pins(macro_lef(pdk, priced.tech.name, macro))
        wired = {pin: nets[header["cells"][name]["connections"][pin][0]] for pin in wanted}
        own = (hook for hook in hooks if re.fullmatch(hook[0], name))
        hooked = {pin: net for hook in own for pin, net in zip(hook[3:], hook[1:3], strict=True)}
        powered += bool(wanted) and wanted == wired == hooked
    return [f"{count} of {len(built)}" for count in (named, powered)]


def constraint_warnings(folder, run, priced, pdk):
    """Ports and registers that the constraints leave out count too."""
    name = priced.tech.name
    libraries = [cell_library(pdk, name), *(macro_library(pdk, name, m) for m in priced.macros)]
    for path in libraries:
        (folder / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    script = [f"read_liberty {path.stem}" for path in libraries]
    script += [f"read_verilog {{{last(run, '*.nl.v')}}}", "puts ===", "link_design codonmesh"]
    script += [f"read_sdc {CONSTRAINTS}", "check_setup -no_input_delay -no_output_delay -no_clock"]
    (folder / "check.tcl").write_text("\n".join([*script, "puts ==="]))
    command = ["sta", "-no_splash", "-exit", "check.tcl"]
    log = subprocess.check_output(command, cwd=folder, text=True, stderr=subprocess.STDOUT)
    return len(log.split("===")[1].strip().splitlines())


def figures(pdk, librelane):
    rows = []
    for number, (title, source, hardware, name) in enumerate(designs()):
        folder, root = Path(f"chip{number}").resolve(), librelane
        priced = export_verilog(source, folder, hardware, tech=name).price
        tech = priced.tech
        if not (root / tech.librelane.pdk).is_dir():
            write_stand_in(root := Path("stand_ins").resolve(), folder, tech, pdk)
        run = run_librelane(folder, root, tech.librelane.pdk, librelane / "venv/bin/python")
        metrics = json.loads(last(run, "state_out.json").read_bytes())["metrics"]
        cells = metrics["design__instance__area"] / 1e6
        halos = sum(priced.macros.get(m.name, 0) * m.footprint(tech.halo) for m in tech.macros)
        rows.append(
            [
                title,
                tech.librelane.pdk + ", a stand-in" * (root != librelane),
                metrics["design__lint_warning__count"],
                *macro_counts(run, priced, pdk),
                constraint_warnings(folder, run, priced, pdk),
                f"{cells / priced.cells_mm2:.2f}",
                f"{cells / (priced.total_mm2 - halos / 1e6):.0%}",
            ]
        )
    version = json.loads((run / "resolved.json").read_bytes())["meta"]["librelane_version"]
    yield f"LibreLane {version} took each design as far as `{LAST_STEP}`."
    yield table(
        "Design | PDK | Lint warnings | Macros named | Macros powered | OpenSTA's warnings | "
        "Cells | Fill",
        rows,
    )
