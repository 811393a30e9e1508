// A convolution layer on 16-bit images, with the engine's arithmetic. With s the exact
// cross-correlation plus bias, y = clip(((s + (1 << shift >> 1)) >> shift) + add).
//
//   filters:      for each filter its scale_word, then its weights as an image of Side x Side.
//   in, add, out: images in rows of pixels, a pixel in Words of four 16-bit channels.
//
// Side rows of the image stay on the chip. Vitis is asked for 4 * Units products a clock.
#pragma once

#include <type_traits>

#include "conv_filters.hpp"

namespace fulgurite {
namespace stream {

// Derive from this, and give kChannels, kFilters, kSide and kMaxWidth.
struct ConvDefaults {
  static constexpr int kWeightBits = 16;
  static constexpr unsigned kStride = 1;
  static constexpr unsigned kPadding = 0;
  static constexpr bool kRelu = false;
  static constexpr unsigned kUnits = 4;  // filters that are applied at once
};

struct Images {
  std::uint32_t height;
  std::uint32_t width;
  std::uint32_t count = 1;
};

// A filter's bias, within +-2^46, and its shift, from 0 to 63.
inline Word scale_word(std::int64_t bias, unsigned shift) {
  constexpr std::int64_t kLargest = std::int64_t{1} << 46;
  holds(bias >= -kLargest && bias <= kLargest && shift < 64,
        "a bias is within +-2^46, and a shift below 64");
  return Word{shift} << 56 | (static_cast<Word>(bias) & low_mask(56));
}

namespace detail {

template <class Layer>
struct ConvShape : Layer {
  static constexpr unsigned kGroups = (Layer::kChannels + conv::kLanes - 1) / conv::kLanes;
  static constexpr unsigned kRun = Layer::kSide * kGroups;  // Words of a window in one row
  static constexpr unsigned kTaps = Layer::kSide * kRun;
  static constexpr unsigned kRowWords = (Layer::kMaxWidth + 2 * Layer::kPadding) * kGroups;
  static constexpr unsigned kRingWords = Layer::kSide * kRowWords;

  static_assert(Layer::kWeightBits == 16 || Layer::kWeightBits == 8 || Layer::kWeightBits == 4,
                "a weight has 16, 8 or 4 bits");
  static_assert(kTaps >= 1 && kTaps * conv::kLanes <= 65536, "a sum has 1 to 65,536 products");
  static_assert(Layer::kStride >= 1, "a stride is at least 1");
  static_assert(Layer::kUnits >= 1 && Layer::kUnits % conv::kLanes == 0, "units fill whole Words");
  static_assert(Layer::kFilters >= 1 && Layer::kFilters % Layer::kUnits == 0,
                "the units divide the filters: add filters of zeros");

  using Tap = std::conditional_t<Layer::kWeightBits == 4, std::uint16_t,
                                 std::conditional_t<Layer::kWeightBits == 8, std::uint32_t, Word>>;
  using Weights = Tap[Layer::kUnits][Layer::kFilters / Layer::kUnits * kTaps];
  using Scales = Word[conv::kLanes][Layer::kFilters / conv::kLanes];
  using Ring = Word[kRingWords];
};

// Stores a row of the padded image at `start`.
template <class Config, class In>
void load_row(In& in, typename Config::Ring& ring, unsigned start, unsigned width,
              bool is_padding) {
  constexpr unsigned kMargin = Config::kPadding * Config::kGroups;
  const unsigned words = width * Config::kGroups;
  for (unsigned i = 0; i < words + 2 * kMargin; ++i) {
    FULGURITE_VITIS(pipeline II = 1)
    ring[start + i] = !is_padding && i - kMargin < words ? in.read() : 0;
  }
}

// The results of kUnits filters, from `first` on, for the window whose corner is at `at`.
template <class Config, class Add, class Out>
void filter_window(const typename Config::Ring& ring, unsigned at,
                   const typename Config::Weights& weights, const typename Config::Scales& scales,
                   unsigned first, Add& add, Out& out) {
  Sum sums[Config::kUnits];
  FULGURITE_VITIS(array_partition variable = sums type = complete)
  const unsigned first_tap = first / Config::kUnits * Config::kTaps;
  FULGURITE_ROLLED
  for (unsigned tap = 0, along = 0; tap < Config::kTaps; ++tap) {
    FULGURITE_VITIS(pipeline II = 1)
    const Word pixels = ring[at + along];
    for (unsigned u = 0; u < Config::kUnits; u += 2) {
      add_products<Config::kWeightBits>(pixels, weights[u][first_tap + tap],
                                        weights[u + 1][first_tap + tap], sums[u], sums[u + 1]);
    }
    const bool ends_run = along == Config::kRun - 1;
    const unsigned below = at + Config::kRowWords;
    along = ends_run ? 0 : along + 1;
    at = !ends_run ? at : below < Config::kRingWords ? below : below - Config::kRingWords;
  }
  FULGURITE_ROLLED
  for (unsigned f = first; f < first + Config::kUnits; f += conv::kLanes) {
    FULGURITE_VITIS(pipeline II = 1)
    const Word residuals = add.read();
    Word results = 0;
    for (int c = 0; c < conv::kLanes; ++c) {
      const Word scale = scales[c][f / conv::kLanes];
      const Word result =
          scaled_result(sums[c], scale, signed_field<16>(residuals, c), Config::kRelu);
      results |= result << (16 * c);
    }
    out.write(results);
    for (unsigned u = conv::kLanes; u < Config::kUnits; ++u) sums[u - conv::kLanes] = sums[u];
  }
}

struct NoResiduals {
  static Word read() { return 0; }
  static bool end_item(bool ends_call) { return ends_call; }
  static bool intact() { return true; }
};

template <class Config, class Filters, class In, class Add, class Out>
bool convolve(hls::stream<Filters>& filter_beats, hls::stream<In>& in_beats, Add add,
              hls::stream<Out>& out_beats, Images images) {
  static_assert(carries<Filters, Word>() && carries<In, Word>() && carries<Out, Word>(),
                "a beat has 64 bits");
  Reader<Filters> filters(filter_beats);
  Reader<In> in(in_beats);
  Writer<Out> out(out_beats);
  constexpr unsigned kSide = Config::kSide, kPadding = Config::kPadding;
  const unsigned height = images.height + 2 * kPadding, width = images.width + 2 * kPadding;
  if (!holds(images.width <= Config::kMaxWidth, "an image is at most kMaxWidth wide") ||
      !holds(height >= kSide && width >= kSide,
             "a padded image is at least as large as a filter")) {
    return false;
  }
  typename Config::Ring ring;
  typename Config::Weights weights;
  typename Config::Scales scales;
  FULGURITE_VITIS(array_partition variable = weights type = complete dim = 1)
  FULGURITE_VITIS(array_partition variable = scales type = complete dim = 1)
  load_filters<Config>(filters, weights, scales);
  filters.end_item(true);
  if (!filters.intact()) return false;

  for (std::uint32_t image = 0; image < images.count; ++image) {
    for (unsigned y = 0, oldest = 0, due = kSide - 1; y < height; ++y) {
      load_row<Config>(in, ring, oldest, images.width, y - kPadding >= images.height);
      oldest = oldest + Config::kRowWords < Config::kRingWords ? oldest + Config::kRowWords : 0;
      if (y != due) continue;
      due += Config::kStride;
      for (unsigned x = 0; x + kSide <= width; x += Config::kStride) {
        FULGURITE_ROLLED
        for (unsigned first = 0; first < Config::kFilters; first += Config::kUnits) {
          filter_window<Config>(ring, oldest + x * Config::kGroups, weights, scales, first, add,
                                out);
        }
      }
    }
    const bool ends_call = image == images.count - 1 || !add.intact();
    out.end_item(in.end_item(ends_call));
    add.end_item(ends_call || !in.intact());
    if (!in.intact() || !add.intact()) return false;
  }
  return true;
}

}  // namespace detail

// Returns whether it did the job.
template <class Layer, class Filters, class In, class Out>
bool conv2d(hls::stream<Filters>& filters, hls::stream<In>& in, hls::stream<Out>& out,
            Images images) {
  FULGURITE_VITIS(inline recursive)
  return detail::convolve<detail::ConvShape<Layer>>(filters, in, detail::NoResiduals(), out,
                                                    images);
}

// The same, with a residual that has the shape of `out`.
template <class Layer, class Filters, class In, class Add, class Out>
bool conv2d(hls::stream<Filters>& filters, hls::stream<In>& in, hls::stream<Add>& add,
            hls::stream<Out>& out, Images images) {
  FULGURITE_VITIS(inline recursive)
  static_assert(detail::carries<Add, Word>(), "a beat has 64 bits");
  return detail::convolve<detail::ConvShape<Layer>>(filters, in, detail::Reader<Add>(add), out,
                                                    images);
}

}  // namespace stream
}  // namespace fulgurite
