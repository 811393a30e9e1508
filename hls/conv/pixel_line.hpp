// Brings one word a clock to the slices that multiply it, and sums its bytes for the correction.
#pragma once

#include "accumulator.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace conv {

class PixelLine {
 public:
  struct In {
    Bits<64> word;
    Bit narrow;
    Bit close;  // at kPixelSumsDue
    FULGURITE_PINS(word, narrow, close)
  };
  struct Out {
    Pixels first;  // at kOperandsDue
    Staggered<Pixels> staggered;
    PixelSums sums;
    FULGURITE_PINS(first, staggered, sums)
  };

  Out outputs() const {
    Pixels skewed;
    for (int i = 0; i < 2; ++i) {
      for (int c = 0; c < kLanes; ++c) {
        const std::uint64_t own = line_[kEarly + 1 + c].cascade[i] & 0xffffULL << (16 * c);
        skewed.cascade[i] = skewed.cascade[i] | own;
      }
    }
    return {line_[0], {line_[kEarly], skewed}, {sums_[0].finished, sums_[1].finished}};
  }

  void tick(const In& in) {
    for (int odd = 0; odd < 2; ++odd) {
      sums_[odd].add(fours_[odd], in.close);
      fours_[odd] = twos_[odd][0] + twos_[odd][1];
      twos_[odd][0] = byte_of(in.word, odd) + byte_of(in.word, 2 + odd);
      twos_[odd][1] = byte_of(in.word, 4 + odd) + byte_of(in.word, 6 + odd);
    }
    const std::uint64_t high = in.narrow ? 0 : in.word & ~kLowBytes;
    const std::uint64_t second = in.narrow ? in.word >> 8 : +in.word;
    shift_in(line_,
             {{Bits<64>(high | (in.word & kLowBytes)), Bits<64>(high | (second & kLowBytes))}});
  }

 private:
  std::array<Pixels, kEarly + 1 + kLanes> line_;
  std::array<std::array<Bits<9>, 2>, 2> twos_;
  std::array<Bits<10>, 2> fours_;
  std::array<Accumulator<kPixelSumBits>, 2> sums_;
};

}  // namespace conv
}  // namespace fulgurite
