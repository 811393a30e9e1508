// Turns the registers into a packet's length and an image's shape, or refuses them.
#pragma once

#include "../framer.hpp"
#include "config.hpp"

namespace fulgurite {
namespace ip {
namespace conv2d {

template <class Config>
class Settings {
 public:
  struct In {
    Bits<32> load_filters, height, width, relu;
    Bit has_filters;
    FULGURITE_PINS(load_filters, height, width, relu, has_filters)
  };
  struct Out {
    Bit loading, refused;
    Bit stopped;  // no image can come
    Length<64> length;
    Shape<Config> shape;
    conv::Finish finish;
    FULGURITE_PINS(loading, refused, stopped, length, shape, finish)
  };

  Out outputs() const {
    conv::Finish finish;
    finish.nibbles = Config::kWeightBits == 4;
    finish.low = relu_ ? 0 : 0x8000U;
    finish.high = 0x7fffU;
    return {loading_, refused_, Bit(!running_), {last_beat_, Bits<8>(0xff)}, shape_, finish};
  }

  void tick(const In& in) {
    constexpr unsigned kFilterWords = Config::kWords * kLanes * (1 + Config::kTaps);
    running_ = usable_ && !loading_;
    refused_ = !usable_ && !loading_;
    usable_ = in.has_filters && fits(in.height, kMaxHeight) && fits(in.width, Config::kMaxWidth);
    loading_ = in.load_filters.bit(0);
    relu_ = in.relu.bit(0);

    last_beat_ = (loading_ ? kFilterWords : +image_words_) - 1;
    const Bits<bits_for(kMaxHeight)> height(in.height);
    const Bits<bits_for(Config::kMaxWidth)> width(in.width);
    image_words_ = shape_.row_words * height;
    shape_.row_words = width * Config::kGroups;
    shape_.width = +width;
    shape_.spare_columns = width + kBorder - Config::kSide - Config::kStride;
    shape_.last_real_y = height + Config::kPadding - 1;
    shape_.last_y = height + kBorder - 1;
    shape_.final_rows = height + kBorder - Config::kStride;
  }

 private:
  static constexpr unsigned kBorder = 2 * Config::kPadding;
  static constexpr unsigned kLeast = Config::kSide > kBorder ? Config::kSide - kBorder : 1;

  static bool fits(std::uint32_t size, unsigned most) { return size >= kLeast && size <= most; }

  Bit loading_, relu_, usable_, running_, refused_;
  Bits<32> image_words_, last_beat_;
  Shape<Config> shape_;
};

}  // namespace conv2d
}  // namespace ip
}  // namespace fulgurite
