#include "table_aes.h"

#include <stdbool.h>
#include <string.h>

static uint8_t sbox[256];
static uint32_t tables[4][256];  // SubBytes and MixColumns of a byte, for each row
static uint32_t schedule[60];
static unsigned rounds;

static uint32_t rotate_left(uint32_t word, unsigned bits) {
  return word << bits | word >> (-bits & 31);
}

static uint8_t xtime(uint8_t byte) { return byte << 1 ^ (byte >> 7) * 0x1b; }

static void make_tables(void) {
  uint8_t powers[256] = {1}, inverses[256] = {0};
  for (unsigned i = 1; i < 256; ++i) powers[i] = powers[i - 1] ^ xtime(powers[i - 1]);
  for (unsigned i = 0; i < 255; ++i) inverses[powers[i]] = powers[255 - i];
  for (unsigned i = 0; i < 256; ++i) {
    const uint32_t b = inverses[i], spread = b ^ b << 1 ^ b << 2 ^ b << 3 ^ b << 4;
    const uint32_t once = sbox[i] = spread ^ spread >> 8 ^ 0x63, twice = xtime(once);
    const uint32_t column = twice | once << 8 | once << 16 | (once ^ twice) << 24;
    for (unsigned row = 0; row < 4; ++row) tables[row][i] = rotate_left(column, 8 * row);
  }
}

// Row r of a column comes from the r-th of four words.
static inline uint32_t substitute(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  return sbox[a & 255] | sbox[b >> 8 & 255] << 8 | sbox[c >> 16 & 255] << 16 |
         (uint32_t)sbox[d >> 24] << 24;
}

static inline uint32_t mix(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  return tables[0][a & 255] ^ tables[1][b >> 8 & 255] ^ tables[2][c >> 16 & 255] ^
         tables[3][d >> 24];
}

static int init(cipher_context_t* context, const uint8_t* key, uint8_t key_bytes) {
  (void)context;
  if (key_bytes != 16 && key_bytes != 24 && key_bytes != 32) return CIPHER_ERR_INVALID_KEY_SIZE;
  make_tables();
  const unsigned nk = key_bytes / 4;
  rounds = nk + 6;
  memcpy(schedule, key, key_bytes);
  for (unsigned i = nk, rcon = 1; i < 4 * (rounds + 1); ++i) {
    uint32_t temp = schedule[i - 1];
    if (i % nk == 0 || (nk == 8 && i % nk == 4)) temp = substitute(temp, temp, temp, temp);
    if (i % nk == 0) temp = rotate_left(temp, 24) ^ rcon, rcon = xtime(rcon);
    schedule[i] = schedule[i - nk] ^ temp;
  }
  return CIPHER_INIT_SUCCESS;
}

typedef uint32_t __attribute__((may_alias)) Word;

static void encrypt_words(const Word* in, Word* out) {
  const uint32_t* key = schedule;
  uint32_t a = in[0] ^ key[0], b = in[1] ^ key[1], c = in[2] ^ key[2], d = in[3] ^ key[3];
  for (const uint32_t* last = key + 4 * rounds; (key += 4) != last;) {
    const uint32_t e = mix(a, b, c, d), f = mix(b, c, d, a), g = mix(c, d, a, b);
    d = mix(d, a, b, c) ^ key[3];
    a = e ^ key[0], b = f ^ key[1], c = g ^ key[2];
  }
  out[0] = substitute(a, b, c, d) ^ key[0];
  out[1] = substitute(b, c, d, a) ^ key[1];
  out[2] = substitute(c, d, a, b) ^ key[2];
  out[3] = substitute(d, a, b, c) ^ key[3];
}

static int encrypt_block(const cipher_context_t* context, const uint8_t* in, uint8_t* out) {
  (void)context;
  Word block[4];
  const bool aligned = ((uintptr_t)in | (uintptr_t)out) % 4 == 0;
  encrypt_words(aligned ? (const void*)in : memcpy(block, in, sizeof block),
                aligned ? (void*)out : block);
  if (!aligned) memcpy(out, block, sizeof block);
  return 1;
}

const cipher_interface_t kTableAes = {.block_size = 16, .init = init, .encrypt = encrypt_block};
