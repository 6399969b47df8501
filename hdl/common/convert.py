"""From Amaranth to plain Verilog-2005 that has no initial values, paths or version numbers."""

import re
from collections.abc import Mapping

from amaranth.back import rtlil
from amaranth.lib import wiring

from codonmesh.hdl.common.names import SEPARATOR
from codonmesh.hdl.tools.programs import workspace
from codonmesh.hdl.tools.yosys import run_yosys

# The platform that `elaborate` is given here. On it, memories, rows and tiles are instances of
# modules that are written once. On any other, and in Amaranth's simulator, they are built in place.
EXPORT = object()


def convert(parts: Mapping[str, wiring.Component]) -> dict[str, str]:
    """The Verilog of each part, which becomes the module of that name."""
    sources = {f"{name}.il": _rtlil(part, name) for name, part in parts.items()}
    with workspace(sources) as folder:
        run_yosys([line for name in parts for line in _script(name)], folder)
        texts = {name: (folder / f"{name}.v").read_text(encoding="utf-8") for name in parts}
    # The first line names the version of Yosys.
    return {f"{name}.v": text.partition("\n")[2].lstrip() for name, text in texts.items()}


def _rtlil(part: wiring.Component, name: str) -> str:
    text = rtlil.convert(part, name=name, platform=EXPORT, emit_src=False)
    # Amaranth joins the names of nested modules with dots, which Verilog would have to escape.
    return re.sub(rf"\\{name}(\.\w+)+", lambda found: found[0].replace(".", SEPARATOR), text)


def _script(name: str) -> list[str]:
    return [
        "design -reset",
        f"read_rtlil {name}.il",
        "proc -norom",
        # Amaranth names every field of every signal, which would be most of the file.
        "rename -hide w:*.* w:*]",
        # An ASIC has no initial values, so simulation must not have them either.
        "setattr -unset init",
        "opt_expr -keepdc",
        "opt_merge",
        "opt_dff -nosdff",
        "pmuxtree",
        "opt_clean",
        "even_widths",
        f"write_verilog -noattr {name}.v",
    ]
