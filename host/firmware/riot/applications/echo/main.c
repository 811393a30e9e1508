// The encrypted echo, under the key in the first argument, and RIOT's shell.
#include <fulgurite/core.h>
#include <stdio.h>
#include <stdlib.h>

#include "secure_echo.h"
#include "shell.h"

int main(void) {
  static cipher_t cipher;
  const fg_buffer key = fg_argument(0);
  if (key.bytes > CIPHERS_MAX_KEY_SIZE ||
      cipher_init(&cipher, CIPHER_AES, key.data, key.bytes) != CIPHER_INIT_SUCCESS) {
    puts("the first argument must be a key of 16, 24 or 32 bytes");
    exit(2);
  }
  if (secure_echo_start(&cipher) != 0) abort();
  printf("listening on port %d\n", SECURE_ECHO_PORT);

  char line[SHELL_DEFAULT_BUFSIZE];
  shell_run(NULL, line, sizeof line);
  return 0;
}
