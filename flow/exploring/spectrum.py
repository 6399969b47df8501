"""The hardware that `explore` tries: a coarse sweep, and the neighbours of one mesh."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from codonmesh.floorplan.mesh.chip import LANES
from codonmesh.floorplan.mesh.organisation import Organisation
from codonmesh.floorplan.mesh.sizing import NetworkSize, suitable_banks, useful_lanes
from codonmesh.floorplan.options import ChipOptions
from codonmesh.floorplan.workload import Workload

SIDES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)


def spectrum(
    workload: Workload,
    meshes: Sequence[tuple[int, int]] = (),
    lanes: Sequence[int] = (),
    banks: Sequence[int] = (),
    learning: bool = False,
    bits: int | None = None,
) -> list[ChipOptions]:
    """The hardware to try. By default no mesh has more lanes in all than a level has CNs, nor more
    PNs than it has bundles, and banks are as wide as the groups that share taps. Direct wiring
    is left out of a search for `learning`, in entries of `bits`."""
    levels = _size(workload).levels
    widest = max(level.cns for level in levels)
    every_mesh = [(1, 1), (2, 1), *((side, side) for side in SIDES[1:])]
    every_lanes = [1 << power for power in range(LANES.most.bit_length())]
    choices = product(meshes or every_mesh, lanes or every_lanes, banks or _every_bank(workload))

    def is_wanted(mesh: tuple[int, int], count: int, bank: int) -> bool:
        pns, bundles = math.prod(mesh), max(map(Organisation(bank=bank).bundles, levels))
        is_named = bool(meshes or mesh == (1, 1)) and bool(lanes or count == 1)
        return is_named or (pns * count <= widest and bool(meshes or pns <= max(4, bundles)))

    return [
        *(
            ChipOptions(mesh, count, bank=bank, learning=learning, bits=bits)
            for mesh, count, bank in dict.fromkeys(choices)
            if is_wanted(mesh, count, bank)
        ),
        *[ChipOptions(direct=True)] * (not learning),
    ]


def neighbours(
    workload: Workload, hardware: ChipOptions, *, vary_mesh: bool, vary_lanes: bool, vary_bank: bool
) -> list[ChipOptions]:
    """This mesh with half to twice the lanes or with another bank, and nearby meshes with as many
    lanes to a PN or with about as many in all."""
    own, lanes, bank = hardware.mesh or (1, 1), hardware.lanes or 1, hardware.bank or 1
    size = _size(workload)
    near = [
        (own, count, bank)
        for count in useful_lanes(size, own, bank) * vary_lanes
        if lanes / 2 <= count <= 2 * lanes
    ]
    for mesh in _nearby_meshes(*own) * vary_mesh:
        useful = useful_lanes(size, mesh, bank) * vary_lanes
        even = lanes * math.prod(own) / math.prod(mesh)
        fewer = [count for count in useful if count <= even]
        more = [count for count in useful if count >= even]
        near += [(mesh, count, bank) for count in (lanes, *fewer[-1:], *more[:1])]
    others = dict.fromkeys([*_every_bank(workload), -(-bank // 2)] * vary_bank)
    near += [(own, lanes, other) for other in others]
    return [replace(hardware, mesh=mesh, lanes=count, bank=bank) for mesh, count, bank in near]


def _every_bank(workload: Workload) -> list[int]:
    return suitable_banks(_size(workload).levels)


def _size(workload: Workload) -> NetworkSize:
    network = workload.network
    return (
        NetworkSize.of_network(network) if network else NetworkSize.of_shape(workload.nearest_shape)
    )


def _nearby_meshes(width: int, height: int) -> list[tuple[int, int]]:
    """A row or a column more or fewer, and the squarest with a PN more or fewer, or half or twice
    as many. None is higher than it is wide."""
    pns = width * height
    meshes = [(width - 1, height), (width + 1, height), (width, height - 1), (width, height + 1)]
    for count in filter(None, (pns - 1, pns + 1, pns // 2, 2 * pns)):
        rows = max(rows for rows in range(1, math.isqrt(count) + 1) if count % rows == 0)
        meshes.append((count // rows, rows))
    return [(max(mesh), min(mesh)) for mesh in meshes if 1 <= min(mesh) <= max(mesh) <= SIDES[-1]]
