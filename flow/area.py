"""Pricing hardware: die area by part, clocks and yield, for a network, a shape or a design."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from codonmesh.floorplan.cost.defects import DEFAULT_DEFECTS, check_defects
from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.cost.styles import price_of
from codonmesh.floorplan.cost.technology import DEFAULT_TECHNOLOGY, Technology
from codonmesh.floorplan.cost.technology_file import checked_patterns, load_technology
from codonmesh.floorplan.design import Design
from codonmesh.floorplan.options import ChipOptions, as_hardware
from codonmesh.floorplan.workload import Workload
from codonmesh.flow.sources import Source, network_of
from codonmesh.model.errors import InputError
from codonmesh.model.files import PathLike
from codonmesh.model.network import Network
from codonmesh.model.shape import Shape
from codonmesh.model.support.arguments import check_keywords
from codonmesh.model.support.limits import Limit

if TYPE_CHECKING:
    from codonmesh.flow.data import Data

Tech = PathLike | Technology
Liberty = PathLike | Sequence[PathLike] | None
# Past this, Yosys needs more than a few gigabytes.
SYNTHESIZED_GATES = Limit("the size in NAND2s, with each repeated module once,", 2_000_000, least=0)
_SHAPE_PROBES = 64


def price(
    source: Source | Design,
    hardware: ChipOptions | None = None,
    *,
    tech: Tech = DEFAULT_TECHNOLOGY,
    liberty: Liberty = None,
    dont_use: Sequence[str] = (),
    synth: bool = False,
    build: bool = False,
    inputs: "Data | None" = None,
    defects: float = DEFAULT_DEFECTS,
    spares: int | None = None,
    **csv: Any,
) -> Price:
    """Price a network file, a network, a shape, or a design that is already fitted.

    Clocks are predicted for `inputs`: by default random bits, or noisy patterns for a shape.
    `csv` says how to read them from a CSV. `build` makes and places a shape's network, and `synth`
    also measures the netlist with Yosys. Yield is at `defects` per cm², with so many `spares` or
    else with the best number.
    """
    check_defects(defects, spares)
    process, design = technology(tech, liberty, dont_use), None
    if isinstance(source, Design):
        if hardware:
            raise InputError("a design already has its hardware")
        design, hardware, source = source, source.options, source.network
    hardware = as_hardware(hardware)
    if hardware.direct and spares is not None:
        raise InputError("`spares` does not apply to `direct`, which has no PNs")
    workload = workload_of(source, inputs, csv, build=build or synth or bool(hardware.chip))
    found = replace(price_of(workload, hardware, process, design), defects=defects, spares=spares)
    return synthesized(found) if synth else found


def workload_of(
    source: Source,
    inputs: "Data | None" = None,
    csv: dict[str, Any] | None = None,
    *,
    build: bool = False,
) -> Workload:
    """A shape stays in closed form, unless it has `inputs` to run or must be built."""
    if csv:
        _check_csv_keywords(csv, inputs is not None)
    shape = source if isinstance(source, Shape) else None
    if shape and inputs is None and not build:
        return Workload(shape)
    network = network_of(source)
    network.require_integers()
    if inputs is not None:
        from codonmesh.flow.data import load_inputs

        return Workload(shape, network, load_inputs(inputs, network, **csv or {}).bits, True)
    return usual_workload(shape, network)


def usual_workload(shape: Shape | None, network: Network) -> Workload:
    """A network that was built from a shape runs noisy patterns, and any other random bits."""
    if not shape:
        return Workload(None, network)
    from codonmesh.sim.stimulus import default_vectors

    return Workload(shape, network, default_vectors(network, shape, _SHAPE_PROBES, shape.seed))


def _check_csv_keywords(csv: dict[str, Any], has_inputs: bool) -> None:
    from codonmesh.flow.readers.options import READ_KEYWORDS

    check_keywords(csv, READ_KEYWORDS)
    if csv and not has_inputs:
        raise InputError(f"`{next(iter(csv))}` applies only to `inputs`")


def technology(
    tech: Tech = DEFAULT_TECHNOLOGY, liberty: Liberty = None, dont_use: Sequence[str] = ()
) -> Technology:
    """A technology by name or from a TOML file, with the cells of any `liberty` files.

    Cells whose names match one of the patterns `dont_use` are left out.
    """
    process = load_technology(tech)
    patterns = checked_patterns([dont_use] if isinstance(dont_use, str) else dont_use, "`dont_use`")
    paths: Sequence[Any] = (
        liberty if isinstance(liberty, list | tuple) else [liberty] * (liberty is not None)
    )
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise InputError(f"`liberty` must be a path or a list of paths, not {liberty!r}")
    if not paths:
        if patterns:
            raise InputError("`dont_use` applies only with `liberty`")
        return process
    from codonmesh.hdl.tools.synthesis import with_liberty

    return with_liberty(process, list(map(Path, paths)), patterns)


def synthesized(priced: Price, *, with_memories: bool = True) -> Price:
    """The price with what Yosys makes of its Verilog.

    The netlist is measured only `with_memories`, and if every macro's pins are known.
    """
    from codonmesh.hdl.asic.handoff import as_priced, real_macros
    from codonmesh.hdl.asic.memories import stand_ins
    from codonmesh.hdl.tools.synthesis import synthesize
    from codonmesh.hdl.verilog import generate

    assert priced.design
    tech, macros = priced.tech, real_macros(priced)
    with_memories &= not priced.ram_by_formula and all(macro.pins for macro in macros)
    load = priced.logic_mm2 / (priced.floorplan.columns * priced.floorplan.rows)
    load += with_memories * sum(item.cells_mm2 / item.count for item in priced.memories)
    SYNTHESIZED_GATES.check(round(load * 1e6 / tech.cells["nand2"]), "synthesis")
    rtl = generate(priced.design)
    if not with_memories:
        return replace(priced, synthesized_logic_mm2=synthesize(rtl, tech).logic_mm2)
    found = synthesize(as_priced(rtl, priced), tech, stand_ins(macros))
    netlist = found.cells_mm2 + sum(macro.area * found.macros[macro.name] for macro in macros) / 1e6
    return replace(priced, synthesized_logic_mm2=found.logic_mm2, synthesized_netlist_mm2=netlist)
