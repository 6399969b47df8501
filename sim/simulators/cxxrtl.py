"""The default simulator: Yosys turns the exported Verilog into C++, which is compiled and cached.

A mesh takes one pass per clock, its tile is compiled once, and idle tiles sleep. Yosys checks that
this is sound for the Verilog at hand. Any other Verilog is evaluated until it settles. A design
without tiles is irregular, each wire different, so there the compiler's time counts for most.
"""

import re
from importlib.metadata import distribution
from pathlib import Path

from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.tools.programs import run_tool
from codonmesh.hdl.tools.yosys import UnmetAssertionError, run_yosys
from codonmesh.hdl.verilog import Rtl
from codonmesh.model import progress
from codonmesh.sim.simulators.cache import cached_program
from codonmesh.sim.simulators.cxxrtl_rewrite import lighten_mesh, lighten_wiring
from codonmesh.sim.simulators.native import NativeSimulator, compiler, definitions, source

_RUNTIME = "pyosys/share/include/backends/cxxrtl/runtime"
_FLAGS = ["-std=c++14", "-O1", "-DNDEBUG", "-DCXXRTL_NDEBUG", "-fno-exceptions", "-w"]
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


def build(rtl: Rtl, waves: bool, tiled: bool) -> NativeSimulator:
    yosys = distribution("pyosys")
    verilog = rtl.numbered_files | dict(rtl.included)
    sources = {
        # Yosys would skip what follows this comment, and no other simulator does.
        **{name: _SKIP_COMMENT.sub(r"\1", text) for name, text in verilog.items()},
        "main.cc": source("clock_loop.cc"),
        "device.h": source("cxxrtl_device.cc"),
    }
    # The user's own arguments come last, so that they win.
    program, *arguments = compiler()
    command = [program, *_FLAGS, *definitions(rtl.ports, waves), *arguments]

    def compile_in(folder: Path) -> Path:
        with progress.task("Compiling the RTL"):
            flags = _write_for_one_pass(rtl, folder) if tiled and not waves else None
            if flags is None:
                flags = _write_for_any_verilog(rtl, folder, waves, tiled)
            files = [f"-I{yosys.locate_file(_RUNTIME)}", "main.cc", "-o", "program"]
            run_tool("The C++ compiler", [*command, *flags, *files], folder)
        return folder / "program"

    # These two files hold the scripts and rewrite the C++, so a build depends on them.
    ours = map(source, ("cxxrtl.py", "cxxrtl_rewrite.py"))
    recipe = [yosys.version, *ours, repr((rtl.top, rtl.ports, tiled)), *command]
    return NativeSimulator(cached_program(sources, recipe, compile_in), rtl.ports, rtl.included)


def _read(rtl: Rtl, tiled: bool) -> list[str]:
    """Yosys's commands that read the Verilog as the module `top`, and check its ports."""
    widths = {"clk": 1, "rst": 1} | {name: port.shape for name, port in rtl.ports.members().items()}
    keep_tiles = f"setattr -mod -set keep_hierarchy 1 {module_name('tile', rtl.top)}"
    return [
        f"read_verilog -nosynthesis {' '.join(rtl.numbered_files)}",
        f"hierarchy -check -top {rtl.top}",
        "proc",
        *[keep_tiles, "flatten -noscopeinfo"] * tiled,
        "rename -top top",
        *(f"select -assert-any top/x:{name} s:{width} %i" for name, width in widths.items()),
    ]


def _write_for_any_verilog(rtl: Rtl, folder: Path, waves: bool, tiled: bool) -> list[str]:
    """Write C++ that is evaluated until it settles, and give the compiler's flags for it."""
    write = f"write_cxxrtl -noflatten -g{3 if waves else 0} design.cc"
    run_yosys([*_read(rtl, tiled), *(["opt_clean -purge"] if waves else _TIDY), write], folder)
    path = folder / "design.cc"
    path.write_text(lighten_wiring(path.read_text(encoding="utf-8")), encoding="utf-8")
    return [] if tiled else ["-DIRREGULAR"]


def _write_for_one_pass(rtl: Rtl, folder: Path) -> list[str] | None:
    """Write the C++ and give the compiler's flags for it, or None if the Verilog does not suit."""
    tile = module_name("tile", rtl.top)
    apart = [f"select -assert-any t:{tile}", f"rename {tile} tile", f"chtype -map {tile} tile"]
    script = [*_read(rtl, tiled=True), *apart, *_TIDY, *_ONLY_PLAIN_REGISTERS, *_TILE_APART]
    try:
        run_yosys([*script, "write_cxxrtl -noflatten -g0 design.cc"], folder)
    except UnmetAssertionError:
        return None
    paths = (folder / "design.cc", folder / "tile.cc")
    top, tile = (path.read_text(encoding="utf-8") for path in paths)
    for text in (top, tile):
        edges = set(re.findall(r"^\tbool (\w+edge_\w+)\(\)", text, re.MULTILINE))
        if edges != {"posedge_p_clk"} or "bool converged = true;" not in text:
            return None
    paths[0].write_text(lighten_mesh(top), encoding="utf-8")
    flags = ["-DONE_PASS"]
    for flow in ("input", "output"):
        ports = re.findall(rf"/\*{flow}\*/ \w+<\d+> (\w+);", tile)
        flags.append(f"-DTILE_{flow.upper()}S(X)=" + " ".join(f"X({port})" for port in ports))
    return flags
