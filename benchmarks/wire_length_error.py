"""Wire length error

The wire model against Debian's `qflow` and `qflow-tech-osu018`, which place and route a direct
array of 36 CNs with fan-in 12 on six layers. The model's grid step is taken from qflow's die. This
is one small die, which its cells limit, so it checks the length of the trees and not the fraction
of tracks that a router can fill.
"""

import re
import subprocess
from pathlib import Path

import numpy as np

from benchmarks.page import table
from codonmesh.floorplan.cost.wires import network_wires
from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.hdl.verilog import generate
from codonmesh.model.fields import deal_taps, grid_positions, nearest_fields
from codonmesh.model.network import Level, Network

SIDE, FAN_IN, ORDER = 6, 12, 4
TECHNOLOGY = Path("/usr/share/qflow/tech/osu018")


def array():
    """Thresholded CNs that tap their nearest neighbours. One input and one output need few pins."""
    rng, cns, codons = np.random.default_rng(0), SIDE * SIDE, FAN_IN // ORDER
    grid = grid_positions(cns, SIDE)
    taps = 1 + deal_taps(nearest_fields(grid, grid, FAN_IN), codons, ORDER, rng)
    taps[0, 0, 0] = 0
    memory = Level(taps, rng.integers(2, size=(cns, codons, 1 << ORDER)), np.full(cns, -2))
    output = Level([[[cns]]], [[[-1, 0]]])
    positions = np.concatenate([grid[:1], grid, grid[-1:]])
    return Network(1, [memory, output], cycles=3, extras={"positions": positions})


def lay_out(network, folder):
    rtl = generate(DirectDesign(network))
    for part in ("source", "synthesis", "layout"):
        (folder / part).mkdir(parents=True)
    (folder / "source" / f"{rtl.top}.v").write_text("\n".join(rtl.files.values()))
    command = ["qflow", "-T", "osu018", "synthesize", "place", "route", rtl.top]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def read_layout(path):
    """The die in µm², each cell's kind, and each net's pins and routed length in µm."""
    text = path.read_text()
    unit = int(re.search(r"UNITS DISTANCE MICRONS (\d+)", text)[1])
    left, bottom, right, top = map(int, re.findall(r"-?\d+", re.search("DIEAREA.*", text)[0]))

    def entries(name):
        return re.search(rf"^{name} \d+ ;(.*?)^END {name}", text, re.S | re.M)[1].split("\n- ")[1:]

    nets = {}
    for entry in entries("NETS"):
        head, _, routes = entry.partition("+ ROUTED")
        length = 0
        for route in routes.split("NEW"):
            last = None
            for point in re.findall(r"\( (\S+) (\S+) \)", route):
                here = [last[axis] if at == "*" else int(at) for axis, at in enumerate(point)]
                length += abs(np.subtract(here, last or here)).sum()
                last = here
        nets[head.split()[0]] = re.findall(r"\( (\S+) (\S+) \)", head), length / unit
    kinds = dict(entry.split()[:2] for entry in entries("COMPONENTS"))
    return (right - left) * (top - bottom) / unit**2, kinds, nets


def source_nets(kinds, nets):
    """The nets that the state's registers drive, directly or through buffers and inverters."""
    driven = {cell: net for net, (pins, _) in nets.items() for cell, pin in pins if pin == "Y"}
    found = [net for net in nets if re.search(r"level0_state\d+\W*_?\d+\W*_?$", net)]
    for net in found:
        repeaters = (cell for cell, _ in nets[net][0] if re.match("INV|BUF", kinds.get(cell, "")))
        found += [driven[cell] for cell in repeaters if driven[cell] not in found]
    return found


def figures():
    network = array()
    lay_out(network, Path.cwd())
    die, kinds, nets = read_layout(Path("layout/codonmesh.def"))
    wires, sources = network_wires(network), source_nets(kinds, nets)
    routed, everything = (sum(nets[net][1] for net in some) for some in (sources, nets))
    pitches = re.findall(r"PITCH\s+([\d.]+)", (TECHNOLOGY / "osu018_stdcells.lef").read_text())
    tracks = die * sum(1 / float(pitch) for pitch in pitches)
    step = (die / network.cns) ** 0.5
    trees, single = (each * network.cns * step / 1e3 for each in (wires.routed, wires.dedicated))
    yield table(
        "Wires | Model | qflow",
        [
            ["From the state to its taps, as trees", f"{trees:.1f} mm", f"{routed / 1e3:.1f} mm"],
            ["The same with a wire per connection", f"{single:.1f} mm", ""],
            ["Tracks that other nets take", "50%", f"{(everything - routed) / tracks:.0%}"],
        ],
    )
