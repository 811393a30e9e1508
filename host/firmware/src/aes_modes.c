// CTR, XTS and GCM. With FG_DMA the coprocessor makes the counters and masks of whole blocks.
// Otherwise the core does, for ECB calls of up to sixteen blocks.
#include <string.h>

#include "aes_private.h"

enum { kBatchBytes = SHORT_BYTES, kLongestUnit = 16 << 20, kUsualNonceBytes = 12 };

// NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult): there is a mask for each block
static void add(void* out, const void* in, const Block* mask, size_t bytes) {
  size_t done = 0;
  if (((uintptr_t)in | (uintptr_t)out) % 4 == 0) {
    for (; done + kBlockBytes <= bytes; done += kBlockBytes) {
      const word *a = ((const Block*)in)[done / kBlockBytes].at, *b = mask[done / kBlockBytes].at;
      ((Block*)out)[done / kBlockBytes] =
          (Block){{a[0] ^ b[0], a[1] ^ b[1], a[2] ^ b[2], a[3] ^ b[3]}};
    }
  }
  for (; done < bytes; ++done) {
    ((uint8_t*)out)[done] = ((const uint8_t*)in)[done] ^ ((const uint8_t*)mask)[done];
  }
}
// NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult)

static void carry_into(Block* counter, int byte) {
  while (byte >= 0 && ++((uint8_t*)counter)[byte] == 0) --byte;
}

// This and make_masks work on four scalars: the compiler would keep a Block in memory.
static void make_counters(Block* counters, size_t count, Block* next) {
  for (const Block* end = counters + count; counters != end;) {
    const word a = next->at[0], b = next->at[1], c = next->at[2];
    word d = next->at[3];
    do {
      *counters++ = (Block){{a, b, c, d}};
      d += 0x01000000;  // the last byte
    } while (counters != end && d >> 24 != 0);
    next->at[3] = d;
    if (d >> 24 == 0) carry_into(next, kBlockBytes - 2);
  }
}

// Apart, so that calls with no need of it do not pay for saving its registers.
__attribute__((noinline)) static int ctr_on_core(fg_aes* ctx, Block* next, const char* in,
                                                 char* out, size_t bytes) {
  Block stream[kBatchBytes / kBlockBytes];
  for (size_t done = 0; done < bytes; done += kBatchBytes) {
    const size_t piece = smaller(bytes - done, kBatchBytes);
    const size_t blocks = (piece + kBlockBytes - 1) / kBlockBytes;
    make_counters(stream, blocks, next);
    if (fg_aes_encrypt(ctx, stream, stream, blocks * kBlockBytes)) return FG_BAD_ARGUMENT;
    add(out + done, in + done, stream, piece);
  }
  return 0;
}

// The coprocessor counts in four bytes, so a piece ends where they wrap.
static int ctr(fg_aes* ctx, Block* next, const char* in, char* out, size_t bytes) {
  for (size_t piece; ctx->coupling == FG_DMA && bytes >= kBlockBytes; bytes -= piece) {
    const word until_wrap = ~__builtin_bswap32(next->at[3]);
    piece = (smaller(bytes / kBlockBytes - 1, until_wrap) + 1) * kBlockBytes;
    fg_aes_from_seed(ctx, FG_RISCV_JOB_COUNT, next, in, out, piece);
    if (next->at[3] == 0) carry_into(next, kBlockBytes - 5);
    in += piece, out += piece;
  }
  return bytes ? ctr_on_core(ctx, next, in, out, bytes) : 0;
}

ALWAYS_INLINE void copy_block(void* to, const void* from) {
  if (((uintptr_t)to | (uintptr_t)from) % 4 == 0) {
    *(Block*)to = *(const Block*)from;
  } else {
    memcpy(to, from, kBlockBytes);
  }
}

int fg_aes_ctr(fg_aes* ctx, uint8_t counter[16], const void* in, void* out, size_t bytes) {
  Block next;
  copy_block(&next, counter);
  if (ctr(ctx, &next, in, out, bytes)) return FG_BAD_ARGUMENT;
  copy_block(counter, &next);
  return 0;
}

int fg_xts_init(fg_xts* ctx, const uint8_t* key, size_t key_bytes, fg_coupling coupling) {
  const size_t half = key_bytes == 32 || key_bytes == 64 ? key_bytes / 2 : 0;
  ctx->halves_differ = 0;
  for (size_t i = 0; i < half; ++i) ctx->halves_differ |= key[i] ^ key[half + i];
  ctx->halves_differ = ctx->halves_differ != 0;
  fg_aes_init(&ctx->data, key, half, coupling);
  return fg_aes_init(&ctx->tweak, key + half, half, coupling);
}

void fg_xts_wipe(fg_xts* ctx) {
  fg_aes_wipe(&ctx->data);
  fg_aes_wipe(&ctx->tweak);
}

// Each is the last times alpha.
static void make_masks(Block* masks, size_t count, Block* next) {
  word a = next->at[0], b = next->at[1], c = next->at[2], d = next->at[3];
  for (const Block* end = masks + count; masks != end; ++masks) {
    *masks = (Block){{a, b, c, d}};
    const word feedback = -(d >> 31) & 0x87;
    d = d << 1 | c >> 31, c = c << 1 | b >> 31, b = b << 1 | a >> 31, a = a << 1 ^ feedback;
  }
  *next = (Block){{a, b, c, d}};
}

__attribute__((noinline)) static void xts_on_core(fg_aes* ctx, bool decrypt, Block* mask,
                                                  const char* in, char* out, size_t bytes) {
  Block masks[kBatchBytes / kBlockBytes], batch[kBatchBytes / kBlockBytes];
  for (size_t done = 0; done < bytes; done += kBatchBytes) {
    const size_t piece = smaller(bytes - done, kBatchBytes);
    make_masks(masks, piece / kBlockBytes, mask);
    add(batch, in + done, masks, piece);
    fg_aes_twin(decrypt ? ctx->decrypt : ctx->encrypt)(ctx, batch, batch, piece);
    add(out + done, batch, masks, piece);
  }
}

// Whole blocks, from `mask` on.
static void turn(fg_aes* ctx, bool decrypt, Block* mask, const char* in, char* out, size_t bytes) {
  if (ctx->coupling != FG_DMA) return xts_on_core(ctx, decrypt, mask, in, out, bytes);
  fg_aes_from_seed(ctx, decrypt ? FG_RISCV_JOB_DECRYPT : FG_RISCV_JOB_ENCRYPT, mask, in, out,
                   bytes);
}

// The last call left the data key in the coprocessor. Loading the other at once saves a false
// start.
static int first_mask(fg_aes* ctx, const void* tweak, Block* mask) {
  if (ctx->coupling == FG_SOFTWARE) return fg_aes_encrypt(ctx, tweak, mask, sizeof *mask);
  copy_block(mask, tweak);
  const uint32_t status = fg_mask();
  fg_aes_take_turn(ctx);
  fg_unmask(status);
  return fg_aes_encrypt(ctx, mask, mask, sizeof *mask);
}

static int xts(fg_xts* ctx, bool decrypt, const void* tweak, const char* in, char* out,
               size_t bytes) {
  if (bytes < kBlockBytes || bytes > kLongestUnit) return FG_BAD_ARGUMENT;
  Block mask;
  if (first_mask(&ctx->tweak, tweak, &mask)) return FG_BAD_ARGUMENT;
  const size_t tail = bytes % kBlockBytes, body = tail ? bytes - tail - kBlockBytes : bytes;
  turn(&ctx->data, decrypt, &mask, in, out, body);
  if (!tail) return 0;

  // Decryption takes the last two masks in the other order.
  Block last[2];
  make_masks(last, 2, &mask);
  char stolen[kBlockBytes], filled[kBlockBytes];
  turn(&ctx->data, decrypt, &last[decrypt], in + body, stolen, kBlockBytes);
  memcpy(filled, stolen, kBlockBytes);
  memcpy(filled, in + body + kBlockBytes, tail);
  memcpy(out + body + kBlockBytes, stolen, tail);
  turn(&ctx->data, decrypt, &last[!decrypt], filled, out + body, kBlockBytes);
  return 0;
}

int fg_xts_encrypt(fg_xts* ctx, const void* tweak, const void* in, void* out, size_t bytes) {
  return ctx->halves_differ ? xts(ctx, false, tweak, in, out, bytes) : FG_BAD_ARGUMENT;
}

int fg_xts_decrypt(fg_xts* ctx, const void* tweak, const void* in, void* out, size_t bytes) {
  return xts(ctx, true, tweak, in, out, bytes);
}

int fg_gcm_init(fg_gcm* ctx, const uint8_t* key, size_t key_bytes, fg_coupling coupling) {
  memset(ctx->hash_key, 0, sizeof ctx->hash_key);
  fg_aes_init(&ctx->aes, key, key_bytes, coupling);
  return fg_aes_encrypt(&ctx->aes, ctx->hash_key, ctx->hash_key, sizeof ctx->hash_key);
}

void fg_gcm_wipe(fg_gcm* ctx) {
  fg_aes_wipe(&ctx->aes);
  explicit_bzero(ctx->hash_key, sizeof ctx->hash_key);
}

// Gives J0, and the mask of the tag.
static int begin_gcm(fg_gcm* ctx, const fg_gcm_header* header, Block* first, Block* mask) {
  if (header->nonce_bytes == 0) return FG_BAD_ARGUMENT;
  if (header->nonce_bytes == kUsualNonceBytes) {
    memcpy(first, header->nonce, kUsualNonceBytes);
    first->at[3] = __builtin_bswap32(1);
  } else {
    fg_ghash(ctx->hash_key, NULL, 0, header->nonce, header->nonce_bytes, first);
  }
  return fg_aes_encrypt(&ctx->aes, first, mask, sizeof *mask);
}

// A hashed J0 is secret, so unlike make_counters this does not branch on a carry.
static void count_from(fg_aes* ctx, const Block* first, const char* in, char* out, size_t bytes) {
  Block stream[kBatchBytes / kBlockBytes];
  word count = __builtin_bswap32(first->at[3]);
  size_t done = 0;
  if (ctx->coupling == FG_DMA) {
    Block next = {{first->at[0], first->at[1], first->at[2], __builtin_bswap32(count + 1)}};
    done = bytes - bytes % kBlockBytes;
    fg_aes_from_seed(ctx, FG_RISCV_JOB_COUNT, &next, in, out, done);
    count += done / kBlockBytes;
  }
  for (; done < bytes; done += kBatchBytes) {
    const size_t piece = smaller(bytes - done, kBatchBytes);
    const size_t blocks = (piece + kBlockBytes - 1) / kBlockBytes;
    for (size_t i = 0; i < blocks; ++i) {
      stream[i] = (Block){{first->at[0], first->at[1], first->at[2], __builtin_bswap32(++count)}};
    }
    fg_aes_encrypt(ctx, stream, stream, blocks * kBlockBytes);
    add(out + done, in + done, stream, piece);
  }
}

int fg_gcm_encrypt(fg_gcm* ctx, const fg_gcm_header* header, const void* in, void* out,
                   size_t bytes, uint8_t tag[16]) {
  Block first, mask, digest;
  if (begin_gcm(ctx, header, &first, &mask)) return FG_BAD_ARGUMENT;
  count_from(&ctx->aes, &first, in, out, bytes);
  fg_ghash(ctx->hash_key, header->associated, header->associated_bytes, out, bytes, &digest);
  add(tag, &digest, &mask, sizeof digest);
  return 0;
}

int fg_gcm_decrypt(fg_gcm* ctx, const fg_gcm_header* header, const void* in, void* out,
                   size_t bytes, const uint8_t tag[16]) {
  Block first, mask, digest, given;
  if (begin_gcm(ctx, header, &first, &mask)) return FG_BAD_ARGUMENT;
  fg_ghash(ctx->hash_key, header->associated, header->associated_bytes, in, bytes, &digest);
  memcpy(&given, tag, sizeof given);
  word difference = 0;
  for (int i = 0; i < 4; ++i) difference |= given.at[i] ^ digest.at[i] ^ mask.at[i];
  __asm__ volatile("" : "+r"(difference));  // or the compiler might stop at the first wrong word
  if (difference) return FG_BAD_TAG;
  count_from(&ctx->aes, &first, in, out, bytes);
  return 0;
}
