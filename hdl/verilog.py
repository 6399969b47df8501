"""From Amaranth to plain Verilog-2005 that has no initial values, paths or version numbers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from amaranth.back import rtlil
from amaranth.lib import wiring

from codonmesh.floorplan.design import Design
from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.floorplan.mesh.chip import Chip
from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.common.garbage_collection import collector_paused
from codonmesh.hdl.common.names import DEFAULT_TOP, SEPARATOR, check_top, module_name, rename
from codonmesh.hdl.common.ram import RAM_VERILOG, REGISTER_FILE_VERILOG
from codonmesh.hdl.direct.layout import direct_ports
from codonmesh.hdl.direct.top import direct_parts
from codonmesh.hdl.mesh.tile import Tile
from codonmesh.hdl.mesh.top import Mesh, Row, mesh_ports
from codonmesh.hdl.tools.programs import workspace
from codonmesh.hdl.tools.yosys import run_yosys
from codonmesh.model import progress

MEMORY_FILES = {
    f"{module_name('ram')}.v": RAM_VERILOG,
    f"{module_name('register_file')}.v": REGISTER_FILE_VERILOG,
}


@dataclass(frozen=True)
class Rtl:
    """Verilog `files` by name, and the name and ports of the top module among them."""

    top: str
    ports: Ports
    files: Mapping[str, str]

    @property
    def numbered_files(self) -> dict[str, str]:
        """The files under plain names, which are safe in a tool's script whatever they were."""
        texts = (self.files[name] for name in sorted(self.files))
        return {f"rtl{number}.v": text for number, text in enumerate(texts)}


def generate(design: Design, top: str = DEFAULT_TOP) -> Rtl:
    """The Verilog of a design."""
    if isinstance(design, DirectDesign):
        return direct_rtl(design, top)
    return mesh_rtl(design.chip, top)


def direct_rtl(design: DirectDesign, top: str = DEFAULT_TOP) -> Rtl:
    """The Verilog of a network that is wired in."""
    check_top(top)
    design.check_size()
    return _named(top, direct_ports(design), convert(direct_parts(design)))


def design_ports(design: Design) -> Ports:
    return direct_ports(design) if isinstance(design, DirectDesign) else mesh_ports(design.chip)


def mesh_rtl(chip: Chip, top: str = DEFAULT_TOP) -> Rtl:
    """The Verilog of a mesh, which depends on the chip alone and on no network."""
    check_top(top)
    parts = {
        DEFAULT_TOP: Mesh(chip),
        module_name("row"): Row(chip),
        module_name("tile"): Tile(chip),
    }
    return _named(top, mesh_ports(chip), convert(parts) | MEMORY_FILES)


def _named(top: str, ports: Ports, files: Mapping[str, str]) -> Rtl:
    return Rtl(top, ports, {rename(name, top): rename(text, top) for name, text in files.items()})


def convert(parts: Mapping[str, wiring.Component]) -> dict[str, str]:
    """One file of Verilog for each part, which becomes the module of that name."""
    with progress.task("Writing Verilog"), collector_paused():
        sources = {f"{name}.il": _rtlil(part, name) for name, part in parts.items()}
        commands = [line for name in parts for line in _script(name)]
        with workspace(sources) as folder:
            run_yosys(commands, folder)
            texts = {name: (folder / f"{name}.v").read_text(encoding="utf-8") for name in parts}
    # The first line names the version of Yosys.
    return {f"{name}.v": text.partition("\n")[2].lstrip() for name, text in texts.items()}


def _rtlil(part: wiring.Component, name: str) -> str:
    text = rtlil.convert(part, name=name, emit_src=False)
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
