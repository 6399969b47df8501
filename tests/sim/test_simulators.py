"""The simulators agree clock for clock, on Verilog as it was exported and as a user may edit it."""

import multiprocessing
import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from benches.host_port import design
from benches.toy import toy

from checks import mesh_checks
from codonmesh.hdl.common.words import Words, unpack_bits
from codonmesh.hdl.verilog import generate
from codonmesh.model.errors import ToolError
from codonmesh.sim.driver import driver_for
from codonmesh.sim.jobs import Host
from codonmesh.sim.simulate import simulate_design
from codonmesh.sim.simulators import build_simulator, builtin, check_simulator
from codonmesh.sim.simulators.cache import cached_program
from codonmesh.sim.simulators.interface import Job

GENERAL = ("builtin", "verilator", "icarus")
WORDS = Words.packet(np.arange(1, 9) * 0x01010101)


@cache
def mesh_run(simulator):
    mesh = design(direct=False)
    inputs = mesh_checks.vectors(mesh.network, 3)
    return simulate_design(mesh, inputs, simulator=simulator, idle=0.2, stall=0.3, seed=5)


@pytest.mark.parametrize("simulator", GENERAL[:2])
def test_a_mesh_takes_the_same_clocks_as_under_icarus(simulator):
    run, reference = mesh_run(simulator), mesh_run("icarus")
    assert (run.fault, run.one_pass) == (None, simulator == "builtin")
    assert (run.clocks, run.comparison.load_clocks) == (
        reference.clocks,
        reference.comparison.load_clocks,
    )
    assert run.activity.tolist() == reference.activity.tolist()


def answers(rtl, simulator):
    reply = build_simulator(rtl, simulator, tiled=True).run(Job(WORDS, len(WORDS), 50))
    assert reply.fault is None
    return reply.words.data.ravel().tolist(), reply.one_pass


TWO_TILES = "wire [31:0] m; toy__tile a(clk, 1'b0, 1'b0, word, m), b({}, {}, 1'b0, m, out);"
# As in a mesh, the top has a register of its own.
WORD = (
    "reg [31:0] n = 0; always @(posedge clk) n <= n + 256;"
    "wire [31:0] word = s_axis_tvalid ? in ^ n : 0;"
)
ADDS = "always @(posedge clk) r <= r + i; assign o = r ^ x;"
EDITS = {
    "sound tiles": toy(WORD + TWO_TILES.format("clk", "1'b1"), ADDS),
    "a path through the tile": toy(
        WORD + TWO_TILES.format("clk", "1'b1"), "always @(posedge clk) r <= i; assign o = r + i;"
    ),
    "a tile whose place changes": toy(WORD + TWO_TILES.format("clk", "word[0]"), ADDS),
    "a gated clock": toy(
        WORD
        + "reg on = 0; always @(negedge clk) on <= word[0];"
        + TWO_TILES.format("clk & on", "1'b0"),
        ADDS,
    ),
    "a falling edge": toy(
        "reg [31:0] a = 0, b = 0; always @(posedge clk) a <= a + 3; always @(negedge clk) b <= a;"
        "toy__tile t(clk, 1'b0, 1'b0, b, out);",
        ADDS,
    ),
    "the clock as data": toy(
        WORD + TWO_TILES.format("clk", "1'b1"),
        "always @(posedge clk) r <= i; assign o = r | clk & r[0];",
    ),
    "a latch": toy(
        WORD + TWO_TILES.format("clk", "1'b1"),
        "reg [31:0] q = 0; always @(posedge clk) r <= i; always @* if (!clk) q = r; assign o = q;",
    ),
    "a division": toy(WORD + TWO_TILES.format("clk", "1'b1"), ADDS.replace("+ i", "+ i / 7")),
    "a wide product": toy(
        WORD + TWO_TILES.format("clk", "1'b1"), ADDS.replace("r + i", "(r + i * 64'd77777) >> 9")
    ),
    "an asynchronous reset, and printing": toy(
        WORD + "reg [31:0] a = 0; wire clear = word[1:0] == 0; "
        "toy__tile t(clk, 1'b0, 1'b0, a, out);"
        "always @(posedge clk or posedge clear) if (clear) a <= 0; else a <= a + 1;"
        'always @(posedge clk) $display("hello");',
        ADDS,
    ),
}


@pytest.mark.parametrize("name", EDITS)
def test_edited_verilog_runs_as_under_icarus(name):
    expected, _ = answers(EDITS[name], "icarus")
    assert len(set(expected)) > 2
    assert answers(EDITS[name], "builtin") == (expected, name == "sound tiles")


def test_cxxrtl_is_another_name_for_the_default():
    assert check_simulator("cxxrtl") == check_simulator(None) == "builtin"


def test_wiring_that_is_reworded_for_the_compiler_runs_as_under_icarus(monkeypatch, tmp_path):
    """Entries straddle words, and the parts are of all kinds."""
    # As in a large pool, there are more parts than the compiler can nest templates.
    keys = ", ".join(f"~copies[{3 * n}], copies[{3 * n + 2}:{3 * n + 1}]" for n in range(500))
    rtl = toy(
        "reg [69:0] r = 1; always @(posedge clk) r <= {r[40:3], r[69:41] + 29'd123456789, r[2:0]};"
        "localparam A = 80'h5c2f_0123_4567_89ab_cdef, B = 40'h9a_5b3c_d1e7, C = 8'h96;"
        "wire [12:0] a = A[{r[8:7], r[33:31], r[4]} +: 13];"
        "wire [6:0] b = B[{r[5], r[12:11], 1'b0, r[3]} +: 7];"
        "wire c = C[{r[20], r[6], r[8]}];"
        "reg [1499:0] copies = 1; always @(posedge clk) copies <= ~copies ^ {22{r}};"
        f"reg [1499:0] keys; always @(posedge clk) keys <= {{{keys}}};"
        "wire [44:0] w = {r[66:28], 3'b0, r[5:3]} ^ keys >> r[13:4];"
        "assign out = {a, b, c, w[44:34]};"
    )
    written, reword = [], builtin.lighten_wiring
    monkeypatch.setenv("CODONMESH_CACHE", str(tmp_path))
    monkeypatch.setattr(
        builtin, "lighten_wiring", lambda c: written.append(reword(c)) or written[0]
    )
    job = Job(Words.packet(np.arange(200)), 200, 50)
    ours, theirs = (build_simulator(rtl, name).run(job).words for name in ("builtin", "icarus"))
    assert "look_up<" in written[0]
    assert len(np.unique(theirs.data)) > 100
    assert ours.to_hex() == theirs.to_hex()


NOISY = toy(
    "reg [15:0] kept, rows [0:3]; assign out = {kept, rows[in[1:0]]};"
    "always @(posedge clk) if (!rst && s_axis_tvalid && in == 7) begin"
    " kept <= in[31:16] + kept; rows[kept[1:0]] <= kept; end"
)


@pytest.mark.parametrize("simulator", GENERAL)
def test_power_up_state_and_waveforms(simulator, tmp_path):
    built = build_simulator(NOISY, simulator, waves=True)
    jobs = [
        Job(WORDS, len(WORDS), 50, seed=seed, vcd=tmp_path / f"{number}.vcd")
        for number, seed in enumerate([1, 1, 2])
    ]
    replies = [built.run(job) for job in jobs[: 2 if simulator == "icarus" else 3]]
    waves = jobs[0].vcd.read_text()
    code = re.search(r"\$var \w+ +32 (\S+) s_axis_tdata", waves)[1]
    assert re.search(rf"b0*{0x01010101:b} {re.escape(code)}\n", waves)
    assert waves == jobs[1].vcd.read_text()
    if simulator == "icarus":
        assert "X or Z" in replies[0].fault
    else:
        first, again, other = (reply.words.data.view(np.uint16) for reply in replies)
        assert (first == again).all()
        assert (first != other).all()


@pytest.mark.parametrize("simulator", GENERAL)
def test_waves_start_after_a_given_word(simulator, tmp_path):
    job = Job(WORDS, len(WORDS), 50, vcd=tmp_path / "late.vcd", watch_from=5)
    build_simulator(toy("assign out = in;"), simulator, waves=True).run(job)
    shown = [f"{word:b} " in job.vcd.read_text() for word in WORDS.data.ravel().tolist()]
    assert shown[:4] + shown[5:] == [False] * 4 + [True] * 3


def test_a_trace_has_the_activity_of_each_clock_from_a_given_word_on():
    mesh = design(direct=False)
    host, inputs = Host(driver_for(mesh)), mesh_checks.vectors(mesh.network, 1)
    job = host.vector_job(inputs, host.driver.expected(inputs).cycles)
    ours, icarus = (build_simulator(generate(mesh), name, tiled=True) for name in GENERAL[::2])
    whole = ours.run(replace(job, watch_from=0, trace_clocks=10**6))
    counts = unpack_bits(whole.trace).sum(axis=0)[: len(whole.activity)]
    assert (whole.trace_start, counts.tolist()) == (1, whole.activity.tolist())
    for simulator in (ours, icarus):
        late = simulator.run(replace(job, watch_from=len(host.driver.load), trace_clocks=60))
        assert late.trace_start > len(host.driver.load)
        assert late.trace.any()
        assert late.trace.tolist() == whole.trace[late.trace_start - 1 :][:60].tolist()


@pytest.mark.parametrize("simulator", GENERAL)
def test_verilog_that_does_not_build_is_an_error_that_names_the_file(simulator):
    with pytest.raises(ToolError, match=r"toy\.v:9"):
        build_simulator(toy("this is not Verilog"), simulator, tiled=True)


def test_an_error_in_yosys_does_not_quietly_choose_the_slow_path(monkeypatch, tmp_path):
    monkeypatch.setenv("CODONMESH_CACHE", str(tmp_path))
    monkeypatch.setattr("codonmesh.sim.simulators.builtin._TO_NETLIST", ["no_such_command"])
    with pytest.raises(ToolError, match="no_such_command"):
        build_simulator(EDITS["sound tiles"], tiled=True)


@pytest.mark.parametrize("simulator", ["builtin", "icarus"])
def test_a_hang_trips_the_watchdog(simulator):
    reply = build_simulator(EDITS["sound tiles"], simulator, tiled=True).run(
        Job(WORDS, len(WORDS) + 1, 50)
    )
    assert reply.fault == "the RTL hangs: no word moved for 50 clocks"


def test_logic_that_oscillates_is_a_fault_and_no_endless_run():
    rtl = toy("wire [31:0] a = s_axis_tvalid ? a + 1 : 0; assign out = a;")
    assert "oscillates" in build_simulator(rtl).run(Job(WORDS, len(WORDS), 50)).fault


@pytest.mark.parametrize(
    ("simulator", "tool"), list(zip(GENERAL, ["c\\+\\+", "verilator", "iverilog"], strict=True))
)
def test_a_missing_tool_is_named(simulator, tool, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("CXX", raising=False)
    monkeypatch.setenv("CODONMESH_CACHE", str(tmp_path))
    with pytest.raises(ToolError, match=f"needs `{tool}`"):
        build_simulator(NOISY, simulator)


def build_or_die(folder, die=False):
    (folder / "program").write_text("whole")
    if die:
        os.kill(os.getpid(), signal.SIGKILL)
    return folder / "program"


def test_builders_of_one_design_share_one_build(monkeypatch, tmp_path):
    monkeypatch.setenv("CODONMESH_CACHE", str(tmp_path))
    builds = []

    def build(folder):
        builds.append(folder)
        return build_or_die(folder)

    with ThreadPoolExecutor(4) as pool:
        programs = set(pool.map(lambda _: cached_program({"a.v": "a"}, [], build), range(4)))
    assert (len(builds), [program.read_text() for program in programs]) == (1, ["whole"])
    assert cached_program({"a.v": "b"}, [], build) not in programs
    assert cached_program({"a.v": "a"}, ["-O2"], build) not in programs


def test_a_killed_build_leaves_no_entry_and_no_lock(monkeypatch, tmp_path):
    monkeypatch.setenv("CODONMESH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    doomed = multiprocessing.get_context("fork").Process(
        target=cached_program, args=({}, [], lambda folder: build_or_die(folder, die=True))
    )
    doomed.start()
    doomed.join()
    assert doomed.exitcode == -signal.SIGKILL
    assert [path.suffix for path in (tmp_path / "cache").glob("*/*")] == [".lock"]
    assert cached_program({}, [], build_or_die).read_text() == "whole"


@pytest.mark.parametrize("damage", [b"", b"whale", b"whole and more"])
def test_a_damaged_entry_is_built_again(monkeypatch, tmp_path, damage):
    monkeypatch.setenv("CODONMESH_CACHE", str(tmp_path))
    program = cached_program({}, [], build_or_die)
    program.write_bytes(damage)
    assert cached_program({}, [], build_or_die).read_text() == "whole"
    program.chmod(0o644)
    assert os.access(cached_program({}, [], build_or_die), os.X_OK)


def test_cxx_may_hold_arguments_and_they_count_for_the_cache(monkeypatch):
    monkeypatch.setenv("CXX", "c++ -O0 '-DUNUSED=a b'")
    assert answers(toy("assign out = in;"), "builtin")[0] == WORDS.data.ravel().tolist()
    monkeypatch.setenv("CXX", "c++ --no-such-option")
    with pytest.raises(ToolError, match="no-such-option"):
        answers(toy("assign out = in;"), "builtin")


def test_the_settings_of_a_users_own_cocotb_testbench_are_ignored(monkeypatch, tmp_path):
    settings = {
        "COCOTB_TEST_FILTER": "mine",
        "COCOTB_RESOLVE_X": "ZEROS",
        "COCOTB_RESULTS_FILE": str(tmp_path / "mine.xml"),
        "TESTCASE": "mine",
        "GPI_EXTRA": "mine.so:entry",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    assert "X or Z" in build_simulator(NOISY, "icarus").run(Job(WORDS, len(WORDS), 50)).fault
    assert not list(tmp_path.iterdir())


def test_a_loop_that_stops_simulated_time_is_ended(monkeypatch):
    built = build_simulator(toy("reg a = 0; always @(posedge clk) while (1) a = !a;"), "icarus")
    monkeypatch.setenv("CODONMESH_TOOL_MINUTES", "0.02")
    with pytest.raises(ToolError, match="Icarus was stopped"):
        built.run(Job(WORDS, len(WORDS), 50))


def test_an_endless_generate_loop_is_ended(monkeypatch):
    monkeypatch.setenv("CODONMESH_TOOL_GIB", "0.15")
    rtl = toy("genvar i; generate for (i = 0; i < 1; i = i * 2) begin : g wire w; end endgenerate")
    with pytest.raises(ToolError, match=r"Yosys was stopped: it took over 0\.15 GiB"):
        build_simulator(rtl)
