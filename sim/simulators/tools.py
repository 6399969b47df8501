"""Finding the outside programs that simulation needs."""

import os
import shutil

from codonmesh.model.errors import ToolError


def find_tool(program: str, purpose: str, package: str) -> str:
    """The path of `program`, or an error that says how to get it."""
    if path := shutil.which(program):
        return path
    raise ToolError(
        f"{purpose} needs `{program}`, which is not on the PATH; install {package} with your "
        "system's package manager"
    )


def compiler() -> str:
    return find_tool(os.environ.get("CXX") or "c++", "Simulation", "a C++ compiler, such as g++,")


def icarus() -> tuple[str, str]:
    """Icarus Verilog's compiler and its simulator."""
    compiles, runs = (find_tool(name, "Icarus", "iverilog") for name in ("iverilog", "vvp"))
    return compiles, runs
