// The block `conv2d`: one layer, on the engine's PixelLine, WeightLines, Slices and Scalers.
//
//   beats -> Framer -> Rows -> ring -> Drain -> PixelLine -> Slices -> Scalers -> Drain -> Outlet
//              |         '-> Walker ----^                      ^          ^
//              '-> FilterLoader -> weights -> WeightLines -----'          |
//                       '--------> scales --------------------------------'
//
// A *word* is four channels of a pixel, and a *tap* one word of a window. A *pass* applies as many
// filters to a window as the tiles hold. Rows go on arriving meanwhile, the next image's too.
// Rate: a tap a clock. Only the Walker waits; all that follows has the timing of conv/ports.hpp.
#pragma once

#include "../../conv/ports.hpp"

namespace fulgurite {
namespace ip {
namespace conv2d {

using conv::kLanes;

constexpr unsigned kMaxHeight = 16384;
using Coordinate = Bits<16>;  // two's complement

constexpr unsigned divide_up(unsigned a, unsigned b) { return (a + b - 1) / b; }
constexpr int ram_depth(unsigned words) { return 1 << bits_for(words - 1); }

template <unsigned Groups, unsigned Words, unsigned Side, unsigned Stride, unsigned Padding,
          unsigned MaxWidth, int WeightBits, unsigned Tiles>
struct Config {
  static_assert(WeightBits == 4 || WeightBits == 8 || WeightBits == 16, "a weight is nibbles");
  static_assert(Padding < Side, "a window of padding alone would not wait for its image");

  static constexpr unsigned kGroups = Groups;  // words of a pixel that comes in
  static constexpr unsigned kWords = Words;    // and of one that goes out
  static constexpr unsigned kSide = Side, kStride = Stride, kPadding = Padding;
  static constexpr unsigned kMaxWidth = MaxWidth;
  static constexpr int kWeightBits = WeightBits;
  static constexpr unsigned kTiles = Tiles;

  static constexpr unsigned kTaps = Side * Side * Groups;
  static constexpr unsigned kTileWords = 16 / WeightBits;
  static constexpr unsigned kPassWords = Tiles * kTileWords < Words ? Tiles * kTileWords : Words;
  static constexpr unsigned kPasses = divide_up(Words, kPassWords);
  static constexpr unsigned kDrainClocks = kPassWords * (WeightBits == 16 ? 2 : 1);

  // A window's rows, and all that the next window adds, even if that is of another image.
  static constexpr unsigned kRingRows = Side + (Side > Stride ? Side : Stride);
  static constexpr int kRingDepth = ram_depth(kRingRows * MaxWidth * Groups);
  static constexpr int kWeightDepth = ram_depth(kPasses * kTaps);
  static constexpr int kScaleDepth = ram_depth(Words);

  using RingAddress = Bits<bits_for(kRingDepth - 1)>;
  using WeightAddress = Bits<bits_for(kWeightDepth - 1)>;
  using ScaleAddress = Bits<bits_for(kScaleDepth - 1)>;
};

// What follows from the image's size.
template <class Config>
struct Shape {
  typename Config::RingAddress row_words;
  Coordinate width;
  Coordinate spare_columns;                    // after the second window of a row
  Coordinate last_real_y, last_y, final_rows;  // in the padded image; no window ends below these
  FULGURITE_PINS(row_words, width, spare_columns, last_real_y, last_y, final_rows)
};

// Beside the address of its pixel.
template <class Config>
struct Tap {
  Bit valid;
  Bit closes;  // the pass
  Bit ends;    // with `closes`: the image's last window
  Bit real_row;
  Coordinate column;
  typename Config::WeightAddress weights;
  FULGURITE_PINS(valid, closes, ends, real_row, column, weights)
};

}  // namespace conv2d
}  // namespace ip
}  // namespace fulgurite
