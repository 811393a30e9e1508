// Generated from hls/ckks/layout.rdl by fulgurite.layouts.generate.
// clang-format off
#pragma once

#include "../common/bits.hpp"

namespace fulgurite {
namespace ckks {

struct Sample {
  static constexpr unsigned kOpcode = 0x30;
  Bits<4> log_degree;
  Bits<1> area;
  Bits<2> key_slot;
  Bits<32> label;

  static Sample decode(const Wide<512>& words) {
    Sample fields;
    fields.log_degree = words.field<16, 4>();
    fields.area = words.field<20, 1>();
    fields.key_slot = words.field<24, 2>();
    fields.label = words.field<32, 32>();
    return fields;
  }
};

struct Expand {
  static constexpr unsigned kOpcode = 0x31;
  Bits<4> log_degree;
  Bits<2> key_slot;
  Bits<32> label;
  Bits<60> modulus;
  Bits<61> limit;
  Bits<21> first;
  Bits<21> spare;

  static Expand decode(const Wide<512>& words) {
    Expand fields;
    fields.log_degree = words.field<16, 4>();
    fields.key_slot = words.field<24, 2>();
    fields.label = words.field<32, 32>();
    fields.modulus = words.field<64, 60>();
    fields.limit = words.field<128, 61>();
    fields.first = words.field<192, 21>();
    fields.spare = words.field<224, 21>();
    return fields;
  }
};

struct Digest {
  static constexpr unsigned kOpcode = 0x32;
  Bits<5> rate;
  Bits<1> resumes;
  Bits<1> saves;
  Bits<16> messages;
  Bits<16> blocks;
  Bits<17> source;
  Bits<17> destination;
  Bits<16> output_words;
  Bits<17> state;

  static Digest decode(const Wide<512>& words) {
    Digest fields;
    fields.rate = words.field<16, 5>();
    fields.resumes = words.field<24, 1>();
    fields.saves = words.field<25, 1>();
    fields.messages = words.field<32, 16>();
    fields.blocks = words.field<48, 16>();
    fields.source = words.field<64, 17>();
    fields.destination = words.field<96, 17>();
    fields.output_words = words.field<128, 16>();
    fields.state = words.field<160, 17>();
    return fields;
  }
};

}  // namespace ckks
}  // namespace fulgurite
