"""The one way to a price, and the one place where its style is chosen."""

from dataclasses import replace

from codonmesh.floorplan.cost.crossover import crossovers_of
from codonmesh.floorplan.cost.direct_price import DirectPrice
from codonmesh.floorplan.cost.mesh_price import MeshPrice
from codonmesh.floorplan.cost.price import Price
from codonmesh.floorplan.cost.technology import Technology
from codonmesh.floorplan.design import Design, fit
from codonmesh.floorplan.mesh.learning import learns
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.typical import check_shape
from codonmesh.floorplan.workload import Workload

_STYLES: dict[str, type[Price]] = {"mesh": MeshPrice, "direct": DirectPrice}


def price_of(
    workload: Workload, hardware: ChipOptions, tech: Technology, design: Design | None = None
) -> Price:
    """Fit the workload's network to the hardware, unless `design` is that already, and price it."""
    style = _STYLES[hardware.style]
    if not workload.network:
        check_shape(workload.nearest_shape)
        price = style.of_shape(workload, hardware, tech)
    else:
        design = design or fit(workload.network, hardware, tech)
        if hardware.learning and not learns(workload.network):
            # Entries that learn are rescaled, and wider sums take longer to search.
            workload = replace(workload, network=design.network)
        price = style.of_design(design, workload=workload, hardware=hardware, tech=tech)
    return replace(price, find_crossovers=crossovers_of)
