# The IP between the processing system's control port and its memory port, all on one clock.
#
# No board files are needed: the firmware sets up the DDR and the MIO at boot, and a bitstream holds
# nothing of them. A board.toml may still give a preset, over which our own settings prevail.

proc add_cell {name vlnv {settings {}}} {
    set cell [create_bd_cell -type ip -vlnv $vlnv $name]
    dict for {setting value} $settings {
        lappend properties CONFIG.$setting $value
    }
    if {[info exists properties]} {
        set_property -dict $properties $cell
    }
    return $cell
}

proc connect {source args} {
    foreach sink $args {
        connect_bd_net [get_bd_pins $source] [get_bd_pins $sink]
    }
}

proc add_interconnect {name master slaves} {
    add_cell $name xilinx.com:ip:axi_interconnect:2.1 [list NUM_SI 1 NUM_MI [llength $slaves]]
    connect_bd_intf_net [get_bd_intf_pins $master] [get_bd_intf_pins $name/S00_AXI]
    set sides S00
    foreach slave $slaves {
        set side [format M%02d [expr {[llength $sides] - 1}]]
        connect_bd_intf_net [get_bd_intf_pins $name/${side}_AXI] [get_bd_intf_pins $slave]
        lappend sides $side
    }
    connect ps/$::fg::ps(clock) $name/ACLK
    connect resets/interconnect_aresetn $name/ARESETN
    foreach side $sides {
        connect ps/$::fg::ps(clock) $name/${side}_ACLK
        connect resets/peripheral_aresetn $name/${side}_ARESETN
    }
}

proc map_registers {segment offset bytes} {
    assign_bd_address -offset [format 0x%08X $offset] -range [format 0x%08X $bytes] \
        -target_address_space [get_bd_addr_spaces ps/Data] [get_bd_addr_segs $segment] -force
}

proc create_block_design {divisor} {
    set_property ip_repo_paths [list [file normalize ip]] [current_project]
    update_ip_catalog
    create_bd_design system

    add_processing_system [clock_text $divisor] [dict get $::fg::port_bits m_axi_wdata]
    add_cell fulgurite_0 $::fg::ip_type
    add_cell resets xilinx.com:ip:proc_sys_reset:5.0
    # PYNQ sees only interrupts that come through this controller to the processor's first line.
    add_cell axi_intc_0 xilinx.com:ip:axi_intc:4.1

    add_interconnect control_bus ps/$::fg::ps(control) {fulgurite_0/s_axi_control axi_intc_0/s_axi}
    add_interconnect memory_bus fulgurite_0/m_axi ps/$::fg::ps(memory)
    connect ps/$::fg::ps(clock) ps/$::fg::ps(control_clock) ps/$::fg::ps(memory_clock) \
        resets/slowest_sync_clk fulgurite_0/ap_clk axi_intc_0/s_axi_aclk
    connect ps/$::fg::ps(reset) resets/ext_reset_in
    connect resets/peripheral_aresetn fulgurite_0/ap_rst_n axi_intc_0/s_axi_aresetn
    connect fulgurite_0/interrupt axi_intc_0/intr
    connect axi_intc_0/irq ps/$::fg::ps(interrupt)

    map_registers fulgurite_0/s_axi_control/Reg $::fg::control_address [control_bytes]
    map_registers axi_intc_0/S_AXI/Reg [expr {$::fg::control_address + [control_bytes]}] 65536
    assign_bd_address -target_address_space [get_bd_addr_spaces fulgurite_0/m_axi] \
        [get_bd_addr_segs ps/$::fg::ps(ddr)] -force

    if {[file exists [file join $::fg::folder tcl board.tcl]]} {
        source [file join $::fg::folder tcl board.tcl]
        if {[namespace which add_board_parts] eq ""} {
            error "the board's board.tcl must define the procedure add_board_parts"
        }
        add_board_parts
    }
    validate_bd_design
    save_bd_design
}
