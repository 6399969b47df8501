"""The AXI4-Stream ports that every top module has, whatever its style."""

from dataclasses import dataclass

from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out


@dataclass(frozen=True)
class Ports:
    """Widths of `s_axis_tdata`, `m_axis_tdata`, and the `activity` monitor (0 if there is none)."""

    in_bits: int
    out_bits: int
    activity_bits: int = 0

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
        return members | ({"activity": Out(self.activity_bits)} if self.activity_bits else {})
