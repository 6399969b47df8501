import gzip
import json
import re
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from checks.memory_bench import memory_faults
from checks.trials import Trial, with_tiny_macros
from codonmesh.floorplan.cost.arrangement import Arrangement, Fold, RamBank, Use
from codonmesh.floorplan.cost.macro_search import arrange
from codonmesh.floorplan.cost.mesh_memories import arrangements
from codonmesh.floorplan.cost.technology import Constraints
from codonmesh.floorplan.cost.technology_file import load_technology
from codonmesh.floorplan.design import fit
from codonmesh.floorplan.mesh.chip import Memory
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.area import price
from codonmesh.flow.verilog import export_verilog
from codonmesh.hdl.asic.constraints import constraints
from codonmesh.hdl.asic.handoff import handoff_files, handoff_section
from codonmesh.hdl.asic.memories import stand_ins, with_macros
from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.common.clock_gate import gate_files
from codonmesh.hdl.common.ram import MEMORY_FILES
from codonmesh.hdl.tools.liberty import read_liberty
from codonmesh.hdl.tools.yosys import run_yosys
from codonmesh.hdl.verilog import Rtl
from codonmesh.model.errors import InputError
from codonmesh.model.network import Level, Network
from codonmesh.model.shape import Shape

# Debian's qflow-tech-osu018.
OSU018 = Path("/usr/share/qflow/tech/osu018/osu018_stdcells.lib")
PORTS_ONLY = Rtl("codonmesh", Ports(1, 1), {})
OWN_TECHNOLOGY = """
[cells]
dff = 20
nand2 = 4
[ram]
halo = 5
macros = [
  { name = "own_100x6", rows = 100, bits = 6, width = 40, height = 9, holds = false, pins = "own" },
]
[pins.own]
clk0 = "clock"
csb0 = "!enable"
web0 = "!write"
addr0 = "address"
din0 = "write_data"
dout0 = "read_data"
[metal]
pitches = [0.5, 0.5]
"""


def model_of(macro):
    """A macro as its data sheet describes it, written from its name and not from the catalogue."""
    rows, bits = map(int, re.search(r"_(\d+)x(\d+)", macro.name).groups())
    address, data = f"[{(rows - 1).bit_length() - 1}:0]", f"[{bits - 1}:0]"
    if macro.name.startswith("own"):
        ports = f"input clk0, csb0, web0, input {address} addr0, input {data} din0, "
        ports += f"output reg {data} dout0"
        body = "always @(posedge clk0) begin dout0 <= !csb0 && web0 ? rows[addr0] : 'bx; "
        body += "if (!csb0 && !web0) rows[addr0] <= din0; end"
    elif macro.name.startswith("sram22"):
        mask = bits // int(macro.name.rpartition("w")[2])
        ports = f"input clk, rstb, ce, we, input [{mask - 1}:0] wmask, input {address} addr, "
        ports += f"input {data} din, output reg {data} dout"
        body = "integer i; always @(posedge clk) if (ce && rstb) if (!we) dout <= rows[addr]; "
        body += f"else for (i = 0; i < {bits}; i = i + 1) if (wmask[i / {bits // mask}]) "
        body += "rows[addr][i] <= din[i];"
    else:
        ports, body, has_bist = [], "", "bist" in macro.name
        for side in "AB" if "_2P_" in macro.name else "A":
            own = f"input #CLK, #MEN, #WEN, #REN, #DLY, input {address} #ADDR, input {data} #DIN, "
            own += f"output reg {data} #DOUT"
            if has_bist:
                own += ", input #BIST_CLK, #BIST_EN, #BIST_MEN, #BIST_WEN, #BIST_REN, "
                own += f"input {address} #BIST_ADDR, input {data} #BM, #BIST_DIN, #BIST_BM"
            ready = "#MEN && #DLY" + " && !#BIST_EN" * has_bist
            new = "#DIN & #BM | rows[#ADDR] & ~#BM" if has_bist else "#DIN"
            logic = f"always @(posedge #CLK) if ({ready}) begin if (#WEN) rows[#ADDR] <= {new}; "
            logic += "if (#REN) #DOUT <= #WEN ? #DIN : rows[#ADDR]; end\n"
            ports.append(own.replace("#", f"{side}_"))
            body += logic.replace("#", f"{side}_")
        ports = ", ".join(ports)
    return f"module {macro.name}({ports}); reg {data} rows [0:{rows - 1}]; {body} endmodule\n"


@pytest.fixture
def own_technology(tmp_path):
    (path := tmp_path / "own.toml").write_text(OWN_TECHNOLOGY)
    return path


@pytest.mark.parametrize("models", [lambda macros: "".join(map(model_of, macros)), stand_ins])
@pytest.mark.parametrize(
    ("name", "memory"),
    [
        ("sky130", Memory(5, 9)),
        ("sky130", Memory(33, 128)),
        ("sky130", Memory(40, 640)),
        ("sky130", Memory(28, 513)),
        ("sky130", Memory(12, 6500)),
        ("sg13g2", Memory(18, 40)),
        ("sg13g2", Memory(32, 17_000)),
        ("sg13g2", Memory(23, 66, 1)),
        ("sg13g2", Memory(32, 1300, 3)),
        ("own", Memory(10, 90)),
        ("own", Memory(13, 300)),
    ],
)
def test_a_memory_of_macros_keeps_the_contract(tmp_path, own_technology, name, memory, models):
    built = arrange(memory, load_technology(own_technology if name == "own" else name))
    assert built.macros or memory.depth < 10
    (tmp_path / "models.v").write_text(models(built.macros))
    assert memory_faults(built, tmp_path, ["models.v"]) == []


EVERY_KIND = [
    (Memory(4, 2100), Use(), 2e4),
    (Memory(20, 1100), Use(), 1e4),
    (Memory(13, 4200), Use(in_order=True), 2e4),
    (Memory(12, 5), Use(steady=True), 0),
    (Memory(8, 6, 2), Use(steady=True), 0),
]


@pytest.mark.parametrize("name", ["sky130", "sg13g2"])
def test_folded_and_gated_memories_equal_the_plain_ones_and_pass_the_linter(tmp_path, name):
    kinds = [arrange(memory, load_technology(name), *wish) for memory, *wish in EVERY_KIND]
    assert {b.fold.read_whole for b in kinds if b.fold.rows > 1 < b.bank_count} == {False, True}
    assert {built.memory.read_ports for built in kinds if built.holds_address} == {0, 2}
    for built in kinds:
        for models in "".join(map(model_of, built.macros)), stand_ins(built.macros):
            (tmp_path / "models.v").write_text(models)
            assert memory_faults(built, tmp_path, ["models.v"]) == [], built.words
        memory, kind = built.slice, "register_file" if built.memory.read_ports else "ram"
        sizes = {"WIDTH": memory.width, "DEPTH": memory.depth, "ADDRESS": memory.address_bits}
        sizes |= {"PORTS": memory.read_ports} if memory.read_ports else {}
        files = ["models.v", "codonmesh__clock_gate.v", f"codonmesh__{kind}.v"]
        lint = ["verilator", "--lint-only", "-Wall", "--top-module", f"codonmesh__{kind}", *files]
        subprocess.run([*lint, *(f"-G{k}={v}" for k, v in sizes.items())], cwd=tmp_path, check=True)


def test_a_mesh_with_sliced_tables_and_folded_taps_equals_the_model():
    tech, rng = with_tiny_macros("sg13g2"), np.random.default_rng(0)
    network = Network(
        20, [Level(rng.integers(20, size=(3, 8, 3)), rng.integers(16, size=(3, 8, 8)))]
    )
    design = fit(network, ChipOptions("1x1", 1), tech)
    built = arrangements(design.chip, tech)
    assert 1 < built["tables"].slices < design.chip.entries_per_row
    assert built["taps"].fold.read_whole
    inputs = rng.integers(2, size=(4, 20), dtype=np.uint8)
    assert Trial(0, [design], [inputs], 0.2, 0.2).fault("icarus", tech) is None


@pytest.mark.parametrize(("in_order", "wakes"), [(True, [32, 32, 32]), (False, [64, 96, 32])])
def test_a_macros_clock_runs_only_for_the_reads_that_are_priced(tmp_path, in_order, wakes):
    """128 rows of 20 bits are read in order, from words of four."""
    tech = load_technology("sg13g2")
    by_size = {(macro.rows, macro.bits): macro for macro in tech.macros if macro.ports == 1}
    bank = RamBank(32, 1, (by_size[256, 32], by_size[256, 32], by_size[256, 16]), 0)
    built = Arrangement(Memory(20, 128), tech, (bank,), fold=Fold(4, 20, in_order))
    rtl = Rtl("codonmesh", Ports(1, 1), MEMORY_FILES | gate_files(tech.clock_gate))
    clocks = [f"memory.size128x20.bank0_{number}.A_CLK" for number in range(3)]
    counters = "".join(f"always @(posedge {c}) n[{i}] = n[{i}] + 1; " for i, c in enumerate(clocks))
    # Its write mask rests too.
    counters += "always @(memory.size128x20.bank0_0.A_BM) n[3] = n[3] + 1;"
    bench = f"""module bench; reg clk = 0, write = 1, read = 0; reg [6:0] row = 0; integer n [0:3];
      codonmesh__ram #(20, 128, 7) memory (clk, write, row, 20'd0, read, ); {counters}
      initial begin #1 clk = 1; #1 clk = 0; write = 0;
        #1 n[0] = 0; n[1] = 0; n[2] = 0; n[3] = 0;
        repeat (256) begin read = !read; #1 clk = 1; #1 clk = 0; row = row + read; end
        $display(n[0], n[1], n[2], n[3]); end endmodule"""
    text = "".join(with_macros(rtl, [built]).files.values()) + stand_ins(built.macros) + bench
    (tmp_path / "all.v").write_text(text)
    subprocess.run(["iverilog", "-s", "bench", "-o", "sim", "all.v"], cwd=tmp_path, check=True)
    *counted, masks = subprocess.check_output(["vvp", "sim"], cwd=tmp_path, text=True).split()
    assert masks == "0"
    assert list(map(int, counted)) == wakes == [128 * each.reads for each in built.macro_uses]


def test_the_bench_sees_read_data_that_does_not_hold(tmp_path, own_technology):
    tech = load_technology(own_technology)
    tech = replace(tech, macros=(replace(tech.macros[0], holds=True),))
    (tmp_path / "models.v").write_text(model_of(tech.macros[0]))
    assert memory_faults(arrange(Memory(6, 100), tech), tmp_path, ["models.v"])


def instances(folder, commands, top):
    flat = ["setattr -mod -unset keep_hierarchy", "flatten", "write_json flat.json"]
    run_yosys([*commands, *flat], folder)
    cells = json.loads((folder / "flat.json").read_bytes())["modules"][top]["cells"]
    return {name: cell["type"] for name, cell in cells.items() if cell["type"] != "$scopeinfo"}


def places_in(folder):
    text = (folder / "syn/macros.tcl").read_text().replace("/", ".")
    return re.findall(r"^put (\S+) (\S+) (\S+) \w+ ;# (\w+)", text, re.M)


@pytest.mark.parametrize("port", ["stream", "axi-lite"])
def test_every_memory_has_its_place_and_power_under_the_name_that_yosys_gives_it(tmp_path, port):
    tech = load_technology("sg13g2")
    specks = tuple(replace(macro, width=1, height=1) for macro in tech.macros)
    tech = replace(tech, macros=specks, halo=0, energy_weight=0)
    hardware = ChipOptions("2x2", 2, port=port)
    area = export_verilog(Shape(16, 8), tmp_path, hardware, tech=tech).price
    assert all(item.arrangement.macros for item in area.memories)
    settings = json.loads((tmp_path / "syn/librelane.json").read_bytes())
    files = " ".join(path.replace("dir::", "syn/") for path in settings["VERILOG_FILES"])
    read = ["verilog_defines -DUSE_POWER_PINS", "read_verilog -lib syn/macros.v"]
    read += [f"read_verilog {files}", "hierarchy -top codonmesh", "proc"]
    kinds = instances(tmp_path, read, "codonmesh")
    built = {path: kind for path, kind in kinds.items() if kind.startswith("RM_")}
    assert built == {path: macro for path, _, _, macro in places_in(tmp_path)}
    assert built == {
        p: kind for kind, each in settings["MACROS"].items() for p in each["instances"]
    }

    top = json.loads((tmp_path / "flat.json").read_bytes())["modules"]["codonmesh"]
    hooks = [hook.split() for hook in settings["PDN_MACRO_CONNECTIONS"]]
    supplies = {"VDD!": "VPWR", "VDDARRAY!": "VPWR", "VSS!": "VGND"}
    left, bottom, right, upper = settings["CORE_AREA"]
    for path, kind in built.items():
        pins = top["cells"][path]["connections"]
        assert all(pins[pin] == top["ports"][net]["bits"] for pin, net in supplies.items())
        own = (hook for hook in hooks if re.fullmatch(hook[0], path))
        assert {p: net for h in own for p, net in zip(h[3:], h[1:3], strict=True)} == supplies
        x, y = settings["MACROS"][kind]["instances"][path]["location"]
        assert left <= x < right and bottom <= y < upper
    sheet = (tmp_path / "DATASHEET.md").read_text("utf-8")
    assert f"librelane --pdk {settings['PDK']} syn/librelane.json" in sheet
    driven = (
        bits
        for cell in map(top["cells"].get, built)
        for pin, bits in cell["connections"].items()
        if cell["port_directions"][pin] == "input" and re.search("(?i)^([AB]_)?(addr|din)$", pin)
    )
    stated = int(re.search(r"([\d,]+) inputs of the macros", sheet)[1].replace(",", ""))
    # Beside its addresses and data, each has a few strobes and perhaps a mask.
    assert 1 < stated / sum(map(len, driven)) < 2


def test_a_technologys_words_stay_text_in_the_configuration(own_technology):
    odd = 'a "b" \\ [c] $d {e'
    table = f"""[librelane]\npdk = "own"\nsite = [1, 2]\npower_layer = "m2"
        gds = '{odd}/{{macro}}.gds'\nlef = "a.lef"\nlib.'{odd}' = "a.lib"\n"""
    own_technology.write_text(OWN_TECHNOLOGY + table)
    files = handoff_files(PORTS_ONLY, price(Shape(16, 8), tech=own_technology))
    macro = json.loads(files["syn/librelane.json"])["MACROS"]["own_100x6"]
    assert macro["gds"] == [f"{odd}/own_100x6.gds"] and macro["lib"] == {odd: ["a.lib"]}


@pytest.mark.parametrize("key", ["pdk", "power_layer", "strap_layer", "driver"])
def test_a_name_that_goes_into_a_script_must_be_a_plain_one(own_technology, key):
    tables = """[constraints]\ndriver = "driver"\n[librelane]\npdk = "pdk"\nsite = [1, 2]
        power_layer = "power_layer"\nstrap_layer = "strap_layer"\ngds = "a"\nlef = "a"\nlib.a = "a"
        """
    own_technology.write_text(OWN_TECHNOLOGY + tables.replace(f'"{key}"', '"a [b]"'))
    with pytest.raises(InputError, match=f"{key} must be a name"):
        load_technology(own_technology)


def test_a_technology_with_no_tables_for_a_flow_still_gets_constraints(own_technology):
    priced = price(Shape(16, 8), tech=own_technology)
    text = constraints(PORTS_ONLY, priced)
    assert "set_input_transition" in text and "set_load 0.01 " in text
    assert "syn/librelane.json" not in handoff_files(PORTS_ONLY, priced)
    assert "librelane" not in handoff_section(PORTS_ONLY, priced).lower()


def test_a_users_own_memory_is_not_replaced_by_macros(tmp_path):
    export_verilog(Shape(16, 8), tmp_path)
    (own := tmp_path / "rtl/codonmesh__ram.v").write_text("// mine")
    with pytest.raises(InputError, match="is your own, but `tech`"):
        export_verilog(Shape(16, 8), tmp_path, tech="sky130")
    assert own.read_text() == "// mine"


def test_what_is_priced_is_exported_and_runs_and_maps_to_gates(cli, tmp_path):
    (library := tmp_path / "osu.lib.gz").write_bytes(gzip.compress(OSU018.read_bytes()))
    design = ["--cns", 64, "--fan-in", 8, "--redundancy", 2, "--mesh", "2x1", "--tech", "sg13g2"]
    folder, design = tmp_path / "chip", [*design, "--liberty", library, "--dont-use", "XNOR*"]
    macros = cli("verilog", *design, "--name", "dut", "-o", folder, "--json").json["macros"]
    area = cli("area", *design, "--synth", "--json").json
    priced = [(name, n * m["count"]) for m in area["memories"] for name, n in m["macros"].items()]
    assert macros == {name: sum(n for each, n in priced if each == name) for name, _ in priced}
    estimate = area["cells_mm2"] + area["macros_mm2"]
    assert area["synthesized_netlist_mm2"] == pytest.approx(estimate, rel=0.08)

    sheet = (folder / "DATASHEET.md").read_text(encoding="utf-8")
    assert all(name in sheet for name in macros) and "holds until the next read" in sheet
    command = re.search("iverilog .*vvp sim", sheet)[0]
    assert subprocess.check_output(command, shell=True, cwd=folder, text=True).endswith("PASS\n")

    gates = set(re.findall(r"cell \((\w+)\)", OSU018.read_text())) - {"XNOR2X1"}
    kinds = instances(folder, ["script syn/synth.ys"], "dut")
    places = places_in(folder)
    assert len(places) == sum(macros.values()) == len({(x, y) for _, x, y, _ in places}) > 2
    placed = {name: macro for name, _, _, macro in places}
    assert {name: kind for name, kind in kinds.items() if kind not in gates} == placed
    assert max(float(x) for _, x, _, _ in places) < 1000 * area["width_mm"]


@pytest.mark.parametrize(("tech", "direct"), [("asap7", False), ("sky130", True)])
def test_a_design_with_no_real_macros_still_gets_its_script(tmp_path, tech, direct):
    exported = export_verilog(Shape(16, 8), tmp_path, ChipOptions(direct=direct), tech=tech)
    assert {path.name for path in tmp_path.glob("syn/*")} == {"synth.ys", "constraints.sdc"} | (
        {"librelane.json"} if direct else set()
    )
    assert exported.summary()["macros"] == {}
    assert ("only a formula" in (tmp_path / "DATASHEET.md").read_text("utf-8")) != direct


def test_macros_with_no_pins_are_priced_but_not_exported(tmp_path, own_technology):
    own_technology.write_text(OWN_TECHNOLOGY.replace(', pins = "own"', ""))
    assert price(Shape(16, 8), tech=own_technology).macros["own_100x6"]
    with pytest.raises(InputError, match="no pins for the macro own_100x6"):
        export_verilog(Shape(16, 8), tmp_path / "chip", tech=own_technology)


@pytest.mark.parametrize(("old", "word"), [("clk0", "input"), ("own_100x6", "table")])
def test_a_verilog_keyword_is_refused_as_a_name(tmp_path, own_technology, old, word):
    own_technology.write_text(OWN_TECHNOLOGY.replace(old, word))
    with pytest.raises(InputError, match=f"Verilog keyword '{word}'"):
        export_verilog(Shape(16, 8), tmp_path / "chip", tech=own_technology)


@pytest.mark.parametrize(("tech", "period"), [("nangate45", 10), ("asap7", 10_000)])
def test_the_starting_period_is_in_the_technologys_unit(tmp_path, tech, period):
    export_verilog(Shape(16, 8), tmp_path, ChipOptions(direct=True), tech=tech)
    assert f"set clk_period {period}\n" in (tmp_path / "syn/constraints.sdc").read_text()
    assert "needs Yosys 0.39" in (tmp_path / "syn/synth.ys").read_text()


@pytest.mark.slow
def test_a_library_sets_the_unit_of_time_and_its_script_runs_in_the_systems_yosys(tmp_path):
    (library := tmp_path / "a.lib").write_text(OSU018.read_text().replace('"1ns"', '"100ps"'))
    exported = export_verilog(Shape(8, 4), folder := tmp_path / "chip", liberty=library)
    period = re.search(
        r"(?s)units of 100ps.*set clk_period (\S+)", (folder / "syn/constraints.sdc").read_text()
    )
    assert float(period[1]) == pytest.approx(10 * exported.price.period_slow_ns, rel=0.005)
    subprocess.run(["yosys", "-q", "syn/synth.ys"], cwd=folder, check=True)
    assert "DFFPOSX1" in (folder / "syn/netlist.v").read_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hardware", "liberty"),
    [
        (ChipOptions("1x1", 1), None),
        (ChipOptions(direct=True, port="axi-lite"), OSU018),
        (ChipOptions(direct=True, port="plain"), None),
    ],
)
def test_opensta_takes_the_constraints_and_they_cover_every_port(tmp_path, hardware, liberty):
    network = Path(__file__).parents[1] / "stored/format-1/network.npz"
    source = network if hardware.direct else Shape(8, 4, order=2)
    exported = export_verilog(source, tmp_path, hardware, liberty=liberty)
    (tmp_path / "cells.lib").write_bytes(read_liberty([OSU018]).text)
    mapping = ["dfflibmap -liberty cells.lib", "abc -liberty cells.lib -script +strash;amap"]
    write = [
        "setundef -zero",
        "splitnets",
        "opt_clean -purge",
        "insbuf -buf BUFX2 A Y",
        "write_verilog -noattr n.v",
    ]
    read = ["read_verilog rtl/*.v", "synth -flatten -noabc -top codonmesh"]
    run_yosys([*read, *mapping, *write], tmp_path)
    (tmp_path / "check.tcl").write_text(
        f"read_liberty {OSU018}; read_verilog n.v; link_design codonmesh; puts {{== SDC}}\n"
        "read_sdc syn/constraints.sdc\n"
        "check_setup -no_input_delay -no_output_delay -no_clock\n"
        "puts [get_property [get_clocks clk] period]\n"
    )
    command = ["sta", "-no_splash", "-exit", "check.tcl"]
    log = subprocess.check_output(command, cwd=tmp_path, text=True, stderr=subprocess.STDOUT)
    period = exported.price.period_slow_ns if liberty else 10
    # Any error or warning would stand before the period.
    assert float(log.partition("== SDC")[2]) == pytest.approx(period, rel=0.005)

    text = (tmp_path / "syn/constraints.sdc").read_text()
    # OpenROAD-flow-scripts takes the period from the first line of either form.
    first = re.search(r"^set\s+clk_period\s+(\S+)|-period\s+\S+", text, re.M)
    assert float(first[1]) == pytest.approx(period, rel=0.005)
    in_vivado = {"set", "expr", "create_clock", "set_input_delay", "set_output_delay"}
    commands = set(re.findall(r"(?:^|\[)(\w+)", text, re.M))
    assert liberty or commands <= in_vivado | {"get_ports", "all_outputs"}


def test_ports_keep_their_part_of_the_slow_period_before_and_after_the_clock_tree(tmp_path):
    tech = replace(load_technology("sg13g2"), constraints=Constraints("BUFX2", 6))
    priced = price(Shape(16, 8), tech=tech)
    (tmp_path / "c.sdc").write_text(constraints(PORTS_ONLY, priced))
    (tmp_path / "n.v").write_text(
        "module top(clk, rst, q); input clk, rst; output q; wire late;\n"
        "BUFX2 tree (.A(clk), .Y(late)); DFFPOSX1 only (.CLK(late), .D(rst), .Q(q)); endmodule"
    )
    report = "report_checks -format end -digits 3 -group_count 2"
    # A real tree, which takes as long as was estimated.
    tree = "set_propagated_clock clk; set_assigned_delay -cell -from tree/A -to tree/Y $clk_latency"
    read = f"read_liberty {OSU018}; read_verilog n.v; link_design top; source c.sdc"
    (tmp_path / "check.tcl").write_text("\n".join([read, report, tree, report]))
    log = subprocess.check_output(["sta", "-exit", "check.tcl"], cwd=tmp_path, text=True)
    slacks = list(map(float, re.findall(r"(\S+) \(MET\)", log)))
    # The flip-flop and the uncertainty take the rest.
    assert slacks == pytest.approx([0.8 * priced.period_slow_ns - 0.3] * 4, abs=0.15)
