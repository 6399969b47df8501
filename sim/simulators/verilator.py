"""Verilator 5.006 or newer: a second compiled simulator, which shares nothing with Yosys."""

import os
import shlex
from pathlib import Path

from codonmesh.hdl.tools.programs import find_tool, run_tool
from codonmesh.hdl.verilog import Rtl
from codonmesh.model import progress
from codonmesh.sim.simulators.cache import cached_program
from codonmesh.sim.simulators.messages import check_log
from codonmesh.sim.simulators.native import (
    COMPILERS,
    NativeSimulator,
    compiler,
    definitions,
    source,
)

_OPTIONS = [
    *("--cc", "--exe", "--prefix", "Vtop", "-o", "program", "--timescale", "1ns/1ns"),
    *("-O3", "--no-timing", "--x-assign", "fast", "--x-initial", "unique"),
    *("-Wno-fatal", "-Wno-lint", "-Wno-style"),
    # Otherwise the first of two modules with one name wins, be it a forgotten backup.
    "-Werror-MODDUP",
    # The C++ compiler's time grows faster than the length of a function.
    *("--output-split-cfuncs", "1000", "--output-split", "100000"),
]


def build(rtl: Rtl, waves: bool, tiled: bool) -> NativeSimulator:
    verilator = find_tool("verilator", "This simulator", "verilator")
    verilog = rtl.numbered_files
    cxx = shlex.join(compiler())
    sources = verilog | {
        **rtl.included,
        "main.cpp": source("clock_loop.cc"),
        "pins.h": source("pins.cc"),
        "device.h": source("verilator_device.cc"),
    }
    options = [*_OPTIONS, "--top-module", rtl.top, *["--trace"] * waves]
    options += ["-CFLAGS", " ".join(definitions(rtl.ports, waves))]
    # Tiles run for millions of clocks. Irregular wiring runs for few, and is slow to compile.
    effort = [f"OPT_FAST=-O{2 if tiled else 1}", "OPT_SLOW=-O0", "OPT_GLOBAL=-O1"]

    def compile_in(folder: Path) -> Path:
        make = [find_tool("make", "Verilator", "make"), f"-j{COMPILERS}", "-fVtop.mk"]
        # Verilator's makefile names the tools that it was built with, which may not be here.
        make += [f"CXX={cxx}", f"LINK={cxx}", f"AR={os.environ.get('AR', 'ar')}", *effort]
        alone = os.environ | {"MAKEFLAGS": ""}
        with progress.task("Compiling the RTL"):
            run_tool(
                "Verilator",
                [verilator, *options, *verilog, "main.cpp"],
                folder,
                check_log=check_log,
            )
            run_tool("The C++ compiler", make, folder / "obj_dir", environment=alone)
        return folder / "obj_dir" / "program"

    recipe = [run_tool("Verilator", [verilator, "--version"], Path()), cxx, *options, *effort]
    return NativeSimulator(cached_program(sources, recipe, compile_in), rtl.ports, rtl.included)
