// The loop that reads a finished patch out: pixel by pixel, and word by word.
#pragma once

#include "countdown.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace conv {

// The filters that the array has at one time.
struct Blocks {
  Bits<5> steps;  // to read out a pixel: words, or lines
  Bit odd;        // the last line has one word
  Bit last;
  Bits<3> buffer;  // of their scales
};

// An address in a tensor that has the shape of the result.
class Cursor {
 public:
  unsigned address() const { return pixel_ + group_; }

  void start(unsigned first, unsigned column_pitch, unsigned row_pitch, unsigned group_pitch) {
    first_ = row_ = pixel_ = WordAddress(first);
    column_pitch_ = column_pitch;
    row_pitch_ = row_pitch;
    group_pitch_ = group_pitch;
    block_ = group_ = WordAddress(0);
  }

  void next_group() { group_ += group_pitch_; }

  void next_pixel(bool ends_row, bool ends_tile) {
    if (ends_tile) block_ = group_ + group_pitch_;
    if (ends_row) row_ = ends_tile ? +first_ : row_ + row_pitch_;
    pixel_ = ends_row ? +row_ : pixel_ + column_pitch_;
    group_ = block_;
  }

 private:
  WordAddress first_, row_pitch_, group_pitch_;
  Bits<9> column_pitch_;
  WordAddress row_, pixel_, block_, group_;
};

class ResultWalker {
 public:
  // Whether another patch may finish in this clock.
  bool free() const { return !active_ || ends_patch(); }
  // The other tensor comes through the first pixel's read port, which then has no tap.
  bool reads_other() const { return active_ && has_other_ && beats_.last() && !second_of_pair(); }
  unsigned other_address() const { return other_.address(); }

  Result result() const {
    const bool both = by_lines_ && !(steps_.last() && blocks_.odd);
    const Store store{Bit(active_ && beats_.last() && !partial_), Bit(both),
                      Bit(active_ && ends_patch() && ends_tile_ && blocks_.last),
                      WordAddress(destination_.address() + second_of_pair())};
    return {active_, Bit(beat_count_ == 2 && beats_.last()), pixel_, word_, blocks_.buffer, store};
  }

  void latch(const Convolve& fields, bool pools, bool averages, bool by_lines) {
    const unsigned column_pitch = fields.destination_gap + 1;
    destination_.start(fields.destination, column_pitch, fields.destination_row_pitch,
                       fields.destination_group_pitch);
    other_.start(fields.destination + fields.other, fields.broadcast ? 0 : column_pitch,
                 fields.destination_row_pitch + fields.other_row_pitch,
                 fields.destination_group_pitch + fields.other_group_pitch);
    has_other_ = !pools && !fields.partial && (fields.add || fields.multiply);
    paired_ = fields.destination_paired;
    by_lines_ = by_lines;
    partial_ = fields.partial;
    width_ = fields.width;
    columns_.start(width_);
    beat_count_ = averages ? kDivisionSteps + 1 : !pools && fields.precision.bit(1) ? 2 : 1;
  }

  void begin(const Blocks& blocks, unsigned pixels, bool ends_tile) {
    active_ = true;
    blocks_ = blocks;
    ends_tile_ = ends_tile;
    pixels_.start(pixels);
    steps_.start(blocks.steps);
    beats_.start(beat_count_);
    pixel_ = 0;
  }

  void tick() {
    if (!active_) return;
    if (beats_.last()) next_step();
    beats_.step(beat_count_);
  }

 private:
  bool ends_patch() const { return beats_.last() && steps_.last() && pixels_.last(); }
  bool second_of_pair() const { return paired_ && word_.bit(0); }

  void next_step() {
    if (steps_.last()) {
      const bool ends_tile = pixels_.last() && ends_tile_;
      destination_.next_pixel(columns_.last(), ends_tile);
      other_.next_pixel(columns_.last(), ends_tile);
      columns_.step(width_);
      active_ = !pixels_.last();
      pixels_.step(0);
      pixel_ += 1;
    } else if (!paired_ || by_lines_ || word_.bit(0)) {
      destination_.next_group();
      other_.next_group();
    }
    word_ = steps_.last() ? 0 : word_ + (by_lines_ ? 2 : 1);
    steps_.step(blocks_.steps);
  }

  Bit has_other_, paired_, by_lines_, partial_;
  Count width_;
  Bits<5> beat_count_;  // clocks that a word takes

  Bit active_, ends_tile_;
  Blocks blocks_;
  Countdown<5> beats_, steps_;
  Countdown<4> pixels_;
  Countdown<15> columns_;
  PixelCount pixel_;
  Bits<4> word_;
  Cursor destination_, other_;
};

}  // namespace conv
}  // namespace fulgurite
