"""Plain synthesis

What the clock gates in the Verilog are worth to a flow that does not use our script. *Plain* is
Yosys's `synth -flatten`, `dfflibmap` and `abc`. Each netlist runs at gate level in sg13g2, and
must give the model's answers. Glitches count, but there are no wires, buffers or clock tree, so
these energies are for comparing with each other only. Memories are chosen by area alone, so that
each netlist of a design has the same macros.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.page import table
from calibration.energy_designs import trained
from calibration.gate_level.measure import Bench, driver_without_sums
from calibration.gate_level.netlist import synthesized_netlist
from calibration.laid_out import cells_of, library_of
from codonmesh import ChipOptions, export_verilog, price
from codonmesh.floorplan.cost.technology import ROUTED_TECHNOLOGY
from codonmesh.floorplan.cost.technology_file import load_technology
from codonmesh.flow.data import load_inputs
from codonmesh.hdl.asic.handoff import LIBRARY, SCRIPT
from codonmesh.model.support.words import figure

PLAIN = [
    "synth -flatten -top codonmesh",
    f"dfflibmap -liberty {LIBRARY}",
    f"abc -liberty {LIBRARY}",
    "setundef -zero",
    "opt_clean -purge",
]


def energy_pj(folder, network, inputs, hardware, tech, pdk, is_plain):
    priced = export_verilog(network, folder, hardware, tech=tech).price
    (folder / LIBRARY).write_bytes(library_of(pdk, tech)[1].text)
    if is_plain:
        reads = [line for line in (folder / SCRIPT).read_text().splitlines() if line[:5] == "read_"]
        (folder / SCRIPT).write_text("\n".join([*reads, *PLAIN, ""]))
    netlist = synthesized_netlist(folder, "codonmesh")
    bench = Bench(netlist, cells_of(priced, pdk), tech, np.zeros(netlist.nets))
    vectors = load_inputs(inputs, network).vectors
    _, blocks = bench.run(driver_without_sums(priced.design), vectors)
    return sum(sum(causes.values()) for causes in blocks.values())


def figures(pdk):
    gated, rows = replace(load_technology(ROUTED_TECHNOLOGY), energy_weight=0), []
    flows = (replace(gated, clock_gate=None), True), (gated, True), (gated, False)
    for title, (_, network, inputs), hardware in (
        ("Wine on a 1×1 mesh", trained("wine", codons=16), ChipOptions("1x1", 1)),
        ("Wine in 24 LUTs, direct", trained("wine", luts=24), ChipOptions(direct=True)),
    ):
        macros = [price(network, hardware, tech=tech).macros for tech, _ in flows]
        assert macros[0] == macros[1], macros
        energies = (
            energy_pj(Path(f"chip{len(rows)}{n}"), network, inputs, hardware, tech, pdk, is_plain)
            for n, (tech, is_plain) in enumerate(flows)
        )
        rows.append([title, *map(figure, energies)])
    yield table("pJ for a vector | Plain, without the gates | Plain | Our script", rows)
