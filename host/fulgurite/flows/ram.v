// The twin of hls/common/ram.hpp, in the form from which Yosys and Vivado infer block RAM
// or UltraRAM. Both start at zero. UltraRAM serves port A before port B, so with the read on A it
// too gives the old value of a word being written.
module fulgurite_ram #(
    parameter WIDTH = 64,
    parameter ADDRESS_BITS = 9,
    parameter STYLE = "auto"
) (
    input wire clock,
    input wire in_read_enable,
    input wire [ADDRESS_BITS-1:0] in_read_address,
    input wire [WIDTH/8-1:0] in_write_strobes,
    input wire [ADDRESS_BITS-1:0] in_write_address,
    input wire [WIDTH-1:0] in_write_data,
    output reg [WIDTH-1:0] out_data
);
  (* ram_style = STYLE *) reg [WIDTH-1:0] words[0:(1<<ADDRESS_BITS)-1];
  integer i;

  always @(posedge clock) begin
    if (in_read_enable) out_data <= words[in_read_address];
    for (i = 0; i < WIDTH / 8; i = i + 1)
      if (in_write_strobes[i]) words[in_write_address][8*i+:8] <= in_write_data[8*i+:8];
  end

`ifndef SYNTHESIS
  // As an FPGA's RAM is after configuration.
  integer word;
  initial begin
    out_data = 0;
    for (word = 0; word < 1 << ADDRESS_BITS; word = word + 1) words[word] = 0;
  end
`endif
endmodule
