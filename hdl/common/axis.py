"""The two AXI4-Streams that every core has, whatever its style."""

from dataclasses import dataclass, field

from amaranth.hdl import Module, ResetSignal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.ports import DEFAULT_PORT, PORTS

_ALWAYS = ("tdata", "tvalid")


@dataclass(frozen=True)
class Ports:
    """Widths of `s_axis_tdata`, `m_axis_tdata`, and the `activity` monitor (0 if there is none).

    `kind` is the key in `PORTS` of the way to these streams. A bridge may show a `signature`.
    Streams with no back-pressure have neither TREADY nor TLAST.
    """

    in_bits: int
    out_bits: int
    activity_bits: int = 0
    kind: str = field(default=DEFAULT_PORT, kw_only=True)
    signature: int = field(default=0, kw_only=True)

    @property
    def has_back_pressure(self) -> bool:
        return PORTS[self.kind].has_back_pressure

    def members(self) -> dict[str, wiring.Member]:
        members = {
            "s_axis_tdata": In(self.in_bits),
            "s_axis_tlast": In(1),
            "s_axis_tvalid": In(1),
            "s_axis_tready": Out(1),
            "m_axis_tdata": Out(self.out_bits),
            "m_axis_tlast": Out(1),
            "m_axis_tvalid": Out(1),
            "m_axis_tready": In(1),
        }
        if not self.has_back_pressure:
            members = {name: each for name, each in members.items() if name.endswith(_ALWAYS)}
        return members | ({"activity": Out(self.activity_bits)} if self.activity_bits else {})


def awake() -> Value:
    return ~ResetSignal(allow_reset_less=True)


def drive_handshakes(m: Module, top: wiring.Component, *, ready: Value, valid: Value) -> None:
    """Drive `s_axis_tready` and `m_axis_tvalid`, which are low from the moment that reset is high.

    A neighbour that leaves reset first then neither loses a word nor takes a false one.
    """
    m.d.comb += [top.s_axis_tready.eq(ready & awake()), top.m_axis_tvalid.eq(valid & awake())]
