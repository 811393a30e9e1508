// Generated from hls/aes/layout.rdl by fulgurite.layouts.generate.
// clang-format off
#pragma once

#include "../common/bits.hpp"

namespace fulgurite {
namespace aes {

struct Ecb {
  static constexpr unsigned kOpcode = 0x09;
  Bits<1> source_local;
  Bits<1> destination_local;
  Bits<32> source;
  Bits<32> destination;
  Bits<26> row_bytes;
  Bits<24> rows;
  Bits<32> source_stride;
  Bits<32> destination_stride;
  Bits<1> decrypt;
  Bits<2> key_slot;

  static Ecb decode(const Wide<512>& words) {
    Ecb fields;
    fields.source_local = words.field<16, 1>();
    fields.destination_local = words.field<17, 1>();
    fields.source = words.field<32, 32>();
    fields.destination = words.field<64, 32>();
    fields.row_bytes = words.field<96, 26>();
    fields.rows = words.field<128, 24>();
    fields.source_stride = words.field<160, 32>();
    fields.destination_stride = words.field<192, 32>();
    fields.decrypt = words.field<256, 1>();
    fields.key_slot = words.field<264, 2>();
    return fields;
  }
};

struct Ctr {
  static constexpr unsigned kOpcode = 0x0a;
  Bits<1> source_local;
  Bits<1> destination_local;
  Bits<32> source;
  Bits<32> destination;
  Bits<26> row_bytes;
  Bits<24> rows;
  Bits<32> source_stride;
  Bits<32> destination_stride;
  Bits<2> key_slot;
  Wide<128> counter;

  static Ctr decode(const Wide<512>& words) {
    Ctr fields;
    fields.source_local = words.field<16, 1>();
    fields.destination_local = words.field<17, 1>();
    fields.source = words.field<32, 32>();
    fields.destination = words.field<64, 32>();
    fields.row_bytes = words.field<96, 26>();
    fields.rows = words.field<128, 24>();
    fields.source_stride = words.field<160, 32>();
    fields.destination_stride = words.field<192, 32>();
    fields.key_slot = words.field<264, 2>();
    fields.counter = words.slice<320, 128>();
    return fields;
  }
};

struct Xts {
  static constexpr unsigned kOpcode = 0x0b;
  Bits<1> source_local;
  Bits<1> destination_local;
  Bits<32> source;
  Bits<32> destination;
  Bits<26> row_bytes;
  Bits<24> rows;
  Bits<32> source_stride;
  Bits<32> destination_stride;
  Bits<1> decrypt;
  Bits<2> key_slot;
  Bits<2> tweak_slot;
  Bits<32> tweak_step;
  Wide<128> tweak;

  static Xts decode(const Wide<512>& words) {
    Xts fields;
    fields.source_local = words.field<16, 1>();
    fields.destination_local = words.field<17, 1>();
    fields.source = words.field<32, 32>();
    fields.destination = words.field<64, 32>();
    fields.row_bytes = words.field<96, 26>();
    fields.rows = words.field<128, 24>();
    fields.source_stride = words.field<160, 32>();
    fields.destination_stride = words.field<192, 32>();
    fields.decrypt = words.field<256, 1>();
    fields.key_slot = words.field<264, 2>();
    fields.tweak_slot = words.field<272, 2>();
    fields.tweak_step = words.field<288, 32>();
    fields.tweak = words.slice<320, 128>();
    return fields;
  }
};

struct Xex {
  static constexpr unsigned kOpcode = 0x0c;
  Bits<1> source_local;
  Bits<1> destination_local;
  Bits<32> source;
  Bits<32> destination;
  Bits<26> row_bytes;
  Bits<24> rows;
  Bits<32> source_stride;
  Bits<32> destination_stride;
  Bits<1> decrypt;
  Bits<2> key_slot;
  Bits<32> tweak_step;
  Wide<128> tweak;

  static Xex decode(const Wide<512>& words) {
    Xex fields;
    fields.source_local = words.field<16, 1>();
    fields.destination_local = words.field<17, 1>();
    fields.source = words.field<32, 32>();
    fields.destination = words.field<64, 32>();
    fields.row_bytes = words.field<96, 26>();
    fields.rows = words.field<128, 24>();
    fields.source_stride = words.field<160, 32>();
    fields.destination_stride = words.field<192, 32>();
    fields.decrypt = words.field<256, 1>();
    fields.key_slot = words.field<264, 2>();
    fields.tweak_step = words.field<288, 32>();
    fields.tweak = words.slice<320, 128>();
    return fields;
  }
};

struct Round {
  static constexpr unsigned kOpcode = 0x0d;
  Bits<1> source_local;
  Bits<1> destination_local;
  Bits<32> source;
  Bits<32> destination;
  Bits<26> row_bytes;
  Bits<24> rows;
  Bits<32> source_stride;
  Bits<32> destination_stride;
  Bits<1> decrypt;
  Bits<1> last;
  Wide<128> round_key;

  static Round decode(const Wide<512>& words) {
    Round fields;
    fields.source_local = words.field<16, 1>();
    fields.destination_local = words.field<17, 1>();
    fields.source = words.field<32, 32>();
    fields.destination = words.field<64, 32>();
    fields.row_bytes = words.field<96, 26>();
    fields.rows = words.field<128, 24>();
    fields.source_stride = words.field<160, 32>();
    fields.destination_stride = words.field<192, 32>();
    fields.decrypt = words.field<256, 1>();
    fields.last = words.field<257, 1>();
    fields.round_key = words.slice<320, 128>();
    return fields;
  }
};

struct Gcm {
  static constexpr unsigned kOpcode = 0x0f;
  Bits<1> source_local;
  Bits<1> destination_local;
  Bits<32> source;
  Bits<32> destination;
  Bits<26> row_bytes;
  Bits<24> rows;
  Bits<32> source_stride;
  Bits<32> destination_stride;
  Bits<1> decrypt;
  Bits<1> check_only;
  Bits<1> resume;
  Bits<2> key_slot;

  static Gcm decode(const Wide<512>& words) {
    Gcm fields;
    fields.source_local = words.field<16, 1>();
    fields.destination_local = words.field<17, 1>();
    fields.source = words.field<32, 32>();
    fields.destination = words.field<64, 32>();
    fields.row_bytes = words.field<96, 26>();
    fields.rows = words.field<128, 24>();
    fields.source_stride = words.field<160, 32>();
    fields.destination_stride = words.field<192, 32>();
    fields.decrypt = words.field<256, 1>();
    fields.check_only = words.field<257, 1>();
    fields.resume = words.field<258, 1>();
    fields.key_slot = words.field<264, 2>();
    return fields;
  }
};

}  // namespace aes
}  // namespace fulgurite
