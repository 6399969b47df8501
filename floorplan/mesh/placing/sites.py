"""Sites, which each hold one unit of CNs, and ways to fill them from a graph's geometry.

A *filling* gives the unit at each site. Units and sites are both numbered level by level, and a
unit only ever takes a site of its own level, so every filling is equally balanced.
"""

from collections.abc import Sequence

import numpy as np

from codonmesh.floorplan.mesh.placing.allocation import Allocation
from codonmesh.floorplan.mesh.placing.tour import Tour


class Sites:
    """For each site: its `level`, its `size` in CNs, the `stop` of its middle CN, and `xy`."""

    def __init__(self, allocations: Sequence[Allocation], tour: Tour) -> None:
        runs = [plan.stops.reshape(-1, plan.unit) for plan in allocations]
        counts = [len(run) for run in runs]
        self.tour = tour
        self.level = np.repeat(np.arange(len(allocations)), counts)
        self.size = np.repeat([plan.unit for plan in allocations], counts)
        self.stop = np.concatenate([run[:, run.shape[1] // 2] for run in runs])
        self.straddles = np.concatenate([run[:, 0] != run[:, -1] for run in runs])
        self.xy = tour.xy[:, self.stop]

    def __len__(self) -> int:
        return len(self.level)

    def along(self, line: np.ndarray) -> np.ndarray:
        """The filling that lays the units along the tour in the order of `line`."""
        return np.lexsort((line[: len(self)], self.level))

    def across(self, plane: np.ndarray) -> np.ndarray:
        """The filling that halves the units by their coordinates wherever the mesh is halved."""
        ranks = _ranks(plane[:, : len(self)])
        keys = np.concatenate([ranks, len(self) - 1 - ranks])
        filling = np.arange(len(self))
        for boxes, headings in zip(self.tour.boxes, self.tour.headings, strict=True):
            runs = np.cumsum(_changes(self.level) | _changes(boxes[self.stop]))
            filling = filling[np.argsort(runs * len(self) + keys[headings[self.stop], filling])]
        return filling

    def within_pns(self, filling: np.ndarray, keys: Sequence[np.ndarray]) -> np.ndarray:
        """Sort the units of each level on each PN by `keys`, the last of which counts most."""
        begins = _changes(self.level) | _changes(self.stop) | self.straddles
        begins[1:] |= self.straddles[:-1]
        return filling[np.lexsort((*(key[filling] for key in keys), np.cumsum(begins)))]


def _ranks(plane: np.ndarray) -> np.ndarray:
    """Each point's rank along x and along y. The other coordinate settles ties."""
    return np.array([np.argsort(np.lexsort(keys)) for keys in (plane[::-1], plane)])


def _changes(values: np.ndarray) -> np.ndarray:
    return np.diff(values, prepend=-1) != 0
