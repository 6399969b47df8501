"""`chip.json`: what was built, and where the exported network sits on it."""

import json
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from codonmesh.floorplan.design import Design, fit, fit_placed
from codonmesh.floorplan.mesh.chip import Chip
from codonmesh.floorplan.options import INTERFACE_OPTIONS, ChipOptions
from codonmesh.floorplan.placement import HOST, Placement
from codonmesh.model.errors import InputError
from codonmesh.model.files import PathLike
from codonmesh.model.network import Network
from codonmesh.model.support import limits

NAME = "chip.json"
FORMAT = 3
_FILE_BYTES = limits.Limit("the size in bytes", 128 << 20)


@dataclass(frozen=True, eq=False)
class ChipFile:
    """The top module's name, the `options` that give this hardware, and a mesh's `placement`."""

    top: str
    options: ChipOptions
    placement: Placement | None

    def design(self, network: Network) -> Design:
        """The design that was exported, given the network that was."""
        if self.placement is None:
            return fit(network, self.options)
        sizes = [level.cns for level in network.levels]
        for arrays in (self.placement.pns, self.placement.turns):
            if [array.shape for array in arrays] != [(size,) for size in sizes]:
                raise InputError(f"the placement in {NAME} is not for levels of {sizes} CNs")
        return fit_placed(network, self.placement, self.options)


def chip_file_bytes(design: Design, top: str, further: Mapping[str, Any]) -> bytes:
    """The file's contents, one key to a line. `further` keys are no part of a `ChipFile`."""
    # Format 3 only adds learning, so the release before it can still read any other chip.
    content = {
        "format": FORMAT if design.options.learning else 2,
        "top": top,
        "style": design.options.style,
    }
    content["options"] = {name: getattr(design.options, name) for name in INTERFACE_OPTIONS}
    content |= design.file_entries()
    lines = (f' "{key}": {json.dumps(value)}' for key, value in (content | dict(further)).items())
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def load_chip_file(path: PathLike) -> ChipFile:
    """Read a `chip.json`, or that of an export folder."""
    path = Path(path) / NAME if Path(path).is_dir() else Path(path)
    _FILE_BYTES.check(path.stat().st_size, str(path))
    try:
        return _parse(json.loads(path.read_bytes()))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except KeyError as error:
        raise InputError(f"{path}: the key {error} is missing") from None
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise InputError(f"{path} is not a chip file ({error})") from None


def _parse(content: dict[str, Any]) -> ChipFile:
    if content["format"] not in range(1, FORMAT + 1):
        raise InputError(
            f"format is {content['format']!r}, but this release reads formats 1 to {FORMAT}"
        )
    top, style = content["top"], content["style"]
    if not isinstance(top, str):
        raise InputError(f"top must be a name, not {top!r}")
    stored = dict(content.get("options", {}))
    interface = {name: stored[name] for name in INTERFACE_OPTIONS if name in stored}
    if style == "direct":
        return ChipFile(top, ChipOptions(direct=True, **interface), None)
    if style != "mesh":
        raise InputError(f"style must be mesh or direct, not {style!r}")
    # Earlier formats lack sizes that have a default.
    stored = {item.name: item.default for item in fields(Chip) if item.default is not MISSING}
    stored |= content["capacities"]
    if unknown := sorted(stored.keys() - {item.name for item in fields(Chip)}):
        raise InputError(f"{unknown[0]!r} is not a size of a chip")
    chip = Chip(**{item.name: stored[item.name] for item in fields(Chip)})
    options = ChipOptions(chip=chip, dead=content["dead"], **interface)
    pns, turns = (
        tuple(np.array(level, np.int64) for level in content[key]) for key in ("placement", "turns")
    )
    is_distributed = chip.classes > 1 and bool(pns) and (pns[-1] == HOST).all()
    for level in pns[: len(pns) - is_distributed]:
        if (outside := level[(level < 0) | (level >= chip.pns)]).size:
            raise InputError(f"placement names PN {outside[0]}, but the chip has {chip.pns}")
    return ChipFile(top, options, Placement(chip.width, chip.height, pns, turns))
