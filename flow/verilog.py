"""Exporting a network as Verilog."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from codonmesh.floorplan.design import Design
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.sources import Source, design_to_build
from codonmesh.hdl.common.names import DEFAULT_TOP, check_top
from codonmesh.hdl.verilog import Rtl, generate
from codonmesh.model.files import PathLike
from codonmesh.model.folders import check_folder, write_folder
from codonmesh.model.shape import Shape
from codonmesh.sim.export import FIXED_NAMES, export_files
from codonmesh.sim.stimulus import default_vectors

TESTBENCH_VECTORS = 8


@dataclass(frozen=True, eq=False)
class Exported:
    design: Design
    rtl: Rtl
    folder: Path

    def summary(self) -> dict[str, Any]:
        network = self.design.network
        return {
            "top": self.rtl.top,
            "design": self.design.summary,
            "cns": network.cns,
            "connections": network.connections,
            "mean_hops": self.design.mean_hops,
            "rtl_bytes": sum(map(len, self.rtl.files.values())),
            "folder": self.folder,
        }


def export_verilog(
    source: Source,
    folder: PathLike,
    hardware: ChipOptions | None = None,
    *,
    name: str = DEFAULT_TOP,
    seed: int = 0,
) -> Exported:
    """Write `rtl/`, the load image, a self-checking `tb/`, `chip.json` and a data sheet.

    An earlier export in `folder` is replaced. Any other file there, or an edited one, is kept.
    """
    check_top(name)
    check_folder(folder, FIXED_NAMES)
    design = design_to_build(source, hardware)
    rtl = generate(design, name)
    shape = source if isinstance(source, Shape) else None
    vectors = default_vectors(design.network, shape, TESTBENCH_VECTORS, seed)
    write_folder(folder, export_files(design, rtl, vectors))
    return Exported(design, rtl, Path(folder))
