"""Imported DWN

`from_dwn` on the four jet-tagging checkpoints of dwn-fpga-study, each stored with 1,000 rows and
PyTorch's predictions for them. The table sets dwn2rtl's Verilog (0.3.0) for each checkpoint beside
ours, through one count by Yosys, as 6-input LUTs / flip-flops. Ours is `--direct --outputs class
--port plain` at dwn2rtl's latency, with `--features 16` for the encoder, which has a scale for each
feature where dwn2rtl's has one for all. Nothing is placed, and clock rates are not compared.
"""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.page import table
from codonmesh import ChipOptions, from_dwn, predict, simulate
from codonmesh.floorplan.design import fit
from codonmesh.hdl.verilog import Rtl, generate
from codonmesh.hdl.xilinx import count_cells, luts_in, xilinx_cells

STYLES = ChipOptions(direct=True), ChipOptions(mesh=(2, 2))
# dwn2rtl's width for features that are not pixels.
FEATURE_BITS = 16


def imported(checkpoint, python, scratch):
    """The network. dwn2rtl's Verilog of the same checkpoint is left in `scratch`."""
    script = Path(__file__).with_name("dwn_peer.py")
    subprocess.run([python, script, checkpoint, scratch], check=True)
    ends = np.load(scratch / "ends.npz")
    return from_dwn(np.load(scratch / "state.npz"), ends["thresholds"], ends["classes"])


def agreements(network, vectors):
    """The stored predictions that each style's RTL gives from the features, and then in 16 bits."""
    counts = []
    for hardware in STYLES:
        run = simulate(network, vectors["x_raw"], hardware)
        if run.mismatches:
            sys.exit(f"The RTL differs from the model: {run.fault}")
        counts.append(np.sum(run.result.bits.argmax(axis=1) == vectors["pred"]))
    rounded = predict(network, vectors["x_raw"], features=FEATURE_BITS)
    return [*counts, np.sum(rounded.result.bits.argmax(axis=1) == vectors["pred"])]


def size(rtl):
    cells = xilinx_cells(rtl)
    return f"{luts_in(cells):,} / {count_cells(cells, 'FD.E'):,}"


def sizes(network, folder):
    """Their latency, their size, and ours within it: without the encoder, and then with it."""
    files = {path.name: path.read_text() for path in folder.glob("*.v")}
    for top, features in (("dwn_core", None), ("dwn_top", FEATURE_BITS)):
        clocks = int(re.search(r"LATENCY (\d+)", (folder / f"{top}_params.vh").read_text())[1])
        options = {"outputs": "class", "port": "plain", "features": features, "latency": clocks}
        ours = generate(fit(network, ChipOptions(direct=True, **options)))
        yield from (clocks, size(Rtl(top, ours.ports, files)), size(ours))


def figures(dwn):
    rows, counts = [], []
    for checkpoint in sorted(dwn.glob("*_checkpoint.pt")):
        name = checkpoint.name.removesuffix("_checkpoint.pt")
        with TemporaryDirectory() as scratch:
            network = imported(checkpoint, dwn / "venv" / "bin" / "python", Path(scratch))
            rows.append([f"`{name}`", *sizes(network, Path(scratch) / "rtl")])
        vectors = np.load(dwn / f"{name}_testvectors.npz")
        counts.append([len(vectors["pred"]), *agreements(network, vectors)])
    if not rows:
        sys.exit(f"There is no checkpoint in {dwn}")
    yield table(
        "Checkpoint | Clocks | dwn2rtl | Ours | With the encoder: clocks | dwn2rtl | Ours", rows
    )
    yield table(
        "Stored predictions | Given by direct RTL | By a 2×2 mesh | By the model at 16 bits",
        [np.sum(counts, axis=0)],
    )
