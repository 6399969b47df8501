"""The exported C driver: compiled strictly, run against the Verilog, and compared with `eval`."""

import ctypes
import os
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from c_programs import COMPILERS, STRICT, make, run_program
from sensors import CLASSES, COLUMNS, MODES, write_sensors

from checks.samples import random_network
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.data import load_inputs
from codonmesh.flow.predict import predict
from codonmesh.flow.train import train
from codonmesh.flow.verilog import export_verilog
from codonmesh.model.dataset import Dataset
from codonmesh.model.evaluate import evaluate
from codonmesh.model.fixed_point import fixed_point
from codonmesh.model.metadata import metadata_of
from codonmesh.sim import c_driver
from codonmesh.sim.c_driver import literals

AXI_MESH = ChipOptions(mesh=(2, 1), port="axi-lite")
AXI_DIRECT = ChipOptions(direct=True, port="axi-lite")


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    data = write_sensors(tmp_path_factory.mktemp("data") / "sensors.csv", 300)
    return train(data, luts=10, epochs=5, thresholds=4, missing=["-999"]).network


@pytest.fixture(scope="module")
def direct(network, tmp_path_factory):
    return export_verilog(network, tmp_path_factory.mktemp("a user's folder"), AXI_DIRECT).folder


def library(folder):
    """The driver alone, which must link with no library at all."""
    command = [*STRICT, "-shared", "-fPIC", "-nostdlib", "-Wl,--no-undefined", "-o", "driver.so"]
    subprocess.run(
        [*command, "-fno-stack-protector", "driver/codonmesh_driver.c"], cwd=folder, check=True
    )
    return ctypes.CDLL(folder / "driver.so")


def encode_in_c(folder, rows, bits, function="codonmesh_encode", kind=np.float64):
    encode, words = library(folder)[function], np.ones((len(rows), -(-bits // 32)), "<u4")
    for row, out in zip(np.ascontiguousarray(rows, kind), words, strict=True):
        encode(ctypes.c_void_p(row.ctypes.data), ctypes.c_void_p(out.ctypes.data))
    return np.unpackbits(words.view(np.uint8), axis=1, count=bits, bitorder="little")


def test_a_mesh_gives_evals_classes_through_the_registers(network, tmp_path):
    export_verilog(network, tmp_path, AXI_MESH)
    data = write_sensors(tmp_path / "new rows.csv", 12, 1, [*MODES, "IDLE", "never seen"])
    assert make(tmp_path, "check", f"DATA={data}") == "PASS: 0 of 12 rows differ from the model\n"


def test_direct_wiring_prints_evals_classes(network, direct, tmp_path):
    data = write_sensors(tmp_path / "new.csv", 150, 2, [*MODES, "IDLE", "never seen"])
    wanted = predict(network, data).predicted.tolist()
    assert len(set(wanted)) > 3
    assert make(direct, "run", f"DATA={data}") == "".join(f"{name}\n" for name in wanted)


def test_the_check_fails_if_the_verilog_or_the_driver_is_wrong(direct, tmp_path):
    assert make(direct).startswith("PASS: 0 of 32 rows")
    for name, right, wrong, message in [
        ("rtl/codonmesh__registers.v", "? s_axi_wdata", "? ~s_axi_wdata", "FAIL"),
        ("driver/codonmesh_driver.c", "> value", ">= value", "FAIL"),
        ("rtl/codonmesh__registers.v", "at_signature ? ", "at_signature ? ~", "not the one"),
    ]:
        folder = shutil.copytree(direct, tmp_path / str(len(wrong)))
        (folder / name).write_text((folder / name).read_text().replace(right, wrong))
        assert message in make(folder, status=2)


def test_names_stay_text(direct):
    driver = library(direct)
    names = (ctypes.c_char_p * len(CLASSES)).in_dll(driver, "codonmesh_class_names")
    assert sorted(name.decode() for name in names) == sorted(CLASSES)
    known = [driver.codonmesh_category(ctypes.c_size_t(2), mode.encode()) for mode in MODES]
    assert sorted(known) == [-1, 0, 1, 2, 3]
    for typed, index in {" IDLE.\t": known[0], "idl": -1, "idle x": -1, "": -1}.items():
        assert driver.codonmesh_category(ctypes.c_size_t(2), typed.encode()) == index
    assert "`-999` has no value" in (direct / "DATASHEET.md").read_text()
    for path in direct.glob("**/*"):
        if path.suffix in (".v", ".core", ".sdc", ".h") or path.name == "Makefile":
            assert not any(name in path.read_text() for name in COLUMNS[:4]), path


def rows_round_every_threshold(encoder, rng):
    columns = []
    for column in range(encoder.width):
        cuts = encoder.threshold[encoder.source == column]
        near = [cuts, *(np.nextafter(cuts, way) for way in (-np.inf, np.inf))]
        values = np.concatenate([*near, [np.nan, np.inf, -np.inf, 1e300, 0]])
        columns.append(rng.choice([0, 1, 2, 3, 4, np.nan] if encoder.text[column] else values, 400))
    words = {at: [*encoder.words(at), "new"] for at in np.flatnonzero(encoder.text).tolist()}
    return Dataset(np.column_stack(columns), categories=words)


def test_the_encoder_gives_the_models_bits(network, direct):
    encoder = metadata_of(network).encoder
    dataset = rows_round_every_threshold(encoder, np.random.default_rng(0))
    assert np.array_equal(
        encode_in_c(direct, dataset.values, network.inputs), encoder.encode(dataset)
    )


@pytest.mark.parametrize(
    "interface",
    [
        {"features": 3, "outputs": "class", "port": "axi-lite"},
        {"features": 8, "port": "plain", "latency": 2},
        {"features": {"*": "s16.6", COLUMNS[1]: "u32.3", COLUMNS[3]: 9}},
    ],
    ids=str,
)
def test_with_features_rows_are_scaled_as_the_model_does(network, interface, tmp_path):
    export_verilog(
        network, tmp_path, ChipOptions(direct=True, **interface), allow_accuracy_loss=True
    )
    fixed = fixed_point(network, interface["features"])
    dataset = rows_round_every_threshold(fixed.encoder, np.random.default_rng(0))
    numbers = ~fixed.encoder.text
    steps = np.random.default_rng(0).integers(fixed.least - 2, fixed.most + 3, (200, 5))[:, numbers]
    dataset.values[:200, numbers] = fixed.offset[numbers] + steps * fixed.step[numbers]
    found = encode_in_c(tmp_path, dataset.values, fixed.word_bits)
    assert np.array_equal(found, fixed.encode(dataset))
    data = write_sensors(tmp_path / "new.csv", 60, 3, [*MODES, "never seen"])
    assert make(tmp_path).startswith("PASS")
    assert make(tmp_path, "check", f"DATA={data}").startswith("PASS: 0 of 60 rows")


def test_pictures_are_encoded_as_eval_does(tmp_path):
    rng = np.random.default_rng(0)
    shades = rng.integers(200, size=(60, 1, 1, 3)) + rng.integers(50, size=(60, 6, 6, 3))
    pictures, labels = shades.astype(np.uint8), shades[:, 0, 0, 0] > 120
    network = train((pictures, labels), luts=4, epochs=1).network
    assert metadata_of(network).encoder.image.tolist() == [6, 6, 3]
    export_verilog(network, tmp_path, AXI_DIRECT)
    found = encode_in_c(tmp_path, pictures.reshape(60, -1), network.inputs)
    assert np.array_equal(found, load_inputs(pictures, network).bits)
    assert "PASS" in make(tmp_path)


@pytest.mark.parametrize(
    "hardware", [ChipOptions(mesh=(2, 1), lanes=2), ChipOptions(direct=True)], ids=repr
)
def test_with_no_encoder_bits_go_in_and_bits_sums_and_cycles_come_out(hardware, tmp_path):
    network = random_network(np.random.default_rng(11), most_cns=50, most_order=2)
    export_verilog(network, tmp_path, hardware)
    shown = run_program(
        tmp_path,
        """uint32_t in[CODONMESH_INPUT_WORDS], out[CODONMESH_OUTPUT_WORDS];
        int32_t sums[CODONMESH_OUTPUTS];
        for (int at = 0; at < CODONMESH_INPUT_WORDS; at++) in[at] = 0x9e3779b9;
        printf("%d ", codonmesh_load(&chip));
        printf("%d ", codonmesh_run(&chip, in, out, sums));
        for (int cn = 0; cn < CODONMESH_OUTPUTS; cn++)
            printf("%u %d ", out[cn / 32] >> cn % 32 & 1, sums[cn]);""",
    )
    model = evaluate(network, [[0x9E3779B9 >> at % 32 & 1 for at in range(network.inputs)]])
    assert model.sums.min() < 0
    each = np.column_stack([model.bits[0], model.sums[0]]).ravel().tolist()
    assert list(map(int, shown.split())) == [0, model.cycles[0], *each]


def test_a_long_image_is_read_from_its_file_and_sums_choose_the_class(
    network, tmp_path, monkeypatch
):
    monkeypatch.setattr(c_driver, "MOST_IMAGE_WORDS", 10)
    monkeypatch.setattr(c_driver.examples, "_MOST_ROWS", 6)
    no_winner = replace(network, levels=[replace(level, winners=0) for level in network.levels])
    export_verilog(no_winner, tmp_path, ChipOptions(mesh=(1, 1)), name="other")
    assert "other_load(" not in (tmp_path / "driver/other_driver.c").read_text()
    assert make(tmp_path).startswith("PASS: 0 of 6 rows")


def test_a_dead_chip_times_out_and_a_mesh_says_that_it_is_not_loaded(network, tmp_path):
    export_verilog(network, tmp_path, AXI_MESH)
    classify = "puts(codonmesh_error_text(codonmesh_classify(&chip, (double[5]){0})));"
    dead = """uint32_t registers[8] = {0};
        chip = codonmesh_at((uintptr_t)registers);
        puts(codonmesh_error_text(codonmesh_load(&chip)));"""
    stuck, absent = (f"registers[2] = {status}; {classify}" for status in (1, "UINT32_MAX"))
    assert run_program(tmp_path, classify + dead + classify + stuck + absent).splitlines() == [
        "the chip holds no network",
        "what is there is not such a chip",
        *["the chip did not answer in time"] * 2,
        "what is there is not such a chip",
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: "\ufeff" + text.replace("\r\n", "\r\n \r\n", 1).rstrip(), "PASS"),
        (
            lambda text: text.replace("mode", "gear"),
            "line 1: no column between commas is named mode",
        ),
        (lambda text: text + "1,2\r\n", "has not as many cells"),
        (lambda text: text + "5 kg,1,idle,1,1\r\n", "not a plain number: 5 kg"),
        (lambda text: text + '"5', "never closed"),
    ],
)
def test_the_example_reads_a_saved_file_or_says_why_not(direct, tmp_path, change, message):
    rows = (direct / "driver/example/rows.csv").read_bytes().decode()
    (tmp_path / "rows.csv").write_bytes(change(rows).encode())
    if not (direct / "driver/build/program").exists():
        make(direct, "program")
    command = ["build/program", tmp_path / "rows.csv", "example/expected.csv"]
    done = subprocess.run(command, cwd=direct / "driver", capture_output=True, text=True)
    assert message in done.stdout + done.stderr
    assert done.returncode == (0 if message == "PASS" else 2)


def test_every_class_gets_a_constant_of_its_own():
    assert len(set(literals.names(["1", "日本", "-1", "a b", "A_B", "a b  3", "", "6"]))) == 8
    assert literals.names(["-1", "A+", "<=50K", "a-b"]) == ["MINUS_1", "A_PLUS", "LE_50K", "A_B"]


def test_a_late_answer_is_not_taken_for_the_next_rows(network, direct):
    rows = "{30, 1, 3, 1, 1}", "{10, 0, 0, 1, 1}"
    show = 'printf("%d ", (int)codonmesh_classify(&chip, (double[5]){}));'.format
    body = f"codonmesh_load(&chip); {show(rows[0])} {show(rows[1])} chip.patience = 1;"
    body += f"{show(rows[0])} chip.patience = 0; {show(rows[1])}"
    first, second, timeout, again = run_program(direct, body).split()
    assert first != second and (timeout, again) == ("-1", second)


@pytest.mark.parametrize("features", [None, 5, "s16.6", {"*": "s32.8", COLUMNS[0]: 7}], ids=str)
def test_readings_give_the_models_bits_with_no_floating_point(network, features, tmp_path):
    hardware = ChipOptions(direct=True, features=features)
    fixed = export_verilog(network, tmp_path, hardware, allow_accuracy_loss=True).design.fixed_point
    encoder, rng = metadata_of(network).encoder, np.random.default_rng(0)
    step = np.array([each.step if each else 1 for each in fixed.formats] if fixed else 1)
    dataset = rows_round_every_threshold(encoder, rng)
    readings = np.floor(dataset.values.clip(-400, 400) / step)
    readings += rng.integers(-1, 2, readings.shape) * ~encoder.text
    dataset.values[:] = readings * step
    kind = np.int64 if isinstance(features, dict) else np.int32
    gaps = np.where(encoder.text | (rng.random((400, 1)) < 0.5), np.iinfo(kind).min, -999 / step)
    readings = np.where(np.isnan(readings), gaps, readings)
    bits = fixed.word_bits if fixed else network.inputs
    found = encode_in_c(tmp_path, readings, bits, "codonmesh_encode_readings", kind)
    if not fixed:
        assert np.array_equal(found, encoder.encode(dataset))
        return
    found, is_exact = fixed.input_bits(found), np.array([*map(bool, fixed.formats)])[encoder.source]
    assert np.array_equal(found, fixed.input_bits(fixed.encode(dataset)))
    assert np.array_equal(found[:, is_exact], encoder.encode(dataset)[:, is_exact])


PROGRAM = """#include "codonmesh_driver.h"
int main(void) {
    static const codonmesh_reading row[CODONMESH_COLUMNS] = {1, CODONMESH_GAP};
    static codonmesh_chip chip;
    const bool is_text = codonmesh_columns[2].kind == CODONMESH_TEXT;
#if CODONMESH_LEARNS
    static uint32_t state[CODONMESH_STATE_WORDS];
    static codonmesh_fault fault;
    if (codonmesh_test_memories(&chip, &fault, 1) || codonmesh_save(&chip, state)) return 1;
    if (codonmesh_resume(&chip)) return codonmesh_restore(&chip, state, CODONMESH_STATE_WORDS);
#endif
    if (codonmesh_teach_readings(&chip, row, 1) == CODONMESH_CANNOT_LEARN) return 1;
    return codonmesh_load(&chip) + (int)codonmesh_classify_readings(&chip, row) + is_text;
}
"""


@pytest.mark.parametrize(
    "hardware",
    [
        replace(AXI_MESH, learning=True),
        ChipOptions(direct=True, features={"*": "s16.6", COLUMNS[0]: 7}),
        ChipOptions(direct=True, features="u32", outputs="class", port="axi-lite"),
    ],
    ids=lambda hardware: hardware.style + hardware.port,
)
def test_it_builds_for_small_processors_and_as_cpp(network, hardware, tmp_path):
    export_verilog(network, tmp_path, hardware, allow_accuracy_loss=True)
    (tmp_path / "driver/mine.c").write_text(PROGRAM)
    for compiler in COMPILERS:
        command = [*compiler, *STRICT[2:6], "-o", "program", "mine.c", "codonmesh_driver.c"]
        subprocess.run(command, cwd=tmp_path / "driver", check=True)
        symbols = subprocess.check_output(
            ["readelf", "-sW", tmp_path / "driver/program"], text=True
        )
        assert not re.search(r"__\w+[sd]f[23]|__fp_", symbols), compiler


@pytest.mark.parametrize(
    "flag",
    ["-ffast-math", "-ffinite-math-only", "-freciprocal-math", "-fsingle-precision-constant"],
)
def test_doubles_do_not_compile_with_inexact_arithmetic(direct, flag):
    command = ["gcc", flag, "-fsyntax-only", direct / "driver/codonmesh_driver.c"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode and re.search("exact arithmetic|must_be_doubles", done.stderr)


def test_make_builds_again_with_other_models_however_old(network, tmp_path):
    export_verilog(network, tmp_path, AXI_DIRECT)
    sound = shutil.move(tmp_path / "rtl/codonmesh__registers.v", tmp_path / "sound.v")
    (tmp_path / "broken.v").write_text(sound.read_text().replace("? s_axi_wdata", "? ~s_axi_wdata"))
    os.utime(tmp_path / "broken.v", (0, 0))
    assert make(tmp_path, "MODELS=../sound.v").startswith("PASS")
    built = (tmp_path / "driver/build/icarus").stat().st_mtime_ns
    assert make(tmp_path, "MODELS=../sound.v").startswith("PASS")
    assert (tmp_path / "driver/build/icarus").stat().st_mtime_ns == built
    assert "FAIL" in make(tmp_path, "MODELS=../broken.v", status=2)
