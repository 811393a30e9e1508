// On the `cluster` overlay: the cycles that it takes cores to work together, with warm caches.
#include <fulgurite/cluster.h>
#include <fulgurite/layouts/dma.h>
#include <stdio.h>

enum { kWarmUp = 2, kRepeats = 64 };

// Gives the longest of its runs.
#define LONGEST(statement)                                              \
  __extension__({                                                       \
    uint32_t longest = 0;                                               \
    _Pragma("GCC unroll 1") for (int i = -kWarmUp; i < kRepeats; ++i) { \
      const uint32_t start = fg_cycles();                               \
      statement;                                                        \
      const uint32_t taken = fg_cycles() - start;                       \
      longest = i <= 0 || taken > longest ? taken : longest;            \
    }                                                                   \
    longest;                                                            \
  })

static volatile uint32_t* const local = (void*)FG_SCRATCHPAD;
static volatile uint32_t shared[FG_MOST_CORES];

static void nothing(void* unused) { (void)unused; }

static void meet(void* times) { ((uint32_t*)times)[fg_core()] = LONGEST(fg_barrier()); }

static void share_and_meet(void* times) {
  const unsigned core = fg_core();
  ((uint32_t*)times)[core] = LONGEST((shared[core] += 1, fg_barrier()));
}

static unsigned slowest_core(void (*work)(void*)) {
  uint32_t times[FG_MOST_CORES] = {0}, longest = 0;
  fg_parallel(work, times);
  for (int core = 0; core < FG_MOST_CORES; ++core)
    longest = times[core] > longest ? times[core] : longest;
  return longest;
}

static void copy(void) {
  fg_wait(fg_queue(FG_DMA_COPY(.source_local = 1, .destination_local = 1, .row_bytes = 16)));
}

int main(void) {
  printf("barrier: %u\n", slowest_core(meet));
  printf("shared barrier: %u\n", slowest_core(share_and_meet));
  printf("parallel: %u\n", (unsigned)LONGEST(fg_parallel(nothing, NULL)));
  printf("lock: %u\n", (unsigned)LONGEST((fg_lock(0), fg_unlock(0))));
  printf("load: %u\n", (unsigned)LONGEST(__asm__ volatile("mv zero, %0" : : "r"(*local))));
  printf("command: %u\n", (unsigned)LONGEST(copy()));
  return 0;
}
