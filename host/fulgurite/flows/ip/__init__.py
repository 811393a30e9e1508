"""A streaming block as Verilog: its folder, its testbench and its runs under cocotbext-axi."""
