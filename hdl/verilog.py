"""The Verilog of a design, as text."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.design import Design
from codonmesh.floorplan.mesh.chip import Chip
from codonmesh.floorplan.ports import PORTS
from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.common.clock_gate import gate_files, gate_module
from codonmesh.hdl.common.convert import Parts, convert
from codonmesh.hdl.common.garbage_collection import collector_paused
from codonmesh.hdl.common.heading import finished
from codonmesh.hdl.common.names import DEFAULT_TOP, is_keyword, rename
from codonmesh.hdl.mesh.style import mesh_sources
from codonmesh.hdl.mesh.top import mesh_ports
from codonmesh.hdl.ports import wrapper_of
from codonmesh.hdl.styles import ports_of, style_of
from codonmesh.model import progress
from codonmesh.model.errors import InputError


@dataclass(frozen=True)
class Rtl:
    """Verilog `files` by name, and the name and ports of the top module among them.

    `included` are further files that those name, by `include or $readmem.
    """

    top: str
    ports: Ports
    files: Mapping[str, str]
    included: Mapping[str, str] = field(default_factory=dict)

    @property
    def clock_gate(self) -> str | None:
        """The name of the module that gates clocks, if there is one."""
        return module if f"{(module := gate_module(self.top))}.v" in self.files else None

    @property
    def numbered_files(self) -> dict[str, str]:
        """The files under plain names, which are safe in a tool's script whatever they were."""
        texts = (self.files[name] for name in sorted(self.files))
        return {f"rtl{number}.v": text for number, text in enumerate(texts)}


def generate(design: Design, top: str = DEFAULT_TOP, tech: Technology | None = None) -> Rtl:
    """The Verilog of a design. That for a technology has its clock gates, but no macros yet."""
    return _write(lambda: style_of(design).sources(tech), ports_of(design), top, tech)


def mesh_rtl(chip: Chip, tech: Technology | None = None) -> Rtl:
    """The Verilog of a mesh, which depends on the chip alone and on no network."""
    return _write(lambda: mesh_sources(chip), mesh_ports(chip), DEFAULT_TOP, tech)


def check_top(name: str) -> None:
    """Refuse a name for the top module that some tool would not take."""
    if len(name) > 64 or not re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", name):
        raise InputError(
            f"the top module's name must be at most 64 letters, digits and single underscores, "
            f"starting with a letter, not {name!r}"
        )
    if is_keyword(name):
        raise InputError(f"the top module cannot be named {name!r}, which is a Verilog keyword")
    pins = (pin for kind in PORTS for pin, _, _ in wrapper_of(Ports(1, 1, kind=kind)).pins())
    if name in ("clk", "rst", "activity", *pins):
        raise InputError(f"the top module cannot be named {name!r}, which is one of its ports")


def _write(
    sources: Callable[[], tuple[Parts, dict[str, str]]],
    ports: Ports,
    top: str,
    tech: Technology | None,
) -> Rtl:
    check_top(top)
    gate = gate_files(tech.clock_gate if tech else None)
    with progress.task("Writing Verilog"), collector_paused():
        core, texts = sources()
        files = convert(wrapper_of(ports).parts(core), tech) | texts | gate
        named = {rename(name, top): finished(rename(text, top)) for name, text in files.items()}
    return Rtl(top, ports, named)
