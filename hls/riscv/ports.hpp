// The pins between the core, its bus and its coprocessor.
#pragma once

#include "../aes/datapath.hpp"
#include "../common/ram.hpp"
#include "layout.hpp"

namespace fulgurite {
namespace riscv {

using Word = Bits<32>;
using Pair = Bits<64>;  // two words: what local memory and an instruction move at once
using aes::Block;

inline Pair pair_of(std::uint32_t low, std::uint32_t high) {
  return Pair(std::uint64_t{high} << 32 | low);
}

// Wishbone. The request stands until its last acknowledgement; a cached read is a whole line.
constexpr unsigned kLineWords = 8;

struct BusRequest {
  Bit valid, write;
  Bits<30> word;  // its address, in words
  Word value;
  Bits<4> strobes;
  FULGURITE_PINS(valid, write, word, value, strobes)

  std::uint32_t address() const { return word << 2; }
};

struct BusResponse {
  Bit valid;
  Word value;
  FULGURITE_PINS(valid, value)
};

// A device stays selected until it has replied with no `more` to come.
enum Device : unsigned { kSupervisor, kDdr, kCoprocessor, kDevices };

struct Reply {
  Bit valid, more;
  Word value;
  FULGURITE_PINS(valid, more, value)
};

// The pages of DDR that a program may use.
struct Window {
  Bits<19> first, last;
  FULGURITE_PINS(first, last)
};

// All zero but in a cluster, which says whose access the bus shows, and whose DDR had last.
struct Team {
  Bits<3> cores;
  Bits<2> culprit, ddr_culprit;
  FULGURITE_PINS(cores, culprit, ddr_culprit)
};

using PairAddress = Bits<16>;  // within the largest local memory

struct MemoryWrite {
  Bits<8> strobes;
  PairAddress address;
  Pair data;
  FULGURITE_PINS(strobes, address, data)
};

// Of the core's custom function unit. The function is an Operation, an argument, and a Flag.
struct Instruction {
  Bit valid;
  Bits<10> function;
  Word first, second;
  FULGURITE_PINS(valid, function, first, second)

  bool is(unsigned operation) const { return valid && (function & 15U) == operation; }
  unsigned argument() const { return function >> 4 & 3U; }
};

struct Answer {
  Bit ready, valid;
  Word value;
  FULGURITE_PINS(ready, valid, value)
};

// What the coprocessor tells the key schedule and the sponge, for one clock.
struct Order {
  Bit key, expand, absorb, take, permute;
  Bits<2> key_size;
  Pair pair;
  FULGURITE_PINS(key, expand, absorb, take, permute, key_size, pair)
};

// Round keys lie in their order of use: those of the cipher, then those of its inverse.
constexpr int kKeyPlaces = 32;
constexpr unsigned key_place(bool inverse, unsigned round) { return (inverse ? 16U : 0U) | round; }

struct RoundControl {
  Bit enable, inverse, last;
  FULGURITE_PINS(enable, inverse, last)
};

}  // namespace riscv
}  // namespace fulgurite
