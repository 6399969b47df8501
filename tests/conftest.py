import gc
import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from browser import chromium
from hypothesis import settings

# Tests already run one per core, and their matrices are small.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("CODONMESH_CACHE", str(Path(__file__).parents[1] / ".pytest_cache/sim"))
# Every build by Verilator compiles the same runtime library.
os.environ.setdefault("OBJCACHE", "ccache")
os.environ.setdefault("CCACHE_DIR", str(Path(__file__).parents[1] / ".pytest_cache/ccache"))
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

# Most tests in these run a simulator, Yosys, a browser, a cluster or whole commands.
SLOW = (
    "sim/",
    *(f"hdl/test_{name}.py" for name in ("asic", "direct_rtl", "parts", "programs", "synthesis")),
    *(f"flow/test_{name}_command.py" for name in ("fpga", "run", "sim", "verilog")),
    *(f"flow/test_{name}.py" for name in ("executors", "explore", "export_folder", "hard_times")),
    *(f"flow/test_{name}.py" for name in ("manual", "report", "reproduce_hammerstrom", "watch")),
)


def pytest_itemcollected(item):
    if item.path.relative_to(Path(__file__).parent).as_posix().startswith(SLOW):
        item.add_marker("slow")


def pytest_collection_finish():
    """As in the program's entry point, what is imported by now need not be scanned again."""
    gc.freeze()
    gc.set_threshold(200_000)


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process and checks its exit status."""
    from codonmesh.flow.cli import main as cli

    def run(*arguments, status=0):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            cli.run([str(argument) for argument in arguments])
        outcome = Outcome(stop.value.code or 0, *capsys.readouterr())
        assert outcome.status == status, outcome
        return outcome

    return run


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("chromium")) as opened:
        yield opened


@pytest.fixture
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
