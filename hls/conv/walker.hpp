// Runs a command's loops: blocks of filters, then patches of windows, then taps, one a clock.
//
// A patch is read out while the next one is summed. Its last tap waits until the one before it is
// out, and no other part of the engine ever waits.
#pragma once

#include "result_walker.hpp"
#include "window_walkers.hpp"

namespace fulgurite {
namespace conv {

template <class Config>
class Walker {
 public:
  struct In {
    Dispatch command;
    FULGURITE_PINS(command)
  };
  struct Out {
    Patch<Config> patch;
    Tap tap;
    ScaleLoad load;
    Result result;
    scratchpad::WordRead other;
    FaultCode fault;
    FULGURITE_PINS(patch, tap, load, result, other, fault)
  };

  Out outputs() const { return out_; }

  void tick(const In& in) {
    const bool goes = state_ == kTaps && (patches_.ready() || !taps_.first()) &&
                      (results_.free() || !taps_.last()) && !results_.reads_other();
    const bool takes_patch = goes && taps_.first();
    out_.result = results_.result();
    out_.other = {Bit(results_.reads_other()), WordAddress(results_.other_address())};
    out_.tap = {Bit(goes), Bit(goes && taps_.last() && !partial_), taps_.offset(), weights_};
    out_.load = {};
    if (takes_patch) out_.patch = patches_.patch();
    results_.tick();

    const unsigned state = state_;
    if (state == kStarting) {
      patches_.start();
      taps_.start();
      state_ = kOpening;
    } else if (state != kIdle) {
      patches_.tick(takes_patch);
    }
    if (state == kOpening) open_blocks();
    if (state == kLoading) load_scales();
    if (goes) next_tap();
    if (starts_job(in.command)) latch(in.command);
  }

 private:
  enum State : unsigned { kIdle, kStarting, kOpening, kLoading, kTaps };

  static bool is_bad(const Convolve& fields, bool pools, bool averages) {
    const bool empty = fields.stride == 0 || fields.window_height == 0 ||
                       fields.window_width == 0 || fields.height == 0 || fields.width == 0 ||
                       fields.groups == 0;
    if (pools) {
      return empty || fields.source_paired != fields.destination_paired ||
             (averages && (fields.narrow || fields.source_paired));
    }
    return empty || fields.output_groups == 0 || fields.pixels > Config::kPixels ||
           (fields.narrow ? fields.precision != 1 : fields.precision == 3) ||
           (fields.depthwise && fields.destination_paired && !fields.source_paired);
  }

  // Pool has the same fields as far as the window goes.
  void latch(const Dispatch& command) {
    const Convolve fields = Convolve::decode(command.words);
    mode_ = Mode::of(command);
    const bool averages = mode_.pools && Pool::decode(command.words).average;
    if (is_bad(fields, mode_.pools, averages)) out_.fault = platform::Fault::kBadCommand;
    state_ = out_.fault == 0 ? kStarting : kIdle;
    patches_.latch(fields, mode_.pools);
    taps_.latch(fields, mode_.pools);
    results_.latch(fields, mode_.pools, averages, by_lines());
    words_left_ = mode_.pools ? +fields.groups : +fields.output_groups;
    first_tap_ = 4 * fields.taps + fields.quarter;
    scales_row_ = fields.scales;
    block_rows_ = fields.block_rows;
    tap_quarters_ = fields.repeat ? 0 : fields.depthwise ? 1 : fields.narrow ? 8 : 4;
    gains_ = fields.gains;
    partial_ = fields.partial;
    block_words_ = mode_.depthwise ? 1U + mode_.source_paired
                                   : unsigned{kTiles * Config::kBlocks} << mode_.tile_words_log();
  }

  bool by_lines() const { return mode_.destination_paired && (Config::kWide || mode_.pools); }

  void open_blocks() {
    blocks_.last = words_left_ <= block_words_;
    const Bits<5> words(blocks_.last ? +words_left_ : +block_words_);
    blocks_.steps = by_lines() ? (words + 1) / 2 : +words;
    blocks_.odd = words;
    blocks_.buffer += 1;
    two_blocks_ = Config::kWide && !mode_.depthwise && words_left_ > block_words_ / 2;
    words_left_ -= block_words_;
    weights_ = std::uint64_t{4} * scales_row_;
    next_load_ = {Bit(true), Bit(false), Bit(false), Bits<2>(0), blocks_.buffer};
    last_scale_row_ = mode_.narrow ? 1 : (1U << mode_.tile_words_log()) - 1;
    state_ = mode_.pools ? kTaps : kLoading;
  }

  void load_scales() {
    out_.load = next_load_;
    next_load_.block = two_blocks_ && !next_load_.block;
    if (next_load_.block) return;
    weights_ += 4;
    if (next_load_.row != last_scale_row_) {
      next_load_.row += 1;
    } else if (gains_ && next_load_.scales) {
      next_load_ = {Bit(false), Bit(true), Bit(false), Bits<2>(0), blocks_.buffer};
    } else {
      weights_ = first_tap_;
      state_ = kTaps;
    }
  }

  void next_tap() {
    const bool closes = taps_.last();
    taps_.advance();
    weights_ = closes ? +first_tap_ : weights_ + tap_quarters_;
    if (!closes) return;
    results_.begin(blocks_, out_.patch.count, out_.patch.last);
    if (!out_.patch.last) return;
    if (mode_.depthwise) taps_.next_block();
    first_tap_ += std::uint64_t{4} * block_rows_;
    scales_row_ += block_rows_;
    state_ = blocks_.last ? kIdle : kOpening;
  }

  Mode mode_;
  WeightRow block_rows_;
  Bits<4> tap_quarters_;
  Bits<5> block_words_;
  Bit gains_, partial_;

  Bits<3> state_;
  Count words_left_;
  WeightRow scales_row_;
  Quarter first_tap_, weights_;
  Blocks blocks_;
  Bit two_blocks_;
  ScaleLoad next_load_;
  Bits<2> last_scale_row_;
  PatchWalker<Config> patches_;
  TapWalker taps_;
  ResultWalker results_;
  Out out_;
};

}  // namespace conv
}  // namespace fulgurite
