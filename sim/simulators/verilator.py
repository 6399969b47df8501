"""Verilator 5.006 or newer: a second compiled simulator, which shares nothing with Yosys."""

import os
from pathlib import Path

from codonmesh.hdl.tools.programs import run_tool
from codonmesh.hdl.verilog import Rtl
from codonmesh.model import progress
from codonmesh.sim.simulators.cache import cached_program
from codonmesh.sim.simulators.interface import building
from codonmesh.sim.simulators.native import NativeSimulator, definitions, source
from codonmesh.sim.simulators.tools import compiler, find_tool

_OPTIONS = [
    *("--cc", "--exe", "--prefix", "Vtop", "-o", "program", "--timescale", "1ns/1ns"),
    *("-O3", "--no-timing", "--x-assign", "fast", "--x-initial", "unique"),
    *("-Wno-fatal", "-Wno-lint", "-Wno-style"),
    # The C++ compiler's time grows faster than the length of a function.
    *("--output-split-cfuncs", "1000", "--output-split", "100000"),
]


def build(rtl: Rtl, waves: bool = False) -> NativeSimulator:
    verilator = find_tool("verilator", "This simulator", "verilator")
    verilog = rtl.numbered_files
    sources = verilog | {
        "main.cpp": source("clock_loop.cc"),
        "device.h": source("verilator_device.cc"),
    }
    options = [*_OPTIONS, "--top-module", rtl.top, *["--trace"] * waves]
    options += ["-CFLAGS", " ".join(definitions(rtl.ports, waves))]
    # A mesh runs for millions of clocks. A direct design runs for few, and is slow to compile.
    is_mesh = rtl.ports.activity_bits > 0
    effort = [f"OPT_FAST=-O{2 if is_mesh else 1}", "OPT_SLOW=-O0", "OPT_GLOBAL=-O1"]

    def compile_in(folder: Path) -> Path:
        make = [find_tool("make", "Verilator", "make"), f"-j{os.cpu_count() or 1}", "-fVtop.mk"]
        make += [f"CXX={compiler()}", f"LINK={compiler()}", *effort]
        with progress.task("Compiling the RTL"):
            with building():
                run_tool("Verilator", [verilator, *options, *verilog, "main.cpp"], folder)
            run_tool("The C++ compiler", make, folder / "obj_dir", environment={"MAKEFLAGS": ""})
        return folder / "obj_dir" / "program"

    recipe = [run_tool("Verilator", [verilator, "--version"], Path()), *options, *effort]
    return NativeSimulator(cached_program(sources, recipe, compile_in), rtl.ports)
