"""A PDK folder has a folder for each technology, with gzipped Liberty files.

Those of the cells lie in it, and those of the macros in its `sram/`.
"""

import re

TECHNOLOGIES = ("sky130", "sg13g2")


def cell_library(pdk, tech):
    """The typical corner, which has `tt` or `typ` in its name."""
    paths = (pdk / tech).glob("*.lib.gz")
    typical = [path for path in paths if re.search(r"_(tt|typ)[_.]", path.name)]
    if len(typical) != 1:
        raise SystemExit(f"{pdk / tech} needs one *_tt or *_typ .lib.gz, and has {len(typical)}")
    return typical[0]


def macro_library(pdk, tech, macro):
    return pdk / tech / "sram" / f"{macro}.lib.gz"
