// On the `cluster` overlay: a 5x5 convolution and AES-128-XTS on one core, on all, and on their
// engines. Each takes its data from the scratchpad and leaves its results there.
//
//   argument 0   20x20 pixels of four int16 channels
//   argument 1   int16 weights [4 filters][4 channels][5][5]
//   argument 2   16 sectors of 512 bytes
//   argument 3   the XTS key: 32 bytes, which the key slots hold too
//   argument 4   takes the 16x16 filtered pixels and then the encrypted sectors, once for each way
#include <fulgurite/aes.h>
#include <fulgurite/cluster.h>
#include <fulgurite/layouts/aes.h>
#include <fulgurite/layouts/conv.h>
#include <fulgurite/layouts/dma.h>
#include <stdio.h>
#include <string.h>

#include "filters.h"

enum { kWindow = 5, kTaps = kWindow * kWindow, kSide = 16, kInSide = kSide + kWindow - 1 };
enum { kShift = 8, kSectors = 16, kSectorBytes = 512, kWeightsAt = 1 << 20 };

typedef union {
  int16_t channel[kLanes];
  int32_t pair[kLanes / 2];  // half the loads
} Pixel;

typedef struct {
  Pixel filtered[kSide][kSide];
  uint8_t encrypted[kSectors][kSectorBytes];
} Results;

static struct {
  Pixel image[kInSide][kInSide];
  uint8_t sectors[kSectors][kSectorBytes];
  Results results;
}* const local = (void*)FG_SCRATCHPAD;

static int16_t weights[kTaps][kLanes][kLanes];  // tap, channel, filter
static fg_xts xts;

static void filter_pixel(size_t y, size_t x) {
  int32_t sums[kLanes] = {0};
  for (int row = 0; row < kWindow; ++row) {
    for (int column = 0; column < kWindow; ++column) {
      const Pixel* pixel = &local->image[y + row][x + column];
      const int32_t low = pixel->pair[0], high = pixel->pair[1];
      const int32_t channels[kLanes] = {(int16_t)low, low >> 16, (int16_t)high, high >> 16};
#pragma GCC unroll 16
      for (int i = 0; i < kLanes * kLanes; ++i) {
        sums[i % kLanes] +=
            channels[i / kLanes] * weights[row * kWindow + column][i / kLanes][i % kLanes];
      }
    }
  }
  for (int filter = 0; filter < kLanes; ++filter) {
    local->results.filtered[y][x].channel[filter] =
        (int16_t)((sums[filter] + (1 << kShift >> 1)) >> kShift);
  }
}

static void filter_rows(size_t first, size_t end, void* unused) {
  (void)unused;
  for (size_t y = first; y < end; ++y) {
    for (size_t x = 0; x < kSide; ++x) filter_pixel(y, x);
  }
}

static void encrypt_sectors(size_t first, size_t end, void* unused) {
  (void)unused;
  for (size_t sector = first; sector < end; ++sector) {
    fg_xts_encrypt(&xts, (uint64_t[2]){sector}, local->sectors[sector],
                   local->results.encrypted[sector], kSectorBytes);
  }
}

static void filter_on_cores(void) { fg_parallel_for(kSide, filter_rows, NULL); }
static void encrypt_on_cores(void) { fg_parallel_for(kSectors, encrypt_sectors, NULL); }

static void filter_on_engine(void) {
  fg_wait(fg_queue(
      FG_CONV_CONVOLVE(.window_height = kWindow, .window_width = kWindow, .stride = 1,
                       .source = fg_local(local->image) / sizeof(Pixel),
                       .source_row_pitch = kInSide, .source_height = kInSide,
                       .source_width = kInSide,
                       .destination = fg_local(local->results.filtered) / sizeof(Pixel),
                       .destination_row_pitch = kSide, .height = kSide, .width = kSide, .groups = 1,
                       .taps = 0, .scales = kTaps, .precision = 2, .output_groups = 1)));
}

static void encrypt_on_engine(void) {
  fg_wait(fg_queue(FG_AES_XTS(.key_slot = 0, .tweak_slot = 1, .source = fg_local(local->sectors),
                              .source_local = 1, .destination = fg_local(local->results.encrypted),
                              .destination_local = 1, .rows = kSectors, .row_bytes = kSectorBytes,
                              .source_stride = kSectorBytes, .destination_stride = kSectorBytes)));
}

static void copy_in(uint32_t to, const void* from, size_t bytes) {
  fg_queue(FG_DMA_COPY(.source = (uintptr_t)from, .destination = to, .destination_local = 1,
                       .row_bytes = bytes));
}

static void time_way(const char* name, void (*filter)(void), void (*encrypt)(void), Results* out) {
  const uint32_t start = fg_cycles();
  filter();
  const uint32_t filtered = fg_cycles();
  encrypt();
  const uint32_t encrypted = fg_cycles();
  printf("%s: %u and %u cycles\n", name, (unsigned)(filtered - start),
         (unsigned)(encrypted - filtered));

  fg_wait(fg_queue(FG_DMA_COPY(.source = fg_local(&local->results), .source_local = 1,
                               .destination = (uintptr_t)out, .row_bytes = sizeof *out)));
  memset(&local->results, 0, sizeof local->results);
}

int main(void) {
  const size_t sizes[] = {sizeof local->image, sizeof weights, sizeof local->sectors, 32,
                          3 * sizeof(Results)};
  for (unsigned i = 0; i < 5; ++i) {
    if (fg_argument(i).bytes != sizes[i]) return FG_BAD_ARGUMENT;
  }
  const int16_t* given = fg_argument(1).data;
  for (int i = 0; i < kLanes * kLanes * kTaps; ++i) {
    weights[i % kTaps][i / kTaps % kLanes][i / kTaps / kLanes] = given[i];
  }
  const size_t filter_bytes = (kTaps + kScaleRows) * sizeof(FilterRow);
  FilterRow* filters = fg_shared(filter_bytes);
  if (!filters || fg_xts_init(&xts, fg_argument(3).data, 32, FG_SOFTWARE)) return FG_NO_ROOM;
  pack_filters(filters, given, kTaps, kShift);
  copy_in(kWeightsAt, filters, filter_bytes);
  copy_in(fg_local(local->image), fg_argument(0).data, sizeof local->image);
  copy_in(fg_local(local->sectors), fg_argument(2).data, sizeof local->sectors);
  fg_wait_all();

  Results* out = fg_argument(4).data;
  const unsigned cores = fg_cores();
  fg_use_cores(1);
  time_way("one core", filter_on_cores, encrypt_on_cores, &out[0]);
  time_way("engine", filter_on_engine, encrypt_on_engine, &out[1]);
  fg_use_cores(cores);
  time_way("all cores", filter_on_cores, encrypt_on_cores, &out[2]);
  return 0;
}
