"""The default simulator: Yosys turns the exported Verilog into C++, which is compiled and cached.

A mesh takes one pass per clock, its tile is compiled once, and idle tiles sleep. Yosys checks that
this is sound for the Verilog at hand. Any other Verilog is evaluated until it settles. A design
without tiles is irregular, each wire different, so there the compiler's time counts for most.
"""

import re
from functools import partial
from importlib.metadata import distribution
from pathlib import Path

from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.tools.programs import run_tool
from codonmesh.hdl.tools.yosys import run_yosys
from codonmesh.hdl.verilog import Rtl
from codonmesh.model import progress
from codonmesh.model.errors import ToolError
from codonmesh.sim.simulators.cache import cached_program
from codonmesh.sim.simulators.interface import building
from codonmesh.sim.simulators.native import NativeSimulator, definitions, source
from codonmesh.sim.simulators.tools import compiler

_RUNTIME = "pyosys/share/include/backends/cxxrtl/runtime"
_FLAGS = ["-std=c++14", "-O1", "-DNDEBUG", "-DCXXRTL_NDEBUG", "-fno-exceptions", "-w"]
# A wire with several drivers might look like a loop. Splitting by bit would cost minutes.
_TIDY = [
    "opt_expr -keepdc",
    "opt_merge",
    "opt_clean -purge",
    "splitnets -driver",
    "opt_clean -purge",
]
_ONLY_PLAIN_REGISTERS = [
    "select -assert-none t:$*ff* t:$*latch* t:$sr %u %u t:$dff %d",
    "select -assert-none i:clk %co1:-[CLK,clk] i:clk %d",
]
_TILE_APART = [
    # Each tile has the top's clock and a constant place, and its other inputs end in registers.
    "select -assert-none top/t:tile %ci1:+[clk] top/w:* %i top/i:clk %d",
    "select -assert-none top/t:tile %ci1:+[x,y] top/w:* %i",
    "select -assert-none tile/o:* %ci*:-$dff tile/i:* %i tile/x tile/y %u %d",
    "design -save whole",
    "hierarchy -top tile",
    "write_cxxrtl -g0 tile.cc",
    "design -load whole",
    "blackbox tile",
    "setattr -mod -set cxxrtl_blackbox 1 =tile",
    "setattr -set cxxrtl_sync 1 =tile/o:*",
    "setattr -unset src -unset hdlname top/t:tile",
]


def build(rtl: Rtl, waves: bool = False) -> NativeSimulator:
    yosys = distribution("pyosys")
    sources = rtl.numbered_files | {
        "main.cc": source("clock_loop.cc"),
        "device.h": source("cxxrtl_device.cc"),
    }
    quick, general = _scripts(rtl, waves)
    flags = [*_FLAGS, *definitions(rtl.ports, waves), *["-DIRREGULAR"] * (not _has_tiles(rtl))]

    def compile_in(folder: Path) -> Path:
        with progress.task("Compiling the RTL"):
            shortcuts = _write_for_one_pass(quick, folder) if quick else []
            if not shortcuts:
                with building():
                    run_yosys(general, folder)
                _take_slices_at_once(folder / "design.cc")
            command = [compiler(), *flags, *shortcuts, f"-I{yosys.locate_file(_RUNTIME)}"]
            run_tool("The C++ compiler", [*command, "main.cc", "-o", "program"], folder)
        return folder / "program"

    # This file rewrites the C++, so it is part of what a build depends on.
    recipe = [yosys.version, source("cxxrtl.py"), *quick, *general, *flags]
    return NativeSimulator(cached_program(sources, recipe, compile_in), rtl.ports)


def _has_tiles(rtl: Rtl) -> bool:
    declaration = re.compile(rf"\bmodule\s+{module_name('tile', rtl.top)}\b")
    return any(map(declaration.search, rtl.files.values()))


def _scripts(rtl: Rtl, waves: bool) -> tuple[list[str], list[str]]:
    """Yosys's commands for one pass per clock, if that is worth a try, and for any Verilog."""
    tile = module_name("tile", rtl.top)
    tiled = _has_tiles(rtl)
    widths = {"clk": 1, "rst": 1} | {name: port.shape for name, port in rtl.ports.members().items()}
    read = [
        f"read_verilog {' '.join(rtl.numbered_files)}",
        f"hierarchy -check -top {rtl.top}",
        "proc",
        *[f"setattr -mod -set keep_hierarchy 1 {tile}", "flatten -noscopeinfo"] * tiled,
        "rename -top top",
        *(f"select -assert-any top/x:{name} s:{width} %i" for name, width in widths.items()),
    ]
    if waves:
        return [], [*read, "opt_clean -purge", "write_cxxrtl -noflatten -g3 design.cc"]
    write = "write_cxxrtl -noflatten -g0 design.cc"
    if not tiled:
        return [], [*read, *_TIDY, write]
    apart = [f"rename {tile} tile", f"chtype -map {tile} tile"]
    return [*read, *apart, *_TIDY, *_ONLY_PLAIN_REGISTERS, *_TILE_APART, write], [
        *read,
        *_TIDY,
        write,
    ]


def _write_for_one_pass(script: list[str], folder: Path) -> list[str]:
    """Write the C++ and give the compiler's flags for it, or none if the Verilog does not suit."""
    try:
        run_yosys(script, folder)
    except ToolError:
        return []
    paths = (folder / "design.cc", folder / "tile.cc")
    top, tile = (path.read_text(encoding="utf-8") for path in paths)
    for text in (top, tile):
        edges = set(re.findall(r"^\tbool (\w+edge_\w+)\(\)", text, re.MULTILINE))
        if edges != {"posedge_p_clk"} or "bool converged = true;" not in text:
            return []
    paths[0].write_text(_lighten(top), encoding="utf-8")
    flags = ["-DONE_PASS"]
    for flow in ("input", "output"):
        ports = re.findall(rf"/\*{flow}\*/ \w+<\d+> (\w+);", tile)
        flags.append(f"-DTILE_{flow.upper()}S(X)=" + " ".join(f"X({port})" for port in ports))
    return flags


def _lighten(top: str) -> str:
    """Reword the two things in a mesh's top whose compile time grows faster than the mesh."""
    top = re.sub(r"(bb_p_tile::create)\(.*?\);$", r"\1();", top, flags=re.MULTILINE | re.DOTALL)

    def join(found: re.Match[str]) -> str:
        high_first = [found[1], *re.findall(r"\.concat\((\w+)\)", found[2])]
        return f"join(p_activity, {{{', '.join(reversed(high_first))}}});"

    return re.sub(r"p_activity = (\w+)((?:\.concat\(\w+\))+)\.val\(\);", join, top)


def _take_slices_at_once(path: Path) -> None:
    """CXXRTL's slices are lazy, so every different list of taps would be a C++ type of its own."""
    lines = (line.partition(" = ") for line in path.read_text(encoding="utf-8").splitlines(True))
    eager = partial(re.compile(r"\.slice<[\d,]+>\(\)(?=\.concat|\))").sub, r"\g<0>.val()")
    text = "".join(left + equals + eager(right) for left, equals, right in lines)
    path.write_text(text, encoding="utf-8")
