"""What a user may say about the hardware, checked for sense before any work is done."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from codonmesh.floorplan.mesh.chip import BANK, LANES, MESH_SIDE, Chip
from codonmesh.floorplan.ports import DEFAULT_PORT, PORTS
from codonmesh.model.encoding.formats import Features, as_features
from codonmesh.model.errors import InputError
from codonmesh.model.support.limits import Limit, as_list, whole_number

OUTPUTS = ("all", "class")
LATENCY = Limit("the number of clocks", 1 << 16)
# The options that say how the hardware meets the design around it.
INTERFACE_OPTIONS = ("features", "outputs", "latency", "port")


@dataclass(frozen=True)
class ChipOptions:
    """The hardware to build: a mesh of PNs, or direct wiring. What is left out suits the network.

    Parameters
    ----------
    mesh
        Columns and rows of PNs, as (4, 4) or "4x4".
    lanes
        Table lookups per clock in each PN.
    direct
        One hard-wired element per CN, in place of a mesh.
    dead
        The (x, y) of PNs that failed in manufacture, and whose routers still work.
    chip
        An existing mesh to fit the network to, such as the `design.chip` of an earlier result.
    features
        With `direct`: take the columns, and encode them on the chip. It is a format such as "u8" or
        "s16.6", a number of bits to scale each column to, or a mapping from columns' names or
        numbers to either, in which "*" stands for the others.
    outputs
        With `direct`: "class" gives only the winner's index.
    latency
        With `direct`: the most clocks from a vector to its result.
    port
        "stream", "axi-lite", or with `direct` "plain", which has no back-pressure.
    bank
        The CNs that one lookup serves.
    learning
        The mesh takes lessons, which change its last level's tables, and can read its tables back.
    bits
        With `learning`: the signed width of that level's entries, if not the network's own.
    """

    mesh: tuple[int, int] | None = None
    lanes: int | None = None
    direct: bool = False
    dead: tuple[tuple[int, int], ...] = ()
    chip: Chip | None = None
    features: Features | None = field(default=None, hash=False)
    outputs: str = OUTPUTS[0]
    latency: int | None = None
    port: str = DEFAULT_PORT
    bank: int | None = None
    learning: bool = False
    bits: int | None = None

    if TYPE_CHECKING:
        # Arguments may take more forms than the fields, which `__post_init__` makes of them.
        def __init__(
            self,
            mesh: Sequence[int] | str | None = None,
            lanes: int | None = None,
            direct: bool = False,
            dead: Iterable[Sequence[int]] = (),
            chip: Chip | None = None,
            features: Features | None = None,
            outputs: str = "all",
            latency: int | None = None,
            port: str = DEFAULT_PORT,
            bank: int | None = None,
            learning: bool = False,
            bits: int | None = None,
        ) -> None: ...

    def __post_init__(self) -> None:
        if self.mesh is not None:
            object.__setattr__(self, "mesh", as_mesh(self.mesh, "`mesh`"))
        for name, limit in (("lanes", LANES), ("bank", BANK)):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, limit.whole(value, f"`{name}`"))
        dead = {_pair(place, "each of `dead`", "(2, 0)") for place in as_list(self.dead, "`dead`")}
        object.__setattr__(self, "dead", tuple(sorted(dead)))
        for name in ("direct", "learning"):
            if (value := getattr(self, name)) not in (True, False):
                raise InputError(f"`{name}` must be True or False, not {value!r}")
        if not isinstance(self.chip, Chip | None):
            raise InputError(
                f"`chip` must be a Chip, not a {type(self.chip).__name__}; "
                "load_chip_file(path).options gives the hardware of a chip.json"
            )
        for name in ("mesh", "lanes", "bank", "dead", "chip"):
            if self.direct and getattr(self, name):
                raise InputError(f"`{name}` does not apply to `direct`, which has no PNs")
        if self.direct and self.learning:
            raise InputError("`learning` needs a mesh: the tables of `direct` are wired in")
        if chip := self.chip:
            if self.learning and not chip.learning:
                raise InputError("the chip cannot learn: it was built without `learning`")
            object.__setattr__(self, "learning", bool(chip.learning))
            if self.mesh and self.mesh != (chip.width, chip.height):
                asked = "x".join(map(str, self.mesh))
                raise InputError(f"`mesh` is {asked}, but the chip is {chip.width}x{chip.height}")
            for name in ("lanes", "bank"):
                if (value := getattr(self, name)) not in (None, built := getattr(chip, name)):
                    raise InputError(f"`{name}` is {value}, but the chip has {built}")
        if self.bits is not None:
            # It brings in numpy, which `--help` must not wait for.
            from codonmesh.model.learning.settings import ENTRY_BITS

            object.__setattr__(self, "bits", ENTRY_BITS.whole(self.bits, "`bits`"))
            if not self.learning:
                raise InputError("`bits` applies only with `learning`")
        if self.given_mesh:
            self.check_dead(*self.given_mesh)
        self._check_interface()

    def _check_interface(self) -> None:
        if self.features is not None:
            object.__setattr__(self, "features", as_features(self.features))
        if self.latency is not None:
            object.__setattr__(self, "latency", LATENCY.whole(self.latency, "`latency`"))
        for name, choices in (("outputs", OUTPUTS), ("port", tuple(PORTS))):
            if (value := getattr(self, name)) not in choices:
                allowed = f"{', '.join(choices[:-1])} or {choices[-1]}"
                raise InputError(f"`{name}` must be {allowed}, not {value!r}")
        if self.direct:
            return
        if not PORTS[self.port].has_back_pressure:
            raise InputError(
                f'`port="{self.port}"` needs `direct`: a mesh must be able to pause its host'
            )
        if given := [name for name in self.interface if name != "port"]:
            raise InputError(f"`{given[0]}` applies only with `direct`")

    def __repr__(self) -> str:
        given = (f"{name}={value!r}" for name, value in self.given.items())
        return f"ChipOptions({', '.join(given)})"

    @property
    def given(self) -> dict[str, Any]:
        """The options that are not at their defaults."""
        return {n: value for n, value in vars(self).items() if value != getattr(ChipOptions, n)}

    @property
    def interface(self) -> dict[str, Any]:
        """Those of `INTERFACE_OPTIONS` that are not at their defaults."""
        return {name: value for name, value in self.given.items() if name in INTERFACE_OPTIONS}

    @property
    def style(self) -> str:
        """The name by which each layer chooses its class for this hardware."""
        return "direct" if self.direct else "mesh"

    @property
    def given_mesh(self) -> tuple[int, int] | None:
        return (self.chip.width, self.chip.height) if self.chip else self.mesh

    def check_dead(self, width: int, height: int) -> None:
        advice = "" if self.given_mesh else " that suits the network; give `mesh` or `chip`"
        for x, y in self.dead:
            if not (0 <= x < width and 0 <= y < height):
                raise InputError(f"`dead` {x},{y} is outside the {width}x{height} mesh{advice}")
        if len(self.dead) == width * height:
            raise InputError(f"`dead` leaves no PN of the {width}x{height} mesh")


def as_hardware(hardware: ChipOptions | None) -> ChipOptions:
    """The keyword `hardware`, checked."""
    if not isinstance(hardware, ChipOptions | None):
        raise InputError(f"`hardware` must be a ChipOptions, not a {type(hardware).__name__}")
    return hardware or ChipOptions()


def as_mesh(mesh: Any, name: str) -> tuple[int, int]:
    """(width, height), from such a pair or from text such as "4x4"."""
    if isinstance(mesh, str) and (sides := re.fullmatch(r"(\d{1,9}) *[xX×] *(\d{1,9})", mesh)):
        mesh = int(sides[1]), int(sides[2])
    width, height = _pair(mesh, name, "4x4")
    return MESH_SIDE.whole(width, name), MESH_SIDE.whole(height, name)


def _pair(value: Any, name: str, example: str) -> tuple[int, int]:
    try:
        first, second = value
        return whole_number(first, name), whole_number(second, name)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be like {example}, not {value!r}") from None
