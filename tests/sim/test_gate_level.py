"""Exports on a real library, against OpenSTA and a run of their gates."""

import json
import re
import shutil
import subprocess
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pytest

from calibration.gate_level.measure import Bench, driver_without_sums
from calibration.gate_level.netlist import synthesized_netlist
from calibration.gate_level.simulation import GateSimulator, clock_tree
from calibration.gate_level.timing import analyse
from calibration.layout.die import die_of
from calibration.layout.flow import lay_out
from calibration.layout.lef import read_lef
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.area import price, technology
from codonmesh.flow.verilog import export_verilog
from codonmesh.hdl.tools.liberty import read_liberty
from codonmesh.hdl.tools.yosys import run_yosys
from codonmesh.model.memory import shape_network
from codonmesh.model.shape import Shape
from codonmesh.sim.stimulus import default_vectors

OSU018 = Path("/usr/share/qflow/tech/osu018/osu018_stdcells.lib")
RECORDED = Path(__file__).with_name("gate_level.json")
DRIFTED = "the RTL has drifted: recalibrate, as docs/architecture.md says"
# The library has no clock gate, so it is given one, with about the figures of its latch.
CLOCK_GATE = """lu_table_template (level) { variable_1 : related_pin_transition;
  index_1 ("0, 1"); }
lu_table_template (slew) { variable_1 : input_net_transition; index_1 ("0, 1"); }
cell (GATE) { area : 96; clock_gating_integrated_cell : latch_posedge;
  pin (CLK) { direction : input; capacitance : 0.02; clock : true; clock_gate_clock_pin : true;
    internal_power () { rise_power (scalar) { values (0.04); }
      fall_power (scalar) { values (0.04); } } }
  pin (E) { direction : input; capacitance : 0.009; clock_gate_enable_pin : true;
    timing () { related_pin : CLK; timing_type : setup_rising;
      rise_constraint (level) { values ("0.2, 0.2"); }
      fall_constraint (level) { values ("0.2, 0.2"); } } }
  pin (GCLK) { direction : output; clock_gate_out_pin : true;
    timing () { related_pin : CLK; timing_sense : positive_unate;
      cell_rise (slew) { values ("0.1, 0.1"); } cell_fall (slew) { values ("0.1, 0.1"); }
      rise_transition (slew) { values ("0.1, 0.1"); }
      fall_transition (slew) { values ("0.1, 0.1"); } } } }
"""
CLOCK_GATE_MODEL = """module GATE(input CLK, E, output GCLK);
  reg open = 0;
  always @* if (!CLK) open <= E;
  assign GCLK = CLK & open;
endmodule
"""
LOW_LATCH = """cell (LOW) { area : 70; latch (IQ, IQN) { enable : "!G"; data_in : D; clear : "R'"; }
  pin (G) { direction : input; capacitance : 0.02; }
  pin (D, R) { direction : input; capacitance : 0.009; }
  pin (Q) { direction : output; function : IQ; } }
"""
LOW_LATCH_MODEL = """module LOW(input G, D, R, output reg Q = 0);
  always @* if (!R) Q <= 0; else if (!G) Q <= D;
endmodule
"""
DESIGNS = {
    "mesh": (Shape(12, 6, order=2, redundancy=1, patterns=3), ChipOptions("1x1", 2)),
    "direct": (Shape(12, 8, patterns=4), ChipOptions(direct=True)),
}


class Built:
    """A design with memories of flip-flops, through its export's own script."""

    def __init__(self, style, folder, gate=CLOCK_GATE):
        shape, hardware = DESIGNS[style]
        self.text = OSU018.read_text().rstrip().removesuffix("}") + gate + "}"
        (library := folder / "a.lib").write_text(self.text)
        tech, network = replace(technology(liberty=library), macros=()), shape_network(shape)
        self.inputs = default_vectors(network, shape, 16, 0)
        self.price = price(network, hardware, tech=tech, inputs=self.inputs)
        self.folder = export_verilog(network, folder / "chip", hardware, tech=tech).folder
        self.netlist = synthesized_netlist(self.folder, "codonmesh")
        self.cells = read_liberty([library]).cells

    @cached_property
    def layout(self):
        """Placed only. The clock gate has the outline of an AND."""
        text = OSU018.with_suffix(".lef").read_text()
        gate = re.search(r"MACRO AND2X1.*END AND2X1\n", text, re.S)[0]
        for old, new in {"AND2X1": "GATE", "A": "CLK", "B": "E", "Y": "GCLK"}.items():
            gate = re.sub(rf"(MACRO|PIN|END) {old}\b", rf"\1 {new}", gate)
        lef, die, metal = read_lef(text + gate), die_of(self.price), self.price.tech.metal
        return lay_out(self.netlist, self.cells, lef, die, metal, routed=False)

    @cached_property
    def bench(self):
        return Bench(self.layout.netlist, self.cells, self.price.tech, self.layout.capacitances)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return {style: Built(style, tmp_path_factory.mktemp(style)) for style in DESIGNS}


@pytest.mark.parametrize("style", DESIGNS)
def test_period_and_energy_have_not_drifted_from_the_model(built, style):
    one = built[style]
    period = max(analyse(one.layout, one.cells, [one.text]).paths.values())
    clocks, blocks = one.bench.run(driver_without_sums(one.price.design), one.inputs)
    energy = sum(sum(block.values()) for block in blocks.values()) / 1e3
    recorded = json.loads(RECORDED.read_text())[style]
    assert {"period_ns": period, "energy_nj": energy} == pytest.approx(recorded, rel=0.08), DRIFTED
    assert one.price.clocks_per_vector == pytest.approx(clocks, rel=0.05)
    assert one.price.wire_mm == pytest.approx(one.layout.lengths.sum() / 1e3, rel=0.3)
    assert one.price.period_ns == pytest.approx(period, rel=0.2)
    assert one.price.energy_nj == pytest.approx(energy, rel=0.3)


@pytest.mark.parametrize("style", DESIGNS)
def test_most_of_a_design_is_gated_and_it_passes_the_exports_testbench(built, style):
    one = built[style]
    clocks = one.netlist.kinds["DFFPOSX1"].pins["CLK"]
    assert np.mean(clocks != one.netlist.inputs["clk"]) > 0.85
    assert passes_testbench(one, CLOCK_GATE_MODEL)


def test_a_gate_that_the_library_bans_is_built_from_a_latch_and_an_and(built, tmp_path):
    banned = CLOCK_GATE.replace("area : 96;", "area : 96; dont_use : true;")
    one, integrated = Built("mesh", tmp_path, banned + LOW_LATCH), built["mesh"]
    assert one.price.tech.clock_gate.area == 70 + one.cells["AND2X1"].area
    kinds = one.netlist.kinds
    assert "GATE" not in kinds
    assert len(kinds["LOW"].blocks) == len(integrated.netlist.kinds["GATE"].blocks)
    assert one.price.logic_mm2 > integrated.price.logic_mm2
    assert one.price.energy_nj > integrated.price.energy_nj
    assert passes_testbench(one, LOW_LATCH_MODEL)

    # A layout puts a buffer between a latch and an AND that lie far apart.
    latches, nets = kinds["LOW"], one.netlist.nets
    new = nets + np.arange(len(latches.blocks))[:, None]
    apart = {
        "LOW": replace(latches, pins=latches.pins | {"Q": new}),
        "CLKBUF1": replace(latches, pins={"A": new, "Y": latches.pins["Q"]}),
    }
    buffered = replace(one.netlist, kinds=kinds | apart, net_names=np.arange(nets + len(new)))
    assert len(clock_tree(buffered, one.cells, one.price.tech.clock_gate)) == 1 + len(new)


def passes_testbench(one, gate_model):
    files = ["syn/netlist.v", "tb/testbench.v"]
    return in_icarus(one, gate_model, "codonmesh__testbench", *files).endswith("PASS\n")


def in_icarus(one, gate_model, top, *files):
    (one.folder / "gate.v").write_text(gate_model)
    script = ["read_liberty -ignore_miss_func syn/cells.lib", "setundef -zero -init"]
    run_yosys([*script, "write_verilog -noattr cells.v"], one.folder)
    command = ["iverilog", "-s", top, "-o", "sim", "cells.v", "gate.v", *files]
    subprocess.run(command, cwd=one.folder, check=True)
    return subprocess.check_output(["vvp", "sim"], cwd=one.folder, text=True)


def timed_verilog(bench, stimuli, first_counted):
    """Each cell has Yosys's model and then its net's delays. It prints the changes of each net."""
    netlist, delays = bench.netlist, bench.nets.delays()
    lines = ["module timed;", "wire n0 = 0, n1 = 1;"]
    for net in range(2, netlist.nets):
        fall, rise = delays[net]
        # The #0 hides the changes within a cell's model, which take no time.
        late = f"reg s{net} = 0; always @(r{net}) #0 s{net} = r{net};"
        late += f"assign #({rise}, {fall}) n{net} = s{net};"
        lines += [f"wire r{net}, n{net}; integer t{net} = 0; always @(n{net}) t{net} = t{net} + 1;"]
        lines += [f"assign n{net} = r{net};" if net in bench.clocks else late]
    for kind, found in netlist.kinds.items():
        outputs = bench.cells[kind].outputs
        for row in range(len(found.blocks)):
            pins = (f".{p}({'nr'[p in outputs]}{nets[row, 0]})" for p, nets in found.pins.items())
            lines.append(f"{kind} {kind}_{row} ({', '.join(pins)});")
    (clock,) = netlist.inputs["clk"]
    lines += [f"reg clock = 0; assign r{clock} = clock;"]
    for port in stimuli[0]:
        nets = ", ".join(f"r{net}" for net in netlist.inputs[port])
        lines += [
            f"reg [{len(netlist.inputs[port]) - 1}:0] {port} = 0; assign {{{nets}}} = {port};"
        ]
    lines += ["initial begin"]
    for number, given in enumerate(stimuli):
        lines += [f"t{net} = 0;" for net in range(2, netlist.nets) if number == first_counted]
        lines += [f"#1 clock = {int(number > 0)};"]
        lines += [f"{port} = 'b{''.join(map(str, bits))};" for port, bits in given.items()]
        lines += ["#50000 clock = 0; #1;"]
    lines += [f"$display(t{net});" for net in range(2, netlist.nets)]
    return "\n".join([*lines, "end endmodule"])


def test_icarus_with_the_same_delays_has_the_same_toggles_on_every_net(built):
    one, rng = built["direct"], np.random.default_rng(0)
    simulator = GateSimulator(one.bench.netlist, one.bench.cells, one.price.tech)
    ports = {port: len(bits) for port, bits in simulator.inputs.items() if port != "clk"}
    stimuli = [
        {port: rng.integers(2, size=bits) for port, bits in ports.items()} | {"rst": [int(n < 4)]}
        for n in range(100)
    ]
    for number, given in enumerate(stimuli):
        if number == 4:
            simulator.use_delays(one.bench.nets.delays())
            simulator.toggles[:] = simulator.glitches[:] = 0
        for port, bits in given.items():
            simulator.inputs[port][:] = bits
        simulator.step()
    (one.folder / "timed.v").write_text(timed_verilog(one.bench, stimuli, 4))
    counts = in_icarus(one, CLOCK_GATE_MODEL, "timed", "timed.v").split()
    assert simulator.toggles[2:].tolist() == list(map(int, counts))
    assert simulator.glitches.sum() > 1000


def test_the_toggles_of_a_gated_counter_can_be_counted_by_hand(built, tmp_path):
    mesh = built["mesh"]
    shutil.copytree(mesh.folder / "syn", tmp_path / "syn")
    (tmp_path / "rtl").mkdir()
    for path in mesh.folder.glob("rtl/*.v"):
        (tmp_path / "rtl" / path.name).write_text(path.read_text() * ("clock_gate" in path.name))
    (tmp_path / "rtl/codonmesh.v").write_text(
        """module codonmesh(input clk, run, output reg [3:0] count);
          wire gated; codonmesh__clock_gate gate(.clk(clk), .enable(run), .gated(gated));
          always @(posedge gated) count <= count + 1; endmodule"""
    )
    netlist = synthesized_netlist(tmp_path, "codonmesh")
    simulator = GateSimulator(netlist, mesh.cells, mesh.price.tech)
    for clock in range(33):
        simulator.inputs["run"][:] = clock % 2
        simulator.step()
    assert simulator.toggles[netlist.outputs["count"]].tolist() == [16, 8, 4, 2]
    assert simulator.toggles[netlist.kinds["GATE"].pins["GCLK"]].item() == 2 * 16
