"""Running Yosys. An error in it ends the process, so it always gets a process of its own."""

import sys
from collections.abc import Sequence
from pathlib import Path

from codonmesh.hdl.tools.programs import run_tool


def run_yosys(commands: Sequence[str], folder: Path) -> str:
    """Run Yosys commands in `folder` and give the log."""
    worker = Path(__file__).with_name("yosys_worker.py")
    return run_tool("Yosys", [sys.executable, "-P", str(worker)], folder, "\n".join(commands))
