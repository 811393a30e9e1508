// A convolution's filters on the chip, and their products with four channels of a pixel.
#pragma once

#include "../conv/datapath.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace stream {
namespace detail {

using Sum = Bits<conv::kSumBits>;

template <int Width>
std::int32_t signed_field(Word word, int index) {
  constexpr std::int32_t kSign = 1 << (Width - 1);
  return (static_cast<std::int32_t>((word >> (Width * index)) & low_mask(Width)) ^ kSign) - kSign;
}

// Filter f is multiplied by unit f % kUnits. Of each weight only kWeightBits are kept.
template <class Config, class Filters>
void load_filters(Filters& filters, typename Config::Weights& weights,
                  typename Config::Scales& scales) {
  constexpr int kBits = Config::kWeightBits;
  FULGURITE_ROLLED
  for (unsigned f = 0; f < Config::kFilters; ++f) {
    const Word scale = filters.read();
    Word total = 0;
    FULGURITE_ROLLED
    for (unsigned tap = 0; tap < Config::kTaps; ++tap) {
      FULGURITE_VITIS(pipeline II = 1)
      const Word word = filters.read();
      Word packed = 0;
      for (int c = 0; c < conv::kLanes; ++c) {
        const Word weight = conv::lane_of(word, c) & low_mask(kBits);
        holds(signed_field<kBits>(weight, 0) == signed_field<16>(word, c),
              "a weight fits its signed bits");
        packed |= weight << (kBits * c);
        total += signed_field<kBits>(weight, 0);
      }
      weights[f % Config::kUnits][f / Config::kUnits * Config::kTaps + tap] =
          static_cast<typename Config::Tap>(packed);
    }
    // Nibbles meet pixels that have 2^15 added. As in the engine, the bias takes that back.
    const Word offset = kBits == 4 ? scale - (total << 15) : scale;
    scales[f % conv::kLanes][f / conv::kLanes] =
        (scale & ~low_mask(56)) | (offset & low_mask(conv::kSumBits));
  }
}

// Adds to the sums of two filters: a multiplier for each product, or with nibbles for each two.
template <int WeightBits>
void add_products(Word pixels, Word first, Word second, Sum& first_sum, Sum& second_sum) {
  std::int64_t first_dot = 0, second_dot = 0;
  for (int c = 0; c < conv::kLanes; ++c) {
    if (WeightBits == 4) {
      const std::uint32_t pixel = conv::lane_of(pixels ^ conv::kSignBits, c);
      const auto raised = [c](Word tap) { return conv::nibble_of(std::uint32_t(tap), c) ^ 8U; };
      const Word both = conv::two_products(pixel, raised(first), raised(second));
      const auto excess = static_cast<std::int64_t>(pixel) * 8;
      first_dot += static_cast<std::int64_t>(both & low_mask(conv::kProductBits)) - excess;
      second_dot += static_cast<std::int64_t>(both >> conv::kProductBits) - excess;
    } else {
      const std::int64_t pixel = signed_field<16>(pixels, c);
      first_dot += pixel * signed_field<WeightBits>(first, c);
      second_dot += pixel * signed_field<WeightBits>(second, c);
    }
  }
  first_sum += first_dot;
  second_sum += second_dot;
}

// It works on twice the sum, whose lowest bit after the shift is the half that rounds. Saturated to
// 26 bits, a value is still out of range after the rest of the shift.
inline Word scaled_result(Sum products, Word scale, std::int64_t residual, bool relu) {
  const auto shift = static_cast<unsigned>(scale >> 56);
  const std::int64_t sum = Sum(products + scale).as_signed();
  const std::int64_t doubled = conv::saturate<26>((sum + sum) >> (shift & 0x38U)) >> (shift & 7U);
  const std::int64_t value = (doubled + ((residual + residual) | 1)) >> 1;
  return Bits<16>(relu && value < 0 ? 0 : conv::saturate<16>(value));
}

}  // namespace detail
}  // namespace stream
}  // namespace fulgurite
