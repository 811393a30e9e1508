// What the parts of the AES library say to each other.
#pragma once

#include <fulgurite/layouts/riscv.h>

#define SHORT_BYTES 256  // the most that one turn at the coprocessor returns through registers
#define LONG_BYTES 2048  // the most that FG_DMA stores by itself in one turn
#define TICKET_OFFSET 12
#define REFUSAL (-1)

#ifndef __ASSEMBLER__
#include <fulgurite/aes.h>

#include "hardware.h"

enum { kBlockBytes = 16 };
_Static_assert(offsetof(fg_aes, ticket) == TICKET_OFFSET, "aes_short.S reads the ticket");
_Static_assert(FG_BAD_ARGUMENT == REFUSAL, "aes_short.S returns it");

typedef struct __attribute__((may_alias)) {
  word at[4];
} Block;

static inline size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

// For a key that fg_aes_init cannot hand straight to the coprocessor.
int fg_aes_init_otherwise(fg_aes* ctx, const uint8_t* key, size_t key_bytes, fg_coupling coupling);
void fg_aes_init_software(fg_aes* ctx);  // whose schedule starts with the key
void fg_aes_wipe_hardware(const fg_aes* ctx);

// Opens a job, with the context's key in the coprocessor. Interrupts must be held off.
void fg_aes_take_turn(const fg_aes* ctx);

// All that a context may point to: those in aes_short.S, which have twins.
typedef int Entry(fg_aes* ctx, const void* in, void* out, size_t bytes);
Entry fg_aes_refuse, fg_aes_encrypt_software, fg_aes_decrypt_software;
Entry fg_aes_encrypt_mapped, fg_aes_decrypt_mapped;
Entry fg_aes_encrypt_registers, fg_aes_decrypt_registers;
Entry fg_aes_encrypt_addresses, fg_aes_decrypt_addresses;

int fg_aes_in_software(fg_aes* ctx, const word* in, word* out, size_t bytes, bool decrypt);

// Everything that a short call leaves: errors, odd buffers, a missing key, and long messages.
int fg_aes_in_pieces(fg_aes* ctx, const char* in, char* out, size_t bytes, bool decrypt);

// Runs a function that needs words in local memory on buffers of any other kind.
int fg_aes_through_stack(fg_aes* ctx, const void* in, void* out, size_t bytes,
                         fg_aes_function function);

// Whole blocks of XTS or CTR by FG_DMA. `seed` is the first mask or counter, and is left at the
// next. A counter wraps in its last four bytes.
void fg_aes_from_seed(const fg_aes* ctx, unsigned job, Block* seed, const char* in, char* out,
                      size_t bytes);

// Empties the cache of old bytes while the coprocessor stores the new ones, and waits for it. That
// is one statement, so that no load can bring a line back too early.
ALWAYS_INLINE void await_stores(void) {
  __asm__ volatile(".word 0x500f; .insn r 0x0b, %0, 0, zero, zero, zero"
                   :
                   : "i"(FUNCTION(WAIT, 0))
                   : "memory");
}

// GHASH of two strings, each padded to whole blocks, and then of their lengths.
void fg_ghash(const void* hash_key, const void* first, size_t first_bytes, const void* second,
              size_t second_bytes, void* digest);

static inline bool hardware_takes(size_t key_bytes, fg_coupling coupling) {
  const uint32_t longest = FG_FIELD(fg_features, FG_RISCV_CORE_FEATURES_AES);
  return key_bytes % 8 == 0 && key_bytes / 8 - 2 < longest && has_coupling(coupling);
}
#endif
