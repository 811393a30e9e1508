// Plays steps.hex on the block three times: on free streams, then with random stalls on both.
// It ends by printing PASS or FAIL. Any simulator will do; run it in this folder.
//
// sent.hex has the beats to send and expected.hex those to receive: flags, TKEEP, TDATA.
`timescale 1ns / 1ps

module testbench;
  localparam IN = @in_bytes@, OUT = @out_bytes@;  // bytes in a beat
  localparam STEPS = @steps@, SENT = @sent@, EXPECTED = @expected@;
  localparam PATIENCE = @patience@;  // clocks in which no beat moves
  localparam WRITE = 0, READ = 1, ERROR = 2, SEND = 3, TAKEN = 4, RECEIVED = 5, IDLE = 6;
  localparam IGNORE = 7, RESET = 8;
  localparam LAST = 0, BAD = 1, ANY = 2;  // flags; ANY stands for a whole packet

  reg [47:0] steps[0:STEPS-1];  // what to do, a register's offset, a value
  reg [9*IN+3:0] sent[0:SENT-1];
  reg [9*OUT+3:0] expected[0:EXPECTED-1];

  reg ap_clk = 0, ap_rst_n = 0;
  reg awvalid = 0, wvalid = 0, arvalid = 0;
  reg [7:0] address = 0;
  reg [31:0] wdata = 0, answer;
  wire awready, wready, bvalid, arready, rvalid, error;
  wire [31:0] rdata;
  reg in_valid = 0, out_ready = 0;
  reg [9*IN+3:0] in_beat;
  wire in_ready, out_valid, out_last, out_user;
  wire [8*OUT-1:0] out_data;
  wire [OUT-1:0] out_keep;

  @top@ block (
      .ap_clk(ap_clk), .ap_rst_n(ap_rst_n), .error(error),
      .s_axi_control_awvalid(awvalid), .s_axi_control_awready(awready),
      .s_axi_control_awaddr(address),
      .s_axi_control_wvalid(wvalid), .s_axi_control_wready(wready),
      .s_axi_control_wdata(wdata), .s_axi_control_wstrb(4'hf),
      .s_axi_control_bvalid(bvalid), .s_axi_control_bready(1'b1), .s_axi_control_bresp(),
      .s_axi_control_arvalid(arvalid), .s_axi_control_arready(arready),
      .s_axi_control_araddr(address),
      .s_axi_control_rvalid(rvalid), .s_axi_control_rready(1'b1),
      .s_axi_control_rdata(rdata), .s_axi_control_rresp(),
      .s_axis_tvalid(in_valid), .s_axis_tready(in_ready), .s_axis_tdata(in_beat[0+:8*IN]),
      .s_axis_tkeep(in_beat[8*IN+:IN]), .s_axis_tlast(in_beat[9*IN+LAST]),
      .m_axis_tvalid(out_valid), .m_axis_tready(out_ready), .m_axis_tdata(out_data),
      .m_axis_tkeep(out_keep), .m_axis_tlast(out_last), .m_axis_tuser(out_user)
  );

  always #5 ap_clk = !ap_clk;

  integer round = 0, step = 0, in_stalls = 0, out_stalls = 0;  // percentages of clocks
  integer released = 0, offered = 0, taken = 0, checked = 0, quiet = 0;
  reg ignoring = 0;

  task fail(input [8*40:1] what);
    begin
      $display("FAIL: %0s, in round %0d at line %0d of steps.hex", what, round, step + 1);
      $fatal(1);
    end
  endtask

  always @(posedge ap_clk) begin : source
    if (!ap_rst_n) begin
      in_valid <= 0;
      offered <= released;
      taken <= released;
    end else if (!in_valid || in_ready) begin
      taken <= offered;
      in_valid <= 0;
      in_beat <= 'bx;
      if (offered < released && {$random} % 100 >= in_stalls) begin
        in_valid <= 1;
        in_beat <= sent[offered];
        offered <= offered + 1;
      end
    end
  end

  always @(posedge ap_clk) begin : sink
    reg [3:0] flags;
    flags = expected[checked][9*OUT+:4];
    out_ready <= {$random} % 100 >= out_stalls;
    if (ap_rst_n && out_valid !== 0 && out_ready && !ignoring) begin
      if (checked >= EXPECTED) fail("a beat too many");
      if (!flags[ANY] && {out_last, out_keep, out_data} !== expected[checked][9*OUT:0])
        fail("a wrong beat");
      if (out_last && out_user !== flags[BAD]) fail("a wrong TUSER");
      if (out_last || !flags[ANY]) checked <= checked + 1;
    end
    quiet <= !ap_rst_n || in_valid && in_ready || out_valid && out_ready ? 0 : quiet + 1;
    if (quiet > PATIENCE) fail("nothing moves");
  end

  task access(input writing, input [7:0] offset, input [31:0] value);
    begin
      {awvalid, wvalid, arvalid, address, wdata} <= {writing, writing, !writing, offset, value};
      @(posedge ap_clk);
      while (bvalid !== 1 && rvalid !== 1) begin
        if (awready) awvalid <= 0;
        if (wready) wvalid <= 0;
        if (arready) arvalid <= 0;
        @(posedge ap_clk);
      end
      answer = rdata;
    end
  endtask

  task reset;
    begin
      ap_rst_n <= 0;
      repeat (2) @(posedge ap_clk);
      ap_rst_n <= 1;
      ignoring <= 0;
      @(posedge ap_clk);
    end
  endtask

  task play(input [7:0] action, input [7:0] offset, input [31:0] value);
    case (action)
      WRITE: access(1, offset, value);
      READ: begin
        access(0, offset, 0);
        if (answer !== value) fail("a wrong register");
      end
      ERROR: if (error !== value[0]) fail("a wrong level of `error`");
      SEND: released <= value;
      TAKEN: while (taken < value) @(posedge ap_clk);
      RECEIVED: while (checked < value) @(posedge ap_clk);
      IDLE: begin
        answer = 0;
        while (answer[0] !== 1) access(0, 0, 0);
        if (checked != value) fail("a packet too many");
      end
      IGNORE: ignoring <= 1;
      RESET: reset;
      default: fail("no such step; is steps.hex here?");
    endcase
  endtask

  always begin  // once, but some simulators take no `<=` in an `initial`
    $readmemh("steps.hex", steps);
    $readmemh("sent.hex", sent);
    $readmemh("expected.hex", expected);
    for (round = 0; round < 3; round = round + 1) begin
      in_stalls = round == 0 ? 0 : round == 1 ? 30 : 10;
      out_stalls = round == 0 ? 0 : round == 1 ? 30 : 70;
      released <= 0;
      checked <= 0;
      reset;
      for (step = 0; step < STEPS; step = step + 1)
        play(steps[step][47:40], steps[step][39:32], steps[step][31:0]);
      $display("round %0d is right, with stalls of %0d%% and %0d%%", round, in_stalls, out_stalls);
    end
    $display("PASS");
    $finish;
    @(posedge ap_clk);
  end
endmodule
