// The loops over a tile: its windows, and the taps of one window.
#pragma once

#include "../common/select.hpp"
#include "countdown.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace conv {

// Gathers the next patch, a window a clock, while the array works on this one. After the tile's
// last window it begins again, for the next block.
template <class Config>
class PatchWalker {
 public:
  bool ready() const { return full_; }
  const Patch<Config>& patch() const { return patch_; }

  void latch(const Convolve& fields, bool pools) {
    first_ = {WordAddress(fields.source + fields.left.as_signed()), fields.left, fields.top};
    pitch_ = fields.source_row_pitch;
    stride_ = fields.stride;
    column_stride_ = fields.column_stride == 0 ? +fields.stride : +fields.column_stride;
    height_ = fields.height;
    width_ = fields.width;
    pixels_ = pools ? 1U : fields.pixels == 0 ? unsigned{Config::kPixels} : +fields.pixels;
    wraps_ = fields.wraps;
  }

  void start() {
    const unsigned step = stride_ * pitch_;
    row_step_ = step;
    rows_.start(height_);
    columns_.start(width_);
    corner_ = first_;
    row_address_ = first_.address;
    full_ = false;
    index_ = 0;
  }

  void tick(bool taken) {
    if (full_ && !taken) return;
    put(patch_.corners, index_, corner_);
    patch_.count = index_ + 1;
    patch_.last = columns_.last() && rows_.last();
    full_ = patch_.count == pixels_ || patch_.last || (columns_.last() && !wraps_);
    index_ = full_ ? 0 : +patch_.count;
    advance();
  }

 private:
  void advance() {
    if (columns_.last()) {
      row_address_ = rows_.last() ? +first_.address : row_address_ + row_step_;
      corner_ = {row_address_, first_.x,
                 Coordinate(rows_.last() ? +first_.y : corner_.y + stride_)};
      rows_.step(height_);
    } else {
      corner_.address += column_stride_;
      corner_.x += column_stride_;
    }
    columns_.step(width_);
  }

  Corner first_;
  WordAddress pitch_, row_step_;
  Bits<5> stride_;
  Bits<7> column_stride_;
  Count height_, width_;
  PixelCount pixels_;
  Bit wraps_;

  Countdown<15> rows_, columns_;
  Corner corner_;
  WordAddress row_address_;
  PixelCount index_;
  Bit full_;
  Patch<Config> patch_;
};

// In the order [group][row][column], or [pair][row][column][word], as the weights are stored.
class TapWalker {
 public:
  bool first() const { return !begun_; }
  bool last() const { return ends_pixel() && columns_.last() && rows_.last() && groups_.last(); }
  Corner offset() const { return {WordAddress(row_address_ + x_ + odd_), x_, y_}; }

  void latch(const Convolve& fields, bool pools) {
    height_ = fields.window_height;
    width_ = fields.window_width;
    paired_ = fields.source_paired && !pools;
    group_count_ = pools ? 1U : paired_ ? (fields.groups + 1) / 2 : +fields.groups;
    ends_odd_ = fields.groups;
    row_pitch_ = fields.source_row_pitch;
    group_pitch_ = fields.source_group_pitch;
    dilation_ = fields.row_gap + 1;
    column_dilation_ = fields.column_gap + 1;
  }

  void start() {
    const unsigned step = dilation_ * row_pitch_;
    row_step_ = step;
    rows_.start(height_);
    columns_.start(width_);
    groups_.start(group_count_);
    block_address_ = group_address_ = row_address_ = WordAddress(0);
  }

  // Depthwise blocks each read their own channels.
  void next_block() {
    block_address_ += group_pitch_;
    group_address_ = row_address_ = block_address_;
  }

  void advance() {
    begun_ = !last();
    odd_ = !ends_pixel();
    if (odd_) return;
    x_ = columns_.last() ? 0 : x_ + column_dilation_;
    if (columns_.last()) {
      y_ = rows_.last() ? 0 : y_ + dilation_;
      if (rows_.last()) next_group();
      row_address_ = rows_.last() ? +group_address_ : row_address_ + row_step_;
      rows_.step(height_);
    }
    columns_.step(width_);
  }

 private:
  bool ends_pixel() const { return odd_ || !paired_ || (ends_odd_ && groups_.last()); }

  void next_group() {
    group_address_ = groups_.last() ? +block_address_ : group_address_ + group_pitch_;
    groups_.step(group_count_);
  }

  Bits<16> height_, width_;
  Count group_count_;  // or of pairs
  Bit paired_, ends_odd_;
  WordAddress row_pitch_, group_pitch_, row_step_;
  Bits<6> dilation_;
  Bits<12> column_dilation_;

  Countdown<16> rows_, columns_;
  Countdown<15> groups_;
  WordAddress block_address_, group_address_, row_address_;
  Coordinate x_, y_;
  Bit odd_, begun_;
};

}  // namespace conv
}  // namespace fulgurite
