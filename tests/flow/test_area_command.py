import csv
import re
import subprocess
import sys

import numpy as np
import pytest
from wirings import random_network

from codonmesh.model.metal import direct_metal_area
from codonmesh.model.netfile import save_network

KEYS = "total_mm2 parts_mm2 logic_mm2 direct_metal_mm2 routed_metal_mm2 clocks_per_cycle"


@pytest.fixture
def net(tmp_path):
    save_network(random_network(4), tmp_path / "net.npz")
    return tmp_path / "net.npz"


def test_fan_in_alone_shows_the_mesh_beside_direct_metal_in_both_processes(cli):
    text = cli("area", "--fan-in", 256).out
    header = next(line for line in text.splitlines() if line.startswith("mm²"))
    assert header.split() == ["mm²", "sky130", "1988", "Fraction"]
    for words in ("Tables", "Taps", "State copies", "Routers", "the paper's rule", "4x4 mesh"):
        assert words in text


def test_the_line_on_sharing_is_the_price_with_that_option(cli):
    shared = cli("area", "--fan-in", 128, "--share", 23, "--json").json
    assert f"With --share 23  {shared['total_mm2']:.1f} mm²" in cli("area", "--fan-in", 128).out
    assert shared["um2_per_connection"] * 529 * 128 == pytest.approx(1e6 * shared["total_mm2"])
    assert shared["um2_per_cn"] == pytest.approx(128 * shared["um2_per_connection"])


def test_area_and_explore_give_one_crossover(cli):
    commands = ("area", "area --direct --fan-in 256", "area --lanes 1", "explore --lanes 2")
    texts = [cli(*command.split()).out for command in commands]
    assert (
        len({re.search("Mesh is smaller +(at no fan-in.*past.*)", text)[1] for text in texts}) == 1
    )
    assert "reticle" not in texts[0]


def test_direct_wiring_is_smaller_and_can_be_generated_as_far_as_area_says(cli):
    most = int(re.search(r"can be generated \(up to (\d+)\)", cli("area").out)[1])
    for fan_in in (5, 150, most, most + 1):
        direct = cli("area", "--fan-in", fan_in, "--direct", "--json").json["total_mm2"]
        line = re.search(r"With --direct +(\S+) mm² \(-.*", cli("area", "--fan-in", fan_in).out)
        assert float(line[1]) == pytest.approx(direct, rel=0.005)
        assert ("too large" in line[0]) == (fan_in > most)
    assert re.search(r"smaller +past fan-in 1\d\d, for", cli("area", "--tech", "sg13g2").out)


@pytest.mark.parametrize("style", [[], ["--direct"]])
def test_json_has_the_promised_keys_and_the_parts_add_up(cli, net, style):
    for source in (["--fan-in", 81], [net]):
        found = cli("area", *source, *style, "--tech", "1988", "--json").json
        assert all(found[key] for key in KEYS.split())
        assert found["synthesized_logic_mm2"] is None
        assert sum(found["parts_mm2"].values()) == pytest.approx(found["total_mm2"])
        assert found["routed_metal_mm2"] < found["direct_metal_mm2"]
        if found["closed_form"]:
            assert found["direct_metal_mm2"] == pytest.approx(324 * direct_metal_area(81) / 1e6)


def test_a_billion_connections_are_priced_without_any_heavy_library():
    script = (
        "import sys; from codonmesh.flow.cli.app import app;"
        "app('area --cns 1000000 --fan-in 1024'.split(), standalone_mode=False);"
        "print({'scipy', 'amaranth', 'matplotlib', 'sklearn', 'pyosys'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8")
    assert "1,024,000,000 connections" in done.stdout
    assert re.search(r"1,\d+ dice of at most 26 × 33 mm, from 1\d wafers", done.stdout)
    assert re.search(r"Energy +[\d.]+ mJ per vector.*; [\d.]+ k?W at", done.stdout)
    assert done.stdout.endswith("set()\n")


@pytest.mark.parametrize("tech", ["sky130", "asap7"])
def test_a_formula_is_named_beside_the_figure_and_real_macros_in_the_json(cli, tech):
    (die,) = (line for line in cli("area", "--tech", tech).out.splitlines() if " × " in line)
    found = cli("area", "--tech", tech, "--json").json
    assert ("formula" in die) == found["ram_by_formula"] == (tech == "asap7")
    assert bool(found["memories"][0]["macros"]) == (tech == "sky130")
    assert found["width_mm"] * found["height_mm"] == pytest.approx(found["total_mm2"])


def test_finer_processes_give_smaller_dice(cli):
    names = ("1988", "sky130", "nangate45", "asap7")
    totals = [cli("area", "--tech", name, "--json").json["total_mm2"] for name in names]
    assert all(np.diff(np.log10(totals)) < -0.9)


def test_plot_and_csv_keep_a_users_text_as_text(cli, tmp_path):
    tech = tmp_path / "=1+$\\x$.toml"
    tech.write_text("[cells]\ndff = 10\nnand2 = 3\n[ram]\nbit = 2\n[metal]\npitches = [0.5]\n")
    plot, table = tmp_path / "new" / "a.svg", tmp_path / "a.csv"
    command = ("area", "--tech", tech, "--plot", plot, "--csv", table, "--json")
    total, first = cli(*command).json["total_mm2"], plot.read_bytes()
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert {row["technology"] for row in rows} == {"'=1+$\\x$"}
    parts = [float(row["mm2"]) for row in rows if row["adds_to_die"] == "True"]
    assert sum(parts) == pytest.approx(total)
    cli(*command)
    assert plot.read_bytes() == first


@pytest.mark.parametrize("option", ["--csv", "--plot", "--report"])
def test_a_users_file_is_never_overwritten(cli, tmp_path, option):
    (path := tmp_path / "mine.svg").write_text("mine")
    assert "not an earlier output" in cli("area", option, path, status=2).err
    assert path.read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--tech tsmc", "one of 1988, asap7"),
        ("--liberty nowhere.lib", "nowhere.lib: No such file"),
        ("--dont-use SDF*", "--dont-use applies only with --liberty"),
        ("--direct --spares 2", "--spares does not apply"),
        ("--defects -1", "--defects must be"),
        ("--defects nan", "--defects must be"),
        ("--spares -1", "--spares"),
        ("--cns 10000000000000", "past the limit"),
        ("--cns 100000000 --synth", "past the limit"),
        ("--label x", "applies only to --inputs"),
        ("--plot area.jpg", "must end in"),
        ("--plot a.svg --csv a.svg", "both name"),
        ("net.npz --seed 1", "cannot go with NET"),
    ],
)
def test_bad_options_are_refused(cli, arguments, message):
    assert message in cli("area", *arguments.split(), status=2).err


def test_a_fan_in_below_the_default_order_works_alone(cli):
    assert cli("area", "--fan-in", 2, "--json").json["connections"] == 2 * 256


def test_the_csv_agrees_with_the_json_of_each_technology(cli, tmp_path):
    shape = ("--cns", 2048, "--fan-in", 64)
    text = cli("area", *shape, "--csv", tmp_path / "a.csv").out
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    for tech in ("sky130", "1988"):
        found = cli("area", *shape, "--tech", tech, "--json").json
        own = {row["part"]: row for row in rows if row["technology"] == tech}
        assert float(own["total"]["mm2"]) == found["total_mm2"]
        assert float(own["all_standard_cells"]["mm2"]) == found["cells_mm2"]
        assert own["total"]["ram_by_formula"] == str(tech == "1988")
        assert found["design"] in text
