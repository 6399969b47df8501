"""Measuring logic area: Yosys maps the exported Verilog onto a technology's cells."""

import json
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from codonmesh.floorplan.cost.technology import GATES, Citation, ClockGate, Technology
from codonmesh.hdl.common.clock_gate import gate_files
from codonmesh.hdl.common.names import SEPARATOR
from codonmesh.hdl.tools.cell_figures import timing_and_power
from codonmesh.hdl.tools.gate_choice import choose_driver
from codonmesh.hdl.tools.liberty import library_text, read_liberty
from codonmesh.hdl.tools.programs import workspace
from codonmesh.hdl.tools.yosys import run_yosys
from codonmesh.hdl.verilog import Rtl
from codonmesh.model import progress
from codonmesh.model.errors import InputError, ToolError

_LIBRARY = "cells.lib"
# Among the cells of a block, this counts the flip-flops that stand behind a clock gate.
GATED = "gated flip-flops"
# The modules that are synthesised once and repeated, as a layout would repeat them.
_BLOCKS = {"tile": "pn", f"tile{SEPARATOR}router": "router", "row": "row"}
_MEMORIES = (f"{SEPARATOR}ram", f"{SEPARATOR}register_file")
_TO_GATES = [
    "synth -flatten -noshare -run :fine",
    "opt -fast -full",
    "memory_map",
    "techmap",
    "opt -fast",
    # A library's flip-flop with an enable is larger than a plain one with the gates before it.
    "dfflegalize -cell $_DFF_P_ x",
]
# Logic of the kinds that the designs have, by which a whole library is set against thirteen cells.
_SAMPLE = """
module sample(input clock, enable, clear, input [5:0] taps, input [2:0] choice, input [63:0] rows,
    input [9:0] a, b, c, output reg [7:0] chosen, output reg [11:0] sum, output reg [9:0] larger,
    output reg [3:0] entry);
  localparam [255:0] TABLE = {128'h3b1f07a9c2e45d8690d7e2148f6cb35a,
                              128'h7c05f9a1d34be862e8a6513c0f97d24b};
  always @(posedge clock) begin
    if (enable) chosen <= rows[8 * choice +: 8];
    if (enable) sum <= clear ? 0 : a + c;
    if (enable) larger <= a > b ? a : b;
    entry <= TABLE[4 * taps +: 4];
  end
endmodule
"""


@dataclass(frozen=True)
class Synthesis:
    """The area of the standard cells, and of those outside the memories. `macros` counts the black
    boxes by name. `blocks` gives the cells of one copy of each block, by name."""

    cells_mm2: float
    logic_mm2: float
    macros: Mapping[str, int]
    blocks: Mapping[str, Mapping[str, int]]


def synthesis_script(
    top: str, library: str, dont_use: Sequence[str] = (), *, with_memories: bool
) -> list[str]:
    """The commands that map a design, once it is read. Memories are built, or else black boxes."""
    memories = " ".join(f"*{name}*" for name in _MEMORIES)
    blocks = " ".join(f"{top}{SEPARATOR}{module}" for module in _BLOCKS)
    return [
        f"hierarchy -top {top}",
        *[f"blackbox {memories}"] * (not with_memories),
        f"setattr -mod -set keep_hierarchy 1 {blocks} {memories}",
        *_TO_GATES,
        *_to_cells(library, dont_use),
    ]


def _to_cells(library: str, dont_use: Sequence[str] = ()) -> list[str]:
    cells = " ".join([f"-liberty {library}", *(f"-dont_use {pattern}" for pattern in dont_use)])
    # ABC's default script buys speed with area. This one only saves area.
    return [f"dfflibmap {cells}", f"abc {cells} -script +strash;dch;amap,-m", "opt_clean"]


def synthesize(rtl: Rtl, tech: Technology, macros: str | None = None) -> Synthesis:
    """Map a design. Its memories stay out, unless there is Verilog for their `macros`, if any."""
    top, gate = rtl.top, tech.clock_gate if rtl.clock_gate else None
    # A gate that is built from several cells is counted as one.
    whole_gate = gate_files(gate and replace(gate, cells={}), top)
    files = replace(rtl, files={**rtl.files, **whole_gate}).numbered_files
    script = [
        f"read_liberty -lib {_LIBRARY}",
        "read_verilog -lib macros.v",
        f"read_verilog {' '.join(files)}",
        *synthesis_script(top, _LIBRARY, with_memories=macros is not None),
        f"tee -o stat.json stat -json -liberty {_LIBRARY}",
    ]
    if gate:
        behind = f"t:{gate.name} %co1:+[{gate.gated}] %co1 t:{gate.name} %d"
        script.append(f"tee -o gated.json stat -json {behind}")
    with progress.task("Synthesising"):
        libraries = {_LIBRARY: _cells_to_measure(tech)}
        found = _statistics(files | {"macros.v": macros or ""}, libraries, script)
    for name, gated in found.get("gated", {}).get("modules", {}).items():
        if gated["num_cells"]:
            found["stat"]["modules"][name]["num_cells_by_type"][GATED] = gated["num_cells"]
    return read_statistics(found["stat"], top, re.findall(r"^module (\w+)", macros or "", re.M))


def read_statistics(found: Mapping[str, Any], top: str, macros: Sequence[str]) -> Synthesis:
    """What Yosys's `stat -json` says of a design that `synthesis_script` mapped."""
    modules = {name.removeprefix("\\"): module for name, module in found["modules"].items()}
    kinds = {
        name: {kind.removeprefix("\\"): n for kind, n in module["num_cells_by_type"].items()}
        for name, module in modules.items()
    }

    @cache
    def contents(name: str) -> Counter[str]:
        """Every instance in a module and in those below it, by kind."""
        total = Counter(kinds[name])
        for kind in kinds[name].keys() & modules.keys():
            total.update({inner: n * kinds[name][kind] for inner, n in contents(kind).items()})
        return total

    memories = [name for name in modules if any(part in name for part in _MEMORIES)]
    in_memories = sum(modules[name].get("area", 0) * contents(top)[name] for name in memories)
    names = {f"{top}{SEPARATOR}{module}": block for module, block in _BLOCKS.items()}
    names[top] = "host" if names.keys() & modules.keys() else "direct"
    blocks: dict[str, Counter[str]] = {}
    for name in modules.keys() - set(macros):
        block = blocks.setdefault(names.get(name, "memory"), Counter())
        for kind, count in kinds[name].items():
            if not kind.startswith(("$", top + SEPARATOR)) and kind not in macros:
                block[kind] += count
    cells = modules[top].get("area", 0)
    used = {name: contents(top)[name] for name in macros}
    return Synthesis(
        cells / 1e6,
        (cells - in_memories) / 1e6,
        used,
        {name: dict(each) for name, each in blocks.items()},
    )


def area_liberty(tech: Technology) -> bytes:
    """A Liberty file of the technology's cells, with areas and functions only."""

    def cell(name: str, area: float, inputs: list[str], function: str, more: str = "") -> str:
        pins = "".join(f" pin({pin}) {{ direction: input; }}" for pin in inputs)
        output = f'pin(Y) {{ direction: output; function: "{function}"; }}'
        return f"cell({name}) {{ area: {area:.6f};{more}{pins} {output} }}"

    lines = [
        cell(name, tech.scaled_cells[name], _inputs(gate.function), gate.function)
        for name, gate in GATES.items()
    ]
    lines += [_gate_cell(tech.clock_gate)] if tech.clock_gate else []
    flop = ' ff(IQ, IQN) { clocked_on: "CLK"; next_state: "D"; }'
    lines += [
        cell("buf1", 2 * tech.cells["inv"], ["A"], "A"),
        cell("dff", tech.cells["dff"], ["CLK", "D"], "IQ", flop),
    ]
    return library_text(lines)


def _gate_cell(gate: ClockGate) -> str:
    """The Liberty of a clock gate as one cell, even if it is built from several."""
    roles = {"clock": gate.clock, "enable": gate.enable, "test": gate.test, "out": gate.gated}
    pins = "".join(
        f" pin({pin}) {{ direction: {'output' if role == 'out' else 'input'};"
        f" clock_gate_{role}_pin: true; }}"
        for role, pin in roles.items()
        if pin
    )
    kind = "clock_gating_integrated_cell: latch_posedge;"
    return f"cell({gate.name}) {{ area: {gate.area:.6f}; {kind}{pins} }}"


def _cells_to_measure(tech: Technology) -> bytes:
    if not tech.liberty:
        return area_liberty(tech)
    built = [_gate_cell(gate)] if (gate := tech.clock_gate) and gate.cells else []
    return library_text(built, tech.liberty)


def with_liberty(
    tech: Technology, paths: Sequence[Path], dont_use: Sequence[str] = ()
) -> Technology:
    """The technology with its cells taken from Liberty files. RAM and metal stay as they were.

    Each kind of gate costs what Yosys needs to build it from that library.
    """
    library = read_liberty(paths, (*tech.dont_use, *dont_use))
    text, kinds, named = library.text, [*GATES, "dff"], ", ".join(map(str, paths))
    for pattern in dont_use:
        if not any(fnmatchcase(name, pattern) for name in library.names):
            raise InputError(f"`dont_use` {pattern!r} matches no cell of {named}")
    keywords = [("liberty", str(path)) for path in paths] + [("dont_use", p) for p in dont_use]
    script = ["read_verilog probes.v", "hierarchy -top probes"]
    script += [f"read_liberty -lib {_LIBRARY}", *_TO_GATES, *_to_cells(_LIBRARY)]
    script += [
        f"tee -o {kind}.json stat -json -liberty {_LIBRARY} probes/o:{kind} %ci*" for kind in kinds
    ]
    try:
        found = _statistics({"probes.v": _probes()}, {_LIBRARY: text}, script)
    except ToolError as error:
        raise InputError(f"{named}: {_why_not_mapped(str(error))}") from None
    sources = {
        name: source for name, source in tech.sources.items() if name.startswith(("ram", "metal"))
    }
    timing, power = timing_and_power(library.cells)
    driver, cells = tech.constraints.driver, library.cells.values()
    thirteen = replace(
        tech,
        name=f"{tech.name} with {paths[0].name.partition('.')[0]}",
        cells={kind: found[kind]["modules"]["\\probes"]["area"] for kind in kinds},
        gate_scale=1,
        dont_use=(*tech.dont_use, *dont_use),
        keywords=(*tech.keywords, *keywords),
        time_unit=library.time_unit,
        clock_gate=library.clock_gate,
        constraints=replace(
            tech.constraints,
            driver=driver if driver in library.names else choose_driver(cells),
            capacitance_unit=1000 * next(iter(cells)).picofarads,
        ),
        timing=timing,
        power=power,
        sources={
            "cells": Citation(", ".join(path.name for path in paths), model=False),
            "cells, assumed": Citation(f"density = {tech.density}; buffers = {tech.buffers}", True),
            **sources,
        },
    )
    # The technology's own scales were measured on whole designs, and hold for its own library.
    is_own = all(math.isclose(thirteen.cells[k], tech.cells[k], rel_tol=0.005) for k in GATES)
    if not is_own:
        scale = _gate_scale(text, area_liberty(thirteen))
        # LibreLane would build with the technology's own cells.
        return replace(thirteen, liberty=text, gate_scale=scale, librelane=None)
    if timing and tech.timing:
        timing = tech.timing.in_corner_of(timing)
    if power and tech.power:
        power = replace(power, scale=tech.power.scale)
    return replace(thirteen, liberty=text, gate_scale=tech.gate_scale, timing=timing, power=power)


def _why_not_mapped(log: str) -> str:
    if "cannot be legalized" in log:
        return "the library has no usable flip-flop on the rising edge"
    if "ABC" in log:
        return "the usable gates must include an inverter, a buffer, and some kind of AND or OR"
    return "Yosys cannot read the library: " + log.rpartition("ERROR: ")[2].splitlines()[0]


def _gate_scale(whole: bytes, thirteen: bytes) -> float:
    """The area of the sample's gates in the whole library, over that in its thirteen cells."""
    libraries = {"whole.lib": whole, "thirteen.lib": thirteen}
    script = ["read_verilog sample.v", *_TO_GATES, "design -save gates"]
    for name in libraries:
        # The flip-flops stay unmapped, and so add no area.
        script += ["design -load gates", *_to_cells(name)[1:]]
        script += [f"tee -o {name}.json stat -json -liberty {name}"]
    found = _statistics({"sample.v": _SAMPLE}, libraries, script)
    areas = [found[name]["modules"]["\\sample"]["area"] for name in libraries]
    return areas[0] / areas[1]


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


def _statistics(
    files: Mapping[str, str], libraries: Mapping[str, bytes], script: list[str]
) -> dict[str, Any]:
    """Run a script, and give each JSON file that it wrote by its stem."""
    with workspace(files) as folder:
        for name, text in libraries.items():
            (folder / name).write_bytes(text)
        run_yosys(script, folder)
        return {path.stem: json.loads(path.read_bytes()) for path in folder.glob("*.json")}
