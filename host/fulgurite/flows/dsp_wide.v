// A Yosys techmap that puts a product of 27 by 18 bits in a DSP48E1, the only block into which
// Yosys packs registers and adders. Its A port has room for the 27 bits, though only the DSP48E2
// that dsp_map.v then makes of it multiplies them all.
(* techmap_celltype = "$__MUL27X18" *)
module product_to_block (
    input  [26:0] A,
    input  [17:0] B,
    output [44:0] Y
);
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 0, B_WIDTH = 0, Y_WIDTH = 0;

  wire [47:0] product;
  DSP48E1 #(
      .AREG(0), .BREG(0), .CREG(0), .DREG(0), .ADREG(0), .MREG(0), .PREG(0),
      .ACASCREG(0), .BCASCREG(0), .A_INPUT("DIRECT"), .B_INPUT("DIRECT"),
      .INMODEREG(0), .OPMODEREG(0), .ALUMODEREG(0), .CARRYINREG(0), .CARRYINSELREG(0),
      .USE_MULT("MULTIPLY"), .USE_SIMD("ONE48"), .USE_DPORT("FALSE")
  ) _TECHMAP_REPLACE_ (
      .A({{3{A[26]}}, A}), .B(B), .C(48'd0), .D(25'd0), .P(product),
      .ACIN(30'd0), .BCIN(18'd0), .PCIN(48'd0), .CARRYIN(1'd0), .CARRYINSEL(3'd0),
      .INMODE(5'd0), .ALUMODE(4'd0), .OPMODE(7'b000_01_01)
  );
  assign Y = product[44:0];
endmodule
