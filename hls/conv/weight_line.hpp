// Brings a block's weights from the weight RAM to its slices, in every pixel.
//
// A tap of 16-bit values is one row. A tap of bytes is two: the outer nibbles, then the inner ones.
// A depthwise tap is a quarter of a row, which is spread along the diagonal among weights of zero.
#pragma once

#include "../common/select.hpp"
#include "fetcher.hpp"

namespace fulgurite {
namespace conv {

// Only the first block of a wide array has diagonals.
template <bool Diagonals>
class WeightLine {
 public:
  struct In {
    WeightControl control;
    Bit narrow;
    std::array<Line, std::size_t{2} * kLanes> quarters;
    FULGURITE_PINS(control, narrow, quarters)
  };
  struct Out {
    BySlice<Weights> first;  // at kOperandsDue
    BySlice<Staggered<Weights>> staggered;
    FULGURITE_PINS(first, staggered)
  };

  Out outputs() const {
    Out out;
    out.first = line_[0];
    for (int lane = 0; lane < kLanes; ++lane) {
      for (int tile = 0; tile < kTiles; ++tile) {
        out.staggered[lane][tile] = {line_[kEarly][lane][tile], skewed(lane, tile)};
      }
    }
    return out;
  }

  void tick(const In& in) {
    const Line quarter = pick(in.quarters, in.control.quarter);
    BySlice<Weights> tap;
    for (int lane = 0; lane < kLanes; ++lane) {
      const Line& second = in.quarters[kLanes + lane];
      const Line row = choose(in.control.quarter.bit(2), second, in.quarters[lane]);
      for (int tile = 0; tile < kTiles; ++tile) {
        Weights& weights = tap[lane][tile] = {row.word[tile], second.word[tile]};
        if (Diagonals && in.control.diagonal) {
          weights = diagonal(lane_of(quarter.word[tile], lane), lane, in.narrow);
        }
        if (!in.narrow) weights.inner = 0;
      }
    }
    shift_in(line_, tap);
  }

 private:
  static constexpr std::uint64_t kTop = 0x8888;  // a column of the top nibbles of zeros

  Weights skewed(int lane, int tile) const {
    Weights weights;
    for (int c = 0; c < kLanes; ++c) {
      const Weights& due = line_[kEarly + 1 + c][lane][tile];
      const std::uint64_t channel = 0x000f000f000f000fULL << (4 * c);
      weights.outer = weights.outer | (due.outer & channel);
      weights.inner = weights.inner | (due.inner & channel);
    }
    return weights;
  }

  // Of the lane's two bytes, the first is the low column of one cascade, and the second the high
  // column of the other.
  static Weights diagonal(std::uint32_t nibbles, int lane, bool narrow) {
    const auto with = [=](std::uint64_t columns, int column, int nibble) {
      const int place = 16 * column + 4 * lane;
      return (columns & ~(0xfULL << place)) | std::uint64_t{nibble_of(nibbles, nibble)} << place;
    };
    std::uint64_t outer = with(with(narrow ? kTop << 32 | kTop : kTop, 1, 1), 2, 2);
    if (!narrow) outer = with(with(outer, 0, 0), 3, 3);
    return {Bits<64>(outer), Bits<64>(with(with(kTop << 48 | kTop << 16, 1, 0), 2, 3))};
  }

  std::array<BySlice<Weights>, kEarly + 1 + kLanes> line_;
};

}  // namespace conv
}  // namespace fulgurite
