import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.verilog import export_verilog
from codonmesh.model.shape import Shape

pytestmark = pytest.mark.slow
SHAPE = Shape(cns=8, fan_in=4, order=2, redundancy=1, patterns=1)


def fusesoc(folder, target):
    """By the command that the core file gives."""
    (core,) = folder.glob("*.core")
    command = re.search(rf"#   (fusesoc .* {target} .*)", core.read_text())[1]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    homes = dict.fromkeys(("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(folder))
    environment = os.environ | homes | {"PATH": path}
    return subprocess.run(
        command.split(), cwd=folder, env=environment, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    # YAML would read this name as false.
    hardware = ChipOptions(mesh=(1, 1), port="axi-lite")
    return export_verilog(SHAPE, tmp_path_factory.mktemp("export"), hardware, name="no").folder


@pytest.mark.parametrize(
    ("target", "path", "right", "wrong"),
    [
        ("lint", "rtl/no.v", "endmodule", "wire spare;\nendmodule"),
        ("sim", "rtl/no__ram.v", "<= write_data", "<= ~write_data"),
    ],
)
def test_the_target_passes_until_the_verilog_is_damaged(folder, target, path, right, wrong):
    done = fusesoc(folder, target)
    assert done.returncode == 0, done.stdout + done.stderr
    assert ("PASS" in done.stdout) == (target == "sim")
    assert "WARNING" not in done.stderr.upper()
    (folder / path).write_text((folder / path).read_text().replace(right, wrong))
    assert fusesoc(folder, target).returncode != 0


def test_the_constraints_name_the_clock_and_every_other_input(folder):
    text = (folder / "syn/constraints.sdc").read_text()
    named = re.findall(r"\w+", " ".join(re.findall(r"get_ports (.*)\]", text)))
    assert named == re.findall(r"^  input .*?(\w+),?$", (folder / "rtl/no.v").read_text(), re.M)
