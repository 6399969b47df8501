"""An export folder: Verilog, load image, testbench, data sheet, and the files to check it later."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from numpy.typing import ArrayLike

from codonmesh.floorplan import chipfile
from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.design import Design
from codonmesh.hdl.asic.handoff import handoff_files
from codonmesh.hdl.common.names import check_top
from codonmesh.hdl.common.words import Words
from codonmesh.hdl.datasheet import datasheet
from codonmesh.hdl.styles import style_of
from codonmesh.hdl.verilog import Rtl
from codonmesh.model.encoding_guide import encoding_description
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import as_bits
from codonmesh.model.files import PathLike
from codonmesh.model.netfile import load_network, network_bytes
from codonmesh.model.shape import Shape
from codonmesh.sim.driver import driver_for
from codonmesh.sim.testbench import FILES, testbench_files

NETWORK = "network.npz"
DATASHEET = "DATASHEET.md"
ENCODING = "encoding.json"
REPORT = "report.html"
# The key of `chip.json` that holds the numbers from which a shape's network was made.
SHAPE_KEY = "shape"


@dataclass(frozen=True, eq=False)
class Export:
    """An export as it is on disk, edits and all. A direct design has no `image`."""

    design: Design
    rtl: Rtl
    image: Words | None


def export_files(
    design: Design,
    rtl: Rtl,
    inputs: ArrayLike,
    shape: Shape | None = None,
    priced: Price | None = None,
) -> dict[str, bytes]:
    """The files of an export, by relative name. Its testbench runs `inputs` (vectors, inputs).

    An export for a technology has the design `priced` in it, and `rtl` with those memories.
    """
    network = design.network
    bits = as_bits(inputs, network.inputs)
    driver = driver_for(design)
    files = {f"rtl/{name}": text.encode() for name, text in rtl.files.items()}
    files |= testbench_files(rtl, driver, bits)
    further = style_of(design).word_layout() | ({SHAPE_KEY: asdict(shape)} if shape else {})
    files[chipfile.NAME] = chipfile.chip_file_bytes(design, rtl.top, further)
    files[DATASHEET] = datasheet(design, rtl, len(driver.load), priced).encode()
    files |= handoff_files(rtl, priced) if priced else {}
    files[NETWORK] = network_bytes(network)
    if encoding := encoding_description(network):
        files[ENCODING] = json.dumps(encoding).encode() + b"\n"
    return files


def read_export(folder: PathLike) -> Export:
    folder = Path(folder)
    if not (folder / chipfile.NAME).is_file():
        raise InputError(f"{folder} is not an export: it has no {chipfile.NAME}")
    described = chipfile.load_chip_file(folder)
    check_top(described.top)
    design = described.design(load_network(folder / NETWORK))
    style = style_of(design)
    image = _read_image(folder / FILES["load"]) if style.is_loaded else None
    return Export(design, Rtl(described.top, style.ports, read_verilog(folder)), image)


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
