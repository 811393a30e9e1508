// Slides a window's height of rows down the padded images, and walks the taps of each window.
//
// Sliding takes a clock a row. Padding is never stored, so the ring has only the *real* rows.
#pragma once

#include "../../conv/countdown.hpp"
#include "config.hpp"

namespace fulgurite {
namespace ip {
namespace conv2d {

template <class Config>
class Walker {
 public:
  struct In {
    Shape<Config> shape;
    Bit arrived, room;
    FULGURITE_PINS(shape, arrived, room)
  };
  struct Out {
    Tap<Config> tap;
    RamRead<Config::kRingDepth> read;
    Bit freed;
    FULGURITE_PINS(tap, read, freed)
  };

  Out outputs() const { return {tap_, {tap_.valid, address_}, freed_}; }

  void tick(const In& in) {
    const bool walks = walking_ && in.room && pause_ == 0;
    const bool real = kPadding == 0 || in_image_;
    const bool slides = !walking_ && !starting_ && (!real || waiting_ != 0);
    show(walks);
    waiting_ += unsigned{in.arrived} - unsigned{slides && real};
    freed_ = slides && real_.bit(0);
    if (pause_ != 0) pause_ -= 1;
    if (walks) walk(in.shape);
    if (starting_) start(in.shape);
    if (slides) slide(in.shape, real);
  }

 private:
  static constexpr unsigned kSide = Config::kSide, kStride = Config::kStride;
  static constexpr unsigned kPadding = Config::kPadding, kGroups = Config::kGroups;
  // Sums must have left the slices before the next are complete.
  static constexpr unsigned kPause =
      Config::kDrainClocks > Config::kTaps ? Config::kDrainClocks - Config::kTaps : 0;
  using RingAddress = typename Config::RingAddress;

  bool ends_run() const { return group_.last() && across_.last(); }
  bool closes() const { return ends_run() && down_.last(); }
  bool in_last_column() const { return spare_columns_.as_signed() < 0; }

  void show(bool walks) {
    tap_ = {Bit(walks),        Bit(walks && closes()),     Bit(in_last_row_ && in_last_column()),
            Bit(rows_.bit(0)), Coordinate(corner_x_ + x_), weights_};
    address_ = corner_ + below_ + along_;
  }

  void slide(const Shape<Config>& shape, bool real) {
    if (real_.bit(0)) top_ += shape.row_words;
    real_ = real_ >> 1 | unsigned{real} << (kSide - 1);
    starting_ = slid_ == (past_first_ ? kStride : kSide) - 1;
    in_last_row_ = y_.as_signed() >= shape.final_rows.as_signed();
    in_image_ = y_ == kPadding - 1 || (in_image_ && y_ != shape.last_real_y);
    const bool ends_image = y_ == shape.last_y;
    slid_ = starting_ || ends_image ? 0 : slid_ + 1;
    past_first_ = (past_first_ || starting_) && !ends_image;
    y_ = ends_image ? 0 : y_ + 1;
  }

  void start(const Shape<Config>& shape) {
    starting_ = false;
    walking_ = true;
    corner_ = top_ - kPadding * kGroups;
    corner_x_ = 0 - kPadding;
    spare_columns_ = shape.spare_columns;
    rows_ = real_;
    group_.start(kGroups);
    across_.start(kSide);
    down_.start(kSide);
    pass_.start(Config::kPasses);
  }

  void walk(const Shape<Config>& shape) {
    const bool ends_pixel = group_.last(), ends_row = ends_run(), ends_pass = closes();
    const bool ends_window = ends_pass && pass_.last();
    along_ = ends_row ? 0 : along_ + 1;
    x_ = ends_row ? 0 : x_ + ends_pixel;
    weights_ = ends_window ? 0 : weights_ + 1;
    group_.step(kGroups);
    if (ends_pixel) across_.step(kSide);
    if (ends_row) {
      below_ = ends_pass ? 0 : below_ + (rows_.bit(0) ? +shape.row_words : 0);
      rows_ = ends_pass ? +real_ : rows_ >> 1;
      down_.step(kSide);
    }
    if (ends_pass) {
      pause_ = kPause;
      pass_.step(Config::kPasses);
    }
    if (ends_window) {
      walking_ = !in_last_column();
      corner_ += std::uint64_t{kStride} * kGroups;
      corner_x_ += kStride;
      spare_columns_ -= kStride;
    }
  }

  Bits<bits_for(Config::kRingRows)> waiting_;  // rows that have arrived below the window
  Bits<kSide> real_;                           // of the window's rows, the top one lowest
  RingAddress top_;                            // of its first real row
  Coordinate y_;                               // of the next padded row
  Bits<bits_for(Config::kRingRows)> slid_;     // rows since the last row of windows
  Bit in_image_, past_first_, in_last_row_, starting_, walking_, freed_;

  RingAddress corner_, below_;
  Bits<bits_for(std::uint64_t{kSide} * kGroups)> along_;
  Coordinate corner_x_, spare_columns_;
  Bits<bits_for(kSide)> x_;
  Bits<kSide> rows_;  // `real_`, from the tap's row on
  typename Config::WeightAddress weights_;
  conv::Countdown<bits_for(kGroups)> group_;
  conv::Countdown<bits_for(kSide)> across_, down_;
  conv::Countdown<bits_for(Config::kPasses)> pass_;
  Bits<bits_for(kPause)> pause_;

  Tap<Config> tap_;
  RingAddress address_;
};

}  // namespace conv2d
}  // namespace ip
}  // namespace fulgurite
