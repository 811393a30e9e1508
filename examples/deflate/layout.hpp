// Generated from layout.rdl by fulgurite.layouts.generate.
// clang-format off
#pragma once

#include "common/bits.hpp"

namespace fulgurite {
namespace deflate {

struct Compress {
  static constexpr unsigned kOpcode = 0x00;
  Bits<1> header;
  Bits<1> last;
  Bits<1> trailer;
  Bits<20> source;
  Bits<20> destination;
  Bits<20> receipt;
  Bits<16> length;
  Bits<32> checksum;

  static Compress decode(const Wide<512>& words) {
    Compress fields;
    fields.header = words.field<16, 1>();
    fields.last = words.field<17, 1>();
    fields.trailer = words.field<18, 1>();
    fields.source = words.field<32, 20>();
    fields.destination = words.field<64, 20>();
    fields.receipt = words.field<96, 20>();
    fields.length = words.field<128, 16>();
    fields.checksum = words.field<160, 32>();
    return fields;
  }
};

}  // namespace deflate
}  // namespace fulgurite
