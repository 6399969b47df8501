import json
import subprocess

import numpy as np

from codonmesh.hdl import datasheet
from codonmesh.sim import export_folder


def test_the_default_run_meets_its_targets(cli, tmp_path):
    summary = cli("run", "-o", tmp_path / "a folder, é", "--json").json
    assert (summary["test_vectors"], summary["mismatches"], summary["weak"]) == (450, 0, False)
    assert summary["coverage"] > 0.95
    assert summary["accuracy"] >= 0.97
    assert len(summary["levels"]) == 2
    folder = tmp_path / "a folder, é"
    capacities = json.loads((folder / "chip.json").read_text())["capacities"]
    assert min(capacities["width"], capacities["height"]) >= 2
    best = cli("explore", folder / "network.npz", "--json").json["best"]["reloadable"]
    assert summary["total_mm2"] * summary["clocks_per_vector"] <= 1.5 * best["area_time"]
    assert summary["total_mm2"] == cli("area", folder / "network.npz", "--json").json["total_mm2"]
    report = (folder / "report.html").read_text(encoding="utf-8")
    assert "<svg" in report
    assert "a weak check" not in report


def small_run(tmp_path):
    x = np.random.default_rng(0).normal(size=(40, 2))
    np.savez(tmp_path / "data.npz", x=x, y=x[:, 0] > 0)
    options = ("--codons", 2, "--order", 2, "--epochs", 5, "--simulator", "icarus")
    return "run", tmp_path / "data.npz", *options, "-o", tmp_path / "out"


def test_a_mismatch_exits_1(cli, tmp_path, monkeypatch):
    sound = export_folder.generate

    def broken(*arguments):
        rtl = sound(*arguments)
        for name in rtl.files:
            if "__tile" in name:
                rtl.files[name] = rtl.files[name].replace(" + ", " - ")
        return rtl

    monkeypatch.setattr(export_folder, "generate", broken)
    summary = cli(*small_run(tmp_path), "--json", status=1).json
    assert summary["mismatches"] == summary["vectors"] > 10


def test_a_foreign_report_stops_the_run_before_it_starts(cli, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/report.html").write_text("mine")
    assert "report.html was not written by" in cli(*small_run(tmp_path), status=2).err
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["report.html"]


def test_a_users_own_memory_is_what_gets_checked(cli, tmp_path):
    cli(*small_run(tmp_path))
    ram = tmp_path / "out/rtl/codonmesh__ram.v"
    ram.write_text(ram.read_text().replace("<= write_data", "<= ~write_data"))
    cli(*small_run(tmp_path), status=1)


def test_with_features_the_rows_go_through_the_chip_and_the_accuracy_is_its_own(cli, tmp_path):
    rng, data, folder = np.random.default_rng(0), tmp_path / "rows.csv", tmp_path / "out"
    x = rng.normal(size=(200, 2))
    data.write_text("a,b,label\n" + "".join(f"{a},{b},{int(a > b)}\n" for a, b in x))
    hardware = ("--direct", "--features", 2, "--outputs", "class", "--port", "plain")
    hardware += ("--allow-accuracy-loss",)
    run = cli("run", data, "--luts", 20, "--epochs", 5, *hardware, "-o", folder, "--json").json
    assert run["mismatches"] == 0
    exact, rounded = (
        cli("eval", folder / "network.npz", data, *more, "--json").json
        for more in ((), ("--features", 2))
    )
    assert run["accuracy"] == rounded["held_out_accuracy"] != exact["held_out_accuracy"]
    again = cli("sim", "--rtl", folder, "--inputs", data, "--pauses", 0.3, "--json").json
    assert (again["mismatches"], again["rtl_accuracy"]) == (0, rounded["accuracy"])
    assert (
        "not exported with --features 8"
        in cli("sim", "--rtl", folder, "--direct", "--features", 8, status=2).err
    )
    bench = datasheet.testbench_commands("codonmesh")[0]
    assert (
        "PASS"
        in subprocess.run(bench, shell=True, cwd=folder, capture_output=True, text=True).stdout
    )
