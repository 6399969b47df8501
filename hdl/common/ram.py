"""The two kinds of memory in a mesh.

Each is an Amaranth memory, except in an export. There it is an instance of one of the two Verilog
modules below, which start with no contents and which a macro can replace.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from amaranth.hdl import Cat, ClockSignal, Instance, Module, Mux, ShapeLike, Value
from amaranth.lib import memory, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import Memory
from codonmesh.hdl.common.convert import Export
from codonmesh.hdl.common.names import module_name

RAM_VERILOG = f"""\
// A RAM with one port. `read_data` appears a clock after `read`, and holds until the next one.
// `write` and `read` are never needed in the same clock.
module {module_name("ram")} #(parameter WIDTH = 1, DEPTH = 2, ADDRESS = 1) (
  input wire clk,
  input wire write,
  input wire read,
  input wire [ADDRESS-1:0] address,
  input wire [WIDTH-1:0] write_data,
  output reg [WIDTH-1:0] read_data
);
  reg [WIDTH-1:0] rows [0:DEPTH-1];
  always @(posedge clk)
    if (write) rows[address] <= write_data;
    else if (read) read_data <= rows[address];
endmodule
"""

REGISTER_FILE_VERILOG = f"""\
// A RAM with one write port and PORTS read ports. `read_data` appears a clock after `read`, and
// holds until the next one. A row is never needed in the clock in which it is written.
module {module_name("register_file")} #(parameter WIDTH = 1, DEPTH = 2, ADDRESS = 1, PORTS = 1) (
  input wire clk,
  input wire write,
  input wire [ADDRESS-1:0] write_address,
  input wire [WIDTH-1:0] write_data,
  input wire read,
  input wire [PORTS*ADDRESS-1:0] read_address,
  output wire [PORTS*WIDTH-1:0] read_data
);
  // Yosys tries every way to deal the ports among block RAMs, which never ends if there are many.
  (* no_rw_check, ram_style = PORTS > 8 ? "distributed" : "auto" *)
  reg [WIDTH-1:0] rows [0:DEPTH-1];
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

MEMORY_FILES = {
    f"{module_name('ram')}.v": RAM_VERILOG,
    f"{module_name('register_file')}.v": REGISTER_FILE_VERILOG,
}


def _parameters(size: Memory) -> dict[str, int]:
    # An address has at least one bit, and Verilog tools want it to match the depth.
    return {
        "p_WIDTH": size.width,
        "p_DEPTH": max(2, size.depth),
        "p_ADDRESS": size.address_bits,
    }


def slice_endings(slices: int) -> list[str]:
    """What tells the instances of a RAM's slices apart."""
    return [str(number) for number in range(slices)] if slices > 1 else [""]


class Ram(wiring.Component):
    """A single-port RAM whose rows have the given shape.

    Members
    -------
    write, write_address, write_data : In
        Writing takes the port.
    read, address : In
        Otherwise ``data`` shows this row from the next clock on.
    data : Out
    slice : In
        An export may divide a row among several `slices`. Only this one is then read.
    """

    def __init__(self, size: Memory, shape: ShapeLike | None = None, slices: int = 1) -> None:
        self._size, self._slices = size, slices
        super().__init__(
            {
                "write": In(1),
                "write_address": In(size.address_bits),
                "write_data": In(size.width),
                "read": In(1),
                "address": In(size.address_bits),
                "data": Out(shape or size.width),
                **({"slice": In(range(slices))} if slices > 1 else {}),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        if not isinstance(platform, Export):
            reads = [(self.address, self.data)]
            return _amaranth_memory(self, self._size, self.read & ~self.write, reads)
        m = Module()
        size = replace(self._size, width=self._size.width // self._slices)
        address = Mux(self.write, self.write_address, self.address)
        for number, ending in enumerate(slice_endings(self._slices)):
            bits = slice(number * size.width, (number + 1) * size.width)
            m.submodules[f"ram{ending}"] = Instance(
                module_name("ram"),
                **_parameters(size),
                i_clk=ClockSignal(),
                i_write=self.write,
                i_read=self.read & (self.slice == number) if ending else self.read,
                i_address=address,
                i_write_data=self.write_data[bits],
                o_read_data=Value.cast(self.data)[bits],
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

    def __init__(self, size: Memory, shape: ShapeLike | None = None) -> None:
        self._size = size
        super().__init__(
            {
                "write": In(1),
                "write_address": In(size.address_bits),
                "write_data": In(shape or size.width),
                "read": In(1),
                "addresses": In(size.address_bits).array(size.read_ports),
                "data": Out(shape or size.width).array(size.read_ports),
            }
        )

    def elaborate(self, platform: Any) -> Module | Instance:
        if not isinstance(platform, Export):
            reads = zip(self.addresses, self.data, strict=True)
            return _amaranth_memory(self, self._size, self.read, reads)
        return Instance(
            module_name("register_file"),
            **_parameters(self._size),
            p_PORTS=self._size.read_ports,
            i_clk=ClockSignal(),
            i_write=self.write,
            i_write_address=self.write_address,
            i_write_data=self.write_data,
            i_read=self.read,
            i_read_address=Cat(self.addresses),
            o_read_data=Cat(self.data),
        )


def _amaranth_memory(
    part: Ram | RegisterFile, size: Memory, read: Any, reads: Iterable[tuple[Any, Any]]
) -> Module:
    """A memory behind `part`'s write port, with a read port for each (address, data) of `reads`."""
    m = Module()
    m.submodules.rows = rows = memory.Memory(shape=size.width, depth=max(2, size.depth), init=[])
    port = rows.write_port()
    m.d.comb += [
        port.en.eq(part.write),
        port.addr.eq(part.write_address),
        port.data.eq(part.write_data),
    ]
    for address, data in reads:
        port = rows.read_port()
        m.d.comb += [port.en.eq(read), port.addr.eq(address), data.eq(port.data)]
    return m
