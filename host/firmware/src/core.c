#include "hardware.h"

enum { kTimerInterrupt = 1 << 7, kInterruptsOn = 1 << 3, kSharedAlignment = 64 };

// The loader leaves this in the last 256 bytes of local memory.
typedef struct {
  uint32_t count, host_may_write;
  fg_buffer shared, arguments[30];
} Boot;

uint32_t fg_features, fg_cluster_cores;
fg_frame* (*fg_timer_handler)(fg_frame*);
static Boot* boot;

void* fg_init(void) {
  fg_features = REGISTER(FG_RISCV_CORE_FEATURES);
  fg_cluster_cores = FG_FIELD(fg_features, FG_RISCV_CORE_FEATURES_CORES);
  const uint32_t kib = FG_FIELD(fg_features, FG_RISCV_CORE_FEATURES_MEMORY_KIB);
  boot = (Boot*)FG_RISCV_REGION_MEMORY + kib * (1024 / sizeof(Boot)) - 1;

  // VexRiscv's CSR 0xbc0 lets the overlay's interrupt through, and allows custom instructions.
  const uint32_t custom = has_coupling(FG_CFU) || has_coupling(FG_DMA);
  __asm__ volatile("csrw 0xbc0, %0" : : "r"(custom << 31 | 1));
  return boot;
}

unsigned fg_argument_count(void) { return boot->count; }

fg_buffer fg_argument(unsigned index) {
  return index < boot->count ? boot->arguments[index] : (fg_buffer){NULL, 0};
}

void* fg_shared(size_t bytes) {
  fg_enter();
  fg_buffer* left = &boot->shared;  // a multiple of the alignment
  char* data = bytes <= left->bytes ? left->data : NULL;
  if (data) {
    const size_t taken = (bytes + kSharedAlignment - 1) / kSharedAlignment * kSharedAlignment;
    *left = (fg_buffer){data + taken, left->bytes - taken};
  }
  fg_leave();
  return data;
}

void fg_on_timer(fg_frame* (*handler)(fg_frame*)) {
  fg_timer_handler = handler;
  __asm__ volatile("csrs mie, %0; csrs mstatus, %1"
                   :
                   : "r"(kTimerInterrupt), "r"(kInterruptsOn)
                   : "memory");
}

void fg_set_timer(uint32_t cycles) {
  REGISTER(FG_RISCV_TIMER) = cycles;
  (void)REGISTER(FG_RISCV_TIMER);  // the old interrupt is gone once the write has landed
}

bool fg_host_may_write(void) { return boot->host_may_write; }

int fg_console_read(void) {
  const uint32_t value = REGISTER(FG_RISCV_CONSOLE);
  return FG_FIELD(value, FG_RISCV_CONSOLE_RECEIVED) ? (uint8_t)value : -1;
}

void fg_console_interrupts(int on) {
  REGISTER(FG_RISCV_CONSOLE_INPUT) = (on != 0) << FG_RISCV_CONSOLE_INPUT_INTERRUPTS_LOW;
  (void)REGISTER(FG_RISCV_TIMER);
}
