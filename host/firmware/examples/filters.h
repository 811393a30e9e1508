// Four filters of four channels, with 16-bit weights, as the convolution engine stores them.
#pragma once

#include <stdint.h>

enum { kLanes = 4, kScaleRows = 4 };

// A row of the weight RAM: offset-binary nibbles, or what makes up for the offset.
typedef union {
  uint8_t tap[kLanes][2][4][kLanes / 2];  // filter, group, nibble from the top, channel
  uint64_t scales[kLanes][2];
} FilterRow;

// From `weights` [filter][channel][tap] to `taps` + kScaleRows rows, which must be zero before.
static void pack_filters(FilterRow* rows, const int16_t* weights, int taps, int shift) {
  for (int filter = 0; filter < kLanes; ++filter) {
    int64_t sum = 0;
    for (int tap = 0; tap < taps; ++tap) {
      for (int pair = 0; pair < kLanes / 2; ++pair) {
        const int at = (filter * kLanes + 2 * pair) * taps + tap;
        const int even = weights[at], odd = weights[at + taps];
        sum += even + odd;
        for (int nibble = 0, low = 12; nibble < 4; ++nibble, low -= 4) {
          rows[tap].tap[filter][0][nibble][pair] =
              ((even + 0x8000) >> low & 15) | ((odd + 0x8000) >> low & 15) << 4;
        }
      }
    }
    rows[taps].scales[filter][0] = (uint64_t)shift << 56 | (uint64_t)(-0x8000 * sum) << 8 >> 8;
  }
}
