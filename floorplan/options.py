"""What a user may say about the hardware, checked for sense before any work is done."""

from dataclasses import dataclass

from codonmesh.floorplan.mesh.chip import LANES, MESH_SIDE, Chip, default_mesh
from codonmesh.model.errors import InputError


@dataclass(frozen=True)
class ChipOptions:
    """A mesh of (width, height) PNs with `lanes` each, an existing `chip`, or `direct` wiring.

    `dead` lists the (x, y) of PNs that failed in manufacture and whose routers still work.
    """

    mesh: tuple[int, int] | None = None
    lanes: int | None = None
    direct: bool = False
    dead: tuple[tuple[int, int], ...] = ()
    chip: Chip | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "dead", tuple(sorted({(x, y) for x, y in self.dead})))
        for side in self.mesh or ():
            MESH_SIDE.check(side, "--mesh")
        if self.lanes is not None:
            LANES.check(self.lanes, "--lanes")
        for name in ("mesh", "lanes", "dead", "chip"):
            if self.direct and getattr(self, name):
                raise InputError(f"--{name} does not apply to --direct, which has no PNs")
        if chip := self.chip:
            if self.mesh and tuple(self.mesh) != (chip.width, chip.height):
                asked = "x".join(map(str, self.mesh))
                raise InputError(f"--mesh is {asked}, but the chip is {chip.width}x{chip.height}")
            if self.lanes not in (None, chip.lanes):
                raise InputError(f"--lanes is {self.lanes}, but the chip has {chip.lanes}")

    @property
    def lane_count(self) -> int:
        return self.chip.lanes if self.chip else self.lanes or 1

    def mesh_for(self, cns: int) -> tuple[int, int]:
        """The mesh that was asked for, or a sensible one for this many CNs."""
        given = (self.chip.width, self.chip.height) if self.chip else self.mesh
        width, height = given or default_mesh(cns)
        for x, y in self.dead:
            if not (0 <= x < width and 0 <= y < height):
                raise InputError(f"--dead {x},{y} is outside the {width}x{height} mesh")
        if len(self.dead) == width * height:
            raise InputError(f"--dead leaves no PN of the {width}x{height} mesh")
        return width, height
