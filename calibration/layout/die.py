"""The die of a price, as a layout needs it. Lengths are in µm."""

from typing import NamedTuple

import numpy as np

from codonmesh.floorplan.cost.price import Price
from codonmesh.hdl.asic.places import macro_places

from .lef import Lef


class Die(NamedTuple):
    """Cells go in the `regions` (x, y, width, height), and fill `density` of what they take.

    `macros` has each instance's x, y and orientation.
    """

    width: float
    height: float
    regions: list[tuple[float, ...]]
    macros: dict[str, tuple[float, float, str]]
    density: float

    def rows(self, lef: Lef) -> np.ndarray:
        """Each run of sites in the regions: its row, its first site and the one past its last."""
        free = np.zeros((int(self.height / lef.row), int(self.width / lef.site)), np.int8)
        for x, y, width, height in self.regions:
            rows = slice(round(y / lef.row), round((y + height) / lef.row))
            free[rows, round(x / lef.site) : round((x + width) / lef.site)] = 1
        rows, sites = np.nonzero(np.diff(free, prepend=0, append=0))
        return np.column_stack([rows[::2], sites[::2], sites[1::2]])


def die_of(priced: Price) -> Die:
    plan = priced.floorplan
    macros = {each.name: (*each.place[:2], each.def_orientation) for each in macro_places(priced)}
    regions = [tuple(np.round(region, 2).tolist()) for region in plan.cell_regions()]
    return Die(round(plan.width, 2), round(plan.height, 2), regions, macros, priced.tech.density)
