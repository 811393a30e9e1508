// The arithmetic of convolution and pooling, as pure functions.
//
// The array multiplies unsigned numbers only: an int16 pixel x as x' = x + 2^15, and a weight w of
// b bits as w' = w + 2^(b - 1). Then
//
//   sum(x w) = sum(x' w') - 2^(b - 1) sum(x') - 2^15 sum(w).
//
// The last term does not depend on the image, so it is stored with the bias. One multiplier makes
// two products: of 16 bits with two nibbles, or of a byte with two bytes.
#pragma once

#include <array>
#include <cstdint>

#include "config.hpp"

namespace fulgurite {
namespace conv {

constexpr std::uint64_t kSignBits = 0x8000800080008000;  // flips a word between x and x'
constexpr std::uint64_t kLowBytes = 0x00ff00ff00ff00ff;
constexpr int kProductBits = 20;
constexpr int kDotBits = kProductBits + 2;
constexpr int kColumnBits = kProductBits + 16;  // 65,536 products, and a last group's spare lanes
constexpr int kSumBits = 49;                    // 2^46 of products and 2^46 of bias, signed
constexpr int kNarrowSumBits = 33;

constexpr std::uint32_t lane_of(std::uint64_t word, int lane) {
  return static_cast<std::uint32_t>(word >> (16 * lane)) & 0xffffU;
}

constexpr std::uint32_t byte_of(std::uint64_t word, int index) {
  return static_cast<std::uint32_t>(word >> (8 * index)) & 0xffU;
}

// A *column* is one nibble for each of four channels.
constexpr std::uint32_t nibble_of(std::uint32_t column, int channel) {
  return (column >> (4 * channel)) & 0xfU;
}

constexpr std::uint32_t times_bit(std::uint32_t value, std::uint32_t bits, int index) {
  return value & (0 - ((bits >> index) & 1U));
}

// Two products from one 16 x 24 bit multiplier.
constexpr std::uint64_t two_products(std::uint32_t pixel, std::uint32_t low, std::uint32_t high) {
  return std::uint64_t{pixel} * (high << kProductBits | low);
}

// A sum of four such products is low + (high << 20), or << 16 with bytes, and the two dots overlap
// by two bits. Those bits of the high dot are cheap to find apart. With them taken out, the dots
// lie side by side.
inline Bits<2> dot_modulo_4(std::uint64_t pixels, std::uint32_t column) {
  std::uint64_t ones = 0;
  std::uint64_t twos = 0;
  for (int c = 0; c < kLanes; ++c) {
    const std::uint64_t pixel = pixels >> (16 * c);
    const std::uint64_t nibble = column >> (4 * c);
    twos ^= (pixel & nibble >> 1) ^ (pixel >> 1 & nibble) ^ (pixel & nibble & ones);
    ones ^= pixel & nibble;
  }
  return Bits<2>(twos << 1 | (ones & 1U));
}

inline std::uint64_t room_for_carries(Bits<2> high_modulo_4, bool narrow) {
  const auto negated = static_cast<std::uint64_t>(Bits<3>(0 - high_modulo_4).as_signed());
  return narrow ? negated << 16 : negated << kProductBits;
}

constexpr std::uint64_t low_dot(std::uint64_t packed, bool narrow) {
  return packed & (narrow ? low_mask(kDotBits - 4) : low_mask(kDotBits));
}

// Of nibbles, it is 16 times the dot: the high nibble counts as the top of a byte.
constexpr std::uint64_t high_dot(std::uint64_t packed, std::uint32_t modulo_4, bool narrow) {
  return packed >> kDotBits << 6 | (narrow ? (packed >> 16 & 0x3cU) | modulo_4 : modulo_4 << 4);
}

// a and b, each times its bit, given a + b. A bit of the result depends on only five inputs.
constexpr std::uint32_t subset_sum(std::uint32_t bits, int a_index, int b_index, std::uint32_t a,
                                   std::uint32_t b, std::uint32_t both) {
  return times_bit(a, bits, a_index) ^
         times_bit(b ^ times_bit(a ^ b ^ both, bits, a_index), bits, b_index);
}

template <int Width>
bool in_range(std::int64_t value) {
  const std::int64_t excess = value >> (Width - 1);
  return excess == 0 || excess == -1;
}

template <int Width>
std::int64_t saturate(std::int64_t value) {
  const auto limit = static_cast<std::int64_t>(low_mask(Width - 1));
  return in_range<Width>(value) ? value : limit ^ (value >> 63);
}

// The same as !in_range<Width>(value >> shift), with no shifter.
template <int Width>
bool overflows(std::int64_t value, unsigned shift) {
  return (static_cast<std::uint64_t>(value ^ (value >> 63)) & ~low_mask(Width - 1) << shift) != 0;
}

// The fixed points of the way from a sum to a result.
constexpr int kFractionBits = 7;  // of the shifted sum
constexpr int kShiftedBits = 25;
constexpr int kGainBits = 18;
constexpr int kGainPoint = 15;
constexpr int kOtherGainBits = 25;
constexpr int kOtherGainPoint = kFractionBits + kGainPoint;

// One step of long division. Sixteen of them turn a dividend below 2^16 divisors into its
// remainder, above the quotient in the low 16 bits.
constexpr int kDivisionSteps = 16;

constexpr std::uint64_t divide_step(std::uint64_t work, std::uint32_t divisor) {
  const auto head = static_cast<std::uint32_t>(work >> (kDivisionSteps - 1));
  const bool fits = head >= divisor;
  const std::uint64_t remainder = fits ? head - divisor : head;
  return remainder << kDivisionSteps | ((work << 1) & low_mask(kDivisionSteps)) | (fits ? 1U : 0U);
}

// The larger of two unsigned lanes, whole or byte by byte.
constexpr std::uint32_t larger(std::uint32_t a, std::uint32_t b, bool narrow) {
  const bool high = (a >> 8) > (b >> 8);
  const bool low = (a & 0xffU) > (b & 0xffU);
  const bool low_decides = narrow || (a >> 8) == (b >> 8);
  return ((high ? a : b) & 0xff00U) | (((low_decides ? low : high) ? a : b) & 0xffU);
}

}  // namespace conv
}  // namespace fulgurite
