"""Measuring logic area: Yosys maps the exported Verilog onto a technology's cells."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from codonmesh.floorplan.cost.technology import GATES, Citation, Technology
from codonmesh.hdl.common.names import SEPARATOR
from codonmesh.hdl.tools.programs import workspace
from codonmesh.hdl.tools.yosys import run_yosys
from codonmesh.hdl.verilog import Rtl
from codonmesh.model import progress
from codonmesh.model.errors import InputError, ToolError
from codonmesh.model.files import PathLike
from codonmesh.model.limits import Limit

LIBERTY_BYTES = Limit("the size in bytes", 1 << 29, least=0)
_LIBRARY = "cells.lib"
# The modules that are synthesised once and repeated, as a layout would repeat them.
_BLOCKS = {"tile": "pn", f"tile{SEPARATOR}router": "router", "row": "row"}
_TO_GATES = [
    "synth -flatten -noshare -run :fine",
    "opt -fast -full",
    "memory_map",
    "techmap",
    "opt -fast",
]
_TO_CELLS = [
    f"dfflibmap -liberty {_LIBRARY}",
    # The default script buys speed with area. This one only saves area.
    f"abc -liberty {_LIBRARY} -script +strash;dch;amap,-m",
    "opt_clean",
]


@dataclass(frozen=True)
class Synthesis:
    """The area of all standard cells, and for one copy of each block its cells by name."""

    logic_mm2: float
    blocks: Mapping[str, Mapping[str, int]]


def synthesize(rtl: Rtl, tech: Technology) -> Synthesis:
    """Map everything but the two memory modules, which are priced apart."""
    files, top = rtl.numbered_files, rtl.top
    blocks = {f"{top}{SEPARATOR}{module}": block for module, block in _BLOCKS.items()}
    script = [
        f"read_verilog {' '.join(files)}",
        f"hierarchy -top {top}",
        f"blackbox *{SEPARATOR}ram* *{SEPARATOR}register_file*",
        f"setattr -mod -set keep_hierarchy 1 {' '.join(blocks)}",
        *_TO_GATES,
        *_TO_CELLS,
        f"tee -o stat.json stat -json -liberty {_LIBRARY}",
    ]
    with progress.task("Synthesising"):
        modules = _statistics(files, tech.liberty or area_liberty(tech), script)["stat"]["modules"]
    cells = {
        blocks.get(name[1:], "host" if len(modules) > 1 else "direct"): {
            kind: count
            for kind, count in module["num_cells_by_type"].items()
            if not kind.startswith(("$", top + SEPARATOR))
        }
        for name, module in modules.items()
    }
    return Synthesis(modules[f"\\{top}"]["area"] / 1e6, cells)


def area_liberty(tech: Technology) -> bytes:
    """A Liberty file of the technology's cells, with areas and functions only."""

    def cell(name: str, area: float, inputs: list[str], function: str, more: str = "") -> str:
        pins = "".join(f" pin({pin}) {{ direction: input; }}" for pin in inputs)
        output = f'pin(Y) {{ direction: output; function: "{function}"; }}'
        return f"cell({name}) {{ area: {area:.6f};{more}{pins} {output} }}"

    lines = [
        cell(name, tech.cells[name], _inputs(gate.function), gate.function)
        for name, gate in GATES.items()
    ]
    flop = ' ff(IQ, IQN) { clocked_on: "CLK"; next_state: "D"; }'
    lines += [
        cell("buf1", 2 * tech.cells["inv"], ["A"], "A"),
        cell("dff", tech.cells["dff"], ["CLK", "D"], "IQ", flop),
    ]
    return "\n".join(["library(cells) {", *lines, "}\n"]).encode()


def with_liberty(tech: Technology, path: PathLike) -> Technology:
    """The technology with its cells taken from a Liberty file. RAM and metal stay as they were.

    Each kind of gate costs what Yosys needs to build it from that library.
    """
    path = Path(path)
    LIBERTY_BYTES.check(path.stat().st_size, str(path))
    text = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    if not re.search(rb"\blibrary\s*\(", text):
        raise InputError(f"{path} is not a Liberty file in plain text: it has no library group")
    kinds = [*GATES, "dff"]
    script = ["libcache -enable -all", "read_verilog probes.v", "hierarchy -top probes"]
    script += [f"read_liberty -lib -ignore_miss_func {_LIBRARY}", *_TO_GATES, *_TO_CELLS]
    script += [
        f"tee -o {kind}.json stat -json -liberty {_LIBRARY} probes/o:{kind} %ci*" for kind in kinds
    ]
    try:
        found = _statistics({"probes.v": _probes()}, text, script)
    except ToolError as error:
        reason = str(error).rpartition("ERROR: ")[2].splitlines()[0].replace(_LIBRARY, path.name)
        raise InputError(f"{path}: Yosys cannot map logic onto this library: {reason}") from None
    cells = {kind: found[kind]["modules"]["\\probes"].get("area", 0) for kind in kinds}
    if unpriced := [kind for kind in kinds if not cells[kind] > 0]:
        raise InputError(f"{path} gives no area for the cells that make a {unpriced[0]}")
    sources = {name: source for name, source in tech.sources.items() if "cells" not in name}
    return replace(
        tech,
        name=f"{tech.name} with {path.stem}",
        cells=cells,
        liberty=text,
        sources={
            "cells": Citation(path.name, model=False),
            "cells, assumed": Citation(f"density = {tech.density}", model=True),
            **sources,
        },
    )


def _probes() -> str:
    """Verilog with one gate of each kind, each on inputs of its own."""
    ports, lines = ["input clock, d", "output reg dff"], ["always @(posedge clock) dff <= d;"]
    for name, gate in GATES.items():
        ports += [f"output {name}", *(f"input {name}_{pin}" for pin in _inputs(gate.function))]
        function = re.sub("[A-D]", rf"{name}_\g<0>", gate.function)
        lines.append(f"assign {name} = {function};")
    return "\n".join([f"module probes({', '.join(ports)});", *lines, "endmodule"])


def _inputs(function: str) -> list[str]:
    return [pin for pin in "ABCD" if pin in function]


def _statistics(files: Mapping[str, str], liberty: bytes, script: list[str]) -> dict[str, Any]:
    """Run a script, and give each JSON file that it wrote by its stem."""
    with workspace(files) as folder:
        (folder / _LIBRARY).write_bytes(liberty)
        run_yosys(script, folder)
        return {path.stem: json.loads(path.read_bytes()) for path in folder.glob("*.json")}
