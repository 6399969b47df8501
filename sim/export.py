"""An export folder: Verilog, load image, testbench, data sheet, and the files to check it later."""

import json
import re
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.floorplan import chipfile
from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.design import Design
from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.hdl.asic.constraints import CONSTRAINTS, constraints
from codonmesh.hdl.asic.handoff import handoff_files
from codonmesh.hdl.asic.memories import STAND_INS
from codonmesh.hdl.common.words import Words
from codonmesh.hdl.datasheet import datasheet
from codonmesh.hdl.ports import wrapper_of
from codonmesh.hdl.styles import ports_of, style_of
from codonmesh.hdl.verilog import Rtl, check_top
from codonmesh.model.encoding_guide import described_fixed_point, encoding_description
from codonmesh.model.errors import InputError
from codonmesh.model.files import Content, PathLike, Streamed, digest_of, file_digest
from codonmesh.model.fixed_point import FixedPoint
from codonmesh.model.netfile import load_network, network_bytes
from codonmesh.model.shape import Shape
from codonmesh.model.support.folders import edited_files
from codonmesh.sim.c_driver import driver_files
from codonmesh.sim.driver import driver_for
from codonmesh.sim.fusesoc import core_file
from codonmesh.sim.includes import with_includes
from codonmesh.sim.testbench import FILES, testbench_files

NETWORK = "network.npz"
DATASHEET = "DATASHEET.md"
ENCODING = "encoding.json"
REPORT = "report.html"
# The key of `chip.json` that holds the numbers from which a shape's network was made.
SHAPE_KEY = "shape"
# Two more of its keys, which release 0.1.0 did not write.
_RESET_KEY, _DIGEST_KEY = "quiet_in_reset", "network_sha256"
_EXPORT_AGAIN = "export the network again, to this folder or another"


@dataclass(frozen=True, eq=False)
class Export:
    """An export as it is on disk, edits and all. A direct design has no `image`.

    `quiet_in_reset` says whether it was written to hold both streams in reset.
    """

    design: Design
    rtl: Rtl
    image: Words | None
    quiet_in_reset: bool


def export_files(
    design: Design,
    rtl: Rtl,
    inputs: ArrayLike,
    shape: Shape | None = None,
    priced: Price | None = None,
) -> dict[str, Content]:
    """The files of an export, by relative name. Its testbench runs `inputs` (vectors, inputs).

    An export for a technology has the design `priced` in it, and `rtl` with those memories.
    """
    network = design.network
    driver = driver_for(design)
    bits = driver.checked(inputs)
    files: dict[str, Content] = {f"rtl/{name}": text.encode() for name, text in rtl.files.items()}
    files |= testbench_files(rtl, driver, bits)
    further = style_of(design).word_layout() | ({SHAPE_KEY: asdict(shape)} if shape else {})
    files[NETWORK] = network_bytes(network)
    further |= {_RESET_KEY: True, _DIGEST_KEY: digest_of(files[NETWORK])}
    files[chipfile.NAME] = chipfile.chip_file_bytes(design, rtl.top, further)
    files[DATASHEET] = datasheet(design, rtl, len(driver.load), priced).encode()
    files |= handoff_files(rtl, priced) if priced else {}
    files[CONSTRAINTS] = constraints(rtl, priced).encode()
    files[f"{rtl.top}.core"] = core_file(rtl, files, design.summary).encode()
    files |= driver_files(driver, rtl, STAND_INS in files)
    if encoding := encoding_description(network, design.fixed_point):
        files[ENCODING] = json.dumps(encoding).encode() + b"\n"
    return files


def read_export(folder: PathLike) -> Export:
    """Read an export. One whose network is not the one in its hardware is refused."""
    folder = Path(folder)
    if not (folder / chipfile.NAME).is_file():
        raise InputError(f"{folder} is not an export: it has no {chipfile.NAME}")
    described = chipfile.load_chip_file(folder)
    check_top(described.top)
    network, keys = load_network(folder / NETWORK), chip_file_keys(folder)
    replaced = InputError(f"{folder / NETWORK} is not the one that was exported; {_EXPORT_AGAIN}")
    try:
        design = described.design(network)
    except InputError:
        if _network_was_replaced(folder, keys):
            raise replaced from None
        raise
    style, image = style_of(design), None
    if style.is_loaded:
        image = driver_for(design).load
        # A file that is just as it was written need not be parsed.
        if file_digest(folder / FILES["load"]) != Streamed(image.hex_blocks).digest:
            _check_image(folder, _read_image(folder / FILES["load"]), image)
    elif _network_was_replaced(folder, keys):
        raise replaced
    if isinstance(design, DirectDesign) and design.fixed_point:
        design = replace(design, scales=_stored_scales(folder / ENCODING, design.fixed_point))
    ports, sheet = ports_of(design), folder / DATASHEET
    if sheet.is_file():
        ports = wrapper_of(ports).as_promised(sheet.read_text("latin-1"))
    rtl = Rtl(described.top, ports, read_verilog(folder))
    return Export(design, rtl, image, _RESET_KEY in keys)


def _stored_scales(path: Path, fixed: FixedPoint) -> FixedPoint:
    """The scales in the Verilog, which another release may have chosen otherwise than `fixed`."""
    try:
        return described_fixed_point(json.loads(path.read_bytes()), fixed)
    except (OSError, LookupError, ValueError, TypeError, AttributeError, OverflowError):
        raise InputError(
            f"{path}, which holds the chip's scales, is missing or damaged; {_EXPORT_AGAIN}"
        ) from None


def chip_file_keys(folder: Path) -> dict[str, Any]:
    """All that a folder's `chip.json` holds, or nothing if there is none."""
    path = folder / chipfile.NAME
    return json.loads(path.read_bytes()) if path.exists() else {}


def _network_was_replaced(folder: Path, keys: dict[str, Any]) -> bool:
    if _DIGEST_KEY not in keys:
        return NETWORK in edited_files(folder)
    return keys[_DIGEST_KEY] != file_digest(folder / NETWORK)


def _check_image(folder: Path, image: Words, wanted: Words) -> None:
    if not (np.array_equal(image.data, wanted.data) and np.array_equal(image.last, wanted.last)):
        raise InputError(
            f"{folder / FILES['load']} and {NETWORK} do not belong together: one was replaced, or "
            f"the load image is damaged; {_EXPORT_AGAIN}"
        )


def needed_stand_ins(folder: Path, rtl: Rtl) -> list[Path]:
    """The export's stand-ins for its macros, unless it has none or `rtl` has models of its own."""
    if not (path := folder / STAND_INS).is_file():
        return []
    whole, module = with_includes(rtl, folder / "rtl"), re.compile(r"^\s*module\s+(\w+)", re.M)
    defined = module.findall("\n".join([*whole.files.values(), *whole.included.values()]))
    return [] if set(defined) & set(module.findall(path.read_text("latin-1"))) else [path]


def read_verilog(folder: Path) -> dict[str, str]:
    """The files in an export's `rtl/`, by name."""
    paths = sorted((folder / "rtl").glob("*.v"))
    if not paths:
        raise InputError(f"{folder / 'rtl'} holds no Verilog")
    # Verilog is ASCII outside its comments, and Latin-1 takes whatever an editor put in those.
    return {path.name: path.read_text(encoding="latin-1") for path in paths}


def _read_image(path: Path) -> Words:
    try:
        image = Words.from_hex(path.read_bytes())
    except ValueError:
        raise InputError(f"{path} is not a load image: each line must be 9 hex digits") from None
    if not len(image) or not image.last[-1]:
        raise InputError(f"{path} is cut off: it does not end with a whole command")
    return image
