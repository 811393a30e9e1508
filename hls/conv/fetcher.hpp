// Reads a tap's pixels from the scratchpad, a line for each window, and puts padding around them.
// Each tile gets an unsigned word: the same one, or for depthwise pairs one of the line's two.
//
// A port holds its last line, so a tap that needs the same one leaves the banks to the DMA.
#pragma once

#include "../common/select.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace conv {

// How the WeightLines are to read what the weight RAM shows.
struct WeightControl {
  Bits<3> quarter;  // of the two rows
  Bit diagonal;
  FULGURITE_PINS(quarter, diagonal)
};

template <class Config>
class Fetcher {
  static constexpr int kPixels = Config::kPixels;

 public:
  struct In {
    Dispatch command;
    Patch<Config> patch;
    Tap tap;
    scratchpad::WordRead other;
    std::array<Line, kPixels> lines;
    FULGURITE_PINS(command, patch, tap, other, lines)
  };
  struct Out {
    std::array<scratchpad::LineRead, kPixels> reads;
    std::array<TileWords, kPixels> words;  // at kWordsDue, like `counted` and `other`
    Bit counted;
    Line other;
    RamRead<Config::kWeightDepth> weight_read;
    WeightControl weights;
    FULGURITE_PINS(reads, words, counted, other, weight_read, weights)
  };

  Out outputs() const { return out_; }

  void tick(const In& in) {
    deliver(in.lines);
    const Route& soon = routes_[scratchpad::kLineReadLatency - 1];
    fill_ = soon.valid ? +padding_ : 0;
    out_.weight_read = {Bit(!mode_.pools), decltype(out_.weight_read.address)(soon.weights / 8)};
    shift_in(routes_, ask(in));
    if (starts_job(in.command)) latch(in.command);
  }

 private:
  using Lanes = Bits<kPixels>;

  struct Route {
    Bit valid, other;
    Lanes inside, odd;
    Quarter weights;
  };

  void latch(const Dispatch& command) {
    const Pool fields = Pool::decode(command.words);
    mode_ = Mode::of(command);
    height_ = fields.source_height;
    width_ = fields.source_width;
    counts_padding_ = !mode_.pools || fields.count_padding;
    const unsigned zero = fields.narrow ? fields.padding << 8 | fields.padding : 0x8000U;
    padding_ = counts_padding_ ? zero : 0;
    holding_ = 0;
    out_.other = {};  // which adds nothing, if the command has no other tensor
  }

  Route ask(const In& in) {
    const Corner& from = in.tap.from;
    unsigned inside = 0, odd = 0;
    for (unsigned i = 0; i < kPixels; ++i) {
      const Corner& corner = in.patch.corners[i];
      const WordAddress address(corner.address + from.address);
      const bool reads = in.tap.valid && i < in.patch.count &&
                         Coordinate(corner.x + from.x) < width_ &&
                         Coordinate(corner.y + from.y) < height_;
      const bool other = i == 0 && in.other.enable;
      const scratchpad::LineAddress line(address / 2);
      const bool held = holding_.bit(i) && line == out_.reads[i].address;
      out_.reads[i].enable = other || (reads && !held);
      if (other || reads) out_.reads[i].address = other ? in.other.address / 2 : +line;
      inside |= unsigned{reads} << i;
      odd |= (address & 1U) << i;
    }
    holding_ = holding_ | inside;
    return {in.tap.valid, in.other.enable, Lanes(inside), Lanes(odd), in.tap.weights};
  }

  void deliver(const std::array<Line, kPixels>& lines) {
    const Route& route = routes_.back();
    const std::uint64_t half = std::uint64_t{fill_} << 16 | fill_;
    const std::uint64_t signs = mode_.narrow ? 0 : kSignBits;
    const bool splits = mode_.depthwise && mode_.source_paired;
    for (int i = 0; i < kPixels; ++i) {
      for (int tile = 0; tile < kTiles; ++tile) {
        const bool odd = route.odd.bit(i) || (tile == 1 && splits);
        const std::uint64_t word = pick(lines[i].word, odd) ^ signs;
        out_.words[i][tile] = route.inside.bit(i) ? word : half << 32 | half;
      }
    }
    out_.counted = route.valid && (route.inside.bit(0) || counts_padding_);
    if (route.other) out_.other = lines[0];
    out_.weights = {Bits<3>(route.weights), Bit(route.valid && mode_.depthwise)};
  }

  Mode mode_;
  Count height_, width_;
  Bit counts_padding_;
  Lanes holding_;  // a line of this command
  Bits<16> padding_, fill_;
  std::array<Route, 1 + scratchpad::kLineReadLatency> routes_;
  Out out_;
};

}  // namespace conv
}  // namespace fulgurite
