"""Readings at the port: in the Verilog, in stored exports, and when rounding costs accuracy."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sensors import COLUMNS, write_sensors
from sklearn.datasets import make_classification
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

from codonmesh import (
    ChipOptions,
    InputError,
    Level,
    Network,
    check_rtl,
    export_verilog,
    from_trees,
    load_network,
    predict,
    save_network,
    simulate,
    train,
)
from codonmesh.floorplan.cost.direct_luts import estimate_luts
from codonmesh.floorplan.design import fit
from codonmesh.flow.fpga import build_for_fpga
from codonmesh.hdl.styles import style_of
from codonmesh.model.dataset import from_arrays
from codonmesh.model.encoding.encoder import fit_encoder
from codonmesh.model.encoding.rounding import check_rounding, with_rounding_losses
from codonmesh.model.fixed_point import fixed_point
from codonmesh.model.metadata import to_extras
from codonmesh.sim.export import read_export
from codonmesh.sim.stimulus import default_vectors

STORED = Path(__file__).parents[1] / "stored/direct-0.2.0"


def comparators(cuts):
    """A network whose outputs are its input bits, which compare one column with these `cuts`."""
    encoder = fit_encoder(from_arrays(np.arange(3.0)[:, None]))
    encoder, _ = encoder.with_thresholds(np.zeros(len(cuts), int), np.array(cuts, float))
    level = Level(np.arange(len(cuts)).reshape(-1, 1, 1), np.tile([-1, 0], (len(cuts), 1, 1)))
    return Network(len(cuts), [level], extras=to_extras(encoder=encoder))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("format", "readings", "cuts"),
    [
        ("s12.6", np.arange(-2048, 2048) / 64, [-40, *np.linspace(-0.11, 0.1, 14), 31.99]),
        ("u11", np.arange(2048.0), [-1, *range(2035, 2048)]),
        ("s11", np.arange(-1024.0, 1024), [-1025, -1024, -1, 0, 511.5, 1022]),
    ],
)
def test_the_verilog_is_exact_for_every_reading(format, readings, cuts):
    hardware = ChipOptions(direct=True, features=format)
    found = simulate(
        comparators(cuts), readings[:, None], hardware, simulator="icarus", any_scale=True
    )
    assert np.array_equal(found.result.bits, readings[:, None] > cuts)


@pytest.mark.slow
def test_high_bits_that_no_threshold_needs_cost_next_to_nothing():
    network = comparators(np.linspace(-1.9, 1.9, 40))
    narrow, wide = (
        build_for_fpga(
            network,
            ChipOptions(direct=True, port="plain", features=format),
            family="xilinx",
            allow_accuracy_loss=True,
        )
        for format in ("s8.6", "s32.6")
    )
    assert wide.encoder_luts < 3 * 40, "a comparison of 32 bits takes seven"
    assert estimate_luts(wide.design) < estimate_luts(narrow.design) + 30
    assert wide.design.code_bits < 32


@pytest.mark.slow
def test_formats_go_from_the_command_line_to_a_checked_export(cli, tmp_path):
    data, net, out = write_sensors(tmp_path / "s.csv", 300), tmp_path / "n.npz", tmp_path / "out"
    formats = ("--features", "s24.10", "--feature", f"{COLUMNS[0]}=s20.8", "--feature", "4=16")
    cli("train", data, "--luts", 10, "--epochs", 5, "--missing", -999, *formats, "-o", net)
    cli(
        "verilog",
        net,
        "--direct",
        *formats,
        "--port",
        "axi-lite",
        "--allow-accuracy-loss",
        "-o",
        out,
    )
    codes = [each["code"] for each in json.loads((out / "encoding.json").read_text())["columns"]]
    assert [(each["format"], each["bits"]) for each in codes[:2]] == [("s20.8", 20), ("s24.10", 24)]
    cli("sim", "--rtl", out, "--direct", *formats, "--inputs", data, "--simulator", "icarus")
    cli("sim", "--rtl", out, "--vectors", 50, "--simulator", "icarus")
    assert cli("eval", out, data).out == cli("eval", net, data, *formats).out
    assert "must be like" in cli("eval", net, data, "--feature", "u8", status=2).err
    assert "no column 'x'" in cli("train", data, "--feature", "x=u8", "-o", net, status=2).err


@pytest.mark.slow
def test_an_export_of_0_2_0_keeps_its_scales(cli):
    design, rows = read_export(STORED).design, STORED / "rows.csv"
    assert design.fixed_point.offset[0] != fixed_point(design.network, 5).offset[0]
    assert (
        f"{style_of(design).signature:08x}" in (STORED / "rtl/codonmesh__registers.v").read_text()
    )
    assert style_of(design).signature != style_of(replace(design, scales=None)).signature
    assert not check_rtl(rtl=STORED, simulator="icarus").summary()["mismatches"]
    checked = check_rtl(rtl=STORED, inputs=rows, simulator="icarus").summary()
    assert (checked["mismatches"], checked["rtl_accuracy"]) == (0, 1)
    for source in ([STORED], [STORED / "network.npz", "--features", 5]):
        shown = json.loads(cli("eval", *source, rows, "--json").out)
        assert shown["accuracy"] == 1


def test_an_export_that_has_lost_its_scales_is_refused(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "copy")
    (folder / "encoding.json").write_text("{}")
    with pytest.raises(InputError, match="holds the chip's scales, is missing or damaged"):
        read_export(folder)


def rare_alarm(rows, seed):
    """Most levels are near 20, and one in a hundred is past 2,000."""
    rng = np.random.default_rng(seed)
    level = rng.lognormal(3, 2, rows).round(2)
    is_high = np.log(level + 0.01) + rng.normal(0, 0.3, rows) > 3
    labels = np.where(level > 2000, "alarm", np.where(is_high, "high", "low"))
    return np.column_stack([level, rng.normal(size=rows).round(2)]), labels


@pytest.fixture(scope="module")
def alarm():
    return train(rare_alarm(3000, 0), codons=32, epochs=20).network


def as_stored_by_0_2_0(network):
    added = ("rounding_losses", "encoder_reaching")
    return replace(network, extras={k: v for k, v in network.extras.items() if k not in added})


def needed(network, features):
    with pytest.raises(InputError, match="allow_accuracy_loss") as refusal:
        check_rounding(network, features)
    return re.search(r"it needs ([us\d.]*\d)", str(refusal.value))[1]


def assert_loses_little(network, features, rows):
    check_rounding(network, features)
    exact, found = (predict(network, rows, features=each).summary() for each in (None, features))
    assert found["accuracy"] > exact["accuracy"] - 0.01
    before, after = (np.array(each["confusion"]) for each in (exact, found))
    for axis in (0, 1):
        assert (
            after.diagonal() / after.sum(axis) > before.diagonal() / before.sum(axis) - 0.05
        ).all()


def test_eight_bits_keep_a_rare_alarm(alarm):
    assert_loses_little(alarm, 8, rare_alarm(20_000, 1))


@pytest.mark.parametrize("features", [1, "u8", "s16.6"])
@pytest.mark.parametrize("stored", [lambda network: network, as_stored_by_0_2_0])
def test_a_refusal_names_features_that_do(alarm, stored, features):
    assert_loses_little(stored(alarm), needed(stored(alarm), features), rare_alarm(20_000, 1))


def test_a_format_is_judged_on_the_training_rows_if_it_reaches_every_threshold(alarm):
    x = np.random.default_rng(0).normal(size=(400, 1)) / 4
    network = train((x, x[:, 0] > 0.1), codons=8, epochs=5).network
    with pytest.raises(InputError, match="on the training rows"):
        check_rounding(network, "s8.1")
    with pytest.raises(InputError, match="without its data"):
        check_rounding(alarm, "s8.1")


def test_false_alarms_are_refused_though_the_accuracy_stays():
    x = np.random.default_rng(0).uniform(0, 256, (6000, 1))
    x[:40], x[40:60] = 400, 300
    network = train(
        (x, x[:, 0] > 350), test=(x + 0.01, x[:, 0] > 350), features="u8", codons=8
    ).network
    with pytest.raises(
        InputError, match=r"points of a class's \w+ on the training rows; it needs u9"
    ):
        check_rounding(network, "u8")


def test_an_import_with_far_readings_is_refused_or_right():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(6000, 3)).round(3)
    y = x[:, 0] + rng.normal(0, 0.2, len(x)) > 0
    x[rng.random(len(x)) < 0.01, 0] = 9999
    forest = RandomForestClassifier(8, max_depth=5, random_state=0).fit(x[:2000], y[:2000])
    network = from_trees(forest)
    assert_loses_little(network, needed(network, 4), (x[2000:], y[2000:]))


def test_a_loss_just_past_the_limit_is_refused_and_told_in_full():
    x = np.repeat([0.0, 9.6, 20.0], [494, 12, 494])[:, None]
    labels, network = np.where(x[:, 0] > 9.55, "high", "low"), comparators([9.55])
    network = replace(network, extras={**network.extras, "classes": np.array(["low", "high"])})
    network = with_rounding_losses(network, from_arrays(x, labels), "u8.1", False)
    with pytest.raises(InputError, match=r"costs 1\.2 points of accuracy"):
        check_rounding(network, "u8.1")


@pytest.mark.parametrize("spread", [lambda x: x, lambda x: np.exp(3 * x)])
def test_one_threshold_that_decides_is_not_lost_among_far_ones(spread):
    rng = np.random.default_rng(1)
    x = spread(rng.normal(size=(4000, 3)))
    y = x[:, 0] > np.median(x[:, 0])
    x[rng.random(x.shape) < 0.02] = 9999
    trees = GradientBoostingClassifier(n_estimators=10, random_state=0).fit(x[:2000], y[:2000])
    network = from_trees(trees)
    assert_loses_little(network, needed(network, 8), (x[2000:], y[2000:]))


def test_an_import_that_loses_nothing_is_not_refused():
    x, y = make_classification(6000, 5, n_informative=4, n_redundant=0, flip_y=0.2, random_state=0)
    forest = RandomForestClassifier(5, max_depth=5, random_state=0).fit(x[:2000], y[:2000])
    assert_loses_little(from_trees(forest), 8, (x[2000:], y[2000:]))


def test_an_export_names_the_readings_that_its_port_cannot_take_as_they_are(tmp_path):
    x = np.random.default_rng(0).integers(0, 200, (400, 3)).astype(float)
    x[0, 0], x[1:9, 2] = 256, 255
    network = train((x, x[:, 1] > 99), missing=["255"], codons=8, epochs=3).network

    def facts(features):
        hardware = ChipOptions(direct=True, features=features)
        return export_verilog(network, tmp_path, hardware).facts()

    assert "column '1' went past its format" in facts("u8")["Clamp"]
    assert facts("u8")["Gaps"].startswith("the port takes 255 for a reading")
    assert "Clamp" not in facts("u9")


def test_new_scales_keep_the_earlier_ones(tmp_path):
    first, second = (
        export_verilog(STORED / "network.npz", tmp_path, ChipOptions(direct=True, features=bits))
        for bits in (12, 13)
    )
    assert "Chip changed" not in first.facts() and "scales" in second.facts()["Chip changed"]
    assert read_export(tmp_path / "earlier/1").rtl.files == first.rtl.files


def test_readings_that_were_in_their_format_are_never_refused():
    x = np.random.default_rng(0).integers(-6, 6, (500, 2)) / 16
    y = (16 * x).sum(axis=1) % 3
    forest = RandomForestClassifier(3, max_depth=5, random_state=0).fit(x, y)
    for network in (from_trees(forest), train((x, y), codons=8, epochs=5).network):
        check_rounding(network, "s8.4")
        assert predict(network, x, features="s8.4").summary()["changed_by_rounding"] == 0


@pytest.mark.slow
def test_every_command_that_builds_refuses_unless_it_is_allowed(alarm, cli, tmp_path):
    net, out, coarse = tmp_path / "n.npz", tmp_path / "out", ("--direct", "--features", 1)
    save_network(alarm, net)
    np.savez(tmp_path / "rows.npz", **dict(zip("xy", rare_alarm(600, 0), strict=True)))
    for command in (
        ("verilog", net, "-o", out),
        ("fpga", net),
        ("run", tmp_path / "rows.npz", "--codons", 8, "-o", tmp_path / "run"),
    ):
        assert "--allow-accuracy-loss" in cli(*command, *coarse, status=2).err
    assert not out.exists() and load_network(next(tmp_path.glob("run/**/*.npz"))).inputs
    cli("verilog", net, "-o", out, *coarse, "--allow-accuracy-loss")
    assert fit(alarm, read_export(out).design.options).input_bits == 2


def test_the_default_vectors_tell_each_comparator_from_one_with_a_wrong_gate():
    network = comparators([-1585.5, -498.5, 252.5, 2050.5, 2963.5])
    fixed = fixed_point(network, "s16")
    words = default_vectors(network, None, 4, 0, cycles=10_000, fixed=fixed)
    code = words.astype(bool) ^ (np.arange(16) == 15)

    def at_least(level, wrong=None):
        test = np.ones(len(code), bool)
        for place in range(16):
            is_and = (level >> place & 1) ^ (place == wrong)
            test = code[:, place] & test if is_and else code[:, place] | test
        return test

    for bit, level in enumerate(fixed.level.tolist()):
        assert (at_least(level) == fixed.input_bits(words)[:, bit]).all()
        assert all((at_least(level, wrong) != at_least(level)).any() for wrong in range(16))
