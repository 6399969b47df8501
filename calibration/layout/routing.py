"""Routes a placed circuit with qrouter, by way of DEF."""

import json
import re
from typing import NamedTuple

import numpy as np

from codonmesh.hdl.tools.programs import find_tool, run_tool, workspace
from codonmesh.sim.simulators.cache import CacheEntry

from .circuit import PORT, Circuit

_UNITS = 1000
# Nets that fail are tried again in ever wider channels, and rip up those in their way.
_SCRIPT = """verbose 0
read_lef cells.lef
layers {layers}
via stack all
read_def placed.def
foreach net {{{order}}} {{ stage1 route $net }}
foreach mask {{2 2 8 bbox 30 30 60}} {{
  if {{[llength [failing]]}} {{ stage2 mask $mask effort 200 }}
}}
puts "FAILED [failing] ."
write_def routed.def
quit
"""


class Routes(NamedTuple):
    """Each straight piece of wire: net, layer, and x and y of both ends. And the `failed` nets."""

    segments: np.ndarray
    failed: list[int]


def route(circuit: Circuit) -> Routes:
    files = {
        "cells.lef": _without_spare_vias(circuit.lef.text),
        "placed.def": _placed(circuit),
        "route.tcl": _SCRIPT.format(layers=len(circuit.lef.layers), order=_order(circuit)),
    }
    entry = CacheEntry(*files.values(), kind="routes", suffix=".json")
    if not entry.read():
        with workspace(files) as folder:
            qrouter = find_tool("qrouter", "Routing", "qrouter")
            log = run_tool("qrouter", [qrouter, "-nog", "-s", "route.tcl"], folder)
            assert "FAILED" in log, log[-2000:]
            failed = re.search(r"FAILED (.*?)\.", log, re.S)[1]
            entry.write(json.dumps([(folder / "routed.def").read_text(), failed]).encode())
    text, failed = json.loads(entry.read())
    segments = _segments(text, [layer.name for layer in circuit.lef.layers])
    return Routes(segments, sorted({int(net) for net in re.findall(r"n(\d+)", failed)}))


def _without_spare_vias(lef: str) -> str:
    """Keep one via between two layers. qrouter walks past all of them at every step."""
    kept: dict[frozenset[str], str] = {}

    def if_first(via: re.Match[str]) -> str:
        layers = frozenset(re.findall(r"LAYER +(\w+)", via[0]))
        return via[0] if kept.setdefault(layers, via[1]) == via[1] else ""

    return re.sub(r"(?ims)^ *VIA +(\S+).*?^ *END +\1\s", if_first, lef)


def _order(circuit: Circuit) -> str:
    """Nets with close pins go first, or long wires on the low layers would shut those pins in."""
    spans = {
        net: np.ptp(circuit.positions(pins), axis=0).sum() / len(pins)
        for net, pins in circuit.nets().items()
    }
    return " ".join(f"n{net}" for net in sorted(spans, key=spans.__getitem__))


def _point(x: float, y: float) -> str:
    return f"( {round(x * _UNITS)} {round(y * _UNITS)} )"


def _placed(circuit: Circuit) -> str:
    lef, die = circuit.lef, circuit.die
    names = {instance: f"i{number}" for number, instance in enumerate(circuit.instances)}
    lines = ["VERSION 5.6 ;", "DESIGN flat ;", f"UNITS DISTANCE MICRONS {_UNITS} ;"]
    lines.append(f"DIEAREA ( 0 0 ) {_point(die.width, die.height)} ;")
    for layer in lef.layers:
        axis, side = ("Y", die.height) if layer.is_horizontal else ("X", die.width)
        start, step = round(layer.offset * _UNITS), round(layer.pitch * _UNITS)
        count = int((side - layer.offset) / layer.pitch) + 1
        lines.append(f"TRACKS {axis} {start} DO {count} STEP {step} LAYER {layer.name} ;")
    cells = [
        f"{name} {each.kind} + PLACED {_point(each.x, each.y)} {each.turn}"
        for each, name in names.items()
        if each.kind != PORT
    ]
    pins = []
    for port in circuit.ports:
        is_at_side = min(port.x, die.width - port.x) < min(port.y, die.height - port.y)
        layer = lef.layers[2 if is_at_side else 3]
        half = layer.width / 2
        # qrouter looks a pin up by the name after NET, and silently skips one that it cannot find.
        pins.append(
            f"{names[port]} + NET {names[port]}\n  + LAYER {layer.name} {_point(-half, -half)} "
            f"{_point(half, half)}\n  + PLACED {_point(port.x, port.y)} N"
        )
    nets = [
        f"n{net}"
        + "".join(
            f"\n  ( PIN {names[each]} )" if each.kind == PORT else f"\n  ( {names[each]} {name} )"
            for each, name in joined
        )
        for net, joined in circuit.nets().items()
    ]
    for title, entries in (("COMPONENTS", cells), ("PINS", pins), ("NETS", nets)):
        lines += [f"{title} {len(entries)} ;", *(f"- {each} ;" for each in entries), f"END {title}"]
    return "\n".join([*lines, "END DESIGN\n"])


def _segments(text: str, layers: list[str]) -> np.ndarray:
    segments = []
    nets = re.search(r"^NETS.*?^END NETS", text, re.S | re.M)[0]
    for net, routes in re.findall(r"- n(\d+)\s[^;+]*\+ ROUTED([^;]*);", nets):
        for path in routes.split("NEW"):
            layer, last = layers.index(path.split()[0]), None
            for point in re.findall(r"\( (\S+) (\S+) \)", path):
                here = [last[n] if at == "*" else float(at) / _UNITS for n, at in enumerate(point)]
                if last:
                    segments.append([int(net), layer, *last, *here])
                last = here
    return np.array(segments).reshape(-1, 6)
