module codonmesh__row(north_in, south_in, west_in, order, clk, rst, north_out, south_out, west_out, report, activity, y);
  input [79:0] north_in;
  wire [79:0] north_in;
  input [79:0] south_in;
  wire [79:0] south_in;
  input [39:0] west_in;
  wire [39:0] west_in;
  input [6:0] order;
  wire [6:0] order;
  input clk;
  wire clk;
  input rst;
  wire rst;
  output [79:0] north_out;
  wire [79:0] north_out;
  output [79:0] south_out;
  wire [79:0] south_out;
  output [39:0] west_out;
  wire [39:0] west_out;
  output [8:0] report;
  wire [8:0] report;
  output [13:0] activity;
  wire [13:0] activity;
  input y;
  wire y;
  wire [39:0] _0_;
  wire [6:0] \activity$34 ;
  wire [6:0] \activity$35 ;
  wire [39:0] east_in;
  wire [39:0] \east_in$42 ;
  wire [39:0] east_out;
  wire [39:0] \north_in$26 ;
  wire [39:0] \north_in$27 ;
  wire [39:0] \north_out$30 ;
  wire [39:0] \north_out$31 ;
  wire [6:0] \order$12 ;
  wire [6:0] \order$16 ;
  wire [6:0] \order$20 ;
  wire [6:0] orders__0;
  wire [6:0] orders__1;
  wire [8:0] \report$15 ;
  wire [8:0] \report$19 ;
  wire [8:0] \report$21 ;
  wire [8:0] reports__0;
  wire [8:0] reports__1;
  wire [39:0] \south_in$28 ;
  wire [39:0] \south_in$29 ;
  wire [39:0] \south_out$32 ;
  wire [39:0] \south_out$33 ;
  wire [39:0] \west_in$36 ;
  wire [39:0] \west_in$40 ;
  wire [39:0] \west_out$39 ;
  wire [39:0] \west_out$41 ;
  wire x;
  wire \x$24 ;
  wire \y$23 ;
  wire \y$25 ;
  codonmesh__tile tile0 (
    .activity(\activity$34 ),
    .clk(clk),
    .east_in(east_in),
    .east_out(\west_in$36 ),
    .north_in(north_in[39:0]),
    .north_out(\north_out$30 ),
    .order(\order$12 ),
    .report(reports__0),
    .rst(rst),
    .south_in(south_in[39:0]),
    .south_out(\south_out$32 ),
    .west_in(west_in),
    .west_out(west_out),
    .x(1'h0),
    .y(y)
  );
  codonmesh__tile tile1 (
    .activity(\activity$35 ),
    .clk(clk),
    .east_in(40'h8000000000),
    .east_out(_0_),
    .north_in(north_in[79:40]),
    .north_out(\north_out$31 ),
    .order(\order$12 ),
    .report(reports__1),
    .rst(rst),
    .south_in(south_in[79:40]),
    .south_out(\south_out$33 ),
    .west_in(\west_in$36 ),
    .west_out(east_in),
    .x(1'h1),
    .y(y)
  );
  codonmesh__row__tree tree (
    .clk(clk),
    .held_0_0(\order$12 ),
    .order_0_0(order),
    .report_0_0(report),
    .reports__0(reports__0),
    .reports__1(reports__1),
    .rst(rst)
  );
  assign activity = { \activity$35 , \activity$34  };
  assign south_out = { \south_out$33 , \south_out$32  };
  assign north_out = { \north_out$31 , \north_out$30  };
  assign \east_in$42  = 40'h8000000000;
  assign \west_out$41  = west_out;
  assign \west_in$40  = west_in;
  assign \west_out$39  = east_in;
  assign east_out = \west_in$36 ;
  assign \south_in$29  = south_in[79:40];
  assign \south_in$28  = south_in[39:0];
  assign \north_in$27  = north_in[79:40];
  assign \north_in$26  = north_in[39:0];
  assign \y$25  = y;
  assign \x$24  = 1'h1;
  assign \y$23  = y;
  assign x = 1'h0;
  assign \report$21  = report;
  assign \order$20  = order;
  assign \report$19  = reports__1;
  assign orders__1 = \order$12 ;
  assign \order$16  = \order$12 ;
  assign \report$15  = reports__0;
  assign orders__0 = \order$12 ;
endmodule

module codonmesh__row__tree(clk, rst, reports__0, reports__1, report_0_0, held_0_0, order_0_0);
  input clk;
  wire clk;
  input rst;
  wire rst;
  input [8:0] reports__0;
  wire [8:0] reports__0;
  input [8:0] reports__1;
  wire [8:0] reports__1;
  output [8:0] report_0_0;
  reg [8:0] report_0_0;
  output [6:0] held_0_0;
  reg [6:0] held_0_0;
  input [6:0] order_0_0;
  wire [6:0] order_0_0;
  wire [8:0] _00_;
  wire [4:0] _01_;
  wire [8:0] _02_;
  wire [6:0] _03_;
  wire [6:0] order;
  wire [6:0] orders__0;
  wire [6:0] orders__1;
  wire [8:0] report;
  always @(posedge clk)
    held_0_0 <= _03_;
  assign _00_ = reports__0 | reports__1;
  assign _01_ = { 1'h0, reports__0[8:5] } + { 1'h0, reports__1[8:5] };
  always @(posedge clk)
    report_0_0 <= _02_;
  assign _03_ = rst ? 7'h00 : order_0_0;
  assign _02_[8:5] = rst ? 4'h0 : _01_[3:0];
  assign _02_[4:0] = rst ? 5'h00 : _00_[4:0];
  assign order = order_0_0;
  assign report = report_0_0;
  assign orders__1 = held_0_0;
  assign orders__0 = held_0_0;
endmodule
