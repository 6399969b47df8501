"""The C++ that is written for a mesh does what Icarus does, for each kind of cell and register."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest
from benches.toy import toy

from codonmesh.hdl.common.words import Words
from codonmesh.hdl.tools.programs import workspace
from codonmesh.hdl.tools.yosys import run_yosys
from codonmesh.model.errors import ToolError
from codonmesh.sim.simulators import build_simulator
from codonmesh.sim.simulators.interface import Job
from codonmesh.sim.simulators.one_pass.cells import KINDS

WIDTHS = (1, 2, 5, 7, 31, 32, 33, 63, 64, 65, 100)
UNARY = ("+", "-", "~", "!", "&", "|", "^", "~^")
BINARY = [
    "&",
    "|",
    "^",
    "~^",
    "+",
    "-",
    "*",
    "==",
    "!=",
    "===",
    "!==",
    "<",
    "<=",
    ">",
    ">=",
    "&&",
    "||",
    "<<",
    ">>",
    "<<<",
    ">>>",
]
# Operands that are often equal, nearly equal, all ones or all zeros, so that carries run far.
OPERANDS = """
    reg [127:0] r = 1, a = 0, b = 0;
    always @(posedge clk) begin
      r <= {r[95:0], r[127:96] * 32'd69069 + r[47:16] + i + x};
      a <= r[18:17] ? r : {128{r[19]}} ^ r[21:20];
      b <= r[23] ? {r[60:0], r[127:61]} : r[24] ? r ^ 128'd1 << r[31:25] : {128{r[22]}} ^ r[26:25];
    end
"""


def mesh_of(logic, tiles):
    """The XOR of `o` from some tiles and from the top, which all hold this logic."""
    ports = "(input clk, input [7:0] x, input [31:0] i, output [31:0] o);"
    copies = [
        f"wire [31:0] o{n}; toy__{'tile' if n else 'top'} t{n}(clk, 8'd{n}, word, o{n});"
        for n in range(tiles + 1)
    ]
    rtl = toy(
        "reg [31:0] word = 0; always @(posedge clk) if (!rst && s_axis_tvalid) word <= in;"
        f"{' '.join(copies)} assign out = {' ^ '.join(f'o{n}' for n in range(tiles + 1))};"
    )
    modules = {f"{m}.v": f"module toy__{m}{ports}\n{logic}\nendmodule\n" for m in ("tile", "top")}
    return replace(rtl, files=rtl.files | modules)


def as_under_icarus(rtl, clocks, compilers=("c++",)):
    words = np.random.default_rng(0).integers(2**32, size=clocks)
    job = Job(Words.packet(words), clocks, 50)
    expected = build_simulator(rtl, "icarus").run(job)
    assert expected.fault is None
    assert len(np.unique(expected.words.data)) > clocks // 2
    for compiler in compilers:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("CXX", compiler)
            reply = build_simulator(rtl, tiled=True).run(job)
        assert reply.one_pass
        assert reply.words.to_hex() == expected.words.to_hex()


def signature(results):
    """Logic whose `o` comes to show a difference in any clock in any of these (width, name)."""
    size = -(-sum(width for width, _ in results) // 32)
    return (
        f"""
        reg [{32 * size - 1}:0] seen = 0; reg [15:0] turn = 0;
        always @(posedge clk) begin
          seen <= {{seen, seen[{32 * size - 1}]}} ^ {{{", ".join(name for _, name in results)}}};
          turn <= turn == {size - 1} ? 0 : turn + 1;
        end
        assign o = seen[32 * turn +: 32];
    """,
        size,
    )


def random_cells(seed):
    rng, lines, results = random.Random(seed), [OPERANDS], []

    def operand(name, signed, widths=WIDTHS):
        width, chance = rng.choice(widths), rng.random()
        value = f"{name}[{width - 1}:0]"
        if chance < 0.15:
            value = f"{width}'d{rng.choice([0, 1, 2**width - 1, rng.getrandbits(width)])}"
        elif chance < 0.3:
            value = f"{{2'd{rng.randrange(3)}, {value}}}"
        return f"$signed({value})" if signed else value

    def result(text, widths=WIDTHS):
        width, name = rng.choice(widths), f"y{len(results)}"
        lines.append(text.format(y=name, bits=f"[{width - 1}:0]", width=width))
        results.append((width, name))

    def assign(expression, widths=WIDTHS):
        escaped = expression.replace("{", "{{").replace("}", "}}")
        result(f"wire {{bits}} {{y}} = {escaped};", widths)

    for signed in (False, True, False, True):
        for sign in UNARY:
            assign(sign + operand("a", signed))
        for sign in BINARY:
            widths = (1, 2, 5, 7, 29) if sign == "*" else WIDTHS
            amounts = (2, 5, 6, 7, 7, 33) if sign[:2] in ("<<", ">>") else widths
            assign(f"{operand('a', signed, widths)} {sign} {operand('b', signed, amounts)}", widths)
        assign(f"b[9:8] ? {operand('a', signed)} : {operand('b', signed)}")
        assign("a[b[3:0] + 1'b1 +: 7] === 7'bx", (1,))
        index = "$signed(b[6:0])" if signed else "b[6:0]"
        result(f"reg {{bits}} {{y}} = 0; always @(posedge clk) {{y}}[{index} +: 9] <= a[8:0];")
        low = "$signed(b[3:0]) + 9" if signed else "b[3:0]"
        result(f"wire {{bits}} {{y}} = a[{low} +: {{width}}];")
        result(
            "reg {bits} {y} = 0; always @(posedge clk)"
            " case (r[9:7]) 0: {y} <= a; 1, 5: {y} <= b; 2: ; default: {y} <= ~a; endcase"
        )
    logic, size = signature(results)
    return "\n".join([*lines, logic]), size


@pytest.mark.parametrize("seed", range(3))
def test_cells(seed):
    logic, size = random_cells(seed)
    as_under_icarus(mesh_of(logic, 2), 2 * size)


def test_those_are_all_the_kinds_of_cell():
    with workspace(mesh_of(random_cells(0)[0], 1).files) as folder:
        run_yosys(["read_verilog tile.v", "proc -norom -noopt", "write_json n.json"], folder)
        cells = json.loads((folder / "n.json").read_text())["modules"]["toy__tile"]["cells"]
    assert {cell["type"] for cell in cells.values()} >= KINDS.keys()


def random_registers(seed):
    """Registers and memories that feed each other, under enables that are seldom set."""
    rng = random.Random(seed)
    results = [(rng.choice(WIDTHS), f"q{number}") for number in range(40)]
    lines = [OPERANDS, *(f"reg [{w - 1}:0] {name} = {rng.getrandbits(1)};" for w, name in results)]
    values = [name for _, name in results] + ["a"] * 10
    enables = [f"i[{low + rng.choice([0, 2, 7])}:{low}] == x[1:0]" for low in range(0, 24, 3)]
    enables += ["i[31:29] == 0", "q0[0]"]
    for number, (first, last) in enumerate([(0, 7), (3, 12), (0, 4)]):
        name, width = f"m{number}", rng.choice(WIDTHS[3:])
        lines.append(f"reg [{width - 1}:0] {name} [{first}:{last}]; integer k{number};")
        loop = f"for (k{number} = {first}; k{number} <= {last}; k{number} = k{number} + 1)"
        # Two ports, of which the later wins and writes part of a row. Some addresses are missing.
        lines.append(f"""
            initial {loop} {name}[k{number}] = k{number} * 77;
            always @(posedge clk) begin
              if ({rng.choice(enables)}) {name}[r[3:0]] <= {rng.choice(values)} ^ b;
              if (r[9]) {name}[r[3:0] ^ r[12]][5:2] <= {rng.choice(values)};
            end
        """)
        values += [f"{name}[{first} + r[{low + 1}:{low}]]" for low in (0, 5, 9)]
    for number in range(12):
        lines.append(f"wire [69:0] w{number} = {rng.choice(values)} + {rng.choice(values)};")
        values += [f"w{number}"] * 2

    def statement(name, depth):
        if not depth:
            return f"{name} <= {' ^ '.join(rng.sample(values, rng.choice([1, 2, 3])))};"
        one, other = (rng.choice([";", statement(name, rng.randrange(depth))]) for _ in range(2))
        return f"if ({rng.choice(enables)}) begin {one} end else begin {other} end"

    for _, name in results:
        lines.append(f"always @(posedge clk) {statement(name, rng.randrange(4))}")
    logic, size = signature(results)
    return "\n".join([*lines, logic]), size


@pytest.mark.parametrize(("seed", "tiles"), [(0, 1), (1, 3), (2, 7), (3, 19)])
def test_registers_and_memories(seed, tiles):
    logic, size = random_registers(seed)
    # The second takes away the processor's wider vectors.
    compilers = ("c++", "c++ -U__AVX512F__ -U__AVX2__")[: 1 + (tiles > 8)]
    as_under_icarus(mesh_of(logic, tiles), 4 * size, compilers)


def test_tiles_that_sleep_wake_for_an_input_or_a_write():
    logic = """
        reg [31:0] rows [0:1], r = 0; reg [2:0] left = 0;
        initial begin rows[0] = 0; rows[1] = 0; end
        always @(posedge clk) begin
          if (i[2:0] == x[2:0]) rows[i[3]] <= rows[i[3]] + x + 1;
          if (i[4]) left <= 5; else if (left) left <= left - 1;
          if (left == 1) r <= r + rows[0];
        end
        assign o = r + rows[1];
    """
    rtl, words = mesh_of(logic, 5), np.random.default_rng(0).integers(32, size=40).repeat(9)
    job = Job(Words.packet(words), len(words), 50)
    ours, icarus = (build_simulator(rtl, s, tiled=True).run(job) for s in ("builtin", "icarus"))
    assert (ours.one_pass, ours.words.to_hex()) == (True, icarus.words.to_hex())


def test_threads_change_nothing():
    """The run is long enough for the groups to be stepped both alone and by several threads."""
    tiles, words = 130, np.random.default_rng(0).integers(2**32, size=200_000)
    logic = "reg [31:0] r = 0; always @(posedge clk) r <= r * 5 + (i ^ x); assign o = r;"
    reply = build_simulator(mesh_of(logic, tiles), tiled=True).run(
        Job(Words.packet(words), len(words), 50)
    )
    places, expected = np.arange(tiles + 1, dtype=np.uint32), []
    state = np.zeros_like(places)
    for word in np.concatenate([[0] * 5, words]).astype(np.uint32):
        expected.append(np.bitwise_xor.reduce(state))
        state = state * 5 + (word ^ places)
    assert reply.one_pass
    assert reply.words.data[: len(words), 0].tolist() == expected[4:-1]


RAM = """
    reg [39:0] rows [0:5]; reg [39:0] row;
    always @(posedge clk) begin
      if (i[31]) rows[i[2:0]] <= {x, i};
      row <= i[15:8] == x ? rows[i[2:0]] : 0;
    end
    assign o = row[0] ? row[39:32] : row[31:0];
"""


def test_a_job_writes_and_reads_the_memories_of_each_tile():
    built, rng = build_simulator(mesh_of(RAM, 18), tiled=True), np.random.default_rng(0)
    assert built.memories() == {f"t{number}.rows": (6, 40) for number in range(19)}
    given = {name: rng.integers(256, size=(5, 2), dtype=np.uint32) for name in built.memories()}
    reads = [number << 8 | 3 for number in range(19)]
    job = Job(Words.packet([*reads, 1 << 31 | 4, 0, 0]), 22, 50, memories=list(given.items()))
    reply = built.run(replace(job, read_back=list(given)))
    for number in range(19):
        rows, read = given[f"t{number}.rows"], reply.memories[f"t{number}.rows"]
        assert reply.words.data[2 + number, 0] == rows[3, rows[3, 0] % 2]
        assert read[:5].tolist() == [*rows[:4].tolist(), [1 << 31 | 4, number]]
    for name, rows in (("t1.rows", np.zeros((7, 2), np.uint32)), ("t1.none", given["t1.rows"])):
        with pytest.raises(ToolError, match=name):
            built.run(replace(job, memories=[(name, rows)]))


def test_each_tile_powers_up_with_noise_of_its_own(monkeypatch):
    built = build_simulator(mesh_of(RAM, 18), tiled=True)
    job = Job(Words.packet([0]), 1, 50, read_back=list(built.memories()))
    first, again, other = (
        np.array(list(built.run(replace(job, seed=seed)).memories.values())) for seed in (1, 1, 2)
    )
    assert (first == again).all()
    with monkeypatch.context() as patch:
        patch.setenv("CXX", "c++ -U__AVX512F__ -U__AVX2__")
        elsewhere = build_simulator(mesh_of(RAM, 18), tiled=True).run(replace(job, seed=1))
    assert (first == list(elsewhere.memories.values())).all()
    assert len(np.unique([first[..., 0], other[..., 0]])) == 2 * 19 * 6
    assert first[..., 1].max() in range(128, 256)
    logic = "reg [31:0] r; always @(posedge clk) if (i == 7) r <= 0; assign o = x ? r : 0;"
    built = build_simulator(mesh_of(logic, 2), tiled=True)
    job = Job(Words.packet([0]), 1, 50)
    assert len({0, *(built.run(replace(job, seed=s)).words.data[0, 0] for s in (1, 2))}) == 3
