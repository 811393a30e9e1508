// The core itself: its clock, its timer, and the buffers that it shares with the host.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Functions that can fail return 0, or one of these.
enum { FG_BAD_ARGUMENT = -1, FG_NO_ROOM = -2, FG_BAD_TAG = -3 };

typedef enum {
  FG_SOFTWARE,
  FG_MMIO,  // memory-mapped
  FG_CFU,   // custom instructions, with operands in registers
  FG_DMA,   // custom instructions, with addresses in registers
} fg_coupling;

// The clock's lower 32 bits, in one instruction. The difference of two is right up to 2^32 clocks.
static inline uint32_t fg_cycles(void) {
  uint32_t cycles;
  __asm__ volatile("csrr %0, mcycle" : "=r"(cycles) : : "memory");
  return cycles;
}

// The whole clock.
static inline uint64_t fg_cycles64(void) {
  for (;;) {
    uint32_t high, low, again;
    __asm__ volatile("csrr %0, mcycleh; csrr %1, mcycle; csrr %2, mcycleh"
                     : "=r"(high), "=r"(low), "=r"(again)
                     :
                     : "memory");
    if (high == again) return (uint64_t)high << 32 | low;
  }
}

// Instructions that have been completed, modulo 2^32.
static inline uint32_t fg_instructions(void) {
  uint32_t count;
  __asm__ volatile("csrr %0, minstret" : "=r"(count) : : "memory");
  return count;
}

// Empties the data cache, which sees no other master's writes. It takes about 130 clocks.
static inline void fg_flush_data_cache(void) { __asm__ volatile(".word 0x500f" : : : "memory"); }

// Memory in DDR. Its pointers are also the addresses that commands take.
typedef struct {
  void* data;
  size_t bytes;
} fg_buffer;

// The arrays that were passed to `run`. One beyond them is {NULL, 0}.
unsigned fg_argument_count(void);
fg_buffer fg_argument(unsigned index);

// Zeroed DDR at a multiple of 64, until the program ends. NULL once `shared_bytes` are used up.
void* fg_shared(size_t bytes);

// The oldest byte that the host has written to the console, or -1 if none waits.
int fg_console_read(void);

// With 1, the timer's handler is also called for as long as such a byte waits.
void fg_console_interrupts(int on);

// Holds off interrupts, until the result is given to fg_unmask. The two nest.
static inline uint32_t fg_mask(void) {
  uint32_t status;
  __asm__ volatile("csrrci %0, mstatus, 8" : "=r"(status) : : "memory");
  return status;
}

// An interrupt that is due needs two clocks to get in before the next fg_mask.
static inline void fg_unmask(uint32_t status) {
  __asm__ volatile("csrw mstatus, %0; nop; nop" : : "r"(status) : "memory");
}

// An interrupted program, on its own stack: x[0] is its pc, and x[2] and x[4] are unused.
typedef struct {
  _Alignas(16) uint32_t x[32];
} fg_frame;

// Has the timer call `handler`, which must set the timer again. It returns the frame to go on
// with, and so can switch tasks.
void fg_on_timer(fg_frame* (*handler)(fg_frame* interrupted));

// The timer interrupts after this many clocks; with 0, never.
void fg_set_timer(uint32_t cycles);
