// A running sum, and the finished one before it, which can be read while the next one grows.
#pragma once

#include <cstdint>

#include "../common/bits.hpp"

namespace fulgurite {
namespace conv {

template <int Width>
struct Accumulator {
  Bits<Width> running;
  Bits<Width> finished;

  // Clearing after the last term, not loading the first, uses the flip-flops' reset and no LUT.
  void add(std::uint64_t term, bool last) {
    const std::uint64_t sum = running + term;
    if (last) finished = sum;
    running = last ? 0 : sum;
  }
};

}  // namespace conv
}  // namespace fulgurite
