// What the modules of the convolution engine tell each other, and when.
#pragma once

#include <array>
#include <cstddef>

#include "../common/ram.hpp"
#include "../platform/ports.hpp"
#include "datapath.hpp"
#include "layout.hpp"

namespace fulgurite {
namespace conv {

using scratchpad::WordAddress;
// Two's complement, so that what lies before a tile compares as past it.
using Coordinate = Bits<16>;
using Count = Bits<15>;
using PixelCount = Bits<4>;
using WeightRow = Bits<14>;
using Quarter = Bits<16>;  // of a row of the weight RAM: a depthwise tap

// Clocks after the Walker shows a Tap.
constexpr int kWordsDue = 2 + scratchpad::kLineReadLatency;
constexpr int kOperandsDue = kWordsDue + 1;
constexpr int kPixelSumsDue = kWordsDue + 2;
constexpr int kDotLatency = 10;
constexpr int kDotsDue = kOperandsDue + kDotLatency;
// Clocks after it shows a Result, the first of which follows a window's last Tap at once.
constexpr int kPooledDue = kWordsDue;
constexpr int kScalesDue = kDotsDue + 3;
constexpr int kCorrectionDue = kDotsDue + 4;
constexpr int kGainsDue = kDotsDue + 7;
constexpr int kOtherDue = kDotsDue + 11;
constexpr int kClipDue = kDotsDue + 14;
constexpr int kResultDue = kDotsDue + 19;

// What the words of a command mean.
struct Mode {
  Bit pools;
  Bit narrow;
  Bit depthwise;
  Bits<2> precision;
  Bit source_paired;
  Bit destination_paired;
  FULGURITE_PINS(pools, narrow, depthwise, precision, source_paired, destination_paired)

  static Mode of(const Dispatch& command) {
    const Convolve fields = Convolve::decode(command.words);
    const bool pools = command.is(Pool::kOpcode);
    return {Bit(pools),       fields.narrow,        Bit(pools || fields.depthwise),
            fields.precision, fields.source_paired, fields.destination_paired};
  }

  // A tile's sums make 1 << this many words.
  unsigned tile_words_log() const {
    return narrow || depthwise || precision.bit(1) ? 0 : precision.bit(0) ? 1 : 2;
  }
};

inline bool starts_job(const Dispatch& command) {
  return command.is(Convolve::kOpcode) || command.is(Pool::kOpcode);
}

// Where a window begins.
struct Corner {
  WordAddress address;
  Coordinate x;
  Coordinate y;
  FULGURITE_PINS(address, x, y)
};

// The windows that the array computes together.
template <class Config>
struct Patch {
  std::array<Corner, Config::kPixels> corners;
  PixelCount count;
  Bit last;  // of the tile
  FULGURITE_PINS(corners, count, last)
};

// One position in every window of the patch, for one group of input channels.
struct Tap {
  Bit valid;
  Bit closes;   // the sums are complete
  Corner from;  // each corner
  Quarter weights;
  FULGURITE_PINS(valid, closes, from, weights)
};

// In a clock with no Tap, `Tap::weights` may name a row of scales or gains for the Scalers.
struct ScaleLoad {
  Bit scales;
  Bit gains;
  Bit block;  // of a wide array's two
  Bits<2> row;
  Bits<3> buffer;
  FULGURITE_PINS(scales, gains, block, row, buffer)
};

// Where finished words go.
struct Store {
  Bit enable;
  Bit both;  // words of a line
  Bit ends;  // the command
  WordAddress address;
  FULGURITE_PINS(enable, both, ends, address)
};

// One clock of reading finished sums out.
struct Result {
  Bit valid;
  Bit second;  // of the two clocks that 16-bit weights take
  PixelCount pixel;
  Bits<4> word;  // of the pixel, in these blocks
  Bits<3> buffer;
  Store store;
  FULGURITE_PINS(valid, second, pixel, word, buffer, store)
};

using TileWords = std::array<Bits<64>, kTiles>;

// A slice has two cascades of four multipliers. Bytes of even channels go to the first, and of odd
// ones to the second; 16-bit channels go to both.
struct Pixels {
  std::array<Bits<64>, 2> cascade;
  FULGURITE_PINS(cascade)
};

// Four columns: each cascade's high one, then its low one. Bytes take a second nibble, which lies
// between those two in the multiplier.
struct Weights {
  Bits<64> outer;
  Bits<64> inner;
  FULGURITE_PINS(outer, inner)
};

// A cascade's multipliers work a clock apart, so channel c of `skewed` is 1 + c clocks behind
// `early`.
constexpr int kEarly = kDotLatency - kLanes - 2;

template <class T>
struct Staggered {
  T early;
  T skewed;
  FULGURITE_PINS(early, skewed)
};

// Of one block.
template <class T>
using BySlice = std::array<std::array<T, kTiles>, kLanes>;

// A slice's finished sums, or zeros.
struct Columns {
  std::array<Bits<kColumnBits + 4>, 2> high;
  std::array<Bits<kColumnBits>, 2> low;
  FULGURITE_PINS(high, low)
};

// Of the even and of the odd bytes of a window's pixels.
constexpr int kPixelSumBits = kNarrowSumBits - 7;
using PixelSums = std::array<Bits<kPixelSumBits>, 2>;

// How a command turns sums into results.
struct Finish {
  Bit narrow;
  Bit nibbles;
  Bit gains;
  Bit multiply;
  Bits<8> other_zero;
  Bits<16> zero;
  Bits<16> low;
  Bits<16> high;
  Bit counts_above;
  Bit counts_below;
  Bit look_up;
  Bit table;
  Bits<3> zoom;
  FULGURITE_PINS(narrow, nibbles, gains, multiply, other_zero, zero, low, high, counts_above,
                 counts_below, look_up, table, zoom)
};

// For the four Scalers of a drain. Each member is timed for the stage that uses it.
struct ScalerControl {
  Bit odd_scale;
  Bit second;
  Bits<kSumBits> correction;
  Bit odd_gains;
  Bit stores;
  FULGURITE_PINS(odd_scale, second, correction, odd_gains, stores)
};

using TableRead = RamRead<kTables * kTableWords>;

// Moves a delay line on: line[i] is what came in i + 1 clocks ago.
template <class T, std::size_t N>
void shift_in(std::array<T, N>& line, const T& item) {
  for (std::size_t i = N - 1; i > 0; --i) line[i] = line[i - 1];
  line[0] = item;
}

}  // namespace conv
}  // namespace fulgurite
