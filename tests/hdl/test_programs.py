import sys
import time

import psutil
import pytest

from codonmesh.hdl.tools import programs
from codonmesh.hdl.tools.programs import run_tool
from codonmesh.model.errors import InputError, ToolError

GREEDY = (
    "import os, time; open('pid', 'w').write(str(os.getpid())); a = b'x' * 2**27; time.sleep(60)"
)


def test_the_memory_of_a_tools_children_counts_and_they_are_ended(tmp_path, monkeypatch):
    monkeypatch.setenv("CODONMESH_TOOL_GIB", "0.1")
    with pytest.raises(ToolError, match=r"It was stopped: it took over 0\.1 GiB"):
        run_tool("It", ["sh", "-c", '"$0" -c "$1"; true', sys.executable, GREEDY], tmp_path)
    pid = int((tmp_path / "pid").read_text())
    children = [each for each in psutil.process_iter() if each.pid == pid]
    alive = psutil.wait_procs(children, timeout=1)[1]
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)


def test_only_a_tool_with_a_heartbeat_may_outlast_the_time(tmp_path, monkeypatch):
    monkeypatch.setenv("CODONMESH_TOOL_MINUTES", "0.005")
    slow = ["sh", "-c", "sleep 1.5; echo done"]
    assert run_tool("It", slow, tmp_path, heartbeat=time.monotonic) == "done\n"
    with pytest.raises(ToolError, match="CODONMESH_TOOL_MINUTES"):
        run_tool("It", ["sleep", "60"], tmp_path)


def test_endless_printing_is_ended(tmp_path, monkeypatch):
    monkeypatch.setattr(programs, "_MOST_PRINTED_BYTES", 1000)
    with pytest.raises(ToolError, match="it printed over"):
        run_tool("It", ["sh", "-c", "while echo again; do :; done"], tmp_path)


@pytest.mark.parametrize("text", ["8G", "0", "nan"])
def test_a_bound_that_is_no_number_is_refused(tmp_path, monkeypatch, text):
    monkeypatch.setenv("CODONMESH_TOOL_GIB", text)
    with pytest.raises(InputError, match="CODONMESH_TOOL_GIB must be a number"):
        run_tool("It", ["true"], tmp_path)
