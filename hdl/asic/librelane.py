"""A configuration for LibreLane, which synthesises from the Verilog and flattens it."""

import json
import math
from typing import Any

from codonmesh.floorplan.cost.macros import SUPPLIES, Macro
from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.cost.technology import LibreLane
from codonmesh.hdl.asic.constraints import CONSTRAINTS, clock_period_ns
from codonmesh.hdl.asic.memories import STAND_INS
from codonmesh.hdl.asic.memory_ports import SUPPLY_NETS
from codonmesh.hdl.asic.places import macro_places
from codonmesh.hdl.common.templates import render
from codonmesh.hdl.ports import wrapper_of
from codonmesh.hdl.verilog import Rtl

CONFIGURATION, POWER_GRID = "syn/librelane.json", "syn/pdn.tcl"
# From the core to the die's edge, in sites across and up, as LibreLane has it by default.
_MARGIN = 12, 4


def has_configuration(priced: Price) -> bool:
    """Whether the technology names its PDK, and every memory is there to be built."""
    return bool(priced.tech.librelane) and not (priced.memories and priced.ram_by_formula)


def librelane_files(rtl: Rtl, priced: Price) -> dict[str, str]:
    """By name, if the design `has_configuration`."""
    flow, plan = priced.tech.librelane, priced.floorplan
    assert flow
    # OpenROAD would round a core down to whole sites.
    sides = zip((plan.width, plan.height), flow.site, strict=True)
    width, height = (math.ceil(side / site) * site for side, site in sides)
    x, y = (sites * site for sites, site in zip(_MARGIN, flow.site, strict=True))
    settings = {
        "meta": {"version": 2, "flow": "Classic"},
        "PDK": flow.pdk,
        "DESIGN_NAME": rtl.top,
        "VERILOG_FILES": [_path(f"rtl/{name}") for name in sorted(rtl.files)],
        "CLOCK_PORT": "clk",
        "CLOCK_PERIOD": clock_period_ns(priced),
        "PNR_SDC_FILE": _path(CONSTRAINTS),
        "SIGNOFF_SDC_FILE": _path(CONSTRAINTS),
        "FP_SIZING": "absolute",
        "DIE_AREA": _rounded(0, 0, width + 2 * x, height + 2 * y),
        "CORE_AREA": _rounded(x, y, width + x, height + y),
        "VDD_NETS": [SUPPLY_NETS["power"]],
        "GND_NETS": [SUPPLY_NETS["ground"]],
    }
    files = {}
    if priced.macros:
        settings |= _macro_settings(priced, flow, wrapper_of(rtl.ports).core, x, y)
        files[POWER_GRID] = render(__package__, "pdn.tcl.j2", flow=flow)
    return files | {CONFIGURATION: _text(settings) + "\n"}


def _macro_settings(
    priced: Price, flow: LibreLane, core: str, x: float, y: float
) -> dict[str, Any]:
    """The core begins at (x, y)."""
    macros: dict[str, Any] = {}
    hooks = []
    for each in macro_places(priced):
        name = ".".join(filter(None, (core, *each.name.split("/"))))
        if each.macro.name not in macros:
            macros[each.macro.name] = _views(each.macro, flow) | {"instances": {}}
        macros[each.macro.name]["instances"][name] = {
            "location": _rounded(x + each.place.x, y + each.place.y),
            "orientation": each.def_orientation,
        }
        power, ground = ([p for p, s in each.macro.supplies.items() if s == n] for n in SUPPLIES)
        hooks += [" ".join([name, *SUPPLY_NETS.values(), p, g]) for p in power for g in ground]
    return {
        "FP_MACRO_HORIZONTAL_HALO": priced.tech.halo,
        "FP_MACRO_VERTICAL_HALO": priced.tech.halo,
        "MACROS": macros,
        "PDN_CFG": _path(POWER_GRID),
        "PDN_MACRO_CONNECTIONS": hooks,
    }


def _views(macro: Macro, flow: LibreLane) -> dict[str, Any]:
    def paths(pattern: str) -> list[str]:
        return [pattern.replace("{macro}", macro.name)]

    return {
        "gds": paths(flow.gds),
        "lef": paths(flow.lef),
        "lib": {corner: paths(pattern) for corner, pattern in flow.lib.items()},
        # Some makers' models lack the power pins.
        "vh": [_path(STAND_INS)],
    }


def _path(name: str) -> str:
    """A file of the export, from the configuration's folder."""
    return "dir::" + (name.removeprefix("syn/") if name.startswith("syn/") else f"../{name}")


def _rounded(*lengths: float) -> list[float]:
    return [round(length, 2) for length in lengths]


def _text(value: Any, indent: str = "\n") -> str:
    """JSON in which whatever is short stays on one line."""
    if len(line := json.dumps(value)) < 100 or not isinstance(value, dict | list):
        return line
    inner = indent + "  "
    if isinstance(value, list):
        return "[" + ",".join(inner + _text(each, inner) for each in value) + indent + "]"
    pairs = (f"{inner}{json.dumps(key)}: {_text(each, inner)}" for key, each in value.items())
    return "{" + ",".join(pairs) + indent + "}"
