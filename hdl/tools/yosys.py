"""Running Yosys. An error in it ends the process, so it always gets a process of its own."""

import sys
from collections.abc import Sequence
from pathlib import Path

from codonmesh.hdl.tools.programs import run_tool
from codonmesh.model.errors import ToolError


class UnmetAssertionError(ToolError):
    """Yosys worked, and found that a script's `select -assert-…` does not hold."""


def run_yosys(commands: Sequence[str], folder: Path) -> str:
    """Run Yosys commands in `folder` and give the log."""
    worker = Path(__file__).with_name("yosys_worker.py")
    try:
        return run_tool("Yosys", [sys.executable, "-P", str(worker)], folder, "\n".join(commands))
    except ToolError as error:
        if "ERROR: Assertion failed: selection" in str(error):
            raise UnmetAssertionError(*error.args) from None
        raise
