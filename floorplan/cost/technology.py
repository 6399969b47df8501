"""A manufacturing process: its cells, RAM and metal, read from a small TOML file. All in µm."""

import math
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from codonmesh.floorplan.mesh.chip import Memory
from codonmesh.model.errors import InputError
from codonmesh.model.files import PathLike
from codonmesh.model.limits import Limit

DEFAULT_TECHNOLOGY = "sky130"
PAPER_TECHNOLOGY = "1988"
FILE_BYTES = Limit("the size in bytes", 1 << 20, least=0)
_FOLDER = Path(__file__).with_name("technologies")


@dataclass(frozen=True)
class Gate:
    """A kind of cell: its `function` of A to D, and its usual `size` in NAND2s."""

    function: str
    size: float


GATES = {
    "inv": Gate("!A", 2 / 3),
    "nand2": Gate("!(A&B)", 1),
    "nor2": Gate("!(A|B)", 1),
    "nand3": Gate("!(A&B&C)", 4 / 3),
    "nor3": Gate("!(A|B|C)", 4 / 3),
    "aoi21": Gate("!((A&B)|C)", 4 / 3),
    "oai21": Gate("!((A|B)&C)", 4 / 3),
    "aoi22": Gate("!((A&B)|(C&D))", 5 / 3),
    "oai22": Gate("!((A|B)&(C|D))", 5 / 3),
    "xor2": Gate("A^B", 7 / 3),
    "xnor2": Gate("!(A^B)", 7 / 3),
    "mux2": Gate("(A&!C)|(B&C)", 3),
}
# Every key of a file, with its default. None marks the keys that a file must give.
_KEYS: dict[str, dict[str, Any]] = {
    "cells": {"dff": None, **dict.fromkeys(GATES, 0), "nand2": None, "density": 0.7},
    "ram": {"bit": None, "column": 0, "macro": 0, "two_port": 2, "largest": 1 << 18},
    "metal": {"pitches": None, "usable": 0.5, "two_way": False},
}
_SHARES = ("density", "usable")


@dataclass(frozen=True)
class Citation:
    """Where some figures come from. A `model` is derived or assumed, not read off real layouts."""

    text: str
    model: bool


@dataclass(frozen=True)
class RamFormula:
    """A macro takes `bit` per bit, `column` per bit of its width, and `macro` once.

    A second port multiplies that by `two_port`. No macro holds more than `largest` bits.
    """

    bit: float
    column: float
    macro: float
    two_port: float
    largest: float


@dataclass(frozen=True)
class Metal:
    """The layers' `pitches`, and the share of their tracks that is `usable` between CNs or tiles.

    Real layers each run one way. The paper's are `two_way`.
    """

    pitches: tuple[float, ...]
    usable: float
    two_way: bool

    @cached_property
    def tracks(self) -> float:
        """Wires per µm in each direction: eq 41's m_l/m_w."""
        return self.usable * sum(1 / pitch for pitch in self.pitches) / (1 if self.two_way else 2)


@dataclass(frozen=True, eq=False)
class Technology:
    """`cells` are areas by kind, placed at `density`. Synthesis uses `liberty`'s text, if any."""

    name: str
    description: str
    cells: Mapping[str, float]
    density: float
    ram: RamFormula
    metal: Metal
    sources: Mapping[str, Citation]
    liberty: bytes | None = None

    def __repr__(self) -> str:
        return f"<Technology {self.name}: {self.description}>"

    def memory_area(self, memory: Memory) -> tuple[float, bool]:
        """The die area of a memory, and whether flip-flops make it smaller than macros do."""
        ram, cells, depth = self.ram, self.cells, max(2, memory.depth)
        banks = math.ceil(memory.bits / ram.largest)
        macros = memory.bits * ram.bit + banks * (memory.width * ram.column + ram.macro)
        if memory.read_ports:
            # Each read port gets a copy of its own.
            macros *= ram.two_port * memory.read_ports
        # A bit holds through a multiplexer. A port is a tree of AOI22s and NANDs, and a register.
        ports, held = max(1, memory.read_ports), cells["dff"] + cells["mux2"]
        read = depth * (cells["aoi22"] + cells["nand2"]) / 2 + held
        decoders = depth * (ports + 1) * cells["nor3"]
        flops = (memory.width * (depth * held + ports * read) + decoders) / self.density
        return min(macros, flops), flops < macros


def built_in() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def load_technology(tech: "PathLike | Technology" = DEFAULT_TECHNOLOGY) -> Technology:
    """A built-in technology by its name, or the one in a TOML file."""
    if isinstance(tech, Technology):
        return tech
    if not isinstance(tech, str | os.PathLike):
        raise InputError(f"`tech` must be a name or a path, not {tech!r}")
    known = isinstance(tech, str) and tech.lower() in built_in()
    path = _FOLDER / f"{str(tech).lower()}.toml" if known else Path(tech)
    if not path.is_file():
        raise InputError(f"`tech` {tech} is neither a file nor one of {', '.join(built_in())}")
    FILE_BYTES.check(path.stat().st_size, str(path))
    try:
        return _parse(tomllib.loads(path.read_text(encoding="utf-8-sig")), path)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text, which TOML must be") from None
    except (tomllib.TOMLDecodeError, InputError) as error:
        raise InputError(f"{path}: {error}") from None


def _parse(document: dict[str, Any], path: Path) -> Technology:
    _refuse_unknown(document, ["description", *_KEYS], "the file")
    tables, sources = {}, {}
    for name, defaults in _KEYS.items():
        given = document.get(name)
        if not isinstance(given, dict):
            raise InputError(f"the table [{name}] is missing")
        _refuse_unknown(given, [*defaults, "source", "model"], f"[{name}]")
        text = str(given.pop("source", path.name))
        sources[name] = Citation(text, _checked(f"{name}.model", given.pop("model", False)))
        for key in defaults:
            if defaults[key] is None and key not in given:
                raise InputError(f"{name}.{key} is missing")
        tables[name] = defaults | {key: _checked(f"{name}.{key}", given[key]) for key in given}
        assumed = [
            f"{key} = {defaults[key]}" for key in defaults if key not in given and defaults[key]
        ]
        scaled = [key for key in GATES if key in defaults and key not in given]
        if scaled:
            assumed.append(f"{', '.join(scaled)} in their usual ratios to nand2")
        if assumed:
            sources[f"{name}, assumed"] = Citation("; ".join(assumed), True)
    cells = tables["cells"]
    areas = {name: cells[name] or gate.size * cells["nand2"] for name, gate in GATES.items()}
    return Technology(
        name=path.stem,
        description=str(document.get("description", path.name)),
        cells=areas | {"dff": cells["dff"]},
        density=cells["density"],
        ram=RamFormula(**tables["ram"]),
        metal=Metal(**tables["metal"]),
        sources=sources,
    )


def _refuse_unknown(table: dict[str, Any], keys: list[str], where: str) -> None:
    for key in table:
        if key not in keys:
            raise InputError(f"{where} has no key {key!r}; its keys are {', '.join(keys)}")


def _checked(name: str, value: Any) -> Any:
    key = name.partition(".")[2]
    if key in ("model", "two_way"):
        if not isinstance(value, bool):
            raise InputError(f"{name} must be true or false, not {value!r}")
        return value
    if key == "pitches":
        if not isinstance(value, list) or not value:
            raise InputError(f"{name} must list a pitch for each layer, not {value!r}")
        return tuple(_checked(f"{name}[{layer}]", pitch) for layer, pitch in enumerate(value))
    least, most = 0 if key in ("column", "macro") else 1e-6, 1 if key in _SHARES else 1e12
    if type(value) not in (int, float) or not least <= value <= most:
        raise InputError(f"{name} must be a number from {least:g} to {most:g}, not {value!r}")
    return value
