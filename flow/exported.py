"""Answering as an export does, with the scales that it was built with."""

from pathlib import Path

from codonmesh.floorplan import chipfile
from codonmesh.model.encoding.formats import Features
from codonmesh.model.fixed_point import FixedPoint
from codonmesh.model.network import Network


def as_exported(
    path: Path, features: Features | None
) -> tuple[Network | Path, Features | FixedPoint | None]:
    """The network at `path`, and what to round its columns to.

    The export's own scales apply to its folder, and to its network file with its `features`.
    """
    folder = path if path.is_dir() else path.parent
    if folder != path and (features is None or not (folder / chipfile.NAME).is_file()):
        return path, features
    from codonmesh.sim.export import NETWORK, read_export

    if path not in (folder, folder / NETWORK):
        return path, features
    design = read_export(folder).design
    is_own = features in (None, design.options.features)
    return design.network, design.fixed_point if is_own else features
