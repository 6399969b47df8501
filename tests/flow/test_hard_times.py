"""Limits, interruptions, full disks and missing tools, each in a real process."""

import io
import os
import resource
import signal
import subprocess
import sys
import time
import zipfile

import numpy as np
import psutil
import pytest

TINY = ["--cns", "4", "--fan-in", "2", "--order", "2"]


def start(folder, *arguments, limit=None, environment=None):
    def prepare():
        # Under nohup the tests themselves ignore it, and a command would inherit that.
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        if limit:
            resource.setrlimit(limit[0], (limit[1], limit[1]))

    (folder / "tmp").mkdir(exist_ok=True)
    private = {"TMPDIR": str(folder / "tmp"), "CODONMESH_CACHE": str(folder / "cache")}
    return subprocess.Popen(
        [sys.executable, "-m", "codonmesh.flow", *arguments],
        cwd=folder,
        env=os.environ | private | (environment or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=prepare,
    )


def refusal(folder, *arguments, **settings):
    process = start(folder, *arguments, **settings)
    out, err = process.communicate()
    assert (process.returncode, out) == (2, ""), err
    assert err.startswith("error: ")
    assert "Traceback" not in err
    return err


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


@pytest.fixture(scope="module")
def oversize(tmp_path_factory):
    """Small files that declare huge arrays."""
    folder, header = tmp_path_factory.mktemp("oversize"), io.BytesIO()
    layout = {"descr": "<i8", "fortran_order": False, "shape": (1 << 17, 1 << 17)}
    np.lib.format.write_array_header_1_0(header, layout)
    (folder / "huge.npy").write_bytes(header.getvalue())
    with zipfile.ZipFile(folder / "huge.npz", "w") as archive:
        archive.writestr("x.npy", header.getvalue())
    np.savez(folder / "net.npz", format=1, inputs=1, taps0=[[[0]]], tables0=[[[0, 1]]])
    return folder


@pytest.mark.parametrize(
    "command",
    [
        *(f"{name} huge.npz" for name in ("run", "sim", "area", "fpga", "explore", "aoa")),
        "train huge.npz -o out.npz",
        "train --memory huge.npy -o out.npz",
        "eval net.npz huge.npy",
        "verilog huge.npz -o out",
        "verilog --cns 2000000 -o out",
        "verilog --cns 1000000 --fan-in 1024 -o out",
        "verilog --cns 60000 --fan-in 256 --direct -o out",
        "sim --cns 60000 --fan-in 256 --direct",
        "fpga --cns 60000 --fan-in 256 --direct",
        "sim --mesh 1000x1000",
        "sim --order 40",
        "sim --patterns 1000000000",
        "sim net.npz --vectors 1000000000",
        "train digits --codons 1000000 --order 16 -o out.npz",
        "run --hidden 100000000",
        "capacity --fan-in 100000000",
    ],
)
def test_past_a_limit_a_command_refuses_within_a_gibibyte(oversize, command):
    message = refusal(oversize, *command.split(), limit=(resource.RLIMIT_AS, 1 << 30))
    assert "past the limit of" in message


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interruption_leaves_no_process_and_no_partial_file(tmp_path, number):
    process = start(tmp_path, "sim", *TINY, "-o", "results.npz")
    children = []
    # The compiler's own child is the one that a plain kill would leave behind.
    while not any(child.info["name"] in ("cc1plus", "clang") for child in children):
        assert process.poll() is None
        time.sleep(0.05)
        ours = {child.pid for child in psutil.Process(process.pid).children(recursive=True)}
        children = [child for child in psutil.process_iter(["name"]) if child.pid in ours]
    process.send_signal(number)
    _, err = process.communicate()
    assert (process.returncode, err.strip()) == (130, "")
    alive = psutil.wait_procs(children, timeout=1)[1]
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    assert [name for name in files_in(tmp_path) if not name.endswith(".lock")] == []


def test_a_full_disk_is_named_and_the_old_file_stays(tmp_path):
    np.savez(tmp_path / "net.npz", format=1, inputs=1, taps0=[[[0]]], tables0=[[[0, 1]]])
    np.save(tmp_path / "inputs.npy", np.ones((5000, 1), int))
    command = ("eval", "net.npz", "inputs.npy", "-o", "results.npz")
    assert start(tmp_path, *command).wait() == 0
    before = (tmp_path / "results.npz").read_bytes()
    full = (resource.RLIMIT_FSIZE, 4096)
    assert "results.npz: File too large" in refusal(tmp_path, *command, limit=full)
    assert (tmp_path / "results.npz").read_bytes() == before
    assert files_in(tmp_path) == ["inputs.npy", "net.npz", "results.npz"]


def test_a_full_disk_during_an_export_leaves_nothing(tmp_path):
    full = (resource.RLIMIT_FSIZE, 4096)
    assert "File too large" in refusal(tmp_path, "verilog", *TINY, "-o", "out", limit=full)
    assert files_in(tmp_path) == []


@pytest.mark.parametrize("simulator", ["builtin", "icarus"])
def test_a_full_disk_under_a_simulator_is_no_mismatch(tmp_path, cli, simulator):
    cli("verilog", *TINY, "-o", tmp_path / "chip")
    full = (resource.RLIMIT_FSIZE, 150_000)
    refusal(tmp_path, "sim", "--rtl", "chip", "--simulator", simulator, limit=full)


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_is_no_mismatch(tmp_path, unbuffered):
    process = start(tmp_path, "area", environment={"PYTHONUNBUFFERED": unbuffered})
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 128 + signal.SIGPIPE)


@pytest.mark.parametrize("command", [("verilog", *TINY), ("run",), ("train", "digits")])
def test_a_folder_that_cannot_be_written_is_refused_before_the_work(
    cli, tmp_path, monkeypatch, command
):
    # Permissions do not bind root, so the answer of the system is given here.
    monkeypatch.setattr(os, "access", lambda path, mode: path != tmp_path)
    assert "is read-only" in cli(*command, "-o", tmp_path / "new/out", status=2).err
    assert files_in(tmp_path) == []


@pytest.mark.parametrize(
    ("simulator", "program"),
    [("builtin", "c++"), ("icarus", "iverilog"), ("verilator", "verilator")],
)
def test_a_missing_program_is_named(tmp_path, simulator, program):
    arguments = ("sim", *TINY, "--simulator", simulator)
    message = refusal(tmp_path, *arguments, environment={"PATH": str(tmp_path), "CXX": ""})
    assert f"`{program}`" in message
    assert "install" in message


def test_help_and_the_area_of_a_shape_import_nothing_heavy():
    for arguments in (["--help"], ["area", "--fan-in", "256"]):
        command = [sys.executable, "-X", "importtime", "-m", "codonmesh.flow", *arguments]
        log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
        assert "typer" in imported and ("numpy" in imported) == (arguments != ["--help"])
        assert not imported & {"scipy", "sklearn", "matplotlib", "amaranth", "cocotb"}
