// The pins between the cluster's modules.
#pragma once

#include "../platform/ports.hpp"
#include "../riscv/ports.hpp"
#include "layout.hpp"

namespace fulgurite {
namespace cluster {

using riscv::BusRequest;
using riscv::BusResponse;
using riscv::kLineWords;
using riscv::Word;

constexpr int kMostCores = 4;
using CoreNumber = Bits<bits_for(kMostCores - 1)>;
using CoreSet = Bits<kMostCores>;

inline bool is_cached(std::uint32_t address) { return address < riscv::Region::kRegisters; }
inline bool is_ddr(std::uint32_t address) {
  return is_cached(address) && address / (2 * riscv::Region::kMemory) != 0;
}

// One of the event unit's registers.
struct Register {
  static constexpr unsigned kAllBytes = 256;
  Bits<6> word;
  FULGURITE_PINS(word)

  // For an array of registers, any of them.
  template <class Named>
  bool is() const {
    return word / Named::kCount == Named::kOffset / 4 / Named::kCount;
  }
  template <class Named>
  unsigned index() const {
    return word % Named::kCount;
  }
};

// A core's access to the event unit, for one clock. A store needs no answer.
struct Access {
  Bit loads, stores;
  CoreNumber core;
  Register named;
  Word value;
  FULGURITE_PINS(loads, stores, core, named, value)

  template <class Named>
  bool writes() const {
    return stores && named.is<Named>();
  }
};

struct Answer {
  Bit valid;
  CoreNumber core;
  Bits<28> value;
  FULGURITE_PINS(valid, core, value)
};

// A core takes a line into its data cache, or stores to memory that others may have cached.
struct Touch {
  Bit fills, stores;
  CoreNumber core;
  Bits<26> line;
  FULGURITE_PINS(fills, stores, core, line)
};

// A core's access is on a bank's pins, so a load's word is in its data a clock later.
struct Served {
  Bit loads, stores;
  CoreNumber core;
  Bits<6> word;  // the low bits of its address
  FULGURITE_PINS(loads, stores, core, word)
};

struct QueueStatus {
  Bit pending, running, full, failed;
  Bits<kUnits> ended;  // for one clock
  FULGURITE_PINS(pending, running, full, failed, ended)
};

}  // namespace cluster
}  // namespace fulgurite
