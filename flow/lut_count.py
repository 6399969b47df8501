"""The LUTs of the design that a budget is for. Callers hand this count to the trainer."""

from importlib.metadata import version

from codonmesh.floorplan.cost.direct_luts import estimate_luts
from codonmesh.floorplan.direct.stages import DirectDesign
from codonmesh.floorplan.options import ChipOptions
from codonmesh.model.encoding.formats import Features
from codonmesh.model.network import Network


def budget_design(network: Network, features: Features | None) -> DirectDesign:
    """The least that classifies: direct wiring, the winner's index, and no back-pressure."""
    hardware = ChipOptions(direct=True, outputs="class", port="plain", features=features)
    return DirectDesign(network, hardware)


def budget_luts(network: Network, features: Features | None, exact: bool = True) -> int:
    """The 6-input LUTs of that whole design. The same Verilog is synthesised only once."""
    design = budget_design(network, features)
    if not exact:
        return estimate_luts(design)
    # All training imports this file, and only a budget should wait for Amaranth to load.
    from codonmesh.flow.exploring.results import CachedResult
    from codonmesh.hdl.verilog import generate
    from codonmesh.hdl.xilinx import count_luts

    rtl = generate(design)
    kept = CachedResult("xilinx LUTs", version("codonmesh"), version("pyosys"), *rtl.files.values())
    if (result := kept.load()) is None:
        kept.save(result := {"luts": count_luts(rtl)})
    return result["luts"]
