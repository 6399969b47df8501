"""Exporting into a folder that already holds a user's work."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Barrier, BrokenBarrierError

import numpy as np
import pytest

from codonmesh.floorplan.chipfile import load_chip_file
from codonmesh.floorplan.cost import technology_file
from codonmesh.flow.run import run_flow
from codonmesh.flow.train import train, train_memory
from codonmesh.flow.verilog import export_verilog
from codonmesh.model.errors import InputError
from codonmesh.model.netfile import load_network, save_network
from codonmesh.sim import export_folder

SHAPE = ("--cns", 4, "--fan-in", 2, "--order", 2, "--redundancy", 1, "--patterns", 1)
TRAINING = {"codons": 2, "order": 2, "epochs": 5}
RAM = "rtl/codonmesh__ram.v"


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    """The folder of a run, its network with other tables, and one that is larger."""
    work = tmp_path_factory.mktemp("work")
    x = np.random.default_rng(0).normal(size=(40, 2))
    np.savez(work / "data.npz", x=x, y=x[:, 0] > 0)
    run = run_flow(work / "data.npz", work / "run", simulator="icarus", **TRAINING)
    (work / "printed.txt").write_text(repr(run))
    network = run.trained.network
    levels = [replace(level, tables=level.tables[..., ::-1]) for level in network.levels]
    save_network(replace(network, levels=levels), work / "retrained.npz")
    save_network(train(work / "data.npz", **TRAINING | {"codons": 40}).network, work / "larger.npz")
    return work


@pytest.fixture
def folder(work, tmp_path):
    return shutil.copytree(work / "run", tmp_path / "run")


@pytest.fixture
def swapped(folder):
    (folder / RAM).write_text((folder / RAM).read_text().replace("rows", "my_cells"))
    return folder


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_a_run_prints_as_its_command_does(work):
    assert "0 mismatches, under icarus\nCoverage " in (work / "printed.txt").read_text()


def test_forgetting_the_network_changes_nothing(cli, folder):
    before = contents(folder)
    assert "no network was named" in cli("verilog", "-o", folder, status=2).err
    assert contents(folder) == before


def test_another_network_moves_the_earlier_one_and_its_report_aside(cli, work, folder):
    before = contents(folder)
    assert str(folder / "earlier/1") in cli("verilog", work / "retrained.npz", "-o", folder).out
    cli("verilog", work / "larger.npz", "-o", folder)
    moved = ("network.npz", "chip.json", "report.html")
    assert contents(folder / "earlier/1") == {name: before[name] for name in moved}
    assert (folder / "earlier/2/network.npz").read_bytes() == (work / "retrained.npz").read_bytes()
    assert not (folder / "report.html").exists()


def test_a_report_stays_until_it_is_out_of_date(cli, folder):
    report = (folder / "report.html").read_bytes()
    cli("verilog", folder / "network.npz", "-o", folder)
    assert (folder / "report.html").read_bytes() == report
    assert not (folder / "earlier").exists()
    cli("verilog", folder / "network.npz", "--lanes", 2, "-o", folder)
    assert (folder / "earlier/1/report.html").read_bytes() == report


def test_a_shape_can_be_made_again_and_so_only_its_mesh_is_kept(cli, work, tmp_path):
    for shape in (SHAPE, (*SHAPE, "--seed", 1)):
        assert cli("verilog", *shape, "--direct", "-o", tmp_path, "--json").json["earlier"] is None
    assert cli("verilog", *SHAPE, "-o", tmp_path, "--json").json["earlier"] is None
    assert cli("verilog", work / "larger.npz", "-o", tmp_path, "--json").json["chip_changed"]
    assert (tmp_path / "earlier/1/rtl/codonmesh.v").exists()


def test_a_mesh_of_an_earlier_release_can_be_got_back_and_loaded(cli, work, tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "stored/export-0.1.0", tmp_path / "chip")
    before, earlier = contents(folder), folder / "earlier/1"
    out = " ".join(cli("verilog", work / "retrained.npz", "-o", folder).out.split())
    assert "Chip changed" in out and f"--chip {earlier}" in out
    del before[".codonmesh.json"]
    assert contents(earlier) == before
    cli("verilog", earlier / "network.npz", "--chip", earlier, "-o", tmp_path / "again")
    assert (tmp_path / "again/load.hex").read_bytes().split() == before["load.hex"].split()


def test_two_exports_at_once_both_keep_their_networks(work, tmp_path, monkeypatch):
    """Each waits for the other after its look at the folder, for as long as the lock lets it."""
    both, write = Barrier(2), export_folder.write_folder

    def write_together(*arguments, **keywords):
        with suppress(BrokenBarrierError):
            both.wait(3)
        return write(*arguments, **keywords)

    networks, folders = [work / "retrained.npz", work / "run/network.npz"], []
    for network in networks:
        files = contents(export_verilog(network, tmp_path / network.stem).folder)
        del files[".codonmesh.json"]
        folders.append((export_folder.ExportFolder(tmp_path / "chip", "codonmesh"), files))
    monkeypatch.setattr(export_folder, "write_folder", write_together)
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda pair: pair[0].write(pair[1]), folders))
    kept = {path.read_bytes() for path in (tmp_path / "chip").rglob("network.npz")}
    assert kept == {network.read_bytes() for network in networks}


def test_a_retrained_network_gets_a_new_image_for_the_users_own_ram(cli, work, swapped):
    before = contents(swapped)
    for _ in range(2):
        summary = cli("verilog", work / "retrained.npz", "-o", swapped, "--json").json
        assert summary["own_memories"] == [RAM]
    after = contents(swapped)
    assert all(after[name] == before[name] for name in before if name.startswith("rtl/"))
    assert after["load.hex"] != before["load.hex"]
    checked = cli("sim", "--rtl", swapped, "--simulator", "icarus", "--vectors", 3, "--json")
    assert checked.json["mismatches"] == 0


def test_a_ram_that_works_in_a_larger_chip_stays_in_it(cli, work, swapped):
    before = contents(swapped)
    assert "after a simulation" in cli("verilog", work / "larger.npz", "-o", swapped).out
    after = contents(swapped)
    assert after[RAM] == before[RAM]
    assert after["rtl/codonmesh__tile.v"] != before["rtl/codonmesh__tile.v"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--lanes", 1), "in which it fails"),
        (("--direct",), "no use for it"),
        (("--name", "x"), "is 'x' where"),
    ],
)
def test_a_ram_is_never_left_in_a_chip_that_it_does_not_suit(cli, work, swapped, options, cause):
    """This RAM has only as many rows as the first chip needed."""
    chip = load_chip_file(swapped).options.chip
    rows = max(m.depth for m in (chip.lane_memories | chip.pn_memories).values())
    text = (swapped / RAM).read_text()
    (swapped / RAM).write_text(text.replace("[address]", f"[address % {rows}]"))
    before = contents(swapped)
    err = cli("verilog", work / "larger.npz", *options, "-o", swapped, status=2).err
    assert f"{RAM} is your own" in err
    assert cause in err
    assert contents(swapped) == before


def test_forgetting_the_network_spares_a_trained_memory_too(cli, tmp_path):
    train_memory(np.eye(6, dtype=np.uint8), output=tmp_path / "memory.npz", order=2)
    cli("verilog", tmp_path / "memory.npz", "-o", tmp_path / "chip")
    assert "no network was named" in cli("verilog", "-o", tmp_path / "chip", status=2).err


LARGER_RUN = ("--codons", 40, "--order", 2, "--epochs", 5, "--simulator", "icarus")


@pytest.mark.slow
def test_a_run_that_fails_with_the_users_ram_is_a_mismatch_and_loses_nothing(cli, work, folder):
    (folder / RAM).write_text((folder / RAM).read_text().replace("<= write_data", "<= ~write_data"))
    before = contents(folder)
    cli("run", work / "data.npz", *LARGER_RUN, "-o", folder, status=1)
    assert load_network(folder / "network.npz").levels[0].codons == 40
    after = contents(folder)
    assert after[RAM] == before[RAM]
    assert all(after[f"earlier/1/{name}"] == before[name] for name in ("network.npz", "chip.json"))


@pytest.mark.slow
def test_a_network_that_cannot_be_exported_is_saved(cli, work, swapped):
    err = cli("run", work / "data.npz", *LARGER_RUN, "--direct", "-o", swapped, status=2).err
    assert str(swapped / "unexported-1.npz") in err
    assert load_network(swapped / "unexported-1.npz").levels[0].codons == 40


@pytest.mark.slow
def test_a_wrapper_goes_onto_a_new_chip_with_its_models(cli, work, folder, tmp_path):
    """The model has a wait, which only Icarus takes."""
    text = (folder / RAM).read_text()
    model = text.replace("codonmesh__ram", "macro").replace(
        "endmodule", "initial wait (1); endmodule"
    )
    (tmp_path / "macro.v").write_text(model)
    ports = text[: text.index(");")].replace("output reg", "output wire")
    macro = "macro #(WIDTH, DEPTH, ADDRESS) m(clk, write, read, address, write_data, read_data);"
    (folder / RAM).write_text(f"{ports});\n{macro}\nendmodule\n")
    export = ("verilog", work / "larger.npz", "-o", folder, "--simulator", "icarus")
    assert "may need --models" in cli(*export, status=2).err
    assert "after a simulation" in cli(*export, "--models", tmp_path / "macro.v").out


@pytest.mark.slow
def test_an_edited_wrapper_of_macros_keeps_the_files_of_its_technology(cli, tmp_path):
    shape = ("verilog", "--cns", 64, "--fan-in", 16, "--mesh", "1x1", "-o", tmp_path)
    cli(*shape, "--tech", "sky130")
    (tmp_path / RAM).write_text((tmp_path / RAM).read_text() + "// Mine.\n")
    before = contents(tmp_path)
    assert "the same --tech" in cli(*shape, status=2).err
    assert "other macros" in cli(*shape, "--tech", "sg13g2", status=2).err
    assert contents(tmp_path) == before
    assert "in the same chip" in cli(*shape, "--tech", "sky130", "--patterns", 3).out
    after = contents(tmp_path)
    assert all(after[name] == before[name] for name in before if name.startswith(("rtl/", "syn/")))
    assert after["load.hex"] != before["load.hex"]


@pytest.mark.parametrize(
    ("arguments", "keywords"),
    [((np.eye(4), np.arange(4)), {}), (("a.csv", 5), {}), ((), {"name": 5}), ((), {"models": [5]})],
)
def test_a_run_refuses_arguments_of_the_wrong_type(arguments, keywords):
    with pytest.raises(InputError, match=r"`(folder|name|models)` must"):
        run_flow(*arguments, **keywords)


@pytest.mark.slow
def test_a_wrapper_from_before_macros_were_reset_keeps_working_and_is_named(cli, tmp_path):
    tied = (Path(technology_file.__file__).parent / "technologies/sky130.toml").read_text()
    (tmp_path / "tied.toml").write_text(tied.replace('"!reset"', '"1"'))
    folder = tmp_path / "chip"
    export = (
        "verilog",
        "--cns",
        32,
        "--fan-in",
        8,
        "--mesh=1x1",
        "--lanes=1",
        "-o",
        folder,
        "--tech",
    )
    sim = ("sim", "--rtl", folder, "--vectors", 2, "--simulator", "icarus")
    cli(*export, tmp_path / "tied.toml")
    (folder / RAM).write_text(own := (folder / RAM).read_text() + "// Mine, with no rst.\n")
    assert "Not reset" in cli(*export, "sky130").out
    cli(*sim)
    own = own.replace("input wire clk,", "input wire clk, rst,", 1).replace("{1{1'b1}}", "~rst")
    (folder / RAM).write_text(own)
    assert "Not reset" not in cli(*export, "sky130").out
    cli(*sim)
