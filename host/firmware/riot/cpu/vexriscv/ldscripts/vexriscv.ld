/* Local memory holds everything, with the symbols that RIOT's start-up code and picolibc expect.
   The loader refuses a program that does not fit. */
ENTRY(_start)

SECTIONS {
  . = 0x00080000;
  /* For start-up and interrupts. It comes first, so that its overflow is an access fault. */
  .stack (NOLOAD) : { . += 4K; }
  _sp = .;

  .text : { *(.text.hot.*) KEEP(*(.init)) *(.text .text.*) }
  .rodata : { *(.rodata .rodata.*) KEEP(*(SORT(.roxfa.*))) }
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

  /* Each thread gets a copy of these, on its stack. */
  .tdata : ALIGN(8) { *(.tdata .tdata.*) }
  .tbss : ALIGN(8) { *(.tbss .tbss.* .tcommon) }
  __tdata_source = ADDR(.tdata);
  __tdata_size = SIZEOF(.tdata);
  __tbss_offset = ADDR(.tbss) - ADDR(.tdata);
  __tbss_size = SIZEOF(.tbss);
  __tls_size = __tbss_offset + __tbss_size;
  __tls_align = 8;

  .data : {
    KEEP(*(SORT(.xfa.*)))
    *(.data .data.*)
    __global_pointer$ = . + 0x800;
    *(.srodata .srodata.* .sdata .sdata.*)
  }
  .bss (NOLOAD) : { *(.sbss .sbss.* .bss .bss.* .noinit .noinit.* COMMON) }
  .heap (NOLOAD) : ALIGN(8) { _sheap = .; . += heap_bytes; _eheap = .; }

  /* Data is loaded in place and the hardware zeroes the rest, so start-up has neither to do. */
  _data_lma = _sp; _data = _sp; _edata = _sp; __bss_start = _sp; __bss_end = _sp;

  /DISCARD/ : { *(.eh_frame .eh_frame_hdr) }
}
