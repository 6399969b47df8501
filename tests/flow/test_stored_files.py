"""Files that a release wrote keep working. Never regenerate `tests/stored`; add a folder to it."""

from pathlib import Path

import pytest

from codonmesh.floorplan.chipfile import load_chip_file
from codonmesh.floorplan.options import ChipOptions
from codonmesh.hdl.image import load_image
from codonmesh.model.netfile import load_network
from codonmesh.sim.driver import driver_for

STORED = Path(__file__).parents[1] / "stored"
FOLDERS = sorted(STORED.glob("format-*"))
EXPORTS = sorted(STORED.glob("export-*"))
DATA = STORED / "format-1/data.csv"


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda path: path.name)
def test_a_stored_network_gives_the_same_predictions(cli, folder, tmp_path):
    cli("eval", folder / "network.npz", folder / "data.csv", "-o", tmp_path / "new.csv")
    assert (tmp_path / "new.csv").read_text() == (folder / "predictions.csv").read_text()


@pytest.mark.parametrize("folder", FOLDERS + EXPORTS, ids=lambda path: path.name)
def test_a_stored_chip_gets_the_same_load_image(folder):
    design = load_chip_file(folder).design(load_network(folder / "network.npz"))
    assert load_image(design).to_hex().split() == (folder / "load.hex").read_bytes().split()


@pytest.mark.slow
@pytest.mark.parametrize("folder", EXPORTS, ids=lambda path: path.name)
def test_a_stored_export_passes_in_the_predicted_clocks(cli, folder):
    run = cli("sim", "--rtl", folder, "--inputs", DATA, "--simulator", "icarus", "--json").json
    assert (run["mismatches"], run["traffic"]["as_predicted"]) == (0, True)
    area = cli("area", folder / "network.npz", "--chip", folder, "--inputs", DATA, "--json").json
    assert area["clocks_per_cycle"] == pytest.approx(run["clocks_per_vector"], rel=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("folder", EXPORTS, ids=lambda path: path.name)
def test_stored_verilog_runs_the_image_of_a_network_trained_today(cli, folder, tmp_path):
    shape = ["--hidden", 12, "--codons", 2, "--output-codons", 6, "--order", 3, "--share", 2]
    cli("train", DATA, *shape, "--seed", 5, "-o", tmp_path / "new.npz")
    new = tmp_path / "new"
    cli("verilog", tmp_path / "new.npz", "--chip", folder / "chip.json", "-o", new)
    assert (new / "load.hex").read_bytes() != (folder / "load.hex").read_bytes()
    driver = driver_for(load_chip_file(folder).design(load_network(folder / "network.npz")))
    again = driver.for_network(load_network(tmp_path / "new.npz"), ChipOptions())
    assert again.load.to_hex() == (new / "load.hex").read_bytes()
    run = cli("sim", "--rtl", folder, tmp_path / "new.npz", "--simulator", "icarus", "--json").json
    assert run["mismatches"] == 0
