// Comes before each source of RIOT's riscv_common.
#pragma once

#define MODULE_PERIPH_CORETIMER      // it is to call timer_isr, though we have no CLINT
#undef DEVELHELP                     // or it would print a line at each switch of threads
#define panic_arch riscv_panic_arch  // cpu.c has ours
