// On the `full` overlay: decrypts an image, convolves it, hashes the result and transforms it.
//
// It is one command list, during which the core sleeps. No plaintext reaches DDR but the results.
//
//   argument 0   32x32 pixels of four int16 channels from 0 to 255; each row is an XTS sector
//   argument 1   int16 weights [4 filters][4 channels][3][3]
//   argument 2   takes the SHA3-256 of the filtered image
//   argument 3   takes the NTT of its 1,024 pixels, each a 64-bit number, modulo kPrime
//   keys         the XTS data key, then the tweak key
#include <fulgurite/layouts/aes.h>
#include <fulgurite/layouts/conv.h>
#include <fulgurite/layouts/dma.h>
#include <fulgurite/layouts/keccak.h>
#include <fulgurite/layouts/ntt.h>
#include <fulgurite/overlay.h>
#include <stdio.h>

#include "filters.h"

enum { kSide = 32, kTaps = 9, kShift = 4, kLogDegree = 10 };
enum { kRowBytes = 8 * kSide, kImageBytes = kRowBytes * kSide, kDigestBytes = 32 };
enum { kImageAt = 0, kResultAt = kImageBytes, kWeightsAt = 1 << 20 };  // on chip

static const uint64_t kPrime = 0xfffffffffffc001,
                      kRoot = 0x135f272ec0dc2;  // the least of order 2,048

typedef int16_t Weights[kLanes][kLanes][kTaps];
typedef FilterRow Filters[kTaps + kScaleRows];

static uint64_t plus(uint64_t a, uint64_t b) { return a + b >= kPrime ? a + b - kPrime : a + b; }

static uint64_t times(uint64_t a, uint64_t b) {
  uint64_t product = 0;
  for (; b != 0; b >>= 1, a = plus(a, a)) product = plus(product, b & 1 ? a : 0);
  return product;
}

// The engine makes its twiddles from these, in Montgomery's form.
static fg_event tabulate(fg_list* list, uint64_t one) {
  uint64_t lane_root = kRoot;
  for (int power = fg_parameter("bfus"); power < 1 << kLogDegree; power *= 2) {
    lane_root = times(lane_root, lane_root);
  }
  return fg_list_add(
      list, FG_NTT_TABULATE(.log_degree = kLogDegree, .modulus = kPrime, .one = one,
                            .root = times(kRoot, one), .lane_root = times(lane_root, one)));
}

static fg_event decrypt_and_convolve(fg_list* list, const void* image, Filters* filters) {
  fg_list_add(list, FG_DMA_COPY(.source = (uintptr_t)filters, .row_bytes = sizeof *filters,
                                .destination = kWeightsAt, .destination_local = 1));
  const fg_event decrypted =
      fg_list_add(list, FG_AES_XTS(.decrypt = 1, .key_slot = 0, .tweak_slot = 1,
                                   .source = (uintptr_t)image, .destination = kImageAt,
                                   .destination_local = 1, .rows = kSide, .row_bytes = kRowBytes,
                                   .source_stride = kRowBytes, .destination_stride = kRowBytes));
  return fg_list_add(
      list,
      FG_CONV_CONVOLVE(.window_height = 3, .window_width = 3, .stride = 1, .top = 0xffff,
                       .left = 0xffff, .source = (kImageAt / 8 - kSide) & 0x1ffff,
                       .source_row_pitch = kSide, .source_height = kSide, .source_width = kSide,
                       .destination = kResultAt / 8, .destination_row_pitch = kSide,
                       .height = kSide, .width = kSide, .groups = 1, .taps = 0, .scales = kTaps,
                       .precision = 2, .output_groups = 1, .relu = 1),
      decrypted);
}

// A sweep multiplies by one, which reduces a pixel's low 60 bits on their way in.
static void transform(fg_list* list, fg_event convolved, uint64_t one, void* out) {
  const fg_event loaded =
      fg_list_add(list,
                  FG_NTT_SWEEP(.source = kResultAt, .source_local = 1, .row_bytes = kImageBytes,
                               .destination = kWeightsAt, .destination_local = 1,
                               .multiplies_line = 1, .scalar = one, .update = FG_NTT_UPDATE_RESULT,
                               .modulus = kPrime, .fill_modulus = kPrime),
                  convolved);
  const fg_event transformed =
      fg_list_add(list, FG_NTT_TRANSFORM(.log_degree = kLogDegree, .modulus = kPrime), loaded);
  fg_list_add(
      list,
      FG_NTT_SWEEP(.source_local = 1, .row_bytes = kImageBytes, .emits = 1, .scalar = one,
                   .destination = (uintptr_t)out, .modulus = kPrime, .fill_modulus = kPrime),
      transformed);
}

int main(void) {
  const size_t sizes[] = {kImageBytes, sizeof(Weights), kDigestBytes, kImageBytes};
  for (unsigned i = 0; i < 4; ++i) {
    if (fg_argument(i).bytes == sizes[i]) continue;
    printf("argument %u must have %zu bytes\n", i, sizes[i]);
    return FG_BAD_ARGUMENT;
  }
  fg_list list;
  Filters* filters = fg_shared(sizeof *filters);
  if (!filters || fg_list_init(&list, 8)) return FG_NO_ROOM;
  pack_filters(*filters, fg_argument(1).data, kTaps, kShift);

  const uint64_t one = (1ULL << 60) - kPrime;
  tabulate(&list, one);
  const fg_event convolved = decrypt_and_convolve(&list, fg_argument(0).data, filters);
  fg_list_add(&list,
              FG_KECCAK_SPONGE(.wide = 1, .rounds = 24, .rate = 136, .suffix = 0x06,
                               .source = kResultAt, .source_local = 1, .length = kImageBytes,
                               .destination = (uintptr_t)fg_argument(2).data,
                               .output_length = kDigestBytes),
              convolved);
  transform(&list, convolved, one, fg_argument(3).data);

  const uint32_t cycles = fg_cycles(), instructions = fg_instructions();
  const int fault = fg_list_run(&list);
  const unsigned taken = fg_cycles() - cycles, awake = fg_instructions() - instructions;
  printf("%u commands in %u cycles, during which the core ran %u instructions\n", list.count, taken,
         awake);
  return fault;
}
