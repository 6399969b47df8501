import json
import re
import shlex
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from benches.host_port import design
from distributed import LocalCluster
from naive import naive_run
from wirings import random_level

from checks import mesh_checks
from codonmesh import Network, price
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.check import check_rtl
from codonmesh.flow.cli.commands.sim import _replay
from codonmesh.flow.verilog import export_verilog
from codonmesh.model.errors import InputError
from codonmesh.model.netfile import network_bytes
from codonmesh.sim import jobs
from codonmesh.sim.export import read_export
from codonmesh.sim.simulate import simulate

NETWORK = design(direct=False).network
INPUTS = mesh_checks.vectors(NETWORK, 9)


def short_classifier(classes, codons, inputs):
    rng = np.random.default_rng(0)
    taps = rng.integers(inputs, size=(1, codons, 4))
    return Network(inputs, [random_level(rng, taps, classes, winners=1)])


@pytest.fixture(scope="module")
def pristine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sim")
    export_verilog(NETWORK, folder / "my chip's", ChipOptions(mesh=(2, 1)))
    np.save(folder / "x.npy", INPUTS)
    return folder


@pytest.fixture
def sim(cli, pristine, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(pristine, tmp_path / "work"))
    return lambda *arguments, **rest: cli("sim", "--rtl", "my chip's", *arguments, **rest)


def test_chosen_vectors_cover_the_tables_and_few_are_called_weak(sim):
    strong = sim("--json").json
    assert (strong["mismatches"], strong["weak"], strong["replay"]) == (0, False, None)
    assert strong["traffic"]["as_predicted"]
    assert sum(strong["phases"].values()) == pytest.approx(1)
    assert strong["phases"]["computing"] == pytest.approx(strong["utilisation"])
    assert "WEAK" in sim("--vectors", 1).out


def test_the_output_holds_what_the_rtl_gave(sim):
    sim("--inputs", "x.npy", "--only", "2-4", "--pauses", 0.3, "-o", "out.npz")
    with np.load("out.npz") as saved:
        rows = zip(*(saved[key].tolist() for key in ("bits", "sums", "cycles")), strict=True)
        assert list(rows) == [naive_run(NETWORK, vector) for vector in INPUTS[2:5]]


def test_parts_on_cores_or_on_a_cluster_give_the_figures_of_one_run(sim, monkeypatch):
    monkeypatch.setattr("codonmesh.sim.driver.mesh.MeshDriver.cycle_seconds", lambda *_: 1)
    job_counts, real = [], jobs.run_parallel
    monkeypatch.setattr(
        "codonmesh.sim.simulate.run_parallel",
        lambda *given: job_counts.append(len(given[4])) or real(*given),
    )

    def figures(*arguments):
        summary = sim("--inputs", "x.npy", "--json", *arguments).json
        return {key: value for key, value in summary.items() if not key.endswith("seconds")}

    whole = figures("--jobs", 1)
    assert figures("--jobs", 3) == whole
    with LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        assert figures("--scheduler", cluster.scheduler_address) == whole
    assert job_counts == [3, 9]


@pytest.mark.parametrize(("codons", "lanes"), [(16, 8), (5, 1)])
def test_a_long_stream_of_very_short_vectors_takes_the_predicted_clocks(codons, lanes):
    network, hardware = short_classifier(10, codons, 60), ChipOptions("1x1", lanes)
    inputs = mesh_checks.vectors(network, 120)
    run = simulate(network, inputs, hardware, simulator="icarus")
    predicted = price(network, hardware, inputs=inputs).clocks_per_cycle
    assert predicted == pytest.approx(run.clocks / len(inputs), rel=0.05)


def test_a_mismatch_prints_a_command_that_replays_it(sim, cli, tmp_path):
    tile = tmp_path / "work/my chip's/rtl/codonmesh__tile__pn__selector.v"
    tile.write_text(tile.read_text().replace(" >= ", " < "))
    arguments = ("--inputs", "x.npy", "--simulator", "icarus", "--only", "3-4", "--json")
    failed = sim(*arguments, status=1).json
    assert failed["fault"].startswith("vector 3, network update 1, level 0, CN ")
    replay = shlex.split(failed["replay"])[1:]
    again = cli(*replay, "--vcd", "waves.vcd", "--json", status=1).json
    assert (again["vectors"], again["first_mismatch"]) == (1, failed["first_mismatch"])
    assert "s_axis_tdata" in (tmp_path / "work/waves.vcd").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--simulator", "vcs"], "one of builtin"),
        (["--vcd", "x.npy"], "not an earlier output"),
        (["--vcd", "a", "-o", "a"], "both"),
        (["--vcd", "a", "--jobs", 2], "one unbroken run"),
        (["--only", "last"], "like 7 or 4-7"),
        (["--inputs", "x.npy", "--only", 9], "vectors 0 to 8"),
        (["--inputs", "x.npy", "--vectors", 2], "does not apply"),
        (["--vectors", 0], "at least 1"),
        (["--vectors", 10**12], "past the limit"),
        (["--pauses", 1], "below 1"),
        (["--label", "y"], "only to --inputs"),
        (["--jobs", 0], "at least 1"),
        (["--models", "nowhere.v"], "--models: nowhere.v is neither"),
    ],
)
def test_bad_options_get_a_short_message(sim, arguments, message):
    assert message in sim(*arguments, status=2).err
    assert np.array_equal(np.load("x.npy"), INPUTS)


RAM = Path("my chip's/rtl/codonmesh__ram.v")


def break_ram(path):
    assert "<= write_data" in path.read_text()
    path.write_text(path.read_text().replace("<= write_data", "<= ~write_data"))


def test_an_edit_to_an_included_file_is_not_hidden_by_the_cache(sim):
    moved = RAM.rename("my ram.v").resolve()
    RAM.write_text(f'`include "{moved}"\n')
    assert sim("--inputs", "x.npy", "--json").json["one_pass"]
    break_ram(moved)
    sim("--inputs", "x.npy", status=1)


def test_models_are_read_and_named_in_the_replay(sim):
    Path("macros").mkdir()
    moved = RAM.rename("macros/ram.v")
    arguments = ("--inputs", "x.npy", "--only", 0, "--simulator", "icarus")
    assert "codonmesh__ram" in sim(*arguments, status=2).err
    sim(*arguments, "--models", "macros")
    break_ram(moved)
    assert "--models macros/ram.v" in sim(*arguments, "--models", moved, status=1).out


def test_a_damaged_load_image_is_bad_input_and_no_mismatch(sim):
    image = Path("my chip's/load.hex")
    lines = image.read_text().split()
    image.write_text("\n".join(lines[:9] + lines[10:]))
    assert "load image is damaged" in sim(status=2).err


TOP = Path("my chip's/rtl/codonmesh.v")
BRIEFLY = ("--inputs", "x.npy", "--only", 0, "--simulator")


def edit(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text())
    assert count
    path.write_text(text)


def drop_keys(path, *keys):
    """Make a chip.json as release 0.1.0 wrote it."""
    path.write_text(
        json.dumps({k: v for k, v in json.loads(path.read_text()).items() if k not in keys})
    )


@pytest.mark.slow
@pytest.mark.parametrize("simulator", ["icarus", "builtin"])
def test_tready_in_reset_fails_a_new_export_and_gets_advice_in_an_old_one(sim, simulator):
    edit(TOP, r"(assign s_axis_tready = .*);", r"\1 | rst;")
    assert "not low in reset" in sim(*BRIEFLY, simulator, status=1).out
    drop_keys(Path("my chip's/chip.json"), "quiet_in_reset", "network_sha256")
    assert "export again" in sim(*BRIEFLY, simulator).out


@pytest.mark.slow
def test_a_wrong_activity_port_is_a_mismatch(sim):
    edit(Path("my chip's/rtl/codonmesh__row.v"), r"assign activity = .*;", "assign activity = 0;")
    assert "`activity` shows 0 words" in sim(*BRIEFLY, "icarus", status=1).out


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ('always @(posedge clk) if (write) $error("too hot");', r"codonmesh__ram\.v:\d+: too hot"),
        ('always @(posedge clk) if (write) $fatal(1, "too hot");', "too hot"),
        ("initial #100 $finish;", r"ended early, as after a \$finish\n$"),
        ('endmodule\n`include "gone.vh"\nmodule unused;', r"file gone\.vh not found"),
    ],
)
def test_what_icarus_would_pass_over_is_an_error(sim, statement, message):
    edit(RAM, "endmodule", f"{statement}\nendmodule")
    assert re.search(message, sim(*BRIEFLY, "icarus", status=2).err)


@pytest.mark.parametrize("old", [False, True])
@pytest.mark.parametrize("direct", [False, True])
def test_a_swapped_network_is_not_blamed_on_the_rtl(cli, tmp_path, direct, old):
    export_verilog(NETWORK, tmp_path, ChipOptions(direct=direct))
    if old:
        drop_keys(tmp_path / "chip.json", "quiet_in_reset", "network_sha256")
    levels = [replace(level, tables=level.tables[..., ::-1]) for level in NETWORK.levels]
    (tmp_path / "network.npz").write_bytes(network_bytes(replace(NETWORK, levels=levels)))
    assert "export the network again" in cli("sim", "--rtl", tmp_path, status=2).err
    if not old:
        cli("verilog", tmp_path / "network.npz", *["--direct"] * direct, "-o", tmp_path)
        assert np.array_equal(
            read_export(tmp_path).design.network.levels[0].tables, levels[0].tables
        )


def test_models_must_be_paths(pristine):
    with pytest.raises(InputError, match="`models` must hold paths, not int"):
        check_rtl(rtl=pristine / "my chip's", models=[5])


def test_a_failure_to_import_is_not_called_a_mismatch(sim, monkeypatch):
    monkeypatch.setitem(sys.modules, "codonmesh.flow.cli.app", None)
    assert "could not be loaded" in sim(status=2).err


@pytest.mark.parametrize("error", [KeyError("x"), EOFError(), SystemExit(1)])
def test_an_unexpected_exception_is_not_called_a_mismatch(sim, monkeypatch, error):
    def fail(*_):
        raise error

    monkeypatch.setattr("codonmesh.flow.check.read_export", fail)
    assert "not in the RTL" in sim(status=2).err


def test_a_replay_spells_a_mesh_as_the_command_line_does():
    given = {"mesh": (3, 2), "dead": ((1, 0), (2, 1))}
    replay = _replay(None, given, {"first_mismatch": None})
    assert replay == "codonmesh sim --mesh 3x2 --dead 1,0 --dead 2,1"
