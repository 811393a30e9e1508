// Reads a block from the scratchpad: a pair a clock to compress it, or a word a clock to store it.
#pragma once

#include "ports.hpp"

namespace fulgurite {
namespace deflate {

class Reader {
 public:
  struct In {
    Scan scan;
    Bits<64> word;
    FULGURITE_PINS(scan, word)
  };
  struct Out {
    scratchpad::WordRead read;
    Pair pair;
    Bits<16> shifted;  // the two bytes that start at the pair's second
    Body copied;
    FULGURITE_PINS(read, pair, shifted, copied)
  };

  Out outputs() const { return {read_, pair_, Bits<16>(pair_.byte(1) | word_ << 8), copied_}; }

  void tick(const In& in) {
    hand_on();
    if (asked_.back() != 0) {
      held_ = asked_.back();
      word_ = in.word & byte_mask((1U << held_) - 1);
    }
    ask();
    if (in.scan.valid) {
      copies_ = in.scan.copies;
      read_.address = in.scan.first;
      left_ = in.scan.length;
      beat_ = 0;
    }
  }

 private:
  using ByteCount = Bits<4>;

  void hand_on() {
    const bool was_copying = copied_.code.count != 0;
    copied_ = {};
    pair_ = {};
    if (copies_) {
      copied_ = {{word_, Bits<7>(held_ << 3)}, Bit(was_copying && held_ == 0)};
    } else {
      pair_ = {Bits<2>(held_ > 1 ? 3 : +held_), Bits<16>(word_)};
    }
    word_ = copies_ ? 0 : word_ >> 16;
    held_ = copies_ || held_ <= 2 ? 0 : held_ - 2;
  }

  void ask() {
    read_.address += read_.enable;
    read_.enable = left_ != 0 && (copies_ || beat_ == 0);
    const bool whole = left_ >= 8;
    shift_in(asked_, ByteCount(!read_.enable ? 0 : whole ? 8 : +left_));
    if (read_.enable) left_ = whole ? left_ - 8 : 0;
    beat_ += 1;
  }

  Bit copies_;
  Bits<16> left_;
  Bits<2> beat_;  // a word lasts four pairs
  scratchpad::WordRead read_;
  std::array<ByteCount, scratchpad::kReadLatency + 1> asked_;
  Bits<64> word_;
  ByteCount held_;  // of word_
  Pair pair_;
  Body copied_;
};

}  // namespace deflate
}  // namespace fulgurite
