// Generated from hls/platform/layout.rdl by fulgurite.layouts.generate.
// clang-format off
#pragma once

#include "../common/bits.hpp"

namespace fulgurite {
namespace platform {

struct Fault {
  enum : unsigned {
    kNone = 0,
    kBadOpcode = 1,
    kBadCommand = 2,
    kBadKey = 3,
    kLocalAddress = 4,
    kBusRead = 5,
    kBusWrite = 6,
    kAborted = 7,
    kBadTag = 8,
    kCollision = 9,
    kClipped = 10,
  };
};

struct KeyKind {
  enum : unsigned {
    kEmpty = 0,
    kAes128 = 1,
    kAes192 = 2,
    kAes256 = 3,
    kKeccak = 4,
    kSeed = 5,
    kKmac = 6,
  };
};

struct Unit {
  enum : unsigned {
    kDma = 1,
    kWiper = 2,
    kConv = 3,
    kKeccak = 4,
    kNtt = 5,
    kSampler = 6,
    kFirstAdded = 7,
  };
};

struct RecordWord {
  enum : unsigned {
    kOutcome = 0,
    kCycles = 1,
    kBusCycles = 2,
    kFetchCycles = 3,
    kEngineCycles = 4,
    kBusy = 5,
  };
};

struct Ctrl {
  static constexpr unsigned kOffset = 0x00;
  static constexpr unsigned kCount = 1;
  Bits<1> start;
  Bits<1> done;
  Bits<1> idle;
  Bits<1> ready;
  Bits<1> recorded;

  static Ctrl decode(std::uint32_t value) {
    Ctrl fields;
    fields.start = value >> 0;
    fields.done = value >> 1;
    fields.idle = value >> 2;
    fields.ready = value >> 3;
    fields.recorded = value >> 16;
    return fields;
  }
  std::uint32_t encode() const { return start << 0 | done << 1 | idle << 2 | ready << 3 | recorded << 16; }
};

struct Gie {
  static constexpr unsigned kOffset = 0x04;
  static constexpr unsigned kCount = 1;
  Bits<1> enable;

  static Gie decode(std::uint32_t value) {
    Gie fields;
    fields.enable = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return enable << 0; }
};

struct Ier {
  static constexpr unsigned kOffset = 0x08;
  static constexpr unsigned kCount = 1;
  Bits<2> enable;

  static Ier decode(std::uint32_t value) {
    Ier fields;
    fields.enable = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return enable << 0; }
};

struct Isr {
  static constexpr unsigned kOffset = 0x0c;
  static constexpr unsigned kCount = 1;
  Bits<2> status;

  static Isr decode(std::uint32_t value) {
    Isr fields;
    fields.status = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return status << 0; }
};

struct ListAddress {
  static constexpr unsigned kOffset = 0x10;
  static constexpr unsigned kCount = 1;
  Bits<32> start;

  static ListAddress decode(std::uint32_t value) {
    ListAddress fields;
    fields.start = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return start << 0; }
};

struct ListCount {
  static constexpr unsigned kOffset = 0x14;
  static constexpr unsigned kCount = 1;
  Bits<24> count;

  static ListCount decode(std::uint32_t value) {
    ListCount fields;
    fields.count = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return count << 0; }
};

struct Abort {
  static constexpr unsigned kOffset = 0x18;
  static constexpr unsigned kCount = 1;
  Bits<1> request;

  static Abort decode(std::uint32_t value) {
    Abort fields;
    fields.request = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return request << 0; }
};

struct Status {
  static constexpr unsigned kOffset = 0x1c;
  static constexpr unsigned kCount = 1;
  Bits<4> code;
  Bits<16> units;

  static Status decode(std::uint32_t value) {
    Status fields;
    fields.code = value >> 0;
    fields.units = value >> 8;
    return fields;
  }
  std::uint32_t encode() const { return code << 0 | units << 8; }
};

struct Dispatched {
  static constexpr unsigned kOffset = 0x20;
  static constexpr unsigned kCount = 1;
  Bits<24> count;

  static Dispatched decode(std::uint32_t value) {
    Dispatched fields;
    fields.count = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return count << 0; }
};

struct BusCycles {
  static constexpr unsigned kOffset = 0x24;
  static constexpr unsigned kCount = 1;
  Bits<32> count;

  static BusCycles decode(std::uint32_t value) {
    BusCycles fields;
    fields.count = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return count << 0; }
};

struct CyclesLow {
  static constexpr unsigned kOffset = 0x28;
  static constexpr unsigned kCount = 1;
  Bits<32> count;

  static CyclesLow decode(std::uint32_t value) {
    CyclesLow fields;
    fields.count = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return count << 0; }
};

struct CyclesHigh {
  static constexpr unsigned kOffset = 0x2c;
  static constexpr unsigned kCount = 1;
  Bits<16> count;

  static CyclesHigh decode(std::uint32_t value) {
    CyclesHigh fields;
    fields.count = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return count << 0; }
};

struct Format {
  static constexpr unsigned kOffset = 0x30;
  static constexpr unsigned kCount = 1;
  static constexpr unsigned kVersion = 3;
  Bits<8> version;

  static Format decode(std::uint32_t value) {
    Format fields;
    fields.version = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return version << 0; }
};

struct DescriptionIndex {
  static constexpr unsigned kOffset = 0x34;
  static constexpr unsigned kCount = 1;
  Bits<7> word;

  static DescriptionIndex decode(std::uint32_t value) {
    DescriptionIndex fields;
    fields.word = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return word << 0; }
};

struct Description {
  static constexpr unsigned kOffset = 0x38;
  static constexpr unsigned kCount = 1;
  Bits<32> text;

  static Description decode(std::uint32_t value) {
    Description fields;
    fields.text = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return text << 0; }
};

struct RecordAddress {
  static constexpr unsigned kOffset = 0x3c;
  static constexpr unsigned kCount = 1;
  Bits<32> start;

  static RecordAddress decode(std::uint32_t value) {
    RecordAddress fields;
    fields.start = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return start << 0; }
};

struct Doorbell {
  static constexpr unsigned kOffset = 0x40;
  static constexpr unsigned kCount = 1;
  Bits<6> count;
  Bits<26> first;

  static Doorbell decode(std::uint32_t value) {
    Doorbell fields;
    fields.count = value >> 0;
    fields.first = value >> 6;
    return fields;
  }
  std::uint32_t encode() const { return count << 0 | first << 6; }
};

struct KeyData {
  static constexpr unsigned kOffset = 0x80;
  static constexpr unsigned kCount = 8;
  Bits<32> word;

  static KeyData decode(std::uint32_t value) {
    KeyData fields;
    fields.word = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return word << 0; }
};

struct KeyCommit {
  static constexpr unsigned kOffset = 0xa0;
  static constexpr unsigned kCount = 1;
  Bits<2> slot;
  Bits<3> kind;

  static KeyCommit decode(std::uint32_t value) {
    KeyCommit fields;
    fields.slot = value >> 0;
    fields.kind = value >> 8;
    return fields;
  }
  std::uint32_t encode() const { return slot << 0 | kind << 8; }
};

struct Header {
  Bits<7> opcode;
  Bits<8> wait;

  static Header decode(const Wide<512>& words) {
    Header fields;
    fields.opcode = words.field<0, 7>();
    fields.wait = words.field<8, 8>();
    return fields;
  }
};

}  // namespace platform
}  // namespace fulgurite
