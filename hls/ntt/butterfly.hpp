// One butterfly a clock, in either direction, around one multiplier.
//
//   forward (Cooley-Tukey):     sum = top + bottom * w      difference = top - bottom * w
//   inverse (Gentleman-Sande):  sum = (bottom - top) * w    difference = top + bottom
//
// An adder with one operand at zero passes the other, so direction costs no multiplexer. The price
// is that the inverse's results come out crossed. The twiddle w comes kAddLatency clocks late.
#pragma once

#include "../common/pins.hpp"
#include "arithmetic.hpp"

namespace fulgurite {
namespace ntt {

template <int W>
class Butterfly {
 public:
  static constexpr int kLatency = Multiplier<W>::kLatency + 2 * kAddLatency;

  struct In {
    Bit inverse;
    Bits<W> modulus, top, bottom, twiddle;
    FULGURITE_PINS(inverse, modulus, top, bottom, twiddle)
  };
  struct Out {
    Bits<W> sum, difference;
    FULGURITE_PINS(sum, difference)
  };

  Out outputs() const { return {sum_.result(), difference_.result()}; }
  const Multiplier<W>& multiplier() const { return product_; }

  void tick(const In& in) {
    const Bits<W> q = in.modulus;
    sum_.tick(only_if(!in.inverse, top_.aged()), product_.result(), q);
    difference_.tick(top_.aged(), only_if(!in.inverse, product_.result()), q);
    top_.tick(early_sum_.result());
    product_.tick(early_difference_.result(), in.twiddle, q);
    early_sum_.tick(in.top, only_if(in.inverse, in.bottom), q);
    early_difference_.tick(in.bottom, only_if(in.inverse, in.top), q);
  }

 private:
  Adder<W> early_sum_;
  Subtractor<W> early_difference_;
  Delay<Bits<W>, Multiplier<W>::kLatency> top_;
  Multiplier<W> product_;
  Adder<W> sum_;
  Subtractor<W> difference_;
};

// A butterfly of two digits that also shows the lower half of a plain product.
class WholeButterfly {
  static constexpr int kW = 2 * kDigitBits;
  static constexpr int kRest = Multiplier<kW>::kLatency + kAddLatency;

 public:
  using In = Butterfly<kW>::In;
  struct Out {
    Bits<kW> sum, difference, low;
    FULGURITE_PINS(sum, difference, low)
  };

  Out outputs() const {
    const Butterfly<kW>::Out out = butterfly_.outputs();
    return {out.sum, out.difference, Bits<kW>(first_.aged() | second_.aged() << kDigitBits)};
  }

  void tick(const In& in) {
    first_.tick(butterfly_.multiplier().low_digit(0));
    second_.tick(butterfly_.multiplier().low_digit(1));
    butterfly_.tick(in);
  }

 private:
  Butterfly<kW> butterfly_;
  Delay<Digit, kRest - DigitStep<kW>::kLatency> first_;
  Delay<Digit, kRest - 2 * DigitStep<kW>::kLatency> second_;
};

}  // namespace ntt
}  // namespace fulgurite
