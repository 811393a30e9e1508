// Sectors between an argument and the chip. Both functions only queue their command.
#include <fulgurite/layouts/aes.h>

#include "seizures.h"

static void transfer(bool inwards, Stream stream, uint32_t first_sector, uint32_t sectors,
                     uint32_t bytes, uint32_t near) {
  static uint64_t nonce;  // read once, since DDR makes a core wait for the queue
  if (stream == kJob) nonce = *(const uint64_t*)fg_argument(kNonce).data;
  const uint32_t far = (uintptr_t)fg_argument(stream).data + first_sector * bytes;
  fg_queue(FG_AES_XTS(.decrypt = inwards, .key_slot = 0, .tweak_slot = 1,
                      .source = inwards ? far : near, .source_local = !inwards,
                      .destination = inwards ? near : far, .destination_local = inwards,
                      .rows = sectors, .row_bytes = bytes, .source_stride = bytes,
                      .destination_stride = bytes,
                      .tweak = {(uint64_t)stream << 32 | first_sector, nonce}));
}

void decrypt(Stream stream, uint32_t first_sector, uint32_t sectors, uint32_t bytes, uint32_t to) {
  transfer(true, stream, first_sector, sectors, bytes, to);
}

void encrypt(Stream stream, uint32_t first_sector, uint32_t sectors, uint32_t bytes,
             uint32_t from) {
  transfer(false, stream, first_sector, sectors, bytes, from);
}
