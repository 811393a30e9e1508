// Generated from hls/riscv/layout.rdl by fulgurite.layouts.generate.
// clang-format off
#pragma once

#include "../common/bits.hpp"

namespace fulgurite {
namespace riscv {

struct Region {
  enum : unsigned {
    kMemory = 524288,
    kRegisters = 2147483648,
    kCoprocessor = 2147484160,
  };
};

struct Ending {
  enum : unsigned {
    kNone = 0,
    kExit = 1,
    kTrap = 2,
    kLimit = 3,
    kStopped = 4,
    kBadFetch = 5,
    kBadLoad = 6,
    kBadStore = 7,
    kBusError = 8,
    kStackOverflow = 9,
    kBadCommand = 10,
    kDeadlock = 11,
  };
};

struct Operation {
  enum : unsigned {
    kWait = 0,
    kKey = 1,
    kExpand = 2,
    kBegin = 3,
    kPut = 4,
    kGet = 5,
    kFetch = 6,
    kStore = 7,
    kPermute = 8,
    kSeed = 9,
    kFetchSeeded = 10,
  };
};

struct Flag {
  enum : unsigned {
    kAtomic = 64,
  };
};

struct Job {
  enum : unsigned {
    kEncrypt = 0,
    kDecrypt = 1,
    kSponge = 2,
    kCount = 3,
  };
};

struct CoreControl {
  static constexpr unsigned kOffset = 0x100;
  static constexpr unsigned kCount = 1;
  Bits<1> start;
  Bits<1> stop;

  static CoreControl decode(std::uint32_t value) {
    CoreControl fields;
    fields.start = value >> 0;
    fields.stop = value >> 1;
    return fields;
  }
  std::uint32_t encode() const { return start << 0 | stop << 1; }
};

struct CoreStatus {
  static constexpr unsigned kOffset = 0x104;
  static constexpr unsigned kCount = 1;
  Bits<1> busy;
  Bits<4> ending;
  Bits<2> core;
  Bits<12> printed;

  static CoreStatus decode(std::uint32_t value) {
    CoreStatus fields;
    fields.busy = value >> 0;
    fields.ending = value >> 4;
    fields.core = value >> 8;
    fields.printed = value >> 16;
    return fields;
  }
  std::uint32_t encode() const { return busy << 0 | ending << 4 | core << 8 | printed << 16; }
};

struct CoreFeatures {
  static constexpr unsigned kOffset = 0x108;
  static constexpr unsigned kCount = 1;
  Bits<2> aes;
  Bits<1> keccak;
  Bits<3> couplings;
  Bits<3> cores;
  Bits<10> memory_kib;

  static CoreFeatures decode(std::uint32_t value) {
    CoreFeatures fields;
    fields.aes = value >> 0;
    fields.keccak = value >> 2;
    fields.couplings = value >> 4;
    fields.cores = value >> 8;
    fields.memory_kib = value >> 16;
    return fields;
  }
  std::uint32_t encode() const { return aes << 0 | keccak << 2 | couplings << 4 | cores << 8 | memory_kib << 16; }
};

struct Console {
  static constexpr unsigned kOffset = 0x10c;
  static constexpr unsigned kCount = 1;
  Bits<8> character;
  Bits<1> received;

  static Console decode(std::uint32_t value) {
    Console fields;
    fields.character = value >> 0;
    fields.received = value >> 8;
    return fields;
  }
  std::uint32_t encode() const { return character << 0 | received << 8; }
};

struct LoadAddress {
  static constexpr unsigned kOffset = 0x110;
  static constexpr unsigned kCount = 1;
  Bits<32> at;

  static LoadAddress decode(std::uint32_t value) {
    LoadAddress fields;
    fields.at = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return at << 0; }
};

struct LoadData {
  static constexpr unsigned kOffset = 0x114;
  static constexpr unsigned kCount = 1;
  Bits<32> word;

  static LoadData decode(std::uint32_t value) {
    LoadData fields;
    fields.word = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return word << 0; }
};

struct WindowFirst {
  static constexpr unsigned kOffset = 0x118;
  static constexpr unsigned kCount = 1;
  Bits<19> page;

  static WindowFirst decode(std::uint32_t value) {
    WindowFirst fields;
    fields.page = value >> 12;
    return fields;
  }
  std::uint32_t encode() const { return page << 12; }
};

struct WindowLast {
  static constexpr unsigned kOffset = 0x11c;
  static constexpr unsigned kCount = 1;
  Bits<19> page;

  static WindowLast decode(std::uint32_t value) {
    WindowLast fields;
    fields.page = value >> 12;
    return fields;
  }
  std::uint32_t encode() const { return page << 12; }
};

struct LimitLow {
  static constexpr unsigned kOffset = 0x120;
  static constexpr unsigned kCount = 1;
  Bits<32> count;

  static LimitLow decode(std::uint32_t value) {
    LimitLow fields;
    fields.count = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return count << 0; }
};

struct LimitHigh {
  static constexpr unsigned kOffset = 0x124;
  static constexpr unsigned kCount = 1;
  Bits<16> count;

  static LimitHigh decode(std::uint32_t value) {
    LimitHigh fields;
    fields.count = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return count << 0; }
};

struct CoreCyclesLow {
  static constexpr unsigned kOffset = 0x128;
  static constexpr unsigned kCount = 1;
  Bits<32> count;

  static CoreCyclesLow decode(std::uint32_t value) {
    CoreCyclesLow fields;
    fields.count = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return count << 0; }
};

struct CoreCyclesHigh {
  static constexpr unsigned kOffset = 0x12c;
  static constexpr unsigned kCount = 1;
  Bits<16> count;

  static CoreCyclesHigh decode(std::uint32_t value) {
    CoreCyclesHigh fields;
    fields.count = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return count << 0; }
};

struct ExitCode {
  static constexpr unsigned kOffset = 0x130;
  static constexpr unsigned kCount = 1;
  Bits<32> code;

  static ExitCode decode(std::uint32_t value) {
    ExitCode fields;
    fields.code = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return code << 0; }
};

struct TrapCause {
  static constexpr unsigned kOffset = 0x134;
  static constexpr unsigned kCount = 1;
  Bits<32> cause;

  static TrapCause decode(std::uint32_t value) {
    TrapCause fields;
    fields.cause = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return cause << 0; }
};

struct TrapPc {
  static constexpr unsigned kOffset = 0x138;
  static constexpr unsigned kCount = 1;
  Bits<32> at;

  static TrapPc decode(std::uint32_t value) {
    TrapPc fields;
    fields.at = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return at << 0; }
};

struct TrapValue {
  static constexpr unsigned kOffset = 0x13c;
  static constexpr unsigned kCount = 1;
  Bits<32> value;

  static TrapValue decode(std::uint32_t value) {
    TrapValue fields;
    fields.value = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return value << 0; }
};

struct Timer {
  static constexpr unsigned kOffset = 0x140;
  static constexpr unsigned kCount = 1;
  Bits<32> count;

  static Timer decode(std::uint32_t value) {
    Timer fields;
    fields.count = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return count << 0; }
};

struct ConsoleInput {
  static constexpr unsigned kOffset = 0x144;
  static constexpr unsigned kCount = 1;
  Bits<12> unread;
  Bits<1> interrupts;

  static ConsoleInput decode(std::uint32_t value) {
    ConsoleInput fields;
    fields.unread = value >> 0;
    fields.interrupts = value >> 16;
    return fields;
  }
  std::uint32_t encode() const { return unread << 0 | interrupts << 16; }
};

}  // namespace riscv
}  // namespace fulgurite
