"""RAM macros as their makers publish them, and what their pins mean. Lengths are in µm."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from codonmesh.floorplan.mesh.chip import address_bits

# What a pin may be for. `enable` is high for a write or a read, and ! before a strobe inverts it.
# A macro with two ports writes at `address` and reads at `read_address`.
STROBES = ("enable", "write", "read")
# The chip's reset, for a macro that needs one after power-up. ! inverts it too.
RESET = "reset"
SIGNALS = ("clock", "address", "read_address", "write_data", "read_data")
# High for the bits that a write changes. It is `mask` bits wide, or "write_mask x bits".
MASK = "write_mask"
# A pin may also be tied to 0 or 1, or be an output that is left `open`. It is then one bit wide,
# unless one of these follows it, as in "1 x mask".
WIDTHS = ("bits", "address", "mask")
FIXED = ("0", "1", "open")
SUPPLIES = ("power", "ground")


@dataclass(frozen=True, eq=False)
class Macro:
    """`rows` of `bits`, in a rectangle of `width` × `height`. One from a formula has no name.

    `mask` is the width of its write mask. If it `holds`, its read data stays until the next read.

    `access` is the ns from the clock to the data. Each clock takes `idle` pJ, and a `read` or
    `write` this many more. `leakage` is in nW. An `access` or a `read` of 0 is not known.
    """

    name: str
    rows: int
    bits: int
    width: float
    height: float
    ports: int = 1
    mask: int = 1
    holds: bool = True
    pins: Mapping[str, str] = field(default_factory=dict, repr=False)
    access: float = 0
    read: float = 0
    write: float = 0
    idle: float = 0
    leakage: float = 0
    # Its power and ground pins, which are not among `pins`.
    supplies: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def needs_reset(self) -> bool:
        return any(role.lstrip("!") == RESET for role in self.pins.values())

    @cached_property
    def masked_bits(self) -> int:
        """The bits of a row that each bit of the write mask covers, or 0 if no pin is for that."""
        pins = (pin for pin, role in self.pins.items() if role.startswith(MASK))
        return next((self.bits // self.pin_width(pin) for pin in pins), 0)

    def footprint(self, halo: float) -> float:
        return (self.width + 2 * halo) * (self.height + 2 * halo)

    def pin_width(self, pin: str) -> int:
        role, _, width = self.pins[pin].partition(" x ")
        if role.endswith("address") or width == "address":
            return address_bits(self.rows)
        if role.endswith("data") or width == "bits":
            return self.bits
        return self.mask if width == "mask" or role == MASK else 1
