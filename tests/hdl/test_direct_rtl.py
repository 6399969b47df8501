"""The direct style's Verilog as other tools see it."""

import re
import subprocess

import numpy as np
import pytest

from codonmesh.floorplan.direct.stages import WORD_BITS, DirectDesign
from codonmesh.floorplan.options import ChipOptions
from codonmesh.hdl.datasheet import datasheet
from codonmesh.hdl.tools.programs import workspace
from codonmesh.hdl.tools.yosys import run_yosys
from codonmesh.hdl.verilog import generate
from codonmesh.hdl.xilinx import count_luts, luts_in
from codonmesh.model.errors import InputError, ToolError
from codonmesh.model.network import Level, Network


def every_kind(feedback):
    """Single LUTs, a threshold, a tournament, a ranking and a radix select."""
    rng, levels, reach = np.random.default_rng(0), [], 9
    for cns, codons, order, winners in (
        (9, 1, 6, 0),
        (3, 9, 1, 0),
        (5, 2, 2, 1),
        (4, 1, 3, 2),
        (18, 3, 2, 5),
    ):
        taps = rng.integers(48 if feedback else reach, size=(cns, codons, order))
        tables = rng.integers(-4, 4, (cns, codons, 1 << order))
        levels.append(Level(taps, tables, winners=winners, preload=cns == 9))
        reach += cns
    return DirectDesign(Network(9, levels, cycles=3))


@pytest.fixture(scope="module", params=[False, True], ids=["stream", "feedback"])
def built(request):
    design = every_kind(request.param)
    return design, generate(design, "brain")


def test_verilator_has_no_complaint(built):
    _, rtl = built
    with workspace(rtl.files) as folder:
        subprocess.run(["verilator", "--lint-only", "-Wall", *rtl.files], cwd=folder, check=True)


def test_no_latch_no_initial_value_and_no_path_from_port_to_port(built):
    design, rtl = built
    script = [
        f"read_verilog {' '.join(rtl.files)}",
        "hierarchy -check -top brain",
        "proc",
        "flatten",
        "opt_clean -purge",
        "check -assert",
        "select -assert-none t:$*latch* a:init",
        "select -assert-none o:* %ci*:-$dff i:* %i i:rst %d",
        "simplemap t:$dff",
        "stat",
    ]
    with workspace(rtl.files) as folder:
        log = run_yosys(script, folder)
    flip_flops = int(re.search(r"(\d+) +\$_DFF_P_", log)[1])
    assert design.register_bits == pytest.approx(flip_flops, rel=0.25)


def test_synthesis_copies_no_registers_into_tables_that_share_a_clock_with_their_adder():
    rng = np.random.default_rng(0)
    level = Level(rng.integers(12, size=(4, 6, 3)), rng.integers(-8, 8, (4, 6, 8)))
    design = DirectDesign(Network(8, [level], cycles=2), ChipOptions(direct=True, latency=5))
    rtl = generate(design)
    script = [f"read_verilog {' '.join(rtl.files)}", "synth -top codonmesh -flatten -noabc"]
    with workspace(rtl.files) as folder:
        log = run_yosys([*script, "stat"], folder).rpartition("statistics")[2]
    assert 12 <= sum(map(int, re.findall(r"(\d+) +\$_S?DFF", log))) < 12 + 12


def test_every_module_carries_the_name_and_the_bytes_repeat(built):
    design, rtl = built
    modules = re.findall(r"^module (\S+?)\(", "".join(rtl.files.values()), re.MULTILINE)
    assert all(re.fullmatch(r"brain(__\w+)?", module) for module in modules)
    assert generate(DirectDesign(design.network), "brain").files == rtl.files


def test_the_data_sheet_accounts_for_every_bit(built):
    design, rtl = built
    for port, width in (("s", rtl.ports.in_bits), ("m", rtl.ports.out_bits)):
        spans = re.findall(rf"`{port}_axis_tdata` \| (\d+):(\d+)", datasheet(design, rtl, 0))
        bits = [bit for high, low in spans for bit in range(int(low), int(high) + 1)]
        assert bits == list(range(width))


def test_a_hidden_cn_is_one_lut_and_counting_it_takes_less_than_another():
    def luts(hidden):
        rng = np.random.default_rng(0)
        taps = np.array([rng.permutation(24)[None, :6] for _ in range(hidden)])
        count = Level(24 + np.arange(hidden).reshape(1, -1, 1), np.tile([0, 1], (1, hidden, 1)))
        levels = [Level(taps, rng.integers(-1, 1, (hidden, 1, 64))), count]
        return count_luts(generate(DirectDesign(Network(24, levels))))

    assert 49 < luts(63) - luts(14) < 2 * 49


def test_inverters_and_shift_registers_count_as_luts():
    assert luts_in({"LUT6": 5, "INV": 2, "SRL16E": 3, "RAM32M": 1, "FDRE": 99, "CARRY4": 9}) == 14
    with pytest.raises(ToolError, match="LDCE"):
        luts_in({"LDCE": 1})


def zeros(*shape):
    return np.broadcast_to(np.int8(0), shape)


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        (Network(1, [Level(zeros(1, 600, 1), zeros(1000, 600, 2))]), "taps is 600,000"),
        (Network(1, [Level(zeros(1, 1, 16), zeros(300, 1, 2**16))]), "table bits"),
        (Network(65_529, [Level(zeros(1, 1, 1), zeros(1, 1, 2))]), "input word"),
        (Network(1, [Level(zeros(1, 1, 1), zeros(40_000, 1, 2))]), "output word"),
        (Network(1, [Level(zeros(1, 1, 1), zeros(20_000, 1, 2), winners=9)]), "flip-flops"),
    ],
)
def test_a_network_too_large_to_write_is_refused_but_can_be_priced(network, cause):
    design = DirectDesign(network)
    with pytest.raises(InputError, match=f"`direct`.*{cause}.*limit"):
        generate(design)
    assert design.register_bits > network.cns


def test_the_widest_input_word_is_written():
    network = Network(WORD_BITS.most, [Level(zeros(1, 1, 1), zeros(1, 1, 2))])
    assert generate(DirectDesign(network)).ports.in_bits == WORD_BITS.most
