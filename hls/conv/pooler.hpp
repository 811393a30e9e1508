// The maximum of each window, a line a clock, or the mean, a word a clock.
// A mean then takes kDivisionSteps clocks, while the next window comes in.
#pragma once

#include "ports.hpp"

namespace fulgurite {
namespace conv {

class Pooler {
 public:
  struct In {
    Dispatch command;
    TileWords words;
    Bit counted;
    Bit close;
    FULGURITE_PINS(command, words, counted, close)
  };
  struct Out {
    Line line;
    FULGURITE_PINS(line)
  };

  Out outputs() const {
    std::uint64_t means = 0;
    for (int lane = 0; lane < kLanes; ++lane) means |= (work_[lane] & low_mask(16)) << (16 * lane);
    Out out;
    for (int i = 0; i < Line::kWords; ++i) {
      out.line.word[i] = (average_ ? means : +maxima_.word[i]) ^ (narrow_ ? 0 : kSignBits);
    }
    return out;
  }

  void tick(const In& in) {
    if (pools_ && average_) add_up(in);
    if (pools_ && !average_) compare(in);
    if (starts_job(in.command)) {
      const Pool fields = Pool::decode(in.command.words);
      pools_ = in.command.is(Pool::kOpcode);
      average_ = fields.average;
      narrow_ = fields.narrow;
    }
  }

 private:
  static constexpr int kCountBits = 21;  // windows of up to 2^20 pixels
  static constexpr int kTotalBits = kCountBits + 16;

  void compare(const In& in) {
    for (int i = 0; i < Line::kWords; ++i) {
      std::uint64_t word = 0;
      for (int lane = 0; lane < kLanes; ++lane) {
        const std::uint32_t pixel = lane_of(in.words[i], lane);
        word |= std::uint64_t{larger(pixel, lane_of(largest_.word[i], lane), narrow_)} << 16 * lane;
      }
      if (in.close) maxima_.word[i] = word;
      largest_.word[i] = in.close ? 0 : word;
    }
  }

  // Each pixel comes in as 2 x' + 1, so that half of the total holds the n / 2 that rounds a mean.
  void add_up(const In& in) {
    for (int lane = 0; lane < kLanes; ++lane) {
      const std::uint64_t total = totals_[lane] + (lane_of(in.words[0], lane) << 1 | in.counted);
      work_[lane] = in.close ? total >> 1 : divide_step(work_[lane], divisor_);
      totals_[lane] = in.close ? 0 : total;
    }
    const std::uint32_t count = count_ + in.counted;
    if (in.close) divisor_ = count;
    count_ = in.close ? 0 : count;
  }

  Bit pools_, average_, narrow_;
  Line largest_, maxima_;
  std::array<Bits<kTotalBits>, kLanes> totals_, work_;
  Bits<kCountBits> count_, divisor_;
};

}  // namespace conv
}  // namespace fulgurite
