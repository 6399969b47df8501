"""Reading a technology from its TOML file."""

import os
import re
import tomllib
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from codonmesh.floorplan.cost.macros import (
    FIXED,
    MASK,
    RESET,
    SIGNALS,
    STROBES,
    SUPPLIES,
    WIDTHS,
    Macro,
)
from codonmesh.floorplan.cost.technology import (
    CAPACITANCE_UNITS,
    DEFAULT_DRIVE,
    DEFAULT_ENERGY_WEIGHT,
    DEFAULT_SLOW,
    DEFAULT_TECHNOLOGY,
    DEFAULT_TIME_UNIT,
    GATES,
    PIN_EDGES,
    TIME_UNITS,
    Citation,
    ClockGate,
    Constraints,
    LibreLane,
    Metal,
    Power,
    RamFormula,
    Technology,
    Timing,
)
from codonmesh.model.errors import InputError, naming
from codonmesh.model.files import PathLike
from codonmesh.model.support.limits import Limit

FILE_BYTES = Limit("the size in bytes", 1 << 20, least=0)
MACROS = Limit("the number of macros", 256, least=0)
_FOLDER = Path(__file__).with_name("technologies")
_FORMULA = {"bit": None, "column": 0, "macro": 0, "two_port": 1.7, "largest": 1 << 18}
_FORMULA |= {"access": 0, "energy": 0}
# What holds for every macro, whether it is listed or comes from the formula.
_EVERY_MACRO = {"halo": 0, "pin_edge": PIN_EDGES[0], "drive": DEFAULT_DRIVE}
_EVERY_MACRO |= {"energy_weight": DEFAULT_ENERGY_WEIGHT}
# Every key of a table, with its default. None marks the keys that a file must give.
_KEYS: dict[str, dict[str, Any]] = {
    "cells": {"dff": None, **dict.fromkeys(GATES, 0), "nand2": None}
    | {"gate_scale": 1, "density": 0.7, "buffers": 0.2, "dont_use": (), "time_unit": ""},
    "ram": _FORMULA | _EVERY_MACRO,
    "metal": {"pitches": None, "usable": 0.5, "two_way": False}
    | {"capacitance": 0.17, "resistance": 1},
    "timing": {"gate": None, "flip_flop": None, "scale": 1}
    | {"slow": DEFAULT_SLOW, "slow_access": 0},
    "power": dict.fromkeys(("voltage", "clock", "gate")) | {"leakage": 0, "scale": 1},
}
_OPTIONAL = ("timing", "power")
_MACRO_FIGURES = ("access", "read", "write", "idle", "leakage")
_MAY_BE_0 = ("column", "macro", "halo", "buffers", "energy", "energy_weight", *_MACRO_FIGURES)
_MACRO_KEYS = dict.fromkeys(("name", "rows", "bits", "width", "height")) | {
    "ports": 1,
    "mask": 1,
    "holds": True,
    "pins": "",
    **dict.fromkeys(_MACRO_FIGURES, 0),
}
_CLOCK_GATE_KEYS = dict.fromkeys(("name", "area", "clock", "enable", "gated"))
_CLOCK_GATE_KEYS |= {"test": "", "load": 1, "cells": {}}
_CONSTRAINTS_KEYS = {"driver": "", "load": Constraints.load, "capacitance_unit": "1pf"}
_LIBRELANE_KEYS = dict.fromkeys(("pdk", "site", "power_layer", "gds", "lef", "lib"))
_LIBRELANE_KEYS |= {"strap_layer": "", "macros_from": ""}
_MOST = {"density": 1, "usable": 1, "gate_scale": 10, "buffers": 10, "slow": 10, "slow_access": 10}
_MOST |= {"energy_weight": 100}
_LEAST = {"slow": 1, "slow_access": 1}
_CHOICES = {"time_unit": tuple(TIME_UNITS), "pin_edge": PIN_EDGES}
_CHOICES |= {"capacitance_unit": tuple(CAPACITANCE_UNITS)}
_WHOLE = {"rows": (2, 1 << 30), "bits": (1, 4096), "mask": (1, 4096), "ports": (1, 2)}
_NAME = re.compile(r"[A-Za-z_]\w{0,199}", re.A)
_SUPPLY = re.compile(f"{_NAME.pattern}!?", re.A)
_PATTERN = re.compile(r"[\w*?]{1,200}", re.A)
_ROLE = re.compile(
    f"!?({'|'.join(STROBES)}|{RESET})|{'|'.join(SIGNALS)}|{MASK}( x bits)?"
    f"|({'|'.join(FIXED)})( x ({'|'.join(WIDTHS)}))?"
)


def built_in() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def load_technology(tech: PathLike | Technology = DEFAULT_TECHNOLOGY) -> Technology:
    """A built-in technology by its name, or the one in a TOML file."""
    if isinstance(tech, Technology):
        return tech
    if not isinstance(tech, str | os.PathLike):
        raise InputError(f"`tech` must be a name or a path, not {tech!r}")
    if isinstance(tech, str) and tech.lower() in built_in():
        return _read_built_in(tech.lower())
    if not Path(tech).is_file():
        raise InputError(f"`tech` {tech} is neither a file nor one of {', '.join(built_in())}")
    return _read(Path(tech), str(tech))


def checked_patterns(patterns: Any, name: str) -> tuple[str, ...]:
    """Names of cells, in which * and ? are wildcards. They are safe in a tool's script."""
    if not isinstance(patterns, list | tuple) or not all(
        isinstance(each, str) and _PATTERN.fullmatch(each) for each in patterns
    ):
        raise InputError(f"{name} must list names of cells, with * for any part, not {patterns!r}")
    return tuple(patterns)


@cache
def _read_built_in(name: str) -> Technology:
    return _read(_FOLDER / f"{name}.toml", name)


def _read(path: Path, origin: str) -> Technology:
    FILE_BYTES.check(path.stat().st_size, str(path))
    try:
        return _parse(tomllib.loads(path.read_text(encoding="utf-8-sig")), path, origin)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text, which TOML must be") from None
    except (tomllib.TOMLDecodeError, InputError) as error:
        raise InputError(f"{path}: {error}") from None


def _parse(document: dict[str, Any], path: Path, origin: str) -> Technology:
    for_exports = ("pins", "constraints", "librelane")
    _refuse_unknown(document, ["description", *_KEYS, "clock_gate", *for_exports], "the file")
    tables, sources, macros = {}, {}, None
    for name, defaults in _KEYS.items():
        given = document.get(name)
        if given is None and name in _OPTIONAL:
            continue
        if not isinstance(given, dict):
            raise InputError(f"the table [{name}] is missing")
        lists = ["macros"] * (name == "ram")
        _refuse_unknown(given, [*defaults, *lists, "source", "model"], f"[{name}]")
        if "macros" in given:
            macros, defaults = _macros(given.pop("macros"), document.get("pins", {})), _EVERY_MACRO
            if given.keys() & _FORMULA.keys():
                raise InputError("[ram] has both macros and a formula; give one or the other")
        text = str(given.pop("source", path.name))
        sources[name] = Citation(text, _checked(f"{name}.model", given.pop("model", False)))
        tables[name] = _filled(given, defaults, f"{name}.")
        assumed = [
            f"{key} = {defaults[key]}"
            for key in defaults
            if key not in given and (defaults[key] or key in ("halo", "leakage"))
        ]
        if scaled := [key for key in GATES if key in defaults and key not in given]:
            assumed.append(f"{', '.join(scaled)} in their usual ratios to nand2")
        if assumed:
            sources[f"{name}, assumed"] = Citation("; ".join(assumed), True)
    cells, every_macro = tables["cells"], {key: tables["ram"].pop(key) for key in _EVERY_MACRO}
    nand2, time_unit = cells["nand2"], cells.pop("time_unit") or DEFAULT_TIME_UNIT
    areas = {name: cells.pop(name) or gate.size * nand2 for name, gate in GATES.items()}
    tech = Technology(
        name=path.stem,
        description=str(document.get("description", path.name)),
        cells=areas | {"dff": cells.pop("dff")},
        **cells,
        ram=RamFormula(**tables["ram"]) if macros is None else None,
        macros=macros or (),
        **every_macro,
        metal=Metal(**tables["metal"]),
        sources=sources,
        keywords=(("tech", origin),),
        time_unit=time_unit,
        timing=Timing(**tables["timing"]) if "timing" in tables else None,
        power=Power(**tables["power"]) if "power" in tables else None,
        clock_gate=_clock_gate(document.get("clock_gate"), cells["dont_use"]),
        constraints=_constraints(document.get("constraints", {})),
        librelane=_librelane(document["librelane"]) if "librelane" in document else None,
    )
    if "drive" in document["ram"] and tech.macro_reach <= tech.halo:
        raise InputError(
            f"ram.drive is in fF, and {tech.drive:g} fF drive {tech.macro_reach:.3g} µm of wire, "
            f"which does not cross the halo of {tech.halo:g} µm"
        )
    return tech


def _table(name: str, given: Any, defaults: dict[str, Any]) -> dict[str, Any]:
    """A table whose `source` is only for its readers."""
    if not isinstance(given, dict):
        raise InputError(f"{name} must be a table")
    _refuse_unknown(given, [*defaults, "source"], f"[{name}]")
    return _filled({key: given[key] for key in given if key != "source"}, defaults, f"{name}.")


def _constraints(given: Any) -> Constraints:
    keys = _table("constraints", given, _CONSTRAINTS_KEYS)
    return Constraints(keys["driver"], keys["load"], CAPACITANCE_UNITS[keys["capacitance_unit"]])


def _librelane(given: Any) -> LibreLane:
    return LibreLane(**_table("librelane", given, _LIBRELANE_KEYS))


def _clock_gate(given: Any, dont_use: tuple[str, ...]) -> ClockGate | None:
    if given is None:
        return None
    gate = ClockGate(**_table("clock_gate", given, _CLOCK_GATE_KEYS))
    for name in gate.library_cells:
        if any(fnmatchcase(name, pattern) for pattern in dont_use):
            raise InputError(f"the clock gate needs {name}, which cells.dont_use leaves out")
    nets = {net for pins in gate.cells.values() for net in pins.values()}
    if gate.cells and (unused := {gate.clock, gate.enable, gate.gated} - nets):
        raise InputError(f"clock_gate.cells joins no pin to {' or '.join(sorted(unused))}")
    return gate


def _gate_cells(cells: Any) -> dict[str, dict[str, str]]:
    if not isinstance(cells, dict) or not all(isinstance(pins, dict) for pins in cells.values()):
        raise InputError("clock_gate.cells must give a table of pins and their nets for each cell")
    for cell, pins in cells.items():
        for name in (cell, *pins, *(net for net in pins.values() if net not in ("0", "1"))):
            _checked_name("clock_gate.cells", name)
    return cells


def _macros(entries: Any, families: Any) -> tuple[Macro, ...]:
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InputError("ram.macros must be a list of tables")
    MACROS.check(len(entries), "ram.macros")
    macros: dict[str, Macro] = {}
    for number, entry in enumerate(entries):
        with naming(f"ram.macros[{number}]"):
            _refuse_unknown(entry, list(_MACRO_KEYS), "a macro")
            keys = _filled(entry, _MACRO_KEYS, "")
            if keys["name"] in macros:
                raise InputError(f"{keys['name']} is listed twice")
            pins = _pins(families, keys["pins"], keys["ports"]) if keys["pins"] else {}
            keys["supplies"] = {pin: role for pin, role in pins.items() if role in SUPPLIES}
            keys["pins"] = {pin: role for pin, role in pins.items() if role not in SUPPLIES}
            if MASK in keys["pins"].values() and keys["bits"] % keys["mask"]:
                raise InputError(f"mask must divide bits, but {keys['mask']} does not")
            macros[keys["name"]] = Macro(**keys)
    return tuple(macros.values())


def _pins(families: Any, family: str, ports: int) -> dict[str, str]:
    pins = families.get(family) if isinstance(families, dict) else None
    if not isinstance(pins, dict):
        raise InputError(f"the table [pins.{family}] is missing")
    for pin, role in pins.items():
        if not (_SUPPLY if role in SUPPLIES else _NAME).fullmatch(pin):
            raise InputError(f"pins.{family}: {pin!r} is not a name that Verilog allows")
        if not isinstance(role, str) or not (role in SUPPLIES or _ROLE.fullmatch(role)):
            roles = ", ".join((*SIGNALS, *STROBES, RESET, MASK, *FIXED, *SUPPLIES))
            raise InputError(f"pins.{family}.{pin} must be one of {roles}, not {role!r}")
    used = [role.lstrip("!") for role in pins.values()]
    needed = {*SIGNALS, "write"} - ({"read_address"} if ports == 1 else set())
    # Without one of these, a macro would read in every clock, and so could not hold.
    needed |= set() if ports == 1 and "enable" in used else {"read"}
    needed |= set() if set(SUPPLIES).isdisjoint(used) else set(SUPPLIES)
    if missing := sorted(needed - set(used)):
        raise InputError(f"[pins.{family}] has no pin for {', '.join(missing)}")
    if used.count("read_data") > 1 or (ports == 1 and "read_address" in used):
        raise InputError(f"[pins.{family}] has more ways to read than ports = {ports} allows")
    return pins


def _filled(given: dict[str, Any], defaults: dict[str, Any], prefix: str) -> dict[str, Any]:
    """A table's checked values, and the defaults for the rest."""
    if missing := [key for key in defaults if defaults[key] is None and key not in given]:
        raise InputError(f"{prefix}{missing[0]} is missing")
    return defaults | {key: _checked(prefix + key, value) for key, value in given.items()}


def _refuse_unknown(table: dict[str, Any], keys: list[str], where: str) -> None:
    for key in table:
        if key not in keys:
            raise InputError(f"{where} has no key {key!r}; its keys are {', '.join(keys)}")


def _checked(name: str, value: Any) -> Any:
    key = name.rpartition(".")[2]
    if key in ("model", "two_way", "holds"):
        if not isinstance(value, bool):
            raise InputError(f"{name} must be true or false, not {value!r}")
        return value
    if key == "pitches":
        if not isinstance(value, list) or not value:
            raise InputError(f"{name} must list a pitch for each layer, not {value!r}")
        return tuple(_checked(f"{name}[{layer}]", pitch) for layer, pitch in enumerate(value))
    if key == "dont_use":
        return checked_patterns(value, name)
    if choices := _CHOICES.get(key):
        if not isinstance(value, str) or value not in choices:
            raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        return value
    if name == "clock_gate.cells":
        return _gate_cells(value)
    is_gates_pin = name.startswith("clock_gate.") and key not in ("area", "load")
    if is_gates_pin or key in ("name", "pins", "driver", "power_layer", "strap_layer"):
        return _checked_name(name, value)
    if name.startswith("librelane."):
        return _checked_for_librelane(name, key, value)
    if key in _WHOLE:
        return Limit("it", _WHOLE[key][1], _WHOLE[key][0]).whole(value, name)
    least, most = 0 if key in _MAY_BE_0 else _LEAST.get(key, 1e-6), _MOST.get(key, 1e12)
    if type(value) not in (int, float) or not least <= value <= most:
        raise InputError(f"{name} must be a number from {least:g} to {most:g}, not {value!r}")
    return value


def _checked_name(name: str, value: Any) -> str:
    if not isinstance(value, str) or not _NAME.fullmatch(value):
        raise InputError(f"{name} must be a name of letters, digits and _, not {value!r}")
    return value


def _checked_for_librelane(name: str, key: str, value: Any) -> Any:
    if key == "site":
        if not isinstance(value, list) or len(value) != 2:
            raise InputError(f"{name} must list a width and a height, not {value!r}")
        return tuple(_checked(f"each of {key}", side) for side in value)
    if key == "lib" and not isinstance(value, dict):
        raise InputError(f"{name} must give a path for each corner, not {value!r}")
    for text in value.values() if key == "lib" else [value]:
        if not isinstance(text, str) or not text:
            raise InputError(f"{name} must be text, not {text!r}")
    if key == "pdk" and not _NAME.fullmatch(value.replace("-", "_")):
        raise InputError(f"{name} must be a name of letters, digits, - and _, not {value!r}")
    return value
