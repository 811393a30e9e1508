// On the `cluster` overlay: each way in which cores work together, and with the engines.
//
// Each core adds 1 to its share of some bytes, has the engine encrypt them, and adds up the words.
// The cores then pass their sums round, and print them in turn.
//
//   argument 0   blocks of 16 bytes, which are replaced
//   argument 1   two bytes: how many cores to use, and 0 if the overlay has no AES
//   keys         an AES key
#include <fulgurite/cluster.h>
#include <fulgurite/layouts/aes.h>
#include <fulgurite/layouts/dma.h>
#include <stdio.h>

enum { kBlockBytes = 16, kRounds = 3, kTotalLock = 0 };

static bool encrypts;
static uint32_t total, passed[FG_MOST_CORES];

static void encrypt_blocks(size_t first, size_t end, void* data) {
  const size_t offset = first * kBlockBytes, bytes = (end - first) * kBlockBytes;
  uint8_t* local = (uint8_t*)FG_SCRATCHPAD + offset;
  uint16_t* own = (uint16_t*)data + offset / 2;
  fg_wait(fg_queue(FG_DMA_COPY(.source = (uintptr_t)own, .destination = offset,
                               .destination_local = 1, .row_bytes = bytes)));
  for (size_t i = 0; i < bytes; ++i) local[i] += 1;
  if (encrypts) {
    fg_wait(fg_queue(FG_AES_ECB(.source = offset, .source_local = 1, .destination = offset,
                                .destination_local = 1, .row_bytes = bytes)));
  }

  for (size_t i = 0; i < bytes / 2; ++i) own[i] = ((volatile uint16_t*)local)[i];
  uint32_t sum = 0;
  for (size_t i = 0; i < bytes / 4; ++i) sum += ((volatile uint32_t*)local)[i];
  fg_lock(kTotalLock);
  total += sum;
  fg_unlock(kTotalLock);
}

static void pass_round(void* unused) {
  (void)unused;
  const unsigned core = fg_core(), cores = fg_cores();
  uint32_t value = total + core;
  for (int round = 0; round < kRounds; ++round) {
    passed[core] = value;
    fg_barrier();
    value = 3 * value + passed[(core + 1) % cores];
    fg_barrier();
  }
  if (core > 0) fg_await(core - 1);
  printf("%u\n", (unsigned)value);
  if (core + 1 < cores) fg_signal(core + 1);
}

int main(void) {
  const fg_buffer data = fg_argument(0);
  const uint8_t* choices = fg_argument(1).data;
  if (fg_argument(1).bytes != 2 || fg_use_cores(choices[0])) return FG_BAD_ARGUMENT;
  encrypts = choices[1];
  fg_parallel_for(data.bytes / kBlockBytes, encrypt_blocks, data.data);
  fg_parallel(pass_round, NULL);
  return 0;
}
