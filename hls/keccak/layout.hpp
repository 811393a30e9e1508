// Generated from hls/keccak/layout.rdl by fulgurite.layouts.generate.
// clang-format off
#pragma once

#include "../common/bits.hpp"

namespace fulgurite {
namespace keccak {

struct Mode {
  enum : unsigned {
    kAead = 1,
    kStream = 2,
    kIsapK128a = 3,
    kIsapK128 = 4,
  };
};

struct Sponge {
  static constexpr unsigned kOpcode = 0x20;
  Bits<1> source_local;
  Bits<1> destination_local;
  Bits<1> wide;
  Bits<1> resume;
  Bits<32> source;
  Bits<32> destination;
  Bits<26> length;
  Bits<26> output_length;
  Bits<8> rate;
  Bits<5> rounds;
  Bits<7> suffix;

  static Sponge decode(const Wide<512>& words) {
    Sponge fields;
    fields.source_local = words.field<16, 1>();
    fields.destination_local = words.field<17, 1>();
    fields.wide = words.field<19, 1>();
    fields.resume = words.field<20, 1>();
    fields.source = words.field<32, 32>();
    fields.destination = words.field<64, 32>();
    fields.length = words.field<96, 26>();
    fields.output_length = words.field<128, 26>();
    fields.rate = words.field<160, 8>();
    fields.rounds = words.field<168, 5>();
    fields.suffix = words.field<176, 7>();
    return fields;
  }
};

struct Seal {
  static constexpr unsigned kOpcode = 0x21;
  Bits<1> source_local;
  Bits<1> destination_local;
  Bits<1> associated_local;
  Bits<2> key_slot;
  Bits<32> source;
  Bits<32> destination;
  Bits<26> length;
  Bits<32> associated;
  Bits<26> associated_length;
  Wide<128> nonce;

  static Seal decode(const Wide<512>& words) {
    Seal fields;
    fields.source_local = words.field<16, 1>();
    fields.destination_local = words.field<17, 1>();
    fields.associated_local = words.field<18, 1>();
    fields.key_slot = words.field<24, 2>();
    fields.source = words.field<32, 32>();
    fields.destination = words.field<64, 32>();
    fields.length = words.field<96, 26>();
    fields.associated = words.field<192, 32>();
    fields.associated_length = words.field<224, 26>();
    fields.nonce = words.slice<256, 128>();
    return fields;
  }
};

struct Open {
  static constexpr unsigned kOpcode = 0x22;
  Bits<1> source_local;
  Bits<1> destination_local;
  Bits<1> associated_local;
  Bits<2> key_slot;
  Bits<32> source;
  Bits<32> destination;
  Bits<26> length;
  Bits<32> associated;
  Bits<26> associated_length;
  Wide<128> nonce;

  static Open decode(const Wide<512>& words) {
    Open fields;
    fields.source_local = words.field<16, 1>();
    fields.destination_local = words.field<17, 1>();
    fields.associated_local = words.field<18, 1>();
    fields.key_slot = words.field<24, 2>();
    fields.source = words.field<32, 32>();
    fields.destination = words.field<64, 32>();
    fields.length = words.field<96, 26>();
    fields.associated = words.field<192, 32>();
    fields.associated_length = words.field<224, 26>();
    fields.nonce = words.slice<256, 128>();
    return fields;
  }
};

struct Crypt {
  static constexpr unsigned kOpcode = 0x23;
  Bits<1> source_local;
  Bits<1> destination_local;
  Bits<2> key_slot;
  Bits<32> source;
  Bits<32> destination;
  Bits<26> length;
  Wide<128> nonce;

  static Crypt decode(const Wide<512>& words) {
    Crypt fields;
    fields.source_local = words.field<16, 1>();
    fields.destination_local = words.field<17, 1>();
    fields.key_slot = words.field<24, 2>();
    fields.source = words.field<32, 32>();
    fields.destination = words.field<64, 32>();
    fields.length = words.field<96, 26>();
    fields.nonce = words.slice<256, 128>();
    return fields;
  }
};

struct Batch {
  static constexpr unsigned kOpcode = 0x24;
  Bits<1> source_local;
  Bits<1> destination_local;
  Bits<1> wide;
  Bits<32> source;
  Bits<32> destination;
  Bits<26> length;
  Bits<26> output_length;
  Bits<8> rate;
  Bits<5> rounds;
  Bits<7> suffix;
  Bits<16> messages;
  Bits<32> source_stride;

  static Batch decode(const Wide<512>& words) {
    Batch fields;
    fields.source_local = words.field<16, 1>();
    fields.destination_local = words.field<17, 1>();
    fields.wide = words.field<19, 1>();
    fields.source = words.field<32, 32>();
    fields.destination = words.field<64, 32>();
    fields.length = words.field<96, 26>();
    fields.output_length = words.field<128, 26>();
    fields.rate = words.field<160, 8>();
    fields.rounds = words.field<168, 5>();
    fields.suffix = words.field<176, 7>();
    fields.messages = words.field<192, 16>();
    fields.source_stride = words.field<224, 32>();
    return fields;
  }
};

struct OpenMasked {
  static constexpr unsigned kOpcode = 0x25;
  Bits<1> source_local;
  Bits<1> destination_local;
  Bits<1> associated_local;
  Bits<2> key_slot;
  Bits<32> source;
  Bits<32> destination;
  Bits<26> length;
  Bits<32> associated;
  Bits<26> associated_length;
  Wide<128> nonce;

  static OpenMasked decode(const Wide<512>& words) {
    OpenMasked fields;
    fields.source_local = words.field<16, 1>();
    fields.destination_local = words.field<17, 1>();
    fields.associated_local = words.field<18, 1>();
    fields.key_slot = words.field<24, 2>();
    fields.source = words.field<32, 32>();
    fields.destination = words.field<64, 32>();
    fields.length = words.field<96, 26>();
    fields.associated = words.field<192, 32>();
    fields.associated_length = words.field<224, 26>();
    fields.nonce = words.slice<256, 128>();
    return fields;
  }
};

struct Unmask {
  static constexpr unsigned kOpcode = 0x26;
  Bits<1> source_local;
  Bits<1> destination_local;
  Bits<2> key_slot;
  Bits<32> source;
  Bits<32> destination;
  Bits<26> length;
  Wide<128> nonce;

  static Unmask decode(const Wide<512>& words) {
    Unmask fields;
    fields.source_local = words.field<16, 1>();
    fields.destination_local = words.field<17, 1>();
    fields.key_slot = words.field<24, 2>();
    fields.source = words.field<32, 32>();
    fields.destination = words.field<64, 32>();
    fields.length = words.field<96, 26>();
    fields.nonce = words.slice<256, 128>();
    return fields;
  }
};

struct Kmac {
  static constexpr unsigned kOpcode = 0x27;
  Bits<1> source_local;
  Bits<1> destination_local;
  Bits<1> associated_local;
  Bits<1> strong;
  Bits<2> key_slot;
  Bits<2> second_slot;
  Bits<2> second_line;
  Bits<32> source;
  Bits<32> destination;
  Bits<26> length;
  Bits<26> output_length;
  Bits<8> trailer_length;
  Bits<32> associated;
  Bits<26> associated_length;
  Bits<32> trailer;

  static Kmac decode(const Wide<512>& words) {
    Kmac fields;
    fields.source_local = words.field<16, 1>();
    fields.destination_local = words.field<17, 1>();
    fields.associated_local = words.field<18, 1>();
    fields.strong = words.field<21, 1>();
    fields.key_slot = words.field<24, 2>();
    fields.second_slot = words.field<26, 2>();
    fields.second_line = words.field<28, 2>();
    fields.source = words.field<32, 32>();
    fields.destination = words.field<64, 32>();
    fields.length = words.field<96, 26>();
    fields.output_length = words.field<128, 26>();
    fields.trailer_length = words.field<160, 8>();
    fields.associated = words.field<192, 32>();
    fields.associated_length = words.field<224, 26>();
    fields.trailer = words.field<256, 32>();
    return fields;
  }
};

}  // namespace keccak
}  // namespace fulgurite
