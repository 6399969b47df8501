"""Bringing the chip's reset to a memory module that has an input for it.

The plain memory modules have none, and neither have those that users made from them.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

from codonmesh.hdl.common.heading import without_comments
from codonmesh.hdl.common.names import rename
from codonmesh.hdl.common.ram import MEMORY_FILES
from codonmesh.hdl.verilog import Rtl

_CLOCK_PORT = "  input wire clk,\n"


def has_reset(verilog: str, module: str) -> bool:
    """Whether `rst` is among the ports of this module."""
    return bool(re.search(rf"\bmodule\s+{module}\b[^;]*\brst\b", without_comments(verilog)))


def with_resets(rtl: Rtl) -> Rtl:
    """The same Verilog, with `rst` wired down to each memory module that takes it."""
    files = dict(rtl.files)
    for name in (rename(name, rtl.top) for name in MEMORY_FILES):
        if has_reset(files.get(name, ""), module := name.removesuffix(".v")):
            files = _wired_to(module, files)
    return replace(rtl, files=files)


def _wired_to(module: str, given: Mapping[str, str]) -> dict[str, str]:
    """Each file that we write has one module, of its own name, and `clk` is the first port."""
    files = dict(given)
    instance = re.compile(rf"^ +{module} .*\(\n( +)\.clk\(clk\),\n(?! +\.rst\()", re.M)
    for name in given:
        files[name], instances = instance.subn(r"\g<0>\1.rst(rst),\n", files[name])
        if instances and not has_reset(files[name], parent := name.removesuffix(".v")):
            files[name] = files[name].replace(_CLOCK_PORT, f"{_CLOCK_PORT}  input wire rst,\n", 1)
            files = _wired_to(parent, files)
    return files
