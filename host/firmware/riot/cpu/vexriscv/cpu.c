// Start-up, and the ways in which RIOT ends. Its threads and traps are those of riscv_common.
#include "cpu.h"

#include <stdio.h>

#include "hardware.h"
#include "kernel_init.h"
#include "periph/init.h"
#include "periph/pm.h"
#include "sched.h"

enum { kAborted = 134 };

void cpu_init(void) {
  fg_init();
  // RIOT enables the overlay's interrupt, and has no handler for it. It is only to end a `wfi`.
  clear_csr(0xbc0, 1);
  riscv_irq_init();
  irq_disable();
  write_csr(mie, MIP_MTIP);
  set_csr(0xbc0, 1);
  // Interrupts use the stack of start-up, so the first must leave start-up for good.
  sched_context_switch_request = 1;
  early_init();
  periph_init();
}

static _Noreturn void end(unsigned offset, uint32_t value) {
  irq_disable();
  REGISTER(offset) = value;
  for (;;) pm_set_lowest();
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name
_Noreturn void __wrap__exit(int code) {
  fflush(stdout);
  end(FG_RISCV_EXIT_CODE, code);
}

// The host raises TrapError for an exception, as it does without RIOT.
#undef panic_arch
_Noreturn void panic_arch(void) {
  const uint32_t cause = read_csr(mcause);
  if (!irq_is_in() || cause & MCAUSE_INT) end(FG_RISCV_EXIT_CODE, kAborted);
  REGISTER(FG_RISCV_TRAP_PC) = read_csr(mepc);
  REGISTER(FG_RISCV_TRAP_VALUE) = read_csr(mtval);
  end(FG_RISCV_TRAP_CAUSE, cause);
}

void pm_set_lowest(void) { __asm__ volatile("wfi"); }

void pm_off(void) { __wrap__exit(0); }

// Only the host can load the program again.
void pm_reboot(void) { __wrap__exit(1); }
