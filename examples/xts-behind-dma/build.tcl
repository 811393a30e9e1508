# The block aes-xts behind AMD's AXI DMA, on a PYNQ-Z2. In a copy of this folder:
#
#   fulgurite ip aes-xts --out block
#   vivado -mode batch -source block/package.tcl
#   vivado -mode batch -source build.tcl          writes xts.bit and xts.hwh

proc cell {name type args} {
    set cell [create_bd_cell -type ip -vlnv $type $name]
    foreach {setting value} $args {
        lappend settings CONFIG.$setting $value
    }
    if {[llength $args] > 0} {
        set_property -dict $settings $cell
    }
    return $cell
}

proc bus {master slave} {
    connect_bd_intf_net [get_bd_intf_pins $master] [get_bd_intf_pins $slave]
}

proc net {source args} {
    foreach sink $args {
        connect_bd_net [get_bd_pins $source] [get_bd_pins $sink]
    }
}

create_project -force system work -part xc7z020clg400-1
set_property ip_repo_paths [list [file normalize block/ip]] [current_project]
update_ip_catalog
create_bd_design system

set ps [cell ps xilinx.com:ip:processing_system7:5.5 \
    PCW_FPGA0_PERIPHERAL_FREQMHZ 100  PCW_USE_S_AXI_HP0 1  PCW_USE_S_AXI_HP2 1]
apply_bd_automation -rule xilinx.com:bd_rule:processing_system7 \
    -config {make_external "FIXED_IO, DDR" Master "Disable" Slave "Disable"} $ps
cell resets xilinx.com:ip:proc_sys_reset:5.0
cell xts fulgurite:hls:fulgurite_aes_xts:1.0
# Its streams are as wide as the block's, and a transfer may be as long as 64 MiB.
cell dma xilinx.com:ip:axi_dma:7.1 c_include_sg 0  c_sg_length_width 26 \
    c_m_axi_mm2s_data_width 128  c_m_axis_mm2s_tdata_width 128 \
    c_m_axi_s2mm_data_width 128  c_s_axis_s2mm_tdata_width 128
cell control xilinx.com:ip:axi_interconnect:2.1 NUM_SI 1  NUM_MI 2
cell reads xilinx.com:ip:axi_interconnect:2.1 NUM_SI 1  NUM_MI 1
cell writes xilinx.com:ip:axi_interconnect:2.1 NUM_SI 1  NUM_MI 1

bus dma/M_AXIS_MM2S xts/s_axis
bus xts/m_axis dma/S_AXIS_S2MM
bus ps/M_AXI_GP0 control/S00_AXI
bus control/M00_AXI xts/s_axi_control
bus control/M01_AXI dma/S_AXI_LITE
bus dma/M_AXI_MM2S reads/S00_AXI
bus reads/M00_AXI ps/S_AXI_HP0
bus dma/M_AXI_S2MM writes/S00_AXI
bus writes/M00_AXI ps/S_AXI_HP2

net ps/FCLK_RESET0_N resets/ext_reset_in
net ps/FCLK_CLK0 ps/M_AXI_GP0_ACLK ps/S_AXI_HP0_ACLK ps/S_AXI_HP2_ACLK resets/slowest_sync_clk \
    xts/ap_clk dma/s_axi_lite_aclk dma/m_axi_mm2s_aclk dma/m_axi_s2mm_aclk control/M01_ACLK
net resets/peripheral_aresetn xts/ap_rst_n dma/axi_resetn control/M01_ARESETN
foreach name {control reads writes} {
    net ps/FCLK_CLK0 $name/ACLK $name/S00_ACLK $name/M00_ACLK
    net resets/interconnect_aresetn $name/ARESETN
    net resets/peripheral_aresetn $name/S00_ARESETN $name/M00_ARESETN
}
assign_bd_address
validate_bd_design
save_bd_design

set design [get_files system.bd]
generate_target all $design
add_files -norecurse [make_wrapper -files $design -top]
set_property top system_wrapper [current_fileset]
launch_runs impl_1 -to_step write_bitstream
wait_on_run impl_1
open_run impl_1
if {[get_property SLACK [get_timing_paths -setup -max_paths 1]] < 0} {
    error "timing is missed: lower the clock here and in encrypt.py"
}
file copy -force work/system.runs/impl_1/system_wrapper.bit xts.bit
file copy -force work/system.gen/sources_1/bd/system/hw_handoff/system.hwh xts.hwh
