// The block `aes-gcm` (SP 800-38D), and what its modules say to each other.
//
//   beats -> Parser -> aes::Stage ... -> aes::Collector -> Mixer -> Sealer -> (Ram) -> Releaser
//               '--------------- items (a Ram) ------------^  '-> aes::Ghash -^
//
// The Parser cuts a packet into items, and sends a counter block into the cipher with each.
// The Sealer stores the result, and lets the Releaser at it only when its tag is known.
// Rate: with 14 stages a beat a clock, and three clocks more for each packet.
#pragma once

#include "../aes/gcm_datapath.hpp"
#include "../aes/ports.hpp"
#include "layout.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace ip {
namespace gcm {

using aes::Block;

// A header is the nonce, the associated data's length in two bytes, a status byte and a zero.
constexpr int kAssociatedLengthBit = 96;
constexpr int kStatusBit = 112;

// More than the cipher and its Collector hold.
constexpr int kItemDepth = 32;

// In a packet's order. kHashKey comes once, before the first.
enum Kind : unsigned { kHashKey, kHeader, kAssociated, kText, kLengths, kTag, kClose };

using Status = Bits<5>;  // the bits of the register `errors`
constexpr unsigned kWrongLength = 1, kHole = 2, kWrongTag = 16;

// A tag follows the text at once, so it fills up the text's last beat and ends in the next. Where
// one beat holds both its parts, each byte at its place in its own beat, the tag is "turned".
struct Item {
  Bits<3> kind;
  Bits<4> tail;  // bytes of text in its last beat, if that is not full
  Status status;
  Block data;  // of kTag: the tag that came, turned
  FULGURITE_PINS(kind, tail, status, data)

  Wide<192> packed() const {
    return {{{data.word[0], data.word[1], Bits<64>(kind | tail << 3 | status << 7)}}};
  }

  static Item unpacked(const Wide<192>& words) {
    return {words.field<128, 3>(), words.field<131, 4>(), words.field<135, 5>(),
            words.slice<0, 128>()};
  }
};

inline Bits<16> final_keep(unsigned tail) { return keep_of<128>(tail == 0 ? 16 : tail); }

// A whole packet in the store.
template <int Depth>
struct Release {
  Bits<bits_for(Depth - 1)> last_address;
  Bits<4> tail;
  Status status;
  FULGURITE_PINS(last_address, tail, status)
};

}  // namespace gcm
}  // namespace ip
}  // namespace fulgurite
