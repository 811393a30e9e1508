// Times short calls in an ordinary program, whose code and arrays lie wherever gaps push them.
//
// Argument 0 holds a key and a message. Argument 1 takes a Result for each coupling and length.
#include <fulgurite/aes.h>
#include <string.h>

#ifndef SHIFT
#define SHIFT 0  // 0 to 19 take the code, and the input, once round a cache
#endif

enum { kKeyBytes = 16, kLongest = 80, kCacheBytes = 4096 };

typedef struct {
  uint32_t cycles;
  uint8_t out[kLongest];
} Result;

#ifdef EVICTING  // which no linker can prevent
_Alignas(kCacheBytes) fg_aes aes;
_Alignas(kCacheBytes) uint8_t in[kLongest], out[kLongest];
#else
fg_aes aes;
uint8_t first_gap[200 * SHIFT];
uint8_t in[kCacheBytes];
uint8_t second_gap[SHIFT % 2 * 40 * SHIFT];
uint8_t out[kCacheBytes];

// Arrays lie in the order of their first use.
__attribute__((retain, used)) void code_gap(void) {
  __asm__ volatile(".fill %0, 4, 0x13"
                   :
                   : "i"(51 * SHIFT), "r"(&aes), "r"(first_gap), "r"(in), "r"(second_gap));
}
#endif

// The clock stops when the last byte of the result has been read.
__attribute__((noinline)) uint32_t timed(size_t bytes) {
  const uint32_t start = fg_cycles();
  fg_aes_encrypt(&aes, in, out, bytes);
  (void)((volatile uint8_t*)out)[bytes - 1];
  return fg_cycles() - start;
}

int main(void) {
  const uint8_t* given = fg_argument(0).data;
  Result* result = fg_argument(1).data;
  memcpy(in, given + kKeyBytes, kLongest);
  for (fg_coupling coupling = FG_MMIO; coupling <= FG_DMA; ++coupling) {
    fg_aes_init(&aes, given, kKeyBytes, coupling);
    for (size_t bytes = 16; bytes <= kLongest; bytes += 16, ++result) {
      memset(out, 0, kLongest);
      timed(bytes);
      timed(bytes);
      result->cycles = timed(bytes);
      memcpy(result->out, out, bytes);
    }
  }
}
