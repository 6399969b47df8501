"""Pricing hardware: die area by part, clocks and yield, for a network, a shape or a design."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from codonmesh.floorplan.cost.defects import DEFAULT_DEFECTS, check_defects
from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.cost.styles import price_of
from codonmesh.floorplan.cost.technology import DEFAULT_TECHNOLOGY, Technology, load_technology
from codonmesh.floorplan.design import Design
from codonmesh.floorplan.options import ChipOptions, as_hardware
from codonmesh.floorplan.workload import Workload
from codonmesh.flow.sources import Source, network_of
from codonmesh.model.arguments import check_keywords
from codonmesh.model.errors import InputError
from codonmesh.model.files import PathLike
from codonmesh.model.shape import Shape

if TYPE_CHECKING:
    from codonmesh.flow.data import Data

Tech = PathLike | Technology
_SHAPE_PROBES = 64


def price(
    source: Source | Design,
    hardware: ChipOptions | None = None,
    *,
    tech: Tech = DEFAULT_TECHNOLOGY,
    liberty: PathLike | None = None,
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
    also measures the logic with Yosys. Yield is at `defects` per cm², with so many `spares` or
    else with the best number.
    """
    check_defects(defects, spares)
    process, design = technology(tech, liberty), None
    if isinstance(source, Design):
        if hardware:
            raise InputError("a design already has its hardware")
        design, hardware, source = source, source.options, source.network
    hardware = as_hardware(hardware)
    if hardware.direct and spares is not None:
        raise InputError("`spares` does not apply to `direct`, which has no PNs")
    workload = workload_of(source, inputs, csv, build=build or synth or bool(hardware.chip))
    found = replace(price_of(workload, hardware, process, design), defects=defects, spares=spares)
    return replace(found, synthesized_logic_mm2=measure_logic(found)) if synth else found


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
    if shape:
        from codonmesh.sim.stimulus import default_vectors

        return Workload(shape, network, default_vectors(network, shape, _SHAPE_PROBES, shape.seed))
    return Workload(None, network)


def _check_csv_keywords(csv: dict[str, Any], has_inputs: bool) -> None:
    from codonmesh.flow.readers.options import READ_KEYWORDS

    check_keywords(csv, READ_KEYWORDS)
    if csv and not has_inputs:
        raise InputError(f"`{next(iter(csv))}` applies only to `inputs`")


def technology(tech: Tech = DEFAULT_TECHNOLOGY, liberty: PathLike | None = None) -> Technology:
    """A technology by name or from a TOML file, with the cells of any Liberty file given."""
    if liberty is None:
        return load_technology(tech)
    from codonmesh.hdl.tools.synthesis import with_liberty

    return with_liberty(load_technology(tech), liberty)


def measure_logic(priced: Price) -> float:
    """The mm² of standard cells that Yosys makes of a priced design's Verilog."""
    from codonmesh.hdl.tools.synthesis import synthesize
    from codonmesh.hdl.verilog import generate

    assert priced.design
    priced.check_synthesizable()
    return synthesize(generate(priced.design), priced.tech).logic_mm2
