import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.verilog import export_verilog
from codonmesh.hdl import image
from codonmesh.hdl.tools.yosys import run_yosys
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import evaluate
from codonmesh.model.netfile import load_network
from codonmesh.model.shape import Shape

SHAPE = ("--cns", 12, "--fan-in", 6, "--order", 2, "--redundancy", 1, "--patterns", 2)
HARDWARE = ("--mesh", "2x1", "--lanes", 2)


@pytest.fixture(scope="module")
def pristine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    shape = Shape(cns=12, fan_in=6, order=2, redundancy=1, patterns=2)
    export_verilog(shape, folder, ChipOptions(mesh=(2, 1), lanes=2))
    return folder


@pytest.fixture
def export(pristine, tmp_path):
    return shutil.copytree(pristine, tmp_path / 'my chip\'s [$1]; "é"')


def run_testbench(folder, simulator="iverilog"):
    """By the command that the data sheet gives."""
    command = re.search(rf"^    ({simulator} .*)", (folder / "DATASHEET.md").read_text(), re.M)[1]
    return subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)


def edit(path, right, wrong):
    text = path.read_text()
    assert right in text
    path.write_text(text.replace(right, wrong))


def flip_a_bit(path, line):
    lines = path.read_text().splitlines()
    lines[line] = f"{int(lines[line], 16) ^ 1:0{len(lines[line])}x}"
    path.write_text("\n".join(lines) + "\n")


def test_the_export_passes_its_own_testbench(export):
    done = run_testbench(export)
    assert (done.returncode, done.stdout.split()[-1:]) == (0, ["PASS"])


@pytest.mark.parametrize("hardware", [HARDWARE, ("--direct",)], ids=["mesh", "direct"])
def test_the_testbench_runs_under_verilator_too(cli, tmp_path, monkeypatch, hardware):
    monkeypatch.setenv("MAKEFLAGS", "OPT_FAST=-O0 OPT_GLOBAL=-O0")
    cli("verilog", *SHAPE, *hardware, "-o", tmp_path)
    done = run_testbench(tmp_path, "verilator")
    assert (done.returncode, "\nPASS\n" in done.stdout) == (0, True), done.stderr

    def fails():
        done = subprocess.run("obj_dir/sim", cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode != 0
        return done.stdout

    flip_a_bit(tmp_path / "tb/answers.hex", -2)
    assert "bit 0 of answer word" in fails()
    (tmp_path / "tb/answers.hex").unlink()
    assert "missing" in fails()


@pytest.mark.parametrize("first", [True, False], ids=["before", "after"])
@pytest.mark.parametrize("timescale", ["`timescale 1ns/1ps", ""])
def test_it_sits_beside_a_users_verilog(export, timescale, first):
    (export / "user.v").write_text(f"""{timescale}
        `default_nettype none
        module user(input wire clk, input wire rst, output wire ready);
          codonmesh chip(.clk(clk), .rst(rst), .activity(), .s_axis_tdata(32'b0),
            .s_axis_tlast(1'b0), .s_axis_tvalid(1'b0), .s_axis_tready(ready), .m_axis_tdata(),
            .m_axis_tlast(), .m_axis_tvalid(), .m_axis_tready(1'b1));
        endmodule
    """)
    files = "user.v rtl/*.v" if first else "rtl/*.v user.v"
    commands = ["verilator --lint-only", *["iverilog -Wtimescale -o sim"] * bool(timescale)]
    for command in commands:
        done = subprocess.run(f"{command} {files}", shell=True, cwd=export, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda d: flip_a_bit(d / "tb/answers.hex", -2), "answer word"),
        (lambda d: flip_a_bit(d / "load.hex", 30), "answer word"),
        (lambda d: (d / "load.hex").unlink(), "missing"),
        (lambda d: edit(d / "rtl/codonmesh__ram.v", "<= write_data", "<= ~write_data"), "FAIL"),
        (lambda d: edit(d / "rtl/codonmesh__row.v", ".clk(clk)", ".clk(clk & rst)"), "hangs"),
        (lambda d: edit(d / "rtl/codonmesh.v", "~rst", "1'b1"), "FAIL"),
    ],
)
def test_any_damage_fails_the_testbench(export, damage, message):
    damage(export)
    done = run_testbench(export)
    assert done.returncode != 0
    assert message in done.stdout
    assert "PASS" not in done.stdout


@pytest.mark.parametrize("simulator", ["builtin", "icarus"])
def test_sim_checks_the_export_as_it_is_on_disk(cli, export, simulator):
    np.save(export / "inputs.npy", np.random.default_rng(0).integers(2, size=(3, 12)))
    command = ("sim", "--rtl", export, "--inputs", export / "inputs.npy", "--simulator", simulator)
    assert cli(*command, "--json").json["mismatches"] == 0
    edit(export / "rtl/codonmesh__tile__pn__selector.v", " >= ", " < ")
    assert cli(*command, "--json", status=1).json["mismatches"] > 0


def test_two_networks_run_on_one_build(cli, export, tmp_path):
    rng = np.random.default_rng(1)
    other = tmp_path / "other.npz"
    taps = {"taps0": rng.integers(5, size=(4, 1, 2)), "taps1": rng.integers(5, 9, (1, 2, 1))}
    tables = {"tables0": rng.integers(-4, 4, (4, 1, 4)), "tables1": rng.integers(8, size=(3, 2, 2))}
    np.savez(other, format=1, inputs=5, winners1=1, **taps, **tables)
    np.save(tmp_path / "inputs.npy", inputs := rng.integers(2, size=(20, 5)))
    cli("verilog", other, "--chip", export / "chip.json", "-o", tmp_path / "second")
    for path in (export / "rtl").iterdir():
        assert path.read_bytes() == (tmp_path / "second/rtl" / path.name).read_bytes()
    results = tmp_path / "results.npz"
    cli(
        "sim",
        other,
        "--chip",
        export / "chip.json",
        "--inputs",
        tmp_path / "inputs.npy",
        "-o",
        results,
    )
    assert np.array_equal(np.load(results)["sums"], evaluate(load_network(other), inputs).sums)
    assert cli("sim", "--rtl", export, "--json").json["mismatches"] == 0


def test_the_data_sheet_and_chip_json_are_enough_to_read_the_streams(export):
    """Decodes the testbench's files as the data sheet says, using nothing of the driver's."""
    chip = json.loads((export / "chip.json").read_text())
    requests, answers = (
        [int(line[1:], 16) for line in (export / f"tb/{name}.hex").read_text().split()]
        for name in ("requests", "answers")
    )
    sheet = (export / "DATASHEET.md").read_text()
    committed, run, ran = (int(word, 16) for word in re.findall(r"`(0x\w{8})`", sheet)[:3])

    def bits(words, order):
        pairs = zip(words, order, strict=False)
        found = {cn: word >> bit & 1 for word, cns in pairs for bit, cn in enumerate(cns)}
        return [found[index] for index in range(12)]

    assert requests[0] == run
    model = evaluate(
        load_network(export / "network.npz"), [bits(requests[1:], chip["input_order"])]
    )
    answers = answers[answers.index(committed) + 1 :]
    assert bits(answers, chip["output_order"]) == model.bits[0].tolist()
    status, *sums = answers[len(chip["output_order"]) :]
    assert status - ran == model.cycles[0]
    assert requests[1 + len(chip["input_order"])] == chip["sum_commands"][0]
    first = np.array(sums[: len(chip["sum_order"][0])], np.uint32).view(np.int32)
    assert first.tolist() == model.sums[0, chip["sum_order"][0]].tolist()


def test_the_verilog_is_clean(export):
    files = sorted(path.name for path in (export / "rtl").iterdir())
    subprocess.run(["verilator", "--lint-only", *files], cwd=export / "rtl", check=True)
    script = [
        f"read_verilog {' '.join(files)}",
        "hierarchy -check -top codonmesh",
        "proc",
        "select -assert-none t:$dlatch a:init",
        "flatten",
        "opt_clean",
        "check -assert",
        "design -reset",
        # No output of a tile may follow, within a clock, from a link or from the tree.
        f"read_verilog {' '.join(files)}",
        "prep -flatten -top codonmesh__tile",
        "simplemap",
        "splitnets",
        "opt_clean -purge",
        "select -assert-none i:*_in i:order %u %coe* o:* %i",
        "select -assert-any i:x %coe* o:* %i",
    ]
    run_yosys(script, export / "rtl")


def test_another_process_and_hash_seed_give_the_same_bytes(pristine, tmp_path):
    command = [sys.executable, "-m", "codonmesh.flow", "verilog", *SHAPE, *HARDWARE, "-o", tmp_path]
    subprocess.run(list(map(str, command)), env=os.environ | {"PYTHONHASHSEED": "7"}, check=True)
    assert (tmp_path / ".codonmesh.json").read_text() == (pristine / ".codonmesh.json").read_text()


def test_two_exports_share_one_design(cli, export, tmp_path):
    summary = cli("verilog", *SHAPE, "--name", "other", "-o", tmp_path / "other", "--json").json
    assert summary["top"] == "other"
    files = [*export.glob("rtl/*.v"), *tmp_path.glob("other/rtl/*.v")]
    modules = [
        name for path in files for name in re.findall(r"^module (\w+)", path.read_text(), re.M)
    ]
    assert len(modules) == len(set(modules))
    assert run_testbench(tmp_path / "other").returncode == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--name", "module"), "keyword"),
        (("--name", "a; b"), "letters, digits"),
        (("--mesh", "4"), "like 4x4"),
        (("--mesh", "97x96"), "PNs in Verilog is 9,312, past the limit"),
        (("--cns", 200_000, "--fan-in", 256), "taps on a mesh is 153,600,000, past the limit"),
        (("--dead", "1"), "like 2,0"),
        (("--direct", "--mesh", "2x2"), "--mesh does not apply"),
        (("nowhere.npz",), "nowhere.npz: No such file"),
        (("nowhere.npz", "--order", 3), "--order describes a network"),
    ],
)
def test_bad_options_get_a_short_message_and_write_nothing(cli, tmp_path, arguments, message):
    assert message in cli("verilog", *arguments, "-o", tmp_path / "out", status=2).err
    assert not (tmp_path / "out").exists()


def test_an_edited_file_is_never_overwritten(cli, export):
    edit(export / "rtl/codonmesh__tile.v", "endmodule", "endmodule // mine")
    assert "has been edited" in cli("verilog", *SHAPE, "-o", export, status=2).err
    assert "// mine" in (export / "rtl/codonmesh__tile.v").read_text()


def test_too_long_a_load_image_is_refused(cli, pristine, tmp_path, monkeypatch):
    words = len((pristine / "load.hex").read_text().split())
    for most, status in ((words // 4, 2), (words, 0)):
        monkeypatch.setattr(image, "IMAGE_WORDS", replace(image.IMAGE_WORDS, most=most))
        done = cli("verilog", *SHAPE, *HARDWARE, "-o", tmp_path, status=status)
        assert ("words in the load image" in done.err) == bool(status)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        (
            {"network": np.zeros(3)},
            "`network` must be Network or Shape or str or a path, not ndarray",
        ),
        ({"folder": None}, "`folder` must be"),
        ({"hardware": "4x4"}, "`hardware` must be ChipOptions"),
        ({"name": 3}, "`name` must be str"),
        ({"seed": -1}, "`seed` must be at least 0"),
        ({"top": "brain"}, "the keyword 'top' is not known"),
    ],
)
def test_python_refuses_a_wrong_argument(tmp_path, keywords, message):
    with pytest.raises(InputError, match=message):
        export_verilog(**{"network": Shape(cns=4, fan_in=4), "folder": tmp_path} | keywords)
    assert not any(tmp_path.iterdir())


def test_the_result_prints_as_the_command_does_and_one_is_singular(cli, tmp_path):
    lone = tmp_path / "lone.npz"
    np.savez(lone, format=1, inputs=1, taps0=[[[0]]], tables0=[[[0, 1]]])
    shown = repr(export_verilog(lone, tmp_path, ChipOptions(direct=True), seed=np.int64(1)))
    assert cli("verilog", lone, "--direct", "-o", tmp_path).out == shown + "\n"
    assert "1 CN, 1 connection\n" in shown
    assert not re.search(
        r"(?<![\d,.])1 \w+s\b", shown + (tmp_path / "DATASHEET.md").read_text().split("##")[0]
    )
