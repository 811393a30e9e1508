# The Zynq UltraScale+.

variable ps
array set ps {
    clock pl_clk0  reset pl_resetn0  interrupt pl_ps_irq0
    control M_AXI_HPM0_FPD  control_clock maxihpm0_fpd_aclk
    memory S_AXI_HP0_FPD  memory_clock saxihp0_fpd_aclk  ddr SAXIGP2/HP0_DDR_LOW
    clock_name clk_pl_0  clock_source {*PS8_i/PLCLK[0]}  jitter_share 0
    clock_parameters {
        PSU__CRL_APB__PL0_REF_CTRL__DIVISOR0 PSU__CRL_APB__PL0_REF_CTRL__DIVISOR1
        PSU__CRL_APB__PL0_REF_CTRL__ACT_FREQMHZ
    }
}

# The IP's version is left open: it is 3.4 in Vivado 2022.1, and 3.5 in 2024.1. PYNQ sets the width
# of each port from the .hwh.
proc add_processing_system {mhz bus_bits} {
    add_cell ps xilinx.com:ip:zynq_ultra_ps_e [dict merge $::fg::preset [list \
        PSU__CRL_APB__PL0_REF_CTRL__SRCSEL IOPLL \
        PSU__CRL_APB__PL0_REF_CTRL__FREQMHZ $mhz \
        PSU__USE__M_AXI_GP0 1 \
        PSU__USE__M_AXI_GP1 0 \
        PSU__USE__M_AXI_GP2 0 \
        PSU__MAXIGP0__DATA_WIDTH 128 \
        PSU__USE__S_AXI_GP2 1 \
        PSU__SAXIGP2__DATA_WIDTH $bus_bits \
        PSU__USE__IRQ0 1]]
}
