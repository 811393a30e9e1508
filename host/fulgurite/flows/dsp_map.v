// A Yosys techmap from a DSP48E1, as `xilinx_dsp` leaves it, to a DSP48E2. That block has a wider
// multiplier and pre-adder, and a fourth operand W, which the top of OPMODE holds at zero (UG579).
(* techmap_celltype = "DSP48E1" *)
module block_to_ultrascale (
    input CLK, CARRYIN,
    input CEA1, CEA2, CEB1, CEB2, CEC, CED, CEAD, CEM, CEP,
    input RSTA, RSTB, RSTC, RSTD, RSTM, RSTP,
    input [29:0] A, ACIN,
    input [17:0] B, BCIN,
    input [47:0] C, PCIN,
    input [24:0] D,
    input [6:0] OPMODE,
    input [4:0] INMODE,
    input [3:0] ALUMODE,
    input [2:0] CARRYINSEL,
    output [29:0] ACOUT,
    output [17:0] BCOUT,
    output [47:0] P, PCOUT,
    output [3:0] CARRYOUT,
    output OVERFLOW
);
  parameter AREG = 1, BREG = 1, CREG = 1, DREG = 1, ADREG = 1, MREG = 1, PREG = 1;
  parameter ACASCREG = 1, BCASCREG = 1, A_INPUT = "DIRECT", B_INPUT = "DIRECT";
  parameter INMODEREG = 1, OPMODEREG = 1, ALUMODEREG = 1, CARRYINREG = 1, CARRYINSELREG = 1;
  parameter USE_MULT = "MULTIPLY", USE_SIMD = "ONE48", USE_DPORT = "FALSE";
  parameter USE_PATTERN_DETECT = "NO_PATDET", SEL_PATTERN = "PATTERN", SEL_MASK = "MASK";
  parameter [47:0] PATTERN = 0, MASK = 48'h3fff_ffff_ffff;

  DSP48E2 #(
      .AREG(AREG), .BREG(BREG), .CREG(CREG), .DREG(DREG), .ADREG(ADREG), .MREG(MREG), .PREG(PREG),
      .ACASCREG(ACASCREG), .BCASCREG(BCASCREG), .INMODEREG(INMODEREG), .OPMODEREG(OPMODEREG),
      .ALUMODEREG(ALUMODEREG), .CARRYINREG(CARRYINREG), .CARRYINSELREG(CARRYINSELREG),
      .A_INPUT(A_INPUT), .B_INPUT(B_INPUT), .USE_MULT(USE_MULT), .USE_SIMD(USE_SIMD),
      .USE_PATTERN_DETECT(USE_PATTERN_DETECT), .SEL_PATTERN(SEL_PATTERN), .SEL_MASK(SEL_MASK),
      .PATTERN(PATTERN), .MASK(MASK),
      .AMULTSEL(USE_DPORT == "TRUE" ? "AD" : "A")
  ) _TECHMAP_REPLACE_ (
      .CLK(CLK), .A(A), .B(B), .C(C), .P(P), .ACIN(ACIN), .BCIN(BCIN), .PCIN(PCIN), .ACOUT(ACOUT),
      .BCOUT(BCOUT), .PCOUT(PCOUT), .INMODE(INMODE), .ALUMODE(ALUMODE), .CARRYIN(CARRYIN),
      .CARRYINSEL(CARRYINSEL), .CARRYOUT(CARRYOUT), .OVERFLOW(OVERFLOW), .CEA1(CEA1), .CEA2(CEA2),
      .CEB1(CEB1), .CEB2(CEB2), .CEC(CEC), .CED(CED), .CEAD(CEAD), .CEM(CEM), .CEP(CEP),
      .RSTA(RSTA), .RSTB(RSTB), .RSTC(RSTC), .RSTD(RSTD), .RSTM(RSTM), .RSTP(RSTP),
      .D({{2{D[24]}}, D}), .OPMODE({2'b00, OPMODE})
  );
endmodule
