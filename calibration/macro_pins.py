"""Finds the edge of a macro that has its pins, in its LEF file."""

import gzip
import re
from pathlib import Path

from codonmesh.floorplan.cost.technology import PIN_EDGES


def pin_edge(lef: Path) -> str:
    """The floorplan needs all signals on one edge, and a macro that may be mirrored across it."""
    text = gzip.decompress(lef.read_bytes()).decode("latin-1")
    width, height = map(float, re.findall(r"\bSIZE\s+(\S+)\s+BY\s+(\S+)", text)[0])
    edges = set()
    for _, pin in re.findall(r"\bPIN\s+(\S+)(.*?)\bEND\s+\1(?!\S)", text, re.S):
        if not re.search(r"\bUSE\s+(POWER|GROUND)", pin):
            left, low, right, high = map(float, re.findall(r"\bRECT([^;]*);", pin)[0].split())
            distances = low, height - high, left, width - right
            edges.add(PIN_EDGES[distances.index(min(distances))])
    if len(edges) != 1:
        raise SystemExit(f"{lef} needs its signals on one edge, and has them on {sorted(edges)}")
    edge = edges.pop()
    axis = "Y" if edge in ("left", "right") else "X"
    if not re.search(rf"\bSYMMETRY\b[^;]*\b{axis}\b", text):
        raise SystemExit(f"{lef} has no SYMMETRY {axis}, so it may not be mirrored")
    return edge
