// The same dots by distributed arithmetic, for the slices that get no DSP blocks.
//
// A dot is two *chains*, each of four bytes with four nibbles. A step takes one bit of two nibbles,
// and adds the bytes whose bit is set. Choosing and adding share one LUT a bit, as long as the
// carry chain's other input is the old sum. Synthesis takes the narrower operand for that, so the
// top bits of the old sum join the bytes.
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
    add_from(std::integral_constant<int, kSteps - 1>());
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

  // One pair after the other, each from its top bit down. So a sum reaches above what is added.
  static constexpr int pair_of(int step) { return step / 4; }
  static constexpr int bit_of(int step) { return 3 - step % 4; }

  // The bits that a sum can have after a step, and none before the first.
  static constexpr std::uint32_t bits_after(int step) {
    if (step < 0) return 0;
    const unsigned most = 510U * (15 * pair_of(step) + 16 - (1 << bit_of(step)));
    return low_mask(bits_for(most)) & ~low_mask(pair_of(step) == 0 ? bit_of(step) : 0);
  }

  // From that step down, so that each sees the one before it as it was.
  template <int Step>
  void add_from(std::integral_constant<int, Step> /*step*/) {
    add<Step, 0, 0>();
    add<Step, 0, 1>();
    add<Step, 1, 0>();
    add<Step, 1, 1>();
    add_from(std::integral_constant<int, Step - 1>());
  }
  static void add_from(std::integral_constant<int, -1> /*none*/) {}

  template <int Step, int Chain, int Cascade>
  void add() {
    constexpr int kBit = bit_of(Step);
    constexpr int kPair = pair_of(Step);
    constexpr std::uint32_t kBefore = bits_after(Step - 1);
    constexpr std::uint32_t kAfter = bits_after(Step);
    constexpr std::uint32_t kAbove = ~0U << (kBit + 9);
    const Digits& due = digits_[Step];
    const std::uint32_t a = byte_of(due.bytes[Cascade], 4 * kPair + Chain);
    const std::uint32_t b = byte_of(due.bytes[Cascade], 4 * kPair + 2 + Chain);
    const Bits<9> both(due.pair_sums[Cascade] >> (9 * (2 * kPair + Chain)));
    for (int column = 2 * Cascade; column < 2 * Cascade + 2; ++column) {
      const std::uint32_t nibbles = lane_of(due.nibbles[Chain], column) >> (8 * kPair + kBit);
      const std::uint32_t subset = subset_sum(nibbles, 0, 4, a, b, both) << kBit;
      const std::uint32_t before = sums_[Step == 0 ? 0 : Step - 1][Chain][column] & kBefore;
      sums_[Step][Chain][column] = ((before & ~kAbove) + ((before & kAbove) | subset)) & kAfter;
    }
  }

  void join(bool narrow) {
    const auto sum = [this](int chain, int column) { return +sums_.back()[chain][column]; };
    for (int i = 0; i < 2; ++i) {
      const std::uint32_t low = sum(1, 2 * i + 1);
      const std::uint32_t high = sum(1, 2 * i);
      low_[i] = sum(0, 2 * i + 1) + (narrow ? low << 4 : low << 8);
      high_[i] = (sum(0, 2 * i) << 4) + (narrow ? high : high << 12);
    }
  }

  std::array<Digits, kSteps> digits_;
  std::array<std::array<std::array<Bits<kChainBits>, 4>, 2>, kSteps> sums_;
  std::array<Bits<kDotBits>, 2> low_;
  std::array<Bits<kDotBits + 4>, 2> high_;
};

}  // namespace conv
}  // namespace fulgurite
