"""Pricing hardware: die area by part, clocks and yield, for a network, a shape or a design."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from codonmesh.floorplan.cost.defects import DEFAULT_DEFECTS, check_defects
from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.cost.styles import price_of
from codonmesh.floorplan.cost.technology import DEFAULT_TECHNOLOGY, Technology
from codonmesh.floorplan.cost.technology_file import checked_patterns, load_technology
from codonmesh.floorplan.design import Design
from codonmesh.floorplan.mesh.chip import BANK
from codonmesh.floorplan.options import ChipOptions, as_hardware
from codonmesh.floorplan.workload import Workload
from codonmesh.flow.readers.keywords import ReadKeywords, check_no_reading
from codonmesh.model.errors import InputError
from codonmesh.model.files import PathLike
from codonmesh.model.network import Network
from codonmesh.model.shape import Shape
from codonmesh.model.sources import Source, network_of
from codonmesh.model.support.arguments import checked_arguments
from codonmesh.model.support.limits import Limit

if TYPE_CHECKING:
    from codonmesh.flow.data import Data

Tech = PathLike | Technology
Liberty = PathLike | Sequence[PathLike] | None
# Past this, Yosys needs more than a few gigabytes.
SYNTHESIZED_GATES = Limit("the size in NAND2s, with each repeated module once,", 2_000_000, least=0)
_SHAPE_PROBES = 64


@checked_arguments
def price(
    network: Source | Design,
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
    **reading: Unpack[ReadKeywords],
) -> Price:
    """Estimate the die's area, its clocks, clock rate and energy, and its yield.

    Parameters
    ----------
    network
        A `Network`, the path of its file, a `Shape`, or the `design` of an earlier result.
    hardware
        The chip. By default, a mesh that suits the network.
    tech
        "sky130" (the default), "sg13g2", "nangate45", "asap7", "1988", or a technology's TOML file.
    liberty
        One or more Liberty files to take the cells from. RAM and metal follow `tech`.
    dont_use
        With `liberty`: patterns for the cells to leave out, such as "SDF*".
    synth
        Also measure the netlist with Yosys.
    build
        Make and place a shape's network, which is otherwise priced in closed form.
    inputs
        The data or bits to predict clocks and energy for. Default: random bits, or noisy patterns
        for a shape.
    defects
        Defects per cm², for the yield.
    spares
        Spare PNs. Default: as many as waste the least silicon.
    """
    check_defects(defects, spares)
    process, design = technology(tech, liberty, dont_use), None
    if isinstance(network, Design):
        if hardware:
            raise InputError("a design already has its hardware")
        design, hardware, network = network, network.options, network.network
    hardware = as_hardware(hardware)
    if hardware.direct and spares is not None:
        raise InputError("`spares` does not apply to `direct`, which has no PNs")
    workload = workload_of(network, inputs, reading, build=build or synth or bool(hardware.chip))
    found = replace(price_of(workload, hardware, process, design), defects=defects, spares=spares)
    return synthesized(found) if synth else found


def with_shared_taps(priced: Price) -> Price | None:
    """The same options for a shape that shares no taps, if as many CNs did as a bank can serve."""
    shape = priced.workload.shape
    if not shape or shape.share > 1 or priced.hardware.chip:
        return None
    share = max(n for n in range(1, min(BANK.most, shape.fan_in) + 1) if shape.cns % n == 0)
    shared = Workload(replace(shape, share=share))
    return price_of(shared, priced.hardware, priced.tech) if share > 1 else None


def wired_directly(priced: Price) -> Price | None:
    """Default direct wiring for a shape that was priced on a mesh, unless that mesh learns."""
    if not (priced.workload.shape and priced.chip) or priced.lesson:
        return None
    return price_of(Workload(priced.workload.shape), ChipOptions(direct=True), priced.tech)


def workload_of(
    source: Source,
    inputs: "Data | None" = None,
    reading: ReadKeywords | None = None,
    *,
    build: bool = False,
) -> Workload:
    """A shape stays in closed form, unless it has `inputs` to run or must be built."""
    if reading and inputs is None:
        check_no_reading(reading)
    shape = source if isinstance(source, Shape) else None
    if shape and inputs is None and not build:
        return Workload(shape)
    network = network_of(source)
    network.require_integers()
    if inputs is not None:
        from codonmesh.flow.data import load_inputs

        return Workload(shape, network, load_inputs(inputs, network, **reading or {}).bits, True)
    return usual_workload(shape, network)


def usual_workload(shape: Shape | None, network: Network) -> Workload:
    """A network that was built from a shape runs noisy patterns, and any other random bits."""
    if not shape:
        return Workload(None, network)
    from codonmesh.sim.stimulus import default_vectors

    return Workload(shape, network, default_vectors(network, shape, _SHAPE_PROBES, shape.seed))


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
    rtl = generate(priced.design, tech=tech)
    if not with_memories:
        return replace(priced, synthesized_logic_mm2=synthesize(rtl, tech).logic_mm2)
    found = synthesize(as_priced(rtl, priced), tech, stand_ins(macros))
    netlist = found.cells_mm2 + sum(macro.area * found.macros[macro.name] for macro in macros) / 1e6
    return replace(priced, synthesized_logic_mm2=found.logic_mm2, synthesized_netlist_mm2=netlist)
