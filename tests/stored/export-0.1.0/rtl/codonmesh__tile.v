module codonmesh__tile(y, north_in, east_in, south_in, west_in, order, clk, rst, north_out, east_out, south_out, west_out, report, activity, x);
  input y;
  wire y;
  input [39:0] north_in;
  wire [39:0] north_in;
  input [39:0] east_in;
  wire [39:0] east_in;
  input [39:0] south_in;
  wire [39:0] south_in;
  input [39:0] west_in;
  wire [39:0] west_in;
  input [6:0] order;
  wire [6:0] order;
  input clk;
  wire clk;
  input rst;
  wire rst;
  output [39:0] north_out;
  wire [39:0] north_out;
  output [39:0] east_out;
  wire [39:0] east_out;
  output [39:0] south_out;
  wire [39:0] south_out;
  output [39:0] west_out;
  wire [39:0] west_out;
  output [8:0] report;
  reg [8:0] report;
  output [6:0] activity;
  reg [6:0] activity;
  input x;
  wire x;
  wire _00_;
  wire _01_;
  wire _02_;
  wire _03_;
  wire _04_;
  wire _05_;
  wire _06_;
  wire _07_;
  wire _08_;
  wire _09_;
  wire _10_;
  wire _11_;
  wire _12_;
  wire _13_;
  wire _14_;
  wire _15_;
  wire _16_;
  wire _17_;
  wire _18_;
  wire _19_;
  wire _20_;
  wire _21_;
  wire _22_;
  wire _23_;
  wire _24_;
  wire _25_;
  wire _26_;
  wire [8:0] _27_;
  wire [6:0] _28_;
  wire _29_;
  wire _30_;
  wire [8:0] _31_;
  wire _32_;
  wire _33_;
  wire _34_;
  wire _35_;
  wire _36_;
  wire arrived_1;
  wire busy;
  wire [39:0] \east_in$31 ;
  wire [39:0] \east_out$32 ;
  reg enabled;
  wire [37:0] flit_1;
  reg [37:0] i__payload;
  wire [37:0] \i__payload$25 ;
  wire i__ready;
  reg i__valid;
  wire \i__valid$22 ;
  wire [39:0] \north_in$29 ;
  wire [39:0] \north_out$30 ;
  wire [37:0] o__payload;
  wire [37:0] \o__payload$38 ;
  wire o__ready;
  wire o__valid;
  wire \o__valid$37 ;
  wire [6:0] \order$17 ;
  wire [2:0] phase;
  wire [8:0] \report$39 ;
  wire [39:0] \south_in$33 ;
  wire [39:0] \south_out$34 ;
  wire [39:0] \west_in$35 ;
  wire [39:0] \west_out$36 ;
  wire \x$15 ;
  wire \y$16 ;
  assign \i__valid$22  = o__valid & enabled;
  assign _00_ = order[2:0] == 3'h4;
  assign _11_ = \o__payload$38 [35:34] == 2'h2;
  assign _22_ = \o__payload$38 [31:28] == 4'h2;
  assign _29_ = _11_ & _22_;
  assign _30_ = \o__valid$37  & _29_;
  assign _31_ = enabled ? \report$39  : 9'h000;
  assign _32_ = \report$39 [0] & enabled;
  assign _33_ = busy | _32_;
  assign _34_ = phase[0] & enabled;
  assign _01_ = phase[1] & enabled;
  assign _02_ = phase[2] & enabled;
  assign _03_ = north_out[38] & north_in[39];
  assign _04_ = north_out[35:34] == 2'h0;
  assign _05_ = north_out[35:34] == 2'h1;
  assign _06_ = _04_ | _05_;
  assign _07_ = _03_ & _06_;
  assign _08_ = east_out[38] & east_in[39];
  assign _09_ = east_out[35:34] == 2'h0;
  assign _10_ = east_out[35:34] == 2'h1;
  assign _12_ = _09_ | _10_;
  assign _13_ = _08_ & _12_;
  assign _14_ = south_out[38] & south_in[39];
  assign _15_ = south_out[35:34] == 2'h0;
  assign _16_ = south_out[35:34] == 2'h1;
  assign _17_ = _15_ | _16_;
  assign _18_ = _14_ & _17_;
  assign _19_ = west_out[38] & west_in[39];
  assign _20_ = west_out[35:34] == 2'h0;
  assign _21_ = west_out[35:34] == 2'h1;
  assign _23_ = _20_ | _21_;
  assign _24_ = _19_ & _23_;
  always @(posedge clk)
    enabled <= _25_;
  always @(posedge clk)
    i__valid <= _26_;
  always @(posedge clk)
    i__payload <= \o__payload$38 ;
  always @(posedge clk)
    report <= _27_;
  always @(posedge clk)
    activity <= _28_;
  assign _28_[6] = rst ? 1'h0 : _02_;
  assign _28_[1] = rst ? 1'h0 : _13_;
  assign _28_[0] = rst ? 1'h0 : _07_;
  assign _28_[2] = rst ? 1'h0 : _18_;
  assign _28_[5] = rst ? 1'h0 : _01_;
  assign _28_[4] = rst ? 1'h0 : _34_;
  assign _28_[3] = rst ? 1'h0 : _24_;
  assign _27_[8:1] = rst ? 8'h00 : _31_[8:1];
  assign _27_[0] = rst ? 1'h0 : _33_;
  assign _26_ = rst ? 1'h0 : \o__valid$37 ;
  assign _35_ = _30_ ? 1'h1 : enabled;
  assign _36_ = _00_ ? 1'h0 : _35_;
  assign _25_ = rst ? 1'h0 : _36_;
  codonmesh__tile__pn pn (
    .clk(clk),
    .enabled(enabled),
    .i__payload(i__payload),
    .i__valid(i__valid),
    .\o__payload$74 (\i__payload$25 ),
    .o__ready(o__ready),
    .\o__valid$68 (o__valid),
    .\order$26 (order),
    .phase(phase),
    .report(\report$39 ),
    .rst(rst)
  );
  codonmesh__tile__router router (
    .busy(busy),
    .clk(clk),
    .east_in(east_in),
    .east_out(east_out),
    .i__payload(\i__payload$25 ),
    .i__ready(o__ready),
    .i__valid(\i__valid$22 ),
    .north_in(north_in),
    .north_out(north_out),
    .\o__payload$55 (\o__payload$38 ),
    .\o__valid$56 (\o__valid$37 ),
    .rst(rst),
    .south_in(south_in),
    .south_out(south_out),
    .west_in(west_in),
    .west_out(west_out),
    .x(x),
    .y(y)
  );
  assign \west_out$36  = west_out;
  assign \west_in$35  = west_in;
  assign \south_out$34  = south_out;
  assign \south_in$33  = south_in;
  assign \east_out$32  = east_out;
  assign \east_in$31  = east_in;
  assign \north_out$30  = north_out;
  assign \north_in$29  = north_in;
  assign i__ready = o__ready;
  assign o__payload = \i__payload$25 ;
  assign flit_1 = i__payload;
  assign arrived_1 = i__valid;
  assign \order$17  = order;
  assign \y$16  = y;
  assign \x$15  = x;
endmodule

module codonmesh__tile__pn(clk, rst, \o__valid$68 , enabled, i__valid, i__payload, \o__payload$74 , report, phase, o__ready, \order$26 );
  input clk;
  wire clk;
  input rst;
  wire rst;
  output \o__valid$68 ;
  wire \o__valid$68 ;
  input enabled;
  wire enabled;
  input i__valid;
  wire i__valid;
  input [37:0] i__payload;
  wire [37:0] i__payload;
  output [37:0] \o__payload$74 ;
  wire [37:0] \o__payload$74 ;
  output [8:0] report;
  wire [8:0] report;
  output [2:0] phase;
  wire [2:0] phase;
  input o__ready;
  wire o__ready;
  input [6:0] \order$26 ;
  wire [6:0] \order$26 ;
  wire _00_;
  wire _01_;
  wire _02_;
  wire _03_;
  wire _04_;
  wire _05_;
  wire _06_;
  wire _07_;
  wire _08_;
  wire _09_;
  wire _10_;
  wire [2:0] _11_;
  wire _12_;
  wire _13_;
  wire _14_;
  wire _15_;
  wire [1:0] _16_;
  wire _17_;
  wire _18_;
  wire _19_;
  wire _20_;
  wire _21_;
  wire _22_;
  wire _23_;
  wire [1:0] _24_;
  wire [1:0] _25_;
  wire [1:0] _26_;
  wire [1:0] address;
  wire [1:0] \address$53 ;
  wire [1:0] \address$59 ;
  wire [1:0] \address$60 ;
  wire [1:0] addresses__0;
  wire \begin ;
  wire busy;
  wire \busy$84 ;
  reg changed;
  wire \changed$88 ;
  wire [3:0] count;
  wire [23:0] data__0;
  wire done;
  wire \done$28 ;
  wire \done$29 ;
  wire first_cycle;
  wire \first_cycle$36 ;
  wire from_zero;
  wire go;
  wire [2:0] \i__payload$37 ;
  wire \i__valid$39 ;
  wire issue;
  wire [23:0] keys;
  wire [23:0] \keys$64 ;
  wire lane;
  wire \lane$14 ;
  wire [40:0] load;
  wire [40:0] \load$15 ;
  wire [40:0] \load$16 ;
  wire [2:0] marks;
  wire [2:0] o__payload;
  wire [23:0] \o__payload$46 ;
  wire [31:0] \o__payload$75 ;
  wire [37:0] \o__payload$76 ;
  wire \o__ready$72 ;
  wire \o__ready$73 ;
  wire o__valid;
  wire \o__valid$42 ;
  wire \o__valid$69 ;
  wire \o__valid$70 ;
  wire [2:0] order;
  wire payload;
  wire [33:0] preload__payload;
  wire preload__valid;
  wire read;
  wire \read$48 ;
  wire \read$49 ;
  wire \read$57 ;
  wire \read$58 ;
  wire restart;
  wire rewind;
  wire [40:0] row;
  wire [1:0] rows;
  wire [1:0] \rows$63 ;
  wire [1:0] rows_ready;
  wire start;
  wire \start$17 ;
  wire \start$21 ;
  wire \start$23 ;
  wire [33:0] state__payload;
  wire state__valid;
  wire [13:0] step;
  wire [7:0] \step$20 ;
  wire [11:0] \step$22 ;
  wire [6:0] \step$24 ;
  wire [3:0] total;
  wire waiting;
  wire \waiting$79 ;
  wire wants_sums;
  wire [31:0] word;
  wire [32:0] \word$61 ;
  wire [32:0] \word$62 ;
  wire [31:0] \word$67 ;
  wire [1:0] words;
  wire [1:0] \words$66 ;
  wire working;
  wire write;
  reg [1:0] write_address;
  wire [23:0] write_data;
  assign _00_ = i__payload[35:34] == 2'h0;
  assign state__valid = i__valid & _00_;
  assign _09_ = i__payload[35:34] == 2'h1;
  assign preload__valid = i__valid & _09_;
  assign _18_ = i__payload[35:34] == 2'h3;
  assign payload = i__valid & _18_;
  assign _15_ = i__payload[35:34] == 2'h2;
  assign \begin  = i__valid & _15_;
  assign _19_ = i__payload[31:28] == 4'h5;
  assign start = \begin  & _19_;
  assign wants_sums = i__payload[27:24] == 4'h8;
  assign _20_ = step[1:0] == 2'h0;
  assign \start$17  = issue & _20_;
  assign \start$21  = issue & _10_;
  assign \start$23  = issue & _01_;
  assign done = \done$28  | \done$29 ;
  assign go = \order$26 [2:0] == 3'h2;
  assign rewind = \start$17  & step[9];
  assign from_zero = step[13] & first_cycle;
  assign read = \read$48  | \read$49 ;
  assign addresses__0 = busy ? \address$53  : address;
  assign \read$57  = \read$58  | \read$49 ;
  assign \address$59  = busy ? \address$53  : \address$60 ;
  assign \o__valid$68  = \o__valid$69  | \o__valid$70 ;
  assign _02_ = waiting | \waiting$79 ;
  assign _03_ = ~ _02_;
  assign _04_ = _03_ | busy;
  assign report[0] = _04_ | i__valid;
  assign report[8:5] = \waiting$79  ? count : 4'h0;
  assign _07_ = ~ \busy$84 ;
  assign _08_ = _06_ & _07_;
  assign _10_ = step[1:0] == 2'h1;
  assign phase[1] = _08_ & _10_;
  assign _05_ = ~ \waiting$79 ;
  assign _06_ = working & _05_;
  assign _01_ = step[1:0] == 2'h2;
  assign phase[2] = _06_ & _01_;
  assign _11_ = { 1'h0, write_address } + 3'h1;
  assign _12_ = \order$26 [2:0] == 3'h1;
  assign _13_ = \order$26 [2:0] == 3'h3;
  assign _14_ = _12_ | _13_;
  always @(posedge clk)
    write_address <= _16_;
  always @(posedge clk)
    changed <= _17_;
  assign _21_ = \changed$88  ? 1'h1 : changed;
  assign _22_ = _14_ ? 1'h0 : _21_;
  assign _23_ = enabled ? _22_ : 1'h0;
  assign _17_ = rst ? 1'h0 : _23_;
  assign _24_ = write ? _11_[1:0] : write_address;
  assign _25_ = \start$17  ? 2'h0 : _24_;
  assign _26_ = enabled ? _25_ : 2'h0;
  assign _16_ = rst ? 2'h0 : _26_;
  assign \o__payload$74 [37:36] = busy ? 2'h0 : \o__payload$76 [37:36];
  assign \o__payload$74 [33:32] = busy ? 2'h0 : \o__payload$76 [33:32];
  assign \o__payload$74 [35:34] = busy ? 2'h3 : \o__payload$76 [35:34];
  assign \o__payload$74 [31:0] = busy ? \o__payload$75  : \o__payload$76 [31:0];
  codonmesh__register_file #(
    .ADDRESS(32'd2),
    .DEPTH(32'd3),
    .PORTS(32'd1),
    .WIDTH(32'd24)
  ) \keys$93  (
    .clk(clk),
    .read(read),
    .read_address(addresses__0),
    .read_data(keys),
    .write(write),
    .write_address(write_address),
    .write_data(write_data)
  );
  codonmesh__tile__pn__lanes lanes (
    .clk(clk),
    .enabled(enabled),
    .i__valid(\busy$84 ),
    .lane(lane),
    .\load$8 (load),
    .o__payload(write_data),
    .o__valid(write),
    .rst(rst),
    .start(\start$17 ),
    .state__payload(i__payload[33:0]),
    .step(step[9:2]),
    .write(state__valid)
  );
  codonmesh__tile__pn__loader loader (
    .\begin (\begin ),
    .clk(clk),
    .enabled(enabled),
    .lane(lane),
    .payload(payload),
    .row(load),
    .rst(rst),
    .word(i__payload[31:0])
  );
  codonmesh__tile__pn__packer packer (
    .address(\address$59 ),
    .changed(\changed$88 ),
    .clk(clk),
    .count(words),
    .data__0(\word$61 ),
    .enabled(enabled),
    .from_zero(from_zero),
    .i__payload(\i__payload$37 ),
    .i__valid(\i__valid$39 ),
    .preload__payload(i__payload[33:0]),
    .preload__valid(preload__valid),
    .\read$5 (\read$57 ),
    .rewind(rewind),
    .rst(rst)
  );
  codonmesh__tile__pn__reader reader (
    .address(\address$53 ),
    .busy(busy),
    .clk(clk),
    .enabled(enabled),
    .keys(keys),
    .o__payload(\o__payload$75 ),
    .o__ready(o__ready),
    .o__valid(\o__valid$70 ),
    .read(\read$49 ),
    .rows(write_address),
    .rst(rst),
    .start(start),
    .wants_sums(wants_sums),
    .word(\word$61 [31:0]),
    .words(words)
  );
  codonmesh__tile__pn__selector selector (
    .clk(clk),
    .done(\done$28 ),
    .enabled(enabled),
    .go(go),
    .keys(keys),
    .o__payload(\i__payload$37 ),
    .o__valid(\i__valid$39 ),
    .read(\read$48 ),
    .restart(\start$17 ),
    .row(address),
    .rows_ready(write_address),
    .rst(rst),
    .start(\start$21 ),
    .step(step[13:2]),
    .tally(count),
    .total(\order$26 [6:3]),
    .waiting(\waiting$79 )
  );
  codonmesh__tile__pn__sender sender (
    .\address$11 (\address$60 ),
    .clk(clk),
    .done(\done$29 ),
    .enabled(enabled),
    .first_cycle(first_cycle),
    .load(load),
    .o__payload(\o__payload$76 ),
    .o__ready(o__ready),
    .o__valid(\o__valid$69 ),
    .\read$9 (\read$58 ),
    .rst(rst),
    .start(\start$23 ),
    .step(step[8:2]),
    .word(\word$61 )
  );
  codonmesh__tile__pn__sequencer sequencer (
    .clk(clk),
    .done(done),
    .enabled(enabled),
    .first_cycle(first_cycle),
    .issue(issue),
    .load(load),
    .marks(marks),
    .order(\order$26 [2:0]),
    .rst(rst),
    .step(step),
    .waiting(waiting),
    .working(working)
  );
  assign phase[0] = \busy$84 ;
  assign report[4:1] = { marks, changed };
  assign \o__ready$73  = o__ready;
  assign \o__ready$72  = o__ready;
  assign \word$67  = \word$61 [31:0];
  assign \words$66  = words;
  assign \keys$64  = keys;
  assign \rows$63  = write_address;
  assign \word$62  = \word$61 ;
  assign data__0 = keys;
  assign rows_ready = write_address;
  assign \o__payload$46  = write_data;
  assign rows = write_address;
  assign \o__valid$42  = write;
  assign o__valid = \i__valid$39 ;
  assign o__payload = \i__payload$37 ;
  assign \first_cycle$36  = first_cycle;
  assign total = \order$26 [6:3];
  assign restart = \start$17 ;
  assign order = \order$26 [2:0];
  assign \step$24  = step[8:2];
  assign \step$22  = step[13:2];
  assign \step$20  = step[9:2];
  assign \load$16  = load;
  assign \load$15  = load;
  assign \lane$14  = lane;
  assign row = load;
  assign word = i__payload[31:0];
  assign preload__payload = i__payload[33:0];
  assign state__payload = i__payload[33:0];
endmodule

module codonmesh__tile__pn__lanes(rst, write, start, step, o__valid, enabled, state__payload, \load$8 , lane, o__payload, i__valid, clk);
  input rst;
  wire rst;
  input write;
  wire write;
  input start;
  wire start;
  input [7:0] step;
  wire [7:0] step;
  output o__valid;
  wire o__valid;
  input enabled;
  wire enabled;
  input [33:0] state__payload;
  wire [33:0] state__payload;
  input [40:0] \load$8 ;
  wire [40:0] \load$8 ;
  input lane;
  wire lane;
  output [23:0] o__payload;
  wire [23:0] o__payload;
  output i__valid;
  reg i__valid;
  input clk;
  wire clk;
  wire _00_;
  wire [7:0] _01_;
  wire [2:0] _02_;
  wire _03_;
  wire _04_;
  wire [3:0] _05_;
  wire [2:0] _06_;
  wire _07_;
  wire _08_;
  wire _09_;
  wire _10_;
  wire _11_;
  wire _12_;
  wire [2:0] _13_;
  wire [2:0] _14_;
  wire [1:0] _15_;
  wire [1:0] _16_;
  reg \$signal ;
  wire [1:0] addresses__0;
  wire [1:0] addresses__1;
  wire [1:0] addresses__2;
  wire [1:0] addresses__3;
  wire [1:0] addresses__4;
  wire [1:0] addresses__5;
  wire busy;
  reg [2:0] codons_left;
  wire [31:0] data__0;
  wire [31:0] data__1;
  wire [31:0] data__2;
  wire [31:0] data__3;
  wire [31:0] data__4;
  wire [31:0] data__5;
  wire gather;
  wire [1:0] i__payload;
  wire [1:0] \i__payload$37 ;
  wire \i__valid$36 ;
  wire last;
  wire [40:0] load;
  wire [40:0] \load$33 ;
  wire [11:0] \o__payload$32 ;
  wire [11:0] \o__payload$50 ;
  wire \o__valid$54 ;
  wire [1:0] order;
  wire [1:0] \order$35 ;
  wire read;
  wire rewind;
  wire \rewind$34 ;
  wire [1:0] slots__0;
  wire [1:0] \slots__0$41 ;
  wire [1:0] slots__1;
  wire [1:0] \slots__1$42 ;
  wire [1:0] slots__2;
  wire [1:0] \slots__2$43 ;
  wire state__valid;
  reg [7:0] \step$14 ;
  wire [31:0] words__0;
  wire [31:0] \words__0$44 ;
  wire [31:0] words__1;
  wire [31:0] \words__1$45 ;
  wire [31:0] words__2;
  wire [31:0] \words__2$46 ;
  wire [1:0] write_address;
  wire [31:0] write_data;
  assign last = codons_left == 3'h1;
  assign _00_ = ! lane;
  assign load[0] = \load$8 [0] & _00_;
  assign \load$33 [0] = \load$8 [0] & lane;
  assign rewind = start & step[7];
  assign _05_ = { 1'h0, codons_left } - 4'h1;
  assign _06_ = { 1'h0, \step$14 [1:0] } - 3'h1;
  assign _07_ = \step$14 [1:0] != 2'h1;
  always @(posedge clk)
    \step$14  <= _01_;
  always @(posedge clk)
    codons_left <= _02_;
  always @(posedge clk)
    \$signal  <= _03_;
  always @(posedge clk)
    i__valid <= _04_;
  assign _08_ = last ? _07_ : i__valid;
  assign _09_ = i__valid ? _08_ : i__valid;
  assign _10_ = start ? 1'h1 : _09_;
  assign _11_ = enabled ? _10_ : 1'h0;
  assign _04_ = rst ? 1'h0 : _11_;
  assign _12_ = i__valid ? last : \$signal ;
  assign _03_ = start ? 1'h1 : _12_;
  assign _13_ = last ? \step$14 [4:2] : _05_[2:0];
  assign _14_ = i__valid ? _13_ : codons_left;
  assign _02_ = start ? step[4:2] : _14_;
  assign _01_[7:2] = start ? step[7:2] : \step$14 [7:2];
  assign _15_ = last ? _06_[1:0] : \step$14 [1:0];
  assign _16_ = i__valid ? _15_ : \step$14 [1:0];
  assign _01_[1:0] = start ? step[1:0] : _16_;
  codonmesh__tile__pn__lanes__element0 element0 (
    .clk(clk),
    .enabled(enabled),
    .i__payload({ last, \$signal  }),
    .i__valid(i__valid),
    .load({ \load$8 [40:1], load[0] }),
    .o__payload(\o__payload$32 ),
    .order(\step$14 [6:5]),
    .\port$168$0 ({ data__2, data__1, data__0 }),
    .rewind(rewind),
    .rst(rst),
    .slots__0(addresses__0),
    .slots__1(addresses__1),
    .slots__2(addresses__2)
  );
  codonmesh__tile__pn__lanes__element1 element1 (
    .clk(clk),
    .enabled(enabled),
    .gather(read),
    .i__payload({ last, \$signal  }),
    .i__valid(i__valid),
    .load({ \load$8 [40:1], \load$33 [0] }),
    .o__payload(\o__payload$50 ),
    .o__valid(o__valid),
    .order(\step$14 [6:5]),
    .\port$168$96 ({ data__5, data__4, data__3 }),
    .rewind(rewind),
    .rst(rst),
    .slots__0(addresses__3),
    .slots__1(addresses__4),
    .slots__2(addresses__5)
  );
  codonmesh__register_file #(
    .ADDRESS(32'd2),
    .DEPTH(32'd4),
    .PORTS(32'd6),
    .WIDTH(32'd32)
  ) state (
    .clk(clk),
    .read(read),
    .read_address({ addresses__5, addresses__4, addresses__3, addresses__2, addresses__1, addresses__0 }),
    .read_data({ data__5, data__4, data__3, data__2, data__1, data__0 }),
    .write(write),
    .write_address(state__payload[33:32]),
    .write_data(state__payload[31:0])
  );
  assign o__payload = { \o__payload$50 , \o__payload$32  };
  assign \o__valid$54  = o__valid;
  assign gather = read;
  assign \words__2$46  = data__5;
  assign \words__1$45  = data__4;
  assign \words__0$44  = data__3;
  assign \slots__2$43  = addresses__5;
  assign \slots__1$42  = addresses__4;
  assign \slots__0$41  = addresses__3;
  assign \i__payload$37  = { last, \$signal  };
  assign \i__valid$36  = i__valid;
  assign \order$35  = \step$14 [6:5];
  assign \rewind$34  = rewind;
  assign \load$33 [40:1] = \load$8 [40:1];
  assign words__2 = data__2;
  assign words__1 = data__1;
  assign words__0 = data__0;
  assign slots__2 = addresses__2;
  assign slots__1 = addresses__1;
  assign slots__0 = addresses__0;
  assign i__payload = { last, \$signal  };
  assign busy = i__valid;
  assign order = \step$14 [6:5];
  assign load[40:1] = \load$8 [40:1];
  assign write_data = state__payload[31:0];
  assign write_address = state__payload[33:32];
  assign state__valid = write;
endmodule

module codonmesh__tile__pn__lanes__element0(rst, rewind, \port$168$0 , enabled, load, i__payload, order, i__valid, slots__0, slots__1, slots__2, o__payload, clk);
  input rst;
  wire rst;
  input rewind;
  wire rewind;
  input [95:0] \port$168$0 ;
  wire [95:0] \port$168$0 ;
  input enabled;
  wire enabled;
  input [40:0] load;
  wire [40:0] load;
  input [1:0] i__payload;
  wire [1:0] i__payload;
  input [1:0] order;
  wire [1:0] order;
  input i__valid;
  wire i__valid;
  output [1:0] slots__0;
  wire [1:0] slots__0;
  output [1:0] slots__1;
  wire [1:0] slots__1;
  output [1:0] slots__2;
  wire [1:0] slots__2;
  output [11:0] o__payload;
  reg [11:0] o__payload;
  input clk;
  wire clk;
  wire _000_;
  wire [4:0] _001_;
  wire _002_;
  wire _003_;
  wire _004_;
  wire _005_;
  wire _006_;
  wire _007_;
  wire _008_;
  wire _009_;
  wire _010_;
  wire _011_;
  wire _012_;
  wire _013_;
  wire _014_;
  wire [7:0] _015_;
  wire [7:0] _016_;
  wire [3:0] _017_;
  wire [2:0] _018_;
  wire [7:0] _019_;
  wire [8:0] _020_;
  wire _021_;
  wire _022_;
  wire _023_;
  wire _024_;
  wire _025_;
  wire _026_;
  wire _027_;
  wire _028_;
  wire _029_;
  wire _030_;
  wire _031_;
  wire _032_;
  wire [1:0] _033_;
  wire [3:0] _034_;
  wire [3:0] _035_;
  wire [6:0] _036_;
  wire [1:0] _037_;
  wire [11:0] _038_;
  wire [2:0] _039_;
  wire [30:0] _040_;
  wire [30:0] _041_;
  wire _042_;
  wire [30:0] _043_;
  wire _044_;
  wire [5:0] _045_;
  wire [27:0] _046_;
  wire [1:0] _047_;
  wire [6:0] _048_;
  wire [3:0] _049_;
  wire [3:0] _050_;
  wire [3:0] _051_;
  wire [3:0] _052_;
  wire [3:0] _053_;
  wire [1:0] _054_;
  wire _055_;
  wire _056_;
  wire _057_;
  wire _058_;
  wire _059_;
  wire _060_;
  wire _061_;
  wire _062_;
  wire _063_;
  wire _064_;
  reg [1:0] address;
  reg [3:0] \address$20 ;
  wire [3:0] \address$30 ;
  reg [1:0] \address$35 ;
  reg [2:0] \address$74 ;
  wire [1:0] bias_row;
  reg [4:0] bit0_1;
  reg [4:0] bit1_1;
  reg [4:0] bit2_1;
  reg [2:0] column_1;
  reg [2:0] column_2;
  wire data;
  wire [20:0] \data$72 ;
  wire [31:0] \data$86 ;
  wire [11:0] \data$88 ;
  reg [31:0] entries_1;
  reg [3:0] entry_1;
  reg first_1;
  reg first_10;
  reg first_2;
  reg first_3;
  reg first_4;
  reg first_5;
  reg first_6;
  reg first_7;
  reg first_8;
  reg first_9;
  reg gather;
  reg [3:0] group_row;
  wire [11:0] key;
  reg [6:0] position;
  wire read;
  reg \read$18 ;
  reg \read$28 ;
  wire \read$32 ;
  wire [1:0] share_row;
  wire [3:0] size;
  reg [6:0] \table ;
  wire [3:0] tap_row;
  reg [20:0] taps_1;
  reg valid_1;
  reg valid_10;
  wire valid_2;
  reg valid_3;
  wire valid_4;
  reg valid_5;
  reg valid_6;
  wire valid_7;
  reg valid_8;
  reg valid_9;
  wire [31:0] words__0;
  wire [31:0] words__1;
  wire [31:0] words__2;
  wire write;
  wire \write$10 ;
  wire \write$4 ;
  wire \write$7 ;
  wire [3:0] write_address;
  wire [1:0] \write_address$11 ;
  wire [3:0] \write_address$5 ;
  wire [1:0] \write_address$8 ;
  wire [31:0] write_data;
  wire \write_data$12 ;
  wire [20:0] \write_data$6 ;
  wire [11:0] \write_data$9 ;
  always @(posedge clk)
    \read$28  <= _028_;
  always @(posedge clk)
    valid_8 <= _029_;
  always @(posedge clk)
    valid_9 <= _030_;
  always @(posedge clk)
    valid_10 <= _032_;
  always @(posedge clk)
    first_1 <= i__payload[0];
  always @(posedge clk)
    first_2 <= first_1;
  always @(posedge clk)
    first_3 <= first_2;
  always @(posedge clk)
    first_4 <= first_3;
  always @(posedge clk)
    first_5 <= first_4;
  always @(posedge clk)
    first_6 <= first_5;
  always @(posedge clk)
    first_7 <= first_6;
  always @(posedge clk)
    first_8 <= first_7;
  always @(posedge clk)
    first_9 <= first_8;
  always @(posedge clk)
    first_10 <= first_9;
  always @(posedge clk)
    address <= _033_;
  always @(posedge clk)
    \address$20  <= _034_;
  always @(posedge clk)
    group_row <= _035_;
  always @(posedge clk)
    taps_1 <= \data$72 ;
  always @(posedge clk)
    bit0_1 <= taps_1[4:0];
  always @(posedge clk)
    \address$74  <= { _010_, _007_, _004_ };
  always @(posedge clk)
    bit1_1 <= taps_1[11:7];
  always @(posedge clk)
    bit2_1 <= taps_1[18:14];
  always @(posedge clk)
    \table  <= _036_;
  always @(posedge clk)
    position <= _016_[6:0];
  always @(posedge clk)
    column_1 <= position[2:0];
  always @(posedge clk)
    column_2 <= column_1;
  always @(posedge clk)
    entries_1 <= \data$86 ;
  always @(posedge clk)
    entry_1 <= _017_;
  always @(posedge clk)
    \address$35  <= _037_;
  always @(posedge clk)
    o__payload <= _038_;
  assign _000_ = load[4:1] == 4'h0;
  assign write = load[0] & _000_;
  assign _011_ = load[4:1] == 4'h1;
  assign \write$4  = load[0] & _011_;
  assign _021_ = load[4:1] == 4'h2;
  assign \write$7  = load[0] & _021_;
  assign _031_ = load[4:1] == 4'h3;
  assign \write$10  = load[0] & _031_;
  assign read = i__valid & i__payload[0];
  assign _039_ = { 1'h0, address } + 3'h1;
  assign _042_ = valid_1 & first_1;
  assign _044_ = _042_ & data;
  assign _001_ = { 1'h0, \address$20  } + 5'h01;
  assign { _040_, _002_ } = \port$168$0 [31:0] >> bit0_1;
  assign _003_ = order > 2'h0;
  assign _004_ = _002_ & _003_;
  assign { _041_, _005_ } = \port$168$0 [63:32] >> bit1_1;
  assign _006_ = order > 2'h1;
  assign _007_ = _005_ & _006_;
  assign { _043_, _008_ } = \port$168$0 [95:64] >> bit2_1;
  assign _009_ = order > 2'h2;
  assign _010_ = _008_ & _009_;
  assign _012_ = order == 2'h1;
  assign _013_ = order == 2'h2;
  assign _014_ = order == 2'h3;
  assign _015_ = { 1'h0, \table  } + { 4'h0, size[3:1], 1'h0 };
  assign _016_ = { 1'h0, \table  } + { 5'h00, \address$74  };
  assign _045_ = { 3'h0, column_2 } * 6'h04;
  assign { _046_, _017_ } = entries_1 >> _045_;
  assign \read$32  = valid_9 & first_9;
  assign _018_ = { 1'h0, \address$35  } + 3'h1;
  assign _019_ = first_10 ? \data$88 [11:4] : o__payload[11:4];
  assign _020_ = $signed({ _019_[7], _019_ }) + $signed({ 5'h00, entry_1 });
  always @(posedge clk)
    valid_1 <= _022_;
  always @(posedge clk)
    \read$18  <= _023_;
  always @(posedge clk)
    valid_3 <= _024_;
  always @(posedge clk)
    gather <= _025_;
  always @(posedge clk)
    valid_5 <= _026_;
  always @(posedge clk)
    valid_6 <= _027_;
  reg [2:0] _134_;
  always @(posedge clk)
    _134_ <= { _014_, _013_, _012_ };
  assign size[3:1] = _134_;
  assign _038_[11:4] = valid_10 ? _020_[7:0] : o__payload[11:4];
  assign _038_[3:0] = valid_10 ? \data$88 [3:0] : o__payload[3:0];
  assign _047_ = \read$32  ? _018_[1:0] : \address$35 ;
  assign _037_ = rewind ? 2'h0 : _047_;
  assign _048_ = valid_6 ? _015_[6:0] : \table ;
  assign _036_ = rewind ? 7'h00 : _048_;
  assign _049_ = first_1 ? _001_[3:0] : group_row;
  assign _050_ = valid_1 ? _049_ : group_row;
  assign _051_ = _044_ ? group_row : _050_;
  assign _035_ = rewind ? group_row : _051_;
  assign _052_ = valid_1 ? _001_[3:0] : \address$20 ;
  assign _053_ = _044_ ? group_row : _052_;
  assign _034_ = rewind ? 4'hf : _053_;
  assign _054_ = read ? _039_[1:0] : address;
  assign _033_ = rewind ? 2'h0 : _054_;
  assign _055_ = enabled ? valid_9 : 1'h0;
  assign _032_ = rst ? 1'h0 : _055_;
  assign _056_ = enabled ? valid_8 : 1'h0;
  assign _030_ = rst ? 1'h0 : _056_;
  assign _057_ = enabled ? \read$28  : 1'h0;
  assign _029_ = rst ? 1'h0 : _057_;
  assign _058_ = enabled ? valid_6 : 1'h0;
  assign _028_ = rst ? 1'h0 : _058_;
  assign _059_ = enabled ? valid_5 : 1'h0;
  assign _027_ = rst ? 1'h0 : _059_;
  assign _060_ = enabled ? gather : 1'h0;
  assign _026_ = rst ? 1'h0 : _060_;
  assign _061_ = enabled ? valid_3 : 1'h0;
  assign _025_ = rst ? 1'h0 : _061_;
  assign _062_ = enabled ? \read$18  : 1'h0;
  assign _024_ = rst ? 1'h0 : _062_;
  assign _063_ = enabled ? valid_1 : 1'h0;
  assign _023_ = rst ? 1'h0 : _063_;
  assign _064_ = enabled ? i__valid : 1'h0;
  assign _022_ = rst ? 1'h0 : _064_;
  codonmesh__tile__pn__lanes__element0__biases biases (
    .address(\address$35 ),
    .clk(clk),
    .data(\data$88 ),
    .read(\read$32 ),
    .write(\write$7 ),
    .write_address(load[6:5]),
    .write_data(load[20:9])
  );
  codonmesh__tile__pn__lanes__element0__shares shares (
    .address(address),
    .clk(clk),
    .data(data),
    .read(read),
    .write(\write$10 ),
    .write_address(load[6:5]),
    .write_data(load[9])
  );
  codonmesh__tile__pn__lanes__element0__tables tables (
    .address(position[6:3]),
    .clk(clk),
    .data(\data$86 ),
    .\port$690$5 (load[40:5]),
    .read(\read$28 ),
    .write(write)
  );
  codonmesh__tile__pn__lanes__element0__taps taps (
    .address(\address$20 ),
    .clk(clk),
    .data(\data$72 ),
    .\port$690$5 (load[29:5]),
    .read(\read$18 ),
    .write(\write$4 )
  );
  assign slots__2 = taps_1[20:19];
  assign slots__1 = taps_1[13:12];
  assign slots__0 = taps_1[6:5];
  assign size[0] = 1'h0;
  assign words__2 = \port$168$0 [95:64];
  assign words__1 = \port$168$0 [63:32];
  assign words__0 = \port$168$0 [31:0];
  assign key = o__payload;
  assign bias_row = \address$35 ;
  assign \address$30  = position[6:3];
  assign valid_7 = \read$28 ;
  assign valid_4 = gather;
  assign tap_row = \address$20 ;
  assign valid_2 = \read$18 ;
  assign share_row = address;
  assign \write_data$12  = load[9];
  assign \write_address$11  = load[6:5];
  assign \write_data$9  = load[20:9];
  assign \write_address$8  = load[6:5];
  assign \write_data$6  = load[29:9];
  assign \write_address$5  = load[8:5];
  assign write_data = load[40:9];
  assign write_address = load[8:5];
endmodule

module codonmesh__tile__pn__lanes__element0__biases(write, read, data, write_address, write_data, address, clk);
  input write;
  wire write;
  input read;
  wire read;
  output [11:0] data;
  wire [11:0] data;
  input [1:0] write_address;
  wire [1:0] write_address;
  input [11:0] write_data;
  wire [11:0] write_data;
  input [1:0] address;
  wire [1:0] address;
  input clk;
  wire clk;
  wire [1:0] _0_;
  assign _0_ = write ? write_address : address;
  codonmesh__ram #(
    .ADDRESS(32'd2),
    .DEPTH(32'd4),
    .WIDTH(32'd12)
  ) ram (
    .address(_0_),
    .clk(clk),
    .read(read),
    .read_data(data),
    .write(write),
    .write_data(write_data)
  );
endmodule

module codonmesh__tile__pn__lanes__element0__shares(write, read, data, write_address, write_data, address, clk);
  input write;
  wire write;
  input read;
  wire read;
  output data;
  wire data;
  input [1:0] write_address;
  wire [1:0] write_address;
  input write_data;
  wire write_data;
  input [1:0] address;
  wire [1:0] address;
  input clk;
  wire clk;
  wire [1:0] _0_;
  assign _0_ = write ? write_address : address;
  codonmesh__ram #(
    .ADDRESS(32'd2),
    .DEPTH(32'd4),
    .WIDTH(32'd1)
  ) ram (
    .address(_0_),
    .clk(clk),
    .read(read),
    .read_data(data),
    .write(write),
    .write_data(write_data)
  );
endmodule

module codonmesh__tile__pn__lanes__element0__tables(write, data, \port$690$5 , read, address, clk);
  input write;
  wire write;
  output [31:0] data;
  wire [31:0] data;
  input [35:0] \port$690$5 ;
  wire [35:0] \port$690$5 ;
  input read;
  wire read;
  input [3:0] address;
  wire [3:0] address;
  input clk;
  wire clk;
  wire [3:0] _0_;
  wire [3:0] write_address;
  wire [31:0] write_data;
  assign _0_ = write ? \port$690$5 [3:0] : address;
  codonmesh__ram #(
    .ADDRESS(32'd4),
    .DEPTH(32'd12),
    .WIDTH(32'd32)
  ) ram (
    .address(_0_),
    .clk(clk),
    .read(read),
    .read_data(data),
    .write(write),
    .write_data(\port$690$5 [35:4])
  );
  assign write_data = \port$690$5 [35:4];
  assign write_address = \port$690$5 [3:0];
endmodule

module codonmesh__tile__pn__lanes__element0__taps(write, data, \port$690$5 , read, address, clk);
  input write;
  wire write;
  output [20:0] data;
  wire [20:0] data;
  input [24:0] \port$690$5 ;
  wire [24:0] \port$690$5 ;
  input read;
  wire read;
  input [3:0] address;
  wire [3:0] address;
  input clk;
  wire clk;
  wire [3:0] _0_;
  wire [3:0] write_address;
  wire [20:0] write_data;
  assign _0_ = write ? \port$690$5 [3:0] : address;
  codonmesh__ram #(
    .ADDRESS(32'd4),
    .DEPTH(32'd12),
    .WIDTH(32'd21)
  ) ram (
    .address(_0_),
    .clk(clk),
    .read(read),
    .read_data(data),
    .write(write),
    .write_data(\port$690$5 [24:4])
  );
  assign write_data = \port$690$5 [24:4];
  assign write_address = \port$690$5 [3:0];
endmodule

module codonmesh__tile__pn__lanes__element1(rst, rewind, \port$168$96 , o__valid, enabled, load, i__payload, order, i__valid, gather, slots__0, slots__1, slots__2, o__payload, clk);
  input rst;
  wire rst;
  input rewind;
  wire rewind;
  input [95:0] \port$168$96 ;
  wire [95:0] \port$168$96 ;
  output o__valid;
  wire o__valid;
  input enabled;
  wire enabled;
  input [40:0] load;
  wire [40:0] load;
  input [1:0] i__payload;
  wire [1:0] i__payload;
  input [1:0] order;
  wire [1:0] order;
  input i__valid;
  wire i__valid;
  output gather;
  reg gather;
  output [1:0] slots__0;
  wire [1:0] slots__0;
  output [1:0] slots__1;
  wire [1:0] slots__1;
  output [1:0] slots__2;
  wire [1:0] slots__2;
  output [11:0] o__payload;
  reg [11:0] o__payload;
  input clk;
  wire clk;
  wire _000_;
  wire [4:0] _001_;
  wire _002_;
  wire _003_;
  wire _004_;
  wire _005_;
  wire _006_;
  wire _007_;
  wire _008_;
  wire _009_;
  wire _010_;
  wire _011_;
  wire _012_;
  wire _013_;
  wire _014_;
  wire [7:0] _015_;
  wire [7:0] _016_;
  wire [3:0] _017_;
  wire [2:0] _018_;
  wire [7:0] _019_;
  wire [8:0] _020_;
  wire _021_;
  wire _022_;
  wire _023_;
  wire _024_;
  wire _025_;
  wire _026_;
  wire _027_;
  wire _028_;
  wire _029_;
  wire _030_;
  wire _031_;
  wire _032_;
  wire _033_;
  wire [1:0] _034_;
  wire [3:0] _035_;
  wire [3:0] _036_;
  wire [6:0] _037_;
  wire [1:0] _038_;
  wire [11:0] _039_;
  wire [2:0] _040_;
  wire [30:0] _041_;
  wire [30:0] _042_;
  wire _043_;
  wire [30:0] _044_;
  wire _045_;
  wire [5:0] _046_;
  wire [27:0] _047_;
  wire [1:0] _048_;
  wire [6:0] _049_;
  wire [3:0] _050_;
  wire [3:0] _051_;
  wire [3:0] _052_;
  wire [3:0] _053_;
  wire [3:0] _054_;
  wire [1:0] _055_;
  wire _056_;
  wire _057_;
  wire _058_;
  wire _059_;
  wire _060_;
  wire _061_;
  wire _062_;
  wire _063_;
  wire _064_;
  wire _065_;
  wire _066_;
  reg [1:0] address;
  reg [3:0] \address$20 ;
  wire [3:0] \address$30 ;
  reg [1:0] \address$35 ;
  reg [2:0] \address$74 ;
  wire [1:0] bias_row;
  reg [4:0] bit0_1;
  reg [4:0] bit1_1;
  reg [4:0] bit2_1;
  reg [2:0] column_1;
  reg [2:0] column_2;
  wire data;
  wire [20:0] \data$72 ;
  wire [31:0] \data$86 ;
  wire [11:0] \data$88 ;
  reg [31:0] entries_1;
  reg [3:0] entry_1;
  reg first_1;
  reg first_10;
  reg first_2;
  reg first_3;
  reg first_4;
  reg first_5;
  reg first_6;
  reg first_7;
  reg first_8;
  reg first_9;
  reg [3:0] group_row;
  wire [11:0] key;
  reg last_1;
  reg last_10;
  reg last_11;
  reg last_2;
  reg last_3;
  reg last_4;
  reg last_5;
  reg last_6;
  reg last_7;
  reg last_8;
  reg last_9;
  reg [6:0] position;
  wire read;
  reg \read$18 ;
  reg \read$28 ;
  wire \read$32 ;
  wire [1:0] share_row;
  wire [3:0] size;
  reg [6:0] \table ;
  wire [3:0] tap_row;
  reg [20:0] taps_1;
  reg valid_1;
  reg valid_10;
  reg valid_11;
  wire valid_2;
  reg valid_3;
  wire valid_4;
  reg valid_5;
  reg valid_6;
  wire valid_7;
  reg valid_8;
  reg valid_9;
  wire [31:0] words__0;
  wire [31:0] words__1;
  wire [31:0] words__2;
  wire write;
  wire \write$10 ;
  wire \write$4 ;
  wire \write$7 ;
  wire [3:0] write_address;
  wire [1:0] \write_address$11 ;
  wire [3:0] \write_address$5 ;
  wire [1:0] \write_address$8 ;
  wire [31:0] write_data;
  wire \write_data$12 ;
  wire [20:0] \write_data$6 ;
  wire [11:0] \write_data$9 ;
  always @(posedge clk)
    \read$28  <= _028_;
  always @(posedge clk)
    valid_8 <= _029_;
  always @(posedge clk)
    valid_9 <= _030_;
  always @(posedge clk)
    valid_10 <= _032_;
  always @(posedge clk)
    valid_11 <= _033_;
  always @(posedge clk)
    first_1 <= i__payload[0];
  always @(posedge clk)
    first_2 <= first_1;
  always @(posedge clk)
    first_3 <= first_2;
  always @(posedge clk)
    first_4 <= first_3;
  always @(posedge clk)
    first_5 <= first_4;
  always @(posedge clk)
    first_6 <= first_5;
  always @(posedge clk)
    first_7 <= first_6;
  always @(posedge clk)
    first_8 <= first_7;
  always @(posedge clk)
    first_9 <= first_8;
  always @(posedge clk)
    first_10 <= first_9;
  always @(posedge clk)
    last_1 <= i__payload[1];
  always @(posedge clk)
    last_2 <= last_1;
  always @(posedge clk)
    last_3 <= last_2;
  always @(posedge clk)
    last_4 <= last_3;
  always @(posedge clk)
    last_5 <= last_4;
  always @(posedge clk)
    last_6 <= last_5;
  always @(posedge clk)
    last_7 <= last_6;
  always @(posedge clk)
    last_8 <= last_7;
  always @(posedge clk)
    last_9 <= last_8;
  always @(posedge clk)
    last_10 <= last_9;
  always @(posedge clk)
    last_11 <= last_10;
  always @(posedge clk)
    address <= _034_;
  always @(posedge clk)
    \address$20  <= _035_;
  always @(posedge clk)
    group_row <= _036_;
  always @(posedge clk)
    taps_1 <= \data$72 ;
  always @(posedge clk)
    bit0_1 <= taps_1[4:0];
  always @(posedge clk)
    \address$74  <= { _010_, _007_, _004_ };
  always @(posedge clk)
    bit1_1 <= taps_1[11:7];
  always @(posedge clk)
    bit2_1 <= taps_1[18:14];
  always @(posedge clk)
    \table  <= _037_;
  always @(posedge clk)
    position <= _016_[6:0];
  always @(posedge clk)
    column_1 <= position[2:0];
  always @(posedge clk)
    column_2 <= column_1;
  always @(posedge clk)
    entries_1 <= \data$86 ;
  always @(posedge clk)
    entry_1 <= _017_;
  always @(posedge clk)
    \address$35  <= _038_;
  always @(posedge clk)
    o__payload <= _039_;
  assign _000_ = load[4:1] == 4'h0;
  assign write = load[0] & _000_;
  assign _011_ = load[4:1] == 4'h1;
  assign \write$4  = load[0] & _011_;
  assign _021_ = load[4:1] == 4'h2;
  assign \write$7  = load[0] & _021_;
  assign _031_ = load[4:1] == 4'h3;
  assign \write$10  = load[0] & _031_;
  assign o__valid = valid_11 & last_11;
  assign read = i__valid & i__payload[0];
  assign _040_ = { 1'h0, address } + 3'h1;
  assign _043_ = valid_1 & first_1;
  assign _045_ = _043_ & data;
  assign _001_ = { 1'h0, \address$20  } + 5'h01;
  assign { _041_, _002_ } = \port$168$96 [31:0] >> bit0_1;
  assign _003_ = order > 2'h0;
  assign _004_ = _002_ & _003_;
  assign { _042_, _005_ } = \port$168$96 [63:32] >> bit1_1;
  assign _006_ = order > 2'h1;
  assign _007_ = _005_ & _006_;
  assign { _044_, _008_ } = \port$168$96 [95:64] >> bit2_1;
  assign _009_ = order > 2'h2;
  assign _010_ = _008_ & _009_;
  assign _012_ = order == 2'h1;
  assign _013_ = order == 2'h2;
  assign _014_ = order == 2'h3;
  assign _015_ = { 1'h0, \table  } + { 4'h0, size[3:1], 1'h0 };
  assign _016_ = { 1'h0, \table  } + { 5'h00, \address$74  };
  assign _046_ = { 3'h0, column_2 } * 6'h04;
  assign { _047_, _017_ } = entries_1 >> _046_;
  assign \read$32  = valid_9 & first_9;
  assign _018_ = { 1'h0, \address$35  } + 3'h1;
  assign _019_ = first_10 ? \data$88 [11:4] : o__payload[11:4];
  assign _020_ = $signed({ _019_[7], _019_ }) + $signed({ 5'h00, entry_1 });
  always @(posedge clk)
    valid_1 <= _022_;
  always @(posedge clk)
    \read$18  <= _023_;
  always @(posedge clk)
    valid_3 <= _024_;
  always @(posedge clk)
    gather <= _025_;
  always @(posedge clk)
    valid_5 <= _026_;
  always @(posedge clk)
    valid_6 <= _027_;
  reg [2:0] _149_;
  always @(posedge clk)
    _149_ <= { _014_, _013_, _012_ };
  assign size[3:1] = _149_;
  assign _039_[11:4] = valid_10 ? _020_[7:0] : o__payload[11:4];
  assign _039_[3:0] = valid_10 ? \data$88 [3:0] : o__payload[3:0];
  assign _048_ = \read$32  ? _018_[1:0] : \address$35 ;
  assign _038_ = rewind ? 2'h0 : _048_;
  assign _049_ = valid_6 ? _015_[6:0] : \table ;
  assign _037_ = rewind ? 7'h00 : _049_;
  assign _050_ = first_1 ? _001_[3:0] : group_row;
  assign _051_ = valid_1 ? _050_ : group_row;
  assign _052_ = _045_ ? group_row : _051_;
  assign _036_ = rewind ? group_row : _052_;
  assign _053_ = valid_1 ? _001_[3:0] : \address$20 ;
  assign _054_ = _045_ ? group_row : _053_;
  assign _035_ = rewind ? 4'hf : _054_;
  assign _055_ = read ? _040_[1:0] : address;
  assign _034_ = rewind ? 2'h0 : _055_;
  assign _056_ = enabled ? valid_10 : 1'h0;
  assign _033_ = rst ? 1'h0 : _056_;
  assign _057_ = enabled ? valid_9 : 1'h0;
  assign _032_ = rst ? 1'h0 : _057_;
  assign _058_ = enabled ? valid_8 : 1'h0;
  assign _030_ = rst ? 1'h0 : _058_;
  assign _059_ = enabled ? \read$28  : 1'h0;
  assign _029_ = rst ? 1'h0 : _059_;
  assign _060_ = enabled ? valid_6 : 1'h0;
  assign _028_ = rst ? 1'h0 : _060_;
  assign _061_ = enabled ? valid_5 : 1'h0;
  assign _027_ = rst ? 1'h0 : _061_;
  assign _062_ = enabled ? gather : 1'h0;
  assign _026_ = rst ? 1'h0 : _062_;
  assign _063_ = enabled ? valid_3 : 1'h0;
  assign _025_ = rst ? 1'h0 : _063_;
  assign _064_ = enabled ? \read$18  : 1'h0;
  assign _024_ = rst ? 1'h0 : _064_;
  assign _065_ = enabled ? valid_1 : 1'h0;
  assign _023_ = rst ? 1'h0 : _065_;
  assign _066_ = enabled ? i__valid : 1'h0;
  assign _022_ = rst ? 1'h0 : _066_;
  codonmesh__tile__pn__lanes__element1__biases biases (
    .address(\address$35 ),
    .clk(clk),
    .data(\data$88 ),
    .read(\read$32 ),
    .write(\write$7 ),
    .write_address(load[6:5]),
    .write_data(load[20:9])
  );
  codonmesh__tile__pn__lanes__element1__shares shares (
    .address(address),
    .clk(clk),
    .data(data),
    .read(read),
    .write(\write$10 ),
    .write_address(load[6:5]),
    .write_data(load[9])
  );
  codonmesh__tile__pn__lanes__element1__tables tables (
    .address(position[6:3]),
    .clk(clk),
    .data(\data$86 ),
    .\port$693$5 (load[40:5]),
    .read(\read$28 ),
    .write(write)
  );
  codonmesh__tile__pn__lanes__element1__taps taps (
    .address(\address$20 ),
    .clk(clk),
    .data(\data$72 ),
    .\port$693$5 (load[29:5]),
    .read(\read$18 ),
    .write(\write$4 )
  );
  assign slots__2 = taps_1[20:19];
  assign slots__1 = taps_1[13:12];
  assign slots__0 = taps_1[6:5];
  assign size[0] = 1'h0;
  assign words__2 = \port$168$96 [95:64];
  assign words__1 = \port$168$96 [63:32];
  assign words__0 = \port$168$96 [31:0];
  assign key = o__payload;
  assign bias_row = \address$35 ;
  assign \address$30  = position[6:3];
  assign valid_7 = \read$28 ;
  assign valid_4 = gather;
  assign tap_row = \address$20 ;
  assign valid_2 = \read$18 ;
  assign share_row = address;
  assign \write_data$12  = load[9];
  assign \write_address$11  = load[6:5];
  assign \write_data$9  = load[20:9];
  assign \write_address$8  = load[6:5];
  assign \write_data$6  = load[29:9];
  assign \write_address$5  = load[8:5];
  assign write_data = load[40:9];
  assign write_address = load[8:5];
endmodule

module codonmesh__tile__pn__lanes__element1__biases(write, read, data, write_address, write_data, address, clk);
  input write;
  wire write;
  input read;
  wire read;
  output [11:0] data;
  wire [11:0] data;
  input [1:0] write_address;
  wire [1:0] write_address;
  input [11:0] write_data;
  wire [11:0] write_data;
  input [1:0] address;
  wire [1:0] address;
  input clk;
  wire clk;
  wire [1:0] _0_;
  assign _0_ = write ? write_address : address;
  codonmesh__ram #(
    .ADDRESS(32'd2),
    .DEPTH(32'd4),
    .WIDTH(32'd12)
  ) ram (
    .address(_0_),
    .clk(clk),
    .read(read),
    .read_data(data),
    .write(write),
    .write_data(write_data)
  );
endmodule

module codonmesh__tile__pn__lanes__element1__shares(write, read, data, write_address, write_data, address, clk);
  input write;
  wire write;
  input read;
  wire read;
  output data;
  wire data;
  input [1:0] write_address;
  wire [1:0] write_address;
  input write_data;
  wire write_data;
  input [1:0] address;
  wire [1:0] address;
  input clk;
  wire clk;
  wire [1:0] _0_;
  assign _0_ = write ? write_address : address;
  codonmesh__ram #(
    .ADDRESS(32'd2),
    .DEPTH(32'd4),
    .WIDTH(32'd1)
  ) ram (
    .address(_0_),
    .clk(clk),
    .read(read),
    .read_data(data),
    .write(write),
    .write_data(write_data)
  );
endmodule

module codonmesh__tile__pn__lanes__element1__tables(write, data, \port$693$5 , read, address, clk);
  input write;
  wire write;
  output [31:0] data;
  wire [31:0] data;
  input [35:0] \port$693$5 ;
  wire [35:0] \port$693$5 ;
  input read;
  wire read;
  input [3:0] address;
  wire [3:0] address;
  input clk;
  wire clk;
  wire [3:0] _0_;
  wire [3:0] write_address;
  wire [31:0] write_data;
  assign _0_ = write ? \port$693$5 [3:0] : address;
  codonmesh__ram #(
    .ADDRESS(32'd4),
    .DEPTH(32'd12),
    .WIDTH(32'd32)
  ) ram (
    .address(_0_),
    .clk(clk),
    .read(read),
    .read_data(data),
    .write(write),
    .write_data(\port$693$5 [35:4])
  );
  assign write_data = \port$693$5 [35:4];
  assign write_address = \port$693$5 [3:0];
endmodule

module codonmesh__tile__pn__lanes__element1__taps(write, data, \port$693$5 , read, address, clk);
  input write;
  wire write;
  output [20:0] data;
  wire [20:0] data;
  input [24:0] \port$693$5 ;
  wire [24:0] \port$693$5 ;
  input read;
  wire read;
  input [3:0] address;
  wire [3:0] address;
  input clk;
  wire clk;
  wire [3:0] _0_;
  wire [3:0] write_address;
  wire [20:0] write_data;
  assign _0_ = write ? \port$693$5 [3:0] : address;
  codonmesh__ram #(
    .ADDRESS(32'd4),
    .DEPTH(32'd12),
    .WIDTH(32'd21)
  ) ram (
    .address(_0_),
    .clk(clk),
    .read(read),
    .read_data(data),
    .write(write),
    .write_data(\port$693$5 [24:4])
  );
  assign write_data = \port$693$5 [24:4];
  assign write_address = \port$693$5 [3:0];
endmodule

module codonmesh__tile__pn__loader(rst, \begin , payload, enabled, word, row, lane, clk);
  input rst;
  wire rst;
  input \begin ;
  wire \begin ;
  input payload;
  wire payload;
  input enabled;
  wire enabled;
  input [31:0] word;
  wire [31:0] word;
  output [40:0] row;
  reg [40:0] row;
  output lane;
  reg lane;
  input clk;
  wire clk;
  wire _00_;
  wire _01_;
  wire _02_;
  wire _03_;
  wire [1:0] _04_;
  wire [1:0] _05_;
  wire [4:0] _06_;
  wire [40:0] _07_;
  wire _08_;
  wire [3:0] _09_;
  wire [31:0] _10_;
  wire \lane$3 ;
  wire last_part;
  reg part;
  wire [40:0] \row$1 ;
  assign _03_ = payload & _00_;
  assign _00_ = ~ part;
  assign _04_ = { 1'h0, part } + 2'h1;
  assign _05_ = part ? _04_ : 2'h0;
  assign _06_ = { 1'h0, row[8:5] } + 5'h01;
  always @(posedge clk)
    row <= { _07_[40:1], _03_ };
  always @(posedge clk)
    part <= _01_;
  always @(posedge clk)
    lane <= _02_;
  assign _02_ = \begin  ? word[16] : lane;
  assign _08_ = payload ? _05_[0] : part;
  assign _01_ = \begin  ? 1'h0 : _08_;
  assign _09_ = row[0] ? _06_[3:0] : row[8:5];
  assign _07_[8:5] = \begin  ? 4'h0 : _09_;
  assign _07_[4:1] = \begin  ? word[27:24] : row[4:1];
  assign _10_ = part ? row[40:9] : word;
  assign _07_[40:9] = payload ? _10_ : row[40:9];
  assign _07_[0] = _03_;
  assign last_part = 1'h0;
  assign \lane$3  = lane;
  assign \row$1  = row;
endmodule

module codonmesh__tile__pn__packer(rst, preload__valid, rewind, from_zero, \read$5 , address, i__valid, changed, data__0, enabled, preload__payload, i__payload, count, clk);
  input rst;
  wire rst;
  input preload__valid;
  wire preload__valid;
  input rewind;
  wire rewind;
  input from_zero;
  wire from_zero;
  input \read$5 ;
  wire \read$5 ;
  input [1:0] address;
  wire [1:0] address;
  input i__valid;
  wire i__valid;
  output changed;
  wire changed;
  output [32:0] data__0;
  wire [32:0] data__0;
  input enabled;
  wire enabled;
  input [33:0] preload__payload;
  wire [33:0] preload__payload;
  input [2:0] i__payload;
  wire [2:0] i__payload;
  output [1:0] count;
  reg [1:0] count;
  input clk;
  wire clk;
  wire _00_;
  wire [5:0] _01_;
  wire [64:0] _02_;
  wire [64:0] _03_;
  wire [64:0] _04_;
  wire [2:0] _05_;
  wire [3:0] _06_;
  wire [31:0] _07_;
  wire [1:0] _08_;
  wire _09_;
  wire _10_;
  wire [2:0] _11_;
  wire [2:0] _12_;
  wire [31:0] _13_;
  wire _14_;
  wire [4:0] _15_;
  wire _16_;
  wire _17_;
  wire [1:0] _18_;
  wire [31:0] _19_;
  wire [3:0] _20_;
  wire [3:0] _21_;
  wire [1:0] addresses__0;
  reg [31:0] bits;
  reg from_zero_1;
  wire full;
  wire read;
  reg [3:0] seat;
  reg storing_1;
  wire [32:0] word;
  wire [1:0] words;
  wire write;
  wire [1:0] write_address;
  wire [32:0] write_data;
  assign _00_ = seat == 4'hf;
  assign _10_ = i__payload[2] | _00_;
  assign full = i__valid & _10_;
  assign read = full | \read$5 ;
  assign addresses__0 = full ? count : address;
  assign write = storing_1 | preload__valid;
  assign _11_ = { 1'h0, count } - 3'h1;
  assign { _12_[2], write_address } = storing_1 ? _11_ : { 1'h0, preload__payload[33:32] };
  assign write_data[31:0] = storing_1 ? bits : preload__payload[31:0];
  assign _13_ = from_zero_1 ? 32'd0 : data__0[31:0];
  assign _14_ = bits != _13_;
  assign changed = storing_1 & _14_;
  assign _15_ = { 1'h0, seat } + 5'h01;
  assign _16_ = seat == 4'h0;
  assign _01_ = { 2'h0, seat } * 6'h02;
  assign _02_ = 65'h00000000000000003 << _01_;
  assign _03_ = { 33'h000000000, i__payload[1:0], i__payload[1:0], i__payload[1:0], i__payload[1:0], i__payload[1:0], i__payload[1:0], i__payload[1:0], i__payload[1:0], i__payload[1:0], i__payload[1:0], i__payload[1:0], i__payload[1:0], i__payload[1:0], i__payload[1:0], i__payload[1:0], i__payload[1:0] } & _02_;
  assign _04_ = { 33'h000000000, bits } | _03_;
  assign _05_ = { 1'h0, count } + 3'h1;
  always @(posedge clk)
    seat <= _06_;
  always @(posedge clk)
    bits <= _07_;
  always @(posedge clk)
    count <= _08_;
  always @(posedge clk)
    storing_1 <= _09_;
  always @(posedge clk)
    from_zero_1 <= from_zero;
  assign _17_ = enabled ? full : 1'h0;
  assign _09_ = rst ? 1'h0 : _17_;
  assign _18_ = full ? _05_[1:0] : count;
  assign _08_ = rewind ? 2'h0 : _18_;
  assign _19_ = _16_ ? { 30'h00000000, i__payload[1:0] } : _04_[31:0];
  assign _07_ = i__valid ? _19_ : bits;
  assign _20_ = i__valid ? _15_[3:0] : seat;
  assign _21_ = full ? 4'h0 : _20_;
  assign _06_ = rewind ? 4'h0 : _21_;
  codonmesh__register_file #(
    .ADDRESS(32'd2),
    .DEPTH(32'd3),
    .PORTS(32'd1),
    .WIDTH(32'd33)
  ) store (
    .clk(clk),
    .read(read),
    .read_address(addresses__0),
    .read_data(data__0),
    .write(write),
    .write_address(write_address),
    .write_data({ changed, write_data[31:0] })
  );
  assign _12_[1:0] = write_address;
  assign word = data__0;
  assign words = count;
  assign write_data[32] = changed;
endmodule

module codonmesh__tile__pn__reader(rst, start, wants_sums, keys, word, o__payload, busy, enabled, rows, words, read, o__valid, address, o__ready, clk);
  input rst;
  wire rst;
  input start;
  wire start;
  input wants_sums;
  wire wants_sums;
  input [23:0] keys;
  wire [23:0] keys;
  input [31:0] word;
  wire [31:0] word;
  output [31:0] o__payload;
  wire [31:0] o__payload;
  output busy;
  wire busy;
  input enabled;
  wire enabled;
  input [1:0] rows;
  wire [1:0] rows;
  input [1:0] words;
  wire [1:0] words;
  output read;
  wire read;
  output o__valid;
  wire o__valid;
  output [1:0] address;
  reg [1:0] address;
  input o__ready;
  wire o__ready;
  input clk;
  wire clk;
  wire [11:0] _00_;
  wire _01_;
  wire [1:0] _02_;
  wire _03_;
  wire _04_;
  wire _05_;
  wire [1:0] _06_;
  wire [1:0] _07_;
  wire _08_;
  wire [32:0] _09_;
  wire [4:0] _10_;
  wire [11:0] _11_;
  wire [1:0] _12_;
  wire _13_;
  wire _14_;
  wire [2:0] _15_;
  wire _16_;
  wire [1:0] _17_;
  wire [1:0] _18_;
  wire [1:0] _19_;
  wire _20_;
  wire [1:0] _21_;
  wire _22_;
  wire _23_;
  wire _24_;
  wire [1:0] _25_;
  wire [1:0] _26_;
  wire [1:0] _27_;
  wire [1:0] _28_;
  wire [1:0] _29_;
  wire [1:0] _30_;
  wire _31_;
  reg [1:0] fsm_state;
  wire [1:0] index;
  reg lane;
  reg sums;
  assign _10_ = { 4'h0, lane } * 5'h0c;
  assign { _11_, _00_ } = keys >> _10_;
  assign { _09_[32], o__payload } = sums ? { _00_[11], _00_[11], _00_[11], _00_[11], _00_[11], _00_[11], _00_[11], _00_[11], _00_[11], _00_[11], _00_[11], _00_[11], _00_[11], _00_[11], _00_[11], _00_[11], _00_[11], _00_[11], _00_[11], _00_[11], _00_[11], _00_[11], _00_[11], _00_[11], _00_[11], _00_[11:4] } : { 1'h0, word };
  assign busy = ~ _13_;
  assign _15_ = { 1'h0, address } + 3'h1;
  assign _12_ = sums ? rows : words;
  assign _01_ = address == _12_;
  assign _02_ = { 1'h0, lane } + 2'h1;
  assign _03_ = ~ sums;
  assign _04_ = _03_ | lane;
  always @(posedge clk)
    sums <= _05_;
  always @(posedge clk)
    address <= _06_;
  always @(posedge clk)
    fsm_state <= _07_;
  always @(posedge clk)
    lane <= _08_;
  assign _16_ = _23_ | _14_;
  assign _17_ = _14_ ? _26_ : _27_;
  assign _18_ = _13_ ? _28_ : fsm_state;
  assign _19_ = _16_ ? _17_ : _18_;
  assign _20_ = _23_ ? 1'h0 : lane;
  assign _08_ = _14_ ? _24_ : _20_;
  assign _21_ = _13_ ? _30_ : address;
  assign _06_ = _23_ ? _15_[1:0] : _21_;
  assign _05_ = _13_ ? _31_ : sums;
  assign _13_ = fsm_state == 2'h0;
  assign o__valid = _14_ ? 1'h1 : 1'h0;
  assign _14_ = fsm_state == 2'h2;
  assign _22_ = _01_ ? 1'h0 : 1'h1;
  assign read = _23_ ? _22_ : 1'h0;
  assign _23_ = fsm_state == 2'h1;
  assign _24_ = o__ready ? _02_[0] : lane;
  assign _25_ = _04_ ? 2'h1 : fsm_state;
  assign _26_ = o__ready ? _25_ : fsm_state;
  assign _27_ = _01_ ? 2'h0 : 2'h2;
  assign _28_ = start ? 2'h1 : fsm_state;
  assign _29_ = enabled ? _19_ : 2'h0;
  assign _07_ = rst ? 2'h0 : _29_;
  assign _30_ = start ? 2'h0 : address;
  assign _31_ = start ? wants_sums : sums;
  assign _09_[31:0] = o__payload;
  assign index = address;
endmodule

module codonmesh__tile__pn__selector(clk, rst, restart, start, go, step, keys, o__valid, enabled, rows_ready, tally, row, o__payload, read, done, waiting, total);
  input clk;
  wire clk;
  input rst;
  wire rst;
  input restart;
  wire restart;
  input start;
  wire start;
  input go;
  wire go;
  input [11:0] step;
  wire [11:0] step;
  input [23:0] keys;
  wire [23:0] keys;
  output o__valid;
  wire o__valid;
  input enabled;
  wire enabled;
  input [1:0] rows_ready;
  wire [1:0] rows_ready;
  output [3:0] tally;
  reg [3:0] tally;
  output [1:0] row;
  reg [1:0] row;
  output [2:0] o__payload;
  wire [2:0] o__payload;
  output read;
  wire read;
  output done;
  wire done;
  output waiting;
  wire waiting;
  input [3:0] total;
  wire [3:0] total;
  wire _000_;
  wire _001_;
  wire [2:0] _002_;
  wire [2:0] _003_;
  wire _004_;
  wire _005_;
  wire [12:0] _006_;
  wire [12:0] _007_;
  wire [12:0] _008_;
  wire _009_;
  wire _010_;
  wire _011_;
  wire _012_;
  wire _013_;
  wire _014_;
  wire _015_;
  wire [3:0] _016_;
  wire [1:0] _017_;
  wire [1:0] _018_;
  wire [1:0] _019_;
  wire [11:0] _020_;
  wire [10:0] _021_;
  wire _022_;
  wire [2:0] _023_;
  wire [1:0] _024_;
  wire _025_;
  wire [4:0] _026_;
  wire [10:0] _027_;
  wire _028_;
  wire _029_;
  wire _030_;
  wire _031_;
  wire _032_;
  wire _033_;
  wire [1:0] _034_;
  wire [1:0] _035_;
  wire [3:0] _036_;
  wire [3:0] _037_;
  wire [11:0] _038_;
  wire [10:0] _039_;
  wire _040_;
  wire _041_;
  wire [1:0] _042_;
  wire [2:0] _043_;
  wire [2:0] _044_;
  wire [2:0] _045_;
  wire [2:0] _046_;
  wire [2:0] _047_;
  wire [1:0] _048_;
  wire [1:0] _049_;
  wire _050_;
  wire _051_;
  wire _052_;
  wire _053_;
  wire _054_;
  wire _055_;
  wire _056_;
  wire _057_;
  wire [2:0] _058_;
  wire [2:0] _059_;
  wire [2:0] _060_;
  wire [2:0] _061_;
  wire [2:0] _062_;
  wire [2:0] _063_;
  wire [2:0] _064_;
  wire _065_;
  wire _066_;
  wire [10:0] _067_;
  wire [10:0] _068_;
  wire [11:0] _069_;
  wire [11:0] _070_;
  wire [1:0] _071_;
  wire [1:0] _072_;
  wire [1:0] _073_;
  wire [1:0] _074_;
  wire [1:0] _075_;
  wire [1:0] _076_;
  wire [1:0] _077_;
  wire [1:0] _078_;
  wire [1:0] _079_;
  wire [1:0] _080_;
  wire [3:0] _081_;
  wire [3:0] _082_;
  wire [3:0] _083_;
  wire _084_;
  wire _085_;
  reg \$signal ;
  wire [1:0] address;
  reg signed [11:0] bar;
  reg [1:0] bits_1;
  wire [3:0] count;
  reg [1:0] first_row;
  reg [2:0] fsm_state;
  reg last_1;
  reg last_2;
  reg [1:0] rows_left;
  reg [10:0] stride;
  reg too_many;
  reg valid_1;
  reg valid_2;
  assign _000_ = $signed(keys[11:0]) >= $signed(bar);
  assign _009_ = $signed(keys[23:12]) >= $signed(bar);
  assign _013_ = rows_left == 2'h1;
  assign _024_ = { 1'h0, bits_1[0] } + { 1'h0, bits_1[1] };
  assign _026_ = { 1'h0, tally } + { 3'h0, _024_ };
  assign _027_ = 11'h008 << step[8:6];
  assign _028_ = step[5:2] == 4'h0;
  assign _002_ = { 1'h0, row } + 3'h1;
  assign _003_ = { 1'h0, rows_left } - 3'h1;
  assign _004_ = tally == step[5:2];
  assign _005_ = tally > step[5:2];
  assign _006_ = $signed({ bar[11], bar }) + $signed({ 2'h0, stride });
  assign _007_ = $signed({ bar[11], bar }) - $signed({ 2'h0, stride });
  assign _008_ = too_many ? _006_ : _007_;
  assign o__valid = valid_2 & \$signal ;
  assign o__payload[2] = last_2 & step[10];
  assign _010_ = | rows_left;
  assign _001_ = row != rows_ready;
  always @(posedge clk)
    valid_1 <= _014_;
  always @(posedge clk)
    valid_2 <= _015_;
  always @(posedge clk)
    bits_1 <= { _009_, _000_ };
  always @(posedge clk)
    last_1 <= _013_;
  always @(posedge clk)
    last_2 <= last_1;
  always @(posedge clk)
    tally <= _016_;
  always @(posedge clk)
    first_row <= _017_;
  always @(posedge clk)
    row <= _018_;
  always @(posedge clk)
    rows_left <= _019_;
  always @(posedge clk)
    bar <= _020_;
  always @(posedge clk)
    stride <= _021_;
  always @(posedge clk)
    \$signal  <= _022_;
  always @(posedge clk)
    fsm_state <= _023_;
  always @(posedge clk)
    too_many <= _025_;
  assign _030_ = _054_ | _012_;
  assign _031_ = _050_ | _012_;
  assign _032_ = _057_ | _012_;
  assign _033_ = _054_ | _012_;
  assign _029_ = | { _012_, _057_, _050_ };
  assign _034_ = _012_ ? step[1:0] : _072_;
  assign _035_ = _011_ ? _073_ : rows_left;
  assign _019_ = _030_ ? _034_ : _035_;
  assign _036_ = _012_ ? 4'h0 : _082_;
  assign _037_ = _011_ ? _083_ : _081_;
  assign _016_ = _031_ ? _036_ : _037_;
  assign _038_ = _011_ ? _070_ : bar;
  assign _020_ = _012_ ? _069_ : _038_;
  assign _039_ = _011_ ? _068_ : stride;
  assign _021_ = _012_ ? _067_ : _039_;
  assign _040_ = _012_ ? _065_ : _004_;
  assign _041_ = _011_ ? _066_ : \$signal ;
  assign _022_ = _032_ ? _040_ : _041_;
  assign _042_ = _011_ ? _080_ : first_row;
  assign _017_ = _054_ ? _079_ : _042_;
  assign _043_ = _057_ ? 3'h4 : _058_;
  assign _044_ = _012_ ? 3'h1 : _043_;
  assign _045_ = _011_ ? _063_ : fsm_state;
  assign _046_ = _054_ ? _062_ : _045_;
  assign _047_ = _029_ ? _044_ : _046_;
  assign _048_ = _012_ ? first_row : _075_;
  assign _049_ = _011_ ? _076_ : row;
  assign _018_ = _033_ ? _048_ : _049_;
  assign waiting = _050_ ? 1'h1 : 1'h0;
  assign _051_ = \$signal  ? 1'h1 : 1'h0;
  assign _052_ = valid_1 ? 1'h0 : _051_;
  assign _053_ = _010_ ? 1'h0 : _052_;
  assign done = _054_ ? _053_ : 1'h0;
  assign _055_ = _001_ ? 1'h1 : 1'h0;
  assign _056_ = _010_ ? _055_ : 1'h0;
  assign read = _054_ ? _056_ : 1'h0;
  assign _025_ = _057_ ? _005_ : too_many;
  assign _058_ = go ? 3'h3 : fsm_state;
  assign _059_ = step[9] ? 3'h2 : 3'h3;
  assign _060_ = \$signal  ? 3'h0 : _059_;
  assign _061_ = valid_1 ? fsm_state : _060_;
  assign _062_ = _010_ ? fsm_state : _061_;
  assign _063_ = start ? 3'h1 : fsm_state;
  assign _064_ = enabled ? _047_ : 3'h0;
  assign _023_ = rst ? 3'h0 : _064_;
  assign _065_ = \$signal  ? \$signal  : stride[0];
  assign _057_ = fsm_state == 3'h3;
  assign _066_ = start ? _028_ : \$signal ;
  assign _067_ = \$signal  ? stride : { 1'h0, stride[10:1] };
  assign _068_ = start ? _027_ : stride;
  assign _069_ = \$signal  ? bar : _008_[11:0];
  assign _070_ = start ? 12'h000 : bar;
  assign _071_ = _001_ ? _003_[1:0] : rows_left;
  assign _072_ = _010_ ? _071_ : rows_left;
  assign _073_ = start ? step[1:0] : rows_left;
  assign _074_ = _001_ ? _002_[1:0] : row;
  assign _075_ = _010_ ? _074_ : row;
  assign _076_ = start ? first_row : row;
  assign _077_ = \$signal  ? row : first_row;
  assign _078_ = valid_1 ? first_row : _077_;
  assign _079_ = _010_ ? first_row : _078_;
  assign _054_ = fsm_state == 3'h1;
  assign _080_ = restart ? 2'h0 : first_row;
  assign _081_ = valid_2 ? _026_[3:0] : tally;
  assign _012_ = fsm_state == 3'h4;
  assign _082_ = go ? total : _081_;
  assign _050_ = fsm_state == 3'h2;
  assign _083_ = start ? 4'h0 : _081_;
  assign _011_ = fsm_state == 3'h0;
  assign _084_ = enabled ? valid_1 : 1'h0;
  assign _015_ = rst ? 1'h0 : _084_;
  assign _085_ = enabled ? read : 1'h0;
  assign _014_ = rst ? 1'h0 : _085_;
  assign o__payload[1:0] = bits_1;
  assign count = tally;
  assign address = row;
endmodule

module codonmesh__tile__pn__sender(rst, start, step, word, \read$9 , done, o__valid, \address$11 , enabled, load, first_cycle, o__payload, o__ready, clk);
  input rst;
  wire rst;
  input start;
  wire start;
  input [6:0] step;
  wire [6:0] step;
  input [32:0] word;
  wire [32:0] word;
  output \read$9 ;
  wire \read$9 ;
  output done;
  wire done;
  output o__valid;
  wire o__valid;
  output [1:0] \address$11 ;
  wire [1:0] \address$11 ;
  input enabled;
  wire enabled;
  input [40:0] load;
  wire [40:0] load;
  input first_cycle;
  wire first_cycle;
  output [37:0] o__payload;
  wire [37:0] o__payload;
  input o__ready;
  wire o__ready;
  input clk;
  wire clk;
  wire _00_;
  wire _01_;
  wire [1:0] _02_;
  wire _03_;
  wire _04_;
  wire _05_;
  wire [5:0] _06_;
  wire _07_;
  wire _08_;
  wire _09_;
  wire _10_;
  wire _11_;
  wire [2:0] _12_;
  wire _13_;
  wire _14_;
  wire _15_;
  wire _16_;
  wire _17_;
  wire _18_;
  wire _19_;
  wire _20_;
  wire [1:0] _21_;
  wire [1:0] _22_;
  reg \$signal ;
  reg \$signal$10 ;
  reg [1:0] address;
  wire [5:0] data;
  reg [5:0] entry;
  wire [1:0] index;
  reg offered;
  wire read;
  wire write;
  wire [1:0] write_address;
  wire [5:0] write_data;
  assign _00_ = load[4:1] == 4'h4;
  assign write = load[0] & _00_;
  assign read = \$signal  & o__ready;
  assign \read$9  = \$signal$10  & o__ready;
  assign _07_ = ~ \$signal$10 ;
  assign _08_ = offered & _07_;
  assign done = _08_ & o__ready;
  assign _09_ = step[5] & first_cycle;
  assign _10_ = step[4] | _09_;
  assign _11_ = _10_ | word[32];
  assign o__valid = offered & _11_;
  assign o__payload[31:0] = step[6] ? 32'd0 : word[31:0];
  assign _12_ = { 1'h0, address } + 3'h1;
  assign _01_ = _12_ != { 1'h0, step[3:2] };
  always @(posedge clk)
    address <= _02_;
  always @(posedge clk)
    \$signal  <= _03_;
  always @(posedge clk)
    \$signal$10  <= _04_;
  always @(posedge clk)
    offered <= _05_;
  always @(posedge clk)
    entry <= _06_;
  assign _06_ = o__ready ? data : entry;
  assign _13_ = o__ready ? \$signal$10  : offered;
  assign _14_ = enabled ? _13_ : 1'h0;
  assign _05_ = rst ? 1'h0 : _14_;
  assign _15_ = o__ready ? \$signal  : \$signal$10 ;
  assign _16_ = enabled ? _15_ : 1'h0;
  assign _04_ = rst ? 1'h0 : _16_;
  assign _17_ = start ? 1'h1 : \$signal ;
  assign _18_ = \$signal  ? _01_ : _17_;
  assign _19_ = o__ready ? _18_ : _17_;
  assign _20_ = enabled ? _19_ : 1'h0;
  assign _03_ = rst ? 1'h0 : _20_;
  assign _21_ = start ? step[1:0] : address;
  assign _22_ = \$signal  ? _12_[1:0] : _21_;
  assign _02_ = o__ready ? _22_ : _21_;
  codonmesh__tile__pn__sender__sends sends (
    .address(address),
    .clk(clk),
    .data(data),
    .read(read),
    .write(write),
    .write_address(load[6:5]),
    .write_data(load[14:9])
  );
  assign o__payload[37:32] = { entry[5:4], 2'h0, entry[3:2] };
  assign \address$11  = data[1:0];
  assign index = address;
  assign write_data = load[14:9];
  assign write_address = load[6:5];
endmodule

module codonmesh__tile__pn__sender__sends(write, read, data, write_address, write_data, address, clk);
  input write;
  wire write;
  input read;
  wire read;
  output [5:0] data;
  wire [5:0] data;
  input [1:0] write_address;
  wire [1:0] write_address;
  input [5:0] write_data;
  wire [5:0] write_data;
  input [1:0] address;
  wire [1:0] address;
  input clk;
  wire clk;
  wire [1:0] _0_;
  assign _0_ = write ? write_address : address;
  codonmesh__ram #(
    .ADDRESS(32'd2),
    .DEPTH(32'd3),
    .WIDTH(32'd6)
  ) ram (
    .address(_0_),
    .clk(clk),
    .read(read),
    .read_data(data),
    .write(write),
    .write_data(write_data)
  );
endmodule

module codonmesh__tile__pn__sequencer(clk, rst, done, step, enabled, load, waiting, issue, working, first_cycle, marks, order);
  input clk;
  wire clk;
  input rst;
  wire rst;
  input done;
  wire done;
  output [13:0] step;
  wire [13:0] step;
  input enabled;
  wire enabled;
  input [40:0] load;
  wire [40:0] load;
  output waiting;
  wire waiting;
  output issue;
  wire issue;
  output working;
  wire working;
  output first_cycle;
  reg first_cycle;
  output [2:0] marks;
  reg [2:0] marks;
  input [2:0] order;
  wire [2:0] order;
  wire _000_;
  wire _001_;
  wire _002_;
  wire [3:0] _003_;
  wire _004_;
  wire [1:0] _005_;
  wire [2:0] _006_;
  wire _007_;
  wire _008_;
  wire _009_;
  wire _010_;
  wire _011_;
  wire _012_;
  wire [4:0] _013_;
  wire _014_;
  wire [1:0] _015_;
  wire [1:0] _016_;
  wire [1:0] _017_;
  wire [1:0] _018_;
  wire _019_;
  wire _020_;
  wire _021_;
  wire _022_;
  wire [3:0] _023_;
  wire _024_;
  wire _025_;
  wire _026_;
  wire _027_;
  wire _028_;
  wire _029_;
  wire _030_;
  wire _031_;
  wire _032_;
  wire _033_;
  wire _034_;
  wire _035_;
  wire [1:0] _036_;
  wire [1:0] _037_;
  wire [1:0] _038_;
  wire [1:0] _039_;
  wire [1:0] _040_;
  wire [1:0] _041_;
  wire [1:0] _042_;
  wire _043_;
  wire _044_;
  wire _045_;
  wire _046_;
  wire [3:0] _047_;
  wire [3:0] _048_;
  reg [3:0] address;
  wire [3:0] counter;
  wire [13:0] data;
  reg [1:0] fsm_state;
  wire read;
  wire write;
  wire [3:0] write_address;
  wire [13:0] write_data;
  assign _000_ = load[4:1] == 4'h5;
  assign write = load[0] & _000_;
  assign _010_ = order == 3'h1;
  assign _011_ = order == 3'h3;
  assign _012_ = order == 3'h2;
  assign _013_ = { 1'h0, address } + 5'h01;
  assign _001_ = step[1:0] == 2'h0;
  assign _002_ = step[1:0] == 2'h3;
  always @(posedge clk)
    address <= _003_;
  always @(posedge clk)
    first_cycle <= _004_;
  always @(posedge clk)
    fsm_state <= _005_;
  always @(posedge clk)
    marks <= _006_;
  assign _014_ = _008_ | _009_;
  assign _015_ = _009_ ? _036_ : _038_;
  assign _016_ = _007_ ? _041_ : fsm_state;
  assign _017_ = _028_ ? 2'h2 : _016_;
  assign _018_ = _014_ ? _015_ : _017_;
  assign _019_ = _028_ ? 1'h0 : marks[0];
  assign _020_ = _008_ ? _034_ : _019_;
  assign _021_ = _028_ ? 1'h0 : marks[1];
  assign _022_ = _008_ ? _031_ : _021_;
  assign _023_ = _007_ ? _048_ : address;
  assign _003_ = _028_ ? _013_[3:0] : _023_;
  assign _024_ = _028_ ? 1'h0 : marks[2];
  assign _025_ = _008_ ? _027_ : _024_;
  assign _026_ = _002_ ? step[4] : marks[2];
  assign _027_ = _001_ ? marks[2] : _026_;
  assign _029_ = enabled ? _025_ : 1'h0;
  assign _006_[2] = rst ? 1'h0 : _029_;
  assign _030_ = _002_ ? step[3] : marks[1];
  assign _031_ = _001_ ? marks[1] : _030_;
  assign _032_ = enabled ? _022_ : 1'h0;
  assign _006_[1] = rst ? 1'h0 : _032_;
  assign _033_ = _002_ ? step[2] : marks[0];
  assign _034_ = _001_ ? marks[0] : _033_;
  assign _035_ = enabled ? _020_ : 1'h0;
  assign _006_[0] = rst ? 1'h0 : _035_;
  assign _036_ = done ? 2'h1 : fsm_state;
  assign _037_ = _002_ ? 2'h0 : 2'h3;
  assign _038_ = _001_ ? 2'h1 : _037_;
  assign _039_ = _012_ ? 2'h1 : fsm_state;
  assign _040_ = _011_ ? 2'h1 : _039_;
  assign _041_ = _010_ ? 2'h1 : _040_;
  assign _042_ = enabled ? _018_ : 2'h0;
  assign _005_ = rst ? 2'h0 : _042_;
  assign _043_ = _011_ ? 1'h0 : first_cycle;
  assign _044_ = _010_ ? 1'h1 : _043_;
  assign _045_ = _007_ ? _044_ : first_cycle;
  assign _046_ = enabled ? _045_ : 1'h0;
  assign _004_ = rst ? 1'h0 : _046_;
  assign _047_ = _011_ ? step[8:5] : address;
  assign _048_ = _010_ ? 4'h0 : _047_;
  assign working = _009_ ? 1'h1 : 1'h0;
  assign _009_ = fsm_state == 2'h3;
  assign issue = _008_ ? 1'h1 : 1'h0;
  assign _008_ = fsm_state == 2'h2;
  assign read = _028_ ? 1'h1 : 1'h0;
  assign _028_ = fsm_state == 2'h1;
  assign waiting = _007_ ? 1'h1 : 1'h0;
  assign _007_ = fsm_state == 2'h0;
  codonmesh__tile__pn__sequencer__program \program  (
    .address(address),
    .clk(clk),
    .data(step),
    .\port$671$5 (load[22:5]),
    .read(read),
    .write(write)
  );
  assign data = step;
  assign counter = address;
  assign write_data = load[22:9];
  assign write_address = load[8:5];
endmodule

module codonmesh__tile__pn__sequencer__program(write, data, \port$671$5 , read, address, clk);
  input write;
  wire write;
  output [13:0] data;
  wire [13:0] data;
  input [17:0] \port$671$5 ;
  wire [17:0] \port$671$5 ;
  input read;
  wire read;
  input [3:0] address;
  wire [3:0] address;
  input clk;
  wire clk;
  wire [3:0] _0_;
  wire [3:0] write_address;
  wire [13:0] write_data;
  assign _0_ = write ? \port$671$5 [3:0] : address;
  codonmesh__ram #(
    .ADDRESS(32'd4),
    .DEPTH(32'd16),
    .WIDTH(32'd14)
  ) ram (
    .address(_0_),
    .clk(clk),
    .read(read),
    .read_data(data),
    .write(write),
    .write_data(\port$671$5 [17:4])
  );
  assign write_data = \port$671$5 [17:4];
  assign write_address = \port$671$5 [3:0];
endmodule

module codonmesh__tile__router(y, north_in, east_in, south_in, west_in, clk, rst, i__valid, \o__payload$55 , \o__valid$56 , busy, i__payload, north_out, east_out, south_out, west_out, i__ready, x);
  input y;
  wire y;
  input [39:0] north_in;
  wire [39:0] north_in;
  input [39:0] east_in;
  wire [39:0] east_in;
  input [39:0] south_in;
  wire [39:0] south_in;
  input [39:0] west_in;
  wire [39:0] west_in;
  input clk;
  wire clk;
  input rst;
  wire rst;
  input i__valid;
  wire i__valid;
  output [37:0] \o__payload$55 ;
  wire [37:0] \o__payload$55 ;
  output \o__valid$56 ;
  wire \o__valid$56 ;
  output busy;
  wire busy;
  input [37:0] i__payload;
  wire [37:0] i__payload;
  output [39:0] north_out;
  wire [39:0] north_out;
  output [39:0] east_out;
  wire [39:0] east_out;
  output [39:0] south_out;
  wire [39:0] south_out;
  output [39:0] west_out;
  wire [39:0] west_out;
  output i__ready;
  wire i__ready;
  input x;
  wire x;
  wire _000_;
  wire _001_;
  wire _002_;
  wire _003_;
  wire _004_;
  wire _005_;
  wire _006_;
  wire _007_;
  wire _008_;
  wire _009_;
  wire _010_;
  wire _011_;
  wire _012_;
  wire _013_;
  wire _014_;
  wire _015_;
  wire _016_;
  wire _017_;
  wire _018_;
  wire _019_;
  wire _020_;
  wire _021_;
  wire _022_;
  wire _023_;
  wire _024_;
  wire _025_;
  wire _026_;
  wire _027_;
  wire _028_;
  wire _029_;
  wire _030_;
  wire _031_;
  wire _032_;
  wire _033_;
  wire _034_;
  wire _035_;
  wire _036_;
  wire _037_;
  wire _038_;
  wire _039_;
  wire _040_;
  wire _041_;
  wire _042_;
  wire [37:0] _043_;
  wire [37:0] _044_;
  wire [37:0] _045_;
  wire [37:0] _046_;
  wire _047_;
  wire [37:0] _048_;
  wire [37:0] _049_;
  wire [37:0] _050_;
  wire _051_;
  wire _052_;
  wire _053_;
  wire _054_;
  wire _055_;
  wire _056_;
  wire _057_;
  wire _058_;
  wire _059_;
  wire _060_;
  wire _061_;
  wire _062_;
  wire _063_;
  wire _064_;
  wire _065_;
  wire _066_;
  wire _067_;
  wire _068_;
  wire _069_;
  wire _070_;
  wire _071_;
  wire _072_;
  wire _073_;
  wire _074_;
  wire _075_;
  wire _076_;
  wire _077_;
  wire _078_;
  wire east_wants_local;
  wire east_wants_north;
  wire east_wants_south;
  wire east_wants_west;
  wire [37:0] \i__payload$1 ;
  wire [37:0] \i__payload$11 ;
  wire [37:0] \i__payload$16 ;
  wire [37:0] \i__payload$21 ;
  wire [37:0] \i__payload$6 ;
  wire \i__ready$10 ;
  wire \i__ready$15 ;
  wire \i__ready$20 ;
  wire \i__ready$25 ;
  wire \i__ready$3 ;
  wire \i__valid$13 ;
  wire \i__valid$18 ;
  wire \i__valid$23 ;
  wire \i__valid$5 ;
  wire \i__valid$8 ;
  wire local_wants_east;
  wire local_wants_local;
  wire local_wants_north;
  wire local_wants_south;
  wire local_wants_west;
  wire north_wants_local;
  wire north_wants_south;
  wire [37:0] o__payload;
  wire [37:0] \o__payload$36 ;
  wire [37:0] \o__payload$42 ;
  wire [37:0] \o__payload$46 ;
  wire [37:0] \o__payload$50 ;
  wire o__ready;
  wire \o__ready$58 ;
  wire \o__ready$59 ;
  wire \o__ready$60 ;
  wire \o__ready$61 ;
  wire o__valid;
  wire \o__valid$35 ;
  wire \o__valid$41 ;
  wire \o__valid$45 ;
  wire \o__valid$49 ;
  wire south_wants_local;
  wire south_wants_north;
  wire west_wants_east;
  wire west_wants_local;
  wire west_wants_north;
  wire west_wants_south;
  assign _026_ = ~ _000_;
  assign east_wants_west = o__valid & _026_;
  assign _042_ = o__payload[37] > y;
  assign _047_ = _000_ & _042_;
  assign east_wants_south = o__valid & _047_;
  assign _062_ = o__payload[37] < y;
  assign _069_ = _000_ & _062_;
  assign east_wants_north = o__valid & _069_;
  assign _000_ = o__payload[36] == x;
  assign _001_ = o__payload[37] == y;
  assign _007_ = _000_ & _001_;
  assign east_wants_local = o__valid & _007_;
  assign _021_ = ~ _017_;
  assign west_wants_east = \o__valid$35  & _021_;
  assign _022_ = \o__payload$36 [37] > y;
  assign _023_ = _017_ & _022_;
  assign west_wants_south = \o__valid$35  & _023_;
  assign _024_ = \o__payload$36 [37] < y;
  assign _025_ = _017_ & _024_;
  assign west_wants_north = \o__valid$35  & _025_;
  assign _017_ = \o__payload$36 [36] == x;
  assign _027_ = \o__payload$36 [37] == y;
  assign _028_ = _017_ & _027_;
  assign west_wants_local = \o__valid$35  & _028_;
  assign _029_ = \o__payload$42 [37] != y;
  assign south_wants_north = \o__valid$41  & _029_;
  assign _030_ = \o__payload$42 [37] == y;
  assign south_wants_local = \o__valid$41  & _030_;
  assign _031_ = \o__payload$46 [37] != y;
  assign north_wants_south = \o__valid$45  & _031_;
  assign _032_ = \o__payload$46 [37] == y;
  assign north_wants_local = \o__valid$45  & _032_;
  assign _033_ = \o__payload$50 [36] > x;
  assign local_wants_east = \o__valid$49  & _033_;
  assign _034_ = \o__payload$50 [36] < x;
  assign local_wants_west = \o__valid$49  & _034_;
  assign _036_ = \o__payload$50 [37] > y;
  assign _037_ = _035_ & _036_;
  assign local_wants_south = \o__valid$49  & _037_;
  assign _038_ = \o__payload$50 [37] < y;
  assign _039_ = _035_ & _038_;
  assign local_wants_north = \o__valid$49  & _039_;
  assign _035_ = \o__payload$50 [36] == x;
  assign _040_ = \o__payload$50 [37] == y;
  assign _041_ = _035_ & _040_;
  assign local_wants_local = \o__valid$49  & _041_;
  assign east_out[37:0] = west_wants_east ? \o__payload$36  : \o__payload$50 ;
  assign east_out[38] = | { local_wants_east, west_wants_east };
  assign west_out[37:0] = east_wants_west ? o__payload : \o__payload$50 ;
  assign west_out[38] = | { local_wants_west, east_wants_west };
  assign _043_ = east_wants_south ? o__payload : \o__payload$50 ;
  assign _044_ = west_wants_south ? \o__payload$36  : _043_;
  assign south_out[37:0] = north_wants_south ? \o__payload$46  : _044_;
  assign south_out[38] = | { local_wants_south, east_wants_south, west_wants_south, north_wants_south };
  assign _045_ = east_wants_north ? o__payload : \o__payload$50 ;
  assign _046_ = west_wants_north ? \o__payload$36  : _045_;
  assign north_out[37:0] = south_wants_north ? \o__payload$42  : _046_;
  assign north_out[38] = | { local_wants_north, east_wants_north, west_wants_north, south_wants_north };
  assign _048_ = east_wants_local ? o__payload : \o__payload$50 ;
  assign _049_ = west_wants_local ? \o__payload$36  : _048_;
  assign _050_ = south_wants_local ? \o__payload$42  : _049_;
  assign \o__payload$55  = north_wants_local ? \o__payload$46  : _050_;
  assign \o__valid$56  = | { local_wants_local, east_wants_local, west_wants_local, south_wants_local, north_wants_local };
  assign _051_ = east_wants_west & west_in[39];
  assign _052_ = east_wants_south & south_in[39];
  assign _053_ = | { west_wants_south, north_wants_south };
  assign _054_ = ~ _053_;
  assign _055_ = _052_ & _054_;
  assign _056_ = east_wants_north & north_in[39];
  assign _057_ = | { west_wants_north, south_wants_north };
  assign _058_ = ~ _057_;
  assign _059_ = _056_ & _058_;
  assign _060_ = | { west_wants_local, south_wants_local, north_wants_local };
  assign _061_ = ~ _060_;
  assign _063_ = east_wants_local & _061_;
  assign o__ready = | { _063_, _059_, _055_, _051_ };
  assign _064_ = west_wants_east & east_in[39];
  assign _065_ = west_wants_south & south_in[39];
  assign _066_ = ~ north_wants_south;
  assign _067_ = _065_ & _066_;
  assign _068_ = west_wants_north & north_in[39];
  assign _070_ = ~ south_wants_north;
  assign _071_ = _068_ & _070_;
  assign _072_ = | { south_wants_local, north_wants_local };
  assign _073_ = ~ _072_;
  assign _074_ = west_wants_local & _073_;
  assign \o__ready$58  = | { _074_, _071_, _067_, _064_ };
  assign _075_ = south_wants_north & north_in[39];
  assign _076_ = ~ north_wants_local;
  assign _077_ = south_wants_local & _076_;
  assign \o__ready$59  = | { _077_, _075_ };
  assign _078_ = north_wants_south & south_in[39];
  assign \o__ready$60  = | { north_wants_local, _078_ };
  assign _002_ = local_wants_east & east_in[39];
  assign _003_ = ~ west_wants_east;
  assign _004_ = _002_ & _003_;
  assign _005_ = local_wants_west & west_in[39];
  assign _006_ = ~ east_wants_west;
  assign _008_ = _005_ & _006_;
  assign _009_ = local_wants_south & south_in[39];
  assign _010_ = | { east_wants_south, west_wants_south, north_wants_south };
  assign _011_ = ~ _010_;
  assign _012_ = _009_ & _011_;
  assign _013_ = local_wants_north & north_in[39];
  assign _014_ = | { east_wants_north, west_wants_north, south_wants_north };
  assign _015_ = ~ _014_;
  assign _016_ = _013_ & _015_;
  assign _018_ = | { east_wants_local, west_wants_local, south_wants_local, north_wants_local };
  assign _019_ = ~ _018_;
  assign _020_ = local_wants_local & _019_;
  assign \o__ready$61  = | { _020_, _016_, _012_, _008_, _004_ };
  assign busy = | { \o__valid$49 , \o__valid$45 , \o__valid$41 , \o__valid$35 , o__valid };
  codonmesh__tile__router__east east (
    .clk(clk),
    .head(o__payload),
    .o__ready(o__ready),
    .o__valid(o__valid),
    .\port$0$44 (east_in[38:0]),
    .room(\i__ready$15 ),
    .rst(rst)
  );
  codonmesh__tile__router__local \local  (
    .clk(clk),
    .head(\o__payload$50 ),
    .i__payload(i__payload),
    .i__valid(i__valid),
    .o__ready(\o__ready$61 ),
    .o__valid(\o__valid$49 ),
    .room(i__ready),
    .rst(rst)
  );
  codonmesh__tile__router__north north (
    .clk(clk),
    .head(\o__payload$46 ),
    .o__ready(\o__ready$60 ),
    .o__valid(\o__valid$45 ),
    .\port$0$4 (north_in[38:0]),
    .room(\i__ready$10 ),
    .rst(rst)
  );
  codonmesh__tile__router__south south (
    .clk(clk),
    .head(\o__payload$42 ),
    .o__ready(\o__ready$59 ),
    .o__valid(\o__valid$41 ),
    .\port$0$84 (south_in[38:0]),
    .room(\i__ready$20 ),
    .rst(rst)
  );
  codonmesh__tile__router__west west (
    .clk(clk),
    .head(\o__payload$36 ),
    .o__ready(\o__ready$58 ),
    .o__valid(\o__valid$35 ),
    .\port$0$124 (west_in[38:0]),
    .room(\i__ready$25 ),
    .rst(rst)
  );
  assign west_out[39] = \i__ready$25 ;
  assign south_out[39] = \i__ready$20 ;
  assign east_out[39] = \i__ready$15 ;
  assign north_out[39] = \i__ready$10 ;
  assign \i__valid$23  = west_in[38];
  assign \i__payload$21  = west_in[37:0];
  assign \i__valid$18  = south_in[38];
  assign \i__payload$16  = south_in[37:0];
  assign \i__valid$13  = east_in[38];
  assign \i__payload$11  = east_in[37:0];
  assign \i__valid$8  = north_in[38];
  assign \i__payload$6  = north_in[37:0];
  assign \i__valid$5  = i__valid;
  assign \i__ready$3  = i__ready;
  assign \i__payload$1  = i__payload;
endmodule

module codonmesh__tile__router__east(clk, rst, o__ready, head, o__valid, room, \port$0$44 );
  input clk;
  wire clk;
  input rst;
  wire rst;
  input o__ready;
  wire o__ready;
  output [37:0] head;
  reg [37:0] head;
  output o__valid;
  reg o__valid;
  output room;
  reg room;
  input [38:0] \port$0$44 ;
  wire [38:0] \port$0$44 ;
  wire _00_;
  wire _01_;
  wire [37:0] _02_;
  wire _03_;
  wire _04_;
  wire [37:0] _05_;
  wire _06_;
  wire _07_;
  wire _08_;
  wire _09_;
  wire _10_;
  wire [37:0] i__payload;
  wire i__ready;
  wire i__valid;
  wire [37:0] o__payload;
  reg [37:0] spare;
  assign _00_ = ~ o__valid;
  assign _01_ = o__ready | _00_;
  assign _03_ = ~ room;
  assign _04_ = \port$0$44 [38] | _03_;
  always @(posedge clk)
    spare <= _02_;
  always @(posedge clk)
    head <= _05_;
  always @(posedge clk)
    o__valid <= _06_;
  always @(posedge clk)
    room <= _07_;
  assign _08_ = \port$0$44 [38] ? 1'h0 : room;
  assign _09_ = _01_ ? 1'h1 : _08_;
  assign _07_ = rst ? 1'h1 : _09_;
  assign _10_ = _01_ ? _04_ : o__valid;
  assign _06_ = rst ? 1'h0 : _10_;
  assign _05_ = _01_ ? _02_ : head;
  assign _02_ = room ? \port$0$44 [37:0] : spare;
  assign i__ready = room;
  assign o__payload = head;
  assign i__valid = \port$0$44 [38];
  assign i__payload = \port$0$44 [37:0];
endmodule

module codonmesh__tile__router__local(rst, i__valid, o__ready, i__payload, head, o__valid, room, clk);
  input rst;
  wire rst;
  input i__valid;
  wire i__valid;
  input o__ready;
  wire o__ready;
  input [37:0] i__payload;
  wire [37:0] i__payload;
  output [37:0] head;
  reg [37:0] head;
  output o__valid;
  reg o__valid;
  output room;
  reg room;
  input clk;
  wire clk;
  wire _00_;
  wire _01_;
  wire [37:0] _02_;
  wire _03_;
  wire _04_;
  wire [37:0] _05_;
  wire _06_;
  wire _07_;
  wire _08_;
  wire _09_;
  wire _10_;
  wire i__ready;
  wire [37:0] o__payload;
  reg [37:0] spare;
  assign _00_ = ~ o__valid;
  assign _01_ = o__ready | _00_;
  assign _03_ = ~ room;
  assign _04_ = i__valid | _03_;
  always @(posedge clk)
    spare <= _02_;
  always @(posedge clk)
    head <= _05_;
  always @(posedge clk)
    o__valid <= _06_;
  always @(posedge clk)
    room <= _07_;
  assign _08_ = i__valid ? 1'h0 : room;
  assign _05_ = _01_ ? _02_ : head;
  assign _02_ = room ? i__payload : spare;
  assign _09_ = _01_ ? 1'h1 : _08_;
  assign _07_ = rst ? 1'h1 : _09_;
  assign _10_ = _01_ ? _04_ : o__valid;
  assign _06_ = rst ? 1'h0 : _10_;
  assign i__ready = room;
  assign o__payload = head;
endmodule

module codonmesh__tile__router__north(clk, rst, o__ready, head, o__valid, room, \port$0$4 );
  input clk;
  wire clk;
  input rst;
  wire rst;
  input o__ready;
  wire o__ready;
  output [37:0] head;
  reg [37:0] head;
  output o__valid;
  reg o__valid;
  output room;
  reg room;
  input [38:0] \port$0$4 ;
  wire [38:0] \port$0$4 ;
  wire _00_;
  wire _01_;
  wire [37:0] _02_;
  wire _03_;
  wire _04_;
  wire [37:0] _05_;
  wire _06_;
  wire _07_;
  wire _08_;
  wire _09_;
  wire _10_;
  wire [37:0] i__payload;
  wire i__ready;
  wire i__valid;
  wire [37:0] o__payload;
  reg [37:0] spare;
  assign _00_ = ~ o__valid;
  assign _01_ = o__ready | _00_;
  assign _03_ = ~ room;
  assign _04_ = \port$0$4 [38] | _03_;
  always @(posedge clk)
    spare <= _02_;
  always @(posedge clk)
    head <= _05_;
  always @(posedge clk)
    o__valid <= _06_;
  always @(posedge clk)
    room <= _07_;
  assign _08_ = \port$0$4 [38] ? 1'h0 : room;
  assign _09_ = _01_ ? 1'h1 : _08_;
  assign _07_ = rst ? 1'h1 : _09_;
  assign _10_ = _01_ ? _04_ : o__valid;
  assign _06_ = rst ? 1'h0 : _10_;
  assign _05_ = _01_ ? _02_ : head;
  assign _02_ = room ? \port$0$4 [37:0] : spare;
  assign i__ready = room;
  assign o__payload = head;
  assign i__valid = \port$0$4 [38];
  assign i__payload = \port$0$4 [37:0];
endmodule

module codonmesh__tile__router__south(clk, rst, o__ready, head, o__valid, room, \port$0$84 );
  input clk;
  wire clk;
  input rst;
  wire rst;
  input o__ready;
  wire o__ready;
  output [37:0] head;
  reg [37:0] head;
  output o__valid;
  reg o__valid;
  output room;
  reg room;
  input [38:0] \port$0$84 ;
  wire [38:0] \port$0$84 ;
  wire _00_;
  wire _01_;
  wire [37:0] _02_;
  wire _03_;
  wire _04_;
  wire [37:0] _05_;
  wire _06_;
  wire _07_;
  wire _08_;
  wire _09_;
  wire _10_;
  wire [37:0] i__payload;
  wire i__ready;
  wire i__valid;
  wire [37:0] o__payload;
  reg [37:0] spare;
  assign _00_ = ~ o__valid;
  assign _01_ = o__ready | _00_;
  assign _03_ = ~ room;
  assign _04_ = \port$0$84 [38] | _03_;
  always @(posedge clk)
    spare <= _02_;
  always @(posedge clk)
    head <= _05_;
  always @(posedge clk)
    o__valid <= _06_;
  always @(posedge clk)
    room <= _07_;
  assign _08_ = \port$0$84 [38] ? 1'h0 : room;
  assign _09_ = _01_ ? 1'h1 : _08_;
  assign _07_ = rst ? 1'h1 : _09_;
  assign _10_ = _01_ ? _04_ : o__valid;
  assign _06_ = rst ? 1'h0 : _10_;
  assign _05_ = _01_ ? _02_ : head;
  assign _02_ = room ? \port$0$84 [37:0] : spare;
  assign i__ready = room;
  assign o__payload = head;
  assign i__valid = \port$0$84 [38];
  assign i__payload = \port$0$84 [37:0];
endmodule

module codonmesh__tile__router__west(clk, rst, o__ready, head, o__valid, room, \port$0$124 );
  input clk;
  wire clk;
  input rst;
  wire rst;
  input o__ready;
  wire o__ready;
  output [37:0] head;
  reg [37:0] head;
  output o__valid;
  reg o__valid;
  output room;
  reg room;
  input [38:0] \port$0$124 ;
  wire [38:0] \port$0$124 ;
  wire _00_;
  wire _01_;
  wire [37:0] _02_;
  wire _03_;
  wire _04_;
  wire [37:0] _05_;
  wire _06_;
  wire _07_;
  wire _08_;
  wire _09_;
  wire _10_;
  wire [37:0] i__payload;
  wire i__ready;
  wire i__valid;
  wire [37:0] o__payload;
  reg [37:0] spare;
  assign _00_ = ~ o__valid;
  assign _01_ = o__ready | _00_;
  assign _03_ = ~ room;
  assign _04_ = \port$0$124 [38] | _03_;
  always @(posedge clk)
    spare <= _02_;
  always @(posedge clk)
    head <= _05_;
  always @(posedge clk)
    o__valid <= _06_;
  always @(posedge clk)
    room <= _07_;
  assign _08_ = \port$0$124 [38] ? 1'h0 : room;
  assign _09_ = _01_ ? 1'h1 : _08_;
  assign _07_ = rst ? 1'h1 : _09_;
  assign _10_ = _01_ ? _04_ : o__valid;
  assign _06_ = rst ? 1'h0 : _10_;
  assign _05_ = _01_ ? _02_ : head;
  assign _02_ = room ? \port$0$124 [37:0] : spare;
  assign i__ready = room;
  assign o__payload = head;
  assign i__valid = \port$0$124 [38];
  assign i__payload = \port$0$124 [37:0];
endmodule
