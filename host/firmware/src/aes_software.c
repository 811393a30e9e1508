// AES on two blocks at once, bitsliced: no address and no branch depends on the key or the data.
//
// In each of the eight planes, row r is byte r, and in it column c of block b is bit 2c + b.
#include "aes_private.h"
#include "aes_sbox.h"

ALWAYS_INLINE uint32_t rotate_right(uint32_t w, int bits) { return w >> bits | w << (32 - bits); }

// From the blocks' columns, interleaved, to planes, and back.
static void transpose(uint32_t* words) {
  UNROLLED for (int distance = 1; distance < kPlanes; distance *= 2) {
    const uint32_t mask = UINT32_MAX / ((1U << distance) + 1);
    UNROLLED for (int i = 0; i < kPlanes; ++i) {
      if (i & distance) continue;
      const uint32_t changed = (words[i] >> distance ^ words[i + distance]) & mask;
      words[i] ^= changed << distance;
      words[i + distance] ^= changed;
    }
  }
}

// Rows 1 and 3 turn by one column. Then two rows turn by two: the inverse takes 1 in place of 3.
ALWAYS_INLINE void shift_rows(uint32_t* planes, bool inverse) {
  UNROLLED for (int p = 0; p < kPlanes; ++p) {
    uint32_t w = planes[p];
    w = (w & 0x00ff00ff) | (w >> 2 & 0x3f003f00) | (w << 6 & 0xc000c000);
    const uint32_t changed = (w >> 4 ^ w) & (inverse ? 0x000f0f00 : 0x0f0f0000);
    planes[p] = w ^ changed ^ changed << 4;
  }
}

ALWAYS_INLINE void xtimes(uint32_t* planes) {
  const uint32_t top = planes[kPlanes - 1];
  UNROLLED for (int p = kPlanes - 1; p > 0; --p) {
    planes[p] = planes[p - 1] ^ (0x1b >> p & 1 ? top : 0);
  }
  planes[0] = top;
}

ALWAYS_INLINE void mix_columns(uint32_t* planes) {
  uint32_t pairs[kPlanes];  // each row, added to the next
  UNROLLED for (int p = 0; p < kPlanes; ++p) {
    const uint32_t next = rotate_right(planes[p], 8);
    pairs[p] = planes[p] ^ next;
    planes[p] = next ^ rotate_right(pairs[p], 16);
  }
  xtimes(pairs);
  UNROLLED for (int p = 0; p < kPlanes; ++p) planes[p] ^= pairs[p];
}

// The inverse polynomial is MixColumns' own, times 4x^2 + 5.
ALWAYS_INLINE void inv_mix_columns(uint32_t* planes) {
  uint32_t pairs[kPlanes];
  UNROLLED for (int p = 0; p < kPlanes; ++p) pairs[p] = planes[p] ^ rotate_right(planes[p], 16);
  xtimes(pairs);
  xtimes(pairs);
  UNROLLED for (int p = 0; p < kPlanes; ++p) planes[p] ^= pairs[p];
  mix_columns(planes);
}

ALWAYS_INLINE void add_round_key(const uint32_t* from, const uint32_t* key, uint32_t* to) {
  UNROLLED for (int p = 0; p < kPlanes; ++p) to[p] = from[p] ^ key[p];
}

static const uint32_t* last_round_key(const fg_aes* ctx) {
  return ctx->schedule + kPlanes * (ctx->key_words + 6);
}

static void cipher(const fg_aes* ctx, uint32_t* planes) {
  const uint32_t *key = ctx->schedule, *const last = last_round_key(ctx);
  uint32_t state[kPlanes];
#pragma GCC unroll 1  // one round fills a third of the instruction cache
  for (add_round_key(planes, key, state); true; add_round_key(state, key, state)) {
    sub_bytes(state);
    shift_rows(state, false);
    key += kPlanes;
    if (key == last) break;
    mix_columns(state);
  }
  add_round_key(state, key, planes);
}

static void inv_cipher(const fg_aes* ctx, uint32_t* planes) {
  const uint32_t* key = last_round_key(ctx);
  uint32_t state[kPlanes];
#pragma GCC unroll 1
  for (add_round_key(planes, key, state); true; inv_mix_columns(state)) {
    shift_rows(state, true);
    inv_sub_bytes(state);
    key -= kPlanes;
    if (key == ctx->schedule) break;
    add_round_key(state, key, state);
  }
  add_round_key(state, key, planes);
}

ALWAYS_INLINE void slice(const word* first, const word* second, uint32_t* planes) {
  uint32_t columns[kPlanes];
  UNROLLED for (int i = 0; i < kPlanes; ++i) columns[i] = (i % 2 ? second : first)[i / 2];
  UNROLLED for (int i = 0; i < kPlanes; ++i) planes[i] = columns[i];
  transpose(planes);
}

int fg_aes_in_software(fg_aes* ctx, const word* in, word* out, size_t bytes, bool decrypt) {
  if (bytes % kBlockBytes != 0) return FG_BAD_ARGUMENT;
  if (((uintptr_t)in | (uintptr_t)out) % 4 != 0) {
    return fg_aes_through_stack(ctx, in, out, bytes, decrypt ? ctx->decrypt : ctx->encrypt);
  }
  for (size_t at = 0, words = bytes / 4; at < words; at += 8) {
    const size_t second = at + 4 < words ? at + 4 : at;  // a last block on its own goes twice
    uint32_t planes[kPlanes];
    slice(in + at, in + second, planes);
    (decrypt ? inv_cipher : cipher)(ctx, planes);
    transpose(planes);
    UNROLLED for (int i = 0; i < kPlanes; ++i) out[(i % 2 ? second : at) + i / 2] = planes[i];
  }
  return 0;
}

static uint32_t sub_word(uint32_t w) {
  uint32_t planes[kPlanes], result = 0;
  UNROLLED for (int p = 0; p < kPlanes; ++p) planes[p] = w >> p;
  sub_bytes(planes);
  UNROLLED for (int p = 0; p < kPlanes; ++p) result |= (planes[p] & 0x01010101) << p;
  return result;
}

void fg_aes_init_software(fg_aes* ctx) {
  const uint32_t nk = ctx->key_words, round_keys = nk + 7;
  uint32_t* w = ctx->schedule;
  for (uint32_t i = nk, position = 0, rcon = 1; i < 4 * round_keys; ++i) {
    uint32_t temp = w[i - 1];
    if (position == 0 || (position == 4 && nk == 8)) temp = sub_word(temp);
    if (position == 0) temp = rotate_right(temp, 8) ^ rcon, rcon = rcon << 1 ^ (rcon >> 7) * 0x11b;
    w[i] = w[i - nk] ^ temp;
    if (++position == nk) position = 0;
  }
  // Planes take twice the room, so the last round key moves first.
  for (uint32_t round = round_keys; round-- > 0;) {
    slice(w + 4 * round, w + 4 * round, w + kPlanes * round);
  }
  ctx->encrypt = fg_aes_encrypt_software;
  ctx->decrypt = fg_aes_decrypt_software;
}
