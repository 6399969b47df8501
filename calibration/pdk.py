"""A PDK folder has a folder for each technology, with gzipped Liberty and LEF files.

Those of the cells lie in it, and those of the macros in its `sram/`.
"""

import re
from pathlib import Path

TECHNOLOGIES = ("sky130", "sg13g2")


def _corners(pdk: Path, tech: str, names: str) -> list[Path]:
    paths = sorted((pdk / tech).glob("*.lib.gz"))
    return [path for path in paths if re.search(rf"_({names})[_.]", path.name)]


def slow_library(pdk: Path, tech: str) -> Path | None:
    """The slow corner, which has `ss` or `slow` in its name, if the folder has one."""
    return next(iter(_corners(pdk, tech, "ss|slow")), None)


def cell_library(pdk, tech):
    """The typical corner, which has `tt` or `typ` in its name."""
    typical = _corners(pdk, tech, "tt|typ")
    if len(typical) != 1:
        raise SystemExit(f"{pdk / tech} needs one *_tt or *_typ .lib.gz, and has {len(typical)}")
    return typical[0]


def macro_library(pdk, tech, macro):
    return pdk / tech / "sram" / f"{macro}.lib.gz"


def macro_lef(pdk: Path, tech: str, macro: str) -> Path:
    return pdk / tech / "sram" / f"{macro}.lef.gz"
