// From a channel's sum of products to its clipped value, one a clock:
//
//   t = ((sum + offset - correction) << 7) >> shift, saturated to 25 bits
//   u = t * (t < 0 ? slope : gain) >> 15
//   v = zero + round((u << 15) + other * other_gain, or u * other, over 2^22)
#pragma once

#include "../common/select.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace conv {

// A narrow sum wraps at kNarrowSumBits, whatever `Width` is.
template <int Width>
class Rescaler {
 public:
  struct Inputs {
    std::uint64_t scale;       // at kScalesDue: an offset, and a shift in the top byte
    std::uint64_t correction;  // at kCorrectionDue
    std::uint64_t products;    // a clock later
    std::uint64_t gains;       // at kGainsDue
    std::int64_t other;        // at kOtherDue
    bool stores;               // at kClipDue
  };

  std::int64_t value() const { return total_.as_signed() >> kOtherGainPoint; }  // at kClipDue
  Bits<16> result() const { return result_; }                                   // a clock later
  bool clipped() const { return clipped_; }

  void tick(const Finish& finish, const Inputs& in) {
    clip(finish, in.stores);
    multiply(finish, in.other);
    shift(finish.narrow);
    gains_ = finish.gains ? in.gains : kUnitGains;
    sum_ = in.products + base_;
    base_ = offset_ - in.correction;
    offset_ = in.scale;
    shift_in(shifts_, Bits<6>(in.scale >> 56));
  }

 private:
  static constexpr std::uint64_t kUnitGains =
      (1ULL << kOtherGainPoint << kGainBits | 1ULL << kGainPoint) << kGainBits | 1ULL << kGainPoint;
  static constexpr int kScaledBits = kShiftedBits + kGainBits - kGainPoint;

  // What has been shifted out at the top, and the sign that it had.
  struct Overflow {
    Bit any, negative;
  };

  // A shift by one of four multiples of Step, which is one LUT for each bit.
  template <int Step>
  static std::int64_t shifted(std::int64_t value, unsigned shift) {
    const std::array<std::int64_t, 4> options{value, value >> Step, value >> 2 * Step,
                                              value >> 3 * Step};
    return pick(options, shift / Step % 4);
  }

  void shift(bool narrow) {
    const Overflow before = overflows_[1];
    const bool over = before.any || overflows<kShiftedBits>(fine_.as_signed(), shifts_[4] & 3U);
    const std::int64_t last = shifted<1>(fine_.as_signed(), shifts_[4]);
    shifted_ = over ? low_mask(kShiftedBits - 1) + before.negative : last;
    gain_ = before.negative ? gains_ >> kGainBits : +gains_;
    shift_in(other_gains_, Bits<kOtherGainBits>(gains_ >> (2 * kGainBits)));

    const bool lost = overflows<kShiftedBits + 3>(coarse_.as_signed(), shifts_[3] & 12U);
    fine_ = shifted<4>(coarse_.as_signed(), shifts_[3]);
    const std::int64_t sum = narrow ? Bits<kNarrowSumBits>(sum_).as_signed() : sum_.as_signed();
    const std::int64_t finer = sum * (1 << kFractionBits);
    coarse_ = shifted<16>(finer, shifts_[2]);

    shift_in(overflows_,
             {Bit(overflows<kShiftedBits + 15>(finer, shifts_[2] & 48U)), Bit(sum < 0)});
    overflows_[1].any = overflows_[1].any || lost;
    overflows_[2].any = over;
  }

  void multiply(const Finish& finish, std::int64_t other) {
    total_ = second_product_ + aligned_addend_;
    aligned_addend_ = std::uint64_t{addend_} << kGainPoint;
    second_product_ = factor_.as_signed() * other_.as_signed();
    const std::int64_t constant = finish.zero.as_signed() * (1 << kFractionBits) | 1 << 6;
    addend_ = (finish.multiply ? 0 : scaled_.as_signed()) + constant;
    factor_ = finish.multiply ? +scaled_ : +other_gains_.back();
    other_ = other;
    scaled_ = first_product_ >> kGainPoint;
    first_product_ = shifted_.as_signed() * gain_.as_signed();
  }

  void clip(const Finish& finish, bool stores) {
    const bool above = value() > finish.high.as_signed();
    const bool below = value() < finish.low.as_signed();
    const Overflow& overflow = overflows_.back();
    result_ = above ? +finish.high : below ? +finish.low : +Bits<16>(value());
    clipped_ =
        stores && ((finish.counts_above && (above || (overflow.any && !overflow.negative))) ||
                   (finish.counts_below && (below || (overflow.any && overflow.negative))));
  }

  Bits<Width> offset_, base_, sum_;
  std::array<Bits<6>, 5> shifts_;
  Bits<kShiftedBits + 15> coarse_;
  Bits<kShiftedBits + 3> fine_;
  std::array<Overflow, 8> overflows_;
  Bits<2 * kGainBits + kOtherGainBits> gains_;
  Bits<kShiftedBits> shifted_;
  Bits<kGainBits> gain_;
  std::array<Bits<kOtherGainBits>, 3> other_gains_;
  Bits<kShiftedBits + kGainBits> first_product_;
  Bits<kScaledBits> scaled_;
  Bits<kShiftedBits> factor_;
  Bits<16> other_;
  Bits<kScaledBits + 1> addend_;
  Bits<kScaledBits + 1 + kGainPoint> aligned_addend_, second_product_, total_;
  Bits<16> result_;
  Bit clipped_;
};

}  // namespace conv
}  // namespace fulgurite
