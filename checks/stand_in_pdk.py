"""As much of a PDK as LibreLane needs up to synthesis, from a typical Liberty file and LEF files.

The settings and files that only later steps read are placeholders, and no cell is excluded.
"""

import gzip
from pathlib import Path

from calibration.pdk import cell_library, macro_lef, macro_library
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.hdl.tools.yosys import run_yosys

# The library, its typical corner, its cells that tie high and low, and its smallest buffer.
_LIBRARIES = {
    "sky130": ("sky130_fd_sc_hd", "tt_025C_1v80", "__conb_1/HI", "__conb_1/LO", "__buf_2/A/X"),
    "sg13g2": ("sg13g2_stdcell", "typ_1p20V_25C", "_tiehi/L_HI", "_tielo/L_LO", "_buf_1/A/X"),
}
_FILES = """CELL_LEFS CELL_GDS SYNTH_EXCLUDED_CELL_FILE PNR_EXCLUDED_CELL_FILE FP_TRACKS_INFO
MAGICRC MAGIC_TECH MAGIC_PDK_SETUP KLAYOUT_TECH KLAYOUT_PROPERTIES KLAYOUT_DEF_LAYER_MAP
NETGEN_SETUP"""
_OTHERS = """VDD_PIN GND_PIN PRIMARY_GDSII_STREAMOUT_TOOL RT_MIN_LAYER RT_MAX_LAYER SCL_GROUND_PINS
SCL_POWER_PINS FILL_CELLS DECAP_CELLS MAX_FANOUT_CONSTRAINT CLOCK_UNCERTAINTY_CONSTRAINT
CLOCK_TRANSITION_CONSTRAINT TIME_DERATING_CONSTRAINT IO_DELAY_CONSTRAINT PLACE_SITE CELL_PAD_EXCLUDE
PDN_RAIL_OFFSET PDN_RAIL_LAYER PDN_RAIL_WIDTH PDN_HORIZONTAL_LAYER PDN_VERTICAL_LAYER
GRT_LAYER_ADJUSTMENTS DPL_CELL_PADDING GPL_CELL_PADDING IO_PIN_H_LAYER IO_PIN_V_LAYER
CTS_ROOT_BUFFER CTS_CLK_BUFFERS TIMING_VIOLATION_CORNERS"""
_STRIPES = [
    f"PDN_{ring}{way}{figure}"
    for ring in ("", "CORE_RING_")
    for way in "VH"
    for figure in ("WIDTH", "SPACING", "PITCH", "OFFSET")
]


def write_stand_in(root: Path, export: Path, tech: Technology, pdk: Path) -> None:
    """Write the PDK under `root`, and the macros' files where the `export` looks for them."""
    flow = tech.librelane
    library, corner, high, low, buffer = _LIBRARIES[tech.name]
    folder, prefix = root / flow.pdk, library.removesuffix("_stdcell")
    _write(folder / "cells.lib", cell_library(pdk, tech.name))
    _write(empty := folder / "empty")
    run_yosys(["read_liberty -lib cells.lib", "write_verilog -noattr -blackboxes cells.v"], folder)
    settings = dict.fromkeys([*_OTHERS.split(), *_STRIPES], 10)
    settings |= dict.fromkeys(_FILES.split(), empty) | {
        "STD_CELL_LIBRARY": library,
        "DEFAULT_CORNER": f"nom_{corner}",
        "STA_CORNERS": f"nom_{corner}",
        "LIB": f"* {folder / 'cells.lib'}",
        "TECH_LEFS": f"* {empty}",
        "RCX_RULESETS": f"* {empty}",
        "CELL_VERILOG_MODELS": folder / "cells.v",
        "OUTPUT_CAP_LOAD": tech.constraints.load,
        "SYNTH_DRIVING_CELL": tech.constraints.driver,
        "SYNTH_TIEHI_CELL": prefix + high,
        "SYNTH_TIELO_CELL": prefix + low,
        "SYNTH_BUFFER_CELL": prefix + buffer,
    }
    _write(folder / "libs.tech/librelane" / library / "config.tcl")
    lines = (f"set ::env({name}) {{{value}}}\n" for name, value in settings.items())
    (folder / "libs.tech/librelane/config.tcl").write_text("".join(lines))
    for macro in tech.macros:
        views = {flow.gds: None, flow.lef: macro_lef(pdk, tech.name, macro.name)}
        views |= dict.fromkeys(flow.lib.values(), macro_library(pdk, tech.name, macro.name))
        for pattern, source in views.items():
            base, name = pattern.replace("{macro}", macro.name).split("::")
            _write(({"dir": export / "syn", "pdk_dir": folder}[base] / name).resolve(), source)


def _write(path: Path, packed: Path | None = None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.decompress(packed.read_bytes()) if packed else b"")
