// Generated from hls/ntt/layout.rdl by fulgurite.layouts.generate.
// clang-format off
#pragma once

#include "../common/bits.hpp"

namespace fulgurite {
namespace ntt {

struct Addend {
  enum : unsigned {
    kZero = 0,
    kLine = 1,
    kOwn = 2,
    kFill = 3,
  };
};

struct Noise {
  enum : unsigned {
    kNone = 0,
    kError = 1,
    kTernary = 2,
  };
};

struct Update {
  enum : unsigned {
    kNone = 0,
    kResult = 1,
    kFill = 2,
    kFillOther = 3,
  };
};

struct Keeper {
  enum : unsigned {
    kOwn = 0,
    kOther = 1,
    kMessage = 2,
  };
};

struct Check {
  enum : unsigned {
    kNone = 0,
    kBelow = 1,
    kEqual = 2,
  };
};

struct Coding {
  enum : unsigned {
    kNone = 0,
    kLoadComplex = 1,
    kLoadReal = 2,
    kLoadInt8 = 3,
    kLoadUint8 = 4,
    kInverseFft = 5,
    kRound = 6,
    kLift = 7,
    kFft = 8,
    kStore = 9,
  };
};

struct Tabulate {
  static constexpr unsigned kOpcode = 0x28;
  Bits<4> log_degree;
  Bits<60> modulus;
  Bits<60> one;
  Bits<60> root;
  Bits<60> lane_root;

  static Tabulate decode(const Wide<512>& words) {
    Tabulate fields;
    fields.log_degree = words.field<16, 4>();
    fields.modulus = words.field<64, 60>();
    fields.one = words.field<128, 60>();
    fields.root = words.field<192, 60>();
    fields.lane_root = words.field<256, 60>();
    return fields;
  }
};

struct Transform {
  static constexpr unsigned kOpcode = 0x29;
  Bits<4> log_degree;
  Bits<1> polynomial;
  Bits<1> inverse;
  Bits<7> more;
  Bits<60> modulus;

  static Transform decode(const Wide<512>& words) {
    Transform fields;
    fields.log_degree = words.field<16, 4>();
    fields.polynomial = words.field<20, 1>();
    fields.inverse = words.field<21, 1>();
    fields.more = words.field<24, 7>();
    fields.modulus = words.field<64, 60>();
    return fields;
  }
};

struct Sweep {
  static constexpr unsigned kOpcode = 0x0e;
  Bits<1> source_local;
  Bits<1> destination_local;
  Bits<32> source;
  Bits<32> destination;
  Bits<26> row_bytes;
  Bits<24> rows;
  Bits<32> source_stride;
  Bits<32> destination_stride;
  Bits<1> polynomial;
  Bits<1> multiplies_line;
  Bits<1> by_other;
  Bits<1> emits;
  Bits<2> addend;
  Bits<2> update;
  Bits<1> fills_line;
  Bits<1> area;
  Bits<2> noise;
  Bits<1> fills_unit;
  Bits<2> keeper;
  Bits<1> reads_message;
  Bits<1> reads_upper;
  Bits<2> check;
  Bits<6> bits;
  Bits<4> coding;
  Bits<1> repeats_other;
  Bits<1> keeps_upper;
  Bits<60> modulus;
  Bits<4> log_degree;
  Bits<60> scalar;
  Bits<4> other_index;
  Bits<60> fill_modulus;
  Bits<60> unit_value;

  static Sweep decode(const Wide<512>& words) {
    Sweep fields;
    fields.source_local = words.field<16, 1>();
    fields.destination_local = words.field<17, 1>();
    fields.source = words.field<32, 32>();
    fields.destination = words.field<64, 32>();
    fields.row_bytes = words.field<96, 26>();
    fields.rows = words.field<128, 24>();
    fields.source_stride = words.field<160, 32>();
    fields.destination_stride = words.field<192, 32>();
    fields.polynomial = words.field<224, 1>();
    fields.multiplies_line = words.field<225, 1>();
    fields.by_other = words.field<226, 1>();
    fields.emits = words.field<227, 1>();
    fields.addend = words.field<228, 2>();
    fields.update = words.field<230, 2>();
    fields.fills_line = words.field<232, 1>();
    fields.area = words.field<233, 1>();
    fields.noise = words.field<234, 2>();
    fields.fills_unit = words.field<236, 1>();
    fields.keeper = words.field<237, 2>();
    fields.reads_message = words.field<239, 1>();
    fields.reads_upper = words.field<240, 1>();
    fields.check = words.field<241, 2>();
    fields.bits = words.field<243, 6>();
    fields.coding = words.field<249, 4>();
    fields.repeats_other = words.field<253, 1>();
    fields.keeps_upper = words.field<254, 1>();
    fields.modulus = words.field<256, 60>();
    fields.log_degree = words.field<316, 4>();
    fields.scalar = words.field<320, 60>();
    fields.other_index = words.field<380, 4>();
    fields.fill_modulus = words.field<384, 60>();
    fields.unit_value = words.field<448, 60>();
    return fields;
  }
};

}  // namespace ntt
}  // namespace fulgurite
