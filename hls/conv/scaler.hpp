// Turns one lane's finished columns into 16 bits of results a clock: one int16, or two bytes.
#pragma once

#include "../common/select.hpp"
#include "activation.hpp"
#include "rescaler.hpp"

namespace fulgurite {
namespace conv {

template <int Slices>
class Scaler {
 public:
  struct In {
    Finish finish;
    ScalerControl control;
    std::array<Columns, Slices> columns;
    Line scales, gains;  // of two filters
    Bits<16> other;
    std::array<Wide<64>, 2> table_words;
    FULGURITE_PINS(finish, control, columns, scales, gains, other, table_words)
  };
  struct Out {
    std::array<TableRead, 2> table_reads;
    Bits<16> result;  // at kResultDue
    Bits<2> clipped;  // a count, sooner
    FULGURITE_PINS(table_reads, result, clipped)
  };

  Out outputs() const {
    const Bits<2> clipped(unsigned{first_.clipped()} + unsigned{second_.clipped()});
    return {activation_.reads(clipped_values()), activation_.result(), clipped};
  }

  void tick(const In& in) {
    const Finish& finish = in.finish;
    const ScalerControl& control = in.control;
    activation_.tick(finish, first_.value(), clipped_values(), in.table_words);
    const std::int64_t other = finish.narrow ? centred(in.other, finish) : in.other.as_signed();
    first_.tick(finish, {pick(in.scales.word, control.odd_scale), control.correction, products_,
                         pick(in.gains.word, control.odd_gains), other, control.stores != 0});
    second_.tick(finish, {in.scales.word[1], control.correction, high_bytes_[1], in.gains.word[1],
                          centred(in.other >> 8, finish), control.stores && finish.narrow});
    join(in);
  }

 private:
  static std::int64_t centred(unsigned byte, const Finish& finish) {
    return Bits<9>((byte & 0xffU) - finish.other_zero).as_signed() * (1 << kFractionBits);
  }

  Activation::Clipped clipped_values() const { return {first_.result(), second_.result()}; }

  // Bytes add the two cascades. Otherwise one shows zeros, and its nibbles are joined.
  void join(const In& in) {
    products_ = joined_ + (in.control.second ? products_ << 8 : 0);
    joined_ = low_ + (in.finish.narrow ? 0 : in.finish.nibbles ? high_ >> 4 : +high_);
    shift_in(high_bytes_, Bits<kNarrowSumBits>(high_));
    high_ = gathered_.high[0] + gathered_.high[1];
    low_ = gathered_.low[0] + gathered_.low[1];
    gathered_ = {};
    for (const Columns& columns : in.columns) {
      for (int i = 0; i < 2; ++i) {
        gathered_.high[i] = gathered_.high[i] | columns.high[i];
        gathered_.low[i] = gathered_.low[i] | columns.low[i];
      }
    }
  }

  Columns gathered_;
  Bits<kColumnBits + 4> high_;
  Bits<kColumnBits> low_;
  Bits<kColumnBits + 5> joined_;
  Bits<kSumBits> products_;
  std::array<Bits<kNarrowSumBits>, 2> high_bytes_;
  Rescaler<kSumBits> first_;
  Rescaler<kNarrowSumBits> second_;
  Activation activation_;
};

}  // namespace conv
}  // namespace fulgurite
