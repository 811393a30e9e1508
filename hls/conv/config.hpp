// The convolution engine: windows of a tile in the scratchpad, times filters in the weight RAM.
//
//   command -> Walker -> Fetcher -> PixelLines --> Slices -> Scalers -> Writer -> scratchpad
//                |          |------> WeightLines -----^         ^         ^
//                |          '------> Pooler --------------------|---------|
//                '-----------------> Drain ---------------------'---------'
//
// A *slice* is eight multipliers and four sums. Four slices, one for each 16-bit *lane* of a word,
// are a *tile*, and two tiles apply a *block* of filters to one pixel.
// Rate: a tap a clock, and a word of results a clock for each block. Latency: about 45 clocks.
// Only the Walker ever waits; all that follows it has the fixed timing of ports.hpp.
#pragma once

#include "../common/bits.hpp"
#include "../scratchpad/ports.hpp"

namespace fulgurite {
namespace conv {

constexpr int kLanes = 4;
constexpr int kTiles = 2;  // of a block
constexpr int kTableWords = 256;
constexpr int kTables = 2;

// An array of more than four pixels is *wide*: it takes two blocks at once, and drains both tiles.
template <int Pixels, int WeightRows>
struct Config {
  static constexpr int kPixels = Pixels;          // windows that are computed together
  static constexpr int kWeightRows = WeightRows;  // of 64 bytes

  static constexpr bool kWide = Pixels > 4;
  static constexpr int kBlocks = kWide ? 2 : 1;
  static constexpr int kDrains = kWide ? kTiles : 1;
  static constexpr int kAllTiles = Pixels * kBlocks * kTiles;
  static constexpr int kWeightDepth = WeightRows / kBlocks / 2;  // a block's RAMs show two rows
  // Of a lane's RAM of scales, which holds four rows for each of eight sets of blocks: enough that
  // none is loaded while it is still read. A wide array is short of LUTs, so it takes block RAM.
  static constexpr int kScaleRows = kWide ? 512 : 32;

  static_assert(Pixels >= 1 && Pixels <= 15, "a command counts pixels in four bits");
  static_assert(is_power_of_two(WeightRows), "weight addresses wrap");
};

}  // namespace conv
}  // namespace fulgurite
