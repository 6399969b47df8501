// One port. `read_data` appears a clock after `read`, and holds until the next one.
// `write` and `read` are never needed in the same clock.
module codonmesh__ram #(parameter WIDTH = 1, DEPTH = 2, ADDRESS = 1) (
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
