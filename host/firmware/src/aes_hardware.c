// AES on the coprocessor, through each coupling.
//
// The coprocessor has one key and one job. A call holds off interrupts for a piece at a time, and
// reloads its key if another context has been there since. So a scheduler needs to save nothing.
#include "aes_private.h"

static uint32_t last_ticket;

// With `kept`, the key is also copied there.
ALWAYS_INLINE void load_pair(fg_coupling coupling, const word* key, word* kept, int at) {
  const word low = key[at], high = key[at + 1];
  SEND(coupling, FUNCTION(KEY, 0), low, high);
  if (kept) kept[at] = low, kept[at + 1] = high;
}

ALWAYS_INLINE void load_key_through(fg_coupling coupling, const word* key, word* kept,
                                    uint32_t words, uint32_t ticket) {
  load_pair(coupling, key, kept, 0);
  load_pair(coupling, key, kept, 2);
  if (words == 4) return SEND(coupling, FUNCTION(EXPAND, 1), ticket, 0);
  load_pair(coupling, key, kept, 4);
  if (words == 6) return SEND(coupling, FUNCTION(EXPAND, 2), ticket, 0);
  load_pair(coupling, key, kept, 6);
  SEND(coupling, FUNCTION(EXPAND, 3), ticket, 0);
}

ALWAYS_INLINE void load_key(fg_coupling coupling, const word* key, word* kept, uint32_t words,
                            uint32_t ticket) {
  if (coupling != FG_MMIO) return load_key_through(FG_CFU, key, kept, words, ticket);
  load_key_through(FG_MMIO, key, kept, words, ticket);
  (void)REGISTER(FG_RISCV_TIMER);  // or a custom instruction could overtake those stores
}

// `begin` gives the ticket of the key that the coprocessor holds.
ALWAYS_INLINE void take_turn(const fg_aes* ctx) {
  if (ASK(ctx->coupling, FUNCTION(BEGIN, FG_RISCV_JOB_ENCRYPT)) == ctx->ticket) return;
  load_key(ctx->coupling, ctx->schedule, NULL, ctx->key_words, ctx->ticket);
}

void fg_aes_take_turn(const fg_aes* ctx) { take_turn(ctx); }

ALWAYS_INLINE void run_long(const void* in, void* out, size_t bytes, bool decrypt) {
  if (decrypt) CUSTOM(FUNCTION(FETCH, FG_RISCV_JOB_DECRYPT), in, bytes);
  if (!decrypt) CUSTOM(FUNCTION(FETCH, FG_RISCV_JOB_ENCRYPT), in, bytes);
  CUSTOM(FUNCTION(STORE, 0), out, 0);
  await_stores();
}

int fg_aes_in_pieces(fg_aes* ctx, const char* in, char* out, size_t bytes, bool decrypt) {
  const fg_coupling coupling = ctx->coupling;
  const fg_aes_function short_call = decrypt ? ctx->decrypt : ctx->encrypt;
  if (bytes % kBlockBytes != 0) return FG_BAD_ARGUMENT;
  if (out_of_reach(coupling, in) || out_of_reach(FG_CFU, out)) {
    return fg_aes_through_stack(ctx, in, out, bytes, short_call);
  }
  const size_t most = coupling == FG_DMA && !out_of_reach(FG_DMA, out) ? LONG_BYTES : SHORT_BYTES;
  for (size_t piece; bytes != 0; bytes -= piece, in += piece, out += piece) {
    piece = smaller(bytes, most);
    const uint32_t status = fg_mask();
    take_turn(ctx);
    if (piece <= SHORT_BYTES) {
      fg_aes_twin(short_call)(ctx, in, out, piece);
    } else {
      run_long(in, out, piece, decrypt);
    }
    fg_unmask(status);
  }
  return 0;
}

int fg_aes_init(fg_aes* ctx, const uint8_t* key, size_t key_bytes, fg_coupling coupling) {
  static const fg_aes_function kCalls[][2] = {
      [FG_MMIO] = {fg_aes_encrypt_mapped, fg_aes_decrypt_mapped},
      [FG_CFU] = {fg_aes_encrypt_registers, fg_aes_decrypt_registers},
      [FG_DMA] = {fg_aes_encrypt_addresses, fg_aes_decrypt_addresses},
  };
  if (UNLIKELY(!hardware_takes(key_bytes, coupling) || (uintptr_t)key % 4 != 0)) {
    return fg_aes_init_otherwise(ctx, key, key_bytes, coupling);
  }
  const uint32_t status = fg_mask(), ticket = ++last_ticket;
  load_key(coupling, (const word*)key, ctx->schedule, key_bytes / 4, ticket);
  fg_unmask(status);
  ctx->coupling = coupling;
  ctx->encrypt = kCalls[coupling][0];
  ctx->decrypt = kCalls[coupling][1];
  ctx->ticket = ticket;
  ctx->key_words = key_bytes / 4;
  return 0;
}

// Even a key that is not resident may have left its last round keys behind a shorter one.
void fg_aes_wipe_hardware(const fg_aes* ctx) {
  static const word kZeros[8];
  const uint32_t longest = FG_FIELD(fg_features, FG_RISCV_CORE_FEATURES_AES);
  const uint32_t status = fg_mask();
  load_key(ctx->coupling, kZeros, NULL, 2 * longest + 2, 0);
  fg_unmask(status);
}
