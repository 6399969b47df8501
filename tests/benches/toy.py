"""A small top module with the ports of a chip, for tests of the simulators."""

from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.verilog import Rtl


def toy(body, tile=""):
    """A top module that answers each word at once with `out`."""
    text = f"""
        module toy(input clk, input rst, input [31:0] s_axis_tdata, input s_axis_tlast,
            input s_axis_tvalid, output s_axis_tready, output [31:0] m_axis_tdata,
            output m_axis_tlast, output m_axis_tvalid, input m_axis_tready);
          wire [31:0] in = s_axis_tdata;
          wire [31:0] out;
          assign m_axis_tdata = out, m_axis_tlast = s_axis_tlast;
          assign m_axis_tvalid = s_axis_tvalid, s_axis_tready = m_axis_tready;
          {body}
        endmodule
    """
    if tile:
        text += f"""module toy__tile(input clk, input x, input y, input [31:0] i, output [31:0] o);
            reg [31:0] r = 0; {tile}
        endmodule"""
    return Rtl("toy", Ports(32, 32), {"toy.v": text})
