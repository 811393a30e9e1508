// GCM, built around the engine: its ring runs ECB on counter blocks and knows nothing of packets.
//
//   lines -> Framer -> counter blocks -> Feeder, Stages, Collector -> Sealer -> lines
//             ^  '---------------- entries (a Ram) ------------------^ |  ^
//             |                                                        v  |
//             '------------------ J0 of an unusual nonce ------------- Ghash
//
// A packet is a header with three lengths, then nonce, associated data, text and tag, and each
// starts a line. Each line in gives one out, at the ring's rate, and GHASH's lengths take the place
// of one more. Other modes pass by, and lose no clock.
#pragma once

#include "../common/ram.hpp"
#include "gcm_datapath.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace aes {

// What a Gcm command adds to its Job.
struct GcmJob {
  Bit chosen;  // the command is a Gcm
  Bit decrypt;
  Bit check_only;
  Bit resume;
  FULGURITE_PINS(chosen, decrypt, check_only, resume)
};

// What the Sealer does with an entry's line, and with the block that the ring made for it.
enum Treatment : unsigned {
  // These give a line.
  kPass,
  kAuthenticate,
  kEncrypt,
  kDecrypt,
  kMakeTag,
  kCheckTag,
  // These stay on chip.
  kHashLengths,
  kMakeHashKey,
  kMakePreCounter,
};

struct Entry {
  Line line;
  Bits<16> strobes;  // the bytes that count
  Bits<4> treatment;

  using Word = Wide<192>;
  Word packed() const {
    return {{line.word[0], line.word[1], Bits<64>(strobes | treatment << 16)}};
  }
  static Entry unpacked(const Word& word) {
    return {word.slice<0, 128>(), word.field<128, 16>(), word.field<144, 4>()};
  }
};

// The Feeder holds three blocks and the Collector three, so the Ram can never be full.
constexpr int kEntryDepth = 32;
static_assert(kEntryDepth > kMaxRounds + 6, "an entry must outlast its block");
using EntryWrite = RamWrite<192, kEntryDepth>;

}  // namespace aes
}  // namespace fulgurite
