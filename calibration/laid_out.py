"""A price's design on a real library: synthesised, laid out and timed.

Each step is cached by the content of what goes into it, so a new fit redoes none of them.
"""

import gzip
import pickle
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock

from calibration import layout as layout_package
from calibration.gate_level import timing
from calibration.gate_level.netlist import synthesized_netlist
from calibration.layout.die import die_of
from calibration.layout.flow import Layout, lay_out
from calibration.layout.lef import read_lef
from calibration.pdk import cell_library, macro_library, slow_library
from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.flow.verilog import export_verilog
from codonmesh.hdl.asic.handoff import LIBRARY
from codonmesh.hdl.tools.cell_figures import LibraryFigures
from codonmesh.hdl.tools.cells import Cell
from codonmesh.hdl.tools.liberty import Library, read_cells, read_liberty
from codonmesh.sim.simulators.cache import CacheEntry


def remembered(kind: str, causes: list[str | bytes], make: Callable[[], Any]) -> tuple[Any, str]:
    """What `make` gives, and a key for what follows from it. A second maker waits for the first."""
    entry = CacheEntry(*causes, kind=kind, suffix=".pickle")
    entry.path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(entry.path.with_suffix(".lock")):
        if not (content := entry.read()):
            entry.write(content := pickle.dumps(make()))
    return pickle.loads(content), entry.path.stem


def library_of(pdk: Path, tech: Technology) -> tuple[Path, Library]:
    path = cell_library(pdk, tech.name)
    return path, _library(path, tech.dont_use)


@cache
def _library(path: Path, dont_use: tuple[str, ...]) -> Library:
    return read_liberty([path], dont_use)


@cache
def _text(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).decode("latin-1")


def _macro_libraries(priced: Price, pdk: Path) -> list[Path]:
    return [macro_library(pdk, priced.tech.name, name) for name in sorted(priced.macros)]


def _lef_text(priced: Price, pdk: Path) -> str:
    """That of the technology, then that of the cells, then those of the design's macros."""
    folder = pdk / priced.tech.name
    paths = sorted(folder.glob("*.lef.gz"), key=lambda path: "tech" not in path.name)
    if len(paths) != 2:
        raise SystemExit(f"{folder} needs a *tech.lef.gz and the cells' .lef.gz for a layout")
    paths += [folder / "sram" / f"{macro}.lef.gz" for macro in sorted(priced.macros)]
    return "\n".join(map(_text, paths))


def cells_of(priced: Price, pdk: Path, corner: Path | None = None) -> dict[str, Cell]:
    """The library's cells, by default at the typical corner, and the design's macros."""
    library = _library(corner or cell_library(pdk, priced.tech.name), priced.tech.dont_use)
    macros = (cell for path in _macro_libraries(priced, pdk) for cell in read_cells(path))
    return library.cells | {cell.name: cell for cell in macros}


@lru_cache(maxsize=1)
def layout_and_key(priced: Price, pdk: Path, placed_only: bool) -> tuple[Layout, str]:
    tech, (path, library) = priced.tech, library_of(pdk, priced.tech)
    lef = _lef_text(priced, pdk)
    with TemporaryDirectory() as name:
        folder = Path(name)
        top = export_verilog(
            priced.design.network, folder, priced.hardware, tech=tech, allow_accuracy_loss=True
        ).rtl.top
        (folder / LIBRARY).write_bytes(library.text)
        files = sorted([*folder.glob("rtl/*"), *folder.glob("syn/*.ys"), *folder.glob("syn/*.v")])
        netlist, _ = remembered(
            "named-netlists",
            [library.text, *map(Path.read_bytes, files)],
            lambda: synthesized_netlist(folder, top),
        )
    # qrouter's time grows as the square of the die's area, which is too much for any mesh.
    die, routed = die_of(priced), not (priced.chip or placed_only)
    method = map(Path.read_bytes, sorted(Path(layout_package.__file__).parent.glob("*.py")))
    return remembered(
        "layouts",
        [pickle.dumps(netlist), _text(path), lef, repr((die, tech.metal, routed)), *method],
        lambda: lay_out(
            netlist, cells_of(priced, pdk), read_lef(lef), die, tech.metal, routed=routed
        ),
    )


def laid_out(priced: Price, pdk: Path, placed_only: bool = False) -> Layout:
    """On the die that the price estimates."""
    return layout_and_key(priced, pdk, placed_only)[0]


def timed(priced: Price, pdk: Path, placed_only: bool = False) -> dict[str, Any]:
    """The figures of the layout, and those of `timing.Analysis` at both corners, in ns.

    `wire` has the µm of each use in each block. `unrouted` is None if the die is only placed.
    The macros have no slow corner here, so they are slowed as much as a typical gate is.
    """
    (layout, key), tech = layout_and_key(priced, pdk, placed_only), priced.tech
    corners = cell_library(pdk, tech.name), slow_library(pdk, tech.name)
    macros = list(map(_text, _macro_libraries(priced, pdk)))

    def analyses() -> list[timing.Analysis]:
        gates = [
            LibraryFigures(_library(each, tech.dont_use).cells).timing.gate for each in corners
        ]
        return [
            timing.analyse(layout, cells_of(priced, pdk, each), [_text(each), *macros], slower)
            for each, slower in zip(corners, (1, gates[1] / gates[0]), strict=True)
        ]

    causes = [key, Path(timing.__file__).read_bytes(), *map(_text, corners), *macros]
    (typical, slow), _ = remembered("timings", causes, analyses)
    return {
        "paths": typical.paths,
        "slow_paths": slow.paths,
        "hold": {"count": len(typical.holds), "worst": min(typical.holds, default=0)},
        "latency": typical.latency,
        "skew": typical.skew,
        "wire": layout.wire_by_block,
        "wire_mm": float(layout.lengths.sum() / 1e3),
        "unrouted": layout.unrouted,
        "fill": layout.fill,
        "cells_um2": float(layout.boxes[:, 2:].prod(axis=1).sum() - layout.added_um2),
        "added_um2": layout.added_um2,
    }
