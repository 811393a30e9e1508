// GHASH on the core, with no table and no branch on a secret. The multiplier's time is fixed.
//
// Blocks are big-endian numbers, whose top bit is the coefficient of x^0.
#include <string.h>

#include "aes_private.h"

typedef struct {
  uint64_t high, low;
} Element;

// An integer product of every fourth bit adds at most 8 ones, so no carry reaches the next.
static __attribute__((noinline)) uint64_t product32(uint32_t a, uint32_t b) {
  const uint32_t fourth = 0x11111111;
  uint64_t product = 0;
#pragma GCC unroll 4
  for (unsigned place = 0; place < 4; ++place) {
    uint64_t sum = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; ++i) {
      sum ^= (uint64_t)(a & fourth << i) * (b & fourth << (place - i) % 4);
    }
    product |= sum & 0x1111111111111111 << place;
  }
  return product;
}

// This and `times` halve by Karatsuba's rule.
static Element product64(uint64_t a, uint64_t b) {
  const uint64_t high = product32(a >> 32, b >> 32), low = product32(a, b);
  const uint64_t middle = product32(a ^ a >> 32, b ^ b >> 32) ^ high ^ low;
  return (Element){high ^ middle >> 32, low ^ middle << 32};
}

// Adds `excess` times x^128, which is x^7 + x^2 + x + 1.
static void fold(uint64_t excess, uint64_t* first, uint64_t* second) {
  *first ^= excess ^ excess >> 1 ^ excess >> 2 ^ excess >> 7;
  *second ^= excess << 63 ^ excess << 62 ^ excess << 57;
}

static Element times(Element a, const Element* b) {
  const Element high = product64(a.high, b->high), low = product64(a.low, b->low);
  const Element middle = product64(a.high ^ a.low, b->high ^ b->low);
  uint64_t z[4] = {high.high, high.low ^ middle.high ^ high.high ^ low.high,
                   low.high ^ middle.low ^ high.low ^ low.low, low.low};
  // The product has 255 bits, and x^0 belongs at the top.
  for (int i = 0; i < 3; ++i) z[i] = z[i] << 1 | z[i + 1] >> 63;
  fold(z[3] << 1, &z[1], &z[2]);
  fold(z[2], &z[0], &z[1]);
  return (Element){z[0], z[1]};
}

static Element load(const void* bytes, size_t count) {
  uint64_t halves[2] = {0};
  memcpy(halves, bytes, count);
  return (Element){__builtin_bswap64(halves[0]), __builtin_bswap64(halves[1])};
}

static Element step(Element sum, Element block, const Element* key) {
  return times((Element){sum.high ^ block.high, sum.low ^ block.low}, key);
}

static Element absorb(Element sum, const char* bytes, size_t count, const Element* key) {
  for (size_t piece; count != 0; count -= piece, bytes += piece) {
    piece = count < sizeof sum ? count : sizeof sum;
    sum = step(sum, load(bytes, piece), key);
  }
  return sum;
}

void fg_ghash(const void* hash_key, const void* first, size_t first_bytes, const void* second,
              size_t second_bytes, void* digest) {
  const Element key = load(hash_key, sizeof key);
  Element sum = absorb((Element){0}, first, first_bytes, &key);
  sum = absorb(sum, second, second_bytes, &key);
  sum = step(sum, (Element){8 * (uint64_t)first_bytes, 8 * (uint64_t)second_bytes}, &key);
  const uint64_t halves[2] = {__builtin_bswap64(sum.high), __builtin_bswap64(sum.low)};
  memcpy(digest, halves, sizeof halves);
}
