module codonmesh(s_axis_tlast, s_axis_tvalid, m_axis_tready, clk, rst, s_axis_tready, m_axis_tdata, m_axis_tlast, m_axis_tvalid, activity, s_axis_tdata);
  input s_axis_tlast;
  wire s_axis_tlast;
  input s_axis_tvalid;
  wire s_axis_tvalid;
  input m_axis_tready;
  wire m_axis_tready;
  input clk;
  wire clk;
  input rst;
  wire rst;
  output s_axis_tready;
  wire s_axis_tready;
  output [31:0] m_axis_tdata;
  wire [31:0] m_axis_tdata;
  output m_axis_tlast;
  wire m_axis_tlast;
  output m_axis_tvalid;
  wire m_axis_tvalid;
  output [13:0] activity;
  wire [13:0] activity;
  input [31:0] s_axis_tdata;
  wire [31:0] s_axis_tdata;
  wire [79:0] _0_;
  wire [13:0] \activity$49 ;
  wire [37:0] from_mesh__payload;
  wire from_mesh__ready;
  wire from_mesh__valid;
  wire [32:0] i__payload;
  wire [32:0] \i__payload$17 ;
  wire [32:0] \i__payload$23 ;
  wire i__ready;
  wire \i__ready$20 ;
  wire \i__ready$25 ;
  wire i__valid;
  wire \i__valid$21 ;
  wire \i__valid$24 ;
  wire [37:0] into_mesh__payload;
  wire into_mesh__ready;
  wire into_mesh__valid;
  wire [79:0] north_in;
  wire [79:0] north_out;
  wire [32:0] o__payload;
  wire [32:0] \o__payload$18 ;
  wire [32:0] \o__payload$26 ;
  wire o__ready;
  wire \o__ready$19 ;
  wire \o__ready$28 ;
  wire o__valid;
  wire \o__valid$22 ;
  wire \o__valid$27 ;
  wire [6:0] order;
  wire [6:0] \order$33 ;
  wire [6:0] \order$34 ;
  wire [6:0] orders__0;
  wire [8:0] report;
  wire [8:0] \report$35 ;
  wire [8:0] \report$36 ;
  wire [8:0] reports__0;
  wire [79:0] south_in;
  wire [39:0] west_in;
  wire [39:0] west_out;
  wire y;
  codonmesh__answers answers (
    .clk(clk),
    .head(\o__payload$26 ),
    .i__payload(\i__payload$17 ),
    .i__valid(\i__valid$21 ),
    .o__ready(m_axis_tready),
    .o__valid(m_axis_tvalid),
    .room(\o__ready$19 ),
    .rst(rst)
  );
  codonmesh__commands commands (
    .clk(clk),
    .head(i__payload),
    .i__payload({ s_axis_tlast, s_axis_tdata }),
    .i__valid(s_axis_tvalid),
    .o__ready(o__ready),
    .o__valid(i__valid),
    .room(s_axis_tready),
    .rst(rst)
  );
  codonmesh__host host (
    .clk(clk),
    .disturb(into_mesh__valid),
    .from_mesh__ready(\o__ready$19 ),
    .i__payload(i__payload),
    .i__ready(o__ready),
    .i__valid(i__valid),
    .into_mesh__payload(into_mesh__payload),
    .into_mesh__ready(west_out[39]),
    .o__payload(\i__payload$17 ),
    .o__valid(\i__valid$21 ),
    .order(order),
    .\port$400$0 (north_out[38:0]),
    .report(reports__0),
    .rst(rst)
  );
  codonmesh__row row0 (
    .activity(activity),
    .clk(clk),
    .north_in({ 40'h8000000000, \o__ready$19 , 39'h0000000000 }),
    .north_out(north_out),
    .order(order),
    .report(reports__0),
    .rst(rst),
    .south_in(80'h80000000008000000000),
    .south_out(_0_),
    .west_in({ 1'h1, into_mesh__valid, into_mesh__payload }),
    .west_out(west_out),
    .y(1'h1)
  );
  assign m_axis_tlast = \o__payload$26 [32];
  assign m_axis_tdata = \o__payload$26 [31:0];
  assign \activity$49  = activity;
  assign from_mesh__ready = \o__ready$19 ;
  assign from_mesh__valid = north_out[38];
  assign from_mesh__payload = north_out[37:0];
  assign into_mesh__ready = west_out[39];
  assign south_in = 80'h80000000008000000000;
  assign north_in = { 40'h8000000000, \o__ready$19 , 39'h0000000000 };
  assign west_in = { 1'h1, into_mesh__valid, into_mesh__payload };
  assign y = 1'h1;
  assign \report$36  = reports__0;
  assign \report$35  = reports__0;
  assign \order$34  = order;
  assign \order$33  = order;
  assign report = reports__0;
  assign orders__0 = order;
  assign \o__ready$28  = m_axis_tready;
  assign \o__valid$27  = m_axis_tvalid;
  assign \i__ready$25  = s_axis_tready;
  assign \i__valid$24  = s_axis_tvalid;
  assign \i__payload$23  = { s_axis_tlast, s_axis_tdata };
  assign \o__valid$22  = \i__valid$21 ;
  assign \i__ready$20  = \o__ready$19 ;
  assign \o__payload$18  = \i__payload$17 ;
  assign o__valid = i__valid;
  assign i__ready = o__ready;
  assign o__payload = i__payload;
endmodule

module codonmesh__answers(clk, rst, i__valid, i__payload, head, o__valid, room, o__ready);
  input clk;
  wire clk;
  input rst;
  wire rst;
  input i__valid;
  wire i__valid;
  input [32:0] i__payload;
  wire [32:0] i__payload;
  output [32:0] head;
  reg [32:0] head;
  output o__valid;
  reg o__valid;
  output room;
  reg room;
  input o__ready;
  wire o__ready;
  wire _00_;
  wire _01_;
  wire [32:0] _02_;
  wire _03_;
  wire _04_;
  wire [32:0] _05_;
  wire _06_;
  wire _07_;
  wire _08_;
  wire _09_;
  wire _10_;
  wire i__ready;
  wire [32:0] o__payload;
  reg [32:0] spare;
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

module codonmesh__commands(clk, rst, i__payload, o__ready, head, o__valid, room, i__valid);
  input clk;
  wire clk;
  input rst;
  wire rst;
  input [32:0] i__payload;
  wire [32:0] i__payload;
  input o__ready;
  wire o__ready;
  output [32:0] head;
  reg [32:0] head;
  output o__valid;
  reg o__valid;
  output room;
  reg room;
  input i__valid;
  wire i__valid;
  wire _00_;
  wire _01_;
  wire [32:0] _02_;
  wire _03_;
  wire _04_;
  wire [32:0] _05_;
  wire _06_;
  wire _07_;
  wire _08_;
  wire _09_;
  wire _10_;
  wire i__ready;
  wire [32:0] o__payload;
  reg [32:0] spare;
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
  assign _09_ = _01_ ? 1'h1 : _08_;
  assign _07_ = rst ? 1'h1 : _09_;
  assign _10_ = _01_ ? _04_ : o__valid;
  assign _06_ = rst ? 1'h0 : _10_;
  assign _05_ = _01_ ? _02_ : head;
  assign _02_ = room ? i__payload : spare;
  assign i__ready = room;
  assign o__payload = head;
endmodule

module codonmesh__host(rst, \port$400$0 , into_mesh__ready, report, into_mesh__payload, i__ready, disturb, o__valid, o__payload, order, i__payload, i__valid, from_mesh__ready, clk);
  input rst;
  wire rst;
  input [38:0] \port$400$0 ;
  wire [38:0] \port$400$0 ;
  input into_mesh__ready;
  wire into_mesh__ready;
  input [8:0] report;
  wire [8:0] report;
  output [37:0] into_mesh__payload;
  wire [37:0] into_mesh__payload;
  output i__ready;
  wire i__ready;
  output disturb;
  wire disturb;
  output o__valid;
  wire o__valid;
  output [32:0] o__payload;
  wire [32:0] o__payload;
  output [6:0] order;
  wire [6:0] order;
  input [32:0] i__payload;
  wire [32:0] i__payload;
  input i__valid;
  wire i__valid;
  input from_mesh__ready;
  wire from_mesh__ready;
  input clk;
  wire clk;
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
  wire [3:0] _014_;
  wire [3:0] _015_;
  wire [2:0] _016_;
  wire _017_;
  wire _018_;
  wire _019_;
  wire [17:0] _020_;
  wire _021_;
  wire [31:0] _022_;
  wire [3:0] _023_;
  wire [3:0] _024_;
  wire _025_;
  wire _026_;
  wire _027_;
  wire _028_;
  wire [1:0] _029_;
  wire [15:0] _030_;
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
  wire _043_;
  wire _044_;
  wire _045_;
  wire _046_;
  wire _047_;
  wire _048_;
  wire _049_;
  wire _050_;
  wire _051_;
  wire _052_;
  wire _053_;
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
  wire _079_;
  wire _080_;
  wire _081_;
  wire _082_;
  wire _083_;
  wire _084_;
  wire [3:0] _085_;
  wire [3:0] _086_;
  wire [3:0] _087_;
  wire [3:0] _088_;
  wire [3:0] _089_;
  wire [3:0] _090_;
  wire [3:0] _091_;
  wire [3:0] _092_;
  wire [3:0] _093_;
  wire [3:0] _094_;
  wire [3:0] _095_;
  wire [3:0] _096_;
  wire [3:0] _097_;
  wire [3:0] _098_;
  wire [3:0] _099_;
  wire [3:0] _100_;
  wire _101_;
  wire _102_;
  wire _103_;
  wire [3:0] _104_;
  wire [3:0] _105_;
  wire [3:0] _106_;
  wire [3:0] _107_;
  wire [3:0] _108_;
  wire [3:0] _109_;
  wire [3:0] _110_;
  wire [3:0] _111_;
  wire _112_;
  wire _113_;
  wire _114_;
  wire _115_;
  wire _116_;
  wire _117_;
  wire _118_;
  wire _119_;
  wire _120_;
  wire _121_;
  wire _122_;
  wire [3:0] _123_;
  wire [3:0] _124_;
  wire [1:0] _125_;
  wire [1:0] _126_;
  wire [1:0] _127_;
  wire [3:0] _128_;
  wire [3:0] _129_;
  wire [15:0] _130_;
  wire [15:0] _131_;
  wire [7:0] _132_;
  wire [31:0] _133_;
  wire [1:0] _134_;
  wire [1:0] _135_;
  wire [1:0] _136_;
  wire _137_;
  wire _138_;
  wire _139_;
  wire _140_;
  wire [1:0] _141_;
  wire [1:0] _142_;
  wire [1:0] _143_;
  wire [1:0] _144_;
  wire [1:0] _145_;
  wire _146_;
  wire _147_;
  wire _148_;
  wire _149_;
  wire _150_;
  wire _151_;
  wire _152_;
  wire _153_;
  wire _154_;
  wire _155_;
  wire [3:0] _156_;
  wire [3:0] _157_;
  wire [3:0] _158_;
  wire [3:0] _159_;
  wire [3:0] _160_;
  wire [3:0] _161_;
  wire [3:0] _162_;
  wire [3:0] _163_;
  wire [3:0] _164_;
  wire [3:0] _165_;
  wire [3:0] _166_;
  wire [3:0] _167_;
  wire [3:0] _168_;
  wire [3:0] _169_;
  wire [3:0] _170_;
  wire [3:0] _171_;
  wire [3:0] _172_;
  wire [3:0] _173_;
  wire [3:0] _174_;
  wire [3:0] _175_;
  wire [3:0] _176_;
  wire [3:0] _177_;
  wire [3:0] _178_;
  wire [3:0] _179_;
  wire [3:0] _180_;
  wire [3:0] _181_;
  wire [3:0] _182_;
  wire [3:0] _183_;
  wire [3:0] _184_;
  wire _185_;
  wire [3:0] _186_;
  wire [3:0] _187_;
  wire _188_;
  wire [3:0] _189_;
  wire [3:0] _190_;
  wire [3:0] _191_;
  wire [3:0] _192_;
  wire [3:0] _193_;
  wire [3:0] _194_;
  wire [3:0] _195_;
  wire [3:0] _196_;
  wire [3:0] _197_;
  wire [3:0] _198_;
  wire [3:0] _199_;
  wire [3:0] _200_;
  wire [3:0] _201_;
  wire _202_;
  wire [3:0] _203_;
  wire [3:0] _204_;
  wire [3:0] _205_;
  wire [3:0] _206_;
  wire [3:0] _207_;
  wire [3:0] _208_;
  wire [3:0] _209_;
  wire [3:0] _210_;
  wire [3:0] _211_;
  wire [3:0] _212_;
  wire [3:0] _213_;
  wire [3:0] _214_;
  wire [31:0] _215_;
  wire [15:0] _216_;
  wire [3:0] _217_;
  wire [3:0] _218_;
  wire _219_;
  wire _220_;
  wire _221_;
  wire _222_;
  wire _223_;
  wire _224_;
  wire _225_;
  wire _226_;
  wire _227_;
  wire [1:0] _228_;
  wire [31:0] _229_;
  wire [1:0] address;
  wire \address$48 ;
  wire [32:0] beat;
  wire \begin ;
  wire clear;
  wire \clear$33 ;
  reg [3:0] code;
  reg [31:0] command;
  wire [15:0] cycles;
  wire [6:0] data;
  wire [31:0] \data$47 ;
  reg ended;
  wire [37:0] from_mesh__payload;
  wire from_mesh__valid;
  reg [3:0] fsm_state;
  reg [1:0] index;
  wire into_mesh__valid;
  reg loaded;
  reg loading;
  wire [15:0] most_cycles;
  wire o__ready;
  wire [6:0] \order$14 ;
  wire payload;
  wire quiet;
  reg ran;
  wire read;
  wire \read$44 ;
  wire [8:0] \report$12 ;
  wire [24:0] row;
  wire running;
  wire set_stop;
  reg [17:0] settings;
  wire start;
  wire [27:0] stop_after;
  wire stopped;
  wire valid;
  wire [31:0] value;
  wire [31:0] word;
  wire write;
  wire \write$23 ;
  wire [1:0] write_address;
  wire \write_address$26 ;
  wire [6:0] write_data;
  wire [31:0] \write_data$27 ;
  assign _000_ = row[4:1] == 4'h6;
  assign write = row[0] & _000_;
  assign valid = _032_ & loading;
  assign _040_ = \port$400$0 [35:34] == 2'h0;
  assign \write$23  = \port$400$0 [38] & _040_;
  assign _054_ = data[4] ? 2'h1 : 2'h0;
  assign _055_ = into_mesh__ready & data[5];
  assign _060_ = ~ data[6];
  assign _028_ = ran & _019_;
  assign _030_ = _028_ ? cycles : 16'h0000;
  assign _042_ = row[4:1] == 4'h7;
  assign _043_ = row[0] & _042_;
  assign _032_ = i__valid & i__ready;
  assign _044_ = command[27:0] == 28'h5c69964;
  assign _045_ = & { _044_, ended };
  assign _051_ = command[7:0] == 8'h00;
  assign _052_ = _051_ & _007_;
  assign _053_ = _050_ | _052_;
  assign _056_ = & { _053_, _012_, loading };
  assign _057_ = & { _012_, loading };
  assign _019_ = command[31:28] == 4'h4;
  assign _058_ = & { _012_, loaded };
  assign _059_ = command[31:28] == 4'h5;
  assign _046_ = command[7:0] < 8'h02;
  assign _047_ = | command[15:8];
  assign _048_ = _046_ & _047_;
  assign _049_ = command[15:8] <= 8'h01;
  assign _050_ = _048_ & _049_;
  assign _061_ = command[27:24] == 4'h8;
  assign _062_ = command[27:24] == 4'h9;
  assign _063_ = | { _062_, _061_ };
  assign _064_ = _050_ & _063_;
  assign _065_ = & { _064_, ended, ran };
  assign _002_ = command[31:28] == 4'h1;
  assign _003_ = command[31:28] == 4'h2;
  assign _004_ = command[31:28] == 4'h3;
  assign _005_ = | { _004_, _003_, _002_ };
  assign _006_ = command[31:28] != 4'h5;
  assign _007_ = command[15:8] == 8'h00;
  assign _008_ = i__valid & i__payload[32];
  assign _010_ = _009_ & i__payload[32];
  assign _013_ = _011_ & i__payload[32];
  assign _011_ = i__payload[31:0] == value;
  assign _014_ = _011_ ? 4'h1 : 4'h7;
  assign _015_ = i__payload[32] ? _014_ : 4'h4;
  assign _009_ = i__valid & into_mesh__ready;
  assign _017_ = data[6] != i__payload[32];
  assign _018_ = data[5] & _017_;
  assign _001_ = index == settings[17:16];
  assign _016_ = { 1'h0, index } + 3'h1;
  assign _012_ = ~ ended;
  always @(posedge clk)
    settings <= _020_;
  always @(posedge clk)
    ended <= _021_;
  always @(posedge clk)
    command <= _022_;
  always @(posedge clk)
    fsm_state <= _023_;
  always @(posedge clk)
    code <= _024_;
  always @(posedge clk)
    loaded <= _025_;
  always @(posedge clk)
    ran <= _026_;
  always @(posedge clk)
    loading <= _027_;
  always @(posedge clk)
    index <= _029_;
  assign _071_ = _041_ | _185_;
  assign _072_ = _037_ | _038_;
  assign _073_ = _035_ | _148_;
  assign _074_ = _150_ | _033_;
  assign _075_ = _041_ | _185_;
  assign _076_ = _039_ | _041_;
  assign _077_ = _034_ | _035_;
  assign _078_ = _034_ | _035_;
  assign _079_ = _041_ | _185_;
  assign _080_ = _038_ | _039_;
  assign _081_ = _041_ | _185_;
  assign _082_ = _041_ | _185_;
  assign _083_ = _036_ | _188_;
  assign _084_ = _036_ | _188_;
  assign _066_ = | { _071_, _188_, _039_ };
  assign _067_ = | { _073_, _034_, _202_ };
  assign _068_ = | { _066_, _072_, _036_, _146_ };
  assign _069_ = | { _076_, _038_, _036_, _148_ };
  assign _070_ = | { _185_, _036_, _148_ };
  assign _085_ = _185_ ? _184_ : _186_;
  assign _086_ = _188_ ? _187_ : _190_;
  assign _087_ = _071_ ? _085_ : _086_;
  assign _088_ = _038_ ? _192_ : _193_;
  assign _089_ = _036_ ? _196_ : 4'hb;
  assign _090_ = _072_ ? _088_ : _089_;
  assign _091_ = _066_ ? _087_ : _090_;
  assign _092_ = _148_ ? _197_ : _198_;
  assign _093_ = _034_ ? _199_ : _201_;
  assign _094_ = _073_ ? _092_ : _093_;
  assign _095_ = _033_ ? _186_ : _203_;
  assign _096_ = _031_ ? _214_ : fsm_state;
  assign _097_ = _153_ ? _213_ : _096_;
  assign _098_ = _074_ ? _095_ : _097_;
  assign _099_ = _067_ ? _094_ : _098_;
  assign _100_ = _068_ ? _091_ : _099_;
  assign _101_ = _038_ ? _223_ : 1'h0;
  assign \read$44  = _039_ ? _221_ : _101_;
  assign _102_ = _185_ ? _219_ : \port$400$0 [38];
  assign _103_ = _039_ ? 1'h1 : 1'h0;
  assign o__valid = _075_ ? _102_ : _103_;
  assign _104_ = _041_ ? _156_ : _158_;
  assign _105_ = _036_ ? _162_ : _163_;
  assign _106_ = _038_ ? _160_ : _105_;
  assign _107_ = _076_ ? _104_ : _106_;
  assign _108_ = _035_ ? _164_ : _165_;
  assign _109_ = _153_ ? _182_ : code;
  assign _110_ = _033_ ? _156_ : _109_;
  assign _111_ = _077_ ? _108_ : _110_;
  assign _024_ = _069_ ? _107_ : _111_;
  assign _112_ = _036_ ? _055_ : 1'h1;
  assign _113_ = _185_ ? _227_ : _112_;
  assign _114_ = _035_ ? into_mesh__ready : 1'h1;
  assign _115_ = _031_ ? 1'h1 : 1'h0;
  assign _116_ = _078_ ? _114_ : _115_;
  assign i__ready = _070_ ? _113_ : _116_;
  assign _117_ = _153_ ? _155_ : loaded;
  assign _118_ = _148_ ? _154_ : _117_;
  assign _119_ = _153_ ? _152_ : ran;
  assign _120_ = _038_ ? _151_ : _119_;
  assign _121_ = _150_ ? _149_ : loading;
  assign _122_ = _148_ ? _147_ : _121_;
  assign _123_ = _185_ ? _218_ : \port$400$0 [31:28];
  assign _124_ = _039_ ? \data$47 [31:28] : 4'h0;
  assign o__payload[31:28] = _079_ ? _123_ : _124_;
  assign _125_ = _039_ ? _142_ : _144_;
  assign _126_ = _146_ ? 2'h1 : index;
  assign _127_ = _036_ ? _145_ : _126_;
  assign _029_ = _080_ ? _125_ : _127_;
  assign _128_ = _185_ ? _217_ : \port$400$0 [27:24];
  assign _129_ = _039_ ? \data$47 [27:24] : 4'h0;
  assign o__payload[27:24] = _081_ ? _128_ : _129_;
  assign _130_ = _185_ ? _216_ : \port$400$0 [15:0];
  assign _131_ = _039_ ? \data$47 [15:0] : 16'h0000;
  assign o__payload[15:0] = _082_ ? _130_ : _131_;
  assign _132_ = _039_ ? \data$47 [23:16] : 8'h00;
  assign o__payload[23:16] = _041_ ? \port$400$0 [23:16] : _132_;
  assign _133_ = _202_ ? _229_ : i__payload[31:0];
  assign into_mesh__payload[31:0] = _188_ ? command : _133_;
  assign _134_ = _188_ ? 2'h2 : _054_;
  assign _135_ = _202_ ? _228_ : 2'h0;
  assign _136_ = _035_ ? 2'h3 : _135_;
  assign into_mesh__payload[35:34] = _083_ ? _134_ : _136_;
  assign _137_ = _188_ ? 1'h1 : i__valid;
  assign _138_ = _202_ ? _225_ : 1'h0;
  assign _139_ = _035_ ? i__valid : _138_;
  assign disturb = _084_ ? _137_ : _139_;
  assign _140_ = _146_ ? 1'h1 : 1'h0;
  assign read = _036_ ? _224_ : _140_;
  assign _141_ = _001_ ? index : _016_[1:0];
  assign _142_ = from_mesh__ready ? _141_ : index;
  assign _143_ = stopped ? index : 2'h1;
  assign _144_ = running ? index : _143_;
  assign _145_ = _009_ ? _016_[1:0] : index;
  assign _147_ = i__valid ? 1'h0 : loading;
  assign _149_ = quiet ? 1'h1 : loading;
  assign _027_ = rst ? 1'h0 : _122_;
  assign _151_ = running ? ran : 1'h1;
  assign _152_ = _006_ ? 1'h0 : ran;
  assign _026_ = rst ? 1'h0 : _120_;
  assign _154_ = i__valid ? _013_ : loaded;
  assign _155_ = _005_ ? 1'h0 : loaded;
  assign _025_ = rst ? 1'h0 : _118_;
  assign _157_ = _001_ ? 4'h1 : code;
  assign _158_ = from_mesh__ready ? _157_ : code;
  assign _159_ = stopped ? 4'h2 : code;
  assign _160_ = running ? code : _159_;
  assign _161_ = _018_ ? 4'h4 : code;
  assign _162_ = _009_ ? _161_ : code;
  assign _163_ = i__valid ? _015_ : code;
  assign _164_ = _010_ ? 4'h1 : code;
  assign _165_ = _008_ ? 4'h1 : code;
  assign _156_ = quiet ? 4'h1 : code;
  assign _166_ = _044_ ? 4'h3 : 4'h5;
  assign _167_ = ended ? _166_ : 4'h4;
  assign _168_ = _002_ ? _167_ : 4'h3;
  assign _169_ = _053_ ? _168_ : 4'ha;
  assign _170_ = ended ? 4'h4 : _169_;
  assign _171_ = loading ? _170_ : 4'h6;
  assign _172_ = _003_ ? _171_ : _168_;
  assign _173_ = ended ? 4'h4 : _172_;
  assign _174_ = loading ? _173_ : 4'h6;
  assign _175_ = _004_ ? _174_ : _172_;
  assign _176_ = ended ? 4'h4 : _175_;
  assign _177_ = loaded ? _176_ : 4'h8;
  assign _178_ = _019_ ? _177_ : _175_;
  assign _179_ = _064_ ? _178_ : 4'ha;
  assign _180_ = ended ? _179_ : 4'h4;
  assign _181_ = ran ? _180_ : 4'h9;
  assign _182_ = _059_ ? _181_ : _178_;
  assign _183_ = from_mesh__ready ? 4'h0 : fsm_state;
  assign _184_ = ended ? _183_ : fsm_state;
  assign _187_ = into_mesh__ready ? 4'hf : fsm_state;
  assign _189_ = _001_ ? 4'h2 : fsm_state;
  assign _190_ = from_mesh__ready ? _189_ : fsm_state;
  assign _191_ = stopped ? 4'h2 : 4'he;
  assign _192_ = running ? fsm_state : _191_;
  assign _193_ = quiet ? 4'hd : fsm_state;
  assign _194_ = data[6] ? 4'hc : fsm_state;
  assign _195_ = _018_ ? 4'h2 : _194_;
  assign _196_ = _009_ ? _195_ : fsm_state;
  assign _197_ = i__valid ? 4'h2 : fsm_state;
  assign _198_ = _010_ ? 4'h2 : fsm_state;
  assign _199_ = _008_ ? 4'h2 : fsm_state;
  assign _200_ = into_mesh__ready ? 4'ha : fsm_state;
  assign _201_ = _007_ ? 4'h9 : _200_;
  assign _186_ = quiet ? 4'h2 : fsm_state;
  assign _033_ = fsm_state == 4'h8;
  assign _203_ = quiet ? 4'h8 : fsm_state;
  assign _204_ = _045_ ? 4'h3 : 4'h2;
  assign _205_ = _002_ ? _204_ : 4'h2;
  assign _206_ = _056_ ? 4'h4 : _205_;
  assign _207_ = _003_ ? _206_ : _205_;
  assign _208_ = _057_ ? 4'h5 : _207_;
  assign _209_ = _004_ ? _208_ : _207_;
  assign _210_ = _058_ ? 4'h6 : _209_;
  assign _211_ = _019_ ? _210_ : _209_;
  assign _212_ = _065_ ? 4'h7 : _211_;
  assign _213_ = _059_ ? _212_ : _211_;
  assign _153_ = fsm_state == 4'h1;
  assign _214_ = i__valid ? 4'h1 : fsm_state;
  assign _023_ = rst ? 4'h0 : _100_;
  assign _215_ = i__valid ? i__payload[31:0] : command;
  assign _022_ = _031_ ? _215_ : command;
  assign _021_ = _032_ ? i__payload[32] : ended;
  assign _020_ = _043_ ? row[24:7] : settings;
  assign \address$48  = _039_ ? index[0] : 1'h0;
  assign _216_ = ended ? _030_ : 16'h0000;
  assign _217_ = ended ? code : 4'h0;
  assign _218_ = ended ? command[31:28] : 4'h0;
  assign o__payload[32] = _185_ ? _219_ : 1'h0;
  assign _219_ = ended ? 1'h1 : 1'h0;
  assign _041_ = fsm_state == 4'hf;
  assign _220_ = _001_ ? 1'h0 : 1'h1;
  assign _221_ = from_mesh__ready ? _220_ : 1'h0;
  assign _039_ = fsm_state == 4'he;
  assign _222_ = stopped ? 1'h0 : 1'h1;
  assign _223_ = running ? 1'h0 : _222_;
  assign _038_ = fsm_state == 4'hd;
  assign start = _037_ ? quiet : 1'h0;
  assign _037_ = fsm_state == 4'hc;
  assign address = _036_ ? index : 2'h0;
  assign set_stop = _146_ ? 1'h1 : 1'h0;
  assign _224_ = _009_ ? _060_ : 1'h0;
  assign _146_ = fsm_state == 4'h6;
  assign payload = _034_ ? i__valid : 1'h0;
  assign _225_ = _007_ ? 1'h0 : 1'h1;
  assign _226_ = quiet ? 1'h1 : 1'h0;
  assign clear = _150_ ? _226_ : 1'h0;
  assign _150_ = fsm_state == 4'h3;
  assign \begin  = _031_ ? i__valid : 1'h0;
  assign _227_ = ended ? 1'h0 : 1'h1;
  assign _185_ = fsm_state == 4'h2;
  assign _148_ = fsm_state == 4'h5;
  assign _034_ = fsm_state == 4'h9;
  assign _031_ = fsm_state == 4'h0;
  assign _035_ = fsm_state == 4'ha;
  assign _228_ = _007_ ? 2'h0 : 2'h2;
  assign _202_ = fsm_state == 4'h4;
  assign into_mesh__payload[33:32] = _036_ ? data[1:0] : 2'h0;
  assign into_mesh__payload[37] = _036_ ? data[3] : command[8];
  assign into_mesh__payload[36] = _036_ ? data[2] : command[0];
  assign _036_ = fsm_state == 4'hb;
  assign _188_ = fsm_state == 4'h7;
  assign _229_ = _007_ ? i__payload[31:0] : command;
  codonmesh__host__checksum checksum (
    .beat(i__payload),
    .clear(clear),
    .clk(clk),
    .rst(rst),
    .valid(valid),
    .value(value)
  );
  codonmesh__host__feeds feeds (
    .address(address),
    .clk(clk),
    .data(data),
    .\port$442$5 (row[13:5]),
    .read(read),
    .write(write)
  );
  codonmesh__host__loader loader (
    .\begin (\begin ),
    .clk(clk),
    .payload(payload),
    .row(row),
    .rst(rst),
    .word(i__payload[31:0])
  );
  codonmesh__host__outputs outputs (
    .address(\address$48 ),
    .clk(clk),
    .data(\data$47 ),
    .\port$400$0 (\port$400$0 [32:0]),
    .read(\read$44 ),
    .write(\write$23 )
  );
  codonmesh__host__root root (
    .clear(clear),
    .clk(clk),
    .cycles(cycles),
    .disturb(disturb),
    .most_cycles(settings[15:0]),
    .order(order),
    .quiet(quiet),
    .report(report),
    .rst(rst),
    .running(running),
    .set_stop(set_stop),
    .start(start),
    .stop_after(command[27:0]),
    .stopped(stopped)
  );
  assign \clear$33  = clear;
  assign \write_data$27  = \port$400$0 [31:0];
  assign \write_address$26  = \port$400$0 [32];
  assign from_mesh__payload = \port$400$0 [37:0];
  assign from_mesh__valid = \port$400$0 [38];
  assign o__ready = from_mesh__ready;
  assign stop_after = command[27:0];
  assign most_cycles = settings[15:0];
  assign into_mesh__valid = disturb;
  assign \order$14  = order;
  assign \report$12  = report;
  assign beat = i__payload;
  assign word = i__payload[31:0];
  assign write_data = row[13:7];
  assign write_address = row[6:5];
endmodule

module codonmesh__host__checksum(rst, valid, value, clear, beat, clk);
  input rst;
  wire rst;
  input valid;
  wire valid;
  output [31:0] value;
  wire [31:0] value;
  input clear;
  wire clear;
  input [32:0] beat;
  wire [32:0] beat;
  input clk;
  wire clk;
  wire [31:0] _000_;
  wire [31:0] _001_;
  wire [31:0] _002_;
  wire [31:0] _003_;
  wire [31:0] _004_;
  wire [31:0] _005_;
  wire [31:0] _006_;
  wire [31:0] _007_;
  wire [31:0] _008_;
  wire [31:0] _009_;
  wire [31:0] _010_;
  wire [31:0] _011_;
  wire [31:0] _012_;
  wire [31:0] _013_;
  wire [31:0] _014_;
  wire [31:0] _015_;
  wire [31:0] _016_;
  wire [31:0] _017_;
  wire [31:0] _018_;
  wire [31:0] _019_;
  wire [31:0] _020_;
  wire [31:0] _021_;
  wire [31:0] _022_;
  wire [31:0] _023_;
  wire [31:0] _024_;
  wire [31:0] _025_;
  wire [31:0] _026_;
  wire [31:0] _027_;
  wire [31:0] _028_;
  wire [31:0] _029_;
  wire [31:0] _030_;
  wire [31:0] _031_;
  wire [31:0] _032_;
  wire [31:0] _033_;
  wire [31:0] _034_;
  wire [31:0] _035_;
  wire [31:0] _036_;
  wire [31:0] _037_;
  wire [31:0] _038_;
  wire [31:0] _039_;
  wire [31:0] _040_;
  wire [31:0] _041_;
  wire [31:0] _042_;
  wire [31:0] _043_;
  wire [31:0] _044_;
  wire [31:0] _045_;
  wire [31:0] _046_;
  wire [31:0] _047_;
  wire [31:0] _048_;
  wire [31:0] _049_;
  wire [31:0] _050_;
  wire [31:0] _051_;
  wire [31:0] _052_;
  wire [31:0] _053_;
  wire [31:0] _054_;
  wire [31:0] _055_;
  wire [31:0] _056_;
  wire [31:0] _057_;
  wire [31:0] _058_;
  wire [31:0] _059_;
  wire [31:0] _060_;
  wire [31:0] _061_;
  wire [31:0] _062_;
  wire [31:0] _063_;
  wire [31:0] _064_;
  wire [31:0] _065_;
  wire [31:0] \$signal ;
  reg [31:0] \$signal$1 ;
  assign _026_ = \$signal [16] ? 32'd421212481 : 32'd0;
  assign _027_ = \$signal [17] ? 32'd842424962 : 32'd0;
  assign _028_ = _026_ ^ _027_;
  assign _029_ = \$signal [18] ? 32'd1684849924 : 32'd0;
  assign _030_ = \$signal [19] ? 32'd3369699848 : 32'd0;
  assign _031_ = _029_ ^ _030_;
  assign _032_ = _028_ ^ _031_;
  assign _034_ = \$signal [20] ? 32'd1254232657 : 32'd0;
  assign _035_ = \$signal [21] ? 32'd2508465314 : 32'd0;
  assign _036_ = _034_ ^ _035_;
  assign _037_ = \$signal [22] ? 32'd4034481925 : 32'd0;
  assign _038_ = \$signal [23] ? 32'd998479947 : 32'd0;
  assign _039_ = _037_ ^ _038_;
  assign _040_ = _036_ ^ _039_;
  assign _041_ = _032_ ^ _040_;
  assign _042_ = \$signal [24] ? 32'd1996959894 : 32'd0;
  assign _043_ = \$signal [25] ? 32'd3993919788 : 32'd0;
  assign _045_ = _042_ ^ _043_;
  assign _046_ = \$signal [26] ? 32'd124634137 : 32'd0;
  assign _047_ = \$signal [27] ? 32'd249268274 : 32'd0;
  assign _048_ = _046_ ^ _047_;
  assign _049_ = _045_ ^ _048_;
  assign _050_ = \$signal [28] ? 32'd498536548 : 32'd0;
  assign _051_ = \$signal [29] ? 32'd997073096 : 32'd0;
  assign _052_ = _050_ ^ _051_;
  assign _053_ = \$signal [30] ? 32'd1994146192 : 32'd0;
  assign _054_ = \$signal [31] ? 32'd3988292384 : 32'd0;
  assign _056_ = _053_ ^ _054_;
  assign _057_ = _052_ ^ _056_;
  assign _058_ = _049_ ^ _057_;
  assign _059_ = _041_ ^ _058_;
  assign _060_ = _025_ ^ _059_;
  always @(posedge clk)
    \$signal$1  <= _061_;
  assign _000_ = \$signal$1  ^ beat[31:0];
  assign \$signal  = _000_ ^ { 31'h00000000, beat[32] };
  assign value = ~ \$signal$1 ;
  assign _011_ = \$signal [0] ? 32'd3099354981 : 32'd0;
  assign _022_ = \$signal [1] ? 32'd2852767883 : 32'd0;
  assign _033_ = _011_ ^ _022_;
  assign _044_ = \$signal [2] ? 32'd2405603159 : 32'd0;
  assign _055_ = \$signal [3] ? 32'd3316918511 : 32'd0;
  assign _062_ = _044_ ^ _055_;
  assign _063_ = _033_ ^ _062_;
  assign _064_ = \$signal [4] ? 32'd1343838111 : 32'd0;
  assign _001_ = \$signal [5] ? 32'd2687676222 : 32'd0;
  assign _002_ = _064_ ^ _001_;
  assign _003_ = \$signal [6] ? 32'd2601801789 : 32'd0;
  assign _004_ = \$signal [7] ? 32'd3982079547 : 32'd0;
  assign _005_ = _003_ ^ _004_;
  assign _006_ = _002_ ^ _005_;
  assign _007_ = _063_ ^ _006_;
  assign _008_ = \$signal [8] ? 32'd29518391 : 32'd0;
  assign _009_ = \$signal [9] ? 32'd59036782 : 32'd0;
  assign _010_ = _008_ ^ _009_;
  assign _012_ = \$signal [10] ? 32'd118073564 : 32'd0;
  assign _013_ = \$signal [11] ? 32'd236147128 : 32'd0;
  assign _014_ = _012_ ^ _013_;
  assign _015_ = _010_ ^ _014_;
  assign _016_ = \$signal [12] ? 32'd472294256 : 32'd0;
  assign _017_ = \$signal [13] ? 32'd944588512 : 32'd0;
  assign _018_ = _016_ ^ _017_;
  assign _019_ = \$signal [14] ? 32'd1889177024 : 32'd0;
  assign _020_ = \$signal [15] ? 32'd3778354048 : 32'd0;
  assign _021_ = _019_ ^ _020_;
  assign _023_ = _018_ ^ _021_;
  assign _024_ = _015_ ^ _023_;
  assign _025_ = _007_ ^ _024_;
  assign _061_ = clear ? 32'd4294967295 : _065_;
  assign _065_ = valid ? _060_ : \$signal$1 ;
endmodule

module codonmesh__host__feeds(write, data, read, address, \port$442$5 , clk);
  input write;
  wire write;
  output [6:0] data;
  wire [6:0] data;
  input read;
  wire read;
  input [1:0] address;
  wire [1:0] address;
  input [8:0] \port$442$5 ;
  wire [8:0] \port$442$5 ;
  input clk;
  wire clk;
  wire [1:0] _0_;
  wire [1:0] write_address;
  wire [6:0] write_data;
  assign _0_ = write ? \port$442$5 [1:0] : address;
  codonmesh__ram #(
    .ADDRESS(32'd2),
    .DEPTH(32'd3),
    .WIDTH(32'd7)
  ) ram (
    .address(_0_),
    .clk(clk),
    .read(read),
    .read_data(data),
    .write(write),
    .write_data(\port$442$5 [8:2])
  );
  assign write_data = \port$442$5 [8:2];
  assign write_address = \port$442$5 [1:0];
endmodule

module codonmesh__host__loader(rst, \begin , payload, row, word, clk);
  input rst;
  wire rst;
  input \begin ;
  wire \begin ;
  input payload;
  wire payload;
  output [24:0] row;
  reg [24:0] row;
  input [31:0] word;
  wire [31:0] word;
  input clk;
  wire clk;
  wire _00_;
  wire _01_;
  wire [1:0] _02_;
  wire [1:0] _03_;
  wire [2:0] _04_;
  wire [24:0] _05_;
  wire _06_;
  wire _07_;
  wire [1:0] _08_;
  wire [17:0] _09_;
  wire last_part;
  reg part;
  wire [24:0] \row$1 ;
  assign _01_ = payload & _00_;
  assign _00_ = ~ part;
  assign _02_ = { 1'h0, part } + 2'h1;
  assign _03_ = part ? _02_ : 2'h0;
  assign _04_ = { 1'h0, row[6:5] } + 3'h1;
  always @(posedge clk)
    row <= { _05_[24:1], _01_ };
  always @(posedge clk)
    part <= _06_;
  assign _07_ = payload ? _03_[0] : part;
  assign _06_ = \begin  ? 1'h0 : _07_;
  assign _08_ = row[0] ? _04_[1:0] : row[6:5];
  assign _05_[6:5] = \begin  ? 2'h0 : _08_;
  assign _05_[4:1] = \begin  ? word[27:24] : row[4:1];
  assign _09_ = part ? row[24:7] : word[17:0];
  assign _05_[24:7] = payload ? _09_ : row[24:7];
  assign _05_[0] = _01_;
  assign last_part = 1'h0;
  assign \row$1  = row;
endmodule

module codonmesh__host__outputs(write, data, \port$400$0 , read, address, clk);
  input write;
  wire write;
  output [31:0] data;
  wire [31:0] data;
  input [32:0] \port$400$0 ;
  wire [32:0] \port$400$0 ;
  input read;
  wire read;
  input address;
  wire address;
  input clk;
  wire clk;
  wire _0_;
  wire write_address;
  wire [31:0] write_data;
  assign _0_ = write ? \port$400$0 [32] : address;
  codonmesh__ram #(
    .ADDRESS(32'd1),
    .DEPTH(32'd2),
    .WIDTH(32'd32)
  ) ram (
    .address(_0_),
    .clk(clk),
    .read(read),
    .read_data(data),
    .write(write),
    .write_data(\port$400$0 [31:0])
  );
  assign write_data = \port$400$0 [31:0];
  assign write_address = \port$400$0 [32];
endmodule

module codonmesh__host__root(rst, quiet, report, clear, disturb, set_stop, start, most_cycles, stop_after, order, running, stopped, cycles, clk);
  input rst;
  wire rst;
  output quiet;
  wire quiet;
  input [8:0] report;
  wire [8:0] report;
  input clear;
  wire clear;
  input disturb;
  wire disturb;
  input set_stop;
  wire set_stop;
  input start;
  wire start;
  input [15:0] most_cycles;
  wire [15:0] most_cycles;
  input [27:0] stop_after;
  wire [27:0] stop_after;
  output [6:0] order;
  reg [6:0] order;
  output running;
  reg running;
  output stopped;
  reg stopped;
  output [15:0] cycles;
  reg [15:0] cycles;
  input clk;
  wire clk;
  wire _000_;
  wire [28:0] _001_;
  wire _002_;
  wire _003_;
  wire _004_;
  wire _005_;
  wire [16:0] _006_;
  wire _007_;
  wire _008_;
  wire _009_;
  wire _010_;
  wire [6:0] _011_;
  wire [2:0] _012_;
  wire [27:0] _013_;
  wire _014_;
  wire _015_;
  wire [15:0] _016_;
  wire _017_;
  wire _018_;
  wire _019_;
  wire [3:0] _020_;
  wire _021_;
  wire [28:0] _022_;
  wire [2:0] _023_;
  wire [2:0] _024_;
  wire [2:0] _025_;
  wire [2:0] _026_;
  wire [2:0] _027_;
  wire [15:0] _028_;
  wire [15:0] _029_;
  wire [15:0] _030_;
  wire [15:0] _031_;
  wire [15:0] _032_;
  wire [15:0] _033_;
  wire _034_;
  wire _035_;
  wire _036_;
  wire _037_;
  wire _038_;
  wire _039_;
  wire _040_;
  wire _041_;
  wire _042_;
  wire [27:0] _043_;
  wire [27:0] _044_;
  wire [27:0] _045_;
  wire [27:0] _046_;
  wire [2:0] _047_;
  wire [2:0] _048_;
  reg \$signal ;
  reg last_cycle;
  wire [2:0] next_order;
  reg [2:0] timer;
  reg [27:0] updates_left;
  assign _000_ = updates_left == 28'h0000001;
  assign _010_ = cycles == most_cycles;
  assign _017_ = | next_order;
  assign _018_ = disturb | _017_;
  assign _019_ = | timer;
  assign _020_ = { 1'h0, timer } - 4'h1;
  assign _021_ = updates_left == 28'h0000000;
  assign _022_ = { 1'h0, updates_left } - 29'h00000001;
  assign _001_ = _021_ ? 29'h00000000 : _022_;
  assign _006_ = { 1'h0, cycles } + 17'h00001;
  assign _007_ = timer == 3'h0;
  assign _008_ = ~ report[0];
  assign quiet = _007_ & _008_;
  assign _009_ = running & quiet;
  assign _002_ = report[2] & \$signal ;
  assign _003_ = report[3] & report[1];
  assign _004_ = ~ last_cycle;
  assign _005_ = _003_ & _004_;
  always @(posedge clk)
    \$signal  <= _000_;
  always @(posedge clk)
    last_cycle <= _010_;
  always @(posedge clk)
    order <= _011_;
  always @(posedge clk)
    timer <= _012_;
  always @(posedge clk)
    updates_left <= _013_;
  always @(posedge clk)
    running <= _014_;
  always @(posedge clk)
    stopped <= _015_;
  always @(posedge clk)
    cycles <= _016_;
  assign _023_ = _005_ ? 3'h3 : 3'h2;
  assign _024_ = report[4] ? 3'h0 : _023_;
  assign _025_ = _002_ ? 3'h0 : _024_;
  assign _026_ = _009_ ? _025_ : 3'h0;
  assign _027_ = start ? 3'h1 : _026_;
  assign next_order = clear ? 3'h4 : _027_;
  assign _028_ = _005_ ? _006_[15:0] : cycles;
  assign _029_ = report[4] ? cycles : _028_;
  assign _030_ = _002_ ? cycles : _029_;
  assign _031_ = _009_ ? _030_ : cycles;
  assign _032_ = start ? 16'h0001 : _031_;
  assign _033_ = clear ? cycles : _032_;
  assign _016_ = rst ? 16'h0000 : _033_;
  assign _034_ = _002_ ? 1'h1 : stopped;
  assign _035_ = _009_ ? _034_ : stopped;
  assign _036_ = start ? 1'h0 : _035_;
  assign _037_ = clear ? stopped : _036_;
  assign _015_ = rst ? 1'h0 : _037_;
  assign _038_ = report[4] ? 1'h0 : running;
  assign _039_ = _002_ ? 1'h0 : _038_;
  assign _040_ = _009_ ? _039_ : running;
  assign _041_ = start ? 1'h1 : _040_;
  assign _042_ = clear ? running : _041_;
  assign _014_ = rst ? 1'h0 : _042_;
  assign _043_ = set_stop ? stop_after : updates_left;
  assign _044_ = report[2] ? _001_[27:0] : _043_;
  assign _045_ = _009_ ? _044_ : _043_;
  assign _046_ = start ? _043_ : _045_;
  assign _013_ = clear ? _043_ : _046_;
  assign _047_ = _019_ ? _020_[2:0] : timer;
  assign _048_ = _018_ ? 3'h4 : _047_;
  assign _012_ = rst ? 3'h0 : _048_;
  assign _011_[6:3] = rst ? 4'h0 : report[8:5];
  assign _011_[2:0] = rst ? 3'h0 : next_order;
endmodule
