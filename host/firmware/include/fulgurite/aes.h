// AES-128, -192 and -256 in ECB, CTR, XTS and GCM, through any coupling.
//
// Buffers may have any alignment. `out` may be `in`, but must not otherwise overlap it. Any task
// may use any context at any time: a context holds its key, and reloads it when it must.
#pragma once

#include "core.h"

typedef struct fg_aes fg_aes;
typedef int (*fg_aes_function)(fg_aes* ctx, const void* in, void* out, size_t bytes);

struct fg_aes {
  fg_coupling coupling;  // the one in use: FG_SOFTWARE if the hardware lacks what was asked for

  // The rest is the library's.
  fg_aes_function encrypt, decrypt;
  uint32_t ticket;  // names the key, as long as the program runs
  uint32_t key_words;
  uint32_t schedule[120];  // for hardware, only the key itself
};

int fg_aes_init(fg_aes* ctx, const uint8_t* key, size_t key_bytes, fg_coupling coupling);

// Zeroes the key, in the coprocessor too. Later calls with the context fail.
void fg_aes_wipe(fg_aes* ctx);

#define FG_INLINE static inline __attribute__((always_inline))

// The library's. A context's functions have a twin 2 KiB lower, in the other half of the
// direct-mapped instruction cache. This gives the one that does not evict its caller.
FG_INLINE fg_aes_function fg_aes_twin(fg_aes_function function) {
  intptr_t here;  // the low 12 bits of this address, with their sign
  __asm__ volatile(".option push; .option norelax; 1: addi %0, zero, %%lo(1b); .option pop"
                   : "=r"(here));
  return (fg_aes_function)((intptr_t)function + (here & -2048));
}

// ECB: a multiple of 16 bytes.
FG_INLINE int fg_aes_encrypt(fg_aes* ctx, const void* in, void* out, size_t bytes) {
  return fg_aes_twin(ctx->encrypt)(ctx, in, out, bytes);
}

FG_INLINE int fg_aes_decrypt(fg_aes* ctx, const void* in, void* out, size_t bytes) {
  return fg_aes_twin(ctx->decrypt)(ctx, in, out, bytes);
}

// Either direction, any length. The counter is big-endian, and is left at its next unused value.
int fg_aes_ctr(fg_aes* ctx, uint8_t counter[16], const void* in, void* out, size_t bytes);

typedef struct {
  fg_aes data, tweak;
  int halves_differ;
} fg_xts;

// 32 or 64 bytes: the data key, then the tweak key. Equal halves can only decrypt.
int fg_xts_init(fg_xts* ctx, const uint8_t* key, size_t key_bytes, fg_coupling coupling);
void fg_xts_wipe(fg_xts* ctx);

// One unit of 16 bytes to 16 MiB, with ciphertext stealing. `tweak` is its number, as 16 bytes
// in little-endian order: (uint64_t[2]){sector}.
int fg_xts_encrypt(fg_xts* ctx, const void* tweak, const void* in, void* out, size_t bytes);
int fg_xts_decrypt(fg_xts* ctx, const void* tweak, const void* in, void* out, size_t bytes);

typedef struct {
  fg_aes aes;
  uint32_t hash_key[4];
} fg_gcm;

// What a packet has beside its text. Never use a nonce twice under one key.
typedef struct {
  const void* nonce;
  size_t nonce_bytes;  // 12 as a rule, and at least 1
  const void* associated;
  size_t associated_bytes;
} fg_gcm_header;

int fg_gcm_init(fg_gcm* ctx, const uint8_t* key, size_t key_bytes, fg_coupling coupling);
void fg_gcm_wipe(fg_gcm* ctx);

// Any length. With no text, the tag is the GMAC of the associated data.
int fg_gcm_encrypt(fg_gcm* ctx, const fg_gcm_header* header, const void* in, void* out,
                   size_t bytes, uint8_t tag[16]);

// Checks the tag first. If that is wrong, it returns FG_BAD_TAG and leaves `out` as it was.
int fg_gcm_decrypt(fg_gcm* ctx, const fg_gcm_header* header, const void* in, void* out,
                   size_t bytes, const uint8_t tag[16]);
