// A short tour of the hardware: each coupling that there is, the timer, and a command list.
//
// Argument 0 holds 32 bytes of key and then 304 of message. Argument 1 takes a Result for each
// coupling, which stays zero where the overlay has no coprocessor, and then a copy of the message.
#include <fulgurite/aes.h>
#include <fulgurite/keccak.h>
#include <fulgurite/layouts/dma.h>
#include <fulgurite/overlay.h>
#include <stdio.h>
#include <string.h>

enum { kKeyBytes = 32, kBytes = 304 };  // long enough for FG_DMA to store its own results

typedef struct {
  uint8_t encrypted[3][kBytes], decrypted[3][48];  // for each size of key
  uint8_t ctr[kBytes], xts[kBytes], xts_decrypted[48];
  uint8_t digest[32];
} Result;

static _Alignas(8) uint8_t key[kKeyBytes], message[kBytes], work[kBytes + 4];
static volatile int ticks;

static fg_frame* tick(fg_frame* interrupted) {
  ++ticks;
  fg_set_timer(1000);
  return interrupted;
}

static void use(fg_coupling coupling, Result* result) {
  for (int size = 0; size < 3; ++size) {
    uint8_t* const out = work + 4 * (size % 2);
    fg_aes aes;
    fg_aes_init(&aes, key, 16 + 8 * size, coupling);
    fg_aes_encrypt(&aes, message, out, kBytes);
    memcpy(result->encrypted[size], out, kBytes);
    fg_aes_decrypt(&aes, out, out, sizeof *result->decrypted);
    memcpy(result->decrypted[size], out, sizeof *result->decrypted);
  }
}

// The message starts with its own counter and tweak.
static void use_modes(fg_coupling coupling, Result* result) {
  fg_xts xts;
  uint8_t counter[16];
  fg_xts_init(&xts, key, kKeyBytes, coupling);
  fg_aes_ctr(&xts.data, memcpy(counter, message, sizeof counter), message, work + 4, kBytes);
  memcpy(result->ctr, work + 4, kBytes);
  fg_xts_encrypt(&xts, message, message, work, kBytes);
  memcpy(result->xts, work, kBytes);
  fg_xts_decrypt(&xts, message, work, result->xts_decrypted, sizeof result->xts_decrypted);
}

int main(void) {
  const uint8_t* in = fg_argument(0).data;
  Result* results = fg_argument(1).data;
  memcpy(key, in, kKeyBytes);
  memcpy(message, in + kKeyBytes, kBytes);
  fg_on_timer(tick);
  fg_set_timer(1000);

  const int has_aes = fg_parameter("core_aes_stages"), has_keccak = fg_parameter("core_keccak");
  for (fg_coupling coupling = FG_MMIO; coupling <= FG_DMA; ++coupling, ++results) {
    if (has_aes) use(coupling, results), use_modes(coupling, results);
    if (has_keccak) fg_sha3(message, kBytes, results->digest, 256, coupling);
  }

  fg_list list;
  fg_list_init(&list, 1);
  fg_list_add(&list, FG_DMA_COPY(.source = (uintptr_t)(in + kKeyBytes),
                                 .destination = (uintptr_t)results, .row_bytes = kBytes));
  const int fault = fg_list_run(&list);
  printf("the timer ticked %d times\n", ticks);
  return fault;
}
