// Pipelined sums, differences and Montgomery products. The prime stays the same while they work.
//
// With a modulus of zero they are plain arithmetic: sums wrap at 2^W, and a product is its top
// half.
#pragma once

#include <array>

#include "datapath.hpp"
#include "delay.hpp"

namespace fulgurite {
namespace ntt {

constexpr int kAddLatency = 2;

template <int W>
class Adder {
 public:
  Bits<W> result() const { return result_; }

  void tick(Bits<W> a, Bits<W> b, Bits<W> q) {
    result_ = reduce_once(sum_, q);
    sum_ = a + b;
  }

 private:
  Bits<W + 1> sum_;
  Bits<W> result_;
};

template <int W>
class Subtractor {
 public:
  Bits<W> result() const { return result_; }

  void tick(Bits<W> a, Bits<W> b, Bits<W> q) {
    result_ = lift_once(difference_, q);
    difference_ = a - b;
  }

 private:
  Bits<W + 1> difference_;
  Bits<W> result_;
};

// One digit of a Montgomery product in five clocks: sum = (sum + digit * b) / 2^15 modulo q.
// The sum runs a clock behind the operands, which hides the first product's register.
template <int W>
class DigitStep {
 public:
  static constexpr int kLatency = 5;

  struct State {
    Bits<W> digits, b;  // the digits that are still to come, lowest first
    Bits<W + 1> sum;    // below 2q
  };

  State result() const { return {digits_.aged(), b_.aged(), result_}; }
  // What the division is about to drop, which is zero unless the modulus is.
  Digit dropped() const { return Digit(cancelled_.low[0]); }

  void tick(const State& in, Bits<W> q) {
    result_ = carry(cancelled_).without_low_digit();
    cancelled_ = add(multiple_, sum_.aged());
    multiple_ = multiply(quotient_, q);
    sum_.tick(carry(product_));
    quotient_ = quotient_digit(Digit(product_.low[0]), q);
    product_ = add(partial_, Long<W>::of(in.sum));
    partial_ = multiply(Digit(in.digits), in.b);
    digits_.tick(Bits<W>(in.digits >> kDigitBits));
    b_.tick(in.b);
  }

 private:
  Delay<Bits<W>, kLatency> digits_, b_;
  Columns<W> partial_, product_, multiple_, cancelled_;
  Delay<Long<W>, 2> sum_;
  Digit quotient_;
  Bits<W + 1> result_;
};

// a * b / 2^W modulo q, for any a and for b < q: 8 DSP blocks at 30 bits, and 24 at 60.
template <int W>
class Multiplier {
  static constexpr int kDigits = W / kDigitBits;

 public:
  static constexpr int kLatency = kDigits * DigitStep<W>::kLatency + 2;

  Bits<W> result() const { return result_; }
  // Digit i of a plain product's lower half, i + 1 steps' latency after the operands.
  Digit low_digit(int i) const { return steps_[i].dropped(); }

  void tick(Bits<W> a, Bits<W> b, Bits<W> q) {
    result_ = reduce_once(steps_.back().result().sum, q);
    for (int i = kDigits - 1; i > 0; --i) steps_[i].tick(steps_[i - 1].result(), q);
    steps_[0].tick({a, b, {}}, q);
  }

 private:
  std::array<DigitStep<W>, kDigits> steps_;
  Bits<W> result_;
};

}  // namespace ntt
}  // namespace fulgurite
