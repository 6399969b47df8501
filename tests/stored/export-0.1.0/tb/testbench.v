// Checks codonmesh against the reference model's answers. In the folder above this one:
//   iverilog -g2005 -o sim rtl/*.v tb/*.v && vvp sim
// It prints PASS, or says what differs and exits non-zero. Add +vcd to `vvp sim` for sim.vcd.
module codonmesh__testbench;
  localparam IN = 32, OUT = 32;
  localparam LOAD = 144, REQUESTS = 24, ANSWERS = 64;
  localparam [63:0] PATIENCE = 64'd1752;

  // A line of each file is one beat: a hex digit of TLAST, then TDATA in whole 32-bit words.
  localparam IN_LAST = 32, OUT_LAST = 32;
  reg [IN_LAST+3:0] commands [0:LOAD+REQUESTS-1];
  reg [OUT_LAST+3:0] answers [0:ANSWERS-1];

  reg clk = 0, rst = 1, in_valid = 0, out_ready = 0;
  reg [IN_LAST+3:0] in;
  wire in_ready, out_valid, out_last;
  wire [OUT-1:0] out;
  codonmesh dut (
    .clk(clk), .rst(rst), .activity(),
    .s_axis_tdata(in[IN-1:0]), .s_axis_tlast(in[IN_LAST]),
    .s_axis_tvalid(in_valid), .s_axis_tready(in_ready),
    .m_axis_tdata(out), .m_axis_tlast(out_last),
    .m_axis_tvalid(out_valid), .m_axis_tready(out_ready)
  );

  integer sent = 0, received = 0, lingered = 0, seed = 1;
  reg [63:0] clock = 0, silent = 0;
  reg [OUT_LAST+3:0] got;

  initial begin
    $readmemh("load.hex", commands, 0, LOAD - 1);
    $readmemh("tb/requests.hex", commands, LOAD, LOAD + REQUESTS - 1);
    $readmemh("tb/answers.hex", answers);
    if (^{commands[0], commands[LOAD+REQUESTS-1], answers[ANSWERS-1]} === 1'bx)
      $fatal(1, "FAIL: the .hex files are missing or cut off; run this in the export's folder");
    if ($test$plusargs("vcd")) begin
      $dumpfile("sim.vcd");
      $dumpvars(0, dut);
    end
    forever #1 clk = !clk;
  end

  always @(posedge clk) begin
    clock <= clock + 1;
    silent <= silent + 1;
    if (clock == 3) rst <= 0;
    if (!rst) begin
      if (^{in_ready, out_valid} === 1'bx) $fatal(1, "FAIL: X at a port in clock %0d", clock);
      if (!in_valid || in_ready) begin
        if (in_valid) silent <= 0;
        // The image goes in at full speed. After it, the host idles and stalls at random.
        in_valid <= 0;
        if (sent < LOAD || sent < LOAD + REQUESTS && $random(seed) % 4 != 0) begin
          in_valid <= 1;
          in <= commands[sent];
          sent <= sent + 1;
        end
      end
      out_ready <= $random(seed) % 4 != 0;
      if (out_valid && out_ready) begin
        got = out;
        got[OUT_LAST] = out_last;
        if (received == ANSWERS) $fatal(1, "FAIL: a word too many, %h", got);
        if (got !== answers[received] || ^got === 1'bx)
          $fatal(1, "FAIL: answer word %0d is %h, not %h", received, got, answers[received]);
        received <= received + 1;
        silent <= 0;
      end
      if (received == ANSWERS) begin
        lingered <= lingered + 1;
        if (lingered == 32) begin
          $display("PASS");
          $finish(0);
        end
      end else if (silent > PATIENCE)
        $fatal(1, "FAIL: the RTL hangs: no word moved for %0d clocks", PATIENCE);
    end
  end
endmodule
