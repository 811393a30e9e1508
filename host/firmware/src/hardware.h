// The registers, and the coprocessor's instructions through each coupling.
#pragma once

#include <fulgurite/cluster.h>
#include <fulgurite/layouts/riscv.h>
#include <stdbool.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define UNLIKELY(condition) __builtin_expect((condition) != 0, 0)
#define REGISTER(offset) (((volatile uint32_t*)FG_RISCV_REGION_REGISTERS)[(offset) / 4])

typedef uint32_t __attribute__((may_alias)) word;

extern uint32_t fg_features;  // the register core_features

// Sets the core up, before any other call. Returns the end of the local memory that is free to use.
void* fg_init(void);

// To the console. It may after `start`, but not after `run`.
bool fg_host_may_write(void);

// Any of a cluster's locks. One core alone needs none.
static inline void fg_take_lock(unsigned lock) {
  if (fg_cluster_cores) fg_sleep_on(FG_CLUSTER_LOCK + 4 * lock);
}

static inline void fg_free_lock(unsigned lock) {
  __asm__ volatile("" : : : "memory");
  if (fg_cluster_cores) FG_EVENT_REGISTER(FG_CLUSTER_UNLOCK) = lock;
}

// In between, no other task and no other core is in the library's own state. The two nest.
void fg_enter(void);
void fg_leave(void);

enum { kUnits = 16, kUnitsWithWaitBit = 8 };

// In a command's `wait`. Bit 0 stands for all of the upper units.
static inline uint32_t wait_bit(unsigned unit) { return unit < kUnitsWithWaitBit ? 1U << unit : 1; }

static inline bool has_coupling(fg_coupling coupling) {
  const uint32_t couplings = FG_FIELD(fg_features, FG_RISCV_CORE_FEATURES_COUPLINGS);
  return (unsigned)coupling <= FG_DMA && (couplings << 1 >> coupling & 1);
}

// Nonzero for an address that is no word's, or that FG_DMA would need in local memory.
ALWAYS_INLINE uintptr_t out_of_reach(fg_coupling coupling, const void* data) {
  if (coupling != FG_DMA) return (uintptr_t)data & 3;
  return ((uintptr_t)data ^ FG_RISCV_REGION_MEMORY) & ~(uintptr_t)(FG_RISCV_REGION_MEMORY - 4);
}

#define FUNCTION(operation, argument) (FG_RISCV_OPERATION_##operation | (argument) << 4)
#define MAPPED(function) ((volatile uint32_t*)FG_RISCV_REGION_COPROCESSOR + 2 * (function))

// Macros, because the function must be a constant of the instruction.
#define CUSTOM(function, first, second)                                                   \
  __extension__({                                                                         \
    uint32_t result_;                                                                     \
    __asm__ volatile(".insn r 0x0b, %3, %4, %0, %z1, %z2"                                 \
                     : "=r"(result_)                                                      \
                     : "rJ"(first), "rJ"(second), "i"((function)&7), "i"((function) >> 3) \
                     : "memory");                                                         \
    result_;                                                                              \
  })

#define SEND(coupling, function, first, second)                                                  \
  ((coupling) == FG_MMIO ? (void)(MAPPED(function)[0] = (first), MAPPED(function)[1] = (second)) \
                         : (void)CUSTOM(function, first, second))
#define TELL(coupling, function) \
  ((coupling) == FG_MMIO ? (void)(MAPPED(function)[1] = 0) : (void)CUSTOM(function, 0, 0))
#define ASK(coupling, function) \
  ((coupling) == FG_MMIO ? MAPPED(function)[0] : CUSTOM(function, 0, 0))
