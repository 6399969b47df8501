"""DWN checkpoints through `from_dwn`: their stored predictions in the RTL, and LUTs beside dwn2rtl.

Usage: python benchmarks/dwn_import.py FOLDER PYTHON [predictions] [luts]

FOLDER holds pairs NAME_checkpoint.pt and NAME_testvectors.npz, such as the four dwn_jsc pairs in
training/artifacts of github.com/Kanishk234/dwn-fpga-study. PYTHON is that of another environment,
in which `pip install dwn2rtl` was run.
"""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from codonmesh import ChipOptions, from_dwn, predict, simulate
from codonmesh.floorplan.design import fit
from codonmesh.flow.console import print_table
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


def size(rtl, clocks):
    cells = xilinx_cells(rtl)
    text = f"{luts_in(cells):,} / {count_cells(cells, 'FD.E'):,} / {clocks}"
    print(f"{rtl.top}: {text}", file=sys.stderr)
    return text


def sizes(network, folder):
    """Theirs, then ours within their latency: without the encoder, and then with it."""
    files = {path.name: path.read_text() for path in folder.glob("*.v")}
    for top, features in (("dwn_core", None), ("dwn_top", FEATURE_BITS)):
        clocks = int(re.search(r"LATENCY (\d+)", (folder / f"{top}_params.vh").read_text())[1])
        options = {"outputs": "class", "port": "plain", "features": features, "latency": clocks}
        design = fit(network, ChipOptions(direct=True, **options))
        ours = generate(design)
        yield size(Rtl(top, ours.ports, files), clocks)
        yield size(ours, design.latency())


if __name__ == "__main__":
    folder, python, *parts = sys.argv[1:]
    parts, exact, luts, wrong = parts or ["predictions", "luts"], [], [], 0
    for checkpoint in sorted(Path(folder).glob("*_checkpoint.pt")):
        name = checkpoint.name.removesuffix("_checkpoint.pt")
        with TemporaryDirectory() as scratch:
            network = imported(checkpoint, python, Path(scratch))
            if "predictions" in parts:
                vectors = np.load(checkpoint.with_name(f"{name}_testvectors.npz"))
                counts, stored = agreements(network, vectors), len(vectors["pred"])
                exact.append([name, *map(str, (stored, *counts))])
                wrong += min(counts[: len(STYLES)]) < stored
            if "luts" in parts:
                luts.append([name, *sizes(network, Path(scratch) / "rtl")])
    if not exact and not luts:
        sys.exit(f"There is no checkpoint in {folder}")
    if exact:
        header = ["checkpoint", "stored", "direct RTL", "mesh RTL", "model, 16-bit features"]
        print_table(header, exact, "Predictions that are the stored ones")
    if luts:
        header = ["checkpoint", "dwn2rtl", "ours", "dwn2rtl with encoder", "ours with encoder"]
        print_table(header, luts, "6-input LUTs / flip-flops / clocks of latency")
    sys.exit(int(wrong))
