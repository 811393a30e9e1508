// Follows each Tap down the engine's modules: brings its pixel to the array, and after a pass reads
// the sums out through the Scalers, a word at a time.
#pragma once

#include "../outlet.hpp"
#include "config.hpp"

namespace fulgurite {
namespace ip {
namespace conv2d {

template <class Config>
class Drain {
 public:
  struct In {
    Tap<Config> tap;
    Coordinate width;
    Wide<64> pixel;
    conv::PixelSums pixel_sums;
    std::array<Bits<16>, kLanes> results;
    FULGURITE_PINS(tap, width, pixel, pixel_sums, results)
  };
  struct Out {
    Bits<64> word;
    RamRead<Config::kWeightDepth> weight_read;
    Bit close_pixel_sums, close_slices;
    std::array<Bits<4>, Config::kTiles> selects;
    conv::ScalerControl scalers;
    RamRead<Config::kScaleDepth> scale_read;
    Bit claims;
    Result<64> result;
    FULGURITE_PINS(word, weight_read, close_pixel_sums, close_slices, selects, scalers, scale_read,
                   claims, result)
  };

  Out outputs() const {
    conv::ScalerControl scalers;
    scalers.second = seconds_.bit(kCorrectionAge - 1);
    scalers.correction = std::uint64_t{totals_.back()} << (Config::kWeightBits - 1);
    return {word_,
            {Bit(true), weights_},
            Bit(closes_.bit(conv::kPixelSumsDue - kLead - 1)),
            Bit(closes_.bit(kDotsDue - 1) || flushes_.bit(kDotsDue - 1)),
            selects_,
            scalers,
            {Bit(true), scales_.back()},
            Bit(stores_.bit(0)),
            result_};
  }

  void tick(const In& in) {
    result_.valid = stores_.bit(kResultAge - 1);
    result_.last = lasts_.bit(kResultAge - 1);
    std::uint64_t results = 0;
    for (int lane = 0; lane < kLanes; ++lane)
      results |= std::uint64_t{in.results[lane]} << (16 * lane);
    result_.data.word[0] = results;

    conv::shift_in(totals_, Total(in.pixel_sums[0] + (std::uint64_t{in.pixel_sums[1]} << 8)));
    read_out();
    fetch(in);
  }

 private:
  // The words are on the PixelLine's pins two clocks after a Tap, which is sooner than the
  // engine's.
  static constexpr int kLead = conv::kWordsDue - 2;
  static constexpr int kDotsDue = conv::kDotsDue - kLead;
  // Clocks after read_out() chooses a word, which the slices see a clock later.
  static constexpr int kScaleReadAge = conv::kScalesDue - conv::kDotsDue;
  static constexpr int kCorrectionAge = conv::kCorrectionDue - conv::kDotsDue + 1;
  static constexpr int kResultAge = conv::kResultDue - conv::kDotsDue + 1;
  using Total = Bits<conv::kPixelSumBits + 9>;

  // Unsigned, so that a clock with no tap adds nothing, and padding is 2^15.
  void fetch(const In& in) {
    word_ = !valid_ ? 0 : (inside_ ? +in.pixel.word[0] : 0) ^ conv::kSignBits;
    valid_ = in.tap.valid;
    inside_ = Config::kPadding == 0 || (in.tap.real_row && in.tap.column < in.width);
    weights_ = in.tap.weights;
    closes_ = closes_ << 1 | in.tap.closes;
    ends_ = ends_ << 1 | in.tap.ends;
    // Out of reset, chains of LUTs are not at zero. A first close drops what they have added.
    flushes_ = flushes_ << 1 | !flushed_;
    flushed_ = true;
  }

  void read_out() {
    const bool stores = reading_ && (Config::kWeightBits != 16 || second_);
    const bool ends_pixel = scale_ == Config::kWords - 1;
    const bool ends_pass = ends_pixel || word_of_pass_ == Config::kPassWords - 1;
    for (unsigned tile = 0; tile < Config::kTiles; ++tile) {
      selects_[tile] = reading_ && word_of_pass_ / Config::kTileWords == tile ? columns() : 0;
    }
    conv::shift_in(scales_, scale_);
    seconds_ = seconds_ << 1 | second_;
    stores_ = stores_ << 1 | stores;
    lasts_ = lasts_ << 1 | (ends_pixel && ends_image_);

    second_ = reading_ && !stores;
    if (stores) {
      reading_ = !ends_pass;
      word_of_pass_ = ends_pass ? 0 : word_of_pass_ + 1;
      scale_ = ends_pixel ? 0 : scale_ + 1;
    }
    if (closes_.bit(kDotsDue - 2)) {
      reading_ = true;
      ends_image_ = ends_.bit(kDotsDue - 2);
    }
  }

  // Weights of 16 bits take two clocks, for their upper byte and their lower.
  unsigned columns() const {
    const unsigned word = word_of_pass_ % Config::kTileWords;
    if (Config::kWeightBits == 4) return 1U << word;
    return 3U << 2 * (Config::kWeightBits == 8 ? word : +second_);
  }

  Bit valid_, inside_, flushed_;
  Bits<64> word_;
  typename Config::WeightAddress weights_;
  Bits<kDotsDue> closes_, ends_, flushes_;

  Bit reading_, second_, ends_image_;
  Bits<bits_for(Config::kPassWords - 1)> word_of_pass_;
  typename Config::ScaleAddress scale_;
  std::array<Bits<4>, Config::kTiles> selects_;
  std::array<typename Config::ScaleAddress, kScaleReadAge> scales_;
  std::array<Total, conv::kCorrectionDue - conv::kPixelSumsDue> totals_;
  Bits<kCorrectionAge> seconds_;
  Bits<kResultAge> stores_, lasts_;
  Result<64> result_;
};

}  // namespace conv2d
}  // namespace ip
}  // namespace fulgurite
