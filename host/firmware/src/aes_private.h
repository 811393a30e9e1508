// What the parts of the AES library say to each other.
#pragma once

#include <fulgurite/layouts/riscv.h>

#define SHORT_BYTES 256  // the most that one turn at the coprocessor returns through registers
#define TICKET_OFFSET 12

#ifndef __ASSEMBLER__
#include <fulgurite/aes.h>

#include "hardware.h"

enum { kBlockBytes = 16 };
_Static_assert(offsetof(fg_aes, ticket) == TICKET_OFFSET, "aes_short.S reads the ticket");

// For a key that fg_aes_init cannot hand straight to the coprocessor.
int fg_aes_init_otherwise(fg_aes* ctx, const uint8_t* key, size_t key_bytes, fg_coupling coupling);
void fg_aes_init_software(fg_aes* ctx);  // whose schedule starts with the key
void fg_aes_wipe_hardware(const fg_aes* ctx);

int fg_aes_encrypt_registers(fg_aes* ctx, const void* in, void* out, size_t bytes);
int fg_aes_decrypt_registers(fg_aes* ctx, const void* in, void* out, size_t bytes);
int fg_aes_encrypt_addresses(fg_aes* ctx, const void* in, void* out, size_t bytes);
int fg_aes_decrypt_addresses(fg_aes* ctx, const void* in, void* out, size_t bytes);

// Everything that a short call leaves: errors, odd buffers, a missing key, and long messages.
int fg_aes_in_pieces(fg_aes* ctx, const char* in, char* out, size_t bytes, bool decrypt);

// Runs a function that needs words in local memory on buffers of any other kind.
int fg_aes_through_stack(fg_aes* ctx, const void* in, void* out, size_t bytes,
                         fg_aes_function function);

// GHASH of two strings, each padded to whole blocks, and then of their lengths.
void fg_ghash(const void* hash_key, const void* first, size_t first_bytes, const void* second,
              size_t second_bytes, void* digest);

static inline bool hardware_takes(size_t key_bytes, fg_coupling coupling) {
  const uint32_t longest = FG_FIELD(fg_features, FG_RISCV_CORE_FEATURES_AES);
  return key_bytes % 8 == 0 && key_bytes / 8 - 2 < longest && has_coupling(coupling);
}
#endif
