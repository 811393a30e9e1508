// Generated from hls/ip/layout.rdl by fulgurite.layouts.generate.
// clang-format off
#pragma once

#include "../common/bits.hpp"

namespace fulgurite {
namespace ip {

struct Status {
  static constexpr unsigned kOffset = 0x00;
  static constexpr unsigned kCount = 1;
  Bits<1> idle;
  Bits<1> pending;

  static Status decode(std::uint32_t value) {
    Status fields;
    fields.idle = value >> 0;
    fields.pending = value >> 1;
    return fields;
  }
  std::uint32_t encode() const { return idle << 0 | pending << 1; }
};

struct Errors {
  static constexpr unsigned kOffset = 0x04;
  static constexpr unsigned kCount = 1;
  Bits<1> length;
  Bits<1> keep;
  Bits<1> key;
  Bits<1> settings;
  Bits<1> tag;
  Bits<1> range;

  static Errors decode(std::uint32_t value) {
    Errors fields;
    fields.length = value >> 0;
    fields.keep = value >> 1;
    fields.key = value >> 2;
    fields.settings = value >> 3;
    fields.tag = value >> 4;
    fields.range = value >> 5;
    return fields;
  }
  std::uint32_t encode() const { return length << 0 | keep << 1 | key << 2 | settings << 3 | tag << 4 | range << 5; }
};

struct Packets {
  static constexpr unsigned kOffset = 0x08;
  static constexpr unsigned kCount = 1;
  Bits<32> count;

  static Packets decode(std::uint32_t value) {
    Packets fields;
    fields.count = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return count << 0; }
};

struct BadPackets {
  static constexpr unsigned kOffset = 0x0c;
  static constexpr unsigned kCount = 1;
  Bits<32> count;

  static BadPackets decode(std::uint32_t value) {
    BadPackets fields;
    fields.count = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return count << 0; }
};

struct Direction {
  static constexpr unsigned kOffset = 0x20;
  static constexpr unsigned kCount = 1;
  Bits<1> decrypt;

  static Direction decode(std::uint32_t value) {
    Direction fields;
    fields.decrypt = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return decrypt << 0; }
};

struct SectorBytes {
  static constexpr unsigned kOffset = 0x24;
  static constexpr unsigned kCount = 1;
  static constexpr unsigned kBytes = 4096;
  Bits<32> bytes;

  static SectorBytes decode(std::uint32_t value) {
    SectorBytes fields;
    fields.bytes = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return bytes << 0; }
};

struct PacketSectors {
  static constexpr unsigned kOffset = 0x28;
  static constexpr unsigned kCount = 1;
  static constexpr unsigned kSectors = 1;
  Bits<32> sectors;

  static PacketSectors decode(std::uint32_t value) {
    PacketSectors fields;
    fields.sectors = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return sectors << 0; }
};

struct SectorStep {
  static constexpr unsigned kOffset = 0x2c;
  static constexpr unsigned kCount = 1;
  static constexpr unsigned kStep = 1;
  Bits<32> step;

  static SectorStep decode(std::uint32_t value) {
    SectorStep fields;
    fields.step = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return step << 0; }
};

struct FirstSector {
  static constexpr unsigned kOffset = 0x30;
  static constexpr unsigned kCount = 4;
  Bits<32> word;

  static FirstSector decode(std::uint32_t value) {
    FirstSector fields;
    fields.word = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return word << 0; }
};

struct LoadFilters {
  static constexpr unsigned kOffset = 0x40;
  static constexpr unsigned kCount = 1;
  Bits<1> on;

  static LoadFilters decode(std::uint32_t value) {
    LoadFilters fields;
    fields.on = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return on << 0; }
};

struct Height {
  static constexpr unsigned kOffset = 0x44;
  static constexpr unsigned kCount = 1;
  Bits<15> rows;

  static Height decode(std::uint32_t value) {
    Height fields;
    fields.rows = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return rows << 0; }
};

struct Width {
  static constexpr unsigned kOffset = 0x48;
  static constexpr unsigned kCount = 1;
  Bits<15> columns;

  static Width decode(std::uint32_t value) {
    Width fields;
    fields.columns = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return columns << 0; }
};

struct Relu {
  static constexpr unsigned kOffset = 0x4c;
  static constexpr unsigned kCount = 1;
  Bits<1> on;

  static Relu decode(std::uint32_t value) {
    Relu fields;
    fields.on = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return on << 0; }
};

struct Modulus {
  static constexpr unsigned kOffset = 0x60;
  static constexpr unsigned kCount = 2;
  Bits<32> word;

  static Modulus decode(std::uint32_t value) {
    Modulus fields;
    fields.word = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return word << 0; }
};

struct Root {
  static constexpr unsigned kOffset = 0x68;
  static constexpr unsigned kCount = 2;
  Bits<32> word;

  static Root decode(std::uint32_t value) {
    Root fields;
    fields.word = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return word << 0; }
};

struct Inverse {
  static constexpr unsigned kOffset = 0x70;
  static constexpr unsigned kCount = 1;
  Bits<1> on;

  static Inverse decode(std::uint32_t value) {
    Inverse fields;
    fields.on = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return on << 0; }
};

struct KeyData {
  static constexpr unsigned kOffset = 0x80;
  static constexpr unsigned kCount = 16;
  Bits<32> word;

  static KeyData decode(std::uint32_t value) {
    KeyData fields;
    fields.word = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return word << 0; }
};

struct KeyCommit {
  static constexpr unsigned kOffset = 0xc0;
  static constexpr unsigned kCount = 1;
  Bits<8> bytes;

  static KeyCommit decode(std::uint32_t value) {
    KeyCommit fields;
    fields.bytes = value >> 0;
    return fields;
  }
  std::uint32_t encode() const { return bytes << 0; }
};

}  // namespace ip
}  // namespace fulgurite
