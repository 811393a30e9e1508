// Generated from hls/cluster/layout.rdl by fulgurite.layouts.generate.
// clang-format off
#pragma once

#include "../common/bits.hpp"

namespace fulgurite {
namespace cluster {

struct Region {
  enum : unsigned {
    kEvents = 2147487744,
    kScratchpad = 2148532224,
  };
};

struct LockUse {
  enum : unsigned {
    kFirstReserved = 4,
    kQueue = 5,
    kLibrary = 6,
    kPlatform = 7,
  };
};

struct Core {
  static constexpr unsigned kOffset = 0x00;
  static constexpr unsigned kCount = 1;
  Bits<2> index;

  static Core decode(std::uint32_t value) {
    Core fields;
    fields.index = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return index << 0; }
};

struct Entry {
  static constexpr unsigned kOffset = 0x04;
  static constexpr unsigned kCount = 1;
  Bits<32> at;

  static Entry decode(std::uint32_t value) {
    Entry fields;
    fields.at = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return at << 0; }
};

struct Team {
  static constexpr unsigned kOffset = 0x08;
  static constexpr unsigned kCount = 1;
  Bits<2> last;

  static Team decode(std::uint32_t value) {
    Team fields;
    fields.last = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return last << 0; }
};

struct StackFloor {
  static constexpr unsigned kOffset = 0x0c;
  static constexpr unsigned kCount = 1;
  Bits<11> page;

  static StackFloor decode(std::uint32_t value) {
    StackFloor fields;
    fields.page = value >> 8;
    return fields;
  }
  std::uint32_t encode() const { return page << 8; }
};

struct Send {
  static constexpr unsigned kOffset = 0x10;
  static constexpr unsigned kCount = 1;
  Bits<2> core;

  static Send decode(std::uint32_t value) {
    Send fields;
    fields.core = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return core << 0; }
};

struct Unlock {
  static constexpr unsigned kOffset = 0x14;
  static constexpr unsigned kCount = 1;
  Bits<3> lock;

  static Unlock decode(std::uint32_t value) {
    Unlock fields;
    fields.lock = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return lock << 0; }
};

struct Command {
  static constexpr unsigned kOffset = 0x18;
  static constexpr unsigned kCount = 1;
  Bits<32> word;

  static Command decode(std::uint32_t value) {
    Command fields;
    fields.word = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return word << 0; }
};

struct Cache {
  static constexpr unsigned kOffset = 0x1c;
  static constexpr unsigned kCount = 1;
  Bits<1> stale;

  static Cache decode(std::uint32_t value) {
    Cache fields;
    fields.stale = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return stale << 0; }
};

struct Barrier {
  static constexpr unsigned kOffset = 0x20;
  static constexpr unsigned kCount = 1;
  Bits<1> stale;

  static Barrier decode(std::uint32_t value) {
    Barrier fields;
    fields.stale = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return stale << 0; }
};

struct Work {
  static constexpr unsigned kOffset = 0x24;
  static constexpr unsigned kCount = 1;
  Bits<1> stale;

  static Work decode(std::uint32_t value) {
    Work fields;
    fields.stale = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return stale << 0; }
};

struct Room {
  static constexpr unsigned kOffset = 0x28;
  static constexpr unsigned kCount = 1;
  Bits<1> stale;

  static Room decode(std::uint32_t value) {
    Room fields;
    fields.stale = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return stale << 0; }
};

struct Drained {
  static constexpr unsigned kOffset = 0x2c;
  static constexpr unsigned kCount = 1;
  Bits<1> stale;

  static Drained decode(std::uint32_t value) {
    Drained fields;
    fields.stale = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return stale << 0; }
};

struct Progress {
  static constexpr unsigned kOffset = 0x30;
  static constexpr unsigned kCount = 1;
  Bits<1> stale;

  static Progress decode(std::uint32_t value) {
    Progress fields;
    fields.stale = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return stale << 0; }
};

struct Signalled {
  static constexpr unsigned kOffset = 0x40;
  static constexpr unsigned kCount = 4;
  Bits<1> stale;

  static Signalled decode(std::uint32_t value) {
    Signalled fields;
    fields.stale = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return stale << 0; }
};

struct Lock {
  static constexpr unsigned kOffset = 0x60;
  static constexpr unsigned kCount = 8;
  Bits<1> stale;

  static Lock decode(std::uint32_t value) {
    Lock fields;
    fields.stale = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return stale << 0; }
};

struct Finished {
  static constexpr unsigned kOffset = 0x80;
  static constexpr unsigned kCount = 16;
  Bits<28> count;

  static Finished decode(std::uint32_t value) {
    Finished fields;
    fields.count = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return count << 0; }
};

}  // namespace cluster
}  // namespace fulgurite
