"""The hardware that `explore` tries: a coarse sweep, and the neighbours of one mesh."""

import math
from collections.abc import Sequence

from codonmesh.floorplan.mesh.chip import LANES
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.workload import Workload

SIDES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)


def spectrum(
    workload: Workload, meshes: Sequence[tuple[int, int]] = (), lanes: Sequence[int] = ()
) -> list[ChipOptions]:
    """The hardware to try. By default no mesh has more lanes in all than a level has CNs.

    One PN is also tried with a lane for each CN of a small level, such as ten for ten classes.
    """
    sizes = _level_sizes(workload)
    widest, small = max(sizes), [size for size in sizes if size <= LANES.most]
    every_mesh = [(1, 1), (2, 1), *((side, side) for side in SIDES[1:])]
    every_lanes = [1 << power for power in range(LANES.most.bit_length())]
    return [
        *(
            ChipOptions(mesh, count)
            for mesh in dict.fromkeys(meshes or every_mesh)
            for count in dict.fromkeys(lanes or every_lanes + small * (mesh == (1, 1)))
            if (math.prod(mesh) * count <= widest)
            or (bool(meshes or mesh == (1, 1)) and bool(lanes or count == 1))
        ),
        ChipOptions(direct=True),
    ]


def neighbours(
    workload: Workload, hardware: ChipOptions, *, vary_mesh: bool, vary_lanes: bool
) -> list[ChipOptions]:
    """This mesh with half to twice the lanes, and nearby meshes with as many lanes to a PN or
    with about as many in all."""
    (width, height), lanes = hardware.mesh or (1, 1), hardware.lane_count
    near = [
        ChipOptions((width, height), count)
        for count in _useful_lanes(workload, width * height) * vary_lanes
        if lanes / 2 <= count <= 2 * lanes
    ]
    for mesh in _nearby_meshes(width, height) * vary_mesh:
        useful = _useful_lanes(workload, math.prod(mesh)) * vary_lanes
        even = lanes * width * height / math.prod(mesh)
        fewer = [count for count in useful if count <= even]
        more = [count for count in useful if count >= even]
        near += [ChipOptions(mesh, count) for count in (lanes, *fewer[-1:], *more[:1])]
    return near


def _nearby_meshes(width: int, height: int) -> list[tuple[int, int]]:
    """A row or a column more or fewer, and the squarest with a PN more or fewer, or half or twice
    as many. None is higher than it is wide."""
    pns = width * height
    meshes = [(width - 1, height), (width + 1, height), (width, height - 1), (width, height + 1)]
    for count in filter(None, (pns - 1, pns + 1, pns // 2, 2 * pns)):
        rows = max(rows for rows in range(1, math.isqrt(count) + 1) if count % rows == 0)
        meshes.append((count // rows, rows))
    return [(max(mesh), min(mesh)) for mesh in meshes if 1 <= min(mesh) <= max(mesh) <= SIDES[-1]]


def _useful_lanes(workload: Workload, pns: int) -> list[int]:
    """The numbers of lanes with which a PN needs fewer rows for some level than with one less."""
    loads = [-(-cns // pns) for cns in _level_sizes(workload)]
    counts = {-(-load // -(-load // lanes)) for load in loads for lanes in range(1, LANES.most + 1)}
    return sorted(counts)


def _level_sizes(workload: Workload) -> list[int]:
    network = workload.network
    return [level.cns for level in network.levels] if network else [workload.cns]
