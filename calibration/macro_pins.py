"""Where a macro has its pins, from its LEF file."""

import gzip
import re
from pathlib import Path

import numpy as np

from codonmesh.floorplan.cost.technology import PIN_EDGES


def signal_pins(lef: Path) -> tuple[np.ndarray, np.ndarray]:
    """A macro's width and height in µm, and the middle (x, y) of each pin that is not a supply."""
    text, middles = _text(lef), []
    for _, pin in re.findall(r"\bPIN\s+(\S+)(.*?)\bEND\s+\1(?!\S)", text, re.S):
        if not re.search(r"\bUSE\s+(POWER|GROUND)", pin):
            corners = np.array(re.findall(r"\bRECT([^;]*);", pin)[0].split(), float)
            middles.append((corners[:2] + corners[2:]) / 2)
    return np.array(re.findall(r"\bSIZE\s+(\S+)\s+BY\s+(\S+)", text)[0], float), np.array(middles)


def pin_edge(lef: Path) -> str:
    """The floorplan needs all signals on one edge, and a macro that may be mirrored across it."""
    (width, height), pins = signal_pins(lef)
    edges = {PIN_EDGES[np.argmin([y, height - y, x, width - x])] for x, y in pins}
    if len(edges) != 1:
        raise SystemExit(f"{lef} needs its signals on one edge, and has them on {sorted(edges)}")
    edge = edges.pop()
    axis = "Y" if edge in ("left", "right") else "X"
    if not re.search(rf"\bSYMMETRY\b[^;]*\b{axis}\b", _text(lef)):
        raise SystemExit(f"{lef} has no SYMMETRY {axis}, so it may not be mirrored")
    return edge


def _text(lef: Path) -> str:
    return gzip.decompress(lef.read_bytes()).decode("latin-1")
