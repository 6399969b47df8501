"""The two memory modules of the mesh. They start with no contents, and a macro can replace them."""

from typing import Any

from amaranth.hdl import Cat, ClockSignal, Instance, Module, Mux, ShapeLike
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import Memory
from codonmesh.hdl.common.names import module_name

RAM_VERILOG = f"""\
// One port. `read_data` appears a clock after `read`, and holds until the next one.
// `write` and `read` are never needed in the same clock.
module {module_name("ram")} #(parameter WIDTH = 1, DEPTH = 2, ADDRESS = 1) (
  input clk,
  input write,
  input read,
  input [ADDRESS-1:0] address,
  input [WIDTH-1:0] write_data,
  output reg [WIDTH-1:0] read_data
);
  reg [WIDTH-1:0] rows [0:DEPTH-1];
  always @(posedge clk)
    if (write) rows[address] <= write_data;
    else if (read) read_data <= rows[address];
endmodule
"""

REGISTER_FILE_VERILOG = f"""\
// One write port and PORTS read ports. `read_data` appears a clock after `read`, and holds until
// the next one. A row is never needed in the clock in which it is written.
module {module_name("register_file")} #(parameter WIDTH = 1, DEPTH = 2, ADDRESS = 1, PORTS = 1) (
  input clk,
  input write,
  input [ADDRESS-1:0] write_address,
  input [WIDTH-1:0] write_data,
  input read,
  input [PORTS*ADDRESS-1:0] read_address,
  output [PORTS*WIDTH-1:0] read_data
);
  (* no_rw_check *) reg [WIDTH-1:0] rows [0:DEPTH-1];
  always @(posedge clk)
    if (write) rows[write_address] <= write_data;
  genvar port;
  generate
    for (port = 0; port < PORTS; port = port + 1) begin : ports
      reg [WIDTH-1:0] row;
      always @(posedge clk)
        if (read) row <= rows[read_address[port*ADDRESS +: ADDRESS]];
      assign read_data[port*WIDTH +: WIDTH] = row;
    end
  endgenerate
endmodule
"""


def _parameters(memory: Memory) -> dict[str, int]:
    # An address has at least one bit, and Verilog tools want it to match the depth.
    return {
        "p_WIDTH": memory.width,
        "p_DEPTH": max(2, memory.depth),
        "p_ADDRESS": memory.address_bits,
    }


class Ram(wiring.Component):
    """A single-port RAM whose rows have the given shape.

    Members
    -------
    write, write_address, write_data : In
        Writing takes the port.
    read, address : In
        Otherwise ``data`` shows this row from the next clock on.
    data : Out
    """

    def __init__(self, memory: Memory, shape: ShapeLike | None = None) -> None:
        self._memory = memory
        super().__init__(
            {
                "write": In(1),
                "write_address": In(memory.address_bits),
                "write_data": In(memory.width),
                "read": In(1),
                "address": In(memory.address_bits),
                "data": Out(shape or memory.width),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.ram = Instance(
            module_name("ram"),
            **_parameters(self._memory),
            i_clk=ClockSignal(),
            i_write=self.write,
            i_read=self.read,
            i_address=Mux(self.write, self.write_address, self.address),
            i_write_data=self.write_data,
            o_read_data=self.data,
        )
        return m


class RegisterFile(wiring.Component):
    """A memory that is written while it is read, through one or more read ports.

    Members
    -------
    write, write_address, write_data : In
    read : In
        Enables all read ports.
    addresses : In(array)
    data : Out(array)
        Each port's row, from the clock after ``read`` on.
    """

    def __init__(self, memory: Memory, shape: ShapeLike | None = None) -> None:
        self._memory = memory
        super().__init__(
            {
                "write": In(1),
                "write_address": In(memory.address_bits),
                "write_data": In(shape or memory.width),
                "read": In(1),
                "addresses": In(memory.address_bits).array(memory.read_ports),
                "data": Out(shape or memory.width).array(memory.read_ports),
            }
        )

    def elaborate(self, platform: Any) -> Instance:
        return Instance(
            module_name("register_file"),
            **_parameters(self._memory),
            p_PORTS=self._memory.read_ports,
            i_clk=ClockSignal(),
            i_write=self.write,
            i_write_address=self.write_address,
            i_write_data=self.write_data,
            i_read=self.read,
            i_read_address=Cat(self.addresses),
            o_read_data=Cat(self.data),
        )
