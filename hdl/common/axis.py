"""The AXI4-Stream ports that every top module has, whatever its style."""

from dataclasses import dataclass, field

from amaranth.hdl import Module, ResetSignal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

_PLAIN = ("tdata", "tvalid")


@dataclass(frozen=True)
class Ports:
    """Widths of `s_axis_tdata`, `m_axis_tdata`, and the `activity` monitor (0 if there is none).

    With `axi_lite`, the streams are within the top module, behind registers, of which one
    holds the `signature`.
    Ports that are plain have neither TREADY nor TLAST.
    """

    in_bits: int
    out_bits: int
    activity_bits: int = 0
    axi_lite: bool = field(default=False, kw_only=True)
    signature: int = field(default=0, kw_only=True)
    is_plain: bool = field(default=False, kw_only=True)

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
        if self.is_plain:
            members = {name: each for name, each in members.items() if name.endswith(_PLAIN)}
        return members | ({"activity": Out(self.activity_bits)} if self.activity_bits else {})


def drive_handshakes(m: Module, top: wiring.Component, *, ready: Value, valid: Value) -> None:
    """Drive `s_axis_tready` and `m_axis_tvalid`, which are low from the moment that reset is high.

    A neighbour that leaves reset first then neither loses a word nor takes a false one.
    """
    awake = ~ResetSignal(allow_reset_less=True)
    m.d.comb += [top.s_axis_tready.eq(ready & awake), top.m_axis_tvalid.eq(valid & awake)]
