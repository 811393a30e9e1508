#include <string.h>

#include "aes_private.h"

int fg_aes_init_otherwise(fg_aes* ctx, const uint8_t* key, size_t key_bytes, fg_coupling coupling) {
  ctx->coupling = FG_SOFTWARE;
  ctx->encrypt = ctx->decrypt = fg_aes_refuse;
  if (key_bytes - 16 > 16 || key_bytes % 8 != 0 || (unsigned)coupling > FG_DMA) {
    return FG_BAD_ARGUMENT;
  }
  memcpy(ctx->schedule, key, key_bytes);
  if (hardware_takes(key_bytes, coupling)) {  // now that it is aligned
    return fg_aes_init(ctx, (const uint8_t*)ctx->schedule, key_bytes, coupling);
  }
  ctx->key_words = key_bytes / 4;
  fg_aes_init_software(ctx);
  return 0;
}

void fg_aes_wipe(fg_aes* ctx) {
  if (ctx->coupling != FG_SOFTWARE) fg_aes_wipe_hardware(ctx);
  explicit_bzero(ctx, sizeof *ctx);
  ctx->encrypt = ctx->decrypt = fg_aes_refuse;
}

int fg_aes_through_stack(fg_aes* ctx, const void* in, void* out, size_t bytes,
                         fg_aes_function function) {
  word buffer[SHORT_BYTES / 4];
  for (size_t done = 0; done < bytes; done += sizeof buffer) {
    const size_t piece = smaller(bytes - done, sizeof buffer);
    memcpy(buffer, (const char*)in + done, piece);
    fg_aes_twin(function)(ctx, buffer, buffer, piece);
    memcpy((char*)out + done, buffer, piece);
  }
  return 0;
}
