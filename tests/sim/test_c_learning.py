"""The C driver of a chip that learns, against the Verilog and the model."""

import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from c_programs import COMPILERS, STRICT, make, run_program
from sensors import write_sensors

from codonmesh.floorplan.design import fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.train import train
from codonmesh.flow.verilog import export_verilog
from codonmesh.hdl.learning import dumped_tables
from codonmesh.model.dataset import Dataset
from codonmesh.model.evaluate import evaluate
from codonmesh.model.learning.defaults import ready_to_learn
from codonmesh.model.learning.rule import teach
from codonmesh.model.memory import store
from codonmesh.model.metadata import metadata_of
from codonmesh.model.network import Level, Network
from codonmesh.sim import c_driver

STREAM = ChipOptions((1, 1), 1, learning=True)
AXI = replace(STREAM, port="axi-lite")
PRINT = '#define P(call) printf("%ld ", (long)(call));\n'


def small(cns=3, seed=0, winners=1, **extras):
    rng = np.random.default_rng(seed)
    taps, tables = rng.integers(6, size=(cns, 4, 2)), rng.integers(-3, 4, (cns, 4, 4))
    return Network(6, [Level(taps, tables, winners=winners)], extras=extras)


def numbers(folder, body):
    return list(map(int, run_program(folder, f"\n{PRINT}{body}").split()))


@pytest.fixture(scope="module")
def sensors(tmp_path_factory):
    data = write_sensors(tmp_path_factory.mktemp("data") / "sensors.csv", 200)
    return train(data, codons=4, order=2, epochs=2, thresholds=2, missing=["-999"]).network


def with_level(sensors, cns, winners):
    """The sensors' encoder, with another number of classes."""
    extras = {key: array for key, array in sensors.extras.items() if key != "classes"}
    return replace(small(cns, winners=winners), inputs=sensors.inputs, extras=extras)


@pytest.mark.parametrize("kind", ["memory", "vectors", "rows", "lone", "thresholds", "long image"])
def test_the_example_teaches_saves_and_restores(kind, sensors, tmp_path, monkeypatch):
    network, hardware = {
        "memory": lambda: (store(np.eye(6)[:2] + np.eye(6)[2:4], order=2, codons=2), STREAM),
        "vectors": lambda: (small(), replace(AXI, mesh=(2, 1), lanes=2)),
        "rows": lambda: (ready_to_learn(sensors, bits=3, margin=4, move_one_in=2), STREAM),
        "lone": lambda: (with_level(sensors, 1, 0), STREAM),
        "thresholds": lambda: (with_level(sensors, 3, 0), STREAM),
        "long image": lambda: (small(), STREAM),
    }[kind]()
    monkeypatch.setattr("codonmesh.sim.c_driver.examples._MOST_ROWS", 6)
    if kind == "long image":
        monkeypatch.setattr(c_driver, "MOST_IMAGE_WORDS", 8)
    export_verilog(network, tmp_path, hardware)
    assert make(tmp_path, "learn").count("PASS: the tables equal the model's after 6 lessons") == 3
    if kind == "memory":
        for compiler in COMPILERS:
            command = [*compiler, *STRICT[2:6], "-c", "codonmesh_driver.c"]
            subprocess.run(command, cwd=tmp_path / "driver", check=True)
        lessons = tmp_path / "driver/example/lessons.csv"
        lessons.write_text(lessons.read_text().replace("0", "1"))
        assert "FAIL: the tables differ" in make(tmp_path, "learn", status=2)


def test_readings_teach_what_the_model_learns(sensors, tmp_path):
    design = export_verilog(sensors, tmp_path, AXI).design
    encoder, rng = metadata_of(sensors).encoder, np.random.default_rng(0)
    rows = np.rint(encoder.fill * rng.uniform(0.5, 1.5, (8, encoder.width))) * ~encoder.text
    labels = rng.integers(sensors.outputs, size=8)
    words = {at: encoder.words(at) for at in np.flatnonzero(encoder.text).tolist()}
    taught = teach(design.network, encoder.encode(Dataset(rows, categories=words)), labels)
    calls = "".join(
        f"P(codonmesh_teach_readings(&chip, (codonmesh_reading[]){{{str(row)[1:-1]}}}, {label}))"
        for row, label in zip(rows.astype(int).tolist(), labels, strict=True)
    )
    found = numbers(
        tmp_path,
        f"static uint32_t state[CODONMESH_STATE_WORDS]; codonmesh_load(&chip); {calls}"
        "codonmesh_save(&chip, state);"
        "for (uint32_t at = 4; at < CODONMESH_STATE_WORDS - 1; at++) P(state[at])",
    )
    assert found[:8] == taught.updated.tolist() and any(found[:8]) and found[-1] == 8
    tables = dumped_tables(design, [np.array(found[8:-1], np.uint32)])
    assert np.array_equal(tables, taught.network.levels[-1].tables)


SET_UP = """
enum { WORDS = CODONMESH_STATE_WORDS };
static uint32_t state[WORDS], later[WORDS];
uint32_t inputs[] = {5}, outputs[1], count = 0;
int32_t sums[CODONMESH_OUTPUTS];
(void)inputs, (void)outputs, (void)count, (void)sums, (void)later, (void)state;
"""


@pytest.mark.parametrize("hardware", [STREAM, AXI], ids=lambda hardware: hardware.port)
def test_what_is_refused_changes_nothing(hardware, tmp_path):
    design = export_verilog(small(), tmp_path, hardware).design
    found = numbers(
        tmp_path,
        SET_UP
        + """
        P(codonmesh_teach_class(&chip, inputs, 0) == CODONMESH_NOT_LOADED)
        P(!codonmesh_load(&chip))
        for (int lesson = 0; lesson < 3; lesson++) codonmesh_teach_class(&chip, inputs, lesson % 2);
        P(!codonmesh_save(&chip, state))
        P(codonmesh_teach_class(&chip, inputs, 3) == CODONMESH_NO_SUCH_CLASS)
        P(codonmesh_teach_class(&chip, inputs, -1) == CODONMESH_NO_SUCH_CLASS)
        /* Any use of this chip would crash. */
        const codonmesh_chip none = {0};
        bool refused = true;
        for (uint32_t at = 0; at < 32 * WORDS; at++) {
            state[at / 32] ^= 1u << at % 32;
            int cause = at >= 32 && at < 128 ? CODONMESH_WRONG_STATE : CODONMESH_DAMAGED_STATE;
            refused &= codonmesh_restore(&none, state, WORDS) == cause;
            state[at / 32] ^= 1u << at % 32;
            refused &= codonmesh_restore(&none, state, at / 32) == CODONMESH_DAMAGED_STATE;
        }
        P(refused)
        codonmesh_reset_simulated(&chip);
        P(codonmesh_teach_class(&chip, inputs, 0) == CODONMESH_NOT_LOADED)
        P(!codonmesh_resume(&chip) && !codonmesh_lessons(&chip, &count) && count == 3)
        P(!codonmesh_save(&chip, later) && later[WORDS - 1] == state[WORDS - 1])
        codonmesh_reset_simulated(&chip);
        P(codonmesh_test_memories(&chip, NULL, 0) == CODONMESH_HAS_LEARNT)
        P(!codonmesh_save(&chip, later) && later[WORDS - 1] == state[WORDS - 1])
        /* After a memory test there is nothing to resume or to save. */
        P(!codonmesh_load(&chip) && !codonmesh_test_memories(&chip, NULL, 0))
        P(codonmesh_resume(&chip) == CODONMESH_NOT_LOADED)
        P(codonmesh_save(&chip, state) == CODONMESH_NOT_LOADED)
        P(!codonmesh_restore(&chip, state, WORDS))
        codonmesh_teach_class(&chip, inputs, 2);
        codonmesh_run(&chip, inputs, outputs, sums);
        P(sums[0]) P(sums[1]) P(sums[2])
        """,
    )
    row = [[1, 0, 1, 0, 0, 0]]
    learnt = teach(design.network, row * 4, [0, 1, 0, 2]).network
    assert found == [1] * 15 + evaluate(learnt, row).sums[0].tolist()


def test_a_store_that_fails_leaves_the_chip_usable(tmp_path):
    export_verilog(small(), tmp_path, STREAM)
    (tmp_path / "mine.c").write_text(
        f'#include <stdio.h>\n#include "simulated_chip.h"\n{PRINT}'
        "static bool put(void *store, uint32_t index, uint32_t word) {"
        " (void)word; return index < *(uint32_t *)store; }\n"
        f"int main(void) {{ codonmesh_chip chip = codonmesh_simulated(); {SET_UP}"
        "codonmesh_load(&chip); for (count = 0; count <= WORDS; count++)"
        " P(codonmesh_save_to(&chip, put, &count))"
        " P(codonmesh_run(&chip, inputs, outputs, sums)) }\n"
    )
    *full, enough, cycles = make(tmp_path, "run", "MAIN=../mine.c").split()
    assert (set(full), enough, cycles) == ({"-10"}, "0", "1")


def test_a_state_of_another_chip_or_network_is_refused(tmp_path):
    names = np.array(["a", "b", "c"])
    export_verilog(small(classes=names), tmp_path / "own", STREAM)
    state = numbers(
        tmp_path / "own",
        SET_UP + "codonmesh_load(&chip); codonmesh_save(&chip, state);"
        "for (size_t at = 0; at < WORDS; at++) P(state[at])",
    )
    restore = f"P(codonmesh_restore(&chip, (uint32_t[]){{{str(state)[1:-1]}}}, {len(state)}))"
    assert numbers(tmp_path / "own", restore) == [0]
    for name, (network, hardware) in {
        "network": (small(seed=1, classes=names), STREAM),
        "classes": (small(classes=names[::-1]), STREAM),
        "chip": (small(classes=names), replace(STREAM, lanes=2)),
    }.items():
        export_verilog(network, tmp_path / name, hardware)
        assert numbers(tmp_path / name, restore) == [-9]


def test_a_chip_that_cannot_learn_says_so(tmp_path):
    teaching = "P(codonmesh_teach_class(&chip, (uint32_t[]){5}, 0))"
    for name, hardware in {
        "direct": ChipOptions(direct=True, port="plain", outputs="class"),
        "mesh": ChipOptions((1, 1), 1),
    }.items():
        export_verilog(small(), tmp_path / name, hardware)
        assert numbers(tmp_path / name, "P(codonmesh_load(&chip))" + teaching) == [0, -6]
    # The driver of a chip that learns, on a board that has the other.
    export_verilog(small(), tmp_path / "mixed", STREAM)
    shutil.rmtree(tmp_path / "mixed/rtl")
    shutil.copytree(tmp_path / "mesh/rtl", tmp_path / "mixed/rtl")
    server = "driver/example/simulated_chip.v"
    shutil.copy(tmp_path / "mesh" / server, tmp_path / "mixed" / server)
    calls = "P(codonmesh_load(&chip)) P(codonmesh_resume(&chip))" + teaching
    assert numbers(tmp_path / "mixed", calls) == [-3, -6, -6]


# Every memory of the Verilog gets the fault +fault=N, unless +victim names one of them.
FAULTY = """
  integer fault = 0;
  reg [8*200:1] victim, own;
  initial begin
    $sformat(own, "%m");
    if ($test$plusargs("list")) $display("%0s", own);
    if (!$value$plusargs("victim=%s", victim) || victim == own)
      if ($value$plusargs("fault=%d", fault));
  end
  function [WIDTH-1:0] stuck(input [ADDRESS-1:0] at, input [WIDTH-1:0] row);
    begin
      stuck = row;
      if (fault == 1 && at == DEPTH - 1) stuck[WIDTH-1] = 0;
      if (fault == 2 && at == 0) stuck[0] = 1;
      if (fault == 8) stuck[0] = WIDTH > 1 && row[0] && row[WIDTH-1];
    end
  endfunction
  function [ADDRESS-1:0] wrong(input [ADDRESS-1:0] at);
    wrong = fault == 3 ? at & ~(1 << ADDRESS - 1) : fault == 4 && at == DEPTH - 1 ? at - 1 : at;
  endfunction
  wire rises = write && write_data[0] && rows[WRITTEN][0] === 0;
  always @(posedge clk) begin
    if (fault == 5 && write && WRITTEN == DEPTH - 2) rows[DEPTH-1] <= write_data;
    if (fault == 6 && rises && WRITTEN == DEPTH - 2) rows[DEPTH-1][0] <= 0;
    if (fault == 7 && rises && WRITTEN == DEPTH - 1) rows[DEPTH-2][0] <= 1;
  end
endmodule
"""


def plant_faults(folder):
    """1 and 2 are stuck bits, 3 a stuck address line, 4 two rows in one, and 5 a double write.

    With 6 and 7 a bit that rises disturbs a later or an earlier row, and 8 joins two columns.
    """
    for name, written in {"ram": "address", "register_file": "write_address"}.items():
        path = folder / f"rtl/codonmesh__{name}.v"
        text = re.sub(r"rows\[(\w*address)\] <=", r"rows[wrong(\1)] <=", path.read_text())
        text = re.sub(r"<= rows\[(.*)\];", r"<= stuck(\1, rows[wrong(\1)]);", text)
        path.write_text(text.replace("endmodule\n", FAULTY.replace("WRITTEN", written)))


def test_the_memory_test_names_each_memory_that_has_a_fault(tmp_path):
    least = fit(small(), ChipOptions((2, 1), 2, learning=True)).chip
    chip = replace(least, buffers=2, classes=3)
    export_verilog(small(), tmp_path, ChipOptions(chip=chip))
    plant_faults(tmp_path)

    def faults(options):
        simulator = f"START_icarus=vvp -n build/icarus {options}"
        text = make(tmp_path, "memories", "SIM=icarus", simulator, status=2)
        found = re.findall(r"^(.*?), (\w+), copy (\d+)", text, re.M)
        assert f"FAIL: {len(found)} of 23" in text
        return found

    make(tmp_path, "build/icarus")
    listing = ["vvp", "-n", "driver/build/icarus", "+list"]
    instances = subprocess.check_output(listing, cwd=tmp_path, input="", text=True).split()
    every = {(pn, name) for pn in ("PN 0,0", "PN 1,0") for name in chip.lane_memories}
    every |= {(pn, name) for pn in ("PN 0,0", "PN 1,0") for name in chip.pn_memories}
    every |= {("host port", name) for name in chip.host_memories}
    assert len(instances) == sum(chip.copies(name) for _, name in every)
    for fault in range(1, 9):
        assert {found[:2] for found in faults(f"+fault={fault}")} == every
    last_tables = sorted(name for name in instances if "tables" in name)[-1]
    assert faults(f"+fault=1 +victim={last_tables}") == [("PN 1,0", "tables", "1")]
    tile = tmp_path / "rtl/codonmesh__tile.v"
    tile.write_text(re.sub(r"\benabled <= .*;", "enabled <= 0;", tile.read_text()))
    assert {found[:2] for found in faults("")} == {each for each in every if "PN" in each[0]}
