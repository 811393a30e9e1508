// Walks the message for one step of encoding or decoding, as fast as the transfer's lines come.
//
// Each line pays for some clocks of work: 1, 2 or 16 slots, two blocks of an FFT's stage, whose
// twiddle it is, or a whole edge.
#pragma once

#include "layout.hpp"
#include "message.hpp"

namespace fulgurite {
namespace ntt {

// A line can be read again `Loop` clocks after the turn that changes it.
template <class Config, int Loop>
class MessageWalker {
  static constexpr int kLogSlots = Config::kMaxLogDegree - 1;

 public:
  using Number = Bits<kLogSlots>;  // of a complex number
  struct Visit {
    Turn turn;
    Number top, bottom;
  };

  bool ready() const { return !holding_ || (spends_ && !paused_); }
  bool advances() const { return holding_ && !paused_; }

  void start(unsigned coding, unsigned log_degree) {
    const Number last_slot(ones(log_degree) / 2);
    inverse_ = coding == Coding::kInverseFft;
    in_stages_ = inverse_ || coding == Coding::kFft;
    at_edge_ = coding == Coding::kRound || coding == Coding::kLift;
    last_slot_ = last_slot;
    below_ = coding == Coding::kFft ? last_slot / 2 : 0;
    span_ = coding == Coding::kLoadInt8 || coding == Coding::kLoadUint8 ? 15 : 0;
    if (coding == Coding::kLoadReal) span_ = 1;
    if (at_edge_) span_ = last_slot;
    exponent_ = Config::kMaxDegree >> log_degree;
    holding_ = paused_ = {};
    step_ = {};
    pause_ = {};
  }

  Visit tick(bool takes_line) {
    const bool advancing = advances();
    const Visit visit = current(advancing);
    const bool ends_stage = advancing && in_stages_ && step_ == last_slot_ / 2;
    holding_ = takes_line || (holding_ && !(advancing && spends_));
    spends_ = advancing ? ((step_ + 1) & span_) == span_ : (step_ & span_) == span_;
    step_ = ends_stage ? 0 : step_ + advancing;
    if (advancing) exponent_ = exponent_ + (exponent_ << 1);
    if (in_stages_) span_ = (below_ << 1 | 1U) & (last_slot_ / 2);

    // The pipeline drains between stages, which costs the FFT of N = 8192 one clock in fifty.
    paused_ = ends_stage || pause_ != 0;
    if (pause_ != 0) pause_ -= 1;
    if (ends_stage) {
      pause_ = Loop;
      below_ = inverse_ ? below_ << 1 | 1U : below_ >> 1;
    }
    return visit;
  }

 private:
  Visit current(bool advancing) const {
    const unsigned distance = (below_ << 1 | 1U) & ~below_;
    Visit visit;
    visit.turn = {Bit(advancing), Bit((step_ & distance) != 0), spends_};
    visit.top = slot_number();
    if (at_edge_) visit.top = step_ & ~1U;
    if (in_stages_) visit.top = (step_ & ~below_) << 1 | (step_ & below_);
    visit.bottom = visit.top | distance;
    return visit;
  }

  // Slot j is the polynomial at the root of unity with exponent e = 3^j. Number p of the FFT is at
  // 4 * bitreverse(p) + 1, which is e, or for an odd j the conjugate's -e.
  unsigned slot_number() const {
    unsigned number = 0;
    for (int bit = 0; bit < kLogSlots; ++bit) {
      number |= unsigned{exponent_.bit(kLogSlots + 1 - bit) != step_.bit(0)} << bit;
    }
    return number & last_slot_;
  }

  Bit inverse_, in_stages_, at_edge_, holding_, spends_, paused_;
  Number step_, last_slot_;
  Number below_;                  // the distance between partners, less one
  Number span_;                   // the clocks that a line pays for, less one
  Bits<kLogSlots + 2> exponent_;  // in the top bits, so that one reversal serves every degree
  Bits<bits_for(Loop)> pause_;
};

}  // namespace ntt
}  // namespace fulgurite
