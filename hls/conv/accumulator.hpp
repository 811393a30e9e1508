// A running sum, and the finished one before it, which can be read while the next one grows.
#pragma once

#include <cstdint>

#include "datapath.hpp"

namespace fulgurite {
namespace conv {

template <int Width>
struct Accumulator {
  Bits<Width> running;
  Bits<Width> finished;

  // Clearing after the last term, not loading the first, uses the flip-flops' reset and no LUT.
  void take(std::uint64_t sum, bool last) {
    if (last) finished = sum;
    running = last ? 0 : sum;
  }

  void add(std::uint64_t term, bool last) { take(running + term, last); }
};

using HighSum = Accumulator<kColumnBits + 4>;
using LowSum = Accumulator<kColumnBits>;

}  // namespace conv
}  // namespace fulgurite
