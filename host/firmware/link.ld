/* Local memory. The stack comes first, so that its overflow is an access fault and not damage. */
ENTRY(_start)

SECTIONS {
  . = 0x00080000;
  .stack (NOLOAD) : { . += DEFINED(fg_stack_bytes) ? fg_stack_bytes : 16K; }
  fg_stack_top = .;

  /* The short AES calls start at a multiple of 4 KiB, so they come first. */
  .text : { *(.text.hot.*) KEEP(*(.text.start)) *(.text .text.*) }
  .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
  .init_array : ALIGN(4) {
    __preinit_array_start = .;
    KEEP(*(.preinit_array))
    __preinit_array_end = .;
    __init_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
    __init_array_end = .;
    __fini_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) .fini_array))
    __fini_array_end = .;
  }

  /* Thread-local variables, such as errno. The program uses this copy in place. */
  . = ALIGN(64);
  __tls_base = .;
  .tdata : { *(.tdata .tdata.*) }
  .tbss (NOLOAD) : { *(.tbss .tbss.*) }
  __tls_size = ADDR(.tbss) + SIZEOF(.tbss) - __tls_base;
  __tdata_source = __tls_base;
  __tdata_size = SIZEOF(.tdata);
  __tbss_offset = __tdata_size;
  __tbss_size = __tls_size - __tdata_size;
  . = __tls_base + __tls_size; /* linkers give .tbss no room */

  .data : { *(.data .data.* .sdata .sdata.* .got) }
  /* The hardware zeroes all memory after each program. */
  .bss (NOLOAD) : { *(.sbss .sbss.* .bss .bss.* .noinit COMMON) }
  fg_heap_start = ALIGN(16);

  /DISCARD/ : { *(.eh_frame .eh_frame_hdr) }
}
