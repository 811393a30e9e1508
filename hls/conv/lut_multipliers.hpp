// The same dots by distributed arithmetic, for the slices that get no DSP blocks.
//
// A dot is two *chains*, each of four bytes with four nibbles. A step takes one bit of two nibbles,
// and subtracts the bytes whose bit is set, from a start of all ones. Choosing and subtracting
// share one LUT a bit. Adding would not do: synthesis may swap an adder's operands, and the carry
// chain then needs the choice in a LUT of its own.
#pragma once

#include <type_traits>

#include "ports.hpp"

namespace fulgurite {
namespace conv {

class LutMultipliers {
 public:
  struct Operands {
    Pixels pixels;
    Weights weights;
    FULGURITE_PINS(pixels, weights)
  };

  std::uint64_t low(int cascade, bool /*narrow*/) const { return low_[cascade]; }
  std::uint64_t high(int cascade, bool /*narrow*/) const { return high_[cascade]; }

  void tick(const Operands& in, bool narrow) {
    join(narrow);
    subtract_from(std::integral_constant<int, kSteps - 1>());
    shift_in(digits_, digits_of(in, narrow));
  }

 private:
  static constexpr int kSteps = 8;
  static constexpr int kChainBits = 14;
  static_assert(kSteps + 2 == kDotLatency, "the chains set the latency");

  // The first chain has the low bytes and the outer nibbles. The second has the high bytes and the
  // same nibbles, or else the same bytes and the inner nibbles.
  struct Digits {
    std::array<Bits<64>, 2> bytes;      // by cascade; a lane has a byte for each chain
    std::array<Bits<36>, 2> pair_sums;  // by cascade; nine bits for each pair and chain
    std::array<Bits<64>, 2> nibbles;    // by chain
  };

  static Digits digits_of(const Operands& in, bool narrow) {
    Digits digits;
    for (int i = 0; i < 2; ++i) {
      const std::uint64_t word = in.pixels.cascade[i];
      const std::uint64_t bytes = (word & kLowBytes) | ((narrow ? word << 8 : word) & ~kLowBytes);
      digits.bytes[i] = bytes;
      for (int k = 0; k < 4; ++k) {
        const int first = k / 2 * 4 + k % 2;
        const std::uint64_t sum = byte_of(bytes, first) + byte_of(bytes, first + 2);
        digits.pair_sums[i] = digits.pair_sums[i] | sum << (9 * k);
      }
    }
    digits.nibbles = {in.weights.outer, Bits<64>(narrow ? in.weights.inner : in.weights.outer)};
    return digits;
  }

  // Of the most that has been subtracted after a step. The bits above them are ones.
  static constexpr int width_after(int step) {
    return bits_for(510ULL * (((2 + (step & 1) + 1) << (step / 2)) - 2));
  }

  // From that step down, so that each sees the one before it as it was.
  template <int Step>
  void subtract_from(std::integral_constant<int, Step> /*step*/) {
    subtract<Step, 0, 0>();
    subtract<Step, 0, 1>();
    subtract<Step, 1, 0>();
    subtract<Step, 1, 1>();
    subtract_from(std::integral_constant<int, Step - 1>());
  }
  static void subtract_from(std::integral_constant<int, -1> /*none*/) {}

  template <int Step, int Chain, int Cascade>
  void subtract() {
    constexpr int kBit = Step / 2;
    constexpr int kPair = Step % 2;
    constexpr std::uint32_t kOnes = ~0U << width_after(Step == 0 ? 0 : Step - 1);
    constexpr std::uint64_t kKept = low_mask(width_after(Step));
    const Digits& due = digits_[Step];
    const std::uint32_t a = byte_of(due.bytes[Cascade], 4 * kPair + Chain);
    const std::uint32_t b = byte_of(due.bytes[Cascade], 4 * kPair + 2 + Chain);
    const Bits<9> both(due.pair_sums[Cascade] >> (9 * (2 * kPair + Chain)));
    for (int column = 2 * Cascade; column < 2 * Cascade + 2; ++column) {
      const std::uint32_t nibbles = lane_of(due.nibbles[Chain], column) >> (8 * kPair + kBit);
      const std::uint32_t subset = subset_sum(nibbles, 0, 4, a, b, both);
      const std::uint32_t before = rests_[Step == 0 ? 0 : Step - 1][Chain][column] | kOnes;
      rests_[Step][Chain][column] = (Step == 0 ? ~subset : before - (subset << kBit)) & kKept;
    }
  }

  void join(bool narrow) {
    const auto sum = [this](int chain, int column) {
      return +Bits<kChainBits>(~rests_.back()[chain][column]);
    };
    for (int i = 0; i < 2; ++i) {
      const std::uint32_t low = sum(1, 2 * i + 1);
      const std::uint32_t high = sum(1, 2 * i);
      low_[i] = sum(0, 2 * i + 1) + (narrow ? low << 4 : low << 8);
      high_[i] = (sum(0, 2 * i) << 4) + (narrow ? high : high << 12);
    }
  }

  std::array<Digits, kSteps> digits_;
  std::array<std::array<std::array<Bits<kChainBits>, 4>, 2>, kSteps> rests_;
  std::array<Bits<kDotBits>, 2> low_;
  std::array<Bits<kDotBits + 4>, 2> high_;
};

}  // namespace conv
}  // namespace fulgurite
