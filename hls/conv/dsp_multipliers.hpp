// A slice's products on two cascades of four DSP blocks, whose own adders make the dots.
#pragma once

#include "ports.hpp"

namespace fulgurite {
namespace conv {

class DspMultipliers {
 public:
  struct Operands {
    Staggered<Pixels> pixels;
    Staggered<Weights> weights;
    FULGURITE_PINS(pixels, weights)
  };

  std::uint64_t low(int cascade, bool narrow) const {
    return low_dot(sums_.back()[cascade], narrow);
  }
  std::uint64_t high(int cascade, bool narrow) const {
    return high_dot(sums_.back()[cascade], residue(kLanes + 1, cascade), narrow);
  }

  void tick(const Operands& in, bool narrow) {
    const std::uint64_t lowest = narrow ? in.weights.early.inner : in.weights.early.outer;
    std::uint64_t residues = residues_ << 4;
    for (int i = 0; i < 2; ++i) {
      for (int c = kLanes - 1; c >= 0; --c) {
        sums_[c + 1][i] = sums_[c][i] + products_[c][i];
        products_[c][i] = product(in.pixels.skewed, in.weights.skewed, i, c);
      }
      sums_[0][i] = room_for_carries(residue(0, i), narrow);
      residues |= dot_modulo_4(in.pixels.early.cascade[i], lane_of(lowest, 2 * i)) << (2 * i);
    }
    residues_ = residues;
  }

 private:
  static std::uint64_t product(const Pixels& pixels, const Weights& weights, int cascade, int c) {
    const auto nibble = [=](std::uint64_t columns, int column) {
      return nibble_of(lane_of(columns, 2 * cascade + column), c);
    };
    const std::uint32_t between = nibble(weights.inner, 0) << 16 | nibble(weights.inner, 1) << 4;
    return two_products(lane_of(pixels.cascade[cascade], c), between | nibble(weights.outer, 1),
                        nibble(weights.outer, 0));
  }

  Bits<2> residue(int age, int cascade) const {
    return Bits<2>(residues_ >> (4 * age + 2 * cascade));
  }

  Bits<4 * (kLanes + 2)> residues_;  // a delay line of the high dots modulo 4
  std::array<std::array<Bits<2 * kProductBits>, 2>, kLanes> products_;
  std::array<std::array<Bits<kProductBits + kDotBits>, 2>, kLanes + 1> sums_;
};

}  // namespace conv
}  // namespace fulgurite
