// A cipher_t has room only for its key. So the driver remembers which key the coprocessor has, and
// loads another when a block comes with one.
#include <string.h>

#include "aes_private.h"
#include "crypto/aes.h"
#include "fulgurite_cipher.h"
#include "irq.h"

static fg_coupling chosen = FG_CFU, used = FG_SOFTWARE;
static fg_aes aes;
static _Alignas(4) cipher_context_t loaded;  // with a key_size of 0 while there is none

// Its time does not show where two keys differ.
static bool is_loaded(const cipher_context_t* context) {
  _Static_assert(sizeof loaded == CIPHER_MAX_CONTEXT_SIZE + 1 && sizeof loaded % 4 == 1,
                 "a context is whole words and a byte");
  if ((uintptr_t)context % 4 != 0) return false;
  const word *ours = (const void*)&loaded, *theirs = (const void*)context;
  uint32_t differs = loaded.context[sizeof loaded - 2] ^ context->context[sizeof loaded - 2];
#pragma GCC unroll 8
  for (unsigned i = 0; i < sizeof loaded / 4; ++i) differs |= ours[i] ^ theirs[i];
  return differs == 0 && loaded.key_size != 0;
}

static bool load(const cipher_context_t* context) {
  if (!hardware_takes(context->key_size, chosen)) return false;
  loaded = *context;
  return fg_aes_init(&aes, context->context, context->key_size, chosen) == 0;
}

static bool on_coprocessor(const cipher_context_t* context, const uint8_t* in, uint8_t* out,
                           bool decrypts) {
  const unsigned state = irq_disable();
  const bool ready = is_loaded(context) || load(context);
  if (ready && decrypts) fg_aes_decrypt(&aes, in, out, AES_BLOCK_SIZE);
  if (ready && !decrypts) fg_aes_encrypt(&aes, in, out, AES_BLOCK_SIZE);
  used = ready ? aes.coupling : FG_SOFTWARE;
  irq_restore(state);
  return ready;
}

static int encrypt_block(const cipher_context_t* context, const uint8_t* in, uint8_t* out) {
  return on_coprocessor(context, in, out, false) ? 1 : aes_encrypt(context, in, out);
}

static int decrypt_block(const cipher_context_t* context, const uint8_t* in, uint8_t* out) {
  return on_coprocessor(context, in, out, true) ? 1 : aes_decrypt(context, in, out);
}

static const cipher_interface_t kInterface = {AES_BLOCK_SIZE, aes_init, encrypt_block,
                                              decrypt_block};
// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name
const cipher_id_t __wrap_CIPHER_AES = &kInterface;

void fulgurite_cipher_wipe(void) {
  const unsigned state = irq_disable();
  fg_aes_wipe(&aes);
  memset(&loaded, 0, sizeof loaded);
  irq_restore(state);
}

void fulgurite_cipher_use(fg_coupling coupling) {
  chosen = coupling;
  fulgurite_cipher_wipe();
}

fg_coupling fulgurite_cipher_used(void) { return used; }
