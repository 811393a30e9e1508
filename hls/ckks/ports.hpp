// The sampler: one Keccak core, which draws noise, expands SEAL's seeds and hashes.
//
//   key slot -> Seeder --.            .-> Sampler -> scratchpad              sample
//                         +-> Core ->-+-> Expander -> the NTT's sweeper      expand
//   scratchpad -> Hasher -'           '-> Hasher -> scratchpad               digest
//
// The Decoder holds the core in reset between commands, so none sees another's state.
#pragma once

#include "../common/pins.hpp"

namespace fulgurite {
namespace ckks {

using Word = Bits<64>;
using LaneCount = Bits<5>;

// What the core does next, in this order.
struct Step {
  LaneCount squeezes;  // gives out so many of the state's first lanes
  LaneCount lane;      // takes `word`, by exclusive or
  Word word;
  Bit clears, permutes;
  FULGURITE_PINS(squeezes, lane, word, clears, permutes)
};

// The core takes a step a clock, but none for so long after one that permutes.
constexpr unsigned kRounds = 24;

// SEAL's generator hashes its seed and a counter to one page of words after another.
constexpr unsigned kPageWords = 512;
using WordIndex = Bits<21>;
using Page = Bits<12>;

}  // namespace ckks
}  // namespace fulgurite
