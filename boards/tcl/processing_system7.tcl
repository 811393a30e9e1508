# The Zynq-7000.

variable ps
array set ps {
    clock FCLK_CLK0  reset FCLK_RESET0_N  interrupt IRQ_F2P
    control M_AXI_GP0  control_clock M_AXI_GP0_ACLK
    memory S_AXI_HP0  memory_clock S_AXI_HP0_ACLK  ddr S_AXI_HP0/HP0_DDR_LOWOCM
    clock_name clk_fpga_0  clock_source {*PS7_i/FCLKCLK[0]}  jitter_share 0.03
    clock_parameters {
        PCW_FCLK0_PERIPHERAL_DIVISOR0 PCW_FCLK0_PERIPHERAL_DIVISOR1 PCW_ACT_FPGA0_PERIPHERAL_FREQMHZ
    }
}

# Its memory port is 64 bits of AXI3; the interconnect converts to that.
proc add_processing_system {mhz bus_bits} {
    set cell [add_cell ps xilinx.com:ip:processing_system7:5.5 [dict merge $::fg::preset [list \
        PCW_FCLK0_PERIPHERAL_CLKSRC {IO PLL} \
        PCW_FPGA0_PERIPHERAL_FREQMHZ $mhz \
        PCW_USE_M_AXI_GP0 1 \
        PCW_USE_S_AXI_HP0 1 \
        PCW_S_AXI_HP0_DATA_WIDTH 64 \
        PCW_USE_FABRIC_INTERRUPT 1 \
        PCW_IRQ_F2P_INTR 1]]]
    apply_bd_automation -rule xilinx.com:bd_rule:processing_system7 \
        -config {make_external "FIXED_IO, DDR" Master "Disable" Slave "Disable"} $cell
}
