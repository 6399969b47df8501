// One write port and PORTS read ports. `read_data` appears a clock after `read`, and holds until
// the next one. A row is never needed in the clock in which it is written.
module codonmesh__register_file #(parameter WIDTH = 1, DEPTH = 2, ADDRESS = 1, PORTS = 1) (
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
