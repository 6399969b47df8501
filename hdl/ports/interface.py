"""What an export asks of a kind of port."""

from dataclasses import replace
from typing import Any, ClassVar

from amaranth.lib import wiring

from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.common.convert import Parts
from codonmesh.hdl.common.templates import sections_of, template_text
from codonmesh.hdl.common.words import chunks


class Wrapper:
    """What stands around a core whose streams have these `ports`. By default, nothing does."""

    # The template that sets the data sheet's `rows` in the table of pins, and the `notes` below it.
    sheet: ClassVar[str]
    # The instance of the top module that has the streams, unless that module has them itself.
    core: ClassVar[str] = ""

    def __init__(self, ports: Ports) -> None:
        self.ports = ports

    def members(self) -> dict[str, wiring.Member]:
        """Those of the top module, apart from `activity`."""
        return replace(self.ports, activity_bits=0).members()

    def pins(self) -> list[tuple[str, str, int]]:
        """The name, direction and width in the Verilog of each signal of `members`."""
        return [
            ("_".join(map(str, path)), "input" if pin.flow == wiring.In else "output", pin.shape)
            for path, pin in wiring.Signature(self.members()).members.flatten()
            if pin.is_port
        ]

    def parts(self, core: Parts) -> Parts:
        """The chip's components, given those of its core."""
        return core

    def facts(self) -> dict[str, Any]:
        """What the kind's templates need to know, in this layer and in `sim`."""
        return {
            "ports": self.ports,
            "pins": self.pins(),
            "in_words": chunks(self.ports.in_bits),
            "out_words": chunks(self.ports.out_bits),
        }

    def datasheet(self) -> Any:
        """The parts of the data sheet that `sheet` sets, as attributes."""
        return sections_of(template_text(__package__, self.sheet), **self.facts())

    def as_promised(self, datasheet: str) -> Ports:
        """The ports of a stored export, which another release may have made otherwise."""
        return self.ports
