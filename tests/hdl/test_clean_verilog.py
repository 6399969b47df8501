"""The Verilog is what Amaranth described, and a reviewer and a linter would both accept it."""

import operator
import re
import subprocess

import numpy as np
import pytest
from amaranth.back import rtlil
from amaranth.hdl import Cat, Const, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from checks.samples import random_network
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.verilog import export_verilog
from codonmesh.hdl.common.convert import convert
from codonmesh.hdl.tools.programs import workspace
from codonmesh.hdl.tools.yosys import run_yosys
from codonmesh.model.errors import ToolError
from codonmesh.model.shape import Shape

pytestmark = pytest.mark.slow
OPERATIONS = [
    *(operator.add, operator.sub, operator.and_, operator.or_, operator.xor),
    *(operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge),
    lambda a, b: a[:3].as_signed() * b[:2],
    lambda a, b: a << b[:2],
    lambda a, b: a >> b[:3],
    lambda a, b: a.bit_select(b[:3], 3),
    lambda a, b: a.word_select(b[:2], 3),
    lambda a, b: Mux(a[0], ~a, -b),
    lambda a, b: Cat(a.any(), b.all(), a.xor(), ~b.bool(), ~~a[0]),
    lambda a, b: Cat(a[-1], b, a[-1], a[-1]).as_signed(),
    lambda a, b: a[len(a) // 2 :],
]


class Tangle(wiring.Component):
    """Random arithmetic, with a register and a smaller tangle within it."""

    given: In(12)
    result: Out(48)

    def __init__(self, seed, depth=2):
        self._rng, self._depth = np.random.default_rng(seed), depth
        super().__init__()

    def elaborate(self, platform):
        m, rng, held = Module(), self._rng, Signal(6, init=5)
        values = [self.given[:5], self.given[4:9].as_signed(), self.given[9:], held, Const(3)]
        for step in range(40):
            a, b = (values[n] for n in rng.integers(len(values), size=2))
            values.append(OPERATIONS[rng.integers(len(OPERATIONS))](a, b))
            if step % 3 == 0 or len(values[-1]) > 9:
                named = Signal(int(rng.integers(1, 9)), name=f"value{step}")
                m.d.comb += named.eq(values.pop())
                values.append(named.as_signed() if step % 2 else named)
        with m.If(values[-1][0]):
            m.d.sync += held.eq(values[-2] + self.given[2:])
        if self._depth:
            m.submodules.inner = inner = Tangle(rng.integers(1000), self._depth - 1)
            m.d.comb += inner.given.eq(Cat(values[-3][0], self.given[3:], held))
            values += [inner.result[1:20], held]
        m.d.comb += self.result.eq(Cat(values[::-1]))
        return m


def lint(folder, *more):
    files = sorted(str(path.relative_to(folder)) for path in folder.glob("**/*.v"))
    command = ["verilator", "--lint-only", "-Wall", *files, *more]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return done.stdout + done.stderr


def same_for_three_clocks(seed, files):
    script = [
        "read_rtlil source.il; rename part source; setattr -mod -unset top",
        f"read_verilog {' '.join(files)}",
        "proc -norom; setattr -unset init; flatten",
        "miter -equiv -flatten source part miter",
        "sat -verify -seq 4 -set-at 1 in_rst 1 -prove-skip 1 -prove trigger 0 miter",
    ]
    with workspace(files | {"source.il": rtlil.convert(Tangle(seed), name="part")}) as folder:
        run_yosys(script, folder)


@pytest.mark.parametrize("seed", range(4))
def test_the_text_is_proved_to_mean_what_amaranth_built(seed):
    files = convert({"part": Tangle(seed)})
    same_for_three_clocks(seed, files)
    with workspace(files) as folder:
        # Random comparisons are sometimes always true.
        assert lint(folder, "-Wno-CMPCONST", "-Wno-UNSIGNED") == ""


def test_the_proof_can_fail():
    files = {
        name: text.replace(" + ", " - ") for name, text in convert({"part": Tangle(0)}).items()
    }
    with pytest.raises(ToolError, match="proof did fail"):
        same_for_three_clocks(0, files)


SMALL = Shape(cns=12, fan_in=6, order=2, redundancy=1, patterns=2)
LARGE = Shape(cns=256, fan_in=32, patterns=2)
EXPORTS = {
    "one tile": (random_network(np.random.default_rng(1)), ChipOptions(mesh=(1, 1)), None),
    "mesh": (
        random_network(np.random.default_rng(2)),
        ChipOptions("5x3", 4, port="axi-lite"),
        None,
    ),
    "direct": (SMALL, ChipOptions(direct=True, port="axi-lite"), "sky130"),
    "wiring": (random_network(np.random.default_rng(3)), ChipOptions(direct=True), None),
    "sky130": (LARGE, ChipOptions((2, 1), 1), "sky130"),
    "sg13g2": (LARGE, ChipOptions(mesh=(1, 2), lanes=2), "sg13g2"),
}


@pytest.fixture(scope="module", params=EXPORTS)
def export(request, tmp_path_factory):
    source, hardware, tech = EXPORTS[request.param]
    return export_verilog(source, tmp_path_factory.mktemp("export"), hardware, tech=tech).folder


def test_verilator_has_no_warning(export):
    files = [*export.glob("rtl/*.v"), *export.glob("syn/macros.v")]
    command = ["verilator", "--lint-only", "-Wall", "--top-module", "codonmesh", *files]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


# The maker's names, which Verilog can only write with an escape.
IHP_SUPPLY_PINS = {r"\VDD!", r"\VDDARRAY!", r"\VSS!"}


def test_every_file_says_what_it_is_and_every_name_is_plain(export):
    for path in export.glob("**/*.v"):
        text = path.read_text()
        assert re.match(r"(// .*\n)+// Generated by codonmesh \d", text), path
        assert not re.match(r"// codonmesh\w*\n", text), path
        if path.parent.name == "syn" and path.name != "macros.v":
            continue  # Maps for Yosys, which have to name its cells.
        odd_names = set(re.findall(r"\\\S+|\w\$\d+", re.sub(r"//.*", "", text)))
        assert odd_names <= IHP_SUPPLY_PINS, path
        assert not re.findall(r"reg .*\bt\d+;", text), f"a register in {path} has no name"
        waivers = ["TIMESCALEMOD", "DECLFILENAME", *["LATCH"] * path.stem.endswith("clock_gate")]
        assert set(re.findall(r"lint_off (\w+)", text)) <= set(waivers)
    top = (export / "rtl/codonmesh.v").read_text()
    ports = re.findall(r"^  (?:in|out)put .*?(\w+),?$", top, re.M)
    assert ports[:2] == ["clk", "rst"]
    groups = [re.sub(r"t?(data|last|valid|ready|addr|prot|strb|resp)$", "", port) for port in ports]
    assert groups == sorted(groups, key=groups.index)
