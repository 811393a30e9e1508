// By default RIOT has only AES-128, and so a shorter cipher_t.
#include <fulgurite/core.h>
#include <stdlib.h>

#include "crypto/ciphers.h"
#include "fulgurite_cipher.h"

// Encrypts each block under the key before it.
int main(void) {
  const fg_buffer pairs = fg_argument(0);
  for (uint8_t* key = pairs.data; key != (uint8_t*)pairs.data + pairs.bytes; key += 32) {
    cipher_t cipher;
    if (cipher_init(&cipher, CIPHER_AES, key, 16) != CIPHER_INIT_SUCCESS) abort();
    if (cipher_encrypt(&cipher, key + 16, key + 16) != 1) abort();
    if (fulgurite_cipher_used() != FG_CFU) abort();
  }
  void* volatile beyond_the_default_heap = malloc(6000);
  exit(beyond_the_default_heap ? 42 : 1);
}
