"""Counting the 6-input LUTs of a design, with Yosys's `synth_xilinx` for the 7 series."""

import json
import re

from codonmesh.hdl.tools.programs import workspace
from codonmesh.hdl.tools.yosys import run_yosys
from codonmesh.hdl.verilog import Rtl
from codonmesh.model import progress
from codonmesh.model.errors import ToolError

# Inverters, shift registers and distributed RAMs are made of LUTs too.
_LUTS = {
    r"LUT[1-6]|LUT6_2|INV|SRL16E|SRLC32E|RAM(32|64)X1S": 1,
    r"RAM(32|64)X1D|RAM128X1S": 2,
    r"RAM(32|64)M|RAM128X1D|RAM256X1S": 4,
    r"FD[RSCP]E|CARRY4|MUXF[78]|RAMB(18|36)E1|DSP48E1|VCC|GND": 0,
}


def xilinx_cells(rtl: Rtl) -> dict[str, int]:
    """How many cells of each type the whole design maps to, without pads and clock buffers."""
    files = rtl.numbered_files
    script = [
        f"read_verilog {' '.join(files)}",
        f"synth_xilinx -top {rtl.top} -flatten -nowidelut -noiopad -noclkbuf",
        "tee -q -o cells.json stat -json",
    ]
    with workspace(files) as folder, progress.task("Synthesising for Xilinx"):
        run_yosys(script, folder)
        report = json.loads((folder / "cells.json").read_text(encoding="utf-8"))
    cells = report["design"]["num_cells_by_type"]
    return {kind: count for kind, count in cells.items() if kind != "$scopeinfo"}


def luts_in(cells: dict[str, int]) -> int:
    """The LUTs that these cells take, if no two small functions ever share one."""
    total = 0
    for kind, count in cells.items():
        each = [luts for pattern, luts in _LUTS.items() if re.fullmatch(pattern, kind)]
        if not each:
            raise ToolError(f"Yosys made a cell {kind}, whose size in LUTs is not known")
        total += each[0] * count
    return total


def count_cells(cells: dict[str, int], pattern: str) -> int:
    """How many of these cells have a type that matches."""
    return sum(count for kind, count in cells.items() if re.fullmatch(pattern, kind))


def count_luts(rtl: Rtl) -> int:
    """The 6-input LUTs of the whole design, inverters and shift registers included."""
    return luts_in(xilinx_cells(rtl))
