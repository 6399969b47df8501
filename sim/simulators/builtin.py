"""The default simulator: Yosys reads the exported Verilog, and C++ of it is compiled and cached.

A mesh takes one pass a clock, as `one_pass` writes it, if that is sound for the Verilog at hand.
Any other Verilog goes through CXXRTL, and is evaluated until it settles. A design without tiles is
irregular, each wire different, so there the compiler's time counts for most.
"""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from codonmesh.hdl.common.garbage_collection import collector_paused
from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.tools.programs import run_tool
from codonmesh.hdl.tools.yosys import run_yosys
from codonmesh.hdl.verilog import Rtl
from codonmesh.model import progress
from codonmesh.model.errors import ToolError
from codonmesh.sim.simulators.cache import cached_program
from codonmesh.sim.simulators.cxxrtl_rewrite import lighten_wiring
from codonmesh.sim.simulators.native import (
    COMPILERS,
    NativeSimulator,
    compiler,
    definitions,
    source,
)
from codonmesh.sim.simulators.one_pass.cells import UnsuitedError
from codonmesh.sim.simulators.one_pass.program import write_program

_RUNTIME = "pyosys/share/include/backends/cxxrtl/runtime"
_FLAGS = [
    "-std=c++14",
    "-O1",
    "-march=native",
    "-DNDEBUG",
    "-DCXXRTL_NDEBUG",
    "-fno-exceptions",
    "-w",
]
_SKIP_COMMENT = re.compile(r"(synopsys|synthesis)[ \t]*translate_(?:off|on)")
# A wire with several drivers might look like a loop. Splitting by bit would cost minutes.
_TIDY = [
    "opt_expr -keepdc",
    # The index of a part-select has 0 added to it.
    "opt_expr t:$add",
    "opt_merge",
    "opt_clean -purge",
    "splitnets -driver",
    "opt_clean -purge",
]
_TO_NETLIST = ["opt_clean -purge", "write_json netlist.json"]
# The files that write or reword C++. A build depends on them.
_WRITERS = (
    *("builtin.py", "cxxrtl_rewrite.py", "cxxrtl_device.cc"),
    *(
        f"one_pass/{name}.py"
        for name in ("words", "cells", "gates", "module", "schedule", "program")
    ),
    *(f"one_pass/{name}.cc" for name in ("words", "threads", "device")),
)


def build(rtl: Rtl, waves: bool, tiled: bool) -> NativeSimulator:
    yosys = distribution("pyosys")
    verilog = rtl.numbered_files | dict(rtl.included)
    sources = {
        # Yosys would skip what follows this comment, and no other simulator does.
        **{name: _SKIP_COMMENT.sub(r"\1", text) for name, text in verilog.items()},
        "main.cc": source("clock_loop.cc"),
        "pins.h": source("pins.cc"),
    }
    # The user's own arguments come last, so that they win.
    program, *arguments = compiler()
    command = [program, *_FLAGS, *definitions(rtl.ports, waves), *arguments]

    def compile_in(folder: Path) -> Path:
        def run(*more: str) -> None:
            run_tool("The C++ compiler", [*command, *more], folder)

        with progress.task("Compiling the RTL"), ThreadPoolExecutor(COMPILERS) as compilers:
            if tiled and not waves and (parts := _write_for_one_pass(rtl, folder)):
                list(compilers.map(lambda part: run("-c", f"{part}.cc"), parts))
                run("-pthread", *(f"{part}.o" for part in parts), "-o", "program")
            else:
                flags = _write_for_any_verilog(rtl, folder, waves, tiled)
                run(*flags, f"-I{yosys.locate_file(_RUNTIME)}", "main.cc", "-o", "program")
        return folder / "program"

    recipe = [yosys.version, *map(source, _WRITERS), repr((rtl.top, rtl.ports, tiled)), *command]
    recipe.append(_instruction_set(program, *_FLAGS, *arguments))
    return NativeSimulator(cached_program(sources, recipe, compile_in), rtl.ports, rtl.included)


@cache
def _instruction_set(*command: str) -> str:
    """The compiler's macros, which name this processor's features. Machines may share a cache."""
    macros = run_tool("The C++ compiler", [*command, "-xc++", "-E", "-dM", "-"], Path())
    return "".join(sorted(macros.splitlines()))


def _read(rtl: Rtl, tiled: bool, one_pass: bool = False) -> list[str]:
    """Yosys's commands that read the Verilog as the module `top`, and check its ports."""
    widths = {"clk": 1, "rst": 1} | {name: port.shape for name, port in rtl.ports.members().items()}
    keep_tiles = f"setattr -mod -set keep_hierarchy 1 {module_name('tile', rtl.top)}"
    # CXXRTL would give a module's gated clock a pass too late, when the registers have changed.
    gate = rtl.clock_gate
    open_gates = [f"opt -fast -mux_undef -mux_bool {gate}", f"flatten -noscopeinfo t:{gate}"]
    return [
        f"read_verilog -nosynthesis {' '.join(rtl.numbered_files)}",
        f"hierarchy -check -top {rtl.top}",
        # A table stays logic, and so needs no memory.
        "proc -norom -noopt" if one_pass else "proc",
        *open_gates * bool(gate),
        *[keep_tiles, "flatten -noscopeinfo"] * tiled,
        "rename -top top",
        *(f"select -assert-any top/x:{name} s:{width} %i" for name, width in widths.items()),
    ]


def _write_for_any_verilog(rtl: Rtl, folder: Path, waves: bool, tiled: bool) -> list[str]:
    """Write C++ that is evaluated until it settles, and give the compiler's flags for it."""
    # Level 1 names the memories, and 3 every signal.
    write = f"write_cxxrtl -noflatten -g{3 if waves else int(tiled)} design.cc"
    run_yosys([*_read(rtl, tiled), *(["opt_clean -purge"] if waves else _TIDY), write], folder)
    path = folder / "design.cc"
    path.write_text(lighten_wiring(path.read_text(encoding="utf-8")), encoding="utf-8")
    (folder / "device.h").write_text(source("cxxrtl_device.cc"), encoding="utf-8")
    return [] if tiled else ["-DIRREGULAR"]


def _write_for_one_pass(rtl: Rtl, folder: Path) -> list[str]:
    """Write the C++ and give the stems of its files, or none if the Verilog does not suit."""
    run_yosys([*_read(rtl, tiled=True, one_pass=True), *_TO_NETLIST], folder)
    try:
        with collector_paused():
            modules = json.loads((folder / "netlist.json").read_bytes())["modules"]
            files = write_program(modules, module_name("tile", rtl.top), rtl.ports, COMPILERS)
    except UnsuitedError:
        return []
    except json.JSONDecodeError:
        # Yosys does not check its writes.
        raise ToolError(f"Yosys left its netlist unfinished; is {folder.parent} full?") from None
    files |= {f"{name}.h": source(f"one_pass/{name}.cc") for name in ("words", "threads", "device")}
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return [*(name.removesuffix(".cc") for name in files if name.endswith(".cc")), "main"]
