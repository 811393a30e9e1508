// Standard input. It has a file of its own, so that only programs which read it pay for it.
#include <stdio.h>

#include "hardware.h"

static int await_byte(FILE* stream) {
  (void)stream;
  if (!fg_host_may_write()) return _FDEV_EOF;
  int byte;
  while ((byte = fg_console_read()) < 0) continue;
  return byte;
}

// NOLINTNEXTLINE(misc-non-copyable-objects): this is how picolibc defines a stream
static FILE input = FDEV_SETUP_STREAM(NULL, await_byte, NULL, _FDEV_SETUP_READ);
FILE* const stdin = &input;
