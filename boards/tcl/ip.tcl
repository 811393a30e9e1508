# Packages the Verilog as an IP. Every interface is stated, and none is left to inference.

proc package_ip {} {
    lassign [split $::fg::ip_type :] vendor library name version
    file mkdir rtl
    set sources {}
    foreach source $::fg::verilog {
        file copy [file join $::fg::folder rtl $source] rtl
        lappend sources rtl/$source
    }
    create_project packager packager -part $::fg::part
    add_files -norecurse $sources
    set_property top $::fg::top [current_fileset]
    update_compile_order -fileset sources_1

    ipx::package_project -root_dir [file normalize ip/$name] -vendor $vendor -library $library \
        -taxonomy /UserIP -import_files
    set core [ipx::current_core]
    set_property name $name $core
    set_property version $version $core
    set_property display_name $::fg::title $core
    set_property description $::fg::description $core
    set_property auto_family_support_level level_2 $core

    remove_what_was_inferred $core
    add_control_port $core
    if {[dict exists $::fg::port_bits m_axi_awaddr]} {
        add_memory_port $core
        add_signals $core s_axi_control:m_axi interrupt
    } else {
        add_stream_port $core s_axis slave
        add_stream_port $core m_axis master
        add_signals $core s_axi_control:s_axis:m_axis error
    }

    ipx::create_xgui_files $core
    ipx::update_checksums $core
    ipx::check_integrity $core
    ipx::save_core $core
    close_project
    # Only our own: the user may keep other IP in this repository.
    replace_folder ip/$name [file join $::fg::folder ip $name]
    puts "fulgurite: the IP is in [file join $::fg::folder ip]"
}

# A second address block, beside the inferred one, would hide the registers from PYNQ.
proc remove_what_was_inferred {core} {
    ipx::remove_all_bus_interface $core
    foreach map [ipx::get_memory_maps -of_objects $core] {
        ipx::remove_memory_map [get_property name $map] $core
    }
    foreach space [ipx::get_address_spaces -of_objects $core] {
        ipx::remove_address_space [get_property name $space] $core
    }
}

# `signals` maps the standard's names to the Verilog's.
proc add_interface {core name kind mode signals parameters} {
    set bus [ipx::add_bus_interface $name $core]
    set_property abstraction_type_vlnv xilinx.com:${kind}_rtl:1.0 $bus
    set_property bus_type_vlnv xilinx.com:${kind}:1.0 $bus
    set_property interface_mode $mode $bus
    dict for {signal port} $signals {
        set_property physical_name $port [ipx::add_port_map $signal $bus]
    }
    dict for {parameter value} $parameters {
        set_property value $value [ipx::add_bus_parameter $parameter $bus]
    }
    return $bus
}

proc axi_signals {interface} {
    set signals {}
    foreach port [dict keys $::fg::port_bits ${interface}_*] {
        set signal [string range $port [string length ${interface}_] end]
        dict set signals [string toupper $signal] $port
    }
    return $signals
}

proc control_bytes {} {
    return [expr {max(65536, 1 << [dict get $::fg::port_bits s_axi_control_awaddr])}]
}

proc add_control_port {core} {
    set name s_axi_control
    set bus [add_interface $core $name interface:aximm slave [axi_signals $name] {
        PROTOCOL AXI4LITE
    }]
    set block [ipx::add_address_block Reg [ipx::add_memory_map $name $core]]
    set_property slave_memory_map_ref $name $bus
    set_property base_address 0 $block
    set_property range [control_bytes] $block
    set_property width 32 $block
    set_property usage register $block
    set_property access read-write $block

    foreach {register_name offset access fields} $::fg::registers {
        set register [ipx::add_register $register_name $block]
        set_property address_offset $offset $register
        set_property size 32 $register
        set_property access $access $register
        set_property description $register_name $register
        foreach {field_name low bits} $fields {
            set field [ipx::add_field $field_name $register]
            set_property bit_offset $low $field
            set_property bit_width $bits $field
            set_property access $access $field
            set_property description $field_name $field
        }
    }
}

proc add_memory_port {core} {
    # An interconnect sizes its queues from these. It would assume two bursts in flight.
    set bus [add_interface $core m_axi interface:aximm master [axi_signals m_axi] {
        NUM_READ_OUTSTANDING 16  NUM_WRITE_OUTSTANDING 16
        MAX_BURST_LENGTH 16  SUPPORTS_NARROW_BURST 0
    }]
    set space [ipx::add_address_space m_axi $core]
    set_property master_address_space_ref m_axi $bus
    set_property range [expr {1 << [dict get $::fg::port_bits m_axi_awaddr]}] $space
    set_property width [dict get $::fg::port_bits m_axi_wdata] $space
}

proc add_stream_port {core name mode} {
    add_interface $core $name interface:axis $mode [axi_signals $name] [list \
        TDATA_NUM_BYTES [dict get $::fg::port_bits ${name}_tkeep] \
        TUSER_WIDTH [dict exists $::fg::port_bits ${name}_tuser] \
        HAS_TKEEP 1  HAS_TLAST 1  HAS_TREADY 1  HAS_TSTRB 0  TID_WIDTH 0  TDEST_WIDTH 0]
}

# The clock has no FREQ_HZ, so the IP takes any.
proc add_signals {core buses interrupt} {
    add_interface $core ap_clk signal:clock slave {CLK ap_clk} \
        [list ASSOCIATED_BUSIF $buses  ASSOCIATED_RESET ap_rst_n]
    add_interface $core ap_rst_n signal:reset slave {RST ap_rst_n} {POLARITY ACTIVE_LOW}
    add_interface $core $interrupt signal:interrupt master [list INTERRUPT $interrupt] {
        SENSITIVITY LEVEL_HIGH
    }
}
